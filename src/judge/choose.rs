//! Choosing among moves: one best move cheaply, or all of them ranked.

use std::cmp::Reverse;

use serde::Serialize;
use shakmaty::{Chess, Move, Position};

use super::depth::Search;
use super::prober::{Phase, Probed, Prober, Stop};
use super::{Answer, Judgement, Precision};
use crate::chess::as_text;
use crate::chess::rules::{Claim, ClaimRule, Depth, History, Verdict, after};

/// A legal move and what it leads to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RankedMove {
    /// The move.
    #[serde(with = "as_text")]
    pub step: Move,
    /// The verdict for the mover once it is played.
    pub verdict: Verdict,
    /// The position after it, as the opponent sees it.
    pub after: Judgement,
    plies: u32,
}

impl RankedMove {
    /// The distance or cursed depth of the position before the move, if this move is played.
    pub fn plies(&self) -> u32 {
        self.plies
    }

    /// Whether declaring the move, in place of playing it, is a valid claim under the move limit.
    pub fn is_a_claim(&self, position: &Chess) -> bool {
        let claim = Claim {
            rule: ClaimRule::FiftyMoves,
            declared: Some(self.step),
        };
        self.after.plies_left() == 0 && claim.is_valid(&History::new(position.clone()), 0, self.after.limit)
    }

    /// Less for the better move.
    fn rank(&self) -> impl Ord + use<> {
        let sign = self.verdict.sign();
        (
            Reverse(self.verdict),
            !self.after.is_mate(),
            sign * i64::from(self.plies),
            sign * i64::from(self.after.plies),
        )
    }
}

impl Prober<'_> {
    pub fn answer(&self, position: &Chess, precision: Precision) -> Probed<Answer> {
        let phase = self.phase(position)?;
        if !phase.has_distances {
            return self.bare_answer(position);
        }
        let (value, found) = self.value(phase, position)?;
        let (judgement, depth) = self.settle(phase, position, value, precision)?;
        // On the boundary a ply of rounding after the move would change the verdict.
        let exact = precision == Precision::Plies
            || matches!(
                (judgement.verdict, judgement.spare()),
                (Verdict::Win, Some(0)) | (Verdict::BlessedLoss, Some(-1))
            );
        let mate = (value.verdict == Verdict::Win && value.least == Depth::AT_ONCE).then(|| {
            position
                .legal_moves()
                .into_iter()
                .find(|&mv| after(position, mv).is_checkmate())
        });
        let best_move = match mate.flatten().or(found.filter(|_| !(exact && judgement.rounded))) {
            Some(mv) => Some(mv),
            None => {
                match self.best_move(
                    phase,
                    position,
                    value.verdict,
                    if exact { depth } else { value.least },
                    exact,
                ) {
                    Err(Stop::Failed(error)) if error.is_unknown() => None,
                    best => best?,
                }
            }
        };
        Ok(Answer { judgement, best_move })
    }

    /// A move that keeps `verdict` at clock 0 and, where that is decided, the `depth`.
    fn best_move(
        &self,
        phase: Phase,
        position: &Chess,
        verdict: Verdict,
        depth: Depth,
        exact: bool,
    ) -> Probed<Option<Move>> {
        let mut search = Search::new(self, phase, exact);
        let zeroes = depth.plies <= 1;
        let later = depth.previous(phase.limit);
        if verdict.loses_in_theory() {
            let longest = search.long_defence(position, later.previous(phase.limit))?;
            return longest.map_or_else(|| self.zeroing_move(position, verdict), |mv| Ok(Some(mv)));
        }
        if zeroes && let Some(mv) = self.zeroing_move(position, verdict)? {
            return Ok(Some(mv));
        }
        if verdict == Verdict::Draw {
            for mv in position.legal_moves().into_iter().filter(|mv| !mv.is_zeroing()) {
                if self.verdict_if(phase, &after(position, mv), true)?.is_none() {
                    return Ok(Some(mv));
                }
            }
            return Ok(None);
        }
        // A rounded 1 may be a 2, in which case no move is as quick as the table says.
        search
            .quick_win(position, later)?
            .map_or_else(|| search.quick_win(position, depth), |mv| Ok(Some(mv)))
    }

    /// The moves that keep `verdict`, which is the position's; `None` if the tables do not cover them all.
    pub fn keeping(&self, position: &Chess, verdict: Verdict) -> Probed<Option<Vec<Move>>> {
        if verdict == Verdict::Loss {
            return Ok(Some(position.legal_moves().to_vec()));
        }
        let phase = self.phase(position)?;
        let keeps = |mv: Move| {
            let next = after(position, mv);
            // The clock changes no verdict's sign, and most moves are told by that.
            Ok(self.fresh_verdict(&next)?.in_theory() == -verdict.in_theory()
                && (verdict == Verdict::Draw
                    || !phase.has_distances
                    || -self.brief_judgement(&next)?.verdict >= verdict))
        };
        let mut moves = Vec::new();
        for mv in position.legal_moves() {
            match keeps(mv) {
                Err(Stop::Failed(error)) if error.is_unknown() => return Ok(None),
                keeps => moves.extend(keeps?.then_some(mv)),
            }
        }
        Ok(Some(moves))
    }

    fn ranked(&self, phase: Phase, position: &Chess, mv: Move, precision: Precision) -> Probed<RankedMove> {
        let next = after(position, mv);
        let after = if phase.has_distances {
            self.judgement(&next, precision)
        } else {
            self.bare_judgement(&next)
        }?;
        let plies = match after.verdict {
            Verdict::Draw => 0,
            verdict if mv.is_zeroing() => Depth::of_zeroing(verdict).shown(phase.limit),
            _ => after.plies + 1,
        };
        Ok(RankedMove {
            step: mv,
            verdict: -after.verdict,
            after,
            plies,
        })
    }

    /// Every move with its exact plies, best first; then those that lead out of the tables.
    pub fn every_move(&self, position: &Chess) -> Probed<Vec<(Move, Option<RankedMove>)>> {
        let phase = self.phase(position)?;
        let mut moves = Vec::new();
        let is_over = phase.limit.ends_the_game_at(position.halfmoves());
        for mv in position.legal_moves() {
            match self.ranked(phase, position, mv, Precision::Plies) {
                Err(Stop::Failed(error)) if error.is_unknown() => moves.push((mv, None)),
                ranked => {
                    let ranked = ranked?;
                    // Once the game is drawn, not even a mate changes that.
                    let verdict = if is_over {
                        ranked.verdict.at_clock(u32::MAX, 0, phase.limit)
                    } else {
                        ranked.verdict
                    };
                    moves.push((mv, Some(RankedMove { verdict, ..ranked })));
                }
            }
        }
        moves.sort_by_key(|(_, ranked)| (ranked.is_none(), ranked.as_ref().map(RankedMove::rank)));
        Ok(moves)
    }

    pub fn moves(&self, position: &Chess, precision: Precision) -> Probed<Vec<RankedMove>> {
        let phase = self.phase(position)?;
        let rank = |mv| self.ranked(phase, position, mv, precision);
        let mut moves = position
            .legal_moves()
            .into_iter()
            .map(rank)
            .collect::<Probed<Vec<_>>>()?;
        moves.sort_by_key(RankedMove::rank);
        Ok(moves)
    }
}
