//! The results of `probe` and `find`.

mod epd;
mod line;
mod listing;
mod page;
mod single;
mod summary;

use halfmove::analysis::positions::{Answered, Batch};
use halfmove::error::Result;
use rayon::prelude::*;

use super::Output;

pub(crate) use listing::listing;
pub(crate) use page::page;
pub(crate) use single::explanation;
pub(crate) use summary::summary_text;

/// Adds rows to the table of positions, and to the EPD.
pub(crate) fn write_rows(out: &mut Output, batch: &Batch) -> Result<()> {
    out.table("positions", || batch.positions_table())?;
    if out.wants_epd() {
        let lines = batch.rows.par_iter().filter_map(|row| epd::line(row, &batch.columns));
        let epd: String = lines.collect();
        out.file("positions.epd", &epd)?;
        if out.prints_epd() {
            out.print(epd.as_bytes())?;
        }
    }
    Ok(())
}

/// Adds best play from each position to the PGN, which takes the place of a summary.
pub(crate) fn write_lines(out: &mut Output, rows: &[Answered]) -> Result<()> {
    let mut pgn = String::new();
    for row in rows {
        if let Some(line) = &row.line {
            pgn += &line::pgn(line, row.id());
        }
    }

    out.file("lines.pgn", &pgn)?;
    if out.summarizes() {
        out.print(pgn.as_bytes())?;
    }
    Ok(())
}
