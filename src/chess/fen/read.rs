//! Reads a line that holds a position: a label, the FEN's fields, and then EPD operations or UCI moves.

use std::num::NonZeroU32;

use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Color, Setup, Square};

use super::clock::{Clock, counter, names_the_clock};
use super::notes::{Notes, Operation, operations};
use super::position_of;
use super::spot::{is_board, side_to_move, without_url};
use crate::chess::rules::after;
use crate::error::{Result, invalid};
use crate::words::excerpt;

/// Reads a position as [`parse_position`](super::parse_position) does, with what is known of its `clock` from elsewhere.
///
/// What else the text says goes into `notes`, even if the position turns out to be illegal.
pub fn read_position(text: &str, clock: Clock, notes: &mut Notes) -> Result<Chess> {
    if is_record(text) {
        invalid!(
            "`{}` is a record, not a position; give records in a JSON file of their own, one for each position",
            excerpt(text.trim())
        );
    }

    let text = without_url(text);
    let mut fields = Fields::of(&text)?;
    notes.id = fields.id();
    if unquoted_words(fields.rest).any(is_board) {
        invalid!("two positions on one line");
    }
    fields.read_operations(notes);

    let mut setup = fields.setup()?;
    let halfmoves = clock.settle(fields.halfmoves, fields.rest)?;
    notes.has_clock = halfmoves.is_some();
    setup.halfmoves = halfmoves.unwrap_or(0);

    let start = position_of(setup)?;
    match fields.rest.strip_prefix("moves ") {
        Some(moves) => after_uci_moves(start, moves),
        None => Ok(start),
    }
}

/// Whether this is JSON or the like. To pick the FEN out of a record would be to overlook its clock.
fn is_record(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '[');
    if let Some(inside) = text.strip_prefix('{') {
        let up_to_brace = inside.split('}').next().unwrap_or_default();
        return up_to_brace.contains(':');
    }
    let before_board = text.split('/').next().unwrap_or_default();
    before_board.contains(r#"":""#) || before_board.contains(r#"": ""#)
}

/// A line's parts, as they are written.
struct Fields<'a> {
    /// What stands before the board.
    label: &'a str,
    board: &'a str,
    turn: Color,
    castling: Option<&'a str>,
    en_passant: Option<&'a str>,
    halfmoves: Option<&'a str>,
    fullmoves: Option<&'a str>,
    /// What stands after the last field.
    rest: &'a str,
}

impl<'a> Fields<'a> {
    fn of(text: &'a str) -> Result<Fields<'a>> {
        let Some(board) = text.split(is_gap).find(|word| is_board(word)) else {
            invalid!("no position in `{}`", excerpt(text.trim()))
        };
        let board_start = board.as_ptr().addr() - text.as_ptr().addr();
        let mut rest = &text[board_start + board.len()..];

        let side = take_field(&mut rest, |word| side_to_move(word).is_some());
        let Some(turn) = side.and_then(side_to_move) else {
            invalid!("no side to move: write `w` or `b` after the board")
        };
        let castling = take_field(&mut rest, |word| is_dash(word) || is_castling(word));
        let en_passant = take_field(&mut rest, |word| is_dash(word) || is_square(word));

        let mut halfmoves = take_field(&mut rest, is_number);
        let mut fullmoves = take_field(&mut rest, is_number);
        if halfmoves.is_none() {
            if let Some(both) = take_field(&mut rest, is_both_counters) {
                (halfmoves, fullmoves) = both.split_once('/').unzip();
            } else {
                halfmoves = take_field(&mut rest, is_mistyped_number);
            }
        }

        Ok(Fields {
            label: &text[..board_start],
            board,
            turn,
            castling: castling.filter(|word| !is_dash(word)),
            en_passant: en_passant.filter(|word| !is_dash(word)),
            halfmoves,
            fullmoves,
            rest: rest.trim_start(),
        })
    }

    /// The label, unless it only says that a FEN follows.
    fn id(&self) -> Option<String> {
        match self.label.trim_matches(|c| is_gap(c) || ":.)".contains(c)) {
            "" | "FEN" | "fen" | "position fen" => None,
            label => Some(label.into()),
        }
    }

    /// Takes the counters from the EPD operations, and puts the other operations in `notes`.
    fn read_operations(&mut self, notes: &mut Notes) {
        // `hmvc` counts wherever it stands; its looser names, only where the FEN has no clock.
        if let Some(clock) = word_after(self.rest, |word| word.eq_ignore_ascii_case("hmvc")) {
            self.halfmoves = Some(clock);
        } else if self.halfmoves.is_none() {
            self.halfmoves = word_after(self.rest, names_the_clock).filter(|word| counter(word).is_ok());
        }

        for operation in operations(self.rest) {
            let (code, operand) = operation.split_once(char::is_whitespace).unwrap_or((operation, ""));
            let operand = operand.trim();
            let unquoted = operand.trim_matches('"');
            match code.to_ascii_lowercase().as_str() {
                "hmvc" => self.halfmoves = Some(unquoted),
                "fmvn" => self.fullmoves = Some(unquoted),
                "id" => notes.id = Some(unquoted.into()),
                _ if code == "moves" => {}
                _ => notes.operations.push(Operation::new(code, operand)),
            }
        }
    }

    /// All but the clock.
    fn setup(&self) -> Result<Setup> {
        let board = self.board;
        let turn = self.turn.char();
        let castling = self.castling.unwrap_or("-");
        let en_passant = self.en_passant.unwrap_or("-").to_ascii_lowercase();
        let Ok(fen) = format!("{board} {turn} {castling} {en_passant}").parse::<Fen>() else {
            invalid!(
                "`{}` is not a board: it needs eight ranks of eight squares, in the letters KQRBNP",
                excerpt(board)
            )
        };

        let mut setup = fen.into_setup();
        if let Some(fullmoves) = self.fullmoves {
            setup.fullmoves = NonZeroU32::new(counter(fullmoves)?).unwrap_or(NonZeroU32::MIN);
        }
        Ok(setup)
    }
}

/// Takes the next word off `rest`, if it `fits`. A word is a field of the FEN only if spaces alone lead up to it.
fn take_field<'a>(rest: &mut &'a str, fits: impl Fn(&str) -> bool) -> Option<&'a str> {
    let text = rest.trim_start();
    let (word, after_word) = text.split_at(text.find(is_gap).unwrap_or(text.len()));
    if word.is_empty() || !fits(word) {
        return None;
    }
    *rest = after_word;
    Some(word)
}

fn is_gap(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '"' | '\'' | '“' | '”' | '‘' | '’' | '`')
        || matches!(c, ',' | ';' | '[' | ']' | '\u{feff}' | '\0')
}

/// Word processors turn a hyphen into any of these.
fn is_dash(word: &str) -> bool {
    word.chars().all(|c| matches!(c, '-' | '‐'..='―' | '−'))
}

fn is_castling(word: &str) -> bool {
    word.len() <= 4 && word.bytes().all(|byte| b"KQkqABCDEFGHabcdefgh".contains(&byte))
}

fn is_square(word: &str) -> bool {
    word.to_ascii_lowercase().parse::<Square>().is_ok()
}

/// Negative and huge numbers count too, so that they are refused and not passed over.
fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit()) || counter(word.strip_prefix('-').unwrap_or(word)).is_ok()
}

/// As in `72/120`.
fn is_both_counters(word: &str) -> bool {
    match word.split_once('/') {
        Some((halfmoves, fullmoves)) => word != "1/2" && is_number(halfmoves) && is_number(fullmoves),
        None => false,
    }
}

/// As in `7O`.
fn is_mistyped_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit()) && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn unquoted_words(text: &str) -> impl Iterator<Item = &str> {
    let outside_quotes = text.split('"').step_by(2);
    let words = outside_quotes.flat_map(|part| part.split(|c| is_gap(c) || c == '=' || c == ':'));
    words.filter(|word| !word.is_empty())
}

fn word_after(text: &str, is_name: impl Fn(&str) -> bool) -> Option<&str> {
    unquoted_words(text).skip_while(|word| !is_name(word)).nth(1)
}

/// Plays the moves of a UCI `position` command.
fn after_uci_moves(mut position: Chess, moves: &str) -> Result<Chess> {
    for word in moves.split_whitespace() {
        let uci = word.parse::<UciMove>().ok();
        let Some(mv) = uci.and_then(|uci| uci.to_move(&position).ok()) else {
            invalid!("`{}` is not a legal move after this position", excerpt(word))
        };
        position = after(&position, mv);
    }
    Ok(position)
}
