//! One class of attack: every placement of Black's men with his bishops on their colours and his pawns on their files.
//!
//! The squares of his men other than the king name a *row*. A set of positions has one bitboard for each row, whose
//! bits, the *lanes*, are the squares of his king.

use std::fmt;

use shakmaty::{Bitboard, Board, Color, Piece, Rank, Role, Square, attacks};

use crate::chess::attacks::{attacked_from, bit};
use crate::chess::material::role_name;
use crate::chess::symmetry::Symmetry;
use crate::engine::atlas::king_reach;
use crate::words::joined;

pub(super) const ATTACKER: Color = Color::Black;
pub(super) const DEFENDER: Color = Color::White;

/// The most men of a row.
pub(super) const MAX_ROW_MEN: usize = 4;
/// Attacks with more rows, which takes four pieces against a bare king, are not searched.
const MAX_ROWS: usize = 1 << 18;

/// One of the attacker's men, with the squares that he can ever stand on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Attacker {
    role: Role,
    domain: u64,
}

impl Attacker {
    fn on(square: Square, role: Role) -> Attacker {
        let domain = match role {
            Role::Pawn => Bitboard::from(square.file()) & !Bitboard::BACKRANKS,
            Role::Bishop if square.is_light() => Bitboard::LIGHT_SQUARES,
            Role::Bishop => Bitboard::DARK_SQUARES,
            _ => Bitboard::FULL,
        };
        Attacker {
            role,
            domain: domain.into(),
        }
    }
}

/// The attacker's men other than the king, with the colours of the bishops and the files of the pawns.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct AttackClass {
    /// Sorted.
    men: Vec<Attacker>,
}

impl AttackClass {
    pub fn new(men: impl IntoIterator<Item = (Role, Square)>) -> AttackClass {
        let others = men.into_iter().filter(|&(role, _)| role != Role::King);
        let mut men: Vec<_> = others.map(|(role, square)| Attacker::on(square, role)).collect();
        men.sort_unstable();
        AttackClass { men }
    }

    pub fn of(board: &Board, attacker: Color) -> AttackClass {
        let men = board.iter().filter(|(_, man)| man.color == attacker);
        AttackClass::new(men.map(|(square, man)| (man.role, square)))
    }

    /// A square for each man that puts him in this class.
    pub fn examples(&self) -> impl Iterator<Item = (Role, Square)> {
        let first_square = |man: &Attacker| Bitboard(man.domain).first().expect("a man has squares");
        self.men.iter().map(move |man| (man.role, first_square(man)))
    }

    pub fn image(&self, symmetry: Symmetry) -> AttackClass {
        AttackClass::new(self.examples().map(|(role, square)| (role, symmetry.square(square))))
    }
}

/// `light-squared bishop and h-pawn`
impl fmt::Display for AttackClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = Vec::new();
        for (role, square) in self.examples() {
            names.push(match role {
                Role::Pawn => format!("{}-pawn", square.file()),
                Role::Bishop if square.is_light() => "light-squared bishop".into(),
                Role::Bishop => "dark-squared bishop".into(),
                _ => role_name(role).into(),
            });
        }
        names.reverse();
        f.write_str(&joined(&names, "and"))
    }
}

/// One placement of the attacker's men other than the king.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub squares: [Square; MAX_ROW_MEN],
    /// Where two men share a square this is the whole board, so that nothing is legal.
    pub occupied: u64,
}

impl Row {
    fn with(mut self, man: usize, square: Square) -> Row {
        let is_taken = self.occupied & bit(square) != 0;
        self.squares[man] = square;
        self.occupied |= if is_taken { !0 } else { bit(square) };
        self
    }

    /// The lanes in which the attacker has no man on the squares that a move crosses.
    #[inline(always)]
    pub fn open_lanes(&self, crossed: u64) -> u64 {
        if self.occupied & crossed == 0 { !crossed } else { 0 }
    }
}

/// One placement of all the attacker's men.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub row: usize,
    pub king: Square,
}

impl Placement {
    /// Whether a set, which has the lanes of each row, has this.
    pub fn is_in(self, set: &[u64]) -> bool {
        set[self.row] & bit(self.king) != 0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forwards,
    Backwards,
}

/// The rows of one class of attack.
pub(super) struct Attack {
    pub class: AttackClass,
    pub men: Vec<Piece>,
    pub rows: Vec<Row>,
    /// By man and square: what that adds to a row's number.
    offsets: Vec<[usize; 64]>,
}

impl Attack {
    /// `None` if the class has too many men or placements to search.
    pub fn new(class: AttackClass) -> Option<Attack> {
        if class.men.len() > MAX_ROW_MEN {
            return None;
        }
        let mut rows = vec![Row {
            squares: [Square::A1; MAX_ROW_MEN],
            occupied: 0,
        }];
        let mut offsets = Vec::new();
        for (number, man) in class.men.iter().enumerate() {
            let domain = Bitboard(man.domain);
            if rows.len() * domain.count() > MAX_ROWS {
                return None;
            }
            let without_him = std::mem::take(&mut rows);
            let mut offset = [0; 64];
            for square in domain {
                offset[square as usize] = rows.len();
                rows.extend(without_him.iter().map(|row| row.with(number, square)));
            }
            offsets.push(offset);
        }

        let men = class.men.iter().map(|man| man.role.of(ATTACKER)).collect();
        Some(Attack {
            class,
            men,
            rows,
            offsets,
        })
    }

    /// The men of a row, on their squares.
    pub fn men_on(&self, row: &Row) -> impl Iterator<Item = (Square, Piece)> {
        row.squares.into_iter().zip(self.men.iter().copied())
    }

    /// That of Black's men on a board, if they are of this class.
    pub fn placement(&self, board: &Board) -> Option<Placement> {
        let mut left = board.by_color(ATTACKER);
        let mut row = 0;
        for (man, offsets) in self.class.men.iter().zip(&self.offsets) {
            let square = (board.by_role(man.role) & left & Bitboard(man.domain)).first()?;
            left.discard(square);
            row += offsets[square as usize];
        }
        let king = left.single_square()?;
        Some(Placement { row, king })
    }

    /// The positions of a set, which may have the rows of several set-ups. Like men count in one order.
    pub fn count(&self, set: &[u64]) -> u64 {
        let men = &self.class.men;
        let mut count = 0;
        for (lanes, row) in set.iter().zip(self.rows.iter().cycle()) {
            let is_in_order = |man: usize| men[man - 1] != men[man] || row.squares[man - 1] < row.squares[man];
            if (1..men.len()).all(is_in_order) {
                count += u64::from(lanes.count_ones());
            }
        }
        count
    }

    /// Adds to `into` what one move that neither captures nor promotes makes of `from`, and some illegal positions.
    /// The defender's men are on `defenders`. Returns the work done.
    pub fn add_moves(&self, defenders: u64, from: &[u64], into: &mut [u64], direction: Direction) -> usize {
        let mut work = self.rows.len();
        for (number, (row, &lanes)) in self.rows.iter().zip(from).enumerate() {
            if lanes == 0 {
                continue;
            }
            into[number] |= king_reach(lanes);

            let occupied = defenders | row.occupied;
            for ((square, man), offsets) in self.men_on(row).zip(&self.offsets) {
                let targets = match man.role {
                    Role::Pawn => pawn_pushes(square, direction),
                    _ => attacked_from(square, man, occupied),
                };
                for to in Bitboard(targets & !occupied) {
                    let between = u64::from(attacks::between(square, to));
                    if between & occupied == 0 {
                        into[number - offsets[square as usize] + offsets[to as usize]] |= lanes & !between;
                    }
                }
                work += 8 + 2 * targets.count_ones() as usize;
            }
        }
        work
    }
}

/// The squares that a black pawn is pushed to, or has come from.
fn pawn_pushes(pawn: Square, direction: Direction) -> u64 {
    let at = bit(pawn);
    let squares = match (direction, pawn.rank()) {
        (Direction::Forwards, Rank::Seventh) => at >> 8 | at >> 16,
        (Direction::Forwards, _) => at >> 8,
        (Direction::Backwards, Rank::Fifth) => at << 8 | at << 16,
        (Direction::Backwards, _) => at << 8,
    };
    squares & !u64::from(Bitboard::BACKRANKS)
}
