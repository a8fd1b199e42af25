//! What is known so far of the limit that one position needs.

use shakmaty::{Chess, Color, Position};

use crate::chess::rules::{Limit, SEVENTY_FIVE_MOVES, Verdict};

/// The limits, in moves, between which a decided position's need lies.
pub(super) struct Bounds<'a> {
    /// Its number among those that were asked about.
    pub number: usize,
    pub position: &'a Chess,
    pub winner: Color,
    pub least: u32,
    /// A limit under which it is known to be won.
    pub enough: Option<u32>,
    /// How many limits have turned out too low.
    failures: u32,
}

impl<'a> Bounds<'a> {
    /// For a position that `winner` wins in so many plies with no limit.
    pub fn new(number: usize, position: &'a Chess, winner: Color, plies: u32) -> Bounds<'a> {
        let mut bounds = Bounds {
            number,
            position,
            winner,
            least: 0,
            enough: None,
            failures: 0,
        };
        bounds.least = bounds.floor(plies);
        bounds
    }

    /// The need, once the bounds have met.
    pub fn need(&self) -> Option<u32> {
        self.enough.filter(|&enough| enough <= self.least)
    }

    /// Whether trying this limit would narrow them.
    pub fn admit(&self, moves: u32) -> bool {
        self.least <= moves && self.enough.is_none_or(|enough| moves < enough)
    }

    /// The limit that this position would try next: its floor, then 4, 12, 28... moves above, and then by halves.
    pub fn wish(&self) -> u32 {
        match self.enough {
            Some(enough) => (self.least + enough) / 2,
            None => self.least + (4 << self.failures.min(6)) - 4,
        }
    }

    fn is_in_time(&self, plies: u32, moves: u32) -> bool {
        let verdict = if self.position.turn() == self.winner {
            Verdict::Win
        } else {
            Verdict::Loss
        };
        verdict.at_clock(plies, self.position.halfmoves(), Limit::moves(moves as u16)) == verdict
    }

    /// The least limit that lets a first phase of so many plies end in time.
    fn floor(&self, plies: u32) -> u32 {
        let by_the_count = self.position.halfmoves().saturating_add(plies).div_ceil(2).max(1);
        // Mate stands under any limit, and so does a win in one unless the 75-move rule has ended the game.
        let exceptions = [1, SEVENTY_FIVE_MOVES / 2 + 1];
        let sooner = exceptions.into_iter().filter(|&moves| self.is_in_time(plies, moves));
        sooner.fold(by_the_count, u32::min)
    }

    /// Takes in the distance under a limit, if that allows the win from clock 0. No higher limit makes it longer.
    pub fn narrow(&mut self, moves: u32, distance: Option<u32>) {
        match distance {
            Some(plies) if self.is_in_time(plies, moves) => self.least = self.least.max(self.floor(plies)),
            _ if moves >= self.least => {
                self.least = moves + 1;
                self.failures += 1;
            }
            _ => {}
        }
        if let Some(plies) = distance {
            let enough = self.floor(plies).max(moves);
            self.enough = Some(self.enough.map_or(enough, |known| known.min(enough)));
        }
    }
}
