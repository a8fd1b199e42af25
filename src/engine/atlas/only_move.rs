//! Finds the positions in which one move alone, of several, keeps the verdict.

use rayon::prelude::*;
use shakmaty::{ByColor, Color};

use super::StripAt;
use super::chart::Stage;
use super::exits::Exits;
use super::lanes::Verdicts;
use super::quiet::QuietMoves;
use super::slice::Slice;
use super::strip::Strip;
use super::zeroing::Counted;
use crate::chess::rules::Verdict;
use crate::error::Result;
use crate::system::machine::vectorized;

/// A kind of move.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum MoveKind {
    /// Any move.
    Any,
    /// One that neither captures, promotes nor gives check.
    Quiet,
    /// A capture.
    Capture,
    /// A promotion to a rook, a bishop or a knight.
    UnderPromotion,
}

pub(crate) struct MoveCounter<'a> {
    kind: MoveKind,
    slice: &'a Slice<'a>,
    exits: ByColor<&'a Exits<'a>>,
    mover: Color,
    quiet: Vec<QuietMoves<'a>>,
    /// By block and row: the opponent's verdicts after a quiet move.
    after: Vec<Vec<Verdicts>>,
    /// Likewise the lanes in which he is not in check, if that matters.
    unchecked: Vec<Vec<u64>>,
}

/// The lanes with one move or more, and those with two or more.
#[derive(Default)]
struct Count(u64, u64);

impl Count {
    #[inline(always)]
    fn add(&mut self, lanes: u64) {
        *self = Count(self.0 | lanes, self.1 | (self.0 & lanes));
    }

    #[inline(always)]
    fn add_row(&mut self, counted: &Counted, row: usize, lanes: u64) {
        self.add(counted.once.0[row] & lanes);
        self.add(counted.twice.0[row] & lanes);
    }
}

impl<'a> MoveCounter<'a> {
    pub fn new(slice: &'a Slice<'a>, mover: Color, clock: u32, kind: MoveKind) -> Result<MoveCounter<'a>> {
        let blocks = if kind == MoveKind::Quiet { slice.blocks() } else { &[] };
        let after = |block| Ok(slice.see(block, !mover)?.verdicts(clock.saturating_add(1)));
        Ok(MoveCounter {
            kind,
            unchecked: blocks
                .par_iter()
                .map(|block| slice.layout.legal_rows(block, mover))
                .collect(),
            slice,
            exits: slice.exits.expect("moves were asked to be counted"),
            mover,
            quiet: QuietMoves::of_slice(slice.layout, slice.number, mover),
            after: (0..slice.blocks().len())
                .into_par_iter()
                .map(after)
                .collect::<Result<_>>()?,
        })
    }

    /// Clears from each row of a block the lanes that have no such move. `verdicts` are the mover's.
    pub fn keep_only_moves(&self, block: usize, verdicts: &[Verdicts], kept: &mut [u64]) {
        let mover = self.mover;
        let slice = self.slice;
        // A move keeps a verdict if it is good, at that stage, for the question of this side's winning.
        let tests = [
            (Verdict::Win, mover, Stage::Rule),
            (Verdict::CursedWin, mover, Stage::Theory),
            (Verdict::Draw, !mover, Stage::Theory),
            (Verdict::BlessedLoss, !mover, Stage::Rule),
        ];
        for (strip, kept) in kept
            .chunks_mut(64)
            .enumerate()
            .filter(|(_, kept)| kept.iter().any(|&lanes| lanes != 0))
        {
            let verdicts = &verdicts[64 * strip..][..64];
            let occurs = |verdict| {
                verdicts
                    .iter()
                    .zip(&*kept)
                    .any(|(verdicts, kept)| verdicts.of(verdict) & kept != 0)
            };
            let count = |(verdict, winner, stage)| {
                let exits = self.exits[winner];
                let place = StripAt {
                    slice: slice.number,
                    block,
                    strip,
                };
                let here = &slice.blocks()[block];
                let of_the_kind = match self.kind {
                    MoveKind::Any => Strip([!0; 64]),
                    MoveKind::Quiet => exits.quiet_pushes(here, strip, mover, stage),
                    MoveKind::Capture => exits.captures(here, strip, mover, stage).once,
                    MoveKind::UnderPromotion => exits.under_promotions(place, mover, stage),
                };
                (verdict, exits.moves(place, mover, stage), of_the_kind)
            };
            let good: Vec<_> = tests
                .into_iter()
                .filter(|&(verdict, ..)| occurs(verdict))
                .map(count)
                .collect();
            let zeroing = slice.zeroing.legal_moves(&slice.blocks()[block], strip, mover);
            vectorized!(|_| for (row, kept) in kept.iter_mut().enumerate() {
                *kept &= !verdicts[row].of(Verdict::Loss);
                if *kept == 0 {
                    continue;
                }
                let mut legal = Count::default();
                let mut keeping = Count::default();
                legal.add_row(&zeroing, row, !0);
                let mut fits = 0;
                for (verdict, good, of_the_kind) in &good {
                    keeping.add_row(good, row, verdicts[row].of(*verdict));
                    fits |= of_the_kind.0[row] & verdicts[row].of(*verdict);
                }
                self.quiet[block].each(
                    64 * strip + row,
                    #[inline(always)]
                    |block, row| {
                        let Verdicts { wins, losses, firm } = self.after[block][row];
                        [
                            wins,
                            losses,
                            firm,
                            self.unchecked.get(block).map_or(0, |rows| rows[row]),
                        ]
                    },
                    #[inline(always)]
                    |[wins, losses, firm, unchecked]| {
                        let after = Verdicts { wins, losses, firm };
                        legal.add(after.legal());
                        keeping.add((-after).agree(verdicts[row]));
                        fits |= (-after).agree(verdicts[row]) & unchecked;
                    },
                );
                *kept &= legal.1 & keeping.0 & !keeping.1 & fits;
            });
        }
    }
}
