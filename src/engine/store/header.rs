//! What a file says of itself: a preamble of fixed length, and a summary in text.

use std::fmt::Write;

use shakmaty::Color;

use super::terms::{Term, Terms};
use crate::chess::material::Material;
use crate::chess::rules::{Depth, Limits};
use crate::engine::solve::Census;

const MAGIC: &[u8; 8] = b"halfmove";
pub(super) const VERSION: u32 = 1;
pub(super) const PREAMBLE: usize = 32;
/// Zeros at the end, so that a vector can be loaded from anywhere before.
pub(super) const PADDING: usize = 64;

/// Why a file is not read.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Unreadable {
    Newer(u32),
    Damaged(String),
}

/// What a file holds of each position.
#[derive(Debug, Clone, PartialEq)]
pub enum Contents {
    /// Its verdict and depth, on these terms.
    Depths(Terms),
    /// The least limit that decides it. The census counts that in place of the depth.
    Needs,
}

/// Which of an endgame's files is wanted.
#[derive(Clone, Copy)]
pub enum Sought<'a> {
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

pub struct Header {
    /// Under its Syzygy name.
    pub material: Material,
    pub contents: Contents,
    pub census: Census,
}

/// The first bytes of a file whose directory begins at `directory`, and whose summary follows that.
pub(super) fn preamble(directory: u64, directory_length: u32, summary: &str) -> [u8; PREAMBLE] {
    let mut bytes = [0; PREAMBLE];
    let lengths = [directory_length, summary.len() as u32].map(u32::to_le_bytes);
    bytes[..28].copy_from_slice(
        &[
            &MAGIC[..],
            &VERSION.to_le_bytes(),
            &directory.to_le_bytes(),
            lengths.as_flattened(),
        ]
        .concat(),
    );
    let sum = crc32c::crc32c_append(crc32c::crc32c(&bytes[..28]), summary.as_bytes());
    bytes[28..].copy_from_slice(&sum.to_le_bytes());
    bytes
}

impl Header {
    pub(super) fn summary(&self) -> String {
        let mut text = format!(
            "{} {}\n",
            if self.contents == Contents::Needs {
                "needs"
            } else {
                "endgame"
            },
            self.material
        );
        for (material, term) in self.contents.terms().into_iter().flat_map(|terms| &terms.0) {
            let _ = match term {
                Term::AtLeast(moves) => writeln!(text, "limit {material} >= {moves}"),
                Term::Exactly(moves) => writeln!(text, "limit {material} = {moves}"),
            };
        }
        for turn in [Color::White, Color::Black] {
            let side = &self.census.0[turn];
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
            let mut words = line.split(' ');
            let kind = words.next()?;
            let subject = words.next()?;
            let third = words.next()?;
            if kind == "limit" {
                let moves = words.next()?.parse::<u16>().ok()?.into();
                terms.0.insert(
                    subject.parse().ok()?,
                    if third == "=" {
                        Term::Exactly(moves)
                    } else {
                        Term::AtLeast(moves)
                    },
                );
                continue;
            }
            let side = &mut census.0[Color::from_char(subject.chars().next()?)?];
            if kind == "legal" {
                side.legal = third.parse().ok()?;
                continue;
            }
            let verdict = crate::chess::rules::Verdict::ALL
                .into_iter()
                .find(|verdict| verdict.name() == third)?;
            let depth = Depth {
                cursed: verdict.is_drawn_by_rule(),
                plies: words.next()?.parse::<u16>().ok()?.into(),
            };
            match kind {
                "count" => drop(
                    side.decided
                        .insert((verdict.wins_in_theory(), depth), words.next()?.parse().ok()?),
                ),
                _ => drop(side.records.insert(verdict, (depth, words.next()?.parse().ok()?))),
            }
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
    pub(super) fn read(file: &[u8]) -> Result<(Header, std::ops::Range<usize>), Unreadable> {
        let damaged = |why: &str| Unreadable::Damaged(why.into());
        let number = |at: usize, width: usize| {
            let bytes = file.get(at..at + width).ok_or_else(|| damaged("it is cut short"))?;
            Ok(bytes
                .iter()
                .rev()
                .fold(0, |number, &byte| number << 8 | u64::from(byte)))
        };
        if !file.starts_with(MAGIC) {
            return Err(damaged("it does not begin as a solved endgame does"));
        }
        let as_ours = || {
            let start = number(12, 8)?;
            let length = number(20, 4)?;
            let summary_length = number(24, 4)?;
            if start.checked_add(length + summary_length + PADDING as u64) != Some(file.len() as u64) {
                return Err(damaged("it is not as long as it says"));
            }
            let directory = start as usize..(start + length) as usize;
            let summary = str::from_utf8(&file[directory.end..file.len() - PADDING]).ok();
            let summary = summary.filter(|summary| file[12..PREAMBLE] == preamble(start, length as u32, summary)[12..]);
            Ok((
                summary
                    .and_then(Header::of_summary)
                    .ok_or_else(|| damaged("its summary fails its checksum"))?,
                directory,
            ))
        };
        // The checksum covers the version, so no newer file passes as ours.
        match (number(8, 4)? as u32, as_ours()) {
            (VERSION, read) => read,
            (version, Err(_)) if version > VERSION => Err(Unreadable::Newer(version)),
            _ => Err(damaged("its version fails its checksum")),
        }
    }
}
