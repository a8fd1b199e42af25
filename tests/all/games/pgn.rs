//! PGN as people and programs write it.

use std::io::Write;

use super::{SHUFFLE, findings, from};
use crate::command::{Desk, FAMOUS, TABLES, column};

#[test]
fn odd_notation_reads_as_standard() {
    let games = [
        "1. e4 d5 2. e5 f5 3. exf6 Nc6 4. fxg7 Bf5 5. gxh8=Q Qd7 6. Nf3 O-O-O 7. Bb5 a6 8. O-O *",
        "1.e2-e4 d7-d5 2.e4-e5 f7-f5 3.e5xf6 e.p. Nb8-c6 4.f6:g7 Bc8-f5 5.gxh8Q++ Qd7 6.♘f3 0-0-0 7.♗b5!? a6 +- 8.o-o *",
        "e2e4 d7d5\0 e4e5 {a {b} c} f7f5 $1 exf6ep (3. d4 (3. a3 {)}) e6) b8c6\n\n; rest\nf6g7 c8f5 g7h8q d8d7 g1f3 e8c8 f1b5 a7a6 e1g1",
    ];
    for game in games {
        assert_eq!(
            column(&Desk::new().write("g.pgn", game).rows("games g.pgn"), "plies error"),
            ["15,"],
            "{game}"
        );
    }
}

#[test]
fn a_broken_game_costs_no_other() {
    let game = |moves: &str| format!("[Event \"x\"]\n[White \"M\u{fc}ller\"]\n{moves}\n");
    let nested = format!("1. e4 {}{} e5 *", "(1. d4 ".repeat(100_000), ")".repeat(100_000));
    let pgn = [
        game("1. e4 e5 2. Ke3 *"),
        game("1. e4 { open"),
        game("1. e4 (1. d4"),
        "[Variant \"Atomic\"]\n1. e4 *\n".into(),
        game(&nested),
        game(&format!("{{{}}} *", "x".repeat(17 << 20))),
        game(SHUFFLE),
    ]
    .concat();
    let desk = Desk::new();
    desk.write("g.pgn", pgn.chars().map(|c| c as u8).collect::<Vec<_>>());
    let ran = desk
        .run("games g.pgn --format json")
        .exits(2)
        .says("g.pgn:3: 2.Ke3 is not legal")
        .says("g.pgn:6: the comment")
        .says("g.pgn:9: the variation")
        .says("limit of 16 MB");
    assert_eq!(
        column(&ran.rows(), "game white plies"),
        [
            "1,Müller,2",
            "2,Müller,1",
            "3,Müller,1",
            "5,Müller,2",
            "6,Müller,0",
            "7,Müller,8"
        ]
    );
    desk.run("games g.pgn").says("Atomic (1)");
}

#[test]
fn packed_files_read_as_plain_ones() {
    let desk = Desk::new();
    let plain = std::fs::read(FAMOUS).unwrap();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    let mut bzip = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("games/a.pgn", zip::write::SimpleFileOptions::default())
        .unwrap();
    gzip.write_all(&plain).unwrap();
    bzip.write_all(&plain).unwrap();
    zip.write_all(&plain).unwrap();
    let games_in = |file: &str| {
        let games = desk.rows(&format!("games '{file}' --tables '{TABLES}'"));
        column(&games, "game plies threefold_ply")
    };

    let expected = games_in(FAMOUS);
    for packed in [
        gzip.finish().unwrap(),
        bzip.finish().unwrap(),
        zip.finish().unwrap().into_inner(),
        zstd::encode_all(&plain[..], 3).unwrap(),
    ] {
        desk.write("packed", &packed);
        assert_eq!(games_in("packed"), expected);
        desk.write("cut", &packed[..packed.len() / 2])
            .run(&format!("games cut --tables '{TABLES}'"))
            .exits(2)
            .says("cut");
    }
}

#[test]
fn no_move_is_dropped_and_no_game_invented() {
    let read = |pgn: &str| {
        let ran = Desk::new().write("g.pgn", pgn).run("games g.pgn --format json");
        (column(&ran.rows(), "white plies").join(" "), ran.code)
    };
    let sound = [
        (
            "\u{feff}[White \"A\"]\n1. e4 *\n\u{feff}[Event \"b\"]\n[White \"B\"]\n1. d4 *\n\0[Event \"c\"]\n[White \"C\"]\n*",
            "A,1 B,1 C,0",
        ),
        (
            "[White “A”]\n[Time-Control \"5\"]\n; note\n[Round 1]\n[FEN '8/8/8/8/8/8/k7/6KR w']\n\n40. Rh3 *",
            "A,1",
        ),
        (
            "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4. 00 00 [%clk 0:01] 5 d3 [diagram]\n5… d6 6. Nc3... *",
            ",11",
        ),
    ];
    for (pgn, expected) in sound {
        assert_eq!(read(pgn), (expected.into(), 0), "{pgn}");
    }
    let broken = [
        ("[White \"A\"] 1. e4 {open e5 2. Nf3 Nc6 3. Bb5 {x} a6 *", "A,1"),
        ("[Event \"a\"] 1. e4 {open e5 * [Event \"b\"] 1. d4 {c} d5 *", ",1 ,2"),
        ("1. e4 [\nEvent \"a\"] *", ",1"),
        ("1. e4 e5 3. Bc4 Nc6 *", ",2"),
        ("1. e4 e5 [%clk 0:01 2. Nf3 *", ",2"),
        ("[White \"A\"] 1. 5254 5755 *", "A,0"),
    ];
    for (pgn, expected) in broken {
        assert_eq!(read(pgn), (expected.into(), 2), "{pgn}");
    }
}

#[test]
fn a_long_file_of_one_game_a_line_is_read() {
    let line = format!("1. e4 {{{}}} e5 1-0\n", "x".repeat(1000));
    assert_eq!(
        column(
            &Desk::new().write("g.pgn", line.repeat(20_000)).rows("games g.pgn"),
            "plies"
        ),
        vec!["2"; 20_000]
    );
}

#[test]
fn other_languages_piece_letters_are_read() {
    let english =
        "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. O-O Qe7 5. Re1 Kd8 6. d4 f5 7. exf5 g6 8. fxg6 b6 9. gxh7 a5 10. hxg8=N *";
    let in_letters = |letters: [&str; 5]| -> String {
        english
            .chars()
            .map(|c| "KQRBN".find(c).map_or(c.to_string(), |at| letters[at].into()))
            .collect()
    };
    let russian = in_letters(["Кр", "Ф", "Л", "С", "К"]);
    let forms = [
        in_letters(["K", "D", "T", "L", "S"]).into_bytes(),
        in_letters(["R", "D", "T", "F", "C"]).into_bytes(),
        in_letters(["R", "D", "T", "A", "C"]).into_bytes(),
        in_letters(["K", "V", "B", "F", "H"]).into_bytes(),
        encoding_rs::WINDOWS_1251
            .encode(&format!("[Event \"Первенство города\"]\n{russian}"))
            .0
            .into_owned(),
        russian.into_bytes(),
    ];
    for form in forms {
        let read = column(&Desk::new().write("g.pgn", &form).rows("games g.pgn"), "plies error");
        assert_eq!(read, ["19,"], "{}", String::from_utf8_lossy(&form));
    }
    assert_eq!(
        findings(&from("3k4/4r3/3K4/3B4/8/8/8/5R2 w", "1. Tf2 *"), ""),
        ["1,win-thrown,white,Rf8+"]
    );
    let refusal = |pgn: &str| Desk::new().write("g.pgn", pgn).run("games g.pgn").exits(2);
    refusal("1. e4 e5 2. Zf3 *").says("the piece letters may be the cause");
    refusal("1. e4 e5 2. Sf3 Sc6 3. Lb6 *").says("may be German or Scandinavian, but then 3.Lb6 is not legal");
    // In French this slip would be a king's move.
    refusal("1. e4 e5 2. Re2 *").says("2.Re2 is not legal");
}

#[test]
fn a_game_that_is_cut_between_moves_is_not_taken_as_whole() {
    let game = |tags: &str, moves| {
        format!(
            "[Result \"1/2-1/2\"]\n{tags}{}",
            from("3k4/4r3/3K4/3B4/8/8/8/5R2 w", moves)
        )
    };
    let desk = Desk::new();
    let ran = desk
        .write("g.pgn", game("", "1. Rf8+"))
        .run("games g.pgn --format json")
        .exits(2);
    assert_eq!(
        column(
            &ran.says("g.pgn:4: the moves stop without a result").rows(),
            "plies findings"
        ),
        ["1,0"]
    );
    assert_eq!(
        findings(&game("[PlyCount \"1\"]\n", "1. Rf8+"), ""),
        ["1,drawn-while-winning,white,"]
    );
    desk.write("g.pgn", game("[PlyCount \"9\"]\n", "1. Rf8+") + "\n[Event \"next\"]\n*")
        .run("games g.pgn")
        .exits(2);
}

#[test]
fn a_variant_tag_that_means_chess_is_no_reason_to_skip_a_game() {
    let game = |variant| {
        format!("[Variant \"{variant}\"]\n[FEN \"8/8/8/8/8/8/k7/6KR w - - 0 1\"]\n\n1. Kf2 Kb2 2. Rb1+ *\n\n")
    };
    let desk = Desk::new();
    desk.write(
        "g.pgn",
        ["Standard chess", "Thematic", "Blitz", "Atomic"].map(game).concat(),
    );
    assert_eq!(
        desk.run("games g.pgn --format json")
            .exits(0)
            .says("Skipped 1 game of other variants: Atomic")
            .rows()
            .len(),
        3
    );
}

/// Three games, with `within` for each line break inside a game and `between` from one game to the next.
fn three_games(within: &str, between: &str) -> String {
    let games = [
        ["[Event \"x\"]", "[White \"A\"]", "1. e4 {[%clk 0:01]} e5 1/2-1/2"],
        [
            "[Event \"y [1]\"]",
            "[White \"B\"]",
            "1. d4 {as in [Event \"z\"]; [see it} 1-0",
        ],
        ["[Site \"z\"]", "[White \"C\"]", "1. c4 c5 2. g3 *"],
    ];
    games.map(|lines| lines.join(within)).join(between)
}

#[test]
fn games_are_told_apart_however_they_are_joined() {
    let desk = Desk::new();
    for within in ["\n", "\r\n", " ", ""] {
        for between in [
            "",
            " ",
            "\n",
            "\u{feff}",
            "\u{1a}",
            " {the end} ",
            "{the\nend}",
            "; [Round \"2\"]\n",
        ] {
            let pgn = three_games(within, between);
            let games = desk.write("g.pgn", &pgn).rows("games g.pgn");
            assert_eq!(
                column(&games, "white result plies"),
                ["A,1/2-1/2,2", "B,1-0,1", "C,*,3"],
                "{pgn}"
            );
        }
    }
}

#[test]
fn joined_games_are_not_held_to_the_size_of_one() {
    const GAMES: usize = 4_500;
    let moves = format!("1. e4 {{{}}} e5 1-0", "x".repeat(4_000));
    let forms = [
        format!("[Event \"x\"]\n[White \"A\"]\n\n{moves}"),
        format!("[Event \"x\"] [White \"A\"] {moves} "),
        format!("{moves} "),
    ];
    for game in forms {
        let desk = Desk::new();
        desk.write("g.pgn", game.repeat(GAMES));
        assert!(column(&desk.rows("games g.pgn"), "plies") == ["2"; GAMES]);
        desk.run(&format!("claim g.pgn --game {GAMES}"))
            .exits(1)
            .says("only once");
    }
}

#[test]
fn a_fault_among_joined_games_has_its_line_and_costs_no_other() {
    let game = |moves: &str| format!("[Event \"x\"]\n[White \"A\"]\n{moves}");
    let desk = Desk::new();
    desk.write(
        "g.pgn",
        ["1. e4 1-0", "1. e4 e4 0-1", "1. e4 {open 1-0", "1. d4 d5 *"]
            .map(game)
            .concat(),
    );
    let ran = desk
        .run("games g.pgn --format json")
        .exits(2)
        .says("g.pgn:5: 1...e4 is not legal")
        .says("g.pgn:7: the comment");
    assert_eq!(column(&ran.rows(), "game plies"), ["1,1", "2,1", "3,1", "4,2"]);

    let too_long = format!("1. e4 {{{}}} *", "x".repeat(17 << 20));
    let one_line = ["1. e4 1-0", &too_long, "1. d4 d5 *"]
        .map(game)
        .concat()
        .replace('\n', " ");
    let ran = desk
        .write("g.pgn", one_line)
        .run("games g.pgn --format json")
        .exits(2)
        .says("g.pgn:1: the game is longer than the limit of 16 MB (game 2)");
    assert_eq!(column(&ran.rows(), "game plies"), ["1,1", "2,0", "3,2"]);
}
