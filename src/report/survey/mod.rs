//! The results of `survey`.

mod charts;
mod limits;
mod needs;
mod page;
mod summary;

use halfmove::analysis::survey::{Survey, SurveyOptions, SurveyTable, by_endgame};
use halfmove::error::Result;
use shakmaty::Piece;
use strum::VariantArray;

use super::Output;

/// `surveys`, one or more, are in the order to show; those of one endgame stand together, by rising limit.
pub(crate) fn write(out: &mut Output, surveys: &[Survey], by: &[Piece], options: &SurveyOptions) -> Result<()> {
    for &table in SurveyTable::VARIANTS {
        let has_it = match table {
            SurveyTable::Limits => compares_limits(surveys) || out.prints(table.name()),
            SurveyTable::Needs | SurveyTable::Curve | SurveyTable::Neediest => options.needs,
            SurveyTable::Delays => options.delays,
            _ => true,
        };
        if has_it {
            out.table(table.name(), || table.of(surveys))?;
        }
    }
    out.say(summary::terminal(surveys, by))?;
    out.page(|| page::page(surveys, by))
}

fn compares_limits(surveys: &[Survey]) -> bool {
    by_endgame(surveys).any(|limits| limits.len() > 1)
}
