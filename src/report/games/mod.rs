//! The results of `games`.

mod page;
mod summary;
mod timeline;

use std::cmp::Reverse;

use shakmaty::san::SanPlus;

use super::{Frame, Output};
use crate::{Audit, Cause, FindingKind, Limits, Result, games::Collection};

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

/// Findings about the rules outrank plain mistakes.
fn notability(audit: &Audit) -> u32 {
    let weight = |kind| match kind {
        FindingKind::WonDespiteRule
        | FindingKind::PastAutomaticDraw
        | FindingKind::OutOfClock
        | FindingKind::ClockReset => 8,
        FindingKind::WrongResult => 4,
        FindingKind::WinThrown
        | FindingKind::RepetitionAllowed
        | FindingKind::DrawnWhileWinning
        | FindingKind::NeedlessLoss => 3,
        FindingKind::DrawThrown | FindingKind::MissedClaim => 2,
    };
    audit.findings.iter().map(|finding| weight(finding.kind)).sum()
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
        if self.pending.len() >= BATCH { self.flush(out) } else { Ok(()) }
    }

    fn flush(&mut self, out: &mut Output) -> Result<()> {
        let games = std::mem::take(&mut self.pending);
        out.table("games", || {
            (Frame::of(&games).with("file", |row| &row.0).with("game", |row| row.1.number))
                .with("white", |row| &row.1.white)
                .with("black", |row| &row.1.black)
                .with("result", |row| row.1.result.map_or("*", |result| result.as_str()))
                .with("plies", |row| row.1.plies)
                .with("threefold_ply", |row| row.1.events.threefold)
                .with("fivefold_ply", |row| row.1.events.fivefold)
                .with("fifty_ply", |row| row.1.events.fifty)
                .with("seventy_five_ply", |row| row.1.events.seventy_five)
                .with("dead_ply", |row| row.1.events.dead)
                .with("findings", |row| row.1.findings.len())
                .with("error", |row| row.1.error.as_ref())
                .with("date", |row| &row.1.date)
                .with("covered_ply", |row| Some(row.1.judged.first()?.ply))
                .with("round", |row| &row.1.round)
                .with("termination", |row| &row.1.termination)
                .with("last_turn", |row| Some(row.1.last?.0))
                .with("last_verdict", |row| Some(row.1.last?.1))
                .done()
        })?;
        out.table("moves", || {
            let rows: Vec<_> = games
                .iter()
                .flat_map(|game| game.1.judged.iter().filter(|judged| judged.ply > 0).map(move |judged| (game, judged)))
                .collect();
            let san = |audit: &Audit, ply: usize| {
                audit.history.as_ref().map(|history| {
                    SanPlus::from_move(history.positions()[ply - 1].clone(), history.moves()[ply - 1]).to_string()
                })
            };
            (Frame::of(&rows)
                .with("file", |row| &row.0.0)
                .with("game", |row| row.0.1.number)
                .with("ply", |row| row.1.ply))
            .with("san", |row| san(&row.0.1, row.1.ply))
            .with("material", |row| row.1.material)
            .with("clock", |row| row.1.judgement.clock)
            .with("verdict", |row| row.1.judgement.verdict)
            .with("cause", |row| row.1.judgement.cause.map(Cause::name))
            .with("dtz", |row| row.1.judgement.known_dtz())
            .with("turn", |row| row.1.turn)
            .with("limit", |row| row.1.judgement.limit)
            .with("source", |row| row.1.judgement.method.name())
            .with("legal_moves", |row| Some(u32::from(row.1.choices?.0)))
            .with("keeping_moves", |row| Some(u32::from(row.1.choices?.1)))
            .done()
        })?;
        out.table("findings", || {
            let rows: Vec<_> =
                games.iter().flat_map(|game| game.1.findings.iter().map(move |finding| (game, finding))).collect();
            (Frame::of(&rows)
                .with("file", |row| &row.0.0)
                .with("game", |row| row.0.1.number)
                .with("ply", |row| row.1.ply))
            .with("kind", |row| row.1.kind.name())
            .with("player", |row| row.1.player.map(|color| row.0.1.name(color)))
            .with("color", |row| row.1.player)
            .with("better_move", |row| row.1.better_san.as_ref())
            .with("detail", |row| &row.1.detail)
            .done()
        })?;
        out.file("notable.pgn", &games.iter().filter_map(|(_, audit)| audit.annotated.as_deref()).collect::<String>())?;
        self.notable.extend(games.into_iter().filter(|(_, audit)| !audit.findings.is_empty()));
        self.notable.sort_by_cached_key(|(_, audit)| Reverse(notability(audit)));
        self.notable.truncate(self.most_notable);
        Ok(())
    }

    /// Ends a table of counts with how they were made.
    fn with_method<R>(&self, frame: Frame<R>) -> polars::prelude::DataFrame {
        let source = self.collection.methods.iter().map(|method| method.name()).collect::<Vec<_>>().join("+");
        frame
            .with("limit", |_| self.limits.to_string())
            .with("source", |_| &source)
            .with("sample", |_| false)
            .with("filter", |_| &self.filter)
            .done()
    }

    pub fn finish(&mut self, out: &mut Output) -> Result<()> {
        self.flush(out)?;
        let (collection, endgames) = (&self.collection, self.collection.most_played());
        out.table("endgames", || {
            let frame = (Frame::of(&endgames).with("material", |row| row.0).with("games", |row| row.1.games))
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
                Frame::of(&rows)
                    .with("material", |row| row.0)
                    .with("clock", |row| *row.1.0)
                    .with("defender_errors", |row| *row.1.1),
            )
        })?;
        out.table("rules", || {
            let rows: Vec<_> = Collection::RULES.into_iter().zip(collection.rules).collect();
            self.with_method(
                Frame::of(&rows)
                    .with("rule", |row| row.0)
                    .with("games", |row| row.1)
                    .with("of_games", |_| collection.games),
            )
        })?;
        out.table("missing", || {
            let rows = collection.most_missed();
            self.with_method(
                Frame::of(&rows)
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
