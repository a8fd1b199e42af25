//! Sets a game's result against its last position.

use shakmaty::{Color, KnownOutcome, Move, Position, Role, Square};

use super::audit::JudgedPly;
use super::finding::{Finding, FindingKind};
use super::review::{Review, too_late};
use super::termination::Termination;
use crate::chess::rules::{
    AutomaticDraw, ClaimRule, History, Innovation, Verdict, cannot_mate, is_plainly_dead, side_name,
};

/// The ply at which play really ended. An electronic board is told the result by putting the kings in the centre, and
/// records that as a move or two. They are known by changing the verdict to one that contradicts the result.
pub(super) fn last_ply_played(history: &History, judged: &[JudgedPly], result: KnownOutcome) -> usize {
    let judged_at = |ply: usize| judged.iter().rev().take(3).find(|judged| judged.ply == ply);
    let mut end = history.plies();
    for ply in (0..history.plies()).rev().take(2) {
        if !centres_a_king(history.moves()[ply]) {
            break;
        }
        if let (Some(before), Some(after)) = (judged_at(ply), judged_at(ply + 1))
            && after.winner_in_time() != before.winner_in_time()
            && after.winner_in_time() != result.winner()
        {
            end = ply;
        }
    }
    end
}

fn centres_a_king(mv: Move) -> bool {
    const CENTRE: [Square; 4] = [Square::D4, Square::E4, Square::D5, Square::E5];
    mv.role() == Role::King && !mv.is_capture() && CENTRE.contains(&mv.to())
}

/// What is wrong with the way that a game ended.
struct Objection {
    kind: FindingKind,
    /// Whom it is about.
    player: Color,
    /// The part of a sentence that follows "but".
    reason: String,
}

fn objection(kind: FindingKind, player: Color, reason: impl Into<String>) -> Option<Objection> {
    let reason = reason.into();
    Some(Objection { kind, player, reason })
}

impl Review<'_> {
    fn last_judged(&self) -> Option<&JudgedPly> {
        self.judged.last().filter(|judged| judged.ply == self.history.plies())
    }

    fn ends_in_mate(&self) -> bool {
        self.history.last().is_checkmate()
    }

    /// The verdict in the last position, for the side to move: by the tables, or by the rules where they decide it.
    pub fn last_verdict(&self) -> Option<Verdict> {
        if let Some(judged) = self.last_judged() {
            Some(judged.judgement.verdict)
        } else if self.events.dead.is_some() {
            Some(Verdict::Draw)
        } else if self.ends_in_mate() {
            Some(Verdict::Loss)
        } else {
            None
        }
    }

    /// Whether the result is an adjudication that neither the tables nor a draw rule can confirm or refute.
    pub fn is_unjudged_adjudication(&self) -> bool {
        let Some(result) = self.result else { return false };
        if self.termination != Termination::Adjudication {
            return false;
        }
        let could_be_claimed = result == KnownOutcome::Draw && self.any_claim(self.history.plies()).is_some();
        self.last_verdict().is_none() && self.automatic_draw.is_none() && !could_be_claimed
    }

    /// The finding that an engine's game might be, if its last position could be judged.
    pub fn unjudged_engine_ending(&self) -> Option<FindingKind> {
        if !self.options.automatic || self.last_verdict().is_some() || self.automatic_draw.is_some() {
            None
        } else if self.result.is_none() || self.history.plies() == 0 {
            Some(FindingKind::WinUnfinished)
        } else if self.termination == Termination::Time {
            Some(FindingKind::TimeForfeit)
        } else {
            None
        }
    }

    /// Notes play that went on, or a win that was scored, after the game was drawn.
    pub fn find_play_past_the_end(&mut self) {
        let Some(AutomaticDraw { ply, rule }) = self.automatic_draw else {
            return;
        };
        let plies = self.history.plies();
        let winner = self.result.and_then(KnownOutcome::winner);

        // Making the forced moves that bring a dead position into the open is how such games always end.
        let was_forced = self.events.dead == Some(ply)
            && winner.is_none()
            && !self.history.positions()[ply..plies].iter().any(is_plainly_dead);
        let went_on = ply < plies && !was_forced;
        // A win in a dead position is noted as a wrong result.
        let was_scored_as_a_win = winner.is_some() && self.events.dead.is_none();
        if !went_on && !was_scored_as_a_win {
            return;
        }

        let mut detail = format!("The game was drawn by {rule}");
        match plies - ply {
            0 => {}
            1 => detail += "; play went on for 1 ply",
            more => detail += &format!("; play went on for {more} plies"),
        }
        if let Some(winner) = winner {
            detail += &format!("; it was scored {}", KnownOutcome::Decisive { winner });
        }
        detail += ".";
        self.findings
            .push(Finding::new(ply, FindingKind::PastAutomaticDraw, winner, detail));
    }

    /// Notes a result, or the lack of one, that the last position does not bear out.
    pub fn check_ending(&mut self) {
        let mut found = self.result.and_then(|result| self.objection_to(result));
        if found.is_none() && self.options.automatic {
            found = self.objection_to_an_engine();
        }
        let Some(Objection { kind, player, reason }) = found else {
            return;
        };

        let detail = match self.result {
            None => format!("The game has no result, but {reason}."),
            Some(KnownOutcome::Draw) => format!("Scored as a draw, but {reason}."),
            Some(win) => format!("Scored {win}, but {reason}."),
        };
        self.findings
            .push(Finding::new(self.history.plies(), kind, Some(player), detail));
    }

    fn objection_to(&self, result: KnownOutcome) -> Option<Objection> {
        if self.last_verdict() == Some(Verdict::Loss) && self.ends_in_mate() {
            return self.objection_after_mate(result);
        }
        match result.winner() {
            Some(winner) => self.objection_to_win(winner),
            None => self.objection_to_draw(),
        }
    }

    fn objection_after_mate(&self, result: KnownOutcome) -> Option<Objection> {
        let mated = self.history.last().turn();
        let was_drawn_before = self.end() < self.history.plies();
        if result.winner() == Some(!mated) || was_drawn_before {
            return None;
        }
        objection(
            FindingKind::WrongResult,
            mated,
            format!("{} is mated", side_name(mated)),
        )
    }

    fn objection_to_win(&self, winner: Color) -> Option<Objection> {
        let last = self.history.last();
        if self.events.dead.is_some() {
            let state = if last.is_stalemate() { "stalemate" } else { "dead" };
            return objection(
                FindingKind::WrongResult,
                winner,
                format!("the last position is {state}"),
            );
        }
        if cannot_mate(last, winner) {
            return self.objection_to_win_without_mate(winner);
        }
        // A flag decides, whatever the position is worth.
        if self.termination == Termination::Time {
            return None;
        }

        let judged = self.last_judged()?;
        let Some(ahead) = judged.winner() else {
            return self.unearned_win(winner, "the last position is drawn".into());
        };
        let name = side_name(ahead);
        let is_cursed = judged.judgement.verdict.is_drawn_by_rule();
        if is_cursed && self.had_the_limit_at(judged.ply) {
            let reason = format!("{name}'s win is cursed: {}", too_late(&judged.judgement));
            objection(FindingKind::WonDespiteRule, winner, reason)
        } else if ahead == winner {
            None
        } else if is_cursed {
            self.unearned_win(winner, format!("{name} wins in theory"))
        } else {
            self.unearned_win(winner, format!("{name} is winning"))
        }
    }

    /// A win that the board does not bear out is the adjudicator's error, or else the loser's.
    fn unearned_win(&self, winner: Color, reason: String) -> Option<Objection> {
        match self.termination {
            Termination::Adjudication => objection(FindingKind::WrongResult, winner, reason),
            Termination::Time | Termination::Other => objection(FindingKind::NeedlessLoss, !winner, reason),
        }
    }

    fn objection_to_win_without_mate(&self, winner: Color) -> Option<Objection> {
        let reason = format!("{} cannot mate by any series of legal moves", side_name(winner));
        let article = match self.termination {
            Termination::Time if self.laws.have(Innovation::DeadPositions) => "6.9",
            Termination::Other if self.laws.have(Innovation::PresentEdition) => "5.1.2",
            _ => return self.unearned_win(winner, reason),
        };
        let reason = format!("{reason}, so the game is drawn (Article {article})");
        objection(FindingKind::WrongResult, winner, reason)
    }

    fn objection_to_draw(&self) -> Option<Objection> {
        let judged = self.last_judged()?;
        let ahead = judged.winner_in_time()?;
        let is_right = self.automatic_draw.is_some()
            || self.claim(ClaimRule::Threefold, judged.ply).is_some()
            || (self.termination == Termination::Time && cannot_mate(self.history.last(), !ahead));
        if is_right {
            return None;
        }
        objection(
            FindingKind::DrawnWhileWinning,
            ahead,
            format!("{} is winning", side_name(ahead)),
        )
    }

    /// An engine is expected to play out what it has, and to keep its time. The Laws ask neither of a player.
    fn objection_to_an_engine(&self) -> Option<Objection> {
        if self.automatic_draw.is_some() || self.ends_in_mate() {
            return None;
        }
        let ahead = self.last_judged()?.winner_in_time();

        if let Some(result) = self.result
            && self.termination == Termination::Time
            && result.winner() != ahead
        {
            return match ahead {
                Some(ahead) => flag_fell(ahead, "won"),
                None => flag_fell(!result.winner()?, "drawn"),
            };
        }

        let ahead = ahead?;
        let name = side_name(ahead);
        if self.history.plies() == 0 {
            objection(
                FindingKind::WinUnfinished,
                ahead,
                format!("{name} has a win, and no move was played"),
            )
        } else if self.result.is_none() {
            objection(FindingKind::WinUnfinished, ahead, format!("{name} is winning"))
        } else {
            None
        }
    }
}

fn flag_fell(player: Color, worth: &str) -> Option<Objection> {
    let reason = format!("{} ran out of time in a {worth} position", side_name(player));
    objection(FindingKind::TimeForfeit, player, reason)
}
