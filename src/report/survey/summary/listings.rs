//! The small tables of a survey that people read, and its record positions.

use halfmove::analysis::survey::{Counts, DelayCounts, Survey, by_endgame};
use halfmove::chess::fen::fen_of;
use halfmove::chess::rules::{Verdict, side_name};
use shakmaty::{Chess, Color, Piece, Position};

use super::sentences::{estimate, label};
use crate::report::page::Diagram;
use crate::report::text::{capitalized, share, spelled};
use crate::report::{TextTable, counted, grouped};

pub(crate) const DELAYS: &str = "A delayed position is still won or lost under the limit, \
    but takes longer than with none. In a misleading one, every move that is best with no limit throws the win away.";

/// A row for each verdict, and two columns for each side to move.
pub(crate) fn verdicts(survey: &Survey) -> TextTable {
    let of_all = if survey.is_sample {
        ">of all (95% interval)"
    } else {
        ">of all"
    };
    let mut names = vec![String::new()];
    for tally in &survey.sides {
        names.push(format!(">{} to move", side_name(tally.turn)));
        names.push(of_all.into());
    }

    let row = |verdict| {
        let mut cells = vec![spelled(verdict)];
        for tally in &survey.sides {
            cells.push(grouped(tally.counts[verdict]));
            cells.push(estimate(survey, tally.counts[verdict], tally.counts.total()));
        }
        cells
    };
    TextTable::new(names).with_rows(Verdict::ALL.map(row))
}

/// A row for each of the first `most` endgames, under its lowest limit.
pub(crate) fn ranking(surveys: &[Survey], most: usize) -> TextTable {
    let row = |survey: &Survey| {
        let longest = |verdict| {
            let records = Color::ALL.into_iter().filter_map(|side| survey.longest(side, verdict));
            let plies = records.map(|&(plies, _)| plies).max();
            plies.map_or(String::new(), |plies| plies.to_string())
        };
        let decided = survey.decided();
        let drawn = survey.drawn_at(0);
        [
            label(survey),
            grouped(decided),
            grouped(drawn),
            estimate(survey, drawn, decided),
            longest(Verdict::Win),
            longest(Verdict::CursedWin),
        ]
    };
    let names = [
        "endgame",
        ">decided in theory",
        ">drawn by rule",
        ">of decided",
        ">longest win (plies)",
        ">cursed depth",
    ];
    let rows = by_endgame(surveys).take(most).map(|limits| row(&limits[0]));
    TextTable::new(names).with_rows(rows).compact()
}

/// `None` unless the surveys counted them.
pub(crate) fn delays(surveys: &[Survey]) -> Option<TextTable> {
    let row = |survey: &Survey| {
        let sum = |count: fn(DelayCounts) -> u64| survey.sum(|tally| tally.delays.map_or(0, count));
        [
            label(survey),
            survey.limit().to_string(),
            grouped(survey.decided()),
            grouped(survey.drawn_at(0)),
            grouped(sum(|delays| delays.wins + delays.losses)),
            grouped(sum(|delays| delays.misleading)),
        ]
    };
    let names = [
        "endgame",
        ">limit",
        ">decided in theory",
        ">taken away",
        ">only delayed",
        ">misleading",
    ];
    let were_counted = surveys[0].sides[0].delays.is_some();
    were_counted.then(|| TextTable::new(names).with_rows(surveys.iter().map(row)))
}

/// A position that holds a record.
pub(crate) struct Record<'a> {
    pub title: String,
    /// Such as `33 plies`.
    pub length: String,
    pub position: &'a Chess,
}

impl Record<'_> {
    pub fn table(records: &[Record]) -> TextTable {
        let row = |record: &Record| [record.title.clone(), record.length.clone(), fen_of(record.position)];
        TextTable::new(["", ">", ""]).with_rows(records.iter().map(row))
    }

    pub fn diagram(&self) -> Diagram {
        let caption = format!(
            "{}; {} to move.",
            capitalized(&self.length),
            side_name(self.position.turn())
        );
        Diagram::of(self.position, self.title.clone(), caption)
    }
}

/// Each side's longest win and longest cursed win.
pub(crate) fn longest_wins(survey: &Survey) -> Vec<Record<'_>> {
    let sampled = if survey.is_sample { " sampled" } else { "" };
    let mut records = Vec::new();
    for side in [survey.winner(), !survey.winner()] {
        for verdict in [Verdict::Win, Verdict::CursedWin] {
            let Some((plies, position)) = survey.longest(side, verdict) else {
                continue;
            };
            let title = format!("{}'s longest{sampled} {}", side_name(side), spelled(verdict));
            let length = match verdict {
                Verdict::Win => counted((*plies).into(), "ply"),
                _ => format!("depth {plies}"),
            };
            records.push(Record {
                title,
                length,
                position,
            });
        }
    }
    records
}

/// The share of the positions that the stronger side wins, by the square of one man. `None` where he cannot stand.
pub(crate) struct SharesBySquare {
    pub in_theory: [Option<f64>; 64],
    pub with_rule: [Option<f64>; 64],
}

impl SharesBySquare {
    /// `None` unless the survey counted by square.
    pub fn of(survey: &Survey, piece: Piece) -> Option<SharesBySquare> {
        let (tally, _) = survey.counts_for(survey.winner());
        let squares = tally
            .by_square(piece)?
            .map(|counts| counts.seen_by(survey.winner(), tally.turn));
        let shares = |won: fn(&Counts) -> u64| {
            squares.map(|counts| (counts.total() > 0).then(|| share(won(&counts), counts.total())))
        };
        Some(SharesBySquare {
            in_theory: shares(Counts::theoretical_wins),
            with_rule: shares(|counts| counts[Verdict::Win]),
        })
    }
}
