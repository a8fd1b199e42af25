//! Moves that do not zero the clock. They stay in the slice and can be played backwards.

use fearless_simd::Simd;
use rayon::prelude::*;
use shakmaty::{Bitboard, Color, Piece, Role, Square};

use super::address::SliceId;
use super::bits::all_if;
use super::layer::Entries;
use super::layout::{Block, LANE_SIDE, Layout, MAX_ROWS, moved};
use super::legal::GEOMETRY;
use super::strip::{Strip, Wide};
use super::sweep::{king_reach, king_steps};
use crate::chess::attacks::attacked_from;
use crate::chess::symmetry::Symmetry;
use crate::system::machine::{prefetch, vectorized};

/// A move of an anchor, which leads to another block.
struct AnchorMove {
    block: u16,
    /// Takes the position after the move to its image in that block.
    symmetry: Symmetry,
    /// The squares that the anchor crosses.
    between: u64,
}

/// The quiet moves of one side in one block.
pub(crate) struct QuietMoves<'a> {
    layout: &'a Layout,
    number: usize,
    block: &'a Block,
    moves_lane_king: bool,
    /// The man who picks the strip, if there is one and he is the mover's.
    strip_man: Option<Piece>,
    /// The man who picks the row, if he is the mover's.
    last_man: Option<Piece>,
    /// Cheapest first.
    anchor_moves: Vec<AnchorMove>,
}

/// About how many quiet moves a man has on a board with a few others.
#[inline(always)]
fn mobility(man: Option<Piece>) -> usize {
    match man.map(|man| man.role) {
        None | Some(Role::Pawn) => 0,
        Some(Role::Knight) => 6,
        Some(Role::Bishop) => 9,
        Some(Role::Rook) => 13,
        Some(Role::Queen) => 21,
        Some(Role::King) => 7,
    }
}

impl<'a> QuietMoves<'a> {
    /// For each block of a slice.
    pub fn of_slice(layout: &'a Layout, slice: SliceId, mover: Color) -> Vec<QuietMoves<'a>> {
        let blocks = layout.blocks(slice).par_iter().enumerate().with_min_len(256);
        blocks
            .map(|(number, block)| QuietMoves::new(layout, number, block, mover))
            .collect()
    }

    fn new(layout: &'a Layout, number: usize, block: &'a Block, mover: Color) -> QuietMoves<'a> {
        let movers_man = |man: usize| Some(layout.men[man]).filter(|piece| piece.color == mover);
        let mut anchor_moves = Vec::new();
        for anchor in layout.pawns..layout.anchors {
            let Some(piece) = movers_man(anchor) else { continue };
            let from = block.squares[anchor];
            for to in Bitboard(attacked_from(from, piece, block.occupied) & !block.occupied) {
                let home = layout.home(&moved(&block.squares, anchor, to));
                anchor_moves.push(AnchorMove {
                    block: home.block,
                    symmetry: home.symmetry,
                    between: GEOMETRY.between(from, to),
                });
            }
        }
        anchor_moves.sort_by_key(|mv| (mv.symmetry.number(), mv.between.count_ones()));

        QuietMoves {
            layout,
            number,
            block,
            moves_lane_king: mover == LANE_SIDE,
            strip_man: if layout.strips > 1 {
                movers_man(layout.anchors)
            } else {
                None
            },
            last_man: movers_man(layout.last_man()),
            anchor_moves,
        }
    }

    /// About how many rows a row's moves lead to.
    #[inline(always)]
    pub fn fan_out(&self) -> usize {
        self.anchor_moves.len() + self.fan_out_inside()
    }

    #[inline(always)]
    fn fan_out_inside(&self) -> usize {
        mobility(self.strip_man) + mobility(self.last_man) + usize::from(self.moves_lane_king)
    }

    /// About how many marks `mark_predecessors` would make.
    #[inline(always)]
    pub fn marks_for(&self, targets: &[Entries]) -> usize {
        let mut marks = targets[self.number].len() * self.fan_out_inside();
        for mv in &self.anchor_moves {
            marks += targets[usize::from(mv.block)].len();
        }
        marks
    }

    /// Calls `visit` with the row that each move of a man inside the block leads to, and the lanes that allow it.
    #[inline(always)]
    fn moves_inside(&self, row: usize, mut visit: impl FnMut(usize, u64)) {
        let layout = self.layout;
        let geometry = &*GEOMETRY;
        let occupied = self.block.occupied | layout.row_squares(row);
        // A row's number has six bits for the square of each man.
        for (man, shift) in [(self.strip_man, 6), (self.last_man, 0)] {
            let Some(man) = man else { continue };
            let from = Square::new(((row >> shift) & 63) as u32);
            let without_him = row & !(63 << shift);
            let between = &geometry.between[from as usize].rows;
            for to in Bitboard(attacked_from(from, man, occupied) & !occupied) {
                let mut reached = without_him | ((to as usize) << shift);
                if layout.twins {
                    reached = layout.row_image(reached, Symmetry::IDENTITY);
                }
                visit(reached, !between[to as usize]);
            }
        }
    }

    /// The lanes of a row in which nobody stands in the way of an anchor's move.
    #[inline(always)]
    fn open_lanes(&self, mv: &AnchorMove, row: usize) -> u64 {
        !mv.between & all_if(self.layout.row_squares(row) & mv.between == 0)
    }

    /// Marks each listed position of the block that has a move to one of `targets`, and some illegal ones.
    /// `targets` has an entry for each block of the slice.
    pub fn mark_predecessors(&self, targets: &[Entries], marks: &mut [u64; MAX_ROWS]) {
        for mv in &self.anchor_moves {
            let words = targets[usize::from(mv.block)].words();
            prefetch(&words[..words.len().min(16)]);
        }
        vectorized!(|_| self.mark(targets, marks));
    }

    #[inline(always)]
    fn mark(&self, targets: &[Entries], marks: &mut [u64; MAX_ROWS]) {
        for (row, lanes) in targets[self.number].iter() {
            if self.moves_lane_king {
                marks[row] |= king_reach(lanes);
            }
            self.moves_inside(
                row,
                #[inline(always)]
                |row, open| marks[row % MAX_ROWS] |= lanes & open,
            );
        }

        // The last two loops are the first without the work that such a move does not need.
        for mv in &self.anchor_moves {
            let back = mv.symmetry.inverse();
            let there = targets[usize::from(mv.block)].iter();
            if back != Symmetry::IDENTITY {
                for (row, lanes) in there {
                    let row = self.layout.row_image(row, back);
                    marks[row % MAX_ROWS] |= back.squares(lanes) & self.open_lanes(mv, row);
                }
            } else if mv.between != 0 {
                for (row, lanes) in there {
                    marks[row] |= lanes & self.open_lanes(mv, row);
                }
            } else {
                for (row, lanes) in there {
                    marks[row] |= lanes;
                }
            }
        }
    }

    /// Those of `positions`, in this strip of the block, that have no move to a position of the slice's `plane`.
    /// The cheap moves come first, since they often leave nothing to ask about.
    ///
    /// This is the largest routine that is inlined, and each caller adds seconds to the build.
    #[inline(always)]
    pub fn without_move_into<S: Simd>(&self, plane: &[Strip], strip: usize, positions: Wide<S>) -> Wide<S> {
        let simd = positions.simd();
        let strips = self.layout.strips;
        let here = &plane[self.number * strips..][..strips];
        if let Some(soon) = here.get(strip + 2) {
            prefetch(&soon.rows);
        }
        let strip_square = Square::new(strip as u32 % 64);
        let strip_squares = self.layout.strip_squares(strip);

        let mut left = positions;
        if self.moves_lane_king {
            left = left & !Wide::load(simd, &here[strip]).before_king_move();
            if left.is_empty() {
                return left;
            }
        }
        if let Some(man) = self.last_man {
            let occupied = self.block.occupied | strip_squares;
            left = left & !Wide::load(simd, &here[strip]).before_last_mans_move(man.role, occupied);
            if left.is_empty() {
                return left;
            }
        }
        if let Some(man) = self.strip_man {
            let between = &GEOMETRY.between[strip].rows;
            let targets = Bitboard(attacked_from(strip_square, man, self.block.occupied) & !self.block.occupied);
            for to in targets {
                prefetch(&here[to as usize].rows);
            }
            for to in targets {
                left.remove_clear_of(&here[to as usize], between[to as usize]);
            }
        }

        let after = |mv: &AnchorMove| {
            let strip = mv.symmetry.square(strip_square) as usize & (strips - 1);
            &plane[usize::from(mv.block) * strips + strip]
        };
        for some_moves in self.anchor_moves.chunks(4) {
            if left.is_empty() {
                break;
            }
            for mv in some_moves {
                prefetch(&after(mv).rows);
            }
            for mv in some_moves {
                if mv.between & strip_squares != 0 {
                    continue;
                }
                let mirrored;
                let mut reached = after(mv);
                if mv.symmetry != Symmetry::IDENTITY {
                    mirrored = Wide::load(simd, reached).image(mv.symmetry.inverse()).strip();
                    reached = &mirrored;
                }
                left.remove_clear_of(reached, mv.between);
            }
        }
        left
    }

    /// Calls `visit` for every move of a row. `read` gives some sets of lanes for a block and a row, and `visit` gets
    /// those of the row after the move, each position in the lane that it came from.
    #[inline(always)]
    pub fn each<const N: usize>(
        &self,
        row: usize,
        read: impl Fn(usize, usize) -> [u64; N],
        mut visit: impl FnMut([u64; N]),
    ) {
        if self.moves_lane_king {
            let by_direction = read(self.number, row).map(king_steps);
            for direction in 0..8 {
                visit(by_direction.map(|lanes| lanes[direction]));
            }
        }
        self.moves_inside(
            row,
            #[inline(always)]
            |reached, open| visit(read(self.number, reached).map(|lanes| lanes & open)),
        );
        for mv in &self.anchor_moves {
            let back = mv.symmetry.inverse();
            let open = self.open_lanes(mv, row);
            let after = read(mv.block.into(), self.layout.row_image(row, mv.symmetry));
            visit(after.map(|lanes| back.squares(lanes) & open));
        }
    }
}
