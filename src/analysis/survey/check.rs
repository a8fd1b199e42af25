//! Sets a survey's counts against the published ones, or against a baseline.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::baseline::{Baseline, Key};
use super::{Counts, Survey, Tally};
use crate::chess::rules::Verdict;
use crate::syzygy::published::Published;
use crate::words::grouped;

/// How some surveys compare with other counts. A row that cannot be compared is a difference.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Check {
    /// What the counts were set against.
    pub other: String,
    /// How many rows there were: one for each survey and side to move.
    pub rows: u64,
    /// In words. The check has passed if there are none.
    pub differences: Vec<String>,
}

/// A row's counts, or why there are none.
type Expected = Result<Counts, &'static str>;

fn published(survey: &Survey, tally: &Tally) -> Expected {
    if survey.is_sample {
        return Err("this is a sample");
    }
    if !survey.filter.keeps_every_placement() {
        return Err("they have no filter");
    }
    if !survey.limits.are_fifty_from(survey.material) {
        return Err("they are for a limit of 50 in every phase");
    }
    let published = Published::of(survey.material).ok_or("they end at six men")?;
    Ok(Counts::of_wins_first(published.counts[tally.turn]))
}

impl Check {
    fn of(surveys: &[Survey], other: &str, mut expected: impl FnMut(&Survey, &Tally) -> Expected) -> Check {
        let mut check = Check {
            other: other.into(),
            rows: 0,
            differences: Vec::new(),
        };
        for survey in surveys {
            for tally in &survey.sides {
                let row = format!("{}, {} to move, limit {}", survey.material, tally.turn, survey.limits);
                check.compare(&row, tally.counts, expected(survey, tally));
            }
        }
        check
    }

    fn compare(&mut self, row: &str, counts: Counts, expected: Expected) {
        let other = &self.other;
        self.rows += 1;
        let expected = match expected {
            Ok(expected) => expected,
            Err(why) => {
                return self
                    .differences
                    .push(format!("{row}: cannot be compared with {other}: {why}"));
            }
        };
        for verdict in Verdict::ALL {
            if counts[verdict] != expected[verdict] {
                let ours = grouped(counts[verdict]);
                let theirs = grouped(expected[verdict]);
                self.differences
                    .push(format!("{row}: {verdict} is {ours}, but {theirs} in {other}"));
            }
        }
    }

    /// Compares with what the Syzygy generator reports.
    pub fn against_published(surveys: &[Survey]) -> Check {
        Check::of(surveys, "the published counts", published)
    }

    /// Compares with an earlier survey. It is a difference too if these lack one of its rows.
    pub fn against(baseline: &Baseline, surveys: &[Survey]) -> Check {
        let mut lines_met = BTreeSet::new();
        let mut check = Check::of(surveys, &baseline.name, |survey, tally| {
            let row = baseline.rows.get(&Key::of(survey, tally)).ok_or("it has no such row")?;
            lines_met.insert(row.line);
            Ok(row.counts)
        });

        // The other side to move is left out only where the filter asks for that.
        let only_turn = surveys.first().and_then(|survey| survey.filter.turn);
        let is_asked = |key: &Key| only_turn.is_none_or(|turn| turn.to_string() == key.turn);
        let mut lacking = Vec::from_iter(&baseline.rows);
        lacking.retain(|(key, row)| is_asked(key) && !lines_met.contains(&row.line));
        lacking.sort_by_key(|(_, row)| row.line);
        for (key, row) in lacking {
            check.differences.push(format!(
                "{}:{}: this run has no row for {}, {} to move, limit {}",
                baseline.name, row.line, key.material, key.turn, key.limit
            ));
        }
        check
    }
}
