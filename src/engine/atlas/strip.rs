//! A set of 4,096 positions: the last man on each square, and the black king on each square.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{mask64x8, u64x8};

use crate::chess::symmetry::Symmetry;

/// The lanes of 64 rows, in memory.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Strip(pub [u64; 64]);

impl Strip {
    pub const EMPTY: Strip = Strip([0; 64]);
}

/// For each set of files, eight rows: empty on those files, and full on the others.
static OFF_FILES: [Strip; 32] = {
    let mut strips = [Strip::EMPTY; 32];
    let mut at = 0;
    while at < 8 * 256 {
        let files = at as u64 / 8;
        let file = at % 8;
        strips[at / 64].0[at % 64] = (files >> file & 1).wrapping_sub(1);
        at += 1;
    }
    strips
};

/// A strip in vector registers: one for each rank of the last man, with an element for each file.
#[derive(Clone, Copy)]
pub(crate) struct Wide<S: Simd>(pub [u64x8<S>; 8]);

/// A `Wide` from an expression for each rank. Written out, since a closure might not be inlined.
macro_rules! by_rank {
    ($rank:ident => $vector:expr) => {
        by_rank!($rank => $vector; 0 1 2 3 4 5 6 7)
    };
    ($rank:ident => $vector:expr; $($number:literal)*) => {
        Wide([$({
            let $rank: usize = $number;
            $vector
        }),*])
    };
}
pub(super) use by_rank;

impl<S: Simd> Wide<S> {
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn load(simd: S, strip: &Strip) -> Wide<S> {
        by_rank!(rank => u64x8::from_slice(simd, &strip.0[8 * rank..8 * rank + 8]))
    }

    /// The same lanes in every row.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn splat(simd: S, lanes: u64) -> Wide<S> {
        Wide([u64x8::splat(simd, lanes); 8])
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn store(self, strip: &mut Strip) {
        for rank in 0..8 {
            self.0[rank].store_slice(&mut strip.0[8 * rank..8 * rank + 8]);
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn strip(self) -> Strip {
        let mut strip = Strip::EMPTY;
        self.store(&mut strip);
        strip
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn simd(self) -> S {
        self.0[0].simd
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn is_empty(self) -> bool {
        let [a, b, c, d, e, f, g, h] = self.0;
        ((a | b | c) | (d | e | f) | (g | h)).simd_ne(0).all_false()
    }

    /// A bit for each row that is not empty.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn rows(self) -> u64 {
        let mut rows = 0;
        for rank in 0..8 {
            rows |= self.0[rank].simd_ne(0).to_bitmask() << (8 * rank);
        }
        rows
    }

    /// Empties each row whose bit is not set.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn only_rows(self, rows: u64) -> Wide<S> {
        let simd = self.simd();
        let none = u64x8::splat(self.simd(), 0);
        by_rank!(rank => mask64x8::from_bitmask(simd, rows >> (8 * rank) & 0xff).select(self.0[rank], none))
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
    pub fn remove(&mut self, strip: &Strip, squares: u64) {
        let simd = self.simd();
        let ranks = strip.0.as_chunks::<8>().0;
        if squares == 0 {
            for (own, lanes) in self.0.iter_mut().zip(ranks) {
                *own &= !u64x8::load_array_ref(simd, lanes);
            }
        } else {
            let off_files: &[[u64; 8]; 256] = bytemuck::cast_ref(&OFF_FILES);
            for (rank, (own, lanes)) in self.0.iter_mut().zip(ranks).enumerate() {
                let clear = u64x8::load_array_ref(simd, &off_files[usize::from((squares >> (8 * rank)) as u8)]);
                *own &= !(u64x8::load_array_ref(simd, lanes) & clear & !squares);
            }
        }
    }

    /// The same positions, with the last man and the black king mirrored.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn image(mut self, symmetry: Symmetry) -> Wide<S> {
        if symmetry.mirrors_files() {
            self = by_rank!(rank => self.0[rank].reverse().reverse_bits().swap_bytes());
        }
        if symmetry.mirrors_ranks() {
            self = by_rank!(rank => self.0[7 - rank].swap_bytes());
        }
        if symmetry.transposes() {
            // Each round exchanges one bit of a row's rank with one of its file, and likewise for the lanes.
            for (shift, mask) in [
                (28, 0x0000_0000_f0f0_f0f0),
                (14, 0x0000_cccc_0000_cccc),
                (7, 0x00aa_00aa_00aa_00aa),
            ] {
                self = by_rank!(rank => {
                let low = self.0[rank / 2];
                let high = self.0[rank / 2 + 4];
                                    let lanes = if rank.is_multiple_of(2) { low.zip_low(high) } else { low.zip_high(high) };
                                    let moved = (lanes ^ (lanes >> shift)) & mask;
                                    lanes ^ moved ^ (moved << shift)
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
                by_rank!(rank => self.0[rank].$method(other.0[rank]))
            }
        }
    )*};
}
operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<S: Simd> Not for Wide<S> {
    type Output = Wide<S>;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn not(self) -> Wide<S> {
        by_rank!(rank => !self.0[rank])
    }
}
