//! The report of a survey.

use halfmove::analysis::survey::Survey;
use halfmove::chess::material::{piece_name, role_name};
use halfmove::chess::rules::{Limit, side_name};
use halfmove::words::list;
use shakmaty::{Piece, Position, Role};

use super::summary::method_of_all;
use super::{by_endgame, charts, compares_limits, limits, needs, summary};
use crate::report::Page;
use crate::report::charts::PALETTE;
use crate::report::page::Diagram;
use crate::report::text::capitalized;

/// Surveys that get a section of their own, and the most limits of one endgame that all do.
const SECTIONS: usize = 12;
const LIMITS: usize = 4;

/// The names of its plots begin with `stem`.
fn section(page: &mut Page, survey: &Survey, by: &[Piece], stem: &str) {
    summary::of_the_winner(survey).inspect(|text| _ = page.text(text.replacen(" it ", " the rule ", 1)));
    page.table(summary::verdicts(survey));
    let (tally, counts) = survey.counts_for(survey.winner());
    if counts.theoretical_wins() == 0 || tally.distances.is_empty() {
        return;
    }
    let caption = "Each bar counts the wins that need so many plies to force mate, a capture or a pawn move. A cursed depth is that distance, or the limit plus it when a later phase is the long one.";
    page.plot(format!("{stem}-distances"), &charts::distances(survey), caption);
    let usual = |piece: &Piece| !survey.is_sample && (piece.role == Role::Pawn || *piece == (!survey.winner()).king());
    for piece in survey
        .material
        .kinds()
        .filter(|piece| usual(piece) || by.contains(piece))
    {
        let caption = format!(
            "Each square sums the positions with the {} on it; the third board shows where the rule takes wins away.",
            piece_name(piece)
        );
        if let Some(maps) = charts::by_square(survey, piece) {
            page.plot(
                format!("{stem}-by-{}-{}", piece.color, role_name(piece.role)),
                &maps,
                caption,
            );
        }
    }
    page.diagrams(summary::records(survey).map(|(title, length, position)| {
        Diagram::of(
            position,
            title,
            format!("{}; {} to move.", capitalized(length), side_name(position.turn())),
        )
    }));
}

pub(super) fn page(surveys: &[Survey], by: &[Piece]) -> Page {
    let endgames: Vec<_> = by_endgame(surveys).collect();
    let names = if endgames.len() <= 4 {
        list(endgames.iter().map(|limits| limits[0].material))
    } else {
        format!("{} endgames", endgames.len())
    };
    let mut page = Page::new(format!("Survey of {names}"), summary::overall(surveys));
    let note = method_of_all(surveys);
    page.heading("Verdicts");
    if endgames.len() > 1 {
        page.text(format!(
            "Under {}, from clock 0.",
            surveys[0].limits.general().rule_name()
        ))
        .table(summary::ranking(surveys, usize::MAX));
    }
    let mut ranked = endgames.clone();
    ranked.sort_by(|a, b| b[0].bite().total_cmp(&a[0].bite()));
    page.plot(
        "verdicts",
        &charts::verdict_shares(&ranked, &note),
        "Orange and purple are the positions in which perfect play and the rule disagree, even from clock 0.",
    );
    // A few endgames whose limits do not fit one chart get a chart each.
    let at_once = if surveys.len() > PALETTE.len() && ranked.len() <= LIMITS {
        1
    } else {
        ranked.len()
    };
    for (number, some) in ranked
        .chunks(at_once)
        .enumerate()
        .filter(|(_, some)| some[0][0].limit() != Limit::None)
    {
        page.plot(
            if number == 0 { "clock".into() } else { format!("{}-clock", some[0][0].material) },
            &charts::against_the_clock(some, &note),
            "The later the clock, the more wins run out of time. Each curve starts at the share that is drawn from clock 0.",
        );
    }
    if compares_limits(surveys) {
        limits::add_to(&mut page, surveys);
    }
    needs::add_to(&mut page, surveys);
    if let Some(table) = summary::delays(surveys) {
        page.heading("Wins that are only delayed")
            .text(summary::DELAYS)
            .table(table);
    }
    // With few endgames each limit gets its section, or of many limits the two ends.
    let has_room = endgames.len() * endgames[0].len().min(LIMITS) <= SECTIONS;
    for limits in if endgames.len() <= SECTIONS {
        &endgames[..]
    } else {
        &ranked[..SECTIONS]
    } {
        let is_shown =
            |number: usize| number == 0 || (has_room && (limits.len() <= LIMITS || number + 1 == limits.len()));
        for (number, survey) in limits.iter().enumerate().filter(|&(number, _)| is_shown(number)) {
            let under = compares_limits(surveys).then(|| format!(": {}", limits::in_words(survey.limit())));
            page.heading(format!("{}{}", survey.material, under.unwrap_or_default()));
            if surveys.len() > 1 {
                page.text(summary::finding(survey));
            }
            let stem = if number == 0 {
                survey.material.to_string()
            } else {
                format!("{}-{}", survey.material, survey.limits.general())
            };
            section(&mut page, survey, by, &stem);
        }
    }
    page.text("Mirror images count once and like pieces in each order, as in the published Syzygy statistics. Where both sides have the same men, a position and its colour reverse count as two.");
    page
}
