//! Works out one exercise: the right moves, the tempting mistake, and a main line.

use shakmaty::{Chess, Move, Position};

use super::{Attempt, Exercise, Solution, Step, Task, Theme, words};
use crate::{
    Judgement, Precision, RankedMove, Verdict,
    judge::{Probed, Prober, Stop},
    rules::History,
    rules::after,
};

const MAIN_LINE_PLIES: usize = 9;
const REFUTATION_PLIES: usize = 5;
/// A mistake that is punished sooner than this is a blunder, not a temptation.
const SUBTLE: u32 = 5;

/// A position with its moves sorted into right and wrong.
pub(super) struct Problem {
    pub position: Chess,
    pub judgement: Judgement,
    pub right: Vec<RankedMove>,
    pub wrong: Vec<RankedMove>,
}

impl Problem {
    pub fn new(prober: &Prober, position: &Chess) -> Probed<Problem> {
        let judgement = prober.judgement(position, Precision::Verdict)?;
        let keeps = |ranked: &RankedMove| ranked.verdict.with_rule() == judgement.verdict.with_rule();
        let (right, wrong) = prober.moves(position, Precision::Verdict)?.into_iter().partition(keeps);
        Ok(Problem { position: position.clone(), judgement, right, wrong })
    }

    /// Whether there is something to find, and something to get wrong.
    pub fn has_a_point(&self) -> bool {
        !self.right.is_empty() && !self.wrong.is_empty()
    }

    fn is_subtle(&self, wrong: &RankedMove) -> bool {
        match wrong.verdict {
            Verdict::Loss => wrong.after.plies >= SUBTLE,
            Verdict::CursedWin => true,
            _ => after(&self.position, wrong.step).capture_moves().is_empty(),
        }
    }

    /// The wrong moves that do not simply give something away.
    pub fn temptations(&self) -> usize {
        self.wrong.iter().filter(|wrong| self.is_subtle(wrong)).count()
    }

    /// The wrong move that is hardest to see through: it loses slowly, wins a little late, or leaves the fewest saving replies.
    fn most_tempting(&self, prober: &Prober) -> Probed<&RankedMove> {
        let mut appeals = Vec::new();
        for wrong in &self.wrong {
            let next = after(&self.position, wrong.step);
            let depth = match wrong.verdict {
                Verdict::Loss => i64::from(wrong.after.plies.min(40)),
                Verdict::CursedWin => 200 - i64::from(wrong.after.plies.min(100)),
                _ => 40 - (40 * prober.saving_moves(&next)?.len() / next.legal_moves().len().max(1)) as i64,
            };
            let is_check = next.is_check();
            let appeal =
                depth + 6 * i64::from(is_check) + 3 * i64::from(wrong.step.role() == self.right[0].step.role());
            appeals.push(((self.is_subtle(wrong), appeal), wrong));
        }
        Ok(appeals.into_iter().rev().max_by_key(|&(appeal, _)| appeal).expect("there is a wrong move").1)
    }

    pub fn theme(&self) -> Theme {
        match self.judgement.verdict {
            Verdict::Win => Theme::Win,
            Verdict::BlessedLoss => Theme::Fiftieth,
            _ => Theme::Hold,
        }
    }

    /// The exercise, with `played` as the mistake if the student made one.
    pub fn exercise(&self, prober: &Prober, played: Option<Move>) -> Probed<Exercise> {
        let say = |ranked: &RankedMove| words::outcome(&self.position, self.judgement.verdict, ranked);
        let attempts = [(true, &self.right), (false, &self.wrong)].into_iter();
        let attempts = attempts.flat_map(|(right, moves)| {
            moves.iter().map(move |ranked| Attempt { step: ranked.step, right, comment: say(ranked) })
        });
        let mistake = self
            .wrong
            .iter()
            .find(|wrong| Some(wrong.step) == played)
            .map_or_else(|| self.most_tempting(prober), Ok)?;
        let mut main_line = self.line(prober, self.right[0].step, MAIN_LINE_PLIES, true)?;
        main_line[0].comment = Some(say(&self.right[0]));
        let mut played_out = History::new(self.position.clone());
        main_line.iter().for_each(|played| played_out.play(played.step));
        let reply = match prober.hardest_try(&played_out) {
            Err(Stop::Failed(error)) if error.is_unknown() => None,
            reply => reply?,
        };
        let mut refutation = self.line(prober, mistake.step, REFUTATION_PLIES, false)?;
        refutation[0].comment = Some(say(mistake));

        let depth = if self.judgement.verdict == Verdict::Draw { mistake.after.plies } else { self.judgement.plies };
        let quiet = !after(&self.position, self.right[0].step).is_check();
        Ok(Exercise {
            theme: self.theme(),
            title: self.theme().title().into(),
            background: None,
            position: self.position.clone(),
            prompt: words::prompt(&self.position, &self.judgement),
            difficulty: (depth.min(60) / 2 + self.temptations() as u32 + 5 * u32::from(quiet))
                / self.right.len().min(3) as u32
                + 4,
            task: Task::FindTheMove(Solution { attempts: attempts.collect(), main_line, reply, mistake: refutation }),
        })
    }

    /// Play from `first` on, to a move of the student's.
    fn line(&self, prober: &Prober, first: Move, most: usize, remarks: bool) -> Probed<Vec<Step>> {
        let mut history = History::new(self.position.clone());
        history.play(first);
        let mut line = vec![Step::plain(first)];
        while line.len() + 2 <= most
            && !line.iter().any(|played| played.step.is_capture() || played.step.is_promotion())
        {
            let Some(reply) = prober.hardest_try(&history)? else { break };
            history.play(reply);
            let next = Problem::new(prober, history.last())?;
            let Some(answer) = next.right.first().filter(|_| history.last().halfmoves() < next.judgement.limit.plies())
            else {
                if history.last().is_checkmate() && line.len() > 1 {
                    line.last_mut().expect("the line has begun").comment = Some("Mate follows at once.".into());
                }
                break;
            };
            history.play(answer.step);
            let only = remarks && next.right.len() == 1 && !next.wrong.is_empty();
            line.extend([
                Step::plain(reply),
                Step { step: answer.step, only, comment: only.then(|| "The only move.".into()) },
            ]);
        }
        Ok(line)
    }
}
