//! Which positions a filter keeps: of whole rows at once, or one by one.

use shakmaty::{Chess, Color, Piece, Position, Role, Square};

use super::{Bishops, Filter};
use crate::chess::attacks::{ahead, bit};
use crate::chess::symmetry::Symmetry;

impl Filter {
    /// The squares of the king that `men` lacks for which the placement is kept.
    #[inline(always)]
    pub(crate) fn placement_lanes(&self, men: &[Piece], squares: &[Square], king: Piece) -> u64 {
        let placed = || men.iter().copied().zip(squares.iter().copied());
        if let Some(bishops) = self.bishops {
            let on_light = placed()
                .filter(|(man, square)| man.role == Role::Bishop && square.is_light())
                .count();
            if (on_light == 1) != (bishops == Bishops::Opposite) {
                return 0;
            }
        }
        if let Some(wanted) = self.right_bishop {
            let is_controlled = |(pawn, square): (Piece, Square)| {
                let queening = Square::from_coords(square.file(), (!pawn.color).backrank());
                placed().any(|(man, at)| man == pawn.color.bishop() && at.is_light() == queening.is_light())
            };
            if placed().filter(|(man, _)| man.role == Role::Pawn).any(is_controlled) != wanted {
                return 0;
            }
        }
        // The lanes in which a man of the kind is on one of the squares.
        let stands = |piece: Piece, area: u64| match () {
            () if piece == king => area,
            () => u64::from(placed().any(|(man, square)| man == piece && area & bit(square) != 0)).wrapping_neg(),
        };
        let mut lanes = !0;
        if !self.blockaders.is_empty() {
            let pawns = placed().filter(|(man, _)| man.role == Role::Pawn);
            let fronts = pawns.flat_map(|(pawn, square)| {
                self.blockaders
                    .iter()
                    .map(move |role| (role.of(!pawn.color), ahead(square, pawn.color)))
            });
            lanes = fronts.fold(0, |lanes, (blockader, front)| lanes | stands(blockader, bit(front)));
        }
        if !self.on.is_empty() {
            let image = |symmetry: Symmetry| {
                self.on.iter().fold(!0, |lanes, &(piece, area)| {
                    lanes & stands(piece, symmetry.squares(area.0))
                })
            };
            lanes &= Symmetry::all(men.iter().any(|man| man.role == Role::Pawn))
                .fold(0, |lanes, symmetry| lanes | image(symmetry));
        }
        lanes
    }

    pub(crate) fn keeps(&self, position: &Chess) -> bool {
        let king = Color::Black.king();
        let (squares, men): (Vec<_>, Vec<_>) = position.board().iter().filter(|&(_, piece)| piece != king).unzip();
        self.placement_lanes(&men, &squares, king) & position.board().by_piece(king).0 != 0
            && self.turn.is_none_or(|turn| turn == position.turn())
            && (!self.calm || (!position.is_check() && position.capture_moves().is_empty()))
    }
}
