//! Against the figures in `tests/data`, which other programs computed for this project.

use std::ops::RangeInclusive;

use halfmove::{Limit, Material, Query, Source, Survey, SurveyOptions, Tables, Verdict, ZugzwangKind};

use crate::command::{Desk, TABLES, cells, column};

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");

/// A row of other-limits.csv.
#[derive(Debug, PartialEq, serde::Deserialize)]
struct Figures {
    material: String,
    limit: String,
    turn: String,
    win: u64,
    undecided: u64,
    loss: u64,
    longest_win: u32,
    longest_loss: u32,
    zugzwangs: u64,
}

#[test]
fn other_limits() {
    compare_other_limits(3..=4);
}

#[test]
#[ignore = "solves five men"]
fn other_limits_with_five_men() {
    compare_other_limits(5..=5);
}

fn compare_other_limits(men: RangeInclusive<usize>) {
    let mut file = csv::Reader::from_path(format!("{DATA}/other-limits.csv")).unwrap();
    let mut rows: Vec<Figures> = file
        .records()
        .map(|row| row.unwrap().deserialize(None).unwrap())
        .collect();
    assert_eq!(rows.len(), 30);
    rows.retain(|row| men.contains(&row.material.parse::<Material>().unwrap().men()));
    assert!(!rows.is_empty());

    let solver = Source::new(Tables::embedded()).solving();
    let mut zugzwangs = Query::default();
    zugzwangs.zugzwang = Some(ZugzwangKind::Any);
    for both_sides in rows.chunks(2) {
        let Figures { material, limit, .. } = &both_sides[0];
        let endgame = material.parse().unwrap();
        let source = solver.clone().with_limits(limit.parse::<Limit>().unwrap());
        let survey = Survey::of(&source, endgame, &SurveyOptions::default()).unwrap();
        let zugzwangs = zugzwangs.count(&source, endgame).unwrap();

        for (expected, tally) in both_sides.iter().zip(&survey.sides) {
            let counts = tally.counts;
            let longest = |verdict| tally.longest.get(&verdict).map_or(0, |(plies, _)| *plies);
            let found = Figures {
                material: material.clone(),
                limit: limit.clone(),
                turn: tally.turn.to_string(),
                win: counts[Verdict::Win],
                undecided: counts[Verdict::Draw] + counts.drawn_by_rule(),
                loss: counts[Verdict::Loss],
                longest_win: longest(Verdict::Win),
                longest_loss: longest(Verdict::Loss),
                zugzwangs,
            };
            assert_eq!(&found, expected);
        }
    }
}

#[test]
fn verdicts_at_the_boundary_from_files_and_from_the_solver() {
    let desk = Desk::new();
    for options in [
        format!("--tables '{TABLES}'"),
        format!("--tables '{TABLES}' --exact"),
        "--solve --exact".into(),
    ] {
        let probed = desk.rows(&format!("probe '{DATA}/verdicts.csv' --check {options}"));
        assert_eq!(probed.len(), 378);
        for row in probed {
            assert_eq!(
                cells(&row, "verdict cause"),
                cells(&row, "input_verdict input_cause"),
                "{row}"
            );
            assert!(
                row.get("input_plies").is_none_or(|plies| plies.is_null())
                    || cells(&row, "plies") == cells(&row, "input_plies"),
                "{row}"
            );
        }
    }
}

#[test]
fn rounded_values_are_settled_as_the_solver_has_them() {
    let desk = Desk::new();
    let mut from_files = desk.rows(&format!("probe '{DATA}/boundary-130.fen' --tables '{TABLES}'"));
    from_files.retain(|row| row["verdict"] != "unknown");
    assert!(from_files.len() >= 20);

    desk.write("covered.fen", column(&from_files, "fen").join("\n"));
    let from_solver = desk.rows("probe covered.fen --solve");
    assert_eq!(
        column(&from_solver, "verdict spare"),
        column(&from_files, "verdict spare")
    );
}
