//! Which set-ups would help a zone that does not yet hold a position.
//!
//! Each position that the attacker can force, and that has no safe move inside the zone, votes for the set-ups that its
//! safe moves reach.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::attack::{ATTACKER, DEFENDER};
use super::graph::{DefenderSquares, Entry, Node, SetUpGraph};
use super::proof::{PositionSet, Proof};

/// The further votes of a position for its only safe move.
const ONLY_MOVE_VOTES: u32 = 4;

pub(super) type Votes = FxHashMap<DefenderSquares, f64>;

/// The positions of one row in which the defender has no safe move inside the zone.
struct StuckRow {
    row: usize,
    lanes: u64,
}

pub(super) fn votes(proof: &Proof, start: Node) -> Votes {
    let reached = proof.reachable(start, &drawn_but_not_held(proof));
    let mut votes = Votes::default();
    let mut has_safe_move = vec![0; proof.rows()];
    for (setup, entry) in proof.entries.iter().enumerate() {
        proof.defender_moves_into(setup, |to| &proof.entries[to].safe, &mut has_safe_move);

        let mut stuck = Vec::new();
        for (row, reached) in proof.part(&reached[DEFENDER], setup).iter().enumerate() {
            let lanes = reached & !has_safe_move[row];
            if lanes != 0 {
                stuck.push(StuckRow { row, lanes });
            }
        }
        if !stuck.is_empty() {
            add_votes(&mut votes, proof.graph, entry, &stuck);
        }
    }
    votes
}

fn drawn_but_not_held(proof: &Proof) -> PositionSet {
    let mut failing = PositionSet::default();
    for (setup, entry) in proof.entries.iter().enumerate() {
        for (turn, drawn) in [(ATTACKER, &entry.safe[..]), (DEFENDER, proof.graph.waiting(entry))] {
            let held = proof.part(&proof.held[turn], setup);
            failing[turn].extend(drawn.iter().zip(held).map(|(drawn, held)| drawn & !held));
        }
    }
    failing
}

/// A move that might help, and its votes so far.
struct Candidate {
    entry: Rc<Entry>,
    crossed: u64,
    /// In the row at hand.
    saved_lanes: u64,
    votes: u32,
}

/// Adds the votes of the positions of one set-up.
fn add_votes(votes: &mut Votes, graph: &SetUpGraph, entry: &Entry, stuck: &[StuckRow]) {
    let mut candidates = Vec::new();
    for mv in graph.moves(entry) {
        candidates.push(Candidate {
            entry: graph.entry(&mv.to),
            crossed: mv.crossed,
            saved_lanes: 0,
            votes: 0,
        });
    }

    for &StuckRow { row, lanes } in stuck {
        let attackers = &graph.attack.rows[row];
        let mut saved_once = 0;
        let mut saved_twice = 0;
        for candidate in &mut candidates {
            candidate.saved_lanes = lanes & candidate.entry.safe[row] & attackers.open_lanes(candidate.crossed);
            saved_twice |= saved_once & candidate.saved_lanes;
            saved_once |= candidate.saved_lanes;
        }
        for candidate in &mut candidates {
            let saved_by_it_alone = candidate.saved_lanes & !saved_twice;
            candidate.votes += candidate.saved_lanes.count_ones() + ONLY_MOVE_VOTES * saved_by_it_alone.count_ones();
        }
    }
    graph.spend(candidates.len() * (30 + 4 * stuck.len()));

    for candidate in candidates.iter().filter(|candidate| candidate.votes > 0) {
        *votes.entry(candidate.entry.setup).or_default() += f64::from(candidate.votes);
    }
}
