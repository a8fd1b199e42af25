//! The report of a survey.

use halfmove::analysis::survey::{Survey, by_endgame};
use halfmove::chess::material::{piece_name, role_name};
use halfmove::chess::rules::Limit;
use halfmove::words::list;
use shakmaty::{Piece, Role};

use super::summary::listings::{self, Record};
use super::summary::sentences;
use super::{charts, compares_limits, limits, needs};
use crate::report::Page;
use crate::report::charts::PALETTE;

/// The most endgames that the title names.
const NAMED: usize = 4;
/// Surveys that get a section of their own, and the most limits of one endgame that all do.
const SECTIONS: usize = 12;
const LIMITS: usize = 4;

/// `by` are the men whose squares get a heat map, beside the usual ones.
pub(super) fn page(surveys: &[Survey], by: &[Piece]) -> Page {
    let endgames: Vec<_> = by_endgame(surveys).collect();
    let mut ranked = endgames.clone();
    ranked.sort_by(|a, b| b[0].bite().total_cmp(&a[0].bite()));

    let names = if endgames.len() <= NAMED {
        list(endgames.iter().map(|limits| limits[0].material))
    } else {
        format!("{} endgames", endgames.len())
    };
    let mut page = Page::new(format!("Survey of {names}"), sentences::overall(surveys));

    add_verdicts(&mut page, surveys, &ranked);
    if compares_limits(surveys) {
        limits::add_to(&mut page, surveys);
    }
    needs::add_to(&mut page, surveys);
    if let Some(table) = listings::delays(surveys) {
        page.heading("Wins that are only delayed");
        page.text(listings::DELAYS);
        page.table(table);
    }

    let with_a_section = if endgames.len() <= SECTIONS {
        &endgames
    } else {
        &ranked[..SECTIONS]
    };
    for limits in with_a_section {
        add_sections(&mut page, surveys, limits, by);
    }
    page.text(
        "Mirror images count once and like pieces in each order, as in the published Syzygy statistics. \
         Where both sides have the same men, a position and its colour reverse count as two.",
    );
    page
}

/// `ranked` has the surveys of each endgame, that in which the rule takes most first.
fn add_verdicts(page: &mut Page, surveys: &[Survey], ranked: &[&[Survey]]) {
    let method = sentences::method_of_all(surveys);
    page.heading("Verdicts");
    if ranked.len() > 1 {
        page.text(format!(
            "Under {}, from clock 0.",
            surveys[0].limits.general().rule_name()
        ));
        page.table(listings::ranking(surveys, usize::MAX));
    }
    let caption = "Orange and purple are the positions in which perfect play and the rule disagree, even from clock 0.";
    page.plot("verdicts", &charts::verdict_shares(ranked, &method), caption);

    // A few endgames whose limits do not fit one chart get a chart each.
    let get_a_chart_each = surveys.len() > PALETTE.len() && ranked.len() <= LIMITS;
    let endgames_a_chart = if get_a_chart_each { 1 } else { ranked.len() };
    for (number, endgames) in ranked.chunks(endgames_a_chart).enumerate() {
        let first = &endgames[0][0];
        if first.limit() == Limit::None {
            continue;
        }
        let name = match number {
            0 => "clock".into(),
            _ => format!("{}-clock", first.material),
        };
        let caption = "The later the clock, the more wins run out of time. \
            Each curve starts at the share that is drawn from clock 0.";
        page.plot(name, &charts::against_the_clock(endgames, &method), caption);
    }
}

/// The sections of one endgame, whose surveys are `limits`.
fn add_sections(page: &mut Page, all: &[Survey], limits: &[Survey], by: &[Piece]) {
    // With few endgames each limit gets its section, or of many limits the two ends.
    let limits_each = by_endgame(all).next().map_or(0, <[Survey]>::len);
    let has_room = by_endgame(all).count() * limits_each.min(LIMITS) <= SECTIONS;

    for (number, survey) in limits.iter().enumerate() {
        let is_lowest = number == 0;
        let is_highest = number + 1 == limits.len();
        let is_shown = is_lowest || (has_room && (limits.len() <= LIMITS || is_highest));
        if !is_shown {
            continue;
        }

        if compares_limits(all) {
            page.heading(format!("{}: {}", survey.material, limits::in_words(survey.limit())));
        } else {
            page.heading(survey.material.to_string());
        }
        if all.len() > 1 {
            page.text(sentences::finding(survey));
        }
        let stem = if is_lowest {
            survey.material.to_string()
        } else {
            format!("{}-{}", survey.material, survey.limits.general())
        };
        add_details(page, survey, by, &stem);
    }
}

/// The names of its plots begin with `stem`.
fn add_details(page: &mut Page, survey: &Survey, by: &[Piece], stem: &str) {
    if let Some(text) = sentences::of_the_winner(survey, "the rule") {
        page.text(text);
    }
    page.table(listings::verdicts(survey));
    let (tally, counts) = survey.counts_for(survey.winner());
    if counts.theoretical_wins() == 0 || tally.distances.is_empty() {
        return;
    }

    let caption = "Each bar counts the wins that need so many plies to force mate, a capture or a pawn move. \
        A cursed depth is that distance, or the limit plus it when a later phase is the long one.";
    page.plot(format!("{stem}-distances"), &charts::distances(survey), caption);

    for piece in survey.material.kinds() {
        let is_usual = piece.role == Role::Pawn || piece == (!survey.winner()).king();
        let is_wanted = by.contains(&piece) || (is_usual && !survey.is_sample);
        if is_wanted && let Some(maps) = charts::by_square(survey, piece) {
            let name = format!("{stem}-by-{}-{}", piece.color, role_name(piece.role));
            let caption = format!(
                "Each square sums the positions with the {} on it; the third board shows where the rule takes wins away.",
                piece_name(piece)
            );
            page.plot(name, &maps, caption);
        }
    }
    page.diagrams(listings::longest_wins(survey).iter().map(Record::diagram));
}
