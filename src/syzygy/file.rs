//! One table file: its name, where it is, and its bytes once they have been checked.

use std::fs::{self, File, Metadata};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

use super::checked::Record;
use super::checksum::checksum;
use super::format::Header;
use super::official::Stamp;
use crate::chess::table_name::TableName;
use crate::error::{Error, Result};
use crate::system::machine::Mapped;

/// A file up to this size is hashed on every run, which takes milliseconds. All tables of five men are smaller.
const SMALL_BYTES: u64 = 64 << 20;
/// A larger one is hashed once, up to this many men. One of seven men could take hours.
const MOST_MEN_HASHED: usize = 6;

#[derive(Clone)]
enum Origin {
    Embedded(&'static [u8]),
    Disk(PathBuf),
}

enum Bytes {
    Embedded(&'static [u8]),
    Mapped { map: Mapped, metadata: Metadata },
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Bytes::Embedded(bytes) => bytes,
            Bytes::Mapped { map, .. } => map,
        }
    }
}

/// Why a file is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// To be used. An earlier run's check will do.
    Use,
    /// To be checked through, whatever its size and its past.
    Verification,
}

/// A file that has passed its checks.
struct Opened {
    bytes: Bytes,
    header: Header,
    /// Its stamp, if its contents are known to match that.
    proven_stamp: Option<Stamp>,
}

/// One Syzygy file that was found.
pub struct TableFile {
    /// Which table it is, by its file name.
    pub name: TableName,
    origin: Origin,
    /// The folder in which its check is remembered.
    memory: Option<Arc<Path>>,
    opened: OnceLock<Result<Opened>>,
}

impl TableFile {
    fn new(name: TableName, origin: Origin) -> TableFile {
        TableFile {
            name,
            origin,
            memory: None,
            opened: OnceLock::new(),
        }
    }

    pub(super) fn on_disk(name: TableName, path: PathBuf) -> TableFile {
        TableFile::new(name, Origin::Disk(path))
    }

    pub(super) fn embedded(name: TableName, bytes: &'static [u8]) -> TableFile {
        TableFile::new(name, Origin::Embedded(bytes))
    }

    /// The same file, not yet opened.
    pub(super) fn remembering_check_in(&self, folder: Arc<Path>) -> TableFile {
        TableFile {
            memory: Some(folder),
            ..TableFile::new(self.name, self.origin.clone())
        }
    }

    /// Where it is, unless it is built into the library.
    pub fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Embedded(_) => None,
            Origin::Disk(path) => Some(path),
        }
    }

    /// Its path, or `(embedded)/` and its name.
    pub fn place(&self) -> String {
        match self.path() {
            Some(path) => path.display().to_string(),
            None => format!("(embedded)/{}", self.name),
        }
    }

    pub(crate) fn fault(&self, fault: impl fmt::Display) -> Error {
        Error::BadTable {
            path: self.place(),
            fault: fault.to_string(),
        }
    }

    /// The file's bytes and header, checked on first use.
    pub(crate) fn open(&self) -> Result<(&[u8], &Header)> {
        let opened = self.opened()?;
        Ok((&opened.bytes, &opened.header))
    }

    fn opened(&self) -> Result<&Opened> {
        let opened = self.opened.get_or_init(|| self.read(Purpose::Use));
        opened.as_ref().map_err(Error::clone)
    }

    /// Whether it has passed its checksum on first use, and that is the official file's.
    pub(crate) fn is_official(&self) -> bool {
        let stamp = self.opened().ok().and_then(|opened| opened.proven_stamp);
        stamp.is_some() && stamp == Stamp::official(self.name)
    }

    /// Whether its length is one that a table can have. This reads nothing.
    pub(super) fn has_sound_length(&self) -> bool {
        match self.path() {
            Some(path) => fs::metadata(path).is_ok_and(|metadata| is_sound_length(metadata.len())),
            None => true,
        }
    }

    /// Checks the file through, whatever its size.
    pub(super) fn verify(&self) -> Result<Stamp> {
        let opened = self.read(Purpose::Verification)?;
        Ok(opened.proven_stamp.expect("verification always takes the checksum"))
    }

    fn read(&self, purpose: Purpose) -> Result<Opened> {
        let bytes = self.bytes().map_err(|error| self.fault(error))?;
        let Some(stamp) = Stamp::of(&bytes).filter(|stamp| is_sound_length(stamp.length)) else {
            let length = bytes.len();
            return Err(self.fault(format_args!(
                "truncated or not a table: no table is {length} bytes long"
            )));
        };

        let mut proven_stamp = Some(stamp);
        if stamp.length <= SMALL_BYTES {
            self.check_sum(&bytes, stamp)?;
        } else if purpose == Purpose::Verification || self.name.material.men() <= MOST_MEN_HASHED {
            self.check_large(&bytes, stamp, purpose)?;
        } else {
            proven_stamp = None;
        }

        let header = Header::parse(body(&bytes), self.name).map_err(|fault| self.fault(fault))?;
        Ok(Opened {
            bytes,
            header,
            proven_stamp,
        })
    }

    fn bytes(&self) -> io::Result<Bytes> {
        match &self.origin {
            Origin::Embedded(bytes) => Ok(Bytes::Embedded(bytes)),
            Origin::Disk(path) => {
                let file = File::open(path)?;
                let metadata = file.metadata()?;
                let map = Mapped::new(&file)?;
                Ok(Bytes::Mapped { map, metadata })
            }
        }
    }

    fn check_sum(&self, bytes: &[u8], stamp: Stamp) -> Result<()> {
        if checksum(body(bytes)) != stamp.checksum {
            return Err(self.fault("corrupt: the contents do not match the file's own checksum"));
        }
        Ok(())
    }

    /// Takes the checksum unless it is on record, and brings the record up to date.
    fn check_large(&self, bytes: &Bytes, stamp: Stamp, purpose: Purpose) -> Result<()> {
        let Bytes::Mapped { map, metadata } = bytes else {
            return self.check_sum(bytes, stamp);
        };
        let record = self.record(metadata, stamp);
        if purpose == Purpose::Use && record.as_ref().is_some_and(Record::is_kept) {
            return Ok(());
        }

        let checked = self.check_sum(bytes, stamp);
        // Probing needs few of the pages that this has read.
        map.let_go();
        if let Some(record) = record {
            // Without its record, the file is only checked again.
            let _ = if checked.is_ok() {
                record.keep()
            } else {
                record.forget()
            };
        }
        checked
    }

    fn record(&self, metadata: &Metadata, stamp: Stamp) -> Option<Record> {
        Record::new(self.memory.as_deref()?, self.name, self.path()?, metadata, stamp).ok()
    }
}

/// A table is padded to a multiple of 64 bytes, and its checksum follows.
fn is_sound_length(length: u64) -> bool {
    length > 64 && length % 64 == 16
}

/// All but the checksum.
fn body(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len() - 16]
}

impl fmt::Debug for TableFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TableFile").field(&self.place()).finish()
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Seek, SeekFrom, Write};

    use tempfile::TempDir;

    use super::*;

    /// A folder with a sound table that is padded to more than the size of a small one.
    struct Large(TempDir);

    impl Large {
        fn new() -> Large {
            let large = Large(tempfile::tempdir().unwrap());
            let mut bytes = body(include_bytes!("../../tables/KRvK.rtbw")).to_vec();
            bytes.resize(SMALL_BYTES as usize + 64, 0);
            let sum = checksum(&bytes);
            bytes.extend(sum);
            fs::write(large.path("KRvK.rtbw"), bytes).unwrap();
            large
        }

        fn path(&self, name: &str) -> PathBuf {
            self.0.path().join(name)
        }

        /// The table as a new run finds it.
        fn table(&self, memory: &str) -> TableFile {
            let table = TableFile::on_disk(
                TableName::of_path(Path::new("KRvK.rtbw")).unwrap(),
                self.path("KRvK.rtbw"),
            );
            table.remembering_check_in(self.path(memory).into())
        }

        fn record(&self) -> Record {
            let table = self.table("memory");
            let stamp = Stamp::of(&table.bytes().unwrap()).unwrap();
            let metadata = fs::metadata(self.path("KRvK.rtbw")).unwrap();
            table.record(&metadata, stamp).unwrap()
        }

        /// Replaces the table by a copy with one wrong byte, and the same time of modification.
        fn replace_by_damaged_copy(&self) {
            let modified = fs::metadata(self.path("KRvK.rtbw")).unwrap().modified().unwrap();
            fs::copy(self.path("KRvK.rtbw"), self.path("copy")).unwrap();
            let mut copy = File::options().write(true).open(self.path("copy")).unwrap();
            copy.seek(SeekFrom::Start(1 << 20)).unwrap();
            copy.write_all(&[1]).unwrap();
            copy.set_modified(modified).unwrap();
            fs::rename(self.path("copy"), self.path("KRvK.rtbw")).unwrap();
        }
    }

    #[test]
    fn a_large_file_is_checked_once_and_again_when_it_is_replaced() {
        let large = Large::new();
        assert!(!large.record().is_kept());
        assert!(large.table("memory").open().is_ok());
        assert!(large.record().is_kept());

        large.replace_by_damaged_copy();
        assert!(large.table("memory").open().is_err());

        // A record spares the reading: here it vouches for damage that left no trace, as a failing disk's would.
        large.record().keep().unwrap();
        assert!(large.table("memory").open().is_ok());
        // Verification trusts no record, and withdraws a wrong one.
        assert!(large.table("memory").verify().is_err());
        assert!(large.table("memory").open().is_err());
    }

    #[test]
    fn a_memory_that_cannot_be_written_only_costs_time() {
        let large = Large::new();
        fs::write(large.path("not-a-folder"), "").unwrap();
        assert!(large.table("not-a-folder").open().is_ok());
        large.replace_by_damaged_copy();
        assert!(large.table("not-a-folder").open().is_err());
    }
}
