//! An audit in sentences and small tables, for the terminal and the page.

use halfmove::analysis::games::{Audit, Collection, Conversion, MissingEndgame};
use halfmove::chess::rules::{DrawRule, side_name};
use halfmove::words::list;

use super::Report;
use crate::report::text::{aside, headline, percent, printable, share, sources, wrapped};
use crate::report::{TextTable, counted, grouped};

/// How much of each the terminal shows.
const MOST_ENDGAMES: usize = 8;
const MOST_GAMES: usize = 4;
const MOST_CURSES: usize = 5;

pub(super) fn rule_in_words(rule: DrawRule) -> &'static str {
    match rule {
        DrawRule::Threefold => "Threefold repetition",
        DrawRule::Fivefold => "Fivefold repetition",
        DrawRule::FiftyMoves => "Fifty moves",
        DrawRule::SeventyFiveMoves => "Seventy-five moves",
        DrawRule::DeadPosition => "Dead position",
    }
}

pub(super) fn title_and_result(audit: &Audit) -> String {
    format!("{}, {}", audit.title(), audit.result_text())
}

/// The sentence that a report begins with.
pub(super) fn lead(report: &Report) -> String {
    let collection = &report.collection;
    let findings = counted(collection.findings.values().sum(), "finding");
    if let Some(audit) = report.only_game() {
        let plies = counted(audit.plies as u64, "ply");
        return format!("{} in {plies}: {findings}.", title_and_result(audit));
    }

    let all = counted(collection.games, "game");
    let threefold = grouped(collection.meeting(DrawRule::Threefold));
    let fifty = grouped(collection.meeting(DrawRule::FiftyMoves));
    let noted = counted(collection.with_findings, "game");
    format!(
        "In {all}, {threefold} meet threefold repetition and {fifty} the fifty-move rule. \
         The tables and rules give {findings} in {noted}."
    )
}

/// How much of the games could be read and judged.
pub(super) fn coverage(collection: &Collection) -> String {
    let mut text = match (collection.games, collection.covered) {
        (1, 1) => "The tables cover part of the game.".into(),
        (1, _) => "The tables cover none of the game.".into(),
        (games, covered) if covered == games => {
            format!("The tables cover part of each of the {} games.", grouped(games))
        }
        (games, covered) => format!(
            "The tables cover part of {} and none of the other {}.",
            counted(covered, "game"),
            grouped(games - covered)
        ),
    };
    if collection.not_covered > 0 {
        text += &format!(
            " Tables are missing for an endgame in {}; these would cover the most: {}.",
            counted(collection.not_covered, "game"),
            most_wanted(collection)
        );
    }
    if collection.broken > 0 {
        text += &format!(" {} could not be read to the end.", counted(collection.broken, "game"));
    }
    if !collection.other_variants.is_empty() {
        let variants = collection
            .other_variants
            .iter()
            .map(|(variant, &games)| format!("{variant} ({})", grouped(games)));
        text += &format!(" Skipped as other variants: {}.", list(variants));
    }
    text
}

/// The three most missed endgames of up to five men, which are cheap to get, and the three of more.
fn most_wanted(collection: &Collection) -> String {
    let is_small = |endgame: &MissingEndgame| endgame.material.men() <= 5;
    let (small, large): (Vec<_>, Vec<_>) = collection.most_missed().into_iter().partition(is_small);
    let wanted = small.iter().take(3).chain(large.iter().take(3));
    list(wanted.map(|endgame| format!("{} ({})", endgame.material, grouped(endgame.games))))
}

/// How the figures were made.
pub(super) fn method(collection: &Collection) -> String {
    let sources = sources(collection.methods.iter().copied());
    let mut text = format!("From {sources}; limit {}", collection.limits);
    if !collection.filter.is_empty() {
        text += &format!("; {}", collection.filter);
    }
    text + "."
}

fn rules(collection: &Collection) -> TextTable {
    let row = |rule: DrawRule| {
        let games = collection.meeting(rule);
        [
            rule_in_words(rule).into(),
            grouped(games),
            percent(share(games, collection.games)),
        ]
    };
    TextTable::new(["rule met", ">games", ">share"]).with_rows(DrawRule::ALL.map(row))
}

pub(super) fn kinds(collection: &Collection) -> TextTable {
    let rows = collection
        .findings
        .iter()
        .map(|(kind, &count)| [kind.in_words().into(), grouped(count)]);
    TextTable::new(["finding", ">count"]).with_rows(rows)
}

/// The `most` played endgames, and the rest in one row. The first columns count games, and the last two moves.
pub(super) fn endgames(collection: &Collection, most: usize) -> TextTable {
    let all = collection.most_played();
    // A single other would take as much room as it does under its name.
    let named = if all.len() > most + 1 { most } else { all.len() };
    let (first, others) = all.split_at(named);

    let mut rows: Vec<_> = first
        .iter()
        .map(|&endgame| endgames_row(endgame.material.to_string(), &[endgame]))
        .collect();
    if !others.is_empty() {
        rows.push(endgames_row(format!("{} others", others.len()), others));
    }
    let columns = [
        "endgame",
        ">games",
        ">won in theory",
        ">won in the end",
        ">drawn by rule",
        ">moves that threw a win",
        ">threw a draw",
    ];
    TextTable::new(columns).with_rows(rows)
}

fn endgames_row(name: String, endgames: &[&Conversion]) -> [String; 7] {
    let sum = |count: fn(&Conversion) -> u64| grouped(endgames.iter().copied().map(count).sum());
    [
        name,
        sum(|endgame| endgame.games),
        sum(|endgame| endgame.won_in_theory),
        sum(|endgame| endgame.converted),
        sum(|endgame| endgame.drawn_by_rule),
        sum(|endgame| endgame.wins_thrown),
        sum(|endgame| endgame.draws_thrown),
    ]
}

pub(super) fn terminal(report: &Report) -> String {
    let collection = &report.collection;
    let mut paragraphs = vec![headline(&lead(report))];
    paragraphs.extend(match report.only_game() {
        Some(audit) => one_game(audit),
        None => many_games(report),
    });
    paragraphs.push(aside(&format!("{} {}", coverage(collection), method(collection))));

    let trimmed: Vec<_> = paragraphs.iter().map(|paragraph| paragraph.trim_end()).collect();
    trimmed.join("\n\n")
}

fn one_game(audit: &Audit) -> Vec<String> {
    let mut paragraphs = Vec::new();
    let moments = moments(audit);
    if !moments.is_empty() {
        let rows = moments.into_iter().map(|moment| [moment.ply.to_string(), moment.event]);
        paragraphs.push(TextTable::new([">ply", "event"]).with_rows(rows).to_string());
    }
    if !audit.findings.is_empty() {
        let rows = audit
            .findings
            .iter()
            .map(|finding| [finding.ply.to_string(), finding.kind.to_string(), finding.in_full()]);
        paragraphs.push(TextTable::new([">ply", "finding", ""]).with_rows(rows).to_string());
    }
    paragraphs
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Moment {
    ply: usize,
    event: String,
}

/// Where a game meets a draw rule, enters an endgame, or has a win turn cursed; in order.
fn moments(audit: &Audit) -> Vec<Moment> {
    let mut moments = Vec::new();
    for rule in DrawRule::ALL {
        if let Some(ply) = audit.events.ply_of(rule) {
            let event = rule_in_words(rule).into();
            moments.push(Moment { ply, event });
        }
    }
    for phase in audit.phases() {
        let first = &phase[0];
        let event = format!(
            "{} begins: {} for {}",
            first.material, first.judgement.verdict, first.turn
        );
        moments.push(Moment { ply: first.ply, event });
    }
    for cursed in audit.first_cursed().take(MOST_CURSES) {
        if let (Some(winner), Some(cause)) = (cursed.winner(), cursed.judgement.cause) {
            let event = format!("{}'s win is cursed ({})", side_name(winner), cause.name());
            moments.push(Moment { ply: cursed.ply, event });
        }
    }
    moments.sort();
    moments
}

fn many_games(report: &Report) -> Vec<String> {
    let collection = &report.collection;
    let mut paragraphs = vec![rules(collection).to_string()];
    if !collection.findings.is_empty() {
        let counts = collection
            .findings
            .iter()
            .map(|(kind, &count)| format!("{} {kind}", grouped(count)));
        paragraphs.push(wrapped(&format!("Findings: {}.", list(counts))));
    }
    if !collection.endgames.is_empty() {
        paragraphs.push(endgames(collection, MOST_ENDGAMES).to_string());
    }
    let notable = report.notable.games();
    if !notable.is_empty() {
        paragraphs.push(notable.iter().take(MOST_GAMES).map(with_last_finding).collect());
    }
    paragraphs
}

fn with_last_finding(audit: &Audit) -> String {
    let game = printable(&format!("{} ({}, game {})", audit.title(), audit.file, audit.number));
    let finding = audit.findings.last().expect("a notable game has findings");
    format!("{game}\n  ply {}: {}\n", finding.ply, finding.detail)
}
