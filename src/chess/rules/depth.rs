//! How far a decided position is from zeroing. The one place that knows what passing the limit does.

use super::{Limit, Verdict};

/// A distance, or a cursed depth. Every distance sorts before every cursed depth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Depth {
    pub cursed: bool,
    /// A cursed depth counts from 1 again, so that it does not hang on a limit that only a later phase breaks.
    pub plies: u32,
}

impl Depth {
    pub const MATE: Depth = Depth {
        cursed: false,
        plies: 0,
    };
    pub const AT_ONCE: Depth = Depth {
        cursed: false,
        plies: 1,
    };

    /// The depth of a position whose best move zeroes and gives the mover `verdict`.
    pub fn of_zeroing(verdict: Verdict) -> Depth {
        Depth {
            cursed: verdict.is_drawn_by_rule(),
            plies: 1,
        }
    }

    /// The greatest distance that a limit allows.
    pub fn longest_win(limit: Limit) -> Depth {
        Depth {
            cursed: false,
            plies: limit.plies(),
        }
    }

    /// The reverse of `shown`, for a limit that is a number.
    pub fn of_shown(plies: u32, limit: Limit) -> Depth {
        match plies.checked_sub(limit.plies()) {
            Some(past @ 1..) => Depth {
                cursed: true,
                plies: past,
            },
            _ => Depth { cursed: false, plies },
        }
    }

    /// The figure that tables show: a cursed depth has the limit added, if there is one.
    pub fn shown(self, limit: Limit) -> u32 {
        if self.cursed && limit != Limit::None {
            limit.plies() + self.plies
        } else {
            self.plies
        }
    }

    /// The depth one quiet move earlier.
    pub fn next(self, limit: Limit) -> Depth {
        if !self.cursed && self.plies >= limit.plies() {
            Depth { cursed: true, plies: 1 }
        } else {
            Depth {
                plies: self.plies + 1,
                ..self
            }
        }
    }

    /// The most that the depth may be one quiet move later.
    pub fn previous(self, limit: Limit) -> Depth {
        if self.cursed && self.plies == 1 {
            Depth::longest_win(limit)
        } else {
            Depth {
                plies: self.plies.saturating_sub(1),
                ..self
            }
        }
    }

    /// The verdict at clock 0 for the side that wins in theory.
    pub fn winners_verdict(self) -> Verdict {
        if self.cursed { Verdict::CursedWin } else { Verdict::Win }
    }

    /// The same for the side to move, who either `wins` in theory or loses.
    pub fn verdict(self, wins: bool) -> Verdict {
        if wins {
            self.winners_verdict()
        } else {
            -self.winners_verdict()
        }
    }
}
