//! Where results go: one table or a summary to standard output, and everything to the `--out` folder.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io;
use std::io::Write;
use std::path::Path;

use halfmove::analysis::table::Table;
use halfmove::error::{Error, Result};
use rayon::prelude::*;

use super::charts::png;
use super::folder::Folder;
use super::frame::frame_of;
use super::rows::{Rows, csv, json_lines};
use super::{Intent, Page, TextTable};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// A summary for people
    Text,
    Csv,
    /// JSON Lines
    Json,
    Markdown,
    /// Positions only: for `probe` and `find`
    Epd,
}

pub(crate) struct Output {
    format: Format,
    /// The table that goes to standard output; none if a summary does.
    printed: Option<String>,
    folder: Option<Folder>,
    started: BTreeSet<String>,

    /// Whether the work matters even when nobody reads standard output.
    outlives_reader: bool,
    closed: bool,
}

impl Output {
    pub fn new(format: Format, printed: Option<String>, folder: Option<(&Path, Intent)>) -> Result<Output> {
        let folder = folder.map(|(path, intent)| Folder::create(path, intent)).transpose()?;
        Ok(Output {
            format,
            printed,
            outlives_reader: folder.is_some(),
            folder,
            started: BTreeSet::new(),

            closed: false,
        })
    }

    /// The exit code carries a result, so a closed pipe must not cut the work short.
    pub fn checking(&mut self, checking: bool) {
        self.outlives_reader |= checking;
    }

    pub fn has_folder(&self) -> bool {
        self.folder.is_some()
    }

    pub fn summarizes(&self) -> bool {
        self.printed.is_none()
    }

    /// Whether anyone will see the table of this name.
    pub fn wants(&self, name: &str) -> bool {
        self.has_folder() || self.prints(name)
    }

    pub fn prints(&self, name: &str) -> bool {
        self.printed.as_deref() == Some(name) && self.format != Format::Epd
    }

    pub fn wants_epd(&self) -> bool {
        self.prints_epd() || self.has_folder()
    }

    pub fn prints_epd(&self) -> bool {
        self.format == Format::Epd
    }

    pub fn print(&mut self, bytes: &[u8]) -> Result<()> {
        if self.closed {
            return Ok(());
        }
        let mut stdout = io::stdout().lock();
        match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.closed = true;
                if self.outlives_reader {
                    Ok(())
                } else {
                    Err(Error::Closed)
                }
            }
            written => written.map_err(|error| Error::io("standard output", error)),
        }
    }

    /// Prints part of the summary, unless a table is printed instead.
    pub fn say(&mut self, text: impl Display) -> Result<()> {
        if self.summarizes() {
            self.print(format!("{}\n", text.to_string().trim_end_matches('\n')).as_bytes())
        } else {
            Ok(())
        }
    }

    /// Adds rows to the table of this name. They are built only if someone will see them.
    pub fn table(&mut self, name: &str, rows: impl FnOnce() -> Table) -> Result<()> {
        if self.wants(name) {
            self.write_table(name, &rows())
        } else {
            Ok(())
        }
    }

    fn write_table(&mut self, name: &str, table: &Table) -> Result<()> {
        let is_first = self.started.insert(name.into());
        let rows = if is_first { Rows::First } else { Rows::Further };
        if table.height() == 0 && rows == Rows::Further {
            return Ok(());
        }
        let printed = self.prints(name).then_some(self.format);
        let wants_csv = self.has_folder() || printed == Some(Format::Csv);
        let csv = if wants_csv { csv(table, rows) } else { Vec::new() };
        if let Some(folder) = &mut self.folder {
            folder.append(&format!("{name}.csv"), &csv)?;
            folder.append_parquet(&format!("{name}.parquet"), &frame_of(table))?;
        }
        match printed {
            Some(Format::Csv) => self.print(&csv),
            Some(Format::Json) => self.print(&json_lines(table)),
            Some(Format::Markdown) => self.print(TextTable::of(table).markdown(rows).as_bytes()),
            Some(Format::Text) => self.print(TextTable::of(table).to_string().as_bytes()),
            Some(Format::Epd) | None => Ok(()),
        }
    }

    /// Adds text to a file of the folder.
    pub fn file(&mut self, name: &str, text: &str) -> Result<()> {
        self.folder
            .as_mut()
            .map_or(Ok(()), |folder| folder.append(name, text.as_bytes()))
    }

    /// Writes `report.html` and each of its plots, if there is a folder.
    pub fn page(&mut self, page: impl FnOnce() -> Page) -> Result<()> {
        let Some(folder) = &mut self.folder else { return Ok(()) };
        let page = page();
        let pictures: Vec<_> = page.plots.par_iter().map(|(_, svg)| png(svg)).collect();
        for ((name, svg), picture) in page.plots.iter().zip(pictures) {
            folder.append(&format!("{name}.svg"), svg.as_bytes())?;
            folder.append(
                &format!("{name}.png"),
                &picture.map_err(|error| Error::io(name, error))?,
            )?;
        }
        folder.append("report.html", page.to_string().as_bytes())
    }

    /// Leaves the folder as it was, for a run that has no result.
    pub fn discard(&mut self) {
        self.folder = None;
    }

    /// Gives the folder's files their names. Returns the folder, if there is one.
    pub fn finish(self) -> Result<Option<String>> {
        let Some(folder) = self.folder else { return Ok(None) };
        let path = folder.path().display().to_string();
        folder.commit().map(|()| Some(path))
    }
}
