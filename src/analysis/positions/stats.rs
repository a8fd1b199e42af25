//! What a batch of positions adds up to.

use std::collections::BTreeMap;

use shakmaty::{Chess, Position};

use crate::analysis::survey::Counts;
use crate::chess::material::Material;
use crate::chess::rules::{Cause, Verdict};
use crate::engine::plan::Method;
use crate::judge::Judgement;

/// How many of the positions drawn by rule are kept to be shown.
const EXAMPLES: usize = 12;

#[derive(Clone, Copy)]
pub struct EndgameStats {
    pub counts: Counts,
    pub by_clock: u64,
    pub method: Method,
}

#[derive(Default)]
pub struct BatchStats {
    pub endgames: BTreeMap<Material, EndgameStats>,
    pub unknown: u64,
    /// Decided positions with a distance, by clock, distance, and whether the clock draws them.
    pub points: BTreeMap<(u32, u32, bool), u64>,
    pub examples: Vec<(Chess, Judgement)>,
}

impl BatchStats {
    pub fn add(&mut self, position: &Chess, judgement: &Judgement) {
        let empty = EndgameStats {
            counts: Counts::default(),
            by_clock: 0,
            method: judgement.method,
        };
        let endgame = self
            .endgames
            .entry(Material::of(position.board()).normalized())
            .or_insert(empty);
        endgame.counts[judgement.verdict] += 1;
        endgame.by_clock += u64::from(judgement.cause == Some(Cause::Clock));
        if judgement.verdict != Verdict::Draw && judgement.has_distance && judgement.cause != Some(Cause::Length) {
            *self
                .points
                .entry((judgement.clock.min(1000), judgement.plies, judgement.cause.is_some()))
                .or_default() += 1;
        }
        if judgement.cause.is_some() && self.examples.len() < EXAMPLES {
            self.examples.push((position.clone(), *judgement));
        }
    }

    pub fn total(&self) -> Counts {
        self.endgames.values().fold(Counts::default(), |mut total, endgame| {
            total += endgame.counts;
            total
        })
    }
}
