//! One game's distance and remaining plies, move by move.

use halfmove::analysis::games::Audit;
use halfmove::chess::material::Material;
use halfmove::chess::rules::{Cause, Limit, Limits, Verdict};
use shakmaty::Position;

use crate::report::charts::{BLUE, Graph, Heading, INK, Mark, ORANGE, Series, Stroke, VERMILION};

/// Plies shown before the first thing of note.
const RUN_UP: usize = 12;

pub(super) fn timeline(audit: &Audit, limits: &Limits, subtitle: String) -> Option<Graph> {
    let history = audit.history.as_ref()?;
    let noted = audit
        .findings
        .iter()
        .map(|finding| finding.ply)
        .chain(audit.judged.first().map(|judged| judged.ply));
    let first = noted.min()?.saturating_sub(RUN_UP);
    let covered = audit
        .judged
        .first()
        .map_or("The tables do not cover it".into(), |judged| {
            format!("In the tables from ply {} ({})", judged.ply, judged.material)
        });
    let subtitle = format!("{covered}. {subtitle}");
    let title = format!("{}, {}", audit.title(), super::summary::result(audit));
    let mut graph = Graph::new(
        Heading { title, subtitle },
        "Ply of the game",
        first as f64..audit.plies as f64 + 1.0,
        "Plies",
    );

    let left = history
        .positions()
        .iter()
        .enumerate()
        .skip(first)
        .filter_map(|(ply, position)| {
            let limit = Some(limits.of(Material::of(position.board()))).filter(|&limit| limit != Limit::None)?;
            Some((
                ply as f64,
                f64::from(limit.plies().saturating_sub(position.halfmoves())),
            ))
        });
    graph.series.push(Series {
        name: "Plies left on the clock".into(),
        color: INK,
        stroke: Stroke::Line,
        points: left.collect(),
    });
    let kinds = [
        ("Distance of a win in time", BLUE, None),
        ("Distance of a win too late", ORANGE, Some(Cause::Clock)),
        ("Cursed depth: too long from any clock", VERMILION, Some(Cause::Length)),
    ];
    for (name, color, cause) in kinds {
        let judged = audit.judged.iter().filter(|judged| {
            judged.judgement.cause == cause
                && judged.judgement.verdict != Verdict::Draw
                && judged.judgement.has_distance
        });
        graph.series.push(Series {
            name: name.into(),
            color,
            stroke: Stroke::Points,
            points: judged
                .map(|judged| (judged.ply as f64, f64::from(judged.judgement.plies)))
                .collect(),
        });
    }
    // Findings too close for a label each share one.
    let near = (audit.plies - first) / 20;
    let numbered: Vec<_> = (1..).zip(audit.findings.iter().map(|finding| finding.ply)).collect();
    for group in numbered.chunk_by(|a, b| b.1 - a.1 <= near) {
        let label = if let [(only, _)] = group {
            format!("#{only}")
        } else {
            format!("#{}–{}", group[0].0, group[group.len() - 1].0)
        };
        graph.marks.extend(group.iter().enumerate().map(|(at, &(_, ply))| Mark {
            x: ply as f64,
            label: if at == group.len() / 2 {
                label.clone()
            } else {
                String::new()
            },
        }));
    }
    Some(graph)
}
