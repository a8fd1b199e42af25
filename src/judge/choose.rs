//! One best move, found with as few probes as can be.

use shakmaty::{Chess, Move, Position};

use super::depth::{Evaluation, Settled};
use super::judgement::{Answer, Precision};
use super::prober::{Fate, Phase, Probed, Prober, Stop, Value};
use super::search::{Rounding, Search, quiet_moves};
use crate::chess::rules::{Depth, Verdict, after};

fn mate_in_one(position: &Chess) -> Option<Move> {
    position
        .legal_moves()
        .into_iter()
        .find(|&mv| after(position, mv).is_checkmate())
}

impl Prober<'_> {
    pub fn answer(&self, position: &Chess, precision: Precision) -> Probed<Answer> {
        let phase = self.phase(position)?;
        if !phase.has_distances() {
            return self.bare_answer(position);
        }
        let Evaluation { value, best_move } = self.evaluate(phase, position)?;
        if value.verdict == Verdict::Win
            && value.least == Depth::AT_ONCE
            && let Some(mate) = mate_in_one(position)
        {
            // The mate leaves no doubt, however the file rounds.
            let value = Value::exactly(Verdict::Win, Depth::AT_ONCE);
            let judgement = self.settle(phase, position, value, precision)?.judgement;
            return Ok(Answer {
                judgement,
                best_move: Some(mate),
            });
        }

        let Settled { judgement, depth } = self.settle(phase, position, value, precision)?;
        // On the boundary a ply of rounding after the move would change the verdict.
        let is_on_the_boundary = matches!(
            (judgement.verdict, judgement.spare()),
            (Verdict::Win, Some(0)) | (Verdict::BlessedLoss, Some(-1))
        );
        let must_be_exact = precision == Precision::Plies || is_on_the_boundary;
        if best_move.is_some() && !(must_be_exact && judgement.rounded) {
            return Ok(Answer { judgement, best_move });
        }

        let searched = if must_be_exact {
            self.best_move(phase, position, Value::exactly(value.verdict, depth), Rounding::Settle)
        } else {
            self.best_move(phase, position, value, Rounding::TakeAsItStands)
        };
        let best_move = match searched {
            Err(Stop::Failed(error)) if error.is_unknown() => None,
            searched => searched?,
        };
        Ok(Answer { judgement, best_move })
    }

    /// A move that keeps the value's verdict at clock 0 and, where that is decided, its least depth.
    fn best_move(&self, phase: Phase, position: &Chess, value: Value, rounding: Rounding) -> Probed<Option<Move>> {
        let mut search = Search::new(self, phase, rounding);
        let after_the_move = value.least.previous(phase.limit);
        if value.verdict.loses_in_theory() {
            let too_soon = after_the_move.previous(phase.limit);
            return match search.long_defence(position, too_soon)? {
                Some(mv) => Ok(Some(mv)),
                None => self.zeroing_move(position, value.verdict),
            };
        }
        if value.least.plies <= 1
            && let Some(mv) = self.zeroing_move(position, value.verdict)?
        {
            return Ok(Some(mv));
        }
        if value.verdict == Verdict::Draw {
            return self.quiet_drawing_move(phase, position);
        }
        match search.quick_win(position, after_the_move)? {
            Some(mv) => Ok(Some(mv)),
            // A rounded 1 may be a 2, in which case no move is as quick as the table says.
            None => search.quick_win(position, value.least),
        }
    }

    fn quiet_drawing_move(&self, phase: Phase, position: &Chess) -> Probed<Option<Move>> {
        for mv in quiet_moves(position) {
            if self.verdict_if(phase, &after(position, mv), Fate::Wins)?.is_none() {
                return Ok(Some(mv));
            }
        }
        Ok(None)
    }
}
