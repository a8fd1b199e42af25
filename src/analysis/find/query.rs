//! Which positions to find.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::ZugzwangKind;
use crate::chess::filter::Filter;
use crate::chess::rules::Verdict;
use crate::engine::atlas::MoveKind;
use crate::engine::plan::View;
use crate::words::list;

/// How a limit bears on a win that it does not take away.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Delay {
    /// Won or lost under the limit, at a greater distance than with none.
    Delayed,
    /// Won under the limit, but not by any move that is best with none.
    Misleading,
}

/// A class of positions. Mirror images count once, and so do like pieces.
///
/// ```
/// use halfmove::{Query, Source, Tables, ZugzwangKind};
///
/// let source = Source::new(Tables::embedded());
/// let mut query = Query::default();
/// query.zugzwang = Some(ZugzwangKind::Any);
/// assert_eq!(query.count(&source, "KRvKB".parse()?)?, 5);
/// query.stream(&source, "KRvKB".parse()?, |found| Ok(assert!(found.len() <= 5)))?;
/// # Ok::<(), halfmove::Error>(())
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Query {
    /// Where the men stand, and who is to move.
    pub filter: Filter,
    /// For the side to move, at `clock`; empty for any.
    pub verdicts: Vec<Verdict>,
    /// The clock at which positions are judged.
    pub clock: u32,
    /// The distance or cursed depth. A draw has none.
    pub plies: Option<RangeInclusive<u32>>,
    /// The least limit, in moves, that decides the position from clock 0. A draw has none.
    pub needs: Option<RangeInclusive<u32>>,
    /// Only the wins that the limit leaves, but changes.
    pub delay: Option<Delay>,
    /// Only reciprocal zugzwangs.
    pub zugzwang: Option<ZugzwangKind>,
    /// Only where one move of several keeps the verdict, and it is of this kind.
    pub only_move: Option<MoveKind>,
}

impl Query {
    /// How much of the endgame it takes to tell the matches.
    pub(super) fn view_to_count(&self) -> View {
        let goes_by_distance = self.clock > 0 || self.plies.is_some() || self.needs.is_some() || self.delay.is_some();
        if self.only_move.is_some() {
            View::Moves
        } else if goes_by_distance {
            View::Layers
        } else {
            View::Verdicts
        }
    }

    /// How much it takes to give their plies too.
    pub(super) fn view_to_list(&self) -> View {
        self.view_to_count().max(View::Layers)
    }
}

/// The conditions in words.
impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "clock {}", self.clock)?;
        if self.filter != Filter::default() {
            write!(f, "; {}", self.filter)?;
        }
        if !self.verdicts.is_empty() {
            write!(f, "; {}", list(&self.verdicts))?;
        }
        if let Some(plies) = &self.plies {
            write!(f, "; {}", range_in_words(plies, "plies"))?;
        }
        if let Some(moves) = &self.needs {
            write!(f, "; needs {}", range_in_words(moves, "moves"))?;
        }
        if let Some(delay) = self.delay {
            f.write_str(match delay {
                Delay::Delayed => "; delayed by the limit",
                Delay::Misleading => "; no move that is best with no limit wins",
            })?;
        }
        if let Some(kind) = self.zugzwang {
            f.write_str(match kind {
                ZugzwangKind::Any => "; reciprocal zugzwang",
                ZugzwangKind::HalfPoint => "; half-point zugzwang",
                ZugzwangKind::FullPoint => "; full-point zugzwang",
                ZugzwangKind::RuleOnly => "; zugzwang only under the rule",
            })?;
        }
        if let Some(kind) = self.only_move {
            f.write_str(match kind {
                MoveKind::Any => "; only move",
                MoveKind::Quiet => "; only move, a quiet one",
                MoveKind::Capture => "; only move, a capture",
                MoveKind::UnderPromotion => "; only move, an under-promotion",
            })?;
        }
        Ok(())
    }
}

fn range_in_words(range: &RangeInclusive<u32>, unit: &str) -> String {
    let least = range.start();
    match *range.end() {
        u32::MAX => format!("{least} {unit} or more"),
        most => format!("{least} to {most} {unit}"),
    }
}
