//! `survey`, with the tables in the repository.

use halfmove::shakmaty::{Bitboard, Board, CastlingMode, Chess, Color, FromSetup, Position, Setup, Square};
use halfmove::{Bishops, Filter, Judge, Precision, Source, Survey, SurveyOptions, Tables, Verdict};

use crate::command::{Desk, TABLES, cells, column, rows, table};

#[test]
fn every_table_of_the_repository_gives_the_published_counts() {
    Desk::new()
        .run(&format!("survey --all --check --tables '{TABLES}'"))
        .exits(0)
        .says("Checked 82 rows")
        .says("most in KNNvKP");
}

#[test]
fn the_embedded_tables_survey_rook_and_bishop_against_rook() {
    let desk = Desk::new();
    desk.run("survey 'R+B vs R' --out report")
        .exits(0)
        .says("takes away 2,180")
        .says("depth 117");
    assert!(
        desk.read("report/outcomes.csv")
            .contains("KRBvKR,50,white,71077216,29291010,2180,41749233,0,34793")
    );
    for plot in ["verdicts", "clock", "KRBvKR-distances", "KRBvKR-by-black-king"] {
        assert!(desk.read(&format!("report/{plot}.svg")).contains("</svg>"));
        assert!(
            std::fs::read(desk.path(&format!("report/{plot}.png")))
                .unwrap()
                .starts_with(b"\x89PNG")
        );
    }
    assert!(
        std::fs::read(desk.path("report/clock.parquet"))
            .unwrap()
            .ends_with(b"PAR1")
    );
    assert!(
        desk.read("report/report.html")
            .contains("https://lichess.org/analysis/standard/")
    );
}

#[test]
fn two_knights_against_the_clock_and_the_troitzky_line() {
    let clock = rows(&format!("survey KNNvKP --turn white --print clock --tables '{TABLES}'"));
    assert_eq!(
        cells(&clock[50], "clock theoretical_wins drawn_by_rule"),
        "50,81093450,35401902"
    );
    let squares = column(
        &rows(&format!(
            "survey KNNvKP --turn white --blockaded --print squares --tables '{TABLES}'"
        )),
        "piece square positions win cursed_win",
    );
    for expected in [
        format!("p,d4,327008,46798,{}", 306_524 - 46_798),
        format!("p,e5,328500,312184,{}", 314_486 - 312_184),
    ] {
        assert!(squares.contains(&expected), "{expected}");
    }
}

#[test]
fn either_side_may_be_named_first() {
    let counts = |name| {
        column(
            &rows(&format!("survey {name}")),
            "positions win cursed_win draw blessed_loss loss",
        )
    };
    assert_eq!(counts("KPvKR").into_iter().rev().collect::<Vec<_>>(), counts("KRvKP"));
}

#[test]
fn other_limits_are_solved() {
    let outcomes = rows("survey KBNvK --limit 32,33 --turn white");
    assert_eq!(
        column(&outcomes, "limit win source"),
        ["32,1352775,solver", "33,1352913,solver"]
    );
    assert_eq!(
        column(
            &rows("survey KBNvK --limit 32,33 --turn white --print limits"),
            "given_back"
        ),
        ["0", "138"]
    );
    // An exception for a later phase reaches back to the phases before it.
    let wins = |limits| {
        rows(&format!("survey KPvK --turn white --limit {limits}"))[0]["win"]
            .as_u64()
            .unwrap()
    };
    assert!(wins("50,KQvK=2,KRvK=2") < wins("50") && wins("50,KBNvK=2") == wins("50"));
    Desk::new().run("survey KRBNvKNN --limit 75").exits(2).says("up to six");
}

#[test]
fn filters_count_what_single_probes_count() {
    let mut filter = Filter::default();
    filter.calm = true;
    filter.turn = Some(Color::Black);
    filter.on = vec![
        (Color::White.king(), Bitboard::from(Square::C3) | Square::D2),
        (Color::Black.king(), Bitboard::from(Square::A1) | Square::D5),
    ];
    // The same by brute force: every placement on the whole board that has a matching mirror image.
    let images: [fn(Square) -> Square; 3] = [Square::flip_horizontal, Square::flip_vertical, Square::flip_diagonal];
    let image = |number: usize, square| {
        (0..3)
            .filter(|bit| number >> bit & 1 != 0)
            .fold(square, |square, bit| images[bit](square))
    };
    let mut positions = Vec::new();
    for number in 0..64 * 64 * 64 {
        let [king, rook, other] = [0, 6, 12].map(|shift| Square::new(number >> shift & 63));
        let board: Board = [
            (king, Color::White.king()),
            (rook, Color::White.rook()),
            (other, Color::Black.king()),
        ]
        .into_iter()
        .collect();
        let matches = (0..8).any(|number| {
            filter.on[0].1.contains(image(number, king)) && filter.on[1].1.contains(image(number, other))
        });
        if matches && board.occupied().count() == 3 {
            let position = Chess::from_setup(
                Setup {
                    board,
                    turn: Color::Black,
                    ..Setup::empty()
                },
                CastlingMode::Standard,
            );
            positions.extend(
                position
                    .ok()
                    .filter(|position| !position.is_check() && position.capture_moves().is_empty()),
            );
        }
    }
    let source = Source::new(Tables::embedded());
    let answers = Judge::new(source.clone()).judge_all(&positions, Precision::Verdict);
    let mut options = SurveyOptions::default();
    options.filter = filter;
    options.squares = true;
    let survey = Survey::of(&source, "KRvK".parse().unwrap(), &options).unwrap();
    assert!(positions.len() > 1000);
    for (piece, squares) in &survey.sides[0].squares {
        for (square, verdict) in Square::ALL
            .into_iter()
            .flat_map(|square| [(square, Verdict::Draw), (square, Verdict::Loss)])
        {
            let probed = positions.iter().zip(&answers).filter(|(position, answer)| {
                position.board().piece_at(square) == Some(*piece)
                    && answer.as_ref().unwrap().judgement.verdict == verdict
            });
            assert_eq!(
                squares[square as usize][verdict],
                probed.count() as u64,
                "{piece:?} on {square}"
            );
        }
    }
}

#[test]
fn like_bishops_cannot_win_and_the_two_kinds_add_up() {
    let counts = |bishops| {
        let mut options = SurveyOptions::default();
        options.filter.bishops = bishops;
        Survey::of(&Source::new(Tables::embedded()), "KBBvK".parse().unwrap(), &options)
            .unwrap()
            .sides[0]
            .counts
    };
    let like = counts(Some(Bishops::Like));
    let opposite = counts(Some(Bishops::Opposite));
    assert_eq!(
        (like[Verdict::Win], like.total() + opposite.total()),
        (0, counts(None).total())
    );
}

#[test]
fn bad_requests_are_named_before_any_work() {
    let desk = Desk::new().with_tables("few", &["KRvK", "KQvK", "KPvK"]);
    desk.run("survey KRBvKT").exits(2).says("did you mean KRBvKR?");
    desk.run("survey KRvK --on q=a1").exits(2).says("no black queen");
    desk.write("file", "")
        .run("survey KRvK --out file/report")
        .exits(2)
        .says("cannot write here");
    let partial = desk
        .run("survey KPvK KRvK --tables few --format json")
        .exits(2)
        .says("KBvK.rtbw, KNvK.rtbw")
        .says("tables fetch KPvK");
    assert_eq!(column(&partial.rows(), "material"), ["KRvK", "KRvK"]);
}

#[test]
fn a_damaged_table_is_refused_and_the_rest_goes_on() {
    let desk = Desk::new().with_tables("few", &["KRvK", "KQvK"]);
    let mut bytes = table("KRvK.rtbz");
    bytes[4000] ^= 1;
    desk.write("few/KRvK.rtbz", &bytes);
    let ran = desk
        .run("survey --all --tables few --format json")
        .exits(2)
        .says("KRvK.rtbz: corrupt");
    assert_eq!(column(&ran.rows(), "material"), ["KQvK", "KQvK"]);
    desk.write("few/KRvK.rtbz", &bytes[..4001])
        .run("survey KRvK --tables few")
        .exits(2)
        .says("KRvK.rtbz: truncated");
}

#[test]
fn checks_fail_when_counts_differ_or_cannot_be_compared() {
    let desk = Desk::new();
    desk.run("survey KRvK --out first").exits(0);
    desk.run("survey KRvK --baseline first/outcomes.csv").exits(0);
    desk.run("survey KRvK --turn black --baseline first").exits(0);
    desk.write(
        "german.csv",
        desk.read("first/outcomes.csv")
            .replace("false", "FALSCH")
            .replace(",50,", ",50.0,"),
    );
    desk.run("survey KRvK --baseline german.csv").exits(0);
    desk.run("survey KQvK --baseline first/outcomes.csv")
        .exits(1)
        .says("no such row");
    desk.write(
        "edited.csv",
        desk.read("first/outcomes.csv")
            .replace(",21959,21959,", ",21958,21958,")
            .replace(',', ";"),
    );
    desk.run("survey KRvK --baseline edited.csv")
        .exits(1)
        .says("win is 21,959, but 21,958");
    desk.run("survey KRvK KQvK --out both").exits(0);
    let lost = desk.with_tables("few", &["KRvK"]);
    lost.run("survey --all --tables few --baseline both/outcomes.csv")
        .exits(1)
        .says("this run has no row for KQvK");
    lost.run("survey KRvK --check --calm")
        .exits(1)
        .says("cannot be compared");
}

#[test]
fn samples_are_seeded_and_say_that_they_are_estimates() {
    let desk = Desk::new();
    let sample = |more| desk.rows(&format!("survey KRvKP --sample 2000 {more}"));
    assert_eq!(sample("--threads 1"), sample("--threads 3"));
    assert_ne!(sample("--seed 1"), sample("--seed 2"));
    assert_eq!(cells(&sample("")[0], "positions sample"), "2000,true");
    desk.run("survey KRvKP --sample 2000").says("an estimated");
}

#[test]
fn parts_merge_into_what_one_run_gives_or_are_refused() {
    let desk = Desk::new();
    for endgame in ["KRvKP", "KBNvK"] {
        desk.run(&format!("survey {endgame} --limit 10,50 --part parts/{endgame}.json"))
            .exits(0);
    }
    desk.run("survey KPvKR KBNvK --limit 10,50 --out single").exits(0);
    desk.run("survey KPvKR KBNvK --limit 10,50 --out merged --store untouched --merge parts")
        .exits(0);
    for name in [
        "outcomes.csv",
        "distances.csv",
        "records.csv",
        "squares.csv",
        "limits.csv",
        "report.html",
    ] {
        assert_eq!(
            desk.read(&format!("merged/{name}")),
            desk.read(&format!("single/{name}")),
            "{name}"
        );
    }
    assert!(!desk.path("untouched").exists());
    desk.write("cut.json", &desk.read("parts/KBNvK.json")[..999])
        .write("notes.txt", "mine");
    for (arguments, why) in [
        ("KRvKP KQvK --limit 10,50 --merge parts", "no part for KQvK"),
        (
            "KRvKP --limit 10,50 --merge parts parts/KRvKP.json",
            "KRvKP has two parts",
        ),
        ("KRvKP --limit 50 --merge parts", "other options"),
        ("KRvKP --limit 10,50 --calm --merge parts", "other options"),
        ("KRvKP --limit 10,50 --solve --merge parts", "other options"),
        ("KBNvK --limit 10,50 --merge cut.json", "not a whole part"),
        ("KRvK --part notes.txt", "left alone"),
        ("KRvK KQvK --part both.json", "one endgame"),
    ] {
        assert!(
            desk.run(&format!("survey {arguments} --out refused"))
                .exits(2)
                .says(why)
                .stdout
                .is_empty()
        );
    }
    assert!(!desk.path("refused/outcomes.csv").exists() && desk.read("notes.txt") == "mine");
}

/// The files were written by the first release of the format. They must never be made again.
#[test]
fn parts_of_the_first_format_merge_and_are_what_is_written_today() {
    let parts = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/part-1");
    let desk = Desk::new();
    for table in ["outcomes", "distances", "records", "squares"] {
        let line = format!("survey KRvK KvKP --solve --limit 9,50 --print {table}");
        assert!(
            desk.rows(&format!("{line} --merge '{parts}'")) == desk.rows(&line),
            "{table}"
        );
    }
    desk.run("survey KPvK --solve --limit 9,50 --part new.json").exits(0);
    assert!(desk.read("new.json") == std::fs::read_to_string(format!("{parts}/KPvK.json")).unwrap());
}
