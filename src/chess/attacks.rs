//! Squares and attacks, in forms that hot loops can inline.

use shakmaty::{Bitboard, Color, Piece, Role, Square, attacks};

/// shakmaty's `attacks`, in a form that is inlined.
#[inline(always)]
pub(crate) fn attacked_from(square: Square, piece: Piece, occupied: u64) -> u64 {
    let occupied = Bitboard(occupied);
    let attacked = match piece.role {
        Role::Pawn => attacks::pawn_attacks(piece.color, square),
        Role::Knight => attacks::knight_attacks(square),
        Role::Bishop => attacks::bishop_attacks(square, occupied),
        Role::Rook => attacks::rook_attacks(square, occupied),
        Role::Queen => attacks::bishop_attacks(square, occupied) | attacks::rook_attacks(square, occupied),
        Role::King => attacks::king_attacks(square),
    };
    attacked.into()
}

/// The square in front of a pawn.
#[inline(always)]
pub(crate) fn ahead(pawn: Square, color: Color) -> Square {
    let one_rank = color.fold_wb(8, -8);
    // The mask spares a check of the range.
    Square::new((pawn as u32).wrapping_add_signed(one_rank) & 63)
}

/// The set that holds one square.
#[inline(always)]
pub(crate) fn bit(square: Square) -> u64 {
    1 << square as u32
}
