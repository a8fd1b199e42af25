//! A position with its moves sorted into right and wrong, and how hard that is to see.

use shakmaty::{Chess, Color, Move, Position};

use super::exercise::{Grade, Setting};
use super::tactics::{changes_material, gives_a_piece_away};
use super::theme::Theme;
use crate::chess::rules::{Verdict, after};
use crate::judge::{Judgement, Precision, Probed, Prober, RankedMove};

/// With no more plies than this to spare, the fifty-move count is part of the problem.
pub(super) const TIGHT: i64 = 10;

pub(super) struct Problem {
    pub position: Chess,
    pub judgement: Judgement,
    /// The moves that keep the result on the scoresheet, best first.
    pub right: Vec<RankedMove>,
    /// The others, best first.
    pub wrong: Vec<RankedMove>,
}

/// Whether a move ends the matter by taking a man, promoting or mating.
pub(super) fn is_a_way_out(ranked: &RankedMove) -> bool {
    changes_material(ranked.step) || ranked.after.is_mate()
}

impl Problem {
    pub fn new(prober: &Prober, position: &Chess) -> Probed<Problem> {
        let judgement = prober.judgement(position, Precision::Verdict)?;
        let mut right = Vec::new();
        let mut wrong = Vec::new();
        for mut ranked in prober.moves(position, Precision::Verdict)? {
            if judgement.verdict == Verdict::BlessedLoss {
                ranked.verdict = ranked.verdict_with_claim(position);
            }
            if ranked.verdict.with_rule() == judgement.verdict.with_rule() {
                right.push(ranked);
            } else {
                wrong.push(ranked);
            }
        }
        Ok(Problem {
            position: position.clone(),
            judgement,
            right,
            wrong,
        })
    }

    pub fn best_move(&self) -> Option<Move> {
        self.right.first().map(|best| best.step)
    }

    /// Whether there is something to find, and something to get wrong.
    pub fn has_a_point(&self) -> bool {
        !self.right.is_empty() && !self.wrong.is_empty()
    }

    /// Whether the right moves are few, and a wrong one is tempting.
    pub fn is_narrow(&self) -> bool {
        let are_few = self.right.len() <= 2 || 3 * self.right.len() <= self.wrong.len();
        self.has_a_point() && are_few && self.temptations().next().is_some()
    }

    pub fn has_a_way_out(&self) -> bool {
        self.right.iter().any(is_a_way_out)
    }

    /// Whether the fifty-move count is part of the problem.
    pub fn is_tight(&self) -> bool {
        self.judgement.plies > 2 && self.judgement.spare().is_some_and(|spare| spare.abs() <= TIGHT)
    }

    /// The side that has something to learn: the winner, else the one whom the rule saves, else the defender. An
    /// attacker who is to move and must find a narrow draw is the exception.
    pub fn student(&self, attacker: Color) -> Color {
        let turn = self.position.turn();
        match self.judgement.verdict {
            Verdict::Win | Verdict::BlessedLoss => turn,
            Verdict::Loss | Verdict::CursedWin => !turn,
            Verdict::Draw if self.is_narrow() => turn,
            Verdict::Draw => !attacker,
        }
    }

    /// The wrong moves that do not simply give something away.
    pub fn temptations(&self) -> impl Iterator<Item = &RankedMove> {
        self.wrong.iter().filter(|wrong| self.is_tempting(wrong))
    }

    fn is_tempting(&self, wrong: &RankedMove) -> bool {
        !gives_a_piece_away(&self.position, wrong.step)
    }

    /// The wrong move that is hardest to see through.
    pub fn most_tempting(&self) -> Option<&RankedMove> {
        // Of equals, `max_by_key` takes the last, and the best is wanted.
        let worst_first = self.wrong.iter().rev();
        worst_first.max_by_key(|wrong| (self.is_tempting(wrong), self.appeal(wrong)))
    }

    /// Higher for a wrong move that is forcing, looks like the right one, and fails slowly or only just.
    fn appeal(&self, wrong: &RankedMove) -> u32 {
        let next = after(&self.position, wrong.step);
        let plies = wrong.after.plies;
        let mut appeal = match wrong.verdict {
            Verdict::Loss if self.is_tight() => plies,
            // A refutation of about eleven plies shows most.
            Verdict::Loss => 20 - plies.abs_diff(11).min(20),
            Verdict::CursedWin => 200 - plies.min(100),
            Verdict::Draw if next.is_stalemate() => 12,
            _ => 0,
        };
        if next.is_check() || wrong.step.is_zeroing() {
            appeal += 6;
        }
        if self.best_move().is_some_and(|best| best.role() == wrong.step.role()) {
            appeal += 5;
        }
        appeal
    }

    pub fn theme(&self) -> Theme {
        match self.judgement.verdict {
            Verdict::Win => Theme::Win,
            Verdict::BlessedLoss => Theme::Fiftieth,
            Verdict::CursedWin | Verdict::Draw | Verdict::Loss => Theme::Hold,
        }
    }

    /// The diagram, under a title that is true of the position by itself.
    pub fn setting(&self) -> Setting {
        let title = match self.theme() {
            Theme::Win if self.right.iter().any(|right| right.after.is_mate()) => "Mate in one",
            Theme::Win if self.is_tight() => "Win before the count runs out",
            Theme::Win => "Find the win",
            Theme::Fiftieth => "Last until you can claim",
            _ if self.has_a_way_out() => "Find the draw",
            _ => "Hold the draw",
        };
        Setting::new(self.theme(), title, self.position.clone())
    }

    /// `depth` is how many moves the solution, or else the refutation of the tempting move, takes to show its point.
    pub fn grade(&self, depth: usize) -> Grade {
        let right = self.right.len();
        let temptations = self.temptations().count();
        if self.has_a_way_out() || temptations == 0 {
            return Grade::Easy;
        }

        let fails_only_by_the_count =
            |wrong: &RankedMove| wrong.verdict.in_theory() == self.judgement.verdict.in_theory();
        if self.is_tight() && self.temptations().any(fails_only_by_the_count) {
            let is_long_and_narrow = self.judgement.plies >= 9 && right <= 2;
            return if is_long_and_narrow { Grade::Hard } else { Grade::Medium };
        }

        let is_hard_to_miss = right >= 2 * temptations;
        let is_a_short_choice_of_two = right + temptations <= 2 && depth <= 4;
        if depth <= 2 || is_hard_to_miss || is_a_short_choice_of_two {
            Grade::Easy
        } else if right == 1 && temptations >= 2 && depth >= 7 {
            Grade::Hard
        } else {
            Grade::Medium
        }
    }
}
