//! Before long work begins: refusing what cannot fit the memory or the disk, and announcing the rest.

use std::sync::Arc;

use super::UNASKED_MEN;
use super::cost::BASE_MEMORY;
use super::pace::pace_for;
use super::progress::Progress;
use super::source::{Keeping, Source};
use super::tasks::{Estimate, Task};
use crate::error::{Error, Result};
use crate::system::machine::available_memory;

/// What an announced job does to its endgames.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Activity {
    Solving,
    Reading,
}

/// A job that has been announced, until this is dropped.
pub(crate) struct Announcement {
    /// Who has heard of it. Nobody has if it has no tasks, or is part of a larger job.
    heard_by: Option<Arc<dyn Progress>>,
    pace: Option<f64>,
}

impl Announcement {
    /// The same source, whose work counts toward this job and is not announced again.
    pub fn include(&self, source: &Source) -> Source {
        let mut included = source.clone();
        included.listener.pace = self.pace;
        included
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        if let Some(progress) = &self.heard_by {
            progress.end();
        }
    }
}

impl Source {
    /// Announces a whole job, unless it cannot fit.
    pub(crate) fn announce(&self, tasks: &[Task], activity: Activity) -> Result<Announcement> {
        self.cancel().check()?;
        self.check_memory(tasks)?;
        self.make_way_on_disk(tasks)?;
        if tasks.is_empty() || self.listener.pace.is_some() {
            return Ok(Announcement {
                heard_by: None,
                pace: self.listener.pace,
            });
        }

        let endgames: Vec<_> = tasks.iter().map(|task| task.material).collect();
        let mut estimate = Estimate::of(tasks);
        if self.store.has_no_disk() {
            estimate.memory += std::mem::take(&mut estimate.disk);
        }
        let progress = &self.listener.progress;
        progress.estimate(estimate.memory, estimate.disk);
        progress.begin(
            &endgames,
            activity == Activity::Solving,
            (1000.0 * estimate.core_seconds) as u64,
        );
        Ok(Announcement {
            heard_by: Some(Arc::clone(progress)),
            pace: Some(pace_for(tasks)),
        })
    }

    /// The memory of the whole process, for its work and for solutions that no file holds.
    pub(super) fn memory_granted(&self) -> u64 {
        let what_there_is = || available_memory().saturating_add(self.store.held_in_memory());
        self.memory.unwrap_or_else(what_there_is)
    }

    /// What a task takes, its solution included if no file is to hold that.
    pub(super) fn memory_of(&self, task: &Task) -> u64 {
        // A buffer that grows may be copied once.
        let solution = if self.store.has_no_disk() {
            2 * task.cost.disk
        } else {
            0
        };
        task.cost.memory + solution
    }

    /// What is not for tasks to share.
    pub(super) fn memory_taken(&self) -> u64 {
        BASE_MEMORY + self.store.held_in_memory()
    }

    /// Checks that each task fits the memory when its turn comes.
    pub(crate) fn check_memory(&self, tasks: &[Task]) -> Result<()> {
        let mut taken = self.memory_taken();
        let mut peaks = Vec::new();
        for task in tasks {
            peaks.push((taken + self.memory_of(task), task.material));
            if self.store.has_no_disk() {
                taken += task.cost.disk;
            }
        }
        let Some((needs, endgame)) = peaks.into_iter().max() else {
            return Ok(());
        };
        let has = self.memory_granted();
        if needs > has {
            Err(Error::Memory { endgame, needs, has })
        } else {
            Ok(())
        }
    }

    /// Checks that the solutions fit the disk, beside the largest temporary file.
    pub(crate) fn check_disk(&self, tasks: &[Task]) -> Result<()> {
        let kept: u64 = tasks.iter().map(|task| task.cost.disk).sum();
        let temporary = tasks.iter().map(|task| task.cost.temporary_disk).max().unwrap_or(0);
        let needs = kept + temporary;

        match self.store.free_disk() {
            Some(has) if has < needs => Err(Error::Disk {
                folder: self.store.disk().display().to_string(),
                needs,
                has,
            }),
            _ => Ok(()),
        }
    }

    /// Where the disk is too full or cannot be written, five men may still be solved into memory.
    fn make_way_on_disk(&self, tasks: &[Task]) -> Result<()> {
        let checked = if tasks.iter().any(|task| task.cost.disk > 0) {
            self.check_disk(tasks).and_then(|()| self.store.check_writable())
        } else if tasks.iter().any(|task| task.cost.temporary_disk > 0) {
            // Beside a store that is only read, temporary files go to the system's folder.
            self.check_disk(tasks)
        } else {
            Ok(())
        };
        let Err(why) = checked else { return Ok(()) };
        if tasks.iter().any(|task| task.material.men() > UNASKED_MEN) {
            return Err(why);
        }
        self.go_on_without_disk(why)?;
        self.check_memory(tasks)
    }

    /// Holds further solutions in memory, unless keeping them is the point of the job.
    pub(super) fn go_on_without_disk(&self, why: Error) -> Result<()> {
        if self.keeping == Keeping::Required {
            return Err(why);
        }
        if self.store.give_up_the_disk() {
            self.listener.warn(&format!("{why}, so what is solved now is not kept"));
        }
        Ok(())
    }
}
