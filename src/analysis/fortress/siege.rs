//! White's set-ups under one class of attack: where each is safe, and which others it can move to.

use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use shakmaty::{Bitboard, Board, Chess, Color, Piece, Position, Role, Square, attacks};

use super::attack::{Attack, Row};
use crate::chess::attacks::{attacked_from, bit};
use crate::chess::material::Material;
use crate::chess::rules::position;
use crate::engine::atlas::{Refuge, Squares};

/// The squares of the defender's men, in the order of `defenders`, like men ascending. The rest are a1.
pub(super) type Stand = [Square; 5];

/// Reading a row from the charts costs about this much work.
const LOOKUP: usize = 25;

/// White's men: the king, the pieces, the pawns.
pub(super) fn defenders(material: Material) -> Vec<Piece> {
    let mut men: Vec<_> = material.pieces().filter(|man| man.color.is_white()).collect();
    men.sort_by_key(|man| Reverse(man.role));
    men
}

pub(super) fn stand_of(board: &Board) -> Stand {
    let mut stand = [Square::A1; 5];
    let by_role = |role: Role| board.by_piece(role.of(Color::White));
    stand
        .iter_mut()
        .zip(Role::ALL.into_iter().rev().flat_map(by_role))
        .for_each(|(at, square)| *at = square);
    stand
}

/// A position of the siege.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub stand: Stand,
    pub row: usize,
    /// One bit.
    pub lane: u64,
    pub turn: Color,
}

impl Spot {
    pub fn position(self, defenders: &[Piece], attack: &Attack) -> Option<Chess> {
        let defenders = self.stand.into_iter().zip(defenders.iter().copied());
        let attackers = attack.rows[self.row]
            .squares
            .into_iter()
            .zip(attack.men.iter().copied());
        let king = Bitboard(self.lane)
            .into_iter()
            .map(|square| (square, Color::Black.king()));
        position(defenders.chain(attackers).chain(king).collect(), self.turn)
    }
}

/// One set-up, against every placement of the attack.
pub(super) struct Post {
    pub stand: Stand,
    pub occupied: u64,
    /// By row, as `Refuge` has them.
    pub safe: Vec<u64>,
    waiting: OnceCell<Vec<u64>>,
    /// How many placements are safe.
    pub strength: u32,
    /// The set-up after each move of the king or a piece, and the squares that the move crosses.
    moves: OnceCell<Vec<(Stand, u64)>>,
}

/// The lanes in which a defender's move that crosses these squares is open.
#[inline(always)]
pub(super) fn open(row: &Row, crossed: u64) -> u64 {
    !crossed & u64::from(row.occupied & crossed == 0).wrapping_neg()
}

pub(super) struct Siege<'a> {
    pub attack: &'a Attack,
    pub defenders: Vec<Piece>,
    refuge: &'a Refuge,
    /// For each man of the refuge's layout, his number among the defenders and then the attackers.
    order: Vec<usize>,
    posts: RefCell<FxHashMap<Stand, Rc<Post>>>,
    /// In about nanoseconds. Searches are bounded by this and not by time, so that they give the same on any machine.
    work: Cell<usize>,
}

impl<'a> Siege<'a> {
    pub fn new(refuge: &'a Refuge, attack: &'a Attack) -> Siege<'a> {
        let defenders = defenders(refuge.layout.material);
        let mut order = Vec::new();
        for man in &refuge.layout.men {
            let mut all = defenders.iter().chain(&attack.men).enumerate();
            let own = all.find(|&(at, other)| other == man && !order.contains(&at));
            order.push(own.expect("the men match").0);
        }
        Siege {
            attack,
            defenders,
            refuge,
            order,
            posts: RefCell::default(),
            work: Cell::new(0),
        }
    }

    pub fn work(&self) -> usize {
        self.work.get()
    }

    pub fn spend(&self, work: usize) {
        self.work.update(|done| done + work);
    }

    pub fn occupied(&self, stand: &Stand) -> u64 {
        stand[..self.defenders.len()]
            .iter()
            .fold(0, |all, &square| all | bit(square))
    }

    /// What `read` gives for each row, in the terms of the refuge's layout; nothing where two men share a square.
    #[inline(always)]
    pub fn by_row(&self, stand: &Stand, read: impl Fn(&Refuge, &Squares) -> u64) -> Vec<u64> {
        self.spend(LOOKUP * self.attack.rows.len());
        let occupied = self.occupied(stand);
        let own = self.defenders.len();
        let mut all = [Square::A1; 9];
        all[..5].copy_from_slice(stand);
        let of_row = |row: &Row| {
            all[own..own + 4].copy_from_slice(&row.squares);
            let mut squares = [Square::A1; 5];
            squares
                .iter_mut()
                .zip(&self.order)
                .for_each(|(square, &man)| *square = all[man]);
            if row.occupied & occupied == 0 {
                read(self.refuge, &squares)
            } else {
                0
            }
        };
        self.attack.rows.iter().map(of_row).collect()
    }

    pub fn post(&self, stand: &Stand) -> Rc<Post> {
        let new = || {
            let safe = self.by_row(stand, Refuge::safe);
            let occupied = self.occupied(stand);
            let strength = safe.iter().map(|lanes| lanes.count_ones()).sum();
            Rc::new(Post {
                stand: *stand,
                occupied,
                safe,
                strength,
                waiting: OnceCell::new(),
                moves: OnceCell::new(),
            })
        };
        Rc::clone(self.posts.borrow_mut().entry(*stand).or_insert_with(new))
    }

    pub fn waiting<'p>(&self, post: &'p Post) -> &'p [u64] {
        post.waiting.get_or_init(|| self.by_row(&post.stand, Refuge::waiting))
    }

    /// A pawn's move cannot be taken back, so it is no part of a shuffle.
    pub fn moves<'p>(&self, post: &'p Post) -> &'p [(Stand, u64)] {
        let of_man = |(man, &piece): (usize, &Piece)| {
            let from = post.stand[man];
            let targets = if piece.role == Role::Pawn {
                0
            } else {
                attacked_from(from, piece, post.occupied)
            };
            Bitboard(targets & !post.occupied).into_iter().map(move |to| {
                let mut stand = post.stand;
                stand[man] = to;
                (self.sorted(stand), attacks::between(from, to).0)
            })
        };
        post.moves
            .get_or_init(|| self.defenders.iter().enumerate().flat_map(of_man).collect())
    }

    /// With like men in ascending order.
    pub fn sorted(&self, mut stand: Stand) -> Stand {
        let mut start = 0;
        for like in self.defenders.chunk_by(|a, b| a == b) {
            stand[start..start + like.len()].sort_unstable();
            start += like.len();
        }
        stand[start..].fill(Square::A1);
        stand
    }

    /// The lanes in which the attacker's king is in check.
    pub fn checked(&self, post: &Post, row: &Row) -> u64 {
        let men = self.defenders.iter().zip(post.stand);
        men.fold(0, |all, (&man, square)| {
            all | attacked_from(square, man, post.occupied | row.occupied)
        })
    }

    pub fn spot(&self, position: &Chess) -> Option<Spot> {
        let (row, lane) = self.attack.place(position.board())?;
        Some(Spot {
            stand: stand_of(position.board()),
            row,
            lane,
            turn: position.turn(),
        })
    }

    pub fn position(&self, spot: Spot) -> Option<Chess> {
        spot.position(&self.defenders, self.attack)
    }
}
