//! What an audit can find in a game.

use std::fmt;
use std::str::FromStr;

use shakmaty::{Color, Move};
use strum::VariantArray;

use crate::error::{Error, Result, invalid};
use crate::words::list;

/// A kind of finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::VariantArray)]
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
}

impl FindingKind {
    /// Every kind.
    pub const ALL: [FindingKind; 11] = *Self::VARIANTS.first_chunk().expect("there are so many");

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
        }
    }

    /// Whether only the tables can find it.
    pub fn needs_tables(self) -> bool {
        !matches!(
            self,
            FindingKind::MissedClaim | FindingKind::PastAutomaticDraw | FindingKind::WrongResult
        )
    }

    /// Whether it sets the result against the last position.
    pub fn judges_the_result(self) -> bool {
        self >= FindingKind::WonDespiteRule
    }

    /// Whether it is about a move, whose ply it then has.
    pub fn is_mistake(self) -> bool {
        self <= FindingKind::RepetitionAllowed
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
        let kind = FindingKind::ALL
            .into_iter()
            .find(|kind| kind.name() == text.to_lowercase().replace('_', "-"));
        kind.map_or_else(
            || {
                invalid!(
                    "`{text}` is not a kind of finding; the kinds are {}",
                    list(FindingKind::ALL)
                )
            },
            Ok,
        )
    }
}

/// Something in a game on which the tables or the draw rules have a word to say.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Finding {
    /// The ply of the move, or after which the position stood.
    pub ply: usize,
    /// What happened.
    pub kind: FindingKind,
    /// Whom it is about, if it is about one player.
    pub player: Option<Color>,
    /// The move that should have been played, or declared.
    pub better: Option<Move>,
    /// The same in standard notation.
    pub better_san: Option<String>,
    /// For a mistake in a game that is annotated: how play might go on from the better move, which comes first.
    pub better_line: Vec<Move>,
    /// What happened, in a sentence.
    pub detail: String,
}

impl Finding {
    /// The detail, and the better move.
    pub fn in_full(&self) -> String {
        let better = self.better_san.as_ref().filter(|_| self.kind.is_mistake());
        format!(
            "{}{}",
            self.detail,
            better.map_or(String::new(), |san| format!(" Better: {san}."))
        )
    }
}
