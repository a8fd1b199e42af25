//! The good promotions out of a slice. A promoted endgame is as large as its parent, so it is summed up and let go.

use shakmaty::{Piece, Role};

use super::address::SliceId;
use super::bits::set_bits;
use super::chart::Chart;
use super::layout::{Layout, moved};
use super::link::Link;
use super::plane::{Stage, Staged};
use super::strip::Strip;
use crate::chess::attacks::{ahead, bit};
use crate::engine::parallel;

/// How much must be known of the good moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Counting {
    /// Whether there is one. That decides the verdict.
    AnyMove,
    /// Also whether there are two, and of what kind.
    OnlyMoves,
}

impl Counting {
    /// How many planes sum up the promotions of a slice.
    pub fn planes(self) -> usize {
        match self {
            Counting::AnyMove => 1,
            Counting::OnlyMoves => 3,
        }
    }
}

/// A pawn that is about to promote.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RipePawn {
    pub slice: SliceId,
    /// Its number among the men.
    pub pawn: usize,
}

/// The positions of a slice in which one side promotes well without taking.
#[derive(Default)]
pub(super) struct Promotions {
    pub once: Staged,
    /// Those with two good promotions. Without strips unless only moves are sought.
    pub twice: Staged,
    /// Those with a good under-promotion; likewise.
    pub under: Staged,
}

/// One pawn's promotion to one piece.
pub(super) struct Promotion<'a> {
    pub layout: &'a Layout,
    pub ripe: RipePawn,
    pub piece: Piece,
    /// The good positions after it.
    pub chart: &'a Chart,
    pub chart_has_curses: bool,
}

impl Promotions {
    pub fn add(&mut self, promotion: &Promotion, counting: Counting) {
        let Promotions { once, twice, under } = self;
        let counts = counting == Counting::OnlyMoves;
        for (planes, is_kept) in [(&mut *once, true), (&mut *twice, counts), (&mut *under, counts)] {
            if is_kept && planes.rule.is_empty() {
                planes.rule = promotion.layout.empty_plane(promotion.ripe.slice);
            }
            if promotion.chart_has_curses && planes.theory.is_none() {
                planes.theory = Some(planes.rule.clone());
            }
        }

        promotion.count(Stage::Rule, &mut once.rule, &mut twice.rule);
        if let (Some(once), Some(twice)) = (&mut once.theory, &mut twice.theory) {
            promotion.count(Stage::Theory, once, twice);
        }
        if counts && promotion.piece.role != Role::Queen {
            promotion.count(Stage::Rule, &mut under.rule, &mut []);
            if let Some(under) = &mut under.theory {
                promotion.count(Stage::Theory, under, &mut []);
            }
        }
    }
}

impl Promotion<'_> {
    /// Adds to `once` the positions in which this promotion is good; and to `twice`, if that has strips, those of them
    /// that were there already.
    fn count(&self, stage: Stage, once: &mut [Strip], twice: &mut [Strip]) {
        let layout = self.layout;
        let RipePawn { slice, pawn } = self.ripe;
        let mut survivors: Vec<_> = layout.men.iter().copied().map(Some).collect();
        survivors[pawn] = Some(self.piece);
        let link = Link::new(&self.chart.layout, survivors);

        let blocks = layout
            .blocks(slice)
            .iter()
            .zip(layout.blocks_mut(once))
            .zip(layout.blocks_mut(twice));
        parallel::for_each(blocks, |((block, once), twice)| {
            let to = ahead(block.squares[pawn], self.piece.color);
            for strip in set_bits(layout.strips_of(block)) {
                let occupied = block.occupied | layout.strip_squares(strip);
                if occupied & bit(to) != 0 {
                    continue;
                }
                let good = link.strip(self.chart, stage, &moved(&layout.fixed(block, strip), pawn, to));
                if let Some(twice) = twice.get_mut(strip) {
                    let mut again = good;
                    again.keep(&once[strip]);
                    twice.add(&again);
                }
                once[strip].add(&good);
            }
        });
    }
}
