//! The moves of a game that gave away a win or a draw.

use shakmaty::{Chess, Move, Position};

use super::audit::JudgedMove;
use super::finding::{Finding, FindingKind};
use super::review::{Review, too_late};
use crate::chess::rules::{Cause, ClaimRule, History, Verdict, numbered};
use crate::judge::{Precision, Probed, Prober, Stop};

/// How far a better line is shown.
const MOST_PLIES_OF_A_LINE: usize = 9;

impl Review<'_> {
    /// Notes each mistake that was made while the game was on, with a better move.
    pub fn find_mistakes(&mut self, prober: &Prober) -> Probed<()> {
        let end = self.end();
        for judged in JudgedMove::all(self.judged).filter(|judged| judged.after.ply <= end) {
            let position = &self.history.positions()[judged.before.ply];
            let played = self.history.moves()[judged.before.ply];
            let Some(kind) = self.kind_of_mistake(judged, played) else {
                continue;
            };

            let better = better_move(prober, position, played, judged.had())?;
            // Where only a claim would have saved him, the fault is the missed claim.
            if better.is_none() && kind == FindingKind::DrawThrown {
                continue;
            }
            let detail = format!("{} {}.", numbered(position, played), what_it_does(kind, judged));
            let finding = Finding::new(judged.after.ply, kind, Some(position.turn()), detail);
            let finding = self.findings.push_mut(finding.with_better(position, better));
            if self.options.annotate
                && let Some(better) = better
            {
                finding.better_line = line_after(prober, position, better)?;
            }
        }
        Ok(())
    }

    fn kind_of_mistake(&self, judged: JudgedMove, played: Move) -> Option<FindingKind> {
        let hangs_on_the_limit = matches!(
            (judged.had(), judged.has()),
            (Verdict::Win, Verdict::CursedWin) | (Verdict::BlessedLoss, _)
        );
        if hangs_on_the_limit && !self.had_the_limit_at(judged.before.ply) {
            return None;
        }

        let clock_would_save = judged.before.judgement.cause == Some(Cause::Clock);
        match (judged.had(), judged.has()) {
            (Verdict::Win, Verdict::Win) if self.first_allows_repetition(judged) => {
                Some(FindingKind::RepetitionAllowed)
            }
            (Verdict::Win, Verdict::Win) | (Verdict::Loss, _) => None,
            (Verdict::Win, Verdict::CursedWin) => Some(FindingKind::OutOfClock),
            (Verdict::Win, _) => Some(FindingKind::WinThrown),
            (Verdict::BlessedLoss, Verdict::Loss) if played.is_zeroing() && clock_would_save => {
                Some(FindingKind::ClockReset)
            }
            (_, Verdict::Loss) => Some(FindingKind::DrawThrown),
            _ => None,
        }
    }

    /// Whether the move lets the opponent claim by repetition, and is the first of the game to be noted for that.
    fn first_allows_repetition(&self, judged: JudgedMove) -> bool {
        let is_noted = |finding: &Finding| finding.kind == FindingKind::RepetitionAllowed;
        !self.findings.iter().any(is_noted) && self.claim(ClaimRule::Threefold, judged.after.ply).is_some()
    }
}

/// The best move, other than the one `played`, that keeps what the mover `had`.
fn better_move(prober: &Prober, position: &Chess, played: Move, had: Verdict) -> Probed<Option<Move>> {
    let ranked_moves = prober.moves(position, Precision::Verdict)?;
    let keeping = ranked_moves
        .into_iter()
        .find(|ranked| ranked.step != played && ranked.verdict.with_rule() == had.with_rule());
    Ok(keeping.map(|ranked| ranked.step))
}

/// The rest of a sentence that begins with the move.
fn what_it_does(kind: FindingKind, judged: JudgedMove) -> String {
    match kind {
        FindingKind::RepetitionAllowed => "allows a claim by repetition in a won position".into(),
        FindingKind::OutOfClock => format!("keeps the win in theory, but {}", too_late(&judged.after.judgement)),
        FindingKind::WinThrown if judged.has() == Verdict::Loss => "turns a win into a loss".into(),
        FindingKind::WinThrown => "throws away the win".into(),
        FindingKind::ClockReset => {
            let clock = judged.before.judgement.clock;
            format!("resets a clock of {clock} that would have saved the game")
        }
        _ => "throws away the draw".into(),
    }
}

/// A move, and the hardest play after it: to the end of the phase and one reply, or for a few moves.
fn line_after(prober: &Prober, position: &Chess, first: Move) -> Probed<Vec<Move>> {
    let mut line = History::new(position.clone());
    line.play(first);
    while !is_long_enough(&line) {
        match prober.hardest_try(&line) {
            Ok(Some(mv)) => line.play(mv),
            Ok(None) => break,
            Err(Stop::Failed(error)) if error.is_unknown() => break,
            Err(stop) => return Err(stop),
        }
    }
    Ok(line.moves().to_vec())
}

fn is_long_enough(line: &History) -> bool {
    let has_left_the_phase = matches!(line.moves(), [.., mv, _reply] if mv.is_capture() || mv.is_promotion());
    has_left_the_phase || line.plies() >= MOST_PLIES_OF_A_LINE || line.last().is_game_over()
}
