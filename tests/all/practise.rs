//! `practise`, through its server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use halfmove::shakmaty::uci::UciMove;
use halfmove::shakmaty::{Chess, Position};
use halfmove::{Judge, Source, Tables, Verdict, parse_position};
use serde_json::{Value, json};

use crate::command::Desk;

struct Served {
    child: Child,
    address: String,
    _desk: Desk,
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

impl Served {
    fn new(arguments: &str) -> Served {
        let desk = Desk::new();
        let mut line = String::new();
        let mut child = desk
            .command(&format!("practise {arguments}"))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        let address = line
            .trim()
            .strip_prefix("http://")
            .unwrap()
            .trim_end_matches('/')
            .to_owned();
        Served {
            child,
            address,
            _desk: desk,
        }
    }

    /// The status and the body.
    fn send(&self, start: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let mut response = String::new();
        write!(
            stream,
            "{start} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        stream.read_to_string(&mut response).unwrap();
        (
            response[9..12].parse().unwrap(),
            response.split_once("\r\n\r\n").unwrap().1.into(),
        )
    }

    fn ask(&self, what: &str, moves: &[String], seed: u64) -> Value {
        let body = json!({ "moves": moves, "seed": seed }).to_string();
        let (status, answer) = self.send(&format!("POST /{what}"), &format!("Host: {}\r\n", self.address), &body);
        assert_eq!(status, 200, "{answer}");
        serde_json::from_str(&answer).unwrap()
    }

    /// Plays what `choose` picks, or else the hint, until the game ends or can be claimed. Returns the moves and the
    /// last answer.
    fn play(&self, seed: u64, mut choose: impl FnMut(&Value) -> Option<String>) -> (Vec<String>, Value) {
        let mut moves = Vec::new();
        let mut own = 0;
        loop {
            let outcome = self.ask("move", &moves, seed);
            moves.extend(
                outcome["steps"].as_array().unwrap()[own..]
                    .iter()
                    .map(|step| step[0].as_str().unwrap().to_owned()),
            );
            if !outcome["end"].is_null() || outcome["claim"] == true {
                return (moves, outcome);
            }
            moves.push(
                choose(&outcome).unwrap_or_else(|| self.ask("hint", &moves, seed)["move"].as_str().unwrap().into()),
            );
            own = 1;
        }
    }
}

#[test]
fn only_the_page_itself_is_answered() {
    let served = Served::new("philidor");
    let own = &served.address;
    let port = served.address.rsplit(':').next().unwrap();
    assert!(own.starts_with("127.0.0.1:"));
    for (headers, status) in [
        (format!("Host: {own}\r\n"), 200),
        (
            format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}\r\n"),
            200,
        ),
        (format!("Host: other.example:{port}\r\n"), 403),
        (format!("Host: {own}\r\nOrigin: http://other.example\r\n"), 403),
        (format!("Host: {own}\r\nOrigin: null\r\n"), 403),
        (String::new(), 403),
    ] {
        assert_eq!(served.send("GET /", &headers, "").0, status, "{headers}");
        assert_eq!(
            served.send("POST /hint", &headers, r#"{"moves":[]}"#).0,
            status,
            "{headers}"
        );
    }
    for body in ["", "[", r#"{"moves":["a1a1"]}"#, r#"{"moves":[7]}"#] {
        assert_eq!(
            served.send("POST /move", &format!("Host: {own}\r\n"), body).0,
            400,
            "{body}"
        );
    }
}

#[test]
fn the_hints_win_a_win_and_hold_a_draw() {
    assert_eq!(
        Served::new("philidor").play(1, |_| None).1["end"],
        "Mate: you have won."
    );
    let served = Served::new("cochrane");
    assert_eq!(served.ask("claim", &[], 0)["valid"], false);
    let games = [1, 2].map(|seed| served.play(seed, |_| None).0);
    assert_ne!(games[0], games[1]);
    for moves in games {
        assert!(!served.ask("pgn", &moves, 0)["pgn"].as_str().unwrap().contains('$'));
    }
}

#[test]
fn the_opponent_gives_nothing_away_and_each_mistake_is_marked() {
    let judge = Judge::new(Source::new(Tables::embedded()));
    let mut rng = fastrand::Rng::with_seed(1);
    for fen in [
        "4k3/R7/8/3K4/4B3/8/8/4r3 b",
        "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 60 40",
        "6bk/8/8/8/8/8/2K5/R7 b",
    ] {
        let served = Served::new(&format!("'{fen}'"));
        for seed in 0..3 {
            let (moves, _) = served.play(seed, |outcome| {
                Some(rng.choice(outcome["legal"].as_array()?)?.as_str()?.into())
            });
            let verdict = |position: &Chess| judge.judge(position).unwrap().judgement.verdict.with_rule();
            let mut position = parse_position(fen).unwrap();
            let mut mistakes = 0;
            for (ply, name) in moves.iter().enumerate() {
                let had: Verdict = verdict(&position);
                position.play_unchecked(name.parse::<UciMove>().unwrap().to_move(&position).unwrap());
                let is_mistake = -verdict(&position) < had;
                assert!(ply % 2 == 0 || !is_mistake, "{fen} {moves:?}");
                mistakes += usize::from(is_mistake);
            }
            assert_eq!(
                served.ask("pgn", &moves, 0)["pgn"]
                    .as_str()
                    .unwrap()
                    .matches("$4")
                    .count(),
                mistakes
            );
        }
    }
}

#[test]
fn repeating_throws_a_win_away_and_a_claim_must_be_made_in_time() {
    let served = Served::new("'8/8/8/8/8/2k5/8/KBN5 w'");
    let moves: Vec<_> = "b1h7 c3c4 h7b1 c4c3 b1h7 c3c4 h7b1"
        .split(' ')
        .map(String::from)
        .collect();
    let outcome = served.ask("move", &moves, 0);
    assert!(
        outcome["right"] == false && outcome["end"].as_str().unwrap().contains("threefold"),
        "{outcome}"
    );
    let served = Served::new("'k7/8/1K6/8/8/8/8/7R b - - 99 120'");
    assert_eq!(served.ask("hint", &[], 0)["say"], "Claim the draw.");
    assert_eq!(served.ask("claim", &[], 0)["valid"], true);
    let outcome = served.ask("move", &["a8b8".into()], 0);
    assert!(
        outcome["right"] == false && outcome["end"] == "You are mated.",
        "{outcome}"
    );
    Desk::new()
        .run("practise '8/5pk1/r7/8/8/5PP1/5K2/1R6 w'")
        .exits(2)
        .says("missing tables");
}
