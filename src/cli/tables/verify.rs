//! `halfmove tables verify`

use std::path::PathBuf;

use halfmove::analysis::survey::cross_check;
use halfmove::chess::material::Material;
use halfmove::chess::table_name::TableName;
use halfmove::engine::plan::MAX_MEN;
use halfmove::engine::unpack;
use halfmove::error::{Error, Result};
use halfmove::syzygy::{TableFile, Tables, official};
use rayon::prelude::*;

use super::{FileState, Run, State, report};
use crate::cli::progress::bar;
use crate::report::{Output, counted};

/// Check each file's length and own checksum; exit 1 for any fault
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove tables verify
  halfmove tables verify syzygy --pieces 5
  halfmove tables verify syzygy --deep")]
pub(super) struct Args {
    /// The folder or file to check [default: all the tables that are found]
    #[arg(value_name = "DIR")]
    paths: Vec<PathBuf>,
    /// Also demand every file of up to N men
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(3..=7))]
    pieces: Option<u8>,
    /// Also compare with the solver: every position of up to five men, and a million of each six-man endgame
    #[arg(long)]
    deep: bool,
}

fn check(file: &TableFile) -> FileState {
    match file.verify() {
        Ok(found) => FileState::new(
            file.name,
            file.place(),
            if Some(found) == official(file.name) {
                State::Official
            } else {
                State::OtherBuild
            },
        ),
        Err(Error::BadTable { fault, .. }) => FileState {
            detail: fault,
            ..FileState::new(file.name, file.place(), State::Corrupt)
        },
        Err(error) => FileState {
            detail: error.to_string(),
            ..FileState::new(file.name, file.place(), State::Corrupt)
        },
    }
}

fn is_sound(row: &FileState) -> bool {
    matches!(row.status, State::Official | State::OtherBuild)
}

/// Marks the files whose values are not the solver's. A copy that another file shadows gets a round of its own.
fn compare_with_solver(run: &Run, tables: &Tables, rows: &mut [FileState]) -> Result<()> {
    let mut unchecked: Vec<_> = tables
        .found()
        .zip(0..)
        .filter(|(file, at)| is_sound(&rows[*at]) && file.name.material.men() <= MAX_MEN)
        .collect();
    while !unchecked.is_empty() {
        let mut names = std::collections::BTreeSet::new();
        let round: Vec<_> = unchecked.extract_if(.., |(file, _)| names.insert(file.name)).collect();
        let endgames: Vec<_> = names
            .iter()
            .map(|name| name.material)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect();
        let source = run.source_of(tables.preferring(round.iter().map(|&(_, at)| at)));
        let (whole, sampled) =
            endgames.split_at(endgames.partition_point(|material| material.men() <= unpack::MAX_MEN));
        let sampled = sampled.iter().map(|&material| cross_check(&source, material));
        for (material, agrees) in endgames
            .iter()
            .zip(source.compare_with_solver(whole)?.into_iter().chain(sampled))
        {
            let (status, detail) = match agrees {
                Ok(()) => continue,
                Err(error @ (Error::MissingTables(_) | Error::Memory { .. })) => (State::Unchecked, error.to_string()),
                Err(error) => (State::Wrong, error.to_string()),
            };
            for &(_, at) in round.iter().filter(|(file, _)| file.name.material == *material) {
                rows[at].status = status;
                rows[at].detail = detail.clone();
            }
        }
    }
    Ok(())
}

impl Args {
    pub fn run(self, run: &mut Run, out: &mut Output) -> Result<()> {
        out.checking(true);
        let tables = if self.paths.is_empty() {
            run.tables()?
        } else {
            Tables::open(&self.paths)?
        };
        let files: Vec<_> = tables.found().collect();
        let progress = bar(Some(files.len() as u64), "Checking {bar:30} {pos}/{len}");
        let mut rows: Vec<_> = files
            .par_iter()
            .with_max_len(1)
            .map(|file| check(file))
            .inspect(|_| progress.inc(1))
            .collect();
        drop(progress);
        if self.deep {
            compare_with_solver(run, &tables, &mut rows)?;
        }
        let demanded = self
            .pieces
            .into_iter()
            .flat_map(|men| Material::all(men.into()))
            .flat_map(TableName::both);
        rows.extend(
            demanded
                .filter(|&name| tables.file(name).is_err())
                .map(|name| FileState::new(name, "", State::Missing)),
        );

        for row in rows.iter().filter(|row| !is_sound(row)) {
            if row.status == State::Missing {
                run.failed_check(format_args!("{} is missing", row.name))
            } else {
                run.failed_check(format_args!("{}: {}", row.path, row.detail))
            }
        }
        if files.is_empty() {
            run.failed_check("no tables were found");
            out.discard();
        }
        let count = |status: State| rows.iter().filter(|row| row.status == status).count();
        let faults = rows.iter().filter(|row| !is_sound(row)).count();
        let deep = match files.iter().any(|file| file.name.material.men() == MAX_MEN) {
            _ if !self.deep || faults > 0 => "",
            false => " Every position of up to five men is as the solver finds it.",
            true => {
                " Every position of up to five men, and a million of each six-man endgame, is as the solver finds it."
            }
        };
        let incomplete = match tables
            .endgames()
            .into_iter()
            .filter(|&material| !tables.missing(material).is_empty())
            .count()
        {
            0 => String::new(),
            count => format!(
                " Other files are missing for {}; `tables list` names them, and --pieces demands them.",
                counted(count as u64, "endgame")
            ),
        };
        let lead = format!(
            "{} checked: {} official, {} of another valid build, {}.{deep}{incomplete}",
            counted(files.len() as u64, "file"),
            count(State::Official),
            count(State::OtherBuild),
            counted(faults as u64, "fault")
        );
        report(out, &rows, &lead, &[])
    }
}
