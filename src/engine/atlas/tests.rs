//! The geometry against shakmaty's plain move generation, for every shape of layout.

use fastrand::Rng;
use shakmaty::{Bitboard, Board, Chess, Color, Move, Position, Square};

use super::{Layout, Place, QuietMoves, Zeroing, has_bit};
use crate::analysis::survey::random_position;
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::position;

/// With and without pawns, twins among the anchors or after them, one strip or many, and each man last.
const SHAPES: [&str; 18] = [
    "KQvK", "KPvK", "KRvKB", "KNNvK", "KPvKP", "KQvKP", "KRBvKR", "KBBvKN", "KQQQvK", "KRPvKQ", "KNNvKP", "KPPvKP",
    "KRPvKP", "KBvKRR", "KRNvKNN", "KRPvKRP", "KBBvKNP", "KPPvKPP",
];

/// Calls `check` with a seeded strip of each shape, and each side to move.
fn for_strips(check: impl Fn(&Layout, Place, Color)) {
    let mut rng = Rng::with_seed(1);
    for material in SHAPES.map(|name| name.parse::<Material>().unwrap()) {
        let layout = Layout::new(material);
        for turn in Color::ALL.repeat(6) {
            let seed = random_position(material, turn, &Filter::default(), &mut rng).unwrap();
            check(&layout, layout.place(seed.board(), false), turn);
        }
    }
}

/// Each row and lane of the strip that holds `place`, and the position there if it is legal.
fn positions(layout: &Layout, place: Place, turn: Color) -> impl Iterator<Item = (usize, Square, Option<Chess>)> {
    let block = &layout.blocks(place.slice)[place.block];
    let first = place.row / 64 * 64;
    (first..first + 64)
        .flat_map(|row| Square::ALL.map(|lane| (row, lane)))
        .map(move |(row, lane)| {
            let board = layout.board(&layout.squares(block, row), lane);
            let has_every_man = board.occupied().count() == layout.material.men();
            let position = if has_every_man { position(board, turn) } else { None };
            (row, lane, position)
        })
}

#[test]
fn a_place_holds_a_mirror_image_of_its_position() {
    let mut rng = Rng::with_seed(2);
    for material in SHAPES.map(|name| name.parse::<Material>().unwrap()) {
        let layout = Layout::new(material);
        for _ in 0..500 {
            let seed = random_position(material, Color::White, &Filter::default(), &mut rng).unwrap();
            let Place {
                slice,
                block,
                row,
                lane,
            } = layout.place(seed.board(), false);
            let block = &layout.blocks(slice)[block];
            let men = || seed.board().clone().into_iter();
            let mut images = layout
                .symmetries()
                .map(|way| men().map(|(at, man)| (way.square(at), man)).collect::<Board>());
            assert!(layout.lists(block, row), "{seed:?}");
            assert!(
                images.any(|image| image == layout.board(&layout.squares(block, row), lane)),
                "{seed:?}"
            );
        }
    }
}

#[test]
fn legal_lanes_are_the_legal_positions() {
    for_strips(|layout, place, turn| {
        let legal = layout.legal(&layout.blocks(place.slice)[place.block], place.row / 64, turn);
        for (row, lane, position) in positions(layout, place, turn) {
            assert_eq!(
                Bitboard(legal.rows[row % 64]).contains(lane),
                position.is_some(),
                "{} {position:?}",
                layout.material
            );
        }
    });
}

#[test]
fn zeroing_moves_are_counted_up_to_two() {
    for_strips(|layout, place, turn| {
        let counted = Zeroing::new(layout).legal_moves(&layout.blocks(place.slice)[place.block], place.row / 64, turn);
        for (row, lane, position) in positions(layout, place, turn) {
            let Some(position) = position else { continue };
            let count = [counted.once, counted.twice]
                .iter()
                .filter(|set| Bitboard(set.rows[row % 64]).contains(lane))
                .count();
            let zeroing = position.legal_moves().into_iter().filter(|mv| mv.is_zeroing()).count();
            assert_eq!(count, zeroing.min(2), "{position:?}");
        }
    });
}

#[test]
fn quiet_moves_are_all_found_once() {
    for_strips(|layout, place, turn| {
        let blocks = layout.blocks(place.slice);
        let moves = QuietMoves::of_slice(layout, place.slice, turn);
        let legal_after = |block: usize, row: usize| {
            if has_bit(layout.strips_of(&blocks[block]), row / 64) {
                [layout.legal(&blocks[block], row / 64, !turn).rows[row % 64]]
            } else {
                [0]
            }
        };
        let mut reached = Vec::new();
        moves[place.block].each(place.row, legal_after, |[lanes]| reached.push(Bitboard(lanes)));
        for (_, lane, position) in positions(layout, place, turn).filter(|&(row, ..)| row == place.row) {
            let Some(position) = position else { continue };
            let quiet = position
                .legal_moves()
                .into_iter()
                .filter(|&mv| !Move::is_zeroing(mv))
                .count();
            assert_eq!(
                reached.iter().filter(|lanes| lanes.contains(lane)).count(),
                quiet,
                "{position:?}"
            );
        }
    });
}
