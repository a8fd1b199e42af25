//! Cuts a line of PGN wherever a game could begin in it. Most lines are a single segment.

use memchr::{memchr, memchr_iter, memchr3};

use crate::chess::pgn::syntax::{read_tag, starts_with_tag, trim_end, trim_start};

/// Past this many bytes, a game is looked for after any result, even where no tag or blank line follows it.
pub(super) const LONG_TEXT: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Space,
    /// The rest of a line from `;`, or a line that begins with `%`.
    Remark,
    Tag,
    /// Moves, comments and results.
    Moves,
}

/// A part of a line.
pub(super) struct Segment<'a> {
    pub kind: Kind,
    /// Without the space around it.
    pub text: &'a [u8],
    /// In bytes, with that space.
    pub length: usize,
    pub starts_line: bool,
}

/// Whether a place in the text is inside braces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Braces {
    Open,
    Closed,
}

impl<'a> Segment<'a> {
    /// The segment of `line` that begins at `start`.
    pub fn of(line: &'a [u8], start: usize, braces: Braces) -> Segment<'a> {
        let rest = &line[start..];
        let text = trim_start(rest);
        let kind = match text.first() {
            None => Kind::Space,
            Some(b';') if braces == Braces::Closed => Kind::Remark,
            Some(b'%') if braces == Braces::Closed && start == 0 => Kind::Remark,
            Some(b'[') if starts_with_tag(text) => Kind::Tag,
            Some(_) => Kind::Moves,
        };
        let length = match kind {
            Kind::Space | Kind::Remark => text.len(),
            // In a comment, what looks like a tag need not end as one.
            Kind::Tag if braces == Braces::Open => 1 + length_of_moves(&text[1..], braces),
            Kind::Tag => length_of_tag(text),
            Kind::Moves => length_of_moves(text, braces),
        };
        Segment {
            kind,
            text: trim_end(&text[..length]),
            length: rest.len() - text.len() + length,
            starts_line: start == 0,
        }
    }

    pub fn is_blank_line(&self) -> bool {
        self.kind == Kind::Space && self.starts_line
    }
}

fn length_of_tag(text: &[u8]) -> usize {
    let is_the_whole_line = memchr(b']', text) == Some(text.len() - 1);
    if is_the_whole_line {
        return text.len();
    }
    read_tag(text).map_or(text.len(), |tag| tag.length)
}

fn length_of_moves(text: &[u8], braces: Braces) -> usize {
    match next_possible_game(text) {
        Some(end) if !has_remark(&text[..end], braces) => end,
        _ => text.len(),
    }
}

/// Where the next tag begins; or, far into the text, where a result ends if that is sooner.
fn next_possible_game(text: &[u8]) -> Option<usize> {
    let near = &text[..text.len().min(LONG_TEXT)];
    let is_tag = |at: usize| starts_with_tag(&text[at..]);
    if let Some(tag) = memchr_iter(b'[', near).find(|&at| is_tag(at)) {
        return Some(tag);
    }
    (near.len()..text.len()).find(|&at| is_tag(at) || (text[at] == b' ' && ends_with_result(&text[..at])))
}

/// Whether a `;` outside braces makes a remark of the rest of the line.
fn has_remark(mut text: &[u8], mut braces: Braces) -> bool {
    while let Some(at) = memchr3(b'{', b'}', b';', text) {
        match text[at] {
            b'{' => braces = Braces::Open,
            b'}' => braces = Braces::Closed,
            _ if braces == Braces::Closed => return true,
            _ => {}
        }
        text = &text[at + 1..];
    }
    false
}

pub(super) fn ends_with_result(text: &[u8]) -> bool {
    ["1-0", "0-1", "1/2-1/2", "*"]
        .iter()
        .any(|result| text.ends_with(result.as_bytes()))
}
