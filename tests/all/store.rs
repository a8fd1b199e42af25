//! Solving by default, and a store that is safe to keep.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use halfmove::shakmaty::{Bitboard, Board, Chess, Color, Position};
use halfmove::{Judge, Limit, Precision, Source, Store, Survey, SurveyOptions, Tables, Verdict, parse_position};
use serde_json::Value;

use crate::command::{Desk, Ran, TABLES, cells, column, rows};
use crate::random;

const THREE_KNIGHTS: &str = "8/8/4k3/8/8/8/8/KNNN4 w";
const PAWN: &str = "8/8/8/8/8/4k3/1P6/K7 w - - 0 1";

/// The files in the folder `store`.
pub fn stored(desk: &Desk) -> Vec<PathBuf> {
    let mut files: Vec<_> = fs::read_dir(desk.path("store"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.sort();
    files
}

pub fn with_status(rows: &[Value], status: &str) -> Vec<String> {
    rows.iter()
        .filter(|row| row["status"] == status)
        .map(|row| cells(row, "material"))
        .collect()
}

/// Seeded positions of some endgames, in the file `some.fen`.
pub fn desk_with(endgames: &[&str]) -> Desk {
    use halfmove::shakmaty::EnPassantMode;
    use halfmove::shakmaty::fen::Fen;
    let desk = Desk::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let line = |endgame: &&str| {
        let position = random::position(endgame, rng.u32(..100), &mut rng);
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
pub fn answers_rightly(desk: &Desk, options: &str) -> Ran {
    let ran = desk
        .run(&format!("probe some.fen --exact --solve --format json {options}"))
        .exits(0);
    let from_files = desk.rows(&format!("probe some.fen --exact --no-store --tables '{TABLES}'"));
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

#[test]
fn a_users_own_part_file_is_left_alone() {
    let desk = Desk::new();
    desk.write("store/KRvK.part", "my notes").write("store/KQvK.part", "");
    for line in ["store build KRvK", "store list", "store clean"] {
        assert_eq!(
            column(&desk.rows(&format!("{line} --store store")), "material"),
            ["KRvK"]
        );
    }
    assert_eq!(
        (desk.read("store/KRvK.part"), stored(&desk).len()),
        ("my notes".into(), 2)
    );
}

#[test]
fn cleaning_a_limit_removes_only_what_serves_no_other() {
    let desk = Desk::new();
    desk.run("store build KBNvK KRvK --limit 20,50 --store store").exits(0);
    let before = stored(&desk);
    assert!(with_status(&desk.rows("store clean --limit 75 --store store"), "removed").is_empty());
    let dry_run = desk.rows("store clean --limit 20 --dry-run --store store");
    assert_eq!(with_status(&dry_run, "would-remove"), ["KBNvK"]);
    assert_eq!(stored(&desk), before);

    desk.run("store clean --limit 20 --store store")
        .exits(0)
        .says("Removed 1 file")
        .says("3 files left, serving other limits too");
    assert!(with_status(&desk.rows("store plan KBNvK KRvK --store store"), "missing").is_empty());
    assert_eq!(
        with_status(&desk.rows("store plan KBNvK --limit 20 --store store"), "missing"),
        ["KBNvK"]
    );
}

#[test]
fn cleaning_an_exception_leaves_what_serves_the_general_limit() {
    let desk = Desk::new();
    for limits in ["12", "12,KRvK=9"] {
        desk.run(&format!("store build KRvK KBNvK --limit {limits} --store store"))
            .exits(0);
    }
    let cleaned = desk.rows("store clean --limit 12,KRvK=9 --store store");
    assert_eq!(with_status(&cleaned, "removed"), ["KRvK"]);
    assert!(with_status(&desk.rows("store plan KRvK KBNvK --limit 12 --store store"), "missing").is_empty());
}

#[test]
fn cleans_at_once_share_the_work() {
    let desk = Desk::new();
    desk.run("store build --pieces 4 --store store").exits(0);
    let removed: usize = thread::scope(|scope| {
        let cleans = [(); 4].map(|()| scope.spawn(|| desk.rows("store clean --store store")));
        cleans
            .into_iter()
            .map(|clean| with_status(&clean.join().unwrap(), "removed").len())
            .sum()
    });
    assert_eq!((removed, stored(&desk).len()), (35, 0));
}

/// On NFS, deleting a file that another machine has mapped would crash the process there.
#[test]
fn a_file_that_is_being_read_is_not_removed() {
    let desk = Desk::new();
    desk.run("store build KQvK --store store").exits(0);
    let judge = Judge::new(
        Source::new(Tables::embedded())
            .solving()
            .with_store(Store::at(desk.path("store"))),
    );
    // One endgame is found in the store, and the other is solved into it.
    for fen in ["8/8/8/8/8/8/k7/6KQ w", "8/8/8/8/8/8/k7/6KR w"] {
        judge.judge(&parse_position(fen).unwrap()).unwrap();
    }
    assert_eq!(column(&desk.rows("store clean --store store"), "status"), ["in-use"; 2]);
    drop(judge);
    assert_eq!(
        column(&desk.rows("store clean --store store"), "status"),
        ["removed"; 2]
    );
}

#[test]
fn a_plan_counts_a_solution_once_for_all_the_limits_that_it_serves() {
    let desk = Desk::new();
    let line = "KBNvK --limit 31-35 --store store";
    let plan = desk.rows(&format!("store plan {line}"));
    assert_eq!(with_status(&plan, "shared").len(), 10);
    assert_eq!(
        with_status(&plan, "missing"),
        with_status(&desk.rows(&format!("store build {line}")), "solved")
    );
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
    let finished = || with_status(&desk.rows("store list --store store"), "stored").len();
    for _ in 0..12 {
        let before = finished();
        let mut builds = [start(), start()];
        // They are killed soon after they have got somewhere, however quick this machine is.
        while finished() == before && builds[0].try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        thread::sleep(Duration::from_micros(rng.u64(..3000)));
        for mut build in builds {
            build.kill().unwrap();
            build.wait().unwrap();
        }
        assert!(with_status(&desk.rows("store list --store store"), "damaged").is_empty());
    }
    assert!(finished() >= 12);
    for build in [start(), start()] {
        let output = build.wait_with_output().unwrap();
        assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("warning"));
    }
    assert_eq!(
        with_status(&desk.rows("store list --store store"), "stored").len(),
        stored(&desk).len()
    );

    assert_eq!(answers_rightly(&desk, "--store store").stderr, "");
}

#[test]
fn an_interrupted_build_goes_on_from_what_it_finished() {
    let desk = Desk::new();
    desk.run("store build KQvK KRvK --store store").exits(0);
    desk.write("store/KPvK.depths.halfmove-part", "half of a file")
        .write("store/KQvK.needs.halfmove-part", "");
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

/// Of KNNvKP with Black to move. `--check` holds the figure against the generator's.
fn published_cursed_wins_of_the_pawn() -> String {
    cells(
        &rows(&format!("survey KNNvKP --check --tables '{TABLES}'"))[1],
        "cursed_win",
    )
}

/// The wins of KPvK with White to move, with no limit while the pawn is on the board and `later` once it has promoted.
///
/// It shares nothing with the solver: it goes over shakmaty's moves until no further position turns out to be won,
/// and takes the distances after a promotion from the Syzygy files.
fn wins_of_the_pawn(later: Limit) -> usize {
    let files = Judge::new(Source::new(Tables::embedded()));
    let is_lost_in_time = |promoted: &Chess| {
        let judgement = files
            .judge_all(std::slice::from_ref(promoted), Precision::Plies)
            .remove(0)
            .unwrap()
            .judgement;
        judgement.verdict == Verdict::Loss && judgement.plies <= later.plies()
    };
    let positions = every_position_of_the_pawn();
    let numbers: HashMap<&Chess, usize> = positions.iter().zip(0..).collect();

    // For each position, whether White wins it, and the positions of KPvK that its moves lead to.
    let mut is_won = vec![false; positions.len()];
    let mut open = Vec::new();
    for (number, position) in positions.iter().enumerate() {
        let next = position
            .legal_moves()
            .into_iter()
            .map(|mv| position.clone().play(mv).unwrap());
        let (with_pawn, without): (Vec<_>, Vec<_>) = next.partition(|next| next.board().pawns().any());
        if position.turn().is_white() && without.iter().any(is_lost_in_time) {
            is_won[number] = true;
        } else if position.turn().is_white() || (without.is_empty() && !position.is_stalemate()) {
            open.push((number, Vec::from_iter(with_pawn.iter().map(|next| numbers[next]))));
        }
    }
    loop {
        let before = open.len();
        open.retain(|(number, next)| {
            let mut are_won = next.iter().map(|&next| is_won[next]);
            let is_whites_turn = positions[*number].turn().is_white();
            is_won[*number] = if is_whites_turn {
                are_won.any(|won| won)
            } else {
                are_won.all(|won| won)
            };
            !is_won[*number]
        });
        if open.len() == before {
            return positions
                .iter()
                .zip(is_won)
                .filter(|(position, won)| *won && position.turn().is_white())
                .count();
        }
    }
}

/// With the pawn on the queen's side, since mirror images count once.
fn every_position_of_the_pawn() -> Vec<Chess> {
    let mut positions = Vec::new();
    for pawn in Bitboard::WEST & !Bitboard::BACKRANKS {
        for white in !Bitboard::from(pawn) {
            for black in !Bitboard::from(pawn).with(white) {
                let men = [
                    (pawn, Color::White.pawn()),
                    (white, Color::White.king()),
                    (black, Color::Black.king()),
                ];
                let board = Board::from_iter(men);
                positions.extend(
                    Color::ALL
                        .map(|turn| random::legal(board.clone(), turn, 0))
                        .into_iter()
                        .flatten(),
                );
            }
        }
    }
    positions
}

#[test]
fn no_limit_in_one_phase_leaves_the_curses_of_later_ones() {
    let cursed = |line: &str, side: usize| cells(&rows(&format!("survey {line}"))[side], "cursed_win");
    // The pawn's cursed wins are all cursed after it has queened, so they stay as the generator publishes them.
    assert_eq!(
        cursed("KNNvKP --limit KNNvKP=none", 1),
        published_cursed_wins_of_the_pawn()
    );
    let by_plain_search = (wins_of_the_pawn(Limit::None) - wins_of_the_pawn(Limit::moves(2))).to_string();
    for limit in ["none", "1000"] {
        let limits = format!("--limit {limit},KQvK=2,KRvK=2");
        assert_eq!(cursed(&format!("KPvK {limits}"), 0), by_plain_search);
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
