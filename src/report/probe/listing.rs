//! Many positions on a terminal, one to a line.

use halfmove::analysis::positions::{Answered, Batch, OptionalColumns};
use halfmove::chess::rules::Verdict;

use crate::report::TextTable;

pub(crate) fn listing(batch: &Batch) -> TextTable {
    let distance = if batch.columns.plies { ">plies" } else { ">dtz" };
    let names = [
        "id", "position", "verdict", distance, ">spare", ">needs", "zugzwang", "best", "claim", "why",
    ];
    let rows = batch.rows.iter().map(|row| cells(row, &batch.columns));
    TextTable::new(names).with_rows(rows).compact()
}

fn cells(row: &Answered, columns: &OptionalColumns) -> [String; 10] {
    [
        cell(row.id()),
        row.fen.clone(),
        verdict_with_cause(row),
        cell(distance(row, columns)),
        cell(row.judgement().and_then(|judgement| judgement.spare())),
        cell(row.needs),
        cell(zugzwang(row)),
        cell(row.best_move.as_ref()),
        cell(row.claim.map(<&str>::from)),
        cell(row.answer.as_ref().err()),
    ]
}

pub(super) fn cell(value: Option<impl ToString>) -> String {
    value.map_or_else(String::new, |value| value.to_string())
}

/// As in `cursed-win (clock)`.
pub(super) fn verdict_with_cause(row: &Answered) -> String {
    let verdict = row.verdict_name().unwrap_or("error");
    match row.judgement().and_then(|judgement| judgement.cause) {
        Some(cause) => format!("{verdict} ({})", cause.name()),
        None => verdict.into(),
    }
}

/// Of a decided position. `~` marks one that may be a ply short.
fn distance(row: &Answered, columns: &OptionalColumns) -> Option<String> {
    let judgement = row.judgement().filter(|judgement| judgement.verdict != Verdict::Draw)?;
    let plies = if columns.plies {
        row.signed_plies()?
    } else {
        judgement.known_dtz()?.into()
    };
    let mark = if judgement.exact { "" } else { "~" };
    Some(format!("{mark}{plies}"))
}

fn zugzwang(row: &Answered) -> Option<String> {
    let zugzwang = row.zugzwang?;
    let condition = if zugzwang.is_rule_only {
        ", only under the rule"
    } else {
        ""
    };
    Some(format!("{}{condition}", zugzwang.name()))
}
