//! `find`.

use std::collections::HashSet;

use halfmove::analysis::find::ListOptions;
use halfmove::shakmaty::{Board, Position};
use halfmove::{Cancel, Error, Judge, Query, Source, Tables, parse_position};

use crate::command::{Desk, TABLES, column, rows};

fn count(line: &str) -> u64 {
    Desk::new()
        .run(&format!("find {line} --count --tables '{TABLES}'"))
        .exits(0)
        .stdout
        .trim()
        .parse()
        .unwrap()
}

#[test]
fn reciprocal_zugzwangs() {
    for (endgame, zugzwangs) in [("KPvK", 80), ("KRvKB", 5), ("KRvKN", 18), ("KRvKP", 12), ("KRBvKR", 18)] {
        assert_eq!(count(&format!("{endgame} --zugzwang")), zugzwangs, "{endgame}");
    }
    assert_eq!(count("KPvK --zugzwang --verdict draw"), 80);
}

#[test]
#[ignore = "solves five men"]
fn the_limit_changes_the_zugzwangs() {
    assert_eq!(count("KRBvKR --zugzwang --limit none"), 17);
    assert_eq!(count("KNNvKP --zugzwang"), 5451);
    assert_eq!(count("KNNvKP --zugzwang --limit none"), 3143);
}

#[test]
fn only_moves_are_those_that_single_probes_find() {
    let judge = Judge::new(Source::new(Tables::embedded()));
    for (endgame, squares) in [
        ("KRvKN --clock 80", "K=c3 --on k=a1,b1"),
        ("KPvKP", "P=b2,b7 --on p=c4,a2"),
        ("KRvKP --clock 97", "K=f4 --on p=b2 --on k=c3"),
    ] {
        let fens = |more| {
            column(&rows(&format!("find {endgame} --on {squares} {more}")), "fen")
                .into_iter()
                .collect::<HashSet<_>>()
        };
        let has_only_move = |fen: &String| {
            let position = parse_position(fen).unwrap();
            let verdict = judge.judge(&position).unwrap().judgement.verdict;
            let moves = judge.moves(&position).unwrap();
            moves.len() > 1 && moves.iter().filter(|ranked| ranked.verdict == verdict).count() == 1
        };
        let expected: HashSet<_> = fens("").into_iter().filter(|fen| has_only_move(fen)).collect();
        assert!(expected.len() > 10);
        assert_eq!(fens("--only-move"), expected, "{endgame}");
    }
}

/// A board's eight mirror images. The first two are those that pawns allow.
fn images(board: &Board) -> Vec<Board> {
    let mut images = vec![board.clone()];
    for flip in [Board::flip_horizontal, Board::flip_vertical, Board::flip_diagonal] {
        for mut image in images.clone() {
            flip(&mut image);
            images.push(image);
        }
    }
    images
}

#[test]
fn each_position_is_listed_once_up_to_symmetry() {
    for (query, symmetries) in [("KBBvK --plies 0-2", 8), ("KPPvK --on P=a2 --on K=b5 --turn black", 2)] {
        let found = rows(&format!("find {query}"));
        let mut seen = HashSet::new();
        for fen in column(&found, "fen") {
            let position = parse_position(&fen).unwrap();
            let least_image = images(position.board())[..symmetries]
                .iter()
                .map(Board::to_string)
                .min();
            assert!(seen.insert((least_image, position.turn())), "{fen}");
        }
        assert_eq!(found.len() as u64, count(query));
    }
    // Without like pieces, distinct positions are the published ones.
    assert_eq!(count("KBNvK --turn white"), 1_352_913 + 6_665);
    // Two pawns and two kings: the published count has each order of the pawns.
    assert_eq!(2 * count("KPPvK --turn white"), rows("survey KPPvK")[0]["positions"]);
}

#[test]
fn sorting_sampling_and_epd() {
    assert_eq!(column(&rows("find KBNvK --top 1"), "plies"), ["-66"]);
    assert_eq!(
        column(&rows("find KRvK --sort shortest --verdict win --top 2"), "plies"),
        ["1", "1"]
    );
    let sample = |more| rows(&format!("find KRvKP --sample 20 {more}"));
    let on_one_thread = sample("--threads 1");
    assert_eq!(on_one_thread.len(), 20);
    assert_eq!(on_one_thread, sample("--threads 3"));
    assert_ne!(sample("--seed 1"), sample(""));
    let desk = Desk::new();
    desk.write(
        "found.epd",
        desk.run("find KRvKN --sample 50 --clock 90 --format epd")
            .exits(0)
            .stdout,
    );
    desk.run("probe found.epd --check")
        .exits(0)
        .says("Checked 50 positions");
}

#[test]
fn a_short_list_is_the_start_of_the_whole_one() {
    let fens = |more| column(&rows(&format!("find KBNvK --turn white --on K=c3 {more}")), "fen");
    let sorted = fens("--sort longest");
    let shuffled = fens("--sample 3000000");
    assert_eq!(
        [sorted.len() as u64, shuffled.len() as u64],
        [count("KBNvK --turn white --on K=c3"); 2]
    );
    assert!(sorted.len() > 20_000);
    assert_eq!(fens("--top 3000"), sorted[..3000]);
    assert_eq!(fens("--sample 3000"), shuffled[..3000]);
    Desk::new()
        .run("find KBNvK --sort")
        .exits(2)
        .says("more than 2000000 positions")
        .says("--top");
}

#[test]
fn a_zugzwang_is_listed_if_it_matches_with_either_side_to_move() {
    for query in ["KPvKP --only-move", "KPvKP --plies 8-12", "KPvK --verdict draw"] {
        let placements = |turn: &str| {
            let fens = column(&rows(&format!("find {query} --zugzwang {turn}")), "fen");
            fens.iter()
                .map(|fen| fen.split(' ').next().unwrap().to_owned())
                .collect::<Vec<_>>()
        };
        let either: HashSet<_> = [placements("--turn white"), placements("--turn black")]
            .concat()
            .into_iter()
            .collect();
        let listed = placements("");
        assert!(
            !listed.is_empty() && listed.len() == either.len() && listed.iter().all(|board| either.contains(board)),
            "{query}"
        );
    }
}

#[test]
fn no_match_still_gives_a_header() {
    for order in ["", "--top 3"] {
        let ran = Desk::new()
            .run(&format!("find KRvK --verdict cursed-win --format csv {order}"))
            .exits(0);
        assert!(ran.stdout.starts_with("fen,id,clock,verdict"), "{}", ran.stdout);
        assert_eq!(ran.stdout.lines().count(), 1);
    }
}

#[test]
fn cancelling_stops_a_list() {
    let cancel = Cancel::new();
    let source = Source::new(Tables::embedded()).with_cancel(cancel.clone());
    let endgame = "KRvK".parse().unwrap();
    let mut batches = 0;
    let listed = Query::default().list(&source, endgame, &ListOptions::default(), |_| {
        batches += 1;
        cancel.cancel();
        Ok(())
    });
    assert!(matches!(listed, Err(Error::Cancelled)));
    assert_eq!(batches, 1);
    assert!(matches!(
        Query::default().count(&source, endgame),
        Err(Error::Cancelled)
    ));
}
