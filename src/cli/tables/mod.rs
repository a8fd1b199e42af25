//! `halfmove tables`

mod fetch;
mod list;
mod verify;

use halfmove::error::Result;

use super::run::{Results, Run};

/// List, download and check Syzygy files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove tables list
  halfmove tables fetch KRPvKR
  halfmove tables verify syzygy --pieces 5")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    List(list::Args),
    Fetch(fetch::Args),
    Verify(verify::Args),
}

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        let mut out = run.output(Results::of("tables", &["tables"]), &[])?;
        match self.command {
            Command::List(args) => args.run(run, &mut out)?,
            Command::Fetch(args) => args.run(run, &mut out)?,
            Command::Verify(args) => args.run(run, &mut out)?,
        }
        run.finish(out)
    }
}
