//! What an arbiter decides when a player claims a draw.

use serde::Serialize;
use shakmaty::{Chess, Move, Position};

use super::{
    AutomaticDraw, Claim, ClaimRule, Claims, Events, History, Innovation, Laws, Limits, Ruling, TaggedTimeControl,
    TimeControl, side_name,
};
use crate::chess::material::Material;
use crate::error::{Remedy, Result, invalid, unsettled};

/// Rules on claims of a draw, under today's Laws unless it is given others. It needs no tables.
///
/// ```
/// use halfmove::{Arbiter, Limit, parse_position, shakmaty::san::San};
///
/// let position = parse_position("k7/8/1K6/8/8/8/8/7R b - - 99 120")?;
/// let arbiter = Arbiter::new(Limit::FIFTY);
/// assert!(!arbiter.decide(&position, &[], None, None)?.valid);
///
/// let declared = "Kb8".parse::<San>().unwrap().to_move(&position).unwrap();
/// let decision = arbiter.decide(&position, &[], None, Some(declared))?;
/// assert_eq!((decision.valid, decision.article), (true, "9.3.1"));
/// # Ok::<(), halfmove::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Arbiter {
    limits: Limits,
    laws: Laws,
    time_control: Option<TaggedTimeControl>,
}

/// An arbiter's decision. Its texts are whole sentences.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Decision {
    /// Whether the game is drawn.
    pub valid: bool,
    /// The rule that the claim was held against.
    pub rule: ClaimRule,
    /// Its article in the Laws of Chess.
    pub article: &'static str,
    /// Why the claim is valid, or wrong.
    pub reason: String,
    /// What follows from a wrong claim.
    pub penalty: Option<String>,
    /// Another claim that would be valid, if this one is wrong.
    pub instead: Option<String>,
    /// Who claims, and how.
    pub claimant: String,
    /// What would settle the penalty, if the game's tag leaves it in doubt.
    pub remedy: Option<Remedy>,
    /// The claim, set against the game.
    pub ruling: Ruling,
}

impl Arbiter {
    /// An arbiter for games under these move limits.
    pub fn new(limits: impl Into<Limits>) -> Arbiter {
        Arbiter {
            limits: limits.into(),
            laws: Laws::TODAY,
            time_control: None,
        }
    }

    /// Goes by these Laws. A claim without a date is being made now.
    pub fn with_laws(mut self, laws: Laws) -> Arbiter {
        self.laws = if laws == Laws::Undated { Laws::TODAY } else { laws };
        self
    }

    /// Gives the penalty for this kind of game.
    pub fn with_time_control(self, control: TimeControl) -> Arbiter {
        self.with_tagged_time_control(TaggedTimeControl::Clear(control))
    }

    /// The same by a game's tag. Where its unit is in doubt, the decision says so.
    pub fn with_tagged_time_control(mut self, control: TaggedTimeControl) -> Arbiter {
        self.time_control = Some(control);
        self
    }

    /// Decides a claim by the player who is to move after `moves` from `start`, with the move that he has `declared`,
    /// if any. Without a `rule`, either will do. An illegal move, and a game that is already over, are errors.
    pub fn decide(
        &self,
        start: &Chess,
        moves: &[Move],
        rule: Option<ClaimRule>,
        declared: Option<Move>,
    ) -> Result<Decision> {
        let mut history = History::new(start.clone());
        for &mv in moves {
            check_is_legal(&history, mv)?;
            history.play(mv);
        }
        if let Some(mv) = declared {
            check_is_legal(&history, mv)?;
        }
        self.check_is_open(&history)?;

        let ruling = self.ruling(&history, rule, declared)?;
        let position = history.last();
        let mut decision = Decision {
            valid: ruling.valid,
            rule: ruling.claim.rule,
            article: ruling.claim.article(),
            reason: ruling.reason(),
            penalty: None,
            instead: None,
            claimant: format!(
                "{}'s claim {}",
                side_name(position.turn()),
                ruling.claim.manner(position)
            ),
            remedy: None,
            ruling,
        };
        if !decision.valid {
            self.add_penalty(&mut decision);
            decision.instead = self.valid_claim_in_words(&history);
        }
        Ok(decision)
    }

    /// Refuses where there is nothing to claim.
    pub(crate) fn check_is_open(&self, history: &History) -> Result<()> {
        if let Laws::Of(date) = self.laws
            && !self.laws.have(Innovation::Claims)
        {
            unsettled!(
                Remedy::ChooseLaws,
                "in {} claims went by each event's own rules",
                date.year()
            );
        }

        let position = history.last();
        if position.legal_moves().is_empty() {
            let ending = if position.is_check() { "mate" } else { "stalemate" };
            invalid!("the game is over by {ending}, so there is nothing to claim");
        }
        if let Some(AutomaticDraw { ply, rule }) = self.automatic_draw(history) {
            let when = if history.plies() == 0 {
                String::new()
            } else {
                format!(" after ply {ply}")
            };
            invalid!("the game is over, drawn by {rule}{when}, so there is nothing to claim");
        }
        Ok(())
    }

    fn automatic_draw(&self, history: &History) -> Option<AutomaticDraw> {
        Events::of(history).drawn_without_claim(history, &self.limits, self.laws, Claims::Needed)
    }

    fn ruling(&self, history: &History, rule: Option<ClaimRule>, declared: Option<Move>) -> Result<Ruling> {
        let board = history.last().board();
        let material = Material::of(board);
        let known_limit = self.laws.known_limit(board, &self.limits);
        // A limit that is not known was at least the ordinary one, so a claim before that is wrong all the same.
        let limit = known_limit.unwrap_or(self.limits.of(material));

        let ruling = match rule {
            Some(ClaimRule::Threefold) if history.plies() == 0 => {
                invalid!("a claim by repetition needs the game's moves; give a PGN file")
            }
            Some(rule) => Claim { rule, declared }.rule_on(history, limit),
            None => Claim::rule_on_either(history, declared, limit),
        };
        if ruling.valid && ruling.claim.rule == ClaimRule::FiftyMoves && known_limit.is_none() {
            unsettled!(
                Remedy::ChooseLaws,
                "the Laws of that day let an event grant more moves in {}, so this game's limit is not known",
                material.normalized()
            );
        }
        Ok(ruling)
    }

    fn add_penalty(&self, decision: &mut Decision) {
        let ruling = &decision.ruling;
        let penalty = if ruling.position().legal_moves().is_empty() {
            "The declared move must be played, and it ends the game.".into()
        } else if let Some(draw) = self.automatic_draw(&ruling.played) {
            format!("The declared move must be played, and it draws by {}.", draw.rule)
        } else {
            let mut penalty = ruling.penalty(self.time_control.map(TaggedTimeControl::likely), self.laws);
            if let Some(doubt) = self.time_control.and_then(TaggedTimeControl::doubt) {
                penalty += &format!(" {doubt}");
                decision.remedy = Some(Remedy::GiveTimeControl);
            }
            penalty
        };
        decision.penalty = Some(penalty);
    }

    fn valid_claim_in_words(&self, history: &History) -> Option<String> {
        let position = history.last();
        let limit = self.laws.limit(position.board(), &self.limits);
        let claim = Claim::any_open(history, history.plies(), limit)?;
        let manner = claim.manner(position);
        Some(format!(
            "A claim {manner} would be valid (Article {}).",
            claim.article()
        ))
    }
}

fn check_is_legal(history: &History, mv: Move) -> Result<()> {
    if !history.last().is_legal(mv) {
        invalid!("{mv} is not legal at ply {}", history.plies() + 1);
    }
    Ok(())
}
