//! `lesson`: what it chooses. `study` confirms what it says.

mod library;

use std::collections::BTreeSet;

use halfmove::shakmaty::Position;
use halfmove::{Judge, Material, Source, Store, Tables};
use serde_json::Value;

use crate::command::{Desk, FAMOUS, TABLES, cells, column};
use crate::study::{Checker, Line};

const PHILIDOR: &str = "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 0 1";
const STALEMATE_TRICK: &str = "8/8/8/8/8/1Q6/2p3K1/1k6 b - - 0 1";
const MATE_IN_ONE: &str = "7k/8/6K1/8/8/8/8/R7 w - - 0 1";
pub const SIX_MEN: &str = "8/5pk1/r7/8/8/6P1/5K2/1R6 w - - 0 1";
pub const MIDDLEGAME: &str = "r4rk1/pp2qppp/2n1pn2/3p4/3P4/2NBPN2/PP3PPP/R2Q1RK1 w - - 0 12";
pub const FIRST_POSITION: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

struct Made {
    /// The rows of the table.
    exercises: Vec<Value>,
    /// The main line of each chapter.
    chapters: Vec<Line>,
    /// study.pgn, on one line.
    study: String,
}

/// Makes a lesson in the folder `lesson`, and confirms its study.
fn lesson(desk: &Desk, arguments: &str) -> Made {
    let exercises = desk.rows(&format!("lesson {arguments} --out lesson --store store"));
    let source = Source::new(Tables::open([TABLES]).unwrap())
        .solving_the_rest()
        .with_store(Store::at(desk.path("store")));
    let mut checker = Checker {
        judge: Judge::new(source),
        confirmed: 0,
    };
    let study = desk.read("lesson/study.pgn");
    let games = study.split("[Event ").skip(1);
    let chapters: Vec<_> = games.map(|game| checker.chapter(game)).collect();
    assert_eq!(chapters.len(), exercises.len().min(64));
    assert!(2 * checker.confirmed >= chapters.len());
    Made {
        exercises,
        chapters,
        study: study.replace('\n', " "),
    }
}

fn confirm_arc(desk: &Desk, endgame: &str) {
    const ARC: [&str; 7] = ["fortress", "hold", "reach", "twin", "break", "fiftieth", "win"];
    let made = lesson(desk, endgame);
    let themes = column(&made.exercises, "theme");
    let count = |wanted: &[&str]| themes.iter().filter(|theme| wanted.contains(&theme.as_str())).count();
    let place_in_arc = |theme: &String| ARC.iter().position(|part| part == theme).unwrap();
    let context = format!("{endgame}: {themes:?}");
    assert!(themes.len() >= 10, "{context}");
    assert!(themes.iter().map(place_in_arc).is_sorted(), "{context}");
    assert!(ARC[..5].iter().all(|part| count(&[part]) > 0), "{context}");

    let defensive = count(&["fortress", "hold", "reach", "fiftieth"]);
    assert!(2 * defensive >= themes.len(), "{context}");
    let rule_matters = ["KQvKBB", "KRBvKR", "KNNvKP"].contains(&endgame);
    assert_eq!(count(&["fiftieth", "win"]) > 0, rule_matters, "{context}");
    let claims = made.study.matches("claims the draw").count();
    assert!(claims >= count(&["fiftieth"]), "{context}");

    let twins = made.exercises.iter().filter(|row| row["theme"] == "twin");
    let answers: BTreeSet<_> = twins.map(|row| cells(row, "answer")).collect();
    assert_eq!(answers.len(), 2, "{context}");

    for (row, chapter) in made.exercises.iter().zip(&made.chapters) {
        assert_eq!(Material::of(chapter.start().board()).to_string(), endgame);
        if row["theme"] == "fortress" || row["theme"] == "hold" {
            let mut first_three = chapter.moves.iter().step_by(2).take(3);
            assert!(!first_three.any(|mv| mv.is_capture() || mv.is_promotion()), "{row}");
        }
    }

    let worksheet = desk.read("lesson/worksheet.html");
    assert!(worksheet.len() < 3_000_000, "{endgame}");
    assert!(worksheet.contains("Nothing else does"), "{endgame}");
    let handout = desk.read("lesson/handout.html");
    for leak in ["<script", "Answers", "Nothing else", "Draws", "Loses", "lichess"] {
        assert!(!handout.contains(leak), "{endgame}: {leak}");
    }
}

#[test]
fn a_lesson_on_an_endgame_has_its_arc() {
    let desk = Desk::new();
    for endgame in ["KBPvK", "KNPvK", "KRvKB", "KQvKP", "KRBvKR"] {
        confirm_arc(&desk, endgame);
    }
}

#[test]
#[ignore = "solves endgames of five men"]
fn a_lesson_on_a_solved_endgame_has_its_arc() {
    let desk = Desk::new();
    for endgame in ["KQvKRP", "KQvKBN", "KQvKBB", "KRPvKR", "KBPvKB", "KNNvKP"] {
        confirm_arc(&desk, endgame);
    }
}

#[test]
fn the_hardest_try_tests_the_idea() {
    let study = lesson(&Desk::new(), &format!("'{STALEMATE_TRICK}'")).study;
    assert!(study.contains("1...Ka1 $1"), "{study}");
    assert!(study.contains("{ The reply is 2.Qxc2. Stalemate: a draw. }"), "{study}");
}

#[test]
fn titles_and_grades_are_true_and_a_single_move_is_in_the_study() {
    let made = lesson(
        &Desk::new(),
        "'7k/8/6K1/8/8/8/8/R7 w - - 98 60' 'K7/7Q/8/8/8/8/1kp5/8 b' '3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 70 60'",
    );
    assert_eq!(
        column(&made.exercises, "title grade"),
        [
            "Mate in one,easy",
            "Find the draw,easy",
            "Win before the count runs out,hard"
        ]
    );
    assert_eq!(made.chapters[0].moves.len(), 1);
    assert!(made.study.contains("60.Ra8# $1"), "{}", made.study);
}

#[test]
fn the_fiftieth_move_is_declared_and_not_played() {
    let desk = Desk::new();
    let made = lesson(&desk, "'k7/8/1K6/8/8/8/8/7R b - - 99 120'");
    assert_eq!(column(&made.exercises, "answer"), ["declare Kb8"]);
    assert!(cells(&made.exercises[0], "prompt").ends_with("Find a move to declare."));
    assert!(made.study.contains("If it is played instead, it loses."));
    assert!(
        made.study
            .contains("Black declares 120...Kb8, without playing it, and claims the draw")
    );
    assert!(desk.read("lesson/worksheet.html").contains("<b>Declare 120...Kb8!</b>"));
}

#[test]
fn a_finished_game_makes_no_exercise() {
    for (fen, why) in [
        ("8/8/4k3/8/8/3B4/8/4K3 w", "already over: neither side can mate"),
        ("k7/8/1K6/8/8/8/8/7R w - - 150 120", "already over: seventy-five moves"),
        ("k7/8/1K6/8/8/8/8/7R b - - 150 120", "already over: seventy-five moves"),
        ("8/8/8/3k4/8/8/8/K6R w - - 149 120", "ends the game (seventy-five moves"),
    ] {
        Desk::new()
            .run(&format!("lesson '{fen}' --out lesson"))
            .exits(2)
            .says(why);
    }
}

#[test]
fn a_coachs_list_is_kept_as_it_is_given() {
    let desk = Desk::new();
    let sheet = format!("Title,FEN,Note\nFirst <b>,{STALEMATE_TRICK},Look at the corner.\nSecond,{PHILIDOR},\n");
    desk.write("list.csv", format!("{sheet}Bad,8/8 w,\n"));
    desk.run("lesson list.csv --out lesson")
        .exits(2)
        .says("list.csv:4")
        .says("2 exercises");

    desk.write("list.csv", sheet);
    desk.write(
        "list.epd",
        "6bk/8/8/8/8/8/2K5/R7 w - - id \"Third\"; c0 \"Stay put.\";\n",
    );
    desk.write(
        "list.pgn",
        "[Event \"Fourth\"]\n[FEN \"8/8/8/8/8/2k5/8/KBN5 w - - 0 1\"]\n\n{ Take your time. } *\n",
    );
    let exercises = lesson(&desk, "list.csv rook-pawn list.epd list.pgn").exercises;
    assert_eq!(
        column(&exercises, "title"),
        ["First <b>", "Second", "Rook's pawn against queen", "Third", "Fourth"]
    );
    assert_eq!(
        column(&exercises, "fen")[..4],
        [
            STALEMATE_TRICK,
            PHILIDOR,
            "8/8/8/4K3/3Q4/8/p7/1k6 w - - 0 1",
            "6bk/8/8/8/8/8/2K5/R7 w - - 0 1"
        ]
    );
    let handout = desk.read("lesson/handout.html");
    for text in [
        "Look at the corner.",
        "Stay put.",
        "Take your time.",
        "White plays 1.Qb4+.",
    ] {
        assert!(handout.contains(text), "{text}");
    }
    assert!(!handout.contains("First <b>"));
}

#[test]
fn a_list_of_fens_under_a_heading_is_not_taken_for_pgn() {
    let desk = Desk::new();
    desk.write(
        "list.txt",
        format!("Positions for Thursday\n\n{MATE_IN_ONE}\n{PHILIDOR}\n"),
    );
    let exercises = desk.run("lesson list.txt --out lesson --format json").rows();
    assert_eq!(column(&exercises, "fen"), [MATE_IN_ONE, PHILIDOR]);
}

#[test]
fn a_position_beyond_the_tables_is_refused_at_once_and_costs_only_its_row() {
    let desk = Desk::new();
    // Should a solve begin after all, the memory makes it fail instead of running for hours.
    let run = |subject: &str| desk.run(&format!("lesson '{subject}' --out lesson --store store --memory 200M"));
    run(SIX_MEN).exits(2).says("`halfmove store build KRPvKRP` solves it");
    run(MIDDLEGAME).exits(2).says("it has 27 men");
    run(FIRST_POSITION).exits(2).says("it has 32 men");

    let rows = [SIX_MEN, MATE_IN_ONE, MIDDLEGAME, FIRST_POSITION, PHILIDOR];
    desk.write("list.fen", rows.join("\n"));
    run("list.fen")
        .exits(2)
        .says("list.fen:1")
        .says("`halfmove store build KRPvKRP` solves it")
        .says("list.fen:3")
        .says("list.fen:4")
        .says("2 exercises");

    desk.write("list.pgn", rows.map(|fen| format!("[FEN \"{fen}\"]\n\n*\n\n")).concat());
    run("list.pgn").exits(2).says("list.pgn, game 1").says("2 exercises");
}

#[test]
fn a_lesson_from_a_position_begins_there() {
    let chapters = lesson(&Desk::new(), "'3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 71 120'").chapters;
    let clocks: Vec<_> = chapters.iter().map(|chapter| chapter.start().halfmoves()).collect();
    assert!(clocks.len() > 3 && clocks.is_sorted(), "{clocks:?}");
    assert_eq!(clocks[0], 71);
}

fn confirm_keys(names_and_keys: &[(&str, &str)]) {
    let desk = Desk::new();
    for (name, key) in names_and_keys {
        let study = lesson(&desk, &format!("{name} --exercises 1")).study;
        assert!(study.contains(&format!("{key} $1")), "{name}");
    }
}

#[test]
fn a_lesson_on_a_named_win_begins_with_its_thematic_move() {
    confirm_keys(&[("philidor", "1.Rf8+"), ("lolli", "1.Re8+")]);
}

#[test]
#[ignore = "searches endgames of five men for fortresses"]
fn a_lesson_on_a_named_defence_begins_with_its_thematic_move() {
    confirm_keys(&[
        ("cochrane", "1...Kf8"),
        ("second-rank", "1...Rf7"),
        ("Szén", "1...Rc2"),
        ("troitzky", "1.Kf3"),
        ("beyond-troitzky", "1...Kd8"),
    ]);
}

#[test]
fn homework_puts_mistakes_first() {
    let desk = Desk::new();
    let made = lesson(&desk, &format!("'{FAMOUS}' --player Arsovic"));
    assert_eq!(column(&made.exercises, "theme"), ["hold"]);
    assert!(made.study.contains("( 199...Kf8 $2"));

    let exercises = lesson(&desk, &format!("'{FAMOUS}'")).exercises;
    let are_claims: Vec<_> = exercises.iter().map(|row| row["theme"] == "claim").collect();
    assert!(are_claims.is_sorted() && are_claims.contains(&false) && are_claims.contains(&true));
}

#[test]
fn homework_says_why_there_is_none() {
    let desk = Desk::new();
    let stalemate = "[FEN \"k7/8/1K6/8/8/8/8/2Q5 w - - 0 60\"]\n\n60. Qc7 1/2-1/2";
    for (game, options, why) in [
        ("\n1. e4 Ke3 1-0", "", "no game could be read"),
        ("\n1. e4 e5 1-0", "", "no game reaches an endgame"),
        (stalemate, "--theme hold", "there are some of win; choose with --theme"),
    ] {
        desk.write("games.pgn", format!("[White \"A\"]\n{game}\n"));
        let ran = desk.run(&format!("lesson games.pgn --out none {options}"));
        assert!(!ran.exits(2).says(why).stderr.contains("no mistakes"));
    }
}

#[test]
fn themes_that_leave_nothing_of_a_list_are_named_as_the_reason() {
    for subject in [format!("'{MATE_IN_ONE}'"), format!("'{MATE_IN_ONE}' philidor")] {
        let ran = Desk::new().run(&format!("lesson {subject} --theme hold --out none"));
        ran.exits(2).says("there are some of win; choose with --theme");
    }
}

#[test]
fn rule_quizzes_and_zugzwangs_come_when_asked_for() {
    let exercises = lesson(&Desk::new(), "KRvKN --theme claim,same,zugzwang").exercises;
    let kinds = column(&exercises, "theme answer");
    for kind in ["claim,yes", "claim,no", "same,yes", "same,no", "zugzwang,"] {
        assert!(kinds.iter().any(|found| found.starts_with(kind)), "{kinds:?}");
    }
}

#[test]
fn a_seed_fixes_the_lesson_and_a_long_study_is_split() {
    let desk = Desk::new();
    let study = |options: &str| {
        lesson(&desk, &format!("KRvKN --exercises 70 {options}"));
        [desk.read("lesson/study.pgn"), desk.read("lesson/study-2.pgn")]
    };
    let first = study("--threads 1");
    assert_eq!(first[0].matches("[Event ").count(), 64);
    assert_eq!(first[1].matches("[Event ").count(), 6);
    assert!(first == study("--threads 3"));
    assert!(first != study("--seed 1"));
}

#[test]
fn a_prompt_says_what_a_diagram_cannot_and_a_composed_study_is_a_set_up() {
    let desk = Desk::new();
    let en_passant = "[FEN \"8/8/8/8/3pP3/8/k7/4K3 b - e3 0 1\"]\n\n*\n\n";
    let saavedra = "[White \"Saavedra\"]\n[Result \"1-0\"]\n[FEN \"8/8/1KP5/3r4/8/8/8/k7 w - - 0 1\"]\n\n1. c7 1-0\n";
    desk.write("list.pgn", [en_passant, saavedra].concat());
    let prompts = column(&desk.rows("lesson list.pgn --out list"), "prompt");
    assert_eq!(prompts.len(), 2);
    assert!(prompts[0].starts_with("White has just played e2–e4."), "{prompts:?}");
    assert!(desk.read("list/study.pgn").contains("c8=R"));
}
