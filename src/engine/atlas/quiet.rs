//! Moves that do not zero the clock. They stay in the slice and can be played backwards.

use fearless_simd::Simd;
use rayon::prelude::*;
use shakmaty::{Bitboard, Color, Piece, Square};

use super::SliceId;
use super::layer::Entries;
use super::layout::{Block, LANE_SIDE, Layout};
use super::legal::GEOMETRY;
use super::strip::{Strip, Wide};
use super::sweep::{king_reach, king_steps};
use crate::chess::attacks::attacked_from;
use crate::chess::symmetry::Symmetry;
use crate::system::machine::prefetch;

/// A move of an anchor, which leads to another block.
struct AnchorMove {
    block: u16,
    there: Symmetry,
    between: u64,
}

/// The quiet moves of one side in one block.
pub(crate) struct QuietMoves<'a> {
    layout: &'a Layout,
    number: usize,
    block: &'a Block,
    moves_lane_king: bool,
    /// The man who picks the strip and the one who picks the row, where they are the mover's.
    inside: [Option<Piece>; 2],
    /// Cheapest first.
    steps: Vec<AnchorMove>,
}

impl<'a> QuietMoves<'a> {
    pub fn of_slice(layout: &'a Layout, slice: SliceId, mover: Color) -> Vec<QuietMoves<'a>> {
        let own = |man: usize| Some(layout.men[man]).filter(|piece| piece.color == mover);
        let inside = [
            (layout.strips > 1).then(|| own(layout.anchors)).flatten(),
            own(layout.last_man()),
        ];
        let of_block = |(number, block): (usize, &'a Block)| {
            let mut steps = Vec::new();
            for (man, piece) in (layout.pawns..layout.anchors).filter_map(|man| Some((man, own(man)?))) {
                let from = block.squares[man];
                for to in Bitboard(attacked_from(from, piece, block.occupied) & !block.occupied) {
                    let mut squares = block.squares;
                    squares[man] = to;
                    let home = layout.home(&squares);
                    steps.push(AnchorMove {
                        block: home.block,
                        there: home.symmetry,
                        between: GEOMETRY.between(from, to),
                    });
                }
            }
            steps.sort_by_key(|step| (step.there.number(), step.between.count_ones()));
            QuietMoves {
                layout,
                number,
                block,
                moves_lane_king: mover == LANE_SIDE,
                inside,
                steps,
            }
        };
        layout
            .blocks(slice)
            .par_iter()
            .enumerate()
            .with_min_len(256)
            .map(of_block)
            .collect()
    }

    /// About how many rows a row's moves lead to.
    #[inline(always)]
    pub fn fan_out(&self) -> usize {
        self.steps.len() + self.fan_out_inside()
    }

    #[inline(always)]
    fn fan_out_inside(&self) -> usize {
        const BY_ROLE: [usize; 6] = [0, 6, 9, 13, 21, 7];
        self.inside
            .iter()
            .flatten()
            .map(|man| BY_ROLE[man.role as usize - 1])
            .sum::<usize>()
            + usize::from(self.moves_lane_king)
    }

    /// About how many marks `mark_predecessors` would make.
    #[inline(always)]
    pub fn marks_for(&self, targets: &[Entries]) -> usize {
        let mut marks = targets[self.number].len() * self.fan_out_inside();
        for step in &self.steps {
            marks += targets[usize::from(step.block)].len();
        }
        marks
    }

    /// Calls `visit` with the row that each move of a man inside the block leads to, and the lanes that allow it.
    #[inline(always)]
    fn moves_inside(&self, row: usize, mut visit: impl FnMut(usize, u64)) {
        let layout = self.layout;
        let geometry = &*GEOMETRY;
        let occupied = self.block.occupied | layout.row_squares(row);
        for (man, shift) in self.inside.into_iter().zip([6, 0]) {
            let Some(man) = man else { continue };
            let from = Square::new((row >> shift & 63) as u32);
            let others = row & !(63 << shift);
            let between = &geometry.between[from as usize].0;
            for to in Bitboard(attacked_from(from, man, occupied) & !occupied) {
                let reached = others | (to as usize) << shift;
                visit(
                    if layout.twins {
                        layout.row_image(reached, Symmetry::IDENTITY)
                    } else {
                        reached
                    },
                    !between[to as usize],
                );
            }
        }
    }

    /// The lanes in which an anchor's move is open, given the men inside the block.
    #[inline(always)]
    fn allows(&self, step: &AnchorMove, row: usize) -> u64 {
        !step.between & u64::from(self.layout.row_squares(row) & step.between == 0).wrapping_neg()
    }

    /// Marks each listed position of the block that has a move to one of `targets`, and some illegal ones.
    #[inline(always)]
    pub fn mark_predecessors(&self, targets: &[Entries], marks: &mut [u64; 4096]) {
        for step in &self.steps {
            let words = targets[usize::from(step.block)].words();
            prefetch(&words[..words.len().min(16)]);
        }
        for (row, lanes) in targets[self.number].iter() {
            if self.moves_lane_king {
                marks[row] |= king_reach(lanes);
            }
            self.moves_inside(
                row,
                #[inline(always)]
                |row, open| marks[row % 4096] |= lanes & open,
            );
        }
        for step in &self.steps {
            let back = step.there.inverse();
            let there = targets[usize::from(step.block)].iter();
            if back != Symmetry::IDENTITY {
                for (row, lanes) in there {
                    let row = self.layout.row_image(row, back);
                    marks[row % 4096] |= back.squares(lanes) & self.allows(step, row);
                }
            } else if step.between != 0 {
                for (row, lanes) in there {
                    marks[row] |= lanes & self.allows(step, row);
                }
            } else {
                for (row, lanes) in there {
                    marks[row] |= lanes;
                }
            }
        }
    }

    /// Those of `positions`, in this strip of the block, that have no move to a position of the slice's `plane`.
    #[inline(always)]
    pub fn without_move_into<S: Simd>(&self, plane: &[Strip], strip: usize, mut positions: Wide<S>) -> Wide<S> {
        let simd = positions.simd();
        let strips = self.layout.strips;
        let square = Square::new(strip as u32 % 64);
        let here = &plane[self.number * strips..][..strips];
        let picked = self.layout.strip_squares(strip);
        if let Some(next) = here.get(strip + 2) {
            prefetch(&next.0);
        }
        if self.moves_lane_king {
            positions = positions & !Wide::load(simd, &here[strip]).before_king_move();
            if positions.is_empty() {
                return positions;
            }
        }
        if let Some(last) = self.inside[1] {
            positions = positions
                & !Wide::load(simd, &here[strip]).before_last_mans_move(last.role, self.block.occupied | picked);
            if positions.is_empty() {
                return positions;
            }
        }
        if let Some(man) = self.inside[0] {
            let between = &GEOMETRY.between[strip].0;
            let targets = Bitboard(attacked_from(square, man, self.block.occupied) & !self.block.occupied);
            for to in targets {
                prefetch(&here[to as usize].0);
            }
            for to in targets {
                positions.remove(&here[to as usize], between[to as usize]);
            }
        }
        let there = |step: &AnchorMove| {
            &plane[usize::from(step.block) * strips + (step.there.square(square) as usize & (strips - 1))]
        };
        for steps in self.steps.chunks(4) {
            if positions.is_empty() {
                break;
            }
            for step in steps {
                prefetch(&there(step).0);
            }
            for step in steps {
                if step.between & picked != 0 {
                    continue;
                }
                if step.there == Symmetry::IDENTITY {
                    positions.remove(there(step), step.between);
                } else {
                    positions.remove(
                        &Wide::load(simd, there(step)).image(step.there.inverse()).strip(),
                        step.between,
                    );
                }
            }
        }
        positions
    }

    /// Calls `visit` for every move of a row, with what `plane` gives for the row after it, by the lanes before it.
    #[inline(always)]
    pub(super) fn each<const N: usize>(
        &self,
        row: usize,
        plane: impl Fn(usize, usize) -> [u64; N],
        mut visit: impl FnMut([u64; N]),
    ) {
        if self.moves_lane_king {
            let steps = plane(self.number, row).map(king_steps);
            (0..8).for_each(|way| visit(steps.map(|steps| steps[way])));
        }
        self.moves_inside(
            row,
            #[inline(always)]
            |to, open| visit(plane(self.number, to).map(|lanes| lanes & open)),
        );
        for step in &self.steps {
            let back = step.there.inverse();
            let open = self.allows(step, row);
            visit(
                plane(step.block.into(), self.layout.row_image(row, step.there))
                    .map(|lanes| back.squares(lanes) & open),
            );
        }
    }
}
