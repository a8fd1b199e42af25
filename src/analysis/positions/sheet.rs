//! The shape of a spreadsheet of positions: its delimiter, its header and what each column is for.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use serde_json::{Map, Value};

use super::Record;
use super::check::EXPECTATIONS;
use crate::chess::fen::{
    Clock, counter, hints_at_the_clock, looks_like_position, names_the_clock, starts_with_position,
};
use crate::error::{Result, invalid};

const POSITION_NAMES: [&str; 3] = ["fen", "epd", "position"];

/// A number past this, in a column without a name, is a rating or the like and no clock.
const LIKELY_CLOCKS: u32 = 300;

pub(crate) struct CellReader(Reader);

impl CellReader {
    pub fn new(delimiter: u8) -> CellReader {
        CellReader(ReaderBuilder::new().delimiter(delimiter).build())
    }

    /// The cells of a record, or `None` if it ends inside quotes.
    pub fn cells(&mut self, record: &str) -> Option<Vec<String>> {
        let line = format!("{record}\n");
        let mut input = line.as_bytes();
        let mut field = vec![0; line.len()];
        let mut cells = Vec::new();
        self.0.reset();
        while !record.is_empty() {
            let (ReadFieldResult::Field { record_end }, read, written) = self.0.read_field(input, &mut field) else {
                return None;
            };
            cells.push(String::from_utf8_lossy(&field[..written]).trim().to_owned());
            input = &input[read..];
            if record_end {
                break;
            }
        }
        Some(cells)
    }
}

pub(super) struct Sheet {
    /// `None` for JSON Lines.
    pub splitter: Option<CellReader>,
    /// How many lines come before the data.
    pub preamble: usize,
    pub names: Vec<String>,
    position: usize,
    id: Option<usize>,
    clock: Option<usize>,
    /// The opcode that each column of expectations stands for.
    expected: Vec<(&'static str, usize)>,
}

fn object(line: &str) -> Result<Map<String, Value>> {
    serde_json::from_str(line).or_else(|error| invalid!("this is not JSON Lines, with one object a line ({error})"))
}

fn named(names: &[String], wanted: &[&str]) -> Option<usize> {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    wanted
        .iter()
        .find_map(|wanted| names.iter().position(|name| letters(name) == letters(wanted)))
}

impl Sheet {
    /// The sheet that these first lines of a file begin, unless they are plain lines of FEN or EPD.
    pub fn recognize(lines: &[&str], chosen_column: Option<&str>) -> Result<Option<Sheet>> {
        let start: String = lines
            .iter()
            .flat_map(|line| line.chars())
            .filter(|c| !c.is_whitespace())
            .take(2)
            .collect();
        if start == "{\"" || start == "[{" {
            return Sheet::of_objects(lines, chosen_column).map(Some);
        }
        let mut sheets = Vec::new();
        for delimiter in [b'\t', b',', b';', b'|'] {
            let mut splitter = CellReader::new(delimiter);
            let rows: Vec<_> = lines
                .iter()
                .map(|line| splitter.cells(line).unwrap_or_default())
                .collect();
            let is_data =
                |at: &usize| !lines[*at].starts_with('#') && rows[*at].iter().any(|cell| looks_like_position(cell));
            let first = (0..rows.len()).find(is_data).unwrap_or(rows.len());
            let filled = |row: &[String]| row.iter().filter(|cell| !cell.is_empty()).count();
            let names_position = |&at: &usize| {
                chosen_column
                    .map_or_else(|| named(&rows[at], &POSITION_NAMES), |name| named(&rows[at], &[name]))
                    .is_some()
            };
            let header = (0..first).rfind(names_position);
            let sound = || {
                (first..rows.len())
                    .filter(is_data)
                    .filter(|&at| rows[at].iter().any(|cell| starts_with_position(cell)))
            };
            let sample = sound()
                .find(|&at| header.is_some_and(|header| rows[header].len() == rows[at].len()))
                .or_else(|| sound().next());
            let Some(sample) = sample.map(|at| &rows[at]).or(header.map(|at| &rows[at])) else {
                continue;
            };
            let could_be_header =
                |&at: &usize| rows[at].len() == sample.len() && filled(&rows[at]) > 1 && !lines[at].starts_with("# ");
            let header = header.or_else(|| {
                (0..first)
                    .rev()
                    .filter(could_be_header)
                    .max_by_key(|&at| filled(&rows[at]))
            });
            let columns: Vec<_> = (0..sample.len())
                .filter(|&at| starts_with_position(&sample[at]))
                .collect();
            // Without a header, what follows a FEN and a semicolon is EPD, and a comma inside EPD is text.
            let is_epd = columns.first() == Some(&0) && (delimiter == b';' || sample[0].contains([';', '"']));
            // Nor do a FEN's own counters, set off by tabs, make columns.
            let only_counters = delimiter == b'\t'
                && columns == [0]
                && sample[0].split(' ').count() <= 4
                && sample[1..].iter().all(|cell| counter(cell).is_ok());
            if header.is_none() && (sample.len() == 1 || is_epd || only_counters) {
                continue;
            }
            let width = header.map_or(0, |at| rows[at].len());
            let name = |column: usize| {
                header
                    .and_then(|at| rows[at].get(column))
                    .filter(|name| !name.is_empty())
                    .cloned()
            };
            let names: Vec<_> = (0..width.max(sample.len()))
                .map(|at| name(at).unwrap_or_else(|| format!("column_{}", at + 1)))
                .collect();
            sheets.push((
                (header.is_some(), width == sample.len(), sample.len()),
                splitter,
                header.map_or(0, |at| at + 1),
                names,
                columns,
            ));
        }
        let Some((_, splitter, preamble, names, columns)) = sheets.into_iter().rev().max_by_key(|sheet| sheet.0) else {
            return Ok(None);
        };
        Sheet::new(Some(splitter), preamble, names, &columns, chosen_column).map(Some)
    }

    fn of_objects(lines: &[&str], chosen_column: Option<&str>) -> Result<Sheet> {
        let objects: Vec<_> = lines
            .iter()
            .filter(|line| !line.trim().is_empty())
            .map(|line| object(line))
            .collect();
        if let Some(Err(error)) = objects.first().filter(|_| objects.iter().all(Result::is_err)) {
            return Err(error.clone());
        }
        let mut names = Vec::new();
        let mut columns = Vec::new();
        for (key, value) in objects.iter().flatten().flatten() {
            let at = names.iter().position(|name| name == key).unwrap_or(names.len());
            names.extend((at == names.len()).then(|| key.clone()));
            columns.extend((value.as_str().is_some_and(starts_with_position) && !columns.contains(&at)).then_some(at));
        }
        Sheet::new(None, 0, names, &columns, chosen_column)
    }

    /// `columns` are those that hold positions.
    fn new(
        splitter: Option<CellReader>,
        preamble: usize,
        names: Vec<String>,
        columns: &[usize],
        chosen_column: Option<&str>,
    ) -> Result<Sheet> {
        let by_name = named(&names, &POSITION_NAMES).filter(|column| columns.is_empty() || columns.contains(column));
        let position = match (chosen_column, by_name, columns) {
            (Some(chosen), ..) => {
                named(&names, &[chosen]).map_or_else(|| invalid!("no column is named `{chosen}`"), Ok)?
            }
            (None, Some(column), _) | (None, None, &[column]) => column,
            (None, None, []) => invalid!("no column holds positions"),
            _ => invalid!(
                "columns {} all hold positions; choose one with --column",
                crate::words::list(columns.iter().map(|&at| &names[at]))
            ),
        };
        // Our own tables say which limit their verdicts assume.
        let codes = EXPECTATIONS.into_iter().chain(["limit", "exceptions"]);
        Ok(Sheet {
            id: named(&names, &["id"]),
            // A plain `clock` may be the time left, so any other name goes first.
            clock: (0..names.len())
                .filter(|&at| names_the_clock(&names[at]))
                .min_by_key(|&at| names[at].eq_ignore_ascii_case("clock")),
            expected: codes
                .flat_map(|code| {
                    (0..names.len())
                        .filter(|&at| named(&names[at..=at], &[code]).is_some())
                        .map(|at| (code, at))
                        .collect::<Vec<_>>()
                })
                .collect(),
            splitter,
            preamble,
            names,
            position,
        })
    }

    /// A line of JSON as the cells of a row.
    pub fn cells_of_object(&self, line: &str) -> Result<Vec<String>> {
        let object = if line.trim().is_empty() {
            Map::new()
        } else {
            object(line)?
        };
        if let Some(key) = object
            .keys()
            .find(|key| !self.names.contains(key) && names_the_clock(key))
        {
            invalid!("the first lines have no `{key}`; give it on every line");
        }
        let cell = |name| match object.get(name) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.trim().into(),
            Some(other) => other.to_string(),
        };
        Ok(self.names.iter().map(cell).collect())
    }

    fn clock_in<'a>(&'a self, cells: &'a [String]) -> Clock<'a> {
        let could_be = |&at: &usize| {
            self.names
                .get(at)
                .is_none_or(|name| name.starts_with("column_") || hints_at_the_clock(name))
                && counter(&cells[at]).is_ok_and(|number| number <= LIKELY_CLOCKS)
        };
        match self.clock {
            Some(at) => Clock::Column(&self.names[at], cells.get(at).map_or("", String::as_str)),
            None => (0..cells.len())
                .filter(|&at| at > self.position || self.names.get(at).is_some_and(|name| hints_at_the_clock(name)))
                .find(could_be)
                .map_or(Clock::Unstated, |at| Clock::Unnamed(&cells[at])),
        }
    }

    /// The columns that are carried through to the output.
    pub fn carried(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(move |&column| column != self.position && Some(column) != self.id)
    }

    /// The record in a row, unless the row is empty, a comment or the header again.
    pub fn record(&self, place: String, cells: &[String], clock: Clock) -> Option<Record> {
        let text = cells.get(self.position).map_or("", String::as_str);
        let is_comment = cells.first().is_some_and(|cell| cell.starts_with('#')) && !starts_with_position(text);
        if cells.iter().all(String::is_empty) || is_comment || text.eq_ignore_ascii_case(&self.names[self.position]) {
            return None;
        }
        let cell = |column: Option<usize>| cells.get(column?).filter(|cell| !cell.is_empty()).cloned();
        let clock = if let Clock::Overridden = clock {
            clock
        } else {
            self.clock_in(cells)
        };
        let mut record = Record::of_text(place, text, clock);
        if text.is_empty() {
            record.position = Err(crate::error::Error::Invalid(format!(
                "nothing in the column `{}`",
                self.names[self.position]
            )));
        }
        record.notes.id = cell(self.id).or(record.notes.id);
        let expected = self
            .expected
            .iter()
            .filter_map(|&(code, column)| Some((code.into(), cell(Some(column))?)));
        record.notes.operations.extend(expected);
        record.carried = self
            .carried()
            .map(|column| cells.get(column).cloned().unwrap_or_default())
            .collect();
        Some(record)
    }
}
