//! `halfmove tables fetch`

use std::path::{Path, PathBuf};
use std::time::Duration;

use halfmove::chess::material::Material;
use halfmove::chess::table_name::TableName;
use halfmove::error::{Error, Result};
use halfmove::syzygy::fetch::{LICHESS, Mirror, Patience, Wants, Watcher};
use halfmove::syzygy::{Tables, data_folder};
use indicatif::ProgressBar;

use crate::cli::invalid;
use crate::cli::progress::{bar, note};
use crate::cli::run::Run;
use crate::report::{self, Output, bytes, counted};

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

impl Args {
    pub fn run(self, run: &mut Run, out: &mut Output) -> Result<()> {
        out.checking(!self.dry_run);
        let named_folder = self.into.clone().or_else(|| run.first_table_folder());
        let wants = self.wants(run, named_folder.as_deref())?;
        let Some(folder) = named_folder.or_else(data_folder) else {
            invalid!("there is no home folder; say where with --into");
        };
        let patience = Patience {
            timeout: Duration::from_secs(self.timeout.into()),
            retries: self.retries,
        };
        let mut mirror = Mirror::new(&self.mirror, patience)?;

        if !wants.wanted.is_empty() {
            let files = counted(wants.wanted.len() as u64, "file");
            note(format_args!(
                "{files} to download, {}, into {}",
                bytes(wants.bytes()),
                folder.display()
            ));
        }
        if self.dry_run && out.summarizes() && !wants.wanted.is_empty() {
            let urls: Vec<_> = wants.wanted.iter().map(|&name| mirror.url(name)).collect();
            return out.say(urls.join("\n"));
        }

        let files = if self.dry_run {
            mirror.dry_run(&wants)
        } else {
            mirror.fetch(&wants, &folder, &mut Shown::new(run, wants.bytes()))?
        };
        report::tables::fetched(out, &files)
    }

    fn wants(&self, run: &Run, named_folder: Option<&Path>) -> Result<Wants> {
        let mut endgames = self.endgames.clone();
        if let Some(men) = self.pieces {
            endgames.extend(Material::all(men.into()));
        }
        // A named folder is made complete in itself, so that it can serve as --tables.
        let have = match named_folder {
            Some(folder) => Tables::open(Some(folder).filter(|folder| folder.exists()))?,
            None => Tables::discover(),
        };
        Ok(Wants::new(endgames, &run.remembering_checks(have)))
    }
}

/// Shows a download on standard error.
struct Shown<'a> {
    run: &'a mut Run,
    bar: ProgressBar,
    /// The bytes of the files before the current one.
    bytes_before: u64,
}

impl Shown<'_> {
    fn new(run: &mut Run, total_bytes: u64) -> Shown<'_> {
        Shown {
            run,
            bar: bar(
                Some(total_bytes),
                "{msg:14} {bar:30} {decimal_bytes}/{decimal_total_bytes} {eta}",
            ),
            bytes_before: 0,
        }
    }
}

impl Watcher for Shown<'_> {
    fn begins(&mut self, name: TableName, bytes_before: u64) {
        self.bar.set_message(name.to_string());
        self.bytes_before = bytes_before;
    }

    fn has(&mut self, bytes: u64) {
        self.bar.set_position(self.bytes_before + bytes);
    }

    fn retries(&mut self, name: TableName, cause: &str, wait: Duration) {
        note(format_args!(
            "{name}: {cause}; trying again in {:.1} s",
            wait.as_secs_f64()
        ));
    }

    fn gives_up(&mut self, error: &Error) {
        self.run.fault(error);
    }
}
