//! Several limits side by side, each set against the lowest.

use halfmove::analysis::survey::{Comparison, Survey};
use halfmove::chess::rules::Limit;
use shakmaty::Color;

use super::by_endgame;
use super::summary::{DETAILED, label, method_of_all};
use crate::report::charts::{BLUE, Bars, Graph, Heading, ORANGE, PALETTE, Series, Stroke};
use crate::report::text::percent;
use crate::report::{Page, TextTable, counted, grouped};

/// More limits than this are drawn as points, and not as bars.
const MOST_BARS: usize = 6;
const MOST_ROWS: usize = 40;

pub(super) fn in_words(limit: Limit) -> String {
    limit
        .in_moves()
        .map_or("no limit".into(), |moves| counted(moves.into(), "move"))
}

/// Among many endgames, those in which the lowest limit draws nothing are only in the total.
pub(super) fn table(surveys: &[Survey]) -> TextTable {
    let row = |name: String, limit: Limit, drawn: Comparison| {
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
            percent(drawn.bite()),
            grouped(drawn.given_back()),
        ]
    };
    let endgames = by_endgame(surveys).count();
    let mut rows = Vec::new();
    for limits in by_endgame(surveys).filter(|limits| endgames <= DETAILED || limits[0].drawn_at(0) > 0) {
        rows.extend(
            limits
                .iter()
                .map(|survey| row(label(survey), survey.limit(), Comparison::of(survey, &limits[0]))),
        );
    }
    rows.extend(
        Comparison::totals(surveys)
            .into_iter()
            .filter(|_| endgames > 1)
            .map(|(limit, drawn)| row("Total".into(), limit, drawn)),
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
    let totals = Vec::from_iter(Comparison::totals(surveys));
    // No limit gives back everything, which says nothing.
    let (highest, drawn) = totals[1..]
        .iter()
        .rfind(|(limit, _)| *limit != Limit::None)
        .unwrap_or(&totals[totals.len() - 1]);
    match drawn.at_the_lowest {
        0 => format!(
            "In total, no position is drawn by rule even at {}.",
            in_words(totals[0].0)
        ),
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
    let shown = &bitten[..bitten.len().min(if first.len() > MOST_BARS {
        PALETTE.len()
    } else {
        MOST_ROWS / first.len()
    })];
    let some = (shown.len() < bitten.len()).then(|| {
        format!(
            "The {} of {} endgames that the rule bites most. ",
            shown.len(),
            bitten.len()
        )
    });
    let heading = Heading {
        title: "The positions that each limit gives back".into(),
        subtitle: format!("{}{}.", some.unwrap_or_default(), method_of_all(surveys)),
    };
    let caption = "Each limit is solved for itself, later phases included; nothing is shown of the limits between them. FIDE once granted some endgames 75 moves, and two of them 100.";
    if first.len() > MOST_BARS {
        let moves = |survey: &Survey| survey.limit().in_moves().map(f64::from);
        let (lowest, highest) = shown
            .iter()
            .copied()
            .flatten()
            .filter_map(moves)
            .fold((f64::MAX, 0.0f64), |(low, high), moves| {
                (low.min(moves), high.max(moves))
            });
        let mut graph = Graph::new(
            heading,
            "Limit (moves)",
            lowest.min(highest) - 1.0..highest + 1.0,
            "Given back, of those drawn at the lowest",
        );
        graph.y_in_percent = true;
        for (limits, color) in shown.iter().zip(PALETTE) {
            let point = |survey| {
                Some((
                    moves(survey)?,
                    100.0 * Comparison::of(survey, &limits[0]).share_given_back(),
                ))
            };
            graph.series.push(Series {
                name: label(&limits[0]),
                color,
                stroke: Stroke::Points,
                points: limits.iter().filter_map(point).collect(),
            });
        }
        page.plot("limits", &graph, caption);
    } else {
        let row = |survey: &Survey, drawn: Comparison| {
            let back = drawn.share_given_back();
            let name = format!("{}, {}", label(survey), in_words(survey.limit()));
            (
                name,
                vec![back, 1.0 - back],
                format!(
                    "{} of {} ({})",
                    grouped(drawn.given_back()),
                    grouped(drawn.at_the_lowest),
                    percent(back)
                ),
            )
        };
        let rows = shown
            .iter()
            .flat_map(|limits| {
                limits
                    .iter()
                    .map(|survey| row(survey, Comparison::of(survey, &limits[0])))
            })
            .collect();
        let parts = vec![("Given back".into(), BLUE), ("Still drawn by rule".into(), ORANGE)];
        page.plot(
            "limits",
            &Bars {
                heading,
                parts,
                rows,
                axis: "Share of the positions that the lowest limit draws",
                shares: true,
            },
            caption,
        );
    }
}
