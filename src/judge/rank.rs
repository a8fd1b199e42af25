//! What every legal move is worth, and their order from best to worst.

use std::cmp::Reverse;

use serde::Serialize;
use shakmaty::{Chess, Move, Position};

use super::judgement::{Judgement, Precision};
use super::prober::{Phase, Probed, Prober, Stop};
use crate::chess::as_text;
use crate::chess::rules::{Claim, ClaimRule, Depth, History, Limit, Verdict, after};
use crate::error::Error;

/// A legal move and what it leads to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RankedMove {
    /// The move.
    #[serde(rename = "move", with = "as_text")]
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

    /// Whether declaring the move in `position`, in place of playing it, is a valid claim under the move limit.
    pub fn is_a_claim(&self, position: &Chess) -> bool {
        let claim = Claim {
            rule: ClaimRule::FiftyMoves,
            declared: Some(self.step),
        };
        self.after.plies_left() == 0 && claim.is_valid(&History::new(position.clone()), 0, self.after.limit)
    }

    /// The verdict for a mover who declares the move where that is a valid claim, and plays it elsewhere.
    /// The claim comes before any answer to the move, so it saves a game that playing it would lose.
    pub fn verdict_with_claim(&self, position: &Chess) -> Verdict {
        if self.verdict == Verdict::Loss && self.is_a_claim(position) {
            Verdict::BlessedLoss
        } else {
            self.verdict
        }
    }

    /// Less for the better move: the better verdict, then mate, then the winner's haste or the loser's delay.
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

/// All the legal moves of a position.
struct Ranking {
    /// Best first.
    ranked: Vec<RankedMove>,
    /// Those that lead out of the tables, each with the reason.
    unknown: Vec<(Move, Error)>,
}

/// The mover's verdict for a move from `position` after which the opponent has `theirs`.
fn verdict_of_move(position: &Chess, theirs: Verdict, limit: Limit) -> Verdict {
    // Once seventy-five moves have drawn the game, not even a mate changes that.
    if limit.ends_the_game_at(position.halfmoves()) {
        (-theirs).drawn_by_rule()
    } else {
        -theirs
    }
}

impl Prober<'_> {
    fn ranked(&self, phase: Phase, position: &Chess, mv: Move, precision: Precision) -> Probed<RankedMove> {
        let next = after(position, mv);
        let judgement = if phase.has_distances() {
            self.judgement(&next, precision)?
        } else {
            self.bare_judgement(&next)?
        };
        let plies = match judgement.verdict {
            Verdict::Draw => 0,
            verdict if mv.is_zeroing() => Depth::of_zeroing(verdict).shown(phase.limit),
            _ => judgement.plies + 1,
        };
        Ok(RankedMove {
            step: mv,
            verdict: verdict_of_move(position, judgement.verdict, phase.limit),
            after: judgement,
            plies,
        })
    }

    fn ranking(&self, position: &Chess, precision: Precision) -> Probed<Ranking> {
        let phase = self.phase(position)?;
        let mut ranked = Vec::new();
        let mut unknown = Vec::new();
        for mv in position.legal_moves() {
            match self.ranked(phase, position, mv, precision) {
                Err(Stop::Failed(error)) if error.is_unknown() => unknown.push((mv, error)),
                judged => ranked.push(judged?),
            }
        }
        ranked.sort_by_key(RankedMove::rank);
        Ok(Ranking { ranked, unknown })
    }

    /// Every move, best first. It is an error if one leads out of the tables.
    pub fn moves(&self, position: &Chess, precision: Precision) -> Probed<Vec<RankedMove>> {
        let ranking = self.ranking(position, precision)?;
        match ranking.unknown.into_iter().next() {
            Some((_, error)) => Err(error.into()),
            None => Ok(ranking.ranked),
        }
    }

    /// Every move with its exact plies, best first; then those that lead out of the tables.
    pub fn every_move(&self, position: &Chess) -> Probed<Vec<(Move, Option<RankedMove>)>> {
        let ranking = self.ranking(position, Precision::Plies)?;
        let ranked = ranking.ranked.into_iter().map(|ranked| (ranked.step, Some(ranked)));
        let unknown = ranking.unknown.into_iter().map(|(mv, _)| (mv, None));
        Ok(ranked.chain(unknown).collect())
    }

    /// The moves that keep `verdict`, which is the position's; `None` if the tables do not cover them all.
    /// It needs few distances, and so is far quicker than ranking them.
    pub fn keeping(&self, position: &Chess, verdict: Verdict) -> Probed<Option<Vec<Move>>> {
        if verdict == Verdict::Loss {
            return Ok(Some(position.legal_moves().to_vec()));
        }
        let phase = self.phase(position)?;
        let mut moves = Vec::new();
        for mv in position.legal_moves() {
            match self.keeps(phase, position, mv, verdict) {
                Ok(true) => moves.push(mv),
                Ok(false) => {}
                Err(Stop::Failed(error)) if error.is_unknown() => return Ok(None),
                Err(stop) => return Err(stop),
            }
        }
        Ok(Some(moves))
    }

    fn keeps(&self, phase: Phase, position: &Chess, mv: Move, verdict: Verdict) -> Probed<bool> {
        let next = after(position, mv);
        // The clock changes no verdict's sign, and most moves are told by that.
        if self.fresh_verdict(&next)?.in_theory() != -verdict.in_theory() {
            return Ok(false);
        }
        if verdict == Verdict::Draw || !phase.has_distances() {
            return Ok(true);
        }
        let theirs = self.brief_judgement(&next)?.verdict;
        Ok(verdict_of_move(position, theirs, phase.limit) >= verdict)
    }
}
