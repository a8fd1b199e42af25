//! `games` and `claim`.

use std::io::Write;

use crate::command::{Desk, FAMOUS, TABLES, cells, column, rows};

pub const SHUFFLE: &str = "1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8";

pub fn from(fen: &str, moves: &str) -> String {
    format!("[FEN \"{fen}\"]\n\n{moves}\n")
}

pub fn findings(pgn: &str, options: &str) -> Vec<String> {
    column(
        &Desk::new()
            .write("g.pgn", pgn)
            .rows(&format!("games g.pgn --print findings {options}")),
        "ply kind color better_move",
    )
}

#[test]
fn nikolic_arsovic() {
    let moves = rows(&format!("games '{FAMOUS}' --player Arsovic --print moves"));
    assert_eq!(cells(&moves[0], "game ply material"), "5,333,KRBvKR");
    assert_eq!(
        column(&moves[397 - 333..402 - 333], "verdict"),
        ["draw", "win", "loss", "win", "draw"]
    );
    assert_eq!(cells(&moves[474 - 333], "verdict cause"), "cursed-win,clock");
    assert_eq!(
        column(&rows(&format!("games '{FAMOUS}' --player arsovic")), "seventy_five_ply"),
        ["483"]
    );
    // In 1989 no rule ended the game at 75 moves.
    assert_eq!(
        column(
            &rows(&format!("games '{FAMOUS}' --player arsovic --print findings")),
            "ply kind"
        ),
        ["398,draw-thrown", "401,win-thrown"]
    );
}

#[test]
fn each_kind_of_finding() {
    let philidor = |clock: u32, moves| from(&format!("3k4/4r3/3K4/3B4/8/8/8/5R2 w - - {clock} 1"), moves);
    assert_eq!(findings(&philidor(0, "1. Rf2 *"), ""), ["1,win-thrown,white,Rf8+"]);
    assert_eq!(
        findings(&philidor(0, "1. Rf8+ 1/2-1/2"), ""),
        ["1,drawn-while-winning,white,"]
    );
    assert_eq!(
        findings(&philidor(72, "1. Rf8+ 1-0"), ""),
        ["1,won-despite-rule,white,"]
    );
    assert_eq!(
        findings(&from("k7/8/1K6/8/8/8/8/7R w - - 98 1", "1. Rh2 *"), ""),
        ["1,out-of-clock,white,Rh8#"]
    );
    assert_eq!(
        findings(&from("k7/8/1K6/8/8/8/8/7R b - - 99 1", "1... Kb8 2. Rh8# 1-0"), ""),
        ["0,missed-claim,black,Kb8"]
    );
    assert!(
        findings(&from("7k/7p/8/8/8/8/8/KQ6 b - - 98 1", "1... h5 *"), "")
            .concat()
            .starts_with("1,clock-reset,black,")
    );
    assert!(
        findings(&from("4k3/8/8/4K3/4P3/8/8/8 b - - 0 1", "1... Kd8 *"), "")
            .concat()
            .starts_with("1,draw-thrown,black,Ke7")
    );
    let shuffling = from(
        "4k3/8/8/8/8/8/8/R3K3 w - - 0 1",
        "1. Ra2 Kd8 2. Ra1 Ke8 3. Ra2 Kd8 4. Ra1 Ke8 1/2-1/2",
    );
    assert!(matches!(&findings(&shuffling, "")[..], [only] if only.starts_with("7,repetition-allowed,white,")));
    assert_eq!(findings("1. f3 e5 2. g4 Qh4# 1-0", ""), ["4,wrong-result,white,"]);
    assert_eq!(
        findings(
            &from("4k3/8/8/p2p2p1/P2P2P1/8/8/4K3 w - - 0 1", "1. Kd2 1/2-1/2"),
            "--laws 2023"
        ),
        ["0,past-automatic-draw,,"]
    );
    assert_eq!(
        findings(&format!("{SHUFFLE} 5. e4 1/2-1/2"), "--automatic"),
        ["8,past-automatic-draw,,"]
    );
}

#[test]
fn fivefold_goes_by_the_laws_of_the_day() {
    let game = |date, middle| format!("[Date \"{date}\"]\n{SHUFFLE} {middle} Nf3 Nf6 Ng1 Ng8 e4 1/2-1/2");
    let in_a_row = "Nf3 Nf6 Ng1 Ng8";
    let apart = "Nc3 Nc6 Nb5 Nb4 Nc3 Nc6 Nb1 Nb8";
    let cases = [
        ("2014.06.30", in_a_row),
        ("2014.07.01", in_a_row),
        ("2017.06.30", apart),
        ("2017.07.01", apart),
    ];
    assert_eq!(
        cases.map(|(date, middle)| findings(&game(date, middle), "").len()),
        [0, 1, 0, 1]
    );
}

#[test]
fn only_a_legal_en_passant_capture_makes_a_position_different() {
    let threefold = |fen| {
        cells(
            &Desk::new()
                .write(
                    "g.pgn",
                    from(fen, "1. e4 Kd8 2. Kf1 Kd7 3. Ke1 Kd8 4. Kf1 Kd7 5. Ke1 *"),
                )
                .rows(&format!("games g.pgn --tables '{TABLES}'"))[0],
            "threefold_ply",
        )
    };
    assert_eq!(threefold("8/3k4/8/8/3p4/8/4P3/3RK3 w - - 0 1"), "9");
    assert_eq!(threefold("8/3k4/8/8/3p4/8/4P3/2R1K3 w - - 0 1"), "");
}

#[test]
fn the_famous_claims() {
    let claim = |options, code| {
        cells(
            &Desk::new()
                .run(&format!("claim '{FAMOUS}' {options} --format json"))
                .exits(code)
                .rows()[0],
            "valid rule article reason penalty instead",
        )
    };
    assert!(claim("--game 1 --ply 66", 0).starts_with("true,threefold,9.2.2"));
    assert!(claim("--game 2 --ply 89", 1).ends_with("by declaring 45...Re1 would be valid (Article 9.2.1)."));
    assert!(claim("--game 2 --ply 89 --move Re1", 0).starts_with("true,threefold,9.2.1"));
    assert!(claim("--game 3 --ply 108 --time-control blitz", 1).contains("the side to move was different"));
    assert!(claim("--game 3 --ply 108 --time-control blitz", 1).contains("one minute"));
    assert!(claim("--game 4 --ply 50 --move Nb5", 1).contains("the castling rights were different"));
    let desk = Desk::new();
    desk.run("claim 'k7/8/1K6/8/8/8/8/7R b - - 99 120' --move 120...Kb8")
        .exits(0)
        .says("9.3.1");
    desk.run("claim 'k7/8/1K6/8/8/8/8/7R b - - 99 120'")
        .exits(1)
        .says("9.3.2");
    desk.run(&format!("claim '{FAMOUS}'")).exits(2).says("--game");
}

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
    [&mut gzip as &mut dyn Write, &mut bzip, &mut zip]
        .into_iter()
        .for_each(|packer| packer.write_all(&plain).unwrap());
    let expected = column(&desk.rows(&format!("games '{FAMOUS}'")), "game plies threefold_ply");
    for packed in [
        gzip.finish().unwrap(),
        bzip.finish().unwrap(),
        zip.finish().unwrap().into_inner(),
        zstd::encode_all(&plain[..], 3).unwrap(),
    ] {
        assert_eq!(
            column(
                &desk.write("packed", &packed).rows("games packed"),
                "game plies threefold_ply"
            ),
            expected
        );
        desk.write("cut", &packed[..packed.len() / 2])
            .run("games cut")
            .exits(2)
            .says("cut");
    }
}

#[test]
fn findings_can_fail_a_run_and_are_written_back_into_the_game() {
    let desk = Desk::new();
    desk.write(
        "g.pgn",
        format!(
            "[Annotator \"Anna\"]\n{}",
            from("3k4/4r3/3K4/3B4/8/8/8/5R2 w", "1. Rf1-f2 {my idea} Rd7+ * {keep me}")
        ),
    );
    desk.run("games g.pgn --fail-on wrong-result").exits(0);
    desk.run("games g.pgn --fail-on win-thrown --out audit")
        .exits(1)
        .says("g.pgn, game 1, ply 1: win-thrown");
    let annotated = desk.read("audit/notable.pgn");
    assert!(
        annotated.starts_with("[Annotator \"Anna\"]")
            && annotated.contains("1. Rf2 { win-thrown: 1.Rf2 throws away the win. Better: Rf8+. } {my idea}"),
        "{annotated}"
    );
    assert!(annotated.contains("* {keep me}"));
    assert!(
        desk.read("audit/endgames.csv").contains("KRBvKR,1,1,0,0,0,1,") && desk.path("audit/timeline-1.png").exists()
    );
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
fn automatic_draws_follow_the_limit_and_spare_forced_moves() {
    let late = from("8/8/8/4k3/8/8/8/R3K3 w - - 98 60", "60. Ra4 Kd5 61. Ke2 Ke5 1-0");
    assert!(findings(&late, "--automatic").contains(&"2,past-automatic-draw,white,".into()));
    assert_eq!(findings(&late, "--automatic --limit 75"), [""; 0]);
    assert_eq!(findings(&from("7k/8/8/8/8/8/6q1/7K w", "1. Kxg2 1/2-1/2"), ""), [""; 0]);
}

#[test]
fn a_check_that_lacks_its_tables_has_failed() {
    let desk = Desk::new();
    desk.write("g.pgn", from("4k3/7r/8/8/8/8/P7/R3K3 w", "1. a4 *"));
    desk.run(&format!("games g.pgn --fail-on win-thrown --tables '{TABLES}'"))
        .exits(1)
        .says("KRPvKR");
    desk.run(&format!("games g.pgn --fail-on wrong-result --tables '{TABLES}'"))
        .exits(0);
    assert_eq!(
        column(&desk.rows("games g.pgn --fail-on win-thrown"), "covered_ply"),
        ["0"]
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
fn players_are_found_as_people_type_them_and_files_in_folders() {
    let desk = Desk::new();
    desk.write("club/a.pgn", "[White \"Müller, Karsten\"]\n[Black \"Smith\"]\n1. e4 *")
        .write(
            "club/autumn/b.PGN",
            "[White \"Jones\"]\n[Black \"Mueller, K.\"]\n1. d4 *",
        )
        .write("club/notes.txt", "not a game")
        .write("club/.hidden.pgn", "nor this");
    assert_eq!(
        column(&desk.rows("games club --player Muller"), "file"),
        ["club/a.pgn", "club/autumn/b.PGN"]
    );
    assert_eq!(desk.rows("games club --player 'karsten müller'").len(), 1);
    desk.run("games club --player Smyth")
        .exits(2)
        .says("the nearest are `Smith`");
    // A folder's earlier results are no games of its own.
    desk.write("club/c.pgn", from("3k4/4r3/3K4/3B4/8/8/8/5R2 w", "1. Rf2 *"));
    for _ in 0..2 {
        assert_eq!(desk.rows("games club --out club/audit").len(), 3);
    }
    desk.run("lesson club --out homework").exits(0).says("1 exercise");
    desk.write("empty/notes.txt", "")
        .run("games empty")
        .exits(2)
        .says("holds no .pgn file");
}

/// Without the table `moves`, distances are read only where the clock could matter.
#[test]
fn findings_are_the_same_with_and_without_distances() {
    use halfmove::shakmaty::EnPassantMode;
    use halfmove::shakmaty::fen::Fen;
    let mut rng = fastrand::Rng::with_seed(4);
    let game = |endgame: &&str| {
        let position = crate::random::position(endgame, rng.u32(..100), &mut rng);
        from(
            &Fen::from_position(&position, EnPassantMode::Legal).to_string(),
            "1/2-1/2",
        ) + "\n"
    };
    let desk = Desk::new();
    let endgames = [
        "KQvK", "KRvK", "KPvK", "KBNvK", "KQvKR", "KRvKN", "KPvKP", "KQvKP", "KBBvK",
    ];
    desk.write(
        "g.pgn",
        endgames.iter().cycle().take(20_000).map(game).collect::<String>(),
    );
    for options in ["", "--solve", "--limit 20"] {
        let brief = desk.run(&format!("games g.pgn --format csv {options}")).exits(0).stdout;
        assert!(
            brief
                == desk
                    .run(&format!("games g.pgn --format csv --out full {options}"))
                    .stdout
        );
        assert!(brief.matches("cursed-win").count() > 500);
    }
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
