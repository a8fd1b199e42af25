//! Solves what the store lacks.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex},
};

use super::{
    Cost, MAX_MEN, Source,
    cost::BASE_MEMORY,
    graph::{self, Node, Outcome},
};
use crate::{
    Error, Material, Result,
    atlas::{Chart, Known, Layout, Wanted},
    machine::available_memory,
    solve::{Census, Job},
    store::{Claim, Header, Solution, Terms, Writer},
};

/// An endgame to solve, under its Syzygy name.
pub(crate) struct Task {
    pub material: Material,
    pub cost: Cost,
}

/// The endgames, other than bare kings, that are one capture or promotion away, under their Syzygy names.
pub(crate) fn successors(material: Material) -> BTreeSet<Material> {
    material.successors().filter(|next| next.men() > 2).map(Material::normalized).collect()
}

/// Solutions, by their Syzygy names.
pub(super) struct Solved(pub BTreeMap<Material, Arc<Solution>>);

impl Known for Solved {
    fn charts(&self, Wanted { material, turn, winners, .. }: Wanted) -> Result<Vec<Arc<Chart>>> {
        let chart = |&winner| match material.men_of(winner) {
            1 => Ok(Chart::unwinnable(Arc::new(Layout::new(material)), turn, winner)),
            _ => self.0[&material.normalized()].chart(turn, winner, material != material.normalized()),
        };
        winners.iter().map(|winner| chart(winner).map(Arc::new)).collect()
    }
}

impl Solved {
    /// The terms on which all of them hold.
    pub fn terms(&self) -> Terms {
        let mut terms = Terms::default();
        self.0.values().for_each(|solution| terms.add(&solution.header.terms));
        terms
    }
}

impl Source {
    /// What must be solved, in a possible order, for the store to have `wanted`.
    pub(crate) fn plan(&self, wanted: impl IntoIterator<Item = Material>) -> Result<Vec<Task>> {
        let mut pending: BTreeSet<_> =
            wanted.into_iter().filter(|material| material.men() > 2).map(Material::normalized).collect();
        let mut tasks = Vec::new();
        // Endgames sort after those they lead to, so none is met twice.
        while let Some(material) = pending.pop_last() {
            if material.men() > MAX_MEN {
                return Err(Error::TooManyMen(material));
            } else if self.sound(material).is_none() {
                pending.extend(successors(material));
                tasks.push(Task { material, cost: Cost::of(material) });
            }
        }
        tasks.reverse();
        Ok(tasks)
    }

    /// The memory that tasks may share, if each of them fits.
    pub(crate) fn room_for<'t>(&self, tasks: impl IntoIterator<Item = &'t Task>) -> Result<u64> {
        let Some(Task { material, cost }) = tasks.into_iter().max_by_key(|task| task.cost.memory) else { return Ok(0) };
        let (needs, has) = (cost.peak(), self.memory.unwrap_or_else(available_memory));
        if needs > has { Err(Error::Memory { endgame: *material, needs, has }) } else { Ok(has - BASE_MEMORY) }
    }

    /// Makes sure that the store has `wanted`.
    pub(crate) fn solve(&self, wanted: impl IntoIterator<Item = Material>) -> Result<()> {
        self.announced(&self.plan(wanted)?, None, true, || Ok(()))
    }

    /// Solves `tasks` and then does `last`, which is the work on `also`, all under one announcement.
    pub(super) fn announced<T>(
        &self,
        tasks: &[Task],
        also: Option<&Task>,
        solving: bool,
        last: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let all = || tasks.iter().chain(also);
        if all().next().is_none() {
            return last();
        }
        let (room, endgames) = (self.room_for(all())?, all().map(|task| task.material).collect::<Vec<_>>());
        self.progress.begin(&endgames, solving, all().map(|task| task.cost.milliseconds).sum());
        let node = |task: &Task| {
            let successors = successors(task.material);
            Node {
                after: (0..tasks.len()).filter(|&other| successors.contains(&tasks[other].material)).collect(),
                memory: task.cost.memory,
            }
        };
        let nodes: Vec<_> = tasks.iter().map(node).collect();
        let waiting = |task: usize| {
            self.progress.warn(&format!("waiting for another process, which is solving {}", tasks[task].material));
        };
        let outcome =
            graph::run(&nodes, room, rayon::current_num_threads(), |task| self.solve_one(&tasks[task]), waiting)
                .and_then(|()| last());
        self.progress.end();
        outcome
    }

    /// The solutions of these endgames, which the store has.
    pub(super) fn solved(&self, endgames: BTreeSet<Material>) -> Result<Solved> {
        let gone = |endgame| Error::BadSolution { endgame, path: "a solution that was just found".into() };
        let solution = |material| Ok((material, self.sound(material).ok_or_else(|| gone(material))?));
        endgames.into_iter().map(solution).collect::<Result<_>>().map(Solved)
    }

    /// Passes on each further share of a task's work.
    pub(super) fn reporter(&self, &Task { material, cost }: &Task) -> impl Fn(f64) + Sync {
        let done = Mutex::new(0.0);
        move |share| {
            let mut done = done.lock().expect("no holder panics");
            let units = |share: f64| (share * cost.milliseconds as f64).round() as u64;
            self.progress.advance(material, units(*done + share) - units(*done));
            *done += share;
        }
    }

    fn solve_one(&self, task: &Task) -> Result<Outcome> {
        let (material, progress) = (task.material, self.reporter(task));
        let Claim::Granted(writer) = self.store.claim(material, &*self.progress) else {
            return Ok(Outcome::Busy);
        };
        // Another process may have finished it since the plan was made.
        if self.sound(material).is_some() {
            progress(1.0);
        } else {
            let known = self.solved(successors(material))?;
            let job = Job {
                layout: &writer.layout,
                limit: self.limits().of(material),
                known: &known,
                outlet: Some(&*writer),
                progress: &progress,
            };
            let census = job.run(None)?;
            self.publish(*writer, census, known.terms());
        }
        self.progress.solved(material);
        Ok(Outcome::Done)
    }

    /// `terms` are those of the endgames that this one leads to.
    pub(super) fn publish(&self, writer: Writer, census: Census, mut terms: Terms) {
        let material = writer.layout.material;
        terms.add(&Terms::of_phase(material, self.limits().of(material), census.longest(), census.has_curses()));
        self.store.publish(writer, &Header { material, terms, census }, &*self.progress);
    }
}
