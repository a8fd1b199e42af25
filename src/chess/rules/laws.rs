//! The draw rules of a game's day. Nothing is held against a player that was not in force.

use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use shakmaty::{Board, Color, File, Rank, Square};

use super::{Limit, Limits};
use crate::chess::material::Material;
use crate::error::{Error, Result, invalid};

/// A year and a month. An unknown month counts as January, so that no later rule is held against a game.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Date {
    year: u32,
    month: u32,
}

impl Date {
    const fn new(year: u32, month: u32) -> Date {
        Date { year, month }
    }

    /// The year.
    pub fn year(self) -> u32 {
        self.year
    }
}

impl FromStr for Date {
    type Err = Error;

    /// Reads `2017.06.21` and its like, or `21.06.2017` for its year alone.
    fn from_str(text: &str) -> Result<Date> {
        let fields: Vec<_> = text.trim().split(['.', '-', '/', ' ']).collect();
        let as_year = |field: &str| field.parse().ok().filter(|&year| field.len() == 4 && year > 0);

        if let Some(year) = as_year(fields[0]) {
            let month = fields.get(1).and_then(|month| month.parse().ok());
            Ok(Date::new(year, month.unwrap_or(1)))
        } else if let Some(year) = as_year(fields[fields.len() - 1]) {
            Ok(Date::new(year, 1))
        } else {
            invalid!("write a year or a date, such as 2023 or 2014-07-01")
        }
    }
}

/// A rule that has not always been there.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Innovation {
    /// FIDE's first Laws. Before them, claims went by the event.
    Claims,
    /// A dead position is drawn, and so is a loss on time against a side that cannot mate.
    DeadPositions,
    /// Seventy-five moves, and five repetitions in a row.
    AutomaticDraws,
    /// The five repetitions need not follow one another.
    ScatteredFivefold,
    /// Resigning to a side that cannot mate draws; today's penalties and article numbers.
    PresentEdition,
}

impl Innovation {
    fn since(self) -> Date {
        match self {
            Innovation::Claims => Date::new(1929, 1),
            Innovation::DeadPositions => Date::new(1997, 7),
            Innovation::AutomaticDraws => Date::new(2014, 7),
            Innovation::ScatteredFivefold => Date::new(2017, 7),
            Innovation::PresentEdition => Date::new(2023, 1),
        }
    }
}

/// The Laws under which a game was played.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Laws {
    /// Those in force at this date.
    Of(Date),
    /// Only what every edition of FIDE's Laws agrees on.
    #[default]
    Undated,
}

impl Laws {
    /// The edition in force since January 2023.
    pub const TODAY: Laws = Laws::Of(Date::new(2023, 1));

    pub(crate) fn have(self, rule: Innovation) -> bool {
        match self {
            Laws::Of(date) => date >= rule.since(),
            Laws::Undated => matches!(rule, Innovation::Claims),
        }
    }

    /// The limit at which a claim with this board was certainly open: that of `limits`, or a longer one that FIDE
    /// then granted. Where the limit of the day is not known, there is none.
    pub fn limit(self, board: &Board, limits: &Limits) -> Limit {
        self.known_limit(board, limits).unwrap_or(Limit::None)
    }

    /// The limit of the day for this board, if it is known.
    pub(super) fn known_limit(self, board: &Board, limits: &Limits) -> Option<Limit> {
        if !self.have(Innovation::Claims) {
            return None;
        }
        let material = Material::of(board);
        let ordinary = limits.of(material);
        let Some(long_endgame) = LongEndgame::of(board, material) else {
            return Some(ordinary);
        };
        match self {
            Laws::Of(date) if date.year >= FIRST_LISTED_EXCEPTION => {
                Some(ordinary.max(long_endgame.granted(date.year, ordinary)))
            }
            _ => None,
        }
    }
}

/// Before this year the Laws let events grant longer limits of their own choosing.
const FIRST_LISTED_EXCEPTION: u32 = 1978;
/// In these years every long endgame had 75 moves. A year in which a limit changed has the longer of the two.
const YEARS_OF_75_MOVES: RangeInclusive<u32> = 1988..=1992;

/// One of the seven endgames for which FIDE once granted more than fifty moves.
struct LongEndgame {
    /// From when it had 100 moves, if it ever did. That lasted until the years of 75.
    hundred_moves_since: Option<u32>,
}

impl LongEndgame {
    fn of(board: &Board, material: Material) -> Option<LongEndgame> {
        if !matches!(material.men(), 5 | 6) {
            return None;
        }
        let hundred_moves_since = match material.normalized().to_string().as_str() {
            "KNNvKP" => Some(FIRST_LISTED_EXCEPTION),
            "KRPvKBP" if has_pawns_on_a2_and_a3(board) => Some(1982),
            "KRBvKR" => Some(1984),
            "KBBvKN" | "KBBvKQ" | "KNNvKQ" => None,
            "KQPvKQ" if has_pawn_on_seventh(board) => None,
            _ => return None,
        };
        Some(LongEndgame { hundred_moves_since })
    }

    /// The limit that it had in `year`.
    fn granted(&self, year: u32, ordinary: Limit) -> Limit {
        let had_hundred = |since: u32| (since..=*YEARS_OF_75_MOVES.start()).contains(&year);
        if self.hundred_moves_since.is_some_and(had_hundred) {
            Limit::moves(100)
        } else if YEARS_OF_75_MOVES.contains(&year) {
            Limit::moves(75)
        } else {
            ordinary
        }
    }
}

/// Whether the rook's pawn stands on a2 and the bishop's on a3, or they stand on a mirror image of those squares.
fn has_pawns_on_a2_and_a3(board: &Board) -> bool {
    let rook_side = Color::from_white(board.rooks().intersects(board.white()));
    let has_pawn = |color: Color, file: File, rank: Rank| {
        let square = Square::from_coords(file, rook_side.relative_rank(rank));
        board.piece_at(square) == Some(color.pawn())
    };
    [File::A, File::H]
        .into_iter()
        .any(|file| has_pawn(rook_side, file, Rank::Second) && has_pawn(!rook_side, file, Rank::Third))
}

fn has_pawn_on_seventh(board: &Board) -> bool {
    Color::ALL.into_iter().any(|color| {
        board
            .by_piece(color.pawn())
            .intersects(color.relative_rank(Rank::Seventh))
    })
}
