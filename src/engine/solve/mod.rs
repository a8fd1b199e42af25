//! Retrograde analysis of one endgame, given the verdicts of those that it leads to.

mod census;
mod endgame;
mod frontier;
mod ladder;
mod recurrence;
mod retrace;
mod schedule;

pub(crate) use census::{Census, RECORD_ROWS, SideCensus};
pub(crate) use endgame::{Done, Job, Outlet, Viewer, winners_of};
pub(crate) use ladder::{Ladder, Rungs};
pub(crate) use recurrence::Traced;
pub(crate) use retrace::retrace;
