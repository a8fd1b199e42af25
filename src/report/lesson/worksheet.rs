//! A lesson as one page: the worksheet, to play on screen or print with its key; or the handout, which has no answers.

use askama::Template;
use halfmove::chess::fen::fen_of;
use halfmove::teach::lessons::{Challenge, Choice, Exercise, Lesson, Step, Turn};
use serde_json::{Map, Value, json};
use shakmaty::{Color, Position};

use super::key::key;
use super::script;
use crate::report::page::analysis_link;
use crate::report::pgn::line_in_words;
use crate::report::{board, zone};

struct Card<'a> {
    exercise: &'a Exercise,
    board: String,
    status: String,
    /// The moves that a question is about.
    moves: String,
    is_question: bool,
    key: Vec<(String, String)>,
    link: String,
    /// What the script needs, as JSON.
    data: String,
}

#[derive(Template)]
#[template(path = "worksheet.html")]
struct Worksheet<'a> {
    title: &'a str,
    /// Where the answers come from. A handout has none.
    method: Option<&'a str>,
    pieces: &'a str,
    cards: Vec<Card<'a>>,
}

fn moves_of(line: &[Step]) -> impl Iterator<Item = shakmaty::Move> {
    line.iter().map(|played| played.mv)
}

/// By each move's name, what comes of it.
fn outcomes(turn: &Turn) -> Value {
    let outcome = |choice: &Choice| {
        let steps = script::steps(&turn.position, [choice.mv].into_iter().chain(moves_of(&choice.line)));
        let mut fields = Map::from_iter([("steps".into(), steps), ("say".into(), json!(choice.comment))]);
        fields.extend(choice.right.then(|| ("right".into(), json!(true))));
        fields.extend(choice.ending.as_ref().map(|ending| ("end".into(), json!(ending))));
        fields.extend(choice.next.map(|next| ("next".into(), json!(next))));
        (script::name(choice.mv), Value::from(fields))
    };
    turn.choices.iter().map(outcome).collect::<Map<_, _>>().into()
}

fn card(exercise: &Exercise) -> Card<'_> {
    let setting = &exercise.setting;
    let start = &exercise.setting.position;
    let mut data = script::start(start, exercise.limit);
    let mut moves = String::new();
    match &exercise.task {
        Challenge::FindTheMove(solution) => {
            data["lead"] = script::steps(start, setting.lead_in);
            data["turns"] = solution.turns.iter().map(outcomes).collect();
            data["solution"] = script::steps(&setting.posed(), moves_of(&solution.main_line()));
            data["reason"] = solution.ending().into();
        }
        Challenge::YesOrNo(question) => {
            moves = line_in_words(
                start,
                &question
                    .moves
                    .moves()
                    .iter()
                    .map(|&mv| Step::plain(mv))
                    .collect::<Vec<_>>(),
            );
            data["solution"] = script::steps(
                start,
                question.moves.moves().iter().copied().chain(moves_of(&question.line)),
            );
            data["answer"] = question.answer.into();
            data["reason"] = question.reason.as_str().into();
        }
    }
    let drawing = match &setting.marked {
        Some(fortress) => zone::drawing(start.board(), Color::White, &fortress.zone),
        None => board::drawing(start.board(), Color::White, &[]),
    };
    Card {
        exercise,
        board: board::element(start.board(), &drawing),
        status: script::status(start, exercise.limit),
        moves,
        is_question: matches!(exercise.task, Challenge::YesOrNo(_)),
        key: key(exercise),
        link: analysis_link(&fen_of(start)),
        data: script::embedded(&data),
    }
}

pub(super) fn worksheet(lesson: &Lesson, method: Option<&str>) -> String {
    Worksheet {
        title: &lesson.title,
        method,
        pieces: &board::PIECES,
        cards: lesson.exercises.iter().map(card).collect(),
    }
    .to_string()
}
