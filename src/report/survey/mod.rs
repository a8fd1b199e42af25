//! The results of `survey`.

mod charts;
mod limits;
mod needs;
mod page;
mod summary;
mod tables;

use halfmove::analysis::survey::{Survey, by_endgame};
use halfmove::error::Result;
use shakmaty::Piece;

use super::Output;

/// `surveys`, one or more, are in the order to show; those of one endgame stand together, by rising limit.
pub(crate) fn write(out: &mut Output, surveys: &[Survey], by: &[Piece], has_needs: bool) -> Result<()> {
    tables::write(out, surveys, has_needs)?;
    out.say(summary::terminal(surveys, by))?;
    out.page(|| page::page(surveys, by))
}

fn compares_limits(surveys: &[Survey]) -> bool {
    by_endgame(surveys).any(|limits| limits.len() > 1)
}
