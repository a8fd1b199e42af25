//! What each column of a table of positions is for.
//!
//! The fields of a nested record are columns too, with names such as `position.clock`.

use std::mem;

use crate::analysis::positions::check::{CONTEXT, EXPECTATIONS};
use crate::analysis::positions::record::Record;
use crate::chess::fen::{Clock, Operation, counter, hints_at_the_clock, names_the_clock, starts_with_position};
use crate::error::{Error, Remedy, Result, invalid, unsettled};
use crate::words::list;

const POSITION_NAMES: [&str; 3] = ["fen", "epd", "position"];

/// A number past this, in a column without a name, is a rating or the like and no clock.
const HIGHEST_LIKELY_CLOCK: u32 = 300;

/// How a column is called that has no name in its file, before its number.
pub(super) const UNNAMED: &str = "column_";

#[derive(Clone)]
pub(super) struct Columns {
    pub names: Vec<String>,
    pub position: usize,
    id: Option<usize>,
    clock: Option<usize>,
    /// Those that may hold the clock, though their names do not say so.
    possible_clocks: Vec<usize>,
    expected: Vec<Expected>,
}

/// A column that stands for an opcode.
#[derive(Clone)]
struct Expected {
    code: &'static str,
    column: usize,
}

impl Columns {
    /// `with_positions` are the columns in which positions were seen, and `chosen` is the one that the user named.
    pub fn new(names: Vec<String>, with_positions: &[usize], chosen: Option<&str>) -> Result<Columns> {
        let position = position_column(&names, with_positions, chosen)?;
        let mut columns = Columns {
            names,
            position,
            id: None,
            clock: None,
            possible_clocks: Vec::new(),
            expected: Vec::new(),
        };

        columns.id = columns.all().find(|&column| columns.is_called(column, "id"));
        columns.clock = columns.clock_column();
        columns.possible_clocks = columns.all().filter(|&column| columns.may_be_clock(column)).collect();
        for code in EXPECTATIONS.into_iter().chain(CONTEXT) {
            for column in columns.all() {
                if columns.is_called(column, code) {
                    columns.expected.push(Expected { code, column });
                }
            }
        }
        Ok(columns)
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.names.len()
    }

    /// Whether a column has this name, at the top of its record or beside the position.
    fn is_called(&self, column: usize, wanted: &str) -> bool {
        let name = &self.names[column];
        let is_beside_position = parent(name) == parent(&self.names[self.position]);
        is_same_name(name, wanted) || (is_beside_position && is_same_name(last_part(name), wanted))
    }

    /// A plain `clock` may be the time left. So any other name goes first, and `white.clock` is not taken at all.
    fn clock_column(&self) -> Option<usize> {
        let has_telling_name = |&column: &usize| {
            let name = &self.names[column];
            let is_telling = |name: &str| names_the_clock(name) && !is_same_name(name, "clock");
            is_telling(name) || is_telling(last_part(name))
        };
        // The innermost is nearest to the position.
        let plain = self.all().filter(|&column| self.is_called(column, "clock"));
        let plain = plain.min_by_key(|&column| parent(&self.names[column]).is_empty());
        self.all().find(has_telling_name).or(plain)
    }

    fn may_be_clock(&self, column: usize) -> bool {
        let name = &self.names[column];
        let follows_unnamed = column > self.position && name.starts_with(UNNAMED);
        follows_unnamed || hints_at_the_clock(name) || name.split('.').any(names_the_clock)
    }

    fn carried(&self) -> impl Iterator<Item = usize> {
        self.all()
            .filter(|&column| column != self.position && Some(column) != self.id)
    }

    /// The names of the columns that are carried through to the output.
    pub fn carried_names(&self) -> impl Iterator<Item = &str> {
        self.carried().map(|column| self.names[column].as_str())
    }

    /// Whether a row of a spreadsheet is a comment, or the header again.
    pub fn is_no_data(&self, cells: &[String]) -> bool {
        let text = cell(cells, self.position);
        let is_comment = cell(cells, 0).starts_with('#') && !starts_with_position(text);
        is_comment || text.eq_ignore_ascii_case(&self.names[self.position])
    }

    /// The record in a row, unless the row is empty.
    pub fn record(&self, place: String, mut cells: Vec<String>, clock: Clock) -> Option<Record> {
        if cells.iter().all(String::is_empty) {
            return None;
        }

        let clock = match clock {
            Clock::Overridden => Clock::Overridden,
            _ => self.clock_in(&cells),
        };
        let mut record = match cell(&cells, self.position) {
            "" => {
                let message = format!("nothing in the column `{}`", self.names[self.position]);
                Record::unreadable(place, "", Error::Invalid(message))
            }
            text => Record::of_text(place, text, clock),
        };

        cells.resize(self.names.len(), String::new());
        if let Some(column) = self.id
            && !cells[column].is_empty()
        {
            record.notes.id = Some(cells[column].clone());
        }
        for &Expected { code, column } in &self.expected {
            if !cells[column].is_empty() {
                record.notes.operations.push(Operation::new(code, &cells[column]));
            }
        }
        record.carried = self.carried().map(|column| mem::take(&mut cells[column])).collect();
        Some(record)
    }

    fn clock_in<'a>(&'a self, cells: &'a [String]) -> Clock<'a> {
        if let Some(column) = self.clock {
            return Clock::Column {
                name: &self.names[column],
                cell: cell(cells, column),
            };
        }

        let beyond_the_header = self.names.len()..cells.len();
        for column in self.possible_clocks.iter().copied().chain(beyond_the_header) {
            let text = cell(cells, column);
            if counter(text).is_ok_and(|number| number <= HIGHEST_LIKELY_CLOCK) {
                return Clock::Unnamed(text);
            }
        }
        Clock::Unstated
    }
}

/// A row may be shorter than its header.
fn cell(cells: &[String], column: usize) -> &str {
    cells.get(column).map_or("", String::as_str)
}

fn position_column(names: &[String], with_positions: &[usize], chosen: Option<&str>) -> Result<usize> {
    let called = |wanted: &str| names.iter().position(|name| is_same_name(name, wanted));
    if let Some(chosen) = chosen {
        return match called(chosen) {
            Some(column) => Ok(column),
            None => invalid!("no column is named `{chosen}`"),
        };
    }

    if let Some(column) = POSITION_NAMES.into_iter().find_map(called)
        && (with_positions.is_empty() || with_positions.contains(&column))
    {
        return Ok(column);
    }
    match with_positions {
        [] => invalid!("no column holds positions"),
        [column] => Ok(*column),
        several => {
            let names = list(several.iter().map(|&column| &names[column]));
            unsettled!(Remedy::ChooseColumn, "columns {names} all hold positions")
        }
    }
}

pub(super) fn names_the_position(name: &str) -> bool {
    POSITION_NAMES.iter().any(|wanted| is_same_name(name, wanted))
}

/// Case, spaces and punctuation make no difference.
pub(super) fn is_same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}

/// The name of a field inside the field `parent`, which is empty at the top of a record.
pub(super) fn nested_name(parent: &str, field: &str) -> String {
    if parent.is_empty() {
        field.into()
    } else {
        format!("{parent}.{field}")
    }
}

fn parent(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(parent, _)| parent)
}

pub(super) fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
