//! The shape of a spreadsheet: its delimiter, its header, and where each row ends.

use super::columns::{UNNAMED, is_same_name, names_the_position};
use crate::chess::fen::{counter, looks_like_position, starts_with_position};
use crate::system::input::CellReader;

/// Of two that fit a file equally well, the earlier is taken.
const DELIMITERS: [u8; 4] = [b'\t', b',', b';', b'|'];

/// One way to read a file as a spreadsheet.
pub(super) struct Sheet {
    pub reader: CellReader,
    /// The titles and the header.
    pub lines_before_data: usize,
    pub names: Vec<String>,
    /// The columns in which positions were seen.
    pub with_positions: Vec<usize>,
    fit: Fit,
}

/// How well a delimiter fits a file. The fields are compared in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    has_header: bool,
    header_is_as_wide_as_data: bool,
    width: usize,
}

/// A row among a file's first lines.
struct FirstRow<'a> {
    first_line: &'a str,
    /// How many lines of the file there are up to its end.
    end: usize,
    cells: Vec<String>,
}

impl FirstRow<'_> {
    fn is_data(&self) -> bool {
        !self.first_line.starts_with('#') && self.cells.iter().any(|cell| looks_like_position(cell))
    }

    fn columns_with_positions(&self) -> Vec<usize> {
        let columns = 0..self.cells.len();
        columns
            .filter(|&column| starts_with_position(&self.cells[column]))
            .collect()
    }

    fn filled_cells(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// Whether, with no header above it, this is one line of FEN or EPD in which the delimiter happens to stand.
    fn is_plain_line(&self, delimiter: u8) -> bool {
        let [first, others @ ..] = &self.cells[..] else {
            return true;
        };
        // What follows a FEN and a semicolon is EPD, and a comma inside EPD is text.
        let is_epd = delimiter == b';' || first.contains([';', '"']);
        // Nor do a FEN's own counters, set off by tabs, make columns.
        let are_its_counters =
            delimiter == b'\t' && first.split(' ').count() <= 4 && others.iter().all(|cell| counter(cell).is_ok());
        others.is_empty() || (starts_with_position(first) && (is_epd || are_its_counters))
    }
}

impl Sheet {
    /// The sheet that these first lines of a file begin, unless they are plain lines of FEN or EPD.
    pub fn recognize(lines: &[&str], chosen_column: Option<&str>) -> Option<Sheet> {
        let sheets = DELIMITERS
            .into_iter()
            .filter_map(|delimiter| Sheet::with(delimiter, lines, chosen_column));
        sheets.rev().max_by_key(|sheet| sheet.fit)
    }

    fn with(delimiter: u8, lines: &[&str], chosen_column: Option<&str>) -> Option<Sheet> {
        let mut reader = CellReader::new(delimiter);
        let rows = first_rows(&mut reader, lines);
        let data_start = rows.iter().position(FirstRow::is_data).unwrap_or(rows.len());
        let (above_data, data) = rows.split_at(data_start);

        let named_header = header_by_name(above_data, chosen_column);
        let sample = typical_row(data, named_header).or(named_header)?;
        let header = named_header.or_else(|| header_by_width(above_data, sample));
        if header.is_none() && sample.is_plain_line(delimiter) {
            return None;
        }

        let headings = header.map_or(&[][..], |header| &header.cells);
        let width = sample.cells.len();
        Some(Sheet {
            reader,
            lines_before_data: header.map_or(0, |header| header.end),
            names: names(headings, width),
            with_positions: sample.columns_with_positions(),
            fit: Fit {
                has_header: header.is_some(),
                header_is_as_wide_as_data: headings.len() == width,
                width,
            },
        })
    }
}

fn first_rows<'a>(reader: &mut CellReader, lines: &[&'a str]) -> Vec<FirstRow<'a>> {
    let mut rows = Vec::new();
    let mut start = 0;
    while start < lines.len() {
        let row = row_of_lines(reader, &lines[start..]).unwrap_or(RowOfLines {
            cells: Vec::new(),
            lines: 1,
        });
        rows.push(FirstRow {
            first_line: lines[start],
            end: start + row.lines,
            cells: row.cells,
        });
        start += row.lines;
    }
    rows
}

/// The last row that names the column of positions.
fn header_by_name<'a>(rows: &'a [FirstRow<'a>], chosen_column: Option<&str>) -> Option<&'a FirstRow<'a>> {
    let names_it = |cell: &String| match chosen_column {
        Some(chosen) => is_same_name(cell, chosen),
        None => names_the_position(cell),
    };
    rows.iter().rfind(|row| row.cells.iter().any(names_it))
}

/// The fullest row that is as wide as the data.
fn header_by_width<'a>(rows: &'a [FirstRow<'a>], sample: &FirstRow) -> Option<&'a FirstRow<'a>> {
    let could_be_header = |row: &&FirstRow| {
        row.cells.len() == sample.cells.len() && row.filled_cells() > 1 && !row.first_line.starts_with("# ")
    };
    rows.iter()
        .rev()
        .filter(could_be_header)
        .max_by_key(|row| row.filled_cells())
}

/// The first row with a position, and if possible as wide as the header.
fn typical_row<'a>(data: &'a [FirstRow<'a>], header: Option<&FirstRow>) -> Option<&'a FirstRow<'a>> {
    let is_sound = |row: &&FirstRow| row.is_data() && !row.columns_with_positions().is_empty();
    let fits_header = |row: &&FirstRow| header.is_some_and(|header| header.cells.len() == row.cells.len());
    let fitting = data.iter().filter(fits_header).find(is_sound);
    fitting.or_else(|| data.iter().find(is_sound))
}

/// A name for every column of the header, and of data that is `width` wide.
fn names(headings: &[String], width: usize) -> Vec<String> {
    let name = |column: usize| match headings.get(column) {
        Some(heading) if !heading.is_empty() => heading.clone(),
        _ => format!("{UNNAMED}{}", column + 1),
    };
    (0..width.max(headings.len())).map(name).collect()
}

/// A row, which takes several lines if a quoted cell does.
pub(super) struct RowOfLines {
    pub cells: Vec<String>,
    pub lines: usize,
}

/// The row that begins at the first of these lines. `None` if it has a quote that is not closed.
pub(super) fn row_of_lines(reader: &mut CellReader, lines: &[&str]) -> Option<RowOfLines> {
    let mut text = String::new();
    let mut has_position = false;
    for (index, line) in lines.iter().enumerate() {
        // The tag of a game that is quoted in a cell is no row's own position.
        let line_has_position = looks_like_position(line) && !line.contains(r#"[FEN """#);
        if index > 0 {
            // A quote that is never closed must not swallow the rows after it.
            let leaves_quote_open = line.matches('"').count().is_multiple_of(2);
            if line_has_position && (has_position || leaves_quote_open) {
                return None;
            }
            text.push('\n');
        }
        text.push_str(line);
        has_position |= line_has_position;

        if let Some(cells) = reader.cells(&text) {
            return Some(RowOfLines {
                cells,
                lines: index + 1,
            });
        }
    }
    None
}
