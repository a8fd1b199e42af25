//! Which positions of a strip are legal.

use std::sync::LazyLock;

use fearless_simd::Simd;
use shakmaty::{Bitboard, Color, Piece, Role, Square, attacks};

use super::bits::set_bits;
use super::layout::{Block, LANE_SIDE, Layout, Squares};
use super::strip::{Strip, Wide};
use crate::chess::attacks::{attacked_from, bit};
use crate::system::machine::vectorized;

/// Bitboards by a fixed man's square and then by the last man's.
pub(super) struct Geometry {
    /// The squares between the two.
    pub between: Vec<Strip>,
    /// The squares that the last man hides from the fixed one.
    hidden_by_last: Vec<Strip>,
    /// The squares that the fixed man hides from the last one.
    hidden_from_last: Vec<Strip>,
    /// By role: what the last man attacks on an empty board.
    attacks: Vec<Strip>,
    /// The last man's own square.
    pub own: Strip,
}

pub(super) static GEOMETRY: LazyLock<Geometry> = LazyLock::new(|| {
    let attacks_of = |role: &Role| by_last_man(&|last| attacks::attacks(last, role.of(Color::White), Bitboard::EMPTY));
    Geometry {
        between: by_both_men(attacks::between),
        hidden_by_last: by_both_men(hidden),
        hidden_from_last: by_both_men(|fixed, last| hidden(last, fixed)),
        attacks: Role::ALL.iter().map(attacks_of).collect(),
        own: by_last_man(&Bitboard::from),
    }
});

fn by_last_man(squares: &dyn Fn(Square) -> Bitboard) -> Strip {
    Strip {
        rows: Square::ALL.map(|last| squares(last).into()),
    }
}

fn by_both_men(squares: fn(Square, Square) -> Bitboard) -> Vec<Strip> {
    Square::ALL
        .iter()
        .map(|&fixed| by_last_man(&|last| squares(fixed, last)))
        .collect()
}

/// The squares that a man on `screen` hides from a slider on `eye`.
fn hidden(eye: Square, screen: Square) -> Bitboard {
    attacks::queen_attacks(eye, Bitboard::EMPTY) & !attacks::queen_attacks(eye, screen.into())
}

impl Geometry {
    #[inline(always)]
    pub fn between(&self, from: Square, to: Square) -> u64 {
        self.between[from as usize].rows[to as usize]
    }

    #[inline(always)]
    pub fn attacks(&self, role: Role) -> &Strip {
        &self.attacks[role as usize - 1]
    }
}

#[inline(always)]
fn slides(role: Role) -> bool {
    matches!(role, Role::Bishop | Role::Rook | Role::Queen)
}

/// The men of a strip who stand still, and the one who takes every square.
#[derive(Clone, Copy)]
struct Men<'a> {
    fixed: &'a [Piece],
    squares: &'a [Square],
    last: Piece,
    occupied: u64,
}

/// The legal positions with `turn` to move, as `last` and the black king take every square: those in which no two men
/// share a square, the kings are apart, and the side that is not to move is not in check.
/// If `last` is the white king, the side to move may have no sliding piece.
pub(super) fn legal(fixed: &[Piece], squares: &[Square], last: Piece, turn: Color) -> Strip {
    let geometry = &*GEOMETRY;
    let squares = &squares[..fixed.len()];
    let mut occupied = 0;
    let mut white_king = None;
    for (man, &square) in fixed.iter().zip(squares) {
        occupied |= bit(square);
        if man.role == Role::King {
            white_king = Some(square);
        }
    }
    let men = Men {
        fixed,
        squares,
        last,
        occupied,
    };

    vectorized!(|simd| {
        let mut illegal = Wide::load(simd, &geometry.own);
        let mut illegal_rows = occupied;
        let near_the_king = match white_king {
            Some(king) => Wide::splat(simd, occupied | u64::from(attacks::king_attacks(king))),
            None => Wide::splat(simd, occupied) | Wide::load(simd, geometry.attacks(Role::King)),
        };
        illegal = illegal | near_the_king;

        if turn != LANE_SIDE {
            illegal = men.add_checks_to_black(geometry, illegal);
        } else if let Some(king) = white_king {
            illegal = men.add_checks_to_white(geometry, king, illegal);
        } else {
            // The white king's square is the row.
            for (man, square) in men.checkers(LANE_SIDE) {
                illegal_rows |= attacked_from(square, man, occupied);
            }
        }
        (!illegal).only_rows(!illegal_rows).strip()
    })
}

impl Men<'_> {
    /// The fixed men of one side that can give check, with their squares.
    #[inline(always)]
    fn checkers(self, side: Color) -> impl Iterator<Item = (Piece, Square)> {
        let men = self.fixed.iter().copied().zip(self.squares.iter().copied());
        men.filter(move |(man, _)| man.color == side && man.role != Role::King)
    }

    /// Adds to `positions` those in which the black king, whose square is the lane, is in check.
    #[inline(always)]
    fn add_checks_to_black<S: Simd>(self, geometry: &Geometry, mut positions: Wide<S>) -> Wide<S> {
        let simd = positions.simd();
        for (man, square) in self.checkers(!LANE_SIDE) {
            let mut attacked = Wide::splat(simd, attacked_from(square, man, self.occupied));
            if slides(man.role) {
                attacked = attacked & !Wide::load(simd, &geometry.hidden_by_last[square as usize]);
            }
            positions = positions | attacked;
        }
        if self.last.color != LANE_SIDE && self.last.role != Role::King {
            let mut attacked = Wide::load(simd, geometry.attacks(self.last.role));
            if slides(self.last.role) {
                for &screen in self.squares {
                    attacked = attacked & !Wide::load(simd, &geometry.hidden_from_last[screen as usize]);
                }
            }
            positions = positions | attacked;
        }
        positions
    }

    /// Adds those in which the white king, on `king`, is in check. The last man or the black king may screen him.
    #[inline(always)]
    fn add_checks_to_white<S: Simd>(self, geometry: &Geometry, king: Square, mut positions: Wide<S>) -> Wide<S> {
        let simd = positions.simd();
        for (man, square) in self.checkers(LANE_SIDE) {
            if attacked_from(square, man, self.occupied) & bit(king) != 0 {
                positions = positions | Wide::splat(simd, !0).clear_of(geometry.between(square, king));
            }
        }
        if self.last.color == LANE_SIDE {
            let unscreened = !Wide::load(simd, &geometry.between[king as usize]);
            positions = positions | unscreened.only_rows(attacked_from(king, self.last, self.occupied));
        }
        positions
    }
}

impl Layout {
    /// The squares of a strip's men. The last man's means nothing.
    #[inline(always)]
    pub fn fixed(&self, block: &Block, strip: usize) -> Squares {
        self.squares(block, 64 * strip)
    }

    /// The legal positions of a strip in which no two men share a square.
    #[inline(always)]
    pub fn legal(&self, block: &Block, strip: usize, turn: Color) -> Strip {
        self.legal_with(&self.fixed(block, strip), turn)
    }

    /// The same for the strip whose men stand on these squares, whether or not it is the stored image.
    #[inline(always)]
    pub(super) fn legal_with(&self, squares: &Squares, turn: Color) -> Strip {
        let last = self.last_man();
        legal(&self.men[..last], squares, self.men[last], turn)
    }

    /// The legal positions of a strip that layers and files list.
    #[inline(always)]
    pub fn listed_legal(&self, block: &Block, strip: usize, turn: Color) -> Strip {
        let mut legal = self.legal(block, strip, turn);
        legal.keep_rows(self.listed_rows(strip));
        legal
    }

    /// The same for each strip of a block.
    pub fn legal_strips(&self, block: &Block, turn: Color) -> Vec<Strip> {
        let mut strips = vec![Strip::EMPTY; self.strips];
        for strip in set_bits(self.strips_of(block)) {
            strips[strip] = self.listed_legal(block, strip, turn);
        }
        strips
    }

    /// The same as the lanes of each row.
    pub fn legal_rows(&self, block: &Block, turn: Color) -> Vec<u64> {
        bytemuck::cast_slice(&self.legal_strips(block, turn)).to_vec()
    }
}
