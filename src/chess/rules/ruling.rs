//! Whether a claim that is made holds, and why.

use serde::Serialize;
use shakmaty::{Chess, Move, Position};

use super::{Claim, ClaimRule, History, Innovation, Laws, Limit, TimeControl, numbered};
use crate::words::list;

/// A claim, set against the game.
#[derive(Debug, Clone, Serialize)]
pub struct Ruling {
    /// What was claimed.
    pub claim: Claim,
    /// Whether the game is drawn.
    pub valid: bool,
    /// The plies at which the position stood, the claimed one included.
    pub stood: Vec<usize>,
    /// The game, with the declared move if there is one.
    pub played: History,
    look_alikes: Vec<LookAlike>,
    limit: Limit,
}

/// An earlier position with the same men on the same squares, which yet is not the same.
#[derive(Debug, Clone, Copy, Serialize)]
struct LookAlike {
    ply: usize,
    /// How it differs, as part of a sentence.
    difference: &'static str,
}

fn difference(earlier: &Chess, claimed: &Chess) -> &'static str {
    if earlier.turn() != claimed.turn() {
        "the side to move was different"
    } else if earlier.castles().castling_rights() != claimed.castles().castling_rights() {
        "the castling rights were different"
    } else {
        "an en passant capture was possible"
    }
}

impl Claim {
    /// The ruling on this claim, made in the last position of `history`.
    pub fn rule_on(self, history: &History, limit: Limit) -> Ruling {
        let mut played = history.clone();
        if let Some(mv) = self.declared {
            played.play(mv);
        }
        let claimed = played.last();

        let mut stood: Vec<_> = played.occurrences(played.plies()).collect();
        stood.reverse();
        let mut look_alikes = Vec::new();
        for (ply, earlier) in played.positions().iter().enumerate() {
            if earlier.board() == claimed.board() && !stood.contains(&ply) {
                let difference = difference(earlier, claimed);
                look_alikes.push(LookAlike { ply, difference });
            }
        }

        Ruling {
            claim: self,
            valid: self.is_valid(history, history.plies(), limit),
            stood,
            played,
            look_alikes,
            limit,
        }
    }

    /// The ruling on a claim that names no rule: under one that makes it valid, or else the one that was likely meant.
    pub fn rule_on_either(history: &History, declared: Option<Move>, limit: Limit) -> Ruling {
        let under = |rule| Claim { rule, declared }.rule_on(history, limit);
        let by_repetition = under(ClaimRule::Threefold);
        if by_repetition.valid {
            return by_repetition;
        }

        let by_moves = under(ClaimRule::FiftyMoves);
        let was_seen_before = by_repetition.stood.len() + by_repetition.look_alikes.len() > 1;
        let clock_is_high = history.last().halfmoves() >= limit.plies() / 2;
        let moves_were_meant = history.plies() == 0 || (clock_is_high && !was_seen_before);
        if by_moves.valid || moves_were_meant {
            by_moves
        } else {
            by_repetition
        }
    }
}

impl Ruling {
    /// The position that the claim rests on.
    pub fn position(&self) -> &Chess {
        self.played.last()
    }

    /// The rule, as a sentence names it.
    pub fn ground(&self) -> String {
        match self.claim.rule {
            ClaimRule::Threefold => "threefold repetition".into(),
            ClaimRule::FiftyMoves => self.limit.rule_name(),
        }
    }

    /// What a wrong claim costs, if the game is not over.
    pub fn penalty(&self, control: Option<TimeControl>, laws: Laws) -> String {
        let who = if laws.have(Innovation::PresentEdition) {
            "The opponent"
        } else {
            "Under today's Laws the opponent"
        };
        let mut penalty = format!("{who} gets {}, and play goes on.", TimeControl::penalty(control));
        if self.claim.declared.is_some() {
            penalty += " The declared move must be played.";
        }
        penalty
    }

    /// Why the claim is valid, or wrong.
    pub fn reason(&self) -> String {
        match self.claim.rule {
            ClaimRule::Threefold => self.reason_by_repetition(),
            ClaimRule::FiftyMoves => self.reason_by_clock(),
        }
    }

    fn reason_by_clock(&self) -> String {
        if self.limit == Limit::None {
            return "There is no move limit to claim under.".into();
        }
        let clock = self.position().halfmoves();
        let needed = self.limit.plies();
        let when = match self.claim.declared {
            Some(_) => format!(" {}", self.moment(self.played.plies())),
            None => String::new(),
        };

        if clock >= needed && !self.valid {
            format!("The game is over{when}, so there is nothing to claim.")
        } else {
            format!("The clock stands at {clock} plies without a capture or pawn move{when}; a claim needs {needed}.")
        }
    }

    fn reason_by_repetition(&self) -> String {
        let times = match self.stood.len() {
            1 => "only once".into(),
            2 => "only twice".into(),
            times => format!("{times} times"),
        };
        let moments = list(self.stood.iter().map(|&ply| self.moment(ply)));

        let mut reason = format!("The position stands {times}: {moments}.");
        for &LookAlike { ply, difference } in &self.look_alikes {
            let when = self.moment(ply);
            reason += &format!(" The men stood the same {when}, but {difference} (Article 9.2.3).");
        }
        reason
    }

    /// `at the start`, or `after 24.Nb5`.
    fn moment(&self, ply: usize) -> String {
        if ply == 0 {
            return "at the start".into();
        }
        let position = &self.played.positions()[ply - 1];
        let mv = self.played.moves()[ply - 1];
        format!("after {}", numbered(position, mv))
    }
}
