//! What all the rows of a run add up to. It does not grow with their number.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};

use super::answered::{Answered, Batch};
use crate::analysis::survey::Counts;
use crate::chess::material::Material;
use crate::chess::rules::{Cause, Limits, Verdict};
use crate::engine::plan::Method;
use crate::error::Error;
use crate::judge::Judgement;

/// So many of each kind of row are kept to be shown.
const MOST_LISTED: usize = 50;
/// A higher clock makes a point at this one.
const HIGHEST_CLOCK: u32 = 1000;

/// What all the rows so far add up to.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The limits in force.
    pub limits: Limits,
    /// The rows that have a verdict.
    pub answered: Listed<Answered>,
    /// Those of them that the rule draws.
    pub drawn_by_rule: Listed<Answered>,
    /// The rows that have a legal position, but no verdict.
    pub unanswered: Listed<Answered>,
    /// The rows that have no legal position.
    pub unreadable: Listed<Answered>,
    /// The rows that failed their check.
    pub mismatched: Listed<Answered>,
    /// The [faults](Batch::faults) of all batches.
    pub faults: Listed<Error>,
    /// The verdicts in each endgame, under its Syzygy name.
    pub endgames: BTreeMap<Material, EndgameSummary>,
    /// Every pair of clock and distance among the decided positions.
    pub points: BTreeSet<Point>,
    /// The endgames of the positions that lack a table file.
    pub lacking_tables: BTreeSet<Material>,
    /// The endgames that are solved only on request, and how many positions wait for each.
    pub unsolved: BTreeMap<Material, u64>,
}

/// How many there are of something, and the first fifty.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listed<T> {
    /// All of them.
    pub count: u64,
    /// In the order of the input.
    pub first: Vec<T>,
}

impl<T> Default for Listed<T> {
    fn default() -> Listed<T> {
        Listed {
            count: 0,
            first: Vec::new(),
        }
    }
}

impl<T: Clone> Listed<T> {
    fn add(&mut self, item: &T) {
        self.count += 1;
        if self.first.len() < MOST_LISTED {
            self.first.push(item.clone());
        }
    }
}

/// The positions of one endgame.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EndgameSummary {
    /// By verdict, for the side to move.
    pub counts: Counts,
    /// Those that are drawn by rule only because of their clock.
    pub by_clock: u64,
    /// Where the verdicts come from.
    pub method: Method,
}

/// A clock and a distance that some decided position has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Point {
    /// In plies.
    pub clock: u32,
    /// The distance to zeroing.
    pub plies: u32,
    /// Whether the clock draws the position.
    pub is_late: bool,
}

impl Summary {
    pub(crate) fn under(limits: &Limits) -> Summary {
        Summary {
            limits: limits.clone(),
            ..Summary::default()
        }
    }

    /// All rows, with a verdict or without.
    pub fn rows(&self) -> u64 {
        self.answered.count + self.unanswered.count + self.unreadable.count
    }

    /// The verdicts in all endgames together.
    pub fn total(&self) -> Counts {
        let mut total = Counts::default();
        for endgame in self.endgames.values() {
            total += endgame.counts;
        }
        total
    }

    pub(crate) fn add(&mut self, batch: &Batch) {
        for fault in &batch.faults {
            self.faults.add(fault);
        }
        for row in &batch.rows {
            match (row.position(), &row.answer) {
                (Some(position), Ok(answer)) => self.add_answered(row, position, &answer.judgement),
                (Some(position), Err(error)) => self.add_unanswered(row, position, error),
                (None, _) => self.unreadable.add(row),
            }
            if !row.mismatches.is_empty() {
                self.mismatched.add(row);
            }
        }
    }

    fn add_answered(&mut self, row: &Answered, position: &Chess, judgement: &Judgement) {
        self.answered.add(row);
        if judgement.cause.is_some() {
            self.drawn_by_rule.add(row);
        }

        let is_late = judgement.cause == Some(Cause::Clock);
        let endgame = self.endgames.entry(endgame_of(position)).or_insert(EndgameSummary {
            counts: Counts::default(),
            by_clock: 0,
            method: judgement.method,
        });
        endgame.counts[judgement.verdict] += 1;
        endgame.by_clock += u64::from(is_late);

        // A cursed depth is no distance.
        if judgement.verdict != Verdict::Draw && judgement.has_distance && judgement.cause != Some(Cause::Length) {
            self.points.insert(Point {
                clock: judgement.clock.min(HIGHEST_CLOCK),
                plies: judgement.plies,
                is_late,
            });
        }
    }

    fn add_unanswered(&mut self, row: &Answered, position: &Chess, error: &Error) {
        self.unanswered.add(row);
        match error {
            Error::NotSolved { endgame, .. } => *self.unsolved.entry(*endgame).or_default() += 1,
            Error::MissingTables(_) => {
                self.lacking_tables.insert(endgame_of(position));
            }
            _ => {}
        }
    }
}

/// Under its Syzygy name.
pub(super) fn endgame_of(position: &Chess) -> Material {
    Material::of(position.board()).normalized()
}
