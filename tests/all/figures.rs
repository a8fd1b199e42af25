//! Against the figures in `tests/data`, which other programs computed for this project.

use halfmove::{Source, Survey, SurveyOptions, Tables, Verdict};

use crate::command::{Desk, TABLES, cells, column};

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");

#[test]
fn other_limits() {
    let desk = Desk::new();
    let solver = Source::new(Tables::embedded()).solving();
    let rows: Vec<Vec<_>> = include_str!("../data/other-limits.csv")
        .lines()
        .skip(1)
        .map(|line| line.split(',').collect())
        .collect();
    assert_eq!(rows.len(), 30);
    for pair in rows.chunks(2) {
        let name = pair[0][0];
        let limit = pair[0][1];
        let source = solver.clone().with_limits(limit.parse::<halfmove::Limit>().unwrap());
        let survey = Survey::of(&source, name.parse().unwrap(), &SurveyOptions::default()).unwrap();
        let zugzwangs = desk
            .run(&format!("find {name} --zugzwang --count --solve --limit {limit}"))
            .exits(0)
            .stdout;
        for (row, tally) in pair.iter().zip(&survey.sides) {
            let counts = tally.counts;
            let longest = |verdict| tally.longest.get(&verdict).map_or(0, |(plies, _)| *plies);
            let undecided = counts[Verdict::Draw] + counts.drawn_by_rule();
            let found = format!(
                "{},{},{undecided},{},{},{},{}",
                tally.turn,
                counts[Verdict::Win],
                counts[Verdict::Loss],
                longest(Verdict::Win),
                longest(Verdict::Loss),
                zugzwangs.trim()
            );
            assert_eq!(found, row[2..].join(","), "{name} under {limit}");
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
    let from_files = column(
        &Desk::new().rows(&format!("probe '{DATA}/boundary-130.fen' --tables '{TABLES}'")),
        "verdict spare",
    );
    let covered: Vec<_> = include_str!("../data/boundary-130.fen")
        .lines()
        .zip(from_files)
        .filter(|(_, row)| row != "unknown,")
        .collect();
    let (fens, from_files): (Vec<_>, Vec<_>) = covered.into_iter().unzip();
    assert!(fens.len() >= 20);
    assert_eq!(
        column(
            &Desk::new()
                .write("some.fen", fens.join("\n"))
                .rows("probe some.fen --solve"),
            "verdict spare"
        ),
        from_files
    );
}
