//! `halfmove probe`

use std::collections::{BTreeMap, BTreeSet};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::{io, iter};

use halfmove::analysis::positions::{BatchStats, Batches, Input, Reading, Record};
use halfmove::chess::fen::with_clock;
use halfmove::chess::material::Material;
use halfmove::error::{Error, Result};
use halfmove::judge::{Judge, Precision, RankedMove, whereabouts};
use halfmove::teach::named::Named;
use rayon::prelude::*;
use shakmaty::{Move, Position};

use super::inputs;
use super::inputs::{is_position, rejoined};
use super::progress::{bar, note};
use super::rows::answer;
use super::run::{Results, Run};
use crate::cli::invalid;
use crate::report::probe::{Answered, Columns};
use crate::report::{Output, counted, probe};

const BATCH: usize = 1 << 15;
/// Each position makes some twenty rows of the table `moves`.
const BATCH_OF_MOVES: usize = BATCH / 4;
/// A folder gets the table `moves` unasked for at most so many positions, since it takes twenty times the work.
const MOST_WITH_MOVES: usize = 10_000;

/// Give the verdict of positions, exact at any clock
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove probe \"3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 72 120\"
  halfmove probe \"8/3B4/8/1R6/5r2/8/3K4/5k2 w\" --needs
  halfmove probe \"8/8/8/8/8/2k5/8/KBN5 w\" --line > line.pgn
  halfmove probe positions.csv --exact --format csv
  halfmove probe positions.csv --print moves --format csv
  halfmove probe suite.epd --check")]
pub(super) struct Args {
    /// FENs, URLs, named positions, files (FEN lines, EPD, CSV, TSV, JSON Lines, Parquet), folders of them, or - for standard input
    #[arg(value_name = "FEN|NAME|FILE")]
    inputs: Vec<String>,
    /// Use this clock, in plies, for every position
    #[arg(long, value_name = "N")]
    clock: Option<u32>,
    /// Add the true distance, even where the table rounds it
    #[arg(long)]
    exact: bool,
    /// Give best play to the end, as PGN
    #[arg(long)]
    line: bool,
    /// Add the least move limit under which each position is won
    #[arg(long)]
    needs: bool,
    /// Exit 1 unless the answers agree with the columns or opcodes `verdict`, `wdl`, `dtz`, `bm` and `am`
    #[arg(long)]
    check: bool,
    /// The column that holds the positions, where a spreadsheet has several
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
}

/// For each row; none where the position has no verdict.
fn every_move(judge: &Judge, rows: &[Answered], run: &mut Run) -> Vec<Vec<(Move, Option<RankedMove>)>> {
    let moves = judge.each_by(
        rows,
        |row| row.record.position.as_ref().ok().map(whereabouts),
        |prober, row| {
            row.record
                .position
                .as_ref()
                .ok()
                .filter(|_| row.answer.is_ok())
                .map_or(Ok(Vec::new()), |position| prober.every_move(position))
        },
    );
    let known = |(row, moves): (&Answered, Result<_>)| {
        moves
            .map_err(|error| run.fault(format_args!("{}: {error}", row.record.place)))
            .unwrap_or_default()
    };
    rows.iter().zip(moves).map(known).collect()
}

impl Args {
    fn rows(&self, judge: &Judge, mut records: Vec<Record>, wants_epd: bool, run: &mut Run) -> Vec<Answered> {
        if let Some(clock) = self.clock {
            records
                .par_iter_mut()
                .flat_map(|record| record.position.as_mut().ok())
                .for_each(|position| *position = with_clock(position, clock));
        }
        let exact = self.exact || (self.check && records.iter().any(|record| record.notes.get("dtz").is_some()));
        let precision = if exact { Precision::Plies } else { Precision::Verdict };
        let mut rows = answer(judge, records, precision, |record| {
            wants_epd || (self.check && record.expects_moves())
        });
        let mut legal: Vec<_> = rows
            .iter_mut()
            .filter(|_| self.needs || self.line)
            .filter_map(|row| Some((row.record.position.clone().ok()?, row)))
            .collect();
        let positions: Vec<_> = legal.iter().map(|(position, _)| position.clone()).collect();
        let mut failed = |row: &Answered, error: Error| {
            if row.answer.is_ok() {
                run.fault(format_args!("{}: {error}", row.record.place));
            }
        };
        if self.needs {
            legal
                .iter_mut()
                .zip(judge.needs(&positions))
                .for_each(|((_, row), needs)| {
                    row.needs = needs.map_err(|error| failed(row, error)).unwrap_or_default()
                });
        }
        if self.line {
            let lines = judge.each(&positions, |prober, position| prober.line(position));
            legal
                .iter_mut()
                .zip(lines)
                .for_each(|((_, row), line)| row.line = line.map_err(|error| failed(row, error)).ok());
        }
        rows
    }

    fn show(&self, out: &mut Output, judge: &Judge, rows: &[Answered], columns: &Columns, alone: bool) -> Result<()> {
        probe::write_rows(out, rows, columns)?;
        if self.line {
            let pgn: String = rows
                .iter()
                .filter_map(|row| Some(probe::line_pgn(row.line.as_ref()?, row.record.notes.id.as_deref())))
                .collect();
            out.file("lines.pgn", &pgn)?;
            return if out.summarizes() {
                out.print(pgn.as_bytes())
            } else {
                Ok(())
            };
        }
        match rows.first().map(|row| (row, &row.record.position)) {
            _ if !out.summarizes() => Ok(()),
            Some((row, Ok(position))) if alone && row.fault().is_none() => {
                let precision = if self.exact {
                    Precision::Plies
                } else {
                    Precision::Verdict
                };
                out.say(probe::view(
                    row,
                    position,
                    &judge
                        .one(|prober| prober.moves(position, precision))
                        .unwrap_or_default(),
                ))
            }
            Some(_) if !alone => out.say(probe::listing(rows, columns)),
            _ => Ok(()),
        }
    }

    /// Reads the files ahead for their endgames. A pipe cannot be read twice, and faults are left to the run itself.
    fn foresight(&self, files: Vec<PathBuf>) -> impl FnOnce() -> BTreeSet<Material> + use<> {
        let column = self.column.clone();
        let overrides_clocks = self.clock.is_some();
        move || {
            let files = files
                .iter()
                .filter(|path| path.is_file())
                .map(|path| Input::File(path.display().to_string()));
            let mut inputs = Batches::new(
                files.collect(),
                Reading {
                    column: column.as_deref(),
                    overrides_clocks,
                },
                &mut drop,
            );
            let batches =
                iter::repeat_with(|| inputs.next_batch(BATCH, &mut drop)).take_while(|records| !records.is_empty());
            let positions = batches
                .flatten()
                .flat_map(|record| record.position)
                .filter(|position| !position.castles().any());
            let mut endgames = BTreeSet::new();
            endgames.extend(positions.map(|position| Material::of(position.board()).normalized()));
            endgames
        }
    }

    pub fn run(self, run: &mut Run) -> Result<()> {
        let mut arguments = rejoined(&self.inputs);
        if arguments.is_empty() && io::stdin().is_terminal() {
            invalid!("give a FEN, a file of positions, or - for standard input");
        }
        arguments.extend(arguments.is_empty().then(|| "-".into()));
        let judge = Judge::new(run.source()?);
        let limits = judge.source().limits().clone();
        let mut given = Vec::new();
        let mut files = Vec::new();
        for argument in arguments {
            if is_position(&argument) {
                given.push(Input::Typed(argument));
            } else if let Some(named) = Named::find(&argument).filter(|_| !Path::new(&argument).is_file()) {
                given.push(Input::Typed(format!("{} - - id \"{}\";", named.fen, named.name)));
            } else {
                let found = inputs::files(run, argument.as_ref(), inputs::POSITIONS);
                given.extend(found.iter().map(|path| Input::File(path.display().to_string())));
                files.extend(found);
            }
        }
        let written = &["report.html", "positions.epd", "lines.pgn"][..2 + usize::from(self.line)];
        let results = Results {
            command: "probe",
            tables: &["positions", "moves", "endgames"],
            plots: &["boundary"],
            files: written,
        };
        let mut out = run.output(results, &files)?;
        out.checking(self.check);
        let reading = Reading {
            column: self.column.as_deref(),
            overrides_clocks: self.clock.is_some(),
        };
        judge.expect(self.foresight(files));
        let mut inputs = Batches::new(given, reading, &mut |error| run.fault(error));
        let columns = Columns {
            plies: self.exact,
            needs: self.needs,
            line: self.line,
            zugzwang: false,
            carried: inputs.carried.clone(),
        };
        let size = if self.needs { usize::MAX } else { BATCH };

        let mut stats = BatchStats::default();
        let mut missing = BTreeSet::new();
        let progress = bar(None, "{human_pos} positions {elapsed}");
        let mut total = 0;
        let mut compared = 0;
        let mut mismatches = 0;
        let mut unsolved = BTreeMap::new();
        let mut has_expectations = BTreeMap::new();
        while let Some(records) =
            Some(inputs.next_batch(size, &mut |error| run.fault(error))).filter(|records| !records.is_empty())
        {
            let rows = self.rows(&judge, records, out.wants_epd(), run);
            if let Some(error) = rows.iter().find_map(|row| {
                row.answer
                    .as_ref()
                    .err()
                    .filter(|error| matches!(error, Error::Memory { .. }))
            }) {
                return Err(error.clone());
            }
            if out.prints("moves") || (out.has_folder() && total as usize + rows.len() <= MOST_WITH_MOVES) {
                for rows in rows.chunks(BATCH_OF_MOVES) {
                    let moves = every_move(&judge, rows, run);
                    progress.suspend(|| probe::write_moves(&mut out, rows, &moves))?;
                }
            } else if out.has_folder() && total == 0 {
                note(format_args!(
                    "The table `moves` is left out for more than {}; add --print moves to have it.",
                    counted(MOST_WITH_MOVES as u64, "position")
                ));
            }
            total += rows.len() as u64;
            progress.suspend(|| self.show(&mut out, &judge, &rows, &columns, total == 1))?;
            for row in &rows {
                match (&row.record.position, &row.answer) {
                    (Ok(position), Ok(answer)) => stats.add(position, &answer.judgement),
                    (Ok(position), Err(error)) if error.is_unknown() => {
                        stats.unknown += 1;
                        if let Error::NotSolved { endgame, .. } = error {
                            *unsolved.entry(*endgame).or_default() += 1;
                        }
                        missing.extend(
                            matches!(error, Error::MissingTables(_))
                                .then(|| Material::of(position.board()).normalized()),
                        );
                    }
                    (_, Err(error @ Error::BadTable { .. })) => run.fatal(error),
                    _ => run.fault(row.fault().unwrap_or_default()),
                }
                if let Some((file, _)) = row.record.place.rsplit_once(':').filter(|_| self.check) {
                    *has_expectations.entry(file.to_owned()).or_insert(false) |= row.record.expects_something();
                }
                if self.check && row.record.expects_something() {
                    compared += 1;
                    for mismatch in row.record.mismatches(row.judgement(), row.keeping.as_deref()) {
                        run.failed_check(format_args!("{}: {}: {mismatch}", row.record.place, row.fen()));
                        mismatches += 1;
                    }
                }
            }
            if total >= BATCH as u64 {
                progress.set_position(total);
            }
        }
        drop(progress);
        if total == 0 {
            return Ok(());
        }
        let has_no_result = stats.total().total() == 0;
        if has_no_result && out.has_folder() {
            run.fault("no position has a verdict, so no file is written");
            out.discard();
        }
        probe::statistics(&mut out, &stats, &limits, total > 1 && !self.line)?;
        out.page(|| probe::statistics_page("Positions against the clock", &stats, &limits))?;
        if !missing.is_empty() && (has_no_result || self.check) {
            run.advise(missing);
        }
        run.advise_building(judge.source(), &unsolved, "position");
        let nothing = "nothing to check: it has no column or opcode `verdict`, `wdl`, `dtz`, `bm` or `am`";
        has_expectations.retain(|_, has| !*has);
        has_expectations
            .keys()
            .for_each(|file| run.fault(format_args!("{file}: {nothing}")));
        if self.check && compared == 0 && has_expectations.is_empty() {
            run.fault(format_args!("the input: {nothing}"));
        } else if compared > 0 {
            let outcome = if mismatches == 0 {
                "all as expected".into()
            } else {
                counted(mismatches, "mismatch")
            };
            let rest =
                (compared < total).then(|| format!(" {} had nothing to compare.", counted(total - compared, "other")));
            note(format_args!(
                "Checked {}: {outcome}.{}",
                counted(compared, "position"),
                rest.unwrap_or_default()
            ));
        }
        run.finish(out)
    }
}
