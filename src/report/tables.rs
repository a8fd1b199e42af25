//! The results of `tables`.

use halfmove::analysis::table_files;
use halfmove::error::Result;
use halfmove::syzygy::{FileStatus, Inventory, Status};
use halfmove::words::some_of;

use super::{Output, Page, TextTable, counted, headline};

pub(crate) fn listed(out: &mut Output, inventory: &Inventory) -> Result<()> {
    let endgames = counted(inventory.endgames as u64, "endgame");
    let mut lead = match inventory.incomplete.len() {
        0 => format!("{endgames} found, with every file that they need."),
        lacking => format!("{endgames} found, {lacking} of them incomplete."),
    };
    for file in &inventory.files {
        if file.status == Status::Truncated {
            lead += &format!(" {} is truncated.", file.name);
        }
    }

    let folders = inventory
        .folders
        .iter()
        .map(|count| [count.folder.clone(), count.files.to_string(), count.in_use.to_string()]);
    let incomplete = inventory
        .incomplete
        .iter()
        .map(|(endgame, missing)| [endgame.to_string(), some_of(missing)]);
    let details = [
        TextTable::new(["where", ">files", ">in use"]).with_rows(folders),
        TextTable::new(["incomplete", "for want of"]).with_rows(incomplete),
    ];
    write(out, &inventory.files, &lead, &details)
}

pub(crate) fn fetched(out: &mut Output, files: &[FileStatus]) -> Result<()> {
    let fetched = counted(count(files, Status::Fetched), "file");
    let mut lead = format!("{fetched} fetched, {} already there.", count(files, Status::Present));
    let failed = count(files, Status::Failed);
    if failed > 0 {
        lead += &format!(" {} failed; run this again to go on.", counted(failed, "file"));
    }
    write(out, files, &lead, &[])
}

/// How far files were verified.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    Checksums,
    Solver,
}

/// `incomplete` is how many of the endgames lack other files.
pub(crate) fn verified(out: &mut Output, files: &[FileStatus], depth: Depth, incomplete: usize) -> Result<()> {
    let checked = files.len() as u64 - count(files, Status::Missing);
    let official = count(files, Status::Official);
    let other_builds = count(files, Status::OtherBuild);
    let faults = files.len() as u64 - official - other_builds;
    let mut lead = format!(
        "{} checked: {official} official, {other_builds} of another valid build, {}.",
        counted(checked, "file"),
        counted(faults, "fault")
    );

    if depth == Depth::Solver && faults == 0 {
        let was_sampled = |file: &FileStatus| file.name.material.men() == table_files::MOST_MEN_COMPARED;
        let samples = if files.iter().any(was_sampled) {
            ", and a million of each six-man endgame,"
        } else {
            ""
        };
        lead += &format!(" Every position of up to five men{samples} is as the solver finds it.");
    }
    if incomplete > 0 {
        lead += &format!(
            " Other files are missing for {}; `tables list` names them, and --pieces demands them.",
            counted(incomplete as u64, "endgame")
        );
    }
    write(out, files, &lead, &[])
}

fn count(files: &[FileStatus], status: Status) -> u64 {
    files.iter().filter(|file| file.status == status).count() as u64
}

/// Writes the table `tables`, a summary of `lead` and `details`, and the page.
fn write(out: &mut Output, files: &[FileStatus], lead: &str, details: &[TextTable]) -> Result<()> {
    out.table("tables", || table_files::table(files))?;

    let mut summary = format!("{}\n", headline(lead));
    for table in details.iter().filter(|table| !table.rows.is_empty()) {
        summary += &format!("\n{table}");
    }
    out.say(summary)?;

    out.page(|| page(files, lead))
}

/// A page is passed on, so it leaves out what may name a folder.
fn page(files: &[FileStatus], lead: &str) -> Page {
    let rows = files
        .iter()
        .map(|file| [file.name.to_string(), file.status.to_string().replace('-', " ")]);
    let mut page = Page::new("Syzygy files", lead);
    page.table(TextTable::new(["file", "status"]).with_rows(rows));
    page.text("tables.csv has each file's path, and the details.");
    page
}
