//! Dense sets of a slice's positions.

use super::address::{SliceId, StripAt};
use super::bits::set_bits;
use super::layer::{Entries, Gatherer};
use super::layout::{Block, Layout};
use super::scope::Scope;
use super::strip::{Strip, Wide};
use crate::engine::parallel;
use crate::system::machine::{Pages, vectorized};
use rayon::prelude::*;

/// A bit for each position of a slice, block after block. One without strips has no position.
pub(crate) type Plane = Pages<Strip>;

/// Whether wins are those under the limits, or those in theory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Rule,
    Theory,
}

/// A plane for each stage.
#[derive(Clone, Default)]
pub(crate) struct Staged {
    pub rule: Plane,
    /// `None` where it is the same.
    pub theory: Option<Plane>,
}

impl Staged {
    /// Keeps `theory` only if it differs.
    pub fn new(rule: Plane, theory: Plane) -> Staged {
        let pieces = rule.par_chunks(256).zip(theory.par_chunks(256));
        if pieces.any(|(rule, theory)| rule != theory) {
            Staged::both(rule, theory)
        } else {
            Staged::alike(rule)
        }
    }

    pub fn both(rule: Plane, theory: Plane) -> Staged {
        Staged {
            rule,
            theory: Some(theory),
        }
    }

    /// One plane for both stages.
    pub fn alike(plane: Plane) -> Staged {
        Staged {
            rule: plane,
            theory: None,
        }
    }

    #[inline(always)]
    pub fn at(&self, stage: Stage) -> &[Strip] {
        match (stage, &self.theory) {
            (Stage::Theory, Some(theory)) => theory,
            _ => &self.rule,
        }
    }
}

/// Gives the positions of a strip. The block is the one that holds it.
type StripMaker<'a> = &'a (dyn Fn(StripAt, &Block) -> Strip + Sync);

impl Layout {
    pub fn empty_plane(&self, slice: SliceId) -> Plane {
        Plane::zeroed(self.blocks(slice).len() * self.strips)
    }

    /// Where a strip is in its slice's planes.
    #[inline(always)]
    pub fn in_plane(&self, at: StripAt) -> usize {
        at.block * self.strips + at.strip
    }

    /// A plane of the strips that `make` gives.
    pub fn plane(&self, slice: SliceId, make: StripMaker) -> Plane {
        self.plane_within(slice, Scope::default(), make)
    }

    pub(super) fn plane_within(&self, slice: SliceId, scope: Scope, make: StripMaker) -> Plane {
        let mut plane = self.empty_plane(slice);
        parallel::for_each(plane.chunks_mut(self.strips).enumerate(), |(number, strips)| {
            if !scope.has_block(number) {
                return;
            }
            let block = &self.blocks(slice)[number];
            for strip in set_bits(self.strips_of(block)) {
                strips[strip] = make(
                    StripAt {
                        slice,
                        block: number,
                        strip,
                    },
                    block,
                );
            }
        });
        plane
    }

    /// The strips of each block of a slice, one block after another. A plane without strips gives each block none.
    pub fn blocks_mut<'p>(&self, plane: &'p mut [Strip]) -> impl Iterator<Item = &'p mut [Strip]> + use<'p> {
        plane
            .chunks_mut(self.strips)
            .chain(std::iter::repeat_with(Default::default))
    }

    /// Flips some positions in a block's strips, with twins in both orders.
    pub fn toggle(&self, block: &mut [Strip], positions: &Entries) {
        for (row, lanes) in positions.iter() {
            // A damaged file may name any row.
            let strip = (row / 64) & (self.strips - 1);
            block[strip].rows[row % 64] ^= lanes;
            if self.twins {
                block[row % 64].rows[row / 64] ^= lanes;
            }
        }
    }

    /// For each block, the listed positions in which two planes differ. A plane without strips is empty.
    pub fn differences(&self, one: &[Strip], other: &[Strip]) -> Vec<Entries> {
        let of_block = |found: &mut Gatherer, block: usize| {
            vectorized!(|simd| {
                for strip in 0..self.strips {
                    let at = block * self.strips + strip;
                    let one = Wide::load(simd, one.get(at).unwrap_or(&Strip::EMPTY));
                    let other = Wide::load(simd, other.get(at).unwrap_or(&Strip::EMPTY));
                    let differing = one ^ other;
                    if !differing.is_empty() {
                        found.add(strip, differing.only_rows(self.listed_rows(strip)));
                    }
                }
            });
            found.take()
        };
        let blocks = 0..one.len().max(other.len()) / self.strips;
        blocks
            .into_par_iter()
            .with_min_len(32)
            .map_init(Gatherer::default, of_block)
            .collect()
    }

    /// Adds to a block's listed rows those with twins in the other order.
    pub fn add_unlisted(&self, block: &mut [Strip]) {
        if !self.twins || block.is_empty() {
            return;
        }
        for first in 0..64 {
            for second in first + 1..64 {
                block[second].rows[first] = block[first].rows[second];
            }
        }
    }
}
