//! `halfmove probe`

use std::io;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use halfmove::analysis::positions::{Answered, Batch, Check, Input, Probe, ProbeOptions, Summary};
use halfmove::engine::plan::Source;
use halfmove::error::{Error, Result};
use halfmove::teach::named::Named;
use indicatif::ProgressBar;

use super::advice::explained;
use super::inputs::{POSITIONS, files, is_position, rejoined};
use super::progress::{bar, note};
use super::run::{Results, Run};
use crate::cli::invalid;
use crate::report::probe as report;
use crate::report::{Output, counted};

/// The table `moves` is made for so many positions at a time, since each makes some twenty rows.
const MOVES_AT_ONCE: usize = 1 << 13;
/// A folder gets the table `moves` unasked for at most so many positions, since it takes twenty times the work.
const MOST_WITH_MOVES: u64 = 10_000;
/// Fewer positions are answered too soon to show progress.
const LEAST_WITH_PROGRESS: u64 = 1 << 15;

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
    /// FENs, URLs, named positions, files (FEN lines, EPD, CSV, TSV, JSON, Parquet), folders of them, or - for standard input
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

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        let source = run.source()?;
        let inputs = self.inputs(run)?;
        let mut out = self.output(run, &inputs)?;
        let mut probe = Probe::new(source.clone(), inputs, self.options(&out));

        let progress = bar(None, "{human_pos} positions {elapsed}");
        while let Some(batch) = probe.next_batch()? {
            if !batch.rows.is_empty() {
                write_moves(run, &mut out, &probe, &batch.rows, &progress)?;
                progress.suspend(|| self.show(&mut out, &probe, &batch))?;
            }
            report_faults(run, &batch);

            let rows = probe.summary().rows();
            if rows >= LEAST_WITH_PROGRESS {
                progress.set_position(rows);
            }
        }
        progress.finish_and_clear();

        let summary = probe.summary();
        if summary.rows() == 0 {
            return Ok(());
        }
        self.sum_up(run, &mut out, summary)?;
        self.advise(run, &source, summary);
        if let Some(check) = probe.check() {
            report_check(run, check, summary.rows());
        }
        run.finish(out)
    }

    fn inputs(&self, run: &mut Run) -> Result<Vec<Input>> {
        if self.inputs.is_empty() {
            if io::stdin().is_terminal() {
                invalid!("give a FEN, a file of positions, or - for standard input");
            }
            return Ok(vec![Input::File("-".into())]);
        }

        let mut inputs = Vec::new();
        for argument in rejoined(&self.inputs) {
            let path = Path::new(&argument);
            if is_position(&argument) {
                inputs.push(Input::Typed(argument));
            } else if let Some(named) = Named::find(&argument)
                && !path.is_file()
            {
                inputs.push(Input::Typed(format!("{} - - id \"{}\";", named.fen, named.name)));
            } else {
                for file in files(run, path, POSITIONS) {
                    inputs.push(Input::File(file.display().to_string()));
                }
            }
        }
        Ok(inputs)
    }

    fn output(&self, run: &Run, inputs: &[Input]) -> Result<Output> {
        let mut written = vec!["report.html", "positions.epd"];
        if self.line {
            written.push("lines.pgn");
        }
        let results = Results {
            command: "probe",
            tables: &["positions", "moves", "endgames"],
            plots: &["boundary"],
            files: &written,
        };

        let mut read = Vec::new();
        for input in inputs {
            if let Input::File(path) = input {
                read.push(PathBuf::from(path));
            }
        }
        let mut out = run.output(results, &read)?;
        out.checking(self.check);
        Ok(out)
    }

    fn options(&self, out: &Output) -> ProbeOptions {
        let mut options = ProbeOptions::default();
        options.column = self.column.clone();
        options.clock = self.clock;
        options.exact = self.exact;
        options.line = self.line;
        options.needs = self.needs;
        options.check = self.check;
        options.keeping_moves = out.wants_epd();
        options
    }

    fn show(&self, out: &mut Output, probe: &Probe, batch: &Batch) -> Result<()> {
        report::write_rows(out, batch)?;
        if self.line {
            return report::write_lines(out, &batch.rows);
        }
        if !out.summarizes() {
            return Ok(());
        }
        if probe.summary().rows() > 1 {
            return out.say(report::listing(batch));
        }

        let row = &batch.rows[0];
        if let Some(position) = row.position()
            && row.fault().is_none()
        {
            // A move may lead out of the tables. The verdict is then shown without the moves.
            let moves = probe.ranked_moves(position).unwrap_or_default();
            out.say(report::explanation(row, position, &moves, &batch.columns))?;
        }
        Ok(())
    }

    fn sum_up(&self, run: &mut Run, out: &mut Output, summary: &Summary) -> Result<()> {
        if summary.answered.count == 0 && out.has_folder() {
            run.fault("no position has a verdict, so no file is written");
            out.discard();
        }
        out.table("endgames", || summary.endgames_table())?;
        if summary.rows() > 1 && !self.line {
            out.say(report::summary_text(summary))?;
        }
        out.page(|| report::page("Positions against the clock", summary))
    }

    /// Says how to get the verdicts that are lacking.
    fn advise(&self, run: &Run, source: &Source, summary: &Summary) {
        let tables_matter = summary.answered.count == 0 || self.check;
        if tables_matter && !summary.lacking_tables.is_empty() {
            run.advise(summary.lacking_tables.clone());
        }
        run.advise_building(source, &summary.unsolved, "position");
    }
}

/// Adds the moves of the latest rows to their table, if it is wanted.
fn write_moves(
    run: &mut Run,
    out: &mut Output,
    probe: &Probe,
    rows: &[Answered],
    progress: &ProgressBar,
) -> Result<()> {
    let rows_so_far = probe.summary().rows();
    if !out.wants("moves") {
        return Ok(());
    }
    if !out.prints("moves") && rows_so_far > MOST_WITH_MOVES {
        let is_first_batch = rows_so_far == rows.len() as u64;
        if is_first_batch {
            let most = counted(MOST_WITH_MOVES, "position");
            note(format_args!(
                "The table `moves` is left out for more than {most}; add --print moves to have it."
            ));
        }
        return Ok(());
    }

    for some in rows.chunks(MOVES_AT_ONCE) {
        let moves = probe.moves_table(some)?;
        for fault in &moves.faults {
            run.fault(explained(fault));
        }
        progress.suspend(|| out.table("moves", || moves.table))?;
    }
    Ok(())
}

fn report_faults(run: &mut Run, batch: &Batch) {
    for fault in &batch.faults {
        run.fault(explained(fault));
    }
    for row in &batch.rows {
        if let Err(error @ Error::BadTable { .. }) = &row.answer {
            run.fatal(error);
        } else if let Some(fault) = row.fault() {
            run.fault(explained(&fault));
        }
        for mismatch in &row.mismatches {
            run.failed_check(format_args!("{}: {}: {mismatch}", row.record.place, row.fen));
        }
    }
}

fn report_check(run: &mut Run, check: &Check, rows: u64) {
    for fault in check.faults() {
        run.fault(fault);
    }
    if check.compared == 0 {
        return;
    }

    let mismatches = counted(check.mismatches, "mismatch");
    let outcome = match (check.mismatches, check.unchecked) {
        (0, 0) => "all as expected".into(),
        (_, 0) => mismatches,
        (_, unchecked) => format!("{mismatches}, and {unchecked} without a verdict to check"),
    };
    let mut message = format!("Checked {}: {outcome}.", counted(check.compared, "position"));
    if check.compared < rows {
        message += &format!(" {} had nothing to compare.", counted(rows - check.compared, "other"));
    }
    note(message);
}
