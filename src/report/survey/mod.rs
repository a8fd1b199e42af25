//! The results of `survey`.

mod charts;
mod limits;
mod needs;
mod page;
mod summary;
mod tables;

use shakmaty::Piece;

use super::Output;
use crate::analysis::survey::{Survey, by_endgame};
use crate::error::Result;

/// `surveys`, one or more, are in the order to show; those of one endgame stand together, by rising limit.
pub(crate) fn write(out: &mut Output, surveys: &[Survey], by: &[Piece], has_needs: bool) -> Result<()> {
    tables::write(out, surveys, has_needs)?;
    out.say(summary::terminal(surveys, by))?;
    out.page(|| page::page(surveys, by))
}

fn compares_limits(surveys: &[Survey]) -> bool {
    by_endgame(surveys).any(|limits| limits.len() > 1)
}
