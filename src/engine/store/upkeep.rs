//! Listing the store's files, and removing them.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::folder::{NotOpened, Store};
use super::header::Contents;
use super::names::{self, OwnFile, own_files};
use crate::chess::material::Material;
use crate::error::{Error, Result};
use crate::system::part_file;

pub(crate) enum Condition {
    Sound(Contents),
    Damaged,
    Newer,
    Unreadable,
    /// Being written, or left by a run that was killed.
    Unfinished,
}

/// A file of ours in the folder.
pub(crate) struct Listed {
    pub material: Material,
    pub path: PathBuf,
    pub bytes: u64,
    pub condition: Condition,
}

/// How much of a file is checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Checking {
    Header,
    Throughout,
}

/// What came of removing a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Removal {
    Removed,
    /// Some process is reading or writing it.
    InUse,
}

/// The right to remove files. Two cleans take turns, so that neither takes the other's look at a file for its use.
pub(crate) struct Cleaning {
    path: PathBuf,
    _lock: File,
}

impl Drop for Cleaning {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl Store {
    /// Every file of ours in the folder.
    pub(crate) fn list(&self, checking: Checking) -> Result<Vec<Listed>> {
        let Some(folder) = self.folder() else {
            return Ok(Vec::new());
        };
        let files = own_files(folder, None).map_err(|error| Error::io(folder, error))?;
        Ok(files
            .into_iter()
            .filter_map(|file| self.examine(file, checking))
            .collect())
    }

    /// `None` if another process has removed or renamed it meanwhile.
    fn examine(&self, file: OwnFile, checking: Checking) -> Option<Listed> {
        let bytes = fs::metadata(&file.path).ok()?.len();
        let condition = if file.is_finished() {
            match self.open(file.material, &file.path) {
                Ok(solution) if checking == Checking::Header || solution.is_sound() => {
                    Condition::Sound(solution.header.contents.clone())
                }
                Ok(_) | Err(NotOpened::Damaged(_)) => Condition::Damaged,
                Err(NotOpened::Newer(_)) => Condition::Newer,
                Err(NotOpened::Unreadable(_)) => Condition::Unreadable,
                Err(NotOpened::Gone) => return None,
            }
        } else {
            Condition::Unfinished
        };
        Some(Listed {
            material: file.material,
            path: file.path,
            bytes,
            condition,
        })
    }

    /// Waits for the turn to remove files. `None` if there is no folder, and so nothing to remove.
    pub(crate) fn turn_to_clean(&self) -> Result<Option<Cleaning>> {
        let Some(folder) = self.folder().filter(|folder| folder.exists()) else {
            return Ok(None);
        };
        let path = folder.join(names::cleaning_lock());
        let lock = part_file::claim(&path).map_err(|error| Error::io(folder, error))?;
        self.close_unused();
        Ok(Some(Cleaning { path, _lock: lock }))
    }

    /// Removes what killed runs have left, where that can be done.
    pub(crate) fn sweep(&self) {
        for file in self.files(None).iter().filter(|file| !file.is_finished()) {
            let _ = remove_unfinished(&file.path);
        }
    }
}

impl Listed {
    /// Removes the file, unless some process has it.
    pub fn remove(&self, _turn: &Cleaning) -> Result<Removal> {
        let removal = match self.condition {
            Condition::Unfinished => remove_unfinished(&self.path),
            _ => remove_finished(&self.path),
        };
        match removal {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Removal::Removed),
            removal => removal.map_err(|error| Error::io(&self.path, error)),
        }
    }
}

fn remove_unfinished(path: &Path) -> io::Result<Removal> {
    let Some(_lock) = part_file::try_claim(path)? else {
        return Ok(Removal::InUse);
    };
    fs::remove_file(path)?;
    Ok(Removal::Removed)
}

fn remove_finished(path: &Path) -> io::Result<Removal> {
    let (file, is_writable) = match File::options().read(true).write(true).open(path) {
        Ok(file) => (file, true),
        Err(_) => (File::open(path)?, false),
    };
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(Removal::InUse),
        // NFS grants this lock only on a file that is open for writing, so nothing is known of its readers.
        Err(TryLockError::Error(_)) if !is_writable => return Ok(Removal::InUse),
        // On a file system without locks no reader has one either.
        Err(TryLockError::Error(_)) | Ok(()) => {}
    }
    fs::remove_file(path)?;
    Ok(Removal::Removed)
}
