//! A lesson of a student's own mistakes.

use std::collections::BTreeSet;

use fastrand::Rng;
use shakmaty::Position;

use super::coverage::{automatic_draw, why_over};
use super::draft::{Draft, Plan, PlayPlan};
use super::lesson::Lesson;
use super::options::{LessonOptions, only_other_themes};
use super::problem::Problem;
use super::questions::claim_question;
use crate::analysis::games::{Audit, Finding, FindingKind};
use crate::chess::rules::{Claim, ClaimRule, History, numbered};
use crate::error::Result;
use crate::judge::Judge;

/// Something that the student did wrong in one of his games.
struct Lapse<'a> {
    /// The game's place among all.
    game_index: usize,
    audit: &'a Audit,
    finding: &'a Finding,
    /// The finding's place among the student's in this game.
    finding_index: usize,
}

pub(super) fn title(player: Option<&str>) -> String {
    match player {
        Some(player) => format!("Lessons from the games of {player}"),
        None => "Lessons from your games".into(),
    }
}

/// The mistakes in these games, or those of the player whose name holds `player`. `None` if there are none.
pub(super) fn lesson(
    judge: &Judge,
    games: &[Audit],
    player: Option<&str>,
    options: &LessonOptions,
) -> Result<Option<Lesson>> {
    // Endgame mistakes are taken before missed claims, and each game gives its first before any gives its second.
    let mut lapses = lapses(games, player);
    Rng::with_seed(options.seed).shuffle(&mut lapses);
    lapses.sort_by_key(|lapse| (lapse.is_a_missed_claim(), lapse.finding_index));

    let mut chosen: Vec<(Lapse, Draft)> = Vec::new();
    let mut other_themes = BTreeSet::new();
    for lapse in lapses {
        if chosen.len() == options.count() {
            break;
        }
        judge.source().cancel().check()?;
        let Some(draft) = lapse.draft(judge)? else { continue };
        if !options.allows(draft.theme()) {
            other_themes.insert(draft.theme());
        } else if !chosen.iter().any(|(_, other)| draft.is_near(other)) {
            chosen.push((lapse, draft));
        }
    }

    if chosen.is_empty() && other_themes.is_empty() {
        return Ok(None);
    }
    if chosen.is_empty() {
        return Err(only_other_themes(&title(player), &other_themes));
    }
    chosen.sort_by_key(|(lapse, _)| (lapse.is_a_missed_claim(), lapse.game_index, lapse.finding.ply));
    let drafts: Vec<_> = chosen.into_iter().map(|(_, draft)| draft).collect();
    Lesson::of_drafts(judge, title(player), &drafts).map(Some)
}

fn lapses<'a>(games: &'a [Audit], player: Option<&str>) -> Vec<Lapse<'a>> {
    let mut lapses = Vec::new();
    for (game_index, audit) in games.iter().enumerate() {
        let is_student = |color| player.is_none_or(|player| audit.is_played_by(color, player));
        let own = audit
            .findings
            .iter()
            .filter(|finding| finding.player.is_some_and(is_student));
        for (finding_index, finding) in own.enumerate() {
            lapses.push(Lapse {
                game_index,
                audit,
                finding,
                finding_index,
            });
        }
    }
    lapses
}

impl Lapse<'_> {
    fn is_a_missed_claim(&self) -> bool {
        self.finding.kind == FindingKind::MissedClaim
    }

    /// `None` if it makes no exercise.
    fn draft(&self, judge: &Judge) -> Result<Option<Draft>> {
        let Some(game) = &self.audit.history else {
            return Ok(None);
        };
        match self.finding.kind {
            FindingKind::MissedClaim => Ok(self.missed_claim(judge, game)),
            // One diagram cannot show that a move repeats.
            FindingKind::RepetitionAllowed => Ok(None),
            kind if kind.is_mistake() => self.wrong_move(judge, game),
            _ => Ok(None),
        }
    }

    fn missed_claim(&self, judge: &Judge, game: &History) -> Option<Draft> {
        let ply = self.finding.ply;
        let limits = judge.source().limits();
        let limit = self.audit.laws.limit(game.positions()[ply].board(), limits);
        let claim = Claim::any_open(game, ply, limit)?;
        let first_ply_shown = match claim.rule {
            ClaimRule::Threefold => claim.rule_on(&game.between(0, ply), limit).stood[0],
            ClaimRule::FiftyMoves => ply.saturating_sub(2),
        };
        let shown = game.between(first_ply_shown, ply);

        // An old game may have gone on where today's Laws end it.
        if automatic_draw(&shown, limits).is_some() {
            return None;
        }
        let mut draft = claim_question(&shown, claim, limit);
        draft.setting.background = Some(format!("From {}.", self.audit.title()));
        Some(draft)
    }

    fn wrong_move(&self, judge: &Judge, game: &History) -> Result<Option<Draft>> {
        let position = &game.positions()[self.finding.ply - 1];
        let played = game.moves()[self.finding.ply - 1];
        if why_over(position, judge.source().limits()).is_some() {
            return Ok(None);
        }
        let problem = judge.one(|prober| Problem::new(prober, position))?;
        if !problem.has_a_point() {
            return Ok(None);
        }

        let mut setting = problem.setting();
        let name = numbered(position, played);
        setting.background = Some(format!("From {}, where {name} was played.", self.audit.title()));
        let plan = PlayPlan {
            played: Some(played),
            ..PlayPlan::default()
        };
        Ok(Some(Draft {
            setting,
            plan: Plan::Play(plan),
        }))
    }
}
