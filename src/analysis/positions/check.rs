//! Sets an answer against what a record expects.

use shakmaty::{Chess, Move};

use super::Record;
use crate::chess::pgn::read_move;
use crate::chess::rules::{Limit, Verdict};
use crate::engine::plan::Method;
use crate::judge::Judgement;

/// The opcodes, and the columns, that say what the answer should be.
pub(super) const EXPECTATIONS: [&str; 5] = ["verdict", "wdl", "dtz", "bm", "am"];

impl Record {
    pub fn expects_something(&self) -> bool {
        EXPECTATIONS.iter().any(|code| self.notes.get(code).is_some())
    }

    pub fn expects_moves(&self) -> bool {
        self.notes.get("bm").or(self.notes.get("am")).is_some()
    }

    /// How an answer differs from what was expected. `keeping` are the moves that keep its verdict.
    pub fn mismatches(&self, judgement: Option<&Judgement>, keeping: Option<&[Move]>) -> Vec<String> {
        let differs = |code: &str, expected: &str| {
            let (Ok(position), Some(judgement)) = (&self.position, judgement) else {
                return (code != "verdict" || !expected.eq_ignore_ascii_case("unknown"))
                    .then(|| "found unknown".into());
            };
            let verdict = judgement.verdict;
            let fresh = judgement.at_clock_zero();
            match code {
                "verdict" => (expected.parse().ok() != Some(verdict)).then(|| format!("found {verdict}")),
                "wdl" => (whole(expected) != Some(fresh.wdl()) && expected.parse().ok() != Some(fresh))
                    .then(|| format!("found {}", fresh.wdl())),
                "dtz" if !judgement.has_distance => Some("but no table has it with no limit".into()),
                "dtz" => (!whole(expected).is_some_and(|dtz| is_dtz(dtz, judgement)))
                    .then(|| format!("found {}", judgement.dtz)),
                _ => moves_differ(code == "bm", expected, position, judgement, keeping),
            }
        };
        let is_other = |limit: &&str| {
            judgement.is_some_and(|found| limit.parse::<Limit>().is_ok_and(|limit| limit != found.limit))
        };
        let exceptions = self
            .notes
            .get("exceptions")
            .map_or(String::new(), |exceptions| format!(",{exceptions}"));
        let written_under = self
            .notes
            .get("limit")
            .filter(|limit| is_other(limit) || !exceptions.is_empty());
        let hint = written_under.map_or(String::new(), |limit| {
            format!(" (it was written under --limit {limit}{exceptions})")
        });
        let mismatch = |(code, expected): (&str, &str)| {
            let name = if code == "verdict" {
                String::new()
            } else {
                format!("{code} ")
            };
            Some(format!("expected {name}{expected}, {}{hint}", differs(code, expected)?))
        };
        let expected = EXPECTATIONS
            .into_iter()
            .flat_map(|code| self.notes.all(code).map(move |operand| (code, operand)));
        expected.filter_map(mismatch).collect()
    }
}

/// A whole number, which a spreadsheet may have saved as `-2.0` or `−2,0`.
fn whole(text: &str) -> Option<i64> {
    text.replace('−', "-")
        .replace(',', ".")
        .parse::<f64>()
        .ok()
        .filter(|number| number.fract() == 0.0)
        .map(|number| number as i64)
}

/// A DTZ may be the true one or a table's. Where no table was read, one that is a ply short could be a table's.
fn is_dtz(dtz: i64, judgement: &Judgement) -> bool {
    let sign = judgement.verdict.sign();
    let plies = i64::from(judgement.plies);
    dtz == i64::from(judgement.dtz)
        || dtz == sign * plies
        || (judgement.method == Method::Solver && plies > 1 && dtz == sign * (plies - 1))
}

/// Every best move must keep the verdict, and no move to avoid may.
fn moves_differ(
    are_best: bool,
    moves: &str,
    position: &Chess,
    judgement: &Judgement,
    keeping: Option<&[Move]>,
) -> Option<String> {
    // Mate suites write `bm #4`. Tables hold no distance to mate, but zeroing can take no longer.
    if let Some(moves) = moves.strip_prefix('#').and_then(whole) {
        let could_be = judgement.verdict.with_rule().sign() == moves.signum()
            && i64::from(judgement.plies) <= 2 * moves.saturating_abs();
        return (!could_be).then(|| format!("found {} in {}", judgement.verdict, judgement.plies_in_words()));
    }
    let Some(keeping) = keeping else {
        return Some("but the tables do not cover every move".into());
    };
    let words = moves.split([' ', ',']).filter(|word| !word.is_empty());
    words.into_iter().find_map(|word| match read_move(position, word) {
        Err(why) => Some(format!("but {word} {why}")),
        Ok(mv) if keeping.contains(&mv) == are_best => None,
        Ok(_) if are_best => Some(format!("but {word} gives up the {}", judgement.verdict)),
        Ok(_) if judgement.verdict == Verdict::Loss => Some("but every move loses".into()),
        Ok(_) => Some(format!("but {word} keeps the {}", judgement.verdict)),
    })
}
