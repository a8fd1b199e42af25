//! `fortress`. Every zone is proved again here, with shakmaty's moves and plain probes.

use std::collections::{BTreeSet, HashMap};

use halfmove::shakmaty::{Board, Chess, Color, Move, Piece, Position, Square};
use halfmove::{Judge, Source, Store, Tables, Verdict, parse_position};
use serde_json::Value;
use shakmaty_syzygy::Tablebase;

use crate::command::{Desk, TABLES, cells, column, rows};

struct Prover {
    files: Tablebase<Chess>,
    /// For the five-man endgames after a promotion, of which the repository has no files.
    judge: Judge,
}

fn set_up(board: &Board, defender: Color) -> BTreeSet<String> {
    board
        .iter()
        .filter(|(_, man)| man.color == defender)
        .map(|(square, man)| format!("{}{square}", man.char()))
        .collect()
}

impl Prover {
    fn new(desk: &Desk) -> Prover {
        let mut files = Tablebase::new();
        files.add_directory(TABLES).unwrap();
        let source = Source::new(Tables::embedded())
            .solving()
            .with_store(Store::at(desk.path("prover")));
        Prover {
            files,
            judge: Judge::new(source),
        }
    }

    /// Whether the defender does not lose in theory, just after a capture or promotion.
    fn survives(&mut self, position: &Chess, defender: Color) -> bool {
        let sign = match self.files.probe_wdl_after_zeroing(position) {
            Ok(wdl) => wdl.signum(),
            Err(_) => self
                .judge
                .judge(position)
                .unwrap()
                .judgement
                .verdict
                .cmp(&Verdict::Draw) as i32,
        };
        if position.turn() == defender {
            sign >= 0
        } else {
            sign <= 0
        }
    }

    /// Whether the defender can draw for ever from `fen`, attacker to move, with each move ending in the zone.
    fn holds(&mut self, zone: &str, fen: &str) -> bool {
        let start = parse_position(fen).unwrap();
        let defender = !start.turn();
        let zone: BTreeSet<BTreeSet<String>> = zone
            .split(';')
            .map(|men| men.split(' ').map(Into::into).collect())
            .collect();
        let mut positions = vec![start.clone()];
        let mut numbers = HashMap::from([(start, 0)]);
        // For each position: those that lead to it, and how many more of its moves must fail before it does.
        let mut parents = vec![Vec::new()];
        let mut lives = Vec::new();
        let mut failed = Vec::new();
        while let Some(position) = positions.get(lives.len()).cloned() {
            let number = lives.len();
            let defends = position.turn() == defender;
            let after = |step: &Move| position.clone().play(*step).unwrap();
            let (stops, goes_on): (Vec<_>, Vec<_>) = position
                .legal_moves()
                .into_iter()
                .partition(|step| step.is_capture() || step.is_promotion());
            let good = stops
                .iter()
                .filter(|step| self.survives(&after(step), defender))
                .count();
            let is_held = if defends {
                good > 0 || position.is_stalemate()
            } else {
                false
            };
            let next = goes_on
                .iter()
                .map(after)
                .filter(|next| !is_held && (!defends || zone.contains(&set_up(next.board(), defender))));
            let next: Vec<_> = next.collect();
            lives.push(if defends { next.len() } else { 1 });
            if !is_held && if defends { next.is_empty() } else { good < stops.len() } {
                lives[number] = 0;
                failed.push(number);
                continue;
            }
            for next in next {
                let child = *numbers.entry(next.clone()).or_insert_with(|| {
                    positions.push(next);
                    parents.push(Vec::new());
                    positions.len() - 1
                });
                parents[child].push(number);
            }
        }
        while let Some(child) = failed.pop() {
            for &parent in &parents[child] {
                failed.extend((lives[parent] == 1).then_some(parent));
                lives[parent] = lives[parent].saturating_sub(1);
            }
        }
        lives[0] > 0
    }

    fn confirms(&mut self, row: &Value) {
        let zone = cells(row, "zone");
        assert_eq!(zone.split(';').count().to_string(), cells(row, "size"));
        assert!(self.holds(&zone, &cells(row, "fen")), "{row}");
    }
}

#[test]
fn the_textbook_fortresses_get_zones_as_small_as_those_known() {
    let desk = Desk::new();
    let mut prover = Prover::new(&desk);
    for line in include_str!("../data/fortresses.csv").lines().skip(1) {
        let [name, fen, size, known] = line.split(',').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let size = size.parse::<u64>().unwrap();
        let board = parse_position(fen).unwrap().board().clone();
        // The proof here can fail: it does when the known zone lacks a set-up.
        assert!(
            prover.holds(known, fen) && (size > 13 || !prover.holds(known.rsplit_once(';').unwrap().0, fen)),
            "{name}"
        );
        let mut mirrored = board.clone();
        mirrored.flip_horizontal();
        for fen in [
            format!("{board} w"),
            format!("{mirrored} w"),
            format!("{} b", board.into_mirrored()),
        ] {
            let [row] = &desk.rows(&format!("fortress '{fen}'"))[..] else {
                panic!("none for {fen}")
            };
            assert!(
                row["size"].as_u64().unwrap() <= if size > 4 { size + size / 4 } else { size },
                "{row}"
            );
            assert!(cells(row, "fen").starts_with(&fen), "{row}");
            prover.confirms(row);
        }
        assert_eq!(desk.rows(&format!("fortress \"{name}\"")).len(), 1, "{name}");
    }
}

#[test]
fn an_endgames_fortresses_are_found_from_its_name_alone() {
    let desk = Desk::new();
    let mut prover = Prover::new(&desk);
    for (endgame, expected) in [
        ("KQvKBN", &["The Karstedt fortress"][..]),
        ("KQvKBB", &["Lolli's two bishops"]),
        ("KQvKRP", &["Rook and knight's pawn against queen"]),
        ("KQvKP", &["Bishop's pawn against queen", "Rook's pawn against queen"]),
        ("KPvKQ", &["Bishop's pawn against queen", "Rook's pawn against queen"]),
        ("KBPvK", &["The wrong bishop"]),
        ("KNPvK", &["Knight and pawn on the seventh"]),
        ("KRvKB", &["The safe corner against a rook"]),
    ] {
        let found = desk.rows(&format!("fortress {endgame}"));
        let first = column(&found[..found.len().min(5)], "name");
        assert!(
            expected.iter().all(|name| first.iter().any(|found| found == name)),
            "{endgame}: {first:?}"
        );
        found.iter().for_each(|row| prover.confirms(row));
    }
    assert!(desk.rows("fortress KQvKR").is_empty());
    desk.run("fortress KQvKR").exits(0).says("No fortress was found");
    desk.run("fortress KBvK").exits(0).says("needs no fortress");
    assert_eq!(
        desk.rows("fortress KBPvK --threads 1"),
        desk.rows("fortress KBPvK --threads 3")
    );
}

#[test]
fn a_position_without_a_fortress_is_told_what_it_is() {
    let desk = Desk::new();
    for (position, finding) in [
        (
            "'8/8/4k3/8/8/3B4/7P/4K3 b'",
            "heading for a fortress: king on g7, g8, h7 or h8. One way there is 1...K",
        ),
        ("'K5Q1/8/8/8/8/2p5/1k6/8 b'", "heading for a fortress: pawn on c2"),
        ("'k7/8/1K6/8/8/8/8/7R b - - 99 120'", "White needs 1 move and has 0"),
        ("philidor", "The position is lost for Black"),
        (
            "philidor --clock 80",
            "only the rule saves Black, with 5 moves to spare",
        ),
        (
            "'8/3B4/8/1R6/5r2/8/3K4/5k2 w'",
            "only the rule saves Black, with 9 moves to spare",
        ),
        (
            "cochrane",
            "no small zone was found, so Black's defence must stay active",
        ),
        ("third-rank", "must stay active"),
        ("'8/8/8/3k4/3R4/8/8/3K4 b'", "drawn without a fortress"),
        ("philidor --attacker black", "White wins, and needs no fortress"),
    ] {
        desk.run(&format!("fortress {position}")).exits(0).says(finding);
        assert_eq!(
            desk.rows(&format!("fortress {position}")).len(),
            usize::from(finding.starts_with("heading"))
        );
    }
    desk.run("fortress karstet").exits(2).says("did you mean karstedt?");
}

#[test]
fn a_defender_in_check_keeps_the_move() {
    let squares = rows("fortress '8/8/8/8/8/1Q6/2p3K1/1k6 b' --print squares");
    assert!(column(&squares, "turn").iter().all(|turn| turn == "black"));
    assert!(column(&squares, "piece square status").contains(&"k,b1,safe".into()));
}

#[test]
fn the_page_teaches_each_fortress_and_the_rule_has_its_section() {
    let desk = Desk::new();
    desk.run("fortress KQvKP --out page").exits(0);
    let page = desk.read("page/report.html");
    for part in [
        "The rule.",
        "most dangerous tries",
        "The natural move that loses",
        "The losing twin",
    ] {
        assert_eq!(page.matches(part).count(), 2, "{part}");
    }
    assert!(page.contains("would be stalemate"));
    let shelters = desk.rows(&format!(
        "fortress KNNvKP --blockaded --print shelters --tables '{TABLES}'"
    ));
    // A blockaded centre pawn on the Troitzky line loses in theory, and seldom under the rule.
    let centre = shelters.iter().find(|row| row["pawns"] == "pd4").unwrap();
    assert!(centre["holds_in_theory"].as_f64().unwrap() < 0.2 && centre["holds_with_rule"].as_f64().unwrap() > 0.8);
    assert!(
        cells(centre, "king_squares").contains("e4") && ["a1", "a8", "h1", "h8"].contains(&&*cells(centre, "corner"))
    );
}

#[test]
fn every_named_position_is_what_the_library_says() {
    let desk = Desk::new();
    let names = rows("names");
    let wins = ["philidor", "lolli", "troitzky", "kling-horwitz"];
    let probed = desk.rows(&format!("probe {}", column(&names, "name").join(" ")));
    assert_eq!(probed.len(), 20);
    for (named, row) in names.iter().zip(probed) {
        assert_eq!(cells(&row, "id fen"), cells(named, "name fen"));
        assert_eq!(
            row["verdict"],
            if wins.contains(&&*cells(named, "name")) {
                "win"
            } else {
                "draw"
            },
            "{row}"
        );
    }
}

#[test]
fn the_right_and_the_wrong_bishop_are_told_apart() {
    let count = |filter: &str| {
        Desk::new()
            .run(&format!("find KBPvK --count {filter}"))
            .exits(0)
            .stdout
            .trim()
            .parse::<u64>()
            .unwrap()
    };
    assert_eq!(count("--bishop right") + count("--bishop wrong"), count(""));
    for row in rows("find KBPvK --bishop wrong --sample 200") {
        let board = parse_position(&cells(&row, "fen")).unwrap().board().clone();
        let queening = Square::from_coords(board.pawns().first().unwrap().file(), Color::Black.backrank());
        assert_ne!(
            board.bishops().first().unwrap().is_light(),
            queening.is_light(),
            "{row}"
        );
    }
    let names = |filter: &str| column(&rows(&format!("fortress KBPvK --bishop {filter}")), "name");
    assert!(
        names("wrong").contains(&"The wrong bishop".into()) && !names("right").contains(&"The wrong bishop".into())
    );
    Desk::new()
        .run("find KBvKP --bishop right")
        .exits(2)
        .says("no side with both");
}

#[test]
fn a_set_ups_strength_is_what_single_probes_give() {
    let setups = rows("fortress KRvKP --limit 5 --print setups");
    let row = setups.iter().find(|row| row["setup"] == "kc4 pd4").unwrap();
    let judge = Judge::new(Source::new(Tables::embedded()).with_limits("5".parse::<halfmove::Limit>().unwrap()));
    let mut verdicts = Vec::new();
    for (king, rook) in (0..64 * 64).map(|both| (both / 64, both % 64)) {
        let men = [(26, 'k'), (27, 'p'), (king, 'K'), (rook, 'R')]
            .map(|(square, letter)| (Square::new(square), Piece::from_char(letter).unwrap()));
        let board: Board = men.into_iter().collect();
        if let Some(position) = parse_position(&format!("{board} w"))
            .ok()
            .filter(|_| board.occupied().count() == 4)
        {
            verdicts.push(judge.judge(&position).unwrap().judgement.verdict);
        }
    }
    let held = |lost: &dyn Fn(Verdict) -> bool| {
        verdicts.iter().filter(|&&verdict| !lost(verdict)).count() as f64 / verdicts.len() as f64
    };
    let expected = [
        held(&|verdict| verdict.in_theory() == Verdict::Win),
        held(&|verdict| verdict == Verdict::Win),
    ];
    assert!(expected[0] < expected[1]);
    for (name, expected) in ["holds_in_theory", "holds_with_rule"].into_iter().zip(expected) {
        assert!((row[name].as_f64().unwrap() - expected).abs() < 1e-12, "{name}");
    }
}

#[test]
fn the_clock_makes_squares_safe() {
    let status = |clock| {
        let squares = rows(&format!(
            "fortress '3k4/4r3/3K4/3B4/8/8/8/5R2 w' --clock {clock} --print squares"
        ));
        cells(
            squares.iter().find(|row| cells(row, "piece square") == "r,e7").unwrap(),
            "status",
        )
    };
    assert_eq!([71, 72].map(status), ["lost", "clock"]);
}
