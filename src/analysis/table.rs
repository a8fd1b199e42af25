//! Tables of results: named columns of typed cells.

use std::fmt::Display;

use compact_str::{CompactString, format_compact};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shakmaty::Color;

use crate::chess::material::Material;
use crate::chess::rules::{Limit, Verdict};

/// A table of results. The command line writes exactly these, and docs/commands.md lists their columns.
///
/// ```
/// use halfmove::Table;
///
/// let endgames = ["KRvK", "KQvKR"];
/// let table = Table::of(&endgames).with("material", |&name| name).with("letters", |name| name.len()).done();
/// assert_eq!(table.column("letters").and_then(|cells| cells.integers()), Some(&[Some(4), Some(5)][..]));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Table {
    /// Equally long, and differently named.
    columns: Vec<Column>,
}

/// One column of a [`Table`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Its heading, such as `cursed_win`.
    pub name: String,
    /// A cell for each row.
    pub cells: Cells,
}

/// The cells of a column. `None` means "never" or "does not apply".
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cells {
    /// Names, moves, positions and sentences. Most are short, and so need no allocation.
    Text(Vec<Option<CompactString>>),
    /// Counts and plies.
    Integer(Vec<Option<i64>>),
    /// Shares and seconds.
    Decimal(Vec<Option<f64>>),
    /// Yes or no.
    Boolean(Vec<Option<bool>>),
}

impl Cells {
    /// The cells, if they are text.
    pub fn texts(&self) -> Option<&[Option<CompactString>]> {
        match self {
            Cells::Text(cells) => Some(cells),
            _ => None,
        }
    }

    /// The cells, if they are integers.
    pub fn integers(&self) -> Option<&[Option<i64>]> {
        match self {
            Cells::Integer(cells) => Some(cells),
            _ => None,
        }
    }

    fn len(&self) -> usize {
        match self {
            Cells::Text(cells) => cells.len(),
            Cells::Integer(cells) => cells.len(),
            Cells::Decimal(cells) => cells.len(),
            Cells::Boolean(cells) => cells.len(),
        }
    }
}

impl Table {
    /// Begins a table with a row for each of `rows`.
    pub fn of<R: Sync>(rows: &[R]) -> TableBuilder<'_, R> {
        TableBuilder {
            rows,
            table: Table::default(),
        }
    }

    /// The columns, from left to right.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The cells of the column of this name.
    pub fn column(&self, name: &str) -> Option<&Cells> {
        let column = self.columns.iter().find(|column| column.name == name)?;
        Some(&column.cells)
    }

    /// How many rows there are.
    pub fn height(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// A name that is taken gets a prefix, for only an input's own columns can clash.
    fn push(&mut self, name: &str, cells: Cells) {
        let mut name = name.to_owned();
        while self
            .columns
            .iter()
            .any(|column| column.name.eq_ignore_ascii_case(&name))
        {
            name.insert_str(0, "input_");
        }
        self.columns.push(Column { name, cells });
    }
}

/// Makes a [`Table`] from rows, a column at a time.
#[derive(Debug)]
pub struct TableBuilder<'a, R> {
    rows: &'a [R],
    table: Table,
}

impl<'a, R: Sync> TableBuilder<'a, R> {
    /// Adds a column, which has `cell` of each row.
    pub fn with<C: Cell>(mut self, name: &str, cell: impl Fn(&'a R) -> C + Sync) -> Self {
        let cells = C::Type::cells(self.rows.len(), &|row| cell(&self.rows[row]).typed());
        self.table.push(name, cells);
        self
    }

    /// Adds a column only if it is `wanted`.
    pub fn with_if<C: Cell>(self, wanted: bool, name: &str, cell: impl Fn(&'a R) -> C + Sync) -> Self {
        if wanted { self.with(name, cell) } else { self }
    }

    /// Adds a column for each verdict, named as `cursed_win`.
    pub fn with_verdicts(mut self, count: impl Fn(&'a R, Verdict) -> u64 + Sync) -> Self {
        for verdict in Verdict::ALL {
            let name = verdict.name().replace('-', "_");
            self = self.with(&name, |row| count(row, verdict));
        }
        self
    }

    /// The finished table.
    pub fn done(self) -> Table {
        self.table
    }
}

/// A value that a cell can hold.
pub trait Cell {
    /// The type of its column.
    type Type: CellType;

    /// The value in that type, or `None` for an empty cell.
    fn typed(self) -> Option<Self::Type>;
}

/// One of the four types of [`Cells`].
pub trait CellType: Sized {
    /// A column of so many rows. It is compiled once for each type, and not for each column.
    fn cells(rows: usize, cell: &(dyn Fn(usize) -> Option<Self> + Sync)) -> Cells;
}

/// Declares a type of column, and the values that `$convert` turns into it.
macro_rules! cell_type {
    ($variant:path, $type:ty, $convert:expr, [$($value:ty),*]) => {
        impl CellType for $type {
            #[inline(never)]
            fn cells(rows: usize, cell: &(dyn Fn(usize) -> Option<$type> + Sync)) -> Cells {
                $variant((0..rows).into_par_iter().with_min_len(1 << 10).map(cell).collect())
            }
        }

        $(impl Cell for $value {
            type Type = $type;

            fn typed(self) -> Option<$type> {
                $convert(self)
            }
        })*
    };
}

cell_type!(
    Cells::Text,
    CompactString,
    text,
    [String, &String, &str, Material, Verdict, Limit, Color]
);
cell_type!(Cells::Integer, i64, integer, [i32, i64, u32, u64, usize]);
cell_type!(Cells::Decimal, f64, Some, [f64]);
cell_type!(Cells::Boolean, bool, Some, [bool]);

fn text(value: impl Display) -> Option<CompactString> {
    let text = format_compact!("{value}");
    (!text.is_empty()).then_some(text)
}

fn integer(number: impl TryInto<i64>) -> Option<i64> {
    number.try_into().ok()
}

impl<T: Cell> Cell for Option<T> {
    type Type = T::Type;

    fn typed(self) -> Option<T::Type> {
        self?.typed()
    }
}
