//! Pieces and squares as options name them.

use halfmove::error::Result;
use shakmaty::{Bitboard, Color, File, Piece, Rank, Role, Square};

use crate::cli::invalid;

/// Reads `K=a1,b2`, `p=d` (a file), `P=7` (a rank) or `k=a1-d4` (a rectangle).
pub(super) fn parse_on(text: &str) -> Result<(Piece, Bitboard)> {
    let Some((piece, names)) = text.split_once(['=', ':', '@']) else {
        invalid!("write a piece and its squares, such as K=a1,b2 for White's king or p=d4 for Black's pawn")
    };

    let mut squares = Bitboard::EMPTY;
    for name in names.to_lowercase().split([',', ' ']).filter(|name| !name.is_empty()) {
        let Some(area) = area_named(name) else {
            invalid!("`{name}` is not a square, a file, a rank or a rectangle such as a1-d4")
        };
        squares |= area;
    }
    Ok((parse_piece(piece)?, squares))
}

fn area_named(name: &str) -> Option<Bitboard> {
    if let Some((corner, opposite)) = name.split_once('-') {
        return Some(rectangle(corner.parse().ok()?, opposite.parse().ok()?));
    }
    if let Ok(square) = name.parse::<Square>() {
        return Some(square.into());
    }

    let line: char = name.parse().ok()?;
    match File::from_char(line) {
        Some(file) => Some(file.into()),
        None => Rank::from_char(line).map(Bitboard::from),
    }
}

fn rectangle(corner: Square, opposite: Square) -> Bitboard {
    let files = corner.file().min(opposite.file())..=corner.file().max(opposite.file());
    let ranks = corner.rank().min(opposite.rank())..=corner.rank().max(opposite.rank());
    let is_inside = |square: &Square| files.contains(&square.file()) && ranks.contains(&square.rank());
    Square::ALL.into_iter().filter(is_inside).collect()
}

/// Reads `K` or `wK` for White's king, `k` or `bK` for Black's.
pub(super) fn parse_piece(text: &str) -> Result<Piece> {
    match piece_named(text.trim()) {
        Some(piece) => Ok(piece),
        None => invalid!("`{text}` is not a piece; write KQRBNP for White's men and kqrbnp for Black's"),
    }
}

fn piece_named(name: &str) -> Option<Piece> {
    let letters: Vec<char> = name.chars().collect();
    match letters[..] {
        [letter] => Piece::from_char(letter),
        [color, role] => Some(Piece {
            color: Color::from_char(color.to_ascii_lowercase())?,
            role: Role::from_char(role)?,
        }),
        _ => None,
    }
}
