//! The sentences of an exercise. They count in moves.

use shakmaty::{Chess, Move, Position};

use super::problem::{Problem, TIGHT};
use super::tactics::stalemating_capture;
use super::{Refutation, Step};
use crate::analysis::fortress::Fortress;
use crate::chess::material::role_name;
use crate::chess::rules::{Cause, Verdict, after, numbered, side_name};
use crate::judge::{Judgement, RankedMove};

/// The moves that the side to move has in so many plies.
pub(super) fn moves(plies: u32) -> String {
    match plies.div_ceil(2) {
        1 => "1 move".into(),
        moves => format!("{moves} moves"),
    }
}

pub(super) fn prompt(problem: &Problem) -> String {
    let student = side_name(problem.position.turn());
    let judgement = &problem.judgement;
    let left = moves(judgement.plies_left());
    match judgement.verdict {
        Verdict::Win if problem.is_tight() => {
            format!("{student} to move and win. There are only {left} left to mate, capture or move a pawn.")
        }
        Verdict::Win => format!("{student} to move and win."),
        Verdict::BlessedLoss if judgement.cause == Some(Cause::Clock) => {
            format!("{student} to move is lost in theory, but can claim a draw in {left}. Last that long.")
        }
        Verdict::BlessedLoss => {
            format!("{student} to move is lost in theory. Keep the win too long for the move limit.")
        }
        _ => format!("{student} to move and draw."),
    }
}

/// What the winner needs and has, in the position that `judgement` is of.
pub fn race(winner: &str, judgement: &Judgement) -> String {
    let waits = u32::from(judgement.verdict.loses_in_theory());
    let needs = judgement.plies.saturating_sub(waits);
    let has = judgement.plies_left().saturating_sub(waits);
    match needs > has && needs.div_ceil(2) == has.div_ceil(2) {
        true => format!("{winner} is half a move too late"),
        false => format!("{winner} needs {} and has {}", moves(needs), has.div_ceil(2)),
    }
}

/// Why a right move is right.
pub(super) fn praise(problem: &Problem, ranked: &RankedMove, fortress: Option<&Fortress>) -> String {
    let position = &problem.position;
    let next = after(&problem.position, ranked.step);
    let student = side_name(position.turn());
    let opponent = side_name(!position.turn());
    let slower = ranked
        .plies()
        .saturating_sub(problem.right.iter().map(RankedMove::plies).min().unwrap_or(0));
    let was_inside = |fortress: &Fortress| fortress.zone.has(position.board());
    match (ranked.verdict, stalemating_capture(&next)) {
        _ if next.is_checkmate() => "Mate.".into(),
        _ if next.is_stalemate() => "Stalemate.".into(),
        (Verdict::Win, _) if !ranked.step.is_zeroing() && ranked.after.spare().is_some_and(|spare| spare <= TIGHT) => {
            format!("In time: {}.", race(student, &ranked.after))
        }
        (Verdict::Win, _) if slower >= 4 && position.board().by_piece(position.turn().pawn()).is_empty() => {
            format!("Still wins, though it takes {} longer.", moves(slower))
        }
        (Verdict::Win, _) => "Wins.".into(),
        (Verdict::CursedWin, _) => "Keeps the draw, and a win in theory.".into(),
        (Verdict::BlessedLoss, _) if ranked.after.plies_left() == 0 => "Declare this move, and claim the draw.".into(),
        (Verdict::BlessedLoss, _) if ranked.after.cause == Some(Cause::Clock) => {
            format!("Lasts long enough: {}.", race(opponent, &ranked.after))
        }
        (Verdict::BlessedLoss, _) => "Loses in theory, but the win is too long for the move limit.".into(),
        (Verdict::Loss, _) => "Lost, like every other move.".into(),
        (Verdict::Draw, Some(capture)) => format!("Draws: {} is stalemate.", numbered(&next, capture)),
        (Verdict::Draw, None) => match (ranked.step.capture(), fortress) {
            (Some(prey), _) => format!("Takes the {} and draws.", role_name(prey)),
            _ if ranked.step.is_promotion() => "Promotes and draws.".into(),
            (_, Some(fortress)) if fortress.holds(&next) && was_inside(fortress) => {
                "Draws, and keeps the set-up.".into()
            }
            (_, Some(fortress)) if fortress.holds(&next) => "Draws, by reaching the fortress.".into(),
            (_, Some(fortress)) if was_inside(fortress) && !fortress.zone.has(next.board()) => {
                "Draws too, though it leaves the set-up.".into()
            }
            _ => "Draws.".into(),
        },
    }
}

/// Why a losing move loses.
pub(super) fn blame(
    problem: &Problem,
    ranked: &RankedMove,
    refutation: &Refutation,
    fortress: Option<&Fortress>,
) -> String {
    let position = &problem.position;
    let opponent = side_name(!problem.position.turn());
    let gives_up = |fortress: &Fortress| {
        fortress.zone.has(position.board()) && !fortress.zone.has(after(position, ranked.step).board())
    };
    let lead = match problem.judgement.verdict {
        Verdict::BlessedLoss if ranked.step.is_zeroing() && problem.judgement.cause == Some(Cause::Clock) => {
            "Loses: it sets the fifty-move count back to 0.".into()
        }
        Verdict::BlessedLoss if problem.is_tight() => format!("Loses: {}.", race(opponent, &ranked.after)),
        _ if fortress.is_some_and(gives_up) => "Loses: it gives up the set-up.".into(),
        _ => "Loses.".into(),
    };
    match refutation.steps[..] {
        [Step { mv, .. }] if ranked.step.is_capture() && mv.to() == ranked.step.to() => {
            format!("{lead} {opponent} takes back, with a won ending.")
        }
        _ => format!("{lead} {}", refutation.point),
    }
}

/// Why a move that does not lose throws the win away. `reply` is the defence.
pub(super) fn regret(
    problem: &Problem,
    ranked: &RankedMove,
    reply: Option<Move>,
    fortress: Option<&Fortress>,
) -> String {
    let next = after(&problem.position, ranked.step);
    let student = side_name(!next.turn());
    let opponent = side_name(next.turn());
    let Some(reply) = reply else {
        return "Only draws: stalemate.".into();
    };
    let held = after(&next, reply);
    match (ranked.verdict, reply.capture(), stalemating_capture(&held)) {
        (Verdict::CursedWin, ..) if ranked.after.cause == Some(Cause::Clock) => {
            format!("Too slow: {}.", race(student, &ranked.after))
        }
        (Verdict::CursedWin, ..) => "Too slow: it wins in theory, but not within the move limit.".into(),
        (Verdict::BlessedLoss, ..) => "Gives up the win, and even loses in theory.".into(),
        (_, Some(prey), _) => format!("Only draws: {opponent} takes the {}.", role_name(prey)),
        _ if reply.is_promotion() => "Only draws: the pawn promotes.".into(),
        (.., Some(capture)) => {
            format!(
                "Only draws: after {}, {} is stalemate.",
                numbered(&next, reply),
                numbered(&held, capture)
            )
        }
        _ if fortress.is_some_and(|fortress| fortress.holds(&held)) => {
            format!("Only draws: {} reaches the fortress.", numbered(&next, reply))
        }
        _ => format!("Only draws: {} holds.", numbered(&next, reply)),
    }
}

/// `on_move` and `off_move` are the opponent's verdicts after the student's move.
pub(super) fn zugzwang(position: &Chess, on_move: Verdict, off_move: Verdict) -> String {
    let fate = |verdict: Verdict| ["lose", "draw", "win"][(verdict.with_rule().sign() + 1) as usize];
    let student = side_name(position.turn());
    let opponent = side_name(!position.turn());
    format!(
        "Zugzwang: {opponent} must move and will {}; with {student} to move here, {opponent} would {}.",
        fate(on_move),
        fate(off_move)
    )
}
