//! A file that is being made under a fixed name, by one process at a time.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::{fs, io};

use same_file::Handle;

/// Opens and locks the file, creating it if need be. `None` if another process has it.
/// The lock ends with the process, so one that is killed blocks nobody.
pub(crate) fn try_claim(path: &Path) -> io::Result<Option<File>> {
    let claimed = match open_and(path, File::try_lock) {
        Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::PermissionDenied && path.exists() => {
            take_over(path)
        }
        claimed => claimed,
    };
    match claimed {
        Ok(file) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// The same, waiting for another process that has it.
pub(crate) fn claim(path: &Path) -> io::Result<File> {
    Ok(open_and(path, |file| file.lock().map_err(TryLockError::Error))?)
}

/// Another user's file cannot be opened for writing. If he is no longer at it, it is replaced.
fn take_over(path: &Path) -> Result<File, TryLockError> {
    let theirs = File::open(path).map_err(TryLockError::Error)?;
    theirs.try_lock_shared()?;
    fs::remove_file(path).map_err(TryLockError::Error)?;
    open_and(path, File::try_lock)
}

fn open_and(path: &Path, lock: fn(&File) -> Result<(), TryLockError>) -> Result<File, TryLockError> {
    loop {
        let opened = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path);
        let file = opened.map_err(TryLockError::Error)?;
        lock(&file)?;
        // The process that held the lock may have renamed or removed this very file.
        let held = file
            .try_clone()
            .and_then(Handle::from_file)
            .map_err(TryLockError::Error)?;
        if Handle::from_path(path).is_ok_and(|named| named == held) {
            return Ok(file);
        }
    }
}
