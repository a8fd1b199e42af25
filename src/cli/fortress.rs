//! `halfmove fortress`

use clap::ValueEnum;
use shakmaty::{Color, Position};

use super::{
    inputs::{is_position, rejoined},
    options::{FilterArgs, Side},
    run::{Results, Run},
};
use crate::{
    Filter, Judge, Material, Result,
    error::invalid,
    fen::with_clock,
    fortress::{Fortresses, Ranking, safe_squares},
    parse_position,
    report::fortress,
};

/// Rank the defender's set-ups, or show the safe squares in one position
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove fortress KRBvKR --out fortresses
  halfmove fortress KNNvKP --blockaded --rank rule
  halfmove fortress \"3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 70 120\"")]
pub(super) struct Args {
    /// An endgame of up to six men, or a FEN
    #[arg(value_name = "ENDGAME|FEN", required = true)]
    input: Vec<String>,
    /// The attacking side [default: the one with more material]
    #[arg(long, value_name = "SIDE", ignore_case = true)]
    attacker: Option<Side>,
    /// What to rank by [default: whichever says most about the endgame]
    #[arg(long, value_name = "BY", ignore_case = true)]
    rank: Option<Rank>,
    /// How many set-ups to show; the table has them all
    #[arg(long, value_name = "N", default_value = "12", value_parser = clap::value_parser!(u16).range(1..=100))]
    top: u16,
    /// For a FEN: use this clock, in plies
    #[arg(long, value_name = "N")]
    clock: Option<u32>,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Rank {
    /// Strength in theory
    Theory,
    /// Strength with the rule
    Strength,
    /// What the rule adds
    Rule,
    /// Strength against a close king, with nothing to take
    Siege,
}

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        let (source, input) = (run.source()?, rejoined(&self.input).join(" "));
        let attacker = |material: Material| self.attacker.map_or(material.attacker(), Color::from);
        let out = if is_position(&input) {
            if self.filter.filter() != Filter::default() || self.rank.is_some() {
                invalid!("filters and --rank are for an endgame, not a FEN");
            }
            let results = Results { plots: &["safe-squares"], ..Results::of("fortress", &["squares"]) };
            let (mut out, position) = (run.output(results, &[])?, parse_position(&input)?);
            let position = with_clock(&position, self.clock.unwrap_or(position.halfmoves()));
            let attacker = attacker(Material::of(position.board()));
            fortress::write_squares(
                &mut out,
                &position,
                attacker,
                &safe_squares(&mut Judge::new(source), &position, attacker)?,
            )?;
            out
        } else {
            if self.clock.is_some() {
                invalid!("--clock is for a FEN; set-ups are ranked at clock 0");
            }
            let results = Results { plots: &["setups"], ..Results::of("fortress", &["setups", "breaks"]) };
            let (material, mut out) = (input.parse()?, run.output(results, &[])?);
            let ranking = self
                .rank
                .map(|rank| [Ranking::Theory, Ranking::Strength, Ranking::Rule, Ranking::Siege][rank as usize]);
            fortress::write_ranking(
                &mut out,
                &Fortresses::of(&source, material, attacker(material), self.filter.filter(), ranking)?,
                self.top.into(),
            )?;
            out
        };
        run.finish(out)
    }
}
