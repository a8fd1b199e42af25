//! What a file says of itself: a preamble of fixed length, and a summary in text.

use std::fmt::Write;
use std::ops::Range;

use shakmaty::Color;

use super::terms::{Term, Terms};
use crate::chess::material::Material;
use crate::chess::rules::{Depth, Limits, Verdict};
use crate::engine::solve::Census;

const MAGIC: &[u8; 8] = b"halfmove";
pub(super) const VERSION: u32 = 1;
pub(super) const PREAMBLE: usize = 32;
/// Zeros at the end, so that a vector can be loaded from anywhere before.
pub(super) const PADDING: usize = 64;

// The fields of the preamble.
const VERSION_AT: Range<usize> = 8..12;
const DIRECTORY_START_AT: Range<usize> = 12..20;
const DIRECTORY_LENGTH_AT: Range<usize> = 20..24;
const SUMMARY_LENGTH_AT: Range<usize> = 24..28;
const CHECKSUM_AT: Range<usize> = 28..PREAMBLE;

/// Why a file is not read.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Unreadable {
    Newer(u32),
    Damaged(String),
}

/// What a file holds of each position.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Contents {
    /// Its verdict and depth, on these terms.
    Depths(Terms),
    /// The least limit that decides it. The census counts that in place of the depth.
    Needs,
}

/// Which of an endgame's files is wanted.
#[derive(Clone, Copy)]
pub(crate) enum Sought<'a> {
    Under(&'a Limits),
    Needs,
}

impl Contents {
    pub fn serve(&self, sought: Sought) -> bool {
        match (self, sought) {
            (Contents::Depths(terms), Sought::Under(limits)) => terms.hold_under(limits),
            (contents, Sought::Needs) => *contents == Contents::Needs,
            (Contents::Needs, Sought::Under(_)) => false,
        }
    }

    pub fn terms(&self) -> Option<&Terms> {
        if let Contents::Depths(terms) = self {
            Some(terms)
        } else {
            None
        }
    }
}

pub(crate) struct Header {
    /// Under its Syzygy name.
    pub material: Material,
    pub contents: Contents,
    pub census: Census,
}

/// The first bytes of a file whose directory begins at `directory`, and whose summary follows that.
pub(super) fn preamble(directory: u64, directory_length: u32, summary: &str) -> [u8; PREAMBLE] {
    let mut bytes = [0; PREAMBLE];
    bytes[..MAGIC.len()].copy_from_slice(MAGIC);
    bytes[VERSION_AT].copy_from_slice(&VERSION.to_le_bytes());
    bytes[DIRECTORY_START_AT].copy_from_slice(&directory.to_le_bytes());
    bytes[DIRECTORY_LENGTH_AT].copy_from_slice(&directory_length.to_le_bytes());
    bytes[SUMMARY_LENGTH_AT].copy_from_slice(&(summary.len() as u32).to_le_bytes());
    let sum = crc32c::crc32c_append(crc32c::crc32c(&bytes[..CHECKSUM_AT.start]), summary.as_bytes());
    bytes[CHECKSUM_AT].copy_from_slice(&sum.to_le_bytes());
    bytes
}

fn damaged(why: &str) -> Unreadable {
    Unreadable::Damaged(why.into())
}

/// A little-endian number of the preamble.
fn number(file: &[u8], at: Range<usize>) -> Result<u64, Unreadable> {
    let bytes = file.get(at).ok_or_else(|| damaged("it is cut short"))?;
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    Ok(u64::from_le_bytes(word))
}

impl Header {
    pub(super) fn summary(&self) -> String {
        let kind = match self.contents {
            Contents::Depths(_) => "endgame",
            Contents::Needs => "needs",
        };
        let mut text = format!("{kind} {}\n", self.material);
        for (material, term) in self.contents.terms().into_iter().flat_map(|terms| &terms.0) {
            let _ = match term {
                Term::AtLeast(moves) => writeln!(text, "limit {material} >= {moves}"),
                Term::Exactly(moves) => writeln!(text, "limit {material} = {moves}"),
            };
        }
        for turn in [Color::White, Color::Black] {
            let side = &self.census.by_turn[turn];
            let turn = turn.char();
            let _ = writeln!(text, "legal {turn} {}", side.legal);
            for (&(wins, depth), weight) in &side.decided {
                let _ = writeln!(text, "count {turn} {} {} {weight}", depth.verdict(wins), depth.plies);
            }
            for (verdict, (depth, board)) in &side.records {
                let _ = writeln!(text, "record {turn} {verdict} {} {board}", depth.plies);
            }
        }
        text
    }

    fn of_summary(text: &str) -> Option<Header> {
        let (contents, material) = text.lines().next()?.split_once(' ')?;
        let mut terms = Terms::default();
        let mut census = Census::default();
        for line in text.lines().skip(1) {
            read_line(line, &mut terms, &mut census)?;
        }
        let contents = match contents {
            "endgame" => Contents::Depths(terms),
            "needs" => Contents::Needs,
            _ => return None,
        };
        Some(Header {
            material: material.parse().ok()?,
            contents,
            census,
        })
    }

    /// Checks a whole file's preamble and summary. Returns the header, and where the directory is.
    pub(super) fn read(file: &[u8]) -> Result<(Header, Range<usize>), Unreadable> {
        if !file.starts_with(MAGIC) {
            return Err(damaged("it does not begin as a solved endgame does"));
        }
        // The checksum covers the version, so no newer file passes as ours.
        match (number(file, VERSION_AT)? as u32, Header::read_as_ours(file)) {
            (VERSION, read) => read,
            (version, Err(_)) if version > VERSION => Err(Unreadable::Newer(version)),
            _ => Err(damaged("its version fails its checksum")),
        }
    }

    /// Reads a file as if it had our version.
    fn read_as_ours(file: &[u8]) -> Result<(Header, Range<usize>), Unreadable> {
        let start = number(file, DIRECTORY_START_AT)?;
        let length = number(file, DIRECTORY_LENGTH_AT)?;
        let summary_length = number(file, SUMMARY_LENGTH_AT)?;
        if start.checked_add(length + summary_length + PADDING as u64) != Some(file.len() as u64) {
            return Err(damaged("it is not as long as it says"));
        }
        let directory = start as usize..(start + length) as usize;

        let after_the_version = VERSION_AT.end..PREAMBLE;
        let passes = |summary: &&str| {
            let expected = preamble(start, length as u32, summary);
            file[after_the_version.clone()] == expected[after_the_version.clone()]
        };
        let summary = str::from_utf8(&file[directory.end..file.len() - PADDING]).ok();
        match summary.filter(passes).and_then(Header::of_summary) {
            Some(header) => Ok((header, directory)),
            None => Err(damaged("its summary fails its checksum")),
        }
    }
}

/// Adds what one line of a summary says. docs/store.md lists the lines.
fn read_line(line: &str, terms: &mut Terms, census: &mut Census) -> Option<()> {
    let side = |letter: &str| Color::from_char(letter.parse().ok()?);
    let outcome = |verdict: &str, plies: &str| {
        let verdict: Verdict = verdict.parse().ok()?;
        let depth = Depth {
            cursed: verdict.is_drawn_by_rule(),
            plies: plies.parse::<u16>().ok()?.into(),
        };
        Some((verdict, depth))
    };
    match line.split(' ').collect::<Vec<_>>()[..] {
        ["limit", endgame, relation, moves] => {
            let moves = moves.parse::<u16>().ok()?.into();
            let term = if relation == "=" {
                Term::Exactly(moves)
            } else {
                Term::AtLeast(moves)
            };
            terms.0.insert(endgame.parse().ok()?, term);
        }
        ["legal", turn, weight] => census.by_turn[side(turn)?].legal = weight.parse().ok()?,
        ["count", turn, verdict, plies, weight] => {
            let (verdict, depth) = outcome(verdict, plies)?;
            census.by_turn[side(turn)?]
                .decided
                .insert((verdict.wins_in_theory(), depth), weight.parse().ok()?);
        }
        ["record", turn, verdict, plies, board] => {
            let (verdict, depth) = outcome(verdict, plies)?;
            census.by_turn[side(turn)?]
                .records
                .insert(verdict, (depth, board.parse().ok()?));
        }
        _ => return None,
    }
    Some(())
}
