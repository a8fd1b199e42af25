//! The tables of results of audits and of claims. docs/games.md describes their columns.
//!
//! ```
//! use halfmove::analysis::games::tables;
//! use halfmove::{AuditOptions, Auditor, Item, Source, Tables};
//!
//! let mut auditor = Auditor::new(Source::new(Tables::embedded()), AuditOptions::default());
//! let mut collection = auditor.new_collection();
//! let mut audits = Vec::new();
//! auditor.read("example", "1. f3 e5 2. g4 Qh4# 1-0".as_bytes(), |item| {
//!     collection.add(&item);
//!     if let Item::Game(audit) = item {
//!         audits.push(*audit);
//!     }
//!     Ok(())
//! })?;
//! assert_eq!(tables::findings(&audits).height(), 1);
//! assert_eq!(tables::rules(&collection).height(), 5);
//! # Ok::<(), halfmove::Error>(())
//! ```

use std::slice;

use super::audit::{Audit, JudgedPly};
use super::collection::Collection;
use crate::analysis::table::{Table, TableBuilder};
use crate::chess::material::Material;
use crate::chess::rules::{Cause, Decision, DrawRule};
use crate::words::list;

/// A row for each game.
pub fn games(audits: &[Audit]) -> Table {
    Table::of(audits)
        .with("file", |game| &game.file)
        .with("game", |game| game.number)
        .with("white", |game| &game.white)
        .with("black", |game| &game.black)
        .with("result", |game| game.result_text())
        .with("plies", |game| game.plies)
        .with("threefold_ply", |game| game.events.threefold)
        .with("fivefold_ply", |game| game.events.fivefold)
        .with("fifty_ply", |game| game.events.fifty)
        .with("seventy_five_ply", |game| game.events.seventy_five)
        .with("dead_ply", |game| game.events.dead)
        .with("findings", |game| game.findings.len())
        .with("error", |game| game.error.as_ref())
        .with("date", |game| &game.date)
        .with("covered_ply", |game| game.judged.first().map(|judged| judged.ply))
        .with("round", |game| &game.round)
        .with("termination", |game| &game.termination)
        .with("last_turn", |game| game.last.map(|(turn, _)| turn))
        .with("last_verdict", |game| game.last.map(|(_, verdict)| verdict))
        .done()
}

/// Something in a game.
struct InGame<'a, T> {
    game: &'a Audit,
    item: &'a T,
}

fn in_games<'a, T>(audits: &'a [Audit], items_of: fn(&Audit) -> &[T]) -> Vec<InGame<'a, T>> {
    let mut rows = Vec::new();
    for game in audits {
        rows.extend(items_of(game).iter().map(|item| InGame { game, item }));
    }
    rows
}

/// Begins a table with the columns that name each row's game.
fn by_game<'a, T: Sync>(rows: &'a [InGame<'a, T>]) -> TableBuilder<'a, InGame<'a, T>> {
    Table::of(rows)
        .with("file", |row| &row.game.file)
        .with("game", |row| row.game.number)
}

/// A row for each move into a position that the tables cover.
///
/// `san`, `legal_moves` and `keeping_moves` take [`with_every_move`](super::AuditOptions::with_every_move).
pub fn moves(audits: &[Audit]) -> Table {
    let mut rows = in_games(audits, |game| &game.judged);
    rows.retain(|row| row.item.ply > 0);
    let san = |row: &InGame<JudgedPly>| {
        let history = row.game.history.as_ref()?;
        Some(history.san_before(row.item.ply).to_string())
    };
    by_game(&rows)
        .with("ply", |row| row.item.ply)
        .with("san", san)
        .with("material", |row| row.item.material)
        .with("clock", |row| row.item.judgement.clock)
        .with("verdict", |row| row.item.judgement.verdict)
        .with("cause", |row| row.item.judgement.cause.map(Cause::name))
        .with("dtz", |row| row.item.judgement.known_dtz())
        .with("turn", |row| row.item.turn)
        .with("limit", |row| row.item.judgement.limit)
        .with("source", |row| row.item.judgement.method.name())
        .with("legal_moves", |row| row.item.choices.map(|(legal, _)| u32::from(legal)))
        .with("keeping_moves", |row| {
            row.item.choices.map(|(_, keeping)| u32::from(keeping))
        })
        .done()
}

/// A row for each finding.
pub fn findings(audits: &[Audit]) -> Table {
    let rows = in_games(audits, |game| &game.findings);
    by_game(&rows)
        .with("ply", |row| row.item.ply)
        .with("kind", |row| row.item.kind.name())
        .with("player", |row| row.item.player.map(|color| row.game.name(color)))
        .with("color", |row| row.item.player)
        .with("better_move", |row| row.item.better_san.as_ref())
        .with("detail", |row| &row.item.detail)
        .done()
}

/// What became of the games that reach each endgame, the most played first.
pub fn endgames(collection: &Collection) -> Table {
    let rows = collection.most_played();
    let table = Table::of(&rows)
        .with("material", |row| row.material)
        .with("games", |row| row.games)
        .with("won_in_theory", |row| row.won_in_theory)
        .with("converted", |row| row.converted)
        .with("thrown_away", |row| row.thrown_away)
        .with("drawn_by_rule", |row| row.drawn_by_rule)
        .with("unfinished", |row| row.unfinished)
        .with("defender_errors", |row| row.errors())
        .with("median_error_clock", |row| row.median_error_clock())
        .with("wins_thrown", |row| row.wins_thrown)
        .with("draws_thrown", |row| row.draws_thrown);
    with_method(table, collection)
}

/// The defenders' errors, by endgame and clock.
pub fn errors(collection: &Collection) -> Table {
    struct Row {
        material: Material,
        clock: u32,
        errors: u64,
    }

    let mut rows = Vec::new();
    for endgame in collection.most_played() {
        let material = endgame.material;
        for (&clock, &errors) in &endgame.defender_errors {
            rows.push(Row {
                material,
                clock,
                errors,
            });
        }
    }
    let table = Table::of(&rows)
        .with("material", |row| row.material)
        .with("clock", |row| row.clock)
        .with("defender_errors", |row| row.errors);
    with_method(table, collection)
}

/// How many games meet each draw rule.
pub fn rules(collection: &Collection) -> Table {
    let table = Table::of(&DrawRule::ALL)
        .with("rule", |rule| rule.name())
        .with("games", |&rule| collection.meeting(rule))
        .with("of_games", |_| collection.games);
    with_method(table, collection)
}

/// The endgames that games reach and the tables lack, the most missed first.
pub fn missing(collection: &Collection) -> Table {
    let rows = collection.most_missed();
    let table = Table::of(&rows)
        .with("material", |row| row.material)
        .with("men", |row| row.material.men())
        .with("games", |row| row.games);
    with_method(table, collection)
}

/// Ends a table of counts with how they were made.
fn with_method<R: Sync>(table: TableBuilder<R>, collection: &Collection) -> Table {
    let methods: Vec<_> = collection.methods.iter().map(|method| method.name()).collect();
    let source = methods.join("+");
    let limit = collection.limits.to_string();
    table
        .with("limit", |_| &limit)
        .with("source", |_| &source)
        .with("sample", |_| false)
        .with("filter", |_| &collection.filter)
        .done()
}

/// The one row of a decision on a claim.
pub fn claim(decision: &Decision) -> Table {
    Table::of(slice::from_ref(decision))
        .with("valid", |row| row.valid)
        .with("rule", |row| row.rule.name())
        .with("article", |row| row.article)
        .with("reason", |row| &row.reason)
        .with("plies", |row| list(&row.ruling.stood))
        .with("penalty", |row| row.penalty.as_ref())
        .with("instead", |row| row.instead.as_ref())
        .done()
}
