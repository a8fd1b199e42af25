//! The result of `claim`.

use super::{
    Frame, Output, Page,
    page::Diagram,
    text::{headline, wrapped},
};
use crate::{Result, error::list, rules::Ruling};

/// `instead` is a claim that would be valid, in words; `claimant`, who claims and how.
pub(crate) fn write(
    out: &mut Output,
    ruling: &Ruling,
    claimant: &str,
    instead: Option<String>,
    penalty: Option<String>,
) -> Result<()> {
    let claim = ruling.claim;
    let outcome = if ruling.valid { "is valid, and the game is drawn" } else { "is wrong" };
    let lead = format!("{claimant}, on the ground of {}, {outcome} (Article {}).", ruling.ground(), claim.article());
    let paragraphs: Vec<_> = [Some(ruling.reason()), penalty.clone(), instead.clone()].into_iter().flatten().collect();
    out.table("claim", || {
        (Frame::of(&[ruling])
            .with("valid", |ruling| ruling.valid)
            .with("rule", |_| claim.rule.name())
            .with("article", |_| claim.article()))
        .with("reason", |ruling| ruling.reason())
        .with("plies", |ruling| list(&ruling.stood))
        .with("penalty", |_| penalty.as_ref())
        .with("instead", |_| instead.as_ref())
        .done()
    })?;
    out.say(format!(
        "{}\n\n{}",
        headline(&lead),
        paragraphs.iter().map(|text| wrapped(text)).collect::<Vec<_>>().join("\n\n")
    ))?;
    out.page(|| {
        let mut page = Page::new("A claim of a draw", &lead);
        paragraphs.iter().for_each(|text| _ = page.text(text));
        page.diagrams([Diagram::of(ruling.position(), "The position claimed".into(), String::new())]);
        page
    })
}
