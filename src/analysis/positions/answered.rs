//! Records with their answers.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move};

use super::check::Mismatch;
use super::record::Record;
use crate::chess::as_text;
use crate::chess::fen::fen_of;
use crate::chess::rules::{Limits, OpenDraw};
use crate::error::{Error, Result};
use crate::judge::{Answer, Judge, Judgement, Line, Precision, place_in_file};

/// Some rows of the table `positions`, in the order of the input.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Batch {
    /// One for each record, readable or not.
    pub rows: Vec<Answered>,
    /// What went wrong besides: a file or a column could not be read, or a line or a need could not be found.
    pub faults: Vec<Error>,
    /// The same in every batch of one run.
    pub columns: OptionalColumns,
}

/// The columns that the table `positions` has only at times.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OptionalColumns {
    /// The exact distance.
    pub plies: bool,
    /// The least limit that decides the position.
    pub needs: bool,
    /// Best play to the end.
    pub line: bool,
    /// The kind of zugzwang.
    pub zugzwang: bool,
    /// The endgames that have limits of their own, if any do.
    pub exceptions: Option<String>,
    /// The names of the input's other columns, which are in [`Record::carried`].
    pub carried: Vec<String>,
}

impl OptionalColumns {
    /// Only the one that these limits call for.
    pub(crate) fn under(limits: &Limits) -> OptionalColumns {
        OptionalColumns {
            exceptions: limits.has_exceptions().then(|| limits.exceptions()),
            ..OptionalColumns::default()
        }
    }
}

/// What kind one reciprocal zugzwang is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Zugzwang {
    /// Whoever is to move loses.
    pub is_full_point: bool,
    /// It is no zugzwang without the limit.
    pub is_rule_only: bool,
}

impl Zugzwang {
    /// `full-point` or `half-point`.
    pub fn name(self) -> &'static str {
        if self.is_full_point { "full-point" } else { "half-point" }
    }
}

/// A record, and all that was found out about it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answered {
    /// What was asked.
    pub record: Record,
    /// The position's FEN, or the record's text if that could not be read.
    pub fen: String,
    /// The verdict and a best move, or why there is none.
    pub answer: Result<Answer>,
    /// That move in SAN.
    pub best_move: Option<String>,
    /// How the player on move can have a draw under the limit.
    pub claim: Option<OpenDraw>,
    /// The moves that keep the verdict, if they were asked for and the tables cover them all.
    #[serde(with = "as_text")]
    pub keeping: Option<Vec<Move>>,
    /// The least limit that decides the position, in moves, if that was asked for.
    pub needs: Option<u32>,
    /// Best play to the end, if that was asked for.
    pub line: Option<Line>,
    /// Its kind, if it was found as a zugzwang.
    pub zugzwang: Option<Zugzwang>,
    /// How the answer differs from what the record expects, if that was checked.
    pub mismatches: Vec<Mismatch>,
}

impl Answered {
    fn new(record: Record, found: Result<Found>, limits: &Limits) -> Answered {
        let mut row = Answered {
            fen: record.position.as_ref().map_or_else(|_| record.text.clone(), fen_of),
            record,
            answer: found.as_ref().map(|found| found.answer).map_err(Error::clone),
            best_move: None,
            claim: None,
            keeping: found.ok().and_then(|found| found.keeping),
            needs: None,
            line: None,
            zugzwang: None,
            mismatches: Vec::new(),
        };
        if let Ok(position) = &row.record.position {
            row.claim = OpenDraw::in_position(position, limits);
            if let Ok(Answer {
                best_move: Some(mv), ..
            }) = row.answer
            {
                row.best_move = Some(SanPlus::from_move(position.clone(), mv).to_string());
            }
        }
        row
    }

    /// The position, if it could be read.
    pub fn position(&self) -> Option<&Chess> {
        self.record.position.as_ref().ok()
    }

    /// The position's name in the input.
    pub fn id(&self) -> Option<&str> {
        self.record.notes.id.as_deref()
    }

    /// What the position is worth, if that is known.
    pub fn judgement(&self) -> Option<&Judgement> {
        let answer = self.answer.as_ref().ok()?;
        Some(&answer.judgement)
    }

    /// The verdict's name; `unknown` outside the tables; and none for a row with a [fault](Answered::fault).
    pub fn verdict_name(&self) -> Option<&'static str> {
        match &self.answer {
            Ok(answer) => Some(answer.judgement.verdict.name()),
            Err(error) if error.is_unknown() => Some("unknown"),
            Err(_) => None,
        }
    }

    /// The distance or cursed depth, negative for a loss.
    pub fn signed_plies(&self) -> Option<i64> {
        let judgement = self.judgement()?;
        let plies = judgement.verdict.sign() * i64::from(judgement.plies);
        judgement.has_distance.then_some(plies)
    }

    /// Why there is no verdict, with the record's place. It is no fault to be outside the tables.
    pub fn fault(&self) -> Option<Error> {
        match &self.answer {
            Err(error) if !error.is_unknown() => Some(error.clone().at(&self.record.place)),
            _ => None,
        }
    }
}

/// What the judge says of one position.
struct Found {
    answer: Answer,
    keeping: Option<Vec<Move>>,
}

/// Judges records on all threads. Those that `lists_moves` picks also get every move that keeps the verdict.
///
/// It fails only for what would stop the records after these too.
pub(crate) fn answer_all(
    judge: &Judge,
    records: Vec<Record>,
    precision: Precision,
    lists_moves: impl Fn(&Record) -> bool + Sync,
) -> Result<Vec<Answered>> {
    let source = judge.source();
    let order = |record: &Record| record.position.as_ref().ok().map(place_in_file);
    let found = judge.each_by(&records, order, |prober, record| {
        source.cancel().check()?;
        let position = record.position.as_ref().map_err(Error::clone)?;
        let answer = prober.answer(position, precision)?;
        let mut keeping = None;
        if lists_moves(record) {
            keeping = prober.keeping(position, answer.judgement.verdict)?;
        }
        Ok(Found { answer, keeping })
    });

    for result in &found {
        if let Err(error @ (Error::Cancelled | Error::Memory { .. } | Error::Disk { .. })) = result {
            return Err(error.clone());
        }
    }
    let pairs = records.into_par_iter().zip(found);
    Ok(pairs
        .map(|(record, found)| Answered::new(record, found, source.limits()))
        .collect())
}
