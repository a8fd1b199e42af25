//! A zone on a board.
//!
//! Lettered squares go together: each man may take any of his, wherever on theirs the others stand. The squares that
//! serve only in some set-ups are marked faintly, with no letter.

use halfmove::analysis::fortress::Zone;
use shakmaty::{Bitboard, Board, Color, Square};

use super::board::{self, Paint};

const FOR_THE_KING: &str = "#8ec6e8";
const FOR_A_PIECE: &str = "#f3c55c";
const FOR_BOTH: &str = "#a9d3a0";

/// What a diagram shows of a zone.
struct Marks {
    /// By square: the letters of the men who use it.
    letters: [String; 64],
    /// The other squares of the zone.
    conditional: Bitboard,
}

impl Marks {
    fn of(zone: &Zone, men: &Board) -> Marks {
        let mut marks = Marks {
            letters: std::array::from_fn(|_| String::new()),
            conditional: zone.squares().iter().flat_map(|man| man.squares).collect(),
        };
        for man in zone.free_squares(men) {
            marks.conditional &= !man.squares;
            for square in man.squares {
                let letters = &mut marks.letters[square as usize];
                if !letters.contains(man.piece.role.upper_char()) {
                    letters.push(man.piece.role.upper_char());
                }
            }
        }
        marks
    }
}

/// Whether a diagram of `men` has squares that serve only in some set-ups.
pub(super) fn has_conditional_squares(men: &Board, zone: &Zone) -> bool {
    Marks::of(zone, men).conditional.any()
}

pub(super) fn drawing(men: &Board, bottom: Color, zone: &Zone) -> String {
    let marks = Marks::of(zone, men);
    let mut painted = Vec::new();
    for (square, letters) in Square::ALL.into_iter().zip(&marks.letters) {
        let (color, label) = match letters.as_str() {
            "" if marks.conditional.contains(square) => ("none", "•"),
            "" => continue,
            "K" => (FOR_THE_KING, "K"),
            letters if letters.contains('K') => (FOR_BOTH, letters),
            letters => (FOR_A_PIECE, letters),
        };
        painted.push(Paint { square, color, label });
    }
    board::drawing(men, bottom, &painted)
}

/// For the terminal: empty squares are marked `*`, or `+` if they serve only in some set-ups.
pub(super) fn grid(men: &Board, zone: &Zone) -> Vec<String> {
    let marks = Marks::of(zone, men);
    board::grid(2, |square| {
        let sign = match men.piece_at(square) {
            Some(man) => man.char(),
            None if marks.conditional.contains(square) => '+',
            None if marks.letters[square as usize].is_empty() => '·',
            None => '*',
        };
        sign.into()
    })
}

/// The key to the faint marks of a zone's diagram.
pub(super) const DOTS: &str = "A dot marks a square that serves only in some set-ups, as the rule says.";
