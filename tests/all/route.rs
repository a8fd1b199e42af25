//! Where an answer comes from: the table of docs/store.md.

use crate::command::{Desk, TABLES, cells, column};

const ROOK: &str = "8/8/8/8/8/7R/k1K5/8 b - - 0 1";
const QUEEN_AGAINST_ROOK: &str = "8/8/8/8/8/2k5/1r6/3QK3 w - - 0 1";
const PHILIDOR: &str = "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 0 1";
const MATE_IN_ONE: &str = "k7/8/1K6/8/8/8/8/7R w - - 0 1";

fn source(desk: &Desk, line: &str) -> String {
    cells(&desk.rows(line)[0], "source")
}

#[test]
fn four_men_are_exact_by_default() {
    let desk = Desk::new();
    let positions = format!("probe '{ROOK}' '{QUEEN_AGAINST_ROOK}' '{MATE_IN_ONE}'");
    assert_eq!(column(&desk.rows(&positions), "source rounded"), ["solver,false"; 3]);
    assert_eq!(
        column(&desk.rows(&format!("{positions} --tables '{TABLES}'")), "source"),
        ["syzygy"; 3]
    );

    let told = desk.run(&format!("probe '{QUEEN_AGAINST_ROOK}'")).exits(0);
    assert!(
        !told.stdout.contains("short") && !told.stdout.contains('~'),
        "{}",
        told.stdout
    );
    assert_eq!(told.stderr, "");
}

#[test]
fn a_mate_in_one_is_never_in_doubt() {
    let row = &Desk::new().rows(&format!("probe '{MATE_IN_ONE}' --tables '{TABLES}'"))[0];
    assert_eq!(cells(row, "source dtz rounded best_move"), "syzygy,1,false,Rh8#");
}

#[test]
fn five_men_come_from_files_until_the_store_has_them() {
    let desk = Desk::new();
    let probe = format!("probe '{PHILIDOR}'");
    assert_eq!(source(&desk, &probe), "syzygy");
    assert_eq!(source(&desk, &format!("{probe} --solve")), "solver");

    assert_eq!(cells(&desk.rows(&probe)[0], "source dtz rounded"), "solver,29,false");
    assert_eq!(source(&desk, &format!("{probe} --tables '{TABLES}'")), "syzygy");
    assert_eq!(source(&desk, "survey KRBvKR"), "syzygy");
}

#[test]
fn no_file_serves_another_limit() {
    let desk = Desk::new();
    for limit in ["75", "none", "50,KRvK=10"] {
        assert_eq!(
            source(&desk, &format!("probe '{ROOK}' --tables '{TABLES}' --limit {limit}")),
            "solver"
        );
    }
    assert_eq!(
        source(&desk, &format!("probe '{ROOK}' --tables '{TABLES}' --limit 50,KQvK=10")),
        "syzygy"
    );
}
