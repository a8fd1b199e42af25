//! The tables of an audit that have rows for single games.

use halfmove::analysis::games::{Audit, Finding, JudgedPly};
use halfmove::analysis::table::{Table, TableBuilder};
use halfmove::chess::rules::Cause;
use halfmove::error::Result;
use shakmaty::san::SanPlus;

use crate::report::Output;

/// Something in a game of a file.
struct InGame<'a, T> {
    file: &'a str,
    game: &'a Audit,
    item: T,
}

fn items<'a, I: IntoIterator>(games: &'a [(String, Audit)], of: impl Fn(&'a Audit) -> I) -> Vec<InGame<'a, I::Item>> {
    games
        .iter()
        .flat_map(|(file, game)| of(game).into_iter().map(move |item| InGame { file, game, item }))
        .collect()
}

fn keyed<'a, T: Sync>(rows: &'a [InGame<'a, T>]) -> TableBuilder<'a, InGame<'a, T>> {
    Table::of(rows)
        .with("file", |row| row.file)
        .with("game", |row| row.game.number)
}

fn games(rows: &[InGame<()>]) -> Table {
    keyed(rows)
        .with("white", |row| &row.game.white)
        .with("black", |row| &row.game.black)
        .with("result", |row| super::summary::result(row.game))
        .with("plies", |row| row.game.plies)
        .with("threefold_ply", |row| row.game.events.threefold)
        .with("fivefold_ply", |row| row.game.events.fivefold)
        .with("fifty_ply", |row| row.game.events.fifty)
        .with("seventy_five_ply", |row| row.game.events.seventy_five)
        .with("dead_ply", |row| row.game.events.dead)
        .with("findings", |row| row.game.findings.len())
        .with("error", |row| row.game.error.as_ref())
        .with("date", |row| &row.game.date)
        .with("covered_ply", |row| Some(row.game.judged.first()?.ply))
        .with("round", |row| &row.game.round)
        .with("termination", |row| &row.game.termination)
        .with("last_turn", |row| row.game.last.map(|(turn, _)| turn))
        .with("last_verdict", |row| row.game.last.map(|(_, verdict)| verdict))
        .done()
}

fn moves(rows: &[InGame<&JudgedPly>]) -> Table {
    let san = |row: &InGame<&JudgedPly>| {
        let history = row.game.history.as_ref()?;
        let before = row.item.ply - 1;
        Some(SanPlus::from_move(history.positions()[before].clone(), history.moves()[before]).to_string())
    };
    keyed(rows)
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

fn findings(rows: &[InGame<&Finding>]) -> Table {
    keyed(rows)
        .with("ply", |row| row.item.ply)
        .with("kind", |row| row.item.kind.name())
        .with("player", |row| row.item.player.map(|color| row.game.name(color)))
        .with("color", |row| row.item.player)
        .with("better_move", |row| row.item.better_san.as_ref())
        .with("detail", |row| &row.item.detail)
        .done()
}

/// Each game comes with its file.
pub(super) fn write(out: &mut Output, all: &[(String, Audit)]) -> Result<()> {
    out.table("games", || games(&items(all, |_| [()])))?;
    out.table("moves", || {
        moves(&items(all, |game| game.judged.iter().filter(|judged| judged.ply > 0)))
    })?;
    out.table("findings", || findings(&items(all, |game| &game.findings)))
}
