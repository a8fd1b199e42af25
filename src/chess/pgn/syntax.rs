//! What the splitter and the reader of PGN must agree on: what is space, and what is a tag.

use memchr::{memchr, memchr_iter};

/// How the first tag of a game usually begins. It is taken for a new game even where a comment was left open.
pub(crate) const EVENT_TAG: &[u8] = b"[Event ";

/// The width in bytes of the space that `text` begins with, or 0.
///
/// Commas, control bytes, no-break spaces and the byte-order marks of joined files all count as space.
#[inline]
pub(super) fn space_width(text: &[u8]) -> usize {
    match text {
        [0..=b' ' | b',', ..] => 1,
        [0xc2, 0xa0, ..] => 2,
        [0xef, 0xbb, 0xbf, ..] => 3,
        _ => 0,
    }
}

/// The text without the space before it.
#[inline]
pub(crate) fn trim_start(mut text: &[u8]) -> &[u8] {
    while let width @ 1.. = space_width(text) {
        text = &text[width..];
    }
    text
}

/// The text without the blanks and control bytes after it.
#[inline]
pub(crate) fn trim_end(text: &[u8]) -> &[u8] {
    match text.iter().rposition(|&byte| byte > b' ') {
        Some(last) => &text[..=last],
        None => &[],
    }
}

/// A tag pair, such as `[White "Tal"]`.
pub(crate) struct Tag<'a> {
    pub name: &'a [u8],
    /// Without its quotes, and still escaped.
    pub value: &'a [u8],
    /// In bytes, from bracket to bracket.
    pub length: usize,
}

/// A tag's name, and the rest of the line from its value on.
struct TagStart<'a> {
    name: &'a [u8],
    rest: &'a [u8],
}

#[inline]
fn tag_start(line: &[u8]) -> Option<TagStart<'_>> {
    let inside = line.strip_prefix(b"[")?.trim_ascii_start();
    if !inside.first()?.is_ascii_alphanumeric() {
        return None;
    }

    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_+#=:-".contains(byte);
    let name_length = inside.iter().position(|byte| !is_in_name(byte))?;
    let (name, rest) = inside.split_at(name_length);
    if !matches!(rest[0], b' ' | b'\t' | b'"') {
        return None;
    }
    Some(TagStart {
        name,
        rest: rest.trim_ascii_start(),
    })
}

/// Whether `line` begins with a tag, and not with a command such as `[%clk 0:01]` or a mark such as `[diagram]`.
#[inline]
pub(crate) fn starts_with_tag(line: &[u8]) -> bool {
    tag_start(line).is_some()
}

/// The tag that `line` begins with, if it does.
pub(crate) fn read_tag(line: &[u8]) -> Option<Tag<'_>> {
    let TagStart { name, rest } = tag_start(line)?;
    let quoted = quoted_value(rest);

    let after_value = quoted.map_or(0, |value| value.len() + 2);
    let bracket = memchr(b']', &rest[after_value..]).map_or(rest.len(), |at| after_value + at);
    let left_over = rest.len().saturating_sub(bracket + 1);
    Some(Tag {
        name,
        value: quoted.unwrap_or_else(|| loose_value(&rest[..bracket])),
        length: line.len() - left_over,
    })
}

/// A value in double quotes. It ends at a quote and a bracket, so unescaped quotes and backslashes in it do no harm.
fn quoted_value(text: &[u8]) -> Option<&[u8]> {
    let inside = text.strip_prefix(b"\"")?;
    let mut last_candidate = None;
    for quote in memchr_iter(b'"', inside) {
        if !inside[quote + 1..].trim_ascii_start().starts_with(b"]") {
            continue;
        }
        let value = &inside[..quote];
        let backslashes = value.iter().rev().take_while(|&&byte| byte == b'\\').count();
        if backslashes % 2 == 0 {
            return Some(value);
        }
        last_candidate = Some(value);
    }
    last_candidate
}

/// A value in other quotes, or in none.
fn loose_value(text: &[u8]) -> &[u8] {
    let mut value = text.trim_ascii();
    for quote in ["\"", "'", "“", "”", "„"] {
        value = value.strip_prefix(quote.as_bytes()).unwrap_or(value);
        value = value.strip_suffix(quote.as_bytes()).unwrap_or(value);
    }
    value
}
