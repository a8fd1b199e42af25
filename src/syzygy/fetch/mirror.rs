//! A server of tables, and when to try it again or give it up.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use ureq::Agent;

use super::arrangement::Arrangement;
use super::download::{Download, Setback};
use super::{Patience, Wants, Watcher, network, official_length};
use crate::chess::table_name::TableName;
use crate::error::{Error, Result};
use crate::system::cancel::Cancel;
use crate::system::part_file;
use crate::syzygy::{FileStatus, Status, TableFile};

/// The wait between attempts doubles from the first up to the longest.
const FIRST_BACK_OFF: Duration = Duration::from_millis(250);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(60);
/// Files that fail in a row before the mirror is given up.
const MOST_FAILURES_IN_A_ROW: u32 = 3;

/// Why a file was not fetched.
struct Failure {
    error: Error,
    outlook: Outlook,
}

/// What a failure says of the next file.
enum Outlook {
    /// The mirror lacks this file, and may have others.
    Unchanged,
    Worse,
    /// No other file will fare better.
    Hopeless,
}

impl Failure {
    fn at(place: impl AsRef<Path>, cause: impl ToString, outlook: Outlook) -> Failure {
        let error = Error::io(place, cause.to_string());
        Failure { error, outlook }
    }
}

/// A server that has Syzygy files: laid out as Lichess's or sesse.net's, or with all in one folder.
///
/// Proxies and certificates are taken from the environment, as curl takes them.
#[derive(Debug)]
pub struct Mirror {
    /// With its closing slash.
    base: String,
    /// The arrangements that the mirror may have, likeliest first.
    arrangements: [Arrangement; 3],
    agent: Agent,
    patience: Patience,
    cancel: Cancel,
}

impl Mirror {
    /// The mirror at this URL. Nothing is sent yet.
    pub fn new(url: &str, patience: Patience) -> Result<Mirror> {
        let base = format!("{}/", url.trim_end_matches('/'));
        Ok(Mirror {
            arrangements: Arrangement::likely_at(url),
            agent: network::agent(&base, patience.timeout)?,
            base,
            patience,
            cancel: Cancel::new(),
        })
    }

    /// Lets `cancel` stop a download. What has come stays, and the next run goes on from there.
    pub fn with_cancel(mut self, cancel: Cancel) -> Mirror {
        self.cancel = cancel;
        self
    }

    /// Where a file would be asked for first.
    pub fn url(&self, name: TableName) -> String {
        format!("{}{}{name}", self.base, self.arrangements[0].folder(name))
    }

    /// The files that are present, and the URL of each that [`fetch`](Mirror::fetch) would download.
    pub fn dry_run(&self, wants: &Wants) -> Vec<FileStatus> {
        let mut files = wants.present.clone();
        for &name in &wants.wanted {
            files.push(FileStatus::new(name, self.url(name), Status::Wanted));
        }
        files
    }

    /// Downloads the wanted files into `folder`. One that cannot be had is [`Status::Failed`], and the others go on.
    pub fn fetch(&mut self, wants: &Wants, folder: &Path, watcher: &mut dyn Watcher) -> Result<Vec<FileStatus>> {
        fs::create_dir_all(folder).map_err(|error| Error::io(folder, error))?;
        let mut files = wants.present.clone();
        let mut bytes_before = 0;
        let mut failures_in_a_row = 0;
        for &name in &wants.wanted {
            self.cancel.check()?;
            let failed = FileStatus::new(name, "", Status::Failed);
            if failures_in_a_row >= MOST_FAILURES_IN_A_ROW {
                files.push(failed.because("not tried: the mirror keeps failing"));
                continue;
            }

            watcher.begins(name, bytes_before);
            bytes_before += official_length(name);
            let target = folder.join(name.to_string());
            match self.fetch_file(name, &target, watcher) {
                Ok(()) => {
                    failures_in_a_row = 0;
                    files.push(FileStatus::new(name, target.display().to_string(), Status::Fetched));
                }
                Err(Failure { error, outlook }) => {
                    self.cancel.check()?;
                    match outlook {
                        Outlook::Unchanged => {}
                        Outlook::Worse => failures_in_a_row += 1,
                        Outlook::Hopeless => failures_in_a_row = MOST_FAILURES_IN_A_ROW,
                    }
                    watcher.gives_up(&error);
                    files.push(failed.because(error));
                }
            }
        }
        Ok(files)
    }

    /// Brings one file, going on from an earlier attempt and waiting for any other run that is at it.
    fn fetch_file(&mut self, name: TableName, target: &Path, watcher: &mut dyn Watcher) -> Result<(), Failure> {
        let partial = target.with_added_extension("part");
        let on_disk = |error| Failure::at(&partial, error, Outlook::Worse);
        let file = part_file::claim(&partial).map_err(on_disk)?;

        let is_done_by_another_run = TableFile::on_disk(name, target.into()).verify().is_ok();
        if is_done_by_another_run {
            return fs::remove_file(&partial).map_err(on_disk);
        }

        let mut download = Download {
            name,
            file,
            path: &partial,
            agent: &self.agent.clone(),
            timeout: self.patience.timeout,
            watcher,
            cancel: &self.cancel.clone(),
        };
        if let Err(failure) = self.persevere(&mut download) {
            if download.file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
                fs::remove_file(&partial).map_err(on_disk)?;
            }
            return Err(failure);
        }
        download.file.sync_all().map_err(on_disk)?;
        fs::rename(&partial, target).map_err(on_disk)
    }

    /// Makes attempts until the file is whole, or there is no point in another.
    fn persevere(&mut self, download: &mut Download) -> Result<(), Failure> {
        let name = download.name;
        let first_url = self.url(name);
        let mut arrangements_tried = 0;
        let mut furthest = 0;
        let mut fruitless_attempts = 0;
        loop {
            let url = self.url(name);
            let Err(setback) = download.attempt(&url) else {
                return Ok(());
            };
            let length = download.length();
            if length > furthest {
                furthest = length;
                fruitless_attempts = 0;
            } else {
                fruitless_attempts += 1;
            }

            match setback {
                Setback::NotFound { status } => {
                    self.arrangements.rotate_left(1);
                    arrangements_tried += 1;
                    fruitless_attempts = 0;
                    if arrangements_tried == self.arrangements.len() {
                        return Err(absent(&first_url, status));
                    }
                }
                Setback::Passing { cause, wait } if fruitless_attempts <= self.patience.retries => {
                    let wait = wait.max(back_off(fruitless_attempts));
                    download.watcher.retries(name, &cause, wait);
                    self.sleep(wait)
                        .map_err(|cancelled| Failure::at(url, cancelled, Outlook::Hopeless))?;
                }
                Setback::Passing { cause, .. } | Setback::Lasting(cause) => {
                    return Err(Failure::at(url, cause, Outlook::Worse));
                }
                Setback::Hopeless(cause) => return Err(Failure::at(url, cause, Outlook::Hopeless)),
            }
        }
    }

    /// Waits, unless the work is cancelled.
    fn sleep(&self, wait: Duration) -> Result<()> {
        const NAP: Duration = Duration::from_millis(50);
        let start = Instant::now();
        while let Some(left) = wait.checked_sub(start.elapsed()) {
            self.cancel.check()?;
            thread::sleep(left.min(NAP));
        }
        Ok(())
    }
}

fn back_off(fruitless_attempts: u32) -> Duration {
    let doubled = FIRST_BACK_OFF * 2u32.pow(fruitless_attempts.min(10));
    doubled.min(LONGEST_BACK_OFF)
}

fn absent(url: &str, status: u16) -> Failure {
    let or_refuses = if status == 403 { ", or refuses it" } else { "" };
    let cause = format!("the mirror does not have this file{or_refuses} (HTTP {status})");
    Failure::at(url, cause, Outlook::Unchanged)
}
