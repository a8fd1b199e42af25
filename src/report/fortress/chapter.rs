//! One fortress as a page to teach from.

use halfmove::analysis::fortress::Fortress;
use halfmove::chess::rules::{after, numbered, side_name};
use halfmove::teach::lessons::{Guide, LineMove, Refutation, Try};
use halfmove::teach::named::Named;
use halfmove::words::joined;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, Move, Position};

use crate::report::board::{BLUE, GREY, ORANGE};
use crate::report::page::{Diagram, Paragraph};
use crate::report::pgn::line_in_words;
use crate::report::text::capitalized;
use crate::report::zone::DOTS;
use crate::report::{Page, counted, zone};

pub(super) fn add(page: &mut Page, heading: &str, fortress: &Fortress, guide: &Guide) {
    let attacker = side_name(fortress.attacker());
    let position = &fortress.position;
    let drawing = zone::drawing(position.board(), Color::White, &fortress.zone);
    page.chapter(heading);
    page.exhibit(Diagram::drawn(position, &drawing), description(fortress));

    if !guide.tries.is_empty() {
        page.subheading(format!("{attacker}'s most dangerous tries"));
        page.diagrams(guide.tries.iter().map(try_diagram));
    }

    if let Some(mistake) = &guide.mistake {
        let test = &mistake.test;
        let posed = test.posed();
        let right = test.replies[0];
        let attack = numbered(&test.position, test.attack);
        let mut paragraphs = vec![(
            format!("{}?", numbered(&posed, mistake.mv)),
            format!(
                "looks safe after {attack}, but loses. Right is {}.",
                in_san(&posed, &[right])
            ),
        )];
        paragraphs.extend(played_out(&after(&posed, mistake.mv), &mistake.refutation));
        page.subheading("The natural move that loses");
        page.exhibit(
            Diagram::with_arrows(&posed, &[(mistake.mv, ORANGE), (right, BLUE)]),
            paragraphs,
        );
    }

    if let Some(twin) = &guide.twin {
        let wins = if twin.is_too_long {
            "wins in theory, though too slowly for the move limit"
        } else {
            "wins"
        };
        let mut paragraphs = vec![(format!("With {},", twin.change), format!("{attacker} {wins}."))];
        paragraphs.extend(played_out(&twin.position, &twin.refutation));
        page.subheading("The losing twin");
        page.exhibit(Diagram::with_arrows(&twin.position, &[]), paragraphs);
    }
}

/// What stands beside the zone's diagram.
fn description(fortress: &Fortress) -> Vec<Paragraph> {
    let zone = &fortress.zone;
    let mut paragraphs = vec![("The rule.".into(), format!("{}.", capitalized(zone.in_words())))];
    if let Some(named) = Named::held_by(fortress) {
        paragraphs.push(("The idea.".into(), named.idea.into()));
    }
    paragraphs.push(("Proved.".into(), what_is_proved(fortress)));
    if zone::has_conditional_squares(fortress.position.board(), zone) {
        paragraphs.push((
            "The diagram.".into(),
            format!("The lettered squares all go together. {DOTS}"),
        ));
    }
    if !fortress.copies.is_empty() {
        let copies: Vec<_> = fortress.copies.iter().map(|copy| copy.home().in_notation()).collect();
        paragraphs.push(("The same shape holds with".into(), format!("{}.", copies.join("; "))));
    }
    paragraphs
}

fn what_is_proved(fortress: &Fortress) -> String {
    let attacker = side_name(fortress.attacker());
    let defender = side_name(!fortress.attacker());
    let positions = counted(fortress.positions, "position");
    let attack = fortress.attack();
    let link = if attack.contains(" and ") { "," } else { " and" };
    format!(
        "{defender} never needs another square, whatever {attacker} tries. That holds for {positions} against king{link} {attack}."
    )
}

fn try_diagram(test: &Try) -> Diagram {
    let posed = test.posed();
    let reply = test.replies[0];
    let others: Vec<_> = test.saving.iter().copied().filter(|&mv| mv != reply).collect();
    let mut caption = match others.len() {
        0 => "The only move.".into(),
        1..=2 => format!("{} also draws; all else loses.", in_san(&posed, &others)),
        _ => format!("It keeps the set-up; {} loses.", in_san(&posed, &test.traps[..1])),
    };
    if let Some(trick) = test.trick() {
        caption += &format!(" {trick}");
    }

    let line = [LineMove::plain(test.attack), LineMove::plain(reply)];
    Diagram {
        title: format!("{}!", line_in_words(&test.position, &line)),
        caption,
        fen: None,
        ..Diagram::with_arrows(&test.position, &[(test.attack, GREY), (reply, BLUE)])
    }
}

/// `Kh8 or Bf7`
fn in_san(position: &Chess, moves: &[Move]) -> String {
    let names: Vec<_> = moves
        .iter()
        .map(|&mv| SanPlus::from_move(position.clone(), mv))
        .collect();
    joined(&names, "or")
}

/// The line, and then its point in bold.
fn played_out(start: &Chess, refutation: &Refutation) -> [Paragraph; 2] {
    [
        (String::new(), line_in_words(start, &refutation.line)),
        (refutation.point.clone(), String::new()),
    ]
}
