//! Single probes through shakmaty-syzygy, served from our checked bytes.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shakmaty::{Chess, Color, Position};
use shakmaty_syzygy::filesystem::{Filesystem, RandomAccessFile, ReadHint};
use shakmaty_syzygy::{MaybeRounded, SyzygyError, Tablebase, Wdl};

use super::format::Subtable;
use super::{Index, TableFile, Tables};
use crate::chess::material::Material;
use crate::chess::rules::Verdict;
use crate::chess::table_name::{Metric, TableName};
use crate::error::{Error, Result};

pub(super) fn library(index: &Index) -> Tablebase<Chess> {
    let mut library = Tablebase::with_filesystem(Arc::new(FoundFiles { index: index.clone() }));
    for name in index.keys() {
        library.add_file(name.to_string()).expect("our names are the library's");
    }
    library
}

/// What a DTZ file says of a position at clock 0.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Dtz {
    /// Positive for a win, negative for a loss, and above 100 in size where drawn by rule.
    pub value: i32,
    /// Whether the true value may be one ply larger in size.
    pub rounded: bool,
}

impl Tables {
    /// The verdict at clock 0.
    pub(crate) fn probe_verdict(&self, position: &Chess) -> Result<Verdict> {
        let wdl = self
            .library
            .probe_wdl_after_zeroing(position)
            .map_err(|error| self.explain(position, error))?;
        Ok(match wdl {
            Wdl::Loss => Verdict::Loss,
            Wdl::BlessedLoss => Verdict::BlessedLoss,
            Wdl::Draw => Verdict::Draw,
            Wdl::CursedWin => Verdict::CursedWin,
            Wdl::Win => Verdict::Win,
        })
    }

    pub(crate) fn probe_dtz(&self, position: &Chess) -> Result<Dtz> {
        let dtz = self
            .library
            .probe_dtz(position)
            .map_err(|error| self.explain(position, error))?;
        Ok(Dtz {
            value: dtz.ignore_rounding().0,
            rounded: matches!(dtz, MaybeRounded::Rounded(_)),
        })
    }

    /// The part of the DTZ file for this position, unless the file leaves out its side to move.
    pub(crate) fn distances(&self, position: &Chess) -> Result<Option<&Subtable>> {
        self.dtz_part(position, position.turn())
    }

    /// No stored distance is greater, until the clock is zeroed.
    pub(crate) fn longest(&self, position: &Chess) -> Result<Option<u32>> {
        let part = self.distances(position)?.or(self.dtz_part(position, !position.turn())?);
        Ok(part.map(Subtable::longest))
    }

    fn dtz_part(&self, position: &Chess, turn: Color) -> Result<Option<&Subtable>> {
        let material = Material::of(position.board());
        let file = self
            .file(TableName::new(material, Metric::Dtz))
            .map_err(|error| self.all_missing_or(material, error))?;
        let (_, header) = file.open()?;
        Ok(header.part(material, turn, position.board()))
    }

    /// The error that names all missing files of `material`, if any are missing.
    fn all_missing_or(&self, material: Material, error: Error) -> Error {
        self.require(material).err().unwrap_or(error)
    }

    /// The library's error as one of ours, which names the file at fault.
    fn explain(&self, position: &Chess, error: SyzygyError) -> Error {
        if let SyzygyError::ProbeFailed {
            metric,
            material,
            error,
        } = &error
            && let Some(file) = self.file_named_by_library(material, *metric)
        {
            return match file.open() {
                Ok(_) => file.fault(format_args!("corrupt: {error}")),
                Err(unopened) => unopened,
            };
        }
        self.all_missing_or(Material::of(position.board()), Error::Invalid(error.to_string()))
    }

    fn file_named_by_library(&self, material: &impl ToString, metric: shakmaty_syzygy::Metric) -> Option<&TableFile> {
        let material = material.to_string().parse().ok()?;
        let metric = match metric {
            shakmaty_syzygy::Metric::Wdl => Metric::Wdl,
            shakmaty_syzygy::Metric::Dtz => Metric::Dtz,
        };
        self.file(TableName::new(material, metric)).ok()
    }
}

/// Presents the files that were found under their bare names.
struct FoundFiles {
    index: Index,
}

impl Filesystem for FoundFiles {
    /// The library asks only in order to check the length, which `TableFile::open` does with a better message.
    fn regular_file_size(&self, _: &Path) -> io::Result<u64> {
        Ok(16)
    }

    fn read_dir(&self, _: &Path) -> io::Result<Vec<PathBuf>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn RandomAccessFile>> {
        let file = TableName::of_path(path)
            .and_then(|name| self.index.get(&name))
            .ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(Reader { file: Arc::clone(file) }))
    }
}

struct Reader {
    file: Arc<TableFile>,
}

impl RandomAccessFile for Reader {
    fn read_at(&self, buffer: &mut [u8], offset: u64, _: ReadHint) -> io::Result<usize> {
        let (bytes, _) = self.file.open().map_err(io::Error::other)?;
        let rest = usize::try_from(offset)
            .ok()
            .and_then(|offset| bytes.get(offset..))
            .unwrap_or_default();
        let len = rest.len().min(buffer.len());
        buffer[..len].copy_from_slice(&rest[..len]);
        Ok(len)
    }
}
