//! An exercise that is chosen but not yet worked out.

use shakmaty::{Move, Position};

use super::exercise::{Challenge, Exercise, Grade, MoveTree, Question, Setting, Turn};
use super::play::{Aim, Play};
use super::problem::Problem;
use super::refutation::WHOLE_REFUTATION;
use super::tactics::offers_stalemate;
use super::theme::Theme;
use super::{tree, words};
use crate::chess::material::Material;
use crate::chess::rules::{History, Limit, Verdict};
use crate::chess::symmetry::Symmetry;
use crate::judge::{Probed, Prober};

/// In a holding exercise the defender has no capture or promotion for so many moves.
const QUIET_MOVES: usize = 3;

#[derive(Clone)]
pub(super) struct Draft {
    pub setting: Setting,
    pub plan: Plan,
}

#[derive(Clone)]
pub(super) enum Plan {
    Play(PlayPlan),
    Ask {
        prompt: String,
        question: Question,
        grade: Grade,
    },
}

#[derive(Clone, Default)]
pub(super) struct PlayPlan {
    pub aim: Aim,
    /// The wrong move to show, where the student once played one.
    pub played: Option<Move>,
    /// More to say of the first move.
    pub remark: Option<String>,
}

impl Draft {
    /// A position that is to be played out.
    pub fn to_play(setting: Setting, aim: Aim) -> Draft {
        let plan = PlayPlan {
            aim,
            ..PlayPlan::default()
        };
        Draft {
            setting,
            plan: Plan::Play(plan),
        }
    }

    pub fn theme(&self) -> Theme {
        self.setting.theme
    }

    pub fn material(&self) -> Material {
        Material::of(self.setting.position.board())
    }

    /// The answer, if this is a question.
    pub fn answer(&self) -> Option<bool> {
        match &self.plan {
            Plan::Ask { question, .. } => Some(question.answer),
            Plan::Play(_) => None,
        }
    }

    /// Whether a defensive exercise teaches what its theme says: the defence takes some moves and can go wrong, and a
    /// fortress that is to be reached is reached.
    pub fn is_sound(&self, prober: &Prober) -> Probed<bool> {
        let aim = match &self.plan {
            Plan::Play(plan) if self.theme().is_defensive() => &plan.aim,
            _ => return Ok(true),
        };
        let posed = self.setting.posed();
        let line = Play::new(prober, aim, posed.turn()).main_line(&posed)?;

        if self.theme() == Theme::Reach
            && let Some(fortress) = &aim.fortress
        {
            let mut first_turns = line.iter().take(QUIET_MOVES + 1);
            if !first_turns.any(|problem| fortress.zone.has(problem.position.board())) {
                return Ok(false);
            }
        }

        let last = &line[line.len() - 1];
        let ends_in_stalemate = last.best_move().is_some_and(|mv| offers_stalemate(&last.position, mv));
        let lasts = line.len() >= QUIET_MOVES || ends_in_stalemate;
        let is_quiet = !line.iter().take(QUIET_MOVES).any(Problem::has_a_way_out);
        Ok(lasts && is_quiet && line[0].has_a_point())
    }

    /// Whether at most one man stands otherwise, in some mirror image. Twins with unlike answers are meant to.
    pub fn is_near(&self, other: &Draft) -> bool {
        if let (Some(answer), Some(others_answer)) = (self.answer(), other.answer())
            && answer != others_answer
        {
            return false;
        }

        let own = self.setting.posed();
        let others = other.setting.posed();
        if own.turn() != others.turn() || Material::of(own.board()) != Material::of(others.board()) {
            return false;
        }
        Symmetry::all(own.board().pawns().any()).any(|symmetry| {
            let men = own.board().iter();
            let moved = men.filter(|&(square, man)| others.board().piece_at(symmetry.square(square)) != Some(man));
            moved.count() <= 1
        })
    }

    /// The finished exercise, with side lines up to `most_turns`.
    pub fn work_out(&self, prober: &Prober, most_turns: usize, limit: Limit) -> Probed<Exercise> {
        let setting = self.setting.clone();
        let plan = match &self.plan {
            Plan::Play(plan) => plan,
            Plan::Ask {
                prompt,
                question,
                grade,
            } => {
                return Ok(Exercise {
                    setting,
                    prompt: prompt.clone(),
                    task: Challenge::YesOrNo(question.clone()),
                    grade: *grade,
                    limit,
                });
            }
        };

        let posed = setting.posed();
        let play = Play::new(prober, &plan.aim, posed.turn());
        let problem = play.problem(&History::new(posed.clone()))?;
        let played = problem.wrong.iter().find(|wrong| Some(wrong.step) == plan.played);
        let mistake = match played.or_else(|| problem.most_tempting()) {
            Some(wrong) => Some(play.wrong_choice(&problem, wrong, WHOLE_REFUTATION)?),
            None => None,
        };
        let mut turns = tree::grow(&play, &posed, most_turns)?;
        if let Some(remark) = &plan.remark {
            turns[0].choices[0].comment += &format!(" {remark}");
        }

        let solution = MoveTree { turns, mistake };
        Ok(Exercise {
            prompt: words::prompt(&setting, &problem),
            grade: grade(&problem, &solution),
            task: Challenge::FindTheMove(solution),
            setting,
            limit,
        })
    }
}

fn grade(problem: &Problem, solution: &MoveTree) -> Grade {
    let depth = if problem.judgement.verdict == Verdict::Win {
        solution.main_turns().count()
    } else {
        let refuted = solution.mistake.as_ref();
        refuted.map_or(0, |mistake| mistake.line.len().div_ceil(2))
    };

    // An easy first move does not make a line with three only moves easy.
    let is_narrow = |turn: &&Turn| turn.choices.len() >= 4 && turn.has_an_only_move();
    let narrow_turns = solution.main_turns().filter(is_narrow).count();
    match problem.grade(depth) {
        Grade::Easy if narrow_turns >= 3 && !problem.has_a_way_out() => Grade::Medium,
        grade => grade,
    }
}
