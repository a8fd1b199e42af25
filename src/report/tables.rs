//! The results of `tables`.

use halfmove::analysis::table::Table;
use halfmove::chess::table_name::TableName;
use halfmove::error::Result;

use super::{Output, Page, TextTable, headline};

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum State {
    Found,
    Shadowed,
    Truncated,
    Missing,
    Present,
    Wanted,
    Fetched,
    Failed,
    Official,
    OtherBuild,
    Corrupt,
    Unchecked,
    Wrong,
}

pub(crate) struct FileState {
    pub name: TableName,
    pub path: String,
    pub status: State,
    pub detail: String,
}

impl FileState {
    pub fn new(name: TableName, path: impl Into<String>, status: State) -> FileState {
        FileState {
            name,
            path: path.into(),
            status,
            detail: String::new(),
        }
    }
}

/// Writes the table `tables`, and a summary that leads with `lead`. The page leaves out what may name a folder.
pub(crate) fn report(out: &mut Output, rows: &[FileState], lead: &str, details: &[TextTable]) -> Result<()> {
    out.table("tables", || {
        Table::of(rows)
            .with("file", |row| row.name.to_string())
            .with("path", |row| &row.path)
            .with("status", |row| row.status.to_string())
            .with("detail", |row| &row.detail)
            .done()
    })?;
    let details = details.iter().filter(|table| !table.rows.is_empty());
    out.say(details.fold(format!("{}\n", headline(lead)), |text, table| {
        format!("{text}\n{table}")
    }))?;
    out.page(|| {
        let mut page = Page::new("Syzygy files", lead);
        let cells = |row: &FileState| [row.name.to_string(), row.status.to_string().replace('-', " ")];
        page.table(TextTable::new(["file", "status"]).with_rows(rows.iter().map(cells)))
            .text("tables.csv has each file's path, and the details.");
        page
    })
}
