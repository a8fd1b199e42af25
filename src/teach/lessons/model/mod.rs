//! The model defence that a lesson teaches, and the exercises of its arc: learn it, hold it, reach it, judge it and
//! break it.

mod breaks;
mod reach;
mod twins;

use std::sync::Arc;

use shakmaty::{Chess, Color, Move, Position};

use super::coverage::{check_covered, standing};
use super::draft::Draft;
use super::exercise::Setting;
use super::guide::{POSITIONS_FOR_TRIES, Try};
use super::play::Aim;
use super::tactics::{afresh, changes_material, gives_a_piece_away};
use super::theme::Theme;
use crate::analysis::fortress::{Fortress, Standing};
use crate::chess::material::Material;
use crate::chess::rules::{Verdict, after};
use crate::error::Result;
use crate::judge::{Judge, Probed, Prober};
use crate::teach::named::Named;

/// Of each kind of exercise, so many are drafted for each that is wanted.
const SPARE_DRAFTS: usize = 6;

/// A fortress, or a named active defence.
pub(super) struct Model {
    /// Its title and idea.
    named: Option<&'static Named>,
    /// Drawn, with either side to move.
    position: Chess,
    /// The thematic move of a named position.
    key: Option<Move>,
    attacker: Color,
    fortress: Option<Arc<Fortress>>,
    /// Positions of the defence under attack, with the attacker to move.
    under_attack: Vec<Chess>,
    /// His tries in them, hardest first.
    tries: Vec<Try>,
}

/// The diagram with which a lesson introduces its defence.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opening {
    /// The model's own position, for the coach has named it.
    AsGiven,
    /// Whichever shows the idea best.
    Chosen,
}

impl Model {
    pub fn of_fortress(judge: &Judge, fortress: Fortress) -> Result<Model> {
        let under_attack = fortress.lasting_positions(POSITIONS_FOR_TRIES);
        Ok(Model {
            named: Named::held_by(&fortress),
            position: fortress.position.clone(),
            key: None,
            attacker: fortress.attacker(),
            tries: Try::hardest(judge, &under_attack, Some(&fortress))?,
            fortress: Some(Arc::new(fortress)),
            under_attack,
        })
    }

    /// A named `position` with its thematic move, in either colouring. `None` unless it is drawn.
    pub fn of_named(judge: &Judge, named: &'static Named, position: Chess, key: Move) -> Result<Option<Model>> {
        check_covered(judge.source(), &position)?;
        if judge.one(|prober| prober.fresh_verdict(&position))? != Verdict::Draw {
            return Ok(None);
        }

        let attacker = Material::of(position.board()).attacker();
        let fortress = match standing(judge, &position, attacker)? {
            Standing::Inside(fortress) => Some(Arc::new(*fortress)),
            _ => None,
        };
        let under_attack = match &fortress {
            Some(fortress) => fortress.lasting_positions(POSITIONS_FOR_TRIES),
            None if position.turn() == attacker => judge.one(|prober| pressed_from(prober, &position))?,
            None => judge.one(|prober| pressed_from(prober, &afresh(&after(&position, key))))?,
        };
        Ok(Some(Model {
            named: Some(named),
            position,
            key: Some(key),
            attacker,
            tries: Try::hardest(judge, &under_attack, fortress.as_deref())?,
            fortress,
            under_attack,
        }))
    }

    fn title(&self) -> &'static str {
        self.named.map_or("A fortress", |named| named.title)
    }

    /// What titles and answers call it.
    fn noun(&self) -> &'static str {
        if self.fortress.is_some() { "fortress" } else { "defence" }
    }

    fn aim(&self, first_move: Option<Move>) -> Aim {
        Aim {
            fortress: self.fortress.clone(),
            first_move,
        }
    }

    /// Exercises that show the defence with its rule at the moment of a test, the fittest first.
    pub fn introductions(&self, opening: Opening) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for attempt in self.tries.iter().take(SPARE_DRAFTS) {
            drafts.push(self.introduction(afresh(&attempt.posed()), Some(attempt.replies[0])));
        }
        let Some(key) = self.key else { return drafts };

        if self.position.turn() != self.attacker {
            // In a fortress, the move to learn is the one that keeps it.
            let first_move = self.fortress.is_none().then_some(key);
            drafts.insert(0, self.introduction(self.position.clone(), first_move));
        } else if opening == Opening::AsGiven {
            let mut own = self.introduction(self.position.clone(), None);
            own.setting.lead_in = Some(key);
            drafts.insert(0, own);
        } else {
            // The attacker's first move against a fortress seldom asks anything, so a real try shows it better.
            let place = if self.fortress.is_some() { drafts.len() } else { 0 };
            drafts.insert(place, self.introduction(afresh(&after(&self.position, key)), None));
        }
        drafts
    }

    fn introduction(&self, position: Chess, first_move: Option<Move>) -> Draft {
        let mut setting = Setting::new(Theme::Fortress, self.title(), position);
        setting.background = self.named.map(|named| named.idea.to_owned());
        // The rule is put into words once all the exercises are known.
        setting.zone = self.fortress.as_ref().map(|fortress| fortress.zone.clone());
        Draft::to_play(setting, self.aim(first_move))
    }

    /// An exercise for each try that leaves few saving replies.
    pub fn holds(&self) -> Vec<Draft> {
        let title = format!("Hold the {}", self.noun());
        let mut drafts = Vec::new();
        for attempt in &self.tries {
            if attempt.saving.len() <= attempt.traps.len().max(3) {
                let setting = Setting::new(Theme::Hold, &title, afresh(&attempt.posed()));
                let first_move = self.fortress.is_some().then_some(attempt.replies[0]);
                drafts.push(Draft::to_play(setting, self.aim(first_move)));
            }
        }
        drafts
    }
}

/// Where an active defence may stand a few moves on, if the attacker presses and the defender has little choice.
fn pressed_from(prober: &Prober, home: &Chess) -> Probed<Vec<Chess>> {
    const EXPANDED: usize = POSITIONS_FOR_TRIES / 8;
    const KEPT: usize = POSITIONS_FOR_TRIES / 4;

    let mut positions = vec![home.clone()];
    for index in 0..EXPANDED {
        let Some(position) = positions.get(index).cloned() else {
            break;
        };
        for attack in position.legal_moves() {
            if changes_material(attack) || gives_a_piece_away(&position, attack) {
                continue;
            }
            let mut reached = after_forced_replies(prober, &after(&position, attack))?;
            reached.retain(|next| !positions.contains(next));
            positions.extend(reached.into_iter().take(2));
        }
    }
    positions.truncate(KEPT);
    Ok(positions)
}

/// The positions after the defender's drawing moves, if he has just a few and all are quiet.
fn after_forced_replies(prober: &Prober, posed: &Chess) -> Probed<Vec<Chess>> {
    let mut saving = prober.saving_moves(posed)?;
    let has_little_choice = saving.len() <= 4 && !saving.iter().copied().any(changes_material);
    if !has_little_choice || prober.fresh_verdict(posed)? != Verdict::Draw {
        return Ok(Vec::new());
    }
    saving.retain(|&mv| !gives_a_piece_away(posed, mv));
    Ok(saving.into_iter().map(|mv| afresh(&after(posed, mv))).collect())
}
