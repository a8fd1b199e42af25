//! The first ply at which a game meets each draw rule, and when the Laws of its day ended it.

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};

use super::dead::is_dead;
use super::history::SHORTEST_CYCLE;
use super::{History, Innovation, Laws, Limit, Limits, SEVENTY_FIVE_MOVES};
use crate::chess::material::Material;

/// A rule by which a game is drawn, or may be claimed as a draw.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum DrawRule {
    /// Article 9.2.
    Threefold,
    /// Article 9.6.1.
    Fivefold,
    /// Article 9.3.
    FiftyMoves,
    /// Article 9.6.2.
    SeventyFiveMoves,
    /// Article 5.2.2.
    DeadPosition,
}

impl DrawRule {
    /// Every rule.
    pub const ALL: [DrawRule; 5] = [
        DrawRule::Threefold,
        DrawRule::Fivefold,
        DrawRule::FiftyMoves,
        DrawRule::SeventyFiveMoves,
        DrawRule::DeadPosition,
    ];

    /// The name used in tables, such as `fifty-moves`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Whether threefold repetition and the move limit wait for a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Claims {
    /// As the Laws have it.
    Needed,
    /// As in engine tournaments: they end the game at once.
    Automatic,
}

/// The end of a game by a rule that needs no claim. The earlier one is the lesser.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AutomaticDraw {
    pub ply: usize,
    /// The rule, as a sentence names it.
    pub rule: &'static str,
}

/// The first ply at which each draw rule is met.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Events {
    /// The same position for the third time.
    pub threefold: Option<usize>,
    /// The same position for the fifth time.
    pub fivefold: Option<usize>,
    /// The clock at 100.
    pub fifty: Option<usize>,
    /// The clock at 150.
    pub seventy_five: Option<usize>,
    /// No series of legal moves leads to mate.
    pub dead: Option<usize>,
    /// The same position for the second time: no claim by repetition comes sooner.
    pub(crate) twofold: Option<usize>,
    /// The same position on five consecutive alternate moves.
    fivefold_in_a_row: Option<usize>,
}

impl Events {
    /// The first ply at which `rule` is met.
    pub fn ply_of(&self, rule: DrawRule) -> Option<usize> {
        match rule {
            DrawRule::Threefold => self.threefold,
            DrawRule::Fivefold => self.fivefold,
            DrawRule::FiftyMoves => self.fifty,
            DrawRule::SeventyFiveMoves => self.seventy_five,
            DrawRule::DeadPosition => self.dead,
        }
    }

    pub(crate) fn of(history: &History) -> Events {
        let mut events = Events::default();
        for (ply, position) in history.positions().iter().enumerate() {
            if position.halfmoves() as usize >= SHORTEST_CYCLE {
                events.note_repetition(history, ply);
                events.note_clock(position, ply);
            }
        }

        // What is dead stays dead, so only the end of the game needs looking at.
        for (ply, position) in history.positions().iter().enumerate().rev() {
            if !is_dead(position) {
                break;
            }
            events.dead = Some(ply);
        }
        events
    }

    fn note_repetition(&mut self, history: &History, ply: usize) {
        let mut times = 1;
        let mut earliest = ply;
        for then in history.earlier(&history.positions()[ply], ply).take(4) {
            times += 1;
            earliest = then;
        }

        if times >= 2 {
            self.twofold.get_or_insert(ply);
        }
        if times >= 3 {
            self.threefold.get_or_insert(ply);
        }
        if times == 5 {
            self.fivefold.get_or_insert(ply);
            if ply - earliest == 4 * SHORTEST_CYCLE {
                self.fivefold_in_a_row.get_or_insert(ply);
            }
        }
    }

    fn note_clock(&mut self, position: &Chess, ply: usize) {
        let clock = position.halfmoves();
        if self.fifty.is_none() && clock >= Limit::FIFTY.plies() && !position.legal_moves().is_empty() {
            self.fifty = Some(ply);
        }
        if self.seventy_five.is_none() && clock >= SEVENTY_FIVE_MOVES && !position.is_checkmate() {
            self.seventy_five = Some(ply);
        }
    }

    /// When the game was drawn without a claim, if it was.
    pub(crate) fn drawn_without_claim(
        &self,
        history: &History,
        limits: &Limits,
        laws: Laws,
        claims: Claims,
    ) -> Option<AutomaticDraw> {
        let mut draws = Vec::new();
        let mut add = |ply: Option<usize>, rule| {
            if let Some(ply) = ply {
                draws.push(AutomaticDraw { ply, rule });
            }
        };

        if laws.have(Innovation::DeadPositions) {
            add(self.dead, "a dead position (Article 5.2.2)");
        }
        if laws.have(Innovation::AutomaticDraws) {
            add(self.fivefold_under(laws), "fivefold repetition (Article 9.6.1)");
            add(
                self.seventy_five_under(history, limits),
                "seventy-five moves (Article 9.6.2)",
            );
        }
        if claims == Claims::Automatic {
            add(self.threefold, "threefold repetition");
            add(first_at_the_limit(history, limits), "the move limit");
        }
        draws.into_iter().min()
    }

    fn fivefold_under(&self, laws: Laws) -> Option<usize> {
        if laws.have(Innovation::ScatteredFivefold) {
            self.fivefold
        } else {
            self.fivefold_in_a_row
        }
    }

    /// A limit above 75 moves sets that rule aside.
    fn seventy_five_under(&self, history: &History, limits: &Limits) -> Option<usize> {
        self.seventy_five
            .filter(|&ply| limit_in(&history.positions()[ply], limits).ends_the_game_at(SEVENTY_FIVE_MOVES))
    }
}

fn limit_in(position: &Chess, limits: &Limits) -> Limit {
    limits.of(Material::of(position.board()))
}

/// The first ply at which the clock has reached the limit, and the game is not over otherwise.
fn first_at_the_limit(history: &History, limits: &Limits) -> Option<usize> {
    // This spares most positions the counting of their men.
    let least = limits.least().plies();
    history.positions().iter().position(|position| {
        let clock = position.halfmoves();
        clock >= least && clock >= limit_in(position, limits).plies() && !position.legal_moves().is_empty()
    })
}
