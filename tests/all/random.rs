//! Seeded random positions.

use fastrand::Rng;
use halfmove::shakmaty::{Board, CastlingMode, Chess, Color, FromSetup, PositionError, Role, Setup, Square};

/// A legal position of an endgame named as `KRBvKR`, with either side to move.
pub fn position(endgame: &str, clock: u32, rng: &mut Rng) -> Chess {
    let (white, black) = endgame.split_once('v').unwrap();
    let side = |letters: &str, color| {
        letters
            .chars()
            .map(|letter| Role::from_char(letter).unwrap().of(color))
            .collect::<Vec<_>>()
    };
    let men = [side(white, Color::White), side(black, Color::Black)].concat();
    loop {
        let board: Board = men.iter().map(|&man| (Square::new(rng.u32(..64)), man)).collect();
        let turn = Color::from_white(rng.bool());
        if board.occupied().count() == men.len()
            && let Some(position) = legal(board, turn, clock)
        {
            return position;
        }
    }
}

/// The position, if the side that is not to move is not in check. Whether a game could reach it does not matter.
pub fn legal(board: Board, turn: Color, clock: u32) -> Option<Chess> {
    let setup = Setup {
        board,
        turn,
        halfmoves: clock,
        ..Setup::empty()
    };
    Chess::from_setup(setup, CastlingMode::Standard)
        .or_else(PositionError::ignore_impossible_check)
        .ok()
}
