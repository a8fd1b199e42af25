//! `halfmove claim`

use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::ValueEnum;
use halfmove::analysis::games::GameAtClaim;
use halfmove::chess::rules::{ClaimRule, Laws, TimeControl};
use halfmove::error::Result;

use super::advice::advice;
use super::inputs::{is_position, rejoined};
use super::options::LawsArgs;
use super::progress::note;
use super::run::{Results, Run};
use crate::cli::invalid;
use crate::report;

/// Rule on a claim of a draw; exit 1 if it is wrong. Needs no tables
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove claim game.pgn --ply 66
  halfmove claim round3.pgn --game 4 --ply 89 --move Re1
  halfmove claim \"k7/8/1K6/8/8/8/8/7R b - - 99 120\" --move Kb8")]
pub(super) struct Args {
    /// A PGN file, - for standard input, or a FEN with its clock
    #[arg(value_name = "FILE|FEN", required = true)]
    input: Vec<String>,
    /// Which game of the file, from 1; needed if there are several
    #[arg(long, value_name = "N")]
    game: Option<NonZeroU64>,
    /// The claim is made after this many plies [default: at the end]
    #[arg(long, value_name = "N")]
    ply: Option<usize>,
    /// The move that the player declares and has not yet made
    #[arg(long = "move", value_name = "SAN")]
    declared: Option<String>,
    /// The rule that is invoked [default: whichever fits]
    #[arg(long, ignore_case = true)]
    rule: Option<Rule>,
    /// For the penalty [default: from the TimeControl tag]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    time_control: Option<Control>,
    #[command(flatten)]
    laws: LawsArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Rule {
    Threefold,
    #[value(alias = "fifty")]
    FiftyMoves,
}

#[derive(Clone, Copy, ValueEnum)]
enum Control {
    #[value(alias = "classical")]
    Standard,
    Rapid,
    Blitz,
}

impl From<Rule> for ClaimRule {
    fn from(rule: Rule) -> ClaimRule {
        match rule {
            Rule::Threefold => ClaimRule::Threefold,
            Rule::FiftyMoves => ClaimRule::FiftyMoves,
        }
    }
}

impl From<Control> for TimeControl {
    fn from(control: Control) -> TimeControl {
        match control {
            Control::Standard => TimeControl::Standard,
            Control::Rapid => TimeControl::Rapid,
            Control::Blitz => TimeControl::Blitz,
        }
    }
}

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        let limits = run.source()?.limits().clone();
        let inputs = rejoined(&self.input);
        let paths: Vec<_> = inputs.iter().map(PathBuf::from).collect();
        let mut out = run.output(Results::of("claim", &["claim"]), &paths)?;
        out.checking(true);

        let [input] = &inputs[..] else {
            invalid!("give one PGN file or one FEN")
        };
        let game = self.read_game(input)?;
        let mut arbiter = game.arbiter(limits);
        if let Some(date) = self.laws.laws {
            arbiter = arbiter.with_laws(Laws::Of(date));
        }
        if let Some(control) = self.time_control {
            arbiter = arbiter.with_time_control(control.into());
        }
        let decision = game.decide(&arbiter, self.rule.map(ClaimRule::from), self.declared.as_deref())?;

        report::claim::write(&mut out, &decision)?;
        if let Some(advice) = decision.remedy.and_then(advice) {
            note(format_args!(
                "warning: the TimeControl tag leaves in doubt whether the game is standard, rapid or blitz; {advice}"
            ));
        }
        if !decision.valid {
            run.failed_quietly();
        }
        run.finish(out)
    }

    fn read_game(&self, input: &str) -> Result<GameAtClaim> {
        if is_position(input) {
            if self.game.is_some() || self.ply.is_some() {
                invalid!("--game and --ply are for a PGN file, not a FEN");
            }
            return GameAtClaim::of_fen(input);
        }

        let game = if let Some(number) = self.game {
            GameAtClaim::of_numbered_game(input, number)?
        } else if let Some(only) = GameAtClaim::of_only_game(input)? {
            only
        } else {
            invalid!("{input} holds several games; choose one with --game")
        };
        match self.ply {
            Some(ply) => game.at_ply(ply),
            None => Ok(game),
        }
    }
}
