//! One ply's pass over the positions that are not yet decided. Most of the time of solving is spent here.

use std::cell::RefCell;

use fearless_simd::Simd;
use rayon::prelude::*;

use super::frontier::Frontier;
use crate::engine::atlas::{Entries, Gatherer, Layout, Plane, QuietMoves, SliceId, Strip, Wide, set_bits};
use crate::system::machine::{prefetch, vectorized};

/// Strips are asked for from memory so many before their turn.
const STRIPS_AHEAD: usize = 4;

/// The positions of one side to move that may yet be decided.
pub(super) struct Undecided {
    pub plane: Plane,
    /// By block, a bit for each strip that may hold a listed one.
    pub strips: Vec<u64>,
}

/// What a pass has decided.
pub(super) struct Decided {
    pub blocks: Vec<Entries>,
    pub weight: u64,
}

/// The positions of a block that a pass looks at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Candidates {
    All,
    /// Those that `mark_predecessors` has marked.
    Marked,
}

/// Which of the candidates are decided.
#[derive(Clone, Copy)]
pub(super) enum Choice<'a> {
    All,
    /// Those that have one of these moves into a plane of the slice.
    WithMoveInto(&'a QuietMoves<'a>, &'a [Strip]),
    /// Those that have none.
    WithoutMoveInto(&'a QuietMoves<'a>, &'a [Strip]),
    /// Those that a function gives for the number of their strip.
    Among(&'a dyn Fn(usize) -> Strip),
}

impl Choice<'_> {
    #[inline(always)]
    fn of<S: Simd>(self, strip: usize, candidates: Wide<S>) -> Wide<S> {
        match self {
            Choice::All => candidates,
            Choice::WithMoveInto(moves, plane) | Choice::WithoutMoveInto(moves, plane) => {
                let without = moves.without_move_into(plane, strip, candidates);
                if matches!(self, Choice::WithoutMoveInto(..)) {
                    without
                } else {
                    candidates & !without
                }
            }
            Choice::Among(positions) => candidates & Wide::load(candidates.simd(), &positions(strip)),
        }
    }
}

/// Room to work on one block.
struct Scratch {
    /// Empty between uses.
    marks: Box<[Strip; 64]>,
    found: Gatherer,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> =
        RefCell::new(Scratch { marks: Box::new([Strip::EMPTY; 64]), found: Gatherer::default() });
}

/// One block of `Undecided`, during a pass.
pub(super) struct UndecidedBlock<'a> {
    pub number: usize,
    layout: &'a Layout,
    plane: &'a mut [Strip],
    strips: &'a mut u64,
    scratch: &'a mut Scratch,
}

/// The row with its two men exchanged.
#[inline(always)]
pub(super) fn exchanged(row: usize) -> usize {
    (row % 64) * 64 + row / 64
}

impl Undecided {
    pub fn new(layout: &Layout, slice: SliceId, plane: Plane) -> Undecided {
        let strips = layout
            .blocks(slice)
            .iter()
            .map(|block| layout.strips_of(block))
            .collect();
        Undecided { plane, strips }
    }

    /// Lets `decide` take positions out of each block, on all threads.
    pub fn pass(&mut self, layout: &Layout, slice: SliceId, decide: &(dyn Fn(&mut UndecidedBlock) + Sync)) -> Decided {
        let of_block = |(number, (plane, strips)): (usize, (&mut [Strip], &mut u64))| {
            let found = SCRATCH.with_borrow_mut(|scratch| {
                decide(&mut UndecidedBlock {
                    number,
                    layout,
                    plane,
                    strips,
                    scratch,
                });
                scratch.found.take()
            });
            if found.is_empty() {
                return (found, 0);
            }
            if layout.twins {
                let rows: &mut [u64] = bytemuck::cast_slice_mut(plane);
                for (row, lanes) in found.iter() {
                    rows[exchanged(row)] &= !lanes;
                }
            }
            let weight = layout.weigh_entries(&layout.blocks(slice)[number], &found);
            (found, weight)
        };
        let blocks = self
            .plane
            .par_chunks_mut(layout.strips)
            .zip(&mut self.strips)
            .enumerate()
            .with_min_len(4);
        let (blocks, weights): (Vec<_>, Vec<u64>) = blocks.map(of_block).unzip();
        Decided {
            blocks,
            weight: weights.into_iter().sum(),
        }
    }
}

impl UndecidedBlock<'_> {
    /// How many strips may still hold a position.
    pub fn strips_left(&self) -> usize {
        self.strips.count_ones() as usize
    }

    /// Marks the positions that have a move into a frontier, which must not be dense. Deciding among them clears the marks.
    pub fn mark_predecessors(&mut self, moves: &QuietMoves, frontier: &Frontier) {
        for layer in frontier.layers() {
            moves.mark_predecessors(&layer.blocks, bytemuck::cast_mut(&mut *self.scratch.marks));
        }
    }

    /// Takes the chosen positions out of the block.
    pub fn decide(&mut self, among: Candidates, choice: Choice) {
        vectorized!(|simd| {
            let strips = match among {
                Candidates::All => *self.strips,
                Candidates::Marked => self.marked_strips(simd),
            };
            let mut ahead = set_bits(strips);
            for soon in ahead.by_ref().take(STRIPS_AHEAD) {
                prefetch(&self.plane[soon].rows);
            }

            for strip in set_bits(strips) {
                if let Some(soon) = ahead.next() {
                    prefetch(&self.plane[soon].rows);
                }
                let candidates = self.candidates(simd, strip, among);
                if !candidates.is_empty() {
                    self.take_out(strip, choice.of(strip, candidates));
                } else if among == Candidates::All {
                    *self.strips &= !(1 << strip);
                }
            }
        });
    }

    #[inline(always)]
    fn marked_strips<S: Simd>(&self, simd: S) -> u64 {
        let mut marked = 0;
        for (strip, marks) in self.scratch.marks[..self.layout.strips].iter().enumerate() {
            marked |= u64::from(!Wide::load(simd, marks).is_empty()) << strip;
        }
        marked
    }

    #[inline(always)]
    fn candidates<S: Simd>(&mut self, simd: S, strip: usize, among: Candidates) -> Wide<S> {
        let mut candidates = Wide::load(simd, &self.plane[strip]);
        if self.layout.twins {
            candidates = candidates.only_rows(self.layout.listed_rows(strip));
        }
        if among == Candidates::Marked {
            candidates = candidates & Wide::load(simd, &self.scratch.marks[strip]);
            self.scratch.marks[strip] = Strip::EMPTY;
        }
        candidates
    }

    #[inline(always)]
    fn take_out<S: Simd>(&mut self, strip: usize, decided: Wide<S>) {
        if !decided.is_empty() {
            let left = Wide::load(decided.simd(), &self.plane[strip]) & !decided;
            left.store(&mut self.plane[strip]);
            self.scratch.found.add(strip, decided);
        }
    }
}
