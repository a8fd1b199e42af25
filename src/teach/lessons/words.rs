//! The sentences of an exercise. They count in moves, as players do.

use shakmaty::{Chess, Move, Position, Rank, Square};

use super::exercise::Setting;
use super::problem::{Problem, TIGHT};
use super::refutation::Refutation;
use super::tactics::stalemating_capture;
use crate::analysis::fortress::Fortress;
use crate::chess::material::role_name;
use crate::chess::rules::{Cause, Claim, Verdict, after, numbered, side_name};
use crate::judge::{Judgement, RankedMove};
use crate::words::counted;

/// The moves that the side to move has in so many plies.
fn moves(plies: u32) -> String {
    counted(plies.div_ceil(2).into(), "move")
}

/// What the student is asked to do, after what the diagram cannot show.
pub(super) fn prompt(setting: &Setting, problem: &Problem) -> String {
    let diagram = &setting.position;
    let mut sentences = Vec::new();
    if let Some(passed) = diagram.legal_ep_square() {
        let mover = !diagram.turn();
        let from = Square::from_coords(passed.file(), mover.relative_rank(Rank::Second));
        let to = Square::from_coords(passed.file(), mover.relative_rank(Rank::Fourth));
        sentences.push(format!("{} has just played {from}–{to}.", side_name(mover)));
    }
    if let Some(mv) = setting.lead_in {
        sentences.push(format!(
            "{} plays {}.",
            side_name(diagram.turn()),
            numbered(diagram, mv)
        ));
    }
    sentences.push(task(problem));
    sentences.join(" ")
}

fn task(problem: &Problem) -> String {
    let student = side_name(problem.position.turn());
    let judgement = &problem.judgement;
    let left = moves(judgement.plies_left());
    let can_declare = problem.right.iter().any(|right| right.is_a_claim(&problem.position));
    match judgement.verdict {
        Verdict::Win if problem.is_tight() => {
            format!("{student} to move and win. There are only {left} left to mate, capture or move a pawn.")
        }
        Verdict::Win => format!("{student} to move and win."),
        Verdict::BlessedLoss if can_declare && judgement.plies_left() == 0 => {
            format!(
                "{student} to move is lost in theory, but can claim a draw now, without a move. Which move could he declare as well?"
            )
        }
        Verdict::BlessedLoss if can_declare => {
            format!("{student} to move is lost in theory, but can claim a draw now. Find a move to declare.")
        }
        Verdict::BlessedLoss if judgement.cause == Some(Cause::Clock) => {
            format!("{student} to move is lost in theory, but can claim a draw in {left}. Last that long.")
        }
        Verdict::BlessedLoss => {
            format!("{student} to move is lost in theory. Keep the win too long for the move limit.")
        }
        _ => format!("{student} to move and draw."),
    }
}

/// The moves that the `winner` needs and has in the position that `judgement` is of: `White needs 9 moves and has 8`.
pub fn race(winner: &str, judgement: &Judgement) -> String {
    let losers_ply = u32::from(judgement.verdict.loses_in_theory());
    let needs = judgement.plies.saturating_sub(losers_ply);
    let has = judgement.plies_left().saturating_sub(losers_ply);
    if needs > has && needs.div_ceil(2) == has.div_ceil(2) {
        format!("{winner} is half a move too late")
    } else {
        format!("{winner} needs {} and has {}", moves(needs), has.div_ceil(2))
    }
}

/// `Black claims a draw`, or `Black declares 60...Kb8 and claims a draw`, for a claim made in `position`.
pub(super) fn claims_a_draw(position: &Chess, claim: Claim) -> String {
    let claimant = side_name(position.turn());
    match claim.declared {
        Some(mv) => format!("{claimant} declares {} and claims a draw", numbered(position, mv)),
        None => format!("{claimant} claims a draw"),
    }
}

/// Why a move that is declared is right.
pub(super) fn why_declared(ranked: &RankedMove) -> String {
    if ranked.after.verdict == Verdict::Win {
        "Declare this move, and claim the draw. If it is played instead, it loses.".into()
    } else {
        "Declare this move, and claim the draw.".into()
    }
}

/// Why a right move that is played is right.
pub(super) fn why_right(problem: &Problem, ranked: &RankedMove, fortress: Option<&Fortress>) -> String {
    let next = after(&problem.position, ranked.step);
    if next.is_checkmate() {
        return "Mate.".into();
    }
    if next.is_stalemate() {
        return "Stalemate.".into();
    }
    match ranked.verdict {
        Verdict::Win => why_it_wins(problem, ranked),
        Verdict::CursedWin => "Keeps the draw, and a win in theory.".into(),
        Verdict::Draw => why_it_draws(&problem.position, ranked.step, fortress),
        Verdict::BlessedLoss if ranked.after.plies_left() == 0 => {
            "Keeps the draw, which could have been claimed by declaring this move.".into()
        }
        Verdict::BlessedLoss if ranked.after.cause == Some(Cause::Clock) => {
            format!("Lasts long enough: {}.", race(side_name(next.turn()), &ranked.after))
        }
        Verdict::BlessedLoss => "Loses in theory, but the win is too long for the move limit.".into(),
        Verdict::Loss => "Lost, like every other move.".into(),
    }
}

fn why_it_wins(problem: &Problem, ranked: &RankedMove) -> String {
    let student = problem.position.turn();
    if !ranked.step.is_zeroing() && ranked.after.spare().is_some_and(|spare| spare <= TIGHT) {
        return format!("In time: {}.", race(side_name(student), &ranked.after));
    }

    // With a pawn to move, the distance says little of how long the win takes.
    let has_pawns = problem.position.board().by_piece(student.pawn()).any();
    let quickest = problem.right.iter().map(RankedMove::plies).min().unwrap_or(0);
    let delay = ranked.plies().saturating_sub(quickest);
    if delay >= 4 && !has_pawns {
        format!("Still wins, though it takes {} longer.", moves(delay))
    } else {
        "Wins.".into()
    }
}

fn why_it_draws(position: &Chess, mv: Move, fortress: Option<&Fortress>) -> String {
    let next = after(position, mv);
    if let Some(capture) = stalemating_capture(&next) {
        return format!("Draws: {} is stalemate.", numbered(&next, capture));
    }
    if let Some(prey) = mv.capture() {
        return format!("Takes the {} and draws.", role_name(prey));
    }
    if mv.is_promotion() {
        return "Promotes and draws.".into();
    }
    let sentence = match fortress {
        Some(fortress) if fortress.holds(&next) && fortress.zone.has(position.board()) => {
            "Draws, and keeps the set-up."
        }
        Some(fortress) if fortress.holds(&next) => "Draws, by reaching the fortress.",
        Some(fortress) if leaves_the_zone(fortress, position, mv) => "Draws too, though it leaves the set-up.",
        _ => "Draws.",
    };
    sentence.into()
}

fn leaves_the_zone(fortress: &Fortress, position: &Chess, mv: Move) -> bool {
    fortress.zone.has(position.board()) && !fortress.zone.has(after(position, mv).board())
}

/// Why a losing move loses.
pub(super) fn why_it_loses(
    problem: &Problem,
    ranked: &RankedMove,
    refutation: &Refutation,
    fortress: Option<&Fortress>,
) -> String {
    let mv = ranked.step;
    let opponent = side_name(!problem.position.turn());
    let was_saved_by_the_rule = problem.judgement.verdict == Verdict::BlessedLoss;
    let lead = if was_saved_by_the_rule && mv.is_zeroing() && problem.judgement.cause == Some(Cause::Clock) {
        "Loses: it sets the fifty-move count back to 0.".into()
    } else if was_saved_by_the_rule && problem.is_tight() {
        format!("Loses: {}.", race(opponent, &ranked.after))
    } else if fortress.is_some_and(|fortress| leaves_the_zone(fortress, &problem.position, mv)) {
        "Loses: it gives up the set-up.".into()
    } else {
        "Loses.".to_owned()
    };

    match &refutation.line[..] {
        [reply] if mv.is_capture() && reply.mv.to() == mv.to() => {
            format!("{lead} {opponent} takes back, with a won ending.")
        }
        _ => format!("{lead} {}", refutation.point),
    }
}

/// Why a move that does not lose throws the win away. `reply` is the defence, unless the game is over.
pub(super) fn why_it_only_draws(
    problem: &Problem,
    ranked: &RankedMove,
    reply: Option<Move>,
    fortress: Option<&Fortress>,
) -> String {
    let next = after(&problem.position, ranked.step);
    let Some(reply) = reply else {
        return if next.is_stalemate() {
            "Only draws: stalemate.".into()
        } else {
            "Gives up the win: seventy-five moves have passed, and the game is drawn.".into()
        };
    };
    match ranked.verdict {
        Verdict::CursedWin if ranked.after.cause == Some(Cause::Clock) => {
            format!("Too slow: {}.", race(side_name(!next.turn()), &ranked.after))
        }
        Verdict::CursedWin => "Too slow: it wins in theory, but not within the move limit.".into(),
        Verdict::BlessedLoss => "Gives up the win, and even loses in theory.".into(),
        _ => format!("Only draws: {}.", how_it_is_held(&next, reply, fortress)),
    }
}

fn how_it_is_held(position: &Chess, defence: Move, fortress: Option<&Fortress>) -> String {
    let held = after(position, defence);
    let name = numbered(position, defence);
    if let Some(prey) = defence.capture() {
        format!("{} takes the {}", side_name(position.turn()), role_name(prey))
    } else if defence.is_promotion() {
        "the pawn promotes".into()
    } else if let Some(capture) = stalemating_capture(&held) {
        format!("after {name}, {} is stalemate", numbered(&held, capture))
    } else if fortress.is_some_and(|fortress| fortress.holds(&held)) {
        format!("{name} reaches the fortress")
    } else {
        format!("{name} holds")
    }
}

/// `on_move` and `off_move` are the opponent's verdicts after the student's move in `position`.
pub(super) fn zugzwang(position: &Chess, on_move: Verdict, off_move: Verdict) -> String {
    let fate = |verdict: Verdict| match verdict {
        Verdict::Win => "win",
        Verdict::Loss => "lose",
        _ => "draw",
    };
    let student = side_name(position.turn());
    let opponent = side_name(!position.turn());
    format!(
        "Zugzwang: {opponent} must move and will {}; with {student} to move here, {opponent} would {}.",
        fate(on_move),
        fate(off_move)
    )
}
