//! Whole Syzygy files, of up to five men, in the atlas's terms.
//!
//! The WDL files of later endgames give the charts from which an endgame is traced. Its own files must then agree with
//! what was traced, which also settles the values that they round.

mod inspection;
mod reader;
#[cfg(test)]
mod tests;
mod verdicts;

pub(crate) use inspection::{Comparing, Inflated, Inspection};
pub(crate) use verdicts::Files;

/// The most men in a file that is read whole.
pub(crate) const MAX_UNPACKED_MEN: usize = 5;
