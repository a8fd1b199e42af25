//! `halfmove tables list`

use std::collections::{BTreeMap, BTreeSet};

use halfmove::error::Result;
use halfmove::words::{list, some_of};

use super::{FileState, Run, State, report};
use crate::report::{Output, TextTable, counted};

/// Show what was found and where, and which endgames lack which files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove tables list
  halfmove tables list --tables /data/syzygy --format csv")]
pub(super) struct Args {}

impl Args {
    pub fn run(self, run: &mut Run, out: &mut Output) -> Result<()> {
        let tables = run.tables()?;
        let mut rows = Vec::new();
        let mut seen = BTreeSet::new();
        let mut folders = Vec::<(String, u64, u64)>::new();
        for file in tables.found() {
            let in_use = seen.insert(file.name);
            rows.push(FileState::new(
                file.name,
                file.place(),
                if !file.has_sound_length() {
                    State::Truncated
                } else if in_use {
                    State::Found
                } else {
                    State::Shadowed
                },
            ));
            let folder = file
                .path()
                .and_then(|path| path.parent())
                .map_or("(embedded)".into(), |folder| folder.display().to_string());
            let at = folders
                .iter()
                .position(|(known, ..)| *known == folder)
                .unwrap_or(folders.len());
            folders.extend((at == folders.len()).then_some((folder, 0, 0)));
            (folders[at].1, folders[at].2) = (folders[at].1 + 1, folders[at].2 + u64::from(in_use));
        }
        let incomplete: Vec<_> = tables
            .endgames()
            .into_iter()
            .map(|material| (material, tables.missing(material)))
            .filter(|(_, missing)| !missing.is_empty())
            .collect();
        let mut wanted_by: BTreeMap<_, Vec<_>> = BTreeMap::new();
        incomplete.iter().for_each(|(material, missing)| {
            missing
                .iter()
                .for_each(|&name| wanted_by.entry(name).or_default().push(material))
        });
        rows.extend(wanted_by.into_iter().map(|(name, users)| FileState {
            detail: format!("needed by {}", list(users)),
            ..FileState::new(name, "", State::Missing)
        }));

        let mut lead = match incomplete.len() {
            0 => {
                format!(
                    "{} found, with every file that they need.",
                    counted(tables.endgames().len() as u64, "endgame")
                )
            }
            lacking => {
                format!(
                    "{} found, {lacking} of them incomplete.",
                    counted(tables.endgames().len() as u64, "endgame")
                )
            }
        };
        lead.extend(
            rows.iter()
                .filter(|row| row.status == State::Truncated)
                .map(|row| format!(" {} is truncated.", row.name)),
        );
        let places = TextTable::new(["where", ">files", ">in use"]).with_rows(
            folders
                .into_iter()
                .map(|(folder, files, used)| [folder, files.to_string(), used.to_string()]),
        );
        let lacks = TextTable::new(["incomplete", "for want of"]).with_rows(
            incomplete
                .iter()
                .map(|(material, missing)| [material.to_string(), some_of(missing)]),
        );
        report(out, &rows, &lead, &[places, lacks])
    }
}
