//! Moves as people and programs write them.

use shakmaty::uci::UciMove;
use shakmaty::{Bitboard, CastlingMode, CastlingSide, Chess, File, Move, Position, Rank, Role, Square};

use crate::chess::attacks::attacked_from;

pub(super) const NOT_A_MOVE: &str = "is not a move";
const NOT_LEGAL: &str = "is not legal here";

/// Reads the plain moves that make up nearly all of a game, such as `e4`, `Nbd7` or `Qxh7+`, without generating
/// any others. It leaves castling, promotion, en passant and all that is in doubt to [`read_move`].
#[inline]
pub(super) fn read_plain_move(position: &Chess, word: &[u8]) -> Option<Move> {
    // `!`, `#` and `+` all come before the digits.
    let last = word.iter().rposition(|&byte| byte > b'+' && byte != b'?')?;
    let [ref prefix @ .., file @ b'a'..=b'h', rank @ b'1'..=b'8'] = word[..=last] else {
        return None;
    };
    let to = Square::from_coords(file_of(file), rank_of(rank));
    if position.us().contains(to) {
        return None;
    }

    let prefix = prefix.strip_suffix(b"x").unwrap_or(prefix);
    let (role, hint) = match *prefix {
        [letter @ (b'K' | b'Q' | b'R' | b'B' | b'N'), ref hint @ ..] => (Role::from_char(letter.into())?, hint),
        _ => (Role::Pawn, prefix),
    };
    let from = origins(position, role, hint, to)?.single_square()?;
    if !leaves_king_safe(position, role, from, to) {
        return None;
    }
    Some(Move::Normal {
        role,
        from,
        capture: position.board().role_at(to),
        to,
        promotion: None,
    })
}

#[inline]
fn file_of(letter: u8) -> File {
    File::new(u32::from(letter - b'a'))
}

#[inline]
fn rank_of(digit: u8) -> Rank {
    Rank::new(u32::from(digit - b'1'))
}

/// The mover's men of this role that reach `to`, and stand on the file or rank that `hint` names.
#[inline]
fn origins(position: &Chess, role: Role, hint: &[u8], to: Square) -> Option<Bitboard> {
    let occupied = position.board().occupied();
    let reaching = match (role, hint) {
        (Role::Pawn, _) if Bitboard::BACKRANKS.contains(to) => return None,
        (Role::Pawn, []) if occupied.contains(to) => return None,
        (Role::Pawn, []) => push_origins(position, to),
        (Role::Pawn, _) if !position.them().contains(to) => return None,
        // The other colour's man on `to` attacks just the squares from which ours attacks `to`.
        _ => Bitboard(attacked_from(to, role.of(!position.turn()), occupied.0)),
    };
    let men = reaching & position.our(role);
    match *hint {
        [] => Some(men),
        [file @ b'a'..=b'h'] => Some(men & file_of(file)),
        [rank @ b'1'..=b'8'] if role != Role::Pawn => Some(men & rank_of(rank)),
        _ => None,
    }
}

/// The squares from which a pawn could be pushed to `to`.
#[inline]
fn push_origins(position: &Chess, to: Square) -> Bitboard {
    let turn = position.turn();
    let backwards = turn.fold_wb(-8, 8);
    let one_back = Bitboard::from(to).shift(backwards);
    let two_back = (one_back & !position.board().occupied()).shift(backwards);
    one_back | (two_back & turn.relative_rank(Rank::Second))
}

#[inline]
fn leaves_king_safe(position: &Chess, role: Role, from: Square, to: Square) -> bool {
    let board = position.board();
    let turn = position.turn();
    let king = if role == Role::King {
        Some(to)
    } else {
        board.king_of(turn)
    };
    let Some(king) = king else { return false };

    let occupied = board.occupied().without(from).with(to);
    let seen_as = |role: Role| Bitboard(attacked_from(king, role.of(turn), occupied.0));
    let attackers = (seen_as(Role::Rook) & board.rooks_and_queens())
        | (seen_as(Role::Bishop) & board.bishops_and_queens())
        | (seen_as(Role::Knight) & board.knights())
        | (seen_as(Role::Pawn) & board.pawns())
        | (seen_as(Role::King) & board.kings());
    attackers.is_disjoint(position.them().without(to))
}

/// Figurines, dashes and the like as plain letters.
pub(super) fn plain(word: &str) -> String {
    let mut text = String::with_capacity(word.len());
    for c in word.chars() {
        if c.is_ascii() || c.is_alphabetic() {
            text.push(c);
        } else {
            text.push_str(plain_symbol(c));
        }
    }
    text
}

fn plain_symbol(symbol: char) -> &'static str {
    match symbol {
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
    }
}

/// A move without the number and dots before it.
pub(crate) fn without_number(text: &str) -> &str {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.starts_with('.') {
        rest.trim_start_matches(['.', ' '])
    } else {
        text
    }
}

/// Reads any notation that names one legal move: `0-0`, `e2-e4`, `g1f3`, `e8Q`, `exd6 e.p.`, `Qh7++`, `♘f3`.
///
/// The error is the rest of a sentence that begins with the word.
pub(crate) fn read_move(position: &Chess, word: &str) -> Result<Move, &'static str> {
    let mut text = plain(word);
    for en_passant in ["e.p.", "e.p", "ep"] {
        text = text.replace(en_passant, "");
    }
    if matches!(text.trim_end_matches(['+', '!', '?']), "--" | "Z0" | "0000" | "@@@@") {
        return Err("is a null move, which no game can contain");
    }
    text.retain(|c| c.is_alphanumeric() && !"xX".contains(c));

    let mut moves = position.legal_moves();
    if let Some(side) = castling_side(&text) {
        moves.retain(|mv| mv.castling_side() == Some(side));
    } else {
        let written = WrittenMove::read(&text).ok_or(NOT_A_MOVE)?;
        // Castling may be written as the king's move, or as the king taking his rook.
        let mode = position.castles().mode();
        moves.retain(|mv| written.fits(*mv, mode) || written.fits(*mv, CastlingMode::Chess960));
    }
    match moves[..] {
        [] => Err(NOT_LEGAL),
        [mv] => Ok(mv),
        _ => Err("could be more than one move"),
    }
}

fn castling_side(text: &str) -> Option<CastlingSide> {
    match text.to_uppercase().replace('0', "O").as_str() {
        "OO" => Some(CastlingSide::KingSide),
        "OOO" => Some(CastlingSide::QueenSide),
        _ => None,
    }
}

/// What the text of a move says of it.
struct WrittenMove {
    /// Unknown where only the two squares are given.
    role: Option<Role>,
    from_file: Option<File>,
    from_rank: Option<Rank>,
    to: Square,
    promotion: Option<Role>,
}

impl WrittenMove {
    /// Reads letters and digits from the end, where the parts that cannot be left out stand.
    fn read(text: &str) -> Option<WrittenMove> {
        let mut letters: Vec<char> = text.chars().collect();
        let promotion = pop_one_of(&mut letters, "QRBNqrbn").and_then(Role::from_char);
        let to_rank = Rank::from_char(letters.pop()?)?;
        let to_file = File::from_char(letters.pop()?)?;
        let from_rank = pop_one_of(&mut letters, "12345678").and_then(Rank::from_char);
        let from_file = pop_one_of(&mut letters, "abcdefgh").and_then(File::from_char);
        let mut role = pop_one_of(&mut letters, "KQRBNPkqrn").and_then(Role::from_char);
        if !letters.is_empty() {
            return None;
        }

        let names_its_square = from_file.is_some() && from_rank.is_some();
        if role.is_none() && !names_its_square {
            role = Some(Role::Pawn);
        }
        Some(WrittenMove {
            role,
            from_file,
            from_rank,
            to: Square::from_coords(to_file, to_rank),
            promotion,
        })
    }

    fn fits(&self, mv: Move, mode: CastlingMode) -> bool {
        let UciMove::Normal { from, to, promotion } = mv.to_uci(mode) else {
            return false;
        };
        let file_fits = match self.from_file {
            Some(file) => from.file() == file,
            // A pawn's capture always names its file.
            None => self.role != Some(Role::Pawn) || from.file() == to.file(),
        };
        let rank_fits = match self.from_rank {
            Some(rank) => from.rank() == rank,
            None => !mv.is_castle(),
        };
        to == self.to
            && self.promotion.is_none_or(|role| promotion == Some(role))
            && self.role.is_none_or(|role| mv.role() == role)
            && file_fits
            && rank_fits
    }
}

fn pop_one_of(letters: &mut Vec<char>, choices: &str) -> Option<char> {
    letters.pop_if(|letter| choices.contains(*letter))
}

#[cfg(test)]
mod tests {
    use shakmaty::san::SanPlus;

    use super::*;

    /// Every notation of `mv` reads as it.
    fn check_notations(position: &Chess, mv: Move) {
        let notations = [
            SanPlus::from_move(position.clone(), mv).to_string(),
            mv.to_uci(CastlingMode::Standard).to_string(),
            mv.to_uci(CastlingMode::Chess960).to_string(),
        ];
        for written in notations {
            assert_eq!(read_move(position, &written), Ok(mv), "{written}");
            check_quick_reader(position, &written);
        }
    }

    /// Whatever the quick reader takes, the full one must read the same.
    fn check_quick_reader(position: &Chess, written: &str) {
        if let Some(quick) = read_plain_move(position, written.as_bytes()) {
            assert_eq!(read_move(position, written), Ok(quick), "{written}");
        }
    }

    #[test]
    fn both_readers_agree_with_shakmaty_on_random_games() {
        const PREFIXES: [&str; 11] = ["", "K", "Q", "R", "B", "N", "Rx", "Na", "R1", "dx", "bx"];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let mut position = Chess::default();
            while position.fullmoves().get() < 100
                && let Some(mv) = rng.choice(position.legal_moves())
            {
                check_notations(&position, mv);
                // These are mostly illegal.
                for _ in 0..40 {
                    let prefix = PREFIXES[rng.usize(..PREFIXES.len())];
                    let square = Square::new(rng.u32(..64));
                    check_quick_reader(&position, &format!("{prefix}{square}"));
                }
                position.play_unchecked(mv);
            }
        }
    }
}
