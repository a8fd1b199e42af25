//! Cuts a stream of PGN into pieces that can be read apart. A cut also ends any comment that was left open.
//!
//! A cut that is left out costs nothing, as the reader tells games apart by itself. A cut inside a game would make
//! two of it. So the splitter cuts only where it is sure.

use std::ops::Range;

use memchr::memrchr2;

use super::segment::{Braces, Kind, LONG_TEXT, Segment, ends_with_result};
use crate::chess::pgn::syntax::EVENT_TAG;
use crate::error::{Error, Result};
use crate::system::input::{Lines, Reached};

const MAX_GAME_BYTES: usize = 16 << 20;
/// A line may hold any number of games, but is in memory whole.
const MAX_LINE_BYTES: usize = 512 << 20;
const BATCH_BYTES: usize = 2 << 20;

/// One game, or several that only a full reading can tell apart.
pub(super) struct Piece {
    /// Where it stands in its batch's text.
    pub bytes: Range<usize>,
    pub first_line: u64,
    /// The limit that it has passed. Its text is then cut short.
    pub overflow: Option<Overflow>,
    /// Whether the stream ends with it.
    pub is_last: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Overflow {
    Game,
    Line,
}

impl Overflow {
    pub fn message(self) -> String {
        let (what, limit) = match self {
            Overflow::Game => ("game", MAX_GAME_BYTES),
            Overflow::Line => ("line", MAX_LINE_BYTES),
        };
        format!("the {what} is longer than the limit of {} MB", limit >> 20)
    }
}

/// Pieces that are audited together.
pub(super) struct Batch {
    pub text: Vec<u8>,
    pub pieces: Vec<Piece>,
    /// Why the stream ended early, after these pieces.
    pub failure: Option<Error>,
}

impl Batch {
    /// Adds text to `piece`, which is the one being made, unless that has grown too long.
    fn extend(&mut self, piece: &mut Piece, text: &[u8]) {
        if piece.overflow.is_some() {
            return;
        }
        if piece.bytes.len() + text.len() > MAX_GAME_BYTES {
            piece.overflow = Some(Overflow::Game);
            return;
        }
        self.text.extend_from_slice(text);
        piece.bytes.end = self.text.len();
    }
}

/// The part of a game that the text so far ends in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Part {
    #[default]
    Tags,
    Moves,
    Comment,
    Result,
}

/// What the text so far says of where the next game begins.
#[derive(Default)]
struct Context {
    part: Part,
    follows_blank_line: bool,
}

impl Context {
    fn braces(&self) -> Braces {
        if self.part == Part::Comment {
            Braces::Open
        } else {
            Braces::Closed
        }
    }

    /// Whether `segment` surely begins a game, given the piece before it.
    fn is_new_game(&self, segment: &Segment, piece: &Piece) -> bool {
        let is_tag = segment.kind == Kind::Tag;
        let is_long = piece.bytes.len() > LONG_TEXT || piece.overflow.is_some();
        match self.part {
            Part::Tags => false,
            Part::Moves => is_tag,
            // A comment may quote a tag. But one that runs on into the next game was left open.
            Part::Comment => {
                let is_event = segment.text.starts_with(EVENT_TAG);
                is_tag && (self.follows_blank_line || (is_event && (segment.starts_line || is_long)))
            }
            Part::Result => {
                // A comment may follow a result, and a result may end a variation.
                let belongs_to_result = segment.kind == Kind::Space || matches!(segment.text, [b'{' | b')', ..]);
                !belongs_to_result && (is_tag || self.follows_blank_line || is_long)
            }
        }
    }

    fn pass(&mut self, segment: &Segment) {
        self.follows_blank_line = segment.is_blank_line();
        self.part = match segment.kind {
            Kind::Space | Kind::Remark => self.part,
            Kind::Tag if self.part != Part::Comment => Part::Tags,
            Kind::Tag | Kind::Moves => self.part_after_moves(segment.text),
        };
    }

    fn part_after_moves(&self, text: &[u8]) -> Part {
        let is_in_comment = match memrchr2(b'{', b'}', text) {
            Some(last_brace) => text[last_brace] == b'{',
            None => self.part == Part::Comment,
        };
        if is_in_comment {
            Part::Comment
        } else if ends_with_result(text) {
            Part::Result
        } else {
            Part::Moves
        }
    }
}

pub(super) struct Splitter {
    lines: Lines,
    line: Vec<u8>,
    /// Where the next segment of `line` begins. `None` once the line is used up.
    cursor: Option<usize>,
    has_ended: bool,
}

impl Splitter {
    pub fn new(lines: Lines) -> Splitter {
        Splitter {
            lines,
            line: Vec::new(),
            cursor: None,
            has_ended: false,
        }
    }

    pub fn next_batch(&mut self) -> Option<Batch> {
        if self.has_ended {
            return None;
        }
        let mut batch = Batch {
            text: Vec::with_capacity(BATCH_BYTES + LONG_TEXT),
            pieces: Vec::new(),
            failure: None,
        };
        while batch.text.len() < BATCH_BYTES && !self.has_ended {
            self.add_piece(&mut batch);
        }
        Some(batch)
    }

    /// Copies text into the batch, up to the next game or the end.
    fn add_piece(&mut self, batch: &mut Batch) {
        let mut piece = Piece {
            bytes: batch.text.len()..batch.text.len(),
            first_line: self.lines.number.max(1),
            overflow: None,
            is_last: false,
        };
        let mut context = Context::default();

        if let Err(error) = self.fill(batch, &mut piece, &mut context) {
            self.has_ended = true;
            batch.failure = Some(error);
            // What a failure cut short is not a game.
            if context.part != Part::Result {
                return;
            }
        }
        piece.is_last = self.has_ended;
        batch.pieces.push(piece);
    }

    fn fill(&mut self, batch: &mut Batch, piece: &mut Piece, context: &mut Context) -> Result<()> {
        while !self.has_ended {
            let Some(start) = self.cursor else {
                self.read_line(piece, context)?;
                continue;
            };
            let segment = Segment::of(&self.line, start, context.braces());
            if context.is_new_game(&segment, piece) {
                break;
            }

            let end = start + segment.length;
            context.pass(&segment);
            batch.extend(piece, &self.line[start..end]);
            if end < self.line.len() {
                self.cursor = Some(end);
            } else {
                batch.extend(piece, b"\n");
                self.cursor = None;
            }
        }
        Ok(())
    }

    fn read_line(&mut self, piece: &mut Piece, context: &mut Context) -> Result<()> {
        self.line.clear();
        match self.lines.append_to(&mut self.line, MAX_LINE_BYTES)? {
            Reached::Whole => self.cursor = Some(0),
            Reached::End => self.has_ended = true,
            Reached::TooLong => {
                piece.overflow = Some(Overflow::Line);
                context.part = Part::Moves;
            }
        }
        Ok(())
    }
}
