//! The positions from which an endgame's fortresses are looked for: its strongest set-ups, under a typical attack.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shakmaty::{Bitboard, Piece, Role, Square};

use super::attack::{ATTACKER, Attack, Direction, Row};
use super::graph::{DefenderSquares, KING, Node, SetUpGraph};
use super::refuge::Refuge;
use super::setup::{MAX_SET_UP_MEN, image};
use crate::chess::attacks::bit;
use crate::chess::filter::Filter;
use crate::chess::symmetry::Symmetry;
use crate::engine::atlas::king_reach;
use crate::error::Result;
use crate::system::cancel::Cancel;

/// Of the seeds that share their king's square and their `Kind`, so many are kept.
const OF_A_KIND: usize = 40;
/// How many times more a safe placement counts if the attacker's king is close.
const CLOSE_KING_BONUS: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct Seed {
    setup: DefenderSquares,
    attacker_pawns: u64,
    /// Its safe placements, with the bonus.
    merit: u32,
}

/// What a shuffle cannot change.
#[derive(PartialEq, Eq, Hash)]
struct Kind {
    defender_pawns: Bitboard,
    light_bishops: usize,
    attacker_pawns: u64,
}

/// The search for the seeds of one class of attack.
pub(super) struct SeedSearch<'a> {
    pub refuge: &'a Refuge,
    pub attack: &'a Attack,
    /// Those that keep the class of attack.
    pub symmetries: &'a [Symmetry],
    pub filter: &'a Filter,
    /// Whether the refuge has the positions with the defender's pawns on these squares.
    pub is_charted: &'a (dyn Fn(Bitboard) -> bool + Sync),
}

impl SeedSearch<'_> {
    /// The most promising first.
    pub fn seeds(&self, cancel: &Cancel) -> Result<Vec<Seed>> {
        let by_king = Square::ALL.into_par_iter().map(|king| {
            cancel.check()?;
            Ok(self.best_of_each_kind(king))
        });
        let by_king: Vec<_> = by_king.collect::<Result<_>>()?;

        let mut seeds = Vec::new();
        for of_a_kind in by_king.into_iter().flatten() {
            // The best of each kind comes before the second best of any, unless it is much weaker.
            for (place, mut seed) in (0..).zip(of_a_kind) {
                seed.merit = 8 * seed.merit / (8 + place);
                seeds.push(seed);
            }
        }
        seeds.par_sort_by_key(|seed| (Reverse(seed.merit), seed.setup, seed.attacker_pawns));
        Ok(seeds)
    }

    /// With the defender's king on this square. The best of a kind come first.
    fn best_of_each_kind(&self, king: Square) -> Vec<Vec<Seed>> {
        let graph = SetUpGraph::new(self.refuge, self.attack);
        let men = &graph.defenders;
        let pawns_by_row: Vec<_> = self.attack.rows.iter().map(|row| pawns_of(self.attack, row)).collect();
        let close = king_reach(king_reach(bit(king)));

        let mut kinds = FxHashMap::<Kind, Vec<Seed>>::default();
        let mut king_alone = [Square::A1; MAX_SET_UP_MEN];
        king_alone[KING] = king;
        each_setup(men, king_alone, KING + 1, &mut |setup| {
            let has_a_lesser_image = self
                .symmetries
                .iter()
                .any(|&symmetry| image(men, setup, symmetry) < setup);
            let defender_pawns = squares_of(Role::Pawn, men, setup);
            if has_a_lesser_image || !(self.is_charted)(defender_pawns) {
                return;
            }

            let mut merit_by_pawns = FxHashMap::<u64, u32>::default();
            for (safe, &pawns) in safe_and_kept(&graph, &setup, self.filter)
                .into_iter()
                .zip(&pawns_by_row)
            {
                if safe != 0 {
                    let merit = safe.count_ones() + CLOSE_KING_BONUS * (safe & close).count_ones();
                    *merit_by_pawns.entry(pawns).or_default() += merit;
                }
            }

            let light_bishops = (squares_of(Role::Bishop, men, setup) & Bitboard::LIGHT_SQUARES).count();
            for (attacker_pawns, merit) in merit_by_pawns {
                let kind = Kind {
                    defender_pawns,
                    light_bishops,
                    attacker_pawns,
                };
                let seed = Seed {
                    setup,
                    attacker_pawns,
                    merit,
                };
                let best = kinds.entry(kind).or_default();
                best.insert(best.partition_point(|other| other.merit >= merit), seed);
                best.truncate(OF_A_KIND);
            }
        });
        kinds.into_values().collect()
    }
}

/// Calls `visit` with every way to place the men from number `next` on.
fn each_setup(men: &[Piece], mut setup: DefenderSquares, next: usize, visit: &mut impl FnMut(DefenderSquares)) {
    let Some(&piece) = men.get(next) else {
        return visit(setup);
    };
    let mut free = !Bitboard::from_iter(setup[..next].iter().copied());
    if piece.role == Role::Pawn {
        free &= !Bitboard::BACKRANKS;
    }
    for square in free {
        // Like men stand in ascending order.
        if men[next - 1] != piece || setup[next - 1] < square {
            setup[next] = square;
            each_setup(men, setup, next + 1, visit);
        }
    }
}

fn squares_of(role: Role, men: &[Piece], squares: impl IntoIterator<Item = Square>) -> Bitboard {
    let of_the_role = men.iter().zip(squares).filter(|(man, _)| man.role == role);
    of_the_role.map(|(_, square)| square).collect()
}

fn pawns_of(attack: &Attack, row: &Row) -> u64 {
    squares_of(Role::Pawn, &attack.men, row.squares).into()
}

/// With the attacker to move: the lanes of each row that he does not win, and that the filter keeps.
fn safe_and_kept(graph: &SetUpGraph, setup: &DefenderSquares, filter: &Filter) -> Vec<u64> {
    graph.read_rows(setup, |refuge, squares| match refuge.safe(squares) {
        0 => 0,
        safe => safe & filter.placement_lanes(&refuge.layout.men, squares, ATTACKER.king()),
    })
}

impl Seed {
    /// A safe position in the midst of others, in which the attacker can play on.
    pub fn start(self, graph: &SetUpGraph, filter: &Filter) -> Option<Node> {
        let attack = graph.attack;
        let entry = graph.entry(&self.setup);
        let waiting = graph.waiting(&entry);
        let mut plays_on = vec![0; attack.rows.len()];
        attack.add_moves(entry.occupied, waiting, &mut plays_on, Direction::Backwards);

        let mut candidates = safe_and_kept(graph, &self.setup, filter);
        for (at, row) in attack.rows.iter().enumerate() {
            if pawns_of(attack, row) == self.attacker_pawns {
                candidates[at] &= plays_on[at] & !graph.checked_lanes(&entry, row);
            } else {
                candidates[at] = 0;
            }
        }

        let mut by_king = [0u32; 64];
        for node in Node::all_in(self.setup, &candidates) {
            by_king[node.attackers.king as usize] += 1;
        }
        Node::all_in(self.setup, &candidates).max_by_key(|node| {
            let king = bit(node.attackers.king);
            let around = Bitboard(king_reach(king) | king).into_iter();
            let with_the_king_nearby: u32 = around.map(|square| by_king[square as usize]).sum();
            let is_quiet = node.attackers.is_in(waiting);
            let in_the_row = candidates[node.attackers.row].count_ones();
            (with_the_king_nearby, is_quiet, in_the_row)
        })
    }
}
