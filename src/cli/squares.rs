//! Pieces and squares as options name them.

use halfmove::error::Result;
use shakmaty::{Bitboard, Color, File, Piece, Rank, Role, Square};

use crate::cli::invalid;

/// Reads `K=a1,b2`, `p=d` (a file), `P=7` (a rank) or `k=a1-d4` (a rectangle).
pub(super) fn parse_on(text: &str) -> Result<(Piece, Bitboard)> {
    let Some((piece, squares)) = text.split_once(['=', ':', '@']) else {
        invalid!("write a piece and its squares, such as K=a1,b2 for White's king or p=d4 for Black's pawn")
    };
    let area = |name: &str| {
        let corners = name.split_once('-').unwrap_or((name, name));
        match (
            corners.0.parse::<Square>(),
            corners.1.parse::<Square>(),
            &name.chars().collect::<Vec<_>>()[..],
        ) {
            (Ok(a), Ok(b), _) => {
                let inside = |square: &Square| {
                    (a.file().min(b.file())..=a.file().max(b.file())).contains(&square.file())
                        && (a.rank().min(b.rank())..=a.rank().max(b.rank())).contains(&square.rank())
                };
                Some(Square::ALL.into_iter().filter(inside).collect())
            }
            (_, _, &[line]) => File::from_char(line)
                .map(Bitboard::from)
                .or(Rank::from_char(line).map(Bitboard::from)),
            _ => None,
        }
    };
    let mut all = Bitboard::EMPTY;
    for name in squares.to_lowercase().split([',', ' ']).filter(|name| !name.is_empty()) {
        let Some(area) = area(name) else {
            invalid!("`{name}` is not a square, a file, a rank or a rectangle such as a1-d4")
        };
        all |= area;
    }
    Ok((parse_piece(piece)?, all))
}

/// Reads `K` or `wK` for White's king, `k` or `bK` for Black's.
pub(super) fn parse_piece(text: &str) -> Result<Piece> {
    let piece = match text.trim().chars().collect::<Vec<_>>()[..] {
        [letter] => Piece::from_char(letter),
        [color, role] => Color::from_char(color.to_ascii_lowercase())
            .zip(Role::from_char(role))
            .map(|(color, role)| role.of(color)),
        _ => None,
    };
    let Some(piece) = piece else {
        invalid!("`{text}` is not a piece; write KQRBNP for White's men and kqrbnp for Black's")
    };
    Ok(piece)
}
