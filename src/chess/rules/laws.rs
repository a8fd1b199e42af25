//! The draw rules of a game's day. Nothing is held against a player that was not in force.

use std::str::FromStr;

use shakmaty::{Board, Color, Rank};

use super::{Limit, Limits};
use crate::chess::material::Material;
use crate::error::{Error, Result, invalid};

/// A year and a month. An unknown month counts as January, so that no later rule is held against a game.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date(u32, u32);

impl Date {
    pub fn year(self) -> u32 {
        self.0
    }
}

impl FromStr for Date {
    type Err = Error;

    /// Reads `2017.06.21` and its like, or `21.06.2017` for its year alone.
    fn from_str(text: &str) -> Result<Date> {
        let fields: Vec<_> = text.trim().split(['.', '-', '/', ' ']).collect();
        let year = |field: &str| field.parse().ok().filter(|&year| field.len() == 4 && year > 0);
        match (year(fields[0]), year(fields[fields.len() - 1])) {
            (Some(year), _) => Ok(Date(
                year,
                fields.get(1).and_then(|month| month.parse().ok()).unwrap_or(1),
            )),
            (None, Some(year)) => Ok(Date(year, 1)),
            (None, None) => invalid!("write a year or a date, such as 2023 or 2014-07-01"),
        }
    }
}

/// A rule that has not always been there.
#[derive(Debug, Clone, Copy)]
pub enum Innovation {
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
            Innovation::Claims => Date(1929, 1),
            Innovation::DeadPositions => Date(1997, 7),
            Innovation::AutomaticDraws => Date(2014, 7),
            Innovation::ScatteredFivefold => Date(2017, 7),
            Innovation::PresentEdition => Date(2023, 1),
        }
    }
}

/// The Laws under which a game was played.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Laws {
    Of(Date),
    /// Only what every edition of FIDE's Laws agrees on.
    #[default]
    Undated,
}

impl Laws {
    pub const TODAY: Laws = Laws::Of(Date(2023, 1));

    pub fn have(self, rule: Innovation) -> bool {
        match self {
            Laws::Of(date) => date >= rule.since(),
            Laws::Undated => matches!(rule, Innovation::Claims),
        }
    }

    /// The limit for a claim with this board: that of `limits`, or a longer one that FIDE then granted.
    pub fn limit(self, board: &Board, limits: &Limits) -> Limit {
        let material = Material::of(board);
        let is_in = |first: u32, last: u32| match self {
            Laws::Of(date) => (first..=last).contains(&date.0),
            Laws::Undated => true,
        };
        if !self.have(Innovation::Claims) {
            return Limit::None;
        } else if material.men() != 5 || !is_in(1978, 1992) {
            return limits.of(material);
        }
        let on_seventh = |color: Color| (board.by_piece(color.pawn()) & color.relative_rank(Rank::Seventh)).any();
        // A year in which the limit changed has the longer of the two.
        let granted = match material.normalized().to_string().as_str() {
            "KNNvKP" if is_in(1978, 1988) => 100,
            "KRBvKR" if is_in(1984, 1988) => 100,
            "KNNvKP" | "KRBvKR" | "KBBvKN" | "KBBvKQ" | "KNNvKQ" if is_in(1988, 1992) => 75,
            "KQPvKQ" if is_in(1988, 1992) && Color::ALL.into_iter().any(on_seventh) => 75,
            _ => return limits.of(material),
        };
        limits.of(material).max(Limit::moves(granted))
    }
}
