//! `halfmove tables fetch`

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use halfmove::chess::material::Material;
use halfmove::chess::table_name::TableName;
use halfmove::error::{Error, Result};
use halfmove::syzygy::fetch::{Failure, LICHESS, Mirror, Watcher};
use halfmove::syzygy::{Tables, data_folder, official};
use indicatif::ProgressBar;

use super::{FileState, Run, State, report};
use crate::cli::progress::{bar, note};
use crate::report::{Output, bytes, counted};

/// Failures in a row after which the mirror is given up.
const PATIENCE: u32 = 3;

/// Download what is missing, with all that it depends on. No other command touches the network
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove tables fetch KRPvKR KBBvKN
  halfmove tables fetch --pieces 5 --into syzygy
  halfmove tables fetch KRBvKNN --dry-run")]
pub(super) struct Args {
    /// Such as KRPvKR
    #[arg(value_name = "ENDGAME", required_unless_present = "pieces")]
    endgames: Vec<Material>,
    /// Every endgame of up to N men
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(3..=7))]
    pieces: Option<u8>,
    /// The folder to fill [default: your data folder, where every command looks]
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
    /// A server laid out as Lichess's or sesse.net's, or with all files in one folder
    #[arg(long, value_name = "URL", default_value = LICHESS)]
    mirror: String,
    /// List the URLs and download nothing
    #[arg(long)]
    dry_run: bool,
    /// How long the server may stay silent
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// How often to try a file again without getting further
    #[arg(long, value_name = "N", default_value = "5")]
    retries: u32,
}

struct Shown {
    bar: ProgressBar,
    /// The bytes of the files before this one.
    before: u64,
}

impl Watcher for Shown {
    fn at(&self, bytes: u64) {
        self.bar.set_position(self.before + bytes);
    }

    fn note(&self, message: String) {
        note(message);
    }
}

impl Args {
    pub fn run(self, run: &mut Run, out: &mut Output) -> Result<()> {
        out.checking(!self.dry_run);
        let chosen = self.into.clone().or_else(|| run.first_table_folder());
        let folder = chosen
            .clone()
            .or_else(data_folder)
            .ok_or_else(|| Error::Invalid("there is no home folder; say where with --into".into()))?;
        let mut endgames: BTreeSet<_> = self
            .endgames
            .iter()
            .flat_map(|material| material.reachable())
            .map(Material::normalized)
            .collect();
        endgames.extend(self.pieces.into_iter().flat_map(|men| Material::all(men.into())));
        // A named folder is made complete in itself, so that it can serve as --tables.
        let have = if chosen.is_some() {
            Tables::open(folder.exists().then_some(&folder))?
        } else {
            Tables::discover()
        };
        let mut rows = Vec::new();
        let mut wanted = Vec::new();
        for name in endgames
            .into_iter()
            .filter(|material| material.men() > 2)
            .flat_map(TableName::both)
        {
            match have.file(name).ok().filter(|file| file.open().is_ok()) {
                Some(file) => rows.push(FileState::new(name, file.place(), State::Present)),
                None => wanted.push(name),
            }
        }
        let size = |name| official(name).map_or(0, |(size, _)| size);
        let total = wanted.iter().map(|&name| size(name)).sum();
        let mut mirror = Mirror::new(&self.mirror, Duration::from_secs(self.timeout.into()), self.retries)?;
        let present = rows.len();
        if !wanted.is_empty() {
            note(format_args!(
                "{} to download, {}, into {}",
                counted(wanted.len() as u64, "file"),
                bytes(total),
                folder.display()
            ));
        }
        if self.dry_run && out.summarizes() && !wanted.is_empty() {
            return out.say(wanted.iter().map(|&name| mirror.url(name) + "\n").collect::<String>());
        } else if self.dry_run {
            rows.extend(
                wanted
                    .drain(..)
                    .map(|name| FileState::new(name, mirror.url(name), State::Wanted)),
            );
        } else {
            fs::create_dir_all(&folder).map_err(|error| Error::io(&folder, error))?;
        }

        let mut shown = Shown {
            bar: bar(
                Some(total),
                "{msg:14} {bar:30} {decimal_bytes}/{decimal_total_bytes} {eta}",
            ),
            before: 0,
        };
        let mut failures_in_a_row = 0;
        for name in wanted {
            shown.bar.set_message(name.to_string());
            rows.push(
                match (failures_in_a_row < PATIENCE).then(|| mirror.fetch(name, &folder, &shown)) {
                    Some(Ok(path)) => {
                        failures_in_a_row = 0;
                        FileState::new(name, path.display().to_string(), State::Fetched)
                    }
                    Some(Err(failure)) => {
                        let error;
                        (error, failures_in_a_row) = match failure {
                            Failure::Absent(error) => (error, failures_in_a_row),
                            Failure::Unlucky(error) => (error, failures_in_a_row + 1),
                            Failure::Hopeless(error) => (error, PATIENCE),
                        };
                        run.fault(&error);
                        FileState {
                            detail: error.to_string(),
                            ..FileState::new(name, "", State::Failed)
                        }
                    }
                    None => FileState {
                        detail: "not tried: the mirror keeps failing".into(),
                        ..FileState::new(name, "", State::Failed)
                    },
                },
            );
            shown.before += size(name);
        }
        drop(shown);
        let count = |status: State| rows.iter().filter(|row| row.status == status).count() as u64;
        let failed = if count(State::Failed) > 0 {
            format!(
                " {} failed; run this again to go on.",
                counted(count(State::Failed), "file")
            )
        } else {
            String::new()
        };
        report(
            out,
            &rows,
            &format!(
                "{} fetched, {present} already there.{failed}",
                counted(count(State::Fetched), "file")
            ),
            &[],
        )
    }
}
