//! Reads several inputs as one, a batch at a time.

use std::collections::VecDeque;
use std::path::Path;

use super::parquet::AsCsv;
use super::{PositionFile, Reading, Record};
use crate::error::{Error, Result};
use crate::system::input::Lines;

/// Lines parsed at a time.
const LINES: usize = 1 << 14;

/// A position that was typed, or a file of them.
pub enum Input {
    Typed(String),
    File(String),
}

enum Pending {
    Typed(Box<Record>),
    /// Opened again when its turn comes, so that a thousand files are not open at once.
    Closed(String),
    Open(Box<PositionFile>, u64),
}

/// The records of all inputs, with their carried cells under common columns.
pub struct Batches<'a> {
    pending: VecDeque<Pending>,
    pub carried: Vec<String>,
    reading: Reading<'a>,
}

impl<'a> Batches<'a> {
    fn open(&self, path: &str) -> Result<PositionFile> {
        let lines =
            AsCsv::open(Path::new(path)).map_or_else(|| Lines::open(Path::new(path)), |csv| Lines::new(path, csv));
        PositionFile::new(lines?, self.reading)
    }

    /// `fault` hears of each file that cannot be read.
    pub fn new(arguments: Vec<Input>, reading: Reading<'a>, fault: &mut dyn FnMut(Error)) -> Batches<'a> {
        let mut inputs = Batches {
            pending: VecDeque::new(),
            carried: Vec::new(),
            reading,
        };
        for (number, argument) in (1..).zip(arguments) {
            let argument = match argument {
                Input::File(path) => path,
                Input::Typed(text) => {
                    inputs.pending.push_back(Pending::Typed(Box::new(Record::of_text(
                        format!("argument {number}"),
                        &text,
                        reading.clock(),
                    ))));
                    continue;
                }
            };
            match inputs.open(&argument) {
                Err(error) => fault(error),
                Ok(file) => {
                    inputs.places(&file);
                    let can_reopen = argument != "-" && Path::new(&argument).is_file() && !inputs.pending.is_empty();
                    inputs.pending.push_back(if can_reopen {
                        Pending::Closed(argument)
                    } else {
                        Pending::Open(Box::new(file), 0)
                    });
                }
            }
        }
        inputs
    }

    /// Where each of a file's columns goes, adding those that are new.
    fn places(&mut self, file: &PositionFile) -> Vec<usize> {
        let mut places = Vec::new();
        for name in file.carried() {
            let known = (0..self.carried.len()).find(|at| self.carried[*at] == name && !places.contains(at));
            places.push(known.unwrap_or(self.carried.len()));
            self.carried.extend(known.is_none().then_some(name));
        }
        places
    }

    pub fn next_batch(&mut self, size: usize, fault: &mut dyn FnMut(Error)) -> Vec<Record> {
        let mut batch = Vec::new();
        while batch.len() < size
            && let Some(input) = self.pending.pop_front()
        {
            match input {
                Pending::Typed(record) => batch.push(*record),
                Pending::Closed(path) => self.open(&path).map_or_else(&mut *fault, |file| {
                    self.pending.push_front(Pending::Open(Box::new(file), 0))
                }),
                Pending::Open(mut file, so_far) => match file.next_records(size.min(LINES)) {
                    None if so_far == 0 => fault(Error::io(file.name(), "no positions found")),
                    None => {}
                    Some(mut records) => {
                        let places = self.places(&file);
                        for record in &mut records {
                            let cells = std::mem::replace(&mut record.carried, vec![String::new(); self.carried.len()]);
                            places
                                .iter()
                                .zip(cells)
                                .for_each(|(&at, cell)| record.carried[at] = cell);
                        }
                        self.pending
                            .push_front(Pending::Open(file, so_far + records.len() as u64));
                        batch.append(&mut records);
                    }
                },
            }
        }
        batch
    }
}
