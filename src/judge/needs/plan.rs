//! The work that finding some positions' needs will take, so that it can be announced as one job.

use std::collections::{BTreeMap, BTreeSet};

use shakmaty::{Chess, Position};

use crate::chess::material::Material;
use crate::chess::rules::{Limit, Verdict};
use crate::engine::plan::{Forecast, Method, Source, Task, UNASKED_MEN};
use crate::error::Result;
use crate::judge::Judge;
use crate::syzygy::published::Published;

/// For more positions of an endgame than this, finding what all its positions need is the cheaper way.
const FEW: usize = 8;
/// A search tries about so many limits.
const STEPS_OF_A_SEARCH: u32 = 6;

/// How each endgame's positions get their needs. The names are Syzygy's.
#[derive(Default)]
pub(super) struct NeedsPlan {
    /// From the needs of all its positions.
    pub whole: BTreeSet<Material>,
    /// By solving it under one limit after another.
    searched: BTreeSet<Material>,
    /// All that the positions have, drawn or not.
    all: BTreeSet<Material>,
}

impl NeedsPlan {
    pub fn of(judge: &Judge, positions: &[Chess]) -> NeedsPlan {
        // A draw needs nothing. This finds those that are known without solving anything.
        let is_drawn = judge.each(positions, |prober, position| {
            Ok(matches!(prober.fresh_verdict(position), Ok(Verdict::Draw)))
        });
        let mut plan = NeedsPlan::default();
        let mut undrawn = BTreeMap::<Material, usize>::new();
        for (position, is_drawn) in positions.iter().zip(is_drawn) {
            let material = Material::of(position.board()).normalized();
            plan.all.insert(material);
            if !matches!(is_drawn, Ok(true)) {
                *undrawn.entry(material).or_default() += 1;
            }
        }
        for (material, count) in undrawn {
            if judge.source().has_needs(material) || (count > FEW && material.men() <= UNASKED_MEN) {
                plan.whole.insert(material);
            } else {
                plan.searched.insert(material);
            }
        }
        plan
    }

    /// What `source` must solve to judge the positions under its own limits.
    pub fn for_verdicts(&self, source: &Source) -> Vec<Material> {
        unasked(&self.all)
            .filter(|&material| source.method(material) == Method::Solver)
            .collect()
    }

    /// About all that will be solved, after what `forecast` has planned.
    pub fn tasks(&self, source: &Source, forecast: &mut Forecast) -> Result<Vec<Task>> {
        let unlimited = source.unlimited();
        let mut tasks = forecast.plan(&unlimited, unasked(&self.all))?;
        tasks.extend(source.plan_needs(unasked(&self.whole))?);
        for material in unasked(&self.searched) {
            // The limits that it will try are not known yet. Half of the longest phase stands for them.
            let longest = Published::of(material).map_or(0, |published| published.longest_phase);
            for step in 0..STEPS_OF_A_SEARCH {
                let limited = unlimited
                    .clone()
                    .with_limits(Limit::moves((1 + longest / 4 + step) as u16));
                tasks.extend(
                    forecast
                        .plan(&limited, [material])?
                        .into_iter()
                        .map(Task::keeping_nothing),
                );
            }
        }
        Ok(tasks)
    }
}

/// Those that may be solved for the sake of single positions.
fn unasked(endgames: &BTreeSet<Material>) -> impl Iterator<Item = Material> {
    endgames
        .iter()
        .copied()
        .filter(|material| material.men() <= UNASKED_MEN)
}
