//! The least limit that an endgame's positions need.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use halfmove::analysis::survey::Survey;
use halfmove::chess::rules::{Verdict, side_name};
use shakmaty::Position;

use super::summary::listings::Record;
use super::summary::sentences::clauses;
use super::summary::{DETAILED, RANKED};
use crate::report::charts::{Graph, Heading, Histogram, Mark, PALETTE, Series, Stroke};
use crate::report::text::{headline, percent, share};
use crate::report::{Page, TextTable, counted, grouped};

/// The limits that a summary speaks of, where an endgame needs more.
const MILESTONES: [u32; 8] = [10, 25, 50, 60, 75, 100, 150, 200];
/// The endgames that get a section of the page.
const SECTIONS: usize = 6;

/// A survey that has needs.
struct Needs<'a> {
    survey: &'a Survey,
    /// The most moves that any of its positions needs.
    most: u32,
}

impl Needs<'_> {
    /// The greatest first.
    fn ranked(surveys: &[Survey]) -> Vec<Needs<'_>> {
        let mut ranked = Vec::new();
        for survey in surveys {
            if let Some(most) = survey.most_needed() {
                ranked.push(Needs { survey, most });
            }
        }
        ranked.sort_by_key(|needs| Reverse(needs.most));
        ranked
    }

    /// How many positions need more than so many moves.
    fn beyond(&self, moves: u32) -> u64 {
        self.survey.decided() - self.survey.decided_within(moves)
    }

    fn finding(&self) -> String {
        let material = self.survey.material;
        let most = counted(self.most.into(), "move");
        let neediest = match self.beyond(self.most - 1) {
            1 => "1 position needs".into(),
            count => format!("{} positions need", grouped(count)),
        };
        let mut text = format!("{material} needs at most {most}, and {neediest} that many");
        if material.pieces().count() > material.kinds().count() {
            text += ", with like pieces in each order";
        }
        text += ".";
        if self.survey.limits.has_exceptions() {
            text += " A need is one limit for every phase, so it leaves out the exceptions.";
        }
        text
    }

    fn milestones(&self) -> TextTable {
        let limits = MILESTONES
            .into_iter()
            .filter(|&moves| moves < self.most)
            .chain([self.most]);
        let row = |moves: u32| {
            [
                moves.to_string(),
                grouped(self.survey.decided_within(moves)),
                grouped(self.beyond(moves)),
                percent(share(self.beyond(moves), self.survey.decided())),
            ]
        };
        TextTable::new([">limit", ">still decided", ">drawn by rule", ">of decided"]).with_rows(limits.map(row))
    }

    /// For each side that wins, a position that needs most.
    fn records(&self) -> Vec<Record<'_>> {
        let mut records = Vec::new();
        for winner in [self.survey.winner(), !self.survey.winner()] {
            let by_turn = self.survey.sides.iter().filter_map(|tally| {
                let verdict = if tally.turn == winner {
                    Verdict::Win
                } else {
                    Verdict::Loss
                };
                tally.neediest.get(&verdict)
            });
            let neediest = by_turn.max_by_key(|(moves, position)| (*moves, position.turn() == winner));
            if let Some((moves, position)) = neediest {
                records.push(Record {
                    title: format!("{}'s win that needs most", side_name(winner)),
                    length: counted((*moves).into(), "move"),
                    position,
                });
            }
        }
        records
    }

    fn histogram(&self, method: &str) -> Histogram {
        let survey = self.survey;
        let mut wins = BTreeMap::new();
        for (&(_, moves), count) in survey.sides.iter().flat_map(|tally| &tally.needs) {
            *wins.entry(moves).or_default() += count;
        }
        Histogram {
            heading: Heading {
                title: format!("{}: the limit that each win needs", survey.material),
                subtitle: method.into(),
            },
            measure: "Least limit needed",
            unit: "moves",
            counted: "Decided positions",
            wins,
            cursed: BTreeMap::new(),
            // A need holds for every phase, so it says nothing of exceptions.
            limit: if survey.limits.has_exceptions() {
                None
            } else {
                survey.limit().in_moves()
            },
        }
    }
}

fn overview(ranked: &[Needs]) -> TextTable {
    let row = |needs: &Needs| {
        [
            needs.survey.material.to_string(),
            needs.most.to_string(),
            grouped(needs.beyond(50)),
            grouped(needs.beyond(75)),
        ]
    };
    TextTable::new(["endgame", ">needs at most", ">need over 50", ">need over 75"]).with_rows(ranked.iter().map(row))
}

/// Its paragraphs.
pub(super) fn terminal(surveys: &[Survey]) -> Vec<String> {
    let mut ranked = Needs::ranked(surveys);
    if ranked.len() > DETAILED {
        ranked.truncate(RANKED);
        return vec![headline(&ranked[0].finding()), overview(&ranked).to_string()];
    }
    let mut paragraphs = Vec::new();
    for needs in ranked {
        paragraphs.push(headline(&needs.finding()));
        paragraphs.push(needs.milestones().to_string());
        paragraphs.push(Record::table(&needs.records()).to_string());
    }
    paragraphs
}

fn curves(ranked: &[Needs], method: &str) -> Graph {
    let subtitle = if ranked.len() > PALETTE.len() {
        format!(
            "The {} of {} endgames that need most. {method}",
            PALETTE.len(),
            ranked.len()
        )
    } else {
        method.into()
    };
    let heading = Heading {
        title: "Wins against the limit".into(),
        subtitle,
    };
    let greatest = ranked[0].most;
    let limits = 0.0..f64::from(greatest + 1);
    let mut graph = Graph::new(
        heading,
        "Limit (moves)",
        limits,
        "Won in time, of the decided positions",
    );
    graph.y_in_percent = true;

    for (&Needs { survey, most }, color) in ranked.iter().zip(PALETTE) {
        let won_within = |moves: u32| 100.0 * share(survey.decided_within(moves), survey.decided());
        graph.series.push(Series {
            name: format!("{}, to {most}", survey.material),
            color,
            stroke: Stroke::Line,
            points: (1..=most).map(|moves| (moves.into(), won_within(moves))).collect(),
        });
    }
    for moves in [50, 75] {
        if moves < greatest {
            graph.marks.push(Mark {
                x: moves.into(),
                label: moves.to_string(),
            });
        }
    }
    graph
}

pub(super) fn add_to(page: &mut Page, surveys: &[Survey]) {
    let ranked = Needs::ranked(surveys);
    let Some(first) = ranked.first() else { return };
    let method = clauses(["From the solver".into(), first.survey.filter.to_string()]) + ".";

    page.heading("The limit that wins need");
    page.text(first.finding());
    let caption = "Every limit is exact, and holds in all later phases too. \
        A curve ends at the least limit that takes no win away.";
    page.plot("curve", &curves(&ranked, &method), caption);
    if ranked.len() > 1 {
        page.table(overview(&ranked));
    }

    for needs in ranked.iter().take(SECTIONS) {
        let material = needs.survey.material;
        if ranked.len() > 1 {
            page.subheading(material.to_string());
        }
        page.table(needs.milestones());
        let caption = "Each bar counts the positions that this limit decides and no lower one does.";
        page.plot(format!("{material}-needs"), &needs.histogram(&method), caption);
        page.diagrams(needs.records().iter().map(Record::diagram));
    }
}
