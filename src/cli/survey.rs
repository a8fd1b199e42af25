//! `halfmove survey`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use halfmove::analysis::survey::{Baseline, Check, Part, PartTerms, Reach, Survey, SurveyOptions, SurveyTable};
use halfmove::chess::material::{Material, piece_name, role_name};
use halfmove::engine::plan::{MAX_SOLVED_MEN, Source};
use halfmove::error::{Error, Result};
use shakmaty::{Color, Piece, Role};
use strum::VariantArray;

use super::advice::explained;
use super::inputs;
use super::options::FilterArgs;
use super::progress::note;
use super::run::{Results, Run};
use super::squares::parse_piece;
use crate::cli::invalid;
use crate::report::{Output, counted, survey};

/// Count the wins that the rule takes away in whole endgames
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove survey KRBvKR KNNvKP --out report
  halfmove survey KNNvKP --blockaded --turn white --by p
  halfmove survey KRBvKR --limit 50,75,100,none
  halfmove survey KNNvKP --needs --delayed
  halfmove survey KBBvKNN --limit 50,75
  halfmove survey --all --check --format markdown")]
pub(super) struct Args {
    /// Such as KRBvKR, krb-kr or "R+B vs R"; the first side is White
    #[arg(value_name = "ENDGAME", required_unless_present = "all")]
    endgames: Vec<Material>,
    /// Every endgame of up to five men, or with --tables all that they cover, ranked by how much the rule bites
    #[arg(long, conflicts_with = "endgames")]
    all: bool,
    /// With --all: up to N men. All 365 of six men take hours and hundreds of GB; `store plan` says how many
    #[arg(long, value_name = "N", requires = "all", value_parser = clap::value_parser!(u8).range(3..=MAX_SOLVED_MEN as i64))]
    pieces: Option<u8>,
    /// Break the wins down by the square of this piece: K for White's king, p for Black's pawn
    #[arg(long, value_name = "PIECE", value_delimiter = ',', value_parser = parse_piece)]
    by: Vec<Piece>,
    /// Find the least limit that each position needs, and so the wins under every limit
    #[arg(long, conflicts_with_all = ["sample", "part", "merge"])]
    needs: bool,
    /// Count the wins that the limit only delays, and those that the best move with no limit throws away
    #[arg(long, conflicts_with_all = ["sample", "part", "merge"])]
    delayed: bool,
    /// Estimate from N random positions a side [default: 100000 for seven men, and for six with --tables]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    sample: Option<u64>,
    /// The seed of the sample
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// Exit 1 unless the counts equal the published ones
    #[arg(long)]
    check: bool,
    /// Exit 1 unless the counts equal those in an earlier outcomes.csv, or its folder
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Also write one endgame's results to this file, for --merge
    #[arg(long, value_name = "FILE", conflicts_with_all = ["all", "merge", "sample"])]
    part: Option<PathBuf>,
    /// Take the results from these parts, or folders of them, and solve nothing
    #[arg(long, value_name = "PARTS", num_args = 1.., conflicts_with = "sample")]
    merge: Vec<PathBuf>,
    #[command(flatten)]
    filter: FilterArgs,
}

/// The names of the plots. `K*` stands for an endgame.
fn plots() -> Vec<String> {
    let mut plots = [
        "verdicts",
        "clock",
        "limits",
        "curve",
        "K*-distances",
        "K*-needs",
        "K*-clock",
    ]
    .map(String::from)
    .to_vec();
    for color in Color::ALL {
        plots.extend(Role::ALL.map(|role| format!("K*-by-{color}-{}", role_name(role))));
    }
    plots
}

/// Drops the endgames that cannot be surveyed, and names them before any long work.
fn drop_unfit(run: &mut Run, sources: &[Source], endgames: &mut Vec<Material>, options: &SurveyOptions) {
    let mut without_tables = BTreeSet::new();
    endgames.retain(|&material| {
        let checked = sources
            .iter()
            .try_for_each(|source| Survey::check(source, material, options));
        match &checked {
            Ok(()) => {}
            Err(error @ Error::MissingTables(_)) => {
                run.fault(format_args!("{material}: {error}"));
                without_tables.insert(material.normalized());
            }
            Err(error) => run.fault(explained(error)),
        }
        checked.is_ok()
    });
    if !without_tables.is_empty() {
        run.advise(without_tables);
    }
}

fn report_check(run: &mut Run, check: &Check) {
    for difference in &check.differences {
        run.failed_check(difference);
    }
    if check.differences.is_empty() {
        note(format_args!(
            "Checked {} against {}: all equal.",
            counted(check.rows, "row"),
            check.other
        ));
    }
}

fn check_part(path: &Path, endgames: &[Material]) -> Result<()> {
    if endgames.len() > 1 {
        invalid!("a part holds one endgame");
    }
    if path.exists() && Part::read(path).is_err() {
        return Err(Error::io(path, "this file is not a part, and is left alone"));
    }
    Ok(())
}

impl Args {
    fn output(&self, run: &Run, inputs: &[PathBuf]) -> Result<Output> {
        let tables: Vec<_> = SurveyTable::VARIANTS.iter().map(|table| table.name()).collect();
        let plots = plots();
        let plots: Vec<_> = plots.iter().map(String::as_str).collect();
        let mut out = run.output(
            Results {
                plots: &plots,
                ..Results::of("survey", &tables)
            },
            inputs,
        )?;
        out.checking(self.check || self.baseline.is_some());
        Ok(out)
    }

    /// Printing a table asks for what it takes.
    fn options(&self, out: &Output) -> Result<SurveyOptions> {
        let mut options = SurveyOptions::default();
        options.filter = self.filter.filter();
        options.squares = out.wants("squares") || !self.by.is_empty() || self.part.is_some();
        options.sample = self.sample;
        options.seed = self.seed;
        options.needs = self.needs || ["needs", "curve", "neediest"].iter().any(|table| out.prints(table));
        options.delays = self.delayed || out.prints("delays");
        if options.needs || options.delays {
            if self.part.is_some() || !self.merge.is_empty() {
                invalid!("parts hold neither needs nor delays");
            }
            if out.prints("outcomes") && !out.has_folder() {
                note("The main table has neither needs nor delays; add --print needs, curve, neediest or delays.");
            }
        }
        Ok(options)
    }

    fn endgames(&self, sources: &[Source], options: &SurveyOptions) -> Result<Vec<Material>> {
        let mut endgames = self.endgames.clone();
        let mut seen = BTreeSet::new();
        endgames.retain(|&material| seen.insert(material));
        if self.all {
            let reach = match self.pieces {
                Some(men) => Reach::Men(men.into()),
                // A sample has no published counts to be checked against.
                None if self.check => Reach::Exact,
                None => Reach::ExactOrSampled,
            };
            endgames = Survey::every_endgame(sources, reach, &options.filter);
        }
        if endgames.is_empty() {
            invalid!(
                "no tables were found for an endgame that the filters fit; `halfmove tables list` shows what was found"
            );
        }
        for &piece in &self.by {
            if endgames.iter().all(|material| material.count(piece) == 0) {
                invalid!(
                    "--by: there is no {}; capitals are White's men and small letters Black's",
                    piece_name(piece)
                );
            }
        }
        Ok(endgames)
    }

    /// For each endgame that could be surveyed, its surveys by limit.
    fn surveyed(
        &self,
        run: &mut Run,
        sources: &[Source],
        mut endgames: Vec<Material>,
        options: &SurveyOptions,
    ) -> Result<Vec<Vec<Survey>>> {
        drop_unfit(run, sources, &mut endgames, options);
        if self.all {
            note(format_args!("Surveying {}.", counted(endgames.len() as u64, "endgame")));
        }
        let mut by_endgame = Vec::new();
        for surveys in Survey::under_each(sources, &endgames, options)? {
            match surveys {
                Ok(surveys) => by_endgame.push(surveys),
                Err(error) => run.fatal(&error),
            }
        }
        Ok(by_endgame)
    }

    pub fn run(self, run: &mut Run) -> Result<()> {
        let mut sources = run.sources()?;
        // The later jobs of a census count on finding this one's solutions.
        if self.part.is_some() && !run.common.no_store {
            sources = sources.into_iter().map(Source::keeping_everything).collect();
        }
        let baseline = self
            .baseline
            .clone()
            .map(|path| if path.is_dir() { path.join("outcomes.csv") } else { path });
        let parts: Vec<_> = self
            .merge
            .iter()
            .flat_map(|path| inputs::files(run, path, &["json"]))
            .collect();
        let mut out = self.output(run, &[baseline.as_slice(), &parts].concat())?;
        let baseline = baseline.as_deref().map(Baseline::open).transpose()?;
        let options = self.options(&out)?;
        let endgames = self.endgames(&sources, &options)?;
        let terms = PartTerms::of(&sources, &options);
        if let Some(path) = &self.part {
            check_part(path, &endgames)?;
        }

        let mut by_endgame = if self.merge.is_empty() {
            self.surveyed(run, &sources, endgames, &options)?
        } else {
            Part::merge(&parts, &endgames, &terms)?
        };
        if by_endgame.is_empty() {
            return Ok(());
        }
        if self.all || by_endgame.len() > 2 {
            Survey::rank(&mut by_endgame);
        }
        let surveys: Vec<_> = by_endgame.into_iter().flatten().collect();

        if let Some(path) = &self.part
            && let Some(part) = Part::of(&surveys, &terms)
        {
            part.write(path)?;
        }
        survey::write(&mut out, &surveys, &self.by, &options)?;
        if self.check {
            report_check(run, &Check::against_published(&surveys));
        }
        if let Some(baseline) = &baseline {
            report_check(run, &Check::against(baseline, &surveys));
        }
        run.finish(out)
    }
}
