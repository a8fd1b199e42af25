//! Questions on repetition, built from moves that keep a position drawn.

use shakmaty::{Chess, Position};

use super::draft::{Draft, Plan};
use super::model::afresh;
use super::{Brief, Grade, Question, Setting, Theme};
use crate::chess::rules::{Claim, ClaimRule, History, Limit, Verdict, after, numbered, side_name};
use crate::error::Result;
use crate::judge::{Judge, Precision, Probed, Prober};

/// Plays `plies` drawing moves after which the men stand as they do now. In five, one side has lost a tempo.
fn shuffle(prober: &Prober, history: &History, plies: usize) -> Probed<Option<History>> {
    fn extend(prober: &Prober, history: &History, home: &Chess, left: usize) -> Probed<Option<History>> {
        let position = history.last();
        let astray = (position.board().occupied() ^ home.board().occupied()).count();
        if left == 0 || astray > 2 * left.min(2) {
            return Ok((left == 0 && position.board() == home.board()).then(|| history.clone()));
        }
        for mv in position.legal_moves().into_iter().filter(|mv| !mv.is_zeroing()) {
            let next = after(position, mv);
            if next.capture_moves().is_empty() && !next.is_check() && prober.fresh_verdict(&next)? == Verdict::Draw {
                let mut longer = history.clone();
                longer.play(mv);
                if let Some(done) = extend(prober, &longer, home, left - 1)? {
                    return Ok(Some(done));
                }
            }
        }
        Ok(None)
    }
    extend(prober, history, history.last(), plies)
}

fn question(theme: Theme, moves: History, prompt: String, answer: bool, reason: String) -> Draft {
    let (title, grade) = if theme == Theme::Same {
        ("Same position or not?", Grade::Easy)
    } else {
        ("May you claim?", Grade::Medium)
    };
    let setting = Setting::new(theme, title, moves.positions()[0].clone());
    Draft {
        setting,
        plan: Plan::Question(
            prompt,
            Question {
                moves,
                answer,
                reason,
                line: Vec::new(),
            },
            grade,
        ),
    }
}

/// Questions set a move after these drawn positions, where the defender has room to shuffle. Their answers vary.
pub(super) fn questions(judge: &Judge, theme: Theme, positions: &[Chess], brief: &Brief) -> Result<Vec<Draft>> {
    let mut drafts = Vec::new();
    let mut rng = fastrand::Rng::with_seed(brief.seed ^ theme as u64);
    for position in positions.iter().skip(usize::from(theme == Theme::Same)).step_by(2) {
        let yes = if drafts.len() % 2 == 0 {
            rng.bool()
        } else {
            drafts.last().and_then(Draft::answer) == Some(false)
        };
        drafts.extend(judge.one(|prober| {
            let Some(mv) = prober.answer(position, Precision::Verdict)?.best_move else {
                return Ok(None);
            };
            let start = afresh(&after(position, mv));
            if theme == Theme::Same {
                same_position(prober, &start, yes)
            } else {
                may_claim(prober, &start, yes)
            }
        })?);
        if drafts.len() == brief.count {
            break;
        }
    }
    Ok(drafts)
}

fn same_position(prober: &Prober, start: &Chess, same: bool) -> Probed<Option<Draft>> {
    let Some(moves) = shuffle(prober, &History::new(start.clone()), if same { 4 } else { 5 })? else {
        return Ok(None);
    };
    let answer = moves.last() == start;
    let now = side_name(moves.last().turn());
    let reason = match answer {
        true => format!(
            "The same men stand on the same squares, {now} is again to move, and the same moves are possible (Article 9.2.3)."
        ),
        false => format!("The men stand the same, but now {now} is to move (Article 9.2.3)."),
    };
    Ok(Some(question(
        Theme::Same,
        moves,
        "After these moves, is it the same position as in the diagram?".into(),
        answer,
        reason,
    )))
}

fn may_claim(prober: &Prober, start: &Chess, valid: bool) -> Probed<Option<Draft>> {
    let Some(once) = shuffle(prober, &History::new(start.clone()), 4)? else {
        return Ok(None);
    };
    let Some(twice) = shuffle(prober, &once, if valid { 4 } else { 5 })? else {
        return Ok(None);
    };
    let last = twice.plies() - 1;
    let claim = Claim {
        rule: ClaimRule::Threefold,
        declared: Some(twice.moves()[last]),
    };
    Ok(Some(claim_question(twice.between(0, last), claim, Limit::FIFTY)))
}

/// Asks whether `claim` is valid at the end of `moves`.
pub(super) fn claim_question(moves: History, claim: Claim, limit: Limit) -> Draft {
    let ruling = claim.rule_on(&moves, limit);
    let claimant = side_name(moves.last().turn());
    let declares = claim.declared.map_or(String::new(), |mv| {
        format!(" declares {} and", numbered(moves.last(), mv))
    });
    let prompt = format!(
        "After these moves {claimant}{declares} claims a draw by {}. Is the claim valid?",
        ruling.ground()
    );
    let reason = format!(
        "{} Article {} applies.",
        ruling.reason().replace("at the start", "in the diagram"),
        claim.article()
    );
    question(Theme::Claim, moves, prompt, ruling.valid, reason)
}
