//! Which games to audit, under which rules, and how much of each to keep.

use serde::{Deserialize, Serialize};

use super::audit::Audit;
use crate::chess::rules::{Claims, Date, Laws};

/// How to audit. By default every game is held to the Laws of its own date, and its positions are not kept.
///
/// ```
/// use halfmove::AuditOptions;
///
/// let engine_match = AuditOptions::default().of_player("stockfish").with_automatic_draws().verdicts_only();
/// assert!(engine_match.automatic);
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AuditOptions {
    /// Keep only the games in which a player's name holds this text, whatever its letter case and accents.
    pub player: Option<String>,
    /// Judge as for engines. Threefold repetition and the move limit end the game without a claim, and it is a
    /// finding to leave a win unfinished or to give away a result on time.
    pub automatic: bool,
    /// Write out games that have findings as annotated PGN.
    pub annotate: bool,
    /// Count the moves that keep each judged position's verdict.
    pub count_moves: bool,
    /// The date whose Laws hold, in place of each game's own.
    pub laws: Option<Date>,
    /// Picks the games that keep their [`history`](Audit::history). See [`AuditOptions::keeping_positions_of`].
    #[serde(skip)]
    pub detail: Option<fn(&Audit) -> bool>,
    #[serde(skip)]
    pub(crate) distances: Distances,
    /// Go by the rules alone. Every endgame is then uncovered.
    #[serde(skip)]
    pub(crate) without_tables: bool,
}

/// Where distances are looked up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Distances {
    #[default]
    Everywhere,
    WhereAVerdictHangsOnThem,
}

impl AuditOptions {
    /// Keeps only the games in which a player's name holds `name`.
    pub fn of_player(mut self, name: impl Into<String>) -> AuditOptions {
        self.player = Some(name.into());
        self
    }

    /// Judges as for engines: see [`automatic`](AuditOptions::automatic).
    pub fn with_automatic_draws(mut self) -> AuditOptions {
        self.automatic = true;
        self
    }

    /// Keeps the positions and moves of each game that `is_wanted` picks by its finished audit. They take about
    /// 10 kB a game.
    pub fn keeping_positions_of(mut self, is_wanted: fn(&Audit) -> bool) -> AuditOptions {
        self.detail = Some(is_wanted);
        self
    }

    /// Gathers all that [`tables::moves`](super::tables::moves) shows, and that a game's timeline needs.
    pub fn with_every_move(mut self) -> AuditOptions {
        self.count_moves = true;
        self.distances = Distances::Everywhere;
        self.keeping_positions_of(|audit| !audit.judged.is_empty() || !audit.findings.is_empty())
    }

    /// Leaves out the distances on which no verdict hangs. That is faster, and the findings are the same.
    pub fn verdicts_only(mut self) -> AuditOptions {
        self.distances = Distances::WhereAVerdictHangsOnThem;
        self
    }

    pub(super) fn claims(&self) -> Claims {
        if self.automatic {
            Claims::Automatic
        } else {
            Claims::Needed
        }
    }

    /// The Laws for a game of this date.
    pub(super) fn laws_for(&self, date: Option<Date>) -> Laws {
        match self.laws.or(date) {
            Some(date) => Laws::Of(date),
            None if self.automatic => Laws::TODAY,
            None => Laws::Undated,
        }
    }

    /// How the games are chosen and judged, in words. Empty for the defaults.
    pub(super) fn in_words(&self) -> String {
        let mut parts = Vec::new();
        if let Some(player) = &self.player {
            parts.push(format!("games of {player}"));
        }
        if self.automatic {
            parts.push("automatic draws".into());
        }
        parts.join("; ")
    }
}
