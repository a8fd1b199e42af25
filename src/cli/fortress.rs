//! `halfmove fortress`

use std::collections::BTreeMap;

use clap::ValueEnum;
use halfmove::analysis::fortress::{Basis, Defence, Discovery, Ranking, Strengths, breaks, safe_squares, shelters};
use halfmove::chess::fen::{parse_position, with_clock};
use halfmove::chess::filter::Filter;
use halfmove::chess::material::Material;
use halfmove::error::{Error, Result};
use halfmove::judge::Judge;
use halfmove::teach::lessons::Guide;
use halfmove::teach::named::Named;
use shakmaty::{Chess, Color, Position};

use super::advice::advice;
use super::inputs::{is_position, rejoined};
use super::names;
use super::options::{FilterArgs, Side};
use super::progress::note;
use super::run::{Results, Run};
use crate::cli::invalid;
use crate::report::Output;
use crate::report::fortress::{EndgameReport, PositionReport, write_breaks, write_setups, write_squares};

/// Find the zones within which the defender holds for ever, and show how
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove fortress KQvKRP --out fortresses
  halfmove fortress \"6k1/6b1/8/4n3/8/1K6/8/3Q4 w\"
  halfmove fortress safe-corner --out corner
  halfmove fortress KNNvKP --blockaded --print setups --rank rule

`halfmove names` lists the named positions.")]
pub(super) struct Args {
    /// An endgame of up to six men, a FEN, or a named position
    #[arg(value_name = "ENDGAME|FEN|NAME", required = true)]
    input: Vec<String>,
    /// The attacking side [default: the one with more material]
    #[arg(long, value_name = "SIDE", ignore_case = true)]
    attacker: Option<Side>,
    /// The order of the table `setups` [default: strength]
    #[arg(long, value_name = "BY", ignore_case = true)]
    rank: Option<Rank>,
    /// How many fortresses get a page, and how many set-ups their `breaks`
    #[arg(long, value_name = "N", default_value = "6", value_parser = clap::value_parser!(u16).range(1..=100))]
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

impl From<Rank> for Ranking {
    fn from(rank: Rank) -> Ranking {
        match rank {
            Rank::Theory => Ranking::Theory,
            Rank::Strength => Ranking::Strength,
            Rank::Rule => Ranking::Rule,
            Rank::Siege => Ranking::Siege,
        }
    }
}

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        let input = rejoined(&self.input).join(" ");
        if is_position(&input) {
            self.of_position(run, &parse_position(&input)?, None)
        } else if let Some(named) = Named::find(&input) {
            self.of_position(run, &named.position(), Some(named))
        } else {
            let material = input.parse().map_err(|error| names::unknown(&input, &error))?;
            self.of_endgame(run, material)
        }
    }

    fn attacker(&self, material: Material) -> Color {
        self.attacker.map_or(material.attacker(), Color::from)
    }

    fn of_position(&self, run: &mut Run, position: &Chess, named: Option<&Named>) -> Result<()> {
        if self.filter.filter() != Filter::default() || self.rank.is_some() {
            invalid!("filters and --rank are for an endgame, not a position");
        }
        let results = Results {
            plots: &["safe-squares"],
            ..Results::of("fortress", &["fortresses", "squares"])
        };
        let mut out = run.output(results, &[])?;
        let judge = Judge::new(run.source()?);
        let position = with_clock(position, self.clock.unwrap_or(position.halfmoves()));

        match self.report_position(&mut out, &judge, &position, named) {
            Ok(()) => run.finish(out),
            Err(error @ Error::NotSolved { endgame, .. }) => {
                run.fault(&error);
                run.advise_building(judge.source(), &BTreeMap::from([(endgame, 1)]), "position");
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    fn report_position(&self, out: &mut Output, judge: &Judge, position: &Chess, named: Option<&Named>) -> Result<()> {
        let attacker = self.attacker(Material::of(position.board()));
        let mut men = Vec::new();
        if out.wants("squares") {
            men = safe_squares(judge, position, attacker)?;
            write_squares(out, &men)?;
        }
        if !out.summarizes() && !out.wants("fortresses") {
            return Ok(());
        }

        let defence = Defence::of(judge, position, attacker)?;
        let guide = match defence.fortress() {
            Some(fortress) if out.has_folder() => Some(Guide::of(judge, fortress)?),
            _ => None,
        };
        let report = PositionReport {
            defence: &defence,
            named,
            guide: guide.as_ref(),
            men: &men,
            basis: &Basis::of_defence(judge.source(), &defence),
        };
        report.write(out)?;
        if let Some(advice) = defence.remedy.and_then(advice) {
            note(format_args!("A zone is looked for only in a solved endgame; {advice}."));
        }
        Ok(())
    }

    fn of_endgame(&self, run: &Run, material: Material) -> Result<()> {
        if self.clock.is_some() {
            invalid!("--clock is for a position; a fortress holds at any clock");
        }
        let judge = Judge::new(run.source()?);
        let basis = Basis::of_endgame(judge.source(), material, self.attacker(material), self.filter.filter())?;
        let results = Results {
            plots: &["fortresses"],
            ..Results::of("fortress", &["fortresses", "shelters", "setups", "breaks"])
        };
        let mut out = run.output(results, &[])?;

        if out.wants("setups") || out.wants("breaks") {
            let are_printed = out.prints("setups") || out.prints("breaks");
            match Strengths::check(&basis) {
                Ok(()) => self.report_setups(&mut out, &judge, &basis)?,
                Err(error) if are_printed => return Err(error),
                // The folder can do without these two tables.
                Err(error) => note(format_args!("{error}.")),
            }
        }
        if out.summarizes() || out.wants("fortresses") || out.wants("shelters") {
            self.report_fortresses(&mut out, &judge, &basis)?;
        }
        run.finish(out)
    }

    fn report_setups(&self, out: &mut Output, judge: &Judge, basis: &Basis) -> Result<()> {
        let ranking = self.rank.map(Ranking::from).unwrap_or_default();
        let strengths = Strengths::of(judge.source(), basis, ranking)?;
        write_setups(out, &strengths, basis)?;

        if out.wants("breaks") {
            let mut found = Vec::new();
            for ranked in strengths.setups.iter().take(self.top.into()) {
                found.extend(breaks(judge, basis, &ranked.setup)?);
            }
            write_breaks(out, &found)?;
        }
        Ok(())
    }

    fn report_fortresses(&self, out: &mut Output, judge: &Judge, basis: &Basis) -> Result<()> {
        let discovery = Discovery::of(judge.source(), basis.material, basis.attacker, &basis.filter)?;
        let shelters = if out.summarizes() || out.wants("shelters") {
            shelters(judge.source(), basis)?
        } else {
            Vec::new()
        };
        let mut guides = Vec::new();
        if out.has_folder() {
            for fortress in discovery.fortresses.iter().take(self.top.into()) {
                guides.push(Guide::of(judge, fortress)?);
            }
        }
        let report = EndgameReport {
            discovery: &discovery,
            shelters: &shelters,
            top: self.top.into(),
            guides: &guides,
            basis,
        };
        report.write(out)
    }
}
