//! "Fortress or not?": questions on the model and its losing twins.

use shakmaty::{Chess, Position};

use super::Model;
use crate::chess::rules::{History, Limit, after, side_name};
use crate::error::Result;
use crate::judge::{Judge, Probed, Prober};
use crate::teach::lessons::coverage::is_over;
use crate::teach::lessons::draft::{Draft, Plan};
use crate::teach::lessons::exercise::{Grade, LineMove, MoveTree, Question, Setting};
use crate::teach::lessons::guide::POSITIONS_FOR_TWINS;
use crate::teach::lessons::play::Play;
use crate::teach::lessons::theme::Theme;
use crate::teach::lessons::tree;
use crate::teach::lessons::twin::Twin;

/// The plies that show a defence holding.
const PLIES_SHOWN: usize = 6;

impl Model {
    /// Enough twins to choose so many exercises from, best first.
    pub fn twins(&self, judge: &Judge, wanted: usize) -> Result<Vec<Twin>> {
        let mut originals = Vec::new();
        if self.position.turn() == self.attacker {
            originals.push(self.position.clone());
        }
        let stride = self.under_attack.len().div_ceil(2 * POSITIONS_FOR_TWINS).max(1);
        originals.extend(self.under_attack.iter().step_by(stride).cloned());
        originals.retain(|position| !position.is_check());
        judge.one(|prober| Twin::find(prober, &originals, 4 + 4 * wanted))
    }

    /// The question on the position that holds, and the one on its twin.
    pub fn pair_of_questions(&self, prober: &Prober, twin: &Twin) -> Probed<[Draft; 2]> {
        let why_it_holds = match &self.fortress {
            Some(fortress) if fortress.zone.is_forgiving() => {
                format!("It is the fortress: {}.", fortress.zone.in_words())
            }
            Some(_) => "It is the fortress.".into(),
            None => format!("{} is in time to keep the defence going.", side_name(!self.attacker)),
        };
        let holds = Question {
            moves: Vec::new(),
            position: twin.original.clone(),
            answer: true,
            reason: why_it_holds,
            line: self.line_that_holds(prober, &twin.original)?,
        };

        let point = &twin.refutation.point;
        let fails = Question {
            moves: Vec::new(),
            position: twin.position.clone(),
            answer: false,
            reason: format!("With {}, the {} fails. {point}", twin.change, self.noun()),
            line: twin.refutation.line.clone(),
        };
        Ok([self.draft_of(holds), self.draft_of(fails)])
    }

    fn line_that_holds(&self, prober: &Prober, start: &Chess) -> Probed<Vec<LineMove>> {
        let Some(attack) = prober.hardest_try(&History::new(start.clone()))? else {
            return Ok(Vec::new());
        };
        let mut line = vec![LineMove::plain(attack)];
        let posed = after(start, attack);
        if !is_over(&posed, Limit::None) {
            let aim = self.aim(None);
            let turns = tree::grow(&Play::new(prober, &aim, !self.attacker), &posed, 0)?;
            line.extend(MoveTree { turns, mistake: None }.main_line());
        }
        line.truncate(PLIES_SHOWN);
        Ok(line)
    }

    fn draft_of(&self, question: Question) -> Draft {
        let title = if self.fortress.is_some() {
            "Fortress or not?"
        } else {
            "Does the defence hold?"
        };
        let attacker = side_name(self.attacker);
        let defender = side_name(!self.attacker);
        Draft {
            setting: Setting::new(Theme::Twin, title, question.position.clone()),
            plan: Plan::Ask {
                prompt: format!("{attacker} is to move. Can {defender} hold the draw?"),
                question,
                grade: Grade::Medium,
            },
        }
    }
}
