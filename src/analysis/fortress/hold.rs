//! What a zone holds: a greatest fixed point over its set-ups and the attacker's placements.
//!
//! From a safe position every move of the attacker leaves the defender safe. So only the defender can fail: where play
//! goes on, and no move within the zone leads to a position that is held.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shakmaty::{ByColor, Color};

use super::attack::Direction;
use super::siege::{Post, Siege, Spot, Stand, open};

pub(super) const ATTACKER: Color = Color::Black;
pub(super) const DEFENDER: Color = Color::White;

/// By side to move, then set-up after set-up, the lanes of each row.
pub(super) type Sets = ByColor<Vec<u64>>;

#[derive(Clone)]
pub(super) struct Hold<'a> {
    pub siege: &'a Siege<'a>,
    pub posts: Rc<[Rc<Post>]>,
    /// By set-up: the others that one move reaches, each with the squares that the move crosses.
    links: Rc<[Vec<(usize, u64)>]>,
    /// The set-ups that have not been dropped.
    pub kept: Vec<bool>,
    /// With the defender to move, only of the positions in which play goes on.
    pub held: Sets,
}

impl<'a> Hold<'a> {
    pub fn new(siege: &'a Siege<'a>, zone: &[Stand]) -> Hold<'a> {
        let posts: Rc<[_]> = zone.iter().map(|stand| siege.post(stand)).collect();
        let numbers: FxHashMap<_, _> = zone.iter().zip(0..).collect();
        let within = |(stand, crossed): &(Stand, u64)| Some((*numbers.get(stand)?, *crossed));
        let links = posts
            .iter()
            .map(|post| siege.moves(post).iter().filter_map(within).collect())
            .collect();
        siege.spend(300 * zone.len());
        let mut held = Sets::default();
        let kept = vec![true; zone.len()];
        for post in posts.iter() {
            held[ATTACKER].extend(&post.safe);
            held[DEFENDER].extend(siege.waiting(post));
        }
        let mut hold = Hold {
            siege,
            posts,
            links,
            kept,
            held,
        };
        hold.settle(vec![true; zone.len()], |_| true);
        hold
    }

    pub fn rows(&self) -> usize {
        self.siege.attack.rows.len()
    }

    /// One set-up's part of a set.
    pub fn part<'s>(&self, set: &'s [u64], post: usize) -> &'s [u64] {
        &set[post * self.rows()..][..self.rows()]
    }

    pub fn zone(&self) -> Vec<Stand> {
        self.posts
            .iter()
            .zip(&self.kept)
            .filter(|(_, kept)| **kept)
            .map(|(post, _)| post.stand)
            .collect()
    }

    pub fn number_of(&self, stand: &Stand) -> Option<usize> {
        self.posts.iter().position(|post| post.stand == *stand)
    }

    pub fn holds(&self, spot: Spot) -> bool {
        self.number_of(&spot.stand)
            .is_some_and(|post| self.holds_at(post, spot))
    }

    /// The same with the defender's men as the set-up of this number has them.
    pub fn holds_at(&self, post: usize, spot: Spot) -> bool {
        self.held[spot.turn][post * self.rows() + spot.row] & spot.lane != 0
    }

    /// Writes to `lanes` the positions of a set-up from which the defender can move into `target`.
    pub fn moves_into<'t>(&self, post: usize, target: impl Fn(usize) -> &'t [u64], lanes: &mut [u64]) {
        lanes.fill(0);
        for &(other, crossed) in &self.links[post] {
            for ((lanes, target), row) in lanes.iter_mut().zip(target(other)).zip(&self.siege.attack.rows) {
                *lanes |= target & open(row, crossed);
            }
        }
        self.siege.spend((1 + self.links[post].len()) * (10 + self.rows()));
    }

    /// Writes to `into` what one move of the attacker makes of some positions of a set-up.
    fn spread(&self, post: usize, from: &[u64], into: &mut [u64], direction: Direction) {
        into.fill(0);
        self.siege.spend(
            self.siege
                .attack
                .spread(self.posts[post].occupied, from, into, direction),
        );
    }

    /// Gives up what can no longer be held, beginning with the `dirty` set-ups. Stops once `goal` is not met.
    fn settle(&mut self, mut dirty: Vec<bool>, goal: impl Fn(&Hold) -> bool) -> bool {
        let rows = self.rows();
        let mut next = 0;
        let mut fallen = vec![0; rows];
        let mut broken = vec![0; rows];
        while let Some(post) = (next..dirty.len())
            .chain(0..next)
            .find(|&post| dirty[post] && self.kept[post])
        {
            (dirty[post], next) = (false, post);
            self.moves_into(post, |other| self.part(&self.held[ATTACKER], other), &mut fallen);
            for (lanes, held) in fallen.iter_mut().zip(&mut self.held[DEFENDER][post * rows..]) {
                (*lanes, *held) = (*held & !*lanes, *held & *lanes);
            }
            self.spread(post, &fallen, &mut broken, Direction::Backwards);
            let mut changed = 0;
            for (broken, held) in broken.iter().zip(&mut self.held[ATTACKER][post * rows..]) {
                changed |= *held & broken;
                *held &= !broken;
            }
            if !goal(self) {
                return false;
            } else if changed != 0 {
                self.links[post].iter().for_each(|&(other, _)| dirty[other] = true);
            }
        }
        goal(self)
    }

    /// The same zone without some set-ups, if it still meets `goal`.
    pub fn without(&self, posts: &[usize], goal: impl Fn(&Hold) -> bool) -> Option<Hold<'a>> {
        let mut hold = self.clone();
        let mut dirty = vec![false; self.posts.len()];
        let rows = self.rows();
        self.siege.spend(rows * self.posts.len() / 2);
        for &post in posts {
            hold.kept[post] = false;
            hold.held.iter_mut().for_each(|set| set[post * rows..][..rows].fill(0));
            self.links[post].iter().for_each(|&(other, _)| dirty[other] = true);
        }
        hold.settle(dirty, goal).then_some(hold)
    }

    /// The positions that play reaches from `start`, which is in the zone, while it stays within `allowed`.
    pub fn reach(&self, start: Spot, allowed: &Sets) -> Sets {
        let rows = self.rows();
        let first = self.number_of(&start.stand).expect("the start is in the zone");
        let mut reached = ByColor::new_with(|_| vec![0; rows * self.posts.len()]);
        reached[start.turn][first * rows + start.row] = start.lane;
        let mut dirty = vec![false; self.posts.len()];
        let mut next = 0;
        let mut fresh = vec![0; rows];
        let mut after = vec![0; rows];
        let mut spread_from = vec![0; reached.white.len()];
        dirty[first] = true;
        self.links[first].iter().for_each(|&(other, _)| dirty[other] = true);
        while let Some(post) = (next..dirty.len()).chain(0..next).find(|&post| dirty[post]) {
            (dirty[post], next) = (false, post);
            // The defender's moves can be taken back, so those that come from a set are those that lead into it.
            self.moves_into(post, |other| self.part(&reached[DEFENDER], other), &mut fresh);
            for (at, fresh) in (post * rows..).zip(&mut fresh) {
                reached[ATTACKER][at] |= *fresh & allowed[ATTACKER][at];
                *fresh = reached[ATTACKER][at] & !spread_from[at];
                spread_from[at] = reached[ATTACKER][at];
            }
            self.spread(post, &fresh, &mut after, Direction::Forwards);
            let mut changed = 0;
            for (at, after) in (post * rows..).zip(&after) {
                changed |= after & allowed[DEFENDER][at] & !reached[DEFENDER][at];
                reached[DEFENDER][at] |= after & allowed[DEFENDER][at];
            }
            if changed != 0 {
                self.links[post].iter().for_each(|&(other, _)| dirty[other] = true);
            }
        }
        reached
    }

    /// With the attacker to move: the held positions from which he can manoeuvre for ever, and is never checked.
    pub fn lasting(&self) -> Vec<u64> {
        let rows = self.rows();
        let attack = self.siege.attack;
        // The held positions that are not such ones.
        let checks = self
            .posts
            .iter()
            .flat_map(|post| attack.rows.iter().map(|row| self.siege.checked(post, row)));
        let mut brief: Vec<_> = checks
            .zip(&self.held[ATTACKER])
            .map(|(checked, held)| checked & held)
            .collect();
        let mut quiet = vec![0; rows];
        let mut before = vec![0; rows];
        let mut changed = !0;
        while std::mem::take(&mut changed) != 0 {
            for post in (0..self.posts.len()).filter(|&post| self.kept[post]) {
                self.moves_into(post, |other| self.part(&brief, other), &mut quiet);
                let held = self.part(&self.held[DEFENDER], post);
                quiet
                    .iter_mut()
                    .zip(held)
                    .for_each(|(lanes, held)| *lanes = held & !*lanes);
                self.spread(post, &quiet, &mut before, Direction::Backwards);
                for (at, before) in (post * rows..).zip(&before) {
                    changed |= self.held[ATTACKER][at] & !before & !brief[at];
                    brief[at] |= self.held[ATTACKER][at] & !before;
                }
            }
        }
        brief
            .iter()
            .zip(&self.held[ATTACKER])
            .map(|(brief, held)| held & !brief)
            .collect()
    }

    /// Those of them that play reaches from `start`. A zone without one is no fortress for it.
    pub fn lasting_from(&self, start: Spot) -> Vec<u64> {
        let reached = self.reach(start, &self.held);
        self.lasting()
            .iter()
            .zip(&reached[ATTACKER])
            .map(|(lasting, reached)| lasting & reached)
            .collect()
    }
}
