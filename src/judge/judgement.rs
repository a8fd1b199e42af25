//! What the judge says of a position.

use serde::{Deserialize, Serialize};
use shakmaty::{Color, Move};

use crate::chess::as_text;
use crate::chess::rules::{Cause, Limit, Verdict};
use crate::engine::plan::Method;

/// What a position is worth to the side to move, at its clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Judgement {
    /// The verdict at the position's clock. Always exact.
    pub verdict: Verdict,
    /// Why it is drawn by rule, if it is.
    pub cause: Option<Cause>,
    /// The table's DTZ: negative for a loss, and -1 for mate.
    pub dtz: i32,
    /// Whether `dtz` may be one ply short.
    pub rounded: bool,
    /// The distance to zeroing, or the cursed depth where the cause is length. 0 for a draw or mate.
    pub plies: u32,
    /// Whether `plies` is certain. If not, the truth may be one more, and the verdict does not depend on it.
    pub exact: bool,
    /// False for a decided position under no limit that comes from a WDL file of six or seven men.
    /// `dtz` and `plies` are then 0.
    pub has_distance: bool,
    /// The position's clock.
    pub clock: u32,
    /// The limit in force.
    pub limit: Limit,
    /// Where the verdict comes from.
    pub method: Method,
}

impl Judgement {
    /// The plies that the winner has to spare; negative if the win is late.
    pub fn spare(&self) -> Option<i64> {
        let timed = self.plies > 0 && self.cause != Some(Cause::Length) && self.limit != Limit::None;
        timed.then(|| i64::from(self.limit.plies()) - i64::from(self.clock) - i64::from(self.plies))
    }

    /// The side that wins in theory, where `turn` is to move.
    pub fn winner(&self, turn: Color) -> Option<Color> {
        match self.verdict.in_theory() {
            Verdict::Win => Some(turn),
            Verdict::Loss => Some(!turn),
            _ => None,
        }
    }

    /// Whether the side to move is checkmated.
    pub fn is_mate(&self) -> bool {
        self.verdict == Verdict::Loss && self.has_distance && self.plies == 0
    }

    /// `dtz`, if there is one.
    pub fn known_dtz(&self) -> Option<i32> {
        self.has_distance.then_some(self.dtz)
    }

    /// The plies left before the defender can claim.
    pub fn plies_left(&self) -> u32 {
        self.limit.plies().saturating_sub(self.clock)
    }

    /// `29 plies`, or `29 or 30 plies` where rounding was left unsettled.
    pub fn plies_in_words(&self) -> String {
        match (self.exact, self.plies) {
            _ if !self.has_distance => "an unknown number of plies".into(),
            (true, 1) => "1 ply".into(),
            (true, plies) => format!("{plies} plies"),
            (false, plies) => format!("{plies} or {} plies", plies + 1),
        }
    }

    /// The verdict that the position would have at clock 0.
    pub fn at_clock_zero(&self) -> Verdict {
        if self.cause == Some(Cause::Clock) {
            self.verdict.in_theory()
        } else {
            self.verdict
        }
    }
}

/// A judgement, and a move that keeps its verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// What the position is worth.
    pub judgement: Judgement,
    /// `None` if the game is over, or the tables after the move are missing.
    #[serde(with = "as_text")]
    pub best_move: Option<Move>,
}

/// How far to go in settling what a table rounds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// Only where the verdict hangs on it.
    Verdict,
    /// Always.
    Plies,
}
