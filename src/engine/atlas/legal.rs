//! Which positions of a strip are legal.

use std::sync::LazyLock;

use shakmaty::{Bitboard, Color, Piece, Role, Square, attacks};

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
    let strip = |of: &dyn Fn(Square) -> Bitboard| Strip(Square::ALL.map(|square| of(square).0));
    let table =
        |of: &dyn Fn(Square, Square) -> Bitboard| Square::ALL.map(|fixed| strip(&|last| of(fixed, last))).into();
    let hidden = |eye, screen: Square| {
        attacks::queen_attacks(eye, Bitboard::EMPTY) & !attacks::queen_attacks(eye, screen.into())
    };
    Geometry {
        between: table(&attacks::between),
        hidden_by_last: table(&hidden),
        hidden_from_last: table(&|fixed, last| hidden(last, fixed)),
        attacks: Role::ALL
            .map(|role| strip(&|last| attacks::attacks(last, role.of(Color::White), Bitboard::EMPTY)))
            .into(),
        own: strip(&Bitboard::from),
    }
});

impl Geometry {
    #[inline(always)]
    pub fn between(&self, from: Square, to: Square) -> u64 {
        self.between[from as usize].0[to as usize]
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

/// The legal positions with `turn` to move, as `last` and the black king take every square.
/// If `last` is the white king, the side to move may have no sliding piece.
pub(super) fn legal(men: &[Piece], squares: &[Square], last: Piece, turn: Color) -> Strip {
    let geometry = &*GEOMETRY;
    vectorized!(|simd| {
        let mut occupied = 0;
        let mut king = None;
        for (man, &square) in men.iter().zip(squares) {
            occupied |= bit(square);
            king = if man.role == Role::King { Some(square) } else { king };
        }
        // The lanes that are ruled out, and the rows.
        let mut barred = Wide::load(simd, &geometry.own);
        let mut barred_rows = occupied;
        barred = barred
            | match king {
                Some(king) => Wide::splat(simd, occupied | attacks::king_attacks(king).0),
                None => Wide::splat(simd, occupied) | Wide::load(simd, geometry.attacks(Role::King)),
            };
        for (&man, &square) in men.iter().zip(squares) {
            if man.color != turn || man.role == Role::King {
                continue;
            }
            let attacked = attacked_from(square, man, occupied);
            match king {
                _ if turn != LANE_SIDE && slides(man.role) => {
                    barred = barred
                        | (Wide::splat(simd, attacked) & !Wide::load(simd, &geometry.hidden_by_last[square as usize]));
                }
                _ if turn != LANE_SIDE => barred = barred | Wide::splat(simd, attacked),
                Some(king) if attacked & bit(king) != 0 => {
                    barred = barred | Wide::splat(simd, !0).clear_of(geometry.between(square, king));
                }
                Some(_) => {}
                None => barred_rows |= attacked,
            }
        }
        match king {
            Some(king) if last.color == turn && turn == LANE_SIDE => {
                let unscreened = !Wide::load(simd, &geometry.between[king as usize]);
                barred = barred | unscreened.only_rows(attacked_from(king, last, occupied));
            }
            Some(_) if last.color == turn => {
                let mut attacked = Wide::load(simd, geometry.attacks(last.role));
                for &square in if slides(last.role) { &squares[..men.len()] } else { &[] } {
                    attacked = attacked & !Wide::load(simd, &geometry.hidden_from_last[square as usize]);
                }
                barred = barred | attacked;
            }
            _ => {}
        }
        (!barred).only_rows(!barred_rows).strip()
    })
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
        let last = self.last_man();
        legal(&self.men[..last], &self.fixed(block, strip), self.men[last], turn)
    }

    /// The legal lanes of each listed row of a block.
    pub fn legal_rows(&self, block: &Block, turn: Color) -> Vec<u64> {
        let mut strips = vec![Strip::EMPTY; self.strips];
        vectorized!(|simd| for strip in Bitboard(self.strips_of(block)) {
            let strip = strip as usize;
            Wide::load(simd, &self.legal(block, strip, turn))
                .only_rows(self.listed_rows(strip))
                .store(&mut strips[strip]);
        });
        bytemuck::cast_slice(&strips).to_vec()
    }
}
