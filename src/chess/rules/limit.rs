//! Move limits: fifty, any other, or none, with exceptions for single endgames.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroU16;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::SEVENTY_FIVE_MOVES;
use crate::chess::as_text::serde_as_displayed;
use crate::chess::material::Material;
use crate::error::{Error, Result, invalid};

/// Far above the longest phase of any endgame of seven men.
const MAX_MOVES: u16 = 1000;

/// How many moves may pass without a capture or a pawn move.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Limit {
    /// This many moves by each side.
    Moves(NonZeroU16),
    /// No limit.
    None,
}

impl Limit {
    /// The limit of the Laws of Chess, and of Syzygy files.
    pub const FIFTY: Limit = Limit::moves(50);

    /// A limit of `moves`, or none for 0.
    pub const fn moves(moves: u16) -> Limit {
        match NonZeroU16::new(moves) {
            Some(moves) => Limit::Moves(moves),
            None => Limit::None,
        }
    }

    /// The limit in plies; `u32::MAX` for none.
    pub fn plies(self) -> u32 {
        match self {
            Limit::Moves(moves) => 2 * u32::from(moves.get()),
            Limit::None => u32::MAX,
        }
    }

    /// The limit in moves, unless there is none.
    pub fn in_moves(self) -> Option<u32> {
        match self {
            Limit::Moves(moves) => Some(moves.get().into()),
            Limit::None => None,
        }
    }

    /// Whether the game is drawn at `clock` without a claim (Article 9.6.2), which a limit above 75 sets aside.
    pub(crate) fn ends_the_game_at(self, clock: u32) -> bool {
        (self.plies()..=clock).contains(&SEVENTY_FIVE_MOVES)
    }

    /// The limit as a sentence names it.
    pub fn rule_name(self) -> String {
        match self {
            Limit::FIFTY => "the fifty-move rule".into(),
            Limit::Moves(moves) => format!("a {moves}-move rule"),
            Limit::None => "no move limit".into(),
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::Moves(moves) => moves.fmt(f),
            Limit::None => f.pad("none"),
        }
    }
}

impl FromStr for Limit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Limit> {
        match text.trim().parse() {
            Ok(moves @ 1..=MAX_MOVES) => Ok(Limit::moves(moves)),
            _ if text.trim().eq_ignore_ascii_case("none") => Ok(Limit::None),
            _ => invalid!("`{text}` is not a limit; give moves from 1 to {MAX_MOVES}, or `none`"),
        }
    }
}

/// A general limit, and the endgames that have their own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    general: Limit,
    exceptions: BTreeMap<Material, Limit>,
}

impl Limits {
    /// Gives one endgame, in either colouring, its own limit.
    pub fn except(mut self, material: Material, limit: Limit) -> Limits {
        self.exceptions.insert(material.normalized(), limit);
        self
    }

    /// The limit while `material` is on the board.
    pub fn of(&self, material: Material) -> Limit {
        if self.exceptions.is_empty() {
            return self.general;
        }
        self.exceptions
            .get(&material.normalized())
            .copied()
            .unwrap_or(self.general)
    }

    /// The limit of the endgames that have none of their own.
    pub fn general(&self) -> Limit {
        self.general
    }

    /// `KNNvKP=100,KRBvKR=75`, or nothing.
    pub fn exceptions(&self) -> String {
        self.exceptions
            .iter()
            .map(|(material, limit)| format!("{material}={limit}"))
            .collect::<Vec<_>>()
            .join(",")
    }

    pub(crate) fn least(&self) -> Limit {
        self.exceptions.values().copied().fold(self.general, Limit::min)
    }

    /// Whether some endgame has its own limit.
    pub fn has_exceptions(&self) -> bool {
        !self.exceptions.is_empty()
    }

    /// Whether every phase of play from `material` on has the limit that Syzygy files assume.
    pub(crate) fn are_fifty_from(&self, material: Material) -> bool {
        if self.exceptions.is_empty() {
            return self.general == Limit::FIFTY;
        }
        material
            .reachable()
            .into_iter()
            .all(|phase| self.of(phase) == Limit::FIFTY)
    }
}

impl From<Limit> for Limits {
    fn from(general: Limit) -> Limits {
        Limits {
            general,
            exceptions: BTreeMap::new(),
        }
    }
}

impl Default for Limits {
    fn default() -> Limits {
        Limit::FIFTY.into()
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}{}",
            self.general,
            if self.has_exceptions() { "," } else { "" },
            self.exceptions()
        )
    }
}

serde_as_displayed!(Limit);
