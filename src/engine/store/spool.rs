//! Where the bytes of a solution go while it is being written.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::folder::locked;
use super::solution::Bytes;
use crate::system::part_file;

/// The unfinished files that this process has locked.
static OWN_PARTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// An unfinished file of the store's folder, locked by this process. Dropping it removes it.
pub(super) struct Part {
    file: File,
    path: PathBuf,
    is_renamed: bool,
}

impl Part {
    pub fn is_own(path: &Path) -> bool {
        locked(&OWN_PARTS).iter().any(|own| own == path)
    }

    /// `None` if another process is writing it.
    pub fn claim(path: PathBuf) -> io::Result<Option<Part>> {
        let Some(file) = part_file::try_claim(&path)? else {
            return Ok(None);
        };
        locked(&OWN_PARTS).push(path.clone());
        let part = Part {
            file,
            path,
            is_renamed: false,
        };
        // A run that was killed may have left bytes in it.
        part.file.set_len(0)?;
        Ok(Some(part))
    }

    /// Gives the file its name, once all its bytes are on the disk. So a power cut leaves it whole, or unfinished.
    pub fn finish_as(mut self, path: &Path) -> io::Result<()> {
        self.file.sync_all()?;
        fs::rename(&self.path, path)?;
        self.is_renamed = true;
        Ok(())
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        if !self.is_renamed {
            let _ = fs::remove_file(&self.path);
        }
        // A map of the file would keep the writer's lock. It takes a reader's in its place.
        let _ = self.file.unlock();
        if self.is_renamed {
            let _ = self.file.try_lock_shared();
        }
        let mut own = locked(&OWN_PARTS);
        if let Some(at) = own.iter().position(|path| *path == self.path) {
            own.swap_remove(at);
        }
    }
}

pub(super) enum Spool {
    /// A file that the store will keep.
    Part(Part),
    /// One that is gone with the process.
    Nameless(File),
    Memory(Vec<u8>),
}

impl Spool {
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Spool::Part(Part { file, .. }) | Spool::Nameless(file) => file.write_all(bytes),
            Spool::Memory(held) => held.write_all(bytes),
        }
    }

    /// Writes `start` over the first bytes, and gives them all for reading.
    pub fn finish(&mut self, start: &[u8]) -> io::Result<Bytes> {
        match self {
            Spool::Part(Part { file, .. }) | Spool::Nameless(file) => {
                file.rewind()?;
                file.write_all(start)?;
                Bytes::of(file)
            }
            Spool::Memory(held) => {
                held[..start.len()].copy_from_slice(start);
                held.shrink_to_fit();
                Ok(Bytes::Held(std::mem::take(held)))
            }
        }
    }
}
