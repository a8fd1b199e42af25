//! What zeroing moves lead to, for the question whether one side wins.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shakmaty::{Bitboard, ByColor, Color, Piece, Position, Square, attacks};

use super::address::{SliceId, StripAt};
use super::captures::{LinkedChart, Which};
use super::chart::Chart;
use super::known::{Known, Wanted};
use super::layout::{Layout, moved};
use super::link::Link;
use super::plane::Stage;
use super::promotions::{Counting, Promotion, Promotions, RipePawn};
use super::scope::Scope;
use super::strip::{Counted, Strip};
use super::zeroing::{Push, Zeroing};
use crate::chess::attacks::bit;
use crate::chess::rules::position;
use crate::engine::parallel;
use crate::error::Result;

/// A kind of move.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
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

/// The good zeroing moves of an endgame: for the winner those that win, and for the other side those that escape.
pub(crate) struct Exits<'a> {
    pub zeroing: &'a Zeroing<'a>,
    pub winner: Color,
    /// By remainder; `None` for a side whose captures were not asked for.
    captured: Vec<Option<LinkedChart>>,
    pub captures_have_curses: bool,
    /// By mover.
    promotions: ByColor<BTreeMap<SliceId, Promotions>>,
    /// This endgame itself, by side to move, as far as it is filled. Pushes lead here.
    pub own: ByColor<Chart>,
}

impl<'a> Exits<'a> {
    /// For each of `winners`, exits that know the captures of `movers`.
    pub fn of_captures(
        layout: &Arc<Layout>,
        zeroing: &'a Zeroing,
        winners: &[Color],
        movers: &[Color],
        known: &dyn Known,
    ) -> Result<Vec<Exits<'a>>> {
        let mut endgames = Vec::new();
        for (material, turn) in zeroing.after_captures() {
            if movers.contains(&!turn) && !endgames.contains(&(material, turn)) {
                endgames.push((material, turn));
            }
        }
        // By endgame, then by winner.
        let charts = parallel::try_map(endgames.len(), &|number| {
            let (material, turn) = endgames[number];
            known.charts(Wanted {
                material,
                turn,
                winners,
                scope: Scope::default(),
            })
        })?;

        let mut all = Vec::new();
        for (side, &winner) in winners.iter().enumerate() {
            let mut captured = Vec::new();
            for left in &zeroing.remainders {
                let number = endgames
                    .iter()
                    .position(|&endgame| endgame == (left.material(), !left.mover));
                captured.push(number.map(|number| {
                    let chart = Arc::clone(&charts[number][side]);
                    let link = Link::new(&chart.layout, left.survivors.clone());
                    LinkedChart { chart, link }
                }));
            }
            all.push(Exits {
                zeroing,
                winner,
                captured,
                captures_have_curses: charts.iter().any(|charts| charts[side].has_curses()),
                promotions: ByColor::default(),
                own: ByColor::new_with(|_| Chart::empty(Arc::clone(layout))),
            });
        }
        Ok(all)
    }

    /// Exits for one winner that know the captures of both sides.
    pub fn of_winner(
        layout: &Arc<Layout>,
        zeroing: &'a Zeroing,
        winner: Color,
        known: &dyn Known,
    ) -> Result<Exits<'a>> {
        Ok(Exits::of_captures(layout, zeroing, &[winner], &Color::ALL, known)?.remove(0))
    }

    /// Takes over the captures of `other`.
    pub fn take_captures(&mut self, other: Exits) {
        self.captured = other.captured;
        self.captures_have_curses = other.captures_have_curses;
    }

    /// Learns where these pawns, in ascending order, promote well to `piece`. `chart` is of the endgame after that.
    pub fn add_promotions(&mut self, pawns: &[RipePawn], piece: Piece, chart: &Chart, counting: Counting) {
        let layout = self.zeroing.layout;
        let chart_has_curses = chart.has_curses();
        let known = &mut self.promotions[piece.color];

        let mut by_slice = Vec::new();
        for pawns in pawns.chunk_by(|one, other| one.slice == other.slice) {
            by_slice.push((pawns, known.remove(&pawns[0].slice).unwrap_or_default()));
        }
        parallel::for_each(&mut by_slice, |(pawns, promotions)| {
            for &ripe in *pawns {
                promotions.add(
                    &Promotion {
                        layout,
                        ripe,
                        piece,
                        chart,
                        chart_has_curses,
                    },
                    counting,
                );
            }
        });
        for (pawns, promotions) in by_slice {
            known.insert(pawns[0].slice, promotions);
        }
    }

    /// Lets go of a slice's promotions, once it has been traced and looked at.
    pub fn forget_promotions(&mut self, slice: SliceId) {
        for slices in self.promotions.iter_mut() {
            slices.remove(&slice);
        }
    }

    pub fn forget_all_promotions(&mut self) {
        self.promotions = ByColor::default();
    }

    /// Whether some zeroing move out of this slice might be good at one stage and not at the other.
    pub fn has_curses(&self, slice: SliceId) -> bool {
        let mut promotions = self.promotions.iter().filter_map(|slices| slices.get(&slice));
        let pushes = self.zeroing.layout.slices_after(slice);
        self.captures_have_curses
            || promotions.any(|promotions| promotions.once.theory.is_some())
            || pushes
                .iter()
                .any(|next| self.own[!next.mover].slices[next.slice].theory.is_some())
    }

    /// Counts the good captures of a strip. Illegal positions may be counted too.
    pub fn captures(&self, at: StripAt, mover: Color, stage: Stage) -> Counted {
        let mut count = Counted::NONE;
        let good = Which::Good(&self.captured, stage);
        self.zeroing
            .count_captures(self.zeroing.layout.block_at(at), at.strip, mover, good, &mut count);
        count
    }

    /// Counts all the good zeroing moves of a strip.
    pub fn moves(&self, at: StripAt, mover: Color, stage: Stage) -> Counted {
        let layout = self.zeroing.layout;
        let mut count = self.captures(at, mover, stage);
        if layout.pawns == 0 {
            return count;
        }
        let mut can_promote = false;
        layout.each_push_of_strip(layout.block_at(at), at.strip, mover, &mut |push| {
            if push.promotes() {
                can_promote = true;
            } else {
                count.add_crossing(&self.after_push(push, mover, stage), push.crossed());
            }
        });
        if can_promote && let Some(promotions) = self.promotions[mover].get(&at.slice) {
            for planes in [&promotions.once, &promotions.twice] {
                if let Some(movers) = planes.at(stage).get(layout.in_plane(at)) {
                    count.add_crossing(movers, 0);
                }
            }
        }
        count
    }

    /// The positions of a strip whose one good move, if it zeroes the clock, is of this kind.
    /// Promotions must have been added for `Counting::OnlyMoves`.
    pub fn of_kind(&self, kind: MoveKind, at: StripAt, mover: Color, stage: Stage) -> Strip {
        match kind {
            MoveKind::Any => Strip::FULL,
            MoveKind::Quiet => self.quiet_pushes(at, mover, stage),
            MoveKind::Capture => self.captures(at, mover, stage).once,
            MoveKind::UnderPromotion => self.under_promotions(at, mover, stage),
        }
    }

    /// The positions of a strip that have a good push which neither promotes nor checks.
    fn quiet_pushes(&self, at: StripAt, mover: Color, stage: Stage) -> Strip {
        let layout = self.zeroing.layout;
        let mut count = Counted::NONE;
        layout.each_push_of_strip(layout.block_at(at), at.strip, mover, &mut |push| {
            if !push.promotes() {
                let mut good = self.after_push(push, mover, stage);
                // It gives no check just where it would be legal for the mover to move again.
                good.keep(&layout.legal_with(&push.squares, mover));
                count.add_crossing(&good, push.crossed());
            }
        });
        count.once
    }

    /// Those that have a good under-promotion.
    fn under_promotions(&self, at: StripAt, mover: Color, stage: Stage) -> Strip {
        let layout = self.zeroing.layout;
        let good = Which::GoodUnderPromotions(&self.captured, stage);
        let mut count = Counted::NONE;
        self.zeroing
            .count_captures(layout.block_at(at), at.strip, mover, good, &mut count);
        if let Some(promotions) = self.promotions[mover].get(&at.slice) {
            count.once.add(&promotions.under.at(stage)[layout.in_plane(at)]);
        }
        count.once
    }

    /// The good positions after a push that does not promote.
    #[inline(always)]
    fn after_push(&self, push: &Push, mover: Color, stage: Stage) -> Strip {
        let layout = self.zeroing.layout;
        let mut after = self.own[!mover].strip(stage, &push.squares, layout.last_man());
        if layout.pawns > 1
            && let Some(passed) = push.passed
        {
            self.allow_for_en_passant(&mut after, push, passed, stage);
        }
        after
    }

    /// Corrects the good positions after a double step for the opponent's right to take on `passed`.
    fn allow_for_en_passant(&self, good: &mut Strip, push: &Push, passed: Square, stage: Stage) {
        let layout = self.zeroing.layout;
        let taker = !layout.men[push.pawn].color;

        let mut can_take = Strip::EMPTY;
        let mut takes_well = Strip::EMPTY;
        for capture in &self.zeroing.captures[taker] {
            if capture.victim == push.pawn
                && let Some(capturer) = capture.capturer
                && capturer < layout.pawns
                && attacks::pawn_attacks(taker, push.squares[capturer]).contains(passed)
                && let Some(legal) = self.zeroing.targets(capture, Which::Legal)
                && let Some(well) = self.zeroing.targets(capture, Which::Good(&self.captured, stage))
            {
                let squares = moved(&push.squares, capturer, passed);
                can_take.add(&legal.strip(&squares));
                takes_well.add(&well.strip(&squares));
            }
        }
        if can_take == Strip::EMPTY {
            return;
        }
        good.remove(&takes_well);
        if taker == self.winner {
            return;
        }

        // The chart knows no en passant, and so may see a stalemate where the taker must take, and lose by it.
        let mut doubtful = layout.legal_with(&push.squares, taker);
        doubtful.keep(&can_take);
        doubtful.remove(&takes_well);
        doubtful.remove(good);
        for (row, square) in Square::ALL.into_iter().enumerate() {
            for king in Bitboard(doubtful.rows[row]) {
                let board = layout.board(&moved(&push.squares, layout.last_man(), square), king);
                if position(board, taker).is_some_and(|position| position.is_stalemate()) {
                    good.rows[row] |= bit(king);
                }
            }
        }
    }
}
