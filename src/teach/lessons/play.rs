//! Plays an exercise out against the student: which move is the one to learn, what the opponent does, and when it ends.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;

use shakmaty::{Chess, Color, Move, Position};

use super::commentary::{losing_move, point, winning_move};
use super::problem::{Problem, changes_material};
use super::tactics::{gives_a_piece_away, stalemating_capture};
use super::{Choice, Refutation, Step, Turn, words};
use crate::analysis::fortress::Fortress;
use crate::chess::material::Material;
use crate::chess::rules::{History, Verdict, after, side_name};
use crate::judge::{Precision, Probed, Prober, RankedMove};

/// A draw is held for so many moves, and nothing is played for more than so many.
const HELD_MOVES: usize = 5;
const MOST_MOVES: usize = 60;
/// Refutations of the many moves that a student might try are cut short after so many plies.
pub(super) const BRIEF: usize = 21;

/// What an exercise is about, beside the verdict.
#[derive(Clone, Default)]
pub(super) struct Aim {
    pub fortress: Option<Arc<Fortress>>,
    /// The first move to teach, if it is right.
    pub first: Option<Move>,
}

pub(super) struct Play<'a> {
    pub prober: &'a Prober<'a>,
    pub aim: &'a Aim,
    pub student: Color,
}

impl Play<'_> {
    fn fortress(&self) -> Option<&Fortress> {
        self.aim.fortress.as_deref()
    }

    /// The student's problem, with the move to learn first.
    pub fn problem(&self, history: &History) -> Probed<Problem> {
        let position = history.last();
        let mut problem = Problem::new(self.prober, history.last())?;
        if problem.judgement.verdict == Verdict::Draw {
            let enemy = position
                .board()
                .king_of(!self.student)
                .expect("both kings are on the board");
            problem.right.sort_by_cached_key(|right| {
                let next = after(position, right.step);
                (
                    !self.fortress().is_some_and(|fortress| fortress.holds(&next)),
                    !changes_material(right.step),
                    stalemating_capture(&next).is_none() && gives_a_piece_away(position, right.step),
                    right.step.is_zeroing(),
                    Reverse(right.step.to().distance(enemy)),
                )
            });
        } else if problem.judgement.verdict == Verdict::Win {
            let best = winning_move(self.prober, history)?;
            problem.right.sort_by_key(|right| Some(right.step) != best);
        }
        problem
            .right
            .sort_by_key(|right| history.plies() > 0 || Some(right.step) != self.aim.first);
        Ok(problem)
    }

    /// The opponent's move, after one that has this verdict for the student. An offer of stalemate is taken, since that
    /// is the idea to be tested; and a king who has been pressed into his corner is stalemated in the end.
    fn reply(&self, history: &History, verdict: Verdict) -> Probed<Option<Move>> {
        let position = history.last();
        let is_stalemate = |mv: &Move| after(position, *mv).is_stalemate();
        let at_last = || {
            position
                .legal_moves()
                .into_iter()
                .filter(|_| history.plies() > HELD_MOVES)
                .find(is_stalemate)
        };
        match verdict {
            Verdict::Win => losing_move(self.prober, position, &mut || 0),
            Verdict::Draw if let Some(stalemate) = stalemating_capture(position).or_else(at_last) => {
                Ok(Some(stalemate))
            }
            _ => self.prober.hardest_try(history),
        }
    }

    /// Plays a right move and the reply to it. Returns the reply, and the ending if that is one.
    pub fn go_on(&self, history: &mut History, ranked: &RankedMove) -> Probed<(Option<Move>, Option<String>)> {
        history.play(ranked.step);
        let is_winning = ranked.verdict == Verdict::Win;
        let claim = |position: &Chess| {
            let is_due = !is_winning && position.halfmoves() >= ranked.after.limit.plies() && !position.is_checkmate();
            is_due.then(|| {
                format!(
                    "{} moves have passed: {} claims the draw.",
                    ranked.after.limit,
                    side_name(self.student)
                )
            })
        };
        let won = (is_winning && (changes_material(ranked.step) || ranked.after.is_mate()))
            .then(|| point(history, self.student))
            .flatten();
        if let Some(claim) = claim(history.last()) {
            return Ok((None, Some(claim)));
        }
        let reply = self.reply(history, ranked.verdict)?;
        reply.inspect(|&reply| history.play(reply));
        let now = history.last();
        let moves = history.plies().div_ceil(2);
        let is_inside = self.fortress().is_some_and(|fortress| {
            history
                .positions()
                .iter()
                .rev()
                .take(2)
                .any(|position| fortress.holds(position))
        });
        let ending = match () {
            () if now.is_checkmate() => won,
            () if now.is_stalemate() => Some("Stalemate: a draw.".into()),
            () if won.is_some() => match reply.is_some_and(|reply| reply.to() == ranked.step.to()) {
                true => point(history, self.student),
                false => won.map(|won| format!("{won} The rest is technique.")),
            },
            () if is_winning => (moves >= MOST_MOVES).then(|| "The win is still in hand.".into()),
            () if changes_material(ranked.step) || reply.is_some_and(changes_material) => {
                Some(format!("{}: a draw.", Material::of(now.board()).in_words()))
            }
            () if ranked.verdict == Verdict::BlessedLoss && ranked.after.plies_left() <= 2 * MOST_MOVES as u32 / 3 => {
                claim(now)
            }
            () if moves < HELD_MOVES => claim(now),
            () if ranked.verdict == Verdict::BlessedLoss => {
                Some("The win is still too long for the move limit.".into())
            }
            () if is_inside => Some("The fortress holds, and will for ever.".into()),
            () => Some("The draw is held.".into()),
        };
        Ok((reply, ending))
    }

    /// The problems of the main line.
    pub fn main_line(&self, start: &Chess) -> Probed<Vec<Problem>> {
        let mut history = History::new(start.clone());
        let mut problems = Vec::new();
        loop {
            let problem = problems.push_mut(self.problem(&history)?);
            let Some(best) = problem.right.first() else {
                return Ok(problems);
            };
            if !matches!(self.go_on(&mut history, best)?, (Some(_), None)) {
                return Ok(problems);
            }
        }
    }

    /// A wrong move, refuted for at most so many plies.
    pub fn refuted(&self, problem: &Problem, ranked: &RankedMove, most: usize) -> Probed<Choice> {
        let next = after(&problem.position, ranked.step);
        let (comment, line) = if ranked.verdict == Verdict::Loss {
            let refutation = Refutation::within(self.prober, &next, most)?;
            (
                words::blame(problem, ranked, &refutation, self.fortress()),
                refutation.steps,
            )
        } else {
            let reply = if ranked.verdict == Verdict::Draw {
                let saving = self.prober.saving_moves(&next)?.into_iter();
                saving.min_by_key(|&mv| {
                    (
                        !changes_material(mv),
                        !self
                            .fortress()
                            .is_some_and(|fortress| fortress.holds(&after(&next, mv))),
                        stalemating_capture(&after(&next, mv)).is_none(),
                        gives_a_piece_away(&next, mv),
                    )
                })
            } else {
                self.prober.answer(&next, Precision::Verdict)?.best_move
            };
            let trick = reply
                .filter(|&reply| !changes_material(reply))
                .and_then(|reply| stalemating_capture(&after(&next, reply)));
            (
                words::regret(problem, ranked, reply, self.fortress()),
                reply.into_iter().chain(trick).map(Step::plain).collect(),
            )
        };
        Ok(Choice {
            mv: ranked.step,
            right: false,
            comment,
            line,
            ending: None,
            next: None,
        })
    }

    /// The whole main line, and then the nearest other turns, until there are `most`.
    pub fn turns(&self, start: &Chess, most: usize) -> Probed<Vec<Turn>> {
        let mut turns = Vec::<Turn>::new();
        // Each right move that has not been followed yet: its turn, its number there, and the game before it.
        let mut open = VecDeque::<(usize, usize, History, RankedMove)>::new();
        let mut next = Some((History::new(start.clone()), true));
        while let Some((history, is_main)) = next.take() {
            let problem = self.problem(&history)?;
            let mut choices = Vec::new();
            for (number, right) in problem.right.iter().enumerate() {
                let comment = words::praise(&problem, right, self.fortress());
                choices.push(Choice {
                    mv: right.step,
                    right: true,
                    comment,
                    line: Vec::new(),
                    ending: None,
                    next: None,
                });
                let way = (turns.len(), number, history.clone(), *right);
                // A move that ends the exercise costs nothing to follow.
                let is_urgent = (is_main && number == 0) || changes_material(right.step) || right.after.is_mate();
                if is_urgent {
                    open.push_front(way)
                } else {
                    open.push_back(way)
                }
            }
            for wrong in &problem.wrong {
                choices.push(self.refuted(&problem, wrong, BRIEF)?);
            }
            turns.push(Turn {
                position: problem.position,
                choices,
            });
            while let Some((turn, number, mut history, right)) = open.pop_front() {
                let is_main = number == 0 && on_main_line(&turns, turn);
                let is_last = changes_material(right.step)
                    || right.after.is_mate()
                    || (right.verdict == Verdict::Draw && history.plies() / 2 + 1 >= HELD_MOVES);
                if !is_main && !is_last && turns.len() >= most && number > 2 {
                    continue;
                }
                let (reply, ending) = self.go_on(&mut history, &right)?;
                let is_same = |other: &Turn| {
                    let now = history.last();
                    other.position == *now
                        && (other.position.halfmoves(), other.position.fullmoves())
                            == (now.halfmoves(), now.fullmoves())
                };
                let known = turns.iter().position(is_same).filter(|_| !is_main && ending.is_none());
                let is_new = ending.is_none() && reply.is_some() && known.is_none() && (is_main || turns.len() < most);
                let after_it = known.or(is_new.then_some(turns.len()));
                let choice = &mut turns[turn].choices[number];
                if ending.is_some() || after_it.is_some() {
                    choice.line = reply.into_iter().map(Step::plain).collect();
                    choice.ending = ending;
                    choice.next = after_it;
                }
                if is_new {
                    next = Some((history, is_main));
                    break;
                }
            }
        }
        Ok(turns)
    }
}

fn on_main_line(turns: &[Turn], wanted: usize) -> bool {
    std::iter::successors(Some(0), |&turn| turns[turn].choices.first()?.next).any(|turn| turn == wanted)
}
