//! What a job will have to solve, under one limit or several.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::MAX_SOLVED_MEN;
use super::cost::Cost;
use super::pace::{pace_at_a_glance, pace_for};
use super::source::Source;
use crate::chess::material::Material;
use crate::chess::rules::{Limit, Limits};
use crate::error::{Error, Result};
use crate::syzygy::published::Published;

/// An endgame to solve or to go through.
#[derive(Clone, Copy)]
pub(crate) struct Task {
    pub material: Material,
    pub cost: Cost,
}

impl Task {
    /// The same work, where its result does not go to the store.
    pub fn keeping_nothing(mut self) -> Task {
        self.cost.disk = 0;
        self
    }
}

/// About what some work takes on this machine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The seconds that one core would take.
    pub core_seconds: f64,
    /// The bytes of memory at the peak.
    pub memory: u64,
    /// The bytes that the store gains.
    pub disk: u64,
}

impl Estimate {
    pub(crate) fn of(tasks: &[Task]) -> Estimate {
        Estimate::at_pace(tasks, pace_for(tasks))
    }

    fn at_pace(tasks: &[Task], pace: f64) -> Estimate {
        let costs = || tasks.iter().map(|task| task.cost);
        let milliseconds: u64 = costs().map(|cost| cost.milliseconds).sum();
        Estimate {
            core_seconds: pace * milliseconds as f64 / 1000.0,
            memory: costs().map(Cost::peak).max().unwrap_or(0),
            disk: costs().map(|cost| cost.disk).sum(),
        }
    }

    /// The seconds that it takes on the threads of rayon's current pool.
    pub fn seconds(&self) -> f64 {
        self.core_seconds / cores_in_use() as f64
    }
}

/// The threads of rayon's current pool, as far as there are cores for them.
pub fn cores_in_use() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    rayon::current_num_threads().min(cores)
}

/// The endgames, other than bare kings, that are one capture or promotion away, under their Syzygy names.
pub(crate) fn successors(material: Material) -> BTreeSet<Material> {
    let with_men = material.successors().filter(|next| next.men() > 2);
    with_men.map(Material::normalized).collect()
}

pub(super) fn with_successors(material: Material) -> BTreeSet<Material> {
    let mut endgames = successors(material);
    endgames.insert(material.normalized());
    endgames
}

/// The wanted endgames that are not at hand, and what they lead to, each after its successors.
pub(super) fn tasks_for(
    wanted: impl IntoIterator<Item = Material>,
    mut is_at_hand: impl FnMut(Material) -> bool,
) -> Result<Vec<Task>> {
    let with_men = wanted.into_iter().filter(|material| material.men() > 2);
    let mut pending: BTreeSet<_> = with_men.map(Material::normalized).collect();
    let mut tasks = Vec::new();
    // Endgames sort after those they lead to, so none is met twice.
    while let Some(material) = pending.pop_last() {
        if material.men() > MAX_SOLVED_MEN {
            return Err(Error::TooManyMen(material));
        }
        if !is_at_hand(material) {
            pending.extend(successors(material));
            let cost = Cost::of(material);
            tasks.push(Task { material, cost });
        }
    }
    tasks.reverse();
    Ok(tasks)
}

/// The limits that an endgame's solution is expected to run into, in its own phase and the later ones.
type Binding = Vec<(Material, Limit)>;

/// Plans the solving under one limit after another.
///
/// A solution serves every limit that cannot change it. Which those are is known only once it is solved, so here it is
/// foreseen from the published length of each phase.
#[derive(Default)]
pub(crate) struct Forecast {
    /// For each endgame, those that it can reach, with their longest phases in plies.
    phases: BTreeMap<Material, Vec<(Material, u32)>>,
    /// The solutions that earlier plans will have made.
    planned: BTreeSet<(Material, Binding)>,
}

impl Forecast {
    /// What must be solved for `source` to have `wanted`, once the earlier plans are carried out.
    pub fn plan(&mut self, source: &Source, wanted: impl IntoIterator<Item = Material>) -> Result<Vec<Task>> {
        tasks_for(wanted, |material| {
            let binding = self.binding(material, source.limits());
            let is_new = self.planned.insert((material, binding));
            !is_new || source.sound(material).is_some()
        })
    }

    fn binding(&mut self, material: Material, limits: &Limits) -> Binding {
        let phases = self.phases.entry(material).or_insert_with(|| {
            let reachable: BTreeSet<_> = material.reachable().into_iter().map(Material::normalized).collect();
            let with_length = |phase| Some((phase, Published::of(phase)?.longest_phase));
            reachable.into_iter().filter_map(with_length).collect()
        });
        let binding = phases
            .iter()
            .filter(|&&(phase, plies)| plies > limits.of(phase).plies());
        binding.map(|&(phase, _)| (phase, limits.of(phase))).collect()
    }
}

impl Source {
    /// What must be solved, in a possible order, for the store to have `wanted`.
    pub(crate) fn plan(&self, wanted: impl IntoIterator<Item = Material>) -> Result<Vec<Task>> {
        tasks_for(wanted, |material| self.sound(material).is_some())
    }

    /// What [`solve`](Source::solve) would take, at a glance: a stored file is taken to be sound, and the
    /// machine is not timed.
    pub fn estimate(&self, wanted: impl IntoIterator<Item = Material>) -> Result<Estimate> {
        let tasks = tasks_for(wanted, |material| self.stored(material).is_some())?;
        Ok(Estimate::at_pace(&tasks, pace_at_a_glance(&tasks)))
    }
}
