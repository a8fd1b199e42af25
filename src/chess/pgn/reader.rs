//! Reads the games in a piece of PGN. Every word is a move, a known mark or a fault: none is dropped.

use std::ops::Range;

use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move, Position};

use super::foreign::try_other_letters;
use super::game::{Game, read_result};
use super::letters::Letters;
use super::notation::{NOT_A_MOVE, plain, read_move, read_plain_move, without_number};
use super::scanner::{Comment, Scanner};
use super::syntax::{EVENT_TAG, starts_with_tag};
use crate::chess::fen::parse_position;
use crate::chess::rules::History;
use crate::words::excerpt;

/// More than the longest game that the 75-move rule allows.
const MAX_PLIES: usize = 18_000;

pub(crate) struct Reader<'a> {
    scanner: Scanner<'a>,
    /// The piece letters, unless they are English.
    letters: Option<&'static Letters>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a [u8]) -> Reader<'a> {
        Reader {
            scanner: Scanner::new(text),
            letters: None,
        }
    }

    pub(super) fn with_letters(text: &'a [u8], letters: &'static Letters) -> Reader<'a> {
        Reader {
            scanner: Scanner::new(text),
            letters: Some(letters),
        }
    }

    /// The next game. Its moves are replayed only if it is chess, and its tags make it `wanted`.
    pub fn next_game(&mut self, wanted: &dyn Fn(&Game) -> bool) -> Option<Game<'a>> {
        let mut game = self.read_game(wanted)?;
        if game.bad_move.is_some() {
            try_other_letters(&mut game);
        }
        Some(game)
    }

    /// Whether nothing but space is left.
    pub fn is_at_the_end(&mut self) -> bool {
        self.scanner.peek().is_none()
    }

    /// The next game, in this reader's piece letters alone.
    pub(super) fn read_game(&mut self, wanted: &dyn Fn(&Game) -> bool) -> Option<Game<'a>> {
        self.scanner.peek()?;
        let mut game = Game::beginning_at(self.scanner.at);

        self.read_tags(&mut game);
        game.skipped = game.other_variant().is_some() || !wanted(&game);
        set_up(&mut game);
        self.read_moves(&mut game);
        self.skip_comments_after_result(&mut game);

        game.text = self.scanner.text[game.start..self.scanner.at].into();
        Some(game)
    }

    fn read_tags(&mut self, game: &mut Game<'a>) {
        while self.scanner.peek() == Some(b'[') {
            let is_next_game = self.scanner.rest().starts_with(EVENT_TAG) && game.tag("Event").is_some();
            if is_next_game {
                break;
            }
            let Some(tag) = self.scanner.take_tag() else { break };
            game.tags.push(tag);
            game.tags_end = self.scanner.at - game.start;
        }
    }

    /// Reads up to the result, or to the next game's tags. Variations are passed over.
    fn read_moves(&mut self, game: &mut Game) {
        let mut open_variations = 0usize;
        let mut outer_variation_at = 0;
        while game.ending.is_none()
            && let Some(byte) = self.scanner.peek()
        {
            let at = self.scanner.at;
            match byte {
                b'[' if starts_with_tag(self.scanner.rest_of_line()) => break,
                b'[' => {
                    if !self.scanner.skip_bare_command() {
                        self.skip_stray(game, byte);
                    }
                }
                b'{' => {
                    if self.scanner.skip_comment(game.next_number()) == Comment::LeftOpen {
                        let number = game.next_number_with_dots();
                        game.fail(at, format!("the comment at move {number} is not closed"));
                    }
                }
                b'(' => {
                    if open_variations == 0 {
                        outer_variation_at = at;
                    }
                    open_variations += 1;
                    self.scanner.at += 1;
                }
                b')' if open_variations > 0 => {
                    open_variations -= 1;
                    self.scanner.at += 1;
                }
                b')' | b'}' => self.skip_stray(game, byte),
                _ => {
                    let span = self.scanner.take_word();
                    let is_glyph = byte == b'$';
                    if open_variations == 0 && !is_glyph {
                        self.read_word(game, span);
                    }
                }
            }
        }

        if open_variations > 0 {
            let number = game.next_number_with_dots();
            game.fail(
                outer_variation_at,
                format!("the variation at move {number} is not closed"),
            );
        }
    }

    fn skip_stray(&mut self, game: &mut Game, byte: u8) {
        let message = format!("a stray `{}` at move {}", byte as char, game.next_number_with_dots());
        game.fail(self.scanner.at, message);
        self.scanner.at += 1;
    }

    fn skip_comments_after_result(&mut self, game: &mut Game) {
        while game.ending.is_some() && self.scanner.peek() == Some(b'{') {
            let at = self.scanner.at;
            if self.scanner.skip_comment(1) == Comment::LeftOpen {
                game.fail(at, "the comment after the result is not closed".into());
            }
        }
    }

    /// Reads a word of the main line: a move number, a move, both in one, a mark or the result.
    #[inline]
    fn read_word(&self, game: &mut Game, mut span: Range<usize>) {
        let text = self.scanner.text;
        span.start += read_move_number(game, &text[span.clone()], span.start);
        let word = &text[span.clone()];
        // Once moves are no longer played only the result matters, and that begins with no letter.
        if word.is_empty() || (!game.is_being_replayed() && word[0].is_ascii_alphabetic()) {
            return;
        }

        if self.letters.is_none()
            && let Some(mv) = read_standard_move(game.history.last(), word)
        {
            play(game, mv, span);
        } else {
            self.read_unusual_word(game, span);
        }
    }

    /// Reads the result, a mark, or a move in another notation.
    fn read_unusual_word(&self, game: &mut Game, span: Range<usize>) {
        let written = String::from_utf8_lossy(&self.scanner.text[span.clone()]);
        let word = plain(&written);
        game.ending = read_result(&word);
        let word = without_number(&word);
        if game.ending.is_some() || is_mark(word) || !game.is_being_replayed() {
            return;
        }

        let position = game.history.last();
        // A figurine has no capital, and is the same in every language.
        let read = match self.letters {
            Some(letters) if written.contains(char::is_uppercase) => match letters.translate(word) {
                Some(english) => read_move(position, &english),
                None => Err(NOT_A_MOVE),
            },
            _ => read_move(position, word),
        };
        match read {
            Ok(mv) => play(game, mv, span),
            Err(why) => refuse_move(game, &written, span.start, why),
        }
    }
}

/// Starts the game from its `FEN` tag, if it has one.
fn set_up(game: &mut Game) {
    let Some(fen) = game.tag("FEN").filter(|fen| !fen.is_empty()) else {
        return;
    };
    match parse_position(&fen) {
        Ok(position) => game.history = History::new(position),
        Err(error) => game.fail(game.start, format!("the FEN tag: {error}")),
    }
}

/// Checks the move number that `word` begins with, if it does. Returns how many bytes the number and its dots take.
#[inline]
fn read_move_number(game: &mut Game, word: &[u8], at: usize) -> usize {
    let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let dots = word[digits..].iter().take_while(|&&byte| byte == b'.').count();
    let number = word[..digits].iter().fold(0u32, |number, digit| {
        number.saturating_mul(10).saturating_add(u32::from(digit - b'0'))
    });

    let has_dots = dots > 0 && word != b"0.5-0.5";
    let is_move_number = number > 0 && (has_dots || digits == word.len());
    if is_move_number {
        check_move_number(game, number, at);
    }
    if is_move_number || has_dots { digits + dots } else { 0 }
}

#[inline]
fn check_move_number(game: &mut Game, number: u32, at: usize) {
    // After a set-up the moves may be numbered from anywhere.
    if game.history.plies() == 0 && game.tag("FEN").is_some() {
        game.number_offset = number.wrapping_sub(game.history.last().fullmoves().get());
    }
    let expected = game.next_number();
    if number != expected {
        let message = format!("move number {number} stands where {expected} should, so moves are missing or doubled");
        game.fail(at, message);
    }
}

#[inline]
fn read_standard_move(position: &Chess, word: &[u8]) -> Option<Move> {
    read_plain_move(position, word).or_else(|| SanPlus::from_ascii(word).ok()?.san.to_move(position).ok())
}

/// Whether a word is an annotator's mark, such as `+-` or `N` for a novelty. A null move is none.
fn is_mark(word: &str) -> bool {
    match word {
        "e.p." | "ep" | "N" | "TN" | "D" => true,
        "--" | "@@@@" => false,
        _ => !word.contains(char::is_alphanumeric),
    }
}

#[inline]
fn play(game: &mut Game, mv: Move, span: Range<usize>) {
    if game.spans.len() == MAX_PLIES {
        let message = format!("the game is longer than the limit of {MAX_PLIES} plies");
        game.fail(span.start, message);
        return;
    }
    game.history.play(mv);
    game.spans.push(span.start - game.start..span.end - game.start);
}

fn refuse_move(game: &mut Game, written: &str, at: usize, why: &str) {
    // Text with neither tags nor moves before it may be no game at all, so it gets no move number.
    let number = if game.is_untagged() && game.spans.is_empty() {
        String::new()
    } else {
        game.next_number_with_dots()
    };
    game.fail(at, format!("{number}{} {why}", excerpt(written)));
    game.bad_move = Some(written.into());
}
