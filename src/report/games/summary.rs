//! An audit in sentences and small tables, for the terminal and the page.

use halfmove::analysis::games::{Audit, Collection, Conversion};
use halfmove::chess::rules::side_name;
use halfmove::words::list;

use super::Report;
use crate::report::text::{aside, headline, percent, printable, share, sources, wrapped};
use crate::report::{TextTable, counted, grouped};

pub(super) const RULES: [&str; 5] = [
    "Threefold repetition",
    "Fivefold repetition",
    "Fifty moves",
    "Seventy-five moves",
    "Dead position",
];

pub(super) fn result(audit: &Audit) -> &'static str {
    audit.result.map_or("*", |result| result.as_str())
}

pub(super) fn finding(report: &Report) -> String {
    let collection = &report.collection;
    let findings = counted(collection.findings.values().sum(), "finding");
    if let Some(audit) = report.first.as_ref().filter(|_| collection.games == 1) {
        return format!(
            "{}, {} in {}: {findings}.",
            audit.title(),
            result(audit),
            counted(audit.plies as u64, "ply")
        );
    }
    let all = counted(collection.games, "game");
    let noted = counted(collection.with_findings, "game");
    format!(
        "In {all}, {} meet threefold repetition and {} the fifty-move rule. The tables and rules give {findings} in {noted}.",
        grouped(collection.rules[0]),
        grouped(collection.rules[2])
    )
}

pub(super) fn coverage(report: &Report) -> String {
    let collection = &report.collection;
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
        let missed = collection.most_missed();
        let best = |small: bool| {
            missed
                .iter()
                .filter(move |(material, _)| (material.men() <= 5) == small)
                .take(3)
        };
        let wanted = list(
            best(true)
                .chain(best(false))
                .map(|(material, games)| format!("{material} ({})", grouped(*games))),
        );
        text += &format!(
            " Tables are missing for an endgame in {}; these would cover the most: {wanted}.",
            counted(collection.not_covered, "game")
        );
    }
    if collection.broken > 0 {
        text += &format!(" {} could not be read to the end.", counted(collection.broken, "game"));
    }
    if !collection.other_variants.is_empty() {
        text += &format!(
            " Skipped as other variants: {}.",
            list(
                collection
                    .other_variants
                    .iter()
                    .map(|(variant, games)| format!("{variant} ({})", grouped(*games)))
            )
        );
    }
    text
}

pub(super) fn method(report: &Report) -> String {
    let filter = if report.filter.is_empty() {
        String::new()
    } else {
        format!("; {}", report.filter)
    };
    format!(
        "From {}; limit {}{filter}.",
        sources(report.collection.methods.iter().copied()),
        report.limits
    )
}

pub(super) fn rules(collection: &Collection) -> TextTable {
    let rows = RULES
        .into_iter()
        .zip(collection.rules)
        .map(|(rule, games)| [rule.into(), grouped(games), percent(share(games, collection.games))]);
    TextTable::new(["rule met", ">games", ">share"]).with_rows(rows)
}

pub(super) fn kinds(collection: &Collection) -> TextTable {
    TextTable::new(["finding", ">count"]).with_rows(
        collection
            .findings
            .iter()
            .map(|(kind, count)| [kind.in_words().into(), grouped(*count)]),
    )
}

/// The first columns count games, by how they ended; the last two count moves, as the findings do.
pub(super) fn endgames(collection: &Collection, most: usize) -> TextTable {
    let table = TextTable::new([
        "endgame",
        ">games",
        ">won in theory",
        ">won in the end",
        ">drawn by rule",
        ">moves that threw a win",
        ">threw a draw",
    ]);
    let row = |(name, of): (String, &[&Conversion])| {
        let sum = |count: fn(&Conversion) -> u64| grouped(of.iter().map(|of| count(of)).sum());
        [
            name,
            sum(|of| of.games),
            sum(|of| of.won_in_theory),
            sum(|of| of.converted),
            sum(|of| of.drawn_by_rule),
            sum(|of| of.wins_thrown),
            sum(|of| of.draws_thrown),
        ]
    };
    let (names, all): (Vec<_>, Vec<_>) = collection
        .most_played()
        .into_iter()
        .map(|(material, of)| (material.to_string(), of))
        .unzip();
    let (first, rest) = all.split_at(if all.len() > most + 1 { most } else { all.len() });
    let others = (!rest.is_empty()).then(|| (format!("{} others", rest.len()), rest));
    table.with_rows(names.into_iter().zip(first.chunks(1)).chain(others).map(row))
}

fn findings(audit: &Audit) -> TextTable {
    let rows = audit
        .findings
        .iter()
        .map(|finding| [finding.ply.to_string(), finding.kind.to_string(), finding.in_full()]);
    TextTable::new([">ply", "finding", ""]).with_rows(rows)
}

fn one_game(audit: &Audit) -> Vec<String> {
    let met = RULES.into_iter().zip(audit.events.by_rule());
    let mut moments: Vec<_> = met.filter_map(|(rule, ply)| Some((ply?, rule.to_owned()))).collect();
    moments.extend(audit.phases().map(|phase| {
        (
            phase[0].ply,
            format!(
                "{} begins: {} for {}",
                phase[0].material, phase[0].judgement.verdict, phase[0].turn
            ),
        )
    }));
    moments.extend(audit.first_cursed().take(5).filter_map(|judged| {
        Some((
            judged.ply,
            format!(
                "{}'s win is cursed ({})",
                side_name(judged.winner()?),
                judged.judgement.cause?.name()
            ),
        ))
    }));
    moments.sort();
    let mut parts = Vec::new();
    parts.extend((!moments.is_empty()).then(|| {
        TextTable::new([">ply", "event"])
            .with_rows(moments.into_iter().map(|(ply, what)| [ply.to_string(), what]))
            .to_string()
    }));
    parts.extend((!audit.findings.is_empty()).then(|| findings(audit).to_string()));
    parts
}

pub(super) fn terminal(report: &Report) -> String {
    let collection = &report.collection;
    let mut parts = vec![headline(&finding(report))];
    match report.first.as_ref().filter(|_| collection.games == 1) {
        Some(audit) => parts.extend(one_game(audit)),
        None => {
            parts.push(rules(collection).to_string());
            if !collection.findings.is_empty() {
                parts.push(wrapped(&format!(
                    "Findings: {}.",
                    list(
                        collection
                            .findings
                            .iter()
                            .map(|(kind, count)| format!("{} {kind}", grouped(*count)))
                    )
                )));
            }
            parts.extend((!collection.endgames.is_empty()).then(|| endgames(collection, 8).to_string()));
            let notable = report.notable.iter().take(4).map(|(file, audit)| {
                let finding = audit.findings.last().expect("a notable game has findings");
                printable(&format!("{} ({file}, game {})", audit.title(), audit.number))
                    + &format!("\n  ply {}: {}\n", finding.ply, finding.detail)
            });
            parts.extend(Some(notable.collect::<String>()).filter(|games| !games.is_empty()));
        }
    }
    parts.push(aside(&format!("{} {}", coverage(report), method(report))));
    parts
        .iter()
        .map(|part| part.trim_end())
        .collect::<Vec<_>>()
        .join("\n\n")
}
