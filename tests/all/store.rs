//! Solving by default, and a store that is safe to keep.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use halfmove::{Limit, Source, Survey, SurveyOptions, Tables};
use serde_json::Value;

use crate::command::{Desk, Ran, TABLES, cells, column, rows};

const THREE_KNIGHTS: &str = "8/8/4k3/8/8/8/8/KNNN4 w";
const PAWN: &str = "8/8/8/8/8/4k3/1P6/K7 w - - 0 1";

/// The files in the folder `store`.
fn stored(desk: &Desk) -> Vec<PathBuf> {
    let mut files: Vec<_> = fs::read_dir(desk.path("store"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.sort();
    files
}

fn with_status(rows: &[Value], status: &str) -> Vec<String> {
    rows.iter()
        .filter(|row| row["status"] == status)
        .map(|row| cells(row, "material"))
        .collect()
}

/// Seeded positions of some endgames, in the file `some.fen`.
fn desk_with(endgames: &[&str]) -> Desk {
    use halfmove::shakmaty::EnPassantMode;
    use halfmove::shakmaty::fen::Fen;
    let desk = Desk::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let line = |endgame: &&str| {
        let position = crate::random::position(endgame, rng.u32(..100), &mut rng);
        format!("{}\n", Fen::from_position(&position, EnPassantMode::Legal))
    };
    desk.write(
        "some.fen",
        endgames.iter().cycle().take(3000).map(line).collect::<String>(),
    );
    desk
}

/// Sets the store's answers against those of the embedded files.
#[track_caller]
fn answers_rightly(desk: &Desk, options: &str) -> Ran {
    let ran = desk
        .run(&format!("probe some.fen --exact --solve --format json {options}"))
        .exits(0);
    let from_files = desk.rows("probe some.fen --exact --no-store");
    assert!(column(&ran.rows(), "verdict plies") == column(&from_files, "verdict plies"));
    ran
}

#[test]
fn what_no_file_has_is_solved_once() {
    let desk = Desk::new();
    let first = desk
        .run(&format!("probe '{THREE_KNIGHTS}' --format json"))
        .exits(0)
        .says("Solving KNNNvK and ")
        .says("takes about");
    assert_eq!(cells(&first.rows()[0], "verdict source"), "win,solver");
    assert_eq!(first.stderr.matches("Solving").count(), 1);
    for again in [
        format!("probe '{THREE_KNIGHTS}'"),
        "survey KvKNNN".into(),
        "survey KNNNvK --limit none".into(),
    ] {
        assert_eq!(desk.run(&again).exits(0).stderr, "");
    }
    assert!(with_status(&desk.rows("store list"), "stored").contains(&"KNNNvK".into()));
    let late = format!(
        "{}{}",
        format!("{THREE_KNIGHTS}\n").repeat(70_000),
        THREE_KNIGHTS.replace("KNNN", "KBBB")
    );
    assert_eq!(
        desk.write("long.fen", late)
            .run("probe long.fen --no-store --format csv")
            .exits(0)
            .stderr
            .matches("Solving")
            .count(),
        1
    );
    desk.run(&format!("probe '{THREE_KNIGHTS}' --no-store"))
        .exits(0)
        .says("Nothing is kept");
    Ran::of(desk.command("store list").env("HALFMOVE_STORE", "elsewhere"))
        .exits(0)
        .says("0 solved endgames in elsewhere");
}

#[test]
fn named_tables_are_not_made_up_for_unless_asked() {
    let desk = Desk::new();
    desk.run("store build KNNNvK").exits(0);
    let refused = desk
        .run(&format!("survey KNNNvK --tables '{TABLES}'"))
        .exits(2)
        .says("--solve");
    assert!(refused.stderr.lines().count() <= 2, "{}", refused.stderr);
    desk.run(&format!("survey KNNNvK --tables '{TABLES}' --solve --check"))
        .exits(0);
}

#[test]
fn another_limit_solves_only_what_it_touches() {
    let desk = Desk::new();
    assert_eq!(with_status(&desk.rows("store plan --pieces 4"), "missing").len(), 35);
    assert_eq!(with_status(&desk.rows("store build --pieces 4"), "solved").len(), 35);
    assert!(with_status(&desk.rows("store build --pieces 4 --limit 75,none"), "solved").is_empty());
    // KBNvK takes 33 moves and nothing else more than 31. No capture or promotion among four men leads to it.
    assert_eq!(
        with_status(&desk.rows("store build --pieces 4 --limit 32"), "solved"),
        ["KBNvK", "KBPvK", "KNPvK", "KPPvK"]
    );
    let serves = column(&desk.rows("store list"), "material serves");
    assert!(
        serves.contains(&"KBNvK,33 or more".into()) && serves.contains(&"KBNvK,32 only".into()),
        "{serves:?}"
    );
    let wins = |limit| {
        cells(
            &desk.rows(&format!("survey KBNvK --solve --limit {limit}"))[0],
            "win cursed_win",
        )
    };
    assert_eq!([32, 33].map(wins), ["1352775,138", "1352913,0"]);
    let serves = |line: &str| {
        cells(
            desk.rows(&format!("store build {line} --store other")).last().unwrap(),
            "serves",
        )
    };
    assert_eq!(serves("KBNvK --limit 33"), "33 or more");
    assert_eq!(serves("KQvKR --limit none,KQvK=5"), "KQvK=5 only");
}

#[test]
fn damage_is_reported_and_solved_again() {
    let desk = desk_with(&["KRvK", "KPvK", "KvKP"]);
    answers_rightly(&desk, "--store store");
    let damages: [fn(&mut Vec<u8>); 5] = [
        |bytes| bytes[9] ^= 1,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.clear(),
        |bytes| bytes[32..4000].fill(0),
        |bytes| *bytes = b"not ours at all, whatever its name says".repeat(9),
    ];
    for damage in damages {
        for path in stored(&desk)
            .into_iter()
            .filter(|path| fs::metadata(path).unwrap().len() > 5000)
        {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(
            with_status(
                &desk.run("store list --store store --format json").exits(1).rows(),
                "damaged"
            ),
            ["KQvK", "KRvK", "KPvK"]
        );
        answers_rightly(&desk, "--store store")
            .says("is damaged")
            .says("will be solved again");
        assert_eq!(answers_rightly(&desk, "--store store").stderr, "");
    }
}

#[test]
fn a_repair_is_kept() {
    let desk = Desk::new();
    desk.run("store build KRvK --store store").exits(0);
    let path = stored(&desk).remove(0);
    let mut bytes = fs::read(&path).unwrap();
    bytes[32..8000].fill(0);
    fs::write(path.with_file_name("KRvK.none+.hms"), &bytes).unwrap();
    fs::write(&path, bytes).unwrap();
    desk.run("probe --solve --line --store store '8/8/8/8/8/8/1k6/1R5K b - - 0 1' '8/8/8/4k3/8/8/n6R/7K w - - 0 1'")
        .exits(0)
        .says("is damaged");
    assert_eq!(
        with_status(&desk.rows("store list --store store"), "stored"),
        ["KRvK", "KNvK", "KRvKN"]
    );
}

#[test]
fn a_newer_format_and_other_files_are_left_alone() {
    let desk = desk_with(&["KRvK"]);
    desk.run("store build KRvK --store store").exits(0);
    let path = stored(&desk).remove(0);
    let newer = b"halfmove\x02\0\0\0 and what we cannot know";
    fs::write(&path, newer).unwrap();
    desk.write("store/KRvK.notes.hms", "mine")
        .write("store/KQvK.rtbw.part", "mine");
    answers_rightly(&desk, "--store store").says("newer format");
    assert_eq!(
        column(&desk.rows("store clean --store store"), "status"),
        ["removed", "newer"]
    );
    assert_eq!((stored(&desk).len(), fs::read(path).unwrap()), (3, newer.into()));
}

/// The files were written by the first release of the format. They must never be made again.
#[test]
fn the_first_format_opens_whole() {
    let desk = desk_with(&["KQvK", "KRvK", "KPvK", "KvKP", "KNNvK", "KQvKQ"]);
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/store-1"))
        .unwrap()
        .map(Result::unwrap)
    {
        desk.write(
            &format!("store/{}", entry.file_name().display()),
            fs::read(entry.path()).unwrap(),
        );
    }
    let before = stored(&desk);
    assert_eq!(
        with_status(&desk.rows("store list --store store"), "stored").len(),
        before.len()
    );
    assert_eq!(answers_rightly(&desk, "--store store").stderr, "");
    desk.run("survey KPvK KNNvK KQvKQ --solve --check --store store")
        .exits(0);
    let cursed = "probe some.fen --exact --solve --limit 50,KRvK=9";
    assert!(desk.rows(&format!("{cursed} --store store")) == desk.rows(&format!("{cursed} --no-store")));
    for table in ["needs", "neediest"].map(|table| format!("survey KPvK KRvK --solve --calm --print {table}")) {
        assert!(desk.rows(&format!("{table} --store store")) == desk.rows(&format!("{table} --no-store")));
    }
    assert_eq!(stored(&desk), before);
}

#[test]
fn a_store_that_cannot_be_written_costs_no_answer() {
    let desk = desk_with(&["KPvK", "KRvKN"]);
    desk.write("file", "in the way");
    let ran = answers_rightly(&desk, "--store file/store").says("is not kept");
    assert_eq!(ran.stderr.lines().count(), 1);
    desk.run("store build KRvK --store file/store")
        .exits(2)
        .says("could not be kept");
}

/// A limit on the size of files fails a write as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_costs_no_answer() {
    let desk = desk_with(&["KRvKN", "KQvKP"]);
    let line = "probe some.fen --exact --solve --format json";
    let mut command = std::process::Command::new("sh");
    let script = format!("trap '' XFSZ; ulimit -f 100; exec \"$0\" {line} --store store");
    let ran = Ran::of(
        command
            .args(["-c", &script, env!("CARGO_BIN_EXE_halfmove")])
            .current_dir(desk.path("")),
    )
    .exits(0)
    .says("is not kept");
    assert!(ran.stdout == desk.run(&format!("{line} --no-store")).stdout);
    assert!(
        column(&desk.rows("store list --store store"), "status")
            .iter()
            .all(|status| status == "stored")
    );
}

#[test]
fn killed_and_simultaneous_builds_leave_right_answers() {
    let desk = desk_with(&["KRBvKR", "KPvKP", "KQvKR", "KBPvK", "KRvKP"]);
    let mut rng = fastrand::Rng::with_seed(2);
    let start = || {
        desk.command("store build KRBvKR --pieces 4 --store store --format json")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for round in 0..24 {
        let builds = [start(), start()];
        thread::sleep(Duration::from_millis(rng.u64(..20 + 2 * round)));
        for mut build in builds {
            build.kill().unwrap();
            build.wait().unwrap();
        }
        assert!(with_status(&desk.rows("store list --store store"), "damaged").is_empty());
    }
    let finished = with_status(&desk.rows("store list --store store"), "stored");
    for build in [start(), start()] {
        let output = build.wait_with_output().unwrap();
        assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("warning"));
    }
    assert_eq!(
        with_status(&desk.rows("store list --store store"), "stored").len(),
        stored(&desk).len()
    );
    assert!(!finished.is_empty());
    assert_eq!(answers_rightly(&desk, "--store store").stderr, "");
}

#[test]
fn an_interrupted_build_goes_on_from_what_it_finished() {
    let desk = Desk::new();
    desk.run("store build KQvK KRvK --store store").exits(0);
    desk.write("store/KPvK.part", "half of a file")
        .write("store/KQvK.part", "");
    assert_eq!(
        with_status(&desk.rows("store list --store store"), "unfinished"),
        ["KQvK", "KPvK"]
    );
    let built = desk.rows("store build KPvK --store store");
    assert_eq!(with_status(&built, "stored"), ["KQvK", "KRvK"]);
    assert_eq!(stored(&desk).len(), built.len());
    assert_eq!(
        cells(
            &desk.rows(&format!("probe '{PAWN}' --solve --store store"))[0],
            "verdict"
        ),
        "win"
    );
}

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
fn every_vector_level_writes_what_the_others_read() {
    let desk = desk_with(&["KRvKN", "KPvKP", "KBBvK"]);
    for level in ["baseline", "avx2"] {
        Ran::of(
            desk.command(&format!("survey KRvKN KPvKP KBBvK --solve --check --store {level}"))
                .env("HALFMOVE_VECTORS", level),
        )
        .exits(0);
        let ours = answers_rightly(&desk, &format!("--store {level}")).stdout;
        let line = format!("probe some.fen --exact --solve --format json --store {level}");
        assert!(Ran::of(desk.command(&line).env("HALFMOVE_VECTORS", level)).stdout == ours);
    }
}

#[test]
fn no_limit_in_one_phase_leaves_the_curses_of_later_ones() {
    let cursed = |line: &str, side: usize| cells(&rows(&format!("survey {line}"))[side], "cursed_win");
    assert_eq!(cursed("KNNvKP --limit KNNvKP=none", 1), "21754");
    for limit in ["none", "1000"] {
        let limits = format!("--limit {limit},KQvK=2,KRvK=2");
        assert_eq!(cursed(&format!("KPvK {limits}"), 0), "61711");
        let probed = rows(&format!("probe '{PAWN}' {limits}")).remove(0);
        assert_eq!(
            cells(&probed, "verdict cause exceptions"),
            "cursed-win,length,KQvK=2,KRvK=2"
        );
        let desk = Desk::new();
        desk.run(&format!("survey KPvK {limits} --out plots")).exits(0);
        assert!(desk.read("plots/KPvK-distances.svg").contains("Cursed depth"));
    }
}

#[test]
fn a_limit_past_every_win_is_as_good_as_none() {
    let survey = |limit: Limit| {
        let source = Source::new(Tables::embedded()).with_limits(limit);
        Survey::of(&source, "KQvKP".parse().unwrap(), &SurveyOptions::default())
            .unwrap()
            .sides
            .remove(0)
    };
    for moves in [16_384, 32_768, u16::MAX] {
        let limited = survey(Limit::Moves(moves.try_into().unwrap()));
        assert_eq!(limited.distances, survey(Limit::None).distances);
    }
}
