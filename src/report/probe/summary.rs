//! What many positions add up to, in words.

use std::cmp::Reverse;

use halfmove::analysis::positions::Summary;

use crate::report::text::{aside, headline, percent, share, sources};
use crate::report::{TextTable, counted, grouped};

const ENDGAMES_ON_A_TERMINAL: usize = 15;

/// What follows the listing on a terminal.
pub(crate) fn summary_text(summary: &Summary) -> String {
    let mut text = format!("\n{}", headline(&finding(summary)));
    if !summary.endgames.is_empty() {
        let mut endgames = by_endgame(summary);
        endgames.rows.truncate(ENDGAMES_ON_A_TERMINAL);
        text += &format!("\n\n{endgames}{}", aside(&method(summary)));
    }
    text
}

pub(super) fn finding(summary: &Summary) -> String {
    let total = summary.total();
    let unanswered = summary.unanswered.count;
    let positions = counted(summary.answered.count + unanswered, "position");
    let mut text = if total.decided() == 0 {
        format!("Of {positions}, none is known to be won.")
    } else {
        let won = grouped(total.decided());
        let are = if total.decided() == 1 { "is" } else { "are" };
        let rule = summary.limits.general().rule_name();
        let drawn = grouped(total.drawn_by_rule());
        let drawn_share = percent(share(total.drawn_by_rule(), total.decided()));
        format!("Of {positions}, {won} {are} won in theory, and {rule} draws {drawn} of those ({drawn_share}).")
    };

    if unanswered > 0 {
        text += &format!(" There is no verdict for {}.", counted(unanswered, "position"));
    }
    if summary.unreadable.count > 0 {
        text += &format!(
            " Besides these, {} could not be read.",
            counted(summary.unreadable.count, "row")
        );
    }
    text
}

pub(super) fn method(summary: &Summary) -> String {
    let methods = summary.endgames.values().map(|endgame| endgame.method);
    format!("From {}; limit {}.", sources(methods), summary.limits)
}

/// Those in which the rule draws most come first.
pub(super) fn by_endgame(summary: &Summary) -> TextTable {
    let mut endgames: Vec<_> = summary.endgames.iter().collect();
    endgames.sort_by_key(|(_, endgame)| Reverse((endgame.counts.drawn_by_rule(), endgame.counts.total())));

    let mut rows = Vec::new();
    for (material, endgame) in endgames {
        let counts = endgame.counts;
        rows.push([
            material.to_string(),
            grouped(counts.total()),
            grouped(counts.decided()),
            grouped(counts.drawn_by_rule()),
            grouped(endgame.by_clock),
            grouped(counts.drawn_by_rule() - endgame.by_clock),
        ]);
    }
    let names = [
        "endgame",
        ">positions",
        ">won in theory",
        ">drawn by rule",
        ">by the clock",
        ">by length",
    ];
    TextTable::new(names).with_rows(rows)
}
