//! The three planes of one side's winning in one slice, and the passes that move positions between them.

use rayon::prelude::*;
use shakmaty::{ByColor, Color};

use super::frontier::Frontier;
use super::undecided::{Candidates, Choice, Decided, Undecided, exchanged};
use crate::chess::rules::Depth;
use crate::engine::atlas::{
    Entries, Exits, Label, Layer, Layout, Plane, QuietMoves, SliceId, Stage, Staged, Strip, StripAt, set_bits,
};
use crate::engine::parallel;

/// Sweeping a strip costs about as much as this many marks for each move that its positions have.
const MARKS_A_SWEEP: usize = 6;
/// Before it looks at any move, a sweep costs about as much as this many moves.
const SWEEP_OVERHEAD: usize = 4;
/// With this many marks to a strip nearly every strip gets one, so losses are looked for without marking.
const MARKS_A_STRIP: usize = 8;

/// What tracing a slice leaves.
pub(crate) struct Traced {
    /// With the winner to move: legal, and not won.
    pub unwon: Staged,
    /// With the other side to move.
    pub lost: Staged,
}

impl Traced {
    /// The planes by side to move, as charts have them.
    pub(super) fn by_turn(self, winner: Color) -> ByColor<Staged> {
        let mut planes = ByColor::<Staged>::default();
        planes[winner] = self.unwon;
        planes[!winner] = self.lost;
        planes
    }
}

/// The losses that need no win in this slice.
pub(super) struct FirstLosses {
    pub mates: Option<Layer>,
    /// Losses in one ply, by a zeroing move.
    pub forced: Option<Layer>,
}

/// The same in one block.
struct Stuck {
    mates: Entries,
    forced: Entries,
}

pub(super) struct Tracer<'a> {
    layout: &'a Layout,
    slice: SliceId,
    exits: &'a Exits<'a>,
    /// By mover and block.
    moves: ByColor<Vec<QuietMoves<'a>>>,
    /// The winner is to move, and not yet shown to win.
    unwon: Undecided,
    /// The other side is to move, is not yet shown to lose, and has no zeroing move that escapes.
    losable: Undecided,
    lost: Plane,
}

/// By block, a bit for each strip that has some of these positions.
fn strips_with(positions: &[Entries]) -> Vec<u64> {
    let of_block = |found: &Entries| found.rows().fold(0, |strips, row| strips | (1 << (row / 64)));
    positions.iter().map(of_block).collect()
}

impl<'a> Tracer<'a> {
    /// Starts with nothing decided.
    pub fn new(slice: SliceId, exits: &'a Exits<'a>) -> Tracer<'a> {
        let layout = exits.zeroing.layout;
        let loser = !exits.winner;
        let unwon = layout.plane(slice, &|at, block| layout.legal(block, at.strip, exits.winner));
        let losable = layout.plane(slice, &|at, block| {
            let mut losable = layout.legal(block, at.strip, loser);
            losable.remove(&exits.moves(at, loser, Stage::Rule).once);
            losable
        });
        Tracer {
            layout,
            slice,
            exits,
            moves: ByColor::new_with(|mover| QuietMoves::of_slice(layout, slice, mover)),
            unwon: Undecided::new(layout, slice, unwon),
            losable: Undecided::new(layout, slice, losable),
            lost: layout.empty_plane(slice),
        }
    }

    /// Goes on from `earlier`. Only the strips of `open`, which is by side to move and block, are looked at.
    pub fn resuming(slice: SliceId, exits: &'a Exits<'a>, earlier: Traced, open: &ByColor<Vec<Entries>>) -> Tracer<'a> {
        let layout = exits.zeroing.layout;
        let loser = !exits.winner;
        let lost = earlier.lost.rule;

        let mut losable = Undecided {
            plane: layout.empty_plane(slice),
            strips: strips_with(&open[loser]),
        };
        parallel::for_each(
            losable.plane.chunks_mut(layout.strips).enumerate(),
            |(block, strips)| {
                layout.toggle(strips, &open[loser][block]);
                for strip in set_bits(losable.strips[block]) {
                    let at = StripAt { slice, block, strip };
                    strips[strip].remove(&exits.moves(at, loser, Stage::Rule).once);
                    strips[strip].remove(&lost[layout.in_plane(at)]);
                }
            },
        );
        Tracer {
            layout,
            slice,
            exits,
            moves: ByColor::new_with(|mover| QuietMoves::of_slice(layout, slice, mover)),
            unwon: Undecided {
                plane: earlier.unwon.rule,
                strips: strips_with(&open[exits.winner]),
            },
            losable,
            lost,
        }
    }

    /// Whether some zeroing move out of the slice might be good in theory only, or under the rule only.
    pub fn exits_have_curses(&self) -> bool {
        self.exits.has_curses(self.slice)
    }

    /// A copy of the planes as they stand.
    pub fn snapshot(&self) -> Traced {
        Traced {
            unwon: Staged::alike(self.unwon.plane.clone()),
            lost: Staged::alike(self.lost.clone()),
        }
    }

    pub fn finish(self) -> Traced {
        Traced {
            unwon: Staged::alike(self.unwon.plane),
            lost: Staged::alike(self.lost),
        }
    }

    /// `None` if nothing was decided.
    fn layer(&self, turn: Color, depth: Depth, Decided { blocks, weight }: Decided) -> Option<Layer> {
        let label = Label {
            turn,
            wins: turn == self.exits.winner,
            depth,
            by_zeroing: false,
        };
        (weight > 0).then_some(Layer { label, blocks, weight })
    }

    /// The losable positions without a quiet move: the mates, and those that must zero and lose. Stalemates just go.
    /// This must be the first pass.
    pub fn find_first_losses(&mut self) -> FirstLosses {
        let Some(stuck) = self.find_losses(Depth::MATE, &Frontier::EVERYWHERE) else {
            return FirstLosses {
                mates: None,
                forced: None,
            };
        };
        let sorted = parallel::map(stuck.blocks.len(), &|block| {
            self.sort_stuck(block, &stuck.blocks[block])
        });
        let (mates, forced) = sorted.into_iter().map(|stuck| (stuck.mates, stuck.forced)).unzip();

        let layer = |depth, blocks: Vec<Entries>| {
            let weight = self.layout.weigh_all(self.slice, &blocks);
            self.layer(!self.exits.winner, depth, Decided { blocks, weight })
        };
        FirstLosses {
            mates: layer(Depth::MATE, mates),
            forced: layer(Depth::AT_ONCE, forced),
        }
    }

    fn sort_stuck(&self, number: usize, stuck: &Entries) -> Stuck {
        let block = &self.layout.blocks(self.slice)[number];
        let legal_for_winner = &self.unwon.plane[number * self.layout.strips..];
        let mut mates = Vec::new();
        let mut forced = Vec::new();

        let mut current_strip = None;
        let mut can_zero = Strip::EMPTY;
        for (row, lanes) in stuck.iter() {
            let strip = row / 64;
            if current_strip != Some(strip) {
                current_strip = Some(strip);
                can_zero = self.exits.zeroing.legal_moves(block, strip, !self.exits.winner).once;
            }
            // The loser is in check just where the placement would be illegal with the winner to move.
            let in_check = !legal_for_winner[strip].rows[row % 64];
            mates.push((row, lanes & in_check & !can_zero.rows[row % 64]));
            forced.push((row, lanes & can_zero.rows[row % 64]));
        }
        Stuck {
            mates: Entries::from_iter(mates),
            forced: Entries::from_iter(forced),
        }
    }

    /// The losable positions whose quiet moves all lead to wins. Only one with a move into `new_wins` can be new.
    pub fn find_losses(&mut self, depth: Depth, new_wins: &Frontier) -> Option<Layer> {
        let loser = !self.exits.winner;
        let unwon = &*self.unwon.plane;
        let decided = self.losable.pass(self.layout, self.slice, &|block| {
            let moves = &self.moves[loser][block.number];
            let has_no_escape = Choice::WithoutMoveInto(moves, unwon);
            let marks = new_wins.marks_for(moves);
            if marks == 0 {
                return;
            }
            if marks < MARKS_A_STRIP * block.strips_left() {
                block.mark_predecessors(moves, new_wins);
                block.decide(Candidates::Marked, has_no_escape);
            } else {
                block.decide(Candidates::All, has_no_escape);
            }
        });
        self.layer(loser, depth, decided)
    }

    /// The unwon positions that have a quiet move into `lost`, whose newest part is `new_losses`.
    pub fn find_wins(&mut self, depth: Depth, new_losses: &Frontier) -> Option<Layer> {
        let winner = self.exits.winner;
        let lost = &*self.lost;
        let decided = self.unwon.pass(self.layout, self.slice, &|block| {
            let moves = &self.moves[winner][block.number];
            let marks = new_losses.marks_for(moves);
            let cost_of_sweeping = MARKS_A_SWEEP * (moves.fan_out() + SWEEP_OVERHEAD) * block.strips_left();
            if marks >= cost_of_sweeping {
                block.decide(Candidates::All, Choice::WithMoveInto(moves, lost));
            } else if marks > 0 {
                block.mark_predecessors(moves, new_losses);
                block.decide(Candidates::Marked, Choice::All);
            }
        });
        self.layer(winner, depth, decided)
    }

    /// The unwon positions that have a zeroing move which wins at this stage.
    pub fn find_wins_by_zeroing(&mut self, depth: Depth, stage: Stage) -> Option<Layer> {
        let exits = self.exits;
        let slice = self.slice;
        let decided = self.unwon.pass(self.layout, slice, &|block| {
            let number = block.number;
            let wins_by_zeroing = |strip| {
                exits
                    .moves(
                        StripAt {
                            slice,
                            block: number,
                            strip,
                        },
                        exits.winner,
                        stage,
                    )
                    .once
            };
            block.decide(Candidates::All, Choice::Among(&wins_by_zeroing));
        });
        let mut layer = self.layer(exits.winner, depth, decided)?;
        layer.label.by_zeroing = true;
        Some(layer)
    }

    /// Makes losable what escaped only into a draw by rule.
    pub fn admit_blessed_escapes(&mut self) {
        let Tracer {
            layout, exits, slice, ..
        } = *self;
        let loser = !exits.winner;
        let blocks = self
            .losable
            .plane
            .chunks_mut(layout.strips)
            .zip(&mut self.losable.strips);
        parallel::for_each(blocks.enumerate(), |(number, (losable, strips))| {
            let block = &layout.blocks(slice)[number];
            *strips = layout.strips_of(block);
            for strip in set_bits(*strips) {
                let at = StripAt {
                    slice,
                    block: number,
                    strip,
                };
                let mut blessed = layout.legal(block, strip, loser);
                blessed.keep(&exits.moves(at, loser, Stage::Rule).once);
                blessed.remove(&exits.moves(at, loser, Stage::Theory).once);
                losable[strip].add(&blessed);
            }
        });
    }

    pub fn add_to_lost(&mut self, losses: Option<&Layer>) {
        let Some(losses) = losses else { return };
        let layout = self.layout;
        let blocks = self
            .lost
            .par_chunks_mut(layout.strips)
            .zip(&losses.blocks)
            .with_min_len(32);
        blocks.for_each(|(block, found)| {
            let rows: &mut [u64] = bytemuck::cast_slice_mut(block);
            for (row, lanes) in found.iter() {
                rows[row] |= lanes;
            }
            if layout.twins {
                for (row, lanes) in found.iter() {
                    rows[exchanged(row)] |= lanes;
                }
            }
        });
    }
}
