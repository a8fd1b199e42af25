//! Runs tasks that depend on one another, as many at once as threads and memory allow.

use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use crate::error::{Error, Result};

const BETWEEN_TRIES: Duration = Duration::from_millis(25);
/// A wait is spoken of after so many tries.
const QUIET_TRIES: u32 = 120;

pub(super) struct Node {
    /// The numbers of the tasks that must be done first.
    pub after: Vec<usize>,
    pub memory: u64,
}

/// What came of starting a task.
pub(super) enum Outcome {
    Done,
    /// Another process is at it; try again later.
    Busy,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Waiting,
    Running,
    Busy,
    Done,
}

/// Which tasks are at which point.
struct Schedule<'a> {
    nodes: &'a [Node],
    states: Vec<State>,
    failure: Option<Error>,
    memory: u64,
    at_once: usize,
}

impl Schedule<'_> {
    /// Marks as running the first task that is ready and fits beside those that run. One alone always fits.
    fn start(&mut self) -> Option<usize> {
        let running = || (0..self.nodes.len()).filter(|&task| self.states[task] == State::Running);
        let count = running().count();
        let taken = running().map(|task| self.nodes[task].memory).sum::<u64>();
        let can_start = |&task: &usize| {
            self.states[task] == State::Waiting
                && self.nodes[task]
                    .after
                    .iter()
                    .all(|&earlier| self.states[earlier] == State::Done)
                && (count == 0 || taken + self.nodes[task].memory <= self.memory)
        };
        let task = (0..self.nodes.len())
            .find(can_start)
            .filter(|_| count < self.at_once && self.failure.is_none())?;
        self.states[task] = State::Running;
        Some(task)
    }
}

struct Runner<'a, F> {
    schedule: Mutex<Schedule<'a>>,
    work: F,
}

impl<'a, F: Fn(usize) -> Result<Outcome> + Sync> Runner<'a, F> {
    fn schedule(&self) -> MutexGuard<'_, Schedule<'a>> {
        self.schedule.lock().expect("no holder panics")
    }

    /// No task ever waits inside the pool, where it could hold up another that its thread has begun.
    fn launch<'s>(&'s self, scope: &rayon::Scope<'s>) {
        while let Some(task) = { self.schedule().start() } {
            scope.spawn(move |scope| {
                let outcome = (self.work)(task);
                let mut schedule = self.schedule();
                match outcome {
                    Ok(Outcome::Done) => schedule.states[task] = State::Done,
                    Ok(Outcome::Busy) => schedule.states[task] = State::Busy,
                    Err(error) => schedule.failure = Some(error),
                }
                drop(schedule);
                self.launch(scope);
            });
        }
    }
}

/// Does `work` for each node, at most `at_once` at a time and within `memory`. Stops at the first failure.
/// `waiting` hears of a task that has long been busy.
pub(super) fn run(
    nodes: &[Node],
    memory: u64,
    at_once: usize,
    work: impl Fn(usize) -> Result<Outcome> + Sync,
    waiting: impl Fn(usize),
) -> Result<()> {
    let schedule = Schedule {
        nodes,
        states: vec![State::Waiting; nodes.len()],
        failure: None,
        memory,
        at_once,
    };
    let runner = Runner {
        schedule: Mutex::new(schedule),
        work,
    };
    let mut tries = vec![0; nodes.len()];
    loop {
        rayon::scope(|scope| runner.launch(scope));
        let mut schedule = runner.schedule();
        schedule.failure.take().map_or(Ok(()), Err)?;
        if schedule.states.iter().all(|&state| state == State::Done) {
            return Ok(());
        }
        for (task, state) in schedule
            .states
            .iter_mut()
            .enumerate()
            .filter(|(_, state)| **state == State::Busy)
        {
            *state = State::Waiting;
            tries[task] = tries[task] + 1;
            if tries[task] == QUIET_TRIES {
                waiting(task);
            }
        }
        thread::sleep(BETWEEN_TRIES);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tasks_wait_for_their_turn_and_stay_within_the_memory() {
        let mut rng = fastrand::Rng::with_seed(1);
        let node = |task: usize| Node {
            after: (0..task).filter(|_| rng.u8(..10) == 0).collect(),
            memory: rng.u64(1..=6),
        };
        let nodes: Vec<_> = (0..60).map(node).collect();
        // What is done, the memory in use, the most that ever was, and the tasks that were turned away once.
        let seen = Mutex::new((Vec::new(), 0, 0, Vec::new()));
        let work = |task: usize| {
            let mut now = seen.lock().unwrap();
            if task.is_multiple_of(7) && !now.3.contains(&task) {
                now.3.push(task);
                return Ok(Outcome::Busy);
            }
            assert!(nodes[task].after.iter().all(|earlier| now.0.contains(earlier)));
            now.1 += nodes[task].memory;
            now.2 = now.1.max(now.2);
            drop(now);
            thread::sleep(Duration::from_millis(2));
            let mut now = seen.lock().unwrap();
            now.1 -= nodes[task].memory;
            now.0.push(task);
            Ok(Outcome::Done)
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
        pool.install(|| run(&nodes, 10, 8, work, |_| ())).unwrap();
        let (done, _, most, _) = seen.into_inner().unwrap();
        assert_eq!(done.len(), 60);
        assert!((7..=10).contains(&most), "{most}");
    }
}
