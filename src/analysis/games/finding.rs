//! What an audit can find in a game.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, Move};
use strum::VariantArray;

use crate::chess::as_text;
use crate::error::{Error, Result, invalid};
use crate::words::list;

/// A kind of finding.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingKind {
    /// A move turned a win into a draw or a loss.
    WinThrown,
    /// A move turned a draw into a loss.
    DrawThrown,
    /// A move kept the win in theory, but no longer within the clock.
    OutOfClock,
    /// A defender whom the clock would have saved reset it.
    ClockReset,
    /// A player with a won position allowed a claim by repetition.
    RepetitionAllowed,
    /// The eventual loser could have claimed a draw.
    MissedClaim,
    /// Play went on, or a win was scored, after the game was drawn.
    PastAutomaticDraw,
    /// The game was scored as a win, but its last position is drawn by rule.
    WonDespiteRule,
    /// The game was scored as a draw, but its last position is won.
    DrawnWhileWinning,
    /// The result contradicts the board, or an adjudication contradicts the tables.
    WrongResult,
    /// A player resigned, or forfeited otherwise than by a fair loss on time, in a position that is not lost.
    NeedlessLoss,
    /// Only under automatic draws: the last position is won, and the game has no result or no moves.
    WinUnfinished,
    /// Only under automatic draws: a side's flag fell, and that cost it a win or a draw.
    TimeForfeit,
}

impl FindingKind {
    /// Every kind.
    pub const ALL: [FindingKind; 13] = *Self::VARIANTS.first_chunk().expect("there are so many");

    /// The name used in tables, such as `win-thrown`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The kind as a page names it.
    pub fn in_words(self) -> &'static str {
        match self {
            FindingKind::WinThrown => "A move threw away a win",
            FindingKind::DrawThrown => "A move threw away a draw",
            FindingKind::OutOfClock => "A win ran out of time",
            FindingKind::ClockReset => "A defender reset the clock",
            FindingKind::RepetitionAllowed => "A winner allowed a repetition",
            FindingKind::MissedClaim => "A claim was missed",
            FindingKind::PastAutomaticDraw => "Play went on past a draw",
            FindingKind::WonDespiteRule => "Won, though drawn by rule",
            FindingKind::DrawnWhileWinning => "Drawn in a won position",
            FindingKind::WrongResult => "The result is wrong",
            FindingKind::NeedlessLoss => "Lost without need",
            FindingKind::WinUnfinished => "A win was not played out",
            FindingKind::TimeForfeit => "A result was lost on time",
        }
    }

    /// Whether it is found only under [`AuditOptions::automatic`](super::AuditOptions::automatic).
    pub fn is_for_engines(self) -> bool {
        matches!(self, FindingKind::WinUnfinished | FindingKind::TimeForfeit)
    }

    /// Whether it is about a move, whose ply it then has.
    pub fn is_mistake(self) -> bool {
        matches!(
            self,
            FindingKind::WinThrown
                | FindingKind::DrawThrown
                | FindingKind::OutOfClock
                | FindingKind::ClockReset
                | FindingKind::RepetitionAllowed
        )
    }

    /// Whether only the tables can find it.
    pub(super) fn needs_tables(self) -> bool {
        !matches!(
            self,
            FindingKind::MissedClaim | FindingKind::PastAutomaticDraw | FindingKind::WrongResult
        )
    }

    /// Whether it sets the result against the last position.
    pub(super) fn judges_the_result(self) -> bool {
        matches!(
            self,
            FindingKind::WonDespiteRule
                | FindingKind::DrawnWhileWinning
                | FindingKind::WrongResult
                | FindingKind::NeedlessLoss
        )
    }

    /// How much it adds to a game's notability.
    pub(super) fn weight(self) -> u32 {
        match self {
            FindingKind::WonDespiteRule
            | FindingKind::PastAutomaticDraw
            | FindingKind::OutOfClock
            | FindingKind::ClockReset => 8,
            FindingKind::WrongResult => 4,
            FindingKind::WinThrown
            | FindingKind::RepetitionAllowed
            | FindingKind::DrawnWhileWinning
            | FindingKind::NeedlessLoss
            | FindingKind::WinUnfinished
            | FindingKind::TimeForfeit => 3,
            FindingKind::DrawThrown | FindingKind::MissedClaim => 2,
        }
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for FindingKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<FindingKind> {
        let name = text.to_lowercase().replace('_', "-");
        match FindingKind::ALL.into_iter().find(|kind| kind.name() == name) {
            Some(kind) => Ok(kind),
            None => invalid!(
                "`{text}` is not a kind of finding; the kinds are {}",
                list(FindingKind::ALL)
            ),
        }
    }
}

/// Something in a game on which the tables or the draw rules have a word to say.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The ply of the move, or after which the position stood.
    pub ply: usize,
    /// What happened.
    pub kind: FindingKind,
    /// Whom it is about, if it is about one player.
    #[serde(with = "as_text")]
    pub player: Option<Color>,
    /// The move that should have been played, or declared.
    #[serde(with = "as_text")]
    pub better: Option<Move>,
    /// The same in standard notation.
    pub better_san: Option<String>,
    /// For a mistake in a game that is annotated: how play might go on from the better move, which comes first.
    #[serde(with = "as_text")]
    pub better_line: Vec<Move>,
    /// What happened, in a sentence.
    pub detail: String,
}

impl Finding {
    pub(super) fn new(ply: usize, kind: FindingKind, player: Option<Color>, detail: String) -> Finding {
        Finding {
            ply,
            kind,
            player,
            better: None,
            better_san: None,
            better_line: Vec::new(),
            detail,
        }
    }

    /// Adds the move that should have been played or declared in `position`, if there is one.
    pub(super) fn with_better(mut self, position: &Chess, better: Option<Move>) -> Finding {
        self.better = better;
        self.better_san = better.map(|mv| SanPlus::from_move(position.clone(), mv).to_string());
        self
    }

    /// The detail, and for a mistake the better move.
    pub fn in_full(&self) -> String {
        match &self.better_san {
            Some(better) if self.kind.is_mistake() => format!("{} Better: {better}.", self.detail),
            _ => self.detail.clone(),
        }
    }
}
