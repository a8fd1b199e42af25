//! `practise`, through its server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use halfmove::shakmaty::Position;
use halfmove::shakmaty::uci::UciMove;
use halfmove::{Judge, Source, Tables, Verdict, parse_position};
use serde_json::{Value, json};

use crate::command::Desk;
use crate::lessons::{FIRST_POSITION, MIDDLEGAME, SIX_MEN};

const COCHRANE: &str = "4k3/R7/8/3K4/4B3/8/8/4r3 b";

struct Served {
    child: Child,
    address: String,
    _desk: Desk,
}

struct Response {
    status: u16,
    body: String,
}

struct Game {
    moves: Vec<String>,
    /// The server's answer to the last move.
    outcome: Value,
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
        Served::by(desk.command(&format!("practise {arguments}")), desk)
    }

    fn by(mut command: Command, desk: Desk) -> Served {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut url)
            .unwrap();
        let address = url.trim().strip_prefix("http://").unwrap().trim_end_matches('/');
        Served {
            child,
            address: address.into(),
            _desk: desk,
        }
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream
    }

    fn own_host(&self) -> String {
        format!("Host: {}\r\n", self.address)
    }

    fn send(&self, method_and_path: &str, headers: &str, body: &str) -> Response {
        let length = body.len();
        let request = format!("{method_and_path} HTTP/1.0\r\n{headers}Content-Length: {length}\r\n\r\n{body}");
        let mut stream = self.connect();
        stream.write_all(request.as_bytes()).unwrap();
        Response::read(stream)
    }

    fn ask(&self, question: &str, moves: &[String], seed: u64) -> Value {
        let body = json!({ "moves": moves, "seed": seed }).to_string();
        let response = self.send(&format!("POST /{question}"), &self.own_host(), &body);
        assert_eq!(response.status, 200, "{}", response.body);
        serde_json::from_str(&response.body).unwrap()
    }

    fn pgn(&self, moves: &[String]) -> String {
        text(&self.ask("pgn", moves, 0)["pgn"])
    }

    /// Plays what `choose` picks, until the game ends or can be claimed.
    fn play(&self, seed: u64, mut choose: impl FnMut(&Game) -> String) -> Game {
        let mut moves = Vec::new();
        loop {
            let outcome = self.ask("move", &moves, seed);
            // The answer's line begins with the student's own move.
            moves.pop();
            for played in outcome["line"].as_array().unwrap() {
                moves.push(text(&played[0]));
            }
            let game = Game { moves, outcome };
            if !game.outcome["end"].is_null() || game.outcome["claim"] == true {
                return game;
            }
            let chosen = choose(&game);
            moves = game.moves;
            moves.push(chosen);
        }
    }

    fn play_the_hints(&self, seed: u64) -> Game {
        self.play(seed, |game| text(&self.ask("hint", &game.moves, seed)["move"]))
    }
}

impl Response {
    fn read(mut stream: TcpStream) -> Response {
        let mut message = String::new();
        stream.read_to_string(&mut message).unwrap();
        let (head, body) = message.split_once("\r\n\r\n").unwrap();
        Response {
            status: head.split(' ').nth(1).unwrap().parse().unwrap(),
            body: body.into(),
        }
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}

/// The verdict of each position of a game, for the side to move.
fn verdicts(fen: &str, moves: &[String]) -> Vec<Verdict> {
    let judge = Judge::new(Source::new(Tables::embedded()));
    let mut position = parse_position(fen).unwrap();
    let mut verdicts = vec![judge.judge(&position).unwrap().judgement.verdict];
    for name in moves {
        let mv = name.parse::<UciMove>().unwrap().to_move(&position).unwrap();
        position.play_unchecked(mv);
        verdicts.push(judge.judge(&position).unwrap().judgement.verdict);
    }
    verdicts
}

#[test]
fn only_the_page_itself_is_answered() {
    let served = Served::new("philidor");
    let own = &served.address;
    let port = own.strip_prefix("127.0.0.1:").unwrap();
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
        assert_eq!(served.send("GET /", &headers, "").status, status, "{headers}");
        let hint = served.send("POST /hint", &headers, r#"{"moves":[]}"#);
        assert_eq!(hint.status, status, "{headers}");
    }
    for body in ["", "[", r#"{"moves":["a1a1"]}"#, r#"{"moves":[7]}"#] {
        assert_eq!(
            served.send("POST /move", &served.own_host(), body).status,
            400,
            "{body}"
        );
    }
    assert_eq!(served.send("GET /other", &served.own_host(), "").status, 404);
    assert_eq!(served.send("HEAD /", &served.own_host(), "").body, "");
}

#[test]
fn a_half_sent_request_holds_up_no_other() {
    let served = Served::new("philidor");
    let body = format!(r#"{{"moves":[]}}{}"#, " ".repeat(5000));
    let request = format!(
        "POST /hint HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{body}",
        served.own_host(),
        body.len()
    );
    // Nothing, half of the head, and half of the body.
    for sent in [0, 20, 2000] {
        let (first, rest) = request.as_bytes().split_at(sent);
        let mut slow = served.connect();
        slow.write_all(first).unwrap();
        assert_eq!(served.ask("hint", &[], 0)["move"], "f1f8");
        slow.write_all(rest).unwrap();
        assert!(Response::read(slow).body.contains("f1f8"));
    }

    for malformed in [
        "hello\r\n\r\n",
        "POST /hint HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n",
    ] {
        let mut stream = served.connect();
        stream.write_all(malformed.as_bytes()).unwrap();
        assert_eq!(Response::read(stream).status, 400, "{malformed}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_server_outlasts_a_failure_to_accept() {
    const MOST_FILES: usize = 24;
    let desk = Desk::new();
    let mut command = Command::new("sh");
    let script = format!("ulimit -n {MOST_FILES} && exec \"$0\" practise philidor --no-store");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_halfmove")]);
    command
        .current_dir(desk.path(""))
        .env_clear()
        .env("HOME", desk.path(""));
    let served = Served::by(command, desk);

    let idle: Vec<_> = (0..MOST_FILES).map(|_| served.connect()).collect();
    let last_file = format!("/proc/{}/fd/{}", served.child.id(), MOST_FILES - 1);
    let deadline = Instant::now() + Duration::from_secs(30);
    while std::fs::read_link(&last_file).is_err() {
        assert!(Instant::now() < deadline, "the server never ran out of files");
        std::thread::sleep(Duration::from_millis(10));
    }
    drop(idle);
    assert_eq!(served.ask("hint", &[], 0)["move"], "f1f8");
}

#[test]
fn the_hints_win_a_win() {
    let game = Served::new("philidor").play_the_hints(1);
    assert_eq!(game.outcome["end"], "Mate: you have won.");
}

#[test]
fn the_hints_hold_a_true_draw() {
    let served = Served::new("cochrane");
    assert_eq!(served.ask("claim", &[], 0)["valid"], false);
    let games: Vec<_> = (1..=3).map(|seed| served.play_the_hints(seed).moves).collect();
    assert_ne!(games[0], games[1]);
    for moves in games {
        assert!(!served.pgn(&moves).contains('$'));
        let verdicts = verdicts(COCHRANE, &moves);
        assert!(verdicts.iter().all(|&verdict| verdict == Verdict::Draw), "{moves:?}");
    }
}

#[test]
fn the_opponent_gives_nothing_away_and_each_mistake_is_marked() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut any_move = |game: &Game| text(rng.choice(game.outcome["legal"].as_array().unwrap()).unwrap());
    for fen in [
        COCHRANE,
        "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 60 40",
        "6bk/8/8/8/8/8/2K5/R7 b",
    ] {
        let served = Served::new(&format!("'{fen}'"));
        for seed in 0..3 {
            let moves = served.play(seed, &mut any_move).moves;
            let mut mistakes = 0;
            for (ply, pair) in verdicts(fen, &moves).windows(2).enumerate() {
                let had = pair[0];
                let has = -pair[1];
                let is_opponents = ply % 2 == 1;
                if is_opponents {
                    assert_eq!(has, had, "{fen} {moves:?}");
                } else if has.with_rule() < had.with_rule() {
                    mistakes += 1;
                }
            }
            assert_eq!(served.pgn(&moves).matches("$4").count(), mistakes);
        }
    }
}

#[test]
fn repeating_throws_a_win_away() {
    let served = Served::new("'8/8/8/8/8/2k5/8/KBN5 w'");
    let moves = ["b1h7", "c3c4", "h7b1", "c4c3", "b1h7", "c3c4", "h7b1"].map(String::from);
    let outcome = served.ask("move", &moves, 0);
    assert_eq!(outcome["right"], false);
    assert!(text(&outcome["end"]).contains("threefold"), "{outcome}");
}

#[test]
fn the_fiftieth_move_must_be_declared() {
    let served = Served::new("'k7/8/1K6/8/8/8/8/7R b - - 99 120'");
    assert_eq!(
        served.ask("hint", &[], 0),
        json!({ "move": null, "say": "Claim the draw by declaring 120...Kb8. Do not play it." })
    );
    assert_eq!(served.ask("claim", &[], 0)["valid"], true);

    let outcome = served.ask("move", &["a8b8".into()], 0);
    assert_eq!(outcome["right"], false);
    assert_eq!(outcome["end"], "You are mated.");
}

#[test]
fn a_position_that_cannot_be_played_is_refused_at_once() {
    for (fen, why) in [
        ("8/5pk1/r7/8/8/5PP1/5K2/1R6 w", "missing tables"),
        (SIX_MEN, "`halfmove store build KRPvKRP` solves it"),
        (MIDDLEGAME, "it has 27 men"),
        (FIRST_POSITION, "it has 32 men"),
        ("k7/8/1K6/8/8/8/8/7R w - - 150 120", "seventy-five moves"),
    ] {
        // Should a solve begin after all, the memory makes it fail instead of running for hours.
        Desk::new()
            .run(&format!("practise '{fen}' --memory 200M"))
            .exits(2)
            .says(why);
    }
}
