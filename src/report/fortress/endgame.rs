//! The fortresses of a whole endgame, and its set-ups.

use halfmove::analysis::fortress::{Basis, Break, Discovery, Fortress, Shelter, Strengths, tables};
use halfmove::chess::fen::fen_of;
use halfmove::chess::rules::side_name;
use halfmove::error::Result;
use halfmove::teach::lessons::Guide;
use halfmove::teach::named::title_of;
use shakmaty::{Color, Position};

use super::{basis_in_words, chapter, shelters};
use crate::report::charts::{BoardSheet, Heading, SheetBoard};
use crate::report::text::{aside, capitalized, headline, wrapped};
use crate::report::zone::DOTS;
use crate::report::{Output, Page, counted, zone};

/// The rows of `setups` that are in memory as text at one time.
const SETUPS_AT_ONCE: usize = 1 << 16;

pub(crate) fn write_setups(out: &mut Output, strengths: &Strengths, basis: &Basis) -> Result<()> {
    if strengths.setups.is_empty() {
        return out.table("setups", || tables::setups(&[], basis));
    }
    for some in strengths.setups.chunks(SETUPS_AT_ONCE) {
        out.table("setups", || tables::setups(some, basis))?;
    }
    Ok(())
}

pub(crate) fn write_breaks(out: &mut Output, breaks: &[Break]) -> Result<()> {
    out.table("breaks", || tables::breaks(breaks))
}

pub(crate) struct EndgameReport<'a> {
    pub discovery: &'a Discovery,
    pub shelters: &'a [Shelter],
    /// How many fortresses are shown. The table has them all.
    pub top: usize,
    /// For those that are shown, if there is a page to put them on.
    pub guides: &'a [Guide],
    pub basis: &'a Basis,
}

impl EndgameReport<'_> {
    pub fn write(&self, out: &mut Output) -> Result<()> {
        let fortresses = &self.discovery.fortresses;
        out.table("fortresses", || tables::fortresses(fortresses, title_of, self.basis))?;
        out.table("shelters", || tables::shelters(self.shelters, self.basis))?;
        out.say(self.summary())?;
        out.page(|| self.page())
    }

    /// The fortresses that are shown, each with its numbered title.
    fn shown(&self) -> impl Iterator<Item = (String, &Fortress)> {
        let numbered = (1..).zip(&self.discovery.fortresses).take(self.top);
        numbered.map(|(number, fortress)| (format!("{number}. {}", title_of(fortress)), fortress))
    }

    fn finding(&self) -> String {
        let material = self.discovery.material;
        let attacker = side_name(self.discovery.attacker);
        let defender = side_name(!self.discovery.attacker);
        if !self.discovery.can_win {
            return format!("{attacker} wins no position of {material}, so {defender} needs no fortress.");
        }
        let mut finding = match self.discovery.fortresses.len() {
            0 => format!(
                "No fortress was found for {defender} in {material}. A draw there takes active defence, or comes quickly."
            ),
            1 => format!("One fortress was found for {defender} in {material}."),
            all if all <= self.top => format!("{all} fortresses were found for {defender} in {material}."),
            all => format!("{all} fortresses were found for {defender} in {material}; these are the most instructive."),
        };
        if !self.shelters.is_empty() {
            finding += " The move limit gives rule fortresses.";
        }
        finding
    }

    fn summary(&self) -> String {
        let mut text = format!("{}\n\n", headline(&self.finding()));
        for (title, fortress) in self.shown() {
            let rule = format!("{}.", capitalized(fortress.zone.in_words()));
            let mut reach = format!("{} against {}", measure(fortress), fortress.attack());
            if !fortress.copies.is_empty() {
                let places = counted(fortress.copies.len() as u64, "other place");
                reach += &format!(", and it also works in {places}");
            }
            let details = format!("{reach}. {}", fen_of(&fortress.position));
            text += &format!("{}\n{}\n{}\n\n", headline(&title), wrapped(&rule), aside(&details));
        }
        if !self.shelters.is_empty() {
            text += &format!("{}\n{}\n", shelters::listing(self.shelters), aside(shelters::MEANING));
        }
        text + &aside(&basis_in_words(self.basis))
    }

    fn page(&self) -> Page {
        let title = format!("{}: fortresses", self.discovery.material.in_words());
        let mut page = Page::new(title, self.finding());
        page.text(format!(
            "A fortress is a small zone within which the defender can shuffle for ever. \
             Every zone here is proved against all play. {}",
            basis_in_words(self.basis)
        ));
        if !self.discovery.fortresses.is_empty() {
            page.plot("fortresses", &self.sheet(), self.key());
        }
        for ((title, fortress), guide) in self.shown().zip(self.guides) {
            chapter::add(&mut page, &title, fortress, guide);
        }
        if !self.shelters.is_empty() {
            shelters::add(&mut page, self.shelters);
        }
        page
    }

    fn sheet(&self) -> BoardSheet {
        let defender = side_name(!self.discovery.attacker);
        let boards = self.shown().map(|(title, fortress)| SheetBoard {
            drawing: zone::drawing(fortress.position.board(), Color::White, &fortress.zone),
            title,
            note: measure(fortress),
        });
        BoardSheet {
            heading: Heading {
                title: format!("{}: {defender}'s fortresses", self.discovery.material),
                subtitle: basis_in_words(self.basis),
            },
            legend: Vec::new(),
            boards: boards.collect(),
            across: 3,
        }
    }

    /// What the marks on the sheet mean.
    fn key(&self) -> String {
        let has_only_a_king = self.discovery.fortresses[0].home().men().count() == 1;
        if has_only_a_king {
            return "The king keeps to the blue squares.".into();
        }
        let colours =
            "The king uses the blue squares and the other men the yellow ones. A square that both use is green.";
        let has_dots = |fortress: &Fortress| zone::has_conditional_squares(fortress.position.board(), &fortress.zone);
        if self.shown().any(|(_, fortress)| has_dots(fortress)) {
            format!("{colours} {DOTS}")
        } else {
            colours.into()
        }
    }
}

/// `4 set-ups hold 9,000 positions`
fn measure(fortress: &Fortress) -> String {
    let setups = counted(fortress.zone.size() as u64, "set-up");
    format!("{setups} hold {}", counted(fortress.positions, "position"))
}
