//! The lengths and checksums of the official files, for every endgame of up to seven men.

use crate::chess::table_name::{Metric, TableName};

/// A line an endgame: its name, then the length and checksum of the WDL file and of the DTZ file.
const FILES: &str = include_str!("official.txt");

/// The official file's length and own checksum.
pub fn official(name: TableName) -> Option<(u64, [u8; 16])> {
    let prefix = format!("{} ", name.material);
    let line = FILES.lines().find_map(|line| line.strip_prefix(&prefix))?;
    let mut fields = line.split(' ').skip(if name.metric == Metric::Wdl { 0 } else { 2 });
    Some((
        fields.next()?.parse().ok()?,
        u128::from_str_radix(fields.next()?, 16).ok()?.to_be_bytes(),
    ))
}
