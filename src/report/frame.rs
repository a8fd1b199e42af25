//! The library's tables as polars frames, which are written as Parquet.

use halfmove::analysis::table;
use halfmove::analysis::table::{Cells, Table};
use polars::prelude::{
    BooleanChunked, Column, DataFrame, Float64Chunked, Int64Chunked, IntoColumn, NewChunkedArray, StringChunked,
};
use rayon::prelude::*;

pub(super) fn frame_of(table: &Table) -> DataFrame {
    let columns = table.columns().par_iter().map(column_of).collect();
    DataFrame::new(table.height(), columns).expect("the columns are equally long and differently named")
}

fn column_of(column: &table::Column) -> Column {
    let name = column.name.as_str().into();
    // These constructors are generic, and so are compiled here, with optimisation.
    match &column.cells {
        Cells::Text(cells) => StringChunked::from_iter_options(name, cells.iter().map(Option::as_deref)).into_column(),
        Cells::Integer(cells) => Int64Chunked::from_iter_options(name, cells.iter().copied()).into_column(),
        Cells::Decimal(cells) => Float64Chunked::from_iter_options(name, cells.iter().copied()).into_column(),
        Cells::Boolean(cells) => BooleanChunked::from_iter_options(name, cells.iter().copied()).into_column(),
    }
}
