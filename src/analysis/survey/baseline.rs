//! The counts of an earlier `outcomes.csv`, however a spreadsheet has saved it since.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Counts, Survey, Tally};
use crate::chess::rules::Verdict;
use crate::error::{Error, Result};
use crate::system::input::{CellReader, Lines};
use crate::words::excerpt;

const MAX_LINE: usize = 1 << 20;
/// A spreadsheet saves truth in its own language.
const TRUE: [&str; 9] = [
    "true",
    "1",
    "wahr",
    "vrai",
    "verdadero",
    "verdadeiro",
    "vero",
    "waar",
    "истина",
];

/// What a row counts, without what makes no difference: letter case, and a filter on the side to move.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub material: String,
    pub limit: String,
    pub turn: String,
    filter: String,
    exceptions: String,
    is_sample: bool,
}

fn plain_filter(filter: &str) -> String {
    let filter = filter.to_lowercase();
    filter.split("; ").filter(|part| !part.ends_with(" to move")).collect()
}

impl Key {
    pub fn of(survey: &Survey, tally: &Tally) -> Key {
        Key {
            material: survey.material.to_string(),
            limit: survey.limit().to_string(),
            turn: tally.turn.to_string(),
            filter: plain_filter(&survey.filter.to_string()),
            exceptions: survey.limits.exceptions().to_lowercase(),
            is_sample: survey.is_sample,
        }
    }
}

/// The counts of an earlier survey, for a [`Check`](super::Check) to compare with.
#[derive(Debug)]
pub struct Baseline {
    pub(super) name: String,
    pub(super) rows: BTreeMap<Key, Row>,
}

#[derive(Debug)]
pub(super) struct Row {
    pub line: u64,
    pub counts: Counts,
}

struct Header {
    delimiter: u8,
    names: Vec<String>,
}

/// One line's cells, by the names of their columns.
struct Cells(BTreeMap<String, String>);

fn split(line: &str, delimiter: u8) -> Vec<String> {
    CellReader::new(delimiter)
        .cells(line)
        .unwrap_or_else(|| vec![line.into()])
}

impl Header {
    /// `None` if this line is not the header.
    fn of(line: &str) -> Option<Header> {
        let line = line
            .to_lowercase()
            .replace("cursed win", "cursed_win")
            .replace("blessed loss", "blessed_loss");
        let mut readings = [b',', b';', b'\t'].into_iter().map(|delimiter| Header {
            delimiter,
            names: split(&line, delimiter),
        });
        readings.find(|header| header.names.iter().any(|name| name == "material"))
    }

    /// `None` for an empty row.
    fn cells(&self, line: &str) -> Option<Cells> {
        let cells = split(line, self.delimiter);
        let is_empty = cells.iter().all(String::is_empty);
        // Of two columns of one name, the first counts.
        (!is_empty).then(|| Cells(self.names.iter().cloned().zip(cells).rev().collect()))
    }
}

impl Cells {
    fn text(&self, column: &str) -> &str {
        self.0.get(column).map_or("", String::as_str)
    }

    fn key(&self) -> Key {
        Key {
            material: self.text("material").to_uppercase().replace('V', "v"),
            limit: self.text("limit").to_lowercase().trim_end_matches(".0").into(),
            turn: self.text("turn").to_lowercase(),
            filter: plain_filter(self.text("filter")),
            exceptions: self.text("exceptions").to_lowercase(),
            is_sample: TRUE.contains(&self.text("sample").to_lowercase().as_str()),
        }
    }

    fn count(&self, column: &str) -> Result<u64, String> {
        let text = self.text(column);
        let digits = text
            .strip_suffix(".0")
            .unwrap_or(text)
            .replace([',', ' ', '\u{a0}', '\u{202f}'], "");
        // Five of them must add up without overflow.
        match digits.parse::<u64>() {
            Ok(count) if count < u64::MAX / 8 => Ok(count),
            _ => Err(format!(
                "the column `{column}` should hold a count, not `{}`",
                excerpt(text)
            )),
        }
    }

    fn counts(&self) -> Result<Counts, String> {
        let mut counts = Counts::default();
        for verdict in Verdict::ALL {
            counts[verdict] = self.count(&verdict.name().replace('-', "_"))?;
        }
        if self.count("positions")? != counts.total() {
            return Err("the five verdicts do not add up to `positions`".into());
        }
        Ok(counts)
    }
}

impl Baseline {
    /// Reads the table `outcomes`, saved as CSV.
    pub fn open(path: &Path) -> Result<Baseline> {
        Baseline::read(Lines::open(path)?)
    }

    pub(crate) fn read(mut lines: Lines) -> Result<Baseline> {
        let mut header: Option<Header> = None;
        let mut rows = BTreeMap::<Key, Row>::new();
        while let Some(line) = lines.next_text(MAX_LINE)? {
            let fault = |what: String| Error::io(format!("{}:{}", lines.name, lines.number), what);
            let line = line.map_err(|error| fault(error.to_string()))?;
            let Some(header) = &header else {
                header = Header::of(&line);
                continue;
            };
            let Some(cells) = header.cells(&line) else { continue };
            let counts = cells.counts().map_err(fault)?;
            if let Some(earlier) = rows.insert(
                cells.key(),
                Row {
                    line: lines.number,
                    counts,
                },
            ) && earlier.counts != counts
            {
                return Err(fault(format!(
                    "line {} has other counts for the same positions",
                    earlier.line
                )));
            }
        }
        if rows.is_empty() {
            return Err(Error::io(
                lines.name,
                "no counts found; give the outcomes.csv of an earlier survey",
            ));
        }
        Ok(Baseline { name: lines.name, rows })
    }
}
