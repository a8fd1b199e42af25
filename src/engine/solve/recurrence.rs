//! Where one side wins in one slice, ply by ply.
//!
//! A win in n has a move to a loss in n - 1. A loss in n has a move to a win in n - 1, and none to anything better.
//! Neither asks whether the other side could win, so each side's winning is traced by itself, with one bit a position.

use std::cell::RefCell;

use fearless_simd::Simd;
use rayon::prelude::*;
use shakmaty::{Bitboard, ByColor, Color};

use super::frontier::Frontier;
use crate::chess::rules::{Depth, Limit};
use crate::engine::atlas::{
    Entries, Exits, Gatherer, Label, Layer, Layout, Plane, QuietMoves, Room, SliceId, Stage, Staged, Strip, StripAt,
    Wide,
};
use crate::system::machine::{prefetch, vectorized};

/// Sweeping a strip costs about as much as this many marks for each move that its positions have.
const MARKS_A_SWEEP: usize = 6;
/// With this many marks to a strip nearly every strip gets one, so losses are looked for without marking.
const MARKS_A_STRIP: usize = 8;

/// Strips are asked for from memory so many before their turn.
const STRIPS_AHEAD: usize = 4;

/// How far a slice is traced, and which planes are kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// As far as the limit.
    Rule,
    /// To the end. Both stages of the planes are those of theory.
    Theory,
    /// To the end, with the planes of both stages.
    Both,
}

/// What tracing a slice leaves.
pub(crate) struct Traced {
    /// With the winner to move: legal, and not won.
    pub unwon: Staged,
    /// With the other side to move.
    pub lost: Staged,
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

/// The positions of one side to move that may yet be decided.
struct Undecided {
    plane: Plane,
    /// By block, a bit for each strip that may hold a listed one.
    strips: Vec<u64>,
}

/// One block of `Undecided`, at work.
struct Work<'a> {
    layout: &'a Layout,
    number: usize,
    plane: &'a mut [Strip],
    strips: &'a mut u64,
    scratch: &'a mut Scratch,
}

impl Work<'_> {
    #[inline(always)]
    fn undecided<S: Simd>(&self, simd: S, strip: usize) -> Wide<S> {
        let all = Wide::load(simd, &self.plane[strip]);
        if self.layout.twins {
            all.only_rows(self.layout.listed_rows(strip))
        } else {
            all
        }
    }

    #[inline(always)]
    fn decide<S: Simd>(&mut self, strip: usize, decided: Wide<S>) {
        if !decided.is_empty() {
            let left = Wide::load(decided.simd(), &self.plane[strip]) & !decided;
            left.store(&mut self.plane[strip]);
            self.scratch.found.add(strip, decided);
        }
    }

    /// Decides what `judge` picks of the undecided positions in each strip: of all, or of the marked ones.
    #[inline(always)]
    fn go_through<S: Simd>(&mut self, simd: S, only_marked: bool, judge: impl Fn(usize, Wide<S>) -> Wide<S>) {
        let mut left = if only_marked {
            self.marked_strips(simd)
        } else {
            *self.strips
        };
        let mut ahead = Bitboard(left).into_iter().map(usize::from);
        ahead
            .by_ref()
            .take(STRIPS_AHEAD)
            .for_each(|strip| prefetch(&self.plane[strip].0));
        while left != 0 {
            let strip = left.trailing_zeros() as usize;
            left &= left - 1;
            ahead.next().inspect(|&strip| prefetch(&self.plane[strip].0));
            let mut candidates = self.undecided(simd, strip);
            if only_marked {
                candidates = candidates & Wide::load(simd, &self.scratch.marks[strip]);
                self.scratch.marks[strip] = Strip::EMPTY;
            }
            if !candidates.is_empty() {
                self.decide(strip, judge(strip, candidates));
            } else if !only_marked {
                *self.strips &= !(1 << strip);
            }
        }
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
    fn mark(&mut self, moves: &QuietMoves, frontier: &[Layer]) {
        for layer in frontier {
            moves.mark_predecessors(&layer.blocks, bytemuck::cast_mut(&mut *self.scratch.marks));
        }
    }
}

#[inline(always)]
fn marks_for(moves: &QuietMoves, frontier: Option<&[Layer]>) -> usize {
    frontier.map_or(usize::MAX, |layers| {
        layers.iter().map(|layer| moves.marks_for(&layer.blocks)).sum()
    })
}

/// The row with its two men exchanged.
#[inline(always)]
fn exchanged(row: usize) -> usize {
    (row % 64) * 64 + row / 64
}

impl Undecided {
    fn new(layout: &Layout, slice: SliceId, plane: Plane) -> Undecided {
        Undecided {
            plane,
            strips: layout
                .blocks(slice)
                .iter()
                .map(|block| layout.strips_of(block))
                .collect(),
        }
    }

    /// Lets `work` decide positions in each block, and returns them with their weight.
    fn take(&mut self, layout: &Layout, slice: SliceId, work: impl Fn(&mut Work) + Sync) -> (Vec<Entries>, u64) {
        let of_block = |(number, (plane, strips)): (usize, (&mut [Strip], &mut u64))| {
            let found = SCRATCH.with_borrow_mut(|scratch| {
                work(&mut Work {
                    layout,
                    number,
                    plane,
                    strips,
                    scratch,
                });
                scratch.found.take()
            });
            if found.is_empty() {
                return (found, 0);
            }
            vectorized!(|_| {
                if layout.twins {
                    let rows: &mut [u64] = bytemuck::cast_slice_mut(plane);
                    found.iter().for_each(|(row, lanes)| rows[exchanged(row)] &= !lanes);
                }
                let weight = layout.weigh(&layout.blocks(slice)[number], found.rows(), found.lanes());
                (found, weight)
            })
        };
        let blocks = self
            .plane
            .par_chunks_mut(layout.strips)
            .zip(&mut self.strips)
            .enumerate()
            .with_min_len(4);
        let (found, weights): (Vec<_>, Vec<u64>) = blocks.map(of_block).unzip();
        (found, weights.into_iter().sum())
    }
}

struct Tracer<'a> {
    layout: &'a Layout,
    slice: SliceId,
    exits: &'a Exits<'a>,
    winner: Color,
    winners_moves: Vec<QuietMoves<'a>>,
    losers_moves: Vec<QuietMoves<'a>>,
    /// The winner is to move, and not yet shown to win.
    unwon: Undecided,
    /// The other side is to move, is not yet shown to lose, and has no zeroing move that escapes.
    losable: Undecided,
    lost: Plane,
}

impl<'a> Tracer<'a> {
    fn new(layout: &'a Layout, slice: SliceId, exits: &'a Exits<'a>) -> Tracer<'a> {
        let winner = exits.winner;
        let unwon = layout.plane(slice, |_, block, strip| layout.legal(block, strip, winner));
        let losable = layout.plane(slice, |number, block, strip| {
            let legal = layout.legal(block, strip, !winner);
            let escapes = exits.moves(
                StripAt {
                    slice,
                    block: number,
                    strip,
                },
                !winner,
                Stage::Rule,
            );
            vectorized!(|simd| (Wide::load(simd, &legal) & !Wide::load(simd, &escapes.once)).strip())
        });
        let [unwon, losable] = [unwon, losable].map(|plane| Undecided::new(layout, slice, plane));
        Tracer::of_planes(slice, exits, unwon, losable, layout.empty_plane(slice))
    }

    /// Goes on from `earlier`. Only the strips of `open` are looked at.
    fn resuming(slice: SliceId, exits: &'a Exits<'a>, earlier: Traced, open: &ByColor<Vec<Entries>>) -> Tracer<'a> {
        let layout = exits.zeroing.layout;
        let loser = !exits.winner;
        let lost = earlier.lost.rule;
        let strips = |turn: Color| {
            open[turn]
                .iter()
                .map(|open| open.rows().fold(0, |strips, row| strips | 1 << (row / 64)))
                .collect()
        };
        let mut losable = Undecided {
            plane: layout.empty_plane(slice),
            strips: strips(loser),
        };
        let blocks = (
            losable.plane.par_chunks_mut(layout.strips),
            &losable.strips,
            &open[loser],
        )
            .into_par_iter();
        blocks.enumerate().for_each(|(number, (block, &strips, open))| {
            layout.toggle(block, open);
            vectorized!(|simd| for strip in Bitboard(strips).into_iter().map(usize::from) {
                let escapes = exits
                    .moves(
                        StripAt {
                            slice,
                            block: number,
                            strip,
                        },
                        loser,
                        Stage::Rule,
                    )
                    .once;
                let barred = Wide::load(simd, &escapes) | Wide::load(simd, &lost[number * layout.strips + strip]);
                (Wide::load(simd, &block[strip]) & !barred).store(&mut block[strip]);
            });
        });
        Tracer::of_planes(
            slice,
            exits,
            Undecided {
                plane: earlier.unwon.rule,
                strips: strips(!loser),
            },
            losable,
            lost,
        )
    }

    fn of_planes(
        slice: SliceId,
        exits: &'a Exits<'a>,
        unwon: Undecided,
        losable: Undecided,
        lost: Plane,
    ) -> Tracer<'a> {
        let layout = exits.zeroing.layout;
        let winner = exits.winner;
        let [winners_moves, losers_moves] = [winner, !winner].map(|mover| QuietMoves::of_slice(layout, slice, mover));
        Tracer {
            layout,
            slice,
            exits,
            winner,
            winners_moves,
            losers_moves,
            unwon,
            losable,
            lost,
        }
    }

    fn layer(&self, wins: bool, depth: Depth, (blocks, weight): (Vec<Entries>, u64)) -> Option<Layer> {
        let label = Label {
            turn: self.winner ^ !wins,
            wins,
            depth,
            by_zeroing: false,
        };
        (weight > 0).then_some(Layer { label, blocks, weight })
    }

    /// The losable positions without a quiet move: the mates, and those that must zero and lose. Stalemates just go.
    fn find_stuck(&mut self) -> [Option<Layer>; 2] {
        let Some(stuck) = self.find_losses(Depth::MATE, None) else {
            return [None, None];
        };
        let layout = self.layout;
        let blocks = self.layout.blocks(self.slice);
        let legal_for_winner: &[u64] = bytemuck::cast_slice(&self.unwon.plane);
        let split = |(number, stuck): (usize, &Entries)| {
            let mut mated = Vec::new();
            let mut forced = Vec::new();
            let mut zeroing = (usize::MAX, Strip::EMPTY);
            for (row, lanes) in stuck.iter() {
                if zeroing.0 != row / 64 {
                    zeroing = (
                        row / 64,
                        self.exits
                            .zeroing
                            .legal_moves(&blocks[number], row / 64, !self.winner)
                            .once,
                    );
                }
                let can_zero = zeroing.1.0[row % 64];
                let in_check = !legal_for_winner[number * layout.rows() + row];
                mated.push((row, lanes & !can_zero & in_check));
                forced.push((row, lanes & can_zero));
            }
            (Entries::from_iter(mated), Entries::from_iter(forced))
        };
        let (mated, forced): (Vec<_>, Vec<_>) = stuck.blocks.par_iter().enumerate().map(split).unzip();
        [(Depth::MATE, mated), (Depth::AT_ONCE, forced)].map(|(depth, found)| {
            let weight = layout.weigh_all(self.slice, &found);
            self.layer(false, depth, (found, weight))
        })
    }

    /// The losable positions whose quiet moves all lead to wins: among all, or those with a move into `frontier`.
    fn find_losses(&mut self, depth: Depth, frontier: Option<&[Layer]>) -> Option<Layer> {
        let all_moves = &self.losers_moves;
        let unwon = &*self.unwon.plane;
        let found = self.losable.take(self.layout, self.slice, |work| {
            let moves = &all_moves[work.number];
            let marks = marks_for(moves, frontier);
            if marks > 0 {
                let is_sparse = marks < MARKS_A_STRIP * work.strips.count_ones() as usize;
                vectorized!(|simd| {
                    work.mark(moves, frontier.filter(|_| is_sparse).unwrap_or_default());
                    work.go_through(
                        simd,
                        is_sparse,
                        #[inline(always)]
                        |strip, candidates| moves.without_move_into(unwon, strip, candidates),
                    );
                });
            }
        });
        self.layer(false, depth, found)
    }

    /// The unwon positions that have a quiet move into `lost`, or into `frontier`, which is its newest part.
    fn find_wins(&mut self, depth: Depth, frontier: Option<&[Layer]>) -> Option<Layer> {
        let all_moves = &self.winners_moves;
        let lost = &*self.lost;
        let found = self.unwon.take(self.layout, self.slice, |work| {
            let moves = &all_moves[work.number];
            let marks = marks_for(moves, frontier);
            if marks >= MARKS_A_SWEEP * (moves.fan_out() + 4) * work.strips.count_ones() as usize {
                vectorized!(|simd| work.go_through(
                    simd,
                    false,
                    #[inline(always)]
                    |strip, unwon| unwon & !moves.without_move_into(lost, strip, unwon)
                ));
            } else if marks > 0 {
                vectorized!(|simd| {
                    work.mark(moves, frontier.unwrap_or_default());
                    work.go_through(
                        simd,
                        true,
                        #[inline(always)]
                        |_, marked| marked,
                    );
                });
            }
        });
        self.layer(true, depth, found)
    }

    fn find_wins_by_zeroing(&mut self, depth: Depth, stage: Stage) -> Option<Layer> {
        let exits = self.exits;
        let slice = self.slice;
        let found = self.unwon.take(self.layout, slice, |work| {
            let number = work.number;
            vectorized!(|simd| work.go_through(
                simd,
                false,
                #[inline(always)]
                |strip, unwon| {
                    unwon
                        & Wide::load(
                            simd,
                            &exits
                                .moves(
                                    StripAt {
                                        slice,
                                        block: number,
                                        strip,
                                    },
                                    exits.winner,
                                    stage,
                                )
                                .once,
                        )
                }
            ));
        });
        self.layer(true, depth, found).map(|layer| Layer {
            label: Label {
                by_zeroing: true,
                ..layer.label
            },
            ..layer
        })
    }

    /// Makes losable what escaped only into a draw by rule.
    fn admit_the_blessed(&mut self) {
        let layout = self.layout;
        let exits = self.exits;
        let slice = self.slice;
        let loser = !self.winner;
        let Undecided { plane, strips } = &mut self.losable;
        let blocks = (plane.par_chunks_mut(layout.strips), strips, layout.blocks(slice))
            .into_par_iter()
            .enumerate();
        blocks.for_each(|(number, (losable, strips, block))| {
            *strips = layout.strips_of(block);
            vectorized!(|simd| for strip in Bitboard(*strips).into_iter().map(usize::from) {
                let escapes = |stage| {
                    exits
                        .moves(
                            StripAt {
                                slice,
                                block: number,
                                strip,
                            },
                            loser,
                            stage,
                        )
                        .once
                };
                let blessed = Wide::load(simd, &escapes(Stage::Rule)) & !Wide::load(simd, &escapes(Stage::Theory));
                let legal = Wide::load(simd, &layout.legal(block, strip, loser));
                (Wide::load(simd, &losable[strip]) | (blessed & legal)).store(&mut losable[strip]);
            });
        });
    }

    fn add_to_lost(&mut self, losses: Option<&Layer>) {
        let layout = self.layout;
        if let Some(layer) = losses {
            self.lost
                .par_chunks_mut(layout.strips)
                .zip(&layer.blocks)
                .with_min_len(32)
                .for_each(|(block, found)| {
                    let rows: &mut [u64] = bytemuck::cast_slice_mut(block);
                    found.iter().for_each(|(row, lanes)| rows[row] |= lanes);
                    if layout.twins {
                        found.iter().for_each(|(row, lanes)| rows[exchanged(row)] |= lanes);
                    }
                });
        }
    }
}

/// Traces where `exits.winner` wins in a slice, and hands each layer to `sink` once it has served.
pub(super) fn trace(
    (limit, reach): (Limit, Reach),
    slice: SliceId,
    exits: &Exits,
    room: &Room,
    sink: &mut dyn FnMut(Layer),
) -> Traced {
    let mut tracer = Tracer::new(exits.zeroing.layout, slice, exits);
    let first_losses = tracer.find_stuck();
    follow(tracer, first_losses, (limit, reach), room, sink)
}

/// Adds to a slice that was traced to its end what further zeroing moves now decide of `open`, which has by side to
/// move and block all that could be. A layer's depth counts from the wins that were known, and so is no distance.
pub(super) fn resume(
    limit: Limit,
    (slice, earlier, open): (SliceId, Traced, &ByColor<Vec<Entries>>),
    exits: &Exits,
    room: &Room,
    sink: &mut dyn FnMut(Layer),
) -> Traced {
    let mut tracer = Tracer::resuming(slice, exits, earlier, open);
    let first_losses = [None, tracer.find_losses(Depth::AT_ONCE, None)];
    follow(tracer, first_losses, (limit, Reach::Rule), room, sink)
}

/// Ply by ply, from the losses in no ply and in one.
fn follow(
    mut tracer: Tracer,
    [mates, mut forced]: [Option<Layer>; 2],
    (limit, reach): (Limit, Reach),
    room: &Room,
    sink: &mut dyn FnMut(Layer),
) -> Traced {
    let exits = tracer.exits;
    let slice = tracer.slice;

    let mut wins = Frontier::default();
    let mut losses = Frontier::default();
    let mut depth = Depth::AT_ONCE;
    tracer.add_to_lost(mates.as_ref());
    losses.add(mates, room, sink);
    let mut under_the_rule = None;
    let mut has_curses = false;
    loop {
        let begins_a_stage = depth.plies == 1;
        if begins_a_stage && depth.cursed {
            if reach == Reach::Rule {
                wins.release(sink);
                losses.release(sink);
                break;
            }
            under_the_rule = (reach == Reach::Both).then(|| (tracer.unwon.plane.clone(), tracer.lost.clone()));
            tracer.admit_the_blessed();
        }
        // Neither kind may see what the other finds at this same depth: losses go first, and are entered last.
        let new_losses = match () {
            () if begins_a_stage && depth.cursed => tracer.find_losses(depth, None),
            () if begins_a_stage => forced.take(),
            () => (!wins.is_empty())
                .then(|| tracer.find_losses(depth, wins.layers()))
                .flatten(),
        };
        wins.release(sink);
        if begins_a_stage {
            let stage = if depth.cursed { Stage::Theory } else { Stage::Rule };
            wins.add(tracer.find_wins_by_zeroing(depth, stage), room, sink);
        }
        if !losses.is_empty() {
            wins.add(tracer.find_wins(depth, losses.layers()), room, sink);
        }
        losses.release(sink);
        tracer.add_to_lost(new_losses.as_ref());
        losses.add(new_losses, room, sink);

        if !wins.is_empty() || !losses.is_empty() {
            has_curses = depth.cursed;
            depth = depth.next(limit);
        } else if !depth.cursed && exits.has_curses(slice) {
            depth = Depth { cursed: true, plies: 1 };
        } else {
            break;
        }
    }
    let unwon = tracer.unwon.plane;
    let lost = tracer.lost;
    let staged = |rule, theory| Staged { rule, theory };
    match under_the_rule.filter(|_| has_curses) {
        Some((unwon_by_rule, lost_by_rule)) => Traced {
            unwon: staged(unwon_by_rule, Some(unwon)),
            lost: staged(lost_by_rule, Some(lost)),
        },
        None => Traced {
            unwon: staged(unwon, None),
            lost: staged(lost, None),
        },
    }
}
