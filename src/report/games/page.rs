//! The page of an audit.

use std::path::Path;

use halfmove::analysis::games::{Audit, Collection, Conversion, Finding};
use halfmove::chess::rules::History;

use super::timeline::timeline;
use super::{Report, charts, summary};
use crate::report::page::Diagram;
use crate::report::pgn::moves_in_words;
use crate::report::{Page, TextTable, board, counted, grouped};

const MOST_ENDGAMES: usize = 40;

pub(super) fn page(report: &Report) -> Page {
    let collection = &report.collection;
    let notable = report.notable.games();
    let mut page = Page::new("Games against the tables and the draw rules", summary::lead(report));
    add_rules(&mut page, collection);
    add_endgames(&mut page, collection);
    add_errors(&mut page, collection);
    add_list_of_games(&mut page, collection, notable);
    for (rank, audit) in (1..).zip(notable) {
        add_game(&mut page, collection, rank, audit);
    }
    page
}

fn add_rules(page: &mut Page, collection: &Collection) {
    page.heading("Draw rules and findings");
    page.text(summary::coverage(collection));
    page.plot(
        "rules",
        &charts::rules(collection),
        "A game counts once for each rule that it meets, whether or not anyone claimed.",
    );
    if !collection.findings.is_empty() {
        page.table(summary::kinds(collection));
    }
}

fn add_endgames(page: &mut Page, collection: &Collection) {
    if collection.endgames.is_empty() {
        return;
    }
    page.heading("Endgames");
    page.table(summary::endgames(collection, MOST_ENDGAMES));
    page.text(
        "The last two columns count moves, as the findings do. The others count games, and a game may pass through \
         several endgames. A win that was thrown away may have been given back, and won in the end. One that was not \
         may still have ended in a draw, by agreement or on time.",
    );
    if let Some(bars) = charts::conversion(collection) {
        page.plot(
            "conversion",
            &bars,
            "A game that was not won counts as drawn by rule if the win was cursed when it was last on the board.",
        );
    }
}

fn add_errors(page: &mut Page, collection: &Collection) {
    let Some(graph) = charts::errors(collection) else {
        return;
    };
    let all: u64 = collection.endgames.values().map(Conversion::errors).sum();
    let found: u64 = collection.endgames.values().map(|endgame| endgame.errors_found).sum();

    let mut caption = format!(
        "{} turned a draw into a loss, in theory or under the rule.",
        counted(all, "move")
    );
    if found < all {
        caption += &format!(
            " Findings: {}. Only lost in theory, or past saving by a move, and so no finding: {}.",
            grouped(found),
            grouped(all - found)
        );
    }
    page.plot("errors", &graph, caption);
}

fn title(rank: usize, audit: &Audit) -> String {
    format!("{rank}. {}", summary::title_and_result(audit))
}

fn add_list_of_games(page: &mut Page, collection: &Collection, notable: &[Audit]) {
    let are_more = (notable.len() as u64) < collection.with_findings;
    if notable.len() <= 1 && !are_more {
        return;
    }
    page.heading("Games with findings");
    if are_more {
        page.text(format!(
            "These are the {} most notable of {}. findings.csv and notable.pgn have them all.",
            notable.len(),
            grouped(collection.with_findings)
        ));
    }
    let rows = (1..)
        .zip(notable)
        .map(|(rank, audit)| [title(rank, audit), audit.findings.len().to_string()]);
    page.table(TextTable::new(["game", ">findings"]).with_rows(rows));
}

fn add_game(page: &mut Page, collection: &Collection, rank: usize, audit: &Audit) {
    page.heading(title(rank, audit));
    page.text(format!(
        "Game {} of {}.",
        audit.number,
        name_without_folder(&audit.file)
    ));
    if let Some(graph) = timeline(audit, collection) {
        page.plot(
            format!("timeline-{rank}"),
            &graph,
            "A win is in time while its dot lies on or under the line; a drawn position has no dot. The dashed marks \
             are the findings below, where an orange arrow is the move played and a blue one the better move.",
        );
    }

    // The findings are numbered as the timeline has them.
    for (number, finding) in (1..).zip(&audit.findings) {
        let label = format!("#{number}, at ply {}.", finding.ply);
        if finding.kind.is_mistake()
            && let Some(history) = &audit.history
        {
            add_mistake(page, label, finding, history);
        } else {
            page.text(format!("{label} {}", finding.detail));
        }
    }
}

/// A page is passed on, so it names no folder.
fn name_without_folder(file: &str) -> String {
    match Path::new(file).file_name() {
        _ if file == "-" => "the input".into(),
        Some(name) => name.to_string_lossy().into_owned(),
        None => file.into(),
    }
}

/// A mistake gets its diagram and the better line.
fn add_mistake(page: &mut Page, label: String, finding: &Finding, history: &History) {
    let position = &history.positions()[finding.ply - 1];
    let played = history.moves()[finding.ply - 1];

    let mut arrows = vec![(played, board::ORANGE)];
    if let Some(better) = finding.better {
        arrows.push((better, board::BLUE));
    }
    let mut paragraphs = vec![(label, finding.detail.clone())];
    if !finding.better_line.is_empty() {
        paragraphs.push(("Better:".into(), moves_in_words(position, &finding.better_line)));
    }
    page.exhibit(Diagram::with_arrows(position, &arrows), paragraphs);
}
