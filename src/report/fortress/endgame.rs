//! The fortresses of a whole endgame, and its set-ups.

use halfmove::analysis::fortress::{Discovery, Fortress, SetUp, Shelter, Strengths};
use halfmove::analysis::table::{Table, TableBuilder};
use halfmove::chess::fen::fen_of;
use halfmove::chess::filter::Filter;
use halfmove::chess::material::Material;
use halfmove::chess::rules::{Limits, side_name};
use halfmove::engine::plan::Method;
use halfmove::error::Result;
use halfmove::teach::lessons::Guide;
use shakmaty::{Chess, Color, Position};

use super::{chapter, shelters, table, title};
use crate::report::charts::{BoardSheet, Heading};
use crate::report::text::{aside, capitalized, headline, sources, wrapped};
use crate::report::{Output, Page, counted, zone};

/// How a result was made.
pub(crate) struct Basis {
    pub material: Material,
    pub limits: Limits,
    pub method: Method,
    pub filter: Filter,
}

impl Basis {
    pub(super) fn added_to<R: Sync>(&self, frame: TableBuilder<R>) -> Table {
        (frame
            .with("limit", |_| self.limits.to_string())
            .with("source", |_| self.method.name()))
        .with("sample", |_| false)
        .with("filter", |_| self.filter.to_string())
        .done()
    }

    pub(super) fn in_words(&self) -> String {
        let filter = Some(self.filter.to_string()).filter(|filter| !filter.is_empty());
        format!(
            "From {}; limit {}{}.",
            sources([self.method]),
            self.limits,
            filter.map_or(String::new(), |filter| format!("; {filter}"))
        )
    }
}

pub(crate) fn write_setups(out: &mut Output, Strengths(setups): &Strengths, basis: &Basis) -> Result<()> {
    setups
        .chunks(1 << 16)
        .chain(setups.is_empty().then_some(&[][..]))
        .try_for_each(|rows| {
            out.table("setups", || {
                let frame = (Table::of(rows).with("setup", |row| row.0.to_string()))
                    .with("holds_in_theory", |row| row.1.in_theory())
                    .with("holds_with_rule", |row| row.1.with_rule())
                    .with("holds_under_siege", |row| row.1.under_siege())
                    .with("material", |_| basis.material);
                basis.added_to(frame)
            })
        })
}

pub(crate) fn write_breaks(out: &mut Output, breaks: &[(SetUp, Chess)]) -> Result<()> {
    out.table("breaks", || {
        Table::of(breaks)
            .with("setup", |row| row.0.to_string())
            .with("fen", |row| fen_of(&row.1))
            .done()
    })
}

fn finding(all: &Discovery, shown: usize, has_shelters: bool) -> String {
    let material = all.material;
    let attacker = side_name(all.attacker);
    let defender = side_name(!all.attacker);
    let found = match all.fortresses.len() {
        0 if !all.can_win => {
            return format!("{attacker} wins no position of {material}, so {defender} needs no fortress.");
        }
        0 => format!(
            "No fortress was found for {defender} in {material}. A draw there takes active defence, or comes quickly."
        ),
        1 => format!("One fortress was found for {defender} in {material}."),
        all if all <= shown => format!("{all} fortresses were found for {defender} in {material}."),
        all => format!("{all} fortresses were found for {defender} in {material}; these are the most instructive."),
    };
    if has_shelters {
        format!("{found} The move limit gives rule fortresses.")
    } else {
        found
    }
}

fn measure(fortress: &Fortress) -> String {
    format!(
        "{} hold {}",
        counted(fortress.zone.size() as u64, "set-up"),
        counted(fortress.positions, "position")
    )
}

/// `guides` go with the fortresses that are shown, if there is a page to put them on.
pub(crate) fn write_discovery(
    out: &mut Output,
    (all, rule): (&Discovery, &[Shelter]),
    (most, guides): (usize, &[Guide]),
    basis: &Basis,
) -> Result<()> {
    table(out, &all.fortresses, basis)?;
    shelters::table(out, rule, basis)?;
    let shown = &all.fortresses[..most.min(all.fortresses.len())];
    let lead = finding(all, most, !rule.is_empty());
    let mut text = format!("{}\n\n", headline(&lead));
    for (number, fortress) in (1..).zip(shown) {
        let copies = match fortress.copies.len() as u64 {
            0 => String::new(),
            copies => format!(", and it also works in {}", counted(copies, "other place")),
        };
        text += &format!(
            "{}\n{}\n{}\n\n",
            headline(&format!("{number}. {}", title(fortress))),
            wrapped(&format!("{}.", capitalized(fortress.zone.in_words()))),
            aside(&format!(
                "{} against {}{copies}. {}",
                measure(fortress),
                fortress.attack(),
                fen_of(&fortress.position)
            ))
        );
    }
    if !rule.is_empty() {
        text += &format!("{}\n{}\n", shelters::listing(rule), aside(shelters::MEANING));
    }
    out.say(format!("{text}{}", aside(&basis.in_words())))?;
    out.page(|| {
        let mut page = Page::new(format!("{}: fortresses", all.material.in_words()), lead);
        page.text(format!("A fortress is a small zone within which the defender can shuffle for ever. Every zone here is proved against all play. {}", basis.in_words()));
        let board = |(number, fortress): (usize, &Fortress)| {
            (zone::drawing(fortress.position.board(), Color::White, &fortress.zone), format!("{number}. {}", title(fortress)), measure(fortress))
        };
        if !shown.is_empty() {
            let heading = Heading { title: format!("{}: {}'s fortresses", all.material, side_name(!all.attacker)), subtitle: basis.in_words() };
            let boards: Vec<_> = (1..).zip(shown).map(board).collect();
            let has_pieces = shown.iter().any(|fortress| fortress.zone.beats().len() > 1);
let key = if has_pieces { "The king keeps to the blue squares and the other men to the yellow ones. A square that both use is green." } else { "The king keeps to the blue squares." };
page.plot("fortresses", &BoardSheet { heading, legend: Vec::new(), boards, across: 3 }, key);
        }
        for ((number, fortress), guide) in (1..).zip(shown).zip(guides) {
            chapter::add(&mut page, &format!("{number}. {}", title(fortress)), fortress, guide);
        }
        if !rule.is_empty() {
            shelters::add(&mut page, rule);
        }
        page
    })
}
