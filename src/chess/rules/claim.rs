//! Claims of a draw (Articles 9.2 and 9.3), and which of them are open.

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position};

use super::{History, Limit, Limits, after, numbered};
use crate::chess::as_text;
use crate::chess::material::Material;

/// A rule under which the player on move may claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ClaimRule {
    /// The same position three times (Article 9.2).
    Threefold,
    /// The move limit (Article 9.3).
    FiftyMoves,
}

impl ClaimRule {
    /// Both rules.
    pub const ALL: [ClaimRule; 2] = [ClaimRule::Threefold, ClaimRule::FiftyMoves];

    /// The name used in tables.
    pub fn name(self) -> &'static str {
        match self {
            ClaimRule::Threefold => "threefold",
            ClaimRule::FiftyMoves => "fifty-moves",
        }
    }
}

/// How the move limit lets the player on move have a draw.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum OpenDraw {
    /// By a claim on the position as it stands.
    OnBoard,
    /// By a claim with a move that he declares.
    Declared,
    /// The seventy-five-move rule has ended the game.
    Automatic,
}

impl OpenDraw {
    /// The draw that the clock of this position allows, if it does.
    pub fn in_position(position: &Chess, limits: &Limits) -> Option<OpenDraw> {
        let limit = limits.of(Material::of(position.board()));
        if !nears_the_limit(position, limit) {
            return None;
        }

        let claim = Claim::open(ClaimRule::FiftyMoves, &History::new(position.clone()), 0, limit)?;
        Some(match claim.declared {
            Some(_) => OpenDraw::Declared,
            None if limit.ends_the_game_at(position.halfmoves()) => OpenDraw::Automatic,
            None => OpenDraw::OnBoard,
        })
    }
}

/// Whether the clock has reached the limit, or would with one more ply.
fn nears_the_limit(position: &Chess, limit: Limit) -> bool {
    position.halfmoves() >= limit.plies() - 1
}

/// A claim on the position on the board, or on a move that the player declares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Claim {
    /// The rule that is invoked.
    pub rule: ClaimRule,
    /// The move that the player names and has not yet made.
    #[serde(with = "as_text")]
    pub declared: Option<Move>,
}

impl Claim {
    /// Its article in the Laws of Chess.
    pub fn article(self) -> &'static str {
        match (self.rule, self.declared) {
            (ClaimRule::Threefold, Some(_)) => "9.2.1",
            (ClaimRule::Threefold, None) => "9.2.2",
            (ClaimRule::FiftyMoves, Some(_)) => "9.3.1",
            (ClaimRule::FiftyMoves, None) => "9.3.2",
        }
    }

    /// Whether the player on move after `ply` would have his draw by this claim.
    pub fn is_valid(self, history: &History, ply: usize, limit: Limit) -> bool {
        let on_board = &history.positions()[ply];
        let (claimed, claimed_ply) = match self.declared {
            Some(mv) => (&after(on_board, mv), ply + 1),
            None => (on_board, ply),
        };
        match self.rule {
            ClaimRule::Threefold => history.earlier(claimed, claimed_ply).take(2).count() == 2,
            ClaimRule::FiftyMoves => claimed.halfmoves() >= limit.plies() && !claimed.legal_moves().is_empty(),
        }
    }

    /// A valid claim under `rule` for the player on move after `ply`; on the board if there is one.
    pub fn open(rule: ClaimRule, history: &History, ply: usize, limit: Limit) -> Option<Claim> {
        let position = &history.positions()[ply];
        let is_near = match rule {
            ClaimRule::Threefold => history.nears_threefold(ply),
            ClaimRule::FiftyMoves => nears_the_limit(position, limit),
        };
        if !is_near {
            return None;
        }

        let on_board = Claim { rule, declared: None };
        if on_board.is_valid(history, ply, limit) {
            return Some(on_board);
        }
        position
            .legal_moves()
            .into_iter()
            .filter(|mv| !mv.is_zeroing())
            .map(|mv| Claim {
                rule,
                declared: Some(mv),
            })
            .find(|claim| claim.is_valid(history, ply, limit))
    }

    /// A valid claim under either rule.
    pub fn any_open(history: &History, ply: usize, limit: Limit) -> Option<Claim> {
        ClaimRule::ALL
            .into_iter()
            .find_map(|rule| Claim::open(rule, history, ply, limit))
    }

    /// `on the board`, or `by declaring 45...Re1`, for a claim made in `position`.
    pub fn manner(self, position: &Chess) -> String {
        match self.declared {
            Some(mv) => format!("by declaring {}", numbered(position, mv)),
            None => "on the board".into(),
        }
    }
}
