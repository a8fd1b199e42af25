//! Streams the records of a file of positions.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::Record;
use super::sheet::Sheet;
use crate::chess::fen::{Clock, looks_like_position};
use crate::error::{Error, Result};
use crate::system::input::Lines;

const MAX_LINE: usize = 1 << 20;
/// The lines looked at to tell a spreadsheet's shape, and the most that one quoted cell may span.
const LOOKAHEAD: usize = 100;

/// What the user has said of the files.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    /// The column that holds the positions.
    pub column: Option<&'a str>,
    pub overrides_clocks: bool,
}

impl Reading<'_> {
    pub fn clock(self) -> Clock<'static> {
        if self.overrides_clocks {
            Clock::Overridden
        } else {
            Clock::Unstated
        }
    }
}

pub(crate) struct PositionFile {
    clock: Clock<'static>,
    lines: Lines,
    /// Lines read but not yet used, with their numbers.
    ahead: VecDeque<(u64, Result<String>)>,
    sheet: Option<Sheet>,
    ended: bool,
}

/// A record that is not yet parsed.
enum Raw {
    Text(String),
    Cells(Vec<String>),
    /// A line of JSON.
    Object(String),
    Unreadable(Error),
}

impl PositionFile {
    pub fn new(lines: Lines, reading: Reading) -> Result<PositionFile> {
        let mut file = PositionFile {
            clock: reading.clock(),
            lines,
            ahead: VecDeque::new(),
            sheet: None,
            ended: false,
        };
        file.look_ahead(LOOKAHEAD);
        let first: Vec<_> = file
            .ahead
            .iter()
            .map(|(_, line)| line.as_deref().unwrap_or_default())
            .collect();
        if first.iter().any(|line| line.starts_with("[Event ")) {
            return Err(Error::io(&file.lines.name, "this is PGN; `halfmove games` reads that"));
        }
        file.sheet = Sheet::recognize(&first, reading.column).map_err(|error| Error::io(&file.lines.name, error))?;
        file.ahead
            .drain(..file.sheet.as_ref().map_or(0, |sheet| sheet.preamble));
        Ok(file)
    }

    pub fn name(&self) -> &str {
        &self.lines.name
    }

    /// The names of the columns in `Record::carried`.
    pub fn carried(&self) -> Vec<String> {
        self.sheet
            .iter()
            .flat_map(|sheet| sheet.carried().map(|column| sheet.names[column].clone()))
            .collect()
    }

    fn look_ahead(&mut self, lines: usize) {
        while self.ahead.len() < lines && !self.ended {
            let line = match self.lines.next_text(MAX_LINE) {
                Ok(Some(line)) => line,
                Ok(None) => return self.ended = true,
                Err(error) => {
                    self.ended = true;
                    Err(error)
                }
            };
            self.ahead.push_back((self.lines.number, line));
        }
    }

    fn next_raw(&mut self) -> Option<(u64, Raw)> {
        self.look_ahead(1);
        let (number, mut text) = match self.ahead.pop_front()? {
            (number, Ok(text)) => (number, text),
            (number, Err(error)) => return Some((number, Raw::Unreadable(error))),
        };
        for joined in 0..LOOKAHEAD {
            let Some(sheet) = &mut self.sheet else {
                return Some((number, Raw::Text(text)));
            };
            let Some(splitter) = &mut sheet.splitter else {
                return Some((number, Raw::Object(text)));
            };
            if let Some(cells) = splitter.cells(&text) {
                self.ahead.drain(..joined);
                return Some((number, Raw::Cells(cells)));
            }
            self.look_ahead(joined + 1);
            // A quote that is never closed must not swallow the rows after it.
            let is_own_row = |line: &str| {
                looks_like_position(line) && (looks_like_position(&text) || line.matches('"').count().is_multiple_of(2))
            };
            match self.ahead.get(joined) {
                Some((_, Ok(line))) if !is_own_row(line) => text = format!("{text}\n{line}"),
                _ => break,
            }
        }
        Some((number, Raw::Unreadable(Error::Invalid("a quote is not closed".into()))))
    }

    /// The records of up to `lines` more lines; `None` at the end of the file.
    pub fn next_records(&mut self, lines: usize) -> Option<Vec<Record>> {
        let raw: Vec<_> = std::iter::from_fn(|| self.next_raw()).take(lines).collect();
        let name = &self.lines.name;
        let sheet = self.sheet.as_ref();
        let clock = self.clock;
        let parse = |(number, raw): (u64, Raw)| {
            let place = format!("{name}:{number}");
            match raw {
                Raw::Cells(cells) => sheet?.record(place, &cells, clock),
                Raw::Object(text) => match sheet?.cells_of_object(&text) {
                    Ok(cells) => sheet?.record(place, &cells, clock),
                    Err(error) => Some(Record::new(place, &text, Err(error))),
                },
                Raw::Unreadable(error) => Some(Record::new(place, "", Err(error))),
                Raw::Text(text) => {
                    let line = text.trim_matches(|c: char| c.is_whitespace() || c == ',');
                    let is_comment = ["#", "//", ";", "%"].iter().any(|mark| line.starts_with(mark));
                    (!line.is_empty() && !is_comment).then(|| Record::of_text(place, &text, clock))
                }
            }
        };
        (!raw.is_empty()).then(|| raw.into_par_iter().filter_map(parse).collect())
    }
}
