//! Remembers which large files have passed their checksum, so that each is read through only once.
//!
//! There is one small record for each path. It holds only while the file's length, checksum, times and identity are
//! the same. A record that cannot be read or written only costs the time to check again.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use super::official::Stamp;
use crate::chess::table_name::TableName;

/// The records have a folder of their own within the one that is given.
const SUBFOLDER: &str = "checked-tables";

/// What is remembered of one file, once it has passed.
pub(super) struct Record {
    path: PathBuf,
    text: String,
}

impl Record {
    /// The record of the table at `table`. `metadata` must be that of the open file, from before it was read.
    pub fn new(folder: &Path, name: TableName, table: &Path, metadata: &Metadata, stamp: Stamp) -> io::Result<Record> {
        let table = table.canonicalize()?;
        let path_hash = crc32c::crc32c(table.as_os_str().as_encoded_bytes());
        let text = format!(
            "path {}\nlength {}\nchecksum {:032x}\nmodified {:?}\nidentity {}\n",
            table.display(),
            stamp.length,
            u128::from_be_bytes(stamp.checksum),
            metadata.modified()?,
            identity(metadata),
        );
        Ok(Record {
            path: folder.join(SUBFOLDER).join(format!("{name}.{path_hash:08x}.checked")),
            text,
        })
    }

    pub fn is_kept(&self) -> bool {
        fs::read_to_string(&self.path).is_ok_and(|kept| kept == self.text)
    }

    pub fn keep(&self) -> io::Result<()> {
        let folder = self.path.parent().expect("a record is in a folder");
        fs::create_dir_all(folder)?;
        // Written as any file is, so that those who share the folder can read it. Half a record matches nothing.
        fs::write(&self.path, &self.text)
    }

    pub fn forget(&self) -> io::Result<()> {
        fs::remove_file(&self.path)
    }
}

/// What tells a file from its replacement, even where a copying program has carried over the time of modification.
#[cfg(unix)]
fn identity(metadata: &Metadata) -> String {
    use std::os::unix::fs::MetadataExt;

    format!("{} {}.{:09}", metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn identity(metadata: &Metadata) -> String {
    format!("{:?}", metadata.created().ok())
}
