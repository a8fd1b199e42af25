//! Reads several inputs as one, a batch at a time.

use std::collections::VecDeque;
use std::path::Path;
use std::{fmt, mem};

use serde::{Deserialize, Serialize};

use super::read::{PositionFile, Reading};
use super::record::Record;
use crate::error::Error;

/// Rows of a file that are parsed at a time.
const ROWS_AT_ONCE: usize = 1 << 14;

/// A position that was typed, or a file of them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    /// A FEN, a line of EPD or a URL.
    Typed(String),
    /// The path of a file, or `-` for standard input.
    File(String),
}

/// An input that has not been read to its end.
enum Pending {
    Typed(Box<Record>),
    /// Opened again when its turn comes, so that a thousand files are not open at once.
    Closed(String),
    Open(Box<PositionFile>),
}

/// The records of all inputs, with their carried cells under common columns.
pub struct Batches {
    /// The names of the columns in [`Record::carried`].
    pub carried: Vec<String>,
    pending: VecDeque<Pending>,
    column: Option<String>,
    overrides_clocks: bool,
}

impl Batches {
    /// Looks at the start of every file. `fault` hears of each one that cannot be read.
    pub fn new(inputs: Vec<Input>, reading: Reading, fault: &mut dyn FnMut(Error)) -> Batches {
        let mut batches = Batches {
            carried: Vec::new(),
            pending: VecDeque::new(),
            column: reading.column.map(String::from),
            overrides_clocks: reading.overrides_clocks,
        };
        for (number, input) in (1..).zip(inputs) {
            match input {
                Input::Typed(text) => {
                    let record = Record::of_text(format!("argument {number}"), &text, reading.clock());
                    batches.pending.push_back(Pending::Typed(Box::new(record)));
                }
                Input::File(path) => match PositionFile::open(Path::new(&path), reading) {
                    Ok(file) => batches.add_file(path, file),
                    Err(error) => fault(error),
                },
            }
        }
        batches
    }

    fn add_file(&mut self, path: String, file: PositionFile) {
        self.find_or_add_columns(&file);

        let is_first = self.pending.is_empty();
        let can_reopen = path != "-" && Path::new(&path).is_file();
        if can_reopen && !is_first {
            self.pending.push_back(Pending::Closed(path));
        } else {
            self.pending.push_back(Pending::Open(Box::new(file)));
        }
    }

    /// The common column for each of a file's own. Two of one name stay apart.
    fn find_or_add_columns(&mut self, file: &PositionFile) -> Vec<usize> {
        let mut columns = Vec::new();
        for name in file.carried_names() {
            let is_free = |column: &usize| self.carried[*column] == name && !columns.contains(column);
            match (0..self.carried.len()).find(is_free) {
                Some(column) => columns.push(column),
                None => {
                    columns.push(self.carried.len());
                    self.carried.push(name.into());
                }
            }
        }
        columns
    }

    /// The next records, about `size` of them. Empty once all are read.
    ///
    /// A row that cannot be read is a record too. `fault` hears of what concerns a whole file or column.
    pub fn next_batch(&mut self, size: usize, fault: &mut dyn FnMut(Error)) -> Vec<Record> {
        let mut batch = Vec::new();
        while batch.len() < size
            && let Some(input) = self.pending.pop_front()
        {
            match input {
                Pending::Typed(record) => batch.push(*record),
                Pending::Closed(path) => match PositionFile::open(Path::new(&path), self.reading()) {
                    Ok(file) => self.pending.push_front(Pending::Open(Box::new(file))),
                    Err(error) => fault(error),
                },
                Pending::Open(mut file) => {
                    let records = file.next_records(size.min(ROWS_AT_ONCE));
                    for error in file.take_faults() {
                        fault(error);
                    }
                    if let Some(mut records) = records {
                        self.move_to_common_columns(&file, &mut records);
                        batch.append(&mut records);
                        self.pending.push_front(Pending::Open(file));
                    }
                }
            }
        }
        batch
    }

    fn move_to_common_columns(&mut self, file: &PositionFile, records: &mut [Record]) {
        let columns = self.find_or_add_columns(file);
        for record in records {
            let cells = mem::replace(&mut record.carried, vec![String::new(); self.carried.len()]);
            for (&column, cell) in columns.iter().zip(cells) {
                record.carried[column] = cell;
            }
        }
    }

    fn reading(&self) -> Reading<'_> {
        Reading {
            column: self.column.as_deref(),
            overrides_clocks: self.overrides_clocks,
        }
    }
}

impl fmt::Debug for Batches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Batches({} inputs to go)", self.pending.len())
    }
}
