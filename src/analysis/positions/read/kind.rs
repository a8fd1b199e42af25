//! Tells games from positions, and JSON from other text.

use std::path::Path;

use super::columns::names_the_position;
use super::text::is_blank_or_comment;
use crate::chess::fen::looks_like_position;
use crate::system::input::{Lines, is_parquet};

/// The endings that say that a file holds positions.
pub const POSITION_ENDINGS: &[&str] = &["fen", "epd", "csv", "tsv", "jsonl", "ndjson", "parquet"];

/// So much of a file is looked at to tell its kind.
pub(super) const START_BYTES: u64 = 1 << 16;

/// The ending of a file's name in small letters, apart from that of a packer: `csv` for `Club.CSV.gz`.
pub fn ending_of(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let unpacked = match name.rsplit_once('.')? {
        (unpacked, "zst" | "gz" | "bz2") => unpacked,
        _ => &name,
    };
    let (_, ending) = unpacked.rsplit_once('.')?;
    Some(ending.into())
}

/// Whether a file holds positions, and not games.
///
/// A `.pgn` file holds games. In any other, whichever comes first decides: a position, or a tag of PGN. Where neither
/// comes, or the file is a pipe that cannot be read twice, its name's ending does.
pub fn holds_positions(path: &Path) -> bool {
    let ending = ending_of(path).unwrap_or_default();
    if ending == "pgn" {
        return false;
    }
    if is_parquet(path) {
        return true;
    }

    let mut kind = Kind::Unknown;
    if path.is_file()
        && let Ok(mut lines) = Lines::open(path)
    {
        kind = Kind::of(&lines.peek(START_BYTES));
    }
    match kind {
        Kind::Pgn => false,
        Kind::Json { .. } | Kind::Positions => true,
        Kind::Unknown => POSITION_ENDINGS.contains(&ending.as_str()),
    }
}

pub(super) enum Kind {
    Pgn,
    /// Records of JSON, after so many lines of comments and titles.
    Json {
        lines_before: usize,
    },
    /// Lines of FEN or EPD, or a spreadsheet.
    Positions,
    Unknown,
}

impl Kind {
    /// The first line that is not just a comment or a title decides, for a quoted cell further on may hold anything.
    pub fn of(start: &str) -> Kind {
        let mut onwards = start;
        for (lines_before, line) in start.split_inclusive('\n').enumerate() {
            let text = line.trim_start_matches('\u{feff}').trim();
            if !is_blank_or_comment(text) {
                if begins_json(onwards) {
                    return Kind::Json { lines_before };
                }
                match tag_name(text) {
                    // People copy this one tag out of games, to list positions.
                    Some("FEN") => {}
                    Some(_) => return Kind::Pgn,
                    None if looks_like_position(text) || is_header(text) => return Kind::Positions,
                    None => {}
                }
            }
            onwards = &onwards[line.len()..];
        }
        Kind::Unknown
    }
}

/// Whether the text begins with an object's first key, perhaps inside an array.
fn begins_json(text: &str) -> bool {
    let text = text.trim_start();
    let element = text.strip_prefix('[').unwrap_or(text).trim_start();
    let Some(inside) = element.strip_prefix('{') else {
        return false;
    };
    let mut parts = inside.splitn(3, '"');
    let before_key = parts.next().unwrap_or_default();
    let after_key = parts.nth(1).unwrap_or_default();
    before_key.trim().is_empty() && after_key.trim_start().starts_with(':')
}

/// The name in a tag of PGN, such as `[Event "Open"]`.
fn tag_name(line: &str) -> Option<&str> {
    let (name, onwards) = line.strip_prefix('[')?.split_once('"')?;
    let name = name.trim();
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    // In a quoted cell of CSV a tag reads `[Event ""Open""]`.
    let has_doubled_quotes = onwards.starts_with('"') && !onwards.starts_with("\"]");
    (is_name && !has_doubled_quotes && onwards.contains(']')).then_some(name)
}

fn is_header(line: &str) -> bool {
    line.split([',', ';', '\t', '|']).any(names_the_position)
}
