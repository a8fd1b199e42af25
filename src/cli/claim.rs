//! `halfmove claim`

use clap::ValueEnum;
use shakmaty::Position;

use super::{
    inputs::{is_position, rejoined},
    options::LawsArgs,
    run::{Results, Run},
};
use crate::{
    AuditOptions, Auditor, Error, Events, Item, Result, Source,
    error::invalid,
    fen::{Clock, Notes, read_position},
    games::{read_move, without_number},
    report::{self, counted},
    rules::{Claim, ClaimRule, History, Innovation, Laws, TimeControl, side_name},
};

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
        let options = AuditOptions { detail: Some(|_| true), without_tables: true, ..AuditOptions::default() };
        let (mut games, mut chosen, mut stray) = (0, None, None);
        let read = Auditor::new(source, options).open(path, |item| {
            if let Item::Stray(message) = item {
                stray.get_or_insert(Error::Invalid(message));
                return Ok(());
            }
            games += 1;
            if games == self.game.map_or(1, u64::from) {
                chosen = Some(item);
            }
            if games >= self.game.map_or(2, u64::from) { Err(Error::Closed) } else { Ok(()) }
        });
        let audit = match (read, chosen) {
            (Err(Error::Closed), _) if self.game.is_none() => {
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
                invalid!("the game has {}, so there is no ply {ply}", counted(audit.plies as u64, "ply"))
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
        let (source, input) = (run.source()?, rejoined(&self.input));
        let mut out =
            run.output(Results::of("claim", &["claim"]), &input.iter().map(Into::into).collect::<Vec<_>>())?;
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
        // A claim without a date is being made now.
        let laws = self.laws.laws.map_or(if laws == Laws::Undated { Laws::TODAY } else { laws }, Laws::Of);
        if let (Laws::Of(date), false) = (laws, laws.have(Innovation::Claims)) {
            invalid!(
                "in {} claims went by each event's own rules; add --laws 2023 for a ruling under today's",
                date.year()
            );
        }
        let (position, ply) = (history.last(), history.plies());
        if position.legal_moves().is_empty() {
            invalid!(
                "the game is over by {}, so there is nothing to claim",
                if position.is_check() { "mate" } else { "stalemate" }
            );
        }
        let ended = |history: &History| Events::of(history).automatic_draw(history, &limits, laws, false);
        if let Some((then, rule)) = ended(&history) {
            let when = if ply == 0 { String::new() } else { format!(" after ply {then}") };
            invalid!("the game is over, drawn by {rule}{when}, so there is nothing to claim");
        }
        let limit = laws.limit(position.board(), &limits);
        let declared = self.declared.as_deref().map(|text| {
            read_move(position, without_number(text))
                .or_else(|why| invalid!("{text} {why}; {} is to move", side_name(position.turn())))
        });
        let declared = declared.transpose()?;

        let ruling = match self.rule {
            Some(Rule::Threefold) if ply == 0 => {
                invalid!("a claim by repetition needs the game's moves; give a PGN file")
            }
            Some(rule) => Claim { rule: ClaimRule::ALL[rule as usize], declared }.rule_on(&history, limit),
            None => Claim::rule_on_either(&history, declared, limit),
        };
        let open = Claim::any_open(&history, ply, limit).filter(|_| !ruling.valid);
        let instead = open
            .map(|claim| format!("A claim {} would be valid (Article {}).", claim.manner(position), claim.article()));
        let control = self
            .time_control
            .map(|control| [TimeControl::Standard, TimeControl::Rapid, TimeControl::Blitz][control as usize])
            .or(tagged);
        let penalty = (!ruling.valid).then(|| match ended(&ruling.played) {
            _ if ruling.position().legal_moves().is_empty() => {
                "The declared move must be played, and it ends the game.".into()
            }
            Some((_, rule)) => format!("The declared move must be played, and it draws by {rule}."),
            None => ruling.penalty(control, laws),
        });
        report::claim::write(
            &mut out,
            &ruling,
            &format!("{}'s claim {}", side_name(position.turn()), ruling.claim.manner(position)),
            instead,
            penalty,
        )?;
        if !ruling.valid {
            run.failed_quietly();
        }
        run.finish(out)
    }
}
