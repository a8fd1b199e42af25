//! The rule fortresses of an endgame.

use halfmove::analysis::fortress::Shelter;
use halfmove::analysis::table::Table;
use halfmove::error::Result;
use halfmove::words::joined;
use shakmaty::{Color, Square};

use super::Basis;
use crate::report::page::Diagram;
use crate::report::text::percent;
use crate::report::{Output, Page, TextTable, board};

const SHELTERED: &str = "#e0a9c8";
const SHOWN: usize = 12;

fn pawns(shelter: &Shelter) -> String {
    shelter
        .pawns
        .iter()
        .map(|(square, pawn)| format!("{}{square}", pawn.char()))
        .collect::<Vec<_>>()
        .join(" ")
}

fn place(shelter: &Shelter) -> String {
    let squares: Vec<Square> = shelter.pawns.occupied().into_iter().collect();
    match squares.len() {
        0 => "Anywhere".into(),
        1 => format!("Pawn on {}", squares[0]),
        _ => format!("Pawns on {}", joined(&squares, "and")),
    }
}

/// The safest corner and its share, unless mirror images make all alike.
fn corner(shelter: &Shelter) -> Option<(Square, f64)> {
    shelter
        .corners()
        .first()
        .copied()
        .filter(|_| shelter.pawns.occupied().any())
}

pub(super) fn table(out: &mut Output, shelters: &[Shelter], basis: &Basis) -> Result<()> {
    out.table("shelters", || {
        let squares = |row: &Shelter| {
            row.king_squares()
                .into_iter()
                .map(|square| square.to_string())
                .collect::<Vec<_>>()
                .join(" ")
        };
        let frame = (Table::of(shelters)
            .with("material", |_| basis.material)
            .with("pawns", pawns))
        .with("holds_in_theory", |row| row.all.in_theory())
        .with("holds_with_rule", |row| row.all.with_rule())
        .with("king_squares", squares)
        .with("corner", |row| corner(row).map(|(corner, _)| corner.to_string()))
        .with("corner_saved", |row| corner(row).map(|(_, share)| share));
        basis.added_to(frame)
    })
}

pub(super) const MEANING: &str = "A rule fortress is lost in theory and drawn only by the move limit. The king is sheltered on a square \
    if the limit saves most of the placements that are lost from there. A corner's share counts only those with the attacker's king close.";

pub(super) fn listing(shelters: &[Shelter]) -> TextTable {
    let row = |shelter: &Shelter| {
        [
            place(shelter),
            percent(shelter.all.in_theory()),
            percent(shelter.all.with_rule()),
            shelter.king_squares().count().to_string(),
            corner(shelter).map_or(String::new(), |(corner, share)| {
                format!("{corner} ({} saved)", percent(share))
            }),
        ]
    };
    let names = [
        "rule fortress",
        ">held in theory",
        ">with the rule",
        ">sheltered squares",
        "run to",
    ];
    TextTable::new(names)
        .with_rows(shelters.iter().take(SHOWN).map(row))
        .compact()
}

pub(super) fn add(page: &mut Page, shelters: &[Shelter]) {
    let diagram = |shelter: &Shelter| {
        let safest = corner(shelter).map(|(corner, _)| corner);
        let squares = shelter.king_squares() | safest.into_iter().collect::<shakmaty::Bitboard>();
        let paint = |square| {
            (
                square,
                if shelter.king_squares().contains(square) {
                    SHELTERED
                } else {
                    "none"
                }
                .into(),
                if Some(square) == safest { "★" } else { "" },
            )
        };
        let corners: Vec<_> = shelter
            .corners()
            .iter()
            .filter(|_| safest.is_some())
            .map(|&(corner, share)| format!("{corner} {}", percent(share)))
            .collect();
        let corners = safest.map_or(String::new(), |_| format!(" Corners: {}.", corners.join(", ")));
        Diagram {
            svg: board::inline(
                &shelter.pawns,
                Color::White,
                &squares.into_iter().map(paint).collect::<Vec<_>>(),
            ),
            title: place(shelter),
            caption: format!(
                "The limit saves {} of the lost placements.{corners}",
                percent(shelter.all.saved().unwrap_or(0.0))
            ),
            fen: None,
        }
    };
    page.chapter("Rule fortresses").text(format!(
        "{MEANING} Sheltered squares are pink, and a star marks the corner to run to."
    ));
    page.table(listing(shelters))
        .diagrams(shelters.iter().take(SHOWN).map(diagram));
}
