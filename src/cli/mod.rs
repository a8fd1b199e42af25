//! The command line: arguments in, one analysis, one report.

mod advice;
mod choices;
mod claim;
mod find;
mod fortress;
mod games;
mod inputs;
mod lesson;
mod manual;
mod names;
mod options;
mod practise;
mod probe;
mod progress;

mod run;
mod squares;
mod store;
mod survey;
mod tables;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use halfmove::error::{Error, Result};

use self::options::Common;
use self::run::Run;

/// Where perfect endgame play and the draw rules disagree
#[derive(Parser)]
#[command(
    name = "halfmove",
    version,
    max_term_width = 100,
    after_help = "Examples:
  halfmove survey KRBvKR --out report
  halfmove probe \"3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 72 120\"
  halfmove games tournament.pgn
  halfmove lesson KRBvKR --out thursday

Exit codes: 0 done; 1 a check that you asked for failed; 2 wrong usage or unreadable input."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    Survey(survey::Args),
    Probe(probe::Args),
    Games(games::Args),
    Claim(claim::Args),
    Find(find::Args),
    Fortress(fortress::Args),
    Lesson(lesson::Args),
    Practise(practise::Args),
    Names(names::Args),
    Store(store::Args),
    Tables(tables::Args),
    Completions(manual::Completions),
    Man(manual::Man),
}

fn dispatch(command: Command, run: &mut Run) -> Result<()> {
    match command {
        Command::Survey(args) => args.run(run),
        Command::Probe(args) => args.run(run),
        Command::Games(args) => args.run(run),
        Command::Claim(args) => args.run(run),
        Command::Find(args) => args.run(run),
        Command::Fortress(args) => args.run(run),
        Command::Lesson(args) => args.run(run),
        Command::Practise(args) => args.run(run),
        Command::Names(args) => args.run(run),
        Command::Store(args) => args.run(run),
        Command::Tables(args) => args.run(run),
        Command::Completions(args) => args.run(),
        Command::Man(args) => args.run(),
    }
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let Cli { command, common } = Cli::parse();
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(common.threads.map_or(0, usize::from))
        .build();
    let mut run = Run::new(common);
    // Inside the pool, the thousands of small parallel steps start without waking a thread.
    let outcome = match pool {
        Ok(pool) => pool.install(|| dispatch(command, &mut run)),
        Err(error) => Err(Error::io("--threads", error)),
    };
    match outcome {
        Ok(()) | Err(Error::Closed) => {}
        Err(error) => run.fatal(&error),
    }
    run.exit_code()
}

/// Returns early with a fault of the arguments.
macro_rules! invalid {
    ($($message:tt)*) => {
        return Err(halfmove::error::Error::Invalid(format!($($message)*)))
    };
}
use invalid;
