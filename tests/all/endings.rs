//! A game's result against its last position.

use std::fs;

use crate::command::{Desk, TABLES, cells, column, data};
use crate::games::{findings, from};

const QUEEN_WINS: &str = "8/8/8/3k4/8/8/7r/KQ6 w - - 0 60";
const ROOKS_DRAW: &str = "8/8/8/3k4/8/8/7r/KR6 w - - 0 60";
const BARE_KING: &str = "8/8/8/3k4/8/8/8/KR6 w - - 0 60";

fn ended(how: &str, fen: &str, moves: &str) -> String {
    format!(
        "[Date \"2024.01.01\"]\n[Round \"3.1\"]\n[Termination \"{how}\"]\n{}",
        from(fen, moves)
    )
}

fn found(how: &str, fen: &str, moves: &str) -> String {
    findings(&ended(how, fen, moves), "").join(" ")
}

#[test]
fn a_result_that_contradicts_the_verdict_is_a_finding() {
    assert_eq!(
        found("adjudication", QUEEN_WINS, "60. Qd3+ 0-1"),
        "1,wrong-result,black,"
    );
    assert_eq!(found("GUI adjudication", ROOKS_DRAW, "1-0"), "0,wrong-result,white,");
    assert_eq!(found("normal", ROOKS_DRAW, "1-0"), "0,needless-loss,black,");
    assert_eq!(
        found("time won by resignation", QUEEN_WINS, "0-1"),
        "0,needless-loss,white,"
    );
    assert_eq!(
        found("adjudication", QUEEN_WINS, "1-0") + &found("adjudication", ROOKS_DRAW, "1/2-1/2"),
        ""
    );
    let desk = Desk::new();
    let ran = desk.write("g.pgn", ended("adjudication", QUEEN_WINS, "60. Qd3+ 0-1"));
    let rows = ran
        .run("games g.pgn --automatic --fail-on any --format json")
        .exits(1)
        .rows();
    assert_eq!(
        cells(&rows[0], "round termination last_turn last_verdict"),
        "3.1,adjudication,black,loss"
    );
}

#[test]
fn a_closing_comment_stands_in_for_the_tag() {
    let closed = |comment: &str| found("", QUEEN_WINS, &format!("60. Qd3+ {{{comment}}} 0-1"));
    assert_eq!(closed("White forfeits on\ntime"), "");
    assert_eq!(closed("Black wins by adjudication"), "1,wrong-result,black,");
    assert_eq!(closed("Resigned in time trouble"), "1,needless-loss,white,");
}

#[test]
fn time_decides_unless_the_opponent_cannot_mate() {
    assert_eq!(
        found("Time forfeit", QUEEN_WINS, "0-1") + &found("Anna won on time", ROOKS_DRAW, "0-1"),
        ""
    );
    assert_eq!(
        found("Game drawn by timeout vs insufficient material", BARE_KING, "1/2-1/2"),
        ""
    );
    assert_eq!(
        found("time forfeit", QUEEN_WINS, "1/2-1/2"),
        "0,drawn-while-winning,white,"
    );
    assert_eq!(found("time forfeit", BARE_KING, "0-1"), "0,wrong-result,black,");
    assert_eq!(
        found("time forfeit", "4k3/8/8/8/8/8/PPPPPPPP/RNBQKBNR w", "0-1"),
        "0,wrong-result,black,"
    );
    // Resigning to a bare king has drawn only since 2023.
    assert_eq!(found("normal", BARE_KING, "0-1"), "0,wrong-result,black,");
    assert_eq!(
        findings(&ended("normal", BARE_KING, "0-1"), "--laws 2022"),
        ["0,needless-loss,white,"]
    );
}

#[test]
fn an_adjudication_that_cannot_be_judged_fails_the_gate() {
    let gate = |how, moves: &str, kind| {
        Desk::new()
            .write("g.pgn", format!("[Termination \"{how}\"]\n{moves}"))
            .run(&format!("games g.pgn --fail-on {kind}"))
    };
    gate("adjudication", "1. e4 1-0", "any")
        .exits(1)
        .says("adjudicated in a position that the tables do not cover");
    gate("adjudication", "1. e4 1-0", "wrong-result").exits(1);
    gate("adjudication", "1. e4 1-0", "missed-claim").exits(0);
    gate("normal", "1. e4 1-0", "any").exits(0);
    gate("adjudication", &format!("{} 1/2-1/2", crate::games::SHUFFLE), "any").exits(0);
}

/// The findings with `--automatic`, which must fail `--fail-on any`. Without it there must be none.
#[track_caller]
fn against_an_engine_only(how: &str, fen: &str, moves: &str) -> String {
    let desk = Desk::new();
    desk.write("g.pgn", ended(how, fen, moves));
    desk.run("games g.pgn --fail-on any").exits(0);
    let ran = desk
        .run("games g.pgn --automatic --fail-on any --print findings --format json")
        .exits(1);
    column(&ran.rows(), "ply kind color").join(" ")
}

#[test]
fn an_engine_must_play_out_its_wins() {
    assert_eq!(
        against_an_engine_only("unterminated", BARE_KING, "60. Rb4 *"),
        "1,win-unfinished,white"
    );
    assert_eq!(against_an_engine_only("", BARE_KING, "*"), "0,win-unfinished,white");
    assert_eq!(
        against_an_engine_only("adjudication", BARE_KING, "1-0"),
        "0,win-unfinished,white"
    );
    Desk::new()
        .write("g.pgn", ended("", BARE_KING, "*"))
        .run("games g.pgn --fail-on win-unfinished")
        .exits(2)
        .says("only with --automatic");
}

#[test]
fn an_engine_must_keep_its_time() {
    assert_eq!(
        against_an_engine_only("time forfeit", QUEEN_WINS, "0-1"),
        "0,time-forfeit,white"
    );
    assert_eq!(
        against_an_engine_only("time forfeit", BARE_KING, "60. Rb4 Kc5 1/2-1/2"),
        "2,time-forfeit,white"
    );
    assert_eq!(
        against_an_engine_only("", ROOKS_DRAW, "60. Rd1+ {Black loses on time} 1-0"),
        "1,time-forfeit,black"
    );
}

#[test]
fn an_engine_that_gave_nothing_away_passes() {
    let games = [
        ended("adjudication", BARE_KING, "60. Rb4 1-0"),
        ended("time forfeit", BARE_KING, "60. Rb4 1-0"),
        ended("unterminated", ROOKS_DRAW, "60. Rd1+ *"),
        ended("", "k7/8/1K6/8/8/8/8/7R w - - 0 60", "60. Rh8# *"),
        ended("", "8/8/8/3k4/8/8/8/KR6 w - - 95 60", "*"),
    ];
    assert_eq!(findings(&games.concat(), "--automatic"), [""; 0]);
}

#[test]
fn kings_put_in_the_centre_after_the_game_are_no_blunder() {
    // One king leaves his rook to be taken, and the other lets the pawn run.
    let won = "8/8/4K3/8/8/2k5/1R6/8 w";
    let drawn = "8/8/8/6k1/6p1/4K3/8/8 w";
    assert_eq!(findings(&from(won, "1. Kd5 1-0"), ""), [""; 0]);

    assert_eq!(findings(&from(drawn, "1. Kd4 1/2-1/2"), ""), [""; 0]);
    assert!(
        findings(&from(drawn, "1. Kd4 0-1"), "")
            .concat()
            .starts_with("1,draw-thrown")
    );
    assert!(
        findings(&from(won, "1. Kd5 1/2-1/2"), "")
            .concat()
            .starts_with("1,win-thrown")
    );
    assert!(
        findings(&from(won, "1. Kd5 1-0"), "--automatic")
            .concat()
            .starts_with("1,win-thrown")
    );
    Desk::new()
        .write("g.pgn", from(won, "1. Kd5 1-0"))
        .run("lesson g.pgn --out homework")
        .exits(2)
        .says("no mistakes");
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn no_side_is_wrongly_said_to_be_unable_to_mate() {
    let text = fs::read_to_string(data("expected/unwinnable.txt")).unwrap();
    let labelled: Vec<_> = text
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(' '))
        .collect();
    assert_eq!(labelled.len(), 1803);
    let mut recognised = 0;
    for (letter, result) in [('W', "1-0"), ('B', "0-1")] {
        let pgn: String = labelled
            .iter()
            .map(|(_, fen)| ended("time forfeit", fen, result) + "\n")
            .collect();
        let found = Desk::new()
            .write("g.pgn", pgn)
            .rows(&format!("games g.pgn --print findings --tables '{TABLES}'"));
        for finding in column(&found, "game detail")
            .iter()
            .filter(|finding| !finding.contains("is mated"))
        {
            let (label, fen) = labelled[finding.split(',').next().unwrap().parse::<usize>().unwrap() - 1];
            assert!(!label.contains(letter), "{label} {fen}: {finding}");
            recognised += 1;
        }
    }
    assert!(recognised > 100, "{recognised}");
}

#[test]
fn an_engines_ending_that_cannot_be_judged_fails_the_gate() {
    const SIX_MEN: &str = "[FEN \"8/8/8/3k4/3p4/8/8/KQRR4 w - - 0 1\"]";
    let desk = Desk::new();
    for (game, kind) in [
        ("\n\n1. Qb5+ *", "win-unfinished"),
        ("\n\n1-0", "win-unfinished"),
        ("\n[Termination \"time forfeit\"]\n\n1. Qb5+ Ke4 0-1", "time-forfeit"),
    ] {
        desk.write("game.pgn", format!("{SIX_MEN}{game}\n"));
        for gate in ["any", kind] {
            desk.run(&format!("games game.pgn --automatic --fail-on {gate}"))
                .exits(1)
                .says("tables do not cover");
        }
        desk.run("games game.pgn --fail-on any").exits(0);
    }
}
