//! One fortress as a page to teach from.

use halfmove::analysis::fortress::Fortress;
use halfmove::chess::rules::{after, numbered, side_name};
use halfmove::teach::lessons::{Guide, Refutation, Step, Try};
use halfmove::teach::named::Named;
use halfmove::words::joined;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, Move, Position};

use crate::report::board::{BLUE, GREY, ORANGE};
use crate::report::page::Diagram;
use crate::report::pgn::line_in_words;
use crate::report::text::capitalized;
use crate::report::{Page, board, counted, zone};

fn names(position: &Chess, moves: &[Move]) -> String {
    joined(
        &moves
            .iter()
            .map(|&mv| SanPlus::from_move(position.clone(), mv))
            .collect::<Vec<_>>(),
        "or",
    )
}

fn try_diagram(test: &Try) -> Diagram {
    let posed = test.posed();
    let reply = test.replies[0];
    let others: Vec<_> = test.saving.iter().copied().filter(|&mv| mv != reply).collect();
    let choice = match others.len() {
        0 => "The only move.".into(),
        1..=2 => format!("{} also draws; all else loses.", names(&posed, &others)),
        _ => format!("It keeps the set-up; {} loses.", names(&posed, &test.traps[..1])),
    };
    Diagram {
        title: format!(
            "{}!",
            line_in_words(&test.position, &[test.attack, reply].map(Step::plain))
        ),
        caption: [Some(choice), test.trick()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" "),
        fen: None,
        ..Diagram::with_arrows(&test.position, &[(test.attack, GREY), (reply, BLUE)])
    }
}

fn played_out(start: &Chess, refutation: &Refutation) -> [(String, String); 2] {
    [
        (String::new(), line_in_words(start, &refutation.steps)),
        (refutation.point.clone(), String::new()),
    ]
}

pub(super) fn add(page: &mut Page, heading: &str, fortress: &Fortress, guide: &Guide) {
    let position = &fortress.position;
    let zone = &fortress.zone;
    let attacker = side_name(fortress.attacker());
    let defender = side_name(!fortress.attacker());
    let mut paragraphs = vec![("The rule.".into(), format!("{}.", capitalized(zone.in_words())))];
    paragraphs.extend(Named::held_by(fortress).map(|named| ("The idea.".into(), named.idea.into())));
    let proof = format!(
        "{defender} never needs another square, whatever {attacker} tries. That holds for {} against king{} {}.",
        counted(fortress.positions, "position"),
        if fortress.attack().contains(" and ") {
            ","
        } else {
            " and"
        },
        fortress.attack()
    );
    paragraphs.push(("Proved.".into(), proof));
    if !zone.is_free() && zone.size() <= 16 {
        let setups: Vec<_> = zone.setups().iter().map(|setup| setup.in_notation()).collect();
        paragraphs.push(("Only these set-ups:".into(), format!("{}.", setups.join("; "))));
    } else if !zone.is_free() {
        paragraphs.push((
            String::new(),
            format!(
                "Not every pair of squares will do: the zone has {} set-ups, which fortresses.csv lists.",
                zone.size()
            ),
        ));
    }
    if !fortress.copies.is_empty() {
        let copies: Vec<_> = fortress.copies.iter().map(|copy| copy.home().in_notation()).collect();
        paragraphs.push(("The same shape holds with".into(), format!("{}.", copies.join("; "))));
    }
    let svg = board::element(position.board(), &zone::drawing(position.board(), Color::White, zone));
    page.chapter(heading).exhibit(
        Diagram {
            svg,
            ..Diagram::of(position, String::new(), String::new())
        },
        paragraphs,
    );

    if !guide.tries.is_empty() {
        page.subheading(format!("{attacker}'s most dangerous tries"))
            .diagrams(guide.tries.iter().map(try_diagram));
    }
    if let Some(mistake) = &guide.mistake {
        let test = &mistake.test;
        let posed = mistake.test.posed();
        let lead = (
            format!("{}?", numbered(&posed, mistake.mv)),
            format!(
                "looks safe after {}, but loses. Right is {}.",
                numbered(&test.position, test.attack),
                names(&posed, &test.replies[..1])
            ),
        );
        let diagram = Diagram::with_arrows(&posed, &[(mistake.mv, ORANGE), (test.replies[0], BLUE)]);
        let paragraphs = [lead]
            .into_iter()
            .chain(played_out(&after(&posed, mistake.mv), &mistake.refutation));
        page.subheading("The natural move that loses")
            .exhibit(diagram, paragraphs.collect());
    }
    if let Some(twin) = &guide.twin {
        let how = if twin.is_too_long {
            "wins in theory, though too slowly for the move limit"
        } else {
            "wins"
        };
        let lead = (format!("With {},", twin.change), format!("{attacker} {how}."));
        let paragraphs = [lead].into_iter().chain(played_out(&twin.position, &twin.refutation));
        page.subheading("The losing twin").exhibit(
            Diagram::of(&twin.position, String::new(), String::new()),
            paragraphs.collect(),
        );
    }
}
