//! The results of `fortress`, and the list of named positions.

mod chapter;
mod endgame;
mod position;
mod shelters;
mod squares;

use halfmove::analysis::fortress::Fortress;
use halfmove::analysis::table::Table;
use halfmove::chess::fen::fen_of;
use halfmove::chess::material::{Material, role_name};
use halfmove::error::Result;
use halfmove::teach::named::{LIBRARY, Named};
use halfmove::words::list;
use shakmaty::Position;

use super::text::{aside, capitalized};
use super::{Output, TextTable};

pub(crate) use endgame::{Basis, write_breaks, write_discovery, write_setups};
pub(crate) use position::{write_defence, write_squares};

/// Its name in the library, or else its main set-up.
fn title(fortress: &Fortress) -> String {
    let home = || {
        capitalized(list(
            fortress
                .home()
                .men()
                .map(|(man, square)| format!("{} {square}", role_name(man.role))),
        ))
    };
    Named::held_by(fortress).map_or_else(home, |named| named.title.into())
}

fn table(out: &mut Output, fortresses: &[Fortress], basis: &Basis) -> Result<()> {
    out.table("fortresses", || {
        let copies = |row: &Fortress| {
            row.copies
                .iter()
                .map(|copy| copy.zone.to_string())
                .collect::<Vec<_>>()
                .join("|")
        };
        let frame = (Table::of(fortresses)
            .with("material", Fortress::material)
            .with("name", title))
        .with("size", |row| row.zone.size())
        .with("zone", |row| row.zone.to_string())
        .with("positions", |row| row.positions)
        .with("fen", |row| fen_of(&row.position))
        .with("rule", |row| row.zone.in_words())
        .with("attack", Fortress::attack)
        .with("copies", copies);
        basis.added_to(frame)
    })
}

pub(crate) fn write_names(out: &mut Output) -> Result<()> {
    let material = |named: &Named| Material::of(named.position().board());
    out.table("names", || {
        (Table::of(&LIBRARY)
            .with("name", |row| row.name)
            .with("title", |row| row.title)
            .with("material", material))
        .with("fen", |row| fen_of(&row.position()))
        .with("idea", |row| row.idea)
        .done()
    })?;
    let rows = LIBRARY
        .iter()
        .map(|named| [named.name.into(), material(named).to_string(), named.title.into()]);
    let hint = "`fortress`, `probe`, `lesson` and `practise` take a name in place of a FEN.";
    out.say(format!(
        "{}\n{}",
        TextTable::new(["name", "endgame", "position"]).with_rows(rows),
        aside(hint)
    ))?;
    out.page(|| {
        let mut page = super::Page::new("Named positions", "Fortresses, active defences and classical wins.");
        let diagram = |named: &Named| {
            super::page::Diagram::of(
                &named.position(),
                format!("{} ({})", named.title, named.name),
                named.idea.into(),
            )
        };
        page.diagrams(LIBRARY.iter().map(diagram));
        page
    })
}
