//! Six and seven men with no move limit. A WDL file has the verdict, but no file has the distance.

use shakmaty::{Chess, Move, Position};

use super::judgement::{Answer, Judgement, Precision};
use super::prober::{Probed, Prober, Stop};
use crate::chess::fen::with_clock;
use crate::chess::rules::{Verdict, after};

impl Prober<'_> {
    /// The verdict in theory, from the WDL files alone.
    pub(super) fn bare_judgement(&self, position: &Chess) -> Probed<Judgement> {
        let verdict = Prober::new(self.shelf.files_alone())
            .fresh_verdict(position)?
            .in_theory();
        Ok(self.phase(position)?.without_distance(position, verdict))
    }

    /// The best move under the fifty-move rule makes progress under none. Without a DTZ file, any
    /// that keeps the verdict.
    pub(super) fn bare_answer(&self, position: &Chess) -> Probed<Answer> {
        let judgement = self.bare_judgement(position)?;
        let files = Prober::new(self.shelf.files_alone());
        let best_move = match files.answer(&with_clock(position, 0), Precision::Verdict) {
            Err(Stop::Failed(error)) if error.is_unknown() => files.any_keeping_move(position, judgement.verdict),
            answer => answer?.best_move,
        };
        Ok(Answer { judgement, best_move })
    }

    /// Mate comes first, and then a capture or pawn move.
    fn any_keeping_move(&self, position: &Chess, verdict: Verdict) -> Option<Move> {
        let mut moves = position.legal_moves();
        moves.sort_by_key(|&mv| (!after(position, mv).is_checkmate(), !mv.is_zeroing()));
        let keeps = |&mv: &Move| {
            let theirs = self.fresh_verdict(&after(position, mv));
            theirs.is_ok_and(|theirs| -theirs.in_theory() == verdict)
        };
        moves.into_iter().find(keeps)
    }
}
