//! Every move of some positions, as a table.

use halfmove::analysis::table::Table;
use halfmove::error::Result;
use halfmove::judge::RankedMove;
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Move};

use super::Answered;
use crate::report::Output;

/// `moves` go with `rows`. One that leads out of the tables has no rank.
pub(crate) fn write_moves(
    out: &mut Output,
    rows: &[Answered],
    moves: &[Vec<(Move, Option<RankedMove>)>],
) -> Result<()> {
    struct Played<'a> {
        row: &'a Answered,
        mv: Move,
        ranked: Option<&'a RankedMove>,
    }
    let all: Vec<_> = rows
        .iter()
        .zip(moves)
        .flat_map(|(row, moves)| {
            moves.iter().map(move |(mv, ranked)| Played {
                row,
                mv: *mv,
                ranked: ranked.as_ref(),
            })
        })
        .collect();
    let plies = |ranked: &RankedMove| {
        ranked
            .after
            .has_distance
            .then(|| ranked.verdict.sign() * i64::from(ranked.plies()))
    };
    out.table("moves", || {
        Table::of(&all)
            .with("fen", |played| played.row.fen())
            .with("move", |played| {
                Some(SanPlus::from_move(played.row.record.position.clone().ok()?, played.mv).to_string())
            })
            .with("move_uci", |played| {
                played.mv.to_uci(CastlingMode::Standard).to_string()
            })
            .with("verdict", |played| {
                played.ranked.map_or("unknown", |ranked| ranked.verdict.name())
            })
            .with("plies", |played| plies(played.ranked?))
            .with("keeps", |played| {
                Some(played.ranked?.verdict == played.row.judgement()?.verdict)
            })
            .with("claims", |played| {
                Some(played.ranked?.is_a_claim(played.row.record.position.as_ref().ok()?))
            })
            .with("id", |played| played.row.record.notes.id.as_ref())
            .with("limit", |played| Some(played.row.judgement()?.limit))
            .with("source", |played| Some(played.ranked?.after.method.name()))
            .done()
    })
}
