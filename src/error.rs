//! The library's one error type.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::chess::material::Material;
use crate::chess::table_name::TableName;
use crate::words::{bytes, some_of};

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, worded for the person who has to mend it.
#[derive(Debug, Clone, thiserror::Error, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
    /// The work would take more disk than is free.
    #[error("the work needs about {} of disk, and {folder} has {} free", bytes(*.needs), bytes(*.has))]
    Disk {
        /// Where it would be written.
        folder: String,
        /// In bytes.
        needs: u64,
        /// In bytes.
        has: u64,
    },
    /// A solution could not be written: the disk is full, or the folder cannot be written to.
    #[error("cannot write to the store {folder} ({cause})")]
    NotKept {
        /// Where it was to be written.
        folder: String,
        /// The system's message.
        cause: String,
    },
    /// Whole endgames are held for six men at most.
    #[error("{0} has {men} men; whole endgames, and limits other than 50 and none, reach up to six", men = .0.men())]
    TooManyMen(Material),
    /// Six men are solved only on request, and the store does not have this endgame under these limits.
    #[error("{endgame} is not solved for limit {limit}")]
    NotSolved {
        /// Under its Syzygy name.
        endgame: Material,
        /// The limits in force, such as `75` or `50,KNNvKP=100`.
        limit: String,
    },
    /// A legal position that no table could cover.
    #[error("{0}")]
    Uncovered(String),
    /// Text that should be an endgame, a limit, a position or the like is not one.
    #[error("{0}")]
    Invalid(String),
    /// Input is in doubt, or a question is out of reach as it was asked, and the caller can settle that.
    #[error("{message}")]
    Unsettled {
        /// What is in the way.
        message: String,
        /// What would settle it.
        remedy: Remedy,
    },
    /// The work was stopped through a [`Cancel`](crate::Cancel).
    #[error("the work was cancelled")]
    Cancelled,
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

/// What a caller can do about [`Error::Unsettled`]. The command line turns it into the name of an option.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Remedy {
    /// Give one clock for all positions.
    GiveClock,
    /// Say which column holds the positions.
    ChooseColumn,
    /// Say which year's Laws apply.
    ChooseLaws,
    /// Say whether the game was standard, rapid or blitz.
    GiveTimeControl,
    /// Let the solver stand in for the files.
    AllowSolving,
    /// Have this endgame solved first.
    Solve(Material),
    /// Find what every position of this endgame needs.
    FindNeeds(Material),
    /// Survey under several limits, in place of finding the needs.
    CompareLimits,
    /// Ask for fewer positions.
    TakeFewer,
    /// Choose other themes for the lesson.
    ChooseThemes,
    /// Audit the input as games.
    AuditGames,
}

impl Error {
    /// Whether this only says that a legal position is outside the tables, so that its verdict is unknown.
    pub fn is_unknown(&self) -> bool {
        matches!(
            self,
            Error::MissingTables(_) | Error::TooManyMen(_) | Error::NotSolved { .. } | Error::Uncovered(_)
        ) || matches!(self.remedy(), Some(Remedy::FindNeeds(_) | Remedy::Solve(_)))
    }

    /// What the caller can do about it, if that is more than mending the input.
    pub fn remedy(&self) -> Option<Remedy> {
        match self {
            Error::Unsettled { remedy, .. } => Some(*remedy),
            _ => None,
        }
    }

    /// The same fault of some input, with its `place` in front: a file, or a file and a line.
    pub fn at(self, place: impl fmt::Display) -> Error {
        let message = format!("{place}: {self}");
        match self.remedy() {
            Some(remedy) => Error::Unsettled { message, remedy },
            None => Error::Invalid(message),
        }
    }

    pub(crate) fn not_kept(folder: impl AsRef<Path>, cause: impl fmt::Display) -> Error {
        Error::NotKept {
            folder: folder.as_ref().display().to_string(),
            cause: cause.to_string(),
        }
    }

    /// A file or URL could not be read or written.
    pub fn io(path: impl AsRef<Path>, cause: impl fmt::Display) -> Error {
        Error::Io {
            place: path.as_ref().display().to_string(),
            cause: cause.to_string(),
        }
    }
}

/// Returns early with [`Error::Invalid`].
macro_rules! invalid {
    ($($message:tt)*) => {
        return Err($crate::error::Error::Invalid(format!($($message)*)))
    };
}
pub(crate) use invalid;

/// Returns early with [`Error::Unsettled`].
macro_rules! unsettled {
    ($remedy:expr, $($message:tt)*) => {
        return Err($crate::error::Error::Unsettled { message: format!($($message)*), remedy: $remedy })
    };
}
pub(crate) use unsettled;
