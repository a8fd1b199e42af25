//! The lengths and checksums of the official files, for every endgame of up to seven men.

use crate::chess::table_name::{Metric, TableName};

/// A line an endgame: its name, then the length and checksum of the WDL file and of the DTZ file.
const FILES: &str = include_str!("official.txt");

/// What tells one build of a table from another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    pub length: u64,
    /// The file's last 16 bytes.
    pub checksum: [u8; 16],
}

impl Stamp {
    /// The stamp of the official file.
    pub fn official(name: TableName) -> Option<Stamp> {
        let prefix = format!("{} ", name.material);
        let line = FILES.lines().find_map(|line| line.strip_prefix(&prefix))?;
        let fields_before = match name.metric {
            Metric::Wdl => 0,
            Metric::Dtz => 2,
        };

        let mut fields = line.split(' ').skip(fields_before);
        let length = fields.next()?.parse().ok()?;
        let checksum = u128::from_str_radix(fields.next()?, 16).ok()?.to_be_bytes();
        Some(Stamp { length, checksum })
    }

    /// The stamp of a file's bytes, if there are enough for one.
    pub fn of(bytes: &[u8]) -> Option<Stamp> {
        Some(Stamp {
            length: bytes.len() as u64,
            checksum: *bytes.last_chunk()?,
        })
    }
}
