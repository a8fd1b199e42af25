//! A set of 4,096 positions: the last man on each square, and the black king on each square.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{mask64x8, u64x8};

use crate::chess::symmetry::Symmetry;
use crate::system::machine::{outlined_for_sse2, vectorized};

/// A strip in memory.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Strip {
    /// By the last man's square, a bit for each square of the black king.
    pub rows: [u64; 64],
}

impl Strip {
    pub const EMPTY: Strip = Strip { rows: [0; 64] };
    pub const FULL: Strip = Strip { rows: [!0; 64] };

    /// Adds the positions of `other`.
    pub fn add(&mut self, other: &Strip) {
        vectorized!(|simd| (Wide::load(simd, self) | Wide::load(simd, other)).store(self));
    }

    /// Keeps only the positions of `other`.
    pub fn keep(&mut self, other: &Strip) {
        vectorized!(|simd| (Wide::load(simd, self) & Wide::load(simd, other)).store(self));
    }

    /// Takes out the positions of `other`.
    pub fn remove(&mut self, other: &Strip) {
        vectorized!(|simd| (Wide::load(simd, self) & !Wide::load(simd, other)).store(self));
    }

    /// Empties each row whose bit is not set.
    pub fn keep_rows(&mut self, rows: u64) {
        if rows != u64::MAX {
            vectorized!(|simd| Wide::load(simd, self).only_rows(rows).store(self));
        }
    }
}

/// The positions that have one move of some kind or more, and those that have two or more.
#[derive(Clone, Copy)]
pub(crate) struct Counted {
    pub once: Strip,
    pub twice: Strip,
}

impl Counted {
    pub(super) const NONE: Counted = Counted {
        once: Strip::EMPTY,
        twice: Strip::EMPTY,
    };

    /// Counts one more move for each of `movers`.
    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, movers: Wide<S>) {
        let once = Wide::load(movers.simd(), &self.once);
        let twice = Wide::load(movers.simd(), &self.twice);
        (twice | (once & movers)).store(&mut self.twice);
        (once | movers).store(&mut self.once);
    }

    /// The same for a move that needs the squares `crossed` to be empty.
    pub(super) fn add_crossing(&mut self, movers: &Strip, crossed: u64) {
        vectorized!(|simd| self.add(Wide::load(simd, movers).clear_of(crossed)));
    }
}

/// For each of the 256 sets of files, the eight rows of a rank: empty on those files, and full on the others.
/// It is held in strips for their alignment.
static OFF_FILES: [Strip; 32] = {
    let mut strips = [Strip::EMPTY; 32];
    let mut row = 0;
    while row < 8 * 256 {
        let files = row / 8;
        let file = row % 8;
        if files & (1 << file) == 0 {
            strips[row / 64].rows[row % 64] = !0;
        }
        row += 1;
    }
    strips
};

/// A strip in vector registers.
#[derive(Clone, Copy)]
pub(crate) struct Wide<S: Simd> {
    /// A vector for each rank of the last man, with a row for each file.
    pub ranks: [u64x8<S>; 8],
}

/// A `Wide` from an expression for each rank. Written out, since a closure might not be inlined.
macro_rules! by_rank {
    ($rank:ident => $vector:expr) => {
        by_rank!($rank => $vector; 0 1 2 3 4 5 6 7)
    };
    ($rank:ident => $vector:expr; $($number:literal)*) => {
        outlined_for_sse2!(S, Wide {
            ranks: [$({
                let $rank: usize = $number;
                $vector
            }),*],
        })
    };
}
pub(super) use by_rank;

impl<S: Simd> Wide<S> {
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn load(simd: S, strip: &Strip) -> Wide<S> {
        let ranks: &[[u64; 8]; 8] = bytemuck::cast_ref(strip);
        by_rank!(rank => u64x8::load_array_ref(simd, &ranks[rank]))
    }

    /// The same lanes in every row.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn splat(simd: S, lanes: u64) -> Wide<S> {
        outlined_for_sse2!(
            S,
            Wide {
                ranks: [u64x8::splat(simd, lanes); 8]
            }
        )
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn store(self, strip: &mut Strip) {
        let ranks: &mut [[u64; 8]; 8] = bytemuck::cast_mut(strip);
        outlined_for_sse2!(S, {
            for (vector, rank) in self.ranks.iter().zip(ranks) {
                vector.store_array(rank);
            }
        });
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn strip(self) -> Strip {
        let mut strip = Strip::EMPTY;
        self.store(&mut strip);
        strip
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn simd(&self) -> S {
        self.ranks[0].simd
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn is_empty(self) -> bool {
        outlined_for_sse2!(S, {
            let [a, b, c, d, e, f, g, h] = self.ranks;
            ((a | b | c) | (d | e | f) | (g | h)).simd_ne(0).all_false()
        })
    }

    /// A bit for each row that is not empty.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn filled_rows(self) -> u64 {
        outlined_for_sse2!(S, {
            let mut rows = 0;
            for rank in 0..8 {
                rows |= self.ranks[rank].simd_ne(0).to_bitmask() << (8 * rank);
            }
            rows
        })
    }

    /// Empties each row whose bit is not set.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn only_rows(self, rows: u64) -> Wide<S> {
        let simd = self.simd();
        by_rank!(rank => {
            let files = mask64x8::from_bitmask(simd, (rows >> (8 * rank)) & 0xff);
            files.select(self.ranks[rank], u64x8::splat(simd, 0))
        })
    }

    /// The positions in which neither the last man nor the black king stands on one of these squares.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn clear_of(self, squares: u64) -> Wide<S> {
        if squares == 0 {
            self
        } else {
            (self & Wide::splat(self.simd(), !squares)).only_rows(!squares)
        }
    }

    /// Takes out the positions of `strip` that are clear of these squares. It goes a rank at a time, because with AVX2
    /// one whole strip fills every register.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn remove_clear_of(&mut self, strip: &Strip, squares: u64) {
        let simd = self.simd();
        let ranks = strip.rows.as_chunks::<8>().0;
        outlined_for_sse2!(S, {
            if squares == 0 {
                for (own, lanes) in self.ranks.iter_mut().zip(ranks) {
                    *own &= !u64x8::load_array_ref(simd, lanes);
                }
            } else {
                let off_files: &[[u64; 8]; 256] = bytemuck::cast_ref(&OFF_FILES);
                for (rank, (own, lanes)) in self.ranks.iter_mut().zip(ranks).enumerate() {
                    let files = (squares >> (8 * rank)) as u8;
                    let clear_rows = u64x8::load_array_ref(simd, &off_files[usize::from(files)]);
                    *own &= !(u64x8::load_array_ref(simd, lanes) & clear_rows & !squares);
                }
            }
        });
    }

    /// The same positions, with the last man and the black king mirrored.
    ///
    /// The last man's mirroring reorders the rows, and the king's reorders the bits of each. A row is a bitboard with a
    /// byte for each rank, so `swap_bytes` mirrors its ranks, and `reverse_bits` its ranks and its files.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn image(mut self, symmetry: Symmetry) -> Wide<S> {
        if symmetry.mirrors_files() {
            self = by_rank!(rank => self.ranks[rank].reverse().reverse_bits().swap_bytes());
        }
        if symmetry.mirrors_ranks() {
            self = by_rank!(rank => self.ranks[7 - rank].swap_bytes());
        }
        if symmetry.transposes() {
            // Each round exchanges one bit of a row's rank with one of its file, by interleaving two ranks. It does the
            // same for the lanes by a delta swap: each bit of `mask` changes places with the one `shift` above it.
            for (shift, mask) in [
                (28, 0x0000_0000_f0f0_f0f0),
                (14, 0x0000_cccc_0000_cccc),
                (7, 0x00aa_00aa_00aa_00aa),
            ] {
                self = by_rank!(rank => {
                    let low = self.ranks[rank / 2];
                    let high = self.ranks[rank / 2 + 4];
                    let lanes = if rank.is_multiple_of(2) { low.zip_low(high) } else { low.zip_high(high) };
                    let differing = (lanes ^ (lanes >> shift)) & mask;
                    lanes ^ differing ^ (differing << shift)
                });
            }
        }
        self
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<S: Simd> $name for Wide<S> {
            type Output = Wide<S>;

            #[cfg_attr(not(unoptimized), inline(always))]
            fn $method(self, other: Wide<S>) -> Wide<S> {
                by_rank!(rank => self.ranks[rank].$method(other.ranks[rank]))
            }
        }
    )*};
}
operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<S: Simd> Not for Wide<S> {
    type Output = Wide<S>;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn not(self) -> Wide<S> {
        by_rank!(rank => !self.ranks[rank])
    }
}
