//! The positions from which an endgame's fortresses are looked for: its strongest set-ups, under a typical attack.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shakmaty::{Bitboard, Color, Role, Square};

use super::attack::{Attack, Direction};
use super::proved::spots;
use super::siege::{Siege, Spot, Stand};
use crate::chess::attacks::bit;
use crate::chess::filter::Filter;
use crate::chess::symmetry::Symmetry;
use crate::engine::atlas::{Refuge, king_reach};

/// Of the set-ups that share their king's square, their bishops' colours and all pawns, so many are kept.
const OF_A_KIND: usize = 40;

#[derive(Clone, Copy)]
pub(super) struct Seed {
    stand: Stand,
    /// The squares of the attacker's pawns.
    pawns: u64,
    /// The safe placements. Those with the attacker's king close count several times.
    merit: u32,
}

/// Calls `visit` with every way to place the men from `man` on.
fn stands(siege: &Siege, mut stand: Stand, man: usize, visit: &mut impl FnMut(Stand)) {
    let Some(piece) = siege.defenders.get(man) else {
        return visit(stand);
    };
    let taken = stand[..man].iter().copied().collect::<Bitboard>();
    let squares = !taken
        & if piece.role == Role::Pawn {
            !Bitboard::BACKRANKS
        } else {
            Bitboard::FULL
        };
    let twin = (siege.defenders[man - 1] == *piece).then_some(stand[man - 1]);
    for square in squares
        .into_iter()
        .filter(|&square| twin.is_none_or(|twin| twin < square))
    {
        stand[man] = square;
        stands(siege, stand, man + 1, visit);
    }
}

fn pawns_of(attack: &Attack, row: usize) -> u64 {
    let men = attack.men.iter().zip(attack.rows[row].squares);
    men.filter(|(man, _)| man.role == Role::Pawn)
        .fold(0, |all, (_, square)| all | bit(square))
}

fn safe_and_kept(siege: &Siege, stand: &Stand, filter: &Filter) -> Vec<u64> {
    siege.by_row(stand, |refuge, squares| match refuge.safe(squares) {
        0 => 0,
        safe => safe & filter.placement_lanes(&refuge.layout.men, squares, Color::Black.king()),
    })
}

/// The most promising first. `symmetries` keep the class of attack; `is_charted` says so of a set-up's pawns.
pub(super) fn seeds(
    (refuge, attack): (&Refuge, &Attack),
    symmetries: &[Symmetry],
    filter: &Filter,
    is_charted: impl Fn(&Siege, &Stand) -> bool + Sync,
) -> Vec<Seed> {
    let pawns: Vec<_> = (0..attack.rows.len()).map(|row| pawns_of(attack, row)).collect();
    let of_king = |king: Square| {
        let siege = Siege::new(refuge, attack);
        let near = king_reach(king_reach(bit(king)));
        let mut kinds = FxHashMap::<_, Vec<Seed>>::default();
        stands(
            &siege,
            std::array::from_fn(|man| if man == 0 { king } else { Square::A1 }),
            1,
            &mut |stand| {
                let is_less = |symmetry: &Symmetry| siege.sorted(stand.map(|square| symmetry.square(square))) < stand;
                if symmetries.iter().any(is_less) || !is_charted(&siege, &stand) {
                    return;
                }
                let mut merits = FxHashMap::<u64, u32>::default();
                for (safe, &pawns) in safe_and_kept(&siege, &stand, filter)
                    .into_iter()
                    .zip(&pawns)
                    .filter(|(safe, _)| *safe != 0)
                {
                    *merits.entry(pawns).or_default() += safe.count_ones() + 4 * (safe & near).count_ones();
                }
                let squares_of = |role| {
                    siege
                        .defenders
                        .iter()
                        .zip(stand)
                        .filter(move |(man, _)| man.role == role)
                        .map(|(_, square)| square)
                };
                let own = (
                    squares_of(Role::Pawn).collect::<Bitboard>(),
                    squares_of(Role::Bishop).filter(|square| square.is_light()).count(),
                );
                for (pawns, merit) in merits {
                    let kind = kinds.entry((own, pawns)).or_default();
                    let at = kind.partition_point(|seed| seed.merit >= merit);
                    kind.insert(at, Seed { stand, pawns, merit });
                    kind.truncate(OF_A_KIND);
                }
            },
        );
        kinds
            .into_values()
            .flat_map(|kind| kind.into_iter().enumerate())
            .collect::<Vec<_>>()
    };
    let mut seeds: Vec<_> = Square::ALL.into_par_iter().flat_map_iter(of_king).collect();
    // The best of each kind comes before the second best of any, unless it is much weaker.
    seeds.par_sort_by_key(|&(place, seed)| (Reverse(8 * seed.merit as usize / (8 + place)), seed.stand, seed.pawns));
    seeds.into_iter().map(|(_, seed)| seed).collect()
}

impl Seed {
    /// A safe position in the midst of others, in which the attacker can play on.
    pub fn start(self, siege: &Siege, filter: &Filter) -> Option<Spot> {
        let post = siege.post(&self.stand);
        let attack = siege.attack;
        let mut plays_on = vec![0; attack.rows.len()];
        attack.spread(post.occupied, siege.waiting(&post), &mut plays_on, Direction::Backwards);
        let mut set = safe_and_kept(siege, &self.stand, filter);
        for (row, lanes) in set.iter_mut().enumerate() {
            let is_wanted = pawns_of(attack, row) == self.pawns;
            *lanes &= if is_wanted {
                plays_on[row] & !siege.checked(&post, &attack.rows[row])
            } else {
                0
            };
        }
        let mut by_king = [0; 64];
        spots(self.stand, &set).for_each(|spot| by_king[spot.lane.trailing_zeros() as usize] += 1);
        let typical = |spot: &Spot| {
            let around = Bitboard(king_reach(spot.lane) | spot.lane)
                .into_iter()
                .map(|king| by_king[king as usize]);
            let is_quiet = siege.waiting(&post)[spot.row] & spot.lane != 0;
            (around.sum::<u32>(), is_quiet, set[spot.row].count_ones())
        };
        spots(self.stand, &set).max_by_key(typical)
    }
}
