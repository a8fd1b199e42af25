//! The charts of a survey's verdicts and distances.

use halfmove::analysis::survey::Survey;
use halfmove::chess::material::piece_name;
use halfmove::chess::rules::{Limit, Verdict, side_name};
use shakmaty::Piece;

use super::limits::label_with_limit;
use super::summary::listings::SharesBySquare;
use super::summary::sentences::{label, method};
use crate::report::charts::{
    BLUE, Bar, Bars, Graph, Heading, Heat, HeatMaps, Histogram, ORANGE, PALETTE, Series, Stroke, color_of, shade,
};
use crate::report::text::{capitalized, percent, share, spelled};

const MOST_BARS: usize = 30;

/// For a chart of the stronger side's wins.
fn heading(mut title: String, survey: &Survey) -> Heading {
    if survey.is_sample {
        title += " (estimate)";
    }
    let mut subtitle = format!("{}.", method(survey));
    // A filter on the turn is part of the method already.
    if survey.filter.turn.is_none() {
        let (tally, _) = survey.counts_for(survey.winner());
        subtitle = format!("{} to move. {subtitle}", side_name(tally.turn));
    }
    Heading { title, subtitle }
}

/// The surveys that fit one chart.
struct Selection<'a> {
    surveys: Vec<&'a Survey>,
    /// What to call each.
    name: fn(&Survey) -> String,
    /// This says what is left out.
    subtitle: String,
}

impl<'a> Selection<'a> {
    /// As many of the ranked endgames as have all their limits within `room`, and at least one.
    fn of(ranked: &[&'a [Survey]], room: usize, method: &str) -> Selection<'a> {
        let limits = ranked[0].len();
        let shown = (room / limits).clamp(1, ranked.len());
        let mut subtitle = match shown {
            _ if shown == ranked.len() => String::new(),
            1 => "The endgame that the rule bites most. ".into(),
            _ => format!("The {shown} of {} endgames that the rule bites most. ", ranked.len()),
        };
        if limits == 1 {
            subtitle += &format!("Limit {}. ", ranked[0][0].limits.general());
        }
        Selection {
            surveys: ranked[..shown].iter().copied().flatten().collect(),
            name: if limits == 1 { label } else { label_with_limit },
            subtitle: format!("{subtitle}{method}."),
        }
    }
}

pub(super) fn verdict_shares(ranked: &[&[Survey]], method: &str) -> Bars {
    let Selection {
        surveys,
        name,
        subtitle,
    } = Selection::of(ranked, MOST_BARS, method);
    let mut rows = Vec::new();
    for survey in surveys {
        let attacker = survey.material.attacker();
        let all = survey.sum(|tally| tally.counts.total());
        let shares = Verdict::ALL.map(|verdict| {
            let count = survey.sum(|tally| tally.counts.seen_by(attacker, tally.turn)[verdict]);
            share(count, all)
        });
        let note = format!("{} of decided drawn by rule", percent(survey.bite()));
        rows.push(Bar {
            label: name(survey),
            values: shares.into(),
            note,
        });
    }
    let parts = Verdict::ALL.map(|verdict| (capitalized(spelled(verdict)), color_of(verdict)));
    Bars {
        heading: Heading {
            title: "Verdicts for the side with more material, at clock 0".into(),
            subtitle,
        },
        parts: parts.into(),
        rows,
        axis: "Share of all positions",
        shares: true,
    }
}

pub(super) fn against_the_clock(ranked: &[&[Survey]], method: &str) -> Graph {
    let Selection {
        surveys,
        name,
        subtitle,
    } = Selection::of(ranked, PALETTE.len(), method);
    let title = match ranked {
        [only] => format!(
            "{}: decided positions drawn by rule, against the clock",
            only[0].material
        ),
        _ => "Decided positions drawn by rule, against the clock".into(),
    };
    let longest_limit = surveys.iter().filter_map(|survey| survey.limit().in_moves()).max();
    let clocks = 2 * longest_limit.unwrap_or(50);
    let mut graph = Graph::new(
        Heading { title, subtitle },
        "Clock: plies since a capture or pawn move",
        0.0..f64::from(clocks),
        "Drawn by rule, of the decided positions",
    );
    graph.y_in_percent = true;

    // Of many limits only the ends are named, and the shades run between them.
    let are_many = surveys.len() > PALETTE.len();
    for (number, survey) in surveys.iter().enumerate() {
        let is_named = !are_many || number == 0 || number + 1 == surveys.len();
        let drawn_at = |clock: u32| 100.0 * share(survey.drawn_at(clock), survey.decided());
        let own_clocks = 0..survey.limit().plies().min(clocks);
        graph.series.push(Series {
            name: if is_named { name(survey) } else { String::new() },
            color: if are_many {
                shade(number, surveys.len())
            } else {
                PALETTE[number]
            },
            stroke: Stroke::Line,
            points: own_clocks.map(|clock| (clock.into(), drawn_at(clock))).collect(),
        });
    }
    graph
}

pub(super) fn distances(survey: &Survey) -> Histogram {
    let winner = survey.winner();
    let (tally, _) = survey.counts_for(winner);
    let by_plies = |for_the_winner: Verdict| {
        let verdict = if tally.turn == winner {
            for_the_winner
        } else {
            -for_the_winner
        };
        let counts = tally.distances.range((verdict, 0)..=(verdict, u32::MAX));
        counts.map(|(&(_, plies), &count)| (plies, count)).collect()
    };
    let title = format!("{}: how long {}'s wins take", survey.material, side_name(winner));
    Histogram {
        heading: heading(title, survey),
        measure: "Distance to zeroing",
        unit: "plies",
        counted: if survey.is_sample {
            "Sampled positions"
        } else {
            "Positions"
        },
        wins: by_plies(Verdict::Win),
        cursed: by_plies(Verdict::CursedWin),
        limit: (survey.limit() != Limit::None).then(|| survey.limit().plies()),
    }
}

pub(super) fn by_square(survey: &Survey, piece: Piece) -> Option<HeatMaps> {
    let SharesBySquare { in_theory, with_rule } = SharesBySquare::of(survey, piece)?;
    let cursed = std::array::from_fn(|square| {
        let all = in_theory[square]?;
        let kept = with_rule[square]?;
        Some(if all > 0.0 { 1.0 - kept / all } else { 0.0 })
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
            shares: cursed,
            full: highest(&cursed),
        },
    ];
    let winner = side_name(survey.winner());
    let title = format!(
        "{}: {winner}'s wins by the square of the {}",
        survey.material,
        piece_name(piece)
    );
    Some(HeatMaps {
        heading: heading(title, survey),
        maps,
    })
}
