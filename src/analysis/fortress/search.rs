//! Looks for a small zone that holds a position: grows one by votes, prunes it, and tries again with another bias.

use std::cmp::Reverse;

use fastrand::Rng;
use rustc_hash::FxHashSet;
use shakmaty::{Bitboard, Square};

use super::attack::ATTACKER;
use super::graph::{DefenderSquares, KING, Node, SetUpGraph};
use super::proof::Proof;
use super::setup::MAX_SET_UP_MEN;
use super::votes::votes;

/// A small zone has at most so many set-ups, and at most so many squares for any one man.
pub(super) const SMALL: usize = 64;
const MOST_SQUARES: usize = 12;
/// The most rows, over all its set-ups, of a zone that is made by flooding.
const FLOODED_ROWS: usize = 1 << 16;

/// When a search gives up.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// As `SetUpGraph::work` counts it.
    pub work: usize,
    /// A zone is given up once it has grown to so many set-ups.
    pub widest: usize,
    /// Tries in a row that may find nothing better.
    pub patience: usize,
}

/// The squares that each man takes somewhere in the zone.
fn squares_used(zone: &[DefenderSquares]) -> [Bitboard; MAX_SET_UP_MEN] {
    std::array::from_fn(|man| zone.iter().map(|setup| setup[man]).collect())
}

/// Whether a player could keep the zone in mind.
pub(super) fn is_small(zone: &[DefenderSquares]) -> bool {
    zone.len() <= SMALL && squares_used(zone).iter().all(|squares| squares.count() <= MOST_SQUARES)
}

/// How much a zone gives a player to remember. Less is better, field by field.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Complexity {
    is_large: bool,
    setups: usize,
    squares: usize,
}

impl Complexity {
    pub fn of(zone: &[DefenderSquares]) -> Complexity {
        Complexity {
            is_large: !is_small(zone),
            setups: zone.len(),
            squares: squares_used(zone).iter().map(|squares| squares.count()).sum(),
        }
    }
}

/// What one try prefers, beside votes.
struct Bias {
    /// The factors for a king, and for a piece, on a square that the zone does not use yet.
    new_king_square: f64,
    new_piece_square: f64,
    /// The power of a set-up's strength.
    strength_power: i32,
    /// The most of its weight that a set-up loses by chance.
    noise: f64,
}

impl Bias {
    fn random(rng: &mut Rng) -> Bias {
        let mut one_of = |values: [f64; 4]| values[rng.usize(..4)];
        Bias {
            new_king_square: one_of([1.0, 0.5, 0.2, 0.05]),
            new_piece_square: one_of([1.0, 0.5, 0.2, 0.05]),
            strength_power: one_of([0.0, 1.0, 3.0, 8.0]) as i32,
            noise: one_of([0.1, 0.3, 0.6, 1.0]),
        }
    }

    /// The factor for those squares of `setup` that are not `used` yet.
    fn for_new_squares(&self, setup: &DefenderSquares, used: &[Bitboard]) -> f64 {
        let mut factor = 1.0;
        for (man, &square) in setup.iter().enumerate() {
            if !used[man].contains(square) {
                factor *= if man == KING {
                    self.new_king_square
                } else {
                    self.new_piece_square
                };
            }
        }
        factor
    }
}

/// Where one try starts from.
struct Attempt {
    zone: Vec<DefenderSquares>,
    /// Set-ups to do without, if possible.
    shunned: Vec<DefenderSquares>,
    /// The size at which it is given up.
    widest: usize,
}

struct Search<'a> {
    graph: &'a SetUpGraph<'a>,
    start: Node,
    rng: Rng,
    /// The graph's work at which the search ends.
    end: usize,
}

impl<'a> Search<'a> {
    fn next_attempt(&mut self, best: Option<&[DefenderSquares]>, tries_in_vain: usize) -> Attempt {
        let widest = match best {
            // Most fortresses are tiny, and narrow tries are cheap.
            None => 8 << (tries_in_vain / 3).min(6),
            Some(best) if self.rng.u8(..3) > 0 => return self.perturbed(best),
            Some(best) => self.rng.usize(6..=2 * best.len() + 4),
        };
        Attempt {
            zone: vec![self.start.setup],
            shunned: Vec::new(),
            widest,
        }
    }

    /// Starts from a zone without a few of its set-ups: either a man gives up a square, or some go at random.
    fn perturbed(&mut self, zone: &[DefenderSquares]) -> Attempt {
        let man = self.rng.usize(..self.graph.defenders.len());
        let victim = zone[self.rng.usize(..zone.len())];
        let gives_up_a_square = self.rng.bool();

        let (kept, shunned) = zone.iter().partition(|&&setup| {
            if setup == self.start.setup {
                true
            } else if gives_up_a_square {
                setup[man] != victim[man]
            } else {
                setup != victim && self.rng.usize(..8) != 0
            }
        });
        Attempt {
            zone: kept,
            shunned,
            widest: 2 * zone.len() + 4,
        }
    }

    /// A zone that holds the start, however needlessly large.
    fn any_zone(&mut self, mut attempt: Attempt, effort: Effort) -> Option<Proof<'a>> {
        // Votes scatter where a piece has many good squares. Then all of them are a better start.
        let may_flood = attempt.widest > 16 && effort.widest > SMALL && attempt.zone.len() == 1;
        if may_flood
            && self.rng.bool()
            && let Some(flooded) = (1..=3).find_map(|radius| self.flood(radius))
        {
            return Some(flooded);
        }
        attempt.widest = attempt.widest.min(effort.widest);
        self.grow(attempt)
    }

    /// Adds the set-ups with most votes until the start is held.
    fn grow(&mut self, attempt: Attempt) -> Option<Proof<'a>> {
        let bias = Bias::random(&mut self.rng);
        let mut zone = attempt.zone;
        loop {
            let proof = Proof::new(self.graph, &zone);
            if proof.holds(self.start) {
                return Some(proof);
            }
            if zone.len() >= attempt.widest || self.graph.work() > self.end {
                return None;
            }

            let mut candidates = Vec::from_iter(votes(&proof, self.start));
            if candidates.is_empty() {
                return None;
            }
            candidates.sort_by_key(|&(setup, _)| setup);
            let used = squares_used(&zone);
            for (setup, weight) in &mut candidates {
                let strength = f64::from(self.graph.entry(setup).strength).powi(bias.strength_power);
                let luck = 1.0 - bias.noise * self.rng.f64();
                let welcome = if attempt.shunned.contains(setup) { 0.001 } else { 1.0 };
                *weight *= bias.for_new_squares(setup, &used) * strength * luck * welcome;
            }
            candidates.sort_by(|(_, a), (_, b)| b.total_cmp(a));
            candidates.truncate(1 + zone.len() / 8);
            zone.extend(candidates.into_iter().map(|(setup, _)| setup));
        }
    }

    /// Every set-up with the king within `radius` of his square, if they are few enough and hold the start.
    fn flood(&self, radius: u32) -> Option<Proof<'a>> {
        let centre = self.start.setup[KING];
        let most = FLOODED_ROWS / self.graph.attack.rows.len();
        let mut zone = vec![self.start.setup];
        let mut seen = FxHashSet::from_iter([self.start.setup]);
        let mut expanded = 0;
        while expanded < zone.len() {
            let entry = self.graph.entry(&zone[expanded]);
            for mv in self.graph.moves(&entry) {
                if mv.to[KING].distance(centre) <= radius && seen.insert(mv.to) {
                    zone.push(mv.to);
                }
            }
            expanded += 1;
            if expanded > most {
                return None;
            }
        }
        let proof = Proof::new(self.graph, &zone);
        proof.holds(self.start).then_some(proof)
    }

    /// The goal of still holding the start, for `proof` and what is left of it.
    fn holds_the_start(&self, proof: &Proof) -> impl Fn(&Proof) -> bool + use<> {
        let start = self.start;
        let setup = proof.number_of(&start.setup).expect("the start is in the zone");
        move |proof| proof.holds_with(setup, start)
    }

    /// Takes from each man the squares that the start is held without: those farthest from the start's king first.
    fn drop_squares(&mut self, mut proof: Proof<'a>) -> Proof<'a> {
        let home = self.start.setup;
        let used = squares_used(&proof.zone());
        let mut candidates: Vec<(usize, Square)> = Vec::new();
        for man in 0..self.graph.defenders.len() {
            for square in used[man].without(home[man]) {
                candidates.push((man, square));
            }
        }
        let noise = self.rng.u32(1..12);
        candidates.sort_by_cached_key(|&(man, square)| {
            let kings_first = if man == KING { 4 } else { 0 };
            Reverse(2 * square.distance(home[KING]) + kings_first + self.rng.u32(..noise))
        });

        let goal = self.holds_the_start(&proof);
        for (man, square) in candidates {
            let uses_it = |&setup: &usize| proof.entries[setup].setup[man] == square;
            let setups: Vec<_> = proof.numbers().filter(uses_it).collect();
            proof.try_without(&setups, &goal);
        }
        Proof::new(self.graph, &proof.zone())
    }
}

/// Drops each set-up that `goal` is met without: the weakest first, the latest first, or at random.
fn drop_setups(proof: &mut Proof, rng: &mut Rng, goal: impl Fn(&Proof) -> bool) {
    let mut order = Vec::from_iter(proof.numbers());
    rng.shuffle(&mut order);
    match rng.u8(..3) {
        0 => order.sort_by_key(|&setup| proof.entries[setup].strength),
        1 => order.sort_by_key(|&setup| Reverse(setup)),
        _ => {}
    }
    for setup in order {
        proof.try_without(&[setup], &goal);
    }
}

/// The smallest zone found that holds `start` and has its set-up. `known` is one to improve on.
pub(super) fn smallest(
    graph: &SetUpGraph,
    start: Node,
    known: Option<&[DefenderSquares]>,
    effort: Effort,
    seed: u64,
) -> Option<Vec<DefenderSquares>> {
    let mut search = Search {
        graph,
        start,
        rng: Rng::with_seed(seed),
        end: graph.work() + effort.work,
    };
    let mut best = known.map(Vec::from);
    let mut tries_in_vain = 0;
    while graph.work() < search.end && tries_in_vain < effort.patience {
        // It takes two set-ups to shuffle.
        if best.as_ref().is_some_and(|best| best.len() <= 2) {
            break;
        }
        tries_in_vain += 1;

        let attempt = search.next_attempt(best.as_deref(), tries_in_vain);
        let Some(mut proof) = search.any_zone(attempt, effort) else {
            continue;
        };
        if proof.entries.len() > SMALL || search.rng.bool() {
            proof = search.drop_squares(proof);
        }
        let goal = search.holds_the_start(&proof);
        drop_setups(&mut proof, &mut search.rng, goal);

        let zone = proof.zone();
        let complexity = Complexity::of(&zone);
        let to_beat = best.as_deref().map(Complexity::of);
        if to_beat.as_ref().is_none_or(|to_beat| complexity < *to_beat) {
            best = Some(zone);
            tries_in_vain = 0;
        } else if to_beat == Some(complexity) {
            // An equal zone gives the next tries another start.
            best = Some(zone);
        }
    }
    best
}

/// The part of a zone that the defender need never leave.
pub(super) struct Core {
    pub zone: Vec<DefenderSquares>,
    /// A position in which it lasts, with the attacker to move.
    pub home: Node,
}

impl Core {
    /// What holds the attacker's placement of `start`, if the defender may pick his own set-up.
    pub fn of(graph: &SetUpGraph, zone: &[DefenderSquares], start: Node) -> Option<Core> {
        let start = Node {
            turn: ATTACKER,
            ..start
        };
        let mut proof = Proof::new(graph, zone);

        // Which set-ups last is asked once: dropping others only takes checks away from the defender.
        let homes = lasting_setups(&proof, start);
        let has_a_home = |proof: &Proof| homes.iter().any(|&home| proof.holds_with(home, start));
        drop_setups(&mut proof, &mut Rng::with_seed(0), has_a_home);
        if !proof.numbers().any(|setup| proof.holds_with(setup, start)) {
            return None;
        }

        let homes = lasting_setups(&proof, start).into_iter();
        let strongest = homes.max_by_key(|&home| proof.entries[home].strength)?;
        Some(Core {
            zone: proof.zone(),
            home: Node {
                setup: proof.entries[strongest].setup,
                ..start
            },
        })
    }
}

/// The set-ups against which the attacker can play on for ever from his placement of `start`.
fn lasting_setups(proof: &Proof, start: Node) -> Vec<usize> {
    let lasting = proof.lasting();
    let lasts = |&setup: &usize| start.attackers.is_in(proof.part(&lasting, setup));
    proof.numbers().filter(lasts).collect()
}
