//! One game's distance and remaining plies, move by move.

use halfmove::analysis::games::{Audit, Collection, Finding};
use halfmove::chess::material::Material;
use halfmove::chess::rules::{Cause, History, Limit, Limits, Verdict};
use shakmaty::Position;

use super::summary;
use crate::report::charts::{BLUE, Graph, Heading, INK, Mark, ORANGE, Series, Stroke, VERMILION};

/// Plies shown before the first thing of note.
const RUN_UP: usize = 12;
/// About how many labels fit side by side.
const LABELS: usize = 20;

pub(super) fn timeline(audit: &Audit, collection: &Collection) -> Option<Graph> {
    let history = audit.history.as_ref()?;
    let first_finding = audit.findings.first().map(|finding| finding.ply);
    let first_judged = audit.judged.first().map(|judged| judged.ply);
    let first_of_note = [first_finding, first_judged].into_iter().flatten().min()?;
    let first_ply = first_of_note.saturating_sub(RUN_UP);

    let plies = first_ply as f64..audit.plies as f64 + 1.0;
    let mut graph = Graph::new(heading(audit, collection), "Ply of the game", plies, "Plies");
    graph.series.push(Series {
        name: "Plies left on the clock".into(),
        color: INK,
        stroke: Stroke::Line,
        points: plies_left(history, first_ply, &collection.limits),
    });
    for (name, color, cause) in [
        ("Distance of a win in time", BLUE, None),
        ("Distance of a win too late", ORANGE, Some(Cause::Clock)),
        ("Cursed depth: too long from any clock", VERMILION, Some(Cause::Length)),
    ] {
        graph.series.push(Series {
            name: name.into(),
            color,
            stroke: Stroke::Points,
            points: distances(audit, cause),
        });
    }
    graph
        .marks
        .extend(marks(&audit.findings, (audit.plies - first_ply) / LABELS));
    Some(graph)
}

fn heading(audit: &Audit, collection: &Collection) -> Heading {
    let coverage = match audit.judged.first() {
        Some(judged) => format!("In the tables from ply {} ({})", judged.ply, judged.material),
        None => "The tables do not cover it".into(),
    };
    Heading {
        title: summary::title_and_result(audit),
        subtitle: format!("{coverage}. {}", summary::method(collection)),
    }
}

fn plies_left(history: &History, first_ply: usize, limits: &Limits) -> Vec<(f64, f64)> {
    let mut points = Vec::new();
    for (ply, position) in history.positions().iter().enumerate().skip(first_ply) {
        let limit = limits.of(Material::of(position.board()));
        if limit != Limit::None {
            let left = limit.plies().saturating_sub(position.halfmoves());
            points.push((ply as f64, f64::from(left)));
        }
    }
    points
}

/// The distances of the decided positions that are drawn by rule for this `cause`, or for none are not.
fn distances(audit: &Audit, cause: Option<Cause>) -> Vec<(f64, f64)> {
    let mut points = Vec::new();
    for judged in &audit.judged {
        let judgement = &judged.judgement;
        if judgement.cause == cause && judgement.verdict != Verdict::Draw && judgement.has_distance {
            points.push((judged.ply as f64, f64::from(judgement.plies)));
        }
    }
    points
}

/// A mark for each finding. Those that follow within `near` plies share one label, on the middle mark.
fn marks(findings: &[Finding], near: usize) -> Vec<Mark> {
    let mut marks = Vec::new();
    for group in findings.chunk_by(|earlier, later| later.ply - earlier.ply <= near) {
        let first_number = marks.len() + 1;
        let last_number = marks.len() + group.len();
        let label = if group.len() == 1 {
            format!("#{first_number}")
        } else {
            format!("#{first_number}–{last_number}")
        };
        for (at, finding) in group.iter().enumerate() {
            let label = if at == group.len() / 2 {
                label.clone()
            } else {
                String::new()
            };
            marks.push(Mark {
                x: finding.ply as f64,
                label,
            });
        }
    }
    marks
}
