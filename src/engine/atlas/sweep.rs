//! The moves that stay within a strip: the black king's and the last man's.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;
use shakmaty::Role;

use super::legal::GEOMETRY;
use super::strip::{Wide, by_rank};
use crate::system::machine::outlined_for_sse2;

const NOT_A_FILE: u64 = 0xfefe_fefe_fefe_fefe;
const NOT_H_FILE: u64 = NOT_A_FILE >> 1;

/// The lanes from which a king's step in each direction leads to one of `lanes`.
#[cfg_attr(not(unoptimized), inline(always))]
pub(super) fn king_steps(lanes: u64) -> [u64; 8] {
    let east = (lanes << 1) & NOT_A_FILE;
    let west = (lanes >> 1) & NOT_H_FILE;
    [
        east,
        west,
        lanes << 8,
        lanes >> 8,
        east << 8,
        east >> 8,
        west << 8,
        west >> 8,
    ]
}

/// The lanes from which some king's step leads to one of `lanes`.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn king_reach(lanes: u64) -> u64 {
    king_steps(lanes).into_iter().fold(0, |all, lanes| all | lanes)
}

/// Moves each row of a rank `FILES` files to the east, or to the west if that is negative.
#[cfg_attr(not(unoptimized), inline(always))]
fn shifted<S: Simd, const FILES: i32>(rank: u64x8<S>) -> u64x8<S> {
    // Each instance compiles one arm only.
    match FILES {
        4 => rank.shift_elements_right::<4>(0),
        2 => rank.shift_elements_right::<2>(0),
        1 => rank.shift_elements_right::<1>(0),
        0 => rank,
        -1 => rank.shift_elements_left::<1>(0),
        -2 => rank.shift_elements_left::<2>(0),
        -4 => rank.shift_elements_left::<4>(0),
        _ => unreachable!("no move is made of such shifts"),
    }
}

/// The way that a slider crosses the ranks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    North,
    South,
}

impl<S: Simd> Wide<S> {
    /// The positions from which the black king can step to one of these.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn before_king_move(self) -> Wide<S> {
        by_rank!(rank => {
            let lanes = self.ranks[rank];
            let sideways = ((lanes << 1) & NOT_A_FILE) | ((lanes >> 1) & NOT_H_FILE);
            sideways | (sideways | lanes) << 8 | (sideways | lanes) >> 8
        })
    }

    /// The last man goes `EAST` files one way, or as many the other.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn either_side<const EAST: i32, const WEST: i32>(self) -> Wide<S> {
        by_rank!(rank => shifted::<S, EAST>(self.ranks[rank]) | shifted::<S, WEST>(self.ranks[rank]))
    }

    /// He goes so many ranks up or down.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn up_or_down(self, ranks: usize) -> Wide<S> {
        let none = u64x8::splat(self.simd(), 0);
        by_rank!(rank => {
            let above = *self.ranks.get(rank + ranks).unwrap_or(&none);
            let below = *self.ranks.get(rank.wrapping_sub(ranks)).unwrap_or(&none);
            above | below
        })
    }

    /// Adds to `reached` the slides from rank to rank, which go `FILES` to the east with each.
    /// `open` holds the lanes in which each square can be crossed.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn slide_across_ranks<const FILES: i32>(self, open: Wide<S>, way: Way, reached: &mut Wide<S>) {
        outlined_for_sse2!(S, {
            // The sliders that are on their way through the rank before.
            let mut sliding = self.ranks[if way == Way::North { 0 } else { 7 }];
            for distance in 1..8 {
                let rank = if way == Way::North { distance } else { 7 - distance };
                sliding = shifted::<S, FILES>(sliding);
                reached.ranks[rank] |= sliding;
                sliding = self.ranks[rank] | (sliding & open.ranks[rank]);
            }
        });
    }

    /// The slides within each rank, by a Kogge-Stone fill: the reach doubles with each shift. All three go one way.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn slide_along_ranks<const ONE: i32, const TWO: i32, const FOUR: i32>(self, open: Wide<S>) -> Wide<S> {
        by_rank!(rank => {
            let mut filled = self.ranks[rank];
            let mut open = open.ranks[rank];
            filled |= open & shifted::<S, ONE>(filled);
            open &= shifted::<S, ONE>(open);
            filled |= open & shifted::<S, TWO>(filled);
            open &= shifted::<S, TWO>(open);
            filled |= open & shifted::<S, FOUR>(filled);
            shifted::<S, ONE>(filled)
        })
    }

    /// The positions from which the last man, of this role, can move to one of these. The other men are on `occupied`.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn before_last_mans_move(self, role: Role, occupied: u64) -> Wide<S> {
        if role == Role::King {
            let sideways = self.either_side::<1, -1>();
            return sideways | (sideways | self).up_or_down(1);
        }
        if role == Role::Knight {
            return self.either_side::<1, -1>().up_or_down(2) | self.either_side::<2, -2>().up_or_down(1);
        }

        // A square can be crossed unless the black king or another man is on it.
        let open = (!Wide::load(self.simd(), &GEOMETRY.own)).only_rows(!occupied);
        let mut reached = Wide::splat(self.simd(), 0);
        if role != Role::Bishop {
            reached = self.slide_along_ranks::<1, 2, 4>(open) | self.slide_along_ranks::<-1, -2, -4>(open);
            self.slide_across_ranks::<0>(open, Way::North, &mut reached);
            self.slide_across_ranks::<0>(open, Way::South, &mut reached);
        }
        if role != Role::Rook {
            self.slide_across_ranks::<1>(open, Way::North, &mut reached);
            self.slide_across_ranks::<-1>(open, Way::North, &mut reached);
            self.slide_across_ranks::<1>(open, Way::South, &mut reached);
            self.slide_across_ranks::<-1>(open, Way::South, &mut reached);
        }
        reached
    }
}
