//! The positions of a game so far, and their repetitions.

use serde::Serialize;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move, Position};

use crate::chess::as_text;

/// A position can stand again after this many plies at the soonest.
pub(super) const SHORTEST_CYCLE: usize = 4;

/// Every position of a game. Ply 0 is the first; ply n is the position after n moves.
#[derive(Debug, Clone, Serialize)]
pub struct History {
    #[serde(with = "as_text")]
    positions: Vec<Chess>,
    #[serde(with = "as_text")]
    moves: Vec<Move>,
}

impl History {
    /// Room for this many plies serves most games.
    pub(crate) const USUAL_PLIES: usize = 160;

    /// A game that begins at `start`.
    pub fn new(start: Chess) -> History {
        let mut positions = Vec::with_capacity(History::USUAL_PLIES);
        positions.push(start);
        History {
            positions,
            moves: Vec::with_capacity(History::USUAL_PLIES),
        }
    }

    /// Adds a move, which must be legal.
    #[inline]
    pub fn play(&mut self, mv: Move) {
        let next = self.last().clone();
        self.positions.push_mut(next).play_unchecked(mv);
        self.moves.push(mv);
    }

    /// The part of the game from ply `first` to ply `last`.
    pub fn between(&self, first: usize, last: usize) -> History {
        History {
            positions: self.positions[first..=last].to_vec(),
            moves: self.moves[first..last].to_vec(),
        }
    }

    /// How many moves have been played.
    pub fn plies(&self) -> usize {
        self.moves.len()
    }

    /// The position at each ply.
    pub fn positions(&self) -> &[Chess] {
        &self.positions
    }

    /// Move n leads from ply n to ply n + 1.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The move that led to `ply`, in standard notation.
    pub(crate) fn san_before(&self, ply: usize) -> SanPlus {
        SanPlus::from_move(self.positions[ply - 1].clone(), self.moves[ply - 1])
    }

    /// The position that the game began from.
    pub fn first(&self) -> &Chess {
        &self.positions[0]
    }

    /// The position after all the moves.
    pub fn last(&self) -> &Chess {
        &self.positions[self.plies()]
    }

    /// The plies up to `ply` at which its position stood, latest first.
    pub fn occurrences(&self, ply: usize) -> impl Iterator<Item = usize> {
        [ply].into_iter().chain(self.earlier(&self.positions[ply], ply))
    }

    /// Whether a position that has stood twice is on the board at `ply`, or could be one move away.
    pub(crate) fn nears_threefold(&self, ply: usize) -> bool {
        let position = &self.positions[ply];
        let is_repeated_and_near = |then: usize| {
            let earlier = &self.positions[then];
            let changed_squares = earlier.board().occupied() ^ position.board().occupied();
            changed_squares.count() <= 2 && self.earlier(earlier, then).next().is_some()
        };
        (SHORTEST_CYCLE - 1..=plies_since_zeroing(position, ply)).any(|back| is_repeated_and_near(ply - back))
    }

    /// The plies before `ply` at which `position` stood, were it the position at `ply`. Latest first.
    pub fn earlier<'a>(&'a self, position: &'a Chess, ply: usize) -> impl Iterator<Item = usize> + 'a {
        (SHORTEST_CYCLE..=plies_since_zeroing(position, ply))
            .step_by(2)
            .map(move |back| ply - back)
            .filter(move |&then| is_same_position(&self.positions[then], position))
    }
}

/// How far back from `ply` a repetition of `position` could lie.
fn plies_since_zeroing(position: &Chess, ply: usize) -> usize {
    ply.min(position.halfmoves() as usize)
}

/// `Chess` compares as Article 9.2.3 does: men, turn, castling rights and legal en passant. The first test is for speed.
#[inline]
fn is_same_position(a: &Chess, b: &Chess) -> bool {
    a.board().occupied() == b.board().occupied() && a == b
}
