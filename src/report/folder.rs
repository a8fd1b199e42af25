//! The `--out` folder. Files are made nameless and named together at the end, so a run that fails changes nothing.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::{fs, io};

use halfmove::error::{Error, Result};
use polars::io::parquet::write::BatchedWriter;
use polars::prelude::{DataFrame, ParquetWriter, PolarsResult};
use same_file::Handle;
use tempfile::TempPath;

use super::manifest;
use super::manifest::{Manifest, Stamp, Written};

/// What a command may write, and what it must leave alone.
pub(crate) struct Intent {
    pub command: &'static str,
    /// The names of its files. One `*` may stand for any text.
    pub names: Vec<String>,
    pub inputs: Vec<PathBuf>,
    /// Whether files that this command did not write may be replaced.
    pub force: bool,
}

impl Intent {
    fn covers(&self, name: &str) -> bool {
        self.names.iter().any(|pattern| match pattern.split_once('*') {
            Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => pattern.eq_ignore_ascii_case(name),
        })
    }

    fn reads(&self, path: &Path) -> bool {
        let Ok(target) = Handle::from_path(path) else {
            return false;
        };
        let open = |input: &PathBuf| {
            if input == Path::new("-") {
                Handle::stdin()
            } else {
                Handle::from_path(input)
            }
        };
        // Opening a pipe could block, and no pipe is replaced.
        let files = self
            .inputs
            .iter()
            .filter(|input| input.is_file() || *input == Path::new("-"));
        files.flat_map(open).any(|input| input == target)
    }
}

pub(super) struct Folder {
    path: PathBuf,
    intent: Intent,
    /// The folders that this run made, innermost first.
    made: Vec<PathBuf>,
    files: BTreeMap<String, File>,

    parquet: BTreeMap<String, BatchedWriter<File>>,
}

impl Folder {
    /// Fails now, before any long work, if the folder cannot be written or holds a file that is in the way.
    pub fn create(path: &Path, intent: Intent) -> Result<Folder> {
        let missing = path.ancestors().take_while(|folder| !folder.exists());
        let made = missing.map(Into::into).collect();
        let folder = Folder {
            path: path.into(),
            intent,
            made,
            files: BTreeMap::new(),

            parquet: BTreeMap::new(),
        };
        let listing = fs::create_dir_all(path)
            .and_then(|()| tempfile::tempfile_in(path)?.write_all(b"\n"))
            .and_then(|()| fs::read_dir(path))
            .map_err(|error| Error::io(path, format_args!("cannot write here: {error}")))?;
        let mut present: Vec<_> = listing
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        present.retain(|name| folder.intent.covers(name));
        present.sort();
        folder.check(&Manifest::of(path), &present)?;
        Ok(folder)
    }

    /// Refuses to replace the files of these names, or to remove this command's earlier ones, where that loses data.
    fn check(&self, manifest: &Manifest, names: &[String]) -> Result<()> {
        let own = manifest.files.iter().filter(|file| file.command == self.intent.command);
        for name in names.iter().chain(own.map(|file| &file.name)) {
            let path = self.path.join(name);
            if path.is_file() && self.intent.reads(&path) {
                return Err(Error::io(
                    path,
                    "this is an input, and --out would replace it; choose another folder",
                ));
            }
        }
        for name in names {
            self.check_replacing(manifest, &self.path.join(name))?;
        }
        Ok(())
    }

    fn check_replacing(&self, manifest: &Manifest, path: &Path) -> Result<()> {
        if path.is_dir() {
            return Err(Error::io(
                path,
                "this folder has the name of a result; choose another with --out",
            ));
        }
        if self.intent.force || path.symlink_metadata().is_err() {
            return Ok(());
        }
        let is_unchanged = path.is_file() && manifest.vouches_for(path);
        let why = match manifest.writer_of(path).filter(|_| is_unchanged) {
            Some(command) if command == self.intent.command => return Ok(()),
            Some(other) => format!("this is a result of `halfmove {other}`"),
            None => "halfmove did not write this file, or it was changed since".into(),
        };
        Err(Error::io(
            path,
            format_args!("{why}, and --out would replace it; choose another folder, or add --force"),
        ))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn file(&mut self, name: &str) -> io::Result<&mut File> {
        if !self.files.contains_key(name) {
            assert!(self.intent.covers(name), "{name} was not announced");
            self.files.insert(name.into(), tempfile::tempfile_in(&self.path)?);
        }
        Ok(self.files.get_mut(name).expect("it was just added"))
    }

    pub fn append(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.file(name)
            .and_then(|file| file.write_all(bytes))
            .map_err(|error| Error::io(self.path.join(name), error))
    }

    pub fn append_parquet(&mut self, name: &str, frame: &DataFrame) -> Result<()> {
        let path = self.path.join(name);
        let mut append = || -> PolarsResult<()> {
            if !self.parquet.contains_key(name) {
                let file = self.file(name)?.try_clone()?;
                self.parquet
                    .insert(name.into(), ParquetWriter::new(file).batched(frame.schema())?);
            }
            self.parquet
                .get_mut(name)
                .expect("it was just added")
                .write_batch(frame)
        };
        append().map_err(|error| Error::io(path, error))
    }

    /// Copies `contents` to a temporary name in the folder.
    fn stage(&self, name: &str, contents: &mut impl io::Read) -> Result<Staged> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let target = self.path.join(name);
        let failed = |error| Error::io(&target, error);
        let mut copy = builder.tempfile_in(&self.path).map_err(failed)?;
        let stamp = Stamp::copy(contents, copy.as_file_mut()).map_err(failed)?;
        Ok(Staged {
            copy: copy.into_temp_path(),
            target,
            stamp,
        })
    }

    fn stage_manifest(&self, files: Vec<Written>) -> Result<Staged> {
        self.stage(manifest::NAME, &mut Manifest { files }.text().as_bytes())
    }

    /// Puts this run's files in the place of all that the same command wrote here before.
    pub fn commit(mut self) -> Result<()> {
        for (name, writer) in std::mem::take(&mut self.parquet) {
            writer
                .finish()
                .map_err(|error| Error::io(self.path.join(name), error))?;
        }
        let earlier = Manifest::of(&self.path);
        let names: Vec<_> = self.files.keys().cloned().collect();
        self.check(&earlier, &names)?;

        let mut staged = Vec::new();
        let mut written = Vec::new();
        for (name, mut file) in std::mem::take(&mut self.files) {
            file.rewind().map_err(|error| Error::io(self.path.join(&name), error))?;
            let stamp = staged.push_mut(self.stage(&name, &mut file)?).stamp;
            written.push(Written {
                command: self.intent.command.into(),
                name,
                stamp,
            });
        }
        let untouched = earlier.files.iter().filter(|file| !names.contains(&file.name)).cloned();
        let (stale, others): (Vec<_>, Vec<_>) = untouched.partition(|file| file.command == self.intent.command);

        // Until the last step the record vouches for both sets, so an interruption disowns no file.
        let of_both_sets = self.stage_manifest([&earlier.files[..], &written].concat())?;
        let of_the_new_set = self.stage_manifest([others, written].concat())?;
        of_both_sets.persist()?;
        for file in staged {
            file.persist()?;
        }
        for file in stale {
            let path = self.path.join(file.name);
            if earlier.vouches_for(&path) {
                fs::remove_file(&path).map_err(|error| Error::io(&path, error))?;
            }
        }
        of_the_new_set.persist()
    }
}

/// A whole file under a temporary name.
struct Staged {
    copy: TempPath,
    target: PathBuf,
    stamp: Stamp,
}

impl Staged {
    fn persist(self) -> Result<()> {
        self.copy
            .persist(&self.target)
            .map_err(|error| Error::io(&self.target, error.error))
    }
}

impl Drop for Folder {
    /// A run without results leaves no folder behind. One that holds anything cannot be removed.
    fn drop(&mut self) {
        for folder in &self.made {
            let _ = fs::remove_dir(folder);
        }
    }
}
