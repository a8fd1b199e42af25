//! The report on many positions.

use std::path::Path;

use halfmove::analysis::positions::{Answered, Listed, Summary};
use halfmove::chess::material::Material;
use halfmove::chess::rules::{Limit, side_name};
use halfmove::error::Error;
use halfmove::words::excerpt;
use shakmaty::Position;

use super::listing::cell;
use super::single::sentence;
use super::summary::{by_endgame, finding, method};
use crate::report::charts::{BLUE, Graph, Heading, INK, ORANGE, Series, Stroke};
use crate::report::page::Diagram;
use crate::report::text::{capitalized, printable, spelled};
use crate::report::{Page, TextTable, counted, grouped};

const MOST_DIAGRAMS: usize = 12;

pub(crate) fn page(title: &str, summary: &Summary) -> Page {
    let mut page = Page::new(title, lead(summary));
    if !summary.endgames.is_empty() {
        page.heading("By endgame").table(by_endgame(summary));
    }

    // What is wrong comes first, since it says how far the rest can be trusted.
    add_faults(&mut page, &summary.faults);
    add_rows(
        &mut page,
        "Rows that could not be read",
        &summary.unreadable,
        unreadable_rows,
    );
    add_rows(
        &mut page,
        "Positions that could not be answered",
        &summary.unanswered,
        unanswered_rows,
    );
    add_rows(
        &mut page,
        "Positions that failed the check",
        &summary.mismatched,
        mismatched_rows,
    );

    add_diagrams(&mut page, &summary.drawn_by_rule);
    add_boundary(&mut page, summary);
    add_rows(&mut page, "The verdicts", &summary.answered, answered_rows);
    page
}

fn lead(summary: &Summary) -> String {
    match summary.mismatched.count {
        0 => finding(summary),
        failed => format!("{} {} failed the check.", finding(summary), counted(failed, "row")),
    }
}

fn add_faults(page: &mut Page, faults: &Listed<Error>) {
    if faults.count == 0 {
        return;
    }
    page.heading("What else went wrong");
    for fault in &faults.first {
        let message = printable(&with_curly_quotes(&fault.to_string()));
        match message.split_once(": ") {
            Some((place, cause)) => page.text(format!("{}: {cause}.", without_folders(place))),
            None => page.text(message),
        };
    }
    if faults.count > faults.first.len() as u64 {
        page.text(format!(
            "These are the first {} of {}.",
            faults.first.len(),
            grouped(faults.count)
        ));
    }
}

/// A section with a table of these rows, unless there are none.
fn add_rows(page: &mut Page, heading: &str, rows: &Listed<Answered>, table: fn(&[Answered]) -> TextTable) {
    if rows.count > 0 {
        page.heading(heading);
        say_if_there_are_more(page, rows.first.len(), rows.count);
        page.table(table(&rows.first).compact());
    }
}

fn say_if_there_are_more(page: &mut Page, shown: usize, all: u64) {
    if all > shown as u64 {
        page.text(format!(
            "The first {shown} of {}. All are in positions.csv.",
            grouped(all)
        ));
    }
}

fn unreadable_rows(rows: &[Answered]) -> TextTable {
    let cells = |row: &Answered| [cell(row.id()), place(row), excerpt(&row.fen), why(row)];
    TextTable::new(["id", "where", "text", "why"]).with_rows(rows.iter().map(cells))
}

fn unanswered_rows(rows: &[Answered]) -> TextTable {
    let cells = |row: &Answered| [cell(row.id()), place(row), row.fen.clone(), why(row)];
    TextTable::new(["id", "where", "position", "why"]).with_rows(rows.iter().map(cells))
}

fn mismatched_rows(rows: &[Answered]) -> TextTable {
    let cells = |row: &Answered| {
        let mismatches: Vec<String> = row.mismatches.iter().map(ToString::to_string).collect();
        [cell(row.id()), place(row), row.fen.clone(), mismatches.join("; ")]
    };
    TextTable::new(["id", "where", "position", "how"]).with_rows(rows.iter().map(cells))
}

fn answered_rows(rows: &[Answered]) -> TextTable {
    let cells = |row: &Answered| {
        let judgement = row.judgement();
        [
            name(row),
            cell(row.position().map(|position| Material::of(position.board()))),
            row.fen.clone(),
            cell(judgement.map(|judgement| spelled(judgement.verdict))),
            cell(row.best_move.as_ref()),
        ]
    };
    TextTable::new(["name", "endgame", "position", "for the side to move", "best move"])
        .with_rows(rows.iter().map(cells))
}

/// Its id, or else where it stands. What `find` lists has neither.
fn name(row: &Answered) -> String {
    match row.id() {
        Some(id) => printable(id),
        None => place(row),
    }
}

fn place(row: &Answered) -> String {
    printable(&without_folders(&row.record.place))
}

/// A report is passed on to others, who have no use for its author's folders.
fn without_folders(place: &str) -> String {
    let name = Path::new(place).file_name().unwrap_or_default();
    name.to_string_lossy().into()
}

fn why(row: &Answered) -> String {
    match &row.answer {
        Ok(_) => String::new(),
        Err(Error::Io { cause, .. }) => cause.clone(),
        Err(error) => with_curly_quotes(&error.to_string()),
    }
}

/// Messages are worded for a terminal, and quote with backticks.
fn with_curly_quotes(message: &str) -> String {
    let mut text = String::new();
    for (index, part) in message.split('`').enumerate() {
        let is_quoted = index % 2 == 1;
        if is_quoted {
            text += &format!("“{part}”");
        } else {
            text += part;
        }
    }
    text
}

fn add_diagrams(page: &mut Page, rows: &Listed<Answered>) {
    let diagrams: Vec<Diagram> = rows.first.iter().take(MOST_DIAGRAMS).filter_map(diagram).collect();
    if !diagrams.is_empty() {
        page.heading("Positions that the rule draws");
        say_if_there_are_more(page, diagrams.len(), rows.count);
        page.diagrams(diagrams);
    }
}

fn diagram(row: &Answered) -> Option<Diagram> {
    let position = row.position()?;
    let judgement = row.judgement()?;
    let verdict = capitalized(spelled(judgement.verdict));
    let situation = format!("{verdict}, {} to move", side_name(position.turn()));
    let sentence = sentence(position, judgement);

    let name = name(row);
    if name.is_empty() {
        Some(Diagram::of(position, situation, sentence))
    } else {
        Some(Diagram::of(position, name, format!("{situation}. {sentence}")))
    }
}

fn add_boundary(page: &mut Page, summary: &Summary) {
    if summary.endgames.is_empty() {
        return;
    }

    let mut in_time = Vec::new();
    let mut late = Vec::new();
    for point in &summary.points {
        let dots = if point.is_late { &mut late } else { &mut in_time };
        dots.push((f64::from(point.clock), f64::from(point.plies)));
    }

    let limit = summary.limits.general();
    let mut boundary = Vec::new();
    let mut last_clock = f64::from(Limit::FIFTY.plies());
    if limit != Limit::None {
        last_clock = f64::from(limit.plies());
        boundary = vec![(0.0, last_clock), (last_clock, 0.0)];
    }
    if let Some(point) = summary.points.last() {
        last_clock = last_clock.max(f64::from(point.clock));
    }

    let heading = Heading {
        title: "Clock against distance".into(),
        subtitle: method(summary),
    };
    let clocks = -1.0..last_clock + 1.0;
    let mut graph = Graph::new(
        heading,
        "Clock: plies since a capture or pawn move",
        clocks,
        "Distance to zeroing (plies)",
    );
    let series = |name: &str, color, stroke, points| Series {
        name: name.into(),
        color,
        stroke,
        points,
    };
    // The line comes first, so that it does not hide the dots that lie on it.
    graph.series = vec![
        series("The boundary", INK, Stroke::Line, boundary),
        series("Won in time", BLUE, Stroke::Points, in_time),
        series("Drawn by the clock", ORANGE, Stroke::Points, late),
    ];

    page.heading("How close to the limit");
    page.plot(
        "boundary",
        &graph,
        "A dot for each pair of clock and distance among the decided positions. \
         Wins that are too long from any clock have no plain distance and are left out.",
    );
}
