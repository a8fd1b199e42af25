//! One class of attack: every placement of Black's men with his bishops on their colours and his pawns on their files.
//!
//! His king's squares are the lanes of a row, and his other men's squares name the row.

use std::fmt;

use shakmaty::{Bitboard, Board, Color, Piece, Rank, Role, Square, attacks};

use crate::chess::attacks::attacked_from;
use crate::engine::atlas::king_reach;

/// Attacks with more rows, which takes four pieces against a bare king, are not searched.
const MOST_ROWS: usize = 1 << 18;

/// The attacker's men other than the king, each with the squares that he can ever stand on.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Class(pub Vec<(Role, u64)>);

impl Class {
    pub fn new(men: impl IntoIterator<Item = (Role, Square)>) -> Class {
        let domain = |(role, square): (Role, Square)| match role {
            Role::Pawn => (role, (Bitboard::from(square.file()) & !Bitboard::BACKRANKS).0),
            Role::Bishop if square.is_light() => (role, Bitboard::LIGHT_SQUARES.0),
            Role::Bishop => (role, Bitboard::DARK_SQUARES.0),
            _ => (role, !0),
        };
        let mut men: Vec<_> = men
            .into_iter()
            .filter(|&(role, _)| role != Role::King)
            .map(domain)
            .collect();
        men.sort_unstable();
        Class(men)
    }

    pub fn of(board: &Board, attacker: Color) -> Class {
        Class::new(
            board
                .iter()
                .filter(|(_, man)| man.color == attacker)
                .map(|(square, man)| (man.role, square)),
        )
    }

    /// A square for each man that puts him in this class.
    pub fn examples(&self) -> impl Iterator<Item = (Role, Square)> {
        self.0
            .iter()
            .map(|&(role, domain)| (role, Bitboard(domain).first().expect("a man has squares")))
    }
}

/// `light-squared bishop and h-pawn`
impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |(role, square): (Role, Square)| match role {
            Role::Pawn => format!("{}-pawn", square.file()),
            Role::Bishop => format!("{}-squared bishop", if square.is_light() { "light" } else { "dark" }),
            _ => crate::chess::material::role_name(role).into(),
        };
        let mut names: Vec<_> = self.examples().map(name).collect();
        names.reverse();
        f.write_str(&crate::words::joined(&names, "and"))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub squares: [Square; 4],
    /// Every square, where two men share one.
    pub occupied: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forwards,
    Backwards,
}

pub(super) struct Attack {
    pub class: Class,
    pub men: Vec<Piece>,
    pub rows: Vec<Row>,
    /// By man and square: what that adds to a row's number.
    offsets: Vec<[usize; 64]>,
}

impl Attack {
    pub fn new(class: Class) -> Option<Attack> {
        let mut rows = vec![Row {
            squares: [Square::A1; 4],
            occupied: 0,
        }];
        let mut offsets = Vec::new();
        for (man, &(_, domain)) in class.0.iter().enumerate() {
            if rows.len() * domain.count_ones() as usize > MOST_ROWS {
                return None;
            }
            let fewer = std::mem::take(&mut rows);
            let mut offset = [0; 64];
            for square in Bitboard(domain) {
                offset[square as usize] = rows.len();
                rows.extend(fewer.iter().copied().map(|mut row| {
                    row.squares[man] = square;
                    row.occupied |= if Bitboard(row.occupied).contains(square) {
                        !0
                    } else {
                        1 << square as u32
                    };
                    row
                }));
            }
            offsets.push(offset);
        }
        let men = class.0.iter().map(|&(role, _)| role.of(Color::Black)).collect();
        Some(Attack {
            class,
            men,
            rows,
            offsets,
        })
    }

    /// The row and the lane of Black's men, if they are of this class.
    pub fn place(&self, board: &Board) -> Option<(usize, u64)> {
        let mut left = board.black();
        let mut row = 0;
        for (&(role, domain), offsets) in self.class.0.iter().zip(&self.offsets) {
            let square = (board.by_role(role) & left & Bitboard(domain)).first()?;
            left.discard(square);
            row += offsets[square as usize];
        }
        (left.count() == 1).then_some((row, left.0))
    }

    /// Whether this is the one among the rows that differ only in the order of like men.
    pub fn is_distinct(&self, row: usize) -> bool {
        let men = &self.class.0;
        let squares = self.rows[row].squares;
        (1..men.len()).all(|man| men[man - 1] != men[man] || squares[man - 1] < squares[man])
    }

    /// Adds to `into` what one move that neither captures nor promotes makes of `from`, and some illegal positions.
    /// The defender's men are on `defenders`. Returns the work done.
    pub fn spread(&self, defenders: u64, from: &[u64], into: &mut [u64], direction: Direction) -> usize {
        let mut work = 0;
        for (number, (row, &lanes)) in self
            .rows
            .iter()
            .zip(from)
            .enumerate()
            .filter(|(_, (_, lanes))| **lanes != 0)
        {
            into[number] |= king_reach(lanes);
            let occupied = defenders | row.occupied;
            for ((&man, offsets), square) in self.men.iter().zip(&self.offsets).zip(row.squares) {
                let targets = match man.role {
                    Role::Pawn => pawn_steps(square, direction),
                    _ => attacked_from(square, man, occupied),
                };
                for to in Bitboard(targets & !occupied) {
                    let between = attacks::between(square, to).0;
                    if between & occupied == 0 {
                        into[number - offsets[square as usize] + offsets[to as usize]] |= lanes & !between;
                    }
                }
                work += 8 + 2 * targets.count_ones() as usize;
            }
        }
        work + self.rows.len()
    }
}

/// The squares that a black pawn steps to, or has come from.
fn pawn_steps(pawn: Square, direction: Direction) -> u64 {
    let at = 1u64 << pawn as u32;
    let is_on = |rank| u64::from(pawn.rank() == rank).wrapping_neg();
    let steps = match direction {
        Direction::Forwards => at >> 8 | (at >> 16 & is_on(Rank::Seventh)),
        Direction::Backwards => at << 8 | (at << 16 & is_on(Rank::Fifth)),
    };
    steps & !Bitboard::BACKRANKS.0
}
