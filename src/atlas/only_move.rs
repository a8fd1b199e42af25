//! Finds the positions in which one move alone, of several, keeps the verdict.

use rayon::prelude::*;
use shakmaty::{ByColor, Color};

use super::{chart::Stage, exits::Exits, lanes::Verdicts, quiet::QuietMoves, slice::Slice, zeroing::Counted};
use crate::{Result, Verdict, machine::vectorized};

pub(crate) struct MoveCounter<'a> {
    slice: &'a Slice<'a>,
    exits: ByColor<&'a Exits<'a>>,
    mover: Color,
    quiet: Vec<QuietMoves<'a>>,
    /// By block and row: the opponent's verdicts after a quiet move.
    after: Vec<Vec<Verdicts>>,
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
    pub fn new(slice: &'a Slice<'a>, mover: Color, clock: u32) -> Result<MoveCounter<'a>> {
        let after = |block| Ok(slice.see(block, !mover)?.verdicts(clock.saturating_add(1)));
        Ok(MoveCounter {
            slice,
            exits: slice.exits.expect("moves were asked to be counted"),
            mover,
            quiet: QuietMoves::of_slice(slice.layout, slice.number, mover),
            after: (0..slice.blocks().len()).into_par_iter().map(after).collect::<Result<_>>()?,
        })
    }

    /// Clears from each row of a block the lanes that have no such move. `verdicts` are the mover's.
    pub fn keep_only_moves(&self, block: usize, verdicts: &[Verdicts], kept: &mut [u64]) {
        let (mover, slice) = (self.mover, self.slice);
        // A move keeps a verdict if it is good, at that stage, for the question of this side's winning.
        let tests = [
            (Verdict::Win, mover, Stage::Rule),
            (Verdict::CursedWin, mover, Stage::Theory),
            (Verdict::Draw, !mover, Stage::Theory),
            (Verdict::BlessedLoss, !mover, Stage::Rule),
        ];
        for (strip, kept) in kept.chunks_mut(64).enumerate().filter(|(_, kept)| kept.iter().any(|&lanes| lanes != 0)) {
            let verdicts = &verdicts[64 * strip..][..64];
            let occurs = |verdict| verdicts.iter().zip(&*kept).any(|(verdicts, kept)| verdicts.of(verdict) & kept != 0);
            let count = |(verdict, winner, stage)| {
                (verdict, self.exits[winner].moves((slice.number, block, strip), mover, stage))
            };
            let good: Vec<_> = tests.into_iter().filter(|&(verdict, ..)| occurs(verdict)).map(count).collect();
            let zeroing = slice.zeroing.legal_moves(&slice.blocks()[block], strip, mover);
            vectorized!(|_| for (row, kept) in kept.iter_mut().enumerate() {
                *kept &= !verdicts[row].of(Verdict::Loss);
                if *kept == 0 {
                    continue;
                }
                let (mut legal, mut keeping) = (Count::default(), Count::default());
                legal.add_row(&zeroing, row, !0);
                for (verdict, good) in &good {
                    keeping.add_row(good, row, verdicts[row].of(*verdict));
                }
                self.quiet[block].each(
                    64 * strip + row,
                    #[inline(always)]
                    |block, row| bytemuck::cast::<_, [u64; 3]>(self.after[block][row]),
                    #[inline(always)]
                    |after| {
                        let after: Verdicts = bytemuck::cast(after);
                        legal.add(after.legal());
                        keeping.add((-after).agree(verdicts[row]));
                    },
                );
                *kept &= legal.1 & keeping.0 & !keeping.1;
            });
        }
    }
}
