//! `halfmove names`

use halfmove::error::{Error, Result};
use halfmove::teach::named::Named;

use super::run::{Results, Run};
use crate::report::fortress::write_names;

/// List the named positions: fortresses, active defences and classical wins
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove names
  halfmove names --out library")]
pub(super) struct Args {}

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        let mut out = run.output(Results::of("names", &["names"]), &[])?;
        write_names(&mut out)?;
        run.finish(out)
    }
}

/// For an argument that is neither an endgame, as `error` says, nor a name.
pub(super) fn unknown(argument: &str, error: &Error) -> Error {
    Error::Invalid(match Named::nearest(argument) {
        Some(named) => format!("`{argument}` is not a named position; did you mean {}?", named.name),
        None => format!("{error} (`halfmove names` lists the named positions.)"),
    })
}
