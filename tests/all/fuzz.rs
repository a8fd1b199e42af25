//! Seeded mutations of sound input must never make a parser panic. `HALFMOVE_FUZZ` multiplies the rounds.

use std::io::Cursor;

use fastrand::Rng;
use halfmove::{AuditOptions, Auditor, Item, Material, Source, Tables, parse_position};

use crate::command::{Desk, FAMOUS};

fn rounds(usual: usize) -> usize {
    usual * std::env::var("HALFMOVE_FUZZ").map_or(1, |times| times.parse().unwrap())
}

fn mutate(sound: &[u8], rng: &mut Rng) -> Vec<u8> {
    let pieces = [
        "{",
        "}",
        "(",
        ")",
        "[",
        "]",
        "\"",
        "\\",
        "\n",
        "\r",
        ";",
        ",",
        "%",
        "$",
        ".",
        "/",
        "_",
        "=",
        " ",
        "é",
        "♘",
        "…",
        "\0",
        "4294967295",
        "x",
        "K",
        "1-0",
        "fen=",
        "\n[Event \"",
    ];
    let mut bytes = sound.to_vec();
    for _ in 0..rng.usize(1..6) {
        let at = rng.usize(..=bytes.len());
        let end = (at + rng.usize(..4)).min(bytes.len());
        match rng.u8(..8) {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, rng.u8(..)),
            2 => {
                bytes.drain(at..end);
            }
            _ => {
                bytes.splice(at..end, rng.choice(pieces).unwrap().bytes());
            }
        }
    }
    bytes
}

fn mutate_text(sound: &str, rng: &mut Rng) -> String {
    String::from_utf8_lossy(&mutate(sound.as_bytes(), rng)).into_owned()
}

#[test]
fn names() {
    let mut rng = Rng::with_seed(1);
    let mut read = 0;
    for _ in 0..rounds(2000) {
        if let Ok(material) = mutate_text("K2R+B vs KR", &mut rng).parse::<Material>() {
            assert_eq!(material.to_string().parse::<Material>().unwrap(), material);
            read += 1;
        }
    }
    assert!(read > 20);
}

#[test]
fn positions() {
    let mut rng = Rng::with_seed(1);
    let mut read = 0;
    for _ in 0..rounds(20_000) {
        for sound in [
            "r3k2r/8/8/3pP3/8/8/8/R3K2R w KQkq d6 0 9 id \"a\"; hmvc 3;",
            "https://lichess.org/editor?fen=8%2F8/8/8/8/8/k7/6KR_w_-_-_0_1",
        ] {
            read += usize::from(parse_position(&mutate_text(sound, &mut rng)).is_ok());
        }
    }
    assert!(read > 1000);
}

/// Probes 200 mutations of a file. Many rows must still be judged, and many refused.
fn probe_mutations(sound: &str) {
    let desk = Desk::new();
    let mut rng = Rng::with_seed(2);
    let names: Vec<_> = (0..200).map(|number| format!("{number}.txt")).collect();
    for _ in 0..rounds(2) {
        for name in &names {
            desk.write(name, mutate(sound.as_bytes(), &mut rng));
        }
        let rows = desk
            .run(&format!("probe {} --format json", names.join(" ")))
            .exits(2)
            .rows();
        let judged = rows.iter().filter(|row| !row["verdict"].is_null()).count();
        assert!(judged > 50 && rows.len() - judged > 50, "{judged} of {}", rows.len());
    }
}

#[test]
fn spreadsheets() {
    probe_mutations(
        "Title\nid;FEN;clock;note\n1;8/8/8/8/8/8/k7/6KR w - - 0 1;3;\"a\nb\"\n2;8/8/8/8/8/8/k7/6KQ b;99;c\n",
    );
}

#[test]
fn json() {
    probe_mutations(include_str!("../../fuzz/seeds/array.json"));
}

#[test]
fn parquet() {
    let desk = Desk::new();
    desk.run("find KRvK --sample 20 --out found").exits(0);
    let sound = std::fs::read(desk.path("found/positions.parquet")).unwrap();

    let mut rng = Rng::with_seed(4);
    for _ in 0..rounds(1) {
        for number in 0..200 {
            let mut bytes = sound.clone();
            bytes[rng.usize(4..sound.len())] = rng.u8(..);
            desk.write(&format!("damaged/{number}.parquet"), bytes);
        }
        let ran = desk
            .run("probe damaged --format json")
            .exits(2)
            .says("cannot be read, and is left empty");
        assert!(!ran.stderr.contains("panicked"), "{}", ran.stderr);
        assert!(ran.rows().len() > 2000);
    }
}

#[test]
fn games() {
    let mut options = AuditOptions::default();
    options.annotate = true;
    let mut sound = 0;
    let mut auditor = Auditor::new(Source::new(Tables::embedded()), options);
    let mut rng = Rng::with_seed(3);
    let mut broken = 0;
    let ending = b"[White \"A \\\"B\\\"\"]\n[FEN \"3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 98 1\"]\n\n1. Rf2! {c} (1. Rf8+ $1) Rd7+ 2. Kc5 1-0\n\n1. e4 *";
    let famous = std::fs::read(FAMOUS).unwrap();
    for round in 0..rounds(5000) {
        let pgn = mutate(if round % 10 == 0 { &famous[..1500] } else { ending }, &mut rng);
        let count = |item| {
            match item {
                Item::Game(game) if game.error.is_some() => broken += 1,
                Item::Game(_) => sound += 1,
                _ => {}
            }
            Ok(())
        };
        if let Err(error) = auditor.read("fuzz", Cursor::new(pgn), count) {
            assert!(error.to_string().starts_with("fuzz"));
        }
    }
    assert!(broken > 1000 && sound > 1000, "{broken} broken, {sound} sound");
}
