//! The leading group of an index: the men that fix which mirror image of a position is stored.

use std::sync::LazyLock;

use shakmaty::{Bitboard, Square};

use crate::chess::symmetry::{LONG_DIAGONAL, Symmetry};

const TRIPLES: u64 = 31_332;
const KING_PAIRS: u64 = 462;

/// The a1-d1-d4 triangle in index order: the diagonal comes last.
const TRIANGLE: [Square; 10] = {
    use Square::*;
    [B1, C1, D1, C2, D2, D3, A1, B2, C3, D4]
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lead {
    /// Three men of which there is one each.
    Triple,
    /// The kings, where no other man is alone of its kind.
    Kings,
    /// This many pawns of one colour.
    Pawns(usize),
}

/// Where the leading men put a position.
#[derive(Clone, Copy)]
pub(super) struct LeadIndex {
    pub index: u16,
    /// Takes the position to its stored image.
    pub symmetry: Symmetry,
}

pub(super) fn binomial(n: u64, k: usize) -> u64 {
    (0..k as u64).fold(1, |ways, taken| ways * n.saturating_sub(taken) / (taken + 1))
}

impl Lead {
    pub fn men(self) -> usize {
        match self {
            Lead::Triple => 3,
            Lead::Kings => 2,
            Lead::Pawns(count) => count,
        }
    }

    /// How many placements the group has.
    pub fn len(self, from_edge: usize) -> u64 {
        match self {
            Lead::Triple => TRIPLES,
            Lead::Kings => KING_PAIRS,
            Lead::Pawns(count) => placements_before(from_edge, 7, count),
        }
    }

    /// The stored image has the first man in the triangle, and the first that is off the diagonal below it.
    /// Men that cannot stand so get some index.
    pub fn locate(self, squares: &[Square]) -> LeadIndex {
        if let Lead::Pawns(_) = self {
            return locate_pawns(squares);
        }
        let files = Symmetry::MIRROR_FILES.only_if(squares[0].file() as u8 > 3);
        let ranks = Symmetry::MIRROR_RANKS.only_if(squares[0].rank() as u8 > 3);
        let mirror = files.and(ranks);
        let off_diagonal = squares
            .iter()
            .map(|&square| mirror.square(square))
            .find(|&square| !on_diagonal(square));
        let symmetry = mirror.and(Symmetry::TRANSPOSE.only_if(off_diagonal.is_some_and(above_diagonal)));
        let image = |man: usize| symmetry.square(squares[man]);
        let index = match self {
            Lead::Kings => KING_INDEX[image(0) as usize][image(1) as usize],
            _ => triple_index(image(0), image(1), image(2)),
        };
        LeadIndex { index, symmetry }
    }
}

fn on_diagonal(square: Square) -> bool {
    Bitboard(LONG_DIAGONAL).contains(square)
}

fn above_diagonal(square: Square) -> bool {
    square.rank() as u8 > square.file() as u8
}

/// Counts the 28 squares below the diagonal, rank by rank.
fn below_diagonal_index(square: Square) -> u16 {
    let file = square.file() as u16;
    let rank = square.rank() as u16;
    rank * (15 - rank) / 2 + file - rank - 1
}

/// Four runs of indices, by how many of the men are on the diagonal before one is off it. There are 6 squares of the
/// triangle off the diagonal and 4 on it, 28 squares below the diagonal, and 8 on it. No man counts a square that is taken.
fn triple_index(first: Square, second: Square, third: Square) -> u16 {
    const ONE_ON_DIAGONAL: u16 = 6 * 63 * 62;
    const TWO_ON_DIAGONAL: u16 = ONE_ON_DIAGONAL + 4 * 28 * 62;
    const ALL_ON_DIAGONAL: u16 = TWO_ON_DIAGONAL + 4 * 7 * 28;

    let passed_by_second = u16::from(second > first);
    let passed_by_third = u16::from(third > first) + u16::from(third > second);
    let first_rank = first.rank() as u16;
    let second_rank = (second.rank() as u16).saturating_sub(passed_by_second);
    if !on_diagonal(first) {
        let corner = TRIANGLE.iter().position(|&square| square == first).unwrap_or(0) as u16;
        (corner * 63 + second as u16 - passed_by_second) * 62 + third as u16 - passed_by_third
    } else if !on_diagonal(second) {
        ONE_ON_DIAGONAL + (first_rank * 28 + below_diagonal_index(second)) * 62 + third as u16 - passed_by_third
    } else if !on_diagonal(third) {
        TWO_ON_DIAGONAL + (first_rank * 7 + second_rank) * 28 + below_diagonal_index(third)
    } else {
        let third_rank = (third.rank() as u16).saturating_sub(passed_by_third);
        ALL_ON_DIAGONAL + (first_rank * 7 + second_rank) * 6 + third_rank
    }
}

/// Legal pairs of kings are numbered in order, except that pairs on the diagonal come last.
static KING_INDEX: LazyLock<[[u16; 64]; 64]> = LazyLock::new(|| {
    let mut pairs = Vec::new();
    let mut diagonal_pairs = Vec::new();
    for first in TRIANGLE {
        for second in Square::ALL {
            let is_a_mirror_image = on_diagonal(first) && above_diagonal(second);
            if first.distance(second) <= 1 || is_a_mirror_image {
                continue;
            }
            if on_diagonal(first) && on_diagonal(second) {
                diagonal_pairs.push((first, second));
            } else {
                pairs.push((first, second));
            }
        }
    }
    pairs.append(&mut diagonal_pairs);

    let mut index = [[0; 64]; 64];
    for (number, (first, second)) in (0..).zip(pairs) {
        index[first as usize][second as usize] = number;
    }
    index
});

/// Falls from 47 on a2: by distance from the edge, then by rank, queenside first. The highest pawn leads.
fn pawn_precedence(square: Square) -> u64 {
    let file = square.file() as u64;
    let rank = square.rank() as u64;
    47 - 12 * file.min(7 - file) - 2 * (rank - 1) - file / 4
}

/// The placements of `count` pawns whose leader is on `file`, below `rank`.
fn placements_before(file: usize, rank: usize, count: usize) -> u64 {
    (1..rank)
        .map(|rank| binomial(pawn_precedence(Square::ALL[8 * rank + file]), count - 1))
        .sum()
}

fn locate_pawns(squares: &[Square]) -> LeadIndex {
    let leader = *squares
        .iter()
        .max_by_key(|&&square| pawn_precedence(square))
        .expect("a pawn leads");
    let symmetry = Symmetry::MIRROR_FILES.only_if(leader.file() as u8 > 3);
    let mut others: Vec<_> = squares
        .iter()
        .filter(|&&square| square != leader)
        .map(|&square| pawn_precedence(symmetry.square(square)))
        .collect();
    others.sort_unstable();

    let leader = symmetry.square(leader);
    let mut index = placements_before(leader.file() as usize, leader.rank() as usize, squares.len());
    for (before, precedence) in others.into_iter().enumerate() {
        index += binomial(precedence, before + 1);
    }
    LeadIndex {
        index: index as u16,
        symmetry,
    }
}
