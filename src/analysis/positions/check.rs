//! Sets an answer against what a record expects.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move};

use super::answered::Answered;
use super::record::Record;
use crate::chess::pgn::read_move;
use crate::chess::rules::{Limit, Verdict};
use crate::engine::plan::Method;
use crate::error::Error;
use crate::judge::Judgement;

/// The opcodes, and the columns, that say what the answer should be.
pub(super) const EXPECTATIONS: [&str; 5] = ["verdict", "wdl", "dtz", "bm", "am"];
/// Those with which our own tables say what limits their verdicts assume.
pub(super) const CONTEXT: [&str; 2] = ["limit", "exceptions"];

/// One way in which an answer differs from what its record expects.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// The opcode or column: `verdict`, `wdl`, `dtz`, `bm` or `am`.
    pub code: String,
    /// What it says.
    pub expected: String,
    /// How the answer differs, as in `found 29` or `but Rg1+ gives up the win`.
    pub difference: String,
    /// The limits that the record was written under, if they may be other than those in force.
    pub written_under: Option<String>,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("expected ")?;
        if self.code != "verdict" {
            write!(f, "{} ", self.code)?;
        }
        write!(f, "{}, {}", self.expected, self.difference)?;
        if let Some(limits) = &self.written_under {
            write!(f, " (it was written under the limit {limits})")?;
        }
        Ok(())
    }
}

/// How a check of all records has gone so far.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    /// The records that expect something.
    pub compared: u64,
    /// The expectations that were not met. One record may have several.
    pub mismatches: u64,
    /// The records that expect something, and have no verdict to set against it. They fail too.
    pub unchecked: u64,
    /// For each file, whether any of its records expects something.
    files: BTreeMap<String, bool>,
}

impl Check {
    pub(super) fn add(&mut self, row: &Answered) {
        let record = &row.record;
        let expects_something = record.expects_something();
        self.compared += u64::from(expects_something);
        if row.judgement().is_some() {
            self.mismatches += row.mismatches.len() as u64;
        } else {
            self.unchecked += u64::from(expects_something);
        }
        if let Some(file) = record.file() {
            *self.files.entry(file.into()).or_default() |= expects_something;
        }
    }

    /// An error for each file that has nothing to compare, since such a check must not pass.
    pub fn faults(&self) -> Vec<Error> {
        let mut unchecked = Vec::new();
        for (file, &expects_something) in &self.files {
            if !expects_something {
                unchecked.push(file.as_str());
            }
        }
        if self.compared == 0 && unchecked.is_empty() {
            unchecked.push("the input");
        }

        let nothing = "nothing to check: it has no column or opcode `verdict`, `wdl`, `dtz`, `bm` or `am`";
        unchecked.into_iter().map(|file| Error::io(file, nothing)).collect()
    }
}

impl Record {
    pub(crate) fn expects_something(&self) -> bool {
        EXPECTATIONS.iter().any(|code| self.notes.get(code).is_some())
    }

    pub(super) fn expects_moves(&self) -> bool {
        self.notes.get("bm").is_some() || self.notes.get("am").is_some()
    }

    /// How an answer differs from what was expected. `keeping` are the moves that keep its verdict.
    pub(crate) fn mismatches(&self, judgement: Option<&Judgement>, keeping: Option<&[Move]>) -> Vec<Mismatch> {
        let mut mismatches = Vec::new();
        for code in EXPECTATIONS {
            for expected in self.notes.all(code) {
                let difference = match (&self.position, judgement) {
                    (Ok(position), Some(judgement)) => Found {
                        position,
                        judgement,
                        keeping,
                    }
                    .differs(code, expected),
                    _ if code == "verdict" && expected.eq_ignore_ascii_case("unknown") => None,
                    _ => Some("found unknown".into()),
                };
                if let Some(difference) = difference {
                    mismatches.push(Mismatch {
                        code: code.into(),
                        expected: expected.into(),
                        difference,
                        written_under: self.other_limits(judgement),
                    });
                }
            }
        }
        mismatches
    }

    /// The limits that the record says it was written under, if they may explain a mismatch.
    fn other_limits(&self, judgement: Option<&Judgement>) -> Option<String> {
        let limit = self.notes.get("limit")?;
        if let Some(exceptions) = self.notes.get("exceptions") {
            return Some(format!("{limit},{exceptions}"));
        }
        let is_other = limit.parse::<Limit>().ok()? != judgement?.limit;
        is_other.then(|| limit.into())
    }
}

/// What was found out about a position. Each method says how that differs from an expectation, if it does.
struct Found<'a> {
    position: &'a Chess,
    judgement: &'a Judgement,
    keeping: Option<&'a [Move]>,
}

impl Found<'_> {
    fn differs(&self, code: &str, expected: &str) -> Option<String> {
        // Mate suites write `bm #4`.
        let mate = expected.strip_prefix('#').and_then(whole_number);
        match (code, mate) {
            ("verdict", _) => self.verdict_differs(expected),
            ("wdl", _) => self.wdl_differs(expected),
            ("dtz", _) => self.dtz_differs(expected),
            (_, Some(moves)) => self.mate_differs(moves),
            (_, None) => self.moves_differ(code, expected),
        }
    }

    fn verdict_differs(&self, expected: &str) -> Option<String> {
        let verdict = self.judgement.verdict;
        let agrees = expected.parse().ok() == Some(verdict);
        (!agrees).then(|| format!("found {verdict}"))
    }

    fn wdl_differs(&self, expected: &str) -> Option<String> {
        let verdict = self.judgement.at_clock_zero();
        let agrees = whole_number(expected) == Some(verdict.wdl()) || expected.parse().ok() == Some(verdict);
        (!agrees).then(|| format!("found {}", verdict.wdl()))
    }

    /// A DTZ may be the true one or a table's. Where no table was read, one that is a ply short could be a table's.
    fn dtz_differs(&self, expected: &str) -> Option<String> {
        let judgement = self.judgement;
        let Some(dtz) = judgement.known_dtz() else {
            return Some("but no table has it with no limit".into());
        };

        let sign = judgement.verdict.sign();
        let plies = i64::from(judgement.plies);
        let mut accepted = vec![i64::from(dtz), sign * plies];
        if judgement.method == Method::Solver && plies > 1 {
            accepted.push(sign * (plies - 1));
        }
        let agrees = whole_number(expected).is_some_and(|expected| accepted.contains(&expected));
        (!agrees).then(|| format!("found {dtz}"))
    }

    /// Tables hold no distance to mate, but zeroing can take no longer.
    fn mate_differs(&self, moves: i64) -> Option<String> {
        let judgement = self.judgement;
        let has_that_winner = judgement.verdict.with_rule().sign() == moves.signum();
        let is_soon_enough = i64::from(judgement.plies) <= moves.saturating_abs().saturating_mul(2);
        let could_be = has_that_winner && is_soon_enough;
        (!could_be).then(|| format!("found {} in {}", judgement.verdict, judgement.plies_in_words()))
    }

    /// Every best move (`bm`) must keep the verdict, and no move to avoid (`am`) may.
    fn moves_differ(&self, code: &str, moves: &str) -> Option<String> {
        let Some(keeping) = self.keeping else {
            return Some("but the tables do not cover every move".into());
        };

        let verdict = self.judgement.verdict;
        for word in moves.split([' ', ',']).filter(|word| !word.is_empty()) {
            let keeps = match read_move(self.position, word) {
                Ok(mv) => keeping.contains(&mv),
                Err(why) => return Some(format!("but {word} {why}")),
            };
            if code == "bm" && !keeps {
                return Some(format!("but {word} gives up the {verdict}"));
            }
            if code == "am" && keeps {
                return Some(match verdict {
                    Verdict::Loss => "but every move loses".into(),
                    _ => format!("but {word} keeps the {verdict}"),
                });
            }
        }
        None
    }
}

/// A spreadsheet may have saved -2 as `-2.0` or `−2,0`.
fn whole_number(text: &str) -> Option<i64> {
    let number: f64 = text.replace('−', "-").replace(',', ".").parse().ok()?;
    (number.fract() == 0.0).then_some(number as i64)
}
