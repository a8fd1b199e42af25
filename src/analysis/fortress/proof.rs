//! What a zone holds: a greatest fixed point over its set-ups and the attacker's placements.
//!
//! From a safe position every move of the attacker leaves the defender safe. So only the defender can fail: where play
//! goes on, and no move within the zone leads to a position that is held.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use shakmaty::ByColor;

use super::attack::{ATTACKER, DEFENDER, Direction};
use super::graph::{DefenderSquares, Entry, Node, SetUpGraph};
use crate::chess::attacks::bit;

/// By side to move, then set-up after set-up, the lanes of each row.
pub(super) type PositionSet = ByColor<Vec<u64>>;

/// A move from one set-up of the zone to another.
#[derive(Clone, Copy)]
struct Link {
    to: usize,
    /// The squares that it passes over.
    crossed: u64,
}

/// The set-ups that must be looked at again. They come up in turn, starting from the last one taken.
struct Worklist {
    is_pending: Vec<bool>,
    last: usize,
}

impl Worklist {
    fn new(is_pending: Vec<bool>) -> Worklist {
        Worklist { is_pending, last: 0 }
    }

    fn add_targets(&mut self, links: &[Link]) {
        for link in links {
            self.is_pending[link.to] = true;
        }
    }

    fn take(&mut self, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let mut in_turn = (self.last..self.is_pending.len()).chain(0..self.last);
        self.last = in_turn.find(|&setup| self.is_pending[setup] && is_wanted(setup))?;
        self.is_pending[self.last] = false;
        Some(self.last)
    }
}

/// A zone, and every position that it holds. Its set-ups go by their numbers in `entries`.
#[derive(Clone)]
pub(super) struct Proof<'a> {
    pub graph: &'a SetUpGraph<'a>,
    pub entries: Rc<[Rc<Entry>]>,
    links: Rc<[Vec<Link>]>,
    /// False for the set-ups that have been dropped.
    is_kept: Vec<bool>,
    /// With the defender to move, only of the positions in which play goes on.
    pub held: PositionSet,
}

impl<'a> Proof<'a> {
    pub fn new(graph: &'a SetUpGraph<'a>, zone: &[DefenderSquares]) -> Proof<'a> {
        let entries: Rc<[_]> = zone.iter().map(|setup| graph.entry(setup)).collect();
        let numbers: FxHashMap<_, _> = zone.iter().zip(0..).collect();
        graph.spend(300 * zone.len());

        let mut links = Vec::new();
        let mut held = PositionSet::default();
        for entry in entries.iter() {
            let mut within_the_zone = Vec::new();
            for mv in graph.moves(entry) {
                if let Some(&to) = numbers.get(&mv.to) {
                    let crossed = mv.crossed;
                    within_the_zone.push(Link { to, crossed });
                }
            }
            links.push(within_the_zone);
            held[ATTACKER].extend(&entry.safe);
            held[DEFENDER].extend(graph.waiting(entry));
        }

        let mut proof = Proof {
            graph,
            entries,
            links: links.into(),
            is_kept: vec![true; zone.len()],
            held,
        };
        proof.settle(Worklist::new(vec![true; zone.len()]), |_| true);
        proof
    }

    pub fn rows(&self) -> usize {
        self.graph.attack.rows.len()
    }

    /// The numbers of all set-ups, dropped ones included.
    pub fn numbers(&self) -> Range<usize> {
        0..self.entries.len()
    }

    /// Where a set has the rows of one set-up.
    fn span(&self, setup: usize) -> Range<usize> {
        setup * self.rows()..(setup + 1) * self.rows()
    }

    /// One set-up's part of a set.
    pub fn part<'s>(&self, set: &'s [u64], setup: usize) -> &'s [u64] {
        &set[self.span(setup)]
    }

    /// The set-ups that are kept.
    pub fn zone(&self) -> Vec<DefenderSquares> {
        let kept = self.numbers().filter(|&setup| self.is_kept[setup]);
        kept.map(|setup| self.entries[setup].setup).collect()
    }

    pub fn number_of(&self, setup: &DefenderSquares) -> Option<usize> {
        self.entries.iter().position(|entry| entry.setup == *setup)
    }

    pub fn holds(&self, node: Node) -> bool {
        let setup = self.number_of(&node.setup);
        setup.is_some_and(|setup| self.holds_with(setup, node))
    }

    /// The same with the defender's men as the set-up of this number has them.
    pub fn holds_with(&self, setup: usize, node: Node) -> bool {
        node.attackers.is_in(self.part(&self.held[node.turn], setup))
    }

    /// Writes to `lanes` the positions of a set-up from which the defender can move into `target`.
    pub fn defender_moves_into<'t>(&self, setup: usize, target: impl Fn(usize) -> &'t [u64], lanes: &mut [u64]) {
        lanes.fill(0);
        for link in &self.links[setup] {
            for ((lanes, target), row) in lanes.iter_mut().zip(target(link.to)).zip(&self.graph.attack.rows) {
                *lanes |= target & row.open_lanes(link.crossed);
            }
        }
        self.graph.spend((1 + self.links[setup].len()) * (10 + self.rows()));
    }

    /// Writes to `into` what one move of the attacker makes of some positions of a set-up.
    fn attacker_moves(&self, setup: usize, from: &[u64], into: &mut [u64], direction: Direction) {
        into.fill(0);
        let defenders = self.entries[setup].occupied;
        let work = self.graph.attack.add_moves(defenders, from, into, direction);
        self.graph.spend(work);
    }

    /// Gives up what can no longer be held, beginning with the `pending` set-ups. Stops once `goal` is not met.
    fn settle(&mut self, mut pending: Worklist, goal: impl Fn(&Proof) -> bool) -> bool {
        let mut answered = vec![0; self.rows()];
        let mut unanswered = vec![0; self.rows()];
        let mut broken = vec![0; self.rows()];
        while let Some(setup) = pending.take(|setup| self.is_kept[setup]) {
            let span = self.span(setup);

            // The defender, to move, fails where no move leads to a held position.
            self.defender_moves_into(setup, |to| self.part(&self.held[ATTACKER], to), &mut answered);
            let held = &mut self.held[DEFENDER][span.clone()];
            for ((held, answered), unanswered) in held.iter_mut().zip(&answered).zip(&mut unanswered) {
                *unanswered = *held & !answered;
                *held &= answered;
            }

            // The attacker breaks the zone wherever he can move to such a position.
            self.attacker_moves(setup, &unanswered, &mut broken, Direction::Backwards);
            let mut changed = 0;
            for (held, broken) in self.held[ATTACKER][span].iter_mut().zip(&broken) {
                changed |= *held & broken;
                *held &= !broken;
            }

            if !goal(self) {
                return false;
            }
            if changed != 0 {
                pending.add_targets(&self.links[setup]);
            }
        }
        goal(self)
    }

    /// Drops some set-ups, unless the zone would then no longer meet `goal`.
    pub fn try_without(&mut self, setups: &[usize], goal: impl Fn(&Proof) -> bool) {
        let mut smaller = self.clone();
        self.graph.spend(self.rows() * self.entries.len() / 2);

        let mut pending = Worklist::new(vec![false; self.entries.len()]);
        for &setup in setups {
            smaller.is_kept[setup] = false;
            smaller.held[ATTACKER][self.span(setup)].fill(0);
            smaller.held[DEFENDER][self.span(setup)].fill(0);
            pending.add_targets(&self.links[setup]);
        }
        if smaller.settle(pending, goal) {
            *self = smaller;
        }
    }

    /// The positions that play reaches from `start`, which is in the zone, while it stays within `allowed`.
    pub fn reachable(&self, start: Node, allowed: &PositionSet) -> PositionSet {
        let first = self.number_of(&start.setup).expect("the start is in the zone");
        let mut reached = ByColor::new_with(|_| vec![0; self.rows() * self.entries.len()]);
        reached[start.turn][self.span(first)][start.attackers.row] = bit(start.attackers.king);
        let mut pending = Worklist::new(vec![false; self.entries.len()]);
        pending.is_pending[first] = true;
        pending.add_targets(&self.links[first]);

        // The positions from which the attacker's moves have been made already.
        let mut expanded = vec![0; self.rows() * self.entries.len()];
        let mut fresh = vec![0; self.rows()];
        let mut after = vec![0; self.rows()];
        while let Some(setup) = pending.take(|_| true) {
            // The defender's moves can be taken back, so those that come from a set are those that lead into it.
            self.defender_moves_into(setup, |other| self.part(&reached[DEFENDER], other), &mut fresh);
            for (at, fresh) in self.span(setup).zip(&mut fresh) {
                reached[ATTACKER][at] |= *fresh & allowed[ATTACKER][at];
                *fresh = reached[ATTACKER][at] & !expanded[at];
                expanded[at] = reached[ATTACKER][at];
            }

            self.attacker_moves(setup, &fresh, &mut after, Direction::Forwards);
            let mut changed = 0;
            for (at, after) in self.span(setup).zip(&after) {
                changed |= after & allowed[DEFENDER][at] & !reached[DEFENDER][at];
                reached[DEFENDER][at] |= after & allowed[DEFENDER][at];
            }
            if changed != 0 {
                pending.add_targets(&self.links[setup]);
            }
        }
        reached
    }

    /// With the attacker to move: the held positions from which he can manoeuvre for ever, and is never checked.
    pub fn lasting(&self) -> Vec<u64> {
        let held = &self.held[ATTACKER];

        // The other held positions. They grow from those in which he is in check.
        let mut brief = held.clone();
        for (entry, brief) in self.entries.iter().zip(brief.chunks_mut(self.rows())) {
            for (row, brief) in self.graph.attack.rows.iter().zip(brief) {
                *brief &= self.graph.checked_lanes(entry, row);
            }
        }

        let mut quiet = vec![0; self.rows()];
        let mut plays_on = vec![0; self.rows()];
        loop {
            let mut changed = 0;
            for setup in self.numbers().filter(|&setup| self.is_kept[setup]) {
                // The attacker plays on if he can move to where the defender has no move into `brief`.
                self.defender_moves_into(setup, |to| self.part(&brief, to), &mut quiet);
                for (lanes, held) in quiet.iter_mut().zip(self.part(&self.held[DEFENDER], setup)) {
                    *lanes = held & !*lanes;
                }
                self.attacker_moves(setup, &quiet, &mut plays_on, Direction::Backwards);
                for (at, plays_on) in self.span(setup).zip(&plays_on) {
                    changed |= held[at] & !plays_on & !brief[at];
                    brief[at] |= held[at] & !plays_on;
                }
            }
            if changed == 0 {
                return held.iter().zip(&brief).map(|(held, brief)| held & !brief).collect();
            }
        }
    }

    /// Those of them that play reaches from `start`. A zone without one is no fortress for it.
    pub fn lasting_from(&self, start: Node) -> Vec<u64> {
        let reached = self.reachable(start, &self.held);
        let mut lasting = self.lasting();
        for (lasting, reached) in lasting.iter_mut().zip(&reached[ATTACKER]) {
            *lasting &= reached;
        }
        lasting
    }

    /// Whether every legal move within the zone leads from a held position to a held one.
    pub fn is_forgiving(&self) -> bool {
        for setup in self.numbers() {
            let before = self.part(&self.held[DEFENDER], setup);
            for link in &self.links[setup] {
                let after = self.part(&self.held[ATTACKER], link.to);
                for (at, row) in self.graph.attack.rows.iter().enumerate() {
                    let not_held = before[at] & row.open_lanes(link.crossed) & !after[at];
                    if not_held != 0 && not_held & self.graph.legal_lanes(&self.entries[link.to], row) != 0 {
                        return false;
                    }
                }
            }
        }
        true
    }
}
