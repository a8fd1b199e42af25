//! Positions and moves as the board's script takes them. It knows no chess: it only moves men as it is told.

use halfmove::chess::rules::{Limit, numbered};
use serde_json::{Map, Value, json};
use shakmaty::{CastlingMode, Chess, Move, Position, Square};

use crate::report::board;

/// `e7e8q`
pub(super) fn name(mv: Move) -> String {
    mv.to_uci(CastlingMode::Standard).to_string()
}

/// What the script calls a frame: all that it needs to draw a position.
pub(super) fn frame(position: &Chess, limit: Limit) -> Value {
    let mut men = Map::new();
    for (square, man) in position.board().iter() {
        men.insert(square.to_string(), board::piece_id(man).into());
    }
    json!({
        "men": men,
        "white": position.turn().is_white(),
        "count": position.halfmoves(),
        "limit": limit.in_moves(),
    })
}

/// For each move its name, its notation, the count after it, and any other square that it empties. They are arrays
/// because a worksheet has tens of thousands.
pub(super) fn line(start: &Chess, moves: impl IntoIterator<Item = Move>) -> Value {
    let mut position = start.clone();
    let mut line = Vec::new();
    for mv in moves {
        let notation = numbered(&position, mv);
        position.play_unchecked(mv);
        let mut parts = vec![json!(name(mv)), json!(notation), json!(position.halfmoves())];
        if let Move::EnPassant { from, to } = mv {
            let captured = Square::from_coords(to.file(), from.rank());
            parts.push(json!(captured.to_string()));
        }
        line.push(Value::Array(parts));
    }
    Value::Array(line)
}

/// JSON that cannot end the `<script>` that it stands in.
pub(super) fn embedded(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}
