//! The positions of a game so far, and their repetitions.

use shakmaty::{Chess, Move, Position};

/// Every position of a game. Ply 0 is the first; ply n is the position after n moves.
#[derive(Debug, Clone)]
pub struct History {
    positions: Vec<Chess>,
    moves: Vec<Move>,
}

impl History {
    pub fn new(start: Chess) -> History {
        const USUAL_PLIES: usize = 160;
        let mut positions = Vec::with_capacity(USUAL_PLIES);
        positions.push(start);
        History {
            positions,
            moves: Vec::with_capacity(USUAL_PLIES),
        }
    }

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

    pub fn plies(&self) -> usize {
        self.moves.len()
    }

    pub fn positions(&self) -> &[Chess] {
        &self.positions
    }

    /// Move n leads from ply n to ply n + 1.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    pub fn last(&self) -> &Chess {
        &self.positions[self.plies()]
    }

    /// The plies up to `ply` at which its position stood, latest first.
    pub fn occurrences(&self, ply: usize) -> impl Iterator<Item = usize> {
        [ply].into_iter().chain(self.earlier(&self.positions[ply], ply))
    }

    /// Whether a position that has stood twice is on the board at `ply`, or could be one move away.
    pub fn nears_threefold(&self, ply: usize) -> bool {
        let position = &self.positions[ply];
        (3..=ply.min(position.halfmoves() as usize))
            .map(|back| ply - back)
            .any(|then| {
                let earlier = &self.positions[then];
                (earlier.board().occupied() ^ position.board().occupied()).count() <= 2
                    && self.earlier(earlier, then).next().is_some()
            })
    }

    /// The plies before `ply` at which `position` stood, were it the position at `ply`. Latest first.
    pub fn earlier<'a>(&'a self, position: &'a Chess, ply: usize) -> impl Iterator<Item = usize> + 'a {
        // `Chess` compares as Article 9.2.3 does: men, turn, castling rights and legal en passant.
        (4..=ply.min(position.halfmoves() as usize))
            .step_by(2)
            .map(move |back| ply - back)
            .filter(move |&then| {
                self.positions[then].board().occupied() == position.board().occupied()
                    && self.positions[then] == *position
            })
    }
}
