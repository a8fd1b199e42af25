//! Retrograde analysis of one endgame, given the verdicts of those that it leads to.

mod census;
mod endgame;
mod frontier;
mod needs;
mod only_move;
mod promotions;
mod recurrence;
mod retrace;
mod schedule;
mod slice;
mod slice_needs;
#[cfg(test)]
mod tests;
mod tracer;
mod undecided;

pub(crate) use census::{Census, RECORD_ROWS, SideCensus};
pub(crate) use endgame::{Done, Job, Outlet, Viewer, winners_of};
pub(crate) use needs::{LaterEndgames, NeedsJob};
pub(crate) use only_move::MoveCounter;
pub(crate) use promotions::PromotionLoader;
pub(crate) use retrace::Retrace;
pub(crate) use slice::{Seen, Slice};
pub(crate) use tracer::Traced;
