//! The results of `probe` and `find`.

mod batch;
mod epd;
mod moves;
mod single;

use halfmove::analysis::find::Zugzwang;
use halfmove::analysis::positions::Record;
use halfmove::analysis::table::Table;
use halfmove::chess::fen::fen_of;
use halfmove::chess::rules::{Cause, OpenDraw, Verdict};
use halfmove::error::{Error, Result};
use halfmove::judge::{Answer, Judgement, Line};
use rayon::prelude::*;
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, Move, Position};

use super::{Output, TextTable};

pub(crate) use batch::{statistics, statistics_page};
pub(crate) use moves::write_moves;
pub(crate) use single::{line_pgn, view};

/// A position and all that was found out about it.
pub(crate) struct Answered {
    pub record: Record,
    pub answer: Result<Answer>,
    pub needs: Option<u32>,
    pub line: Option<Line>,
    pub zugzwang: Option<Zugzwang>,
    /// The moves that keep the verdict, if they were asked for and the tables cover them all.
    pub keeping: Option<Vec<Move>>,
    fen: String,
    best_move: Option<String>,
    claim: Option<OpenDraw>,
    /// The endgames that have their own limits, if any do.
    exceptions: Option<String>,
}

/// The optional columns.
#[derive(Default)]
pub(crate) struct Columns {
    pub plies: bool,
    pub needs: bool,
    pub line: bool,
    pub zugzwang: bool,
    /// The names of `Record::carried`.
    pub carried: Vec<String>,
}

impl Answered {
    pub fn new(
        record: Record,
        answer: Result<Answer>,
        keeping: Option<Vec<Move>>,
        claim: Option<OpenDraw>,
        limits: &halfmove::chess::rules::Limits,
    ) -> Answered {
        let position = record.position.as_ref().ok();
        let best = position.zip(answer.as_ref().ok().and_then(|answer| answer.best_move));
        Answered {
            fen: position.map_or_else(|| record.text.clone(), fen_of),
            best_move: best.map(|(position, mv)| SanPlus::from_move(position.clone(), mv).to_string()),
            claim,
            record,
            answer,
            exceptions: limits.has_exceptions().then(|| limits.exceptions()),
            needs: None,
            line: None,
            zugzwang: None,
            keeping,
        }
    }

    pub fn fen(&self) -> &str {
        &self.fen
    }

    pub fn judgement(&self) -> Option<&Judgement> {
        self.answer.as_ref().ok().map(|answer| &answer.judgement)
    }

    /// Why the input could not be answered, unless it is only outside the tables.
    pub fn fault(&self) -> Option<String> {
        self.answer
            .as_ref()
            .err()
            .filter(|error| !error.is_unknown())
            .map(|error| format!("{}: {error}", self.record.place))
    }

    fn verdict(&self) -> Option<&'static str> {
        self.answer.as_ref().map_or_else(
            |error| error.is_unknown().then_some("unknown"),
            |answer| Some(answer.judgement.verdict.name()),
        )
    }

    fn error(&self) -> Option<String> {
        self.fault()
            .or_else(|| self.answer.as_ref().err().map(Error::to_string))
    }

    fn zugzwang(&self) -> Option<&'static str> {
        Some(if self.zugzwang?.is_full_point {
            "full-point"
        } else {
            "half-point"
        })
    }

    fn signed_plies(&self) -> Option<i64> {
        self.judgement()
            .filter(|judgement| judgement.has_distance)
            .map(|judgement| judgement.verdict.sign() * i64::from(judgement.plies))
    }
}

fn frame(rows: &[Answered], columns: &Columns) -> Table {
    let frame = Table::of(rows)
        .with("fen", |row| &row.fen)
        .with("id", |row| row.record.notes.id.as_ref())
        .with("clock", |row| row.record.position.as_ref().ok().map(Chess::halfmoves))
        .with("verdict", Answered::verdict)
        .with("cause", |row| row.judgement()?.cause.map(Cause::name))
        .with("dtz", |row| row.judgement()?.known_dtz())
        .with("rounded", |row| Some(row.judgement()?.rounded))
        .with_if(columns.plies, "plies", Answered::signed_plies)
        .with("spare", |row| row.judgement()?.spare())
        .with_if(columns.needs, "needs", |row| row.needs)
        .with_if(columns.zugzwang, "zugzwang", Answered::zugzwang)
        .with_if(columns.zugzwang, "rule_only", |row| Some(row.zugzwang?.is_rule_only))
        .with("best_move", |row| row.best_move.as_ref())
        .with("best_move_uci", |row| {
            Some(
                row.answer
                    .as_ref()
                    .ok()?
                    .best_move?
                    .to_uci(CastlingMode::Standard)
                    .to_string(),
            )
        })
        .with("claim", |row| row.claim.map(<&str>::from))
        .with_if(columns.line, "line", |row| row.line.as_ref().map(single::bare_moves))
        .with("limit", |row| Some(row.judgement()?.limit))
        .with_if(rows.iter().any(|row| row.exceptions.is_some()), "exceptions", |row| {
            row.exceptions.as_ref()
        })
        .with("source", |row| Some(row.judgement()?.method.name()))
        .with("error", Answered::error);
    columns
        .carried
        .iter()
        .enumerate()
        .fold(frame, |frame, (at, name)| {
            frame.with(name, |row| row.record.carried.get(at))
        })
        .done()
}

pub(crate) fn listing(rows: &[Answered], columns: &Columns) -> TextTable {
    let number = |value: Option<i64>| value.map_or(String::new(), |value| value.to_string());
    let cells = |row: &Answered| {
        let judgement = row.judgement();
        let cause = judgement
            .and_then(|judgement| judgement.cause)
            .map_or(String::new(), |cause| format!(" ({})", cause.name()));
        let mark = if judgement.is_some_and(|judgement| judgement.has_distance && !judgement.exact) {
            "~"
        } else {
            ""
        };
        let decided = |value: Option<i64>| {
            value.filter(|_| judgement.is_some_and(|judgement| judgement.verdict != Verdict::Draw))
        };
        [
            row.record.notes.id.clone().unwrap_or_default(),
            row.fen.clone(),
            format!("{}{cause}", row.verdict().unwrap_or("error")),
            format!(
                "{mark}{}",
                number(decided(if columns.plies {
                    row.signed_plies()
                } else {
                    judgement.and_then(Judgement::known_dtz).map(i64::from)
                }))
            ),
            number(judgement.and_then(Judgement::spare)),
            number(row.needs.map(i64::from)),
            row.zugzwang().unwrap_or_default().to_owned()
                + if row.zugzwang.is_some_and(|kind| kind.is_rule_only) {
                    ", only under the rule"
                } else {
                    ""
                },
            row.best_move.clone().unwrap_or_default(),
            row.claim.map_or("", Into::into).into(),
            row.answer.as_ref().err().map_or(String::new(), Error::to_string),
        ]
    };
    let names = [
        "id",
        "position",
        "verdict",
        if columns.plies { ">plies" } else { ">dtz" },
        ">spare",
        ">needs",
        "zugzwang",
        "best",
        "claim",
        "why",
    ];
    TextTable::new(names).with_rows(rows.iter().map(cells)).compact()
}

/// Adds rows to the table of positions, and to the EPD.
pub(crate) fn write_rows(out: &mut Output, rows: &[Answered], columns: &Columns) -> Result<()> {
    out.table("positions", || frame(rows, columns))?;
    if out.wants_epd() {
        let epd: String = rows.par_iter().filter_map(Answered::epd).collect();
        out.file("positions.epd", &epd)?;
        if out.prints_epd() {
            out.print(epd.as_bytes())?;
        }
    }
    Ok(())
}
