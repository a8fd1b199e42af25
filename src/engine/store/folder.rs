//! The store, and how a solution is found in it.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::{fmt, fs, io};

use same_file::Handle;

use super::header::{Sought, Unreadable};
use super::names::{OwnFile, own_files};
use super::solution::{Bytes, Solution};
use crate::chess::material::Material;

/// Hears that something is amiss with the store.
pub(crate) type Warn<'a> = &'a dyn Fn(&str);

/// What the clones of a store share.
#[derive(Default)]
pub(super) struct Shared {
    folder: Option<PathBuf>,
    /// The store whose solutions a scratch store can see too.
    beneath: Option<Store>,
    open: Mutex<Vec<Arc<Solution>>>,
    /// Files that have been reported, and are not read again.
    pub refused: Mutex<BTreeSet<PathBuf>>,
    /// The bytes of mapped files that are thought to be in memory.
    pub resident: Arc<AtomicUsize>,
    /// Whether the disk has failed, so that new solutions stay in memory; and their bytes.
    pub has_no_disk: Arc<AtomicBool>,
    pub held_in_memory: AtomicU64,
    /// The threads that are putting finished files on the disk.
    pub syncing: Mutex<Vec<JoinHandle<io::Result<()>>>>,
    solving: Mutex<()>,
}

/// Where solved endgames are kept. Clones share what is open, and several processes may share the folder.
///
/// ```
/// use halfmove::{Judge, Source, Store, Tables, Verdict, parse_position};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let folder = folder.path();
/// let source = Source::new(Tables::embedded()).solving_the_rest().with_store(Store::at(folder));
/// let answer = Judge::new(source).judge(&parse_position("8/8/4k3/8/8/8/8/KNNN4 w")?)?;
/// assert_eq!(answer.judgement.verdict, Verdict::Win);
/// # Ok::<(), halfmove::Error>(())
/// ```
#[derive(Clone)]
pub struct Store(pub(super) Arc<Shared>);

/// Why a file of the folder gives no solution.
pub(super) enum NotOpened {
    /// Another process has removed it.
    Gone,
    Unreadable(io::Error),
    Newer(u32),
    Damaged(String),
}

impl From<io::Error> for NotOpened {
    fn from(error: io::Error) -> NotOpened {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::StaleNetworkFileHandle => NotOpened::Gone,
            _ => NotOpened::Unreadable(error),
        }
    }
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}

impl Store {
    /// The store in this folder, which is made when it is first written to.
    pub fn at(folder: impl Into<PathBuf>) -> Store {
        Store(Arc::new(Shared {
            folder: Some(folder.into()),
            ..Shared::default()
        }))
    }

    /// The store in the user's cache folder, or a temporary one if there is no home folder.
    pub fn of_user() -> Store {
        match etcetera::choose_base_strategy() {
            Ok(base) => Store::at(etcetera::BaseStrategy::cache_dir(&base).join("halfmove").join("store")),
            Err(_) => Store::temporary(),
        }
    }

    /// A store that keeps nothing once its last clone is dropped.
    pub fn temporary() -> Store {
        Store(Arc::default())
    }

    /// A temporary store that also has all that this one has. It is for solutions that are only a step in a search.
    pub(crate) fn scratch(&self) -> Store {
        Store(Arc::new(Shared {
            beneath: Some(self.clone()),
            resident: Arc::clone(&self.0.resident),
            has_no_disk: Arc::clone(&self.0.has_no_disk),
            held_in_memory: self.held_in_memory().into(),
            ..Shared::default()
        }))
    }

    /// The folder, unless the store is temporary.
    pub fn folder(&self) -> Option<&Path> {
        self.0.folder.as_deref()
    }

    /// The folder for nameless files, if it is not the system's. That one may be small, or be memory.
    pub(crate) fn folder_to_work_in(&self) -> Option<&Path> {
        self.folder().or_else(|| self.0.beneath.as_ref()?.folder_to_work_in())
    }

    /// A folder that cannot be listed has no solutions to offer.
    pub(super) fn files(&self, only: Option<Material>) -> Vec<OwnFile> {
        let listed = self.folder().and_then(|folder| own_files(folder, only).ok());
        listed.unwrap_or_default()
    }

    /// The endgames that have a solution, under whatever limits.
    pub(crate) fn endgames(&self) -> BTreeSet<Material> {
        let mut endgames: BTreeSet<_> = self.files(None).iter().map(|file| file.material).collect();
        endgames.extend(locked(&self.0.open).iter().map(|solution| solution.header.material));
        endgames.extend(self.0.beneath.iter().flat_map(Store::endgames));
        endgames
    }

    /// Maps a file and checks its header.
    ///
    /// The map holds a shared lock for as long as it lasts, and `remove` leaves a locked file alone. On NFS a file that
    /// one machine deletes is gone for all, and a process that has it mapped would crash.
    pub(super) fn open(&self, material: Material, path: &Path) -> Result<Solution, NotOpened> {
        let file = File::open(path)?;
        // A file system without locks can still be read.
        if file.lock_shared().is_ok() && Handle::from_file(file.try_clone()?)? != Handle::from_path(path)? {
            return Err(NotOpened::Gone);
        }
        match Solution::new(Bytes::of(&file)?, Some(path.into()), Arc::clone(&self.0.resident)) {
            Ok(solution) if solution.header.material == material => Ok(solution),
            Ok(solution) => Err(NotOpened::Damaged(format!("it holds {}", solution.header.material))),
            Err(Unreadable::Damaged(why)) => Err(NotOpened::Damaged(why)),
            Err(Unreadable::Newer(version)) => Err(NotOpened::Newer(version)),
        }
    }

    /// A file of an endgame, under its Syzygy name. Only its header has been checked.
    pub(crate) fn find(&self, material: Material, sought: Sought, warn: Warn) -> Option<Arc<Solution>> {
        let serves =
            |solution: &Solution| solution.header.material == material && solution.header.contents.serve(sought);
        if let Some(open) = locked(&self.0.open).iter().find(|solution| serves(solution)) {
            return Some(Arc::clone(open));
        }
        for file in self.files(Some(material)) {
            let path = &file.path;
            if !file.is_finished() || locked(&self.0.refused).contains(path) {
                continue;
            }
            match self.open(material, path) {
                Ok(solution) if serves(&solution) => return Some(self.keep_open(solution)),
                Ok(_) | Err(NotOpened::Gone) => {}
                Err(NotOpened::Damaged(why)) => self.throw_out(path, &why, warn),
                Err(NotOpened::Newer(version)) => {
                    self.refuse(
                        path,
                        &format!("is of a newer format ({version}), and is left alone"),
                        warn,
                    );
                }
                Err(NotOpened::Unreadable(error)) => self.refuse(path, &format!("cannot be read: {error}"), warn),
            }
        }
        self.0.beneath.as_ref()?.find(material, sought, warn)
    }

    /// The same, checked throughout.
    pub(crate) fn find_sound(&self, material: Material, sought: Sought, warn: Warn) -> Option<Arc<Solution>> {
        loop {
            let solution = self.find(material, sought, warn)?;
            if solution.is_sound() {
                return Some(solution);
            }
            self.discard(&solution, warn);
        }
    }

    pub(super) fn keep_open(&self, solution: Solution) -> Arc<Solution> {
        let solution = Arc::new(solution);
        locked(&self.0.open).push(Arc::clone(&solution));
        solution
    }

    /// Closes the solutions that nobody is reading, so that their files can be removed.
    pub(super) fn close_unused(&self) {
        locked(&self.0.open).retain(|solution| solution.path.is_none() || Arc::strong_count(solution) > 1);
    }

    fn refuse(&self, path: &Path, why: &str, warn: Warn) {
        let is_new = locked(&self.0.refused).insert(path.into());
        if is_new {
            warn(&format!("{} {why}", path.display()));
        }
    }

    fn throw_out(&self, path: &Path, why: &str, warn: Warn) {
        self.refuse(path, &format!("is damaged ({why}), and will be solved again"), warn);
        // A store that cannot be written keeps the file, and it is refused on every run.
        let _ = fs::remove_file(path);
    }

    /// Forgets a solution that has turned out to be damaged.
    pub(crate) fn discard(&self, solution: &Arc<Solution>, warn: Warn) {
        locked(&self.0.open).retain(|open| !Arc::ptr_eq(open, solution));
        if let Some(beneath) = &self.0.beneath {
            return beneath.discard(solution, warn);
        }
        // A sound file may have taken its name since.
        if let Some(path) = &solution.path
            && let Ok(now) = self.open(solution.header.material, path)
            && !now.is_sound()
        {
            self.throw_out(path, "a part of it fails its checksum", warn);
        }
    }

    /// Gives back the memory that probing has taken, once that is more than `most` bytes.
    #[inline]
    pub(crate) fn trim(&self, most: usize) {
        // Of the threads that see it pass, only the one that resets the count does the work.
        if self.0.resident.load(Relaxed) > most && self.0.resident.swap(0, Relaxed) > most {
            self.let_go();
        }
    }

    fn let_go(&self) {
        for solution in locked(&self.0.open).iter() {
            solution.let_go();
        }
        if let Some(beneath) = &self.0.beneath {
            beneath.let_go();
        }
    }

    /// Waits until no other thread solves for this store, so that two never take the memory for the same endgame.
    pub(crate) fn turn_to_solve(&self) -> MutexGuard<'_, ()> {
        match &self.0.beneath {
            Some(beneath) => beneath.turn_to_solve(),
            None => self.0.solving.lock().unwrap_or_else(PoisonError::into_inner),
        }
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Store").field(&self.folder()).finish()
    }
}
