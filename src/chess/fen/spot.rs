//! Spots a position in text, without reading it.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use shakmaty::Color;

/// A board has seven. One that lacks a rank or two is still meant as a board, and deserves an error that says so.
const LEAST_SLASHES: usize = 5;

/// Whether some word of `text` is meant as a board, even a faulty one.
pub fn looks_like_position(text: &str) -> bool {
    without_url(text).split_whitespace().any(is_board)
}

/// Whether the text begins with a board and a side to move.
pub(crate) fn starts_with_position(text: &str) -> bool {
    let text = without_url(text);
    let mut words = text.split_whitespace();
    let Some(board) = words.next() else { return false };
    let Some(side) = words.next() else { return false };

    let is_bare = board.chars().all(|c| c.is_alphanumeric() || c == '/');
    is_bare && is_board(board) && side_to_move(side).is_some()
}

pub(super) fn is_board(word: &str) -> bool {
    let slashes = word.bytes().filter(|&byte| byte == b'/').count();
    if slashes < LEAST_SLASHES {
        return false;
    }
    // Other text may be stuck to the first rank and to the last.
    let inner_ranks = word.split('/').skip(1).take(slashes - 1);
    inner_ranks.filter(|rank| is_rank(rank)).count() >= LEAST_SLASHES - 1
}

fn is_rank(text: &str) -> bool {
    text.len() <= 8 && text.bytes().all(|byte| b"pnbrqkPNBRQK12345678".contains(&byte))
}

pub(super) fn side_to_move(word: &str) -> Option<Color> {
    if word.eq_ignore_ascii_case("w") || word.eq_ignore_ascii_case("white") {
        Some(Color::White)
    } else if word.eq_ignore_ascii_case("b") || word.eq_ignore_ascii_case("black") {
        Some(Color::Black)
    } else {
        None
    }
}

/// The same text, with a plain FEN in place of a URL or of a FEN that is spelled as in one.
pub(super) fn without_url(text: &str) -> Cow<'_, str> {
    match text.split_whitespace().find(|word| is_url(word)) {
        Some(url) => text.replacen(url, &fen_in_url(url), 1).into(),
        None => text.into(),
    }
}

fn is_url(word: &str) -> bool {
    word.contains(['_', '%', '+', '=', '.'])
        && (word.matches('/').count() >= LEAST_SLASHES || word.contains("%2F") || word.contains("%2f"))
}

fn fen_in_url(url: &str) -> String {
    let decoded = percent_decode_str(url).decode_utf8_lossy().replace(['_', '+'], " ");
    let onwards = match decoded.split_once("fen=") {
        Some((_, value)) => value,
        None => &decoded,
    };
    let path = onwards.split(['?', '&', '#']).next().unwrap_or_default();

    // After a host's name, the board is the last eight parts of the path.
    let has_host = decoded.contains('.');
    let up_to_board = path.split(' ').next().unwrap_or_default();
    match up_to_board.rmatch_indices('/').nth(7) {
        Some((slash, _)) if has_host => path[slash + 1..].into(),
        _ => path.into(),
    }
}
