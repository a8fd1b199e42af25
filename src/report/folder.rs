//! The `--out` folder. Files are made nameless and named together at the end, so a run that fails changes nothing.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::{fs, io};

use halfmove::error::{Error, Result};
use polars::io::parquet::write::BatchedWriter;
use polars::prelude::{DataFrame, ParquetWriter};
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
        let made = path
            .ancestors()
            .take_while(|folder| !folder.exists())
            .map(Into::into)
            .collect();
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
        let own = manifest
            .0
            .iter()
            .filter(|file| file.command == self.intent.command)
            .map(|file| &file.name);
        let present = |name: &String| Some(self.path.join(name)).filter(|path| path.symlink_metadata().is_ok());
        let mut touched = names.iter().chain(own).filter_map(present);
        if let Some(input) = touched.find(|path| path.is_file() && self.intent.reads(path)) {
            return Err(Error::io(
                input,
                "this is an input, and --out would replace it; choose another folder",
            ));
        }
        for path in names.iter().filter_map(present) {
            if path.is_dir() {
                return Err(Error::io(
                    path,
                    "this folder has the name of a result; choose another with --out",
                ));
            }
            let mut writers = manifest
                .0
                .iter()
                .filter(|file| path.ends_with(&file.name))
                .map(|file| &file.command);
            let why = match writers.next_back() {
                _ if self.intent.force => continue,
                _ if !(path.is_file() && manifest.vouches_for(&path)) => {
                    "halfmove did not write this file, or it was changed since".into()
                }
                Some(other) if other != self.intent.command => format!("this is a result of `halfmove {other}`"),
                _ => continue,
            };
            return Err(Error::io(
                path,
                format_args!("{why}, and --out would replace it; choose another folder, or add --force"),
            ));
        }
        Ok(())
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
        if !self.parquet.contains_key(name) {
            let file = self
                .file(name)
                .and_then(|file| file.try_clone())
                .map_err(|error| Error::io(&path, error))?;
            self.parquet.insert(
                name.into(),
                ParquetWriter::new(file)
                    .batched(frame.schema())
                    .map_err(|error| Error::io(&path, error))?,
            );
        }
        self.parquet
            .get_mut(name)
            .expect("it was just added")
            .write_batch(frame)
            .map_err(|error| Error::io(&path, error))
    }

    /// Copies `contents` to a temporary name in the folder.
    fn stage(&self, name: &str, contents: &mut impl io::Read) -> Result<(TempPath, Stamp)> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let staged = builder.tempfile_in(&self.path).and_then(|mut staged| {
            let stamp = Stamp::copy(contents, staged.as_file_mut())?;
            Ok((staged.into_temp_path(), stamp))
        });
        staged.map_err(|error| Error::io(self.path.join(name), error))
    }

    /// Puts this run's files in the place of all that the same command wrote here before.
    pub fn commit(mut self) -> Result<()> {
        for (name, writer) in std::mem::take(&mut self.parquet) {
            writer
                .finish()
                .map_err(|error| Error::io(self.path.join(name), error))?;
        }
        let earlier = Manifest::of(&self.path);
        let names = self.files.keys().cloned().collect::<Vec<_>>();
        self.check(&earlier, &names)?;
        let mut staged = Vec::new();
        let mut written = Vec::new();
        for (name, mut file) in std::mem::take(&mut self.files) {
            file.rewind().map_err(|error| Error::io(self.path.join(&name), error))?;
            let (copy, stamp) = self.stage(&name, &mut file)?;
            staged.push((copy, name.clone()));
            written.push(Written {
                command: self.intent.command.into(),
                name,
                stamp,
            });
        }
        let untouched = earlier.0.iter().filter(|file| !names.contains(&file.name)).cloned();
        let (stale, others): (Vec<_>, Vec<_>) = untouched.partition(|file| file.command == self.intent.command);
        let record = |files: &[Written]| {
            let text = Manifest([files, &written].concat()).text();
            Ok((
                self.stage(manifest::NAME, &mut text.as_bytes())?.0,
                manifest::NAME.to_owned(),
            ))
        };
        let persist = |(copy, name): (TempPath, String)| {
            copy.persist(self.path.join(&name))
                .map_err(|error| Error::io(self.path.join(name), error.error))
        };
        // Until the last step the record vouches for both sets, so an interruption disowns no file.
        let both = record(&earlier.0)?;
        let last = record(&others)?;
        [both].into_iter().chain(staged).try_for_each(persist)?;
        for path in stale
            .iter()
            .map(|file| self.path.join(&file.name))
            .filter(|path| earlier.vouches_for(path))
        {
            fs::remove_file(&path).map_err(|error| Error::io(&path, error))?;
        }
        persist(last)
    }
}

impl Drop for Folder {
    /// A run without results leaves no folder behind. One that holds anything cannot be removed.
    fn drop(&mut self) {
        self.made.iter().for_each(|folder| _ = fs::remove_dir(folder));
    }
}
