//! The results of `store`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use halfmove::analysis::table::Table;
use halfmove::chess::material::Material;
use halfmove::error::Result;

use super::{Output, Page, TextTable, bytes, headline};

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Status {
    Missing,
    Solved,
    Stored,
    NotKept,
    Damaged,
    Newer,
    Unreadable,
    Unfinished,
    Removed,
}

pub(crate) struct StoreFile {
    pub material: Material,
    pub limit: String,
    pub status: Status,
    pub bytes: u64,
    /// The limits that the file serves, in words.
    pub serves: Option<String>,
    pub path: Option<PathBuf>,
    pub estimate: Option<Estimate>,
}

/// What solving takes.
pub(crate) struct Estimate {
    pub seconds: f64,
    pub memory: u64,
    /// The memory where the endgame is also surveyed square by square.
    pub survey_memory: u64,
    /// The endgames that must be solved before.
    pub after: BTreeSet<Material>,
}

/// Writes the table `store`, and a summary that may list every row. A page names no folder.
pub(crate) fn write(
    out: &mut Output,
    rows: &[StoreFile],
    [lead, without_paths]: [String; 2],
    lists: bool,
) -> Result<()> {
    let is_plan = rows.iter().any(|row| row.estimate.is_some());
    let names = |endgames: &BTreeSet<Material>| endgames.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
    out.table("store", || {
        Table::of(rows)
            .with("material", |row| row.material)
            .with("limit", |row| &row.limit)
            .with("status", |row| row.status.to_string())
            .with("bytes", |row| row.bytes)
            .with("serves", |row| row.serves.as_ref())
            .with("path", |row| Some(row.path.as_ref()?.display().to_string()))
            .with_if(is_plan, "seconds", |row| Some(row.estimate.as_ref()?.seconds))
            .with_if(is_plan, "memory", |row| Some(row.estimate.as_ref()?.memory))
            .with_if(is_plan, "survey_memory", |row| {
                Some(row.estimate.as_ref()?.survey_memory)
            })
            .with_if(is_plan, "after", |row| Some(names(&row.estimate.as_ref()?.after)))
            .done()
    })?;
    let cells = |row: &StoreFile| {
        [
            row.material.to_string(),
            row.status.to_string().replace('-', " "),
            row.serves.clone().unwrap_or_default(),
            bytes(row.bytes),
        ]
    };
    let table = TextTable::new(["endgame", "status", "limits served", ">size"]).with_rows(rows.iter().map(cells));
    out.say(if lists && !rows.is_empty() {
        format!("{}\n\n{table}", headline(&lead))
    } else {
        headline(&lead)
    })?;
    out.page(|| {
        let mut page = Page::new("Solved endgames", without_paths);
        page.table(table);
        page
    })
}
