//! `halfmove tables`

mod fetch;
mod list;
mod verify;

use super::run::{Results, Run};
use crate::{
    Result, TableName,
    report::{Frame, Output, Page, TextTable, headline},
};

/// List, download and check Syzygy files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove tables list
  halfmove tables fetch KRPvKR
  halfmove tables verify syzygy --pieces 5")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    List(list::Args),
    Fetch(fetch::Args),
    Verify(verify::Args),
}

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        let mut out = run.output(Results::of("tables", &["tables"]), &[])?;
        match self.command {
            Command::List(args) => args.run(run, &mut out)?,
            Command::Fetch(args) => args.run(run, &mut out)?,
            Command::Verify(args) => args.run(run, &mut out)?,
        }
        run.finish(out)
    }
}

struct Status {
    name: TableName,
    path: String,
    status: &'static str,
    detail: String,
}

impl Status {
    fn new(name: TableName, path: impl Into<String>, status: &'static str) -> Status {
        Status { name, path: path.into(), status, detail: String::new() }
    }
}

/// Writes the table `tables`, and a summary that leads with `lead`.
fn report(out: &mut Output, rows: &[Status], lead: &str, details: &[TextTable]) -> Result<()> {
    let frame = || {
        (Frame::of(rows)
            .with("file", |row| row.name.to_string())
            .with("path", |row| &row.path)
            .with("status", |row| row.status))
        .with("detail", |row| &row.detail)
        .done()
    };
    out.table("tables", frame)?;
    out.say(
        details
            .iter()
            .filter(|table| !table.rows.is_empty())
            .fold(format!("{}\n", headline(lead)), |text, table| format!("{text}\n{table}")),
    )?;
    out.page(|| {
        let mut page = Page::new("Syzygy files", lead);
        page.table(TextTable::of(&frame()).compact());
        page
    })
}
