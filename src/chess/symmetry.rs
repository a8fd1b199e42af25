//! The mirror images and rotations of the board.

use shakmaty::{Bitboard, Square};

pub(crate) const LONG_DIAGONAL: u64 = 0x8040_2010_0804_0201;

/// Mirrors files (bit 0), then ranks (bit 1), then swaps files with ranks (bit 2).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Symmetry(u8);

pub(crate) const EDGE: Bitboard = Bitboard(0xff81_8181_8181_81ff);

static IMAGES: [[Square; 64]; 8] = {
    let mut images = [[Square::A1; 64]; 8];
    let mut at = 0;
    while at < 8 * 64 {
        let symmetry = Symmetry((at / 64) as u8);
        let mirrored = (at % 64) as u8 ^ symmetry.mirror_mask();
        let image = if symmetry.transposes() {
            transpose(mirrored)
        } else {
            mirrored
        };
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

    pub const fn new(files: bool, ranks: bool, transposes: bool) -> Symmetry {
        Symmetry(files as u8 | (ranks as u8) << 1 | (transposes as u8) << 2)
    }

    /// The symmetries that keep a position's value, the identity first. Pawns allow only the first two.
    pub fn all(with_pawns: bool) -> impl ExactSizeIterator<Item = Symmetry> + Clone {
        (0..if with_pawns { 2 } else { 8 }).map(Symmetry)
    }

    #[inline(always)]
    pub fn number(self) -> usize {
        usize::from(self.0 & 7)
    }

    /// What to xor with a square's number to mirror it.
    pub const fn mirror_mask(self) -> u8 {
        (self.0 & 1) * 7 + (self.0 >> 1 & 1) * 56
    }

    pub const fn mirrors_files(self) -> bool {
        self.0 & 1 != 0
    }

    pub const fn mirrors_ranks(self) -> bool {
        self.0 & 2 != 0
    }

    pub const fn transposes(self) -> bool {
        self.0 & 4 != 0
    }

    #[inline(always)]
    pub fn inverse(self) -> Symmetry {
        Symmetry([0, 1, 2, 3, 4, 6, 5, 7][self.number()])
    }

    #[inline(always)]
    pub fn square(self, square: Square) -> Square {
        IMAGES[self.number()][square as usize]
    }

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
        squares.0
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
