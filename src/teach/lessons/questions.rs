//! Questions on repetition and claims.

use fastrand::Rng;
use shakmaty::{Chess, Position};

use super::draft::{Draft, Plan};
use super::exercise::{Grade, Question, Setting};
use super::options::LessonOptions;
use super::tactics::afresh;
use super::theme::Theme;
use super::words::claims_a_draw;
use crate::chess::rules::{Claim, ClaimRule, History, Limit, Verdict, after, side_name};
use crate::error::Result;
use crate::judge::{Judge, Precision, Probed, Prober};

/// The plies in which both sides go there and back.
const REPEATS: usize = 4;
/// The plies in which one side goes round a triangle, so that the men stand the same with the other side to move.
const LOSES_A_TEMPO: usize = 5;

/// Questions of the theme `Claim` or `Same`, each set a move after one of these drawn positions. Their answers vary.
pub(super) fn repetition_questions(
    judge: &Judge,
    theme: Theme,
    draws: &[Chess],
    options: &LessonOptions,
) -> Result<Vec<Draft>> {
    let mut drafts: Vec<Draft> = Vec::new();
    let mut rng = Rng::with_seed(options.seed ^ theme as u64);
    // The two themes share the positions out between them.
    let first = usize::from(theme == Theme::Same);
    for position in draws.iter().skip(first).step_by(2) {
        judge.source().cancel().check()?;

        // Of each pair of questions, one has the answer yes.
        let answer = match drafts.last() {
            Some(previous) if drafts.len() % 2 == 1 => previous.answer() == Some(false),
            _ => rng.bool(),
        };
        let plies = if answer { REPEATS } else { LOSES_A_TEMPO };
        if let Some(draft) = judge.one(|prober| repetition_question(prober, theme, position, plies))? {
            drafts.push(draft);
        }
        if drafts.len() == options.count() {
            break;
        }
    }
    Ok(drafts)
}

/// A question whose last shuffle takes so many plies.
fn repetition_question(prober: &Prober, theme: Theme, drawn: &Chess, plies: usize) -> Probed<Option<Draft>> {
    let Some(mv) = prober.answer(drawn, Precision::Verdict)?.best_move else {
        return Ok(None);
    };
    let home = afresh(&after(drawn, mv));
    let start = History::new(home.clone());
    if theme == Theme::Same {
        let game = shuffle(prober, &start, &home, plies)?;
        return Ok(game.as_ref().map(same_position_question));
    }

    let Some(once) = shuffle(prober, &start, &home, REPEATS)? else {
        return Ok(None);
    };
    let Some(twice) = shuffle(prober, &once, &home, plies)? else {
        return Ok(None);
    };
    let last = twice.plies() - 1;
    let claim = Claim {
        rule: ClaimRule::Threefold,
        declared: Some(twice.moves()[last]),
    };
    Ok(Some(claim_question(&twice.between(0, last), claim, Limit::FIFTY)))
}

/// The game after so many more calm drawing moves, which leave the men as they stand in `home`.
fn shuffle(prober: &Prober, game: &History, home: &Chess, plies: usize) -> Probed<Option<History>> {
    let position = game.last();
    if plies == 0 {
        return Ok((position.board() == home.board()).then(|| game.clone()));
    }
    // Each side moves one man only, and each of the two needs a ply to go home.
    let men_away = (position.board().occupied() & !home.board().occupied()).count();
    if men_away > plies.min(2) {
        return Ok(None);
    }

    for mv in position.legal_moves() {
        let next = after(position, mv);
        let is_calm = !mv.is_zeroing() && next.capture_moves().is_empty() && !next.is_check();
        if is_calm && prober.fresh_verdict(&next)? == Verdict::Draw {
            let mut longer = game.clone();
            longer.play(mv);
            if let Some(done) = shuffle(prober, &longer, home, plies - 1)? {
                return Ok(Some(done));
            }
        }
    }
    Ok(None)
}

/// A question about the end of a game, with nothing more to play.
fn question_on(game: &History, answer: bool, reason: String) -> Question {
    Question {
        moves: game.moves().to_vec(),
        position: game.last().clone(),
        answer,
        reason,
        line: Vec::new(),
    }
}

fn same_position_question(game: &History) -> Draft {
    let diagram = &game.positions()[0];
    let is_the_same = game.last() == diagram;
    let turn = side_name(game.last().turn());
    let reason = if is_the_same {
        format!(
            "The same men stand on the same squares, {turn} is again to move, and the same moves are possible \
             (Article 9.2.3)."
        )
    } else {
        format!("The men stand the same, but now {turn} is to move (Article 9.2.3).")
    };
    Draft {
        setting: Setting::new(Theme::Same, "Same position or not?", diagram.clone()),
        plan: Plan::Ask {
            prompt: "After these moves, is it the same position as in the diagram?".into(),
            question: question_on(game, is_the_same, reason),
            grade: Grade::Easy,
        },
    }
}

/// Asks whether `claim` is valid at the end of `game`.
pub(super) fn claim_question(game: &History, claim: Claim, limit: Limit) -> Draft {
    let ruling = claim.rule_on(game, limit);
    let prompt = format!(
        "After these moves {} by {}. Is the claim valid?",
        claims_a_draw(game.last(), claim),
        ruling.ground()
    );
    let facts = ruling.reason().replace("at the start", "in the diagram");
    let reason = format!("{facts} Article {} applies.", claim.article());
    Draft {
        setting: Setting::new(Theme::Claim, "May you claim?", game.positions()[0].clone()),
        plan: Plan::Ask {
            prompt,
            question: question_on(game, ruling.valid, reason),
            grade: Grade::Medium,
        },
    }
}
