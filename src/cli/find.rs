//! `halfmove find`

use std::ops::RangeInclusive;

use halfmove::analysis::find::{Delay, ListOptions, MoveKind, Query, Sort, ZugzwangKind};
use halfmove::chess::material::Material;
use halfmove::chess::rules::Verdict;
use halfmove::engine::plan::Source;
use halfmove::error::Result;

use super::choices::one_of;
use super::options::FilterArgs;
use super::progress::note;
use super::run::{Results, Run};
use crate::cli::invalid;
use crate::report::{Format, Page, counted, probe as report, sources};

/// List or count a class of positions, each once up to symmetry
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove find KRBvKR --zugzwang
  halfmove find KRBvKR --verdict cursed-win --sort longest --top 10
  halfmove find KNNvKP --verdict win --plies 20-30 --calm --sample 50 --format epd
  halfmove find KNNvKP --needs 76- --count
  halfmove find KNNvKP --misleading --top 5
  halfmove find KPvKR --only-move=under-promotion --verdict win")]
pub(super) struct Args {
    /// An endgame of up to six men, such as KRBvKR
    endgame: Material,
    /// Only these verdicts, for the side to move
    #[arg(long, value_delimiter = ',')]
    verdict: Vec<Verdict>,
    /// The clock at which positions are judged, in plies
    #[arg(long, value_name = "N", default_value = "0")]
    clock: u32,
    /// The distance or cursed depth: 29, 20-30, 90- or -5
    #[arg(long, alias = "distance", value_name = "RANGE", value_parser = parse_range, allow_hyphen_values = true)]
    plies: Option<RangeInclusive<u32>>,
    /// The least limit that decides the position, in moves: 82, 51-75 or 76-
    #[arg(long, value_name = "RANGE", value_parser = parse_range, allow_hyphen_values = true, conflicts_with = "clock")]
    needs: Option<RangeInclusive<u32>>,
    /// Won or lost under the limit, but at a greater distance than with none
    #[arg(long)]
    delayed: bool,
    /// Won under the limit, but every move that is best with no limit throws that away
    #[arg(long)]
    misleading: bool,
    /// Reciprocal zugzwangs: each side would rather that the other moved
    #[arg(long, value_name = "KIND", ignore_case = true, num_args = 0..=1, require_equals = true, default_missing_value = "any", value_parser = one_of::<ZugzwangKind>())]
    zugzwang: Option<ZugzwangKind>,
    /// Exactly one of several moves keeps the verdict
    #[arg(long, value_name = "KIND", ignore_case = true, num_args = 0..=1, require_equals = true, default_missing_value = "any", value_parser = one_of::<MoveKind>())]
    only_move: Option<MoveKind>,
    /// Print only how many there are
    #[arg(long, conflicts_with_all = ["sort", "top", "sample"])]
    count: bool,
    /// Sort by distance
    #[arg(long, value_name = "ORDER", ignore_case = true, num_args = 0..=1, default_missing_value = "longest", value_parser = one_of::<Sort>())]
    sort: Option<Sort>,
    /// Only the first N by distance, the longest unless --sort says otherwise
    #[arg(long, value_name = "N", conflicts_with = "sample")]
    top: Option<usize>,
    /// Draw N at random
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// The seed of the sample, and of ties in sorting
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    #[command(flatten)]
    filter: FilterArgs,
}

fn parse_range(text: &str) -> Result<RangeInclusive<u32>> {
    let ends = text.split_once("..").or_else(|| text.split_once('-'));
    let (least, most) = ends.unwrap_or((text, text));
    let bound = |text: &str, if_open: u32| match text.trim() {
        "" => Ok(if_open),
        number => number.parse(),
    };
    match (bound(least, 0), bound(most, u32::MAX)) {
        (Ok(least), Ok(most)) if least <= most => Ok(least..=most),
        _ => invalid!("write a range as 29, 20-30, 90- or -5"),
    }
}

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        let source = run.source()?;
        let material = self.endgame;
        if material == material.swapped() {
            note(format_args!(
                "Both sides of {material} have the same men. A position and its colour reverse count as two."
            ));
        }
        if self.count {
            self.count(run, &source)
        } else {
            self.list(run, &source)
        }
    }

    fn query(&self) -> Query {
        let mut query = Query::default();
        query.filter = self.filter.filter();
        query.verdicts = self.verdict.clone();
        query.clock = self.clock;
        query.plies = self.plies.clone();
        query.needs = self.needs.clone();
        query.zugzwang = self.zugzwang;
        query.only_move = self.only_move;
        if self.misleading {
            query.delay = Some(Delay::Misleading);
        } else if self.delayed {
            query.delay = Some(Delay::Delayed);
        }
        query
    }

    fn title(&self) -> String {
        format!("Positions of {}", self.endgame)
    }

    fn count(&self, run: &mut Run, source: &Source) -> Result<()> {
        // The bare number is printed in any format.
        run.common.format = Format::Text;
        run.common.print = None;
        let mut out = run.output(Results::of("find", &["count"]), &[])?;

        let query = self.query();
        let count = query.count(source, self.endgame)?;

        out.say(count)?;
        out.table("count", || query.count_table(source, self.endgame, count))?;
        out.page(|| Page::new(self.title(), format!("{}: {query}.", counted(count, "position"))))?;
        run.finish(out)
    }

    fn list(&self, run: &mut Run, source: &Source) -> Result<()> {
        let results = Results {
            command: "find",
            tables: &["positions", "endgames"],
            plots: &["boundary"],
            files: &["report.html", "positions.epd"],
        };
        let mut out = run.output(results, &[])?;

        let mut options = ListOptions::default();
        options.sort = self.sort;
        options.top = self.top;
        options.sample = self.sample;
        options.seed = self.seed;
        options.keeping_moves = out.wants_epd();
        let summary = self.query().list(source, self.endgame, &options, |batch| {
            report::write_rows(&mut out, &batch)?;
            if out.summarizes() && !batch.rows.is_empty() {
                out.say(report::listing(&batch))?;
            }
            Ok(())
        })?;

        out.table("endgames", || summary.endgames_table())?;
        out.page(|| report::page(&self.title(), &summary))?;
        let found = counted(summary.rows(), "position");
        note(format_args!(
            "{found}, from {}.",
            sources([source.method_of_whole(self.endgame)])
        ));
        run.finish(out)
    }
}
