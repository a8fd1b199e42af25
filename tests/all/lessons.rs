//! `lesson`: what it chooses. `study` confirms what it says.

use std::collections::BTreeSet;

use halfmove::shakmaty::Position;
use halfmove::{Judge, Material, Source, Store, Tables};
use serde_json::Value;

use crate::command::{Desk, FAMOUS, TABLES, cells, column};
use crate::study::{Chapter, Checker};

const PHILIDOR: &str = "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 0 1";
const STALEMATE_TRICK: &str = "8/8/8/8/8/1Q6/2p3K1/1k6 b - - 0 1";

/// Makes a lesson and confirms it.
fn lesson(desk: &Desk, arguments: &str) -> (Vec<Value>, Vec<Chapter>) {
    let exercises = desk.rows(&format!("lesson {arguments} --out lesson --store store"));
    let source = Source::new(Tables::open([TABLES]).unwrap())
        .solving_the_rest()
        .with_store(Store::at(desk.path("store")));
    let mut checker = Checker {
        judge: Judge::new(source),
        claims: 0,
    };
    let chapters = desk
        .read("lesson/study.pgn")
        .split("[Event ")
        .skip(1)
        .map(|chapter| checker.chapter(chapter))
        .collect();
    assert!(2 * checker.claims >= exercises.len().min(64));
    (exercises, chapters)
}

fn study(desk: &Desk) -> String {
    desk.read("lesson/study.pgn").replace('\n', " ")
}

#[test]
fn a_lesson_on_an_endgame_has_its_arc() {
    const ARC: [&str; 7] = ["fortress", "hold", "reach", "twin", "break", "fiftieth", "win"];
    let desk = Desk::new();
    for endgame in [
        "KBPvK", "KNPvK", "KRvKB", "KQvKP", "KQvKRP", "KQvKBN", "KQvKBB", "KRPvKR", "KBPvKB", "KRBvKR", "KNNvKP",
    ] {
        let (exercises, chapters) = lesson(&desk, endgame);
        let themes = column(&exercises, "theme");
        let count = |wanted: &[&str]| themes.iter().filter(|theme| wanted.contains(&theme.as_str())).count();
        assert!(
            themes
                .iter()
                .map(|theme| ARC.iter().position(|part| part == theme).unwrap())
                .is_sorted(),
            "{endgame}"
        );
        assert!(
            themes.len() >= 10 && ARC[..5].iter().all(|part| count(&[part]) > 0),
            "{endgame}: {themes:?}"
        );
        assert!(
            2 * count(&["fortress", "hold", "reach", "fiftieth"]) >= themes.len(),
            "{endgame}: {themes:?}"
        );
        assert_eq!(
            count(&["fiftieth", "win"]) > 0,
            ["KQvKBB", "KRBvKR", "KNNvKP"].contains(&endgame),
            "{endgame}"
        );
        let quizzes = exercises.iter().filter(|row| row["theme"] == "twin");
        assert_eq!(
            quizzes.map(|row| cells(row, "answer")).collect::<BTreeSet<_>>().len(),
            2,
            "{endgame}"
        );
        for (row, Chapter { start, moves }) in exercises.iter().zip(&chapters) {
            assert_eq!(Material::of(start.board()).to_string(), endgame);
            let takes = moves
                .iter()
                .step_by(2)
                .take(3)
                .any(|step| step.is_capture() || step.is_promotion());
            assert!(
                !(takes && ["fortress", "hold"].contains(&&*cells(row, "theme"))),
                "{row}"
            );
        }
        assert!(
            study(&desk).matches("claims the draw").count() >= count(&["fiftieth"]),
            "{endgame}"
        );
        let worksheet = desk.read("lesson/worksheet.html");
        let handout = desk.read("lesson/handout.html");
        assert!(
            worksheet.len() < 3_000_000 && worksheet.contains("Nothing else does"),
            "{endgame}"
        );
        assert!(
            ["<script", "Answers", "Nothing else", "Draws", "Loses", "lichess"]
                .iter()
                .all(|leak| !handout.contains(leak))
        );
    }
}

#[test]
fn the_hardest_try_tests_the_idea_and_titles_and_grades_are_true() {
    let desk = Desk::new();
    lesson(&desk, &format!("'{STALEMATE_TRICK}'"));
    assert!(study(&desk).contains("1...Ka1 $1") && study(&desk).contains("2.Qxc2 { Stalemate: a draw. }"));
    let positions = [
        "7k/8/6K1/8/8/8/8/R7 w - - 98 60",
        "K7/7Q/8/8/8/8/1kp5/8 b",
        "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 70 60",
    ];
    let (exercises, _) = lesson(&desk, &positions.map(|fen| format!("'{fen}'")).join(" "));
    assert_eq!(
        column(&exercises, "title grade"),
        [
            "Mate in one,easy",
            "Find the draw,easy",
            "Win before the count runs out,hard"
        ]
    );
}

#[test]
fn a_coachs_list_is_kept_as_it_is_given() {
    let desk = Desk::new();
    desk.write(
        "list.csv",
        format!("Title,FEN,Note\nFirst <b>,{STALEMATE_TRICK},Look at the corner.\nSecond,{PHILIDOR},\nBad,8/8 w,\n"),
    );
    desk.write(
        "list.epd",
        "6bk/8/8/8/8/8/2K5/R7 w - - id \"Third\"; c0 \"Stay put.\";\n",
    );
    desk.write(
        "list.pgn",
        "[Event \"Fourth\"]\n[FEN \"8/8/8/8/8/2k5/8/KBN5 w - - 0 1\"]\n\n{ Take your time. } *\n",
    );
    desk.run("lesson list.csv --out lesson")
        .exits(2)
        .says("list.csv:4")
        .says("2 exercises");
    desk.write("list.csv", desk.read("list.csv").replace("Bad,8/8 w,\n", ""));
    let (exercises, _) = lesson(&desk, "list.csv vancura list.epd list.pgn");
    assert_eq!(
        column(&exercises, "title"),
        ["First <b>", "Second", "The Vancura defence", "Third", "Fourth"]
    );
    assert_eq!(
        column(&exercises, "fen")[..4],
        [
            STALEMATE_TRICK,
            PHILIDOR,
            "R7/6k1/P4r2/8/2K5/8/8/8 w - - 0 1",
            "6bk/8/8/8/8/8/2K5/R7 w - - 0 1"
        ]
    );
    let handout = desk.read("lesson/handout.html");
    assert!(
        [
            "Look at the corner.",
            "Stay put.",
            "Take your time.",
            "White plays 1.Kb5."
        ]
        .iter()
        .all(|text| handout.contains(text))
    );
    assert!(!handout.contains("First <b>"));
}

#[test]
fn lessons_from_positions_and_names_begin_there() {
    let desk = Desk::new();
    let (exercises, chapters) = lesson(&desk, "'3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 71 120'");
    assert!(exercises.len() > 3 && chapters.iter().map(|chapter| chapter.start.halfmoves()).is_sorted());
    assert_eq!(chapters[0].start.halfmoves(), 71);
    for (name, key) in [
        ("philidor", "1.Rf8+"),
        ("lolli", "1.Re8+"),
        ("cochrane", "1...Kf8"),
        ("second-rank", "1...Rf7"),
        ("Szén", "1...Rc2"),
        ("troitzky", "1.Kf3"),
        ("beyond-troitzky", "1...Kd8"),
    ] {
        lesson(&desk, &format!("{name} --exercises 1"));
        assert!(study(&desk).contains(&format!("{key} $1")), "{name}");
    }
}

#[test]
fn homework_puts_mistakes_first_and_says_why_there_is_none() {
    let desk = Desk::new();
    assert_eq!(
        column(&lesson(&desk, &format!("'{FAMOUS}' --player Arsovic")).0, "theme"),
        ["hold"]
    );
    assert!(study(&desk).contains("( 199...Kf8 $2"));
    let claims: Vec<_> = column(&lesson(&desk, &format!("'{FAMOUS}'")).0, "theme")
        .iter()
        .map(|theme| theme == "claim")
        .collect();
    assert!(claims.is_sorted() && !claims[0] && claims[claims.len() - 1]);
    for (moves, why) in [
        ("1. e4 Ke3 1-0", "no game could be read"),
        ("1. e4 e5 1-0", "no game reaches an endgame"),
    ] {
        desk.write("games.pgn", format!("[White \"A\"]\n\n{moves}\n"));
        assert!(
            !desk
                .run("lesson games.pgn --out none")
                .exits(2)
                .says(why)
                .stderr
                .contains("no mistakes")
        );
    }
}

#[test]
fn rule_quizzes_and_zugzwangs_come_when_asked_for() {
    let (exercises, _) = lesson(&Desk::new(), "KRBvKR --theme claim,same,zugzwang");
    let kinds: BTreeSet<_> = column(&exercises, "theme answer").into_iter().collect();
    assert!(
        ["claim,yes", "claim,no", "same,yes", "same,no"]
            .iter()
            .all(|kind| kinds.contains(*kind)),
        "{kinds:?}"
    );
    assert!(column(&exercises, "theme").contains(&"zugzwang".into()));
}

#[test]
fn a_seed_fixes_the_lesson_and_a_long_study_is_split() {
    let desk = Desk::new();
    let study = |options: &str| {
        lesson(&desk, &format!("KRvKN --exercises 70 {options}"));
        (desk.read("lesson/study.pgn"), desk.read("lesson/study-2.pgn"))
    };
    let first = study("--threads 1");
    assert_eq!(
        (first.0.matches("[Event ").count(), first.1.matches("[Event ").count()),
        (64, 6)
    );
    assert!(first == study("--threads 3") && first != study("--seed 1"));
}

#[test]
fn a_coachs_list_says_what_a_diagram_cannot_and_refuses_finished_games() {
    let desk = Desk::new();
    desk.run("lesson '8/8/4k3/8/8/3B4/8/4K3 w' --out dead")
        .exits(2)
        .says("neither side can mate");
    let study = "[FEN \"8/8/8/8/3pP3/8/k7/4K3 b - e3 0 1\"]\n\n*\n\n\
        [White \"Saavedra\"]\n[Result \"1-0\"]\n[FEN \"8/8/1KP5/3r4/8/8/8/k7 w - - 0 1\"]\n\n1. c7 1-0\n";
    let prompts = column(
        &desk.write("list.pgn", study).rows("lesson list.pgn --out list"),
        "prompt",
    );
    assert!(
        prompts.len() == 2 && prompts[0].starts_with("White has just played e2–e4."),
        "{prompts:?}"
    );
    assert!(desk.read("list/study.pgn").contains("c8=R"));
}
