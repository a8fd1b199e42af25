//! What a limit gives back of the positions that a lower one draws.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shakmaty::Color;

use crate::analysis::survey::Survey;
use crate::chess::rules::Limit;

/// The surveys of each endgame, from a list in which they stand together, by rising limit.
pub fn by_endgame(surveys: &[Survey]) -> impl Iterator<Item = &[Survey]> {
    surveys.chunk_by(|a, b| a.material == b.material)
}

/// The positions of one or more endgames under one limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    /// Those drawn by rule, with White to move and with Black.
    pub by_rule: [u64; 2],
    /// Those that either side wins in theory.
    pub decided: u64,
    /// Those that the lowest limit draws.
    pub at_the_lowest: u64,
}

impl Comparison {
    fn with(mut self, survey: &Survey, lowest: &Survey) -> Comparison {
        for (sum, turn) in self.by_rule.iter_mut().zip([Color::White, Color::Black]) {
            *sum += survey.side(turn).map_or(0, |tally| tally.counts.drawn_by_rule());
        }
        Comparison {
            decided: self.decided + survey.decided(),
            at_the_lowest: self.at_the_lowest + lowest.drawn_at(0),
            ..self
        }
    }

    /// One survey, beside that of the same endgame under the `lowest` limit.
    pub fn of(survey: &Survey, lowest: &Survey) -> Comparison {
        Comparison::default().with(survey, lowest)
    }

    /// Over all the endgames, by general limit.
    pub fn totals(surveys: &[Survey]) -> BTreeMap<Limit, Comparison> {
        let mut totals = BTreeMap::<_, Comparison>::new();
        for of_endgame in by_endgame(surveys) {
            for survey in of_endgame {
                let total = totals.entry(survey.limits.general()).or_default();
                *total = total.with(survey, &of_endgame[0]);
            }
        }
        totals
    }

    /// Those drawn by rule, with either side to move.
    pub fn total(self) -> u64 {
        self.by_rule.iter().sum()
    }

    /// The share of the decided positions that the rule draws: the figure that every report leads with.
    pub fn bite(self) -> f64 {
        self.total() as f64 / self.decided.max(1) as f64
    }

    /// Those that the lowest limit draws, and this one does not.
    pub fn given_back(self) -> u64 {
        self.at_the_lowest.saturating_sub(self.total())
    }

    /// Their share of all that the lowest limit draws.
    pub fn share_given_back(self) -> f64 {
        self.given_back() as f64 / self.at_the_lowest.max(1) as f64
    }
}
