//! One position, explained.

use halfmove::analysis::positions::{Answered, OptionalColumns};
use halfmove::chess::material::Material;
use halfmove::chess::rules::{Cause, Limit, OpenDraw, Verdict, side_name};
use halfmove::judge::{Judgement, RankedMove};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, Position};

use super::listing::verdict_with_cause;
use crate::report::board::{abreast, letters};
use crate::report::text::{aside, headline, sources, spelled};
use crate::report::{TextTable, counted};

const MOVES_IN_A_ROW: usize = 10;

/// The verdict in a sentence, the board, and every move.
pub(crate) fn explanation(row: &Answered, position: &Chess, moves: &[RankedMove], columns: &OptionalColumns) -> String {
    let board = abreast(&[letters(position.board()), facts(row, position)]);
    let mut parts = vec![headline(&finding(row, position)), board];
    if !moves.is_empty() {
        parts.push(move_rows(position, moves).to_string());
    }
    if let Some(judgement) = row.judgement() {
        let mut method = format!("From {}; limit {}", sources([judgement.method]), judgement.limit);
        if let Some(exceptions) = &columns.exceptions {
            method += &format!(", with {exceptions}");
        }
        parts.push(aside(&format!("{method}.")));
    }

    let parts: Vec<&str> = parts.iter().map(|part| part.trim_end()).collect();
    parts.join("\n\n")
}

fn finding(row: &Answered, position: &Chess) -> String {
    let mut text = match &row.answer {
        Ok(answer) => sentence(position, &answer.judgement),
        Err(error) => format!("Unknown: {error}."),
    };
    if let Some(moves) = row.needs {
        text += &format!(" The win needs {}.", counted(moves.into(), "move"));
    }

    let mover = side_name(position.turn());
    match row.claim {
        Some(OpenDraw::Declared) => {
            text += &format!(" {mover} can claim a draw by declaring a move that is no capture or pawn move.");
        }
        Some(OpenDraw::OnBoard) => text += &format!(" {mover} can claim a draw now."),
        Some(OpenDraw::Automatic) => text += " The game is already drawn by the 75-move rule.",
        None => {}
    }
    text
}

/// The lines beside the board.
fn facts(row: &Answered, position: &Chess) -> Vec<String> {
    let material = Material::of(position.board());
    let mover = side_name(position.turn());
    let mut facts = vec![
        row.fen.clone(),
        format!("{material}, {mover} to move, clock {}", position.halfmoves()),
        String::new(),
        format!("Verdict  {}", verdict_with_cause(row)),
    ];
    if let Some(judgement) = row.judgement()
        && let Some(dtz) = judgement.known_dtz()
    {
        let doubt = if judgement.rounded {
            " (may be one ply short)"
        } else {
            ""
        };
        facts.push(format!("DTZ      {dtz}{doubt}"));
    }
    let is_saved_by_the_claim = row
        .judgement()
        .is_some_and(|judgement| judgement.verdict == Verdict::BlessedLoss);
    match (&row.best_move, row.claim) {
        (None, _) | (_, Some(OpenDraw::Automatic)) => {}
        (Some(_), Some(OpenDraw::OnBoard)) if is_saved_by_the_claim => facts.push("Best     claim the draw".into()),
        (Some(san), Some(OpenDraw::Declared)) if is_saved_by_the_claim => {
            facts.push(format!("Best     declare {san}, and claim"))
        }
        (Some(san), _) => facts.push(format!("Best     {san}")),
    }
    facts
}

/// The side that wins a decided position in theory.
pub(super) fn winner(position: &Chess, judgement: &Judgement) -> Color {
    judgement.winner(position.turn()).unwrap_or(position.turn())
}

/// The verdict as a club player would put it.
pub(super) fn sentence(position: &Chess, judgement: &Judgement) -> String {
    if position.is_stalemate() {
        return "A draw: stalemate.".into();
    }
    if judgement.verdict == Verdict::Draw {
        return "A draw with best play, under any move limit or none.".into();
    }

    let winner = side_name(winner(position, judgement));
    if position.is_checkmate() {
        return format!("{winner} has given mate.");
    }
    if !judgement.has_distance {
        return format!("{winner} wins, with no move limit. No table says how long that takes.");
    }
    match judgement.cause {
        Some(Cause::Length) if judgement.limit == Limit::None => {
            format!("{winner} wins in theory, but a later phase is too long for its limit.")
        }
        Some(Cause::Length) => {
            let rule = judgement.limit.rule_name();
            format!("{winner} wins in theory, but not under {rule}, even from clock 0.")
        }
        Some(Cause::Clock) => {
            let needs = judgement.plies_in_words();
            format!(
                "{winner} wins in theory but needs {needs} and has {}.",
                judgement.plies_left()
            )
        }
        None => sentence_of_win(winner, judgement),
    }
}

/// For a win that the rule leaves alone.
fn sentence_of_win(winner: &str, judgement: &Judgement) -> String {
    if judgement.spare().is_some_and(|spare| spare < 0) {
        return format!("{winner} wins with this move: only the player on move may claim the draw.");
    }
    if judgement.verdict == Verdict::Win && judgement.plies == 1 && judgement.exact {
        return format!("{winner} wins at once, by mate, a capture or a pawn move.");
    }

    let needs = judgement.plies_in_words();
    let start = format!("{winner} wins: forcing mate, a capture or a pawn move takes {needs}");
    match judgement.spare() {
        Some(_) => format!("{start}, and {winner} has {}.", judgement.plies_left()),
        None => format!("{start}."),
    }
}

/// Moves that are equally good share a row.
fn move_rows(position: &Chess, moves: &[RankedMove]) -> TextTable {
    let are_alike =
        |one: &RankedMove, other: &RankedMove| one.verdict == other.verdict && distance(one) == distance(other);
    let san = |ranked: &RankedMove| SanPlus::from_move(position.clone(), ranked.step).to_string();

    let mut rows = Vec::new();
    for alike in moves.chunk_by(are_alike) {
        for row in alike.chunks(MOVES_IN_A_ROW) {
            let names: Vec<String> = row.iter().map(san).collect();
            rows.push([spelled(row[0].verdict), distance(&row[0]), names.join(" ")]);
        }
    }
    TextTable::new(["verdict", ">distance", "moves"])
        .with_rows(rows)
        .compact()
}

fn distance(ranked: &RankedMove) -> String {
    let after = &ranked.after;
    if ranked.verdict == Verdict::Draw || !after.has_distance {
        String::new()
    } else if after.cause == Some(Cause::Length) {
        "too long".into()
    } else if after.is_mate() {
        "mate".into()
    } else if ranked.step.is_zeroing() {
        "zeroes".into()
    } else if after.exact {
        counted(ranked.plies().into(), "ply")
    } else {
        format!("{} or {} plies", ranked.plies(), ranked.plies() + 1)
    }
}
