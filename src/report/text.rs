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
    format!(
        "about {time}, {} of memory and {} of disk",
        bytes(estimate.memory),
        bytes(estimate.disk)
    )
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
    /// Each name, and whether the column holds numbers.
    pub columns: Vec<(String, bool)>,
    pub rows: Vec<Vec<String>>,
}

impl TextTable {
    /// A name that begins with `>` heads a column of numbers.
    pub fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> TextTable {
        let column = |name: &str| (name.trim_start_matches('>').into(), name.starts_with('>'));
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
                .map(|column| (printable(&column.name), holds_numbers(&column.cells)))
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
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    pub(super) fn markdown(&self, rows: Rows) -> String {
        let escape = |cell: &String| {
            cell.chars()
                .flat_map(|c| ["|\\<[*`".contains(c).then_some('\\'), Some(c)])
                .flatten()
                .collect::<String>()
        };
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let mut out = String::new();
        if rows == Rows::First {
            out += &line(self.columns.iter().map(|(name, _)| escape(name)).collect());
            out += &line(
                self.columns
                    .iter()
                    .map(|&(_, numbers)| if numbers { "--:" } else { "---" }.into())
                    .collect(),
            );
        }
        out.extend(self.rows.iter().map(|row| line(row.iter().map(escape).collect())));
        out
    }
}

impl Display for TextTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.columns.iter().map(|(name, _)| name.clone()).collect();
        let lines = || [&names].into_iter().chain(&self.rows);
        // One very long cell must not widen every row.
        let widths: Vec<_> = (0..names.len())
            .map(|column| {
                lines()
                    .map(|row| measure_text_width(&row[column]).min(100))
                    .max()
                    .unwrap_or(0)
            })
            .collect();
        for (number, row) in lines()
            .enumerate()
            .filter(|(_, row)| row.iter().any(|cell| !cell.is_empty()))
        {
            let cells = row.iter().zip(&widths).zip(&self.columns);
            let cells: Vec<_> = cells
                .map(|((cell, &width), &(_, numbers))| {
                    pad_str(
                        cell,
                        width,
                        if numbers { Alignment::Right } else { Alignment::Left },
                        None,
                    )
                })
                .collect();
            let line = cells.join("  ");
            if number == 0 {
                writeln!(f, "{}", style(line.trim_end()).dim())?
            } else {
                writeln!(f, "{}", line.trim_end())?
            }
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
