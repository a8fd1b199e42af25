//! Choosing among moves: one best move cheaply, or all of them ranked.

use std::cmp::Reverse;

use shakmaty::{Chess, Move, Position};

use super::{
    Answer, Judgement, Precision,
    depth::Search,
    prober::{Phase, Probed, Prober, Stop},
};
use crate::{Method, Verdict, atlas::MAX_MEN, rules::after};

/// A legal move and what it leads to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct RankedMove {
    /// The move.
    pub step: Move,
    /// The verdict for the mover once it is played.
    pub verdict: Verdict,
    /// The position after it, as the opponent sees it.
    pub after: Judgement,
}

impl RankedMove {
    /// The distance or cursed depth of the position before the move, if this move is played.
    pub fn plies(&self) -> u32 {
        match self.verdict {
            Verdict::Draw => 0,
            verdict if self.step.is_zeroing() && verdict.is_drawn_by_rule() => {
                self.after.limit.plies().saturating_add(1)
            }
            _ if self.step.is_zeroing() => 1,
            _ => self.after.plies + 1,
        }
    }
}

impl Prober<'_> {
    pub fn answer(&self, position: &Chess, precision: Precision) -> Probed<Answer> {
        let phase = self.phase(position)?;
        // Finding a best move is a small search, and enough of them pay for a small atlas.
        let is_small = phase.material.men() < MAX_MEN && phase.method == Method::Syzygy;
        let spend = || if is_small { self.spend(phase) } else { Ok(()) };
        spend()?;
        let (value, found) = self.value(phase, position)?;

        let judgement = self.settle(phase, position, value, precision)?;
        // On the boundary a ply of rounding after the move would change the verdict.
        let exact = precision == Precision::Plies
            || matches!(
                (judgement.verdict, judgement.spare()),
                (Verdict::Win, Some(0)) | (Verdict::BlessedLoss, Some(-1))
            );
        let mate = (value.verdict == Verdict::Win && value.least == 1)
            .then(|| position.legal_moves().into_iter().find(|&step| after(position, step).is_checkmate()));
        let best_move = match mate.flatten().or(found.filter(|_| !(exact && judgement.rounded))) {
            Some(step) => Some(step),
            None => match self.best_move(
                phase,
                position,
                value.verdict,
                if exact { judgement.plies } else { value.least },
                exact,
            ) {
                Err(Stop::Failed(error)) if error.is_unknown() => None,
                best => best?,
            },
        };
        spend()?;
        Ok(Answer { judgement, best_move })
    }

    /// A move that keeps `verdict` at clock 0 and, where that is decided, the depth of `plies`.
    fn best_move(
        &self,
        phase: Phase,
        position: &Chess,
        verdict: Verdict,
        plies: u32,
        exact: bool,
    ) -> Probed<Option<Move>> {
        let mut search = Search::new(self, phase, exact);
        let zeroes = plies <= 1 || plies - 1 == phase.limit.plies();
        if verdict.sign() < 0 {
            let longest = search.quiet_move(position, verdict, plies.saturating_sub(2), false)?;
            return longest.map_or_else(|| self.zeroing_move(position, verdict), |step| Ok(Some(step)));
        }
        if zeroes && let Some(step) = self.zeroing_move(position, verdict)? {
            return Ok(Some(step));
        }
        if verdict == Verdict::Draw {
            for step in position.legal_moves().into_iter().filter(|step| !step.is_zeroing()) {
                if self.verdict_in(phase, &after(position, step))? == Verdict::Draw {
                    return Ok(Some(step));
                }
            }
            return Ok(None);
        }
        // A rounded 1 may be a 2, in which case no move is as quick as the table says.
        let quickest = search.quiet_move(position, verdict, plies - 1, true)?;
        quickest.map_or_else(|| search.quiet_move(position, verdict, plies, true), |step| Ok(Some(step)))
    }

    /// The moves that keep `verdict`, which is the position's; `None` if the tables do not cover them all.
    pub fn keeping(&self, position: &Chess, verdict: Verdict) -> Probed<Option<Vec<Move>>> {
        let keeps = |step: Move| {
            let next = after(position, step);
            // The clock changes no verdict's sign, and most moves are told by that.
            Ok(self.fresh_verdict(&next)?.sign() == -verdict.sign()
                && (verdict == Verdict::Draw || -self.judgement(&next, Precision::Verdict)?.verdict >= verdict))
        };
        let mut moves = Vec::new();
        for step in position.legal_moves() {
            match keeps(step) {
                Err(Stop::Failed(error)) if error.is_unknown() => return Ok(None),
                keeps => moves.extend(keeps?.then_some(step)),
            }
        }
        Ok(Some(moves))
    }

    pub fn moves(&self, position: &Chess, precision: Precision) -> Probed<Vec<RankedMove>> {
        self.phase(position)?;
        let rank = |step| {
            self.judgement(&after(position, step), precision).map(|after| RankedMove {
                step,
                verdict: -after.verdict,
                after,
            })
        };
        let mut moves = position.legal_moves().into_iter().map(rank).collect::<Probed<Vec<_>>>()?;
        moves.sort_by_key(|ranked| {
            let sign = ranked.verdict.sign();
            let mates = ranked.verdict == Verdict::Win && ranked.after.plies == 0;
            (Reverse(ranked.verdict), !mates, sign * i64::from(ranked.plies()), sign * i64::from(ranked.after.plies))
        });
        Ok(moves)
    }
}
