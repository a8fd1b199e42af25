//! The practice page, and the questions that its script asks.

use halfmove::chess::rules::History;
use halfmove::error::{Error, Result};
use halfmove::teach::lessons::{ClaimAnswer, Practice};
use serde::Deserialize;
use serde_json::Value;
use shakmaty::Position;

use super::http::{Request, Response, Status};
use crate::cli::advice::explained;
use crate::report::lesson::practice as report;

pub(super) struct Site {
    practice: Practice,
    title: String,
    page: String,
}

#[derive(Clone, Copy)]
enum Question {
    Move,
    Hint,
    Claim,
    Pgn,
}

/// The body of every question.
#[derive(Deserialize)]
struct GameSoFar {
    moves: Vec<String>,
    #[serde(default)]
    seed: u64,
    /// Whether the student has claimed the draw.
    #[serde(default)]
    claimed: bool,
}

impl Site {
    pub fn new(practice: Practice, title: String, idea: Option<&str>) -> Site {
        let page = report::page(&practice, &title, idea);
        Site { practice, title, page }
    }

    pub fn respond(&self, request: &Request) -> Response {
        let question = match (request.method.as_str(), request.path.as_str()) {
            ("GET" | "HEAD", "/") => return Response::html(self.page.clone()),
            ("POST", "/move") => Question::Move,
            ("POST", "/hint") => Question::Hint,
            ("POST", "/claim") => Question::Claim,
            ("POST", "/pgn") => Question::Pgn,
            _ => return Response::refusal(Status::NotFound, "There is no such page."),
        };
        match self.answer(question, &request.body) {
            Ok(answer) => Response::json(&answer),
            Err(error) => Response::refusal(Status::BadRequest, explained(&error)),
        }
    }

    fn answer(&self, question: Question, body: &[u8]) -> Result<Value> {
        let so_far: GameSoFar = serde_json::from_slice(body).map_err(|error| Error::Invalid(error.to_string()))?;
        let mut game = self.practice.replay(&so_far.moves)?;
        match question {
            Question::Move => {
                let exchange = self.practice.respond(&mut game, so_far.seed)?;
                Ok(report::exchange(&game, &exchange))
            }
            Question::Hint => Ok(self.practice.hint(&game)?.map_or(Value::Null, report::hint)),
            Question::Claim => Ok(report::claim(self.practice.claim(&game))),
            Question::Pgn => self.pgn(&game, &so_far),
        }
    }

    fn pgn(&self, game: &History, so_far: &GameSoFar) -> Result<Value> {
        let student = self.practice.student();
        // Play stops with the opponent to move only where he claims.
        let was_claimed = so_far.claimed || game.last().turn() != student;
        let mut end = self.practice.end(game);
        if end.is_none()
            && was_claimed
            && let ClaimAnswer::Valid(by_claim) = self.practice.claim(game)
        {
            end = Some(by_claim);
        }
        let remarks = self.practice.remarks(game)?;
        Ok(report::pgn(&self.title, student, game, &remarks, end.as_ref()))
    }
}
