//! The tables of a survey.

use std::collections::BTreeMap;

use halfmove::analysis::survey::{Counts, Survey, Tally, interval};
use halfmove::analysis::table::{Table, TableBuilder};
use halfmove::chess::fen::fen_of;
use halfmove::chess::rules::Verdict;
use halfmove::engine::plan::Method;
use halfmove::error::Result;
use shakmaty::{Chess, Square};

use super::compares_limits;
use crate::report::Output;
use crate::report::text::share;

/// One of the items that a survey has for one side to move.
struct Item<'a, T> {
    survey: &'a Survey,
    tally: &'a Tally,
    item: T,
}

type Columns<'a, T> = TableBuilder<'a, Item<'a, T>>;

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

fn items<'a, I: IntoIterator>(
    surveys: &'a [Survey],
    of: impl Fn(&'a Survey, &'a Tally) -> I,
) -> Vec<Item<'a, I::Item>> {
    let sides = surveys
        .iter()
        .flat_map(|survey| survey.sides.iter().map(move |tally| (survey, tally)));
    sides
        .flat_map(|(survey, tally)| {
            of(survey, tally)
                .into_iter()
                .map(move |item| Item { survey, tally, item })
        })
        .collect()
}

/// The best verdict first.
fn bins(counts: &BTreeMap<(Verdict, u32), u64>) -> impl Iterator<Item = Bin> {
    let of = |verdict| counts.range((verdict, 0)..=(verdict, u32::MAX));
    Verdict::ALL
        .into_iter()
        .flat_map(of)
        .map(|(&(verdict, length), &positions)| Bin {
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

fn keyed<'a, T: Sync>(rows: &'a [Item<'a, T>]) -> Columns<'a, T> {
    Table::of(rows)
        .with("material", |row| row.survey.material)
        .with("limit", |row| row.survey.limit())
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

/// A share, and where there are samples the ends of its 95% interval. `of` gives the part and the whole.
fn with_share<'a, T: Sync>(
    table: Columns<'a, T>,
    name: &str,
    sampled: bool,
    of: impl Fn(&Item<T>) -> (u64, u64) + Sync,
) -> Columns<'a, T> {
    let bounds = |row: &Item<T>| {
        Some(of(row))
            .filter(|_| row.survey.is_sample)
            .and_then(|(part, whole)| interval(part, whole))
    };
    table
        .with(name, |row| {
            Some(of(row))
                .filter(|&(_, whole)| whole > 0)
                .map(|(part, whole)| share(part, whole))
        })
        .with_if(sampled, &format!("{name}_low"), |row| bounds(row).map(|(low, _)| low))
        .with_if(sampled, &format!("{name}_high"), |row| {
            bounds(row).map(|(_, high)| high)
        })
}

fn outcomes(surveys: &[Survey], sampled: bool) -> Table {
    let rows = items(surveys, |_, tally| [tally.counts]);
    let mut table = keyed(&rows)
        .with("positions", |row| row.item.total())
        .with_verdicts(|row, verdict| row.item[verdict]);
    table = with_share(table, "cursed_share", sampled, |row| {
        (row.item[Verdict::CursedWin], row.item.theoretical_wins())
    });
    for verdict in Verdict::ALL.into_iter().filter(|_| sampled) {
        let name = format!("{}_share", verdict.name().replace('-', "_"));
        table = with_share(table, &name, true, |row| (row.item[verdict], row.item.total()));
    }
    with_method(table)
}

fn clock(surveys: &[Survey], sampled: bool) -> Table {
    let rows = items(surveys, |survey, _| 0..survey.clocks());
    let table = keyed(&rows)
        .with("clock", |row| row.item)
        .with("theoretical_wins", |row| row.tally.counts.theoretical_wins())
        .with("drawn_by_rule", |row| row.tally.drawn_by_rule_at(row.item));
    with_method(with_share(table, "share", sampled, |row| {
        (
            row.tally.drawn_by_rule_at(row.item),
            row.tally.counts.theoretical_wins(),
        )
    }))
}

fn squares(surveys: &[Survey]) -> Table {
    struct OnSquare {
        piece: char,
        square: Square,
        counts: Counts,
    }
    let rows = items(surveys, |_, tally| {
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
        .with("square", |row| row.item.square.to_string());
    with_method(
        table
            .with("positions", |row| row.item.counts.total())
            .with_verdicts(|row, verdict| row.item.counts[verdict]),
    )
}

fn limits(surveys: &[Survey]) -> Table {
    let lowest = |survey: &Survey| surveys.iter().find(|other| other.material == survey.material);
    let rows = items(surveys, |survey, tally| {
        lowest(survey)
            .and_then(|lowest| lowest.side(tally.turn))
            .map(|lowest| lowest.counts)
    });
    let gain = |row: &Item<Counts>, verdict| row.tally.counts[verdict] as i64 - row.item[verdict] as i64;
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

fn delays(surveys: &[Survey]) -> Table {
    let rows = items(surveys, |_, _| [true, false]);
    let seen = |row: &Item<bool>| row.tally.counts.seen_by(row.item);
    let table = keyed(&rows)
        .with("verdict", |row| if row.item { Verdict::Win } else { Verdict::Loss })
        .with("positions", |row| seen(row).theoretical_wins())
        .with("taken_away", |row| seen(row)[Verdict::CursedWin])
        .with("delayed", |row| {
            row.tally
                .delays
                .map(|delays| if row.item { delays.wins } else { delays.losses })
        })
        .with("misleading", |row| {
            Some(row.tally.delays.filter(|_| row.item)?.misleading)
        });
    with_method(table)
}

/// What a position needs depends on no limit, and is always the solver's finding.
fn write_needs(out: &mut Output, surveys: &[Survey]) -> Result<()> {
    fn keyed<'a, T: Sync>(rows: &'a [Item<'a, T>]) -> Columns<'a, T> {
        Table::of(rows)
            .with("material", |row| row.survey.material)
            .with("turn", |row| row.tally.turn)
    }
    fn with_method<T: Sync>(table: Columns<T>) -> Table {
        table
            .with("source", |_| Method::Solver.name())
            .with("sample", |_| false)
            .with("filter", |row| row.survey.filter.to_string())
            .done()
    }
    out.table("needs", || {
        with_method(with_bins(
            keyed(&items(surveys, |_, tally| bins(&tally.needs))),
            "needs",
        ))
    })?;
    out.table("neediest", || {
        with_method(with_records(
            keyed(&items(surveys, |_, tally| records(&tally.neediest))),
            "needs",
        ))
    })?;
    out.table("curve", || {
        let rows = items(surveys, |survey, _| 1..=survey.most_needed().unwrap_or(0));
        let within = |row: &Item<u32>, verdict| row.tally.decided_within(verdict, row.item);
        let table = keyed(&rows)
            .with("limit", |row| row.item)
            .with("win", |row| within(row, Verdict::Win))
            .with("loss", |row| within(row, Verdict::Loss))
            .with("decided", |row| row.tally.counts.decided())
            .with("drawn_by_rule", |row| {
                row.tally.counts.decided() - within(row, Verdict::Win) - within(row, Verdict::Loss)
            });
        with_method(table)
    })
}

pub(super) fn write(out: &mut Output, surveys: &[Survey], has_needs: bool) -> Result<()> {
    let sampled = surveys.iter().any(|survey| survey.is_sample);
    out.table("outcomes", || outcomes(surveys, sampled))?;
    out.table("distances", || {
        with_method(with_bins(
            keyed(&items(surveys, |_, tally| bins(&tally.distances))),
            "plies",
        ))
    })?;
    out.table("clock", || clock(surveys, sampled))?;
    out.table("records", || {
        with_method(with_records(
            keyed(&items(surveys, |_, tally| records(&tally.longest))),
            "plies",
        ))
    })?;
    out.table("squares", || squares(surveys))?;
    if compares_limits(surveys) || out.prints("limits") {
        out.table("limits", || limits(surveys))?;
    }
    if surveys[0].sides[0].delays.is_some() {
        out.table("delays", || delays(surveys))?;
    }
    if has_needs { write_needs(out, surveys) } else { Ok(()) }
}
