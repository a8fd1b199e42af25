//! The tables `positions`, `moves` and `endgames`.

use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, Move, Position};

use super::answered::{Answered, Batch, Zugzwang};
use super::summary::Summary;
use crate::analysis::table::Table;
use crate::chess::rules::{Cause, numbered};
use crate::judge::{Line, RankedMove};

impl Batch {
    /// These rows of the table `positions`.
    pub fn positions_table(&self) -> Table {
        let columns = &self.columns;
        let mut table = Table::of(&self.rows)
            .with("fen", |row| &row.fen)
            .with("id", Answered::id)
            .with("clock", |row| row.position().map(Chess::halfmoves))
            .with("verdict", Answered::verdict_name)
            .with("cause", |row| row.judgement()?.cause.map(Cause::name))
            .with("dtz", |row| row.judgement()?.known_dtz())
            .with("rounded", |row| Some(row.judgement()?.rounded))
            .with_if(columns.plies, "plies", Answered::signed_plies)
            .with("spare", |row| row.judgement()?.spare())
            .with_if(columns.needs, "needs", |row| row.needs)
            .with_if(columns.zugzwang, "zugzwang", |row| row.zugzwang.map(Zugzwang::name))
            .with_if(columns.zugzwang, "rule_only", |row| Some(row.zugzwang?.is_rule_only))
            .with("best_move", |row| row.best_move.as_ref())
            .with("best_move_uci", |row| row.answer.as_ref().ok()?.best_move.map(uci))
            .with("claim", |row| row.claim.map(<&str>::from))
            .with_if(columns.line, "line", |row| row.line.as_ref().map(movetext))
            .with("limit", |row| Some(row.judgement()?.limit))
            .with_if(columns.exceptions.is_some(), "exceptions", |_| {
                columns.exceptions.as_ref()
            })
            .with("source", |row| Some(row.judgement()?.method.name()))
            .with("error", why_no_verdict);
        for (column, name) in columns.carried.iter().enumerate() {
            table = table.with(name, |row| row.record.carried.get(column));
        }
        table.done()
    }
}

fn uci(mv: Move) -> String {
    mv.to_uci(CastlingMode::Standard).to_string()
}

fn why_no_verdict(row: &Answered) -> Option<String> {
    let error = row.answer.as_ref().err()?;
    Some(row.fault().as_ref().unwrap_or(error).to_string())
}

/// As in `119...Kd8 120.Rf8+ Re8`.
fn movetext(line: &Line) -> String {
    let mut position = line.start.clone();
    let mut words = Vec::new();
    for &mv in &line.moves {
        if words.is_empty() || position.turn().is_white() {
            words.push(numbered(&position, mv));
        } else {
            words.push(SanPlus::from_move(position.clone(), mv).to_string());
        }
        position.play_unchecked(mv);
    }
    words.join(" ")
}

/// A row of the table `moves`.
pub(super) struct MoveRow<'a> {
    /// The row of the position before the move.
    pub before: &'a Answered,
    pub mv: Move,
    /// `None` for a move that leads out of the tables.
    pub ranked: Option<RankedMove>,
}

impl MoveRow<'_> {
    fn san(&self) -> Option<String> {
        let position = self.before.position()?;
        Some(SanPlus::from_move(position.clone(), self.mv).to_string())
    }

    fn signed_plies(&self) -> Option<i64> {
        let ranked = self.ranked?;
        let plies = ranked.verdict.sign() * i64::from(ranked.plies());
        ranked.after.has_distance.then_some(plies)
    }
}

pub(super) fn moves_table(rows: &[MoveRow]) -> Table {
    Table::of(rows)
        .with("fen", |row| &row.before.fen)
        .with("move", MoveRow::san)
        .with("move_uci", |row| uci(row.mv))
        .with("verdict", |row| {
            row.ranked.map_or("unknown", |ranked| ranked.verdict.name())
        })
        .with("plies", MoveRow::signed_plies)
        .with("keeps", |row| {
            Some(row.ranked?.verdict == row.before.judgement()?.verdict)
        })
        .with("claims", |row| Some(row.ranked?.is_a_claim(row.before.position()?)))
        .with("id", |row| row.before.id())
        .with("limit", |row| Some(row.before.judgement()?.limit))
        .with("source", |row| Some(row.ranked?.after.method.name()))
        .done()
}

impl Summary {
    /// The table `endgames`: the verdicts in each.
    pub fn endgames_table(&self) -> Table {
        let materials: Vec<_> = self.endgames.keys().copied().collect();
        let endgames = &self.endgames;
        Table::of(&materials)
            .with("material", |&material| material)
            .with("limit", |&material| self.limits.of(material))
            .with("positions", |material| endgames[material].counts.total())
            .with_verdicts(|material, verdict| endgames[material].counts[verdict])
            .with("drawn_by_rule", |material| endgames[material].counts.drawn_by_rule())
            .with("by_clock", |material| endgames[material].by_clock)
            .with("source", |material| endgames[material].method.name())
            .with("sample", |_| false)
            .with("filter", |_| "")
            .done()
    }
}
