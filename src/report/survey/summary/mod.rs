//! A survey in sentences and small tables, and how the terminal shows them. The page uses the same parts.

pub(super) mod listings;
pub(super) mod sentences;

use halfmove::analysis::survey::{Survey, by_endgame};
use halfmove::chess::material::piece_name;
use halfmove::chess::rules::side_name;
use shakmaty::Piece;

use self::listings::{DELAYS, Record, SharesBySquare};
use super::{compares_limits, limits, needs};
use crate::report::board::{abreast, grid};
use crate::report::text::{aside, headline, wrapped};

/// Endgames that get their details; more are only ranked.
pub(super) const DETAILED: usize = 2;
/// The rows of a ranking in the terminal.
pub(super) const RANKED: usize = 18;

/// `by` are the men whose squares get a board.
pub(super) fn terminal(surveys: &[Survey], by: &[Piece]) -> String {
    let mut paragraphs = if compares_limits(surveys) {
        of_several_limits(surveys)
    } else if by_endgame(surveys).count() > DETAILED {
        of_many_endgames(surveys)
    } else {
        surveys.iter().flat_map(in_detail).collect()
    };
    paragraphs.extend(needs::terminal(surveys));
    if let Some(table) = listings::delays(surveys) {
        paragraphs.push(format!("{table}{}", aside(DELAYS)));
    }
    for survey in surveys {
        paragraphs.extend(by.iter().filter_map(|&piece| by_square(survey, piece)));
    }

    let paragraphs: Vec<_> = paragraphs.iter().map(|paragraph| paragraph.trim_end()).collect();
    paragraphs.join("\n\n")
}

fn of_several_limits(surveys: &[Survey]) -> Vec<String> {
    vec![
        headline(&sentences::overall(surveys)),
        limits::table(surveys).to_string(),
        wrapped(&limits::total(surveys)),
        aside(&format!("{}.", sentences::method_of_all(surveys))),
    ]
}

fn of_many_endgames(surveys: &[Survey]) -> Vec<String> {
    let endgames = by_endgame(surveys).count();
    let mut footnote = format!("{}.", sentences::method_of_all(surveys));
    if endgames > RANKED {
        footnote = format!("{} more are in --format csv. {footnote}", endgames - RANKED);
    }
    vec![
        headline(&sentences::overall(surveys)),
        listings::ranking(surveys, RANKED).to_string(),
        aside(&footnote),
    ]
}

fn in_detail(survey: &Survey) -> Vec<String> {
    let mut lead = headline(&sentences::finding(survey));
    if let Some(text) = sentences::of_the_winner(survey, "it") {
        lead += &format!("\n{}", wrapped(&text));
    }
    let records = Record::table(&listings::longest_wins(survey));
    let method = aside(&format!("{}.", sentences::method(survey)));
    vec![
        lead,
        listings::verdicts(survey).to_string(),
        format!("{records}{method}"),
    ]
}

fn by_square(survey: &Survey, piece: Piece) -> Option<String> {
    let board = |title: &str, shares: [Option<f64>; 64]| {
        let mut lines = grid(4, |square| match shares[square as usize] {
            Some(share) => format!("{:.0}", 100.0 * share),
            None => "·".into(),
        });
        lines.insert(0, format!("   {title}"));
        lines
    };
    let shares = SharesBySquare::of(survey, piece)?;
    let boards = abreast(&[
        board("in theory", shares.in_theory),
        board("under the rule", shares.with_rule),
    ]);
    let winner = side_name(survey.winner());
    Some(format!(
        "{winner}'s wins in percent, by the square of the {}:\n{boards}",
        piece_name(piece)
    ))
}
