//! Runs tasks that depend on one another, as many at once as threads and memory allow.

use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use crate::error::{Error, Result};

const BETWEEN_TRIES: Duration = Duration::from_millis(25);
/// A wait is spoken of after so many tries.
const QUIET_TRIES: u32 = 120;

/// Some tasks, known by their numbers.
pub(super) trait Work: Sync {
    fn run(&self, task: usize) -> Result<Outcome>;

    /// What a task takes while it runs.
    fn memory(&self, task: usize) -> u64;

    /// What all that run may take together. It is asked anew for each, since it may shrink.
    fn memory_to_share(&self) -> u64;

    /// Hears of a task that has been put off many times.
    fn waits_long(&self, task: usize);
}

/// What came of starting a task.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Done,
    /// It is to be tried again later, as when another process is at it.
    Again,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Waiting,
    Running,
    PutOff,
    Done,
}

/// Which tasks are at which point.
struct Schedule {
    states: Vec<State>,
    failure: Option<Error>,
}

struct Runner<'a> {
    /// For each task, those that must be done first.
    after: &'a [Vec<usize>],
    work: &'a dyn Work,
    at_once: usize,
    schedule: Mutex<Schedule>,
}

impl Runner<'_> {
    fn schedule(&self) -> MutexGuard<'_, Schedule> {
        self.schedule.lock().expect("no holder panics")
    }

    /// Marks as running the first task that is ready and fits beside those that run. One alone always fits.
    fn start_next(&self) -> Option<usize> {
        let mut schedule = self.schedule();
        let states = &schedule.states;
        let tasks = 0..states.len();
        let running: Vec<_> = tasks.clone().filter(|&task| states[task] == State::Running).collect();
        if running.len() >= self.at_once || schedule.failure.is_some() {
            return None;
        }

        let taken: u64 = running.iter().map(|&task| self.work.memory(task)).sum();
        let is_ready = |task: usize| self.after[task].iter().all(|&earlier| states[earlier] == State::Done);
        let fits = |task: usize| running.is_empty() || taken + self.work.memory(task) <= self.work.memory_to_share();
        let task = tasks
            .into_iter()
            .find(|&task| states[task] == State::Waiting && is_ready(task) && fits(task))?;
        schedule.states[task] = State::Running;
        Some(task)
    }

    /// No task ever waits inside the pool, where it could hold up another that its thread has begun.
    fn launch<'s>(&'s self, scope: &rayon::Scope<'s>) {
        while let Some(task) = self.start_next() {
            scope.spawn(move |scope| {
                match self.work.run(task) {
                    Ok(Outcome::Done) => self.schedule().states[task] = State::Done,
                    Ok(Outcome::Again) => self.schedule().states[task] = State::PutOff,
                    Err(error) => self.schedule().failure = Some(error),
                }
                self.launch(scope);
            });
        }
    }
}

/// Does each task after those that `after` names for it, at most `at_once` at a time. Stops at the first failure.
pub(super) fn run(after: &[Vec<usize>], work: &dyn Work, at_once: usize) -> Result<()> {
    let runner = Runner {
        after,
        work,
        at_once,
        schedule: Mutex::new(Schedule {
            states: vec![State::Waiting; after.len()],
            failure: None,
        }),
    };
    let mut tries = vec![0; after.len()];
    loop {
        rayon::scope(|scope| runner.launch(scope));
        let mut schedule = runner.schedule();
        if let Some(failure) = schedule.failure.take() {
            return Err(failure);
        }
        if schedule.states.iter().all(|&state| state == State::Done) {
            return Ok(());
        }
        for (task, state) in schedule.states.iter_mut().enumerate() {
            if *state == State::PutOff {
                *state = State::Waiting;
                tries[task] += 1;
                if tries[task] == QUIET_TRIES {
                    work.waits_long(task);
                }
            }
        }
        thread::sleep(BETWEEN_TRIES);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TASKS: usize = 60;

    #[derive(Default)]
    struct Seen {
        done: Vec<usize>,
        put_off: Vec<usize>,
        memory: u64,
        most_memory: u64,
    }

    struct Watched {
        after: Vec<Vec<usize>>,
        memory: Vec<u64>,
        seen: Mutex<Seen>,
    }

    impl Work for Watched {
        fn run(&self, task: usize) -> Result<Outcome> {
            let mut seen = self.seen.lock().unwrap();
            if task.is_multiple_of(7) && !seen.put_off.contains(&task) {
                seen.put_off.push(task);
                return Ok(Outcome::Again);
            }
            assert!(self.after[task].iter().all(|earlier| seen.done.contains(earlier)));
            seen.memory += self.memory[task];
            seen.most_memory = seen.most_memory.max(seen.memory);
            drop(seen);

            thread::sleep(Duration::from_millis(2));
            let mut seen = self.seen.lock().unwrap();
            seen.memory -= self.memory[task];
            seen.done.push(task);
            Ok(Outcome::Done)
        }

        fn memory(&self, task: usize) -> u64 {
            self.memory[task]
        }

        fn memory_to_share(&self) -> u64 {
            10
        }

        fn waits_long(&self, task: usize) {
            panic!("task {task} was put off only once");
        }
    }

    #[test]
    fn tasks_wait_for_their_turn_and_stay_within_the_memory() {
        let mut rng = fastrand::Rng::with_seed(1);
        let work = Watched {
            after: (0..TASKS)
                .map(|task| (0..task).filter(|_| rng.u8(..10) == 0).collect())
                .collect(),
            memory: (0..TASKS).map(|_| rng.u64(1..=6)).collect(),
            seen: Mutex::default(),
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
        pool.install(|| run(&work.after, &work, 8)).unwrap();

        let seen = work.seen.into_inner().unwrap();
        assert_eq!(seen.done.len(), TASKS);
        assert!((7..=10).contains(&seen.most_memory), "{}", seen.most_memory);
    }
}
