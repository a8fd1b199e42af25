//! Reads inputs and answers them, a batch at a time.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fmt, mem};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};

use super::answered::{Answered, Batch, OptionalColumns, answer_all};
use super::check::Check;
use super::inputs::{Batches, Input};
use super::read::Reading;
use super::record::Record;
use super::summary::{Summary, endgame_of};
use super::tables::{MoveRow, moves_table};
use crate::analysis::table::Table;
use crate::chess::fen::with_clock;
use crate::chess::material::Material;
use crate::engine::plan::Source;
use crate::error::{Error, Result};
use crate::judge::{Judge, Precision, RankedMove, place_in_file};
use crate::system::cancel::Cancel;

/// About so many records are answered at a time.
const BATCH: usize = 1 << 15;

/// What a [`Probe`] is asked for, besides each position's verdict and a best move.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ProbeOptions {
    /// The column that holds the positions, where a spreadsheet has several.
    pub column: Option<String>,
    /// One clock for every position, in plies, in place of its own.
    pub clock: Option<u32>,
    /// The true distance, even where a table rounds it.
    pub exact: bool,
    /// Best play to the end.
    pub line: bool,
    /// The least limit under which each position is decided. All records then come in one batch.
    pub needs: bool,
    /// Every move that keeps the verdict.
    pub keeping_moves: bool,
    /// Compare the answers with the columns or opcodes `verdict`, `wdl`, `dtz`, `bm` and `am`.
    pub check: bool,
}

impl ProbeOptions {
    fn reading(&self) -> Reading<'_> {
        Reading {
            column: self.column.as_deref(),
            overrides_clocks: self.clock.is_some(),
        }
    }

    fn precision(&self) -> Precision {
        if self.exact {
            Precision::Plies
        } else {
            Precision::Verdict
        }
    }
}

/// Some rows of the table `moves`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MoveTable {
    /// Every legal move of each position that has a verdict, best first.
    pub table: Table,
    /// One for each position whose moves could not be judged.
    pub faults: Vec<Error>,
}

/// Answers positions and files of them, in batches, so that a file may be of any size.
///
/// ```
/// use halfmove::analysis::positions::{Input, Probe, ProbeOptions};
/// use halfmove::{Source, Tables};
///
/// let inputs = vec![Input::Typed("8/8/8/8/8/8/k7/6KR w - - hmvc 90; verdict win;".into())];
/// let mut options = ProbeOptions::default();
/// options.check = true;
///
/// let mut probe = Probe::new(Source::new(Tables::embedded()), inputs, options);
/// while let Some(batch) = probe.next_batch()? {
///     assert_eq!(batch.positions_table().height(), 1);
///     assert_eq!(batch.rows[0].mismatches[0].to_string(), "expected win, found cursed-win");
/// }
/// assert_eq!(probe.summary().drawn_by_rule.count, 1);
/// # Ok::<(), halfmove::Error>(())
/// ```
pub struct Probe {
    judge: Judge,
    options: ProbeOptions,
    records: Batches,
    /// Those that have not yet gone out with a batch.
    faults: Vec<Error>,
    summary: Summary,
    check: Check,
}

impl Probe {
    /// Opens the inputs. One that cannot be read is a [fault](Batch::faults) of the first batch.
    pub fn new(source: Source, inputs: Vec<Input>, options: ProbeOptions) -> Probe {
        let judge = Judge::new(source);
        judge.foresee(foresight(&inputs, options.clone(), judge.source().cancel().clone()));

        let mut faults = Vec::new();
        let records = Batches::new(inputs, options.reading(), &mut |error| faults.push(error));
        Probe {
            summary: Summary::under(judge.source().limits()),
            check: Check::default(),
            judge,
            options,
            records,
            faults,
        }
    }

    /// What the batches so far add up to.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// How the check has gone so far, if one was asked for.
    pub fn check(&self) -> Option<&Check> {
        self.options.check.then_some(&self.check)
    }

    /// The next rows, or `None` after the last. A batch may have faults and no row.
    ///
    /// Bad input never makes this fail. Only a lack of memory or disk does, or being cancelled.
    pub fn next_batch(&mut self) -> Result<Option<Batch>> {
        self.judge.source().cancel().check()?;

        // Files that could not be opened are reported before any long work.
        let mut records = Vec::new();
        if self.faults.is_empty() {
            // What an endgame's positions need is found for all of them together.
            let size = if self.options.needs { usize::MAX } else { BATCH };
            records = self.records.next_batch(size, &mut |error| self.faults.push(error));
        }
        if records.is_empty() && self.faults.is_empty() {
            return Ok(None);
        }

        self.set_clocks(&mut records);
        // The needs come first, so that all the solving is one job.
        let needs = self.options.needs.then(|| self.find_needs(&records));
        let mut rows = self.answer(records)?;
        if let Some(needs) = needs {
            self.add_needs(&mut rows, needs);
        }
        if self.options.line {
            self.add_lines(&mut rows);
        }
        self.judge.source().cancel().check()?;
        if self.options.check {
            self.compare(&mut rows);
        }

        let batch = Batch {
            rows,
            faults: mem::take(&mut self.faults),
            columns: self.columns(),
        };
        self.summary.add(&batch);
        Ok(Some(batch))
    }

    fn columns(&self) -> OptionalColumns {
        OptionalColumns {
            plies: self.options.exact,
            needs: self.options.needs,
            line: self.options.line,
            carried: self.records.carried.clone(),
            ..OptionalColumns::under(self.judge.source().limits())
        }
    }

    fn set_clocks(&self, records: &mut [Record]) {
        let Some(clock) = self.options.clock else { return };
        records.par_iter_mut().for_each(|record| {
            if let Ok(position) = &mut record.position {
                *position = with_clock(position, clock);
            }
        });
    }

    /// For each record. One that is no position has none.
    fn find_needs(&self, records: &[Record]) -> Vec<Result<Option<u32>>> {
        let positions: Vec<_> = records
            .iter()
            .filter_map(|record| record.position.clone().ok())
            .collect();
        let mut needs = self.judge.needs_before_judging(&positions).into_iter();
        let of_record = |record: &Record| match record.position {
            Ok(_) => needs.next().expect("each position has an answer"),
            Err(_) => Ok(None),
        };
        records.iter().map(of_record).collect()
    }

    fn answer(&self, records: Vec<Record>) -> Result<Vec<Answered>> {
        let options = &self.options;
        let checks_distances = options.check && records.iter().any(|record| record.notes.get("dtz").is_some());
        let precision = if checks_distances {
            Precision::Plies
        } else {
            options.precision()
        };
        let lists_moves = |record: &Record| options.keeping_moves || (options.check && record.expects_moves());
        answer_all(&self.judge, records, precision, lists_moves)
    }

    fn add_needs(&mut self, rows: &mut [Answered], needs: Vec<Result<Option<u32>>>) {
        for (row, needs) in rows.iter_mut().zip(needs) {
            match needs {
                Ok(needs) => row.needs = needs,
                Err(error) => self.add_fault(row, error),
            }
        }
    }

    fn add_lines(&mut self, rows: &mut [Answered]) {
        let cancel = self.judge.source().cancel();
        let lines = self.judge.each(&positions_of(rows), |prober, position| {
            cancel.check()?;
            prober.line(position)
        });
        for (row, line) in with_positions(rows).zip(lines) {
            match line {
                Ok(line) => row.line = Some(line),
                Err(error) => self.add_fault(row, error),
            }
        }
    }

    /// A row without a verdict already says why it has nothing else either.
    fn add_fault(&mut self, row: &Answered, error: Error) {
        if row.answer.is_ok() {
            self.faults.push(error.at(&row.record.place));
        }
    }

    fn compare(&mut self, rows: &mut [Answered]) {
        for row in rows {
            row.mismatches = row.record.mismatches(row.judgement(), row.keeping.as_deref());
            self.check.add(row);
        }
    }

    /// The table `moves` for some rows of a batch. It takes about twenty times the work of the rows themselves.
    pub fn moves_table(&self, rows: &[Answered]) -> Result<MoveTable> {
        let cancel = self.judge.source().cancel();
        let order = |row: &Answered| row.position().map(place_in_file);
        let found = self.judge.each_by(rows, order, |prober, row| {
            cancel.check()?;
            match row.position() {
                Some(position) if row.answer.is_ok() => prober.every_move(position),
                _ => Ok(Vec::new()),
            }
        });
        cancel.check()?;

        let mut move_rows = Vec::new();
        let mut faults = Vec::new();
        for (before, moves) in rows.iter().zip(found) {
            match moves {
                Ok(moves) => {
                    for (mv, ranked) in moves {
                        move_rows.push(MoveRow { before, mv, ranked });
                    }
                }
                Err(error) => faults.push(error.at(&before.record.place)),
            }
        }
        Ok(MoveTable {
            table: moves_table(&move_rows),
            faults,
        })
    }

    /// Every legal move of one position, best first, with distances as exact as the options ask.
    pub fn ranked_moves(&self, position: &Chess) -> Result<Vec<RankedMove>> {
        let precision = self.options.precision();
        self.judge.one(|prober| prober.moves(position, precision))
    }
}

impl fmt::Debug for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Probe")
            .field("options", &self.options)
            .field("records", &self.records)
            .finish_non_exhaustive()
    }
}

fn positions_of(rows: &[Answered]) -> Vec<Chess> {
    rows.iter().filter_map(Answered::position).cloned().collect()
}

/// The rows that go with [`positions_of`].
fn with_positions(rows: &mut [Answered]) -> impl Iterator<Item = &mut Answered> {
    rows.iter_mut().filter(|row| row.position().is_some())
}

/// A way to read the files ahead for their endgames. The judge takes it only if it has something to solve.
fn foresight(inputs: &[Input], options: ProbeOptions, cancel: Cancel) -> impl FnOnce() -> BTreeSet<Material> + use<> {
    // A pipe cannot be read twice.
    let can_reread = |input: &&Input| matches!(input, Input::File(path) if path != "-" && Path::new(path).is_file());
    let files: Vec<Input> = inputs.iter().filter(can_reread).cloned().collect();

    move || {
        // Faults come up again when the files are read for their answers.
        let mut ignore = |_: Error| {};
        let mut batches = Batches::new(files, options.reading(), &mut ignore);
        let mut endgames = BTreeSet::new();
        loop {
            let records = batches.next_batch(BATCH, &mut ignore);
            if records.is_empty() || cancel.is_cancelled() {
                return endgames;
            }
            for record in records {
                if let Ok(position) = record.position
                    && !position.castles().any()
                {
                    endgames.insert(endgame_of(&position));
                }
            }
        }
    }
}
