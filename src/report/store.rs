//! The results of `store`.

use std::collections::BTreeMap;
use std::path::Path;

use halfmove::analysis::inventory::{Entry, Inventory, Status};
use halfmove::engine::plan::Estimate;
use halfmove::error::Result;
use halfmove::words::{bytes, counted};

use super::text::cost_in_words;
use super::{Output, Page, TextTable, headline};

/// What was done to the store.
#[derive(Clone, Copy)]
pub(crate) enum Action {
    Planned(Estimate),
    Built,
    Listed,
    Cleaned,
    /// A dry run of cleaning.
    WouldClean,
}

/// Writes the table `store`, and a summary.
pub(crate) fn write(out: &mut Output, inventory: &Inventory, action: Action, folder: &Path) -> Result<()> {
    out.table("store", || inventory.table())?;

    let cells = |entry: &Entry| {
        [
            entry.material.to_string(),
            entry.status.to_string().replace('-', " "),
            entry.serves_in_words().unwrap_or_default().into(),
            bytes(entry.bytes),
        ]
    };
    let table =
        TextTable::new(["endgame", "status", "limits served", ">size"]).with_rows(inventory.entries.iter().map(cells));
    let summary = headline(&lead(inventory, action, &folder.display().to_string()));
    if matches!(action, Action::Listed | Action::WouldClean) && !inventory.entries.is_empty() {
        out.say(format_args!("{summary}\n\n{table}"))?;
    } else {
        out.say(summary)?;
    }
    // A page may be passed on, so it names no folder.
    out.page(|| {
        let mut page = Page::new("Solved endgames", lead(inventory, action, "the store"));
        page.table(table);
        page
    })
}

/// The result in a sentence or two.
fn lead(inventory: &Inventory, action: Action, folder: &str) -> String {
    let count = |status| inventory.with(status).count() as u64;
    let size = |status| bytes(inventory.with(status).map(|entry| entry.bytes).sum());
    let files = |status| counted(count(status), "file");
    let stored = count(Status::Stored);
    let mut lead = match action {
        Action::Planned(_) if count(Status::Missing) == 0 => format!("Nothing to solve: all of it is in {folder}."),
        Action::Planned(estimate) => {
            let missing = counted(count(Status::Missing), "endgame");
            format!(
                "{missing} to solve: {}. {stored} already in {folder}.",
                cost_in_words(estimate)
            )
        }
        Action::Built => {
            let solved = counted(count(Status::Solved), "endgame");
            format!(
                "{solved} solved, {stored} already there: {} in {folder}.",
                bytes(size_of_files(inventory))
            )
        }
        Action::Listed => format!(
            "{} in {folder}, {}.",
            counted(stored, "solved endgame"),
            size(Status::Stored)
        ),
        Action::Cleaned => format!(
            "Removed {} from {folder}, {}.",
            files(Status::Removed),
            size(Status::Removed)
        ),
        Action::WouldClean => {
            format!(
                "Would remove {} from {folder}, {}.",
                files(Status::WouldRemove),
                size(Status::WouldRemove)
            )
        }
    };
    let remarks = [
        (Status::Damaged, "damaged"),
        (Status::Newer, "of a newer format"),
        (Status::Unreadable, "unreadable"),
        (Status::Unfinished, "unfinished"),
        (Status::InUse, "left, being in use"),
        (Status::Kept, "left, serving other limits too"),
    ];
    for (status, remark) in remarks {
        if count(status) > 0 {
            lead += &format!(" {} {remark}.", files(status));
        }
    }
    lead
}

/// One file may serve several limits, and counts once.
fn size_of_files(inventory: &Inventory) -> u64 {
    let with_path = inventory
        .entries
        .iter()
        .filter_map(|entry| Some((entry.path.as_ref()?, entry.bytes)));
    with_path.collect::<BTreeMap<_, _>>().values().sum()
}
