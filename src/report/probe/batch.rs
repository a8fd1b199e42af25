//! What a batch of positions adds up to.

use halfmove::analysis::positions::BatchStats;
use halfmove::analysis::table::Table;
use halfmove::chess::rules::{Limits, side_name};
use halfmove::error::Result;

use super::single::sentence;
use crate::report::charts::{BLUE, Graph, Heading, INK, ORANGE, Series, Stroke};
use crate::report::page::Diagram;
use crate::report::text::{aside, capitalized, headline, percent, share, sources, spelled};
use crate::report::{Output, Page, TextTable, counted, grouped};

fn finding(stats: &BatchStats, limits: &Limits) -> String {
    let total = stats.total();
    let all = counted(total.total() + stats.unknown, "position");
    let outside = if stats.unknown > 0 {
        format!(" {} outside the tables.", capitalized(is_or_are(stats.unknown)))
    } else {
        String::new()
    };
    if total.decided() == 0 {
        return format!("Of {all}, none is known to be won.{outside}");
    }
    let drawn = total.drawn_by_rule();
    let rule = limits.general().rule_name();
    format!(
        "Of {all}, {} won in theory, and {rule} draws {} of those ({}).{outside}",
        is_or_are(total.decided()),
        grouped(drawn),
        percent(share(drawn, total.decided()))
    )
}

fn is_or_are(count: u64) -> String {
    format!("{} {}", grouped(count), if count == 1 { "is" } else { "are" })
}

fn method(stats: &BatchStats, limits: &Limits) -> String {
    format!(
        "From {}; limit {limits}.",
        sources(stats.endgames.values().map(|endgame| endgame.method))
    )
}

fn by_endgame(stats: &BatchStats, most: usize) -> TextTable {
    let mut endgames: Vec<_> = stats.endgames.iter().collect();
    endgames.sort_by_key(|(_, endgame)| std::cmp::Reverse((endgame.counts.drawn_by_rule(), endgame.counts.total())));
    let table = TextTable::new([
        "endgame",
        ">positions",
        ">won in theory",
        ">drawn by rule",
        ">by the clock",
        ">by length",
    ]);
    table.with_rows(endgames.into_iter().take(most).map(|(material, endgame)| {
        let counts = endgame.counts;
        let by_clock = endgame.by_clock;
        [material.to_string()].into_iter().chain(
            [
                counts.total(),
                counts.decided(),
                counts.drawn_by_rule(),
                by_clock,
                counts.drawn_by_rule() - by_clock,
            ]
            .map(grouped),
        )
    }))
}

/// The table `endgames`, and with `aloud` the summary.
pub(crate) fn statistics(out: &mut Output, stats: &BatchStats, limits: &Limits, aloud: bool) -> Result<()> {
    out.table("endgames", || {
        let rows: Vec<_> = stats.endgames.iter().collect();
        (Table::of(&rows)
            .with("material", |row| *row.0)
            .with("limit", |row| limits.of(*row.0))
            .with("positions", |row| row.1.counts.total()))
        .with_verdicts(|row, verdict| row.1.counts[verdict])
        .with("drawn_by_rule", |row| row.1.counts.drawn_by_rule())
        .with("by_clock", |row| row.1.by_clock)
        .with("source", |row| row.1.method.name())
        .with("sample", |_| false)
        .with("filter", |_| "")
        .done()
    })?;
    if aloud {
        let table = if stats.endgames.is_empty() {
            String::new()
        } else {
            format!("\n\n{}{}", by_endgame(stats, 15), aside(&method(stats, limits)))
        };
        out.say(format!("\n{}{table}", headline(&finding(stats, limits))))?;
    }
    Ok(())
}

pub(crate) fn statistics_page(title: &str, stats: &BatchStats, limits: &Limits) -> Page {
    let mut page = Page::new(title, finding(stats, limits));
    if stats.endgames.is_empty() {
        return page;
    }
    let points = |late: bool| {
        stats
            .points
            .keys()
            .filter(|point| point.2 == late)
            .map(|&(clock, plies, _)| (f64::from(clock), f64::from(plies)))
            .collect()
    };
    let boundary = Some(limits.general().plies())
        .filter(|&plies| plies < u32::MAX)
        .map(f64::from);
    let last = stats
        .points
        .keys()
        .map(|point| f64::from(point.0))
        .fold(boundary.unwrap_or(100.0), f64::max);
    let heading = Heading {
        title: "Clock against distance".into(),
        subtitle: method(stats, limits),
    };
    let mut graph = Graph::new(
        heading,
        "Clock: plies since a capture or pawn move",
        -1.0..last + 1.0,
        "Distance to zeroing (plies)",
    );
    graph.series = vec![
        Series {
            name: "Won in time".into(),
            color: BLUE,
            stroke: Stroke::Points,
            points: points(false),
        },
        Series {
            name: "Drawn by the clock".into(),
            color: ORANGE,
            stroke: Stroke::Points,
            points: points(true),
        },
        Series {
            name: "The boundary".into(),
            color: INK,
            stroke: Stroke::Line,
            points: boundary
                .iter()
                .flat_map(|&plies| [(0.0, plies), (plies, 0.0)])
                .collect(),
        },
    ];
    page.table(by_endgame(stats, usize::MAX));
    page.plot("boundary", &graph, "A dot for each pair of clock and distance among the decided positions. Wins that are too long from any clock have no plain distance and are left out.");
    if !stats.examples.is_empty() {
        page.heading("The first positions that the rule draws")
            .diagrams(stats.examples.iter().map(|(position, judgement)| {
                let mover = side_name(shakmaty::Position::turn(position));
                Diagram::of(
                    position,
                    format!("{}, {mover} to move", capitalized(spelled(judgement.verdict))),
                    sentence(position, judgement),
                )
            }));
    }
    page
}
