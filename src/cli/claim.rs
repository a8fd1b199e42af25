//! `halfmove claim`

use std::ops::ControlFlow;

use clap::ValueEnum;
use halfmove::analysis::games::{AuditOptions, Auditor, Item};
use halfmove::chess::fen::{Clock, Notes, read_position};
use halfmove::chess::pgn::{read_move, without_number};
use halfmove::chess::rules::{Arbiter, ClaimRule, History, Laws, TimeControl, side_name};
use halfmove::engine::plan::Source;
use halfmove::error::{Error, Result};
use shakmaty::Position;

use super::inputs::{is_position, rejoined};
use super::options::LawsArgs;
use super::run::{Results, Run};
use crate::cli::invalid;
use crate::report;
use crate::report::counted;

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
    game: Option<std::num::NonZeroU64>,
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

impl Args {
    /// The game up to the claim, its time control and its Laws.
    fn read_game(&self, source: Source, path: &str) -> Result<(History, Option<TimeControl>, Laws)> {
        let mut options = AuditOptions::default();
        options.detail = Some(|_| true);
        options.without_tables = true;
        let mut games = 0;
        let mut chosen = None;
        let mut stray = None;
        let read = Auditor::new(source, options).open_until(path.as_ref(), |item| {
            if let Item::Stray(message) = item {
                stray.get_or_insert(Error::Invalid(message));
                return Ok(ControlFlow::Continue(()));
            }
            games += 1;
            if games == self.game.map_or(1, u64::from) {
                chosen = Some(item);
            }
            Ok(if games >= self.game.map_or(2, u64::from) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        });
        let audit = match (read, chosen) {
            _ if games > 1 && self.game.is_none() => {
                invalid!("{path} holds several games; choose one with --game")
            }
            (_, Some(Item::Game(audit))) => audit,
            (_, Some(_)) => invalid!("{path}: that game is of another variant"),
            (Err(error), None) => return Err(stray.unwrap_or(error)),
            (Ok(()), None) => invalid!("{path} holds only {}", counted(games, "game")),
        };
        let ply = match (self.ply, audit.error) {
            (Some(ply), _) if ply <= audit.plies => ply,
            (_, Some(error)) => return Err(Error::Invalid(error)),
            (Some(ply), None) => {
                invalid!(
                    "the game has {}, so there is no ply {ply}",
                    counted(audit.plies as u64, "ply")
                )
            }
            (None, None) => audit.plies,
        };
        Ok((
            audit.history.expect("every game keeps its positions").between(0, ply),
            audit.time_control.and_then(|tag| TimeControl::of_tag(&tag)),
            audit.laws,
        ))
    }

    pub fn run(self, run: &mut Run) -> Result<()> {
        let source = run.source()?;
        let input = rejoined(&self.input);
        let mut out = run.output(
            Results::of("claim", &["claim"]),
            &input.iter().map(Into::into).collect::<Vec<_>>(),
        )?;
        out.checking(true);
        let limits = source.limits().clone();
        let (history, tagged, laws) = match &input[..] {
            [fen] if is_position(fen) && (self.game.is_some() || self.ply.is_some()) => {
                invalid!("--game and --ply are for a PGN file, not a FEN")
            }
            [fen] if is_position(fen) => {
                let mut notes = Notes::default();
                let position = read_position(fen, Clock::Unstated, &mut notes)?;
                if !notes.has_clock {
                    invalid!(
                        "this FEN has no clock, on which the claim rests; give all six fields, as in `... w - - 99 120`"
                    );
                }
                (History::new(position), None, Laws::Undated)
            }
            [path] => self.read_game(source, path)?,
            _ => invalid!("give one PGN file or one FEN"),
        };
        let mut arbiter = Arbiter::new(limits);
        // A claim without a date is being made now.
        arbiter.laws = self
            .laws
            .laws
            .map_or(if laws == Laws::Undated { Laws::TODAY } else { laws }, Laws::Of);
        arbiter.time_control = self
            .time_control
            .map(|control| [TimeControl::Standard, TimeControl::Rapid, TimeControl::Blitz][control as usize])
            .or(tagged);
        arbiter.check_is_open(&history)?;
        let position = history.last();
        let declared = self.declared.as_deref().map(|text| {
            read_move(position, without_number(text))
                .or_else(|why| invalid!("{text} {why}; {} is to move", side_name(position.turn())))
        });
        let rule = self.rule.map(|rule| ClaimRule::ALL[rule as usize]);
        let decision = arbiter.decide(&history.positions()[0], history.moves(), rule, declared.transpose()?)?;
        report::claim::write(&mut out, &decision)?;
        if !decision.valid {
            run.failed_quietly();
        }
        run.finish(out)
    }
}
