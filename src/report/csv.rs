//! Tables as CSV that spreadsheets and data frames read as it is meant.

use polars::prelude::{Column, CsvWriter, DataFrame, PolarsResult, SerWriter};

/// polars guesses each column's type from so many rows, and fails on a later cell that does not fit.
pub(super) const GUESSED_FROM: usize = 100;

/// The narrowest type that some cells could be taken for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Look {
    Empty,
    Truth,
    Integer,
    Decimal,
    Text,
}

impl Look {
    fn of(cell: &str) -> Look {
        match () {
            () if cell.parse::<i64>().is_ok() => Look::Integer,
            () if cell.parse::<f64>().is_ok() => Look::Decimal,
            () if cell.eq_ignore_ascii_case("true") || cell.eq_ignore_ascii_case("false") => Look::Truth,
            () => Look::Text,
        }
    }

    fn and(self, other: Look) -> Look {
        if self != other && self.min(other) == Look::Truth {
            Look::Text
        } else {
            self.max(other)
        }
    }
}

/// A table whose rows come in batches. Where a column of text begins like one of numbers and does not go on so, its
/// first cell gets a space at the end.
pub(super) struct Csv {
    /// The rows that a guess is made from.
    start: DataFrame,
    /// By column: how it looks in those rows, and in all.
    looks: Vec<(Look, Look)>,
}

impl Csv {
    /// Begins a table with the first rows of `batch`, and returns the rest of it.
    pub fn begin(batch: &DataFrame) -> (Csv, DataFrame) {
        let mut csv = Csv {
            start: batch.head(Some(GUESSED_FROM)),
            looks: vec![(Look::Empty, Look::Empty); batch.width()],
        };
        csv.look_at(&csv.start.clone(), |looks| &mut looks.0);
        (csv, batch.slice(GUESSED_FROM as i64, usize::MAX))
    }

    fn look_at(&mut self, batch: &DataFrame, which: fn(&mut (Look, Look)) -> &mut Look) {
        for (column, looks) in batch
            .columns()
            .iter()
            .zip(&mut self.looks)
            .filter(|(_, looks)| looks.0 != Look::Text)
        {
            let cells = column.str().into_iter().flat_map(|cells| cells.iter().flatten());
            *which(looks) = cells.map(Look::of).fold(*which(looks), Look::and);
        }
    }

    /// Further rows.
    pub fn rows(&mut self, batch: &DataFrame) -> PolarsResult<Vec<u8>> {
        self.look_at(batch, |looks| &mut looks.1);
        written(batch, false)
    }

    /// The header and the first rows, as suits all the rows so far.
    pub fn start(&self) -> PolarsResult<Vec<u8>> {
        let marked = |(column, &(first, later)): (&Column, &(Look, Look))| match column.str() {
            Ok(cells) if first != Look::Empty && first.and(later) != first => {
                let mut cells: Vec<_> = cells.iter().map(|cell| cell.map(String::from)).collect();
                cells.iter_mut().flatten().take(1).for_each(|cell| cell.push(' '));
                Column::new(column.name().clone(), cells)
            }
            _ => column.clone(),
        };
        written(
            &DataFrame::new(
                self.start.height(),
                self.start.columns().iter().zip(&self.looks).map(marked).collect(),
            )?,
            true,
        )
    }
}

fn written(frame: &DataFrame, has_header: bool) -> PolarsResult<Vec<u8>> {
    let mut bytes = Vec::new();
    CsvWriter::new(&mut bytes)
        .include_header(has_header)
        .finish(&mut inert(frame))
        .map(|()| bytes)
}

/// Text that a spreadsheet would run as a formula, marked as text.
fn defused(text: &str) -> Option<String> {
    let is_formula = text.len() > 1
        && text.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && text.replace(',', ".").parse::<f64>().is_err();
    is_formula.then(|| format!("'{text}"))
}

fn inert(frame: &DataFrame) -> DataFrame {
    let defuse = |column: &Column| {
        let name = defused(column.name()).map_or_else(|| column.name().clone(), Into::into);
        match column.str() {
            Ok(cells)
                if cells
                    .downcast_iter()
                    .any(|chunk| chunk.values_iter().any(|text| defused(text).is_some())) =>
            {
                Column::new(
                    name,
                    cells
                        .iter()
                        .map(|text| text.map(|text| defused(text).unwrap_or_else(|| text.into())))
                        .collect::<Vec<_>>(),
                )
            }
            _ => column.clone().with_name(name),
        }
    };
    DataFrame::new(frame.height(), frame.columns().iter().map(defuse).collect()).unwrap_or_else(|_| frame.clone())
}
