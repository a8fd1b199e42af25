//! `halfmove tables verify`

use std::path::PathBuf;

use halfmove::analysis::table_files::compare_with_solver;
use halfmove::error::Result;
use halfmove::system::cancel::Cancel;
use halfmove::syzygy::{FileStatus, Status, Tables};

use crate::cli::progress::bar;
use crate::cli::run::Run;
use crate::report;
use crate::report::Output;
use crate::report::tables::Depth;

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

impl Args {
    pub fn run(self, run: &mut Run, out: &mut Output) -> Result<()> {
        out.checking(true);
        let tables = if self.paths.is_empty() {
            run.tables()?
        } else {
            run.remembering_checks(Tables::open(&self.paths)?)
        };

        let mut files = verify_with_progress(&tables)?;
        if self.deep {
            compare_with_solver(&tables, &mut files, |tables| run.source_of(tables))?;
        }
        if let Some(men) = self.pieces {
            files.extend(tables.missing_up_to(men.into()));
        }

        for file in files.iter().filter(|file| !file.status.is_verified()) {
            match file.status {
                Status::Missing => run.failed_check(format_args!("{} is missing", file.name)),
                _ => run.failed_check(format_args!("{}: {}", file.path, file.detail)),
            }
        }
        if tables.found().next().is_none() {
            run.failed_check("no tables were found");
            out.discard();
        }
        let depth = if self.deep { Depth::Solver } else { Depth::Checksums };
        report::tables::verified(out, &files, depth, tables.incomplete().len())
    }
}

fn verify_with_progress(tables: &Tables) -> Result<Vec<FileStatus>> {
    let progress = bar(Some(tables.found().count() as u64), "Checking {bar:30} {pos}/{len}");
    tables.verify(&Cancel::new(), |_| progress.inc(1))
}
