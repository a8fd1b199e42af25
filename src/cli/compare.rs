//! `survey --check` and `--baseline`: sets a survey's counts against others.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use super::{progress::note, run::Run};
use crate::{
    Counts, Error, Result, Survey, Tally, Verdict,
    input::{Line, Lines, decode, excerpt},
    positions::Splitter,
    published::Published,
    report::{counted, grouped},
};

fn compare(
    run: &mut Run,
    surveys: &[Survey],
    other: &str,
    mut expected: impl FnMut(&Survey, &Tally) -> Result<Counts, &'static str>,
) -> Option<String> {
    let (mut rows, mut agree) = (0, true);
    for (survey, tally) in surveys.iter().flat_map(|survey| survey.sides.iter().map(move |tally| (survey, tally))) {
        let differences = |expected: Counts| {
            let differing = Verdict::ALL.into_iter().filter(|&verdict| expected[verdict] != tally.counts[verdict]);
            differing
                .map(|verdict| {
                    format!(
                        "{verdict} is {}, but {} in {other}",
                        grouped(tally.counts[verdict]),
                        grouped(expected[verdict])
                    )
                })
                .collect()
        };
        for difference in expected(survey, tally)
            .map_or_else(|why| vec![format!("cannot be compared with {other}: {why}")], differences)
        {
            run.failed_check(format_args!(
                "{}, {} to move, limit {}: {difference}",
                survey.material,
                tally.turn,
                survey.limit()
            ));
            agree = false;
        }
        rows += 1;
    }
    agree.then(|| format!("Checked {} against {other}: all equal.", counted(rows, "row")))
}

pub(super) fn compare_published(run: &mut Run, surveys: &[Survey]) {
    let agreed = compare(run, surveys, "the published counts", |survey, tally| match () {
        () if survey.is_sample => Err("this is a sample"),
        () if !survey.filter.keeps_every_placement() => Err("they have no filter"),
        () if !survey.limits.are_fifty_from(survey.material) => Err("they are for a limit of 50"),
        () => Published::of(survey.material)
            .map(|published| Counts::from_fn(|verdict| published.counts[tally.turn][-verdict as usize]))
            .ok_or("they end at six men"),
    });
    agreed.into_iter().for_each(note);
}

/// The rows of an earlier `outcomes.csv`, with their lines, by what they count.
pub(super) struct Baseline {
    name: String,
    rows: BTreeMap<[String; 6], (u64, Counts)>,
}

const KEYS: [&str; 6] = ["material", "limit", "turn", "filter", "exceptions", "sample"];

/// Leaves out what makes no difference to a row: letter case, and a filter on the side to move.
fn key_part(cell: &str) -> String {
    let text = cell.to_lowercase();
    text.split("; ").filter(|part| !part.ends_with(" to move") && *part != "false").collect()
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Baseline> {
        let mut lines = Lines::open(path)?;
        let (mut header, mut rows, mut bytes) = (None, BTreeMap::new(), Vec::new());
        while lines.append_to(&mut bytes, 1 << 20)? != Line::End {
            let line = decode(&std::mem::take(&mut bytes)).into_owned();
            let Some((splitter, names)) = &mut header else {
                let candidates = [b',', b';', b'\t'].map(Splitter::new).into_iter().filter_map(|mut splitter| {
                    Some((
                        splitter.cells(&line.to_lowercase().replace("d win", "d_win").replace("d loss", "d_loss"))?,
                        splitter,
                    ))
                });
                header = candidates
                    .into_iter()
                    .find(|(names, _)| names.iter().any(|name| name == "material"))
                    .map(|(names, splitter)| (splitter, names));
                continue;
            };
            let cells = splitter.cells(&line).unwrap_or_else(|| vec![line.clone()]);
            if cells.iter().all(String::is_empty) {
                continue;
            }
            let cell = |name: &str| {
                names.iter().position(|column| column == name).and_then(|at| cells.get(at)).map_or("", String::as_str)
            };
            let fault = |what: String| Error::io(format!("{}:{}", lines.name, lines.number), what);
            let count = |column: &str| {
                let digits = cell(column)
                    .strip_suffix(".0")
                    .unwrap_or(cell(column))
                    .replace([',', ' ', '\u{a0}', '\u{202f}'], "");
                digits.parse::<u64>().map_err(|_| {
                    fault(format!("the column `{column}` should hold a count, not `{}`", excerpt(cell(column))))
                })
            };
            let mut counts = Counts::default();
            for verdict in Verdict::ALL {
                counts[verdict] = count(&verdict.name().replace('-', "_"))?;
            }
            if count("positions")? != counts.total() {
                return Err(fault("the five verdicts do not add up to `positions`".into()));
            }
            let earlier = rows.insert(KEYS.map(|key| key_part(cell(key))), (lines.number, counts));
            if let Some((line, _)) = earlier.filter(|&(_, earlier)| earlier != counts) {
                return Err(fault(format!("line {line} has other counts for the same positions")));
            }
        }
        if rows.is_empty() {
            return Err(Error::io(path, "no counts found; give the outcomes.csv of an earlier survey"));
        }
        Ok(Baseline { name: lines.name, rows })
    }

    pub fn compare(&self, run: &mut Run, surveys: &[Survey]) {
        let mut met = BTreeSet::new();
        let agreed = compare(run, surveys, &self.name, |survey, tally| {
            let sample = if survey.is_sample { "true" } else { "" }.into();
            let key = [
                survey.material.to_string(),
                survey.limit().to_string(),
                tally.turn.to_string(),
                survey.filter.to_string(),
                survey.limits.exceptions(),
                sample,
            ];
            let (line, counts) = self.rows.get(&key.map(|part| key_part(&part))).ok_or("it has no such row")?;
            met.insert(line);
            Ok(*counts)
        });
        // The other side to move is left out only where `--turn` asks for that.
        let is_asked = |turn: &str| surveys[0].filter.turn.is_none_or(|only| only.to_string() == turn);
        let mut lacking: Vec<_> =
            self.rows.iter().filter(|([_, _, turn, ..], (line, _))| !met.contains(line) && is_asked(turn)).collect();
        lacking.sort_by_key(|(_, (line, _))| *line);
        for ([material, limit, turn, ..], (line, _)) in &lacking {
            let material = material.to_uppercase().replace('V', "v");
            run.failed_check(format_args!(
                "{}:{line}: this run has no row for {material}, {turn} to move, limit {limit}",
                self.name
            ));
        }
        agreed.into_iter().filter(|_| lacking.is_empty()).for_each(note);
    }
}
