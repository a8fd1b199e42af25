//! The moves that stay within a strip: the black king's and the last man's.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;
use shakmaty::Role;

use super::legal::GEOMETRY;
use super::strip::{Wide, by_rank};

const NOT_A_FILE: u64 = 0xfefe_fefe_fefe_fefe;
const NOT_H_FILE: u64 = NOT_A_FILE >> 1;

/// The lanes from which a king's step in each direction leads to one of `lanes`.
#[cfg_attr(not(unoptimized), inline(always))]
pub(super) fn king_steps(lanes: u64) -> [u64; 8] {
    let east = lanes << 1 & NOT_A_FILE;
    let west = lanes >> 1 & NOT_H_FILE;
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
    king_steps(lanes).into_iter().fold(0, |all, step| all | step)
}

/// Moves each row `FILES` files to the east, or to the west.
#[cfg_attr(not(unoptimized), inline(always))]
fn shifted<S: Simd, const FILES: usize>(rank: u64x8<S>, east: bool) -> u64x8<S> {
    if east {
        rank.shift_elements_right::<FILES>(0)
    } else {
        rank.shift_elements_left::<FILES>(0)
    }
}

impl<S: Simd> Wide<S> {
    /// The positions from which the black king can step to one of these.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn before_king_move(self) -> Wide<S> {
        by_rank!(rank => {
            let lanes = self.0[rank];
            let sideways = ((lanes << 1) & NOT_A_FILE) | ((lanes >> 1) & NOT_H_FILE);
            sideways | (sideways | lanes) << 8 | (sideways | lanes) >> 8
        })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn either_side<const FILES: usize>(self) -> Wide<S> {
        by_rank!(rank => shifted::<S, FILES>(self.0[rank], true) | shifted::<S, FILES>(self.0[rank], false))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn up_or_down(self, ranks: usize) -> Wide<S> {
        let none = u64x8::splat(self.simd(), 0);
        by_rank!(rank => {
            *self.0.get(rank + ranks).unwrap_or(&none) | *self.0.get(rank.wrapping_sub(ranks)).unwrap_or(&none)
        })
    }

    /// Slides from rank to rank, straight or to one side. `open` holds the lanes in which each square can be crossed.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn along_ranks(self, open: Wide<S>, up: bool, east: Option<bool>, reached: &mut Wide<S>) {
        let mut behind = self.0[if up { 0 } else { 7 }];
        for step in 1..8 {
            let rank = if up { step } else { 7 - step };
            if let Some(east) = east {
                behind = shifted::<S, 1>(behind, east);
            }
            reached.0[rank] |= behind;
            behind = self.0[rank] | (behind & open.0[rank]);
        }
    }

    /// Slides within each rank, by doubling the reach.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn along_files(self, open: Wide<S>, east: bool) -> Wide<S> {
        by_rank!(rank => {
        let mut behind = self.0[rank];
        let mut open = open.0[rank];
                    behind |= open & shifted::<S, 1>(behind, east);
                    open &= shifted::<S, 1>(open, east);
                    behind |= open & shifted::<S, 2>(behind, east);
                    open &= shifted::<S, 2>(open, east);
                    behind |= open & shifted::<S, 4>(behind, east);
                    shifted::<S, 1>(behind, east)
                })
    }

    /// The positions from which the last man, of this role, can move to one of these. The other men are on `occupied`.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn before_last_mans_move(self, role: Role, occupied: u64) -> Wide<S> {
        if role == Role::King {
            let sideways = self.either_side::<1>();
            return sideways | (sideways | self).up_or_down(1);
        } else if role == Role::Knight {
            return self.either_side::<1>().up_or_down(2) | self.either_side::<2>().up_or_down(1);
        }
        let open = (!Wide::load(self.simd(), &GEOMETRY.own)).only_rows(!occupied);
        let mut reached = Wide::splat(self.simd(), 0);
        if role != Role::Bishop {
            reached = self.along_files(open, true) | self.along_files(open, false);
            self.along_ranks(open, true, None, &mut reached);
            self.along_ranks(open, false, None, &mut reached);
        }
        if role != Role::Rook {
            self.along_ranks(open, true, Some(true), &mut reached);
            self.along_ranks(open, true, Some(false), &mut reached);
            self.along_ranks(open, false, Some(true), &mut reached);
            self.along_ranks(open, false, Some(false), &mut reached);
        }
        reached
    }
}
