//! Downloads tables. A file takes its name only once it is whole and checked.
//!
//! ```no_run
//! use halfmove::Tables;
//! use halfmove::syzygy::fetch::{LICHESS, Mirror, Patience, Wants};
//!
//! let wants = Wants::new(["KRPvKR".parse()?], &Tables::embedded());
//! let mut mirror = Mirror::new(LICHESS, Patience::default())?;
//! for file in mirror.fetch(&wants, "syzygy".as_ref(), &mut ())? {
//!     println!("{}: {}", file.name, file.status);
//! }
//! # Ok::<(), halfmove::Error>(())
//! ```

mod arrangement;
mod download;
mod mirror;
mod network;
mod no_proxy;

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::official::Stamp;
use super::{FileStatus, Status, Tables};
use crate::chess::material::Material;
use crate::chess::table_name::TableName;
use crate::error::Error;

pub use mirror::Mirror;

/// The mirror that is used unless another is named.
pub const LICHESS: &str = "https://tablebase.lichess.ovh/tables/standard/";

/// The files that some endgames need, parted into those that are there and those to download.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wants {
    /// Those that are there, and sound.
    pub present: Vec<FileStatus>,
    /// The others.
    pub wanted: Vec<TableName>,
}

impl Wants {
    /// Both files of these endgames and of all that they can lead to, set against the tables that one has.
    pub fn new(endgames: impl IntoIterator<Item = Material>, have: &Tables) -> Wants {
        let mut reachable = BTreeSet::new();
        for endgame in endgames {
            reachable.extend(endgame.reachable().into_iter().map(Material::normalized));
        }
        reachable.retain(|endgame| endgame.men() > 2);

        let mut wants = Wants::default();
        for name in reachable.into_iter().flat_map(TableName::both) {
            match have.file(name) {
                Ok(file) if file.open().is_ok() => {
                    wants.present.push(FileStatus::new(name, file.place(), Status::Present))
                }
                _ => wants.wanted.push(name),
            }
        }
        wants
    }

    /// How much there is to download, if the mirror has the official files.
    pub fn bytes(&self) -> u64 {
        self.wanted.iter().map(|&name| official_length(name)).sum()
    }
}

fn official_length(name: TableName) -> u64 {
    Stamp::official(name).map_or(0, |stamp| stamp.length)
}

/// How long to bear with a mirror.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patience {
    /// How long the server may stay silent.
    pub timeout: Duration,
    /// How often to try a file again without getting further.
    pub retries: u32,
}

impl Default for Patience {
    fn default() -> Patience {
        Patience {
            timeout: Duration::from_secs(30),
            retries: 5,
        }
    }
}

/// Hears how a download goes. `()` hears nothing.
pub trait Watcher {
    /// The turn of this file has come, after files of so many bytes in all.
    fn begins(&mut self, _name: TableName, _bytes_before: u64) {}

    /// So many bytes of the current file are on disk.
    fn has(&mut self, _bytes: u64) {}

    /// An attempt has failed, and another follows after `wait`.
    fn retries(&mut self, _name: TableName, _cause: &str, _wait: Duration) {}

    /// The current file is given up.
    fn gives_up(&mut self, _error: &Error) {}
}

impl Watcher for () {}
