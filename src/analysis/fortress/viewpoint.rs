//! The search always has Black attack, in one mirror image. A frame leads from there to the user's board and back.

use shakmaty::{Board, Chess, Color, Piece, Position, Square};

use super::hold::ATTACKER;
use crate::chess::rules::position;
use crate::chess::symmetry::Symmetry;

#[derive(Clone, Copy)]
pub(super) struct Viewpoint {
    /// On the user's board.
    pub attacker: Color,
    pub symmetry: Symmetry,
}

impl Viewpoint {
    /// The frame in which all mirror images and both colourings of a board look the same.
    pub fn of(board: &Board, attacker: Color) -> Viewpoint {
        let frames = Symmetry::all(board.pawns().any()).map(|symmetry| Viewpoint { attacker, symmetry });
        frames
            .min_by_key(|viewpoint| viewpoint.inward(board).to_string())
            .expect("the identity is a symmetry")
    }

    fn recoloured(self, (square, man): (Square, Piece)) -> (Square, Piece) {
        if self.attacker == ATTACKER {
            (square, man)
        } else {
            (square.flip_vertical(), man.role.of(!man.color))
        }
    }

    pub fn outward_man(self, (square, man): (Square, Piece)) -> (Square, Piece) {
        self.recoloured((self.symmetry.square(square), man))
    }

    pub fn inward(self, board: &Board) -> Board {
        let men = board.iter().map(|man| self.recoloured(man));
        men.map(|(square, man)| (self.symmetry.inverse().square(square), man))
            .collect()
    }

    /// A side on one board as that on the other.
    pub fn side(self, side: Color) -> Color {
        side ^ (self.attacker != ATTACKER)
    }

    pub fn inward_position(self, outer: &Chess) -> Chess {
        position(self.inward(outer.board()), self.side(outer.turn())).expect("a mirror image is legal")
    }

    pub fn outward_position(self, inner: &Chess) -> Chess {
        let board = inner.board().iter().map(|man| self.outward_man(man)).collect();
        position(board, self.side(inner.turn())).expect("a mirror image is legal")
    }
}
