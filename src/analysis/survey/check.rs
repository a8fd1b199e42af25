//! Sets a survey's counts against the published ones, or against a baseline.

use std::collections::BTreeSet;

use super::baseline::{Baseline, Key};
use crate::analysis::survey::{Counts, Survey, Tally};
use crate::chess::rules::Verdict;
use crate::syzygy::published::Published;
use crate::words::grouped;

pub struct Check {
    /// What the counts were set against.
    pub other: String,
    pub rows: u64,
    /// In words.
    pub differences: Vec<String>,
}

impl Check {
    /// `expected` gives a row's counts, or why there are none.
    fn of(
        surveys: &[Survey],
        other: &str,
        mut expected: impl FnMut(&Survey, &Tally) -> Result<Counts, &'static str>,
    ) -> Check {
        let mut check = Check {
            other: other.into(),
            rows: 0,
            differences: Vec::new(),
        };
        for (survey, tally) in surveys
            .iter()
            .flat_map(|survey| survey.sides.iter().map(move |tally| (survey, tally)))
        {
            let row = format!("{}, {} to move, limit {}", survey.material, tally.turn, survey.limits);
            check.rows += 1;
            match expected(survey, tally) {
                Err(why) => check
                    .differences
                    .push(format!("{row}: cannot be compared with {other}: {why}")),
                Ok(expected) => {
                    for verdict in Verdict::ALL
                        .into_iter()
                        .filter(|&verdict| expected[verdict] != tally.counts[verdict])
                    {
                        let [ours, theirs] = [tally.counts, expected].map(|counts| grouped(counts[verdict]));
                        check
                            .differences
                            .push(format!("{row}: {verdict} is {ours}, but {theirs} in {other}"));
                    }
                }
            }
        }
        check
    }

    pub fn against_published(surveys: &[Survey]) -> Check {
        Check::of(surveys, "the published counts", |survey, tally| match () {
            () if survey.is_sample => Err("this is a sample"),
            () if !survey.filter.keeps_every_placement() => Err("they have no filter"),
            () if !survey.limits.are_fifty_from(survey.material) => Err("they are for a limit of 50 in every phase"),
            () => Published::of(survey.material)
                .map(|published| Counts::from_fn(|verdict| published.counts[tally.turn][-verdict as usize]))
                .ok_or("they end at six men"),
        })
    }

    pub fn against(baseline: &Baseline, surveys: &[Survey]) -> Check {
        let mut met = BTreeSet::new();
        let mut check = Check::of(surveys, &baseline.name, |survey, tally| {
            let (line, counts) = baseline.rows.get(&Key::of(survey, tally)).ok_or("it has no such row")?;
            met.insert(line);
            Ok(*counts)
        });
        // The other side to move is left out only where the filter asks for that.
        let is_asked = |key: &Key| surveys[0].filter.turn.is_none_or(|only| only.to_string() == key.turn);
        let mut lacking: Vec<_> = baseline
            .rows
            .iter()
            .filter(|(key, (line, _))| !met.contains(line) && is_asked(key))
            .collect();
        lacking.sort_by_key(|(_, (line, _))| *line);
        check.differences.extend(lacking.into_iter().map(
            |(
                Key {
                    material, limit, turn, ..
                },
                (line, _),
            )| {
                format!(
                    "{}:{line}: this run has no row for {material}, {turn} to move, limit {limit}",
                    baseline.name
                )
            },
        ));
        check
    }
}
