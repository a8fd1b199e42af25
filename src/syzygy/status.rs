//! What listing, fetching or verifying has to say of a file.

use serde::{Deserialize, Serialize};

use crate::chess::table_name::TableName;

/// The state of a file. It is displayed as tables name it, such as `other-build`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// Listed, and in use.
    Found,
    /// Listed, but an earlier copy is used.
    Shadowed,
    /// Listed, with a length that no table has.
    Truncated,
    /// Needed, and not there.
    Missing,
    /// Not fetched, as it is there already.
    Present,
    /// It would be fetched, but for a dry run.
    Wanted,
    /// Downloaded and checked.
    Fetched,
    /// It could not be downloaded.
    Failed,
    /// Verified, and the same as the official file.
    Official,
    /// Verified, and made otherwise than the official file, such as without rounding.
    OtherBuild,
    /// Its length, checksum or header is wrong.
    Corrupt,
    /// It could not be compared with the solver.
    Unchecked,
    /// Its endgame's values are not the solver's.
    Wrong,
}

impl Status {
    /// Whether the file has passed verification.
    pub fn is_verified(self) -> bool {
        matches!(self, Status::Official | Status::OtherBuild)
    }
}

/// One file, and its state.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileStatus {
    /// Which table it is.
    pub name: TableName,
    /// Its path, or in a dry run its URL. Empty if it is nowhere.
    pub path: String,
    /// Its state.
    pub status: Status,
    /// The reason for that, if there is more to say.
    pub detail: String,
}

impl FileStatus {
    pub(super) fn new(name: TableName, path: impl Into<String>, status: Status) -> FileStatus {
        FileStatus {
            name,
            path: path.into(),
            status,
            detail: String::new(),
        }
    }

    pub(super) fn because(mut self, detail: impl ToString) -> FileStatus {
        self.detail = detail.to_string();
        self
    }
}
