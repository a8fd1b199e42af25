//! The charts of a whole collection.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use halfmove::analysis::games::{Collection, Conversion};
use halfmove::chess::rules::DrawRule;

use super::summary;
use crate::report::charts::{BLUE, Bar, Bars, GREY, Graph, Heading, ORANGE, Series, Stroke, VERMILION};
use crate::report::text::{percent, share};
use crate::report::{counted, grouped};

const MOST_ENDGAMES: usize = 15;
const CLOCKS_IN_A_COLUMN: u32 = 5;
/// Higher clocks share the last column.
const HIGHEST_CLOCK: u32 = 1000;

fn heading(collection: &Collection, title: &str) -> Heading {
    Heading {
        title: title.into(),
        subtitle: format!("{}. {}", counted(collection.games, "game"), summary::method(collection)),
    }
}

pub(super) fn rules(collection: &Collection) -> Bars {
    let row = |rule: DrawRule| {
        let games = collection.meeting(rule);
        let note = format!("{} ({})", grouped(games), percent(share(games, collection.games)));
        Bar {
            label: summary::rule_in_words(rule).into(),
            values: vec![games as f64],
            note,
        }
    };
    Bars {
        heading: heading(collection, "How often each draw rule is met"),
        parts: vec![(String::new(), BLUE)],
        rows: DrawRule::ALL.into_iter().map(row).collect(),
        axis: "Games",
        shares: false,
    }
}

/// What became of theoretical wins, if there were any.
pub(super) fn conversion(collection: &Collection) -> Option<Bars> {
    let mut endgames = collection.most_played();
    endgames.retain(|endgame| endgame.won_in_theory > 0);
    if endgames.is_empty() {
        return None;
    }
    endgames.sort_by_key(|endgame| Reverse(endgame.won_in_theory));
    endgames.truncate(MOST_ENDGAMES);

    let row = |endgame: &Conversion| {
        let games = [
            endgame.converted,
            endgame.drawn_by_rule,
            endgame.thrown_away,
            endgame.unfinished,
        ];
        let lengths = games.iter().map(|&games| games as f64).collect();
        let note = format!(
            "{} of {} won",
            grouped(endgame.converted),
            grouped(endgame.won_in_theory)
        );
        Bar {
            label: endgame.material.to_string(),
            values: lengths,
            note,
        }
    };
    Some(Bars {
        heading: heading(collection, "What became of theoretical wins"),
        parts: vec![
            ("Won in the end".into(), BLUE),
            ("Drawn by rule".into(), ORANGE),
            ("Not won, though in time".into(), VERMILION),
            ("Unfinished".into(), GREY),
        ],
        rows: endgames.into_iter().map(row).collect(),
        axis: "Games won in theory at some point",
        shares: false,
    })
}

/// The defenders' errors by clock, if there were any.
pub(super) fn errors(collection: &Collection) -> Option<Graph> {
    let mut columns: BTreeMap<u32, u64> = BTreeMap::new();
    for endgame in collection.endgames.values() {
        for (&clock, &errors) in &endgame.defender_errors {
            let column = clock.min(HIGHEST_CLOCK) / CLOCKS_IN_A_COLUMN * CLOCKS_IN_A_COLUMN;
            *columns.entry(column).or_default() += errors;
        }
    }
    let (&last_column, _) = columns.last_key_value()?;
    let axis_end = (last_column + CLOCKS_IN_A_COLUMN).max(100);

    let mut graph = Graph::new(
        heading(collection, "The clock at which defenders go wrong"),
        "Clock: plies since a capture or pawn move",
        0.0..f64::from(axis_end),
        "Errors",
    );
    let points = columns
        .into_iter()
        .map(|(clock, errors)| (f64::from(clock), errors as f64));
    graph.series.push(Series {
        name: String::new(),
        color: BLUE,
        stroke: Stroke::Columns(CLOCKS_IN_A_COLUMN),
        points: points.collect(),
    });
    Some(graph)
}
