//! Where each defending man of one position could stand instead.

use halfmove::analysis::fortress::{SafeSquares, Safety};
use halfmove::analysis::table::Table;
use halfmove::chess::fen::fen_of;
use halfmove::chess::material::piece_name;
use halfmove::chess::rules::{Cause, side_name};
use halfmove::error::Result;
use halfmove::judge::Judgement;
use plotters::style::RGBColor;
use shakmaty::{Chess, Color, Position};

use crate::report::charts::{BoardSheet, Heading};
use crate::report::text::capitalized;
use crate::report::{Output, Page, board};

/// By `Safety`: its meaning, its sign and its colour.
const KEY: [(&str, &str, RGBColor); 4] = [
    ("Safe", "=", RGBColor(0x8e, 0xc6, 0xe8)),
    ("Holds: the win is too long", "L", RGBColor(0xe0, 0xa9, 0xc8)),
    ("Holds only thanks to the count", "C", RGBColor(0xf3, 0xc5, 0x5c)),
    ("Lost", "×", RGBColor(0xdd, 0xdf, 0xe3)),
];

pub(super) fn table(out: &mut Output, men: &[SafeSquares]) -> Result<()> {
    let all: Vec<_> = men
        .iter()
        .flat_map(|man| {
            man.squares
                .iter()
                .map(move |(square, judgement)| (man, square, judgement))
        })
        .collect();
    out.table("squares", || {
        Table::of(&all)
            .with("piece", |(man, ..)| man.man.char().to_string())
            .with("from", |(man, ..)| man.from.to_string())
            .with("square", |(_, square, _)| square.to_string())
            .with("status", |(man, _, judgement)| <&str>::from(man.safety(judgement)))
            .with("turn", |(man, ..)| man.turn)
            .with("verdict", |(.., judgement)| judgement.verdict)
            .with("cause", |(.., judgement)| judgement.cause.map(Cause::name))
            .with("dtz", |(.., judgement)| judgement.known_dtz())
            .with("limit", |(.., judgement)| judgement.limit)
            .with("source", |(.., judgement)| judgement.method.name())
            .done()
    })
}

pub(super) fn plot(page: &mut Page, position: &Chess, men: &[SafeSquares]) {
    let boards = men.iter().map(|man| {
        let paint = |(square, judgement): &(_, Judgement)| {
            let (_, sign, RGBColor(red, green, blue)) = KEY[man.safety(judgement) as usize];
            (*square, format!("rgb({red},{green},{blue})"), sign)
        };
        let safe = man.count(&[Safety::Safe]);
        let by_rule = man.count(&[Safety::TooLong, Safety::Clock]);
        let lost = man.count(&[Safety::Lost]);
        let drawing = board::drawing(
            position.board(),
            Color::White,
            &man.squares.iter().map(paint).collect::<Vec<_>>(),
        );
        (
            drawing,
            capitalized(format!("{} from {}", piece_name(man.man), man.from)),
            format!("{safe} safe, {by_rule} held by the rule, {lost} lost"),
        )
    });
    let legend = KEY
        .map(|(meaning, sign, color)| (format!("{meaning} ({sign})"), color))
        .into();
    let heading = Heading {
        title: format!("Where each defending man may stand, {} to move", side_name(men[0].turn)),
        subtitle: fen_of(position),
    };
    page.chapter("Safe squares").plot(
        "safe-squares",
        &BoardSheet {
            heading,
            legend,
            boards: boards.collect(),
            across: men.len().clamp(2, 3),
        },
        "Each board moves one man to every square and leaves the others in place. Unmarked squares are illegal.",
    );
}
