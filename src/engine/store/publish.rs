//! Adding a solution to the store, beside other processes that do the same.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::{env, fs, io, thread};

use super::folder::{NotOpened, Store, locked};
use super::header::{Header, Sought};
use super::names;
use super::solution::Solution;
use super::spool::{Part, Spool};
use super::writer::Writer;
use crate::chess::material::Material;
use crate::engine::atlas::Layout;
use crate::error::{Error, Result};

/// What came of asking to solve an endgame.
pub(crate) enum Permit {
    /// Another process is at it.
    Busy,
    Granted(Box<Writer>),
}

impl Store {
    /// The folder on whose disk new solutions are written.
    pub(crate) fn disk(&self) -> PathBuf {
        self.folder_to_work_in().map_or_else(env::temp_dir, Into::into)
    }

    /// The bytes that are free there, if the system tells.
    pub(crate) fn free_disk(&self) -> Option<u64> {
        let folder = std::path::absolute(self.disk()).ok()?;
        let existing = folder.ancestors().find(|folder| folder.exists())?;
        fs4::available_space(existing).ok()
    }

    /// Checks that a file can be made there, and that none has failed.
    pub(crate) fn check_writable(&self) -> Result<()> {
        let folder = self.disk();
        if self.has_no_disk() {
            return Err(Error::not_kept(folder, "an earlier write has failed"));
        }
        match fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)) {
            Ok(_) => Ok(()),
            Err(error) => Err(Error::not_kept(folder, error)),
        }
    }

    /// From now on new solutions stay in memory. Returns whether that is news.
    pub(crate) fn give_up_the_disk(&self) -> bool {
        !self.0.has_no_disk.swap(true, Relaxed)
    }

    pub(crate) fn has_no_disk(&self) -> bool {
        self.0.has_no_disk.load(Relaxed)
    }

    /// The bytes of the solutions that no file holds.
    pub(crate) fn held_in_memory(&self) -> u64 {
        self.0.held_in_memory.load(Relaxed)
    }

    /// Asks to be the one who writes a file of an endgame.
    pub(crate) fn claim(&self, material: Material, sought: Sought) -> Result<Permit> {
        let spool = self
            .spool(material, sought)
            .map_err(|error| Error::not_kept(self.disk(), error))?;
        let Some(spool) = spool else {
            return Ok(Permit::Busy);
        };
        let writer = Writer::new(Arc::new(Layout::new(material)), spool, self.disk())?;
        Ok(Permit::Granted(Box::new(writer)))
    }

    /// `None` if another process has the file.
    fn spool(&self, material: Material, sought: Sought) -> io::Result<Option<Spool>> {
        if self.has_no_disk() {
            return Ok(Some(Spool::Memory(Vec::new())));
        }
        fs::create_dir_all(self.disk())?;
        let path = self
            .folder()
            .map(|folder| folder.join(names::unfinished(material, sought)));
        // We never wait for a file of our own: that work may lie further down the stack of this very thread.
        match path.filter(|path| !Part::is_own(path)) {
            Some(path) => Ok(Part::claim(path)?.map(Spool::Part)),
            None => Ok(Some(Spool::Nameless(tempfile::tempfile_in(self.disk())?))),
        }
    }

    /// Finishes a solution. It can be read at once, and has its name in the folder after `flush`.
    pub(crate) fn publish(&self, writer: Writer, header: &Header) -> Result<()> {
        let (bytes, spool) = writer.finish(header)?;
        let path = match (spool, self.folder()) {
            (Spool::Part(part), Some(folder)) => Some(self.name(part, folder, header)),
            (Spool::Memory(_), _) => {
                self.0.held_in_memory.fetch_add(bytes.all().len() as u64, Relaxed);
                None
            }
            _ => None,
        };
        let solution = Solution::new(bytes, path, Arc::clone(&self.0.resident));
        self.keep_open(solution.expect("what was just written is sound"));
        Ok(())
    }

    /// Waiting for the disk takes a thread of its own, so that the next endgame can be solved meanwhile.
    fn name(&self, part: Part, folder: &Path, header: &Header) -> PathBuf {
        let material = header.material;
        let mut paths = (0..).map(|copy| folder.join(names::finished(material, &header.contents, copy)));
        let is_free = |path: &PathBuf| !matches!(self.open(material, path), Err(NotOpened::Newer(_)));
        let path = paths.find(is_free).expect("some name is free");
        locked(&self.0.refused).remove(&path);

        let target = path.clone();
        locked(&self.0.syncing).push(thread::spawn(move || part.finish_as(&target)));
        path
    }

    /// Waits until every solution that was published is on the disk under its name.
    pub(crate) fn flush(&self) -> Result<()> {
        // The lock is held throughout, so that a second caller does not return before these files have their names.
        let mut syncing = locked(&self.0.syncing);
        let mut outcome = Ok(());
        for thread in syncing.drain(..) {
            outcome = outcome.and(thread.join().expect("renaming does not panic"));
        }
        outcome.map_err(|error| Error::not_kept(self.disk(), error))
    }
}
