//! A cursor in PGN text. It knows space, tags, comments and words, and nothing of chess.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2, memmem};

use super::syntax::{EVENT_TAG, Tag, read_tag, space_width};

/// For each byte, whether a word ends before it.
static ENDS_WORD: [bool; 256] = {
    let mut ends = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        ends[byte] = matches!(
            byte as u8,
            0..=b' ' | b'{' | b'}' | b'(' | b')' | b';' | b'[' | b'$' | b','
        );
        byte += 1;
    }
    ends
};

/// No space of more than one byte begins with a byte below this.
const FIRST_WIDE_BYTE: u8 = 0xc2;

/// How a comment ended.
#[derive(PartialEq, Eq)]
pub(super) enum Comment {
    Closed,
    /// It was passed over up to the next game.
    LeftOpen,
}

pub(super) struct Scanner<'a> {
    pub text: &'a [u8],
    pub at: usize,
    /// Remembered, so that a very long line is searched for its end only once.
    line_end: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Scanner<'a> {
        Scanner {
            text,
            at: 0,
            line_end: 0,
        }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    pub fn rest_of_line(&mut self) -> &'a [u8] {
        if self.line_end <= self.at {
            self.line_end = memchr(b'\n', self.rest()).map_or(self.text.len(), |end| self.at + end);
        }
        &self.text[self.at..self.line_end]
    }

    /// Passes over space, `;` comments and `%` lines, and returns the byte that follows.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            let byte = *self.text.get(self.at)?;
            if byte == b';' || (byte == b'%' && self.is_at_line_start()) {
                self.at += self.rest_of_line().len();
                continue;
            }
            match space_width(self.rest()) {
                0 => return Some(byte),
                width => self.at += width,
            }
        }
    }

    fn is_at_line_start(&self) -> bool {
        self.at == 0 || self.text[self.at - 1] == b'\n'
    }

    /// Passes the tag that begins here, if one does.
    pub fn take_tag(&mut self) -> Option<Tag<'a>> {
        let tag = read_tag(self.rest_of_line())?;
        self.at += tag.length;
        Some(tag)
    }

    /// Passes the word that begins here, and returns where it stood.
    #[inline]
    pub fn take_word(&mut self) -> Range<usize> {
        let start = self.at;
        self.at += 1;
        while let Some(&byte) = self.text.get(self.at) {
            if ENDS_WORD[usize::from(byte)] || (byte >= FIRST_WIDE_BYTE && space_width(self.rest()) > 0) {
                break;
            }
            self.at += 1;
        }
        start..self.at
    }

    /// Passes a command or a diagram mark that has lost its braces, such as `[%clk 0:01]`. False if none begins here.
    pub fn skip_bare_command(&mut self) -> bool {
        let line = self.rest_of_line();
        if !matches!(line, [b'[', b'%' | b'#', ..] | [b'[', b'D' | b'd', b'i', b'a', ..]) {
            return false;
        }
        let Some(end) = memchr(b']', line) else {
            return false;
        };
        self.at += end + 1;
        true
    }

    /// Passes the comment that begins here. `next_number` is that of the move which is due.
    pub fn skip_comment(&mut self, next_number: u32) -> Comment {
        let rest = self.rest();
        match closing_brace(rest, next_number) {
            Some(end) => {
                self.at += end + 1;
                Comment::Closed
            }
            None => {
                self.at += memmem::find(rest, EVENT_TAG).unwrap_or(rest.len());
                Comment::LeftOpen
            }
        }
    }
}

/// Where the comment that `text` begins with ends, unless it was left open.
///
/// Comments do not nest in the standard, but people nest them. So each `{` inside moves the end to the next `}`.
/// Where there is none to spare, the inner brace is either plain text, or begins a comment of its own.
fn closing_brace(text: &[u8], next_number: u32) -> Option<usize> {
    let mut end = memchr(b'}', text)?;
    for inner in memchr_iter(b'{', &text[1..end]) {
        let after = &text[end + 1..];
        match memchr2(b'{', b'}', after) {
            Some(next) if after[next] == b'}' => end += 1 + next,
            _ if play_goes_on_in(&text[..=inner], next_number) => return None,
            _ => break,
        }
    }
    Some(end)
}

/// Whether the text of a comment holds the next move's number, or the next game.
fn play_goes_on_in(comment: &[u8], next_number: u32) -> bool {
    let holds = |text: &[u8]| memmem::find(comment, text).is_some();
    let holds_number = |number: u32| holds(format!("{number}.").as_bytes());
    holds(EVENT_TAG) || holds_number(next_number) || holds_number(next_number.saturating_add(1))
}
