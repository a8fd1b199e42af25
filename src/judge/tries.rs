//! Play in a drawn position, where every drawing move is as good by the tables and few are worth watching.

use shakmaty::{Chess, Move, Position, Role};

use super::judgement::Precision;
use super::prober::{Probed, Prober};
use crate::chess::rules::{History, Verdict, after};
use crate::chess::symmetry::EDGE;

/// What makes a try easy to meet: all replies saving, each rank and file between the kings, a piece gone to the edge.
const ALL_SAVING: usize = 600;
const APART: usize = 50;
const OFFSIDE: usize = 60;

/// What speaks against a drawing move, the weightiest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Drawbacks {
    /// It stalemates, or lets the opponent capture or promote.
    gives_up: bool,
    changes_the_men: bool,
    /// How often the position after it, or after a reply, has stood.
    repetitions: usize,
    ease: usize,
}

fn changes_the_men(mv: Move) -> bool {
    mv.is_capture() || mv.is_promotion()
}

/// The files and ranks from one king to the other.
fn between_the_kings(position: &Chess) -> usize {
    let kings = position.board().kings();
    let (Some(one), Some(other)) = (kings.first(), kings.last()) else {
        return 0;
    };
    (one.file().distance(other.file()) + one.rank().distance(other.rank())) as usize
}

impl Prober<'_> {
    /// Whether the side that has just moved is not lost in theory.
    fn has_held(&self, position: &Chess) -> Probed<bool> {
        Ok(!self.fresh_verdict(position)?.wins_in_theory())
    }

    /// The moves that do not lose in theory.
    pub fn saving_moves(&self, position: &Chess) -> Probed<Vec<Move>> {
        let mut saving = Vec::new();
        for mv in position.legal_moves() {
            if self.has_held(&after(position, mv))? {
                saving.push(mv);
            }
        }
        Ok(saving)
    }

    /// Whether the side to move in this drawn position can take a man and draw.
    fn can_take(&self, position: &Chess) -> Probed<bool> {
        for capture in position.capture_moves() {
            if self.has_held(&after(position, capture))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The same, now or by force with his next move.
    fn can_soon_take(&self, position: &Chess) -> Probed<bool> {
        if self.can_take(position)? {
            return Ok(true);
        }
        for mv in self.saving_moves(position)? {
            if !self.can_keep_his_men(&after(position, mv))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the side to move has a drawing move after which none of his men can be taken.
    fn can_keep_his_men(&self, position: &Chess) -> Probed<bool> {
        for mv in position.legal_moves() {
            let next = after(position, mv);
            if self.has_held(&next)? && !self.can_take(&next)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn drawbacks(&self, history: &History, mv: Move) -> Probed<Drawbacks> {
        let next = after(history.last(), mv);
        let replies = next.legal_moves().len();
        let saving = self.saving_moves(&next)?;
        let times_stood = |position: &Chess| {
            history
                .positions()
                .iter()
                .filter(|earlier| *earlier == position)
                .count()
        };
        let after_replies = saving.iter().map(|&reply| times_stood(&after(&next, reply)));
        let is_offside = mv.role() > Role::Pawn && !next.is_check() && EDGE.contains(mv.to());
        Ok(Drawbacks {
            gives_up: replies == 0 || saving.iter().copied().any(changes_the_men),
            changes_the_men: changes_the_men(mv),
            repetitions: after_replies.fold(times_stood(&next), usize::max),
            ease: ALL_SAVING * saving.len() / replies.max(1)
                + APART * between_the_kings(&next)
                + OFFSIDE * usize::from(is_offside),
        })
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
            let mut drawbacks = self.drawbacks(history, mv)?;
            drawbacks.ease += whim();
            tries.push((drawbacks, mv));
        }
        tries.sort_by(|(one, _), (other, _)| one.cmp(other));
        for (drawbacks, mv) in &tries {
            if !drawbacks.gives_up && !self.can_soon_take(&after(position, *mv))? {
                return Ok(Some(*mv));
            }
        }
        Ok(tries.first().map(|&(_, mv)| mv))
    }
}
