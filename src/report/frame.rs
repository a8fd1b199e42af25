//! Builds polars frames from rows, a typed column at a time.

use std::fmt::Display;

use polars::polars_utils::format_pl_smallstr;
use polars::prelude::{Column, DataFrame, PlSmallStr};
use rayon::prelude::*;
use shakmaty::Color;

use crate::chess::material::Material;
use crate::chess::rules::{Limit, Verdict};

/// A value that a cell can hold.
pub(crate) trait Cell {
    type Stored: Stored;
    fn stored(self) -> Option<Self::Stored>;
}

pub(crate) trait Stored: Sized {
    fn column(name: &str, rows: usize, cell: &(dyn Fn(usize) -> Option<Self> + Sync)) -> Column;
}

macro_rules! cells {
    ($stored:ty as $view:expr => $convert:expr; $($from:ty),*) => {
        impl Stored for $stored {
            #[inline(never)]
            fn column(name: &str, rows: usize, cell: &(dyn Fn(usize) -> Option<$stored> + Sync)) -> Column {
                let cells: Vec<_> = (0..rows).into_par_iter().with_min_len(1 << 10).map(cell).collect();
                Column::new(name.into(), cells.iter().map($view).collect::<Vec<_>>())
            }
        }
        $(impl Cell for $from {
            type Stored = $stored;
            fn stored(self) -> Option<$stored> {
                ($convert)(self)
            }
        })*
    };
}

fn integer(number: impl TryInto<i64>) -> Option<i64> {
    number.try_into().ok()
}

/// Most cells are short, and so need no allocation.
fn text(value: impl Display) -> Option<PlSmallStr> {
    Some(format_pl_smallstr!("{value}")).filter(|text| !text.is_empty())
}

cells!(PlSmallStr as Option::as_deref => text; String, &String, &str, Material, Verdict, Limit, Color);
cells!(i64 as Clone::clone => integer; i32, i64, u32, u64, usize);
cells!(f64 as Clone::clone => Some; f64);
cells!(bool as Clone::clone => Some; bool);

impl<T: Cell> Cell for Option<T> {
    type Stored = T::Stored;

    fn stored(self) -> Option<T::Stored> {
        self?.stored()
    }
}

pub(crate) struct Frame<'a, R> {
    rows: &'a [R],
    columns: Vec<Column>,
}

impl<'a, R: Sync> Frame<'a, R> {
    pub fn of(rows: &'a [R]) -> Frame<'a, R> {
        Frame {
            rows,
            columns: Vec::new(),
        }
    }

    /// Adds a column. A name that is taken gets a prefix, for only an input's own columns can clash.
    pub fn with<C: Cell>(mut self, name: &str, cell: impl Fn(&'a R) -> C + Sync) -> Self {
        let name = free_name(&self.columns, name);
        self.columns.push(Stored::column(&name, self.rows.len(), &|at| {
            cell(&self.rows[at]).stored()
        }));
        self
    }

    pub fn with_if<C: Cell>(self, wanted: bool, name: &str, cell: impl Fn(&'a R) -> C + Sync) -> Self {
        if wanted { self.with(name, cell) } else { self }
    }

    /// A column for each verdict, named as `cursed_win`.
    pub fn with_verdicts(self, count: impl Fn(&'a R, Verdict) -> u64 + Sync) -> Self {
        Verdict::ALL.into_iter().fold(self, |frame, verdict| {
            frame.with(&verdict.name().replace('-', "_"), |row| count(row, verdict))
        })
    }

    pub fn done(self) -> DataFrame {
        DataFrame::new(self.rows.len(), self.columns).expect("the columns are equally long and differently named")
    }
}

fn free_name(columns: &[Column], name: &str) -> String {
    let mut name = name.to_owned();
    while columns.iter().any(|column| column.name().eq_ignore_ascii_case(&name)) {
        name.insert_str(0, "input_");
    }
    name
}
