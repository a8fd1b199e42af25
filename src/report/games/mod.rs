//! The results of `games`.

mod page;
mod summary;
mod tables;
mod timeline;

use std::cmp::Reverse;

use halfmove::analysis::games::{Audit, Collection};
use halfmove::analysis::table::{Table, TableBuilder};
use halfmove::chess::rules::Limits;
use halfmove::error::Result;

use super::Output;

/// Games gathered before their rows are written.
const BATCH: usize = 4096;

/// Takes audits as they come, and keeps only totals and the most notable games.
pub(crate) struct Report {
    pub collection: Collection,
    limits: Limits,
    /// How the games were chosen and judged, in words.
    filter: String,
    pending: Vec<(String, Audit)>,
    /// With their files, most notable first.
    notable: Vec<(String, Audit)>,
    most_notable: usize,
    /// The first game, for when it is the only one.
    first: Option<Audit>,
}

impl Report {
    pub fn new(limits: Limits, filter: String, most_notable: usize) -> Report {
        Report {
            collection: Collection::default(),
            limits,
            filter,
            pending: Vec::new(),
            notable: Vec::new(),
            most_notable,
            first: None,
        }
    }

    pub fn add(&mut self, out: &mut Output, file: &str, audit: Audit) -> Result<()> {
        self.collection.add(&audit);
        self.first.get_or_insert_with(|| audit.clone());
        self.pending.push((file.into(), audit));
        if self.pending.len() >= BATCH {
            self.flush(out)
        } else {
            Ok(())
        }
    }

    fn flush(&mut self, out: &mut Output) -> Result<()> {
        let games = std::mem::take(&mut self.pending);
        tables::write(out, &games)?;
        out.file(
            "notable.pgn",
            &games
                .iter()
                .filter_map(|(_, audit)| audit.annotated.as_deref())
                .collect::<String>(),
        )?;
        self.notable
            .extend(games.into_iter().filter(|(_, audit)| !audit.findings.is_empty()));
        self.notable
            .sort_by_cached_key(|(_, audit)| Reverse(audit.notability()));
        self.notable.truncate(self.most_notable);
        Ok(())
    }

    /// Ends a table of counts with how they were made.
    fn with_method<R: Sync>(&self, frame: TableBuilder<R>) -> Table {
        let source = self
            .collection
            .methods
            .iter()
            .map(|method| method.name())
            .collect::<Vec<_>>()
            .join("+");
        frame
            .with("limit", |_| self.limits.to_string())
            .with("source", |_| &source)
            .with("sample", |_| false)
            .with("filter", |_| &self.filter)
            .done()
    }

    pub fn finish(&mut self, out: &mut Output) -> Result<()> {
        self.flush(out)?;
        let collection = &self.collection;
        let endgames = self.collection.most_played();
        out.table("endgames", || {
            let frame = (Table::of(&endgames)
                .with("material", |row| row.0)
                .with("games", |row| row.1.games))
            .with("won_in_theory", |row| row.1.won_in_theory)
            .with("converted", |row| row.1.converted)
            .with("thrown_away", |row| row.1.thrown_away)
            .with("drawn_by_rule", |row| row.1.drawn_by_rule)
            .with("unfinished", |row| row.1.unfinished)
            .with("defender_errors", |row| row.1.errors())
            .with("median_error_clock", |row| row.1.median_error_clock())
            .with("wins_thrown", |row| row.1.wins_thrown)
            .with("draws_thrown", |row| row.1.draws_thrown);
            self.with_method(frame)
        })?;
        out.table("errors", || {
            let rows: Vec<_> = endgames
                .iter()
                .flat_map(|(material, conversion)| {
                    conversion.defender_errors.iter().map(move |errors| (*material, errors))
                })
                .collect();
            self.with_method(
                Table::of(&rows)
                    .with("material", |row| row.0)
                    .with("clock", |row| *row.1.0)
                    .with("defender_errors", |row| *row.1.1),
            )
        })?;
        out.table("rules", || {
            let rows: Vec<_> = Collection::RULES.into_iter().zip(collection.rules).collect();
            self.with_method(
                Table::of(&rows)
                    .with("rule", |row| row.0)
                    .with("games", |row| row.1)
                    .with("of_games", |_| collection.games),
            )
        })?;
        out.table("missing", || {
            let rows = collection.most_missed();
            self.with_method(
                Table::of(&rows)
                    .with("material", |row| row.0)
                    .with("men", |row| row.0.men())
                    .with("games", |row| row.1),
            )
        })?;
        if collection.games + collection.other_variants.len() as u64 > 0 {
            out.say(summary::terminal(self))?;
        }
        out.page(|| page::page(self))
    }
}
