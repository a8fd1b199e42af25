//! The five verdicts, and the one function that sets a distance against the clock.

use std::fmt;
use std::ops::Neg;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Limit;
use crate::chess::as_text::own_form;
use crate::error::{Error, Result, invalid};

/// The result with best play, for the side to move. Better verdicts sort later.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Lost, and the rule does not help.
    Loss,
    /// Lost in theory, drawn by rule.
    BlessedLoss,
    /// Drawn with any limit or none.
    Draw,
    /// Won in theory, drawn by rule.
    CursedWin,
    /// Won within the limit.
    Win,
}

impl Verdict {
    /// Every verdict, best first.
    pub const ALL: [Verdict; 5] = [Self::Win, Self::CursedWin, Self::Draw, Self::BlessedLoss, Self::Loss];

    /// The name used in tables, such as `cursed-win`.
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Loss => "loss",
            Verdict::BlessedLoss => "blessed-loss",
            Verdict::Draw => "draw",
            Verdict::CursedWin => "cursed-win",
            Verdict::Win => "win",
        }
    }

    /// Whether this is a cursed win or a blessed loss.
    pub fn is_drawn_by_rule(self) -> bool {
        matches!(self, Verdict::CursedWin | Verdict::BlessedLoss)
    }

    /// The verdict if there were no limit.
    pub fn in_theory(self) -> Verdict {
        match self {
            Verdict::CursedWin => Verdict::Win,
            Verdict::BlessedLoss => Verdict::Loss,
            other => other,
        }
    }

    /// The verdict once the rule has drawn the game.
    pub(crate) fn drawn_by_rule(self) -> Verdict {
        match self {
            Verdict::Win => Verdict::CursedWin,
            Verdict::Loss => Verdict::BlessedLoss,
            other => other,
        }
    }

    /// What goes on the scoresheet: a win, a draw or a loss.
    pub fn with_rule(self) -> Verdict {
        if self.is_drawn_by_rule() { Verdict::Draw } else { self }
    }

    /// From -2 for a loss to 2 for a win, as WDL files count.
    pub fn wdl(self) -> i64 {
        self as i64 - Verdict::Draw as i64
    }

    /// Whether this is a win or a cursed win.
    pub fn wins_in_theory(self) -> bool {
        self > Verdict::Draw
    }

    pub(crate) fn loses_in_theory(self) -> bool {
        self < Verdict::Draw
    }

    /// For signed figures: 1 for a win in theory, -1 for a loss, 0 for a draw.
    pub fn sign(self) -> i64 {
        self.wdl().signum()
    }

    /// The verdict at `clock` of a position that has this one at clock 0, `plies` from zeroing.
    pub(crate) fn at_clock(self, plies: u32, clock: u32, limit: Limit) -> Verdict {
        let in_time = plies == 0 || clock.saturating_add(plies) <= limit.plies();
        // Only the player on move may claim, so a win in one stands until the game ends by itself.
        let wins_at_once = plies == 1 && !limit.ends_the_game_at(clock);
        match self {
            Verdict::Win if !in_time && !wins_at_once => Verdict::CursedWin,
            Verdict::Loss if !in_time => Verdict::BlessedLoss,
            unchanged => unchanged,
        }
    }
}

own_form!(Verdict);

impl Neg for Verdict {
    type Output = Verdict;

    fn neg(self) -> Verdict {
        Verdict::ALL[self as usize]
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Verdict {
    type Err = Error;

    fn from_str(text: &str) -> Result<Verdict> {
        let name = text.trim().to_lowercase().replace(['_', ' '], "-");
        match Verdict::ALL.into_iter().find(|verdict| verdict.name() == name) {
            Some(verdict) => Ok(verdict),
            None => invalid!("`{text}` is not a verdict; use win, cursed-win, draw, blessed-loss or loss"),
        }
    }
}

/// Why a position is drawn by rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// It cannot be won within the limit even from clock 0.
    Length,
    /// It could be won from clock 0, but too much of the clock is gone.
    Clock,
}

impl Cause {
    /// The name used in tables.
    pub fn name(self) -> &'static str {
        match self {
            Cause::Length => "length",
            Cause::Clock => "clock",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Limit;
    use super::Verdict::*;

    #[test]
    fn the_boundary_is_inclusive() {
        assert_eq!(
            [71, 72].map(|clock| Win.at_clock(29, clock, Limit::FIFTY)),
            [Win, CursedWin]
        );
        assert_eq!(
            [98, 99].map(|clock| Loss.at_clock(2, clock, Limit::FIFTY)),
            [Loss, BlessedLoss]
        );
        assert_eq!(Win.at_clock(164, u32::MAX, Limit::None), Win);
    }

    #[test]
    fn mate_and_a_win_in_one_outlast_the_clock() {
        assert_eq!(
            [99, 100, 101, 200].map(|clock| Loss.at_clock(0, clock, Limit::FIFTY)),
            [Loss; 4]
        );
        assert_eq!(
            [100, 149, 150].map(|clock| Win.at_clock(1, clock, Limit::FIFTY)),
            [Win, Win, CursedWin]
        );
        assert_eq!(
            [75, 76].map(|moves| Win.at_clock(1, 200, Limit::moves(moves))),
            [CursedWin, Win]
        );
    }
}
