//! Solves what the store lacks.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::thread;

use super::cost::BASE_MEMORY;
use super::graph::{Node, Outcome};
use super::solved::Solved;
use super::{Cost, MAX_MEN, Source, graph};
use crate::chess::material::Material;
use crate::engine::solve::{Census, Done, Job};
use crate::engine::store::{Contents, Header, Permit, Sought, Terms, Writer};
use crate::error::{Error, Result};
use crate::system::machine::available_memory;

/// Endgames that take more memory than this together are solved one after another. Each then has work for all threads.
const MOST_TOGETHER: u64 = 4 << 30;

/// An endgame to solve, under its Syzygy name.
pub struct Task {
    pub material: Material,
    pub cost: Cost,
}

/// The endgames, other than bare kings, that are one capture or promotion away, under their Syzygy names.
pub fn successors(material: Material) -> BTreeSet<Material> {
    material
        .successors()
        .filter(|next| next.men() > 2)
        .map(Material::normalized)
        .collect()
}

pub(super) fn with_successors(material: Material) -> BTreeSet<Material> {
    successors(material)
        .into_iter()
        .chain([material.normalized()])
        .collect()
}

pub(super) fn tasks_for(wanted: impl IntoIterator<Item = Material>, is_stored: impl Fn(Material) -> bool) -> Vec<Task> {
    let mut pending: BTreeSet<_> = wanted
        .into_iter()
        .filter(|material| material.men() > 2)
        .map(Material::normalized)
        .collect();
    let mut tasks = Vec::new();
    // Endgames sort after those they lead to, so none is met twice.
    while let Some(material) = pending.pop_last() {
        if !is_stored(material) {
            pending.extend(successors(material));
            tasks.push(Task {
                material,
                cost: Cost::of(material),
            });
        }
    }
    tasks.reverse();
    tasks
}

impl Source {
    /// What must be solved, in a possible order, for the store to have `wanted`.
    pub fn plan(&self, wanted: impl IntoIterator<Item = Material>) -> Result<Vec<Task>> {
        let wanted: Vec<_> = wanted.into_iter().collect();
        match wanted.iter().find(|material| material.men() > MAX_MEN) {
            Some(&material) => Err(Error::TooManyMen(material)),
            None => Ok(tasks_for(wanted, |material| self.sound(material).is_some())),
        }
    }

    /// The same for one endgame, at a glance: a stored file is taken to be sound.
    pub fn plan_unchecked(&self, wanted: Material) -> Vec<Task> {
        tasks_for([wanted], |material| self.stored(material).is_some())
    }

    /// The memory that tasks may share, if each of them fits.
    pub fn room_for<'t>(&self, tasks: impl IntoIterator<Item = &'t Task>) -> Result<u64> {
        let Some(Task { material, cost }) = tasks.into_iter().max_by_key(|task| task.cost.memory) else {
            return Ok(0);
        };
        let needs = cost.peak();
        let has = self.memory.unwrap_or_else(available_memory);
        if needs > has {
            Err(Error::Memory {
                endgame: *material,
                needs,
                has,
            })
        } else {
            Ok(has - BASE_MEMORY)
        }
    }

    /// Solves these endgames under the source's limits, and all that they lead to, unless the store has them.
    ///
    /// ```
    /// use halfmove::{Source, Store, Tables};
    ///
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let folder = folder.path();
    /// Source::new(Tables::embedded()).with_store(Store::at(folder)).solve(["KPvK".parse()?])?;
    /// assert!(folder.join("KQvK.none.hms").exists());
    /// # Ok::<(), halfmove::Error>(())
    /// ```
    pub fn solve(&self, wanted: impl IntoIterator<Item = Material>) -> Result<()> {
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
        self.announced_as(tasks, also, solving, |task| self.solve_one(task), last)
    }

    /// The same, where each task is to do `work`.
    pub(super) fn announced_as<T>(
        &self,
        tasks: &[Task],
        also: Option<&Task>,
        solving: bool,
        work: impl Fn(&Task) -> Result<Outcome> + Sync,
        last: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let all = || tasks.iter().chain(also);
        if all().next().is_none() {
            return last();
        }
        let room = self.room_for(all())?;
        let endgames = all().map(|task| task.material).collect::<Vec<_>>();
        let peak = all().map(|task| task.cost.peak()).max().unwrap_or(0);
        self.progress.estimate(peak, all().map(|task| task.cost.disk).sum());
        self.progress
            .begin(&endgames, solving, all().map(|task| task.cost.milliseconds).sum());
        let node = |task: &Task| {
            let successors = successors(task.material);
            Node {
                after: (0..tasks.len())
                    .filter(|&other| successors.contains(&tasks[other].material))
                    .collect(),
                memory: task.cost.memory,
            }
        };
        let nodes: Vec<_> = tasks.iter().map(node).collect();
        let waiting = |task: usize| {
            self.progress.warn(&format!(
                "waiting for another process, which is solving {}",
                tasks[task].material
            ));
        };
        let solve = || {
            graph::run(
                &nodes,
                room.min(MOST_TOGETHER),
                rayon::current_num_threads(),
                |task| work(&tasks[task]),
                waiting,
            )
        };
        let outcome = if tasks.is_empty() { Ok(()) } else { self.apart(solve) }.and_then(|()| last());
        self.progress.end();
        outcome
    }

    /// Does `solve` on as many threads of its own, after any other solving for this store. A thread of the caller's pool
    /// could take up another question meanwhile, and wait there for the very endgame that it has begun.
    fn apart(&self, solve: impl FnOnce() -> Result<()> + Send) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(rayon::current_num_threads())
            .build();
        let pool = pool.map_err(|error| Error::io("threads to solve with", error))?;
        let _turn = self.store.turn_to_solve();
        thread::scope(|scope| scope.spawn(|| pool.install(solve)).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// The solutions of these endgames, which the store has.
    pub(super) fn solved(&self, endgames: BTreeSet<Material>) -> Result<Solved> {
        self.files_of(endgames, Sought::Under(self.limits()))
    }

    pub(super) fn files_of(&self, endgames: BTreeSet<Material>, sought: Sought) -> Result<Solved> {
        let gone = |endgame| Error::BadSolution {
            endgame,
            path: "a solution that was just found".into(),
        };
        let solution = |material| {
            Ok((
                material,
                self.store
                    .find_sound(material, sought, &*self.progress)
                    .ok_or_else(|| gone(material))?,
            ))
        };
        endgames.into_iter().map(solution).collect::<Result<_>>().map(Solved)
    }

    /// Passes on each further part of a task's work.
    pub(super) fn reporter(&self, &Task { material, cost }: &Task) -> impl Fn(Done) + Sync {
        let so_far = Mutex::new(0.0);
        move |done| {
            let units = |share: f64| (share.min(1.0) * cost.milliseconds as f64).round() as u64;
            let mut so_far = so_far.lock().expect("no holder panics");
            let before = units(*so_far);
            *so_far += cost.share_of(done);
            if units(*so_far) > before {
                self.progress.advance(material, units(*so_far) - before);
            }
        }
    }

    pub(super) fn solve_one(&self, task: &Task) -> Result<Outcome> {
        let material = task.material;
        let progress = self.reporter(task);
        let Permit::Granted(writer) = self.store.claim(material, &*self.progress) else {
            return Ok(Outcome::Busy);
        };
        // Another process may have finished it since the plan was made.
        if self.sound(material).is_some() {
            self.progress.advance(material, task.cost.milliseconds);
        } else {
            let known = self.solved(successors(material))?;
            let job = Job {
                layout: &writer.layout,
                limit: self.limits().of(material),
                known: &known,
                outlet: Some(&*writer),
                room: &self.room,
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
        terms.add(&Terms::of_phase(
            material,
            self.limits().of(material),
            census.longest(),
            census.has_curses(),
        ));
        self.store.publish(
            writer,
            &Header {
                material,
                contents: Contents::Depths(terms),
                census,
            },
            &*self.progress,
        );
    }
}
