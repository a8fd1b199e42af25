//! Where each defending man of one position could stand instead.

use shakmaty::{Chess, Color, Position};

use crate::{
    Cause, Judgement, Result, Verdict,
    fen::fen_of,
    fortress::SafeSquares,
    material::piece_name,
    report::{
        Frame, Output, Page, board,
        charts::{BoardSheet, Heading},
        text::capitalized,
    },
    rules::side_name,
};

/// What a square is to the defender: its name in tables, its sign, and its colour.
const SAFETY: [(&str, &str, (u8, u8, u8)); 4] = [
    ("safe", "=", (0x8e, 0xc6, 0xe8)),
    ("too-long", "L", (0xe0, 0xa9, 0xc8)),
    ("clock", "C", (0xf3, 0xc5, 0x5c)),
    ("lost", "×", (0xdd, 0xdf, 0xe3)),
];

fn safety(man: &SafeSquares, judgement: &Judgement) -> usize {
    match (if man.turn == man.man.color { -judgement.verdict } else { judgement.verdict }, judgement.cause) {
        (Verdict::Win, _) => 3,
        (Verdict::CursedWin, Some(Cause::Clock)) => 2,
        (Verdict::CursedWin, _) => 1,
        _ => 0,
    }
}

pub(super) fn table(out: &mut Output, men: &[SafeSquares]) -> Result<()> {
    let all: Vec<_> = men.iter().flat_map(|man| man.squares.iter().map(move |square| (man, square))).collect();
    out.table("squares", || {
        (Frame::of(&all)
            .with("piece", |row| row.0.man.char().to_string())
            .with("from", |row| row.0.from.to_string())
            .with("square", |row| row.1.0.to_string()))
        .with("status", |row| SAFETY[safety(row.0, &row.1.1)].0)
        .with("turn", |row| row.0.turn)
        .with("verdict", |row| row.1.1.verdict)
        .with("cause", |row| row.1.1.cause.map(Cause::name))
        .with("dtz", |row| row.1.1.known_dtz())
        .with("limit", |row| row.1.1.limit)
        .with("source", |row| row.1.1.method.name())
        .done()
    })
}

pub(super) fn plot(page: &mut Page, position: &Chess, men: &[SafeSquares]) {
    let tally = |man: &SafeSquares| {
        let count = |kinds: &[usize]| {
            man.squares.iter().filter(|(_, judgement)| kinds.contains(&safety(man, judgement))).count()
        };
        (count(&[0]), count(&[1, 2]), count(&[3]))
    };
    let key = ["Safe", "Holds: the win is too long", "Holds only thanks to the count", "Lost"];
    let boards = men.iter().map(|man| {
        let paint = |(square, judgement): &(_, Judgement)| {
            let (_, sign, (red, green, blue)) = SAFETY[safety(man, judgement)];
            (*square, format!("rgb({red},{green},{blue})"), sign)
        };
        let (safe, by_rule, lost) = tally(man);
        let drawing =
            board::drawing(position.board(), Color::White, &man.squares.iter().map(paint).collect::<Vec<_>>());
        (
            drawing,
            capitalized(format!("{} from {}", piece_name(man.man), man.from)),
            format!("{safe} safe, {by_rule} held by the rule, {lost} lost"),
        )
    });
    let legend: Vec<_> = SAFETY
        .iter()
        .zip(key)
        .map(|(&(_, sign, (red, green, blue)), meaning)| {
            (format!("{meaning} ({sign})"), plotters::style::RGBColor(red, green, blue))
        })
        .collect();
    let heading = Heading {
        title: format!("Where each defending man may stand, {} to move", side_name(men[0].turn)),
        subtitle: fen_of(position),
    };
    page.chapter("Safe squares").plot(
        "safe-squares",
        &BoardSheet { heading, legend, boards: boards.collect(), across: men.len().clamp(2, 3) },
        "Each board moves one man to every square and leaves the others in place. Unmarked squares are illegal.",
    );
}
