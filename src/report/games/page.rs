//! The report of an audit, and its charts.

use std::collections::BTreeMap;
use std::path::Path;

use halfmove::analysis::games::{Audit, Conversion};
use halfmove::teach::lessons::Step;

use super::timeline::timeline;
use super::{Report, summary};
use crate::report::charts::{BLUE, Bars, GREY, Graph, Heading, ORANGE, Series, Stroke, VERMILION};
use crate::report::page::Diagram;
use crate::report::pgn::line_in_words;
use crate::report::text::{percent, share};
use crate::report::{Page, TextTable, board, counted, grouped};

const ENDGAMES: usize = 15;
/// Clocks to a column.
const BIN: u32 = 5;

/// Each finding, numbered as the timeline has it. A mistake gets its diagram and the better line.
fn add_findings(page: &mut Page, audit: &Audit) {
    for (number, finding) in (1..).zip(&audit.findings) {
        let Some(history) = audit.history.as_ref().filter(|_| finding.kind.is_mistake()) else {
            page.text(format!("#{number}, at ply {}. {}", finding.ply, finding.detail));
            continue;
        };
        let position = &history.positions()[finding.ply - 1];
        let played = history.moves()[finding.ply - 1];
        let arrows: Vec<_> = [(played, board::ORANGE)]
            .into_iter()
            .chain(finding.better.map(|better| (better, board::BLUE)))
            .collect();
        let line: Vec<_> = finding.better_line.iter().map(|&mv| Step::plain(mv)).collect();
        let mut paragraphs = vec![(format!("#{number}, at ply {}.", finding.ply), finding.detail.clone())];
        paragraphs.extend((!line.is_empty()).then(|| ("Better:".into(), line_in_words(position, &line))));
        page.exhibit(Diagram::with_arrows(position, &arrows), paragraphs);
    }
}

pub(super) fn page(report: &Report) -> Page {
    let collection = &report.collection;
    let heading = |title: &str| Heading {
        title: title.into(),
        subtitle: format!("{}. {}", counted(collection.games, "game"), summary::method(report)),
    };
    let mut page = Page::new("Games against the tables and the draw rules", summary::finding(report));
    page.heading("Draw rules and findings").text(summary::coverage(report));

    let rows = summary::RULES.into_iter().zip(collection.rules).map(|(rule, games)| {
        (
            rule.into(),
            vec![games as f64],
            format!("{} ({})", grouped(games), percent(share(games, collection.games))),
        )
    });
    let bars = Bars {
        heading: heading("How often each draw rule is met"),
        parts: vec![(String::new(), BLUE)],
        rows: rows.collect(),
        axis: "Games",
        shares: false,
    };
    page.plot(
        "rules",
        &bars,
        "A game counts once for each rule that it meets, whether or not anyone claimed.",
    );
    if !collection.findings.is_empty() {
        page.table(summary::kinds(collection));
    }

    let mut won: Vec<_> = collection
        .most_played()
        .into_iter()
        .filter(|(_, of)| of.won_in_theory > 0)
        .collect();
    won.sort_by_key(|(_, of)| std::cmp::Reverse(of.won_in_theory));
    if !collection.endgames.is_empty() {
        page.heading("Endgames").table(summary::endgames(collection, 40));
        page.text("The last two columns count moves, as the findings do. The others count games, and a game may pass through several endgames. A win that was thrown away may have been given back, and won in the end. One that was not may still have ended in a draw, by agreement or on time.");
    }
    if !won.is_empty() {
        let parts = [
            ("Won in the end", BLUE),
            ("Drawn by rule", ORANGE),
            ("Not won, though in time", VERMILION),
            ("Unfinished", GREY),
        ]
        .map(|(name, color)| (name.into(), color))
        .into();
        let rows = won.iter().take(ENDGAMES).map(|(material, of)| {
            let counts = [of.converted, of.drawn_by_rule, of.thrown_away, of.unfinished].map(|games| games as f64);
            (
                material.to_string(),
                counts.into(),
                format!("{} of {} won", grouped(of.converted), grouped(of.won_in_theory)),
            )
        });
        let bars = Bars {
            heading: heading("What became of theoretical wins"),
            parts,
            rows: rows.collect(),
            axis: "Games won in theory at some point",
            shares: false,
        };
        page.plot(
            "conversion",
            &bars,
            "A game that was not won counts as drawn by rule if the win was cursed when it was last on the board.",
        );
    }
    let mut errors: BTreeMap<u32, u64> = BTreeMap::new();
    for (clock, count) in collection.endgames.values().flat_map(|of| &of.defender_errors) {
        *errors.entry(clock.min(&1000) / BIN * BIN).or_default() += count;
    }
    if let Some((&last, _)) = errors.last_key_value() {
        let mut graph = Graph::new(
            heading("The clock at which defenders go wrong"),
            "Clock: plies since a capture or pawn move",
            0.0..f64::from(last.max(95) + BIN),
            "Errors",
        );
        graph.series.push(Series {
            name: String::new(),
            color: BLUE,
            stroke: Stroke::Columns(BIN),
            points: errors
                .into_iter()
                .map(|(clock, count)| (f64::from(clock), count as f64))
                .collect(),
        });
        let sum = |count: fn(&Conversion) -> u64| collection.endgames.values().map(count).sum::<u64>();
        let all = sum(Conversion::errors);
        let found = sum(|of| of.errors_found);
        let others = (found < all).then(|| {
            format!(
                " Findings: {}. Only lost in theory, or past saving by a move, and so no finding: {}.",
                grouped(found),
                grouped(all - found)
            )
        });
        page.plot(
            "errors",
            &graph,
            format!(
                "{} turned a draw into a loss, in theory or under the rule.{}",
                counted(all, "move"),
                others.unwrap_or_default()
            ),
        );
    }
    let title = |rank: usize, audit: &Audit| format!("{rank}. {}, {}", audit.title(), summary::result(audit));
    if report.notable.len() > 1 || report.notable.len() < collection.with_findings as usize {
        page.heading("Games with findings");
        if report.notable.len() < collection.with_findings as usize {
            page.text(format!(
                "These are the {} most notable of {}. findings.csv and notable.pgn have them all.",
                report.notable.len(),
                grouped(collection.with_findings)
            ));
        }
        let rows = (1..)
            .zip(&report.notable)
            .map(|(rank, (_, audit))| [title(rank, audit), audit.findings.len().to_string()]);
        page.table(TextTable::new(["game", ">findings"]).with_rows(rows));
    }
    for (rank, (file, audit)) in (1..).zip(&report.notable) {
        let file = Path::new(file)
            .file_name()
            .map_or(file.into(), |name| name.to_string_lossy());
        page.heading(title(rank, audit)).text(format!(
            "Game {} of {}.",
            audit.number,
            if file == "-" { "the input" } else { &file }
        ));
        if let Some(graph) = timeline(audit, &report.limits, summary::method(report)) {
            page.plot(
                format!("timeline-{rank}"),
                &graph,
                "A win is in time while its dot lies on or under the line; a drawn position has no dot. The dashed marks are the findings below, where an orange arrow is the move played and a blue one the better move.",
            );
        }
        add_findings(&mut page, audit);
    }
    page
}
