//! Six men: solved when they are named, and never otherwise.

use halfmove::{Error, Judge, Precision, Source, Store, Survey, SurveyOptions, Tables, Verdict, parse_position};
use shakmaty_syzygy::Tablebase;

use crate::command::{Desk, all_tables, cells, column, data};
use crate::published::{as_published, published};
use crate::random;

const RECORD: &str = "6k1/5n2/8/8/8/5n2/1RK5/1N6 w";
const BISHOPS: &str = "8/8/7B/5B2/3K4/8/2k5/n6n b";

#[test]
fn probe_and_games_name_the_build_and_start_none() {
    let desk = Desk::new();
    desk.write(
        "six.fen",
        format!("{BISHOPS}\n{RECORD}\n{}\n", RECORD.replace("6k1", "7k")),
    );
    for (options, build) in [
        ("", "`halfmove store build KRNvKNN --store s`"),
        ("--limit 75", "build KRNvKNN --limit 75 --store s`"),
    ] {
        let ran = desk
            .run(&format!("probe six.fen --store s --format json {options}"))
            .exits(0)
            .says(build)
            .says("would cover 2 positions");
        assert_eq!(column(&ran.rows(), "verdict"), ["unknown"; 3]);
    }
    desk.write("game.pgn", format!("[FEN \"{RECORD} - - 0 1\"]\n\n1. Kd3 *\n"));
    desk.run("games game.pgn --store s")
        .exits(0)
        .says("store build KRNvKNN --store s` would cover 1 game");
    assert!(!desk.path("s").exists());
    let judged = Judge::new(Source::new(Tables::embedded()).solving()).judge(&parse_position(RECORD).unwrap());
    assert!(matches!(judged, Err(Error::NotSolved { .. })));
}

#[test]
fn six_men_are_planned_and_refused_before_any_work() {
    let desk = Desk::new();
    desk.run("survey KRNvKNN --memory 1G --store s")
        .exits(2)
        .says("KRNvKNN needs about");
    desk.run("find KRNvKNN --count --tables . --store s")
        .exits(2)
        .says("add --solve");
    assert!(!desk.path("s").exists());
    let plan = desk.rows("store plan --pieces 6");
    assert_eq!(plan.len(), 510);
    assert!(plan.iter().all(|row| row["memory"].as_u64().unwrap() < 8_000_000_000));
    assert_eq!(desk.rows("survey --all --pieces 3").len(), 2 * 5);
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn a_named_endgame_is_solved_exactly_and_then_serves_single_positions() {
    let desk = Desk::new();
    desk.run("survey KBBvKNN --check --store s")
        .exits(0)
        .says("of memory and")
        .says("all equal");
    let stored = Source::new(Tables::embedded())
        .solving()
        .with_store(Store::at(desk.path("s")));
    let survey = Survey::of(&stored, "KBBvKNN".parse().unwrap(), &SurveyOptions::default()).unwrap();
    assert_eq!(as_published(&survey), published()["KBBvKNN"]);
    let row = &desk.rows(&format!("probe '{BISHOPS}' --exact --store s"))[0];
    assert_eq!(cells(row, "verdict plies source"), "blessed-loss,-176,solver");
    desk.write(
        "line.pgn",
        desk.run("probe '8/8/6n1/8/4B3/k7/n6B/2K5 w' --line --store s")
            .exits(0)
            .says("[Phases \"57\"]")
            .stdout,
    );
    assert_eq!(
        cells(&desk.rows("games line.pgn --store s")[0], "covered_ply findings"),
        "0,0"
    );
    // A filtered survey goes through layers on disk. Its two halves must make the whole.
    let wins = |bishops| {
        desk.rows(&format!("survey KBBvKNN --turn white --bishops {bishops} --store s"))[0]["cursed_win"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(wins("opposite") + wins("like"), 554_439_564);
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn a_stored_endgame_agrees_with_the_library_on_the_real_file() {
    let desk = Desk::new();
    let mut library = Tablebase::new();
    let mut rng = fastrand::Rng::with_seed(6);
    desk.run("store build KBNvKNN --store s").exits(0);
    for folder in ["tables/starter", "tables/more"] {
        library.add_directory(data(folder)).unwrap();
    }
    let positions: Vec<_> = ["KBNvKNN", "KNNvKBN"]
        .repeat(100_000)
        .iter()
        .map(|name| random::position(name, 0, &mut rng))
        .collect();
    let judge = Judge::new(
        Source::new(Tables::embedded())
            .solving()
            .with_store(Store::at(desk.path("s"))),
    );
    let mut decided = 0;
    for (position, answer) in positions.iter().zip(judge.judge_all(&positions, Precision::Plies)) {
        let ours = answer.unwrap().judgement;
        let wdl = library.probe_wdl_after_zeroing(position).unwrap();
        assert_eq!(ours.verdict, Verdict::ALL[(2 - wdl as i32) as usize], "{position:?}");
        if ours.verdict != Verdict::Draw {
            let least = library.probe_dtz(position).unwrap().ignore_rounding().0.abs();
            assert!((least..=least + 1).contains(&ours.dtz.abs()), "{position:?}");
            decided += 1;
        }
    }
    assert!(decided > 500, "{decided}");
    // With files and without --solve, six men are still sampled.
    assert_eq!(
        column(
            &desk.rows(&format!("survey KBNvKNN --store s {}", all_tables())),
            "sample source"
        ),
        ["true,syzygy"; 2]
    );
}

/// It leads to four other endgames of six men, and has wins that the rule takes away.
#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn an_endgame_with_a_pawn_has_the_published_statistics() {
    let folder = tempfile::tempdir().unwrap();
    let source = Source::new(Tables::embedded())
        .solving()
        .with_store(Store::at(folder.path()));
    let survey = Survey::of(&source, "KNNvKNP".parse().unwrap(), &SurveyOptions::default()).unwrap();
    assert!(survey.drawn_at(0) > 0);
    assert_eq!(as_published(&survey), published()["KNNvKNP"]);
}

#[test]
#[ignore = "solves six men"]
fn a_judge_sees_what_was_solved_after_it_first_asked() {
    let source = halfmove::Source::new(halfmove::Tables::embedded()).solving_the_rest();
    let judge = halfmove::Judge::new(source.clone());
    let position = halfmove::parse_position("8/8/8/3k4/8/8/8/KNNNN3 w").unwrap();
    assert!(matches!(judge.judge(&position), Err(halfmove::Error::NotSolved { .. })));
    source.solve(["KNNNNvK".parse().unwrap()]).unwrap();
    assert_eq!(
        judge.judge(&position).unwrap().judgement.verdict,
        halfmove::Verdict::Win
    );
}
