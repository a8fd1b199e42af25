//! Positions as people keep them, and the answer to each.
//!
//! A [`Probe`] reads its inputs and answers them, a [`Batch`] at a time. [`Batches`] only reads.

mod answered;
mod check;
mod inputs;
mod probe;
mod read;
mod record;
mod summary;
mod tables;

pub(crate) use answered::answer_all;
pub use answered::{Answered, Batch, OptionalColumns, Zugzwang};
pub use check::{Check, Mismatch};
pub use inputs::{Batches, Input};
pub use probe::{MoveTable, Probe, ProbeOptions};
#[cfg(any(test, fuzzing))]
pub(crate) use read::PositionFile;
pub use read::{POSITION_ENDINGS, Reading, ending_of, holds_positions};
pub use record::Record;
pub use summary::{EndgameSummary, Listed, Point, Summary};
