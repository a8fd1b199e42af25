//! The record, kept in an `--out` folder, of the files that halfmove wrote there.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::{fs, io};

pub(super) const NAME: &str = ".halfmove";

/// A file's length and CRC-32C. A file that no longer has them is the user's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    length: u64,
    checksum: u32,
}

impl Stamp {
    /// Copies `from` into `to`, and stamps what went through.
    pub fn copy(from: &mut impl Read, to: impl io::Write) -> io::Result<Stamp> {
        let mut summed = crc32c::Crc32cWriter::new(to);
        let length = io::copy(from, &mut summed)?;
        Ok(Stamp {
            length,
            checksum: summed.crc32c(),
        })
    }
}

#[derive(Clone)]
pub(super) struct Written {
    pub command: String,
    pub name: String,
    pub stamp: Stamp,
}

impl Written {
    fn of_line(line: &str) -> Option<Written> {
        let [command, length, checksum, name] = line.split('\t').collect::<Vec<_>>()[..] else {
            return None;
        };
        let stamp = Stamp {
            length: length.parse().ok()?,
            checksum: u32::from_str_radix(checksum, 16).ok()?,
        };
        // A name that leads out of the folder must never be removed as ours.
        let is_bare = Path::new(name).file_name().is_some_and(|bare| bare == name);
        is_bare.then(|| Written {
            command: command.into(),
            name: name.into(),
            stamp,
        })
    }

    fn line(&self) -> String {
        let Stamp { length, checksum } = self.stamp;
        format!("{}\t{length}\t{checksum:08x}\t{}\n", self.command, self.name)
    }
}

/// A line a file: command, length, checksum and name.
#[derive(Clone, Default)]
pub(super) struct Manifest {
    pub files: Vec<Written>,
}

impl Manifest {
    /// A record that is missing or damaged vouches for nothing.
    pub fn of(folder: &Path) -> Manifest {
        let text = fs::read_to_string(folder.join(NAME)).unwrap_or_default();
        Manifest {
            files: text.lines().filter_map(Written::of_line).collect(),
        }
    }

    fn records_of(&self, path: &Path) -> impl Iterator<Item = &Written> {
        self.files.iter().filter(move |file| path.ends_with(&file.name))
    }

    /// The command that last wrote the file at `path`, in this record's folder.
    pub fn writer_of(&self, path: &Path) -> Option<&str> {
        self.files
            .iter()
            .rfind(|file| path.ends_with(&file.name))
            .map(|file| file.command.as_str())
    }

    /// Whether the file at `path` is still as halfmove wrote it.
    pub fn vouches_for(&self, path: &Path) -> bool {
        if self.writer_of(path).is_none() {
            return false;
        }
        let found = File::open(path).and_then(|mut file| Stamp::copy(&mut file, io::sink()));
        found.is_ok_and(|found| self.records_of(path).any(|file| file.stamp == found))
    }

    pub fn text(&self) -> String {
        self.files.iter().map(Written::line).collect()
    }
}

/// Whether this file is a result of an earlier run.
pub(crate) fn is_result(path: &Path) -> bool {
    path.parent()
        .is_some_and(|folder| Manifest::of(folder).vouches_for(path))
}
