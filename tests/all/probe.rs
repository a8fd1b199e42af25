//! `probe`, and the files that it reads.

mod library;
mod records;
mod report;

use crate::command::{Desk, TABLES, cells, column, rows};

const PHILIDOR: &str = "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 72 120";
const LATE: &str = "8/8/6k1/3B4/3K4/4N3/8/8 w - - 54 106";

#[test]
fn the_boundary_is_settled() {
    let probe = |fen| {
        cells(
            &rows(&format!("probe '{fen}' --exact --tables '{TABLES}'"))[0],
            "verdict cause dtz rounded plies spare claim",
        )
    };
    assert_eq!(probe(LATE), "cursed-win,clock,46,true,47,-1,");
    assert_eq!(
        probe("8/8/8/8/8/1pQ1K3/k7/8 w - - 99 120"),
        "cursed-win,clock,1,true,2,-1,declared"
    );
    assert_eq!(
        probe("k7/8/1K6/8/8/8/8/7R b - - 99 120"),
        "blessed-loss,clock,-2,true,-2,-1,declared"
    );
    assert!(probe("k6R/8/1K6/8/8/8/8/8 b - - 100 120").starts_with("loss,,-1,false,0,,"));
}

#[test]
fn one_position_is_explained() {
    Desk::new()
        .run(&format!("probe {PHILIDOR}"))
        .exits(0)
        .says("White wins in theory but needs 29 plies and has 28.")
        .says("Rf8+");
    Desk::new()
        .run(&format!("probe '{LATE}' --clock 0 --tables '{TABLES}'"))
        .exits(0)
        .says("46 or 47 plies");
}

#[test]
fn the_line_gives_phases_and_the_claim() {
    let pgn = Desk::new().run(&format!("probe '{PHILIDOR}' --line")).exits(0).stdout;
    assert!(
        pgn.contains("[Phases \"29\"]") && pgn.contains("[ClaimPly \"28\"]") && pgn.contains('#'),
        "{pgn}"
    );
    let desk = Desk::new();
    assert_eq!(
        cells(
            &desk.write("line.pgn", pgn).rows("games line.pgn")[0],
            "fifty_ply error"
        ),
        "28,"
    );
}

#[test]
fn needs_is_the_least_limit_that_wins() {
    assert_eq!(
        column(&rows("probe '8/3B4/8/1R6/5r2/8/3K4/5k2 w' --needs"), "needs"),
        ["59"]
    );
    let desk = Desk::new();
    desk.write(
        "some.epd",
        desk.run("find KRvKP --sample 25 --clock 3 --format epd").stdout,
    );
    for row in desk.rows("probe some.epd --needs") {
        let is_decided_under = |limit: u64| {
            let probed = desk.rows(&format!("probe '{}' --limit {limit}", cells(&row, "fen")));
            probed[0]["verdict"] == "win" || probed[0]["verdict"] == "loss"
        };
        match row["needs"].as_u64() {
            None => assert_eq!(row["verdict"], "draw"),
            Some(needs) => {
                assert!(is_decided_under(needs), "{row}");
                assert!(needs == 1 || !is_decided_under(needs - 1), "{row}");
            }
        }
    }
}

#[test]
fn files_as_people_save_them_read_alike() {
    let utf16 = |text: String| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let forms = [
        format!("# two positions\n\n{PHILIDOR}\n{LATE} ; a note").into_bytes(),
        format!("\u{feff}{PHILIDOR}\r\n{LATE}\r\n").into_bytes(),
        format!("{PHILIDOR}\r{LATE}\r").into_bytes(),
        format!("FEN\n\"{PHILIDOR}\"\n\"{LATE}\"\n").into_bytes(),
        format!("My positions;;\n;;\nName;Fen;Note\na;{PHILIDOR};\"two\nlines\"\n;;\nb;{LATE};x,y\n").into_bytes(),
        b"3k4/4r3/3K4/3B4/8/8/8/5R2 w - -\t72\t120\n8/8/6k1/3B4/3K4/4N3/8/8 w - -\t54\t106".to_vec(),
        format!("a,{PHILIDOR}\nb,{LATE}\n").into_bytes(),
        b"fen,Half-move clock\n3k4/4r3/3K4/3B4/8/8/8/5R2 w,72\n8/8/6k1/3B4/3K4/4N3/8/8 w - -,54.0\n".to_vec(),
        b"fen,half_move_count\n3k4/4r3/3K4/3B4/8/8/8/5R2 w,72\n8/8/6k1/3B4/3K4/4N3/8/8 w,54".to_vec(),
        b"50-move counter;FEN\n72;3k4/4r3/3K4/3B4/8/8/8/5R2 w\n54;8/8/6k1/3B4/3K4/4N3/8/8 w".to_vec(),
        format!("{{\"fen\": \"3k4/4r3/3K4/3B4/8/8/8/5R2 w\", \"clock\": 72}}\n\n{{\"fen\": \"{LATE}\"}}").into_bytes(),
        utf16(format!(
            "n\tStellung\r\n1\thttps://lichess.org/analysis/{}\r\n2\t{LATE}\r\n",
            PHILIDOR.replace(' ', "_")
        )),
    ];
    for form in forms {
        let found = column(
            &Desk::new()
                .write("file", &form)
                .rows(&format!("probe file --tables '{TABLES}'")),
            "clock verdict dtz",
        );
        assert_eq!(
            found,
            ["72,cursed-win,29", "54,cursed-win,46"],
            "{}",
            String::from_utf8_lossy(&form)
        );
    }
}

#[test]
fn other_columns_are_carried_through() {
    let desk = Desk::new();
    desk.write("a.csv", format!("id,fen,student,cause\n7,{PHILIDOR},Anna,haste\n"))
        .write("b.csv", format!("week,student,position\n3,Ben,{LATE}\n"));
    assert_eq!(
        column(&desk.rows("probe a.csv b.csv"), "id student week cause input_cause"),
        ["7,Anna,,clock,haste", ",Ben,3,clock,"]
    );
}

#[test]
fn bad_lines_are_named_and_the_rest_answered() {
    let desk = Desk::new();
    desk.write(
        "mixed.fen",
        format!(
            "8/8/8/8/8/8/8/KRk5\n{}\n8/8/8/8/8/8/8/KR6 w\n{LATE}\n4k3/8/8/8/8/8/8/R3K3 w Q\n4k3/7r/8/8/8/8/P7/R3K3 w",
            "x".repeat(2 << 20)
        ),
    );
    let ran = desk
        .run(&format!("probe mixed.fen --format json --tables '{TABLES}'"))
        .exits(2)
        .says("mixed.fen:1: no side to move")
        .says("mixed.fen:2: the line is longer")
        .says("mixed.fen:3: illegal position: a king is missing");
    assert_eq!(
        column(&ran.rows(), "verdict"),
        ["", "", "", "cursed-win", "unknown", "unknown"]
    );
    assert!(
        cells(&ran.rows()[4], "error").contains("castling") && cells(&ran.rows()[5], "error").contains("KRPvKR.rtbw")
    );
}

#[test]
fn a_fault_names_its_cause() {
    let desk = Desk::new();
    desk.write("two.csv", format!("fen,clock\n{PHILIDOR},3\n"))
        .run("probe two.csv")
        .exits(2)
        .says("the clock column says 3")
        .says("or give --clock");
    desk.run(&format!("probe '{LATE}' --needs --clock 140000"))
        .exits(2)
        .says("more than 500 moves");
    let unclosed = desk
        .write("open.csv", format!("fen,note\n{PHILIDOR},\"oops\n{LATE},\"fine\"\n"))
        .run(&format!("probe open.csv --format json --tables '{TABLES}'"));
    assert_eq!(
        column(
            &unclosed.exits(2).says("open.csv:2: a quote is not closed").rows(),
            "dtz"
        ),
        ["", "46"]
    );
}

#[test]
fn a_check_passes_only_on_evidence() {
    let check = |text: String| Desk::new().write("file", text).run("probe file --check");
    check(format!("fen,Verdict\n{PHILIDOR},Cursed win\n")).exits(0);
    check(format!("fen,verdict\n{PHILIDOR},win\n"))
        .exits(1)
        .says("file:2")
        .says("expected win, found cursed-win");
    check(format!("{PHILIDOR} wdl 2; dtz 28;"))
        .exits(1)
        .says("expected dtz 28, found 29");
    check("4k3/p6r/8/8/8/8/P7/R3K3 w - - wdl 0;".into())
        .exits(1)
        .says("found unknown");
    check(format!("epd,wdl,dtz\n{PHILIDOR},2,29.0\n")).exits(0);
    check(format!("epd,wdl,dtz\n{PHILIDOR},1,29\n"))
        .exits(1)
        .says("expected wdl 1, found 2");
    let moves = |opcodes| check(format!("8/4r3/8/4B1R1/3K4/8/8/2k5 w - - hmvc 59; {opcodes}"));
    moves("bm Kd3 Kc3; am Rg1+;").exits(0);
    moves("bm Kc3 Rg1+;").exits(1).says("Rg1+ gives up the win");
    moves("am Kd3;").exits(1).says("Kd3 keeps the win");
    moves("bm Ka1;").exits(1).says("Ka1 is not legal");
    moves("bm #3;").exits(1);
    check(PHILIDOR.into()).exits(2).says("nothing to check");
}

#[test]
fn a_clock_that_is_not_plain_is_never_taken_for_zero() {
    let board = "3k4/4r3/3K4/3B4/8/8/8/5R2 w";
    let desk = Desk::new();
    for (text, cause) in [
        (format!("{board},72\n"), "`72` may be it"),
        (format!("fen,clock\n{board},\n"), "the column `clock` is empty"),
        (format!("fen,clock\n{board},0:05:31\n"), "is not a clock"),
        (format!("fen,clock\n{PHILIDOR},331\n"), "the clock column says 331"),
    ] {
        desk.write("file", text).run("probe file").exits(2).says(cause);
        assert_eq!(column(&desk.rows("probe file --clock 71"), "verdict"), ["win"]);
    }
    for typed in ["-- 72 120", "– – 72 120", "- - 72/120"] {
        desk.run(&format!("probe {board} {typed}"))
            .exits(0)
            .says("needs 29 plies and has 28");
    }
}

#[test]
fn our_own_files_read_back_and_check() {
    let desk = Desk::new();
    desk.write("in/a.fen", format!("{PHILIDOR}\n"))
        .write("in/b.epd", format!("{LATE} id \"b\";"));
    let first = desk.run("probe in --out out --format json").exits(0);
    desk.write("out.jsonl", &first.stdout);
    for file in [
        "out.jsonl",
        "out/positions.parquet",
        "out/positions.csv",
        "out/positions.epd",
    ] {
        let again = desk.rows(&format!("probe {file} --check"));
        assert_eq!(
            column(&again, "fen id verdict"),
            column(&first.rows(), "fen id verdict"),
            "{file}"
        );
    }
}

#[test]
fn epd_has_every_right_move_and_keeps_what_it_was_given() {
    let epd = |line: &str| {
        Desk::new()
            .write("file", line)
            .run("probe file --format epd")
            .exits(0)
            .stdout
    };
    assert_eq!(
        epd("8/4r3/8/4B1R1/3K4/8/8/2k5 w - - 59 100 bm Kc3; c0 \"a; b\"; dm 30; source book;"),
        "8/4r3/8/4B1R1/3K4/8/8/2k5 w - - bm Kc3 Kd3; hmvc 59; fmvn 100; verdict \"win\"; wdl 2; dtz 41; limit 50; \
         input_bm \"Kc3\"; c0 \"a; b\"; dm 30; source \"book\";\n"
    );
    let numbers = epd(r#"8/8/8/8/8/8/k7/6KR w - - id 7; c0 "1984"; c1 1984; c2 ""; noop;"#);
    assert!(numbers.contains(r#" id "7";"#), "{numbers}");
    assert!(
        numbers.ends_with(" c0 \"1984\"; c1 1984; c2 \"\"; noop;\n"),
        "{numbers}"
    );
    assert!(epd("8/8/8/8/8/8/k7/6KR b").starts_with("8/8/8/8/8/8/k7/6KR b - - hmvc 0; fmvn 1; verdict \"loss\";"));
}

#[test]
fn in_a_drawn_line_the_attacker_keeps_his_men_and_keeps_trying() {
    for fen in [
        "4k3/R7/8/3K4/4B3/8/8/4r3 b",
        "8/8/8/3k4/8/3b4/8/R3K3 w",
        "8/8/8/3kn3/8/8/8/R3K3 w",
    ] {
        let line = cells(&rows(&format!("probe '{fen}' --line"))[0], "line");
        assert!(!line.contains('x') && line.split(' ').count() > 40, "{line}");
    }
}

#[test]
fn a_check_passes_over_nothing_in_silence() {
    let desk = Desk::new();
    let fen = "8/8/8/8/8/8/k7/6KR w";
    desk.write("right.csv", format!("fen;wdl\n{fen};2,0\n{fen};\n"))
        .write("other.csv", format!("fen,Ergebnis\n{fen},loss\n"));
    desk.run("probe right.csv --check")
        .exits(0)
        .says("1 other had nothing to compare");
    desk.run("probe right.csv other.csv --check")
        .exits(2)
        .says("other.csv: nothing to check");
    for cells in ["win,loss", "loss,win"] {
        desk.write("twice.csv", format!("fen,verdict,verdict\n{fen},{cells}\n"))
            .run("probe twice.csv --check")
            .exits(1);
    }
    let wide: Vec<_> = fen.encode_utf16().flat_map(u16::to_le_bytes).collect();
    desk.write("wide.fen", wide)
        .run("probe wide.fen")
        .exits(2)
        .says("wide.fen:1: no position");
}

#[test]
fn moves_at_the_edge_of_the_clock() {
    let first = |fen| {
        column(
            &rows(&format!("probe '{fen}' --print moves")),
            "move verdict keeps claims",
        )
        .remove(0)
    };
    assert_eq!(first("k7/8/1K6/8/8/8/8/7R w - - 149 120"), "Rh8#,win,true,false");
    assert_eq!(first("k7/8/1K6/8/8/8/8/7R w - - 150 120"), "Rh8#,cursed-win,true,false");
    assert_eq!(first("k7/8/1K6/8/8/8/8/7R b - - 99 120"), "Kb8,loss,false,true");
}

#[test]
fn a_line_stops_where_seventy_five_moves_end_the_game() {
    let desk = Desk::new();
    for (fen, moves) in [
        ("k7/8/1K6/8/8/8/8/7R w - - 150 120", 0),
        ("3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 140 120", 10),
    ] {
        let told = desk
            .run(&format!("probe '{fen}' --line"))
            .exits(0)
            .says("[Result \"1/2-1/2\"]");
        assert!(
            told.stdout.replace('\n', " ").contains("drawn by the 75-move rule"),
            "{}",
            told.stdout
        );
        let game = &desk.write("line.pgn", told.stdout).rows("games line.pgn --laws 2023")[0];
        assert_eq!(cells(game, "plies findings"), format!("{moves},0"));
    }
}

#[test]
fn a_move_that_must_not_be_played_is_not_shown_as_one_to_play() {
    let desk = Desk::new();
    desk.run("probe 'k7/8/1K6/8/8/8/8/7R b - - 99 120'")
        .exits(0)
        .says("declare Kb8, and claim");
    desk.run("probe 'k7/8/1K6/8/8/8/8/7R b - - 100 120'")
        .exits(0)
        .says("claim the draw");
    assert!(
        !desk
            .run("probe 'k7/8/1K6/8/8/8/8/7R w - - 150 120'")
            .exits(0)
            .stdout
            .contains("Best")
    );
}
