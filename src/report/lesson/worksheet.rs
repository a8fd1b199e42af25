//! A lesson as one page: the worksheet, to play on screen or print with its key; or the handout, which has no answers.

use askama::Template;
use halfmove::chess::fen::fen_of;
use halfmove::chess::rules::{Limit, side_name};
use halfmove::teach::lessons::{Challenge, Choice, Exercise, Lesson, LineMove, Turn};
use serde_json::{Map, Value, json};
use shakmaty::{Chess, Color, Move, Position};

use super::key::{Paragraph, key};
use super::script;
use crate::report::page::analysis_link;
use crate::report::pgn::line_in_words;
use crate::report::{board, zone};

#[derive(Template)]
#[template(path = "worksheet.html")]
struct Worksheet<'a> {
    title: &'a str,
    /// Where the answers come from. A handout has none.
    basis: Option<&'a str>,
    pieces: &'a str,
    cards: Vec<Card<'a>>,
}

/// One exercise on the page.
struct Card<'a> {
    exercise: &'a Exercise,
    board: String,
    /// What the marks on the board mean, where the rule does not say.
    legend: Option<&'static str>,
    status: String,
    is_question: bool,
    /// The moves that a question is about.
    moves: String,
    key: Vec<Paragraph>,
    link: String,
    /// What the script needs, as JSON.
    data: String,
}

/// `basis` says where the answers come from.
pub(super) fn worksheet(lesson: &Lesson, basis: &str) -> String {
    page(lesson, Some(basis))
}

pub(super) fn handout(lesson: &Lesson) -> String {
    page(lesson, None)
}

fn page(lesson: &Lesson, basis: Option<&str>) -> String {
    let page = Worksheet {
        title: &lesson.title,
        basis,
        pieces: &board::PIECES,
        cards: lesson.exercises.iter().map(card).collect(),
    };
    page.to_string()
}

fn card(exercise: &Exercise) -> Card<'_> {
    let diagram = &exercise.setting.position;
    let drawing = match &exercise.setting.zone {
        Some(zone) => zone::drawing(diagram.board(), Color::White, zone),
        None => board::drawing(diagram.board(), Color::White, &[]),
    };
    let asked_about: Vec<_> = match &exercise.task {
        Challenge::YesOrNo(question) => question.moves.iter().copied().map(LineMove::plain).collect(),
        Challenge::FindTheMove(_) => Vec::new(),
    };
    let has_dots = exercise
        .setting
        .zone
        .as_ref()
        .is_some_and(|zone| zone::has_conditional_squares(diagram.board(), zone));
    Card {
        exercise,
        legend: has_dots.then_some(zone::DOTS),
        board: board::element(diagram.board(), &drawing),
        status: status(diagram, exercise.limit),
        is_question: matches!(exercise.task, Challenge::YesOrNo(_)),
        moves: line_in_words(diagram, &asked_about),
        key: key(exercise),
        link: analysis_link(&fen_of(diagram)),
        data: script::embedded(&script_data(exercise)),
    }
}

/// `White to move · count 36½ of 50`
fn status(position: &Chess, limit: Limit) -> String {
    let turn = side_name(position.turn());
    if limit == Limit::None {
        return format!("{turn} to move");
    }
    let plies = position.halfmoves();
    let half = if plies % 2 == 1 { "½" } else { "" };
    format!("{turn} to move · count {}{half} of {limit}", plies / 2)
}

fn moves_of(line: &[LineMove]) -> impl Iterator<Item = Move> {
    line.iter().map(|played| played.mv)
}

fn script_data(exercise: &Exercise) -> Value {
    let setting = &exercise.setting;
    let diagram = &setting.position;
    let mut data = script::frame(diagram, exercise.limit);
    match &exercise.task {
        Challenge::FindTheMove(tree) => {
            data["lead"] = script::line(diagram, setting.lead_in);
            data["turns"] = tree.turns.iter().map(outcomes).collect();
            data["solution"] = script::line(&setting.posed(), moves_of(&tree.main_line()));
            data["reason"] = json!(tree.ending().text);
        }
        Challenge::YesOrNo(question) => {
            let moves = question.moves.iter().copied().chain(moves_of(&question.line));
            data["solution"] = script::line(diagram, moves);
            data["answer"] = json!(question.answer);
            data["reason"] = json!(question.reason);
        }
    }
    data
}

/// By each move's name, what comes of it.
fn outcomes(turn: &Turn) -> Value {
    let mut outcomes = Map::new();
    for choice in &turn.choices {
        outcomes.insert(script::name(choice.mv), outcome(&turn.position, choice));
    }
    Value::Object(outcomes)
}

/// What is false or absent is left out, to keep the page small.
fn outcome(position: &Chess, choice: &Choice) -> Value {
    let moves = [choice.mv].into_iter().chain(moves_of(&choice.line));
    let mut outcome = json!({ "line": script::line(position, moves), "say": choice.comment });
    if choice.right {
        outcome["right"] = json!(true);
    }
    if choice.is_declared {
        outcome["declared"] = json!(true);
    }
    if let Some(ending) = &choice.ending {
        outcome["end"] = json!(ending.text);
    }
    if let Some(next) = choice.next {
        outcome["next"] = json!(next);
    }
    outcome
}
