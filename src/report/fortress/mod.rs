//! The results of `fortress`, and the list of named positions.

mod chapter;
mod endgame;
mod names;
mod position;
mod shelters;
mod squares;

use halfmove::analysis::fortress::Basis;

use super::text::sources;

pub(crate) use endgame::{EndgameReport, write_breaks, write_setups};
pub(crate) use names::write_names;
pub(crate) use position::PositionReport;
pub(crate) use squares::write_squares;

/// `From the solver; limit 50.`
fn basis_in_words(basis: &Basis) -> String {
    let mut text = format!("From {}; limit {}", sources([basis.method]), basis.limits);
    let filter = basis.filter.to_string();
    if !filter.is_empty() {
        text += &format!("; {filter}");
    }
    text + "."
}
