//! A position with its moves sorted into right and wrong, and how hard that is to see.

use shakmaty::{Chess, Move, Position};

use super::tactics::gives_a_piece_away;
use super::{Grade, Theme};
use crate::chess::rules::{Verdict, after};
use crate::judge::{Judgement, Precision, Probed, Prober, RankedMove};

/// With no more plies than this to spare, the fifty-move count is part of the problem.
pub(super) const TIGHT: i64 = 10;

pub(super) struct Problem {
    pub position: Chess,
    pub judgement: Judgement,
    /// Both best first.
    pub right: Vec<RankedMove>,
    pub wrong: Vec<RankedMove>,
}

pub(super) fn changes_material(mv: Move) -> bool {
    mv.is_capture() || mv.is_promotion()
}

impl Problem {
    pub fn new(prober: &Prober, position: &Chess) -> Probed<Problem> {
        let judgement = prober.judgement(position, Precision::Verdict)?;
        let keeps = |ranked: &RankedMove| ranked.verdict.with_rule() == judgement.verdict.with_rule();
        let mut moves = prober.moves(position, Precision::Verdict)?;
        // At the end of the count a quiet move need only be declared, and the claim comes before any answer to it.
        if judgement.verdict == Verdict::BlessedLoss && judgement.plies_left() <= 1 {
            moves
                .iter_mut()
                .filter(|ranked| !ranked.step.is_zeroing())
                .for_each(|ranked| ranked.verdict = Verdict::BlessedLoss);
        }
        let (right, wrong) = moves.into_iter().partition(keeps);
        Ok(Problem {
            position: position.clone(),
            judgement,
            right,
            wrong,
        })
    }

    /// Whether there is something to find, and something to get wrong.
    pub fn has_a_point(&self) -> bool {
        !self.right.is_empty() && !self.wrong.is_empty()
    }

    /// Whether the right moves are few, and a wrong one is tempting.
    pub fn is_narrow(&self) -> bool {
        let few = self.right.len() <= 2 || 3 * self.right.len() <= self.wrong.len();
        self.has_a_point() && few && self.temptations().next().is_some()
    }

    /// Whether a right move ends the matter by taking a man, promoting or mating.
    pub fn has_a_way_out(&self) -> bool {
        self.right
            .iter()
            .any(|right| changes_material(right.step) || right.after.is_mate())
    }

    pub fn is_tight(&self) -> bool {
        self.judgement.plies > 2 && self.judgement.spare().is_some_and(|spare| spare.abs() <= TIGHT)
    }

    /// The wrong moves that do not simply give something away.
    pub fn temptations(&self) -> impl Iterator<Item = &RankedMove> {
        self.wrong
            .iter()
            .filter(|wrong| !gives_a_piece_away(&self.position, wrong.step))
    }

    /// The wrong move that is hardest to see through: it looks like the right one, and fails slowly or only just.
    pub fn most_tempting(&self) -> Option<&RankedMove> {
        let appeal = |wrong: &&RankedMove| {
            let depth = match wrong.verdict {
                // A refutation that takes very long shows nothing.
                Verdict::Loss if !self.is_tight() => 20 - i64::from(wrong.after.plies.abs_diff(11).min(20)),
                Verdict::Loss => i64::from(wrong.after.plies),
                Verdict::CursedWin => 200 - i64::from(wrong.after.plies.min(100)),
                Verdict::Draw if after(&self.position, wrong.step).is_stalemate() => 12,
                _ => 0,
            };
            let is_alike = self
                .right
                .first()
                .is_some_and(|right| right.step.role() == wrong.step.role());
            let is_forcing = after(&self.position, wrong.step).is_check() || wrong.step.is_zeroing();
            (
                !gives_a_piece_away(&self.position, wrong.step),
                depth + 6 * i64::from(is_forcing) + 5 * i64::from(is_alike),
            )
        };
        self.wrong.iter().rev().max_by_key(appeal)
    }

    pub fn theme(&self) -> Theme {
        match self.judgement.verdict {
            Verdict::Win => Theme::Win,
            Verdict::BlessedLoss => Theme::Fiftieth,
            Verdict::CursedWin | Verdict::Draw | Verdict::Loss => Theme::Hold,
        }
    }

    /// A title that is true of the position by itself.
    pub fn title(&self) -> &'static str {
        match self.theme() {
            Theme::Win if self.right.iter().any(|right| right.after.is_mate()) => "Mate in one",
            Theme::Win if self.is_tight() => "Win before the count runs out",
            Theme::Win => "Find the win",
            Theme::Fiftieth => "Last until you can claim",
            _ if self.has_a_way_out() => "Find the draw",
            _ => "Hold the draw",
        }
    }

    /// `depth` is how many moves the solution, or else the refutation of the tempting move, takes to show its point.
    pub fn grade(&self, depth: usize) -> Grade {
        let right = self.right.len();
        let temptations = self.temptations().count();
        let is_race = self.is_tight()
            && self
                .temptations()
                .any(|wrong| wrong.verdict.in_theory() == self.judgement.verdict.in_theory());
        match () {
            () if self.has_a_way_out() || temptations == 0 => Grade::Easy,
            () if is_race && self.judgement.plies >= 9 && right <= 2 => Grade::Hard,
            () if is_race => Grade::Medium,
            () if depth <= 2 || right >= 2 * temptations || right + temptations <= 2 && depth <= 4 => Grade::Easy,
            () if right == 1 && temptations >= 2 && depth >= 7 => Grade::Hard,
            () => Grade::Medium,
        }
    }
}
