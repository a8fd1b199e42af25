//! The records of JSON: one to a line, spread over lines, or in an array.
//!
//! They are cut apart by their braces before they are parsed. So an array may be of any length, and a broken record
//! costs only itself.

use std::collections::VecDeque;
use std::mem;

use serde_json::{Map, Value};

use super::columns::{Columns, is_same_name, last_part, nested_name};
use super::text::is_blank_or_comment;
use super::{Content, LOOKAHEAD, MOST_BYTES, Row, Rows};
use crate::analysis::positions::check::EXPECTATIONS;
use crate::analysis::positions::record::Record;
use crate::chess::fen::{Clock, Operation, names_the_clock, starts_with_position};
use crate::error::{Error, Result, invalid};
use crate::system::input::Lines;
use crate::words::excerpt;

const ONE_RECORD_EACH: &str = "write one record for each position, as pandas does with orient=\"records\"";

pub(super) struct JsonRows {
    lines: Lines,
    /// Cut out, but not yet used.
    ahead: VecDeque<Row>,
    /// A byte that was read, and belongs to the next row.
    unread: Option<u8>,
    is_in_array: bool,
    has_ended: bool,
}

impl JsonRows {
    pub fn new(mut lines: Lines, lines_before: usize) -> Result<JsonRows> {
        for _ in 0..lines_before {
            lines.append_to(&mut Vec::new(), 0)?;
        }
        Ok(JsonRows {
            lines,
            ahead: VecDeque::new(),
            unread: None,
            is_in_array: false,
            has_ended: false,
        })
    }

    /// A column for each field of the first records.
    pub fn columns(&mut self, chosen_column: Option<&str>) -> Result<Columns> {
        while self.ahead.len() < LOOKAHEAD
            && let Some(row) = self.cut_row()
        {
            self.ahead.push_back(row);
        }

        let mut names = Vec::new();
        let mut with_positions = Vec::new();
        for field in self.first_fields()? {
            let column = names.iter().position(|name| *name == field.name).unwrap_or(names.len());
            if field.value.as_str().is_some_and(starts_with_position) && !with_positions.contains(&column) {
                // Keys that are numbers are those of a whole table's rows.
                if field.name.split('.').any(|key| key.parse::<u64>().is_ok()) && chosen_column.is_none() {
                    invalid!("this JSON is one whole table; {ONE_RECORD_EACH}");
                }
                with_positions.push(column);
            }
            if column == names.len() {
                names.push(field.name);
            }
        }

        match Columns::new(names, &with_positions, chosen_column) {
            Err(error) if with_positions.is_empty() => invalid!("{error}; {ONE_RECORD_EACH}"),
            columns => columns,
        }
    }

    /// The fields of all rows that were looked ahead at. It is an error if not one of them is a record.
    fn first_fields(&self) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        let mut first_error = None;
        for row in &self.ahead {
            let parsed = match &row.content {
                Content::Object(text) => fields_of(text),
                Content::Unreadable(error) => Err(error.clone()),
                Content::Line(_) | Content::Cells(_) => continue,
            };
            match parsed {
                Ok(mut more) => fields.append(&mut more),
                Err(error) if first_error.is_none() => {
                    first_error = Some(error.at(format_args!("line {}", row.number)))
                }
                Err(_) => {}
            }
        }
        match first_error {
            Some(error) if fields.is_empty() => Err(error),
            _ => Ok(fields),
        }
    }

    fn next_byte(&mut self) -> Result<Option<u8>> {
        match self.unread.take() {
            Some(byte) => Ok(Some(byte)),
            None => self.lines.next_byte(),
        }
    }

    fn cut_row(&mut self) -> Option<Row> {
        if self.has_ended {
            return None;
        }
        self.try_cut_row().unwrap_or_else(|error| {
            self.has_ended = true;
            Some(Row {
                number: self.lines.number + 1,
                content: Content::Unreadable(error),
            })
        })
    }

    fn try_cut_row(&mut self) -> Result<Option<Row>> {
        while let Some(byte) = self.next_byte()? {
            let number = self.lines.number + 1;
            match byte {
                b'[' => self.is_in_array = true,
                b']' => self.is_in_array = false,
                // What parts records, and the marks that DOS leaves at the end of a file.
                b',' | b' ' | b'\t' | b'\n' | b'\0' | b'\x1a' => {}
                b'{' => {
                    let content = self.rest_of_object()?;
                    return Ok(Some(Row { number, content }));
                }
                _ => {
                    if let Some(content) = self.stray_text(byte)? {
                        return Ok(Some(Row { number, content }));
                    }
                }
            }
        }

        if self.is_in_array {
            invalid!("the file is cut short: its array is not closed");
        }
        Ok(None)
    }

    /// An object whose opening brace has been read.
    fn rest_of_object(&mut self) -> Result<Content> {
        let mut bytes = vec![b'{'];
        let mut nesting = Nesting::in_object();
        let mut previous = b'{';
        while nesting.depth > 0
            && let Some(byte) = self.lines.next_byte()?
        {
            // A string cannot span lines, and a brace in the margin begins the next record. So this one is broken.
            if (byte == b'\n' && nesting.is_in_string) || (byte == b'{' && previous == b'\n') {
                self.unread = Some(byte);
                break;
            }
            nesting.follow(byte);
            previous = byte;
            if bytes.len() <= MOST_BYTES {
                bytes.push(byte);
            }

            // Python writes a missing number so, though it is no JSON.
            if !nesting.is_in_string && bytes.ends_with(b"NaN") {
                bytes.truncate(bytes.len() - b"NaN".len());
                bytes.extend_from_slice(b"null");
            }
        }

        if bytes.len() > MOST_BYTES {
            let message = format!(
                "a record is longer than the limit of {} MB; {ONE_RECORD_EACH}",
                MOST_BYTES >> 20
            );
            return Ok(Content::Unreadable(Error::Invalid(message)));
        }
        Ok(Content::Object(self.lines.decoded(bytes)))
    }

    /// Text between records, which is an error unless it is a comment.
    fn stray_text(&mut self, first: u8) -> Result<Option<Content>> {
        let is_comment = matches!(first, b'#' | b'/' | b';' | b'%');
        let mut bytes = vec![first];
        while let Some(byte) = self.lines.next_byte()? {
            let ends_element = byte == b'{' || (byte == b']' && self.is_in_array);
            if byte == b'\n' || (ends_element && !is_comment) {
                self.unread = Some(byte);
                break;
            }
            if bytes.len() < MOST_BYTES {
                bytes.push(byte);
            }
        }

        let text = self.lines.decoded(bytes);
        let text = text.trim_start_matches('\u{feff}').trim_end_matches([',', ' ']);
        if is_blank_or_comment(text) {
            return Ok(None);
        }
        let message = format!("`{}` is not a record of JSON", excerpt(text));
        Ok(Some(Content::Unreadable(Error::Invalid(message))))
    }
}

impl Rows for JsonRows {
    fn next_row(&mut self) -> Option<Row> {
        self.ahead.pop_front().or_else(|| self.cut_row())
    }
}

/// Where in an object a byte stands.
struct Nesting {
    /// How many braces are open.
    depth: usize,
    is_in_string: bool,
    follows_backslash: bool,
}

impl Nesting {
    fn in_object() -> Nesting {
        Nesting {
            depth: 1,
            is_in_string: false,
            follows_backslash: false,
        }
    }

    fn follow(&mut self, byte: u8) {
        if mem::take(&mut self.follows_backslash) {
            return;
        }
        match byte {
            b'"' => self.is_in_string = !self.is_in_string,
            b'\\' if self.is_in_string => self.follows_backslash = true,
            b'{' if !self.is_in_string => self.depth += 1,
            b'}' if !self.is_in_string => self.depth -= 1,
            _ => {}
        }
    }
}

/// A value of a record that is not itself a record.
struct Field {
    /// With those of the fields around it, as in `position.clock`.
    name: String,
    value: Value,
}

impl Field {
    fn cell(&self) -> String {
        match &self.value {
            Value::Null => String::new(),
            Value::String(text) => text.trim().into(),
            other => other.to_string(),
        }
    }
}

fn fields_of(text: &str) -> Result<Vec<Field>> {
    let object = match serde_json::from_str(text.trim_end()) {
        Ok(object) => object,
        Err(error) => invalid!("this is not a record of JSON ({error} of the record)"),
    };
    let mut fields = Vec::new();
    add_fields("", object, &mut fields);
    Ok(fields)
}

fn add_fields(parent: &str, object: Map<String, Value>, fields: &mut Vec<Field>) {
    for (key, value) in object {
        let name = nested_name(parent, &key);
        match value {
            Value::Object(inner) => add_fields(&name, inner, fields),
            value => fields.push(Field { name, value }),
        }
    }
}

/// The record in an object's text, unless the object is empty.
pub(super) fn record(place: String, text: &str, columns: &Columns, clock: Clock) -> Option<Record> {
    let mut late_expectations = Vec::new();
    match cells_of(text, columns, &mut late_expectations) {
        Ok(cells) => {
            let mut record = columns.record(place, cells, clock)?;
            record.notes.operations.append(&mut late_expectations);
            Some(record)
        }
        Err(error) => Some(Record::unreadable(place, text.trim(), error)),
    }
}

/// A field that the first records lack has no column. It is dropped, unless an answer or a check hangs on it.
fn cells_of(text: &str, columns: &Columns, late_expectations: &mut Vec<Operation>) -> Result<Vec<String>> {
    let mut cells = vec![String::new(); columns.names.len()];
    for field in fields_of(text)? {
        let name = &field.name;
        match columns.names.iter().position(|known| known == name) {
            Some(column) if column == columns.position && field.value.is_array() => {
                invalid!("`{name}` is a list; {ONE_RECORD_EACH}")
            }
            Some(column) => cells[column] = field.cell(),
            None if field.value.is_null() => {}
            None if names_the_clock(name) || names_the_clock(last_part(name)) => {
                invalid!("the first records have no `{name}`; give it in every record")
            }
            None => {
                if let Some(code) = EXPECTATIONS.into_iter().find(|code| is_same_name(name, code)) {
                    late_expectations.push(Operation::new(code, &field.cell()));
                }
            }
        }
    }
    Ok(cells)
}
