//! `halfmove tables list`

use halfmove::error::Result;

use crate::cli::run::Run;
use crate::report::{self, Output};

/// Show what was found and where, and which endgames lack which files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove tables list
  halfmove tables list --tables /data/syzygy --format csv")]
pub(super) struct Args {}

impl Args {
    pub fn run(self, run: &mut Run, out: &mut Output) -> Result<()> {
        report::tables::listed(out, &run.tables()?.inventory())
    }
}
