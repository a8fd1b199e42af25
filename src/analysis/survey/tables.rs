//! The tables of a survey. docs/commands.md lists their columns.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Square};

use super::{Counts, Survey, Tally, interval};
use crate::analysis::table::{Table, TableBuilder};
use crate::chess::fen::fen_of;
use crate::chess::rules::Verdict;
use crate::engine::plan::Method;

/// One of the tables that surveys make.
///
/// ```
/// use halfmove::analysis::survey::SurveyTable;
/// use halfmove::{Source, Survey, SurveyOptions, Tables};
///
/// let survey = Survey::of(&Source::new(Tables::embedded()), "KRvK".parse()?, &SurveyOptions::default())?;
/// let outcomes = SurveyTable::Outcomes.of(&[survey]);
/// assert_eq!(outcomes.column("win").and_then(|cells| cells.integers()), Some(&[Some(21_959), Some(0)][..]));
/// # Ok::<(), halfmove::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum SurveyTable {
    /// The positions of each verdict.
    Outcomes,
    /// The decided positions, by verdict and plies.
    Distances,
    /// The wins that are drawn by rule at each clock.
    Clock,
    /// One longest position of each verdict.
    Records,
    /// The verdicts by the square of each man. It takes [`squares`](super::SurveyOptions::squares).
    Squares,
    /// What each limit gives back of that which the lowest draws.
    Limits,
    /// The positions by the least limit that they need. It takes [`needs`](super::SurveyOptions::needs), as do the
    /// next two.
    Needs,
    /// The decided positions under every limit.
    Curve,
    /// One position that needs most, of each verdict.
    Neediest,
    /// The wins that the limit only delays. It takes [`delays`](super::SurveyOptions::delays).
    Delays,
}

impl SurveyTable {
    /// Its name, such as `outcomes`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The table of these surveys. Those of one endgame should come by rising limit.
    pub fn of(self, surveys: &[Survey]) -> Table {
        match self {
            SurveyTable::Outcomes => outcomes(surveys),
            SurveyTable::Distances => {
                let rows = rows(surveys, |_, tally| bins(&tally.distances));
                with_method(with_bins(keyed(&rows), "plies"))
            }
            SurveyTable::Clock => clock(surveys),
            SurveyTable::Records => {
                let rows = rows(surveys, |_, tally| records(&tally.longest));
                with_method(with_records(keyed(&rows), "plies"))
            }
            SurveyTable::Squares => squares(surveys),
            SurveyTable::Limits => limits(surveys),
            SurveyTable::Needs => {
                let rows = rows(surveys, |_, tally| bins(&tally.needs));
                with_method_of_needs(with_bins(keyed_without_limit(&rows), "needs"))
            }
            SurveyTable::Curve => curve(surveys),
            SurveyTable::Neediest => {
                let rows = rows(surveys, |_, tally| records(&tally.neediest));
                with_method_of_needs(with_records(keyed_without_limit(&rows), "needs"))
            }
            SurveyTable::Delays => delays(surveys),
        }
    }
}

/// One of the items that a survey has for one side to move.
struct Row<'a, T> {
    survey: &'a Survey,
    tally: &'a Tally,
    item: T,
}

type Columns<'a, T> = TableBuilder<'a, Row<'a, T>>;

/// So many positions have this verdict and this length: plies, or moves needed.
struct Bin {
    verdict: Verdict,
    length: u32,
    positions: u64,
}

/// A position of this verdict that has the greatest length.
struct Record<'a> {
    verdict: Verdict,
    length: u32,
    position: &'a Chess,
}

struct Share {
    part: u64,
    whole: u64,
}

fn rows<'a, I: IntoIterator>(
    surveys: &'a [Survey],
    items: impl Fn(&'a Survey, &'a Tally) -> I,
) -> Vec<Row<'a, I::Item>> {
    let mut rows = Vec::new();
    for survey in surveys {
        for tally in &survey.sides {
            rows.extend(items(survey, tally).into_iter().map(|item| Row { survey, tally, item }));
        }
    }
    rows
}

/// The best verdict first.
fn bins(counts: &BTreeMap<(Verdict, u32), u64>) -> impl Iterator<Item = Bin> {
    let of_verdict = |verdict| counts.range((verdict, 0)..=(verdict, u32::MAX));
    let in_order = Verdict::ALL.into_iter().flat_map(of_verdict);
    in_order.map(|(&(verdict, length), &positions)| Bin {
        verdict,
        length,
        positions,
    })
}

fn records(greatest: &BTreeMap<Verdict, (u32, Chess)>) -> impl Iterator<Item = Record<'_>> {
    greatest.iter().rev().map(|(&verdict, (length, position))| Record {
        verdict,
        length: *length,
        position,
    })
}

fn with_bins<'a>(table: Columns<'a, Bin>, length: &str) -> Columns<'a, Bin> {
    table
        .with("verdict", |row| row.item.verdict)
        .with(length, |row| row.item.length)
        .with("positions", |row| row.item.positions)
}

fn with_records<'a>(table: Columns<'a, Record<'a>>, length: &str) -> Columns<'a, Record<'a>> {
    table
        .with("verdict", |row| row.item.verdict)
        .with(length, |row| row.item.length)
        .with("fen", |row| fen_of(row.item.position))
}

fn keyed<'a, T: Sync>(rows: &'a [Row<'a, T>]) -> Columns<'a, T> {
    Table::of(rows)
        .with("material", |row| row.survey.material)
        .with("limit", |row| row.survey.limit())
        .with("turn", |row| row.tally.turn)
}

/// What a position needs depends on no limit.
fn keyed_without_limit<'a, T: Sync>(rows: &'a [Row<'a, T>]) -> Columns<'a, T> {
    Table::of(rows)
        .with("material", |row| row.survey.material)
        .with("turn", |row| row.tally.turn)
}

/// Ends a table with how its counts were made.
fn with_method<T: Sync>(table: Columns<T>) -> Table {
    table
        .with("source", |row| row.survey.method.name())
        .with("sample", |row| row.survey.is_sample)
        .with("filter", |row| row.survey.filter.to_string())
        .with("exceptions", |row| row.survey.limits.exceptions())
        .with("limit_moves", |row| row.survey.limit().in_moves())
        .done()
}

/// Needs are always the solver's finding.
fn with_method_of_needs<T: Sync>(table: Columns<T>) -> Table {
    table
        .with("source", |_| Method::Solver.name())
        .with("sample", |_| false)
        .with("filter", |row| row.survey.filter.to_string())
        .done()
}

fn has_samples(surveys: &[Survey]) -> bool {
    surveys.iter().any(|survey| survey.is_sample)
}

/// A share, and if some of the `surveys` are samples the ends of its 95% interval.
fn with_share<'a, T: Sync>(
    table: Columns<'a, T>,
    name: &str,
    surveys: &[Survey],
    share_of: impl Fn(&Row<T>) -> Share + Sync,
) -> Columns<'a, T> {
    let table = table.with(name, |row| {
        let Share { part, whole } = share_of(row);
        (whole > 0).then(|| part as f64 / whole as f64)
    });
    if !has_samples(surveys) {
        return table;
    }
    let ends = |row: &Row<T>| {
        let Share { part, whole } = share_of(row);
        interval(part, whole).filter(|_| row.survey.is_sample)
    };
    table
        .with(&format!("{name}_low"), |row| ends(row).map(|(low, _)| low))
        .with(&format!("{name}_high"), |row| ends(row).map(|(_, high)| high))
}

fn outcomes(surveys: &[Survey]) -> Table {
    let rows = rows(surveys, |_, tally| [tally.counts]);
    let mut table = keyed(&rows)
        .with("positions", |row| row.item.total())
        .with_verdicts(|row, verdict| row.item[verdict]);
    table = with_share(table, "cursed_share", surveys, |row| Share {
        part: row.item[Verdict::CursedWin],
        whole: row.item.theoretical_wins(),
    });
    if has_samples(surveys) {
        for verdict in Verdict::ALL {
            let name = format!("{}_share", verdict.name().replace('-', "_"));
            table = with_share(table, &name, surveys, |row| Share {
                part: row.item[verdict],
                whole: row.item.total(),
            });
        }
    }
    with_method(table)
}

fn clock(surveys: &[Survey]) -> Table {
    let rows = rows(surveys, |survey, _| 0..survey.clocks());
    let table = keyed(&rows)
        .with("clock", |row| row.item)
        .with("theoretical_wins", |row| row.tally.counts.theoretical_wins())
        .with("drawn_by_rule", |row| row.tally.drawn_by_rule_at(row.item));
    with_method(with_share(table, "share", surveys, |row| Share {
        part: row.tally.drawn_by_rule_at(row.item),
        whole: row.tally.counts.theoretical_wins(),
    }))
}

struct OnSquare {
    piece: char,
    square: Square,
    counts: Counts,
}

fn squares(surveys: &[Survey]) -> Table {
    let rows = rows(surveys, |_, tally| {
        let all = tally.squares.iter().flat_map(|(piece, counts)| {
            Square::ALL.map(|square| OnSquare {
                piece: piece.char(),
                square,
                counts: counts[square as usize],
            })
        });
        all.filter(|on| on.counts.total() > 0)
    });
    let table = keyed(&rows)
        .with("piece", |row| row.item.piece.to_string())
        .with("square", |row| row.item.square.to_string())
        .with("positions", |row| row.item.counts.total())
        .with_verdicts(|row, verdict| row.item.counts[verdict]);
    with_method(table)
}

fn limits(surveys: &[Survey]) -> Table {
    let rows = rows(surveys, |survey, tally| {
        let lowest = surveys.iter().find(|other| other.material == survey.material)?;
        Some(lowest.side(tally.turn)?.counts)
    });
    let gain = |row: &Row<Counts>, verdict| row.tally.counts[verdict] as i64 - row.item[verdict] as i64;
    let table = keyed(&rows)
        .with("theoretical_wins", |row| row.tally.counts.theoretical_wins())
        .with("win", |row| row.tally.counts[Verdict::Win])
        .with("cursed_win", |row| row.tally.counts[Verdict::CursedWin])
        .with("given_back", |row| gain(row, Verdict::Win))
        .with("decided", |row| row.tally.counts.decided())
        .with("drawn_by_rule", |row| row.tally.counts.drawn_by_rule())
        .with("decided_given_back", |row| {
            gain(row, Verdict::Win) + gain(row, Verdict::Loss)
        });
    with_method(table)
}

fn curve(surveys: &[Survey]) -> Table {
    let rows = rows(surveys, |survey, _| 1..=survey.most_needed().unwrap_or(0));
    let within = |row: &Row<u32>, verdict| row.tally.decided_within(verdict, row.item);
    let table = keyed_without_limit(&rows)
        .with("limit", |row| row.item)
        .with("win", |row| within(row, Verdict::Win))
        .with("loss", |row| within(row, Verdict::Loss))
        .with("decided", |row| row.tally.counts.decided())
        .with("drawn_by_rule", |row| {
            row.tally.counts.decided() - within(row, Verdict::Win) - within(row, Verdict::Loss)
        });
    with_method_of_needs(table)
}

/// The wins in theory of one side to move, or its losses.
struct Delayed {
    verdict: Verdict,
    delayed: Option<u64>,
    misleading: Option<u64>,
}

fn delays(surveys: &[Survey]) -> Table {
    let rows = rows(surveys, |_, tally| {
        let wins = Delayed {
            verdict: Verdict::Win,
            delayed: tally.delays.map(|delays| delays.wins),
            misleading: tally.delays.map(|delays| delays.misleading),
        };
        let losses = Delayed {
            verdict: Verdict::Loss,
            delayed: tally.delays.map(|delays| delays.losses),
            misleading: None,
        };
        [wins, losses]
    });
    let taken_away = |row: &Row<Delayed>| row.tally.counts[row.item.verdict.drawn_by_rule()];
    let table = keyed(&rows)
        .with("verdict", |row| row.item.verdict)
        .with("positions", |row| row.tally.counts[row.item.verdict] + taken_away(row))
        .with("taken_away", taken_away)
        .with("delayed", |row| row.item.delayed)
        .with("misleading", |row| row.item.misleading);
    with_method(table)
}
