//! `halfmove find`

use std::ops::RangeInclusive;

use clap::ValueEnum;
use halfmove::MoveKind;
use halfmove::analysis::find;
use halfmove::analysis::find::{Delay, Found, Order, Pick, Query, Zugzwang, ZugzwangKind};
use halfmove::analysis::positions::{BatchStats, Record};
use halfmove::analysis::table::Table;
use halfmove::chess::material::Material;
use halfmove::chess::rules::Verdict;
use halfmove::error::Result;
use halfmove::judge::{Judge, Precision};

use super::choices::one_of;
use super::options::FilterArgs;
use super::progress::note;
use super::rows::answer;
use super::run::{Results, Run};
use crate::cli::invalid;
use crate::report::probe::Columns;
use crate::report::{Format, Page, counted, probe};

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
    #[arg(long, value_name = "ORDER", ignore_case = true, num_args = 0..=1, default_missing_value = "longest")]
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

#[derive(Clone, Copy, ValueEnum)]
enum Sort {
    Longest,
    Shortest,
}

fn parse_range(text: &str) -> Result<RangeInclusive<u32>> {
    let (least, most) = text
        .split_once("..")
        .or_else(|| text.split_once('-'))
        .unwrap_or((text, text));
    let bound = |text: &str, open: u32| {
        if text.trim().is_empty() {
            Ok(open)
        } else {
            text.trim().parse()
        }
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
        let mut query = Query::default();
        query.filter = self.filter.filter();
        query.verdicts = self.verdict;
        query.clock = self.clock;
        query.plies = self.plies;
        query.needs = self.needs;
        query.delay = self
            .misleading
            .then_some(Delay::Misleading)
            .or(self.delayed.then_some(Delay::Delayed));
        query.zugzwang = self.zugzwang;
        query.only_move = self.only_move;
        let results = if self.count {
            // The bare number is printed in any format.
            run.common.format = Format::Text;
            run.common.print = None;
            Results::of("find", &["count"])
        } else {
            let files = &["report.html", "positions.epd"];
            Results {
                plots: &["boundary"],
                files,
                ..Results::of("find", &["positions", "endgames"])
            }
        };
        let mut out = run.output(results, &[])?;
        if material == material.swapped() {
            note(format_args!(
                "Both sides of {material} have the same men. A position and its colour reverse count as two."
            ));
        }
        if self.count {
            let count = query.count(&source, material)?;
            out.say(count)?;
            out.table("count", || {
                Table::of(&[()])
                    .with("material", |()| material)
                    .with("limit", |()| source.limits().to_string())
                    .with("positions", |()| count)
                    .with("source", |()| source.method(material).name())
                    .with("sample", |()| false)
                    .with("filter", |()| query.to_string())
                    .done()
            })?;
            out.page(|| {
                Page::new(
                    format!("Positions of {material}"),
                    format!("{}: {query}.", counted(count, "position")),
                )
            })?;
            return run.finish(out);
        }

        let judge = Judge::new(source.clone());
        let mut stats = BatchStats::default();
        let columns = Columns {
            plies: true,
            needs: query.needs.is_some(),
            zugzwang: query.zugzwang.is_some(),
            ..Columns::default()
        };
        let mut take = |found: Vec<Found>| {
            let record = |found: &Found| Record::new(String::new(), "", Ok(found.position.clone()));
            let wants_epd = out.wants_epd();
            let mut rows = answer(&judge, found.iter().map(record).collect(), Precision::Verdict, |_| {
                wants_epd
            });
            for (row, found) in rows.iter_mut().zip(&found) {
                // The atlas has already settled what the table rounds.
                let judgement = &mut row.answer.as_mut().map_err(|error| error.clone())?.judgement;
                judgement.plies = found.plies;
                judgement.exact = true;
                stats.add(&found.position, judgement);
            }
            let positions = |wanted| {
                found
                    .iter()
                    .filter(|_| wanted)
                    .map(|found| found.position.clone())
                    .collect::<Vec<_>>()
            };
            for (row, needs) in rows.iter_mut().zip(judge.needs(&positions(columns.needs))) {
                row.needs = needs?;
            }
            for (row, zugzwang) in rows
                .iter_mut()
                .zip(judge.each(&positions(columns.zugzwang), Zugzwang::of))
            {
                row.zugzwang = Some(zugzwang?);
            }
            probe::write_rows(&mut out, &rows, &columns)?;
            if out.summarizes() && !rows.is_empty() {
                out.say(probe::listing(&rows, &columns))
            } else {
                Ok(())
            }
        };
        let sort = self.sort.or(self.top.map(|_| Sort::Longest)).map(|sort| {
            if matches!(sort, Sort::Longest) {
                Order::Longest
            } else {
                Order::Shortest
            }
        });
        match self.sample.map(|_| Order::Random).or(sort) {
            None => query.stream(&source, material, &mut take)?,
            Some(order) => {
                let mut found = find::pick(
                    &source,
                    material,
                    &[Pick {
                        query,
                        order,
                        most: self.sample.or(self.top),
                        seed: self.seed,
                    }],
                )?
                .remove(0);
                if let Some(sort) = sort {
                    found.sort_by_key(|found| {
                        if sort == Order::Longest {
                            u32::MAX - found.plies
                        } else {
                            found.plies
                        }
                    });
                }
                let mut rest = found.into_iter();
                take(rest.by_ref().take(find::BATCH).collect())?;
                while rest.len() > 0 {
                    take(rest.by_ref().take(find::BATCH).collect())?;
                }
            }
        }
        probe::statistics(&mut out, &stats, source.limits(), false)?;
        out.page(|| probe::statistics_page(&format!("Positions of {material}"), &stats, source.limits()))?;
        note(format_args!(
            "{}, from {}.",
            counted(stats.total().total(), "position"),
            crate::report::sources([source.method(material)])
        ));
        run.finish(out)
    }
}
