//! What `probe` and `find` both do with positions.

use halfmove::analysis::positions::Record;
use halfmove::chess::rules::OpenDraw;
use halfmove::error::Error;
use halfmove::judge::{Judge, Precision, whereabouts};
use rayon::prelude::*;

use crate::report::probe::Answered;

/// Judges records, and makes rows of them. Those that `lists_moves` picks also get every move that keeps the verdict.
pub(super) fn answer(
    judge: &Judge,
    records: Vec<Record>,
    precision: Precision,
    lists_moves: impl Fn(&Record) -> bool + Sync,
) -> Vec<Answered> {
    let answers = judge.each_by(
        &records,
        |record| record.position.as_ref().ok().map(whereabouts),
        |prober, record| {
            let position = record.position.as_ref().map_err(Error::clone)?;
            let answer = prober.answer(position, precision)?;
            let keeping = lists_moves(record).then(|| prober.keeping(position, answer.judgement.verdict));
            Ok((answer, keeping.transpose()?.flatten()))
        },
    );
    let limits = judge.source().limits();
    let row = |(record, found): (Record, halfmove::error::Result<_>)| {
        let claim = record
            .position
            .as_ref()
            .ok()
            .and_then(|position| OpenDraw::in_position(position, limits));
        match found {
            Ok((answer, keeping)) => Answered::new(record, Ok(answer), keeping, claim, limits),
            Err(error) => Answered::new(record, Err(error), None, claim, limits),
        }
    };
    records.into_par_iter().zip(answers).map(row).collect()
}
