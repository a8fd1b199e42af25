//! Streams the records of one file of positions, whatever its format.

mod columns;
mod json;
mod kind;
#[cfg(feature = "parquet")]
mod parquet;
mod sheet;
mod text;

use std::path::Path;
use std::{iter, mem};

use rayon::prelude::*;

use self::columns::Columns;
use self::json::JsonRows;
use self::kind::{Kind, START_BYTES};
use self::text::TextRows;
use super::record::Record;
use crate::chess::fen::{Clock, looks_like_position};
use crate::error::{Error, Remedy, Result, unsettled};
use crate::system::input::{Lines, is_parquet};
use crate::words::excerpt;

pub use kind::{POSITION_ENDINGS, ending_of, holds_positions};

/// The longest line, or record of JSON.
const MOST_BYTES: usize = 1 << 20;
/// The rows that are looked at to tell a file's columns, and the most lines that one quoted cell may span.
const LOOKAHEAD: usize = 100;

/// What the user has said of the files.
#[derive(Debug, Clone, Copy, Default)]
pub struct Reading<'a> {
    /// The column that holds the positions.
    pub column: Option<&'a str>,
    /// Whether the caller will set every clock, so that those of the files need not be understood.
    pub overrides_clocks: bool,
}

impl Reading<'_> {
    pub(super) fn clock(self) -> Clock<'static> {
        if self.overrides_clocks {
            Clock::Overridden
        } else {
            Clock::Unstated
        }
    }
}

/// A row that has been cut out of its file. Parsing it is most of the work, and is left to all threads.
struct Row {
    /// Of its first line, from 1.
    number: u64,
    content: Content,
}

enum Content {
    /// A line of a file that has no columns.
    Line(String),
    Cells(Vec<String>),
    /// An object of JSON.
    Object(String),
    Unreadable(Error),
}

/// The rows of a file in one format.
trait Rows: Send {
    fn next_row(&mut self) -> Option<Row>;

    /// What has gone wrong since the last call, other than in single rows.
    fn take_faults(&mut self) -> Vec<Error> {
        Vec::new()
    }
}

pub(crate) struct PositionFile {
    name: String,
    rows: Box<dyn Rows>,
    /// `None` for plain lines of FEN or EPD.
    columns: Option<Columns>,
    clock: Clock<'static>,
    has_records: bool,
    faults: Vec<Error>,
}

impl PositionFile {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, reading: Reading) -> Result<PositionFile> {
        if is_parquet(path) {
            PositionFile::of_parquet(path, reading).map_err(|error| error.at(path.display()))
        } else {
            PositionFile::new(Lines::open(path)?, reading)
        }
    }

    pub fn new(lines: Lines, reading: Reading) -> Result<PositionFile> {
        let name = lines.name.clone();
        PositionFile::of_text(lines, reading).map_err(|error| error.at(name))
    }

    fn of_text(mut lines: Lines, reading: Reading) -> Result<PositionFile> {
        let name = lines.name.clone();
        match Kind::of(&lines.peek(START_BYTES)) {
            Kind::Pgn => unsettled!(Remedy::AuditGames, "this is PGN"),
            Kind::Json { lines_before } => {
                let mut rows = JsonRows::new(lines, lines_before)?;
                let columns = rows.columns(reading.column)?;
                Ok(PositionFile::of_rows(name, rows, Some(columns), reading))
            }
            Kind::Positions | Kind::Unknown => {
                let mut rows = TextRows::new(lines);
                let columns = rows.read_header(reading.column)?;
                Ok(PositionFile::of_rows(name, rows, columns, reading))
            }
        }
    }

    #[cfg(feature = "parquet")]
    fn of_parquet(path: &Path, reading: Reading) -> Result<PositionFile> {
        let mut rows = parquet::ParquetRows::open(path)?;
        let columns = rows.columns(reading.column)?;
        let name = path.display().to_string();
        Ok(PositionFile::of_rows(name, rows, Some(columns), reading))
    }

    #[cfg(not(feature = "parquet"))]
    fn of_parquet(_: &Path, _: Reading) -> Result<PositionFile> {
        crate::error::invalid!("this is Parquet, and the library was built without its feature `parquet`")
    }

    fn of_rows(name: String, rows: impl Rows + 'static, columns: Option<Columns>, reading: Reading) -> PositionFile {
        PositionFile {
            name,
            rows: Box::new(rows),
            columns,
            clock: reading.clock(),
            has_records: false,
            faults: Vec::new(),
        }
    }

    /// The names of the columns in `Record::carried`.
    pub fn carried_names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().flat_map(Columns::carried_names)
    }

    /// The records among up to `most` more rows; `None` at the end of the file.
    pub fn next_records(&mut self, most: usize) -> Option<Vec<Record>> {
        let rows: Vec<Row> = iter::from_fn(|| self.rows.next_row()).take(most).collect();
        for fault in self.rows.take_faults() {
            self.faults.push(fault.at(&self.name));
        }
        if rows.is_empty() {
            if !self.has_records {
                self.faults.push(Error::io(&self.name, "no positions found"));
            }
            return None;
        }

        let records: Vec<Record> = rows
            .into_par_iter()
            .filter_map(|row| parse(row, &self.name, self.columns.as_ref(), self.clock))
            .collect();
        self.has_records |= !records.is_empty();
        Some(records)
    }

    /// What has gone wrong with the whole file, or a whole column, since the last call.
    pub fn take_faults(&mut self) -> Vec<Error> {
        mem::take(&mut self.faults)
    }
}

/// The record in a row, unless the row is empty.
fn parse(row: Row, file: &str, columns: Option<&Columns>, clock: Clock) -> Option<Record> {
    let place = format!("{file}:{}", row.number);
    match row.content {
        Content::Line(text) if row.number == 1 && !looks_like_position(&text) => {
            let text = text.trim();
            let message = format!(
                "no position in `{}`; if it is a heading, begin it with #",
                excerpt(text)
            );
            Some(Record::unreadable(place, text, Error::Invalid(message)))
        }
        Content::Line(text) => Some(Record::of_text(place, &text, clock)),
        Content::Cells(cells) => columns?.record(place, cells, clock),
        Content::Object(text) => json::record(place, &text, columns?, clock),
        Content::Unreadable(error) => Some(Record::unreadable(place, "", error)),
    }
}
