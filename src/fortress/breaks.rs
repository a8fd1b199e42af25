//! The placements of the attacker's men that break a set-up.

use shakmaty::{Board, Chess, Piece, Position};

use super::{Fortresses, SetUp, setup::belongs};
use crate::{Verdict, atlas::bit, rules::position};

/// How many breaking placements of a set-up are kept.
const KEPT: usize = 100;

#[derive(Default)]
pub(crate) struct Breaks {
    /// Distinct placements, all and those that win under the rule.
    pub placements: u64,
    pub winning: u64,
    /// The most instructive first: quiet ones, with the attacker's king near.
    pub examples: Vec<Chess>,
}

impl Fortresses {
    pub fn breaks(&self, setup: &SetUp) -> Breaks {
        let men: Vec<_> = self.material.pieces().filter(|&man| !belongs(man, self.attacker)).collect();
        let (mut breaks, mut boards) = (Breaks::default(), Vec::new());
        place(&mut setup.board(), &men, &mut |board| {
            let place = self.layout.place(board, false);
            let (verdicts, lane) =
                (self.verdicts[place.slice][place.block * self.layout.rows() + place.row], bit(place.lane));
            breaks.placements += u64::from(verdicts.legal() & lane != 0);
            if verdicts.of(Verdict::Win) & lane != 0 {
                boards.push(board.clone());
            }
        });
        breaks.winning = boards.len() as u64;
        let interest = |position: &Chess| {
            let kings = position.board().kings();
            (
                !position.capture_moves().is_empty(),
                position.is_check(),
                kings.first().zip(kings.last()).map(|(a, b)| a.distance(b)),
            )
        };
        breaks.examples = boards.into_iter().filter_map(|board| position(board, self.attacker)).collect();
        breaks.examples.sort_by_cached_key(interest);
        breaks.examples.truncate(KEPT);
        breaks
    }
}

fn place(board: &mut Board, men: &[Piece], visit: &mut impl FnMut(&Board)) {
    let Some((&man, rest)) = men.split_first() else { return visit(board) };
    let after_twin = board.by_piece(man).last();
    for square in (!board.occupied()).into_iter().filter(|&square| after_twin.is_none_or(|twin| twin < square)) {
        board.set_piece_at(square, man);
        place(board, rest, visit);
        board.discard_piece_at(square);
    }
}
