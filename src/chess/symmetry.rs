//! The mirror images and rotations of the board.

use shakmaty::{Bitboard, Board, Square};

/// From a1 to h8.
pub(crate) const LONG_DIAGONAL: u64 = 0x8040_2010_0804_0201;
/// The outermost files and ranks.
pub(crate) const EDGE: Bitboard = Bitboard(0xff81_8181_8181_81ff);

/// One of the eight: mirrors files (bit 0), then ranks (bit 1), then swaps files with ranks (bit 2).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Symmetry(u8);

const MIRRORS_FILES: u8 = 1;
const MIRRORS_RANKS: u8 = 2;
const TRANSPOSES: u8 = 4;

/// By symmetry and square.
static IMAGES: [[Square; 64]; 8] = {
    let mut images = [[Square::A1; 64]; 8];
    let mut at = 0;
    while at < 8 * 64 {
        let symmetry = Symmetry((at / 64) as u8);
        let mut image = (at % 64) as u8 ^ symmetry.mirror_mask();
        if symmetry.transposes() {
            image = transpose(image);
        }
        images[at / 64][at % 64] = Square::new(image as u32);
        at += 1;
    }
    images
};

/// Swaps the file and rank of a square's number.
#[inline(always)]
pub(crate) const fn transpose(square: u8) -> u8 {
    (square >> 3 | square << 3) & 63
}

impl Symmetry {
    pub const IDENTITY: Symmetry = Symmetry(0);

    pub const MIRROR_FILES: Symmetry = Symmetry(MIRRORS_FILES);
    pub const MIRROR_RANKS: Symmetry = Symmetry(MIRRORS_RANKS);
    pub const TRANSPOSE: Symmetry = Symmetry(TRANSPOSES);

    /// This one where it is needed, and otherwise the identity.
    #[inline(always)]
    pub const fn only_if(self, is_needed: bool) -> Symmetry {
        Symmetry(self.0 * is_needed as u8)
    }

    /// Both at once. Mirroring always comes before transposing.
    #[inline(always)]
    pub const fn and(self, other: Symmetry) -> Symmetry {
        Symmetry(self.0 | other.0)
    }

    /// The symmetries that keep a position's value, the identity first. Pawns allow only the first two.
    pub fn all(with_pawns: bool) -> impl ExactSizeIterator<Item = Symmetry> + Clone {
        let count = if with_pawns { 2 } else { 8 };
        (0..count).map(Symmetry)
    }

    /// From 0 to 7.
    #[inline(always)]
    pub fn number(self) -> usize {
        usize::from(self.0 & 7)
    }

    /// What to xor with a square's number to mirror it.
    pub const fn mirror_mask(self) -> u8 {
        self.mirrors_files() as u8 * 0b000_111 + self.mirrors_ranks() as u8 * 0b111_000
    }

    pub const fn mirrors_files(self) -> bool {
        self.0 & MIRRORS_FILES != 0
    }

    pub const fn mirrors_ranks(self) -> bool {
        self.0 & MIRRORS_RANKS != 0
    }

    pub const fn transposes(self) -> bool {
        self.0 & TRANSPOSES != 0
    }

    /// Each undoes itself, except the two quarter turns, which undo each other.
    #[inline(always)]
    pub fn inverse(self) -> Symmetry {
        Symmetry([0, 1, 2, 3, 4, 6, 5, 7][self.number()])
    }

    /// The image of a square.
    #[inline(always)]
    pub fn square(self, square: Square) -> Square {
        IMAGES[self.number()][square as usize]
    }

    /// The image of a set of squares.
    #[inline(always)]
    pub fn squares(self, squares: u64) -> u64 {
        let mut squares = Bitboard(squares);
        if self.mirrors_files() {
            squares = squares.flip_horizontal();
        }
        if self.mirrors_ranks() {
            squares = squares.flip_vertical();
        }
        if self.transposes() {
            squares = squares.flip_diagonal();
        }
        squares.into()
    }

    /// The image of a board.
    pub fn board(self, board: &Board) -> Board {
        board.iter().map(|(square, man)| (self.square(square), man)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn squares_sets_and_inverses_agree() {
        for symmetry in Symmetry::all(false) {
            for square in Square::ALL {
                let image = symmetry.square(square);
                assert_eq!(symmetry.squares(1 << square as u32), 1 << image as u32);
                assert_eq!(symmetry.inverse().square(image), square);
            }
        }
    }
}
