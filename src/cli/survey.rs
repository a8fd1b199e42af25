//! `halfmove survey`

use std::collections::BTreeSet;
use std::path::PathBuf;

use halfmove::analysis::survey::{Baseline, Check, Part, Survey, SurveyOptions, merged};
use halfmove::chess::material::{Material, piece_name, role_name};
use halfmove::engine::plan::{MAX_MEN, Method, Source, UNASKED_MEN};
use halfmove::error::{Error, Result};
use halfmove::system::input::Lines;
use halfmove::words::list;
use shakmaty::{Color, Piece, Role};

use super::inputs;
use super::options::{Common, FilterArgs};
use super::progress::note;
use super::run::{Results, Run};
use super::squares::parse_piece;
use crate::cli::invalid;
use crate::report::{counted, survey};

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
    #[arg(long, value_name = "N", requires = "all", value_parser = clap::value_parser!(u8).range(3..=MAX_MEN as i64))]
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

/// All that a survey's results depend on, beside its endgame.
fn made_with(sources: &[Source], common: &Common, options: &SurveyOptions) -> String {
    let limits = format!("limit {}", list(sources.iter().map(Source::limits)));
    let source = if common.solve {
        "--solve"
    } else if common.tables.is_empty() {
        ""
    } else {
        "--tables"
    };
    let seed = if options.seed == 0 {
        String::new()
    } else {
        format!("seed {}", options.seed)
    };
    let parts = [limits, source.into(), options.filter.to_string(), seed];
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("; ")
}

impl Args {
    fn endgames(&self, sources: &[Source], common: &Common, options: &SurveyOptions) -> Result<Vec<Material>> {
        if !self.all {
            let mut seen = BTreeSet::new();
            return Ok(self
                .endgames
                .iter()
                .copied()
                .filter(|&material| seen.insert(material))
                .collect());
        }
        let mut all = match common.solve || common.tables.is_empty() {
            true => Material::all(self.pieces.map_or(UNASKED_MEN, usize::from)),
            false => sources[0].tables().endgames(),
        };
        // Of larger files only samples can be drawn, and only at fifty moves or none.
        let can_be_sampled = |material| {
            !self.check
                && sources
                    .iter()
                    .all(|source| source.method_of_whole(material) == Method::Syzygy)
        };
        all.retain(|&material| match self.pieces {
            Some(most) => material.men() <= most.into(),
            None => material.men() <= UNASKED_MEN || can_be_sampled(material),
        });
        all.retain(|&material| options.filter.check(material).is_ok());
        if all.is_empty() {
            invalid!(
                "no tables were found for an endgame that the filters fit; `halfmove tables list` shows what was found"
            );
        }
        Ok(all.into_iter().collect())
    }

    /// For each endgame that could be surveyed, its surveys by limit.
    fn surveyed(
        &self,
        run: &mut Run,
        sources: &[Source],
        mut endgames: Vec<Material>,
        options: &SurveyOptions,
    ) -> Vec<Vec<Survey>> {
        // Whatever would stop an endgame is named before any long work.
        let mut missing = BTreeSet::new();
        endgames.retain(|&material| {
            match sources
                .iter()
                .try_for_each(|source| Survey::check(source, material, options))
            {
                Ok(()) => true,
                Err(error) => {
                    run.fault(if matches!(error, Error::MissingTables(_)) {
                        format!("{material}: {error}")
                    } else {
                        error.to_string()
                    });
                    missing.extend(matches!(error, Error::MissingTables(_)).then(|| material.normalized()));
                    false
                }
            }
        });
        if !missing.is_empty() {
            run.advise(missing);
        }
        if self.all {
            note(format_args!("Surveying {}.", counted(endgames.len() as u64, "endgame")));
        }

        let mut by_endgame: Vec<Vec<Survey>> = endgames.iter().map(|_| Vec::new()).collect();
        for (number, source) in sources.iter().enumerate() {
            // What a position needs does not depend on the limit.
            let mut options = options.clone();
            options.needs = options.needs && number == 0;
            for (survey, limits) in Survey::of_all(source, &endgames, &options)
                .into_iter()
                .zip(&mut by_endgame)
            {
                survey.map_or_else(|error| run.fatal(&error), |survey| limits.push(survey));
            }
        }
        // An endgame that lacks a limit would skew the comparison.
        by_endgame.retain(|limits| limits.len() == sources.len());
        by_endgame
    }

    pub fn run(mut self, run: &mut Run) -> Result<()> {
        self.baseline = self
            .baseline
            .map(|path| if path.is_dir() { path.join("outcomes.csv") } else { path });
        let sources = run.sources()?;
        let tables = [
            "outcomes",
            "distances",
            "clock",
            "records",
            "squares",
            "limits",
            "needs",
            "curve",
            "neediest",
            "delays",
        ];
        let by_square: Vec<_> = Color::ALL
            .into_iter()
            .flat_map(|color| Role::ALL.map(|role| format!("K*-by-{color}-{}", role_name(role))))
            .collect();
        let plots = [
            "verdicts",
            "clock",
            "limits",
            "curve",
            "K*-distances",
            "K*-needs",
            "K*-clock",
        ]
        .into_iter();
        let plots: Vec<_> = plots.chain(by_square.iter().map(String::as_str)).collect();
        let parts: Vec<_> = self
            .merge
            .iter()
            .flat_map(|path| inputs::files(run, path, &["json"]))
            .collect();
        let mut out = run.output(
            Results {
                plots: &plots,
                ..Results::of("survey", &tables)
            },
            &[self.baseline.as_slice(), &parts].concat(),
        )?;
        out.checking(self.check || self.baseline.is_some());
        let baseline = self
            .baseline
            .as_deref()
            .map(|path| Baseline::read(Lines::open(path)?))
            .transpose()?;
        let mut options = SurveyOptions::default();
        options.filter = self.filter.filter();
        options.squares = out.wants("squares") || !self.by.is_empty() || self.part.is_some();
        options.sample = self.sample;
        options.seed = self.seed;
        options.needs = self.needs || ["needs", "curve", "neediest"].iter().any(|table| out.prints(table));
        options.delays = self.delayed || out.prints("delays");
        if (options.needs || options.delays) && (self.part.is_some() || !self.merge.is_empty()) {
            invalid!("parts hold neither needs nor delays");
        }
        if (options.needs || options.delays) && out.prints("outcomes") && !out.has_folder() {
            note("The main table has neither needs nor delays; add --print needs, curve, neediest or delays.");
        }
        let endgames = self.endgames(&sources, &run.common, &options)?;
        if let Some(&piece) = self
            .by
            .iter()
            .find(|&&piece| endgames.iter().all(|material| material.count(piece) == 0))
        {
            invalid!(
                "--by: there is no {}; capitals are White's men and small letters Black's",
                piece_name(piece)
            );
        }

        let made_with = made_with(&sources, &run.common, &options);
        if let Some(part) = &self.part {
            if endgames.len() > 1 {
                invalid!("a part holds one endgame");
            } else if part.exists() && Part::read(part).is_err() {
                return Err(Error::io(part, "this file is not a part, and is left alone"));
            }
        }
        let mut by_endgame = if self.merge.is_empty() {
            self.surveyed(run, &sources, endgames, &options)
        } else {
            let limits: Vec<_> = sources.iter().map(|source| source.limits().clone()).collect();
            merged(&parts, &endgames, &made_with, (&limits, &options.filter))?
        };
        if by_endgame.is_empty() {
            return Ok(());
        }
        if self.all || by_endgame.len() > 2 {
            by_endgame.sort_by(|a, b| {
                b[0].bite()
                    .total_cmp(&a[0].bite())
                    .then(b[0].material.cmp(&a[0].material))
            });
        }
        let surveys: Vec<_> = by_endgame.into_iter().flatten().collect();
        if let Some(part) = &self.part {
            Part::write(part, &made_with, &surveys)?;
        }
        survey::write(&mut out, &surveys, &self.by, options.needs)?;
        let published = self.check.then(|| Check::against_published(&surveys));
        for check in published
            .into_iter()
            .chain(baseline.map(|baseline| Check::against(&baseline, &surveys)))
        {
            check
                .differences
                .iter()
                .for_each(|difference| run.failed_check(difference));
            if check.differences.is_empty() {
                note(format_args!(
                    "Checked {} against {}: all equal.",
                    counted(check.rows, "row"),
                    check.other
                ));
            }
        }
        run.finish(out)
    }
}
