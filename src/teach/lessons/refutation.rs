//! Plays out a won position until its point is seen, and says what the point is.

use serde::Serialize;
use shakmaty::{Chess, Color, Move, Position, Role};

use super::exercise::LineMove;
use super::natural::{losing_move, quickest_win, winning_move};
use super::tactics::{Motif, capture_on, changes_material, gain, mating_move, motif};
use crate::chess::fen::with_clock;
use crate::chess::material::role_name;
use crate::chess::rules::{History, SEVENTY_FIVE_MOVES, after, side_name};
use crate::judge::{Precision, Probed, Prober};
use crate::words::counted;

/// Mates of up to so many moves are called by their length.
const SHORT_MATE: u32 = 3;
/// The most plies of a refutation that is played to its end.
pub(super) const WHOLE_REFUTATION: usize = 240;

/// Best play in a position that is decided in theory, to mate, a promotion or the win of a man. No position stands
/// twice in it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Refutation {
    /// The moves.
    pub line: Vec<LineMove>,
    /// What they achieve, as a sentence.
    pub point: String,
}

impl Refutation {
    pub(super) fn of(prober: &Prober, start: &Chess) -> Probed<Refutation> {
        Refutation::within(prober, start, WHOLE_REFUTATION)
    }

    /// The same, cut short after so many plies.
    pub(super) fn within(prober: &Prober, start: &Chess, most_plies: usize) -> Probed<Refutation> {
        let is_lost = prober.fresh_verdict(start)?.loses_in_theory();
        let winner = if is_lost { !start.turn() } else { start.turn() };
        let game = play_out(prober, start, winner, most_plies)?;

        let mut line: Vec<_> = game.moves().iter().copied().map(LineMove::plain).collect();
        if let Some(index) = first_zugzwang(prober, &game, winner)? {
            line[index].comment = Some("Zugzwang.".into());
        }
        let point = match point(&game, winner) {
            Some(point) => point,
            None => still_to_come(prober, game.last(), winner)?,
        };
        Ok(Refutation { line, point })
    }

    /// How many moves the winner makes.
    pub(super) fn length(&self) -> usize {
        self.line.len().div_ceil(2)
    }
}

fn play_out(prober: &Prober, start: &Chess, winner: Color, most_plies: usize) -> Probed<History> {
    let mut game = History::new(start.clone());
    let mut has_gone_round = false;
    while game.plies() < most_plies {
        let is_winners_turn = game.last().turn() == winner;
        let chosen = if !is_winners_turn {
            losing_move(prober, game.last(), &mut || 0)?
        } else if has_gone_round {
            quickest_win(prober, game.last())?
        } else {
            winning_move(prober, &game)?
        };
        let Some(mv) = chosen else { break };
        if draws_by_the_count(prober, game.last(), mv)? {
            break;
        }
        game.play(mv);

        // A detour that has led back to where it began is left out.
        let earlier = game.occurrences(game.plies()).nth(1);
        if let Some(earlier) = earlier {
            game = game.between(0, earlier);
            has_gone_round = true;
            continue;
        }

        if is_winners_turn && changes_material(mv) {
            let Some(recapture) = capture_on(game.last(), mv.to()) else {
                break;
            };
            game.play(recapture);
            // A promotion that costs the defender a piece has its point in the winner's taking back.
            if capture_on(game.last(), mv.to()).is_none() {
                break;
            }
        }
    }
    Ok(game)
}

/// Whether the move would end the game by the seventy-five-move rule, as it can in a win that is too long.
fn draws_by_the_count(prober: &Prober, position: &Chess, mv: Move) -> Probed<bool> {
    let next = after(position, mv);
    if next.halfmoves() < SEVENTY_FIVE_MOVES || next.is_checkmate() {
        return Ok(false);
    }
    let limit = prober.judgement(position, Precision::Verdict)?.limit;
    Ok(limit.ends_the_game_at(next.halfmoves()))
}

/// The index of the winner's first move that leaves the loser in zugzwang.
fn first_zugzwang(prober: &Prober, game: &History, winner: Color) -> Probed<Option<usize>> {
    for (index, mv) in game.moves().iter().enumerate() {
        let next = &game.positions()[index + 1];
        if next.turn() != winner && !mv.is_capture() && is_zugzwang(prober, next)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// Whether the side to move, who is lost, would do better if he could pass.
fn is_zugzwang(prober: &Prober, position: &Chess) -> Probed<bool> {
    let Ok(passed) = position.clone().swap_turn() else {
        return Ok(false);
    };
    let on_move = prober.judgement(&with_clock(position, 0), Precision::Verdict)?;
    let after_passing = prober.judgement(&with_clock(&passed, 0), Precision::Verdict)?;
    let would_last_longer = after_passing.verdict == -on_move.verdict && after_passing.plies > on_move.plies + 2;
    Ok(!after_passing.verdict.wins_in_theory() || would_last_longer)
}

/// What to say at the end of a line that was cut short.
fn still_to_come(prober: &Prober, position: &Chess, winner: Color) -> Probed<String> {
    let plies = prober.judgement(position, Precision::Verdict)?.plies;
    let goal = if position.board().pawns().any() {
        "mate, a capture or a pawn move"
    } else {
        "mate or a capture"
    };
    let moves = counted(plies.div_ceil(2).into(), "move");
    Ok(format!(
        "At the end of this line {} forces {goal} in {moves}.",
        side_name(winner)
    ))
}

/// What the last move of a game has achieved, if anything.
pub(super) fn point(game: &History, winner: Color) -> Option<String> {
    let who = side_name(winner);
    let Some((&last, earlier)) = game.moves().split_last() else {
        return Some(format!("{who} has given mate."));
    };
    if game.last().is_checkmate() {
        return Some(mate_in_words(game, winner));
    }

    let exchange = format!("{who} exchanges into a won ending.");
    let loser_moved_last = game.last().turn() == winner;
    if loser_moved_last {
        let takes_back = last.is_capture() && changes_material(*earlier.last()?);
        return takes_back.then_some(exchange);
    }

    match last.promotion() {
        Some(Role::Queen) => return Some("The pawn queens.".into()),
        Some(_) => return Some("The pawn promotes.".into()),
        None => {}
    }
    let prey = role_name(last.capture()?);
    if total_gain(game, winner) <= total_gain(game, !winner) {
        return Some(exchange);
    }
    Some(match motif_before_capture(game, last) {
        Some(Motif::Fork) => format!("A fork wins the {prey}."),
        Some(Motif::Skewer) => format!("A skewer wins the {prey}."),
        Some(Motif::Pin) => format!("A pin wins the {prey}."),
        None => format!("{who} wins the {prey}."),
    })
}

fn mate_in_words(game: &History, winner: Color) -> String {
    let who = side_name(winner);
    let start = &game.positions()[0];
    let moves = game.plies().div_ceil(2) as u32;
    let is_forced = start.turn() == winner && moves <= SHORT_MATE && mating_move(start, moves).is_some();
    if !is_forced {
        format!("{who} gives mate.")
    } else if moves == 1 {
        format!("{who} mates at once.")
    } else {
        format!("{who} mates in {moves}.")
    }
}

/// What one side has captured and promoted to.
fn total_gain(game: &History, side: Color) -> u32 {
    let played = game.positions().iter().zip(game.moves());
    played
        .filter(|(position, _)| position.turn() == side)
        .map(|(_, &mv)| gain(mv))
        .sum()
}

/// The motif of the winner's move before his `capture`, which is the last move of the game.
fn motif_before_capture(game: &History, capture: Move) -> Option<Motif> {
    let index = game.plies().checked_sub(3)?;
    let threat = game.moves()[index];
    let threatened = &game.positions()[index + 1];
    if threatened.board().role_at(capture.to()) != capture.capture() {
        return None;
    }
    motif(threatened, threat.to(), capture.to())
}
