//! Describes a set of set-ups by squares for each man.
//!
//! In a *case* each man may take any of his squares, wherever the others stand. Many zones are one case. In the rest
//! only some squares go together, and it takes several cases to describe them exactly.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use shakmaty::{Bitboard, Board, Piece, Role};

use super::setup::SetUp;
use crate::chess::as_text;

/// The squares on which one man may stand, or like men who share them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct PieceSquares {
    /// The kind of man.
    #[serde(with = "as_text")]
    pub piece: Piece,
    /// How many of them stand on these squares.
    pub count: usize,
    /// The squares.
    #[serde(with = "as_text")]
    pub squares: Bitboard,
}

impl PieceSquares {
    fn of_one(piece: Piece, squares: Bitboard) -> PieceSquares {
        PieceSquares {
            piece,
            count: 1,
            squares,
        }
    }

    pub(super) fn is_fixed(&self) -> bool {
        !self.squares.more_than_one()
    }
}

#[derive(Clone)]
pub(super) struct Case {
    pub men: Vec<PieceSquares>,
}

impl Case {
    /// Every square that each man takes in any of `setups`: the men who never move, then the king, then the others.
    pub fn enclosing(setups: &[SetUp]) -> Case {
        let boards: Vec<_> = setups.iter().map(SetUp::board).collect();
        let mut kinds: Vec<_> = setups[0].men().map(|(piece, _)| piece).collect();
        kinds.dedup();

        let mut men = Vec::new();
        for piece in kinds {
            let mut always = Bitboard::FULL;
            let mut ever = Bitboard::EMPTY;
            for board in &boards {
                always &= board.by_piece(piece);
                ever |= board.by_piece(piece);
            }
            for square in always {
                men.push(PieceSquares::of_one(piece, square.into()));
            }

            let domains: &[Bitboard] = match piece.role {
                Role::Bishop => &[Bitboard::LIGHT_SQUARES, Bitboard::DARK_SQUARES],
                _ => &[Bitboard::FULL],
            };
            for &domain in domains {
                let squares = ever & domain & !always;
                let count = (boards[0].by_piece(piece) & squares).count();
                if count > 0 {
                    men.push(PieceSquares { piece, count, squares });
                }
            }
        }
        men.sort_by_key(|man| (!man.is_fixed(), man.piece.role != Role::King));
        Case { men }
    }

    /// Every set-up that this allows.
    pub fn setups(&self) -> BTreeSet<SetUp> {
        let mut boards = vec![Board::empty()];
        for man in &self.men {
            for _ in 0..man.count {
                boards = with_one_more(&boards, man);
            }
        }
        boards.into_iter().map(SetUp::of).collect()
    }

    fn square_count(&self) -> usize {
        self.men.iter().map(|man| man.squares.count()).sum()
    }

    /// Cases that have `seed`, and as many other set-ups of `zone` as they can. Each man in turn chooses first.
    fn grown_from(seed: &SetUp, zone: &[SetUp]) -> Vec<Case> {
        let used: Bitboard = zone.iter().flat_map(SetUp::men).map(|(_, square)| square).collect();
        let men: Vec<_> = seed
            .men()
            .map(|(piece, square)| PieceSquares::of_one(piece, square.into()))
            .collect();

        let mut cases = Vec::new();
        for first in 0..men.len() {
            let mut case = Case { men: men.clone() };
            for man in (first..men.len()).chain(0..first) {
                case.widen(man, used, zone);
            }
            cases.push(case);
        }
        cases
    }

    /// Gives one man each of the `candidates` that adds set-ups of the zone, and no others.
    fn widen(&mut self, man: usize, candidates: Bitboard, zone: &[SetUp]) {
        let mut allowed = self.setups();
        for square in candidates & !self.men[man].squares {
            let mut on_the_square = self.clone();
            on_the_square.men[man].squares = square.into();
            let more = on_the_square.setups();
            if !more.is_subset(&allowed) && more.iter().all(|setup| zone.binary_search(setup).is_ok()) {
                self.men[man].squares.add(square);
                allowed.extend(more);
            }
        }
    }

    /// A large case within the sorted `zone`. It has the `wanted` set-up, which must be one of the zone's.
    pub fn largest(zone: &[SetUp], wanted: Option<SetUp>) -> Case {
        let largest = zone
            .iter()
            .flat_map(|seed| Case::grown_from(seed, zone))
            .filter(|case| wanted.is_none_or(|setup| case.setups().contains(&setup)))
            .min_by_key(|case| Reverse(case.setups().len()));
        largest.expect("each set-up is in a case")
    }

    /// A few cases that together allow all of the sorted `zone` and nothing else, the largest first.
    pub fn covering(zone: &[SetUp]) -> Vec<Case> {
        let candidates: Vec<_> = zone.iter().flat_map(|seed| Case::grown_from(seed, zone)).collect();
        let allowed: Vec<_> = candidates.iter().map(Case::setups).collect();

        let mut chosen = Vec::new();
        let mut left = BTreeSet::from_iter(zone.iter().copied());
        while !left.is_empty() {
            let gain = |at: usize| allowed[at].intersection(&left).count();
            let best = (0..candidates.len())
                .min_by_key(|&at| (Reverse(gain(at)), candidates[at].square_count()))
                .expect("each set-up is in a case");
            left = &left - &allowed[best];
            chosen.push(best);
        }

        // The later choices may have made an earlier one needless.
        for case in chosen.clone() {
            let others: Vec<_> = chosen.iter().copied().filter(|&other| other != case).collect();
            let is_in_another = |setup: &SetUp| others.iter().any(|&other| allowed[other].contains(setup));
            if allowed[case].iter().all(is_in_another) {
                chosen = others;
            }
        }
        chosen.sort_by_key(|&at| Reverse(allowed[at].len()));
        chosen.into_iter().map(|at| candidates[at].clone()).collect()
    }
}

/// Each board with one more man, on each of his squares that is empty.
fn with_one_more(boards: &[Board], man: &PieceSquares) -> Vec<Board> {
    let mut fuller = Vec::new();
    for board in boards {
        for square in man.squares & !board.occupied() {
            let mut board = board.clone();
            board.set_piece_at(square, man.piece);
            fuller.push(board);
        }
    }
    fuller
}
