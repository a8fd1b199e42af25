//! A whole game against perfect play. It keeps no state: each question brings the moves so far.

use std::sync::Arc;

use fastrand::Rng;
use shakmaty::{Chess, Color, Move, Position};

use super::commentary::{losing_move, winning_move};
use super::given::student;
use super::play::{Aim, BRIEF, Play};
use super::problem::{Problem, changes_material};
use super::words;
use crate::analysis::fortress::Defence;
use crate::chess::material::Material;
use crate::chess::rules::{Claim, Events, History, Laws, Limit, Limits, Verdict, numbered, side_name};
use crate::engine::plan::Method;
use crate::error::{Result, invalid};
use crate::judge::{Judge, Precision, Probed, Prober, RankedMove};

/// How far the opponent's tries vary: by about one saving reply in six.
const WHIM: usize = 100;

pub struct Practice {
    judge: Judge,
    limits: Limits,
    aim: Aim,
    pub start: Chess,
    pub student: Color,
    /// What the student is to do.
    pub task: String,
}

/// What there is to say of a move of the student's.
pub struct Remark {
    pub right: bool,
    pub comment: String,
    /// The move to learn, if that is another.
    pub better: Option<Move>,
}

impl Practice {
    /// Without a `side`, the student takes the one that has something to learn.
    pub fn new(judge: Judge, start: Chess, side: Option<Color>) -> Result<Practice> {
        let material = Material::of(start.board());
        let limits = judge.source().limits().clone();
        if start.is_game_over() {
            invalid!("the game is already over in this position");
        }
        // Nothing is left to solve in the middle of the game.
        judge.source().prepare(material)?;
        let problem = judge.one(|prober| Problem::new(prober, &start))?;
        let source = judge.source().clone();
        let is_quick =
            |&later: &Material| source.method(later) == Method::Solver && source.check_unasked(later).is_ok();
        source.solve(material.reachable().into_iter().filter(is_quick))?;
        let student = side.unwrap_or_else(|| student(&problem, material.attacker()));
        let verdict = if student == start.turn() {
            problem.judgement.verdict
        } else {
            -problem.judgement.verdict
        };
        let defence = (verdict == Verdict::Draw)
            .then(|| Defence::of(&judge, &start, !student))
            .transpose()?;
        let fortress = defence.and_then(|defence| defence.fortress().cloned()).map(Arc::new);
        let task = match verdict {
            Verdict::Win if problem.judgement.limit == Limit::None => "Win.",
            Verdict::Win => "Win, before the fifty-move count runs out.",
            Verdict::CursedWin => "You win in theory, but not in time against best play.",
            Verdict::Draw => "Hold the draw until you can claim it.",
            Verdict::BlessedLoss => "You are lost in theory. Last until you can claim the draw.",
            Verdict::Loss => "You are lost against best play. Last as long as you can.",
        };
        Ok(Practice {
            judge,
            limits,
            aim: Aim { fortress, first: None },
            start,
            student,
            task: format!("You play {}. {task}", side_name(student)),
        })
    }

    pub fn limit(&self, position: &Chess) -> Limit {
        self.limits.of(Material::of(position.board()))
    }

    /// The claim that the side to move has.
    pub fn claim(&self, history: &History) -> Option<Claim> {
        Claim::any_open(history, history.plies(), self.limit(history.last()))
    }

    /// How the game has ended without a claim, and its result.
    pub fn ending(&self, history: &History) -> Option<(String, &'static str)> {
        let position = history.last();
        if position.is_checkmate() {
            let who = if position.turn() == self.student {
                "You are mated."
            } else {
                "Mate: you have won."
            };
            return Some((who.into(), position.turn().fold_wb("0-1", "1-0")));
        }
        let rule = Events::of(history)
            .automatic_draw(history, &self.limits, Laws::TODAY, false)
            .map(|(_, rule)| rule);
        let rule = position.is_stalemate().then_some("stalemate").or(rule)?;
        Some((format!("The game is drawn by {rule}."), "1/2-1/2"))
    }

    /// The student's problem, in which a win that the opponent could claim his way out of is no win. Those moves come apart.
    fn problem(&mut self, history: &History) -> Result<(Problem, Vec<Move>)> {
        let aim = &self.aim;
        let student = self.student;
        let mut problem = self
            .judge
            .one(|prober| Play { prober, aim, student }.problem(history))?;
        let repeats = |right: &mut RankedMove| {
            let mut longer = history.clone();
            longer.play(right.step);
            right.verdict == Verdict::Win && !longer.last().is_checkmate() && self.claim(&longer).is_some()
        };
        let repeating = problem
            .right
            .extract_if(.., repeats)
            .map(|ranked| ranked.step)
            .collect();
        Ok((problem, repeating))
    }

    /// On the student's move `mv`, played at the end of `history`.
    pub fn remark(&mut self, history: &History, mv: Move) -> Result<Remark> {
        let (problem, _) = self.problem(history)?;
        let aim = &self.aim;
        let student = self.student;
        let better = problem.right.first().map(|best| best.step).filter(|&best| best != mv);
        let wrong = |comment: &str| Remark {
            right: false,
            comment: comment.into(),
            better,
        };
        match problem
            .right
            .iter()
            .chain(&problem.wrong)
            .find(|ranked| ranked.step == mv)
        {
            None => Ok(wrong("It allows a claim by repetition.")),
            Some(ranked) if problem.wrong.contains(ranked) => Ok(wrong(
                &self
                    .judge
                    .one(|prober| Play { prober, aim, student }.refuted(&problem, ranked, BRIEF))?
                    .comment,
            )),
            Some(ranked) if ranked.verdict != -ranked.after.verdict => Ok(Remark {
                better: None,
                ..wrong("Loses. The draw had to be claimed by declaring this move, and not playing it.")
            }),
            Some(ranked) => Ok(Remark {
                right: true,
                comment: words::praise(&problem, ranked, aim.fortress.as_deref()),
                better,
            }),
        }
    }

    /// The move to learn, and a sentence that names it.
    pub fn hint(&mut self, history: &History) -> Result<Option<(Move, String)>> {
        let (problem, repeating) = self.problem(history)?;
        let Some(best) = problem.right.first() else {
            return Ok(repeating
                .first()
                .map(|&mv| (mv, "Every winning move now allows a claim by repetition.".into())));
        };
        let say = match self.claim(history) {
            Some(_) if problem.judgement.verdict <= Verdict::Draw => "Claim the draw.".into(),
            _ => {
                let only = if problem.has_a_point() && problem.right.len() == 1 && repeating.is_empty() {
                    " It is the only move."
                } else {
                    ""
                };
                format!(
                    "Try {}. {}{only}",
                    numbered(history.last(), best.step),
                    words::praise(&problem, best, self.aim.fortress.as_deref())
                )
            }
        };
        Ok(Some((best.step, say)))
    }

    /// The opponent's move; `None` if he claims the draw instead, which he does only when he is worse.
    pub fn reply(&mut self, history: &History, seed: u64) -> Result<Option<Move>> {
        let can_claim = self.claim(history).is_some();
        self.judge.one(|prober| {
            opponent(
                prober,
                history,
                can_claim,
                &mut Rng::with_seed(seed ^ history.plies() as u64),
            )
        })
    }
}

/// Never a move that gives up his verdict.
fn opponent(prober: &Prober, history: &History, can_claim: bool, rng: &mut Rng) -> Probed<Option<Move>> {
    let position = history.last();
    let verdict = prober.judgement(position, Precision::Verdict)?.verdict;
    let defends = Material::of(position.board()).attacker() != position.turn();
    match verdict {
        _ if can_claim && (verdict < Verdict::Draw || (verdict == Verdict::Draw && defends)) => Ok(None),
        Verdict::Win | Verdict::CursedWin => winning_move(prober, history),
        Verdict::Draw => {
            match prober
                .saving_moves(position)?
                .into_iter()
                .find(|&mv| defends && changes_material(mv))
            {
                Some(way_out) => Ok(Some(way_out)),
                None => prober.varied_try(history, &mut || rng.usize(..WHIM)),
            }
        }
        Verdict::BlessedLoss | Verdict::Loss => losing_move(prober, position, &mut || rng.u8(..)),
    }
}
