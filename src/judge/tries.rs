//! Play in a drawn position, where every drawing move is as good by the tables and few are worth watching.

use shakmaty::{Chess, Move, Position, Role};

use super::Precision;
use super::prober::{Probed, Prober};
use crate::chess::rules::{History, Verdict, after};
use crate::chess::symmetry::EDGE;

/// How easy a try is: for all replies saving, for each rank and file between the kings, and for a piece gone to the edge.
const ALL_SAVING: usize = 600;
const APART: u32 = 50;
const OFFSIDE: usize = 60;

impl Prober<'_> {
    /// The moves that do not lose, at clock 0.
    pub fn saving_moves(&self, position: &Chess) -> Probed<Vec<Move>> {
        let mut saving = Vec::new();
        for mv in position.legal_moves() {
            saving.extend((!self.fresh_verdict(&after(position, mv))?.wins_in_theory()).then_some(mv));
        }
        Ok(saving)
    }

    /// Whether the opponent, on move in this drawn position, can take a man and draw, now or by force within `moves`.
    fn can_take(&self, position: &Chess, moves: u32) -> Probed<bool> {
        for capture in position.capture_moves() {
            if !self.fresh_verdict(&after(position, capture))?.wins_in_theory() {
                return Ok(true);
            }
        }
        'attempts: for mv in if moves > 0 {
            self.saving_moves(position)?
        } else {
            Vec::new()
        } {
            let next = after(position, mv);
            for reply in next.legal_moves() {
                let then = after(&next, reply);
                if !self.fresh_verdict(&then)?.wins_in_theory() && !self.can_take(&then, moves - 1)? {
                    continue 'attempts;
                }
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// The move that troubles the other side most. In a decided position that is the best one. In a drawn one it keeps
    /// the mover's men and the game going, is new, brings the king, and leaves the smallest share of saving replies.
    pub fn hardest_try(&self, history: &History) -> Probed<Option<Move>> {
        self.varied_try(history, &mut || 0)
    }

    /// The same, where each move counts as `whim` easier.
    pub fn varied_try(&self, history: &History, whim: &mut dyn FnMut() -> usize) -> Probed<Option<Move>> {
        let position = history.last();
        let answer = self.answer(position, Precision::Verdict)?;
        if answer.judgement.verdict != Verdict::Draw {
            return Ok(answer.best_move);
        }
        let mut tries = Vec::new();
        for mv in self.saving_moves(position)? {
            let next = after(position, mv);
            let replies = next.legal_moves().len();
            let saving = self.saving_moves(&next)?;
            let gives_up = replies == 0 || saving.iter().any(|reply| reply.is_capture() || reply.is_promotion());
            let stood = |position: &Chess| {
                history
                    .positions()
                    .iter()
                    .filter(|earlier| *earlier == position)
                    .count()
            };
            let repeats = saving
                .iter()
                .map(|&reply| stood(&after(&next, reply)))
                .fold(stood(&next), usize::max);
            let kings = next.board().kings();
            let apart = kings
                .first()
                .zip(kings.last())
                .map_or(0, |(a, b)| a.file().distance(b.file()) + a.rank().distance(b.rank()));
            let is_offside = mv.role() > Role::Pawn && !next.is_check() && EDGE.contains(mv.to());
            let ease = ALL_SAVING * saving.len() / replies.max(1)
                + (APART * apart) as usize
                + OFFSIDE * usize::from(is_offside)
                + whim();
            tries.push((
                (gives_up, mv.is_capture() || mv.is_promotion(), repeats, ease),
                mv,
                next,
            ));
        }
        tries.sort_by_key(|&(key, ..)| key);
        for (_, mv, next) in tries.iter().filter(|((gives_up, ..), ..)| !gives_up) {
            if !self.can_take(next, 1)? {
                return Ok(Some(*mv));
            }
        }
        Ok(tries.first().map(|&(_, mv, _)| mv))
    }
}
