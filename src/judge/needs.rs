//! The least limit under which a position is won: Haworth's depth by the rule.

use std::collections::BTreeSet;

use shakmaty::{Chess, Position};

use super::{Judge, Judgement, Precision};
use crate::{Limit, Material, Result, Verdict, error::invalid};

/// Far more than any phase takes, and few enough that the limits tried stay small.
const MOST_MOVES: u32 = 500;

/// The limits, in moves, between which a position's need lies.
struct Bounds {
    at: usize,
    least: u32,
    /// A limit under which it is known to be won.
    enough: Option<u32>,
    failures: u32,
}

impl Bounds {
    /// The limit that this position would try next: just above its floor at first, then by halves.
    fn wish(&self) -> u32 {
        match self.enough {
            Some(enough) => (self.least + enough) / 2,
            None => self.least + (4 << self.failures.min(6)) - 4,
        }
    }
}

/// No limit below this lets the first phase end in time, given its distance under that limit or a looser one.
fn floor(judgement: &Judgement) -> u32 {
    let fits = |&moves: &u32| {
        Verdict::Win.at_clock(judgement.plies, judgement.clock, Limit::moves(moves as u16)) == Verdict::Win
    };
    let in_time = judgement.clock.saturating_add(judgement.plies).div_ceil(2).max(1);
    // Mate stands under any limit, and so does a win in one unless the 75-move rule has ended the game.
    let at_once = [1, 76].into_iter().filter(|_| judgement.verdict.sign() > 0 || judgement.plies == 0).find(fits);
    at_once.map_or(in_time, |moves| moves.min(in_time))
}

impl Judge {
    /// For each position, the least limit in moves under which it is decided at its clock; `None` for a draw.
    ///
    /// Each limit is solved at most once, and kept in the store.
    pub fn needs(&self, positions: &[Chess]) -> Vec<Result<Option<u32>>> {
        let judge_under = |limit: Limit, asked: &[&Chess]| {
            let mut judge = Judge::new(self.source().clone().with_limits(limit).solving());
            judge.each(asked, |prober, position| prober.judgement(position, Precision::Verdict))
        };
        let mut open = Vec::new();
        let unlimited = judge_under(Limit::None, &positions.iter().collect::<Vec<_>>()).into_iter().enumerate();
        let mut needs: Vec<_> = unlimited
            .map(|(at, judgement)| {
                let judgement = judgement?;
                if !judgement.has_distance {
                    let unlimited = self.source().clone().with_limits(Limit::None);
                    unlimited.check_unasked(Material::of(positions[at].board()))?;
                }
                if floor(&judgement) > MOST_MOVES && judgement.verdict != Verdict::Draw {
                    invalid!(
                        "at this clock the win needs more than {MOST_MOVES} moves, which is as far as --needs goes"
                    );
                }
                if judgement.verdict != Verdict::Draw {
                    open.push(Bounds { at, least: floor(&judgement), enough: None, failures: 0 });
                }
                Ok(None)
            })
            .collect();

        // A limit that has been tried lies outside every open position's bounds, so none comes up twice.
        while let Some(moves) = median(open.iter().map(Bounds::wish)) {
            let (mut asked, waiting): (Vec<_>, Vec<_>) = open
                .into_iter()
                .partition(|bounds| bounds.least <= moves && bounds.enough.is_none_or(|enough| moves < enough));
            let judgements = judge_under(
                Limit::moves(moves as u16),
                &asked.iter().map(|bounds| &positions[bounds.at]).collect::<Vec<_>>(),
            );
            for (bounds, judgement) in asked.iter_mut().zip(judgements) {
                match judgement {
                    Ok(judgement) if judgement.verdict.is_drawn_by_rule() => {
                        (bounds.least, bounds.failures) = (moves + 1, bounds.failures + 1)
                    }
                    Ok(judgement) => (bounds.least, bounds.enough) = (bounds.least.max(floor(&judgement)), Some(moves)),
                    Err(error) => needs[bounds.at] = Err(error),
                }
                if bounds.enough == Some(bounds.least) {
                    needs[bounds.at] = Ok(bounds.enough);
                }
            }
            open = asked.into_iter().chain(waiting).filter(|bounds| matches!(needs[bounds.at], Ok(None))).collect();
        }
        needs
    }
}

fn median(wishes: impl Iterator<Item = u32>) -> Option<u32> {
    let wishes: BTreeSet<_> = wishes.collect();
    wishes.iter().nth(wishes.len() / 2).copied()
}
