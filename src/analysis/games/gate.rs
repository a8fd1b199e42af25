//! A check on a collection of games, such as an engine's CI job makes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::audit::Audit;
use super::collection::Collection;
use super::finding::FindingKind;
use crate::chess::material::Material;
use crate::engine::plan::UNASKED_MEN;

/// The kinds of finding that fail a check. A check that could not be made fails too.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Gate {
    kinds: BTreeSet<FindingKind>,
}

/// Why a game fails a [`Gate`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GateFailure {
    /// Where in the game.
    pub ply: usize,
    /// `None` if the game could not be judged.
    pub kind: Option<FindingKind>,
    /// What happened.
    pub detail: String,
}

impl Gate {
    /// A gate that these kinds of finding fail.
    pub fn on(kinds: impl IntoIterator<Item = FindingKind>) -> Gate {
        let kinds = kinds.into_iter().collect();
        Gate { kinds }
    }

    /// Every reason for which this game fails.
    pub fn failures(&self, audit: &Audit) -> Vec<GateFailure> {
        let mut failures = Vec::new();
        for finding in &audit.findings {
            if self.kinds.contains(&finding.kind) {
                failures.push(GateFailure {
                    ply: finding.ply,
                    kind: Some(finding.kind),
                    detail: finding.detail.clone(),
                });
            }
        }
        if audit.unjudged_adjudication && self.kinds.iter().any(|kind| kind.judges_the_result()) {
            failures.push(GateFailure {
                ply: audit.plies,
                kind: None,
                detail: "the game was adjudicated in a position that the tables do not cover".into(),
            });
        }
        if let Some(kind) = audit.unjudged_ending.filter(|kind| self.kinds.contains(kind)) {
            let how = if kind == FindingKind::TimeForfeit {
                "ended on time"
            } else {
                "was left unplayed"
            };
            failures.push(GateFailure {
                ply: audit.plies,
                kind: None,
                detail: format!("the game {how} in a position that the tables do not cover"),
            });
        }
        failures
    }

    /// The endgames of up to five men in which the gate could not look, for want of tables. Any of them fails it.
    pub fn blind_spots(&self, collection: &Collection) -> BTreeSet<Material> {
        if !self.kinds.iter().any(|kind| kind.needs_tables()) {
            return BTreeSet::new();
        }
        let missing = collection.missing.keys().copied();
        missing.filter(|material| material.men() <= UNASKED_MEN).collect()
    }
}
