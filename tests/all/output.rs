//! What every command promises of its output.

use std::io::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::command::{Desk, Ran};

#[test]
fn users_text_stays_text() {
    let desk = Desk::new();
    desk.write(
        "g.pgn",
        "[White \"<script>x}\\\"\"]\n[Black \"=1+1\"]\n[FEN \"3k4/4r3/3K4/3B4/8/8/8/5R2 w\"]\n1. Rf2 *",
    );
    desk.run("games g.pgn --out audit").exits(0);
    desk.run("lesson g.pgn --out audit").exits(0);
    for name in ["report.html", "timeline-1.svg", "worksheet.html"] {
        let text = desk.read(&format!("audit/{name}"));
        assert!(
            !text.contains("<script>x") && (text.contains("&lt;script") || text.contains("&#60;script")),
            "{name}"
        );
    }
    assert!(desk.read("audit/games.csv").contains(",'=1+1,"));
    assert_eq!(desk.rows("games g.pgn")[0]["black"], "=1+1");
    assert_eq!(desk.rows("games audit/study.pgn")[0]["error"], serde_json::Value::Null);
}

#[test]
fn a_closed_pipe_is_quiet_and_costs_no_files() {
    let desk = Desk::new();
    for line in ["find KRvKN", "survey KRvK --out report"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert!(
            !Ran::of(desk.command(line).stdout(writer))
                .exits(0)
                .stderr
                .contains("error")
        );
    }
    assert!(desk.path("report/report.html").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    Ran::of(
        Desk::new()
            .command("survey KRvK")
            .stdout(std::fs::File::create("/dev/full").unwrap()),
    )
    .exits(2)
    .says("No space left");
}

#[test]
fn a_killed_run_leaves_earlier_outputs_as_they_were() {
    let desk = Desk::new();
    desk.run("probe '8/8/8/8/8/8/k7/6KR w' --out report").exits(0);
    let listing = || std::fs::read_dir(desk.path("report")).unwrap().count();
    let before = (listing(), desk.read("report/positions.csv"));
    let printed = std::fs::File::create(desk.path("printed")).unwrap();
    let mut child = desk
        .command("probe - --out report --format csv")
        .stdin(Stdio::piped())
        .stdout(printed)
        .spawn()
        .unwrap();
    child
        .stdin
        .as_mut()
        .unwrap()
        .write_all("8/8/8/8/8/8/k7/6KN w\n".repeat(60_000).as_bytes())
        .unwrap();
    let start = Instant::now();
    while desk.read("printed").is_empty() {
        assert!(start.elapsed() < Duration::from_secs(60), "no rows were written");
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((listing(), desk.read("report/positions.csv")), before);
}

#[test]
fn every_help_has_examples_and_the_manual_has_every_command() {
    let desk = Desk::new();
    let manual = desk.run("man").exits(0).stdout;
    for command in [
        "survey",
        "probe",
        "games",
        "claim",
        "find",
        "fortress",
        "lesson",
        "tables",
        "tables list",
        "tables fetch",
        "tables verify",
        "completions",
        "man",
    ] {
        desk.run(&format!("{command} --help")).exits(0).says("Examples:");
        assert!(
            manual.contains(&format!("HALFMOVE {}", command.to_uppercase())),
            "{command}"
        );
    }
    desk.run("completions bash").exits(0).says("--zugzwang");
}

const ROOK: &str = "8/8/8/8/8/8/k7/6KR w";

fn listing(desk: &Desk, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(desk.path(folder)).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn an_input_is_never_replaced() {
    let desk = Desk::new();
    desk.run("survey KRvK --out b").exits(0);
    desk.write("positions.csv", ROOK)
        .write("study.pgn", "[FEN \"3k4/4r3/3K4/3B4/8/8/8/5R2 w\"]\n1. Rf2 *");
    let before = ["positions.csv", "study.pgn", "b/outcomes.csv"].map(|name| desk.read(name));
    for line in [
        "probe positions.csv --out .",
        "lesson study.pgn --out b/..",
        "survey KQvK --baseline b/outcomes.csv --out b",
    ] {
        assert!(
            desk.run(&format!("{line} --force"))
                .exits(2)
                .says("this is an input")
                .stdout
                .is_empty()
        );
    }
    let piped = std::fs::File::open(desk.path("positions.csv")).unwrap();
    Ran::of(desk.command("probe - --out . --force").stdin(piped))
        .exits(2)
        .says("this is an input");
    assert_eq!(
        ["positions.csv", "study.pgn", "b/outcomes.csv"].map(|name| desk.read(name)),
        before
    );
}

#[test]
fn only_force_replaces_what_halfmove_did_not_write() {
    let desk = Desk::new();
    for name in ["report.html", "KRvK-distances.svg", "outcomes.csv"] {
        desk.write(&format!("out/{name}"), "mine");
        assert!(
            desk.run("survey KRvK --out out")
                .exits(2)
                .says(name)
                .says("--force")
                .stdout
                .is_empty()
        );
        assert_eq!(desk.read(&format!("out/{name}")), "mine");
        desk.run("survey KRvK --out out --force").exits(0);
        desk.run("survey KRvK --out out").exits(0);
    }
}

#[test]
fn a_rerun_replaces_its_own_set_whole_and_nothing_else() {
    let desk = Desk::new();
    desk.run("survey KQvK KRvK --limit 5,50 --out out").exits(0);
    desk.run(&format!("probe '{ROOK}' --out out --force")).exits(0);
    desk.write("out/notes.txt", "mine")
        .write("out/limits.parquet", "changed, and so mine");
    desk.run("survey KRvK --out fresh").exits(0);
    desk.run(&format!("probe '{ROOK}' --out fresh --force")).exits(0);
    desk.run("survey KRvK --out out --force").exits(0);
    desk.write("fresh/notes.txt", "").write("fresh/limits.parquet", "");
    assert_eq!(listing(&desk, "out"), listing(&desk, "fresh"));
}

#[test]
fn a_run_without_a_result_writes_nothing() {
    let desk = Desk::new();
    desk.write("g.pgn", "[White \"A\"]\n1. e4 *")
        .write("bad.fen", "8/8/8/8/8/8/8/8 w");
    desk.run("games g.pgn --out out").exits(0);
    let before = (
        listing(&desk, "out"),
        desk.read("out/games.csv"),
        desk.read("out/report.html"),
    );
    for line in ["games g.pgn --player nobody", "probe bad.fen", "survey KRvK --on q=a1"] {
        desk.run(&format!("{line} --out out")).exits(2);
        desk.run(&format!("{line} --out new/folder")).exits(2);
    }
    assert_eq!(
        (
            listing(&desk, "out"),
            desk.read("out/games.csv"),
            desk.read("out/report.html")
        ),
        before
    );
    assert!(!desk.path("new").exists());
}

#[test]
fn another_commands_results_are_not_replaced() {
    let desk = Desk::new();
    desk.run("survey KRvK --out both").exits(0);
    let report = desk.read("both/report.html");
    desk.run("fortress KRvKN --out both")
        .exits(2)
        .says("a result of `halfmove survey`");
    assert_eq!(desk.read("both/report.html"), report);
    desk.run("fortress KRvKN --out both --force").exits(0);
}

#[test]
fn positions_without_a_verdict_replace_no_results() {
    let desk = Desk::new().with_tables("few", &["KQvK"]);
    desk.write("p.fen", "8/8/8/4k3/8/8/8/KR6 w\n8/8/8/4k3/8/8/8/KR6 b")
        .run("probe p.fen --out kept")
        .exits(0);
    let before = desk.read("kept/positions.csv");
    desk.run("probe p.fen --out kept --tables few")
        .exits(2)
        .says("tables fetch");
    assert_eq!(desk.read("kept/positions.csv"), before);
    desk.write("p.csv", "fen,moves_without_progress\n8/8/8/4k3/8/8/8/KR6 w,45")
        .run("probe p.csv")
        .exits(2)
        .says("`45` may be it");
}
