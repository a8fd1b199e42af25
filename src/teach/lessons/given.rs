//! Lessons of positions that the coach gives. A given position is the exercise.

use std::sync::Arc;

use shakmaty::{Chess, Color, Move, Position};

use super::draft::{Draft, lesson};
use super::play::{Aim, Play};
use super::problem::Problem;
use super::{Brief, Lesson, Setting};
use crate::analysis::fortress::{Defence, Standing};
use crate::analysis::games::Given;
use crate::chess::fen::fen_of;
use crate::chess::material::Material;
use crate::chess::rules::{History, Verdict, after};
use crate::error::{Error, Result, invalid};
use crate::judge::{Judge, Probed, Prober};

/// The plies of best play that are looked through for more exercises.
const LONGEST_WALK: usize = 120;

/// The side that has something to learn: the winner, else the one whom the rule saves, else the defender. An attacker
/// who is to move and must find a narrow draw is the exception.
pub(super) fn student(problem: &Problem, attacker: Color) -> Color {
    let turn = problem.position.turn();
    match problem.judgement.verdict {
        Verdict::Win | Verdict::BlessedLoss => turn,
        Verdict::Loss | Verdict::CursedWin => !turn,
        Verdict::Draw if problem.is_narrow() => turn,
        Verdict::Draw => !attacker,
    }
}

fn why_over(position: &Chess) -> Option<&'static str> {
    let endings = [
        (position.is_checkmate(), "checkmate"),
        (position.is_stalemate(), "stalemate"),
        (position.is_insufficient_material(), "neither side can mate"),
    ];
    endings.into_iter().find_map(|(is_so, why)| is_so.then_some(why))
}

fn draft(judge: &Judge, given: &Given, key: Option<Move>, brief: &Brief) -> Result<Draft> {
    let position = &given.position;
    let material = Material::of(given.position.board());
    let attacker = brief.attacker.unwrap_or(material.attacker());
    judge.source().prepare(material)?;
    if let Some(why) = why_over(position) {
        invalid!("the game is already over: {why}");
    }
    let (lead_in, problem) = judge.one(|prober| {
        let problem = Problem::new(prober, position)?;
        if student(&problem, attacker) == position.turn() {
            return Ok((None, problem));
        }
        let mv = key.map_or_else(
            || prober.hardest_try(&History::new(position.clone())),
            |key| Ok(Some(key)),
        )?;
        let mv = mv.ok_or_else(|| Error::Uncovered("the endgames after it are not covered".into()))?;
        Ok((Some(mv), Problem::new(prober, &after(position, mv))?))
    })?;
    if let Some(why) = why_over(&problem.position) {
        invalid!("the first move ends the game ({why}), and leaves the student nothing to find");
    }
    let is_defence = problem.judgement.verdict == Verdict::Draw && problem.position.turn() != attacker;
    let fortress = match is_defence
        .then(|| Defence::of(judge, &problem.position, attacker))
        .transpose()?
    {
        Some(Defence {
            standing: Standing::Inside(fortress) | Standing::OnTheWay(fortress, _),
            ..
        }) => Some(Arc::new(*fortress)),
        _ => None,
    };
    let setting = Setting::new(
        problem.theme(),
        given.title.as_deref().unwrap_or(problem.title()),
        position.clone(),
    );
    Ok(Draft::of_move(
        Setting {
            background: given.note.clone(),
            lead_in,
            ..setting
        },
        Aim {
            fortress,
            first: key.filter(|_| lead_in.is_none()),
        },
    ))
}

/// The narrow choices that follow an exercise in the hardest line, in their order.
fn sequel(prober: &Prober, first: &Draft, brief: &Brief) -> Probed<Vec<Draft>> {
    let aim = Aim {
        first: None,
        ..first.aim()
    };
    let start = first.setting.posed();
    let mut history = History::new(start.clone());
    let mut drafts = vec![first.clone()];
    let mut mv = Play {
        prober,
        aim: &first.aim(),
        student: start.turn(),
    }
    .problem(&history)?
    .right
    .first()
    .map(|right| right.step);
    while let Some(played) = mv.filter(|_| drafts.len() < brief.count && history.plies() < LONGEST_WALK) {
        history.play(played);
        let Some(reply) = prober.hardest_try(&history)? else {
            break;
        };
        history.play(reply);
        let problem = Play {
            prober,
            aim: &aim,
            student: start.turn(),
        }
        .problem(&history)?;
        if Material::of(history.last().board()) != Material::of(start.board()) || problem.judgement.plies_left() == 0 {
            break;
        }
        let next = Draft::of_move(
            Setting::new(problem.theme(), problem.title(), problem.position.clone()),
            aim.clone(),
        );
        let is_fit = problem.is_narrow() && !problem.has_a_way_out() && brief.allows(problem.theme());
        if is_fit && !drafts.iter().any(|other| next.is_near(other)) && next.is_sound(prober)? {
            drafts.push(next);
        }
        mv = problem.right.first().map(|right| right.step);
    }
    Ok(drafts)
}

/// One position, and what follows from it. `key` is its thematic move.
pub fn from_position(judge: &Judge, given: &Given, key: Option<Move>, brief: &Brief) -> Result<Lesson> {
    let first = draft(judge, given, key, brief)?;
    let mut drafts = judge.one(|prober| sequel(prober, &first, brief))?;
    drafts.retain(|draft| brief.allows(draft.setting.theme));
    lesson(
        judge,
        given
            .title
            .clone()
            .unwrap_or_else(|| Material::of(given.position.board()).in_words()),
        &drafts,
    )
}

/// An exercise for each position, in order, with its place and its thematic move. `fault` hears of those that make none.
pub fn from_list(
    judge: &Judge,
    list: &[(String, Given, Option<Move>)],
    brief: &Brief,
    fault: &mut dyn FnMut(String),
) -> Result<Lesson> {
    let mut drafts = Vec::new();
    for (place, given, key) in list {
        if drafts.len() == brief.count {
            break;
        }
        match draft(judge, given, *key, brief) {
            Ok(draft) => drafts.extend(brief.allows(draft.setting.theme).then_some(draft)),
            Err(error) => fault(format!("{place}: {}: {error}", fen_of(&given.position))),
        }
    }
    let mut materials: Vec<_> = drafts
        .iter()
        .map(|draft| Material::of(draft.setting.position.board()))
        .collect();
    materials.dedup();
    lesson(
        judge,
        if let [material] = materials[..] {
            material.in_words()
        } else {
            "Endgame exercises".into()
        },
        &drafts,
    )
}
