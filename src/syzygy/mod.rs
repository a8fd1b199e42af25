//! Finding, embedding, checking and reading Syzygy files. Nothing here knows of clocks.

mod checked;
mod checksum;
#[cfg(feature = "fetch")]
pub mod fetch;
mod file;
pub(crate) mod format;
mod inventory;
mod official;
mod probe;
pub(crate) mod published;
mod search;
mod status;
mod verify;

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
pub use inventory::{FolderCount, Inventory};
pub use search::{data_folder, listed_folders, split};
pub use status::{FileStatus, Status};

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
        let mut files = Vec::new();
        for folder in search::default_folders() {
            // Most of these folders do not exist.
            files.extend(search::files_under(&folder).filter_map(Result::ok));
        }
        files.extend(search::embedded());
        Tables::of(files)
    }

    /// The tables built into the library: all of up to four men, and KRBvKR.
    pub fn embedded() -> Tables {
        Tables::of(search::embedded())
    }

    /// The tables at or under these paths, and no others. A path may be a list, as in Stockfish's SyzygyPath.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Tables> {
        let mut files = Vec::new();
        for folder in paths.into_iter().flat_map(|path| search::split(path.as_ref())) {
            for file in search::files_under(&folder) {
                files.push(file?);
            }
        }
        Ok(Tables::of(files))
    }

    /// Remembers in `folder` which large files have passed their checksum, so that later runs need not read them through.
    ///
    /// Without this, a file of more than 64 MB and up to six men is read through when it is first used in each run. A
    /// file that has changed or been replaced is checked again. If `folder` cannot be written, that only costs time.
    pub fn remembering_checks_in(self, folder: impl AsRef<Path>) -> Tables {
        let folder: Arc<Path> = folder.as_ref().into();
        Tables::of(self.found().map(|file| file.remembering_check_in(Arc::clone(&folder))))
    }

    fn of(files: impl IntoIterator<Item = TableFile>) -> Tables {
        Tables::sharing(files.into_iter().map(Arc::new).collect())
    }

    /// The same files, with those at these places of `found` put first.
    pub(crate) fn preferring(&self, places: &[usize]) -> Tables {
        let preferred = places.iter().map(|&at| &self.found[at]);
        Tables::sharing(preferred.chain(self.found.iter()).cloned().collect())
    }

    /// The same files, with one more that comes before them.
    #[cfg(any(test, fuzzing))]
    pub(crate) fn with_first(&self, path: std::path::PathBuf) -> Tables {
        let first = search::files_under(&path).flatten().map(Arc::new);
        Tables::sharing(first.chain(self.found.iter().cloned()).collect())
    }

    fn sharing(found: Arc<[Arc<TableFile>]>) -> Tables {
        // Backwards, so that the first copy of a file is the one that stays.
        let index: Index = found.iter().rev().map(|file| (file.name, Arc::clone(file))).collect();
        Tables {
            found,
            library: Arc::new(probe::library(&index)),
            index: Arc::new(index),
        }
    }

    /// Every file, in order of precedence. Copies that another shadows are included.
    pub fn found(&self) -> impl Iterator<Item = &TableFile> {
        self.found.iter().map(Arc::as_ref)
    }

    /// The copy of a file that is in use.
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

    /// The files that the verdicts and distances of `material` need, and that were not found.
    pub fn missing(&self, material: Material) -> Vec<TableName> {
        Tables::needed(material)
            .into_iter()
            .filter(|name| !self.index.contains_key(name))
            .collect()
    }

    /// Checks every file that `material` needs, so that a bad one is named before the long work.
    pub(crate) fn open_all(&self, material: Material) -> Result<()> {
        let open = |name| -> Result<()> {
            self.file(name)?.open()?;
            Ok(())
        };
        // All are tried, so that the error does not depend on which thread comes first.
        let opened: Vec<_> = Tables::needed(material).into_par_iter().map(open).collect();
        opened.into_iter().collect()
    }

    /// Fails unless every file is there that the verdicts and distances of `material` need.
    pub(crate) fn require(&self, material: Material) -> Result<()> {
        none_missing(self.missing(material))
    }

    /// The same, for verdicts without distances.
    pub(crate) fn require_verdicts(&self, material: Material) -> Result<()> {
        let mut missing = self.missing(material);
        missing.retain(|name| name.metric == Metric::Wdl);
        none_missing(missing)
    }
}

fn none_missing(missing: Vec<TableName>) -> Result<()> {
    if missing.is_empty() {
        Ok(())
    } else {
        Err(Error::MissingTables(missing))
    }
}

impl fmt::Debug for Tables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.found().map(TableFile::place)).finish()
    }
}
