//! The least limit under which a position is won: Haworth's depth by the rule.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use shakmaty::{Chess, Color, Position};

use super::{Judge, Precision};
use crate::chess::material::Material;
use crate::chess::rules::{Limit, SEVENTY_FIVE_MOVES, Verdict};
use crate::engine::plan::{Needs, UNASKED_MEN};
use crate::error::{Error, Result, invalid};

/// Far more than any phase takes, and few enough that the limits tried stay small.
const MOST_MOVES: u32 = 500;
/// For more positions of an endgame than this, finding what all its positions need is the cheaper way.
const FEW: usize = 8;

/// The limits, in moves, between which a decided position's need lies.
struct Bounds<'a> {
    /// Its number among those that were asked about.
    at: usize,
    position: &'a Chess,
    winner: Color,
    least: u32,
    /// A limit under which it is known to be won.
    enough: Option<u32>,
    failures: u32,
}

impl Bounds<'_> {
    /// The limit that this position would try next: just above its floor at first, then by halves.
    fn wish(&self) -> u32 {
        match self.enough {
            Some(enough) => (self.least + enough) / 2,
            None => self.least + (4 << self.failures.min(6)) - 4,
        }
    }

    fn is_in_time(&self, plies: u32, moves: u32) -> bool {
        let verdict = if self.position.turn() == self.winner {
            Verdict::Win
        } else {
            Verdict::Loss
        };
        verdict.at_clock(plies, self.position.halfmoves(), Limit::moves(moves as u16)) == verdict
    }

    /// The least limit that lets a first phase of so many plies end in time.
    fn floor(&self, plies: u32) -> u32 {
        let in_time = self.position.halfmoves().saturating_add(plies).div_ceil(2).max(1);
        // Mate stands under any limit, and so does a win in one unless the 75-move rule has ended the game.
        [1, SEVENTY_FIVE_MOVES / 2 + 1]
            .into_iter()
            .find(|&moves| self.is_in_time(plies, moves))
            .map_or(in_time, |moves| moves.min(in_time))
    }

    /// Takes in the distance under a limit, if that allows the win from clock 0. No higher limit makes it longer.
    fn narrow(&mut self, moves: u32, distance: Option<u32>) {
        match distance {
            Some(plies) if self.is_in_time(plies, moves) => self.least = self.least.max(self.floor(plies)),
            _ if moves >= self.least => (self.least, self.failures) = (moves + 1, self.failures + 1),
            _ => {}
        }
        self.enough = self
            .enough
            .into_iter()
            .chain(distance.map(|plies| self.floor(plies).max(moves)))
            .min();
    }
}

type Answers = Vec<Result<Option<u32>>>;

/// Drops the positions that have their answer, or have failed.
fn settle(open: &mut Vec<Bounds>, answers: &mut Answers) {
    open.retain(|bounds| {
        if bounds.enough.is_some_and(|enough| enough <= bounds.least) && answers[bounds.at].is_ok() {
            answers[bounds.at] = Ok(bounds.enough);
        }
        matches!(answers[bounds.at], Ok(None))
    });
}

/// Reads the needs at clock 0. Another clock takes distances under some limits, for which single slices are traced.
fn look_up(needs: &Needs, mut open: Vec<Bounds>, answers: &mut Answers) -> Result<()> {
    let address = |bounds: &Bounds| needs.address(bounds.position, bounds.winner);
    open.par_iter_mut().try_for_each(|bounds| {
        let at_clock_zero = needs.at(address(bounds))?;
        bounds.least = bounds.least.max(at_clock_zero);
        bounds.enough = (bounds.position.halfmoves() == 0).then_some(at_clock_zero);
        Result::<()>::Ok(())
    })?;
    let key = |bounds: &Bounds| (address(bounds).place.slice, address(bounds).winner.is_white());
    loop {
        settle(&mut open, answers);
        if open.is_empty() {
            return Ok(());
        }
        open.sort_by_cached_key(key);
        let groups: Vec<_> = open.chunk_by_mut(|a, b| key(a) == key(b)).collect();
        let least_together = if needs.can_trace_several() { 1 } else { usize::MAX };
        groups
            .into_par_iter()
            .with_min_len(least_together)
            .try_for_each(|alike| {
                let moves = median(alike.iter().map(Bounds::wish)).expect("no group is empty");
                let distances = needs.distances(moves, &alike.iter().map(address).collect::<Vec<_>>())?;
                alike
                    .iter_mut()
                    .zip(distances)
                    .for_each(|(bounds, distance)| bounds.narrow(moves, distance));
                Result::<()>::Ok(())
            })?;
    }
}

impl Judge {
    /// For each position, the least limit in moves under which it is decided at its clock; `None` for a draw.
    ///
    /// What has to be solved for that is kept in the store.
    pub fn needs(&self, positions: &[Chess]) -> Vec<Result<Option<u32>>> {
        let source = self.source().unlimited();
        let mut by_endgame = BTreeMap::<_, Vec<_>>::new();
        let unlimited = Judge::new(source.clone()).each(positions, |prober, position| {
            prober.judgement(position, Precision::Verdict)
        });
        let mut answers = Answers::new();
        for (at, (position, judgement)) in positions.iter().zip(unlimited).enumerate() {
            let material = Material::of(position.board()).normalized();
            answers.push(judgement.and_then(|judgement| {
                if !judgement.has_distance {
                    source.check_unasked(material)?;
                }
                let winner = position.turn() ^ (judgement.verdict.loses_in_theory());
                let bounds = Bounds {
                    at,
                    position,
                    winner,
                    least: 0,
                    enough: None,
                    failures: 0,
                };
                let least = bounds.floor(judgement.plies);
                match judgement.verdict {
                    Verdict::Draw => {}
                    _ if least > MOST_MOVES => invalid!(
                        "at this clock the win needs more than {MOST_MOVES} moves, which is as far as --needs goes"
                    ),
                    _ => by_endgame.entry(material).or_default().push(Bounds { least, ..bounds }),
                }
                Ok(None)
            }));
        }
        let mut rest = Vec::new();
        for (material, open) in by_endgame {
            let is_whole = source.has_needs(material) || (open.len() > FEW && material.men() <= UNASKED_MEN);
            let (open, others): (Vec<_>, Vec<_>) = open
                .into_iter()
                .partition(|bounds| is_whole && bounds.position.legal_ep_square().is_none());
            rest.extend(others);
            let asked: Vec<_> = open.iter().map(|bounds| bounds.at).collect();
            if is_whole
                && let Err(error) = source
                    .needs(material)
                    .and_then(|needs| look_up(&needs, open, &mut answers))
            {
                asked.into_iter().for_each(|at| answers[at] = Err(error.clone()));
            }
        }
        self.try_limits(rest, &mut answers);
        answers
    }

    /// Solves under one limit after another. One that has been tried lies outside all bounds, so none comes up twice.
    fn try_limits(&self, mut open: Vec<Bounds>, answers: &mut Answers) {
        while let Some(moves) = median(open.iter().map(Bounds::wish)) {
            let is_asked =
                |bounds: &&mut Bounds| bounds.least <= moves && bounds.enough.is_none_or(|enough| moves < enough);
            let asked: Vec<_> = open.iter_mut().filter(is_asked).collect();
            let judge = Judge::new(self.source().unlimited().with_limits(Limit::moves(moves as u16)));
            let judgements = judge.each(&asked, |prober, bounds| {
                prober.judgement(bounds.position, Precision::Plies)
            });
            for (bounds, judgement) in asked.into_iter().zip(judgements) {
                match judgement {
                    Ok(judgement) => bounds.narrow(
                        moves,
                        (!judgement.at_clock_zero().is_drawn_by_rule()).then_some(judgement.plies),
                    ),
                    Err(Error::NotSolved { endgame, .. }) if endgame.pawns() == 0 => {
                        answers[bounds.at] = Err(Error::Uncovered(format!(
                            "the needs of {endgame} are not known; `survey {endgame} --needs` finds them"
                        )));
                    }
                    Err(error) => answers[bounds.at] = Err(error),
                }
            }
            settle(&mut open, answers);
        }
    }
}

fn median(wishes: impl Iterator<Item = u32>) -> Option<u32> {
    let wishes: BTreeSet<_> = wishes.collect();
    wishes.iter().nth(wishes.len() / 2).copied()
}
