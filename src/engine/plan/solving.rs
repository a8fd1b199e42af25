//! Solves what the store lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::thread;

use super::admit::Activity;
use super::graph::{Outcome, Work};
use super::solved::Solved;
use super::source::Source;
use super::tasks::{Task, successors};
use super::{UNASKED_MEN, graph};
use crate::chess::material::Material;
use crate::engine::solve::{Census, Done, Job};
use crate::engine::store::{Contents, Header, Permit, Sought, Terms, Writer};
use crate::error::{Error, Result};

/// Endgames that take more memory than this together are solved one after another. Each then has work for all threads.
const MOST_TOGETHER: u64 = 4 << 30;

/// Hears of each further part of one task's work.
pub(super) type Reporter<'a> = &'a (dyn Fn(Done) + Sync);

/// What is done for each endgame of a plan.
pub(super) type Solver = fn(&Source, Material, Reporter) -> Result<Outcome>;

/// A plan, as the task graph runs it.
struct Solve<'a> {
    source: &'a Source,
    tasks: &'a [Task],
    solver: Solver,
    memory_granted: u64,
}

impl Work for Solve<'_> {
    fn run(&self, task: usize) -> Result<Outcome> {
        let source = self.source;
        let task = &self.tasks[task];
        source.cancel().check()?;
        let fits_in_memory = task.material.men() <= UNASKED_MEN;
        if source.store.has_no_disk() {
            if !fits_in_memory {
                source.store.check_writable()?;
            }
            source.check_memory(&[*task])?;
        }
        match (self.solver)(source, task.material, &source.reporter(task)) {
            Ok(Outcome::Done) => {
                source.listener.progress.solved(task.material);
                Ok(Outcome::Done)
            }
            // It starts again once there is the memory to hold its solution too.
            Err(why @ Error::NotKept { .. }) if fits_in_memory => {
                source.go_on_without_disk(why).map(|()| Outcome::Again)
            }
            other => other,
        }
    }

    fn memory(&self, task: usize) -> u64 {
        self.source.memory_of(&self.tasks[task])
    }

    fn memory_to_share(&self) -> u64 {
        let left = self.memory_granted.saturating_sub(self.source.memory_taken());
        left.min(MOST_TOGETHER)
    }

    fn waits_long(&self, task: usize) {
        let material = self.tasks[task].material;
        self.source
            .listener
            .warn(&format!("waiting for another process, which is solving {material}"));
    }
}

impl Source {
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
        let tasks = self.plan(wanted)?;
        let job = self.announce(&tasks, Activity::Solving)?;
        job.include(self).carry_out(&tasks, Source::solve_one)
    }

    /// Lets `solver` do each task, after those that it leads to.
    pub(super) fn carry_out(&self, tasks: &[Task], solver: Solver) -> Result<()> {
        if tasks.is_empty() {
            return Ok(());
        }
        let numbers: BTreeMap<_, _> = tasks.iter().map(|task| task.material).zip(0..).collect();
        let earlier_tasks = |task: &Task| {
            let successors = successors(task.material);
            successors
                .iter()
                .filter_map(|next| numbers.get(next).copied())
                .collect()
        };
        let after: Vec<Vec<usize>> = tasks.iter().map(earlier_tasks).collect();
        let work = Solve {
            source: self,
            tasks,
            solver,
            memory_granted: self.memory_granted(),
        };
        let solved = self.on_own_threads(|| graph::run(&after, &work, rayon::current_num_threads()));
        // What was finished before a failure is kept too.
        solved.and(self.flush())
    }

    /// Does `solve` on as many threads of its own, after any other solving for this store. A thread of the caller's pool
    /// could take up another question meanwhile, and wait there for the very endgame that it has begun.
    fn on_own_threads(&self, solve: impl FnOnce() -> Result<()> + Send) -> Result<()> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
        let pool = threads
            .build()
            .map_err(|error| Error::io("threads to solve with", error))?;
        let _turn = self.store.turn_to_solve();
        match thread::scope(|scope| scope.spawn(|| pool.install(solve)).join()) {
            Ok(outcome) => outcome,
            Err(panic) => std::panic::resume_unwind(panic),
        }
    }

    /// Waits until what was solved is on the disk.
    pub(super) fn flush(&self) -> Result<()> {
        self.store.flush().or_else(|why| self.go_on_without_disk(why))
    }

    /// The solutions of these endgames, which the store has.
    pub(super) fn solved(&self, endgames: BTreeSet<Material>) -> Result<Solved> {
        self.files_of(endgames, Sought::Under(self.limits()))
    }

    pub(super) fn files_of(&self, endgames: BTreeSet<Material>, sought: Sought) -> Result<Solved> {
        let mut solutions = BTreeMap::new();
        for endgame in endgames {
            let Some(solution) = self.find_sound(endgame, sought) else {
                let path = "a solution that was just found".into();
                return Err(Error::BadSolution { endgame, path });
            };
            solutions.insert(endgame, solution);
        }
        Ok(Solved { solutions })
    }

    /// Passes on each further part of a task's work.
    pub(super) fn reporter(&self, task: &Task) -> impl Fn(Done) + Sync {
        let all_units = self.listener.pace.unwrap_or(1.0) * task.cost.milliseconds as f64;
        let units = move |share: f64| (share.min(1.0) * all_units).round() as u64;
        let share_done = Mutex::new(0.0);
        move |done| {
            let mut share_done = share_done.lock().expect("no holder panics");
            let before = units(*share_done);
            *share_done += task.cost.share_of(done);
            let further = units(*share_done) - before;
            if further > 0 {
                self.listener.progress.advance(task.material, further);
            }
        }
    }

    pub(super) fn solve_one(&self, material: Material, progress: Reporter) -> Result<Outcome> {
        let Permit::Granted(writer) = self.store.claim(material, Sought::Under(self.limits()))? else {
            return Ok(Outcome::Again);
        };
        // Another process may have finished it since the plan was made.
        if self.sound(material).is_some() {
            return Ok(Outcome::Done);
        }
        let known = self.solved(successors(material))?;
        let job = Job {
            layout: &writer.layout,
            limit: self.limits().of(material),
            known: &known,
            outlet: Some(&*writer),
            room: &self.room,
            progress,
        };
        let census = job.run(None)?;
        self.publish(*writer, census, known.terms())?;
        Ok(Outcome::Done)
    }

    /// `terms` are those of the endgames that this one leads to.
    pub(super) fn publish(&self, writer: Writer, census: Census, mut terms: Terms) -> Result<()> {
        let material = writer.layout.material;
        let limit = self.limits().of(material);
        terms.add(&Terms::of_phase(material, limit, &census));
        let header = Header {
            material,
            contents: Contents::Depths(terms),
            census,
        };
        self.store.publish(writer, &header)
    }
}
