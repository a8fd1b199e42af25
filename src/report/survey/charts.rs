//! The charts of a survey's verdicts and distances.

use halfmove::analysis::survey::Survey;
use halfmove::chess::material::piece_name;
use halfmove::chess::rules::{Limit, Verdict, side_name};
use shakmaty::Piece;

use super::limits::in_words;
use super::summary;
use super::summary::{label, method};
use crate::report::charts::{
    BLUE, Bars, Graph, Heading, Heat, HeatMaps, Histogram, ORANGE, PALETTE, Series, Stroke, color_of, shade,
};
use crate::report::text::{percent, share};

const BARS: usize = 30;

fn heading(title: String, survey: &Survey) -> Heading {
    let turn = survey
        .filter
        .turn
        .is_none()
        .then(|| format!("{} to move. ", side_name(survey.counts_for(survey.winner()).0.turn)));
    Heading {
        title: if survey.is_sample {
            format!("{title} (estimate)")
        } else {
            title
        },
        subtitle: format!("{}{}.", turn.unwrap_or_default(), method(survey)),
    }
}

/// The surveys of as many of the ranked endgames as have all their limits within `room`, and at least one endgame's.
/// Each comes with its name, and the subtitle says what is left out.
fn fitting<'a>(ranked: &[&'a [Survey]], room: usize, note: &str) -> (Vec<(&'a Survey, String)>, String) {
    let shown = (room / ranked[0].len()).clamp(1, ranked.len());
    let has_one_limit = ranked[0].len() == 1;
    let some = (shown < ranked.len()).then(|| match shown {
        1 => "The endgame that the rule bites most. ".into(),
        _ => format!("The {shown} of {} endgames that the rule bites most. ", ranked.len()),
    });
    let limit = has_one_limit.then(|| format!("Limit {}. ", ranked[0][0].limits.general()));
    let name = |survey| {
        if has_one_limit {
            label(survey)
        } else {
            format!("{}, {}", label(survey), in_words(survey.limit()))
        }
    };
    let surveys = ranked[..shown]
        .iter()
        .copied()
        .flatten()
        .map(|survey| (survey, name(survey)))
        .collect();
    (
        surveys,
        format!("{}{}{note}.", some.unwrap_or_default(), limit.unwrap_or_default()),
    )
}

pub(super) fn verdict_shares(ranked: &[&[Survey]], note: &str) -> Bars {
    let (surveys, subtitle) = fitting(ranked, BARS, note);
    let row = |(survey, name): (&Survey, String)| {
        let attacker = survey.material.attacker();
        let all = survey.sum(|tally| tally.counts.total());
        let of = |verdict| {
            share(
                survey.sum(|tally| tally.counts.seen_by(tally.turn == attacker)[verdict]),
                all,
            )
        };
        (
            name,
            Verdict::ALL.map(of).into(),
            format!("{} of decided drawn by rule", percent(survey.bite())),
        )
    };
    let names = ["Win", "Cursed win", "Draw", "Blessed loss", "Loss"];
    Bars {
        heading: Heading {
            title: "Verdicts for the side with more material, at clock 0".into(),
            subtitle,
        },
        parts: names
            .into_iter()
            .zip(Verdict::ALL)
            .map(|(name, verdict)| (name.into(), color_of(verdict)))
            .collect(),
        rows: surveys.into_iter().map(row).collect(),
        axis: "Share of all positions",
        shares: true,
    }
}

pub(super) fn against_the_clock(ranked: &[&[Survey]], note: &str) -> Graph {
    let (surveys, subtitle) = fitting(ranked, PALETTE.len(), note);
    let title = match ranked {
        [only] => format!(
            "{}: decided positions drawn by rule, against the clock",
            only[0].material
        ),
        _ => "Decided positions drawn by rule, against the clock".into(),
    };
    let heading = Heading { title, subtitle };
    let clocks = surveys
        .iter()
        .filter_map(|(survey, _)| survey.limit().in_moves())
        .max()
        .map_or(100, |moves| 2 * moves);
    let all = surveys.len();
    let mut graph = Graph::new(
        heading,
        "Clock: plies since a capture or pawn move",
        0.0..f64::from(clocks),
        "Drawn by rule, of the decided positions",
    );
    graph.y_in_percent = true;
    for (number, (survey, name)) in surveys.into_iter().enumerate() {
        let end = survey.limit().plies().min(clocks);
        let points = (0..end)
            .map(|clock| {
                (
                    f64::from(clock),
                    100.0 * share(survey.drawn_at(clock), survey.decided()),
                )
            })
            .collect();
        // Of many limits only the ends are named, and the shades run between them.
        let (name, color) = match all > PALETTE.len() {
            true => (
                if number == 0 || number + 1 == all {
                    name
                } else {
                    String::new()
                },
                shade(number, all),
            ),
            false => (name, PALETTE[number]),
        };
        graph.series.push(Series {
            name,
            color,
            stroke: Stroke::Line,
            points,
        });
    }
    graph
}

pub(super) fn distances(survey: &Survey) -> Histogram {
    let winner = survey.winner();
    let (tally, _) = survey.counts_for(survey.winner());
    let bars = |verdict: Verdict| {
        let verdict = if tally.turn == winner { verdict } else { -verdict };
        tally
            .distances
            .range((verdict, 0)..=(verdict, u32::MAX))
            .map(|(&(_, plies), &count)| (plies, count))
            .collect()
    };
    Histogram {
        heading: heading(
            format!("{}: how long {}'s wins take", survey.material, side_name(winner)),
            survey,
        ),
        measure: "Distance to zeroing",
        unit: "plies",
        counted: if survey.is_sample {
            "Sampled positions"
        } else {
            "Positions"
        },
        wins: bars(Verdict::Win),
        cursed: bars(Verdict::CursedWin),
        limit: (survey.limit() != Limit::None).then(|| survey.limit().plies()),
    }
}

pub(super) fn by_square(survey: &Survey, piece: Piece) -> Option<HeatMaps> {
    let [in_theory, with_rule] = summary::shares_by_square(survey, piece)?;
    let taken = std::array::from_fn(|square| {
        in_theory[square]
            .zip(with_rule[square])
            .map(|(all, kept)| if all > 0.0 { 1.0 - kept / all } else { 0.0 })
    });
    let highest = |shares: &[Option<f64>; 64]| shares.iter().flatten().copied().fold(0.0, f64::max);
    let maps = [
        Heat {
            title: "Won in theory (% of positions)",
            color: BLUE,
            shares: in_theory,
            full: highest(&in_theory),
        },
        Heat {
            title: "Won under the rule (% of positions)",
            color: BLUE,
            shares: with_rule,
            full: highest(&in_theory),
        },
        Heat {
            title: "Cursed (% of theoretical wins)",
            color: ORANGE,
            shares: taken,
            full: highest(&taken),
        },
    ];
    Some(HeatMaps(
        heading(
            format!(
                "{}: {}'s wins by the square of the {}",
                survey.material,
                side_name(survey.winner()),
                piece_name(piece)
            ),
            survey,
        ),
        maps,
    ))
}
