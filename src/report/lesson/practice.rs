//! The page of `practise`, and what its script is told.

use askama::Template;
use halfmove::chess::fen::fen_of;
use halfmove::chess::rules::{History, numbered};
use halfmove::teach::lessons::{ClaimAnswer, Exchange, GameEnd, Hint, Practice, Remark};
use serde_json::{Value, json};
use shakmaty::{Color, KnownOutcome, Position};

use super::script;
use crate::report::board;
use crate::report::pgn::Movetext;

#[derive(Template)]
#[template(path = "practice.html")]
struct Page<'a> {
    title: &'a str,
    idea: Option<&'a str>,
    task: String,
    pieces: &'a str,
    board: String,
    /// What the script needs, as JSON.
    data: String,
}

pub(crate) fn page(practice: &Practice, title: &str, idea: Option<&str>) -> String {
    let start = practice.start();
    let limit = practice.limit(start);
    let data = json!({
        "start": script::frame(start, limit),
        // The browser keeps the game under this name, so that another position on the same port does not get it.
        "name": format!("halfmove practise {} as {}, limit {limit}", fen_of(start), practice.student()),
    });
    let page = Page {
        title,
        idea,
        task: practice.task(),
        pieces: &board::PIECES,
        board: board::inline(start.board(), Color::White, &[]),
        data: script::embedded(&data),
    };
    page.to_string()
}

/// The exchange that `game` ends with, and the moves that the student now has.
pub(crate) fn exchange(game: &History, exchange: &Exchange) -> Value {
    let remark = exchange.remark.as_ref();
    let new_plies = usize::from(remark.is_some()) + usize::from(exchange.reply.is_some());
    let first = game.plies() - new_plies;
    let legal: Vec<_> = match exchange.end {
        Some(_) => Vec::new(),
        None => game.last().legal_moves().into_iter().map(script::name).collect(),
    };
    json!({
        "line": script::line(&game.positions()[first], game.moves()[first..].iter().copied()),
        "right": remark.map(|remark| remark.right),
        "say": remark.map(|remark| &remark.comment),
        "end": exchange.end.as_ref().map(|end| &end.text),
        "legal": legal,
        "claim": exchange.can_claim,
    })
}

pub(crate) fn hint(hint: Hint) -> Value {
    json!({ "move": hint.mv.map(script::name), "say": hint.text })
}

pub(crate) fn claim(answer: ClaimAnswer) -> Value {
    match answer {
        ClaimAnswer::Valid(end) => json!({ "valid": true, "say": end.text }),
        ClaimAnswer::Wrong(reason) => json!({ "valid": false, "say": reason }),
    }
}

/// The game, with each mistake marked. `remarks` go with its moves.
pub(crate) fn pgn(
    title: &str,
    student: Color,
    game: &History,
    remarks: &[Option<Remark>],
    end: Option<&GameEnd>,
) -> Value {
    let mut text = Movetext::default();
    for (ply, remark) in remarks.iter().enumerate() {
        let position = &game.positions()[ply];
        text.play(position, game.moves()[ply]);
        if let Some(remark) = remark
            && !remark.right
        {
            let mut comment = remark.comment.clone();
            if let Some(better) = remark.better {
                comment += &format!(" Right was {}.", numbered(position, better));
            }
            text.word("$4");
            text.comment(&[], &comment);
        }
    }

    let mut result = "*";
    if let Some(end) = end {
        text.comment(&[], &end.text);
        result = KnownOutcome::from_winner(end.winner).as_str();
    }
    let player = |side: Color| String::from(if side == student { "Student" } else { "halfmove" });
    let tags = [
        ("Event", title.into()),
        ("White", player(Color::White)),
        ("Black", player(Color::Black)),
    ];
    json!({ "pgn": text.game(&game.positions()[0], &tags, result) })
}
