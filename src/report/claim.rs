//! The result of `claim`.

use halfmove::analysis::table::Table;
use halfmove::chess::rules::Decision;
use halfmove::error::Result;
use halfmove::words::list;

use super::page::Diagram;
use super::text::{headline, wrapped};
use super::{Output, Page};

pub(crate) fn write(out: &mut Output, decision: &Decision) -> Result<()> {
    let Decision {
        valid,
        article,
        reason,
        penalty,
        instead,
        claimant,
        ruling,
        ..
    } = decision;
    let outcome = if *valid {
        "is valid, and the game is drawn"
    } else {
        "is wrong"
    };
    let lead = format!(
        "{claimant}, on the ground of {}, {outcome} (Article {article}).",
        ruling.ground()
    );
    let paragraphs: Vec<_> = [reason].into_iter().chain(penalty).chain(instead).collect();
    out.table("claim", || {
        Table::of(&[()])
            .with("valid", |()| *valid)
            .with("rule", |()| decision.rule.name())
            .with("article", |()| *article)
            .with("reason", |()| reason)
            .with("plies", |()| list(&ruling.stood))
            .with("penalty", |()| penalty.as_ref())
            .with("instead", |()| instead.as_ref())
            .done()
    })?;
    out.say(format!(
        "{}\n\n{}",
        headline(&lead),
        paragraphs
            .iter()
            .map(|text| wrapped(text))
            .collect::<Vec<_>>()
            .join("\n\n")
    ))?;
    out.page(|| {
        let mut page = Page::new("A claim of a draw", &lead);
        paragraphs.iter().for_each(|text| _ = page.text(*text));
        page.diagrams([Diagram::of(
            ruling.position(),
            "The position claimed".into(),
            String::new(),
        )]);
        page
    })
}
