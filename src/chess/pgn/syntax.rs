//! What the splitter and the reader of PGN must agree on.

/// The length of the space that `text` begins with. Control bytes, no-break spaces and stray byte-order marks count.
#[inline]
pub(super) fn space(text: &[u8]) -> usize {
    match text {
        [0..=b' ' | b',', ..] => 1,
        [0xc2, 0xa0, ..] => 2,
        [0xef, 0xbb, 0xbf, ..] => 3,
        _ => 0,
    }
}

pub(crate) fn trimmed(mut line: &[u8]) -> &[u8] {
    while let width @ 1.. = space(line) {
        line = &line[width..];
    }
    &line[..line.iter().rposition(|&byte| byte > b' ').map_or(0, |last| last + 1)]
}

/// If `text` begins with a tag: its name, and the rest from its value on.
#[inline]
pub(crate) fn tag_start(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let rest = text.strip_prefix(b"[")?.trim_ascii_start();
    let (name, rest) = rest.split_at(
        rest.iter()
            .position(|byte| !byte.is_ascii_alphanumeric() && !b"_+#=:-".contains(byte))?,
    );
    (name.first()?.is_ascii_alphanumeric() && matches!(rest[0], b' ' | b'\t' | b'"'))
        .then(|| (name, rest.trim_ascii_start()))
}
