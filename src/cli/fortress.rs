//! `halfmove fortress`

use clap::ValueEnum;
use halfmove::analysis::fortress::{Defence, Discovery, Ranking, Strengths, breaks, safe_squares, shelters};
use halfmove::chess::fen::{parse_position, with_clock};
use halfmove::chess::filter::Filter;
use halfmove::chess::material::Material;
use halfmove::error::Result;
use halfmove::judge::Judge;
use halfmove::teach::lessons::Guide;
use halfmove::teach::named::Named;
use shakmaty::{Chess, Color, Position};

use super::inputs::{is_position, rejoined};
use super::options::{FilterArgs, Side};
use super::progress::note;
use super::run::{Results, Run};
use crate::cli::invalid;
use crate::report::fortress::Basis;
use crate::report::{Output, fortress};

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

impl Args {
    fn attacker(&self, material: Material) -> Color {
        self.attacker.map_or(material.attacker(), Color::from)
    }

    fn of_position(&self, run: &Run, position: &Chess, named: Option<&Named>) -> Result<Output> {
        if self.filter.filter() != Filter::default() || self.rank.is_some() {
            invalid!("filters and --rank are for an endgame, not a position");
        }
        let results = Results {
            plots: &["safe-squares"],
            ..Results::of("fortress", &["fortresses", "squares"])
        };
        let mut out = run.output(results, &[])?;
        let judge = Judge::new(run.source()?);
        let position = &with_clock(position, self.clock.unwrap_or(position.halfmoves()));
        let material = Material::of(position.board());
        let attacker = self.attacker(material);
        judge.source().prepare(material)?;
        let men = if out.wants("squares") {
            safe_squares(&judge, position, attacker)?
        } else {
            Vec::new()
        };
        fortress::write_squares(&mut out, &men)?;
        if out.summarizes() || out.wants("fortresses") {
            let defence = Defence::of(&judge, position, attacker)?;
            let taught = defence.fortress().filter(|_| out.has_folder());
            let guide = taught.map(|fortress| Guide::of(&judge, fortress)).transpose()?;
            let limits = judge.source().limits().clone();
            let method = defence.judgement.method;
            let basis = Basis {
                material,
                limits,
                method,
                filter: Filter::default(),
            };
            fortress::write_defence(&mut out, (&defence, named), (guide.as_ref(), &men), &basis)?;
        }
        Ok(out)
    }

    fn of_endgame(&self, run: &Run, material: Material) -> Result<Output> {
        let source = run.source()?;
        let attacker = self.attacker(material);
        let filter = self.filter.filter().with_natural_bishops(material);
        filter.check(material)?;
        if self.clock.is_some() {
            invalid!("--clock is for a position; a fortress holds at any clock");
        } else if filter.turn == Some(!attacker) {
            invalid!("a fortress is stated with the attacker to move, and here that is {attacker}");
        }
        let tables = ["fortresses", "shelters", "setups", "breaks"];
        let mut out = run.output(
            Results {
                plots: &["fortresses"],
                ..Results::of("fortress", &tables)
            },
            &[],
        )?;
        let basis = Basis {
            material,
            limits: source.limits().clone(),
            method: source.method_of_whole(material),
            filter,
        };
        let judge = Judge::new(source.clone());
        let top = usize::from(self.top);
        let filter = &basis.filter;
        match Strengths::check(material, attacker) {
            _ if !out.wants("setups") && !out.wants("breaks") => {}
            Err(error) if !out.prints("setups") && !out.prints("breaks") => note(format_args!("{error}.")),
            _ => {
                let ranking = self.rank.map_or(Ranking::Strength, |rank| {
                    [Ranking::Theory, Ranking::Strength, Ranking::Rule, Ranking::Siege][rank as usize]
                });
                let strengths = Strengths::of(&source, material, attacker, filter, ranking)?;
                let mut broken = Vec::new();
                fortress::write_setups(&mut out, &strengths, &basis)?;
                for (setup, _) in strengths.0.iter().take(top).filter(|_| out.wants("breaks")) {
                    broken.extend(
                        breaks(&judge, material, attacker, filter, setup)?
                            .into_iter()
                            .map(|position| (*setup, position)),
                    );
                }
                fortress::write_breaks(&mut out, &broken)?;
            }
        }
        if out.summarizes() || out.wants("fortresses") || out.wants("shelters") {
            let found = Discovery::of(&source, material, attacker, filter)?;
            let rule = if out.summarizes() || out.wants("shelters") {
                shelters(&source, material, attacker, filter)?
            } else {
                Vec::new()
            };
            let taught = found.fortresses.iter().take(top).filter(|_| out.has_folder());
            let guides = taught
                .map(|fortress| Guide::of(&judge, fortress))
                .collect::<Result<Vec<_>>>()?;
            fortress::write_discovery(&mut out, (&found, &rule), (top, &guides), &basis)?;
        }
        Ok(out)
    }

    pub fn run(self, run: &mut Run) -> Result<()> {
        let input = rejoined(&self.input).join(" ");
        let out = match Named::find(&input) {
            _ if is_position(&input) => self.of_position(run, &parse_position(&input)?, None),
            Some(named) => self.of_position(run, &named.position(), Some(named)),
            None => self.of_endgame(
                run,
                input.parse().map_err(|error| super::names::unknown(&input, &error))?,
            ),
        };
        run.finish(out?)
    }
}
