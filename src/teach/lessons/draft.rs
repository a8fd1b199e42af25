//! An exercise that is chosen but not yet worked out, and the lesson that is made of such.

use shakmaty::{Board, Chess, Move, Position, Rank, Square};

use super::commentary::LONGEST;
use super::play::{Aim, Play};
use super::problem::Problem;
use super::tactics::stalemating_capture;
use super::{Challenge, Exercise, Grade, Lesson, MoveTree, Question, Setting, Theme, Turn, words};
use crate::chess::material::Material;
use crate::chess::rules::{History, Verdict, after, numbered, side_name};
use crate::chess::symmetry::Symmetry;
use crate::error::{Result, invalid};
use crate::judge::{Judge, Probed, Prober};

/// The student's turns in a whole lesson, beyond its main lines. This keeps a worksheet to a megabyte or two.
const TURNS: usize = 300;
/// In a holding exercise the defender has no capture or promotion for so many moves.
const QUIET_MOVES: usize = 3;

#[derive(Clone)]
pub(super) enum Plan {
    Move {
        aim: Aim,
        /// The wrong move to show, where the student once played one.
        played: Option<Move>,
        /// More to say of the first move.
        remark: Option<String>,
    },
    Question(String, Question, Grade),
}

#[derive(Clone)]
pub(super) struct Draft {
    pub setting: Setting,
    pub plan: Plan,
}

impl Draft {
    pub fn of_move(setting: Setting, aim: Aim) -> Draft {
        Draft {
            setting,
            plan: Plan::Move {
                aim,
                played: None,
                remark: None,
            },
        }
    }

    pub fn aim(&self) -> Aim {
        if let Plan::Move { aim, .. } = &self.plan {
            aim.clone()
        } else {
            Aim::default()
        }
    }

    /// Whether it teaches what its theme says: a defence that is one, a fortress that is reached, a win that ends.
    pub fn is_sound(&self, prober: &Prober) -> Probed<bool> {
        let Plan::Move { aim, .. } = &self.plan else {
            return Ok(true);
        };
        let posed = self.setting.posed();
        let theme = self.setting.theme;
        if !theme.is_defensive() {
            return Ok(true);
        }
        let line = Play {
            prober,
            aim,
            student: posed.turn(),
        }
        .main_line(&posed)?;
        let is_inside = |position: &Chess| {
            aim.fortress
                .as_ref()
                .is_none_or(|fortress| fortress.zone.has(position.board()))
        };
        let arrives = theme != Theme::Reach
            || line
                .iter()
                .take(QUIET_MOVES + 1)
                .any(|problem| is_inside(&problem.position));
        let offers_stalemate = |problem: &Problem| {
            problem
                .right
                .first()
                .is_some_and(|right| stalemating_capture(&after(&problem.position, right.step)).is_some())
        };
        let lasts = line.len() >= QUIET_MOVES || line.last().is_some_and(offers_stalemate);
        Ok(arrives
            && lasts
            && line[0].has_a_point()
            && !line.iter().take(QUIET_MOVES).any(|problem| problem.has_a_way_out()))
    }

    pub fn answer(&self) -> Option<bool> {
        if let Plan::Question(_, question, _) = &self.plan {
            Some(question.answer)
        } else {
            None
        }
    }

    /// Whether at most one man stands otherwise, in some mirror image. Twins with unlike answers are meant to.
    pub fn is_near(&self, other: &Draft) -> bool {
        let own = self.setting.posed();
        let others = other.setting.posed();
        let differences = |symmetry: Symmetry| {
            let image: Board = own
                .board()
                .iter()
                .map(|(square, man)| (symmetry.square(square), man))
                .collect();
            image
                .iter()
                .filter(|&(square, man)| others.board().piece_at(square) != Some(man))
                .count()
        };
        let are_twins = self.answer().zip(other.answer()).is_some_and(|(a, b)| a != b);
        !are_twins
            && own.turn() == others.turn()
            && Material::of(own.board()) == Material::of(others.board())
            && Symmetry::all(own.board().pawns().any()).any(|symmetry| differences(symmetry) <= 1)
    }

    fn work_out(&self, prober: &Prober, turns: usize, limit: crate::chess::rules::Limit) -> Probed<Exercise> {
        let setting = self.setting.clone();
        let posed = self.setting.posed();
        let (aim, played, remark) = match &self.plan {
            Plan::Move { aim, played, remark } => (aim, *played, remark),
            Plan::Question(prompt, question, grade) => {
                return Ok(Exercise {
                    setting,
                    prompt: prompt.clone(),
                    task: Challenge::YesOrNo(question.clone()),
                    grade: *grade,
                    limit,
                });
            }
        };
        let play = Play {
            prober,
            aim,
            student: posed.turn(),
        };
        let problem = play.problem(&History::new(posed.clone()))?;
        let tempting = problem
            .wrong
            .iter()
            .find(|wrong| Some(wrong.step) == played)
            .or_else(|| problem.most_tempting());
        let mistake = tempting
            .map(|wrong| play.refuted(&problem, wrong, LONGEST))
            .transpose()?;
        let mut solution = MoveTree {
            turns: play.turns(&posed, turns)?,
            mistake,
        };
        solution.turns[0].choices[0]
            .comment
            .extend(remark.iter().map(|remark| format!(" {remark}")));
        let depth = match problem.judgement.verdict {
            Verdict::Win => solution.main_turns().count(),
            _ => solution
                .mistake
                .as_ref()
                .map_or(0, |mistake| mistake.line.len().div_ceil(2)),
        };
        let lead_in = setting.lead_in.map(|mv| {
            format!(
                "{} plays {}. ",
                side_name(!posed.turn()),
                numbered(&setting.position, mv)
            )
        });
        // A diagram cannot show the right to take en passant.
        let leap = setting.position.legal_ep_square().map(|passed| {
            let mover = !setting.position.turn();
            let file = passed.file();
            let [from, to] =
                [Rank::Second, Rank::Fourth].map(|rank| Square::from_coords(file, mover.relative_rank(rank)));
            format!("{} has just played {from}–{to}. ", side_name(mover))
        });
        let is_narrow = |(turn, _): &(&Turn, _)| turn.choices.len() >= 4 && !turn.choices[1].right;
        let grade = match (problem.grade(depth), solution.main_turns().filter(is_narrow).count()) {
            (Grade::Easy, 3..) if !problem.has_a_way_out() => Grade::Medium,
            (grade, _) => grade,
        };
        let prompt = leap.unwrap_or_default() + &lead_in.unwrap_or_default() + &words::prompt(&problem);
        Ok(Exercise {
            setting,
            prompt,
            task: Challenge::FindTheMove(solution),
            grade,
            limit,
        })
    }
}

/// Works out the drafts, in their order.
pub(super) fn lesson(judge: &Judge, title: String, drafts: &[Draft]) -> Result<Lesson> {
    if drafts.is_empty() {
        invalid!("{title}: nothing here makes such an exercise");
    }
    let limits = judge.source().limits().clone();
    let turns = (TURNS / drafts.len()).min(40);
    let exercises = judge.each(drafts, |prober, draft| {
        draft.work_out(prober, turns, limits.of(Material::of(draft.setting.position.board())))
    });
    Ok(Lesson {
        title,
        exercises: exercises.into_iter().collect::<Result<_>>()?,
    })
}
