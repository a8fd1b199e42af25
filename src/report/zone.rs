//! A zone on a board.

use halfmove::analysis::fortress::Zone;
use shakmaty::{Board, Color, Square};

use super::board;

/// For a square that the king uses, one that a piece uses, and one that both use.
const PAINT: [&str; 3] = ["#8ec6e8", "#f3c55c", "#a9d3a0"];

/// Each square of the zone, with the letters of the men who use it.
fn letters(zone: &Zone) -> Vec<(Square, String)> {
    let beats = zone.beats();
    let of_square = |square: Square| {
        let users = beats.iter().filter(|beat| beat.squares.contains(square));
        (square, users.map(|beat| beat.man.role.upper_char()).collect::<String>())
    };
    Square::ALL
        .map(of_square)
        .into_iter()
        .filter(|(_, letters)| !letters.is_empty())
        .collect()
}

pub(super) fn drawing(men: &Board, bottom: Color, zone: &Zone) -> String {
    let letters = letters(zone);
    let paint = |letters: &str| {
        PAINT[if letters == "K" {
            0
        } else {
            1 + usize::from(letters.contains('K'))
        }]
        .into()
    };
    let painted: Vec<_> = letters
        .iter()
        .map(|(square, letters)| (*square, paint(letters), letters.as_str()))
        .collect();
    board::drawing(men, bottom, &painted)
}

/// For the terminal: the zone's empty squares are marked `*`.
pub(super) fn grid(men: &Board, zone: &Zone) -> Vec<String> {
    let letters = letters(zone);
    let empty = |square| {
        if letters.iter().any(|&(used, _)| used == square) {
            '*'
        } else {
            '·'
        }
    };
    board::grid(2, |square| {
        men.piece_at(square)
            .map_or_else(|| empty(square), |man| man.char())
            .into()
    })
}
