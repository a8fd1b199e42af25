//! One table file: its name, where it is, and its bytes once they have been checked.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fmt, fs};

use super::checksum::checksum;
use super::format::Header;
use crate::chess::table_name::TableName;
use crate::error::{Error, Result};
use crate::system::machine::Mapped;

/// Larger files are too slow to hash on every run; `tables verify` hashes them.
const CHECKED_ON_FIRST_USE: usize = 64 << 20;

enum Origin {
    Embedded(&'static [u8]),
    Disk(PathBuf),
}

enum Bytes {
    Embedded(&'static [u8]),
    Mapped(Mapped),
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Bytes::Embedded(bytes) => bytes,
            Bytes::Mapped(map) => map,
        }
    }
}

pub struct TableFile {
    pub name: TableName,
    origin: Origin,
    opened: OnceLock<Result<(Bytes, Header)>>,
}

impl TableFile {
    pub fn on_disk(name: TableName, path: PathBuf) -> TableFile {
        TableFile {
            name,
            origin: Origin::Disk(path),
            opened: OnceLock::new(),
        }
    }

    pub fn embedded(name: TableName, bytes: &'static [u8]) -> TableFile {
        TableFile {
            name,
            origin: Origin::Embedded(bytes),
            opened: OnceLock::new(),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Embedded(_) => None,
            Origin::Disk(path) => Some(path),
        }
    }

    pub fn place(&self) -> String {
        self.path().map_or_else(
            || format!("(embedded)/{}", self.name),
            |path| path.display().to_string(),
        )
    }

    pub fn fault(&self, fault: impl fmt::Display) -> Error {
        Error::BadTable {
            path: self.place(),
            fault: fault.to_string(),
        }
    }

    /// The file's bytes and header, checked on first use.
    pub fn open(&self) -> Result<(&[u8], &Header)> {
        match self.opened.get_or_init(|| self.read(CHECKED_ON_FIRST_USE)) {
            Ok((bytes, header)) => Ok((bytes, header)),
            Err(error) => Err(error.clone()),
        }
    }

    /// Whether it has passed its checksum on first use, and that is the official file's.
    pub fn is_official(&self) -> bool {
        let stamp = |(bytes, _): (&[u8], _)| {
            Some((bytes.len() as u64, *bytes.last_chunk()?)).filter(|_| bytes.len() <= CHECKED_ON_FIRST_USE)
        };
        self.open()
            .ok()
            .and_then(stamp)
            .is_some_and(|stamp| Some(stamp) == super::official(self.name))
    }

    /// Whether its length is one that a table can have. This reads nothing.
    pub fn has_sound_length(&self) -> bool {
        self.path()
            .is_none_or(|path| fs::metadata(path).is_ok_and(|metadata| metadata.len() % 64 == 16))
    }

    /// Checks the file whatever its size, and returns its length and checksum.
    pub fn verify(&self) -> Result<(u64, [u8; 16])> {
        let (bytes, _) = self.read(usize::MAX)?;
        Ok((bytes.len() as u64, *bytes.last_chunk().expect("the length was checked")))
    }

    fn read(&self, hash_up_to: usize) -> Result<(Bytes, Header)> {
        let bytes = match &self.origin {
            Origin::Embedded(bytes) => Bytes::Embedded(bytes),
            Origin::Disk(path) => {
                let map = fs::File::open(path).and_then(|file| Mapped::new(&file));
                Bytes::Mapped(map.map_err(|error| self.fault(error))?)
            }
        };
        if bytes.len() % 64 != 16 || bytes.len() < 64 {
            return Err(self.fault(format_args!(
                "truncated or not a table: no table is {} bytes long",
                bytes.len()
            )));
        }
        let (body, stored) = bytes.split_at(bytes.len() - 16);
        if bytes.len() <= hash_up_to && checksum(body) != stored {
            return Err(self.fault("corrupt: the contents do not match the file's own checksum"));
        }
        let header = Header::parse(body, self.name).map_err(|fault| self.fault(fault))?;
        Ok((bytes, header))
    }
}
