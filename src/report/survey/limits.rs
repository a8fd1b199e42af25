//! Several limits side by side, each set against the lowest.

use halfmove::analysis::survey::{Comparison, Survey, by_endgame};
use halfmove::chess::rules::Limit;
use shakmaty::Color;

use super::summary::DETAILED;
use super::summary::sentences::{label, method_of_all};
use crate::report::charts::{BLUE, Bar, Bars, Graph, Heading, ORANGE, PALETTE, Series, Stroke};
use crate::report::text::percent;
use crate::report::{Page, TextTable, counted, grouped};

/// More limits than this are drawn as points, and not as bars.
const MOST_LIMITS_AS_BARS: usize = 6;
const MOST_BARS: usize = 40;

/// `75 moves`
pub(super) fn in_words(limit: Limit) -> String {
    match limit.in_moves() {
        Some(moves) => counted(moves.into(), "move"),
        None => "no limit".into(),
    }
}

/// `KRBvKR, 75 moves`
pub(super) fn label_with_limit(survey: &Survey) -> String {
    format!("{}, {}", label(survey), in_words(survey.limit()))
}

/// Whether the lowest of an endgame's limits draws anything.
fn takes_wins_away(limits: &[Survey]) -> bool {
    limits[0].drawn_at(0) > 0
}

/// Among many endgames, those in which the lowest limit draws nothing are only in the total.
pub(super) fn table(surveys: &[Survey]) -> TextTable {
    let row = |name: String, limit: Limit, drawn: Comparison| {
        let if_surveyed = |turn: Color, count: u64| match surveys[0].side(turn) {
            Some(_) => grouped(count),
            None => String::new(),
        };
        let [white_to_move, black_to_move] = drawn.by_rule;
        [
            name,
            limit.to_string(),
            if_surveyed(Color::White, white_to_move),
            if_surveyed(Color::Black, black_to_move),
            grouped(drawn.total()),
            percent(drawn.bite()),
            grouped(drawn.given_back()),
        ]
    };

    let endgames = by_endgame(surveys).count();
    let mut rows = Vec::new();
    for limits in by_endgame(surveys).filter(|limits| endgames <= DETAILED || takes_wins_away(limits)) {
        for survey in limits {
            rows.push(row(label(survey), survey.limit(), Comparison::of(survey, &limits[0])));
        }
    }
    if endgames > 1 {
        for (limit, drawn) in Comparison::totals(surveys) {
            rows.push(row("Total".into(), limit, drawn));
        }
    }
    let names = [
        "endgame",
        ">limit",
        ">White to move",
        ">Black to move",
        ">drawn by rule",
        ">of decided",
        ">given back",
    ];
    TextTable::new(names).with_rows(rows).compact()
}

/// What the highest limit gives back, in a sentence.
pub(super) fn total(surveys: &[Survey]) -> String {
    let mut totals = Comparison::totals(surveys);
    // No limit gives back everything, which says nothing.
    if totals.len() > 2 {
        totals.remove(&Limit::None);
    }
    let (&lowest, _) = totals.first_key_value().expect("there is a survey");
    let (&highest, drawn) = totals.last_key_value().expect("there is a survey");
    if drawn.at_the_lowest == 0 {
        return format!("In total, no position is drawn by rule even at {}.", in_words(lowest));
    }
    format!(
        "In total, of the {} positions drawn by rule at {}, {} are given back with {}: {} of those.",
        grouped(drawn.at_the_lowest),
        in_words(lowest),
        grouped(drawn.given_back()),
        in_words(highest),
        percent(drawn.share_given_back())
    )
}

pub(super) fn add_to(page: &mut Page, surveys: &[Survey]) {
    page.heading("Other limits");
    page.table(table(surveys));
    page.text(total(surveys));

    let mut endgames: Vec<_> = by_endgame(surveys).filter(|limits| takes_wins_away(limits)).collect();
    let Some(limits) = endgames.first().map(|limits| limits.len()) else {
        return;
    };
    let as_points = limits > MOST_LIMITS_AS_BARS;
    let room = if as_points { PALETTE.len() } else { MOST_BARS / limits };
    let mut subtitle = format!("{}.", method_of_all(surveys));
    if endgames.len() > room {
        subtitle = format!(
            "The {room} of {} endgames that the rule bites most. {subtitle}",
            endgames.len()
        );
        endgames.truncate(room);
    }

    let heading = Heading {
        title: "The positions that each limit gives back".into(),
        subtitle,
    };
    let caption = "Each limit is solved for itself, later phases included; nothing is shown of the limits between them. \
        FIDE once granted some endgames 75 moves, and two of them 100.";
    if as_points {
        page.plot("limits", &points(heading, &endgames), caption);
    } else {
        page.plot("limits", &bars(heading, &endgames), caption);
    }
}

fn points(heading: Heading, endgames: &[&[Survey]]) -> Graph {
    let surveys = endgames.iter().copied().flatten();
    let all_moves = surveys.filter_map(|survey| survey.limit().in_moves());
    let lowest = f64::from(all_moves.clone().min().unwrap_or(0));
    let highest = f64::from(all_moves.max().unwrap_or(0));
    let range = lowest - 1.0..highest + 1.0;
    let mut graph = Graph::new(
        heading,
        "Limit (moves)",
        range,
        "Given back, of those drawn at the lowest",
    );
    graph.y_in_percent = true;

    for (limits, color) in endgames.iter().zip(PALETTE) {
        let mut points = Vec::new();
        for survey in *limits {
            if let Some(moves) = survey.limit().in_moves() {
                let given_back = Comparison::of(survey, &limits[0]).share_given_back();
                points.push((moves.into(), 100.0 * given_back));
            }
        }
        graph.series.push(Series {
            name: label(&limits[0]),
            color,
            stroke: Stroke::Points,
            points,
        });
    }
    graph
}

fn bars(heading: Heading, endgames: &[&[Survey]]) -> Bars {
    let mut rows = Vec::new();
    for limits in endgames {
        for survey in *limits {
            let drawn = Comparison::of(survey, &limits[0]);
            let share = drawn.share_given_back();
            let note = format!(
                "{} of {} ({})",
                grouped(drawn.given_back()),
                grouped(drawn.at_the_lowest),
                percent(share)
            );
            rows.push(Bar {
                label: label_with_limit(survey),
                values: vec![share, 1.0 - share],
                note,
            });
        }
    }
    Bars {
        heading,
        parts: vec![("Given back".into(), BLUE), ("Still drawn by rule".into(), ORANGE)],
        rows,
        axis: "Share of the positions that the lowest limit draws",
        shares: true,
    }
}
