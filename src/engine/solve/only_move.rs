//! Finds the positions in which one move alone, of several, keeps the verdict.

use shakmaty::{ByColor, Color};

use super::slice::Slice;
use crate::chess::rules::Verdict;
use crate::engine::atlas::{Counted, Exits, MoveKind, QuietMoves, Stage, Strip, StripAt, Verdicts};
use crate::engine::parallel;
use crate::error::Result;
use crate::system::machine::vectorized;

pub(crate) struct MoveCounter<'a> {
    kind: MoveKind,
    slice: &'a Slice<'a>,
    /// By winner.
    exits: ByColor<&'a Exits<'a>>,
    mover: Color,
    quiet: Vec<QuietMoves<'a>>,
    /// By block and row: the opponent's verdicts after a quiet move.
    after: Vec<Vec<Verdicts>>,
    /// Likewise the lanes in which he is not in check, if that matters.
    unchecked: Vec<Vec<u64>>,
}

/// The lanes of a row that have one move or more, and those that have two or more.
#[derive(Default)]
struct RowCount {
    once: u64,
    twice: u64,
}

impl RowCount {
    #[inline(always)]
    fn add(&mut self, lanes: u64) {
        self.twice |= self.once & lanes;
        self.once |= lanes;
    }

    /// Adds what a strip has counted in some lanes of this row.
    #[inline(always)]
    fn add_counted(&mut self, counted: &Counted, row: usize, lanes: u64) {
        self.add(counted.once.rows[row] & lanes);
        self.add(counted.twice.rows[row] & lanes);
    }
}

/// The zeroing moves of a strip that would keep one verdict.
struct Keeping {
    verdict: Verdict,
    moves: Counted,
    /// The positions in which such a move is of the kind that is sought.
    of_the_kind: Strip,
}

/// All the zeroing moves of a strip.
struct ZeroingMoves {
    legal: Counted,
    /// For each verdict that occurs.
    keeping: Vec<Keeping>,
}

impl<'a> MoveCounter<'a> {
    pub fn new(slice: &'a Slice<'a>, mover: Color, clock: u32, kind: MoveKind) -> Result<MoveCounter<'a>> {
        let blocks = slice.blocks();
        let verdicts_after = |block| Ok(slice.see(block, !mover)?.verdicts(clock.saturating_add(1)));
        let unchecked = if kind == MoveKind::Quiet {
            parallel::map(blocks.len(), &|block| slice.layout.legal_rows(&blocks[block], mover))
        } else {
            Vec::new()
        };
        Ok(MoveCounter {
            kind,
            slice,
            exits: slice.exits.expect("moves were asked to be counted"),
            mover,
            quiet: QuietMoves::of_slice(slice.layout, slice.number, mover),
            after: parallel::try_map(blocks.len(), &verdicts_after)?,
            unchecked,
        })
    }

    /// Clears from each row of a block the lanes that have no such move. `verdicts` are the mover's.
    pub fn keep_only_moves(&self, block: usize, verdicts: &[Verdicts], kept: &mut [u64]) {
        for (strip, (kept, verdicts)) in kept.chunks_mut(64).zip(verdicts.chunks(64)).enumerate() {
            if kept.iter().all(|&lanes| lanes == 0) {
                continue;
            }
            let at = StripAt {
                slice: self.slice.number,
                block,
                strip,
            };
            let zeroing = self.zeroing_moves(at, verdicts, kept);
            vectorized!(|_| {
                for (row, kept) in kept.iter_mut().enumerate() {
                    // Every move keeps a loss.
                    *kept &= !verdicts[row].of(Verdict::Loss);
                    if *kept != 0 {
                        *kept &= self.lanes_with_an_only_move(at, row, verdicts[row], &zeroing);
                    }
                }
            });
        }
    }

    fn zeroing_moves(&self, at: StripAt, verdicts: &[Verdicts], kept: &[u64]) -> ZeroingMoves {
        let mover = self.mover;
        // A move keeps a verdict if it is good, at that stage, for the question of this side's winning.
        let questions = [
            (Verdict::Win, mover, Stage::Rule),
            (Verdict::CursedWin, mover, Stage::Theory),
            (Verdict::Draw, !mover, Stage::Theory),
            (Verdict::BlessedLoss, !mover, Stage::Rule),
        ];
        let mut keeping = Vec::new();
        for (verdict, winner, stage) in questions {
            let occurs = verdicts
                .iter()
                .zip(kept)
                .any(|(verdicts, kept)| verdicts.of(verdict) & kept != 0);
            if occurs {
                let exits = self.exits[winner];
                keeping.push(Keeping {
                    verdict,
                    moves: exits.moves(at, mover, stage),
                    of_the_kind: exits.of_kind(self.kind, at, mover, stage),
                });
            }
        }
        let legal = self
            .slice
            .zeroing
            .legal_moves(self.slice.layout.block_at(at), at.strip, mover);
        ZeroingMoves { legal, keeping }
    }

    /// `row` is counted within its strip.
    #[inline(always)]
    fn lanes_with_an_only_move(&self, at: StripAt, row: usize, verdicts: Verdicts, zeroing: &ZeroingMoves) -> u64 {
        let mut legal = RowCount::default();
        let mut keeping = RowCount::default();
        let mut of_the_kind = 0;

        legal.add_counted(&zeroing.legal, row, !0);
        for good in &zeroing.keeping {
            let lanes = verdicts.of(good.verdict);
            keeping.add_counted(&good.moves, row, lanes);
            of_the_kind |= good.of_the_kind.rows[row] & lanes;
        }

        self.quiet[at.block].each(
            64 * at.strip + row,
            #[inline(always)]
            |block, row| {
                let Verdicts { wins, losses, firm } = self.after[block][row];
                let unchecked = self.unchecked.get(block).map_or(0, |rows| rows[row]);
                [wins, losses, firm, unchecked]
            },
            #[inline(always)]
            |[wins, losses, firm, unchecked]| {
                let after = Verdicts { wins, losses, firm };
                let keeps_the_verdict = (-after).agree(verdicts);
                legal.add(after.legal());
                keeping.add(keeps_the_verdict);
                of_the_kind |= keeps_the_verdict & unchecked;
            },
        );
        legal.twice & keeping.once & !keeping.twice & of_the_kind
    }
}
