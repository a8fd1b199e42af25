//! Verdicts of 64 positions at once, a bit for each.

use std::ops::Neg;

use bytemuck::{Pod, Zeroable};

use crate::chess::rules::Verdict;

/// A verdict in each lane; lanes with no bit set hold no legal position.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Verdicts {
    /// Won in theory.
    pub wins: u64,
    /// Lost in theory.
    pub losses: u64,
    /// Legal, and not drawn by rule.
    pub firm: u64,
}

impl Verdicts {
    /// One position, in the first lane.
    pub fn single(verdict: Verdict) -> Verdicts {
        Verdicts {
            wins: verdict.wins_in_theory().into(),
            losses: verdict.loses_in_theory().into(),
            firm: (!verdict.is_drawn_by_rule()).into(),
        }
    }

    #[inline(always)]
    pub fn in_theory(self) -> Verdicts {
        Verdicts {
            firm: self.legal(),
            ..self
        }
    }

    #[inline(always)]
    pub fn legal(self) -> u64 {
        self.wins | self.losses | self.firm
    }

    /// The lanes that hold `verdict`.
    #[inline(always)]
    pub fn of(self, verdict: Verdict) -> u64 {
        match verdict {
            Verdict::Win => self.wins & self.firm,
            Verdict::CursedWin => self.wins & !self.firm,
            Verdict::Draw => self.firm & !(self.wins | self.losses),
            Verdict::BlessedLoss => self.losses & !self.firm,
            Verdict::Loss => self.losses & self.firm,
        }
    }

    #[inline(always)]
    pub fn map(self, change: impl Fn(u64) -> u64) -> Verdicts {
        Verdicts {
            wins: change(self.wins),
            losses: change(self.losses),
            firm: change(self.firm),
        }
    }

    #[inline(always)]
    pub fn only(self, lanes: u64) -> Verdicts {
        self.map(|plane| plane & lanes)
    }

    /// The lanes in which both hold the same legal position's verdict.
    #[inline(always)]
    pub fn agree(self, other: Verdicts) -> u64 {
        self.legal() & !((self.wins ^ other.wins) | (self.losses ^ other.losses) | (self.firm ^ other.firm))
    }
}

impl Neg for Verdicts {
    type Output = Verdicts;

    #[inline(always)]
    fn neg(self) -> Verdicts {
        Verdicts {
            wins: self.losses,
            losses: self.wins,
            firm: self.firm,
        }
    }
}

/// Adds `weight` to the counter of each lane that is set.
#[inline(always)]
pub(crate) fn add_lanes(counters: &mut [u32; 64], lanes: u64, weight: u32) {
    if lanes == 0 {
        return;
    }
    // Halves are as wide as the counters, which lets the compiler use vectors.
    let halves = [lanes as u32, (lanes >> 32) as u32];
    for (counters, half) in counters.as_chunks_mut::<32>().0.iter_mut().zip(halves) {
        for (lane, counter) in counters.iter_mut().enumerate() {
            *counter += if half & (1 << lane) != 0 { weight } else { 0 };
        }
    }
}
