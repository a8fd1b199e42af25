//! The page of `practise`, and what its script is told.

use askama::Template;
use halfmove::chess::rules::{History, numbered};
use halfmove::teach::lessons::{Practice, Remark};
use serde_json::{Value, json};
use shakmaty::{Color, Move, Position};

use super::script;
use crate::report::board;
use crate::report::pgn::Movetext;

#[derive(Template)]
#[template(path = "practice.html")]
struct Page<'a> {
    title: &'a str,
    idea: Option<&'a str>,
    task: &'a str,
    pieces: &'a str,
    board: String,
    data: String,
}

pub(crate) fn page(practice: &Practice, title: &str, idea: Option<&str>) -> String {
    let start = &practice.start;
    let board = board::inline(start.board(), Color::White, &[]);
    let data = script::start(start, practice.limit(start));
    Page {
        title,
        idea,
        task: &practice.task,
        pieces: &board::PIECES,
        board,
        data: script::embedded(&data),
    }
    .to_string()
}

/// The game from ply `first` on, with the remark on the student's move, and how it has ended or else the legal moves.
pub(crate) fn outcome(
    history: &History,
    first: usize,
    remark: Option<&Remark>,
    ending: Option<&str>,
    can_claim: bool,
) -> Value {
    let legal = history.last().legal_moves().into_iter().filter(|_| ending.is_none());
    json!({
        "steps": script::steps(&history.positions()[first], history.moves()[first..].iter().copied()),
        "right": remark.map(|remark| remark.right),
        "say": remark.map(|remark| &remark.comment),
        "end": ending,
        "legal": legal.map(script::name).collect::<Vec<_>>(),
        "claim": can_claim,
    })
}

pub(crate) fn hint((mv, say): (Move, String)) -> Value {
    json!({ "move": script::name(mv), "say": say })
}

/// The game, with each mistake marked. `remarks` go with its plies.
pub(crate) fn pgn(
    practice: &Practice,
    title: &str,
    history: &History,
    remarks: &[Option<Remark>],
    ending: Option<(String, &str)>,
) -> String {
    let mut text = Movetext::default();
    for ((position, &mv), remark) in history.positions().iter().zip(history.moves()).zip(remarks) {
        text.play(position, mv);
        if let Some(mistake) = remark.as_ref().filter(|remark| !remark.right) {
            let better = mistake
                .better
                .map(|better| format!("Right was {}.", numbered(position, better)));
            text.word("$4")
                .comment(&[], &format!("{} {}", mistake.comment, better.unwrap_or_default()));
        }
    }
    ending.iter().for_each(|(how, _)| _ = text.comment(&[], how));
    let player = |side| {
        if side == practice.student {
            "Student"
        } else {
            "halfmove"
        }
        .into()
    };
    let tags = [
        ("Event", title.into()),
        ("White", player(Color::White)),
        ("Black", player(Color::Black)),
    ];
    text.game(&practice.start, &tags, ending.map_or("*", |(_, result)| result))
}
