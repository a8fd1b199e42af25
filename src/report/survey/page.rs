//! The report of a survey, and its charts.

use shakmaty::{Piece, Position, Role};

use super::{
    bite, by_endgame, compares_limits,
    summary::{self, drawn_at, label, method, method_of_all},
};
use crate::{
    Limit, Survey, Verdict,
    error::list,
    material::{piece_name, role_name},
    report::{
        Page,
        charts::{BLUE, Bars, Heading, Heat, ORANGE, PALETTE, Plane, Series, Stroke, color_of, heat_maps, histogram},
        grouped,
        page::Diagram,
        text::{capitalized, percent, share, spelled},
    },
    rules::side_name,
};

/// Endgames that get a section of their own, and rows in the chart of verdicts.
const SECTIONS: usize = 12;
const BARS: usize = 30;

fn heading(title: String, survey: &Survey) -> Heading {
    let turn = survey
        .filter
        .turn
        .is_none()
        .then(|| format!("{} to move. ", side_name(survey.counts_for(survey.winner()).0.turn)));
    Heading {
        title: if survey.is_sample { format!("{title} (estimate)") } else { title },
        subtitle: format!("{}{}.", turn.unwrap_or_default(), method(survey)),
    }
}

/// Says so where a chart has room for only the first `shown` of the ranked endgames.
fn subtitle(surveys: &[&Survey], shown: usize, note: &str) -> String {
    let some = (surveys.len() > shown)
        .then(|| format!("The {shown} of {} endgames that the rule bites most. ", surveys.len()));
    format!("{}Limit {}. {note}.", some.unwrap_or_default(), surveys[0].limit())
}

fn verdict_shares(surveys: &[&Survey], note: &str) -> String {
    let sides = if surveys.len() > 6 { 1 } else { 2 };
    let rows = surveys.iter().take(BARS).flat_map(|survey| {
        let tallies = survey
            .sides
            .iter()
            .filter(move |tally| sides == 2 || tally.turn == survey.counts_for(survey.winner()).0.turn);
        tallies.map(|tally| {
            let of = |count| share(count, tally.counts.total());
            let name = format!("{}, {} to move", label(survey), side_name(tally.turn));
            (
                name,
                Verdict::ALL.map(|verdict| of(tally.counts[verdict])).into(),
                format!("{} drawn by rule", percent(of(tally.counts.drawn_by_rule()))),
            )
        })
    });
    let heading =
        Heading { title: "Verdicts for the side to move, at clock 0".into(), subtitle: subtitle(surveys, BARS, note) };
    let parts = Verdict::ALL.map(|verdict| (capitalized(spelled(verdict)), color_of(verdict))).into();
    Bars { heading, parts, rows: rows.collect(), axis: "Share of positions", shares: true }.draw()
}

fn against_the_clock(surveys: &[&Survey], note: &str) -> String {
    let heading = Heading {
        title: "Theoretical wins drawn by rule, against the clock".into(),
        subtitle: subtitle(surveys, PALETTE.len(), note),
    };
    let clocks = surveys.iter().map(|survey| survey.clocks()).max().unwrap_or(1);
    let mut plane = Plane::new(
        heading,
        "Clock: plies since the last capture or pawn move",
        0.0..f64::from(clocks),
        "Drawn by rule (share of theoretical wins)",
    );
    plane.y_in_percent = true;
    for (survey, color) in surveys.iter().zip(PALETTE) {
        let (winner, (tally, counts)) = (survey.winner(), survey.counts_for(survey.winner()));
        let points = (0..survey.clocks())
            .map(|clock| (f64::from(clock), 100.0 * share(drawn_at(survey, winner, clock), counts.theoretical_wins())));
        let name = format!("{}: {}'s wins, {} to move", label(survey), side_name(winner), side_name(tally.turn));
        plane.series.push(Series { name, color, stroke: Stroke::Line, points: points.collect() });
    }
    plane.draw()
}

/// A bar for each limit that was solved, of each endgame that has a cursed win at the lowest.
fn across_limits(surveys: &[Survey]) -> Option<String> {
    let mut rows = Vec::new();
    for limits in by_endgame(surveys) {
        let cursed = |survey: &Survey| survey.counts_for(limits[0].winner()).1[Verdict::CursedWin];
        let at_first = cursed(&limits[0]);
        rows.extend(limits.iter().filter(|_| at_first > 0).map(|survey| {
            let back = at_first.saturating_sub(cursed(survey));
            let limit = match survey.limit() {
                Limit::Moves(moves) => format!("{moves} moves"),
                Limit::None => "no limit".into(),
            };
            let note = format!("{} of {} ({})", grouped(back), grouped(at_first), percent(share(back, at_first)));
            (format!("{}, {limit}", label(survey)), vec![share(back, at_first), 1.0 - share(back, at_first)], note)
        }));
    }
    let heading = Heading {
        title: "The wins that each limit gives back".into(),
        subtitle: format!("{}.", method_of_all(surveys)),
    };
    let parts = vec![("Given back".into(), BLUE), ("Still cursed".into(), ORANGE)];
    let axis = "Share of the wins that are cursed at the lowest limit";
    (!rows.is_empty()).then(|| Bars { heading, parts, rows, axis, shares: true }.draw())
}

fn distances(survey: &Survey) -> String {
    let (winner, (tally, _)) = (survey.winner(), survey.counts_for(survey.winner()));
    let bars = |verdict: Verdict| {
        let verdict = if tally.turn == winner { verdict } else { -verdict };
        tally
            .distances
            .range((verdict, 0)..=(verdict, u32::MAX))
            .map(|(&(_, plies), &count)| (plies, count))
            .collect::<Vec<_>>()
    };
    let heading = heading(format!("{}: how long {}'s wins take", survey.material, side_name(winner)), survey);
    histogram(
        &heading,
        &bars(Verdict::Win),
        &bars(Verdict::CursedWin),
        survey.limit(),
        if survey.is_sample { "Sampled positions" } else { "Positions" },
    )
}

fn by_square(survey: &Survey, piece: Piece) -> Option<String> {
    let [in_theory, with_rule] = summary::shares_by_square(survey, piece)?;
    let taken = std::array::from_fn(|square| {
        in_theory[square].zip(with_rule[square]).map(|(all, kept)| if all > 0.0 { 1.0 - kept / all } else { 0.0 })
    });
    let highest = |shares: &[Option<f64>; 64]| shares.iter().flatten().copied().fold(0.0, f64::max);
    let maps = [
        Heat { title: "Won in theory (% of positions)", color: BLUE, shares: in_theory, full: highest(&in_theory) },
        Heat {
            title: "Won under the rule (% of positions)",
            color: BLUE,
            shares: with_rule,
            full: highest(&in_theory),
        },
        Heat { title: "Cursed (% of theoretical wins)", color: ORANGE, shares: taken, full: highest(&taken) },
    ];
    Some(heat_maps(
        &heading(
            format!(
                "{}: {}'s wins by the square of the {}",
                survey.material,
                side_name(survey.winner()),
                piece_name(piece)
            ),
            survey,
        ),
        &maps,
    ))
}

fn section(page: &mut Page, survey: &Survey, by: &[Piece], alone: bool) {
    let material = survey.material;
    if !alone {
        page.heading(material.to_string()).text(summary::finding(survey));
    }
    page.table(summary::verdicts(survey));
    let (tally, counts) = survey.counts_for(survey.winner());
    if counts.theoretical_wins() == 0 || tally.distances.is_empty() {
        return;
    }
    let caption = "Each bar counts the wins that need so many plies to force mate, a capture or a pawn move. A cursed depth is that distance, or the limit plus it when a later phase is the long one.";
    page.plot(format!("{material}-distances"), distances(survey), caption);
    let usual = |piece: &Piece| !survey.is_sample && (piece.role == Role::Pawn || *piece == (!survey.winner()).king());
    for piece in material.kinds().filter(|piece| usual(piece) || by.contains(piece)) {
        let caption = format!(
            "Each square sums the positions with the {} on it; the third board shows where the rule takes wins away.",
            piece_name(piece)
        );
        if let Some(svg) = by_square(survey, piece) {
            page.plot(format!("{material}-by-{}-{}", piece.color, role_name(piece.role)), svg, caption);
        }
    }
    page.diagrams(summary::records(survey).map(|(title, length, position)| {
        Diagram::of(position, title, format!("{}; {} to move.", capitalized(length), side_name(position.turn())))
    }));
}

pub(super) fn page(surveys: &[Survey], by: &[Piece]) -> Page {
    let firsts: Vec<_> = by_endgame(surveys).map(|limits| &limits[0]).collect();
    let names = if firsts.len() <= 4 {
        list(firsts.iter().map(|survey| survey.material))
    } else {
        format!("{} endgames", firsts.len())
    };
    let (mut page, note) = (Page::new(format!("Survey of {names}"), summary::overall(surveys)), method_of_all(surveys));
    if firsts.len() > 1 {
        page.table(summary::ranking(surveys, usize::MAX));
    }
    let mut ranked = firsts.clone();
    ranked.sort_by(|a, b| bite(b).total_cmp(&bite(a)));
    page.plot(
        "verdicts",
        verdict_shares(&ranked, &note),
        "Orange and purple are the positions in which perfect play and the rule disagree, even from clock 0.",
    );
    if ranked[0].limit() != Limit::None {
        page.plot("clock", against_the_clock(&ranked, &note), "The later the clock, the more wins run out of time. Each curve starts at the share that is cursed from clock 0.");
    }
    if compares_limits(surveys) {
        page.heading("Other limits").table(summary::limits(surveys));
        if let Some(plot) = across_limits(surveys) {
            page.plot("limits", plot, "Each limit is solved for itself, later phases included; nothing is known of the limits between them. An endgame with no cursed win has no bars. FIDE once granted some endgames 75 moves, and two of them 100.");
        }
    }
    let shown = if firsts.len() <= SECTIONS { firsts.clone() } else { ranked.into_iter().take(SECTIONS).collect() };
    shown.into_iter().for_each(|survey| section(&mut page, survey, by, firsts.len() == 1));
    page.text("Mirror images count once and like pieces in each order, as in the published Syzygy statistics.");
    page
}
