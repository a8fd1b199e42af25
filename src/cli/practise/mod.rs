//! `halfmove practise`

mod http;
mod server;
mod site;

use halfmove::chess::fen::{parse_position, with_clock};
use halfmove::chess::material::Material;
use halfmove::error::{Error, Result};
use halfmove::judge::Judge;
use halfmove::teach::lessons::Practice;
use halfmove::teach::named::Named;
use shakmaty::{Color, Position};

use self::server::Server;
use self::site::Site;
use super::inputs::{is_position, rejoined};
use super::options::Side;
use super::progress::note;
use super::run::Run;
use crate::cli::invalid;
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

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        if run.common.out.is_some() || run.common.print.is_some() {
            invalid!("`practise` writes no tables; its page saves the game as PGN");
        }

        let input = rejoined(&self.input).join(" ");
        let named = Named::find(&input);
        let mut start = match named {
            Some(named) => named.position(),
            None if is_position(&input) => parse_position(&input)?,
            None => {
                let not_a_fen = Error::Invalid(format!("`{input}` is not a FEN."));
                return Err(super::names::unknown(&input, &not_a_fen));
            }
        };
        if let Some(clock) = self.clock {
            start = with_clock(&start, clock);
        }

        // A port that is taken should be found before anything is solved.
        let server = Server::bind(self.port)?;
        let practice = Practice::new(Judge::new(run.source()?), start, self.side.map(Color::from))?;
        let task = practice.task();
        let title = match named {
            Some(named) => named.title.into(),
            None => Material::of(practice.start().board()).in_words(),
        };
        let site = Site::new(practice, title, named.map(|named| named.idea));

        let address = format!("http://{}/\n", server.address());
        Output::new(Format::Text, None, None)?.print(address.as_bytes())?;
        note(format_args!(
            "{task} Open that address in a browser, and press Ctrl-C here when you are done."
        ));
        Err(server.serve(|request| site.respond(request)))
    }
}
