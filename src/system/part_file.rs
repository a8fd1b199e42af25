//! A file that is being made under a fixed name, by one process at a time.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use same_file::Handle;

/// Opens and locks the file, creating it if need be. `None` if another process has it and the caller does not `wait`.
/// The lock ends with the process, so one that is killed blocks nobody.
pub(crate) fn claim(path: &Path, wait: bool) -> io::Result<Option<File>> {
    loop {
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        match if wait {
            file.lock().map_err(TryLockError::Error)
        } else {
            file.try_lock()
        } {
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error),
            Ok(()) => {}
        }
        // The process that held the lock may have renamed or removed this very file.
        let held = Handle::from_file(file.try_clone()?)?;
        if Handle::from_path(path).is_ok_and(|named| named == held) {
            return Ok(Some(file));
        }
    }
}
