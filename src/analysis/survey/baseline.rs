//! The counts of an earlier `outcomes.csv`, however a spreadsheet has saved it since.

use std::collections::BTreeMap;

use crate::analysis::positions::CellReader;
use crate::analysis::survey::{Counts, Survey, Tally};
use crate::chess::rules::Verdict;
use crate::error::{Error, Result};
use crate::system::input::Lines;
use crate::words::excerpt;

const MAX_LINE: usize = 1 << 20;

/// What a row counts, without what makes no difference: letter case, and a filter on the side to move.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub material: String,
    pub limit: String,
    pub turn: String,
    filter: String,
    exceptions: String,
    is_sample: bool,
}

impl Key {
    fn new(cells: [&str; 6]) -> Key {
        let plain = |cell: &str| {
            cell.to_lowercase()
                .split("; ")
                .filter(|part| !part.ends_with(" to move"))
                .collect::<String>()
        };
        let [material, limit, turn, filter, exceptions, sample] = cells.map(plain);
        // A spreadsheet saves truth in its own language.
        let is_sample = [
            "true",
            "1",
            "wahr",
            "vrai",
            "verdadero",
            "verdadeiro",
            "vero",
            "waar",
            "истина",
        ]
        .contains(&&*sample);
        Key {
            material: material.to_uppercase().replace('V', "v"),
            limit: limit.trim_end_matches(".0").into(),
            turn,
            filter,
            exceptions,
            is_sample,
        }
    }

    pub fn of(survey: &Survey, tally: &Tally) -> Key {
        let cells = [
            survey.material.to_string(),
            survey.limit().to_string(),
            tally.turn.to_string(),
            survey.filter.to_string(),
            survey.limits.exceptions(),
            survey.is_sample.to_string(),
        ];
        Key::new(cells.each_ref().map(String::as_str))
    }
}

pub struct Baseline {
    pub name: String,
    /// Each with its line.
    pub rows: BTreeMap<Key, (u64, Counts)>,
}

/// The reader and the names of the columns, if this line is the header.
fn header(line: &str) -> Option<(CellReader, Vec<String>)> {
    let line = line
        .to_lowercase()
        .replace("d win", "d_win")
        .replace("d loss", "d_loss");
    [b',', b';', b'\t']
        .map(CellReader::new)
        .into_iter()
        .find_map(|mut reader| {
            let names = reader
                .cells(&line)
                .filter(|names| names.iter().any(|name| name == "material"))?;
            Some((reader, names))
        })
}

fn counts<'a>(cell: impl Fn(&str) -> &'a str) -> Result<Counts, String> {
    let count = |column: &str| {
        let digits = cell(column)
            .strip_suffix(".0")
            .unwrap_or(cell(column))
            .replace([',', ' ', '\u{a0}', '\u{202f}'], "");
        let count = digits.parse::<u64>().ok().filter(|&count| count < u64::MAX / 8);
        count.ok_or_else(|| {
            format!(
                "the column `{column}` should hold a count, not `{}`",
                excerpt(cell(column))
            )
        })
    };
    let mut counts = Counts::default();
    for verdict in Verdict::ALL {
        counts[verdict] = count(&verdict.name().replace('-', "_"))?;
    }
    if count("positions")? == counts.total() {
        Ok(counts)
    } else {
        Err("the five verdicts do not add up to `positions`".into())
    }
}

impl Baseline {
    pub fn read(mut lines: Lines) -> Result<Baseline> {
        let mut columns = None;
        let mut rows = BTreeMap::new();
        while let Some(line) = lines.next_text(MAX_LINE)? {
            let fault = |what: String| Error::io(format!("{}:{}", lines.name, lines.number), what);
            let line = line.map_err(|error| fault(error.to_string()))?;
            let Some((reader, names)) = &mut columns else {
                columns = header(&line);
                continue;
            };
            let cells = reader.cells(&line).unwrap_or_else(|| vec![line.clone()]);
            if cells.iter().all(String::is_empty) {
                continue;
            }
            let cell = |name: &str| {
                names
                    .iter()
                    .position(|column| column == name)
                    .and_then(|at| cells.get(at))
                    .map_or("", String::as_str)
            };
            let key = Key::new(["material", "limit", "turn", "filter", "exceptions", "sample"].map(cell));
            let counts = counts(cell).map_err(fault)?;
            if let Some((line, _)) = rows
                .insert(key, (lines.number, counts))
                .filter(|&(_, earlier)| earlier != counts)
            {
                return Err(fault(format!("line {line} has other counts for the same positions")));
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
