//! The store's folder: finding, publishing and removing solutions, beside other processes that do the same.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, fs, io};

use etcetera::BaseStrategy;

use super::header::{Header, Sought, Unreadable};
use super::solution::{Bytes, Solution};
use super::terms::Terms;
use super::writer::{OWN_PARTS, Spool, Writer};
use crate::chess::material::Material;
use crate::engine::atlas::Layout;
use crate::engine::plan::Progress;
use crate::error::{Error, Result};
use crate::system::part_file;

const SOLUTION: &str = "hms";
const NEEDS: &str = "needs";
const PART: &str = "part";

#[derive(Default)]
struct Shared {
    folder: Option<PathBuf>,
    open: Mutex<Vec<Arc<Solution>>>,
    /// Files that have been reported, and are not read again.
    refused: Mutex<BTreeSet<PathBuf>>,
    resident: Arc<AtomicUsize>,
    failed_to_keep: AtomicBool,
    solving: Mutex<()>,
}

/// Where solved endgames are kept. Clones share what is open, and so may several processes.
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
pub struct Store(Arc<Shared>);

/// What came of asking to solve an endgame.
pub(crate) enum Permit {
    /// Another process is at it.
    Busy,
    Granted(Box<Writer>),
}

pub enum Condition {
    Sound(Arc<Solution>),
    Damaged,
    Newer,
    Unreadable,
    /// Being written, or left by a run that was killed.
    Unfinished,
}

pub struct Listed {
    pub material: Material,
    pub path: PathBuf,
    pub bytes: u64,
    pub condition: Condition,
}

fn held<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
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
        let base = etcetera::choose_base_strategy();
        base.map_or_else(
            |_| Store::temporary(),
            |base| Store::at(base.cache_dir().join("halfmove").join("store")),
        )
    }

    /// A store that keeps nothing once its last clone is dropped.
    pub fn temporary() -> Store {
        Store(Arc::default())
    }

    /// The folder, unless the store is temporary.
    pub fn folder(&self) -> Option<&Path> {
        self.0.folder.as_deref()
    }

    /// The files that are named as ours are, for endgames whose name begins so.
    fn files(&self, start: &str) -> io::Result<Vec<(Material, PathBuf)>> {
        let listing = match self.folder().map(fs::read_dir) {
            Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            listing => listing.into_iter().flatten().flatten().flatten(),
        };
        let ours = |entry: fs::DirEntry| {
            let name = entry
                .file_name()
                .into_string()
                .ok()
                .filter(|name| name.starts_with(start))?;
            let (stem, rest) = name.split_once('.')?;
            let material = stem
                .parse::<Material>()
                .ok()
                .filter(|material| material.to_string() == stem)?;
            let label = rest
                .strip_suffix(SOLUTION)
                .map(|label| label.trim_end_matches(['+', '.']));
            (rest == PART || label.is_some_and(|label| label == NEEDS || Terms::is_label(label)))
                .then(|| (material, entry.path()))
        };
        let mut files: Vec<_> = listing.filter_map(ours).collect();
        files.sort();
        Ok(files)
    }

    /// The endgames that have a file, under whatever limits.
    pub(crate) fn endgames(&self) -> BTreeSet<Material> {
        self.files("")
            .into_iter()
            .flatten()
            .map(|(material, _)| material)
            .chain(self.open_endgames())
            .collect()
    }

    fn open_endgames(&self) -> Vec<Material> {
        held(&self.0.open)
            .iter()
            .map(|solution| solution.header.material)
            .collect()
    }

    fn open(&self, material: Material, path: &Path) -> io::Result<Result<Solution, Unreadable>> {
        let solution = Solution::new(
            Bytes::of(&fs::File::open(path)?)?,
            Some(path.into()),
            Arc::clone(&self.0.resident),
        );
        Ok(solution.and_then(|solution| match solution.header.material {
            inside if inside == material => Ok(solution),
            inside => Err(Unreadable::Damaged(format!("it holds {inside}"))),
        }))
    }

    /// A file of an endgame, under its Syzygy name. Only its header has been checked.
    pub(crate) fn find(&self, material: Material, sought: Sought, progress: &dyn Progress) -> Option<Arc<Solution>> {
        let serves =
            |solution: &Solution| solution.header.material == material && solution.header.contents.serve(sought);
        if let Some(open) = held(&self.0.open).iter().find(|solution| serves(solution)) {
            return Some(Arc::clone(open));
        }
        for (_, path) in self.files(&format!("{material}.")).unwrap_or_default() {
            if !is_finished(&path) || held(&self.0.refused).contains(&path) {
                continue;
            }
            match self.open(material, &path) {
                Ok(Ok(solution)) if serves(&solution) => return Some(self.keep_open(solution)),
                Ok(Ok(_)) => {}
                Ok(Err(Unreadable::Damaged(why))) => self.throw_out(&path, &why, progress),
                Ok(Err(Unreadable::Newer(version))) => {
                    self.refuse(
                        &path,
                        format_args!("is of a newer format ({version}), and is left alone"),
                        progress,
                    );
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => self.refuse(&path, format_args!("cannot be read: {error}"), progress),
            }
        }
        None
    }

    /// The same, checked throughout.
    pub(crate) fn find_sound(
        &self,
        material: Material,
        sought: Sought,
        progress: &dyn Progress,
    ) -> Option<Arc<Solution>> {
        loop {
            match self.find(material, sought, progress)? {
                solution if solution.is_sound() => return Some(solution),
                solution => self.discard(&solution, progress),
            }
        }
    }

    fn keep_open(&self, solution: Solution) -> Arc<Solution> {
        let solution = Arc::new(solution);
        held(&self.0.open).push(Arc::clone(&solution));
        solution
    }

    fn refuse(&self, path: &Path, why: fmt::Arguments, progress: &dyn Progress) {
        if held(&self.0.refused).insert(path.into()) {
            progress.warn(&format!("{} {why}", path.display()));
        }
    }

    fn throw_out(&self, path: &Path, why: &str, progress: &dyn Progress) {
        self.refuse(
            path,
            format_args!("is damaged ({why}), and will be solved again"),
            progress,
        );
        // A store that cannot be written keeps the file, and it is refused on every run.
        let _ = fs::remove_file(path);
    }

    /// Forgets a solution that has turned out to be damaged.
    pub(crate) fn discard(&self, solution: &Arc<Solution>, progress: &dyn Progress) {
        held(&self.0.open).retain(|open| !Arc::ptr_eq(open, solution));
        // A sound file may have taken its name since.
        let is_damaged = |path: &&PathBuf| {
            self.open(solution.header.material, path)
                .is_ok_and(|now| now.is_ok_and(|now| !now.is_sound()))
        };
        solution
            .path
            .as_ref()
            .filter(is_damaged)
            .inspect(|path| self.throw_out(path, "a part of it fails its checksum", progress));
    }

    /// Gives back the memory that probing has taken, once that is more than `most` bytes.
    #[inline]
    pub(crate) fn trim(&self, most: usize) {
        if self.0.resident.load(Relaxed) > most && self.0.resident.swap(0, Relaxed) > most {
            held(&self.0.open).iter().for_each(|solution| solution.let_go());
        }
    }

    fn cannot_keep(&self, error: &io::Error, progress: &dyn Progress) {
        if let Some(folder) = self.folder().filter(|_| !self.0.failed_to_keep.swap(true, Relaxed)) {
            progress.warn(&format!(
                "cannot write to the store {} ({error}), so what is solved now is not kept",
                folder.display()
            ));
        }
    }

    /// Waits until no other thread solves for this store, so that two never take the memory for the same endgame.
    pub(crate) fn turn_to_solve(&self) -> MutexGuard<'_, ()> {
        self.0.solving.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Asks to be the one who solves an endgame.
    pub(crate) fn claim(&self, material: Material, progress: &dyn Progress) -> Permit {
        let in_folder = |folder: &Path| {
            fs::create_dir_all(folder)?;
            let part = folder.join(format!("{material}.{PART}"));
            // That work may lie further down the stack of the very thread that would wait for it.
            if held(&OWN_PARTS).contains(&part) {
                return Ok(Some(Spool::new(tempfile::tempfile_in(folder).ok(), None)));
            }
            part_file::claim(&part, false)?
                .map(|file| file.set_len(0).map(|()| Spool::new(Some(file), Some(part))))
                .transpose()
        };
        let spool = match self.folder().map(in_folder) {
            Some(Ok(None)) => return Permit::Busy,
            Some(Ok(Some(spool))) => spool,
            failed => {
                failed
                    .and_then(Result::err)
                    .inspect(|error| self.cannot_keep(error, progress));
                Spool::new(tempfile::tempfile().ok(), None)
            }
        };
        Permit::Granted(Box::new(Writer::new(Arc::new(Layout::new(material)), spool)))
    }

    /// Finishes a solution, and gives it its name.
    pub(crate) fn publish(&self, writer: Writer, header: &Header, progress: &dyn Progress) -> Arc<Solution> {
        let (mut bytes, mut spool) = writer.finish(header);
        let material = header.material;
        let rename = |part: &PathBuf| {
            let name = |copy: usize| {
                part.with_file_name(format!(
                    "{material}.{}{}.{SOLUTION}",
                    header.contents.terms().map_or(NEEDS.into(), Terms::label),
                    "+".repeat(copy)
                ))
            };
            let is_free = |path: &PathBuf| !matches!(self.open(material, path), Ok(Err(Unreadable::Newer(_))));
            let path = (0..).map(name).find(is_free).expect("some name is free");
            fs::rename(part, &path).map(|()| path)
        };
        let path = spool.part.as_ref().map(rename).transpose().unwrap_or_else(|error| {
            // The next run to claim this endgame writes over the file.
            bytes = Bytes::Held(bytes.all().to_vec());
            spool.failure = Some(error);
            None
        });
        if let Some(path) = &path {
            spool.part = None;
            held(&self.0.refused).remove(path);
        }
        spool
            .failure
            .as_ref()
            .inspect(|error| self.cannot_keep(error, progress));
        self.keep_open(
            Solution::new(bytes, path, Arc::clone(&self.0.resident)).expect("what was just written is sound"),
        )
    }

    /// Every file of ours in the folder, checked throughout.
    pub fn list(&self) -> Result<Vec<Listed>> {
        let files = self
            .files("")
            .map_err(|error| Error::io(self.folder().unwrap_or(Path::new("")), error))?;
        let listed = |(material, path): (Material, PathBuf)| {
            let bytes = fs::metadata(&path).ok()?.len();
            let condition = match is_finished(&path).then(|| self.open(material, &path)) {
                None => Condition::Unfinished,
                Some(Ok(Ok(solution))) if solution.is_sound() => Condition::Sound(Arc::new(solution)),
                Some(Ok(Err(Unreadable::Newer(_)))) => Condition::Newer,
                Some(Ok(_)) => Condition::Damaged,
                Some(Err(_)) => Condition::Unreadable,
            };
            Some(Listed {
                material,
                path,
                bytes,
                condition,
            })
        };
        Ok(files.into_iter().filter_map(listed).collect())
    }

    /// Removes what killed runs have left, where that can be done.
    pub fn sweep(&self) {
        for (material, path) in self
            .files("")
            .into_iter()
            .flatten()
            .filter(|(_, path)| !is_finished(path))
        {
            let _ = self.remove(&Listed {
                material,
                path,
                bytes: 0,
                condition: Condition::Unfinished,
            });
        }
    }

    /// Removes a file, unless it may be of a newer format or another process is writing it. Returns whether it did.
    pub fn remove(&self, file: &Listed) -> Result<bool> {
        let failed = |error| Error::io(&file.path, error);
        let _lock = match file.condition {
            Condition::Newer | Condition::Unreadable => return Ok(false),
            Condition::Unfinished => match part_file::claim(&file.path, false).map_err(failed)? {
                None => return Ok(false),
                lock => lock,
            },
            Condition::Sound(_) | Condition::Damaged => None,
        };
        fs::remove_file(&file.path).map(|()| true).map_err(failed)
    }
}

fn is_finished(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == SOLUTION)
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Store").field(&self.folder()).finish()
    }
}
