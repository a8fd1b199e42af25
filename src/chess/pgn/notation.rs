//! Moves as people and programs write them.

use shakmaty::uci::UciMove;
use shakmaty::{Bitboard, CastlingMode, CastlingSide, Chess, File, Move, Position, Rank, Role, Square};

use crate::chess::attacks::attacked_from;

/// The plain moves that make up nearly all of a game, without generating any others. `read_move` reads the rest.
#[inline]
pub(super) fn read_plain_move(position: &Chess, token: &[u8]) -> Option<Move> {
    let board = position.board();
    let turn = position.turn();
    let [ref prefix @ .., file @ b'a'..=b'h', rank @ b'1'..=b'8'] =
        token[..=token.iter().rposition(|byte| *byte > b'+' && *byte != b'?')?]
    else {
        return None;
    };
    let to = Square::new(u32::from(file - b'a') + 8 * u32::from(rank - b'1'));
    let (role, hint) = match *prefix.strip_suffix(b"x").unwrap_or(prefix) {
        [letter @ (b'K' | b'Q' | b'R' | b'B' | b'N'), ref hint @ ..] => (Role::from_char(letter.into())?, hint),
        ref hint => (Role::Pawn, hint),
    };
    let ours = position.our(role);
    let behind = |squares: Bitboard| squares.shift(turn.fold_wb(-8, 8));
    let mut origins = match (role, hint) {
        (Role::Pawn, _) if Bitboard::BACKRANKS.contains(to) => return None,
        (Role::Pawn, []) if board.occupied().contains(to) => return None,
        (Role::Pawn, []) => {
            behind(to.into()) | (behind(behind(to.into()) & !board.occupied()) & turn.relative_rank(Rank::Second))
        }
        (Role::Pawn, _) if !position.them().contains(to) => return None,
        _ => Bitboard(attacked_from(to, role.of(!turn), board.occupied().0)),
    } & ours;
    match *hint {
        [] => {}
        [file @ b'a'..=b'h'] => origins &= File::new(u32::from(file - b'a')),
        [rank @ b'1'..=b'8'] if role != Role::Pawn => origins &= Rank::new(u32::from(rank - b'1')),
        _ => return None,
    }
    let from = origins.single_square().filter(|_| !position.us().contains(to))?;
    let king = if role == Role::King { to } else { board.king_of(turn)? };
    let seen_as = |role: Role| {
        Bitboard(attacked_from(
            king,
            role.of(turn),
            board.occupied().without(from).with(to).0,
        ))
    };
    let checkers = position.them().without(to)
        & ((seen_as(Role::Rook) & board.rooks_and_queens())
            | (seen_as(Role::Bishop) & board.bishops_and_queens())
            | (seen_as(Role::Knight) & board.knights())
            | (seen_as(Role::Pawn) & board.pawns())
            | (seen_as(Role::King) & board.kings()));
    checkers.is_empty().then(|| Move::Normal {
        role,
        from,
        capture: board.role_at(to),
        to,
        promotion: None,
    })
}

/// Figurines, dashes and the like as plain letters.
pub(super) fn plain(token: &str) -> String {
    let letter = |c| match c {
        '♔' | '♚' => "K",
        '♕' | '♛' => "Q",
        '♖' | '♜' => "R",
        '♗' | '♝' => "B",
        '♘' | '♞' => "N",
        '♙' | '♟' | '\u{feff}' | '\u{fe0e}' | '\u{fe0f}' | '\u{200b}' => "",
        '‐'..='―' | '−' => "-",
        '×' => "x",
        '…' => "...",
        '½' => "1/2",
        _ => "?",
    };
    token
        .chars()
        .map(|c| {
            if c.is_ascii() || c.is_alphabetic() {
                c.to_string()
            } else {
                letter(c).into()
            }
        })
        .collect()
}

/// A move without the number and dots before it.
pub fn without_number(text: &str) -> &str {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.starts_with('.') {
        rest.trim_start_matches(['.', ' '])
    } else {
        text
    }
}

/// Any notation that names one legal move: `0-0`, `e2-e4`, `g1f3`, `e8Q`, `exd6 e.p.`, `Qh7++`, `♘f3`.
pub fn read_move(position: &Chess, token: &str) -> Result<Move, &'static str> {
    let mut text = plain(token);
    for noise in ["e.p.", "e.p", "ep"] {
        text = text.replace(noise, "");
    }
    if matches!(text.trim_end_matches(['+', '!', '?']), "--" | "Z0" | "0000" | "@@@@") {
        return Err("is a null move, which no game can contain");
    }
    text.retain(|c| c.is_alphanumeric() && !"xX".contains(c));
    let moves = position.legal_moves();
    let castling = match text.to_uppercase().replace('0', "O").as_str() {
        "OO" => Some(CastlingSide::KingSide),
        "OOO" => Some(CastlingSide::QueenSide),
        _ => None,
    };
    if castling.is_some() {
        return moves
            .into_iter()
            .find(|mv| mv.castling_side() == castling)
            .ok_or("is not legal here");
    }

    let mut letters: Vec<char> = text.chars().collect();
    let promotion = letters
        .pop_if(|letter| "QRBNqrbn".contains(*letter))
        .and_then(Role::from_char);
    let to = letters
        .pop()
        .and_then(Rank::from_char)
        .zip(letters.pop().and_then(File::from_char));
    let rank = letters.pop_if(char_is_rank).and_then(Rank::from_char);
    let file = letters
        .pop_if(|letter| File::from_char(*letter).is_some())
        .and_then(File::from_char);
    let role = letters
        .pop_if(|letter| "KQRBNPkqrn".contains(*letter))
        .and_then(Role::from_char);
    let Some(to) = to
        .filter(|_| letters.is_empty())
        .map(|(rank, file)| Square::from_coords(file, rank))
    else {
        return Err("is not a move");
    };
    let role = role.or((file.is_none() || rank.is_none()).then_some(Role::Pawn));
    let fits = |mv: &Move, mode| {
        let UciMove::Normal {
            from,
            to: target,
            promotion: promoted,
        } = mv.to_uci(mode)
        else {
            return false;
        };
        target == to
            && promotion.is_none_or(|role| promoted == Some(role))
            && role.is_none_or(|role| mv.role() == role)
            && file.map_or(role != Some(Role::Pawn) || from.file() == to.file(), |file| {
                from.file() == file
            })
            && rank.map_or(!mv.is_castle(), |rank| from.rank() == rank)
    };
    let mut matching = moves
        .into_iter()
        .filter(|mv| fits(mv, position.castles().mode()) || fits(mv, CastlingMode::Chess960));
    match (matching.next(), matching.next()) {
        (Some(mv), None) => Ok(mv),
        (Some(_), Some(_)) => Err("could be more than one move"),
        (None, _) => Err("is not legal here"),
    }
}

fn char_is_rank(letter: &mut char) -> bool {
    Rank::from_char(*letter).is_some()
}

#[cfg(test)]
mod tests {
    use shakmaty::san::SanPlus;

    use super::*;

    #[test]
    fn both_readers_agree_with_shakmaty_on_random_games() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let mut position = Chess::default();
            while let Some(mv) = rng
                .choice(position.legal_moves())
                .filter(|_| position.fullmoves().get() < 100)
            {
                let san = SanPlus::from_move(position.clone(), mv).to_string();
                for written in [
                    san.clone(),
                    mv.to_uci(CastlingMode::Standard).to_string(),
                    mv.to_uci(CastlingMode::Chess960).to_string(),
                ] {
                    assert_eq!(read_move(&position, &written), Ok(mv), "{written}");
                }
                // Mostly illegal: whatever the quick reader takes, the full one must read the same.
                let guesses = (0..40)
                    .map(|_| {
                        format!(
                            "{}{}",
                            ["", "K", "Q", "R", "B", "N", "Rx", "Na", "R1", "dx", "bx"][rng.usize(..11)],
                            Square::new(rng.u32(..64))
                        )
                    })
                    .collect::<Vec<_>>();
                for written in guesses.into_iter().chain([san]) {
                    if let Some(quick) = read_plain_move(&position, written.as_bytes()) {
                        assert_eq!(read_move(&position, &written), Ok(quick), "{written}");
                    }
                }
                position.play_unchecked(mv);
            }
        }
    }
}
