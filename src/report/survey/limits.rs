//! Several limits side by side, each set against the lowest.

use std::collections::BTreeMap;

use shakmaty::Color;

use super::{
    by_endgame,
    summary::{DETAILED, label, method_of_all},
};
use crate::{
    Limit, Survey,
    report::{
        Page, TextTable,
        charts::{BLUE, Bars, Heading, ORANGE, PALETTE, Plane, Series, Stroke},
        grouped,
        text::{percent, share},
    },
};

/// More limits than this are drawn as points, and not as bars.
const MOST_BARS: usize = 6;
const MOST_ROWS: usize = 40;

pub(super) fn in_words(limit: Limit) -> String {
    if limit == Limit::None { "no limit".into() } else { format!("{limit} moves") }
}

/// The positions of one or more endgames under one limit.
#[derive(Clone, Copy, Default)]
struct Drawn {
    /// With White to move, and with Black.
    by_rule: [u64; 2],
    decided: u64,
    at_the_lowest: u64,
}

impl Drawn {
    fn add(&mut self, survey: &Survey, lowest: &Survey) {
        for (sum, turn) in self.by_rule.iter_mut().zip([Color::White, Color::Black]) {
            *sum += survey.side(turn).map_or(0, |tally| tally.counts.drawn_by_rule());
        }
        self.decided += survey.decided();
        self.at_the_lowest += lowest.drawn_at(0);
    }

    fn of(survey: &Survey, lowest: &Survey) -> Drawn {
        let mut drawn = Drawn::default();
        drawn.add(survey, lowest);
        drawn
    }

    fn total(self) -> u64 {
        self.by_rule.iter().sum()
    }

    fn given_back(self) -> u64 {
        self.at_the_lowest.saturating_sub(self.total())
    }

    fn share_given_back(self) -> f64 {
        share(self.given_back(), self.at_the_lowest)
    }
}

/// By general limit.
fn totals(surveys: &[Survey]) -> BTreeMap<Limit, Drawn> {
    let mut totals = BTreeMap::<_, Drawn>::new();
    for limits in by_endgame(surveys) {
        limits.iter().for_each(|survey| totals.entry(survey.limits.general()).or_default().add(survey, &limits[0]));
    }
    totals
}

/// Among many endgames, those in which the lowest limit draws nothing are only in the total.
pub(super) fn table(surveys: &[Survey]) -> TextTable {
    let row = |name: String, limit: Limit, drawn: Drawn| {
        let side = |at: usize| {
            if surveys[0].side(Color::from_white(at == 0)).is_some() {
                grouped(drawn.by_rule[at])
            } else {
                String::new()
            }
        };
        [
            name,
            limit.to_string(),
            side(0),
            side(1),
            grouped(drawn.total()),
            percent(share(drawn.total(), drawn.decided)),
            grouped(drawn.given_back()),
        ]
    };
    let (endgames, mut rows) = (by_endgame(surveys).count(), Vec::new());
    for limits in by_endgame(surveys).filter(|limits| endgames <= DETAILED || limits[0].drawn_at(0) > 0) {
        rows.extend(limits.iter().map(|survey| row(label(survey), survey.limit(), Drawn::of(survey, &limits[0]))));
    }
    rows.extend(
        totals(surveys).into_iter().filter(|_| endgames > 1).map(|(limit, drawn)| row("Total".into(), limit, drawn)),
    );
    TextTable::new([
        "endgame",
        ">limit",
        ">White to move",
        ">Black to move",
        ">drawn by rule",
        ">of decided",
        ">given back",
    ])
    .with_rows(rows)
    .compact()
}

pub(super) fn total(surveys: &[Survey]) -> String {
    let totals = Vec::from_iter(totals(surveys));
    // No limit gives back everything, which says nothing.
    let (highest, drawn) =
        totals[1..].iter().rfind(|(limit, _)| *limit != Limit::None).unwrap_or(&totals[totals.len() - 1]);
    match drawn.at_the_lowest {
        0 => format!("In total, no position is drawn by rule even at {}.", in_words(totals[0].0)),
        all => format!(
            "In total, of the {} positions drawn by rule at {}, {} are given back with {}: {} of those.",
            grouped(all),
            in_words(totals[0].0),
            grouped(drawn.given_back()),
            in_words(*highest),
            percent(drawn.share_given_back())
        ),
    }
}

pub(super) fn add_to(page: &mut Page, surveys: &[Survey]) {
    page.heading("Other limits").table(table(surveys)).text(total(surveys));
    let bitten: Vec<_> = by_endgame(surveys).filter(|limits| limits[0].drawn_at(0) > 0).collect();
    let Some(first) = bitten.first() else { return };
    let shown =
        &bitten[..bitten.len().min(if first.len() > MOST_BARS { PALETTE.len() } else { MOST_ROWS / first.len() })];
    let some = (shown.len() < bitten.len())
        .then(|| format!("The {} of {} endgames that the rule bites most. ", shown.len(), bitten.len()));
    let heading = Heading {
        title: "The positions that each limit gives back".into(),
        subtitle: format!("{}{}.", some.unwrap_or_default(), method_of_all(surveys)),
    };
    let caption = "Each limit is solved for itself, later phases included; nothing is shown of the limits between them. FIDE once granted some endgames 75 moves, and two of them 100.";
    if first.len() > MOST_BARS {
        let moves = |survey: &Survey| (survey.limit() != Limit::None).then(|| f64::from(survey.limit().plies() / 2));
        let (lowest, highest) = shown
            .iter()
            .copied()
            .flatten()
            .filter_map(moves)
            .fold((f64::MAX, 0.0f64), |(low, high), moves| (low.min(moves), high.max(moves)));
        let mut plane = Plane::new(
            heading,
            "Limit (moves)",
            lowest.min(highest) - 1.0..highest + 1.0,
            "Given back, of those drawn at the lowest",
        );
        plane.y_in_percent = true;
        for (limits, color) in shown.iter().zip(PALETTE) {
            let point = |survey| Some((moves(survey)?, 100.0 * Drawn::of(survey, &limits[0]).share_given_back()));
            plane.series.push(Series {
                name: label(&limits[0]),
                color,
                stroke: Stroke::Points,
                points: limits.iter().filter_map(point).collect(),
            });
        }
        page.plot("limits", &plane, caption);
    } else {
        let row = |survey: &Survey, drawn: Drawn| {
            let (back, name) = (drawn.share_given_back(), format!("{}, {}", label(survey), in_words(survey.limit())));
            (
                name,
                vec![back, 1.0 - back],
                format!("{} of {} ({})", grouped(drawn.given_back()), grouped(drawn.at_the_lowest), percent(back)),
            )
        };
        let rows = shown
            .iter()
            .flat_map(|limits| limits.iter().map(|survey| row(survey, Drawn::of(survey, &limits[0]))))
            .collect();
        let parts = vec![("Given back".into(), BLUE), ("Still drawn by rule".into(), ORANGE)];
        page.plot(
            "limits",
            &Bars { heading, parts, rows, axis: "Share of the positions that the lowest limit draws", shares: true },
            caption,
        );
    }
}
