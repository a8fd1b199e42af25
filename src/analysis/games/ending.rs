//! Sets a game's result against its last position.

use shakmaty::{Color, KnownOutcome, Position, Role, Square};

use super::review::{Review, too_late};
use super::termination::Termination;
use super::{FindingKind, JudgedPly};
use crate::chess::rules::{ClaimRule, History, Innovation, Verdict, cannot_mate, is_plainly_dead, side_name};

/// The ply at which play really ended. An electronic board is told the result by putting the kings in the centre, and
/// records that as a move or two. They are known by changing the verdict to one that contradicts the result.
pub(super) fn last_ply_played(history: &History, judged: &[JudgedPly], result: KnownOutcome) -> usize {
    let winner_at = |ply: usize| {
        let judged = judged.iter().rev().take(3).find(|judged| judged.ply == ply)?;
        Some(judged.winner().filter(|_| !judged.judgement.verdict.is_drawn_by_rule()))
    };
    let centres_a_king = |&ply: &usize| {
        let mv = history.moves()[ply];
        mv.role() == Role::King
            && !mv.is_capture()
            && [Square::D4, Square::E4, Square::D5, Square::E5].contains(&mv.to())
    };
    let contradicts = |&ply: &usize| {
        winner_at(ply)
            .zip(winner_at(ply + 1))
            .is_some_and(|(before, after)| before != after && after != result.winner())
    };
    (0..history.plies())
        .rev()
        .take(2)
        .take_while(centres_a_king)
        .filter(contradicts)
        .last()
        .unwrap_or(history.plies())
}

impl Review<'_> {
    /// The verdict in the last position, for the side to move: by the rules where they decide it, else by the tables.
    pub fn last_verdict(&self) -> Option<Verdict> {
        let judged = self.judged.last().filter(|judged| judged.ply == self.history.plies());
        judged
            .map(|judged| judged.judgement.verdict)
            .or_else(|| match self.events.dead {
                Some(_) => Some(Verdict::Draw),
                None => (self.history.last().is_check() && self.history.last().is_checkmate()).then_some(Verdict::Loss),
            })
    }

    /// Whether the result is an adjudication that neither the tables nor a draw rule can confirm or refute.
    pub fn is_unjudged_adjudication(&self) -> bool {
        let may_claim = || {
            ClaimRule::ALL
                .into_iter()
                .any(|rule| self.claim(rule, self.history.plies()).is_some())
        };
        self.termination == Termination::Adjudication
            && self.last_verdict().is_none()
            && self.automatic_draw.is_none()
            && self
                .result
                .is_some_and(|result| result != KnownOutcome::Draw || !may_claim())
    }

    pub fn ending(&mut self) {
        self.play_past_the_end();
        let Some(result) = self.result else { return };
        let plies = self.history.plies();
        let last = self.history.last();
        let finding = match result.winner() {
            winner if self.last_verdict() == Some(Verdict::Loss) && last.is_checkmate() => {
                (winner != Some(!last.turn()) && self.end() == plies).then(|| {
                    (
                        FindingKind::WrongResult,
                        last.turn(),
                        format!("{} is mated", side_name(last.turn())),
                    )
                })
            }
            Some(winner) => self.unearned_win(winner),
            None => self.unearned_draw(),
        };
        if let Some((kind, player, why)) = finding {
            let scored = result.winner().map_or("as a draw", |_| result.as_str());
            self.note(plies, kind, Some(player), None, format!("Scored {scored}, but {why}."));
        }
    }

    fn play_past_the_end(&mut self) {
        let Some((ply, rule)) = self.automatic_draw else { return };
        let plies = self.history.plies();
        let winner = self.result.and_then(KnownOutcome::winner);
        // Making the forced moves that bring a dead position into the open is how such games always end.
        let was_forced = self.events.dead == Some(ply)
            && winner.is_none()
            && !self.history.positions()[ply..plies].iter().any(is_plainly_dead);
        if (ply < plies && !was_forced) || (winner.is_some() && self.events.dead.is_none()) {
            let went_on = match plies - ply {
                0 => String::new(),
                more => format!("; play went on for {more} {}", if more == 1 { "ply" } else { "plies" }),
            };
            let scored = self
                .result
                .filter(|_| winner.is_some())
                .map_or(String::new(), |result| format!("; it was scored {result}"));
            let detail = format!("The game was drawn by {rule}{went_on}{scored}.");
            self.note(ply, FindingKind::PastAutomaticDraw, winner, None, detail);
        }
    }

    /// The kind of finding, whom it is about, and why, if the last position does not bear out a win for `winner`.
    fn unearned_win(&self, winner: Color) -> Option<(FindingKind, Color, String)> {
        let last = self.history.last();
        let on_time = self.termination == Termination::Time;
        if self.events.dead.is_some() {
            let board = if last.is_stalemate() { "stalemate" } else { "dead" };
            return Some((
                FindingKind::WrongResult,
                winner,
                format!("the last position is {board}"),
            ));
        }
        let (kind, player) = match self.termination {
            Termination::Adjudication => (FindingKind::WrongResult, winner),
            Termination::Time | Termination::Other => (FindingKind::NeedlessLoss, !winner),
        };
        if cannot_mate(last, winner) {
            let why = format!("{} cannot mate by any series of legal moves", side_name(winner));
            let (rule, article) = if on_time {
                (Innovation::DeadPositions, "6.9")
            } else {
                (Innovation::PresentEdition, "5.1.2")
            };
            return Some(if self.laws.have(rule) && kind != FindingKind::WrongResult {
                (
                    FindingKind::WrongResult,
                    winner,
                    format!("{why}, so the game is drawn (Article {article})"),
                )
            } else {
                (kind, player, why)
            });
        }
        let judged = self
            .judged
            .last()
            .filter(|judged| judged.ply == self.history.plies() && !on_time)?;
        let ahead = judged.winner().map(side_name);
        match judged.judgement.verdict {
            Verdict::Draw => Some((kind, player, "the last position is drawn".into())),
            Verdict::Win | Verdict::Loss if judged.winner() == Some(winner) => None,
            Verdict::Win | Verdict::Loss => Some((kind, player, format!("{} is winning", ahead?))),
            _ if self.had_the_limit_at(judged.ply) => {
                let why = format!("{}'s win is cursed: {}", ahead?, too_late(&judged.judgement));
                Some((FindingKind::WonDespiteRule, winner, why))
            }
            _ if judged.winner() == Some(winner) => None,
            _ => Some((kind, player, format!("{} wins in theory", ahead?))),
        }
    }

    fn unearned_draw(&self) -> Option<(FindingKind, Color, String)> {
        let judged = self.judged.last().filter(|judged| judged.ply == self.history.plies())?;
        let ahead = judged
            .winner()
            .filter(|_| !judged.judgement.verdict.is_drawn_by_rule())?;
        let is_right = self.automatic_draw.is_some()
            || self.claim(ClaimRule::Threefold, judged.ply).is_some()
            || (self.termination == Termination::Time && cannot_mate(self.history.last(), !ahead));
        (!is_right).then(|| {
            (
                FindingKind::DrawnWhileWinning,
                ahead,
                format!("{} is winning", side_name(ahead)),
            )
        })
    }
}
