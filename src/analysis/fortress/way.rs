//! A line of play that leads into a fortress.

use std::collections::VecDeque;

use shakmaty::{Chess, Move, Position};

use super::proof::Proof;
use super::proved::Fortress;
use crate::chess::rules::after;

/// The longest way into a fortress that is looked for, in moves.
const LONGEST_WAY: usize = 15;

/// A line in which the attacker comes nearer, and the defender takes the shortest safe way into `goal`.
/// All of it is held by `wider`, which has the goal's set-ups too.
pub(super) fn way_into(goal: &Fortress, wider: &Proof, start: &Chess) -> Option<Vec<Move>> {
    let attacker = goal.attacker();
    let distances = distances_to(goal, wider);
    let moves_from_the_goal = |position: &Chess| {
        let node = wider.graph.node(&goal.viewpoint.position_for_search(position))?;
        let setup = wider.number_of(&node.setup)?;
        distances[setup].filter(|_| wider.holds_with(setup, node))
    };

    let mut position = start.clone();
    let mut way = Vec::new();
    let mut seen = Vec::new();
    while way.len() < 2 * LONGEST_WAY && !(position.turn() == attacker && goal.holds(&position)) {
        let mut candidates = Vec::new();
        for mv in position.legal_moves() {
            let next = after(&position, mv);
            if mv.is_capture() || mv.is_promotion() || seen.contains(&next) {
                continue;
            }
            let Some(moves_left) = moves_from_the_goal(&next) else {
                continue;
            };
            let cost = if position.turn() == attacker {
                (next.is_check(), distance_between_kings(&next))
            } else {
                (!goal.holds(&next), moves_left)
            };
            candidates.push((mv, cost));
        }

        let (mv, _) = candidates.into_iter().min_by_key(|&(_, cost)| cost)?;
        position.play_unchecked(mv);
        seen.push(position.clone());
        way.push(mv);
    }
    goal.holds(&position).then_some(way)
}

/// For each set-up of `wider`, the fewest moves within it to a set-up of `goal`.
fn distances_to(goal: &Fortress, wider: &Proof) -> Vec<Option<u32>> {
    let mut distances = vec![None; wider.entries.len()];
    let mut queue = VecDeque::new();
    for (setup, entry) in wider.entries.iter().enumerate() {
        if goal.setups.contains(&entry.setup) {
            distances[setup] = Some(0);
            queue.push_back((setup, 0));
        }
    }
    while let Some((setup, distance)) = queue.pop_front() {
        for mv in wider.graph.moves(&wider.entries[setup]) {
            if let Some(other) = wider.number_of(&mv.to)
                && distances[other].is_none()
            {
                distances[other] = Some(distance + 1);
                queue.push_back((other, distance + 1));
            }
        }
    }
    distances
}

fn distance_between_kings(position: &Chess) -> u32 {
    let king_of = |side| position.board().king_of(side).expect("both kings are on the board");
    king_of(position.turn()).distance(king_of(!position.turn()))
}
