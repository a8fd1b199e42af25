//! Placements in which each side does worse on move than off it. Draws by rule count as draws.

use shakmaty::{Chess, Position};

use crate::chess::rules::Verdict;
use crate::engine::atlas::Verdicts;
use crate::judge::{Precision, Probed, Prober};

/// A kind of reciprocal zugzwang.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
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
        let loses =
            |side: Verdicts, swapped: Verdicts| side.of(Verdict::Loss) & swapped.legal() & !swapped.of(Verdict::Win);
        let first = loses(mover, other);
        let second = loses(other, mover);
        match self {
            ZugzwangKind::Any => first | second,
            ZugzwangKind::HalfPoint => first ^ second,
            ZugzwangKind::FullPoint => first & second,
            ZugzwangKind::RuleOnly => {
                let mover = mover.in_theory();
                let other = other.in_theory();
                (first | second) & !(loses(mover, other) | loses(other, mover))
            }
        }
    }
}

/// What kind one zugzwang is.
#[derive(Clone, Copy)]
pub struct Zugzwang {
    pub is_full_point: bool,
    pub is_rule_only: bool,
}

impl Zugzwang {
    pub fn of(prober: &Prober, position: &Chess) -> Probed<Zugzwang> {
        let swapped = position
            .clone()
            .swap_turn()
            .expect("either side may be to move in a zugzwang");
        let swapped = crate::chess::fen::with_clock(&swapped, position.halfmoves());
        let verdict = |position| {
            Probed::Ok(Verdicts::single(
                prober.judgement(position, Precision::Verdict)?.verdict,
            ))
        };
        let mover = verdict(position)?;
        let other = verdict(&swapped)?;
        let is = |kind: ZugzwangKind| kind.lanes(mover, other) != 0;
        Ok(Zugzwang {
            is_full_point: is(ZugzwangKind::FullPoint),
            is_rule_only: is(ZugzwangKind::RuleOnly),
        })
    }
}
