//! The results of `games`.

mod charts;
mod page;
mod summary;
mod timeline;

use halfmove::analysis::games::{Audit, Collection, Item, NotableGames, tables};
use halfmove::error::Result;

use super::Output;

/// Games gathered before their rows are written.
const BATCH: usize = 4096;

/// Takes audits as they come, and keeps only totals and the most notable games.
pub(crate) struct Report {
    pub collection: Collection,
    /// The games whose rows are not yet written.
    pending: Vec<Audit>,
    notable: NotableGames,
    /// The first game, for when it is the only one.
    first: Option<Audit>,
}

impl Report {
    pub fn new(collection: Collection, notable: NotableGames) -> Report {
        Report {
            collection,
            pending: Vec::new(),
            notable,
            first: None,
        }
    }

    pub fn add(&mut self, out: &mut Output, item: Item) -> Result<()> {
        self.collection.add(&item);
        let Item::Game(audit) = item else { return Ok(()) };

        if self.first.is_none() {
            self.first = Some(Audit::clone(&audit));
        }
        self.pending.push(*audit);
        if self.pending.len() >= BATCH {
            self.write_pending(out)?;
        }
        Ok(())
    }

    fn write_pending(&mut self, out: &mut Output) -> Result<()> {
        let games = std::mem::take(&mut self.pending);
        out.table("games", || tables::games(&games))?;
        out.table("moves", || tables::moves(&games))?;
        out.table("findings", || tables::findings(&games))?;

        let annotated: String = games.iter().filter_map(|audit| audit.annotated.as_deref()).collect();
        out.file("notable.pgn", &annotated)?;
        self.notable.consider(games);
        Ok(())
    }

    pub fn finish(&mut self, out: &mut Output) -> Result<()> {
        self.write_pending(out)?;

        let collection = &self.collection;
        out.table("endgames", || tables::endgames(collection))?;
        out.table("errors", || tables::errors(collection))?;
        out.table("rules", || tables::rules(collection))?;
        out.table("missing", || tables::missing(collection))?;

        if collection.games > 0 || !collection.other_variants.is_empty() {
            out.say(summary::terminal(self))?;
        }
        out.page(|| page::page(self))
    }

    fn only_game(&self) -> Option<&Audit> {
        if self.collection.games == 1 {
            self.first.as_ref()
        } else {
            None
        }
    }
}
