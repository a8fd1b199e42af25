//! The least limit under which a position is won: Haworth's depth by the rule.

mod bounds;
mod plan;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use shakmaty::{Chess, Position};

use self::bounds::Bounds;
use self::plan::NeedsPlan;
use super::Judge;
use super::judgement::{Judgement, Precision};
use crate::chess::material::Material;
use crate::chess::rules::{Limit, Verdict};
use crate::engine::plan::{Activity, Forecast, Needs, Source, UNASKED_MEN};
use crate::error::{Error, Remedy, Result, invalid};

/// Far more than any phase takes, and few enough that the limits tried stay small.
const MOST_MOVES: u32 = 500;

/// For each position its need. `Ok(None)` is a draw, or a position that is still open.
type Answers = Vec<Result<Option<u32>>>;

impl Judge {
    /// For each position, the least limit in moves under which it is decided at its clock; `None` for a draw.
    ///
    /// The solutions with no limit are kept in the store, and so are the needs of an endgame of which there are many
    /// positions. Solutions under the limits that a search tries are not.
    pub fn needs(&self, positions: &[Chess]) -> Vec<Result<Option<u32>>> {
        self.needs_after_solving(&[], positions, &NeedsPlan::of(self, positions))
    }

    /// The same, for positions that are to be judged next. What that needs is solved as part of the same job.
    pub(crate) fn needs_before_judging(&self, positions: &[Chess]) -> Answers {
        let plan = NeedsPlan::of(self, positions);
        self.needs_after_solving(&plan.for_verdicts(self.source()), positions, &plan)
    }

    fn needs_after_solving(&self, first: &[Material], positions: &[Chess], plan: &NeedsPlan) -> Answers {
        let source = self.source();
        let announce = || {
            let mut forecast = Forecast::default();
            let mut tasks = forecast.plan(source, first.iter().copied())?;
            tasks.extend(plan.tasks(source, &mut forecast)?);
            source.announce(&tasks, Activity::Solving)
        };
        // A failure comes up again, for the positions that it concerns.
        let job = announce().ok();
        let source = job.as_ref().map_or_else(|| source.clone(), |job| job.include(source));
        let _ = source.solve(first.iter().copied());
        find_needs(&source.unlimited(), positions, plan)
    }
}

fn find_needs(unlimited: &Source, positions: &[Chess], plan: &NeedsPlan) -> Answers {
    let judge = Judge::new(unlimited.clone());
    let in_theory = judge.each(positions, |prober, position| {
        prober.judgement(position, Precision::Verdict)
    });

    let mut answers = Answers::new();
    let mut to_look_up = BTreeMap::<Material, Vec<Bounds>>::new();
    let mut to_search = Vec::new();
    for (number, (position, judgement)) in positions.iter().zip(in_theory).enumerate() {
        let material = Material::of(position.board()).normalized();
        let bounds = judgement.and_then(|judgement| first_bounds(unlimited, number, position, judgement));
        answers.push(bounds.as_ref().map(|_| None).map_err(Error::clone));
        let Ok(Some(bounds)) = bounds else { continue };
        // A file of needs knows no en passant.
        if plan.whole.contains(&material) && position.legal_ep_square().is_none() {
            to_look_up.entry(material).or_default().push(bounds);
        } else {
            to_search.push(bounds);
        }
    }

    for (material, open) in to_look_up {
        let numbers: Vec<_> = open.iter().map(|bounds| bounds.number).collect();
        if let Err(error) = unlimited
            .needs(material)
            .and_then(|needs| look_up(&needs, open, &mut answers))
        {
            for number in numbers {
                answers[number] = Err(error.clone());
            }
        }
    }
    search(unlimited, to_search, &mut answers);
    answers
}

/// What follows from a position's `judgement` with no limit; `None` for a draw.
fn first_bounds<'a>(
    source: &Source,
    number: usize,
    position: &'a Chess,
    judgement: Judgement,
) -> Result<Option<Bounds<'a>>> {
    if judgement.verdict == Verdict::Draw {
        return Ok(None);
    }
    if !judgement.has_distance {
        source.check_unasked(Material::of(position.board()))?;
    }
    let winner = position.turn() ^ judgement.verdict.loses_in_theory();
    let bounds = Bounds::new(number, position, winner, judgement.plies);
    if bounds.least > MOST_MOVES {
        invalid!("at this clock the win needs more than {MOST_MOVES} moves, and no higher limit is tried");
    }
    Ok(Some(bounds))
}

/// Answers the positions whose bounds have met, and drops them and those that have failed.
fn settle(open: &mut Vec<Bounds>, answers: &mut Answers) {
    for bounds in open.iter() {
        if let Ok(answer) = &mut answers[bounds.number] {
            *answer = bounds.need();
        }
    }
    open.retain(|bounds| matches!(answers[bounds.number], Ok(None)));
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
    settle(&mut open, answers);

    // One tracing serves the positions that share their slice and their winner.
    let tracing = |bounds: &Bounds| (address(bounds).place.slice, address(bounds).winner.is_white());
    let narrow_all = |alike: &mut [Bounds]| {
        let moves = limit_to_try(alike).expect("no group is empty");
        let addresses: Vec<_> = alike.iter().map(address).collect();
        for (bounds, distance) in alike.iter_mut().zip(needs.distances(moves, &addresses)?) {
            bounds.narrow(moves, distance);
        }
        Result::<()>::Ok(())
    };
    let least_for_a_thread = if needs.can_trace_several() { 1 } else { usize::MAX };
    while !open.is_empty() {
        open.sort_by_cached_key(tracing);
        let groups: Vec<_> = open.chunk_by_mut(|one, other| tracing(one) == tracing(other)).collect();
        groups
            .into_par_iter()
            .with_min_len(least_for_a_thread)
            .try_for_each(narrow_all)?;
        settle(&mut open, answers);
    }
    Ok(())
}

/// Solves under one limit after another. One that has been tried lies outside all bounds, so none comes up twice.
fn search(source: &Source, mut open: Vec<Bounds>, answers: &mut Answers) {
    while let Some(moves) = limit_to_try(&open) {
        let for_this_step = source.clone().with_store(source.store().scratch());
        let judge = Judge::new(for_this_step.with_limits(Limit::moves(moves as u16)));
        let asked: Vec<_> = open.iter_mut().filter(|bounds| bounds.admit(moves)).collect();
        let judgements = judge.each(&asked, |prober, bounds| {
            prober.judgement(bounds.position, Precision::Plies)
        });
        for (bounds, judgement) in asked.into_iter().zip(judgements) {
            match judgement {
                Ok(judgement) if judgement.at_clock_zero().is_drawn_by_rule() => bounds.narrow(moves, None),
                Ok(judgement) => bounds.narrow(moves, Some(judgement.plies)),
                Err(error) => answers[bounds.number] = Err(with_remedy(error)),
            }
        }
        settle(&mut open, answers);
    }
}

/// Solving six men under the one limit that a search has reached would not help.
fn with_remedy(error: Error) -> Error {
    match error {
        Error::NotSolved { endgame, .. } if endgame.pawns() == 0 => Error::Unsettled {
            message: format!("the needs of {endgame} are not known"),
            remedy: Remedy::FindNeeds(endgame),
        },
        Error::NotSolved { endgame, .. } => Error::Uncovered(format!(
            "{endgame} has pawns and more than {UNASKED_MEN} men, so its needs are not found"
        )),
        other => other,
    }
}

/// The middle one of the limits that these positions wish for.
fn limit_to_try(open: &[Bounds]) -> Option<u32> {
    let wishes: BTreeSet<_> = open.iter().map(Bounds::wish).collect();
    wishes.iter().nth(wishes.len() / 2).copied()
}
