//! The defence that a lesson teaches, and the exercises of its arc: learn it, hold it, reach it, judge it, break it.

use std::sync::Arc;

use shakmaty::{Chess, Color, Move, Position};

use super::draft::{Draft, Plan};
use super::guide::{ORIGINALS, POSITIONS};
use super::play::{Aim, Play};
use super::problem::{Problem, changes_material};
use super::retract::retractions;
use super::tactics::gives_a_piece_away;
use super::twin::Twin;
use super::{Grade, Question, Setting, Theme, Try};
use crate::analysis::fortress::{Defence, Fortress, Standing};
use crate::chess::fen::with_clock;
use crate::chess::rules::{History, Verdict, after, position, side_name};
use crate::error::Result;
use crate::judge::{Judge, Probed, Prober};
use crate::teach::named::Named;
use crate::words::capitalized;

/// Of each kind of exercise, so many are drafted for each that is wanted.
const SPARE: usize = 6;

pub(super) struct Model {
    title: String,
    idea: Option<&'static str>,
    /// Drawn, with either side to move.
    position: Chess,
    key: Option<Move>,
    attacker: Color,
    fortress: Option<Arc<Fortress>>,
    /// Positions of the defence under attack, attacker to move, and his tries in them.
    siege: Vec<Chess>,
    tries: Vec<Try>,
}

/// As a new diagram: at move 1, and with the count at 0.
pub(super) fn afresh(old: &Chess) -> Chess {
    match old.legal_ep_square() {
        Some(_) => with_clock(old, 0),
        None => position(old.board().clone(), old.turn()).expect("the position is legal"),
    }
}

/// Where an active defence may stand a few moves on, if the attacker presses and the defender has little choice.
fn pressed(prober: &Prober, home: &Chess) -> Probed<Vec<Chess>> {
    let mut positions = vec![home.clone()];
    for at in 0..POSITIONS / 8 {
        let Some(position) = positions.get(at).cloned() else {
            break;
        };
        for attack in position
            .legal_moves()
            .into_iter()
            .filter(|&mv| !changes_material(mv) && !gives_a_piece_away(&position, mv))
        {
            let posed = after(&position, attack);
            let saving = prober.saving_moves(&posed)?;
            if saving.len() <= 4
                && !saving.iter().any(|&mv| changes_material(mv))
                && prober.fresh_verdict(&posed)? == Verdict::Draw
            {
                let replies = saving
                    .into_iter()
                    .filter(|&mv| !gives_a_piece_away(&posed, mv))
                    .map(|mv| afresh(&after(&posed, mv)));
                let new: Vec<_> = replies.filter(|next| !positions.contains(next)).take(2).collect();
                positions.extend(new);
            }
        }
    }
    positions.truncate(POSITIONS / 4);
    Ok(positions)
}

impl Model {
    fn new(
        judge: &Judge,
        (position, key): (Chess, Option<Move>),
        attacker: Color,
        fortress: Option<Fortress>,
    ) -> Result<Model> {
        let siege = match (&fortress, key.filter(|_| position.turn() != attacker)) {
            (Some(fortress), _) => fortress.siege_positions(POSITIONS),
            (None, key) => judge.one(|prober| {
                pressed(
                    prober,
                    &key.map_or_else(|| position.clone(), |key| afresh(&after(&position, key))),
                )
            })?,
        };
        let tries = Try::hardest(judge, &siege, fortress.as_ref())?;
        Ok(Model {
            title: "A fortress".into(),
            idea: None,
            position,
            key,
            attacker,
            fortress: fortress.map(Arc::new),
            siege,
            tries,
        })
    }

    pub fn of_fortress(judge: &Judge, fortress: Fortress) -> Result<Model> {
        let named = Named::held_by(&fortress);
        let model = Model::new(
            judge,
            (fortress.position.clone(), None),
            fortress.attacker(),
            Some(fortress),
        )?;
        Ok(match named {
            Some(named) => Model {
                title: named.title.into(),
                idea: Some(named.idea),
                ..model
            },
            None => model,
        })
    }

    /// `None` unless the position is drawn. `swapped` gives it the other colouring.
    pub fn of_named(judge: &Judge, named: &'static Named, swapped: bool) -> Result<Option<Model>> {
        let (position, key) = named.coloured(swapped);
        let defence = Defence::of(
            judge,
            &position,
            crate::chess::material::Material::of(position.board()).attacker(),
        )?;
        if defence.judgement.verdict != Verdict::Draw {
            return Ok(None);
        }
        let fortress = if let Standing::Inside(fortress) = defence.standing {
            Some(*fortress)
        } else {
            None
        };
        let model = Model::new(judge, (position, Some(key)), defence.attacker, fortress)?;
        Ok(Some(Model {
            title: named.title.into(),
            idea: Some(named.idea),
            ..model
        }))
    }

    fn aim(&self, first: Option<Move>) -> Aim {
        Aim {
            fortress: self.fortress.clone(),
            first,
        }
    }

    fn thing(&self) -> &'static str {
        if self.fortress.is_some() { "fortress" } else { "defence" }
    }

    /// The defence with its rule, at the moment of a test. With `as_given`, the diagram is the model's own position.
    pub fn introductions(&self, as_given: bool) -> Vec<Draft> {
        let rule = self
            .fortress
            .as_ref()
            .map(|fortress| format!("{}.", capitalized(fortress.zone.in_words())));
        let background = [self.idea.map(String::from), rule]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ");
        let draft = |position: Chess, lead_in, first| {
            let setting = Setting::new(Theme::Fortress, &self.title, position);
            let setting = Setting {
                background: Some(background.clone()),
                marked: self.fortress.clone(),
                lead_in,
                ..setting
            };
            Draft::of_move(setting, self.aim(first))
        };
        let own = match self.key {
            Some(key) if self.position.turn() != self.attacker => Some(draft(
                self.position.clone(),
                None,
                Some(key).filter(|_| self.fortress.is_none()),
            )),
            Some(key) if as_given => Some(draft(self.position.clone(), Some(key), None)),
            key => key.map(|key| draft(afresh(&after(&self.position, key)), None, None)),
        };
        let tried = |test: &Try| draft(afresh(&test.posed()), None, Some(test.replies[0]));
        // The attacker's first move against a fortress seldom asks anything, so a real try shows it better.
        let tries = self.tries.iter().take(SPARE).map(tried);
        match self.fortress.is_some() && !as_given && self.position.turn() == self.attacker {
            true => tries.chain(own).collect(),
            false => own.into_iter().chain(tries).collect(),
        }
    }

    pub fn holds(&self) -> Vec<Draft> {
        let draft = |test: &Try| {
            let setting = Setting::new(Theme::Hold, format!("Hold the {}", self.thing()), afresh(&test.posed()));
            Draft::of_move(setting, self.aim(self.fortress.as_ref().map(|_| test.replies[0])))
        };
        let is_a_test = |test: &&Try| test.saving.len() <= 3.max(test.traps.len());
        self.tries.iter().filter(is_a_test).map(draft).collect()
    }

    /// Positions one and two moves short of the set-up, in which little else draws.
    pub fn reaches(&self, judge: &Judge, wanted: usize) -> Result<Vec<Draft>> {
        let is_home = |position: &Chess| match &self.fortress {
            Some(fortress) => fortress.zone.has(position.board()),
            None => position.board().by_color(!self.attacker) == self.siege[0].board().by_color(!self.attacker),
        };
        let one_back = |prober: &Prober, goal: &Chess| {
            let mut found = Vec::new();
            for (before, mv) in
                retractions(goal).filter(|(before, _)| !is_home(before) && before.capture_moves().is_empty())
            {
                let saving = prober.saving_moves(&before)?;
                let astray = saving
                    .iter()
                    .filter(|&&other| other != mv && !is_home(&after(&before, other)))
                    .count();
                let choices = before.legal_moves().len();
                if saving.len() < choices && 3 * astray < choices && prober.fresh_verdict(&before)? == Verdict::Draw {
                    found.push(((astray, std::cmp::Reverse(choices.min(6))), before, mv));
                }
            }
            Probed::Ok(found)
        };
        let narrowest = |goals: &[Chess]| {
            let mut found: Vec<_> = judge
                .each(goals, one_back)
                .into_iter()
                .collect::<Result<Vec<_>>>()?
                .concat();
            found.sort_by_key(|&(key, ..)| key);
            found.truncate(2 * SPARE * wanted);
            Result::Ok(found)
        };
        // The attacker's men may have stood elsewhere: that gives an active defence more than its one position.
        let mut goals: Vec<_> = self
            .siege
            .iter()
            .filter(|position| is_home(position))
            .take(POSITIONS / 3)
            .cloned()
            .collect();
        let elsewhere = position(self.siege[0].board().clone(), !self.attacker).filter(|_| self.fortress.is_none());
        goals.extend(elsewhere.iter().flat_map(retractions).map(|(before, _)| before));
        let near = narrowest(&goals)?;
        let earlier: Vec<_> = near
            .iter()
            .take(SPARE)
            .filter(|_| self.fortress.is_some())
            .flat_map(|(_, before, _)| retractions(before).take(12))
            .map(|(before, _)| before)
            .collect();
        let far = narrowest(&earlier)?;
        let title = match self.fortress {
            Some(_) => "Reach the fortress".into(),
            None => {
                format!(
                    "Set up {}",
                    self.title
                        .replacen("The ", "the ", 1)
                        .replacen("A ", "the defence with a ", 1)
                )
            }
        };
        let both = (0..near.len()).flat_map(|at| [near.get(at), far.get(at)]).flatten();
        let is_true = |(_, before, mv): &&(_, Chess, Move)| self.fortress.is_some() || is_home(&after(before, *mv));
        Ok(both
            .filter(is_true)
            .map(|(_, before, mv)| {
                Draft::of_move(Setting::new(Theme::Reach, &title, before.clone()), self.aim(Some(*mv)))
            })
            .collect())
    }

    pub fn twins(&self, judge: &Judge, wanted: usize) -> Result<Vec<Twin>> {
        let own = Some(&self.position).filter(|position| position.turn() == self.attacker);
        let spread = self
            .siege
            .iter()
            .step_by(self.siege.len().div_ceil(2 * ORIGINALS).max(1));
        let originals: Vec<_> = own
            .into_iter()
            .chain(spread)
            .filter(|position| !position.is_check())
            .cloned()
            .collect();
        judge.one(|prober| Twin::of(prober, &originals, 4 + 4 * wanted))
    }

    /// "Fortress or not?" of a twin, and of the position that it is the twin of.
    pub fn questions(&self, prober: &Prober, twin: &Twin) -> Probed<[Draft; 2]> {
        let attacker = side_name(self.attacker);
        let defender = side_name(!self.attacker);
        let draft = |position: &Chess, answer: bool, reason: String, line| {
            let title = if self.fortress.is_some() {
                "Fortress or not?"
            } else {
                "Does the defence hold?"
            };
            let question = Question {
                moves: History::new(position.clone()),
                answer,
                reason,
                line,
            };
            let prompt = format!("{attacker} is to move. Can {defender} hold the draw?");
            Draft {
                setting: Setting::new(Theme::Twin, title, position.clone()),
                plan: Plan::Question(prompt, question, Grade::Medium),
            }
        };
        let mut history = History::new(twin.original.clone());
        let aim = self.aim(None);
        let attack = prober.hardest_try(&history)?;
        attack.inspect(|&attack| history.play(attack));
        let turns = match attack.filter(|_| !history.last().is_game_over()) {
            Some(_) => Play {
                prober,
                aim: &aim,
                student: !self.attacker,
            }
            .turns(history.last(), 0)?,
            None => Vec::new(),
        };
        let shuffle = attack
            .map(super::Step::plain)
            .into_iter()
            .chain(super::MoveTree { turns, mistake: None }.main_line())
            .take(6);
        let held = match &self.fortress {
            Some(fortress) => format!("It is the fortress: {}.", fortress.zone.in_words()),
            None => format!("{defender} is in time to keep the defence going."),
        };
        let lost = format!(
            "With {}, the {} fails. {}",
            twin.change,
            self.thing(),
            twin.refutation.point
        );
        Ok([
            draft(&twin.original, true, held, shuffle.collect()),
            draft(&twin.position, false, lost, twin.refutation.steps.clone()),
        ])
    }

    /// The attacker's narrow choices in beating the twins and the defender's mistakes, where the end is in sight.
    pub fn breaks(&self, judge: &Judge, twins: &[Twin]) -> Result<Vec<Draft>> {
        let slips = self.tries.iter().take(2 * SPARE).flat_map(|test| {
            test.traps
                .iter()
                .take(2)
                .map(|&trap| afresh(&after(&test.posed(), trap)))
        });
        let starts: Vec<_> = twins.iter().map(|twin| twin.position.clone()).chain(slips).collect();
        let of_start = |prober: &Prober, start: &Chess| {
            let refutation = super::Refutation::of(prober, start)?;
            let mut position = start.clone();
            let mut best = None;
            for (ply, played) in refutation.steps.iter().enumerate().take(7) {
                let left = (refutation.steps.len() - ply).div_ceil(2);
                if ply % 2 == 0 && left >= 2 {
                    let problem = Problem::new(prober, &afresh(&position))?;
                    if problem.judgement.verdict == Verdict::Win && problem.has_a_point() && !problem.has_a_way_out() {
                        let flaws = (
                            left.saturating_sub(8).div_ceil(4),
                            !problem.is_narrow(),
                            ply / 2 + problem.right.len().min(4) + left.abs_diff(5) / 2,
                        );
                        best = best
                            .into_iter()
                            .chain([(flaws, problem.position)])
                            .min_by_key(|(flaws, _)| *flaws);
                    }
                }
                position.play_unchecked(played.mv);
            }
            Ok(best)
        };
        let mut found: Vec<_> = Vec::new();
        for (number, best) in judge.each(&starts, of_start).into_iter().enumerate() {
            found.extend(
                best?.map(|((length, is_wide, rest), position)| {
                    ((length, is_wide, number >= twins.len(), rest), position)
                }),
            );
        }
        found.sort_by_key(|&(flaws, _)| flaws);
        let title = |is_slip| {
            if is_slip {
                "Punish the slip".into()
            } else {
                format!("Break the faulty {}", self.thing())
            }
        };
        let draft = |((_, _, is_slip, _), position)| {
            Draft::of_move(Setting::new(Theme::Break, title(is_slip), position), self.aim(None))
        };
        Ok(found.into_iter().map(draft).collect())
    }
}
