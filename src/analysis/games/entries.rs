//! Reads a piece of PGN as the entries of a collection, with each fault placed by file and line.

use std::borrow::Cow;

use memchr::memchr_iter;

use super::split::{Batch, Piece};
use crate::chess::pgn::{Fault, Game, Reader};
use crate::chess::rules::Date;
use crate::words::excerpt;

const CUT_SHORT: &str =
    "the moves stop without a result, so the game may be cut short; if it is whole, end it with its result";

/// What a piece holds. All but stray text count in the numbering of games.
pub(super) enum Entry<'a> {
    Game {
        game: Game<'a>,
        /// The game's fault, with its file and line.
        error: Option<String>,
    },
    OtherVariant(String),
    NotWanted,
    /// Text that is no part of a game, with file and line.
    Stray(String),
}

pub(super) struct Entries<'a> {
    /// The file's name, for messages.
    name: &'a str,
    text: &'a [u8],
    piece: &'a Piece,
    reader: Reader<'a>,
    /// Lines are counted only as far as a fault needs: up to this place, which is on `line`.
    counted_to: usize,
    line: u64,
    is_overflow_reported: bool,
}

impl<'a> Entries<'a> {
    pub fn new(name: &'a str, batch: &'a Batch, piece: &'a Piece) -> Entries<'a> {
        let text = &batch.text[piece.bytes.clone()];
        Entries {
            name,
            text,
            piece,
            reader: Reader::new(text),
            counted_to: 0,
            line: piece.first_line,
            is_overflow_reported: false,
        }
    }

    /// The next entry. A game is replayed only if its tags make it `wanted`.
    pub fn next(&mut self, wanted: &dyn Fn(&Game) -> bool) -> Option<Entry<'a>> {
        while let Some(mut game) = self.reader.next_game(wanted) {
            self.check_is_whole(&mut game);
            let error = game.fault.as_ref().map(|fault| self.locate(fault));

            if game.is_untagged() && game.history.plies() == 0 {
                match error {
                    Some(error) => return Some(Entry::Stray(error)),
                    None => continue,
                }
            }
            return Some(match game.other_variant() {
                Some(variant) => Entry::OtherVariant(excerpt(&variant)),
                None if game.skipped => Entry::NotWanted,
                None => Entry::Game { game, error },
            });
        }

        let fault = self.take_overflow(self.text.len())?;
        Some(Entry::Stray(self.locate(&fault)))
    }

    fn check_is_whole(&mut self, game: &mut Game) {
        let ends_the_piece = self.reader.is_at_the_end();
        let ends_the_file = ends_the_piece && self.piece.is_last;

        // The text that was dropped belongs to the piece's last game, unless that has its result.
        if ends_the_piece
            && game.ending.is_none()
            && let Some(fault) = self.take_overflow(game.start)
        {
            game.fault = Some(fault);
        } else if game.stops_short_of_its_ply_count() || (ends_the_file && game.lacks_its_promised_result()) {
            game.fault = Some(Fault {
                at: game.start + game.text.trim_ascii_end().len(),
                message: CUT_SHORT.into(),
            });
        }
    }

    /// The fault of a piece that is too long, unless it has been reported.
    fn take_overflow(&mut self, at: usize) -> Option<Fault> {
        let overflow = self.piece.overflow.filter(|_| !self.is_overflow_reported)?;
        self.is_overflow_reported = true;
        let message = overflow.message();
        Some(Fault { at, message })
    }

    fn locate(&mut self, fault: &Fault) -> String {
        if fault.at > self.counted_to {
            self.line += memchr_iter(b'\n', &self.text[self.counted_to..fault.at]).count() as u64;
            self.counted_to = fault.at;
        }
        format!("{}:{}: {}", self.name, self.line, fault.message)
    }
}

/// When a game was played, by the first of its tags that says.
pub(super) struct Dated<'a> {
    pub date: Date,
    /// As the tag has it.
    pub text: Cow<'a, str>,
}

pub(super) fn date_of<'a>(game: &'a Game) -> Option<Dated<'a>> {
    ["Date", "UTCDate", "EventDate"].into_iter().find_map(|name| {
        let text = game.tag(name)?;
        let date = text.parse().ok()?;
        Some(Dated { date, text })
    })
}
