//! The rule fortresses of an endgame.

use halfmove::analysis::fortress::Shelter;
use halfmove::words::{joined, list};
use shakmaty::{Board, Color, Square};

use crate::report::board::Paint;
use crate::report::page::Diagram;
use crate::report::text::percent;
use crate::report::{Page, TextTable, board};

const SHELTERED: &str = "#e0a9c8";
const SHOWN: usize = 12;

pub(super) const MEANING: &str = "A rule fortress is lost in theory and drawn only by the move limit. \
    The king is sheltered on a square if the limit saves most of the placements that are lost from there. \
    A corner's share counts only those with the attacker's king close.";

/// `Pawn on d4`
fn place(shelter: &Shelter) -> String {
    let squares: Vec<_> = shelter.pawns.iter().map(|&(_, square)| square).collect();
    match squares[..] {
        [] => "Anywhere".into(),
        [only] => format!("Pawn on {only}"),
        _ => format!("Pawns on {}", joined(&squares, "and")),
    }
}

pub(super) fn listing(shelters: &[Shelter]) -> TextTable {
    let row = |shelter: &Shelter| {
        let run_to = match shelter.corners().first() {
            Some(corner) => format!("{} ({} saved)", corner.square, percent(corner.saved)),
            None => String::new(),
        };
        [
            place(shelter),
            percent(shelter.all.in_theory()),
            percent(shelter.all.with_rule()),
            shelter.king_squares().count().to_string(),
            run_to,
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

fn diagram(shelter: &Shelter) -> Diagram {
    let corners = shelter.corners();
    let safest = corners.first().map(|corner| corner.square);
    let sheltered = shelter.king_squares();

    let mut painted = Vec::new();
    for square in Square::ALL {
        let is_safest = Some(square) == safest;
        if sheltered.contains(square) || is_safest {
            let color = if sheltered.contains(square) { SHELTERED } else { "none" };
            let label = if is_safest { "★" } else { "" };
            painted.push(Paint { square, color, label });
        }
    }

    let saved = percent(shelter.all.saved().unwrap_or(0.0));
    let mut caption = format!("The limit saves {saved} of the lost placements.");
    if !corners.is_empty() {
        let shares = corners
            .iter()
            .map(|corner| format!("{} {}", corner.square, percent(corner.saved)));
        caption += &format!(" Corners: {}.", list(shares));
    }

    let pawns: Board = shelter.pawns.iter().map(|&(pawn, square)| (square, pawn)).collect();
    Diagram {
        svg: board::inline(&pawns, Color::White, &painted),
        title: place(shelter),
        caption,
        fen: None,
    }
}

pub(super) fn add(page: &mut Page, shelters: &[Shelter]) {
    page.chapter("Rule fortresses");
    page.text(format!(
        "{MEANING} Sheltered squares are pink, and a star marks the corner to run to."
    ));
    page.table(listing(shelters));
    page.diagrams(shelters.iter().take(SHOWN).map(diagram));
}
