//! The list of named positions.

use halfmove::error::Result;
use halfmove::teach::named;
use halfmove::teach::named::LIBRARY;

use crate::report::page::Diagram;
use crate::report::text::aside;
use crate::report::{Output, Page, TextTable};

pub(crate) fn write_names(out: &mut Output) -> Result<()> {
    out.table("names", named::table)?;

    let rows = LIBRARY
        .iter()
        .map(|named| [named.name.into(), named.material().to_string(), named.title.into()]);
    let table = TextTable::new(["name", "endgame", "position"]).with_rows(rows);
    let hint = aside("`fortress`, `probe`, `lesson` and `practise` take a name in place of a FEN.");
    out.say(format!("{table}\n{hint}"))?;

    out.page(page)
}

fn page() -> Page {
    let mut page = Page::new("Named positions", "Fortresses, active defences and classical wins.");
    page.diagrams(LIBRARY.iter().map(|named| {
        let title = format!("{} ({})", named.title, named.name);
        Diagram::of(&named.position(), title, named.idea.into())
    }));
    page
}
