//! A whole game against perfect play. It keeps no state: each question brings the moves so far.

use std::sync::Arc;

use fastrand::Rng;
use shakmaty::{Chess, Color, Move, Position};

use super::{
    commentary::winning_move,
    given::student,
    play::{Aim, BRIEF, Play},
    problem::{Problem, changes_material},
    words,
};
use crate::{
    Events, Judge, Limits, Material, Precision, Result, Verdict,
    error::invalid,
    fortress::Defence,
    judge::{Probed, Prober},
    rules::{Claim, History, Laws, after, numbered, side_name},
};

/// How far the opponent's tries vary, in thousandths of the share of saving replies.
const WHIM: usize = 150;

pub(crate) struct Practice {
    judge: Judge,
    limits: Limits,
    aim: Aim,
    pub start: Chess,
    pub student: Color,
    /// What the student is to do.
    pub task: String,
}

/// What there is to say of a move of the student's.
pub(crate) struct Remark {
    pub right: bool,
    pub comment: String,
    /// The move to learn.
    pub better: Move,
}

impl Practice {
    /// Without a `side`, the student takes the one that has something to learn.
    pub fn new(mut judge: Judge, start: Chess, side: Option<Color>) -> Result<Practice> {
        let (material, limits) = (Material::of(start.board()), judge.source().limits().clone());
        if start.is_game_over() {
            invalid!("the game is already over in this position");
        }
        // Nothing is left to solve in the middle of the game.
        judge.source().prepare(material)?;
        let source = judge.source().clone();
        source
            .solve(material.reachable().into_iter().filter(|&later| source.method(later) == crate::Method::Solver))?;
        let problem = judge.one(|prober| Problem::new(prober, &start))?;
        let student = side.unwrap_or_else(|| student(&problem, material.attacker()));
        let verdict = if student == start.turn() { problem.judgement.verdict } else { -problem.judgement.verdict };
        let defence = (verdict == Verdict::Draw).then(|| Defence::of(&mut judge, &start, !student)).transpose()?;
        let fortress = defence.and_then(|defence| defence.fortress().cloned()).map(Arc::new);
        let task = match verdict {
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

    pub fn limit(&self, position: &Chess) -> crate::Limit {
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
            let who = if position.turn() == self.student { "You are mated." } else { "Mate: you have won." };
            return Some((who.into(), position.turn().fold_wb("0-1", "1-0")));
        }
        let rule = Events::of(history).automatic_draw(history, &self.limits, Laws::TODAY, false).map(|(_, rule)| rule);
        let rule = position.is_stalemate().then_some("stalemate").or(rule)?;
        Some((format!("The game is drawn by {rule}."), "1/2-1/2"))
    }

    /// On the student's move `step`, played at the end of `history`.
    pub fn remark(&mut self, history: &History, step: Move) -> Result<Remark> {
        let (aim, student) = (&self.aim, self.student);
        self.judge.one(|prober| {
            let play = Play { prober, aim, student };
            let problem = play.problem(history)?;
            let better = problem.right.first().map_or(step, |best| best.step);
            Ok(match problem.wrong.iter().find(|wrong| wrong.step == step) {
                Some(wrong) => Remark { right: false, comment: play.refuted(&problem, wrong, BRIEF)?.comment, better },
                None => {
                    let ranked = problem.right.iter().find(|right| right.step == step).expect("the move is legal");
                    Remark { right: true, comment: words::praise(&problem, ranked, aim.fortress.as_deref()), better }
                }
            })
        })
    }

    /// The move to learn, and a sentence that names it.
    pub fn hint(&mut self, history: &History) -> Result<Option<(Move, String)>> {
        let (aim, student) = (&self.aim, self.student);
        let problem = self.judge.one(|prober| Play { prober, aim, student }.problem(history))?;
        let claim = if self.claim(history).is_some() && problem.judgement.verdict != Verdict::Win {
            " You can also claim the draw."
        } else {
            ""
        };
        let hint = |best: &crate::RankedMove| {
            let only = if problem.has_a_point() && problem.right.len() == 1 { " It is the only move." } else { "" };
            (
                best.step,
                format!(
                    "Try {}. {}{only}{claim}",
                    numbered(history.last(), best.step),
                    words::praise(&problem, best, aim.fortress.as_deref())
                ),
            )
        };
        Ok(problem.right.first().map(hint))
    }

    /// The opponent's move; `None` if he claims the draw instead, which he does only when he is worse.
    pub fn reply(&mut self, history: &History, seed: u64) -> Result<Option<Move>> {
        let can_claim = self.claim(history).is_some();
        self.judge
            .one(|prober| opponent(prober, history, can_claim, &mut Rng::with_seed(seed ^ history.plies() as u64)))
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
            match prober.saving_moves(position)?.into_iter().find(|&step| defends && changes_material(step)) {
                Some(way_out) => Ok(Some(way_out)),
                None => prober.varied_try(history, &mut || rng.usize(..WHIM)),
            }
        }
        Verdict::BlessedLoss | Verdict::Loss => {
            let mut moves = prober.moves(position, Precision::Verdict)?;
            let best = (moves[0].verdict, moves[0].plies());
            moves.retain(|ranked| (ranked.verdict, ranked.plies()) == best);
            // Of equally long defences, one that is not mated at once.
            let lasting =
                moves.iter().filter(|ranked| super::tactics::mating_move(&after(position, ranked.step), 1).is_none());
            Ok(Some(rng.choice(lasting.collect::<Vec<_>>()).unwrap_or(&moves[0]).step))
        }
    }
}
