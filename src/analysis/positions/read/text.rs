//! The rows of plain text: lines of FEN or EPD, or a spreadsheet.

use std::collections::VecDeque;

use super::columns::Columns;
use super::sheet::{Sheet, row_of_lines};
use super::{Content, LOOKAHEAD, MOST_BYTES, Row, Rows};
use crate::error::{Error, Result};
use crate::system::input::{CellReader, Lines};

pub(super) fn is_blank_or_comment(line: &str) -> bool {
    let text = line.trim_matches(|c: char| c.is_whitespace() || c == ',');
    text.is_empty() || text.starts_with(['#', ';', '%']) || text.starts_with("//")
}

pub(super) struct TextRows {
    lines: Lines,
    /// Read, but not yet used.
    ahead: VecDeque<Line>,
    has_ended: bool,
    /// `None` for plain lines.
    sheet: Option<Spreadsheet>,
}

struct Line {
    number: u64,
    text: Result<String>,
}

struct Spreadsheet {
    reader: CellReader,
    columns: Columns,
}

impl TextRows {
    pub fn new(lines: Lines) -> TextRows {
        TextRows {
            lines,
            ahead: VecDeque::new(),
            has_ended: false,
            sheet: None,
        }
    }

    /// If this is a spreadsheet, passes over its titles and header, and says what its columns are.
    pub fn read_header(&mut self, chosen_column: Option<&str>) -> Result<Option<Columns>> {
        self.look_ahead(LOOKAHEAD);
        let lines = self.ahead.iter().map(|line| line.text.as_deref().unwrap_or_default());
        let Some(sheet) = Sheet::recognize(&lines.collect::<Vec<_>>(), chosen_column) else {
            return Ok(None);
        };

        let columns = Columns::new(sheet.names, &sheet.with_positions, chosen_column)?;
        self.ahead.drain(..sheet.lines_before_data);
        self.sheet = Some(Spreadsheet {
            reader: sheet.reader,
            columns: columns.clone(),
        });
        Ok(Some(columns))
    }

    fn look_ahead(&mut self, lines: usize) {
        while self.ahead.len() < lines && !self.has_ended {
            match self.lines.next_text(MOST_BYTES) {
                Ok(Some(text)) => self.add(text),
                Ok(None) => self.has_ended = true,
                Err(error) => {
                    self.add(Err(error));
                    self.has_ended = true;
                }
            }
        }
    }

    fn add(&mut self, text: Result<String>) {
        let number = self.lines.number;
        self.ahead.push_back(Line { number, text });
    }

    /// What the row that begins with this line holds. `None` for a comment or the like.
    fn content(&mut self, first_line: String) -> Option<Content> {
        let Some(sheet) = &mut self.sheet else {
            return (!is_blank_or_comment(&first_line)).then_some(Content::Line(first_line));
        };

        let cells = sheet.reader.cells(&first_line);
        match cells.or_else(|| self.cells_of_several_lines(&first_line)) {
            Some(cells) if self.sheet.as_ref()?.columns.is_no_data(&cells) => None,
            Some(cells) => Some(Content::Cells(cells)),
            None => Some(Content::Unreadable(Error::Invalid("a quote is not closed".into()))),
        }
    }

    /// Reads on to the end of a quoted cell.
    fn cells_of_several_lines(&mut self, first_line: &str) -> Option<Vec<String>> {
        self.look_ahead(LOOKAHEAD - 1);
        let mut lines = vec![first_line];
        lines.extend(self.ahead.iter().map_while(|line| line.text.as_deref().ok()));

        let row = row_of_lines(&mut self.sheet.as_mut()?.reader, &lines)?;
        self.ahead.drain(..row.lines - 1);
        Some(row.cells)
    }
}

impl Rows for TextRows {
    fn next_row(&mut self) -> Option<Row> {
        loop {
            self.look_ahead(1);
            let Line { number, text } = self.ahead.pop_front()?;
            let content = match text {
                Ok(text) => self.content(text),
                Err(error) => Some(Content::Unreadable(error)),
            };
            if let Some(content) = content {
                return Some(Row { number, content });
            }
        }
    }
}
