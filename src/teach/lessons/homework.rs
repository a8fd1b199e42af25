//! A lesson of a student's own mistakes.

use shakmaty::Position;

use super::draft::{Draft, Plan, lesson};
use super::play::Aim;
use super::problem::Problem;
use super::questions::claim_question;
use super::{Brief, Lesson, Setting};
use crate::analysis::games::{Audit, Finding, FindingKind};
use crate::chess::rules::{Claim, ClaimRule, History, numbered};
use crate::error::{Result, invalid};
use crate::judge::Judge;

fn missed_claim(judge: &Judge, game: &Audit, history: &History, finding: &Finding) -> Option<Draft> {
    let limit = game
        .laws
        .limit(history.positions()[finding.ply].board(), judge.source().limits());
    let claim = Claim::any_open(history, finding.ply, limit)?;
    let first = match claim.rule {
        ClaimRule::Threefold => claim.rule_on(&history.between(0, finding.ply), limit).stood[0],
        ClaimRule::FiftyMoves => finding.ply.saturating_sub(2),
    };
    let mut draft = claim_question(history.between(first, finding.ply), claim, limit);
    draft.setting.background = Some(format!("From {}.", game.title()));
    Some(draft)
}

fn mistake(judge: &Judge, game: &Audit, history: &History, finding: &Finding) -> Result<Option<Draft>> {
    let position = &history.positions()[finding.ply - 1];
    let mv = history.moves()[finding.ply - 1];
    let problem = judge.one(|prober| Problem::new(prober, position))?;
    let background = Some(format!(
        "From {}, where {} was played.",
        game.title(),
        numbered(position, mv)
    ));
    let setting = Setting {
        background,
        ..Setting::new(problem.theme(), problem.title(), position.clone())
    };
    Ok(problem.has_a_point().then(|| Draft {
        setting,
        plan: Plan::Move {
            aim: Aim::default(),
            played: Some(mv),
            remark: None,
        },
    }))
}

/// The mistakes in these games, or those of the player whose name holds `player`. `covered` says whether any game
/// that was read reached an endgame that can be judged.
pub fn from_games(
    judge: &Judge,
    (games, covered): (&[Audit], bool),
    player: Option<&str>,
    brief: &Brief,
) -> Result<Lesson> {
    let title = player.map_or("Lessons from your games".into(), |player| {
        format!("Lessons from the games of {player}")
    });
    let is_student = |game: &Audit, color| player.is_none_or(|player| game.is_played_by(color, player));
    // Endgame mistakes come before missed claims, and each game gives its first before any gives its second.
    let mut findings = Vec::new();
    for game in games {
        let own = game
            .findings
            .iter()
            .filter(|finding| finding.player.is_some_and(|color| is_student(game, color)));
        findings.extend(
            own.enumerate()
                .map(|(number, finding)| ((finding.kind == FindingKind::MissedClaim, number), game, finding)),
        );
    }
    fastrand::Rng::with_seed(brief.seed).shuffle(&mut findings);
    findings.sort_by_key(|&(order, ..)| order);
    let mut drafts = Vec::<(_, Draft)>::new();
    for ((is_claim, _), game, finding) in findings {
        let Some(history) = game.history.as_ref().filter(|_| drafts.len() < brief.count) else {
            continue;
        };
        let draft = match finding.kind {
            FindingKind::MissedClaim => missed_claim(judge, game, history, finding),
            kind if kind.is_mistake() && kind != FindingKind::RepetitionAllowed => {
                mistake(judge, game, history, finding)?
            }
            _ => None,
        };
        let is_new =
            |next: &Draft| brief.allows(next.setting.theme) && !drafts.iter().any(|(_, other)| next.is_near(other));
        let place = games.element_offset(game);
        drafts.extend(
            draft
                .filter(is_new)
                .map(|draft| ((is_claim, place, finding.ply), draft)),
        );
    }
    if drafts.is_empty() && !covered {
        invalid!(
            "{title}: no game reaches an endgame that can be judged; `halfmove games` says which tables would cover some"
        );
    } else if drafts.is_empty() {
        invalid!("{title}: no mistakes in the positions that could be judged, and no missed claims");
    }
    drafts.sort_by_key(|&(order, _)| order);
    lesson(
        judge,
        title,
        &drafts.into_iter().map(|(_, draft)| draft).collect::<Vec<_>>(),
    )
}
