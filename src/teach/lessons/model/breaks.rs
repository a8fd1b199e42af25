//! Exercises in which the attacker beats a faulty defence.

use shakmaty::{Chess, Position};

use super::{Model, SPARE_DRAFTS};
use crate::chess::rules::{Verdict, after};
use crate::error::Result;
use crate::judge::{Judge, Probed, Prober};
use crate::teach::lessons::draft::Draft;
use crate::teach::lessons::exercise::Setting;
use crate::teach::lessons::problem::Problem;
use crate::teach::lessons::refutation::Refutation;
use crate::teach::lessons::tactics::afresh;
use crate::teach::lessons::theme::Theme;
use crate::teach::lessons::twin::Twin;

/// An exercise begins within the first so many plies of a refutation.
const LATEST_START: usize = 7;

/// What is wrong with the defence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    /// It is a twin of the model.
    Twin,
    /// The defender has just fallen into a trap.
    Slip,
}

struct Faulty {
    position: Chess,
    fault: Fault,
}

/// What makes a winning exercise teach less, gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Flaws {
    /// One for every four moves that the win takes beyond eight.
    excess_length: usize,
    has_many_wins: bool,
    fault: Fault,
    /// For beginning late, for each right move, and for a length other than five moves.
    small_flaws: usize,
}

struct Candidate {
    flaws: Flaws,
    position: Chess,
}

impl Model {
    /// The attacker's narrow choices in beating the twins and the defender's slips, where the end is in sight.
    pub fn breaks(&self, judge: &Judge, twins: &[Twin]) -> Result<Vec<Draft>> {
        let mut faulty = Vec::new();
        for twin in twins {
            faulty.push(Faulty {
                position: twin.position.clone(),
                fault: Fault::Twin,
            });
        }
        for attempt in self.tries.iter().take(2 * SPARE_DRAFTS) {
            for &trap in attempt.traps.iter().take(2) {
                faulty.push(Faulty {
                    position: afresh(&after(&attempt.posed(), trap)),
                    fault: Fault::Slip,
                });
            }
        }

        let found = judge.each(&faulty, best_moment).into_iter();
        let mut candidates: Vec<Candidate> = found.filter_map(Result::transpose).collect::<Result<_>>()?;
        candidates.sort_by_key(|candidate| candidate.flaws);

        let draft = |candidate: Candidate| {
            let title = match candidate.flaws.fault {
                Fault::Twin => format!("Break the faulty {}", self.noun()),
                Fault::Slip => "Punish the slip".into(),
            };
            Draft::to_play(Setting::new(Theme::Break, title, candidate.position), self.aim(None))
        };
        Ok(candidates.into_iter().map(draft).collect())
    }
}

/// The position, early in the refutation of a faulty defence, that makes the best exercise.
fn best_moment(prober: &Prober, faulty: &Faulty) -> Probed<Option<Candidate>> {
    let line = Refutation::of(prober, &faulty.position)?.line;
    let mut position = faulty.position.clone();
    let mut candidates = Vec::new();
    for (ply, played) in line.iter().enumerate().take(LATEST_START) {
        let moves_left = (line.len() - ply).div_ceil(2);
        let is_attackers_turn = ply % 2 == 0;
        if is_attackers_turn && moves_left >= 2 {
            let problem = Problem::new(prober, &afresh(&position))?;
            if problem.judgement.verdict == Verdict::Win && problem.has_a_point() && !problem.has_a_way_out() {
                let flaws = Flaws {
                    excess_length: moves_left.saturating_sub(8).div_ceil(4),
                    has_many_wins: !problem.is_narrow(),
                    fault: faulty.fault,
                    small_flaws: ply / 2 + problem.right.len().min(4) + moves_left.abs_diff(5) / 2,
                };
                candidates.push(Candidate {
                    flaws,
                    position: problem.position,
                });
            }
        }
        position.play_unchecked(played.mv);
    }
    Ok(candidates.into_iter().min_by_key(|candidate| candidate.flaws))
}
