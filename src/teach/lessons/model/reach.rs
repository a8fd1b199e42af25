//! Exercises in which the defender must get into the model's set-up.

use std::cmp::Reverse;

use shakmaty::{Chess, Position};

use super::{Model, SPARE_DRAFTS};
use crate::chess::rules::{Verdict, after, position};
use crate::error::Result;
use crate::judge::{Judge, Probed, Prober};
use crate::teach::lessons::draft::Draft;
use crate::teach::lessons::exercise::Setting;
use crate::teach::lessons::guide::POSITIONS_FOR_TRIES;
use crate::teach::lessons::retract::{Retraction, retractions};
use crate::teach::lessons::theme::Theme;

/// How many of the attacker's moves are taken back from a position that is one move short of a fortress.
const ATTACKS_RETRACTED: usize = 12;

/// A move of the defender's towards the set-up.
struct Approach {
    way: Retraction,
    /// How many other moves draw without entering the set-up.
    other_draws: usize,
    legal_moves: usize,
}

impl Model {
    /// Positions one and two moves short of the set-up, by turns, in which little else draws.
    pub fn reaches(&self, judge: &Judge, wanted: usize) -> Result<Vec<Draft>> {
        let mut near = self.narrowest_approaches(judge, &self.goals(), wanted)?;
        let mut far = Vec::new();
        if self.fortress.is_some() {
            let mut earlier = Vec::new();
            for way in near.iter().take(SPARE_DRAFTS) {
                let attacks = retractions(&way.before).into_iter().take(ATTACKS_RETRACTED);
                earlier.extend(attacks.map(|attack| attack.before));
            }
            far = self.narrowest_approaches(judge, &earlier, wanted)?;
        } else {
            near.retain(|way| self.is_home(&after(&way.before, way.mv)));
        }

        let title = self.reach_title();
        let draft = |way: &Retraction| {
            let setting = Setting::new(Theme::Reach, &title, way.before.clone());
            Draft::to_play(setting, self.aim(Some(way.mv)))
        };
        let mut drafts = Vec::new();
        for (index, way) in near.iter().enumerate() {
            drafts.push(draft(way));
            if let Some(longer_way) = far.get(index) {
                drafts.push(draft(longer_way));
            }
        }
        Ok(drafts)
    }

    fn reach_title(&self) -> String {
        if self.fortress.is_some() {
            return "Reach the fortress".into();
        }
        let name = self.title().replacen("The ", "the ", 1);
        format!("Set up {}", name.replacen("A ", "the defence with a ", 1))
    }

    /// Whether the defender's men stand in the set-up.
    fn is_home(&self, position: &Chess) -> bool {
        let defenders = |position: &Chess| position.board().by_color(!self.attacker);
        match &self.fortress {
            Some(fortress) => fortress.zone.has(position.board()),
            None => defenders(position) == defenders(&self.under_attack[0]),
        }
    }

    /// Positions in which the defender has just arrived.
    fn goals(&self) -> Vec<Chess> {
        let at_home = self.under_attack.iter().filter(|position| self.is_home(position));
        let mut goals: Vec<_> = at_home.take(POSITIONS_FOR_TRIES / 3).cloned().collect();

        // The attacker's men may have stood elsewhere: that gives an active defence more than its one position.
        if self.fortress.is_none()
            && let Some(attacked) = position(self.under_attack[0].board().clone(), !self.attacker)
        {
            goals.extend(retractions(&attacked).into_iter().map(|attack| attack.before));
        }
        goals
    }

    fn narrowest_approaches(&self, judge: &Judge, goals: &[Chess], wanted: usize) -> Result<Vec<Retraction>> {
        let mut approaches = Vec::new();
        for found in judge.each(goals, |prober, goal| self.approaches(prober, goal)) {
            approaches.extend(found?);
        }
        approaches.sort_by_key(|approach| (approach.other_draws, Reverse(approach.legal_moves.min(6))));
        approaches.truncate(2 * SPARE_DRAFTS * wanted);
        Ok(approaches.into_iter().map(|approach| approach.way).collect())
    }

    /// The defender's moves to `goal` from drawn positions outside the set-up, in which he could go wrong.
    fn approaches(&self, prober: &Prober, goal: &Chess) -> Probed<Vec<Approach>> {
        let mut approaches = Vec::new();
        for way in retractions(goal) {
            let before = &way.before;
            if self.is_home(before) || !before.capture_moves().is_empty() {
                continue;
            }

            let saving = prober.saving_moves(before)?;
            let elsewhere = saving
                .iter()
                .filter(|&&mv| mv != way.mv && !self.is_home(&after(before, mv)));
            let other_draws = elsewhere.count();
            let legal_moves = before.legal_moves().len();
            let is_narrow = saving.len() < legal_moves && 3 * other_draws < legal_moves;
            if is_narrow && prober.fresh_verdict(before)? == Verdict::Draw {
                approaches.push(Approach {
                    way,
                    other_draws,
                    legal_moves,
                });
            }
        }
        Ok(approaches)
    }
}
