//! A temporary file for what does not fit in memory.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::error::{Error, Result};

/// It has no name, so the system removes it when it is dropped or the process dies.
pub(super) struct SpillFile {
    file: Mutex<File>,
    folder: PathBuf,
}

fn failure(folder: &Path, cause: &io::Error) -> Error {
    Error::io(folder, format_args!("cannot keep a temporary file there: {cause}"))
}

impl SpillFile {
    /// In `folder`; or in the system's temporary folder, if there is none or it is not for writing.
    pub fn create(folder: Option<&Path>) -> Result<SpillFile> {
        if let Some(folder) = folder {
            match tempfile::tempfile_in(folder) {
                Ok(file) => return Ok(SpillFile::of(file, folder)),
                // The system's folder may itself be memory, and is no way out of a full disk.
                Err(error) if matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => {
                    return Err(failure(folder, &error));
                }
                Err(_) => {}
            }
        }
        let folder = tempfile::env::temp_dir();
        let file = tempfile::tempfile_in(&folder).map_err(|error| failure(&folder, &error))?;
        Ok(SpillFile::of(file, &folder))
    }

    pub fn of(file: File, folder: &Path) -> SpillFile {
        SpillFile {
            file: Mutex::new(file),
            folder: folder.into(),
        }
    }

    pub fn error(&self, cause: io::Error) -> Error {
        failure(&self.folder, &cause)
    }

    /// Returns where the bytes begin.
    pub fn append(&self, bytes: &[u8]) -> Result<u64> {
        let mut file = self.file.lock().expect("no holder panics");
        let start = file.seek(SeekFrom::End(0)).map_err(|error| self.error(error))?;
        file.write_all(bytes).map_err(|error| self.error(error))?;
        Ok(start)
    }

    pub fn read(&self, start: u64, bytes: &mut [u8]) -> Result<()> {
        let mut file = self.file.lock().expect("no holder panics");
        file.seek(SeekFrom::Start(start)).map_err(|error| self.error(error))?;
        file.read_exact(bytes).map_err(|error| self.error(error))
    }
}
