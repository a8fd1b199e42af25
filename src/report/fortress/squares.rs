//! Where each defending man of one position could stand instead.

use halfmove::analysis::fortress::{SafeSquares, Safety, tables};
use halfmove::chess::fen::fen_of;
use halfmove::chess::material::piece_name;
use halfmove::chess::rules::side_name;
use halfmove::error::Result;
use plotters::style::RGBColor;
use shakmaty::{Chess, Color, Position};

use crate::report::board::Paint;
use crate::report::charts::{BoardSheet, Heading, SheetBoard};
use crate::report::text::capitalized;
use crate::report::{Output, Page, board};

pub(crate) fn write_squares(out: &mut Output, men: &[SafeSquares]) -> Result<()> {
    out.table("squares", || tables::squares(men))
}

/// How one kind of square is shown.
struct Style {
    safety: Safety,
    meaning: &'static str,
    sign: &'static str,
    color: RGBColor,
}

const STYLES: [Style; 4] = [
    Style {
        safety: Safety::Safe,
        meaning: "Safe",
        sign: "=",
        color: RGBColor(0x8e, 0xc6, 0xe8),
    },
    Style {
        safety: Safety::TooLong,
        meaning: "Holds: the win is too long",
        sign: "L",
        color: RGBColor(0xe0, 0xa9, 0xc8),
    },
    Style {
        safety: Safety::Clock,
        meaning: "Holds only thanks to the count",
        sign: "C",
        color: RGBColor(0xf3, 0xc5, 0x5c),
    },
    Style {
        safety: Safety::Lost,
        meaning: "Lost",
        sign: "×",
        color: RGBColor(0xdd, 0xdf, 0xe3),
    },
];

fn board_of(position: &Chess, moved: &SafeSquares) -> SheetBoard {
    let colors = STYLES.map(|style| {
        let RGBColor(red, green, blue) = style.color;
        format!("rgb({red},{green},{blue})")
    });
    let mut painted = Vec::new();
    for judged in &moved.squares {
        let style = STYLES.iter().position(|style| style.safety == judged.safety);
        let style = style.expect("each kind of square has a style");
        painted.push(Paint {
            square: judged.square,
            color: &colors[style],
            label: STYLES[style].sign,
        });
    }

    let safe = moved.count(Safety::Safe);
    let by_rule = moved.count(Safety::TooLong) + moved.count(Safety::Clock);
    let lost = moved.count(Safety::Lost);
    SheetBoard {
        drawing: board::drawing(position.board(), Color::White, &painted),
        title: capitalized(format!("{} from {}", piece_name(moved.man), moved.from)),
        note: format!("{safe} safe, {by_rule} held by the rule, {lost} lost"),
    }
}

pub(super) fn add(page: &mut Page, position: &Chess, men: &[SafeSquares]) {
    let legend = STYLES.map(|style| (format!("{} ({})", style.meaning, style.sign), style.color));
    let sheet = BoardSheet {
        heading: Heading {
            title: format!("Where each defending man may stand, {} to move", side_name(men[0].turn)),
            subtitle: fen_of(position),
        },
        legend: legend.into(),
        boards: men.iter().map(|moved| board_of(position, moved)).collect(),
        across: men.len().clamp(2, 3),
    };
    let caption =
        "Each board moves one man to every square and leaves the others in place. Unmarked squares are illegal.";
    page.chapter("Safe squares");
    page.plot("safe-squares", &sheet, caption);
}
