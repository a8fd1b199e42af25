//! Finding, embedding, checking and reading Syzygy files. Nothing here knows of clocks.

mod checksum;
#[cfg(feature = "fetch")]
pub mod fetch;
mod file;
pub(crate) mod format;
#[cfg(feature = "fetch")]
mod network;
mod official;
mod probe;
pub(crate) mod published;
mod search;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shakmaty::Chess;
use shakmaty_syzygy::Tablebase;

use crate::chess::material::Material;
use crate::chess::table_name::{Metric, TableName};
use crate::error::{Error, Result};

#[cfg(any(test, fuzzing))]
pub(crate) use checksum::checksum;

pub use file::TableFile;

pub use official::official;

pub use search::data_folder;
pub use search::listed_folders;
pub use search::split;

type Index = FxHashMap<TableName, Arc<TableFile>>;

/// A set of Syzygy files. Each is checked when it is first used. Clones share the files.
#[derive(Clone)]
pub struct Tables {
    /// In order of precedence, copies included.
    found: Arc<[Arc<TableFile>]>,
    index: Arc<Index>,
    library: Arc<Tablebase<Chess>>,
}

impl Tables {
    /// The tables in `SYZYGY_PATH`, `RTBPATH`, `./tables`, the user's data folder and the binary, in that order.
    pub fn discover() -> Tables {
        let folders = search::default_folders();
        Tables::of(
            folders
                .iter()
                .flat_map(|folder| search::files_under(folder).flatten())
                .chain(search::embedded()),
        )
    }

    /// The tables built into the library: all of up to four men, and KRBvKR.
    pub fn embedded() -> Tables {
        Tables::of(search::embedded())
    }

    /// The tables at or under these paths, and no others. A path may be a list, as in Stockfish's SyzygyPath.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Tables> {
        let folders = paths.into_iter().flat_map(|path| search::split(path.as_ref()));
        Ok(Tables::of(
            folders
                .flat_map(|folder| search::files_under(&folder))
                .collect::<Result<Vec<_>>>()?,
        ))
    }

    fn of(files: impl IntoIterator<Item = TableFile>) -> Tables {
        Tables::sharing(files.into_iter().map(Arc::new).collect())
    }

    /// The same files, with those at these places of `found` put first.
    pub fn preferring(&self, places: impl Iterator<Item = usize>) -> Tables {
        Tables::sharing(
            places
                .map(|at| &self.found[at])
                .chain(self.found.iter())
                .cloned()
                .collect(),
        )
    }

    /// The same files, with one more that comes before them.
    #[cfg(any(test, fuzzing))]
    pub(crate) fn with_first(&self, path: std::path::PathBuf) -> Tables {
        let first = search::files_under(&path).flatten().map(Arc::new);
        Tables::sharing(first.chain(self.found.iter().cloned()).collect())
    }

    fn sharing(found: Arc<[Arc<TableFile>]>) -> Tables {
        let index: Index = found.iter().rev().map(|file| (file.name, Arc::clone(file))).collect();
        Tables {
            found,
            library: Arc::new(probe::library(&index)),
            index: Arc::new(index),
        }
    }

    pub fn found(&self) -> impl Iterator<Item = &TableFile> {
        self.found.iter().map(Arc::as_ref)
    }

    pub fn file(&self, name: TableName) -> Result<&TableFile> {
        self.index
            .get(&name)
            .map(Arc::as_ref)
            .ok_or_else(|| Error::MissingTables(vec![name]))
    }

    /// The endgames of which at least one file was found.
    pub fn endgames(&self) -> BTreeSet<Material> {
        self.index.keys().map(|name| name.material).collect()
    }

    /// The files without which some position of `material` has no distance.
    pub(crate) fn needed(material: Material) -> BTreeSet<TableName> {
        let verdicts = material
            .deciding()
            .into_iter()
            .map(|next| TableName::new(next, Metric::Wdl));
        verdicts
            .chain([TableName::new(material, Metric::Dtz)])
            .filter(|name| name.material.men() > 2)
            .collect()
    }

    pub fn missing(&self, material: Material) -> Vec<TableName> {
        Tables::needed(material)
            .into_iter()
            .filter(|name| !self.index.contains_key(name))
            .collect()
    }

    /// Checks every file that `material` needs, so that a bad one is named before the long work.
    pub(crate) fn open_all(&self, material: Material) -> Result<()> {
        let opened: Vec<_> = Tables::needed(material)
            .into_par_iter()
            .map(|name| self.file(name)?.open().map(drop))
            .collect();
        opened.into_iter().collect()
    }

    /// The same as `require`, for verdicts without distances.
    pub(crate) fn require_verdicts(&self, material: Material) -> Result<()> {
        let mut missing = self.missing(material);
        missing.retain(|name| name.metric == Metric::Wdl);
        if missing.is_empty() {
            Ok(())
        } else {
            Err(Error::MissingTables(missing))
        }
    }

    pub(crate) fn require(&self, material: Material) -> Result<()> {
        let missing = self.missing(material);
        if missing.is_empty() {
            Ok(())
        } else {
            Err(Error::MissingTables(missing))
        }
    }
}

impl fmt::Debug for Tables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.found().map(TableFile::place)).finish()
    }
}
