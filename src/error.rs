//! The library's one error type.

use std::fmt;
use std::path::Path;

use crate::chess::material::Material;
use crate::chess::table_name::TableName;
use crate::words::some_of;

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, worded for the person who has to mend it.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Table files that the work needs were not found.
    #[error("missing tables: {}", some_of(.0))]
    MissingTables(Vec<TableName>),
    /// A table file cannot be trusted.
    #[error("{path}: {fault}")]
    BadTable {
        /// Where the file is.
        path: String,
        /// What is wrong with it.
        fault: String,
    },
    /// A solved endgame in the store cannot be trusted, even after solving it again.
    #[error("{path}: the solution of {endgame} is damaged")]
    BadSolution {
        /// The endgame.
        endgame: Material,
        /// Where its file is.
        path: String,
    },
    /// The work would take more memory than there is, or than it was given.
    #[error("{endgame} needs about {} MB of memory, and there are {} MB", .needs.div_ceil(1_000_000), .has / 1_000_000)]
    Memory {
        /// The endgame that needs most.
        endgame: Material,
        /// In bytes.
        needs: u64,
        /// In bytes.
        has: u64,
    },
    /// Whole endgames are held for six men at most.
    #[error("{0} has {men} men; whole endgames, and limits other than 50 and none, reach up to six", men = .0.men())]
    TooManyMen(Material),
    /// Six men are solved only on request, and the store does not have this endgame under these limits.
    #[error("{endgame} is not solved for limit {limit}")]
    NotSolved {
        /// Under its Syzygy name.
        endgame: Material,
        /// The limits, as `--limit` takes them.
        limit: String,
    },
    /// A legal position that no table could cover.
    #[error("{0}")]
    Uncovered(String),
    /// Text that should be an endgame, a limit, a position or the like is not one.
    #[error("{0}")]
    Invalid(String),
    /// A file or URL could not be read or written.
    #[error("{place}: {cause}")]
    Io {
        /// The path or URL.
        place: String,
        /// The system's message.
        cause: String,
    },
    /// Whoever was reading the output has stopped.
    #[error("the output was closed")]
    Closed,
}

impl Error {
    /// Whether this only says that a legal position is outside the tables, so that its verdict is unknown.
    pub fn is_unknown(&self) -> bool {
        matches!(
            self,
            Error::MissingTables(_) | Error::TooManyMen(_) | Error::NotSolved { .. } | Error::Uncovered(_)
        )
    }

    pub(crate) fn io(path: impl AsRef<Path>, cause: impl fmt::Display) -> Error {
        Error::Io {
            place: path.as_ref().display().to_string(),
            cause: cause.to_string(),
        }
    }
}

/// Returns early with [`Error::Invalid`].
macro_rules! invalid {
    ($($message:tt)*) => {
        return Err($crate::Error::Invalid(format!($($message)*)))
    };
}
pub(crate) use invalid;
