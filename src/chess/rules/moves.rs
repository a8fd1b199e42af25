//! Setting up a position, playing a move, and naming it and its player.

use shakmaty::san::SanPlus;
use shakmaty::{Board, CastlingMode, Chess, Color, FromSetup, Move, Position, PositionError, Setup};

/// The position after a legal move.
pub fn after(position: &Chess, mv: Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(mv);
    next
}

/// A move with its number, as `45.Re1` or `45...Re1`.
pub fn numbered(position: &Chess, mv: Move) -> String {
    let dots = position.turn().fold_wb(".", "...");
    let san = SanPlus::from_move(position.clone(), mv);
    format!("{}{dots}{san}", position.fullmoves())
}

/// `White` or `Black`.
pub fn side_name(color: Color) -> &'static str {
    color.fold_wb("White", "Black")
}

/// A legal placement as a position at clock 0. Checks that no game could reach are let through.
pub(crate) fn position(board: Board, turn: Color) -> Option<Chess> {
    let setup = Setup {
        board,
        turn,
        ..Setup::empty()
    };
    Chess::from_setup(setup, CastlingMode::Standard)
        .or_else(PositionError::ignore_impossible_check)
        .or_else(PositionError::ignore_too_much_material)
        .ok()
}
