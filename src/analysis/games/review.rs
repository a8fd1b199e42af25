//! Goes through one game with the tables and the rules, and says what it finds.

use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, KnownOutcome, Move, Position};

use super::termination::Termination;
use super::{Finding, FindingKind, JudgedPly};
use crate::chess::material::Material;
use crate::chess::rules::{
    Cause, Claim, ClaimRule, Events, History, Innovation, Laws, Limits, Verdict, numbered, side_name,
};
use crate::judge::{Judgement, Precision, Probed, Prober, Stop};

pub(super) struct Review<'a> {
    pub history: &'a History,
    pub events: &'a Events,
    pub judged: &'a [JudgedPly],
    pub limits: &'a Limits,
    pub laws: Laws,
    pub termination: Termination,
    /// The ply after which the game was drawn without a claim, and the rule.
    pub automatic_draw: Option<(usize, &'static str)>,
    /// `None` for a game that is unfinished, or was not read to its end.
    pub result: Option<KnownOutcome>,
    pub findings: Vec<Finding>,
}

impl Review<'_> {
    pub fn note(&mut self, ply: usize, kind: FindingKind, player: Option<Color>, better: Option<Move>, detail: String) {
        let position = &self.history.positions()[ply - usize::from(kind.is_mistake())];
        let better_san = better.map(|mv| SanPlus::from_move(position.clone(), mv).to_string());
        self.findings.push(Finding {
            ply,
            kind,
            player,
            better,
            better_san,
            better_line: Vec::new(),
            detail,
        });
    }

    pub fn claim(&self, rule: ClaimRule, ply: usize) -> Option<Claim> {
        let position = &self.history.positions()[ply];
        let possible = if rule == ClaimRule::Threefold {
            self.events.twofold.is_some_and(|twice| twice < ply)
        } else {
            position.halfmoves() >= self.limits.least().plies() - 1
        };
        (possible && self.laws.have(Innovation::Claims))
            .then(|| Claim::open(rule, self.history, ply, self.laws.limit(position.board(), self.limits)))?
    }

    /// Whether the verdicts at `ply` assume the limit that the players had, as far as that is known.
    pub fn had_the_limit_at(&self, ply: usize) -> bool {
        let board = self.history.positions()[ply].board();
        self.laws == Laws::Undated || self.laws.limit(board, self.limits) == self.limits.of(Material::of(board))
    }

    /// The last ply at which the game was still on.
    pub fn end(&self) -> usize {
        self.automatic_draw.map_or(self.history.plies(), |(ply, _)| ply)
    }

    pub fn moves(&mut self, prober: &Prober, wants_lines: bool) -> Probed<()> {
        let mut repetition_noted = false;
        let end = self.end();
        for (before, after) in self
            .judged
            .iter()
            .zip(self.judged.iter().skip(1))
            .filter(|(before, after)| before.ply + 1 == after.ply && after.ply <= end)
        {
            let position = &self.history.positions()[before.ply];
            let mv = self.history.moves()[before.ply];
            let had = before.judgement.verdict;
            let has = -after.judgement.verdict;
            let kind = match (had, has) {
                (Verdict::Win, Verdict::Win)
                    if !repetition_noted && self.claim(ClaimRule::Threefold, after.ply).is_some() =>
                {
                    FindingKind::RepetitionAllowed
                }
                (Verdict::Win, Verdict::Win) | (Verdict::Loss, _) => continue,
                (Verdict::Win, Verdict::CursedWin) | (Verdict::BlessedLoss, _)
                    if !self.had_the_limit_at(before.ply) =>
                {
                    continue;
                }
                (Verdict::Win, Verdict::CursedWin) => FindingKind::OutOfClock,
                (Verdict::Win, _) => FindingKind::WinThrown,
                (Verdict::BlessedLoss, Verdict::Loss)
                    if mv.is_zeroing() && before.judgement.cause == Some(Cause::Clock) =>
                {
                    FindingKind::ClockReset
                }
                (_, Verdict::Loss) => FindingKind::DrawThrown,
                _ => continue,
            };
            let keeps =
                |ranked: &crate::judge::RankedMove| ranked.step != mv && ranked.verdict.with_rule() == had.with_rule();
            let better = prober
                .moves(position, Precision::Verdict)?
                .into_iter()
                .find(keeps)
                .map(|ranked| ranked.step);
            // Where only a claim would have saved him, the fault is the missed claim.
            if better.is_none() && kind == FindingKind::DrawThrown {
                continue;
            }
            repetition_noted |= kind == FindingKind::RepetitionAllowed;
            let what = match kind {
                FindingKind::RepetitionAllowed => "allows a claim by repetition in a won position".into(),
                FindingKind::OutOfClock => format!("keeps the win in theory, but {}", too_late(&after.judgement)),
                FindingKind::WinThrown if has == Verdict::Loss => "turns a win into a loss".into(),
                FindingKind::WinThrown => "throws away the win".into(),
                FindingKind::ClockReset => {
                    format!(
                        "resets a clock of {} that would have saved the game",
                        before.judgement.clock
                    )
                }
                _ => "throws away the draw".into(),
            };
            self.note(
                after.ply,
                kind,
                Some(position.turn()),
                better,
                format!("{} {what}.", numbered(position, mv)),
            );
            if let Some(better) = better.filter(|_| wants_lines) {
                self.findings.last_mut().expect("it was just noted").better_line =
                    line_after(prober, position, better)?;
            }
        }
        Ok(())
    }

    pub fn missed_claim(&mut self) {
        let Some(loser) = self.result.and_then(KnownOutcome::winner).map(|winner| !winner) else {
            return;
        };
        let last = self.automatic_draw.map_or(self.history.plies() + 1, |(ply, _)| ply);
        let on_move = (0..last).filter(|&ply| self.history.positions()[ply].turn() == loser);
        let Some((ply, claim)) = on_move
            .into_iter()
            .find_map(|ply| Some((ply, ClaimRule::ALL.into_iter().find_map(|rule| self.claim(rule, ply))?)))
        else {
            return;
        };
        let how = claim.manner(&self.history.positions()[ply]);
        let detail = format!(
            "{} could have claimed a draw {how} (Article {}), and lost.",
            side_name(loser),
            claim.article()
        );
        self.note(ply, FindingKind::MissedClaim, Some(loser), claim.declared, detail);
    }
}

/// A move, and the hardest play after it: to the end of the phase and one reply, or for a few moves.
fn line_after(prober: &Prober, position: &Chess, first: Move) -> Probed<Vec<Move>> {
    const MOST_PLIES: usize = 9;
    let mut history = History::new(position.clone());
    let mut next = Some(first);
    while let Some(mv) = next {
        let was_settled = history
            .moves()
            .last()
            .is_some_and(|last| last.is_capture() || last.is_promotion());
        history.play(mv);
        next = match prober.hardest_try(&history) {
            _ if was_settled || history.plies() >= MOST_PLIES || history.last().is_game_over() => None,
            Err(Stop::Failed(error)) if error.is_unknown() => None,
            mv => mv?,
        };
    }
    Ok(history.moves().to_vec())
}

pub(super) fn too_late(judgement: &Judgement) -> String {
    match judgement.cause {
        Some(Cause::Clock) => format!(
            "it needs {} and has {}",
            judgement.plies_in_words(),
            judgement.plies_left()
        ),
        _ if judgement.limit == crate::chess::rules::Limit::None => "a later phase is too long for its limit".into(),
        _ => format!("it is too long for {}", judgement.limit.rule_name()),
    }
}
