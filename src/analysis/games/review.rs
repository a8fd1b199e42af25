//! One game under review: what the searches for findings share, and the search for a missed claim.

use shakmaty::{KnownOutcome, Position};

use super::audit::JudgedPly;
use super::finding::{Finding, FindingKind};
use super::options::AuditOptions;
use super::termination::Termination;
use crate::chess::material::Material;
use crate::chess::rules::{
    AutomaticDraw, Cause, Claim, ClaimRule, Events, History, Innovation, Laws, Limit, Limits, side_name,
};
use crate::judge::Judgement;

pub(super) struct Review<'a> {
    pub history: &'a History,
    pub events: Events,
    pub judged: &'a [JudgedPly],
    pub limits: &'a Limits,
    pub options: &'a AuditOptions,
    pub laws: Laws,
    pub termination: Termination,
    pub automatic_draw: Option<AutomaticDraw>,
    /// `None` for a game that is unfinished, or was not read to its end.
    pub result: Option<KnownOutcome>,
    pub findings: Vec<Finding>,
}

impl Review<'_> {
    /// The claim under `rule` that the player on move had after `ply`.
    pub fn claim(&self, rule: ClaimRule, ply: usize) -> Option<Claim> {
        let position = &self.history.positions()[ply];
        // This is asked of nearly every position, so the cheap test comes first.
        let is_possible = match rule {
            ClaimRule::Threefold => self.events.twofold.is_some_and(|twice| twice < ply),
            ClaimRule::FiftyMoves => position.halfmoves() >= self.limits.least().plies() - 1,
        };
        if !is_possible || !self.laws.have(Innovation::Claims) {
            return None;
        }
        Claim::open(rule, self.history, ply, self.laws.limit(position.board(), self.limits))
    }

    /// The same under either rule.
    pub fn any_claim(&self, ply: usize) -> Option<Claim> {
        ClaimRule::ALL.into_iter().find_map(|rule| self.claim(rule, ply))
    }

    /// Whether the verdicts at `ply` assume the limit that the players had. An undated game is taken to have had it.
    pub fn had_the_limit_at(&self, ply: usize) -> bool {
        let board = self.history.positions()[ply].board();
        self.laws == Laws::Undated || self.laws.limit(board, self.limits) == self.limits.of(Material::of(board))
    }

    /// The last ply at which the game was still on.
    pub fn end(&self) -> usize {
        self.automatic_draw.map_or(self.history.plies(), |draw| draw.ply)
    }

    /// Notes the first claim that the eventual loser had.
    pub fn find_missed_claim(&mut self) {
        let Some(winner) = self.result.and_then(KnownOutcome::winner) else {
            return;
        };
        let loser = !winner;
        let over_at = self.automatic_draw.map_or(self.history.plies() + 1, |draw| draw.ply);

        for (ply, position) in self.history.positions()[..over_at].iter().enumerate() {
            if position.turn() == loser
                && let Some(claim) = self.any_claim(ply)
            {
                let detail = format!(
                    "{} could have claimed a draw {} (Article {}), and lost.",
                    side_name(loser),
                    claim.manner(position),
                    claim.article()
                );
                let finding = Finding::new(ply, FindingKind::MissedClaim, Some(loser), detail);
                self.findings.push(finding.with_better(position, claim.declared));
                return;
            }
        }
    }
}

/// Why a win is drawn by rule, as part of a sentence.
pub(super) fn too_late(judgement: &Judgement) -> String {
    if judgement.cause == Some(Cause::Clock) {
        format!(
            "it needs {} and has {}",
            judgement.plies_in_words(),
            judgement.plies_left()
        )
    } else if judgement.limit == Limit::None {
        "a later phase is too long for its limit".into()
    } else {
        format!("it is too long for {}", judgement.limit.rule_name())
    }
}
