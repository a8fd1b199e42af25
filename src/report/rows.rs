//! Tables as CSV and JSON Lines. The data is written as it is, except for text that a spreadsheet would run.

use std::borrow::Cow;
use std::ops::Range;

use halfmove::analysis::table::{Cells, Table};
use rayon::prelude::*;

/// One thread writes so many rows at a time.
const ROWS_AT_ONCE: usize = 2048;

/// Whether rows are the first of their table, and so come under its heading.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rows {
    First,
    Further,
}

pub(super) fn csv(table: &Table, rows: Rows) -> Vec<u8> {
    let heading = csv_of(|writer| match rows {
        Rows::First => writer.write_record(table.columns().iter().map(|column| inert(&column.name).into_owned())),
        Rows::Further => Ok(()),
    });
    let body = on_all_threads(table, |rows| csv_of(|writer| write_csv_rows(table, rows, writer)));
    [heading, body].concat()
}

pub(super) fn json_lines(table: &Table) -> Vec<u8> {
    let keys: Vec<_> = table
        .columns()
        .iter()
        .map(|column| format!("{}:", serde_json::json!(column.name)))
        .collect();
    on_all_threads(table, |rows| {
        let mut bytes = Vec::new();
        for row in rows {
            bytes.push(b'{');
            for (number, (key, column)) in keys.iter().zip(table.columns()).enumerate() {
                if number > 0 {
                    bytes.push(b',');
                }
                bytes.extend_from_slice(key.as_bytes());
                write_json(&column.cells, row, &mut bytes);
            }
            bytes.extend_from_slice(b"}\n");
        }
        bytes
    })
}

fn on_all_threads(table: &Table, write: impl Fn(Range<usize>) -> Vec<u8> + Sync) -> Vec<u8> {
    let firsts = (0..table.height()).into_par_iter().step_by(ROWS_AT_ONCE);
    let parts: Vec<_> = firsts
        .map(|first| write(first..table.height().min(first + ROWS_AT_ONCE)))
        .collect();
    parts.concat()
}

fn write_json(cells: &Cells, row: usize, bytes: &mut Vec<u8>) {
    let written = match cells {
        Cells::Text(cells) => serde_json::to_writer(bytes, &cells[row]),
        Cells::Integer(cells) => serde_json::to_writer(bytes, &cells[row]),
        Cells::Decimal(cells) => serde_json::to_writer(bytes, &cells[row]),
        Cells::Boolean(cells) => serde_json::to_writer(bytes, &cells[row]),
    };
    written.expect("writing to memory does not fail");
}

fn csv_of(write: impl FnOnce(&mut csv::Writer<Vec<u8>>) -> csv::Result<()>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    write(&mut writer).expect("writing to memory does not fail");
    writer.into_inner().expect("writing to memory does not fail")
}

fn write_csv_rows(table: &Table, rows: Range<usize>, writer: &mut csv::Writer<Vec<u8>>) -> csv::Result<()> {
    let mut record = csv::ByteRecord::new();
    let mut number = Vec::new();
    for row in rows {
        record.clear();
        for column in table.columns() {
            if let Cells::Text(cells) = &column.cells {
                record.push_field(inert(cells[row].as_deref().unwrap_or_default()).as_bytes());
            } else {
                // Numbers and truth values read as they do in JSON.
                number.clear();
                write_json(&column.cells, row, &mut number);
                record.push_field(if number == b"null" { b"" } else { &number });
            }
        }
        writer.write_byte_record(&record)?;
    }
    Ok(())
}

/// An apostrophe marks as text what a spreadsheet would run as a formula.
fn inert(text: &str) -> Cow<'_, str> {
    let is_number = || text.replace(',', ".").parse::<f64>().is_ok();
    let is_formula = text.len() > 1 && text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number();
    if is_formula {
        format!("'{text}").into()
    } else {
        text.into()
    }
}
