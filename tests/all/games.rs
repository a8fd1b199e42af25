//! `games` and `claim`.

mod library;
mod pgn;

use halfmove::chess::fen::fen_of;

use crate::command::{Desk, FAMOUS, TABLES, cells, column, rows};

pub const SHUFFLE: &str = "1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8";

pub fn from(fen: &str, moves: &str) -> String {
    format!("[FEN \"{fen}\"]\n\n{moves}\n")
}

/// The findings in `pgn`, each as `ply,kind,color,better_move`.
pub fn findings(pgn: &str, options: &str) -> Vec<String> {
    let desk = Desk::new();
    desk.write("g.pgn", pgn);
    let rows = desk.rows(&format!("games g.pgn --print findings {options}"));
    column(&rows, "ply kind color better_move")
}

/// Asserts that there is one finding, and how it begins. That leaves open which of several better moves is named.
#[track_caller]
fn assert_only_finding(pgn: &str, start: &str) {
    let found = findings(pgn, "");
    assert!(matches!(&found[..], [only] if only.starts_with(start)), "{found:?}");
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
    assert_only_finding(
        &from("7k/7p/8/8/8/8/8/KQ6 b - - 98 1", "1... h5 *"),
        "1,clock-reset,black,",
    );
    assert_only_finding(
        &from("4k3/8/8/4K3/4P3/8/8/8 b - - 0 1", "1... Kd8 *"),
        "1,draw-thrown,black,Ke7",
    );
    let shuffling = from(
        "4k3/8/8/8/8/8/8/R3K3 w - - 0 1",
        "1. Ra2 Kd8 2. Ra1 Ke8 3. Ra2 Kd8 4. Ra1 Ke8 1/2-1/2",
    );
    assert_only_finding(&shuffling, "7,repetition-allowed,white,");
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
        let desk = Desk::new();
        desk.write(
            "g.pgn",
            from(fen, "1. e4 Kd8 2. Kf1 Kd7 3. Ke1 Kd8 4. Kf1 Kd7 5. Ke1 *"),
        );
        let games = desk.rows(&format!("games g.pgn --tables '{TABLES}'"));
        cells(&games[0], "threefold_ply")
    };
    assert_eq!(threefold("8/3k4/8/8/3p4/8/4P3/3RK3 w - - 0 1"), "9");
    assert_eq!(threefold("8/3k4/8/8/3p4/8/4P3/2R1K3 w - - 0 1"), "");
}

#[test]
fn the_famous_claims() {
    let claim = |options, code| {
        let ran = Desk::new()
            .run(&format!("claim '{FAMOUS}' {options} --format json"))
            .exits(code);
        cells(&ran.rows()[0], "valid rule article reason penalty instead")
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
fn automatic_draws_follow_the_limit_and_spare_forced_moves() {
    let late = from("8/8/8/4k3/8/8/8/R3K3 w - - 98 60", "60. Ra4 Kd5 61. Ke2 Ke5 1-0");
    assert!(findings(&late, "--automatic").contains(&"2,past-automatic-draw,white,".into()));
    assert_eq!(findings(&late, "--automatic --limit 75"), [""; 0]);
    assert_eq!(findings(&from("7k/8/8/8/8/8/6q1/7K w", "1. Kxg2 1/2-1/2"), ""), [""; 0]);
}

#[test]
fn a_check_that_lacks_its_tables_has_failed() {
    let desk = Desk::new().with_tables("few", &["KQvK"]);
    desk.write("g.pgn", from("4k3/8/8/8/8/8/8/R3K3 w", "1. Ra7 *"));
    desk.run("games g.pgn --fail-on win-thrown --tables few")
        .exits(1)
        .says("KRvK");
    desk.run("games g.pgn --fail-on wrong-result --tables few").exits(0);
    let solved = desk.rows("games g.pgn --fail-on win-thrown --tables few --solve");
    assert_eq!(column(&solved, "covered_ply"), ["0"]);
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
    let endgames = [
        "KQvK", "KRvK", "KPvK", "KBNvK", "KQvKR", "KRvKN", "KPvKP", "KQvKP", "KBBvK",
    ];
    let mut rng = fastrand::Rng::with_seed(4);
    let mut pgn = String::new();
    for endgame in endgames.iter().cycle().take(20_000) {
        let position = crate::random::position(endgame, rng.u32(..100), &mut rng);
        pgn += &from(&fen_of(&position), "1/2-1/2\n");
    }
    let desk = Desk::new();
    desk.write("g.pgn", pgn);

    for options in [&format!("--tables '{TABLES}'"), "--solve", "--limit 20"] {
        let brief = desk.run(&format!("games g.pgn --format csv {options}")).exits(0);
        let full = desk
            .run(&format!("games g.pgn --format csv --out full {options}"))
            .exits(0);
        assert!(brief.stdout == full.stdout, "{options}");
        assert!(brief.stdout.matches("cursed-win").count() > 500);
    }
}
