//! Nothing is held against a player that was not in force.

use halfmove::chess::rules::Laws;
use halfmove::shakmaty::Position;
use halfmove::{Limits, parse_position};

use crate::command::{Desk, column, rows};
use crate::games::{SHUFFLE, findings, from};

fn dated(date: &str, game: &str) -> String {
    format!("[Date \"{date}\"]\n{game}")
}

fn has(kind: &str, game: &str, options: &str) -> bool {
    findings(game, options).iter().any(|finding| finding.contains(kind))
}

#[test]
fn claims_follow_the_limit_of_the_day() {
    let late = |clock: u32| {
        from(
            &format!("3k4/4r3/3K4/3B4/8/8/8/5R2 w - - {clock} 120"),
            "120. Rf8+ Re8 121. Rxe8+ 1-0",
        )
    };
    let missed = |date, clock| has("missed-claim", &dated(date, &late(clock)), "");
    assert_eq!(
        ["1983", "1986.03.01", "1990", "1993", "????.??.??"].map(|date| missed(date, 110)),
        [true, false, false, true, false]
    );
    assert_eq!(["1986", "1990"].map(|date| missed(date, 160)), [false, true]);
    let scored = from("3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 72 120", "1-0");
    assert_eq!(
        ["1986", "1996"].map(|date| has("won-despite-rule", &dated(date, &scored), "")),
        [false, true]
    );
    let repeated = format!("{SHUFFLE} 5. e4 0-1");
    assert_eq!(
        ["1886", "1930"].map(|date| has("missed-claim", &dated(date, &repeated), "")),
        [false, true]
    );
}

#[test]
fn each_long_endgame_has_the_limit_of_its_year() {
    let years = [
        "1977", "1978", "1981", "1982", "1983", "1984", "1988", "1989", "1992", "1993",
    ];
    let limits = |fen| {
        let position = parse_position(fen).unwrap();
        let limit_in = |year: &str| {
            Laws::Of(year.parse().unwrap())
                .limit(position.board(), &Limits::default())
                .to_string()
        };
        years.map(limit_in).join(" ")
    };
    let since_1978 = "none 100 100 100 100 100 100 75 75 50";
    let since_1982 = "none 50 50 100 100 100 100 75 75 50";
    let since_1984 = "none 50 50 50 50 100 100 75 75 50";
    let since_1988 = "none 50 50 50 50 50 75 75 75 50";
    let never = "50 50 50 50 50 50 50 50 50 50";
    let cases = [
        ("4k3/7p/8/8/8/8/8/1NN1K3 w", since_1978),
        ("4kb2/8/8/8/8/p7/P7/R3K3 w", since_1982),
        ("2b1k3/8/8/8/8/7p/7P/3K3R w", since_1982),
        ("r3k3/p7/P7/8/8/8/8/4KB2 w", since_1982),
        ("4kb2/8/8/8/p7/P7/8/R3K3 w", never),
        ("r3k3/8/8/8/8/p7/P7/4KB2 w", never),
        ("3k4/4r3/3K4/3B4/8/8/8/5R2 w", since_1984),
        ("4kn2/8/8/8/8/8/8/2B1KB2 w", since_1988),
        ("2b1kb2/8/8/8/8/8/8/3QK3 w", since_1988),
        ("1n2k1n1/8/8/8/8/8/8/3QK3 w", since_1988),
        ("3qk3/P7/8/8/8/8/8/3QK3 w", since_1988),
        ("3qk3/8/P7/8/8/8/8/3QK3 w", never),
        ("r3k3/8/8/8/8/8/8/1N2K2R w", never),
    ];
    for (fen, expected) in cases {
        assert_eq!(limits(fen), expected, "{fen}");
    }
}

#[test]
fn a_limit_that_is_not_known_is_held_against_nobody() {
    let late = |clock: u32| from(&format!("3k4/4r3/3K4/3B4/8/8/8/5R2 b - - {clock} 120"), "1-0");
    assert!(!has("missed-claim", &dated("1960", &late(110)), ""));
    assert!(!has("missed-claim", &late(210), ""));
    assert!(has("missed-claim", &dated("1960", &late(110)), "--laws 2023"));
    let cursed = from("3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 72 120", "1-0");
    assert!(!has("won-despite-rule", &dated("1960", &cursed), ""));

    let desk = Desk::new();
    let claim = |clock| desk.write("g.pgn", dated("1960", &late(clock))).run("claim g.pgn");
    claim(110).exits(2).says("limit is not known").says("--laws");
    claim(90).exits(1).says("a claim needs 100");
}

#[test]
fn a_time_control_whose_unit_decides_the_penalty_is_said_to_be_in_doubt() {
    let desk = Desk::new();
    let claim = |tag: &str, options: &str| {
        desk.write("g.pgn", format!("[TimeControl \"{tag}\"]\n{SHUFFLE} *"));
        desk.run(&format!("claim g.pgn --format csv {options}"))
    };
    claim("120+12", "--ply 2")
        .exits(1)
        .says("opponent gets one minute (Articles 9.5.3 and A.3), and")
        .says("if it counts minutes, the opponent gets two minutes")
        .says("--time-control");
    claim("90+30", "--ply 2")
        .exits(1)
        .says("if it counts seconds")
        .says("--time-control");

    // The unit is clear, is given, or does not matter to a valid claim.
    for (tag, options, code) in [
        ("180+2", "--ply 2", 1),
        ("120+12", "--ply 2 --time-control rapid", 1),
        ("120+12", "", 0),
    ] {
        let ran = claim(tag, options).exits(code);
        assert!(
            !ran.stdout.contains("if it counts") && ran.stderr.is_empty(),
            "{tag} {options}"
        );
    }
}

#[test]
fn an_undated_game_is_not_ended_by_a_recent_rule() {
    let game = from("8/8/8/4k3/8/8/8/R3K3 w - - 149 90", "90. Ra4 Kd5 1/2-1/2");
    assert_eq!(
        ["", "--laws 2013", "--laws 2023", "--automatic"].map(|options| has("past-automatic", &game, options)),
        [false, false, true, true]
    );
}

#[test]
fn a_limit_above_75_sets_the_75_move_rule_aside_everywhere() {
    let mate_in_one = "k7/8/1K6/8/8/8/8/7R w - - 210 200";
    let probe = |limit| {
        column(
            &rows(&format!("probe '{mate_in_one}' --limit {limit}")),
            "verdict claim",
        )
        .concat()
    };
    assert_eq!([75, 100].map(probe), ["cursed-win,automatic", "win,on-board"]);
    let game = from(mate_in_one, "200. Rh8# 1-0");
    assert_eq!(
        ["75", "100"].map(|limit| has("past-automatic", &game, &format!("--laws 2023 --limit {limit}"))),
        [true, false]
    );
    assert_eq!(
        column(&rows(&format!("probe '{mate_in_one}' --needs")), "needs"),
        ["76"]
    );
}

#[test]
fn a_claim_needs_a_game_that_is_on_its_clock_and_its_laws() {
    let desk = Desk::new();
    let claim = |game: &str, options: &str| desk.write("g.pgn", game).run(&format!("claim g.pgn {options}"));
    desk.run("claim '8/8/4k3/8/8/2B1K3/8/8 w - - 3 60'")
        .exits(2)
        .says("over, drawn by a dead position");
    desk.run("claim '3k4/4r3/3K4/3B4/8/8/8/5R2 w'")
        .exits(2)
        .says("this FEN has no clock");
    let ran = desk
        .run("claim '8/8/4k3/8/8/2B1K3/8/4r3 w - - 3 60' --move Bxe1")
        .exits(1)
        .says("draws by a dead position");
    assert!(!ran.stdout.contains("play goes on"));
    let fivefold = format!("{SHUFFLE} Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 e4 *");
    claim(&fivefold, "")
        .exits(2)
        .says("fivefold repetition (Article 9.6.1) after ply 16");
    claim(&dated("2010", &fivefold), "").exits(1).says("play goes on");
    claim(&dated("1886", &format!("{SHUFFLE} *")), "")
        .exits(2)
        .says("in 1886 claims went by each event's own rules");
    claim(&dated("1886", &format!("{SHUFFLE} *")), "--laws 2023").exits(0);
    let late = from("3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 110 120", "*");
    claim(&dated("1986", &late), "").exits(1).says("a claim needs 200");
    claim(&dated("1996", &late), "").exits(0);
    claim(&format!("[TimeControl \"90+30\"]\n{SHUFFLE} e4 *"), "")
        .exits(1)
        .says("gets two minutes (Article 9.5.3), and");
}
