//! One position from text: FEN with or without counters, EPD, or a URL that holds either.

mod clock;
mod notes;

use std::borrow::Cow;
use std::num::NonZeroU32;

use percent_encoding::percent_decode_str;
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{
    CastlingMode, Chess, EnPassantMode, FromSetup, Position, PositionError, PositionErrorKinds, Setup, Square,
};

use crate::chess::rules::after;
use crate::error::{Error, Result, invalid};
use crate::words::excerpt;

pub use clock::Clock;
pub(crate) use clock::{counter, hints_at_the_clock, names_the_clock};

pub use notes::Notes;

/// Reads a FEN, with or without its last fields; an EPD line; or a Lichess or syzygy-tables.info URL.
///
/// Only the board and the side to move are required. Castling and en passant rights that the board
/// rules out are dropped.
pub fn parse_position(text: &str) -> Result<Chess> {
    read_position(text, Clock::Unstated, &mut Notes::default())
}

pub fn fen_of(position: &Chess) -> String {
    Fen::from_position(position, EnPassantMode::Legal).to_string()
}

/// The position at another clock, with a move number that allows it.
pub fn with_clock(position: &Chess, clock: u32) -> Chess {
    let setup = position.to_setup(EnPassantMode::Legal);
    let fullmoves = setup.fullmoves.max(NonZeroU32::MIN.saturating_add(clock.div_ceil(2)));
    legal(Setup {
        halfmoves: clock,
        fullmoves,
        ..setup
    })
    .expect("counters do not make a position illegal")
}

/// Whether some word of `text` is meant as a board, even a faulty one.
pub fn looks_like_position(text: &str) -> bool {
    plain(text).split_whitespace().any(is_board)
}

/// Whether the text is a readable position with nothing but spaces before it.
pub(crate) fn starts_with_position(text: &str) -> bool {
    let text = plain(text);
    let mut words = text.split_whitespace();
    words
        .next()
        .is_some_and(|word| is_board(word) && word.chars().all(|c| c.is_alphanumeric() || c == '/'))
        && words.next().and_then(turn).is_some()
}

fn is_board(word: &str) -> bool {
    let slashes = word.bytes().filter(|&byte| byte == b'/').count();
    slashes >= 5
        && word
            .split('/')
            .skip(1)
            .take(slashes - 1)
            .filter(|rank| rank.len() <= 8 && rank.bytes().all(|byte| b"pnbrqkPNBRQK12345678".contains(&byte)))
            .count()
            >= 4
}

fn turn(word: &str) -> Option<&'static str> {
    [("w", "white"), ("b", "black")]
        .into_iter()
        .find(|(short, long)| word.eq_ignore_ascii_case(short) || word.eq_ignore_ascii_case(long))
        .map(|(short, _)| short)
}

/// Undoes what URLs do to a FEN.
fn plain(text: &str) -> Cow<'_, str> {
    let glued = |word: &&str| {
        word.contains(['_', '%', '+', '=', '.'])
            && (word.matches('/').count() >= 5 || word.contains("%2F") || word.contains("%2f"))
    };
    let Some(word) = text.split_whitespace().find(glued) else {
        return text.into();
    };
    let decoded = percent_decode_str(word).decode_utf8_lossy().replace(['_', '+'], " ");
    let query = decoded.split_once("fen=").map_or(&*decoded, |(_, fen)| fen);
    let fen = query.split(['?', '&', '#']).next().unwrap_or_default();
    let board_end = fen.find(' ').unwrap_or(fen.len());
    let start = if decoded.contains('.') {
        fen[..board_end].rmatch_indices('/').nth(7).map_or(0, |(at, _)| at + 1)
    } else {
        0
    };
    text.replacen(word, &fen[start..], 1).into()
}

/// A set-up as a position. Rights that the board rules out are dropped; checks that no game could reach are let through.
#[allow(
    clippy::result_large_err,
    reason = "shakmaty's error holds the position that may still be accepted"
)]
fn legal(setup: Setup) -> Result<Chess> {
    let lenient = |error: PositionError<Chess>| {
        error
            .ignore_invalid_ep_square()
            .or_else(PositionError::ignore_impossible_check)
            .or_else(PositionError::ignore_too_much_material)
    };
    let standard = || Chess::from_setup(setup.clone(), CastlingMode::Standard).or_else(lenient);
    let position = standard().or_else(|error| {
        Chess::from_setup(setup.clone(), CastlingMode::Chess960)
            .or_else(lenient)
            .or_else(|_| error.ignore_invalid_castling_rights())
    });
    position.map_err(|error| {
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
        let reason = reasons.into_iter().find(|&(kind, _)| error.kinds().contains(kind));
        Error::Invalid(reason.map_or_else(
            || error.to_string(),
            |(_, reason)| format!("illegal position: {reason}"),
        ))
    })
}

fn is_dash(c: char) -> bool {
    matches!(c, '-' | '‐'..='―' | '−')
}

pub fn read_position(text: &str, clock: Clock, notes: &mut Notes) -> Result<Chess> {
    let text = &*plain(text);
    let is_gap = |c: char| c.is_whitespace() || "\"'“”‘’`,;[]\u{feff}\0".contains(c);
    let mut words = text.split(is_gap).filter(|word| !word.is_empty()).peekable();
    let Some(board) = words.find(|word| is_board(word)) else {
        invalid!("no position in `{}`", excerpt(text.trim()))
    };
    let offset = |word: &str| word.as_ptr() as usize - text.as_ptr() as usize;
    let mut end = offset(board) + board.len();
    // A field belongs to the FEN only if spaces alone lead up to it.
    let mut field = |fits: &dyn Fn(&str) -> bool| {
        let word = words.next_if(|word| text[end..offset(word)].trim().is_empty() && fits(word))?;
        end = offset(word) + word.len();
        Some(word)
    };
    let Some(side) = field(&|word| turn(word).is_some()).and_then(turn) else {
        invalid!("no side to move: write `w` or `b` after the board")
    };
    let is_dash = |word: &str| word.chars().all(is_dash);
    let castling = field(&|word| {
        is_dash(word) || (word.len() <= 4 && word.bytes().all(|byte| b"KQkqABCDEFGHabcdefgh".contains(&byte)))
    });
    let passed = field(&|word| is_dash(word) || word.to_ascii_lowercase().parse::<Square>().is_ok());
    let is_number = |word: &str| {
        counter(word.strip_prefix('-').unwrap_or(word)).is_ok() || word.bytes().all(|byte| byte.is_ascii_digit())
    };
    let mut halfmoves = field(&is_number);
    let mut fullmoves = field(&is_number);
    if halfmoves.is_none()
        && let Some(both) =
            field(&|word| word != "1/2" && word.split_once('/').is_some_and(|(a, b)| is_number(a) && is_number(b)))
    {
        (halfmoves, fullmoves) = both.split_once('/').unzip();
    } else if halfmoves.is_none() {
        halfmoves = field(&|word| {
            word.starts_with(|c: char| c.is_ascii_digit()) && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
        });
    }
    let rest = text[end..].trim_start();

    let label = text[..offset(board)].trim_matches(|c| is_gap(c) || ":.)".contains(c));
    notes.id = (!label.is_empty() && !["FEN", "fen", "position fen"].contains(&label)).then(|| label.into());
    let unquoted = || {
        let words = rest
            .split('"')
            .step_by(2)
            .flat_map(|part| part.split(|c| is_gap(c) || c == '=' || c == ':'));
        words.filter(|word| !word.is_empty())
    };
    if unquoted().any(is_board) {
        invalid!("two positions on one line");
    }
    // `hmvc` counts wherever it stands; its looser names, where the FEN has no clock.
    let after_name = |is_name: &dyn Fn(&str) -> bool| unquoted().skip_while(|word| !is_name(word)).nth(1);
    halfmoves = after_name(&|word| word.eq_ignore_ascii_case("hmvc"))
        .or(halfmoves)
        .or_else(|| after_name(&names_the_clock).filter(|word| counter(word).is_ok()));
    for (code, operand) in notes::operations(rest).filter(|(code, _)| *code != "moves") {
        match code.to_ascii_lowercase().as_str() {
            "hmvc" => halfmoves = Some(operand.trim_matches('"')),
            "fmvn" => fullmoves = Some(operand.trim_matches('"')),
            "id" => notes.id = Some(operand.trim_matches('"').into()),
            _ => notes.operations.push((code.into(), operand.into())),
        }
    }
    let [castling, passed] = [castling, passed].map(|field| field.filter(|field| !is_dash(field)).unwrap_or("-"));
    let passed = passed.to_ascii_lowercase();
    let Ok(fen) = format!("{board} {side} {castling} {passed}").parse::<Fen>() else {
        invalid!(
            "`{}` is not a board: it needs eight ranks of eight squares, in the letters KQRBNP",
            excerpt(board)
        )
    };
    let fullmoves = fullmoves
        .map(counter)
        .transpose()?
        .and_then(NonZeroU32::new)
        .unwrap_or(NonZeroU32::MIN);
    let halfmoves = clock.settle(halfmoves, halfmoves.map_or_else(|| clock::stray_number(rest), |_| None))?;
    notes.has_clock = halfmoves.is_some();
    let start = legal(Setup {
        halfmoves: halfmoves.unwrap_or(0),
        fullmoves,
        ..fen.into_setup()
    })?;

    // As a UCI `position` command has them.
    let moves = rest.strip_prefix("moves ").unwrap_or_default().split_whitespace();
    moves.into_iter().try_fold(start, |position, word| {
        match word.parse::<UciMove>().ok().and_then(|mv| mv.to_move(&position).ok()) {
            Some(mv) => Ok(after(&position, mv)),
            None => invalid!("`{}` is not a legal move after this position", excerpt(word)),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        parse_position(text).map_or_else(|error| error.to_string(), |position| fen_of(&position))
    }

    #[test]
    fn every_spelling_gives_the_same_position() {
        for text in [
            "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 71 120",
            "  3k4/4r3/3K4/3B4/8/8/8/5R2\tW\t-\t-\t71\t120 ; a note\r",
            "3k4/4r3/3K4/3B4/8/8/8/5R2_w_-_-_71_120",
            "3k4/4r3/3K4/3B4/8/8/8/5R2 w – – 71 120",
            "3k4/4r3/3K4/3B4/8/8/8/5R2 w 71 120",
            "3k4/4r3/3K4/3B4/8/8/8/5R2 w -- 71 120",
            "3k4/4r3/3K4/3B4/8/8/8/5R2 w \u{2212} \u{2011} 71 120",
            "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 71/120",
            "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - fmvn 120; clock: 71",
            "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 71.0 120.0",
            "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - fmvn 120; bm Rf8+ hmvc=71",
            "position fen 4k3/4r3/3K4/3B4/8/8/8/5R2 b - - 70 119 moves e8d8",
            r#"3k4/4r3/3K4/3B4/8/8/8/5R2 w - - id "a; hmvc 3"; hmvc 71; fmvn 120;"#,
            r#"[FEN "3k4/4r3/3K4/3B4/8/8/8/5R2 w KQkq - 71 120"]"#,
            "https://lichess.org/analysis/standard/3k4/4r3/3K4/3B4/8/8/8/5R2_w_-_-_71_120?color=white#0",
            "https://syzygy-tables.info/?fen=3k4/4r3/3K4/3B4/8/8/8/5R2_w_-_-_71_120",
            "lichess.org/editor?fen=3k4%2F4r3%2F3K4%2F3B4%2F8%2F8%2F8%2F5R2+w+-+-+71+120&x=1",
        ] {
            assert_eq!(read(text), "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 71 120", "{text}");
        }
    }

    #[test]
    fn an_en_passant_square_may_be_a_capital() {
        assert_eq!(
            read("8/8/8/8/pP6/8/8/K1k5 b - B3 0 1"),
            "8/8/8/8/pP6/8/8/K1k5 b - b3 0 1"
        );
    }

    #[test]
    fn a_number_that_may_be_the_clock_is_not_passed_over() {
        let after = |rest| read(&format!("3k4/4r3/3K4/3B4/8/8/8/5R2 w{rest}"));
        for rest in [
            ",72",
            " - - (72)",
            " --72 120",
            " - x 72 120",
            " - -; 72",
            " - - 72-120",
            " - - 72.5",
            " | 72",
        ] {
            assert!(after(rest).contains("may be its clock"), "{rest}: {}", after(rest));
        }
        for rest in [
            " - - dm 5;",
            " - - ;D1 20 ;D2 400",
            " - - c9 \"1-0\";",
            " - - [0.5]",
            " 1/2-1/2",
            " # 3 4",
        ] {
            assert!(after(rest).ends_with("w - - 0 1"), "{rest}: {}", after(rest));
        }
    }

    #[test]
    fn faults_are_named() {
        assert!(read("3k4/4r3/3K4/3B4/8/8/8/5R2").starts_with("no side to move"));
        assert!(read("8/8/8/8/8/8/k7/6KR w 8/8/8/8/8/8/k7/6KQ w").starts_with("two positions"));
        assert!(read("3k4/4r3/3K4/3B4/8/8/5R2 w").contains("eight ranks"));
        assert!(read("3k4/4r3/3K4/3B4/8/8/8/5R2 w - - -4 1").contains("`-4` is not a clock"));
        assert!(read("3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 7O 1").contains("`7O` is not a clock"));
        assert!(read("3k1R2/4r3/3K4/3B4/8/8/8/8 w").ends_with("not to move is in check"));
    }
}
