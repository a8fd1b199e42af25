//! Retrograde analysis of one endgame, given the verdicts of those that it leads to.

mod census;
mod endgame;
mod recurrence;

pub(crate) use census::{Census, SideCensus};
pub(crate) use endgame::{Job, Outlet, Viewer, winners_of};
pub(crate) use recurrence::Traced;
