//! Best play to the end of the game.

use serde::Serialize;
use shakmaty::{Chess, Move, Position};

use super::judgement::{Judgement, Precision};
use super::prober::{Probed, Prober};
use crate::chess::as_text;
use crate::chess::material::Material;
use crate::chess::rules::{History, Verdict};

/// A game of best moves. A win in theory is played past any claim: to mate, or until seventy-five moves end the game.
/// A draw is played until it can be claimed.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Line {
    /// The first position.
    #[serde(with = "as_text")]
    pub start: Chess,
    /// Its judgement, with exact plies.
    pub judgement: Judgement,
    /// The moves from there.
    #[serde(with = "as_text")]
    pub moves: Vec<Move>,
    /// The plies of each phase: up to and including a zeroing move or mate.
    pub phases: Vec<usize>,
    /// The first ply after which the clock has reached the limit and the game is not over.
    pub claim_ply: Option<usize>,
}

impl Prober<'_> {
    pub fn line(&self, start: &Chess) -> Probed<Line> {
        let judgement = self.judgement(start, Precision::Plies)?;
        let is_drawn = judgement.verdict == Verdict::Draw;
        let mut history = History::new(start.clone());
        let mut claim_ply = None;
        while !history.last().is_game_over() {
            let position = history.last();
            let answer = self.answer(position, Precision::Plies)?;
            // Moves that only keep the verdict could go round for ever.
            if !answer.judgement.has_distance {
                self.shelf.source.tables().require(Material::of(position.board()))?;
            }
            if answer.judgement.limit.ends_the_game_at(position.halfmoves()) {
                break;
            }
            if answer.judgement.plies_left() == 0 {
                claim_ply.get_or_insert(history.plies());
            }
            if is_drawn && (claim_ply.is_some() || history.occurrences(history.plies()).count() >= 3) {
                break;
            }

            let best = if is_drawn {
                self.move_in_a_draw(&history)?
            } else {
                answer.best_move
            };
            let mv = match best {
                Some(mv) => mv,
                // Ranking every move names the table that is missing.
                None => self.moves(position, Precision::Plies)?[0].step,
            };
            history.play(mv);
        }
        let phases = history.moves().split_inclusive(|mv| mv.is_zeroing());
        Ok(Line {
            start: start.clone(),
            judgement,
            moves: history.moves().to_vec(),
            phases: phases.map(<[Move]>::len).collect(),
            claim_ply,
        })
    }

    /// The defender takes what he is offered, and otherwise both sides keep trying.
    fn move_in_a_draw(&self, history: &History) -> Probed<Option<Move>> {
        let position = history.last();
        let is_defending = position.turn() != Material::of(position.board()).attacker();
        if is_defending && let Some(capture) = self.saving_moves(position)?.into_iter().find(|mv| mv.is_capture()) {
            return Ok(Some(capture));
        }
        self.hardest_try(history)
    }
}
