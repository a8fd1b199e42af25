//! Numbers and tables for people to read.

use std::collections::BTreeSet;
use std::fmt;
use std::fmt::Display;

use console::{Alignment, measure_text_width, pad_str, style};
use halfmove::analysis::table::{Cells, Table};
use halfmove::chess::rules::Verdict;
use halfmove::engine::plan::{Estimate, Method};

use super::rows::Rows;

pub(crate) use halfmove::words::{bytes, capitalized, counted, grouped};

/// A length of time as one would guess it: `3 s`, `40 s`, `12 min`.
pub(crate) fn roughly(seconds: f64) -> String {
    match seconds {
        ..20.0 => format!("{} s", seconds.ceil()),
        ..100.0 => format!("{} s", (seconds / 5.0).round() * 5.0),
        ..6000.0 => format!("{} min", (seconds / 60.0).round()),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

/// `about 40 s, 900 MB of memory and 2.3 GB of disk`
pub(crate) fn cost_in_words(estimate: Estimate) -> String {
    let time = roughly(estimate.seconds());
    let memory = bytes(estimate.memory);
    match estimate.disk {
        0 => format!("about {time} and {memory} of memory"),
        disk => format!("about {time}, {memory} of memory and {} of disk", bytes(disk)),
    }
}

/// A percentage with enough digits that only none reads as 0 and only all as 100.
pub(crate) fn percent(share: f64) -> String {
    let gap = 100.0 * share.min(1.0 - share);
    let decimals = if gap <= 0.0 {
        0
    } else {
        (1.0 - gap.log10().floor()).clamp(1.0, 8.0) as usize
    };
    format!("{:.decimals$}%", 100.0 * share)
}

pub(crate) fn share(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

pub(crate) fn spelled(verdict: Verdict) -> String {
    verdict.name().replace('-', " ")
}

pub(crate) fn sources(methods: impl IntoIterator<Item = Method>) -> &'static str {
    let methods = BTreeSet::from_iter(methods);
    match (methods.contains(&Method::Syzygy), methods.contains(&Method::Solver)) {
        (true, true) => "Syzygy files and the solver",
        (false, true) => "the solver",
        (_, false) => "Syzygy files",
    }
}

/// Users' text, unable to move the cursor or break a row.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// Breaks prose at spaces to fit a terminal.
pub(crate) fn wrapped(text: &str) -> String {
    let Some((_, columns)) = console::Term::stdout().size_checked() else {
        return text.into();
    };
    let options = textwrap::Options::new(usize::from(columns).min(100));
    textwrap::fill(
        text,
        options
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation),
    )
}

/// The sentence that a summary leads with.
pub(crate) fn headline(text: &str) -> String {
    style(wrapped(&printable(text))).bold().to_string()
}

pub(crate) fn aside(text: &str) -> String {
    style(wrapped(&printable(text))).dim().to_string()
}

#[derive(Clone, Default)]
pub(crate) struct TextTable {
    pub columns: Vec<TextColumn>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Clone)]
pub(crate) struct TextColumn {
    pub name: String,
    pub holds_numbers: bool,
}

impl TextTable {
    /// A name that begins with `>` heads a column of numbers.
    pub fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> TextTable {
        let column = |name: &str| TextColumn {
            name: name.trim_start_matches('>').into(),
            holds_numbers: name.starts_with('>'),
        };
        TextTable {
            columns: names.into_iter().map(|name| column(name.as_ref())).collect(),
            rows: Vec::new(),
        }
    }

    pub fn with_rows<R: IntoIterator<Item = String>>(mut self, rows: impl IntoIterator<Item = R>) -> TextTable {
        self.rows.extend(
            rows.into_iter()
                .map(|row| row.into_iter().map(|cell| printable(&cell)).collect()),
        );
        self
    }

    pub fn of(table: &Table) -> TextTable {
        let columns = table.columns();
        let holds_numbers = |cells: &Cells| matches!(cells, Cells::Integer(_) | Cells::Decimal(_));
        let cell = |cells: &Cells, row: usize| match cells {
            Cells::Text(cells) => cells[row].as_ref().map(ToString::to_string),
            Cells::Integer(cells) => cells[row].map(|number| number.to_string()),
            Cells::Decimal(cells) => cells[row].map(|number| format!("{number:.6}")),
            Cells::Boolean(cells) => cells[row].map(|truth| truth.to_string()),
        };
        let row = |row| {
            columns
                .iter()
                .map(move |column| cell(&column.cells, row).unwrap_or_default())
        };
        let headings = TextTable {
            columns: columns
                .iter()
                .map(|column| TextColumn {
                    name: printable(&column.name),
                    holds_numbers: holds_numbers(&column.cells),
                })
                .collect(),
            rows: Vec::new(),
        };
        headings.with_rows((0..table.height()).map(row))
    }

    /// Drops the columns that hold nothing.
    pub fn compact(mut self) -> TextTable {
        for column in (0..self.columns.len()).rev() {
            if !self.rows.is_empty() && self.rows.iter().all(|row| row[column].is_empty()) {
                self.columns.remove(column);
                for row in &mut self.rows {
                    row.remove(column);
                }
            }
        }
        self
    }

    pub(super) fn markdown(&self, rows: Rows) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let mut text = String::new();
        if rows == Rows::First {
            let alignment = |column: &TextColumn| if column.holds_numbers { "--:" } else { "---" }.into();
            text += &line(self.columns.iter().map(|column| without_markup(&column.name)).collect());
            text += &line(self.columns.iter().map(alignment).collect());
        }
        for row in &self.rows {
            text += &line(row.iter().map(|cell| without_markup(cell)).collect());
        }
        text
    }

    /// One very long cell must not widen every row.
    fn width_of(&self, column: usize) -> usize {
        let cells = self
            .rows
            .iter()
            .map(|row| &row[column])
            .chain([&self.columns[column].name]);
        cells.map(|cell| measure_text_width(cell).min(100)).max().unwrap_or(0)
    }

    fn aligned<'a>(&self, cells: impl Iterator<Item = &'a String>, widths: &[usize]) -> String {
        let mut padded = Vec::new();
        for ((cell, column), &width) in cells.zip(&self.columns).zip(widths) {
            let alignment = if column.holds_numbers {
                Alignment::Right
            } else {
                Alignment::Left
            };
            padded.push(pad_str(cell, width, alignment, None));
        }
        padded.join("  ").trim_end().into()
    }
}

/// Text that Markdown shows as it is.
fn without_markup(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "|\\<[*`".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

impl Display for TextTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths: Vec<_> = (0..self.columns.len()).map(|column| self.width_of(column)).collect();
        let heading = self.aligned(self.columns.iter().map(|column| &column.name), &widths);
        if !heading.is_empty() {
            writeln!(f, "{}", style(heading).dim())?;
        }
        for row in self.rows.iter().filter(|row| row.iter().any(|cell| !cell.is_empty())) {
            writeln!(f, "{}", self.aligned(row.iter(), &widths))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_shares_do_not_round_away() {
        assert_eq!(
            [0.0, 0.000_074_4, 0.2635, 0.999_98, 1.0].map(percent),
            ["0%", "0.0074%", "26.4%", "99.9980%", "100%"]
        );
        assert_eq!([0, 999, 29_291_010].map(grouped), ["0", "999", "29,291,010"]);
    }
}
