//! Positions and moves as the board's script takes them. It knows no chess: it only moves men as it is told.

use halfmove::chess::rules::{Limit, after, numbered};
use serde_json::{Value, json};
use shakmaty::{CastlingMode, Chess, Move, Position, Square};

use crate::report::board;

pub(super) fn name(mv: Move) -> String {
    mv.to_uci(CastlingMode::Standard).to_string()
}

pub(super) fn start(position: &Chess, limit: Limit) -> Value {
    let men: serde_json::Map<_, _> = position
        .board()
        .iter()
        .map(|(square, man)| (square.to_string(), board::piece_id(man).into()))
        .collect();
    json!({ "men": men, "white": position.turn().is_white(), "count": position.halfmoves(), "limit": limit.in_moves() })
}

/// For each move its name, its notation, the count after it, and any other square that it empties.
pub(super) fn steps(start: &Chess, moves: impl IntoIterator<Item = Move>) -> Value {
    let mut position = start.clone();
    let one = |mv: Move| {
        let next = after(&position, mv);
        let mut parts = vec![json!(name(mv)), json!(numbered(&position, mv)), json!(next.halfmoves())];
        parts.extend(
            mv.from()
                .filter(|_| mv.is_en_passant())
                .map(|from| json!(Square::from_coords(mv.to().file(), from.rank()).to_string())),
        );
        position = next;
        Value::from(parts)
    };
    moves.into_iter().map(one).collect()
}

/// JSON that cannot end the `<script>` that it stands in.
pub(super) fn embedded(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}

/// `White to move · count 36½ of 50`
pub(super) fn status(position: &Chess, limit: Limit) -> String {
    let turn = halfmove::chess::rules::side_name(position.turn());
    let count = position.halfmoves();
    match limit {
        Limit::None => format!("{turn} to move"),
        _ => format!(
            "{turn} to move · count {}{} of {limit}",
            count / 2,
            if count % 2 == 1 { "½" } else { "" }
        ),
    }
}
