//! The tables of a survey.

use polars::prelude::DataFrame;
use shakmaty::Square;

use super::compares_limits;
use crate::{
    Counts, Limit, Method, Result, Survey, Tally, Verdict,
    fen::fen_of,
    report::{Frame, Output, csv::GUESSED_FROM, text::share},
    survey::interval,
};

type Row<'a, T> = (&'a Survey, &'a Tally, T);

fn rows<'a, I: IntoIterator>(surveys: &'a [Survey], of: impl Fn(&'a Survey, &'a Tally) -> I) -> Vec<Row<'a, I::Item>> {
    let of = &of;
    let mut rows: Vec<Row<_>> = surveys
        .iter()
        .flat_map(|survey| {
            survey
                .sides
                .iter()
                .flat_map(move |tally| of(survey, tally).into_iter().map(move |item| (survey, tally, item)))
        })
        .collect();
    // Readers guess a column's type from the first rows, and must see there that a limit may be a word.
    let is_unlimited = |row: &Row<_>| row.0.limit() == Limit::None;
    if rows.iter().position(is_unlimited).is_some_and(|first| first >= GUESSED_FROM) {
        rows.sort_by_key(|row| !is_unlimited(row));
    }
    rows
}

fn keyed<'a, T>(rows: &'a [Row<'a, T>]) -> Frame<'a, Row<'a, T>> {
    Frame::of(rows)
        .with("material", |row| row.0.material)
        .with("limit", |row| row.0.limit())
        .with("turn", |row| row.1.turn)
}

/// Ends a table with how its counts were made.
fn with_method<'a, T>(frame: Frame<'a, Row<'a, T>>) -> DataFrame {
    (frame
        .with("source", |row| row.0.method.name())
        .with("sample", |row| row.0.is_sample)
        .with("filter", |row| row.0.filter.to_string()))
    .with("exceptions", |row| row.0.limits.exceptions())
    .with("limit_moves", |row| (row.0.limit() != Limit::None).then(|| row.0.limit().plies() / 2))
    .done()
}

/// A share, and where there are samples the ends of its 95% interval.
fn with_share<'a, T>(
    frame: Frame<'a, Row<'a, T>>,
    name: &str,
    sampled: bool,
    of: impl Fn(&Row<T>) -> (u64, u64),
) -> Frame<'a, Row<'a, T>> {
    let bounds = |row: &Row<T>| interval(of(row).0, of(row).1).filter(|_| row.0.is_sample);
    (frame.with(name, |row| Some(of(row)).filter(|&(_, whole)| whole > 0).map(|(part, whole)| share(part, whole))))
        .with_if(sampled, &format!("{name}_low"), |row| bounds(row).map(|(low, _)| low))
        .with_if(sampled, &format!("{name}_high"), |row| bounds(row).map(|(_, high)| high))
}

pub(super) fn write(out: &mut Output, surveys: &[Survey]) -> Result<()> {
    let sampled = surveys.iter().any(|survey| survey.is_sample);
    out.table("outcomes", || {
        let rows = rows(surveys, |_, tally| [tally.counts]);
        let mut frame =
            keyed(&rows).with("positions", |row| row.2.total()).with_verdicts(|row, verdict| row.2[verdict]);
        frame = with_share(frame, "cursed_share", sampled, |row| (row.2[Verdict::CursedWin], row.2.theoretical_wins()));
        for verdict in Verdict::ALL.into_iter().filter(|_| sampled) {
            frame = with_share(frame, &format!("{}_share", verdict.name().replace('-', "_")), true, |row| {
                (row.2[verdict], row.2.total())
            });
        }
        with_method(frame)
    })?;
    out.table("distances", || {
        let rows = rows(surveys, |_, tally| {
            let of = |verdict| tally.distances.range((verdict, 0)..=(verdict, u32::MAX));
            Verdict::ALL.into_iter().flat_map(of)
        });
        with_method(
            keyed(&rows)
                .with("verdict", |row| row.2.0.0)
                .with("plies", |row| row.2.0.1)
                .with("positions", |row| *row.2.1),
        )
    })?;
    out.table("clock", || {
        let rows = rows(surveys, |survey, tally| {
            (0..survey.clocks()).map(|clock| (clock, tally.drawn_by_rule_at(clock), tally.counts.theoretical_wins()))
        });
        let frame = keyed(&rows)
            .with("clock", |row| row.2.0)
            .with("theoretical_wins", |row| row.2.2)
            .with("drawn_by_rule", |row| row.2.1);
        with_method(with_share(frame, "share", sampled, |row| (row.2.1, row.2.2)))
    })?;
    out.table("records", || {
        let rows = rows(surveys, |_, tally| tally.longest.iter().rev());
        with_method(
            keyed(&rows)
                .with("verdict", |row| *row.2.0)
                .with("plies", |row| row.2.1.0)
                .with("fen", |row| fen_of(&row.2.1.1)),
        )
    })?;
    out.table("squares", || {
        let mut rows = rows(surveys, |_, tally| {
            tally
                .squares
                .iter()
                .flat_map(|(piece, counts)| Square::ALL.map(|square| (*piece, square, counts[square as usize])))
        });
        rows.retain(|row| row.2.2.total() > 0);
        let frame =
            keyed(&rows).with("piece", |row| row.2.0.char().to_string()).with("square", |row| row.2.1.to_string());
        with_method(frame.with("positions", |row| row.2.2.total()).with_verdicts(|row, verdict| row.2.2[verdict]))
    })?;
    if out.prints("needs")
        || out.prints("curve")
        || out.prints("neediest")
        || surveys.iter().any(|survey| survey.most_needed().is_some())
    {
        write_needs(out, surveys)?;
    }
    if surveys[0].sides[0].delays.is_some() {
        out.table("delays", || {
            let rows = rows(surveys, |_, tally| {
                let delays = tally.delays.unwrap_or_default();
                [
                    (Verdict::Win, Verdict::CursedWin, delays.wins, Some(delays.misleading)),
                    (Verdict::Loss, Verdict::BlessedLoss, delays.losses, None),
                ]
            });
            let frame = keyed(&rows)
                .with("verdict", |row| row.2.0)
                .with("positions", |row| row.1.counts[row.2.0] + row.1.counts[row.2.1]);
            with_method(
                frame
                    .with("taken_away", |row| row.1.counts[row.2.1])
                    .with("delayed", |row| row.2.2)
                    .with("misleading", |row| row.2.3),
            )
        })?;
    }
    if !compares_limits(surveys) && !out.prints("limits") {
        return Ok(());
    }
    out.table("limits", || {
        let lowest = |survey: &Survey, tally: &Tally| {
            surveys.iter().find(|other| other.material == survey.material)?.side(tally.turn).map(|lowest| lowest.counts)
        };
        let rows = rows(surveys, |survey, tally| lowest(survey, tally).map(|lowest| (tally.counts, lowest)));
        let gain = |row: &Row<(Counts, Counts)>, verdict| row.2.0[verdict] as i64 - row.2.1[verdict] as i64;
        let frame = (keyed(&rows)
            .with("theoretical_wins", |row| row.2.0.theoretical_wins())
            .with("win", |row| row.2.0[Verdict::Win]))
        .with("cursed_win", |row| row.2.0[Verdict::CursedWin])
        .with("given_back", |row| gain(row, Verdict::Win));
        let both_sides =
            frame.with("decided", |row| row.2.0.decided()).with("drawn_by_rule", |row| row.2.0.drawn_by_rule());
        with_method(both_sides.with("decided_given_back", |row| gain(row, Verdict::Win) + gain(row, Verdict::Loss)))
    })
}

fn write_needs(out: &mut Output, surveys: &[Survey]) -> Result<()> {
    fn keyed<'a, T>(rows: &'a [Row<'a, T>]) -> Frame<'a, Row<'a, T>> {
        Frame::of(rows).with("material", |row| row.0.material).with("turn", |row| row.1.turn)
    }
    fn with_method<'a, T>(frame: Frame<'a, Row<'a, T>>) -> DataFrame {
        frame
            .with("source", |_| Method::Solver.name())
            .with("sample", |_| false)
            .with("filter", |row| row.0.filter.to_string())
            .done()
    }
    out.table("needs", || {
        let rows = rows(surveys, |_, tally| {
            [Verdict::Win, Verdict::Loss]
                .into_iter()
                .flat_map(|verdict| tally.needs.range((verdict, 0)..=(verdict, u32::MAX)))
        });
        with_method(
            keyed(&rows)
                .with("verdict", |row| row.2.0.0)
                .with("needs", |row| row.2.0.1)
                .with("positions", |row| *row.2.1),
        )
    })?;
    out.table("curve", || {
        let rows = rows(surveys, |survey, _| 1..=survey.most_needed().unwrap_or(0));
        let within = |row: &Row<u32>, verdict| row.1.decided_within(verdict, row.2);
        let frame = keyed(&rows)
            .with("limit", |row| row.2)
            .with("win", |row| within(row, Verdict::Win))
            .with("loss", |row| within(row, Verdict::Loss));
        with_method(frame.with("decided", |row| row.1.counts.decided()).with("drawn_by_rule", |row| {
            row.1.counts.decided() - within(row, Verdict::Win) - within(row, Verdict::Loss)
        }))
    })?;
    out.table("neediest", || {
        let rows = rows(surveys, |_, tally| tally.neediest.iter().rev());
        with_method(
            keyed(&rows)
                .with("verdict", |row| *row.2.0)
                .with("needs", |row| row.2.1.0)
                .with("fen", |row| fen_of(&row.2.1.1)),
        )
    })
}
