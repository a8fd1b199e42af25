//! `halfmove practise`

mod server;

use halfmove::chess::fen::{parse_position, with_clock};
use halfmove::chess::material::Material;
use halfmove::chess::rules::{Claim, History, numbered, side_name};
use halfmove::error::Result;
use halfmove::judge::Judge;
use halfmove::teach::lessons::Practice;
use halfmove::teach::named::Named;
use serde_json::{Value, json};
use shakmaty::uci::UciMove;
use shakmaty::{Color, Position};

use self::server::Server;
use super::inputs::{is_position, rejoined};
use super::options::Side;
use super::progress::note;
use super::run::Run;
use crate::cli::invalid;
use crate::report::lesson::practice as report;
use crate::report::{Format, Output};

/// Play a position to its end in the browser, against perfect play
#[derive(clap::Args)]
#[command(
    alias = "practice",
    after_help = "Examples:
  halfmove practise cochrane
  halfmove practise philidor --clock 60
  halfmove practise \"8/8/8/8/8/2k5/8/KBN5 w\"

`halfmove names` lists the named positions."
)]
pub(super) struct Args {
    /// A FEN, or a named position
    #[arg(value_name = "FEN|NAME", required = true)]
    input: Vec<String>,
    /// Your side [default: the one that wins, or else the one that defends]
    #[arg(long, value_name = "SIDE", ignore_case = true)]
    side: Option<Side>,
    /// Start at this clock, in plies
    #[arg(long, value_name = "N")]
    clock: Option<u32>,
    /// The port on this computer [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

/// The game that a request is about.
fn replayed(practice: &Practice, request: &Value) -> Result<History> {
    let Some(moves) = request["moves"].as_array() else {
        invalid!("the request has no moves")
    };
    let mut history = History::new(practice.start.clone());
    for name in moves {
        let mv = name
            .as_str()
            .and_then(|name| name.parse::<UciMove>().ok()?.to_move(history.last()).ok());
        let Some(mv) = mv else {
            invalid!("{name} is not a legal move here")
        };
        history.play(mv);
    }
    Ok(history)
}

/// The ruling in words, for a valid claim of the side to move.
fn claimed(practice: &Practice, history: &History, claim: Claim) -> String {
    let ruling = claim.rule_on(history, practice.limit(history.last()));
    let declares = claim.declared.map_or(String::new(), |mv| {
        format!(" declares {} and", numbered(history.last(), mv))
    });
    format!(
        "{}{declares} claims a draw by {}. The claim is valid (Article {}).",
        side_name(history.last().turn()),
        ruling.ground(),
        claim.article()
    )
}

/// Remarks on the student's last move, if there is one, and lets the opponent answer.
fn exchange(practice: &mut Practice, mut history: History, seed: u64) -> Result<Value> {
    let first = history.plies().saturating_sub(1);
    let is_opponents = history.last().turn() != practice.student;
    let played = history.moves().last().filter(|_| is_opponents);
    let remark = played
        .map(|&mv| practice.remark(&history.between(0, first), mv))
        .transpose()?;
    let mut claim = None;
    if is_opponents && practice.ending(&history).is_none() {
        match practice.reply(&history, seed)? {
            Some(reply) => history.play(reply),
            None => claim = practice.claim(&history).map(|claim| claimed(practice, &history, claim)),
        }
    }
    let ending = claim.or_else(|| practice.ending(&history).map(|(how, _)| how));
    Ok(report::outcome(
        &history,
        first,
        remark.as_ref(),
        ending.as_deref(),
        practice.claim(&history).is_some(),
    ))
}

fn answer(practice: &mut Practice, title: &str, what: &str, request: &Value) -> Result<Option<Value>> {
    let history = replayed(practice, request)?;
    let valid_claim = practice.claim(&history).map(|claim| claimed(practice, &history, claim));
    Ok(Some(match what {
        "move" => exchange(practice, history, request["seed"].as_u64().unwrap_or(0))?,
        "hint" => practice.hint(&history)?.map_or(Value::Null, report::hint),
        "claim" => {
            let wrong = || {
                format!(
                    "There is nothing to claim yet. {}",
                    Claim::rule_on_either(&history, None, practice.limit(history.last())).reason()
                )
            };
            json!({ "valid": valid_claim.is_some(), "say": valid_claim.unwrap_or_else(wrong) })
        }
        "pgn" => {
            let student = practice.student;
            let remark = |ply: usize| {
                (history.positions()[ply].turn() == student)
                    .then(|| practice.remark(&history.between(0, ply), history.moves()[ply]))
            };
            let remarks = (0..history.plies())
                .map(remark)
                .map(Option::transpose)
                .collect::<Result<Vec<_>>>()?;
            // Play stops with the opponent to move only where he claims.
            let was_claimed = request["claimed"] == true || history.last().turn() != student;
            let ending = practice
                .ending(&history)
                .or(valid_claim.filter(|_| was_claimed).map(|how| (how, "1/2-1/2")));
            json!({ "pgn": report::pgn(practice, title, &history, &remarks, ending) })
        }
        _ => return Ok(None),
    }))
}

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        let input = rejoined(&self.input).join(" ");
        let named = Named::find(&input);
        let start = match named {
            Some(named) => named.position(),
            None if is_position(&input) => parse_position(&input)?,
            None => {
                return Err(super::names::unknown(
                    &input,
                    &halfmove::error::Error::Invalid(format!("`{input}` is not a FEN.")),
                ));
            }
        };
        if run.common.out.is_some() || run.common.print.is_some() {
            invalid!("`practise` writes no tables; its page saves the game as PGN");
        }
        let start = with_clock(&start, self.clock.unwrap_or(start.halfmoves()));
        let server = Server::bind(self.port.unwrap_or(0))?;
        let title = named.map_or_else(|| Material::of(start.board()).in_words(), |named| named.title.into());
        let mut practice = Practice::new(Judge::new(run.source()?), start, self.side.map(Color::from))?;
        let page = report::page(&practice, &title, named.map(|named| named.idea));
        Output::new(Format::Text, None, None)?.print(format!("http://127.0.0.1:{}/\n", server.port).as_bytes())?;
        note(format_args!(
            "{} Open that address in a browser, and press Ctrl-C here when you are done.",
            practice.task
        ));
        server.serve(&page, |what, request| answer(&mut practice, &title, what, request));
        Ok(())
    }
}
