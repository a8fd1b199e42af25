//! The results of `survey`.

mod charts;
mod limits;
mod needs;
mod page;
mod summary;
mod tables;

use shakmaty::Piece;

use super::Output;
use crate::{Result, Survey};

/// `surveys`, one or more, are in the order to show; those of one endgame stand together, by rising limit.
pub(crate) fn write(out: &mut Output, surveys: &[Survey], by: &[Piece]) -> Result<()> {
    tables::write(out, surveys)?;
    out.say(summary::terminal(surveys, by))?;
    out.page(|| page::page(surveys, by))
}

fn by_endgame(surveys: &[Survey]) -> impl Iterator<Item = &[Survey]> {
    surveys.chunk_by(|a, b| a.material == b.material)
}

fn compares_limits(surveys: &[Survey]) -> bool {
    by_endgame(surveys).any(|limits| limits.len() > 1)
}

/// The share of the decided positions that the rule draws: the figure that every report leads with.
pub(crate) fn bite(survey: &Survey) -> f64 {
    super::text::share(survey.drawn_at(0), survey.decided())
}
