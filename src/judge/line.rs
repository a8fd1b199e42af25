//! Best play to the end of the game.

use serde::Serialize;
use shakmaty::{Chess, Move, Position};

use super::prober::{Probed, Prober};
use super::{Judgement, Precision};
use crate::chess::as_text;
use crate::chess::material::Material;
use crate::chess::rules::{History, Verdict};

/// A game of best moves. A win in theory is played out to mate, past any claim; a draw, until it can be claimed.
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
        let mut line = Line {
            start: start.clone(),
            judgement,
            moves: Vec::new(),
            phases: vec![0],
            claim_ply: None,
        };
        let mut history = History::new(start.clone());
        while !history.last().is_game_over() {
            let position = history.last();
            let answer = self.answer(position, Precision::Plies)?;
            // Moves that only keep the verdict could go round for ever.
            if !answer.judgement.has_distance {
                self.shelf.source.tables().require(Material::of(position.board()))?;
            }
            if position.halfmoves() >= answer.judgement.limit.plies() {
                line.claim_ply.get_or_insert(line.moves.len());
            }
            if judgement.verdict == Verdict::Draw
                && (line.claim_ply.is_some() || history.occurrences(history.plies()).count() >= 3)
            {
                break;
            }
            let best = if judgement.verdict == Verdict::Draw {
                // The defender takes what he is offered, and otherwise both sides keep trying.
                let defends = position.turn() != Material::of(position.board()).attacker();
                let capture = self
                    .saving_moves(position)?
                    .into_iter()
                    .find(|mv| defends && mv.is_capture());
                capture.map_or_else(|| self.hardest_try(&history), |capture| Ok(Some(capture)))?
            } else {
                answer.best_move
            };
            // Ranking every move names the table that is missing, if that is why there is no best move.
            let mv = best.map_or_else(|| self.moves(position, Precision::Plies).map(|moves| moves[0].step), Ok)?;
            history.play(mv);
            line.moves.push(mv);
            *line.phases.last_mut().expect("there is a phase") += 1;
            if mv.is_zeroing() {
                line.phases.push(0);
            }
        }
        line.phases.retain(|&plies| plies > 0);
        Ok(line)
    }
}
