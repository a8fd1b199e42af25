//! Cuts a stream of PGN into pieces that can be read apart. A cut also ends any comment that was left open.

use std::ops::Range;

use crate::chess::pgn::{tag_start, trimmed};
use crate::error::Error;
use crate::system::input::{Lines, Reached};

pub(super) const MAX_GAME_BYTES: usize = 16 << 20;
/// Past this, a line that ends in a result ends the piece, even with no blank line or tag after it.
const LONG_PIECE: usize = 1 << 16;
const BATCH_BYTES: usize = 2 << 20;

/// One game, or several that only a full reading can tell apart.
pub(super) struct Piece {
    pub bytes: Range<usize>,
    pub first_line: u64,
    /// Past the limit, and cut short.
    pub oversized: bool,
    /// Whether the stream ends with it.
    pub is_last: bool,
}

#[derive(Default)]
pub(super) struct Batch {
    pub text: Vec<u8>,
    pub pieces: Vec<Piece>,
    /// Why the stream ended early, after these pieces.
    pub failure: Option<Error>,
}

pub(super) struct Splitter {
    lines: Lines,
    /// The line that begins the next batch.
    carried: Vec<u8>,
    ended: bool,
}

impl Splitter {
    pub fn new(lines: Lines) -> Splitter {
        Splitter {
            lines,
            carried: Vec::new(),
            ended: false,
        }
    }

    pub fn next_batch(&mut self) -> Option<Batch> {
        if self.ended {
            return None;
        }
        let mut batch = Batch {
            text: Vec::with_capacity(BATCH_BYTES + (1 << 16)),
            ..Batch::default()
        };
        batch.text.append(&mut self.carried);
        let mut piece = Piece {
            bytes: 0..0,
            first_line: self.lines.number.max(1),
            oversized: false,
            is_last: false,
        };
        let mut in_moves = false;
        let mut in_comment = false;
        let mut after_blank = false;
        let mut after_result = false;
        loop {
            let start = batch.text.len();
            let read = self
                .lines
                .append_to(&mut batch.text, MAX_GAME_BYTES)
                .unwrap_or_else(|error| {
                    batch.failure = Some(error);
                    Reached::End
                });
            if read == Reached::End {
                self.ended = true;
                // What a failure cut short is not a game.
                if batch.failure.is_none() || after_result {
                    batch.pieces.push(Piece {
                        bytes: piece.bytes.start..start,
                        is_last: true,
                        ..piece
                    });
                }
                return Some(batch);
            }
            batch.text.push(b'\n');
            let line = trimmed(&batch.text[start..]);
            let tag = tag_start(line).is_some();
            let blank = line.is_empty() && read == Reached::Whole;
            let starts_game = match () {
                () if after_result => {
                    !blank && !line.starts_with(b"{") && (tag || after_blank || start - piece.bytes.start > LONG_PIECE)
                }
                () => tag && in_moves && (!in_comment || after_blank || line.starts_with(b"[Event ")),
            };
            let still_in_comment = in_comment && !starts_game;
            if !blank && (still_in_comment || !matches!(line.first(), Some(b';' | b'%'))) {
                in_moves = !tag || still_in_comment;
                in_comment =
                    in_moves && memchr::memrchr2(b'{', b'}', line).map_or(still_in_comment, |at| line[at] == b'{');
                after_result = !in_comment
                    && [&b"1-0"[..], b"0-1", b"1/2-1/2", b"*"]
                        .iter()
                        .any(|result| line.ends_with(result));
            } else if starts_game {
                in_moves = false;
                in_comment = false;
                after_result = false;
            }
            after_blank = blank;
            if starts_game {
                let next = Piece {
                    bytes: start..start,
                    first_line: self.lines.number,
                    oversized: false,
                    is_last: false,
                };
                batch.pieces.push(Piece {
                    bytes: piece.bytes.start..start,
                    ..std::mem::replace(&mut piece, next)
                });
                if start >= BATCH_BYTES {
                    self.carried = batch.text.split_off(start);
                    return Some(batch);
                }
            }
            piece.oversized |= read == Reached::TooLong || batch.text.len() - piece.bytes.start > MAX_GAME_BYTES;
            if piece.oversized {
                batch.text.truncate(start);
            }
        }
    }
}
