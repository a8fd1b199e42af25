//! One position from text: FEN with or without counters, EPD, or a URL that holds either.

mod clock;
mod notes;
mod read;
mod spot;
#[cfg(test)]
mod tests;

use std::num::NonZeroU32;

use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, EnPassantMode, FromSetup, Position, PositionError, PositionErrorKinds, Setup};

use super::as_text::text_form;
use crate::error::{Error, Result};

pub use clock::Clock;
pub(crate) use clock::{counter, hints_at_the_clock, names_the_clock};
pub use notes::{Notes, Operation};
pub use read::read_position;
pub use spot::looks_like_position;
pub(crate) use spot::starts_with_position;

/// Reads a FEN, with or without its last fields; an EPD line; or a Lichess or syzygy-tables.info URL.
///
/// Only the board and the side to move are required. Castling and en passant rights that the board
/// rules out are dropped.
///
/// ```
/// use halfmove::chess::fen::{fen_of, parse_position};
///
/// let position = parse_position("8/8/8/8/8/8/k7/6KR w - - hmvc 12; fmvn 60;")?;
/// assert_eq!(fen_of(&position), "8/8/8/8/8/8/k7/6KR w - - 12 60");
/// # Ok::<(), halfmove::Error>(())
/// ```
pub fn parse_position(text: &str) -> Result<Chess> {
    read_position(text, Clock::Unstated, &mut Notes::default())
}

text_form!(Chess, fen_of, |fen| parse_position(fen).ok());

/// The FEN's six fields. It names an en passant square only where the capture is legal.
pub fn fen_of(position: &Chess) -> String {
    Fen::from_position(position, EnPassantMode::Legal).to_string()
}

/// The position at another clock, with a move number that allows it.
pub fn with_clock(position: &Chess, clock: u32) -> Chess {
    let earliest_move = NonZeroU32::MIN.saturating_add(clock.div_ceil(2));
    let mut setup = position.to_setup(EnPassantMode::Legal);
    setup.halfmoves = clock;
    setup.fullmoves = setup.fullmoves.max(earliest_move);
    position_of(setup).expect("counters do not make a position illegal")
}

/// A set-up as a position. Rights that the board rules out are dropped; checks that no game could reach are let through.
#[allow(
    clippy::result_large_err,
    reason = "shakmaty's error holds the position that may still be accepted"
)]
fn position_of(setup: Setup) -> Result<Chess> {
    let read_as = |mode: CastlingMode| {
        Chess::from_setup(setup.clone(), mode)
            .or_else(PositionError::ignore_invalid_ep_square)
            .or_else(PositionError::ignore_impossible_check)
            .or_else(PositionError::ignore_too_much_material)
    };

    let error = match read_as(CastlingMode::Standard) {
        Ok(position) => return Ok(position),
        Err(error) => error,
    };
    if let Ok(position) = read_as(CastlingMode::Chess960) {
        return Ok(position);
    }
    error
        .ignore_invalid_castling_rights()
        .map_err(|error| why_illegal(&error))
}

fn why_illegal(error: &PositionError<Chess>) -> Error {
    let reasons = [
        (PositionErrorKinds::EMPTY_BOARD, "the board is empty"),
        (PositionErrorKinds::MISSING_KING, "a king is missing"),
        (PositionErrorKinds::TOO_MANY_KINGS, "a side has more than one king"),
        (
            PositionErrorKinds::PAWNS_ON_BACKRANK,
            "a pawn is on the first or last rank",
        ),
        (
            PositionErrorKinds::OPPOSITE_CHECK,
            "the side that is not to move is in check",
        ),
    ];
    for (kind, reason) in reasons {
        if error.kinds().contains(kind) {
            return Error::Invalid(format!("illegal position: {reason}"));
        }
    }
    Error::Invalid(error.to_string())
}
