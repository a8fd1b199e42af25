//! What an arbiter decides when a player claims a draw.

use shakmaty::{Chess, Move, Position};

use super::{Claim, ClaimRule, Events, History, Innovation, Laws, Limits, Ruling, TimeControl, side_name};
use crate::error::{Result, invalid};

/// Rules on claims of a draw, under today's Laws. It needs no tables.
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
    pub laws: Laws,
    pub time_control: Option<TimeControl>,
}

/// An arbiter's decision. Its texts are whole sentences.
#[derive(Debug, Clone)]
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
        for (at, &mv) in moves.iter().chain(&declared).enumerate() {
            if !history.last().is_legal(mv) {
                invalid!("{mv} is not legal at ply {}", at + 1);
            } else if at < moves.len() {
                history.play(mv);
            }
        }
        self.check_is_open(&history)?;
        let position = history.last();
        let ply = history.plies();
        let limit = self.laws.limit(position.board(), &self.limits);
        let ruling = match rule {
            Some(ClaimRule::Threefold) if ply == 0 => {
                invalid!("a claim by repetition needs the game's moves; give a PGN file")
            }
            Some(rule) => Claim { rule, declared }.rule_on(&history, limit),
            None => Claim::rule_on_either(&history, declared, limit),
        };
        let open = Claim::any_open(&history, ply, limit).filter(|_| !ruling.valid);
        Ok(Decision {
            valid: ruling.valid,
            rule: ruling.claim.rule,
            article: ruling.claim.article(),
            reason: ruling.reason(),
            penalty: (!ruling.valid).then(|| self.penalty(&ruling)),
            instead: open.map(|claim| {
                format!(
                    "A claim {} would be valid (Article {}).",
                    claim.manner(position),
                    claim.article()
                )
            }),
            claimant: format!(
                "{}'s claim {}",
                side_name(position.turn()),
                ruling.claim.manner(position)
            ),
            ruling,
        })
    }

    fn automatic_draw(&self, history: &History) -> Option<(usize, &'static str)> {
        Events::of(history).automatic_draw(history, &self.limits, self.laws, false)
    }

    /// Refuses where there is nothing to claim.
    pub fn check_is_open(&self, history: &History) -> Result<()> {
        let position = history.last();
        if let (Laws::Of(date), false) = (self.laws, self.laws.have(Innovation::Claims)) {
            invalid!(
                "in {} claims went by each event's own rules; add --laws 2023 for a ruling under today's",
                date.year()
            );
        } else if position.legal_moves().is_empty() {
            invalid!(
                "the game is over by {}, so there is nothing to claim",
                if position.is_check() { "mate" } else { "stalemate" }
            );
        } else if let Some((then, rule)) = self.automatic_draw(history) {
            let when = if history.plies() == 0 {
                String::new()
            } else {
                format!(" after ply {then}")
            };
            invalid!("the game is over, drawn by {rule}{when}, so there is nothing to claim");
        }
        Ok(())
    }

    fn penalty(&self, ruling: &Ruling) -> String {
        match self.automatic_draw(&ruling.played) {
            _ if ruling.position().legal_moves().is_empty() => {
                "The declared move must be played, and it ends the game.".into()
            }
            Some((_, rule)) => format!("The declared move must be played, and it draws by {rule}."),
            None => ruling.penalty(self.time_control, self.laws),
        }
    }
}
