//! The library's tables as polars frames, which are written as Parquet.

use halfmove::analysis::table;
use halfmove::analysis::table::{Cells, Table};
use polars::prelude::{Column, DataFrame};
use rayon::prelude::*;

pub(super) fn frame_of(table: &Table) -> DataFrame {
    let columns = table.columns().par_iter().map(column_of).collect();
    DataFrame::new(table.height(), columns).expect("the columns are equally long and differently named")
}

fn column_of(column: &table::Column) -> Column {
    let name = column.name.as_str().into();
    match &column.cells {
        Cells::Text(cells) => {
            let texts: Vec<_> = cells.iter().map(Option::as_deref).collect();
            Column::new(name, texts)
        }
        Cells::Integer(cells) => Column::new(name, cells),
        Cells::Decimal(cells) => Column::new(name, cells),
        Cells::Boolean(cells) => Column::new(name, cells),
    }
}
