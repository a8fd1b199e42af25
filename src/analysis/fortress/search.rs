//! Looks for a small zone that holds a position: grows one by votes, prunes it, and tries again with other tastes.

use std::cmp::Reverse;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};
use shakmaty::{Bitboard, Square};

use super::hold::{ATTACKER, DEFENDER, Hold, Sets};
use super::siege::{Siege, Spot, Stand, open};
use crate::chess::attacks::bit;

/// A small zone has at most so many set-ups, and at most so many squares for any one man.
pub(super) const SMALL: usize = 64;
const MOST_SQUARES: u32 = 12;
/// The most rows, over all its set-ups, of a zone that is made by flooding.
const FLOODED_ROWS: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// As `Siege::work` counts it.
    pub work: usize,
    /// A zone is given up once it has grown to so many set-ups.
    pub widest: usize,
    /// Tries in a row that may find nothing better.
    pub patience: usize,
}

/// What one try prefers, beside votes.
struct Taste {
    /// The power of a set-up's strength.
    strength: i32,
    /// The factors for a king, and for a piece, on a square that the zone does not use yet.
    novelty: [f64; 2],
    noise: f64,
}

impl Taste {
    fn random(rng: &mut Rng) -> Taste {
        let mut one_of = |values: [f64; 4]| values[rng.usize(..4)];
        let novelty = [one_of([1.0, 0.5, 0.2, 0.05]), one_of([1.0, 0.5, 0.2, 0.05])];
        Taste {
            strength: one_of([0.0, 1.0, 3.0, 8.0]) as i32,
            novelty,
            noise: one_of([0.1, 0.3, 0.6, 1.0]),
        }
    }
}

/// Each position that the attacker can force, and that has no safe move inside the zone, votes for the set-ups that
/// its safe moves reach. One with a single such move has the loudest voice.
fn votes(hold: &Hold, start: Spot) -> FxHashMap<Stand, f64> {
    let siege = hold.siege;
    let mut failing = Sets::default();
    for (number, post) in hold.posts.iter().enumerate() {
        for (turn, all) in [(ATTACKER, &post.safe[..]), (DEFENDER, siege.waiting(post))] {
            failing[turn].extend(
                all.iter()
                    .zip(hold.part(&hold.held[turn], number))
                    .map(|(all, held)| all & !held),
            );
        }
    }
    let reached = hold.reach(start, &failing);
    let mut votes = FxHashMap::default();
    let mut inside = vec![0; hold.rows()];
    for (number, post) in hold.posts.iter().enumerate() {
        hold.moves_into(number, |other| &hold.posts[other].safe, &mut inside);
        let stuck = hold
            .part(&reached[DEFENDER], number)
            .iter()
            .zip(&inside)
            .map(|(reached, inside)| reached & !inside);
        let stuck: Vec<_> = stuck.enumerate().filter(|&(_, lanes)| lanes != 0).collect();
        if stuck.is_empty() {
            continue;
        }
        let ways_out: Vec<_> = siege
            .moves(post)
            .iter()
            .map(|(stand, crossed)| (siege.post(stand), *crossed))
            .collect();
        let mut counts = vec![0; ways_out.len()];
        let mut helped = vec![0; ways_out.len()];
        for &(row, lanes) in &stuck {
            let mut once = 0;
            let mut twice = 0;
            for ((next, crossed), helped) in ways_out.iter().zip(&mut helped) {
                *helped = lanes & next.safe[row] & open(&siege.attack.rows[row], *crossed);
                (once, twice) = (once | *helped, twice | (once & *helped));
            }
            for (count, helped) in counts.iter_mut().zip(&helped) {
                *count += helped.count_ones() + 4 * (helped & !twice).count_ones();
            }
        }
        siege.spend(ways_out.len() * (30 + 4 * stuck.len()));
        for ((next, _), count) in ways_out.iter().zip(counts).filter(|&(_, count)| count > 0) {
            *votes.entry(next.stand).or_default() += f64::from(count);
        }
    }
    votes
}

/// The squares that each man takes somewhere in the zone.
fn squares_used(zone: &[Stand]) -> [u64; 5] {
    std::array::from_fn(|man| zone.iter().fold(0, |all, stand| all | bit(stand[man])))
}

/// Whether a player could keep the zone in mind.
pub(super) fn is_small(zone: &[Stand]) -> bool {
    zone.len() <= SMALL
        && squares_used(zone)
            .iter()
            .all(|squares| squares.count_ones() <= MOST_SQUARES)
}

/// A small zone is better, then fewer set-ups, and then fewer squares to remember.
pub(super) fn burden(zone: &[Stand]) -> (bool, usize, u32) {
    (
        !is_small(zone),
        zone.len(),
        squares_used(zone).iter().map(|squares| squares.count_ones()).sum(),
    )
}

struct Search<'a> {
    siege: &'a Siege<'a>,
    start: Spot,
    rng: Rng,
    /// The siege's work at which the search ends.
    end: usize,
}

impl<'a> Search<'a> {
    fn grow(&mut self, mut zone: Vec<Stand>, shunned: &[Stand], widest: usize) -> Option<Hold<'a>> {
        let taste = Taste::random(&mut self.rng);
        loop {
            let hold = Hold::new(self.siege, &zone);
            if hold.holds(self.start) {
                return Some(hold);
            } else if zone.len() >= widest || self.siege.work() > self.end {
                return None;
            }
            let used = squares_used(&zone);
            let mut voted = Vec::from_iter(votes(&hold, self.start));
            voted.sort_by_key(|&(stand, _)| stand);
            for (stand, weight) in &mut voted {
                let is_new = |&(man, &square): &(usize, &Square)| used[man] & bit(square) == 0;
                let novelty = stand
                    .iter()
                    .enumerate()
                    .filter(is_new)
                    .map(|(man, _)| taste.novelty[man.min(1)]);
                *weight *= novelty.product::<f64>()
                    * f64::from(self.siege.post(stand).strength).powi(taste.strength)
                    * (1.0 - taste.noise * self.rng.f64())
                    * if shunned.contains(stand) { 0.001 } else { 1.0 };
            }
            voted.sort_by(|a, b| b.1.total_cmp(&a.1));
            voted.first()?;
            zone.extend(voted.iter().take(1 + zone.len() / 8).map(|&(stand, _)| stand));
        }
    }

    /// Every set-up with the king within so many steps of his square, if they are few enough and hold the start.
    fn flood(&self, radius: u32) -> Option<Hold<'a>> {
        let mut zone = vec![self.start.stand];
        let mut seen = FxHashSet::from_iter([self.start.stand]);
        for at in 0..=FLOODED_ROWS / self.siege.attack.rows.len() {
            let Some(stand) = zone.get(at) else {
                return Some(Hold::new(self.siege, &zone)).filter(|hold| hold.holds(self.start));
            };
            let post = self.siege.post(stand);
            let moves = self.siege.moves(&post).iter().map(|&(stand, _)| stand);
            zone.extend(moves.filter(|stand| stand[0].distance(self.start.stand[0]) <= radius && seen.insert(*stand)));
        }
        None
    }

    /// Takes from each man the squares that the start is held without: those farthest from the start's king first.
    fn narrow(&mut self, mut hold: Hold<'a>) -> Hold<'a> {
        let start = self.start;
        let used = squares_used(&hold.zone());
        let own = hold.number_of(&start.stand).expect("the start is in the zone");
        let of_man = |man: usize| {
            Bitboard(used[man])
                .without(start.stand[man])
                .into_iter()
                .map(move |square| (man, square))
        };
        let mut squares: Vec<_> = (0..self.siege.defenders.len()).flat_map(of_man).collect();
        let noise = self.rng.u32(1..12);
        squares.sort_by_cached_key(|&(man, square)| {
            Reverse(2 * square.distance(start.stand[0]) + 4 * u32::from(man == 0) + self.rng.u32(..noise))
        });
        for (man, square) in squares {
            let posts: Vec<_> = (0..hold.posts.len())
                .filter(|&post| hold.posts[post].stand[man] == square)
                .collect();
            hold = hold.without(&posts, |hold| hold.holds_at(own, start)).unwrap_or(hold);
        }
        Hold::new(self.siege, &hold.zone())
    }

    /// Drops each set-up that `goal` is met without: the weakest first, the latest first, or at random.
    fn prune(&mut self, mut hold: Hold<'a>, goal: impl Fn(&Hold) -> bool) -> Hold<'a> {
        let mut order: Vec<_> = (0..hold.posts.len()).collect();
        self.rng.shuffle(&mut order);
        match self.rng.u8(..3) {
            0 => order.sort_by_key(|&post| hold.posts[post].strength),
            1 => order.sort_by_key(|&post| Reverse(post)),
            _ => {}
        }
        for post in order {
            hold = hold.without(&[post], &goal).unwrap_or(hold);
        }
        hold
    }

    /// A zone without a few of its set-ups, and those.
    fn ruin(&mut self, zone: &[Stand]) -> (Vec<Stand>, Vec<Stand>) {
        let man = self.rng.usize(..self.siege.defenders.len());
        let like = zone[self.rng.usize(..zone.len())];
        // Either a man gives up a square, or some set-ups go at random.
        let by_square = self.rng.bool();
        let stays = |stand: &Stand| match () {
            () if *stand == self.start.stand => true,
            () if by_square => stand[man] != like[man],
            () => *stand != like && self.rng.usize(..8) != 0,
        };
        let stays: Vec<_> = zone.iter().map(stays).collect();
        let with = |wanted: bool| {
            zone.iter()
                .zip(&stays)
                .filter(|(_, stays)| **stays == wanted)
                .map(|(stand, _)| *stand)
                .collect()
        };
        (with(true), with(false))
    }
}

/// The smallest zone found that holds `start` and has its set-up. `known` is one to improve on.
pub(super) fn smallest(
    siege: &Siege,
    start: Spot,
    known: Option<Vec<Stand>>,
    effort: Effort,
    seed: u64,
) -> Option<Vec<Stand>> {
    let mut search = Search {
        siege,
        start,
        rng: Rng::with_seed(seed),
        end: siege.work() + effort.work,
    };
    let mut best = known;
    let mut in_vain = 0;
    while siege.work() < search.end && in_vain < effort.patience && best.as_ref().is_none_or(|best| best.len() > 2) {
        in_vain += 1;
        let ((base, shunned), widest) = match &best {
            // Most fortresses are tiny, and narrow tries are cheap.
            None => ((vec![start.stand], Vec::new()), 8 << (in_vain / 3).min(6)),
            Some(best) if search.rng.u8(..3) > 0 => (search.ruin(best), 2 * best.len() + 4),
            Some(best) => (
                (vec![start.stand], Vec::new()),
                search.rng.usize(6..=2 * best.len() + 4),
            ),
        };
        // Votes scatter where a piece has many good squares. Then all of them are a better start.
        let floods = widest > 16 && effort.widest > SMALL && base.len() == 1 && search.rng.bool();
        let flooded = floods
            .then(|| (1..=3).find_map(|radius| search.flood(radius)))
            .flatten();
        let Some(mut hold) = flooded.or_else(|| search.grow(base, &shunned, widest.min(effort.widest))) else {
            continue;
        };
        if hold.posts.len() > SMALL || search.rng.bool() {
            hold = search.narrow(hold);
        }
        let own = hold.number_of(&start.stand).expect("the start is in the zone");
        let zone = search.prune(hold, |hold| hold.holds_at(own, start)).zone();
        if best.as_ref().is_none_or(|best| burden(&zone) < burden(best)) {
            best = Some(zone);
            in_vain = 0;
        } else if best.as_ref().is_some_and(|best| burden(&zone) == burden(best)) {
            best = Some(zone);
        }
    }
    best
}

/// The part of a zone that the defender need never leave: what holds the attacker's placement of `start`, if the
/// defender may pick his own set-up. Returns it with that position.
pub(super) fn core(siege: &Siege, zone: &[Stand], start: Spot) -> Option<(Vec<Stand>, Spot)> {
    let whole = Hold::new(siege, zone);
    let start = Spot {
        turn: ATTACKER,
        ..start
    };
    let mut search = Search {
        siege,
        start,
        rng: Rng::with_seed(0),
        end: usize::MAX,
    };
    let lasts = |hold: &Hold| {
        let mut posts = (0..hold.posts.len())
            .filter(|&post| hold.holds_at(post, start))
            .peekable();
        let lasting = posts.peek().map(|_| hold.lasting())?;
        let posts = posts.filter(|&post| hold.part(&lasting, post)[start.row] & start.lane != 0);
        posts.max_by_key(|&post| hold.posts[post].strength)
    };
    // Which set-ups last is asked once: dropping others only takes checks away from the defender.
    let lasting = whole.lasting();
    let homes: Vec<_> = (0..zone.len())
        .filter(|&post| whole.part(&lasting, post)[start.row] & start.lane != 0)
        .collect();
    let core = search.prune(whole, |hold| homes.iter().any(|&post| hold.holds_at(post, start)));
    let home = lasts(&core)?;
    Some((
        core.zone(),
        Spot {
            stand: core.posts[home].stand,
            ..start
        },
    ))
}
