//! Work that does not fit the memory or the disk.

use std::process::Command;

use crate::command::{Desk, Ran, column};
use crate::store::{answers_rightly, desk_with, with_status};

#[test]
fn work_that_cannot_fit_is_refused_with_its_figure() {
    let desk = Desk::new();
    desk.write("g.pgn", r#"[FEN "4k3/7r/8/8/8/8/P7/R3K3 w"] 1. a4 *"#)
        .write("p.fen", "4k3/7r/8/8/8/8/P7/R3K3 w");
    for line in [
        "games g.pgn",
        "probe p.fen",
        "store plan KRPvKR",
        "survey KRPvKR",
        "store build KRPvKR",
        "find KRBvKR --count",
        "survey KRBvKR",
    ] {
        let ran = desk
            .run(&format!("{line} --memory 50M --store store"))
            .exits(2)
            .says("needs about")
            .says("50 MB");
        assert!(!ran.stderr.contains("Solving") && !desk.path("store").exists());
    }
    for line in ["games g.pgn", "probe p.fen", "survey KRNvKR"] {
        let ran = desk
            .run(&format!("{line} --memory 200M --out results"))
            .exits(2)
            .says("needs about");
        assert!(ran.stderr.lines().count() == 1 && !desk.path("results").exists());
    }
    desk.run("survey KRvK --memory lots").exits(2).says("800M");
}

#[test]
fn an_endgame_that_does_not_fit_leaves_the_rest_one_job() {
    let ran = Desk::new()
        .run("survey KBBvKNN KNNNvK --solve --limit 10,20 --memory 1G --format json")
        .exits(2);
    let ran = ran.says("KBBvKNN needs about");
    assert_eq!(column(&ran.rows(), "material"), ["KNNNvK"; 4]);
    assert_eq!(ran.stderr.matches("Solving").count(), 1);
}

#[test]
fn six_men_are_never_solved_into_memory() {
    let desk = Desk::new();
    desk.write("file", "in the way");
    desk.run("survey KNNNNvK --store file/store")
        .exits(2)
        .says("cannot write to the store");
}

#[test]
fn work_that_cannot_fit_the_disk_is_refused_at_once() {
    let desk = Desk::new();
    // Each of these takes tens of terabytes.
    for (line, code) in [
        ("store build --pieces 6", 2),
        ("survey KPPvKPP", 2),
        ("store plan KPPvKPP", 0),
    ] {
        let ran = desk
            .run(&format!("{line} --limit 1-200 --memory 1T --store store"))
            .exits(code);
        let ran = ran.says("TB of disk, and store has");
        assert!(!ran.stderr.contains("Solving") && !desk.path("store").exists());
    }
}

#[test]
fn a_store_that_cannot_be_written_costs_no_answer() {
    let desk = desk_with(&["KPvK", "KRvKN"]);
    desk.write("file", "in the way");
    let ran = answers_rightly(&desk, "--store file/store").says("is not kept");
    assert_eq!(ran.stderr.lines().count(), 1);
    desk.run("find KRvKN --solve --count --store file/store")
        .exits(0)
        .says("is not kept");
}

#[test]
fn a_job_whose_point_is_the_store_fails_without_it() {
    let desk = Desk::new();
    desk.write("file", "in the way");
    for line in ["store build KRvK", "survey KRvK --solve --part part.json"] {
        desk.run(&format!("{line} --store file/store"))
            .exits(2)
            .says("cannot write to the store");
    }
    assert!(!desk.path("part.json").exists());
}

/// A limit on the size of files, here of about 50 kB, fails a write as a full disk does.
#[cfg(unix)]
fn on_a_full_disk(desk: &Desk, line: &str) -> Ran {
    let script = format!("trap '' XFSZ; ulimit -f 100; exec \"$0\" {line} --store store");
    let mut command = Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_halfmove")]);
    Ran::of(command.current_dir(desk.path("")))
}

#[cfg(unix)]
#[test]
fn a_full_disk_costs_no_answer() {
    let desk = desk_with(&["KRvKN", "KQvKP"]);
    for line in [
        "probe some.fen --exact --solve --format json",
        "survey KRvKB --solve --calm --format json",
    ] {
        let ran = on_a_full_disk(&desk, line).exits(0).says("is not kept");
        assert!(ran.stdout == desk.run(&format!("{line} --no-store")).stdout);
    }
    let statuses = column(&desk.rows("store list --store store"), "status");
    assert!(statuses.iter().all(|status| status == "stored"));
}

#[cfg(unix)]
#[test]
fn a_build_stops_on_a_full_disk() {
    let desk = Desk::new();
    let ran = on_a_full_disk(&desk, "store build --pieces 5")
        .exits(2)
        .says("cannot write to the store");
    assert_eq!(ran.stdout, "");
    let left = desk.rows("store list --store store");
    assert_eq!(with_status(&left, "stored").len(), left.len());
    assert!(left.len() < 35, "it went on to five men");
}

#[cfg(unix)]
#[test]
fn solutions_that_stay_in_memory_count_against_it() {
    let desk = Desk::new();
    let plan = desk.rows("store plan KPvKP --store store");
    let most = plan.iter().map(|row| row["memory"].as_u64().unwrap()).max().unwrap();
    let line = format!("survey KPvKP --solve --memory {}B", most + 1_000_000);
    on_a_full_disk(&desk, &line).exits(2).says("of memory");
    desk.run(&format!("{line} --store store")).exits(0);
}
