//! The search always has Black attack, in one mirror image. A viewpoint leads from there to the user's board and back.

use shakmaty::{Board, Chess, Color, Piece, Position, Square};

use super::attack::ATTACKER;
use crate::chess::rules::position;
use crate::chess::symmetry::Symmetry;

#[derive(Clone, Copy)]
pub(super) struct Viewpoint {
    /// On the user's board.
    pub attacker: Color,
    /// From the search's board to the user's.
    pub symmetry: Symmetry,
}

impl Viewpoint {
    /// The one from which the search sees all mirror images and both colourings of a board as the same.
    pub fn of(board: &Board, attacker: Color) -> Viewpoint {
        Symmetry::all(board.pawns().any())
            .map(|symmetry| Viewpoint { attacker, symmetry })
            .min_by_key(|viewpoint| viewpoint.board_for_search(board).to_string())
            .expect("the identity is a symmetry")
    }

    /// A side on one board as that on the other.
    pub fn side(self, side: Color) -> Color {
        if self.attacker == ATTACKER { side } else { !side }
    }

    /// Swapping the colours turns the board upside down, so that pawns keep their direction.
    fn recoloured(self, square: Square, man: Piece) -> (Square, Piece) {
        if self.attacker == ATTACKER {
            (square, man)
        } else {
            (square.flip_vertical(), man.role.of(!man.color))
        }
    }

    pub fn man_for_user(self, square: Square, man: Piece) -> (Square, Piece) {
        self.recoloured(self.symmetry.square(square), man)
    }

    pub fn board_for_search(self, board: &Board) -> Board {
        let recoloured = board.iter().map(|(square, man)| self.recoloured(square, man));
        self.symmetry.inverse().board(&recoloured.collect())
    }

    pub fn position_for_search(self, given: &Chess) -> Chess {
        position(self.board_for_search(given.board()), self.side(given.turn())).expect("a mirror image is legal")
    }

    pub fn position_for_user(self, found: &Chess) -> Chess {
        let men = found.board().iter().map(|(square, man)| self.man_for_user(square, man));
        position(men.collect(), self.side(found.turn())).expect("a mirror image is legal")
    }
}
