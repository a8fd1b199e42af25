//! White's set-ups under one class of attack: where each is safe, and which others it can move to.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use shakmaty::{Bitboard, Board, Chess, Color, Piece, Position, Role, Square, attacks};

use super::attack::{ATTACKER, Attack, DEFENDER, MAX_ROW_MEN, Placement, Row};
use super::refuge::Refuge;
use super::setup::{MAX_SET_UP_MEN, members, sorted};
use crate::chess::attacks::{attacked_from, bit};
use crate::chess::material::Material;
use crate::chess::rules::position;
use crate::engine::atlas::Squares;

/// A set-up as the search has it: in the order of `defenders`, like men ascending. The rest are a1.
pub(super) type DefenderSquares = [Square; MAX_SET_UP_MEN];

/// The king's place in `DefenderSquares`.
pub(super) const KING: usize = 0;

/// Reading a row from the charts costs about this much work.
const LOOKUP_WORK: usize = 25;

/// White's men: the king, the pieces, the pawns.
pub(super) fn defenders(material: Material) -> Vec<Piece> {
    members(material, ATTACKER, |man| man.color == DEFENDER)
}

/// `None` if White has too many men for a set-up.
fn defender_squares(board: &Board) -> Option<DefenderSquares> {
    let mut setup = [Square::A1; MAX_SET_UP_MEN];
    let roles = Role::ALL.into_iter().rev();
    for (man, square) in roles.flat_map(|role| board.by_piece(role.of(DEFENDER))).enumerate() {
        *setup.get_mut(man)? = square;
    }
    Some(setup)
}

/// A position as the search has it.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub setup: DefenderSquares,
    pub attackers: Placement,
    pub turn: Color,
}

impl Node {
    /// `None` unless Black's men are of the class of `attack`.
    pub fn of(board: &Board, turn: Color, attack: &Attack) -> Option<Node> {
        Some(Node {
            setup: defender_squares(board)?,
            attackers: attack.placement(board)?,
            turn,
        })
    }

    /// Those of a set-up that are in `set`, with the attacker to move.
    pub fn all_in(setup: DefenderSquares, set: &[u64]) -> impl Iterator<Item = Node> {
        set.iter().enumerate().flat_map(move |(row, &lanes)| {
            Bitboard(lanes).into_iter().map(move |king| Node {
                setup,
                attackers: Placement { row, king },
                turn: ATTACKER,
            })
        })
    }

    /// `None` if it is illegal.
    pub fn position(self, defenders: &[Piece], attack: &Attack) -> Option<Chess> {
        let defenders = self.setup.into_iter().zip(defenders.iter().copied());
        let attackers = attack.men_on(&attack.rows[self.attackers.row]);
        let mut board: Board = defenders.chain(attackers).collect();
        board.set_piece_at(self.attackers.king, ATTACKER.king());
        position(board, self.turn)
    }
}

/// A move of the defender's king or a piece that takes nothing.
#[derive(Clone, Copy)]
pub(super) struct QuietMove {
    pub to: DefenderSquares,
    /// The squares that it passes over.
    pub crossed: u64,
}

/// What is known of one set-up, against every placement of the attack.
pub(super) struct Entry {
    pub setup: DefenderSquares,
    pub occupied: u64,
    /// With the attacker to move: the lanes of each row that he does not win.
    pub safe: Vec<u64>,
    /// How many those are.
    pub strength: u32,
    waiting: OnceCell<Vec<u64>>,
    moves: OnceCell<Vec<QuietMove>>,
}

/// Looks up each set-up when it is first asked for, and counts the work of a search.
pub(super) struct SetUpGraph<'a> {
    pub attack: &'a Attack,
    pub defenders: Vec<Piece>,
    refuge: &'a Refuge,
    /// For each man of the refuge's layout, his number among the defenders and then the attackers.
    order: Vec<usize>,
    entries: RefCell<FxHashMap<DefenderSquares, Rc<Entry>>>,
    /// In about nanoseconds. Searches are bounded by this and not by time, so that they give the same on any machine.
    work: Cell<usize>,
}

impl<'a> SetUpGraph<'a> {
    pub fn new(refuge: &'a Refuge, attack: &'a Attack) -> SetUpGraph<'a> {
        let defenders = defenders(refuge.layout.material);
        let men = [&defenders[..], &attack.men[..]].concat();
        let mut order = Vec::new();
        for man in &refuge.layout.men {
            let number = (0..men.len()).find(|number| men[*number] == *man && !order.contains(number));
            order.push(number.expect("the men match"));
        }
        SetUpGraph {
            attack,
            defenders,
            refuge,
            order,
            entries: RefCell::default(),
            work: Cell::new(0),
        }
    }

    pub fn work(&self) -> usize {
        self.work.get()
    }

    pub fn spend(&self, work: usize) {
        self.work.update(|done| done + work);
    }

    fn occupied(&self, setup: &DefenderSquares) -> u64 {
        let squares = &setup[..self.defenders.len()];
        squares.iter().fold(0, |all, &square| all | bit(square))
    }

    /// What `read` gives for each row, in the terms of the refuge's layout; nothing where two men share a square.
    #[inline(always)]
    pub fn read_rows(&self, setup: &DefenderSquares, read: impl Fn(&Refuge, &Squares) -> u64) -> Vec<u64> {
        self.spend(LOOKUP_WORK * self.attack.rows.len());
        let occupied = self.occupied(setup);
        let first_attacker = self.defenders.len();
        let mut all_men = [Square::A1; MAX_SET_UP_MEN + MAX_ROW_MEN];
        all_men[..MAX_SET_UP_MEN].copy_from_slice(setup);

        let read_row = |row: &Row| {
            if row.occupied & occupied != 0 {
                return 0;
            }
            all_men[first_attacker..][..MAX_ROW_MEN].copy_from_slice(&row.squares);
            let mut squares: Squares = [Square::A1; _];
            for (square, &man) in squares.iter_mut().zip(&self.order) {
                *square = all_men[man];
            }
            read(self.refuge, &squares)
        };
        self.attack.rows.iter().map(read_row).collect()
    }

    pub fn entry(&self, setup: &DefenderSquares) -> Rc<Entry> {
        let mut entries = self.entries.borrow_mut();
        let entry = entries.entry(*setup).or_insert_with(|| Rc::new(self.look_up(setup)));
        Rc::clone(entry)
    }

    fn look_up(&self, setup: &DefenderSquares) -> Entry {
        let safe = self.read_rows(setup, Refuge::safe);
        Entry {
            setup: *setup,
            occupied: self.occupied(setup),
            strength: safe.iter().map(|lanes| lanes.count_ones()).sum(),
            safe,
            waiting: OnceCell::new(),
            moves: OnceCell::new(),
        }
    }

    /// With the defender to move: the lanes of each row that he does not lose, and in which play goes on.
    pub fn waiting<'e>(&self, entry: &'e Entry) -> &'e [u64] {
        entry
            .waiting
            .get_or_init(|| self.read_rows(&entry.setup, Refuge::waiting))
    }

    /// A pawn's move cannot be taken back, so it is no part of a shuffle.
    pub fn moves<'e>(&self, entry: &'e Entry) -> &'e [QuietMove] {
        entry.moves.get_or_init(|| self.generate_moves(entry))
    }

    fn generate_moves(&self, entry: &Entry) -> Vec<QuietMove> {
        let mut moves = Vec::new();
        for (man, &piece) in self.defenders.iter().enumerate() {
            if piece.role == Role::Pawn {
                continue;
            }
            let from = entry.setup[man];
            for to in Bitboard(attacked_from(from, piece, entry.occupied) & !entry.occupied) {
                let mut setup = entry.setup;
                setup[man] = to;
                moves.push(QuietMove {
                    to: sorted(&self.defenders, setup),
                    crossed: attacks::between(from, to).into(),
                });
            }
        }
        moves
    }

    /// The lanes in which the attacker's king is in check.
    pub fn checked_lanes(&self, entry: &Entry, row: &Row) -> u64 {
        let mut attacked = 0;
        for (&man, square) in self.defenders.iter().zip(entry.setup) {
            attacked |= attacked_from(square, man, entry.occupied | row.occupied);
        }
        attacked
    }

    /// The lanes that are legal with the attacker to move.
    pub fn legal_lanes(&self, entry: &Entry, row: &Row) -> u64 {
        if entry.occupied & row.occupied != 0 {
            return 0;
        }
        let king = entry.setup[KING];
        let occupied = entry.occupied | row.occupied;
        let mut lanes = !occupied & !u64::from(attacks::king_attacks(king));
        for (square, man) in self.attack.men_on(row) {
            // This man gives check, unless his own king is in the way.
            if attacked_from(square, man, occupied) & bit(king) != 0 {
                lanes &= u64::from(attacks::between(square, king));
            }
        }
        lanes
    }

    pub fn node(&self, position: &Chess) -> Option<Node> {
        Node::of(position.board(), position.turn(), self.attack)
    }

    pub fn position(&self, node: Node) -> Option<Chess> {
        node.position(&self.defenders, self.attack)
    }
}
