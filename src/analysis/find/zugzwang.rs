//! Placements in which each side does worse on move than off it. Draws by rule count as draws.

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};

use crate::analysis::positions::Zugzwang;
use crate::chess::fen::with_clock;
use crate::chess::rules::Verdict;
use crate::engine::atlas::Verdicts;
use crate::judge::{Precision, Probed, Prober};

/// A kind of reciprocal zugzwang.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum ZugzwangKind {
    /// Any.
    Any,
    /// One side loses on move, and the other only draws.
    HalfPoint,
    /// Whoever is to move loses.
    FullPoint,
    /// One that is none without the limit.
    RuleOnly,
}

impl ZugzwangKind {
    /// The lanes of this kind, given the verdicts with each side to move.
    #[inline(always)]
    pub(super) fn lanes(self, mover: Verdicts, other: Verdicts) -> u64 {
        let mover_suffers = loses_by_moving(mover, other);
        let other_suffers = loses_by_moving(other, mover);
        match self {
            ZugzwangKind::Any => mover_suffers | other_suffers,
            ZugzwangKind::HalfPoint => mover_suffers ^ other_suffers,
            ZugzwangKind::FullPoint => mover_suffers & other_suffers,
            ZugzwangKind::RuleOnly => {
                let mover = mover.in_theory();
                let other = other.in_theory();
                let in_theory = loses_by_moving(mover, other) | loses_by_moving(other, mover);
                (mover_suffers | other_suffers) & !in_theory
            }
        }
    }
}

/// The lanes in which a side loses on move, and would not lose if its opponent were to move.
#[inline(always)]
fn loses_by_moving(side: Verdicts, opponent: Verdicts) -> u64 {
    side.of(Verdict::Loss) & opponent.legal() & !opponent.of(Verdict::Win)
}

/// What kind of zugzwang a position is that is known to be one.
pub(super) fn kind_of(prober: &Prober, position: &Chess) -> Probed<Zugzwang> {
    let swapped = position.clone().swap_turn();
    let swapped = swapped.expect("either side may be to move in a zugzwang");
    let swapped = with_clock(&swapped, position.halfmoves());

    let mover = Verdicts::single(prober.judgement(position, Precision::Verdict)?.verdict);
    let other = Verdicts::single(prober.judgement(&swapped, Precision::Verdict)?.verdict);
    Ok(Zugzwang {
        is_full_point: ZugzwangKind::FullPoint.lanes(mover, other) != 0,
        is_rule_only: ZugzwangKind::RuleOnly.lanes(mover, other) != 0,
    })
}
