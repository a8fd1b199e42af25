//! `fortress` and `names`. Every zone is proved again here, and every rule is read back.

mod guards;
mod prover;
mod rule;

use halfmove::shakmaty::{Board, Color, Position, Square};
use halfmove::{Judge, Limit, Source, Tables, Verdict, parse_position};

use self::prover::Prover;
use crate::command::{Desk, TABLES, cells, column, rows};

/// Checks the zones that are known, which are in tests/data/fortresses.csv, against those that are found.
#[test]
fn the_textbook_fortresses_get_zones_as_small_as_those_known() {
    let desk = Desk::new();
    let prover = Prover::new(&desk);
    for line in include_str!("../data/fortresses.csv").lines().skip(1) {
        let [name, fen, size, known] = line.split(',').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let size = size.parse::<u64>().unwrap();
        assert!(prover.holds(known, fen), "{name}");
        if size <= 13 {
            // The proof here can fail: it does when the known zone lacks a set-up.
            let (without_the_last, _) = known.rsplit_once(';').unwrap();
            assert!(!prover.holds(without_the_last, fen), "{name}");
        }

        let board = parse_position(fen).unwrap().board().clone();
        let mut flipped = board.clone();
        flipped.flip_horizontal();
        let images = [
            format!("{board} w"),
            format!("{flipped} w"),
            format!("{} b", board.into_mirrored()),
        ];
        let most = if size > 4 { size + size / 4 } else { size };
        for fen in images {
            let [row] = &desk.rows(&format!("fortress '{fen}'"))[..] else {
                panic!("none for {fen}")
            };
            assert!(row["size"].as_u64().unwrap() <= most, "{row}");
            assert!(cells(row, "fen").starts_with(&fen), "{row}");
            prover.confirm(row);
        }
        assert_eq!(desk.rows(&format!("fortress \"{name}\"")).len(), 1, "{name}");
    }
}

/// Each endgame has the fortresses of these names among its first five, and all of its zones are sound.
fn check_discoveries(endgames: &[(&str, &[&str])]) {
    let desk = Desk::new();
    let prover = Prover::new(&desk);
    for &(endgame, expected) in endgames {
        let found = desk.rows(&format!("fortress {endgame}"));
        let first = column(&found[..found.len().min(5)], "name");
        for name in expected {
            assert!(first.contains(&name.to_string()), "{endgame}: {first:?}");
        }
        for row in &found {
            prover.confirm(row);
        }
    }
}

#[test]
fn an_endgames_fortresses_are_found_from_its_name_alone() {
    check_discoveries(&[
        ("KQvKP", &["Bishop's pawn against queen", "Rook's pawn against queen"]),
        ("KPvKQ", &["Bishop's pawn against queen", "Rook's pawn against queen"]),
        ("KBPvK", &["The wrong bishop"]),
        ("KNPvK", &["Knight and pawn on the seventh"]),
        ("KRvKB", &["The safe corner against a rook"]),
    ]);
}

#[test]
#[ignore = "solves and searches three endgames of five men"]
fn the_fortresses_against_a_queen_are_found_from_five_men() {
    check_discoveries(&[
        ("KQvKBN", &["The Karstedt fortress"]),
        ("KQvKBB", &["Lolli's two bishops"]),
        ("KQvKRP", &["Rook and knight's pawn against queen"]),
    ]);
}

#[test]
fn an_endgame_without_a_fortress_is_told_why() {
    let desk = Desk::new();
    assert!(desk.rows("fortress KQvKR").is_empty());
    desk.run("fortress KQvKR").exits(0).says("No fortress was found");
    desk.run("fortress KBvK").exits(0).says("needs no fortress");
}

#[test]
fn the_fortresses_do_not_depend_on_the_threads() {
    assert_eq!(rows("fortress KBPvK --threads 1"), rows("fortress KBPvK --threads 3"));
}

#[test]
fn a_position_without_a_fortress_is_told_what_it_is() {
    let desk = Desk::new();
    for (position, finding) in [
        (
            "'8/8/4k3/8/8/3B4/7P/4K3 b'",
            "heading for a fortress: king on g7, g8, h7 or h8. One way there is 1...K",
        ),
        ("'K5Q1/8/8/8/8/2p5/1k6/8 b'", "heading for a fortress: pawn on c2"),
        ("'k7/8/1K6/8/8/8/8/7R b - - 99 120'", "White needs 1 move and has 0"),
        ("philidor", "The position is lost for Black"),
        (
            "philidor --clock 80",
            "only the rule saves Black, with 5 moves to spare",
        ),
        (
            "'8/3B4/8/1R6/5r2/8/3K4/5k2 w'",
            "only the rule saves Black, with 9 moves to spare",
        ),
        (
            "cochrane",
            "no small zone was found, so Black's defence must stay active",
        ),
        ("third-rank", "must stay active"),
        ("'8/8/8/3k4/3R4/8/8/3K4 b'", "drawn without a fortress"),
        ("philidor --attacker black", "White wins, and needs no fortress"),
    ] {
        desk.run(&format!("fortress {position}")).exits(0).says(finding);
        assert_eq!(
            desk.rows(&format!("fortress {position}")).len(),
            usize::from(finding.starts_with("heading"))
        );
    }
    desk.run("fortress karstet").exits(2).says("did you mean karstedt?");
}

#[test]
fn a_defender_in_check_keeps_the_move() {
    let squares = rows("fortress '8/8/8/8/8/1Q6/2p3K1/1k6 b' --print squares");
    assert!(column(&squares, "turn").iter().all(|turn| turn == "black"));
    assert!(column(&squares, "piece square status").contains(&"k,b1,safe".into()));
}

#[test]
fn the_page_teaches_each_fortress_and_credits_its_pieces() {
    let desk = Desk::new();
    desk.run("fortress KQvKP --out page").exits(0);
    let page = desk.read("page/report.html");
    for part in [
        "The rule.",
        "most dangerous tries",
        "The natural move that loses",
        "The losing twin",
    ] {
        assert_eq!(page.matches(part).count(), 2, "{part}");
    }
    assert!(page.contains("would be stalemate"));
    for document in [&page, &desk.read("page/fortresses.svg")] {
        assert!(document.contains("outlines from the font DejaVu Sans. Copyright (c) 2003 by Bitstream, Inc."));
    }
}

#[test]
fn the_rule_shelters_a_king_behind_a_blockaded_pawn() {
    let desk = Desk::new();
    let shelters = desk.rows(&format!(
        "fortress KNNvKP --blockaded --print shelters --tables '{TABLES}'"
    ));
    // A blockaded centre pawn on the Troitzky line loses in theory, and seldom under the rule.
    let centre = shelters.iter().find(|row| row["pawns"] == "pd4").unwrap();
    assert!(centre["holds_in_theory"].as_f64().unwrap() < 0.2 && centre["holds_with_rule"].as_f64().unwrap() > 0.8);
    assert!(
        cells(centre, "king_squares").contains("e4") && ["a1", "a8", "h1", "h8"].contains(&&*cells(centre, "corner"))
    );
}

#[test]
fn every_named_position_is_what_the_library_says() {
    let desk = Desk::new();
    let names = rows("names");
    let wins = ["philidor", "lolli", "troitzky", "kling-horwitz"];
    let probed = desk.rows(&format!("probe {}", column(&names, "name").join(" ")));
    assert_eq!(probed.len(), 20);
    for (named, row) in names.iter().zip(probed) {
        assert_eq!(cells(&row, "id fen"), cells(named, "name fen"));
        let is_a_win = wins.contains(&cells(named, "name").as_str());
        assert_eq!(row["verdict"], if is_a_win { "win" } else { "draw" }, "{row}");
    }
}

#[test]
fn the_right_and_the_wrong_bishop_are_told_apart() {
    let count = |filter: &str| {
        Desk::new()
            .run(&format!("find KBPvK --count {filter}"))
            .exits(0)
            .stdout
            .trim()
            .parse::<u64>()
            .unwrap()
    };
    assert_eq!(count("--bishop right") + count("--bishop wrong"), count(""));
    for row in rows("find KBPvK --bishop wrong --sample 200") {
        let board = parse_position(&cells(&row, "fen")).unwrap().board().clone();
        let queening = Square::from_coords(board.pawns().first().unwrap().file(), Color::Black.backrank());
        assert_ne!(
            board.bishops().first().unwrap().is_light(),
            queening.is_light(),
            "{row}"
        );
    }
    let names = |filter: &str| column(&rows(&format!("fortress KBPvK --bishop {filter}")), "name");
    assert!(
        names("wrong").contains(&"The wrong bishop".into()) && !names("right").contains(&"The wrong bishop".into())
    );
    Desk::new()
        .run("find KBvKP --bishop right")
        .exits(2)
        .says("no side with both");
}

#[test]
fn a_set_ups_strength_is_what_single_probes_give() {
    let setups = rows("fortress KRvKP --limit 5 --print setups");
    let row = setups.iter().find(|row| row["setup"] == "kc4 pd4").unwrap();
    let judge = Judge::new(Source::new(Tables::embedded()).with_limits("5".parse::<Limit>().unwrap()));
    let mut verdicts = Vec::new();
    for king in Square::ALL {
        for rook in Square::ALL {
            let mut board = Board::empty();
            board.set_piece_at(Square::C4, Color::Black.king());
            board.set_piece_at(Square::D4, Color::Black.pawn());
            board.set_piece_at(king, Color::White.king());
            board.set_piece_at(rook, Color::White.rook());
            if board.occupied().count() == 4
                && let Ok(position) = parse_position(&format!("{board} w"))
            {
                verdicts.push(judge.judge(&position).unwrap().judgement.verdict);
            }
        }
    }
    let held = |lost: &dyn Fn(Verdict) -> bool| {
        verdicts.iter().filter(|&&verdict| !lost(verdict)).count() as f64 / verdicts.len() as f64
    };
    let expected = [
        held(&|verdict| verdict.in_theory() == Verdict::Win),
        held(&|verdict| verdict == Verdict::Win),
    ];
    assert!(expected[0] < expected[1]);
    for (name, expected) in ["holds_in_theory", "holds_with_rule"].into_iter().zip(expected) {
        assert!((row[name].as_f64().unwrap() - expected).abs() < 1e-12, "{name}");
    }
}

#[test]
fn the_clock_makes_squares_safe() {
    let status = |clock| {
        let squares = rows(&format!(
            "fortress '3k4/4r3/3K4/3B4/8/8/8/5R2 w' --clock {clock} --print squares"
        ));
        cells(
            squares.iter().find(|row| cells(row, "piece square") == "r,e7").unwrap(),
            "status",
        )
    };
    assert_eq!([71, 72].map(status), ["lost", "clock"]);
}
