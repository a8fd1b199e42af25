//! The record, kept in an `--out` folder, of the files that halfmove wrote there.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::{fs, io};

pub(super) const NAME: &str = ".halfmove";

/// A file's length and CRC-32C. A file that no longer has them is the user's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp(u64, u32);

impl Stamp {
    /// Copies `from` into `to`, and stamps what went through.
    pub fn copy(from: &mut impl Read, to: impl io::Write) -> io::Result<Stamp> {
        let mut summed = crc32c::Crc32cWriter::new(to);
        Ok(Stamp(io::copy(from, &mut summed)?, summed.crc32c()))
    }
}

#[derive(Clone)]
pub(super) struct Written {
    pub command: String,
    pub name: String,
    pub stamp: Stamp,
}

/// A line a file: command, length, checksum and name.
#[derive(Clone, Default)]
pub(super) struct Manifest(pub Vec<Written>);

impl Manifest {
    /// A record that is missing or damaged vouches for nothing.
    pub fn of(folder: &Path) -> Manifest {
        let entry = |line: &str| {
            let [command, length, sum, name] = line.split('\t').collect::<Vec<_>>()[..] else {
                return None;
            };
            let stamp = Stamp(length.parse().ok()?, u32::from_str_radix(sum, 16).ok()?);
            let is_bare = Path::new(name).file_name().is_some_and(|bare| bare == name);
            is_bare.then(|| Written {
                command: command.into(),
                name: name.into(),
                stamp,
            })
        };
        Manifest(
            fs::read_to_string(folder.join(NAME))
                .unwrap_or_default()
                .lines()
                .filter_map(entry)
                .collect(),
        )
    }

    /// Whether the file at `path`, in this record's folder, is still as halfmove wrote it.
    pub fn vouches_for(&self, path: &Path) -> bool {
        let mut stamps = self
            .0
            .iter()
            .filter(|file| path.ends_with(&file.name))
            .map(|file| file.stamp)
            .peekable();
        stamps.peek().is_some()
            && File::open(path)
                .and_then(|mut file| Stamp::copy(&mut file, io::sink()))
                .is_ok_and(|found| stamps.any(|stamp| stamp == found))
    }

    pub fn text(&self) -> String {
        let line = |Written {
                        command,
                        name,
                        stamp: Stamp(length, sum),
                    }: &Written| { format!("{command}\t{length}\t{sum:08x}\t{name}\n") };
        self.0.iter().map(line).collect()
    }
}

/// Whether this file is a result of an earlier run.
pub(crate) fn is_result(path: &Path) -> bool {
    path.parent()
        .is_some_and(|folder| Manifest::of(folder).vouches_for(path))
}
