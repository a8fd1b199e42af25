//! Which positions a filter keeps: of whole rows at once, or one by one.
//!
//! A row is a placement of every man but one king. Its lanes are the 64 squares of that king, a bit for each.

use shakmaty::{Bitboard, Chess, Color, Piece, Position, Role, Square};

use super::{Bishops, Filter};
use crate::chess::attacks::{ahead, bit};
use crate::chess::symmetry::Symmetry;

const EVERY_LANE: u64 = !0;

struct Row<'a> {
    men: &'a [Piece],
    /// Where each of the `men` stands.
    squares: &'a [Square],
    /// The one who is not among them.
    king: Piece,
}

impl Row<'_> {
    #[inline(always)]
    fn placed(&self) -> impl Iterator<Item = (Piece, Square)> {
        self.men.iter().copied().zip(self.squares.iter().copied())
    }

    #[inline(always)]
    fn pawns(&self) -> impl Iterator<Item = (Piece, Square)> {
        self.placed().filter(|(man, _)| man.role == Role::Pawn)
    }

    /// The lanes in which such a piece stands on one of the squares of `area`.
    #[inline(always)]
    fn lanes_with(&self, piece: Piece, area: u64) -> u64 {
        if piece == self.king {
            return area;
        }
        let is_there = self
            .placed()
            .any(|(man, square)| man == piece && area & bit(square) != 0);
        if is_there { EVERY_LANE } else { 0 }
    }

    #[inline(always)]
    fn bishops(&self) -> Bishops {
        let on_light = self
            .placed()
            .filter(|(man, square)| man.role == Role::Bishop && square.is_light());
        if on_light.count() == 1 {
            Bishops::Opposite
        } else {
            Bishops::Like
        }
    }

    #[inline(always)]
    fn has_right_bishop(&self) -> bool {
        for (pawn, square) in self.pawns() {
            let queening = Square::from_coords(square.file(), (!pawn.color).backrank());
            let controls_it =
                |(man, at): (Piece, Square)| man == pawn.color.bishop() && at.is_light() == queening.is_light();
            if self.placed().any(controls_it) {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn blockaded_lanes(&self, blockaders: &[Role]) -> u64 {
        let mut lanes = 0;
        for (pawn, square) in self.pawns() {
            for role in blockaders {
                lanes |= self.lanes_with(role.of(!pawn.color), bit(ahead(square, pawn.color)));
            }
        }
        lanes
    }

    /// The lanes in which, in some one mirror image, every piece is in its area.
    #[inline(always)]
    fn lanes_in_areas(&self, areas: &[(Piece, Bitboard)]) -> u64 {
        let has_pawns = self.men.iter().any(|man| man.role == Role::Pawn);
        let mut lanes = 0;
        for symmetry in Symmetry::all(has_pawns) {
            let mut in_this_image = EVERY_LANE;
            for &(piece, area) in areas {
                in_this_image &= self.lanes_with(piece, symmetry.squares(area.into()));
            }
            lanes |= in_this_image;
        }
        lanes
    }
}

impl Filter {
    /// The squares of the king that `men` lacks for which the placement is kept.
    #[inline(always)]
    pub(crate) fn placement_lanes(&self, men: &[Piece], squares: &[Square], king: Piece) -> u64 {
        let row = Row { men, squares, king };
        if self.bishops.is_some_and(|wanted| row.bishops() != wanted) {
            return 0;
        }
        if self.right_bishop.is_some_and(|wanted| row.has_right_bishop() != wanted) {
            return 0;
        }

        let mut lanes = EVERY_LANE;
        if !self.blockaders.is_empty() {
            lanes &= row.blockaded_lanes(&self.blockaders);
        }
        if !self.on.is_empty() {
            lanes &= row.lanes_in_areas(&self.on);
        }
        lanes
    }

    pub(crate) fn keeps(&self, position: &Chess) -> bool {
        if self.turn.is_some_and(|turn| turn != position.turn()) {
            return false;
        }
        if self.calm && (position.is_check() || !position.capture_moves().is_empty()) {
            return false;
        }

        let king = Color::Black.king();
        let board = position.board();
        let (squares, men): (Vec<_>, Vec<_>) = board.iter().filter(|&(_, piece)| piece != king).unzip();
        Bitboard(self.placement_lanes(&men, &squares, king)).intersects(board.by_piece(king))
    }
}
