//! The kinds of exercise.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

/// What an exercise asks of the student. A lesson has the themes in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Theme {
    /// Learn a defence and its rule.
    Fortress,
    /// Hold a draw against dangerous tries.
    Hold,
    /// Get into the defence from a move or two away.
    Reach,
    /// Say whether a position is the fortress or its losing twin.
    Twin,
    /// Win against a faulty defence.
    Break,
    /// Last until the draw can be claimed.
    Fiftieth,
    /// Win, perhaps with no move to spare.
    Win,
    /// Leave the opponent in reciprocal zugzwang.
    Zugzwang,
    /// Say whether a claim is valid.
    Claim,
    /// Say whether two positions are the same.
    Same,
}

impl Theme {
    /// The name used in tables.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether the student plays the defender's moves.
    pub(super) fn is_defensive(self) -> bool {
        matches!(self, Theme::Fortress | Theme::Hold | Theme::Reach | Theme::Fiftieth)
    }
}
