//! Records of JSON, and how positions are told from games.

use std::io::Write;

use halfmove::analysis::positions::holds_positions;

use crate::command::{Desk, column};

/// A win up to clock 71, and a cursed win from 72.
const BOARD: &str = "3k4/4r3/3K4/3B4/8/8/8/5R2 w - -";

/// A file with the board in place of every `@`.
fn with_file(text: &str) -> Desk {
    let desk = Desk::new();
    desk.write("file", text.replace('@', BOARD));
    desk
}

#[test]
fn a_record_keeps_its_clock_in_every_form() {
    for text in [
        "# export\n{\"fen\":\"@\",\"clock\":72}\n// more\n{\"fen\":\"@\",\"clock\":71}",
        "My export\r\n\r\n{\"fen\":\"@\",\"clock\":72}\r\n{\"fen\":\"@\",\"clock\":71}\r\n",
        "{\n  \"fen\": \"@\",\n  \"clock\": 72\n}\n{\n  \"fen\": \"@\",\n  \"clock\": 71\n}\n",
        "[\n  {\n    \"fen\":\"@\",\n    \"clock\":72.0\n  },\n  {\"fen\":\"@\",\"clock\":\"71\"}\n]\n",
        r#"[{"fen":"@","clock":72,"note":"} \" {"},{"fen":"@","clock":71}]"#,
        r#"{"position":{"fen":"@","clock":72}} {"position":{"fen":"@","clock":71}}"#,
        r#"[{"position":{"fen":"@"},"clock":72},{"position":{"fen":"@"},"clock":71}]"#,
        r#"[{"p":{"fen":"@","clock":72},"clock":9},{"p":{"fen":"@","clock":71},"clock":9}]"#,
        r#"[{"fen":"@","state":{"hmvc":72},"white":{"clock":9}},{"fen":"@","state":{"hmvc":71}}]"#,
        r#"[{"fen":"@","clock":72,"elo":NaN},{"fen":"@","clock":71,"elo":2100.0}]"#,
        "fen,clock\n@,7.2e+01\n@,7.100E+01\n",
        "position.fen,position.clock\n@,72\n@,71\n",
    ] {
        let rows = with_file(text).rows("probe file");
        assert_eq!(column(&rows, "clock verdict"), ["72,cursed-win", "71,win"], "{text}");
    }
}

#[test]
fn a_record_whose_clock_is_in_doubt_gets_no_verdict() {
    for (text, cause) in [
        (r#"{"fen":"@","game":{"clock":72}}"#, "`72` may be it"),
        (r#"{"fen":"@","clock":{"value":72}}"#, "`72` may be it"),
        (r#"{"fen":{"0":"@"},"clock":{"0":72}}"#, "one record for each position"),
        (r#"{"data":[{"fen":"@","clock":72}]}"#, "one record for each position"),
        (r#"{"position":[72,"@"]}"#, "one record for each position"),
        (r#"{"fen":"@","clock":72"#, "not a record of JSON"),
        ("{'fen': '@', 'clock': 72}", "is a record"),
        (
            "id,position\n1,\"{\"\"fen\"\":\"\"@\"\",\"\"clock\"\":72}\"",
            "is a record",
        ),
    ] {
        let ran = with_file(text).run("probe file --format json").exits(2).says(cause);
        assert!(ran.rows().iter().all(|row| row["verdict"].is_null()), "{text}");
    }

    let among_fens = with_file("@ 71 90\n{\"fen\":\"@\",\"clock\":72}\n").run("probe file --format json");
    assert_eq!(column(&among_fens.exits(2).rows(), "verdict"), ["win", ""]);
}

#[test]
fn a_broken_record_costs_only_itself() {
    let lines = [
        r#"{"fen":"@","clock":72}"#,
        r#"{"fen":"@","clock":7"#,
        r#"{"fen":"@"#,
        "@",
        r#"{"fen":"@","clock":71}"#,
    ];
    let ran = with_file(&lines.join("\n")).run("probe file --format json").exits(2);
    assert_eq!(column(&ran.rows(), "verdict"), ["cursed-win", "", "", "", "win"]);
    ran.says("file:2: this is not a record")
        .says("file:3: ")
        .says("file:4: ");

    let cut_short = with_file(r#"[{"fen":"@","clock":72},"#).run("probe file --format json");
    let rows = cut_short.exits(2).says("its array is not closed").rows();
    assert_eq!(column(&rows, "verdict"), ["cursed-win", ""]);
}

#[test]
fn an_array_may_be_longer_than_a_line_may() {
    let note = "x".repeat(1000);
    let record = |id| format!(r#"{{"id":{id},"fen":"8/8/8/8/8/8/k7/6KR w","note":"{note}"}}"#);
    let records: Vec<String> = (0..1500).map(record).collect();
    let rows = with_file(&format!("[{}]", records.join(","))).rows("probe file");

    let ids: Vec<String> = (0..1500).map(|id| id.to_string()).collect();
    assert_eq!(column(&rows, "id"), ids);
}

#[test]
fn a_field_that_comes_late_is_not_overlooked() {
    let early = "{\"fen\":\"@\"}\n".repeat(120);
    with_file(&format!(r#"{early}{{"fen":"@","clock":72}}"#))
        .run("probe file")
        .exits(2)
        .says("file:121: the first records have no `clock`");
    with_file(&format!(r#"{early}{{"fen":"@","verdict":"draw"}}"#))
        .run("probe file --check")
        .exits(1)
        .says("expected draw, found win");
}

#[test]
fn a_cell_may_quote_a_game() {
    let game = "\"A game\n[Event \"\"Open\"\"]\n[FEN \"\"8/8/8/8/8/8/k7/6KQ w - - 0 1\"\"]\n\n1. Qh2+ *\"";
    for text in [
        format!("fen,clock,pgn\n@,72,{game}\n@,71,{game}\n"),
        format!("id,pgn,fen,clock\n1,{game},@,72\n2,{game},@,71\n"),
    ] {
        let desk = with_file(&text);
        let rows = desk.rows("probe file");
        assert_eq!(column(&rows, "verdict"), ["cursed-win", "win"], "{text}");
        assert_eq!(rows[1]["pgn"], game.trim_matches('"').replace("\"\"", "\""));
        assert!(holds_positions(&desk.path("file")));
    }
}

#[test]
fn games_are_told_from_positions() {
    for text in ["Homework, week 3\n\n@\n@\n", "# export\n{\"fen\":\"@\"}", "name;FEN\n"] {
        assert!(holds_positions(&with_file(text).path("file")), "{text}");
    }
    for text in [
        "[Event \"\"]\n[FEN \"@\"]\n\n*",
        "My games\n; from @\n[White \"A\"]\n\n1. e4 {@} *",
    ] {
        let desk = with_file(text);
        assert!(!holds_positions(&desk.path("file")), "{text}");
        desk.run("probe file")
            .exits(2)
            .says("file: this is PGN; `halfmove games` reads that");
    }
    assert!(!holds_positions(&with_file("1. e4 e5 *").path("file")));
}

#[test]
fn a_list_under_a_heading_makes_a_lesson() {
    let desk = with_file("Homework\n8/8/8/8/8/2k5/8/KR6 w - - 0 1\n");
    let ran = desk.run("lesson file --out sheet --format json").exits(2);
    assert_eq!(column(&ran.rows(), "fen"), ["8/8/8/8/8/2k5/8/KR6 w - - 0 1"]);
    ran.says("file:1: no position in `Homework`; if it is a heading, begin it with #");
}

#[test]
fn a_packed_file_that_is_cut_short_keeps_its_first_rows() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    packer
        .write_all("8/8/8/8/8/8/k7/6KR w\n".repeat(1000).as_bytes())
        .unwrap();
    let packed = packer.finish().unwrap();

    let desk = Desk::new();
    desk.write("cut.fen.gz", &packed[..packed.len() - 100]);
    let rows = desk
        .run("probe cut.fen.gz --format json")
        .exits(2)
        .says("cut short")
        .rows();
    assert!(rows.iter().filter(|row| row["verdict"] == "win").count() > 900);
}
