//! The result of `claim`.

use halfmove::analysis::games::tables;
use halfmove::chess::rules::Decision;
use halfmove::error::Result;

use super::page::Diagram;
use super::text::{headline, wrapped};
use super::{Output, Page};

pub(crate) fn write(out: &mut Output, decision: &Decision) -> Result<()> {
    out.table("claim", || tables::claim(decision))?;

    let mut summary = headline(&lead(decision));
    for paragraph in paragraphs(decision) {
        summary += &format!("\n\n{}", wrapped(paragraph));
    }
    out.say(summary)?;

    out.page(|| page(decision))
}

fn lead(decision: &Decision) -> String {
    let Decision { claimant, article, .. } = decision;
    let ground = decision.ruling.ground();
    let outcome = if decision.valid {
        "is valid, and the game is drawn"
    } else {
        "is wrong"
    };
    format!("{claimant}, on the ground of {ground}, {outcome} (Article {article}).")
}

fn paragraphs(decision: &Decision) -> impl Iterator<Item = &String> {
    [
        Some(&decision.reason),
        decision.penalty.as_ref(),
        decision.instead.as_ref(),
    ]
    .into_iter()
    .flatten()
}

fn page(decision: &Decision) -> Page {
    let mut page = Page::new("A claim of a draw", lead(decision));
    for paragraph in paragraphs(decision) {
        page.text(paragraph);
    }
    let position = decision.ruling.position();
    page.diagrams([Diagram::of(position, "The position claimed".into(), String::new())]);
    page
}
