//! The least limit that an endgame's positions need.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use halfmove::analysis::survey::Survey;
use halfmove::chess::fen::fen_of;
use halfmove::chess::rules::{Verdict, side_name};
use shakmaty::{Chess, Position};

use super::summary::{DETAILED, RANKED};
use crate::report::charts::{Graph, Heading, Histogram, Mark, PALETTE, Series, Stroke};
use crate::report::page::Diagram;
use crate::report::text::{headline, percent, share};
use crate::report::{Page, TextTable, counted, grouped};

/// The limits that a summary speaks of, where an endgame needs more.
const MILESTONES: [u32; 8] = [10, 25, 50, 60, 75, 100, 150, 200];
const SECTIONS: usize = 6;

/// The surveys that have needs, each with the most that it needs; the greatest first.
fn ranked(surveys: &[Survey]) -> Vec<(&Survey, u32)> {
    let mut ranked: Vec<_> = surveys
        .iter()
        .filter_map(|survey| Some((survey, survey.most_needed()?)))
        .collect();
    ranked.sort_by_key(|&(_, most)| Reverse(most));
    ranked
}

fn finding(survey: &Survey, most: u32) -> String {
    let count = survey.decided() - survey.decided_within(most - 1);
    let those = if count == 1 { "position needs" } else { "positions need" };
    let has_like_men = survey.material.pieces().count() > survey.material.kinds().count();
    format!(
        "{} needs at most {}, and {} {those} that many{}.{}",
        survey.material,
        counted(most.into(), "move"),
        grouped(count),
        if has_like_men {
            ", with like pieces in each order"
        } else {
            ""
        },
        if survey.limits.has_exceptions() {
            " A need is one limit for every phase, so it leaves out the exceptions."
        } else {
            ""
        }
    )
}

fn milestones(survey: &Survey, most: u32) -> TextTable {
    let limits: BTreeSet<_> = MILESTONES
        .into_iter()
        .filter(|&moves| moves < most)
        .chain([most])
        .collect();
    let row = |moves: u32| {
        let within = survey.decided_within(moves);
        let all = survey.decided();
        [
            moves.to_string(),
            grouped(within),
            grouped(all - within),
            percent(share(all - within, all)),
        ]
    };
    TextTable::new([">limit", ">still decided", ">drawn by rule", ">of decided"]).with_rows(limits.into_iter().map(row))
}

fn overview(ranked: &[(&Survey, u32)]) -> TextTable {
    let row = |&(survey, most): &(&Survey, u32)| {
        let beyond = [50, 75].map(|moves| grouped(survey.decided() - survey.decided_within(moves)));
        [survey.material.to_string(), most.to_string()]
            .into_iter()
            .chain(beyond)
    };
    TextTable::new(["endgame", ">needs at most", ">need over 50", ">need over 75"]).with_rows(ranked.iter().map(row))
}

/// For each side that wins, a position that needs most: whose win it is, and the moves.
fn neediest(survey: &Survey) -> impl Iterator<Item = (String, u32, &Chess)> {
    [survey.winner(), !survey.winner()].into_iter().filter_map(|winner| {
        let records = survey.sides.iter().filter_map(|tally| {
            tally.neediest.get(&if tally.turn == winner {
                Verdict::Win
            } else {
                Verdict::Loss
            })
        });
        let (moves, position) = records.max_by_key(|(moves, position)| (*moves, position.turn() == winner))?;
        Some((format!("{}'s win that needs most", side_name(winner)), *moves, position))
    })
}

pub(super) fn terminal(surveys: &[Survey]) -> Vec<String> {
    let ranked = ranked(surveys);
    if ranked.len() > DETAILED {
        return vec![
            headline(&finding(ranked[0].0, ranked[0].1)),
            overview(&ranked[..ranked.len().min(RANKED)]).to_string(),
        ];
    }
    let of_survey = |(survey, most)| {
        let records =
            neediest(survey).map(|(title, moves, position)| [title, counted(moves.into(), "move"), fen_of(position)]);
        [
            headline(&finding(survey, most)),
            milestones(survey, most).to_string(),
            TextTable::new(["", ">", ""]).with_rows(records).to_string(),
        ]
    };
    ranked.into_iter().flat_map(of_survey).collect()
}

fn curve(ranked: &[(&Survey, u32)], note: &str) -> Graph {
    let some = (ranked.len() > PALETTE.len())
        .then(|| format!("The {} of {} endgames that need most. ", PALETTE.len(), ranked.len()));
    let heading = Heading {
        title: "Wins against the limit".into(),
        subtitle: format!("{}{note}", some.unwrap_or_default()),
    };
    let mut graph = Graph::new(
        heading,
        "Limit (moves)",
        0.0..f64::from(ranked[0].1 + 1),
        "Won in time, of the decided positions",
    );
    graph.y_in_percent = true;
    for (&(survey, most), color) in ranked.iter().zip(PALETTE) {
        let points = (1..=most).map(|moves| {
            (
                f64::from(moves),
                100.0 * share(survey.decided_within(moves), survey.decided()),
            )
        });
        graph.series.push(Series {
            name: format!("{}, to {most}", survey.material),
            color,
            stroke: Stroke::Line,
            points: points.collect(),
        });
    }
    graph.marks.extend(
        [50, 75]
            .into_iter()
            .filter(|&moves| moves < ranked[0].1)
            .map(|moves| Mark {
                x: moves.into(),
                label: moves.to_string(),
            }),
    );
    graph
}

fn histogram(survey: &Survey, note: &str) -> Histogram {
    let mut counts = BTreeMap::new();
    survey
        .sides
        .iter()
        .flat_map(|tally| &tally.needs)
        .for_each(|(&(_, moves), count)| *counts.entry(moves).or_default() += count);
    Histogram {
        heading: Heading {
            title: format!("{}: the limit that each win needs", survey.material),
            subtitle: note.into(),
        },
        measure: "Least limit needed",
        unit: "moves",
        counted: "Decided positions",
        wins: counts.into_iter().collect(),
        cursed: Vec::new(),
        // A need holds for every phase, so it says nothing of exceptions.
        limit: survey.limit().in_moves().filter(|_| !survey.limits.has_exceptions()),
    }
}

pub(super) fn add_to(page: &mut Page, surveys: &[Survey]) {
    let ranked = ranked(surveys);
    let Some(&(first, most)) = ranked.first() else { return };
    let filter = Some(first.filter.to_string()).filter(|filter| !filter.is_empty());
    let note = format!(
        "From the solver{}.",
        filter.map_or(String::new(), |filter| format!("; {filter}"))
    );
    page.heading("The limit that wins need").text(finding(first, most));
    page.plot("curve", &curve(&ranked, &note), "Every limit is exact, and holds in all later phases too. A curve ends at the least limit that takes no win away.");
    if ranked.len() > 1 {
        page.table(overview(&ranked));
    }
    for &(survey, most) in ranked.iter().take(SECTIONS) {
        if ranked.len() > 1 {
            page.subheading(survey.material.to_string());
        }
        page.table(milestones(survey, most));
        page.plot(
            format!("{}-needs", survey.material),
            &histogram(survey, &note),
            "Each bar counts the positions that this limit decides and no lower one does.",
        );
        page.diagrams(neediest(survey).map(|(title, moves, position)| {
            Diagram::of(
                position,
                title,
                format!(
                    "{}; {} to move.",
                    counted(moves.into(), "move"),
                    side_name(position.turn())
                ),
            )
        }));
    }
}
