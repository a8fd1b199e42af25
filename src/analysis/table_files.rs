//! Syzygy files set against the solver, and the table of results of listing, fetching or verifying them.

use std::collections::BTreeSet;

use crate::analysis::survey::cross_check;
use crate::analysis::table::Table;
use crate::chess::material::Material;
use crate::engine::plan::Source;
use crate::engine::{plan, unpack};
use crate::error::{Error, Result};
use crate::syzygy::{FileStatus, Status, Tables};

/// The most men whose files can be compared. Those of so many are sampled, and the smaller ones compared whole.
pub const MOST_MEN_COMPARED: usize = plan::MAX_SOLVED_MEN;

/// A row for each file.
pub fn table(files: &[FileStatus]) -> Table {
    Table::of(files)
        .with("file", |file| file.name.to_string())
        .with("path", |file| &file.path)
        .with("status", |file| file.status.to_string())
        .with("detail", |file| &file.detail)
        .done()
}

/// Marks the verified files whose values are not the solver's, or cannot be compared with them.
///
/// `files` is what [`Tables::verify`] gave for `tables`. `source_of` gives tables a store to solve in, and whatever
/// else a [`Source`] takes.
///
/// ```
/// use halfmove::analysis::table_files::compare_with_solver;
/// use halfmove::{Cancel, Source, Tables};
///
/// let tables = Tables::open(["tables/KRvK.rtbw", "tables/KRvK.rtbz"])?;
/// let mut files = tables.verify(&Cancel::new(), |_| {})?;
/// compare_with_solver(&tables, &mut files, Source::new)?;
/// assert!(files.iter().all(|file| file.status.is_verified()));
/// # Ok::<(), halfmove::Error>(())
/// ```
pub fn compare_with_solver(
    tables: &Tables,
    files: &mut [FileStatus],
    source_of: impl Fn(Tables) -> Source,
) -> Result<()> {
    let mut waiting = Vec::new();
    for (at, (found, file)) in tables.found().zip(files.iter()).enumerate() {
        if file.status.is_verified() && found.name.material.men() <= MOST_MEN_COMPARED {
            waiting.push(at);
        }
    }

    // Only one copy of a file can be in use, so a copy that another shadows waits for a later round.
    while !waiting.is_empty() {
        let mut names = BTreeSet::new();
        let round: Vec<usize> = waiting.extract_if(.., |at| names.insert(files[*at].name)).collect();
        let source = source_of(tables.preferring(&round));
        let endgames = names.iter().map(|name| name.material).collect();

        for difference in differences(&source, endgames)? {
            for &at in &round {
                if files[at].name.material == difference.endgame {
                    files[at].status = difference.status();
                    files[at].detail = difference.error.to_string();
                }
            }
        }
    }
    Ok(())
}

/// Why an endgame's files did not pass.
struct Difference {
    endgame: Material,
    error: Error,
}

impl Difference {
    fn status(&self) -> Status {
        match self.error {
            Error::MissingTables(_) | Error::Memory { .. } | Error::Disk { .. } => Status::Unchecked,
            _ => Status::Wrong,
        }
    }
}

fn differences(source: &Source, endgames: BTreeSet<Material>) -> Result<Vec<Difference>> {
    let is_read_whole = |endgame: &Material| endgame.men() <= unpack::MAX_UNPACKED_MEN;
    let (whole, sampled): (Vec<_>, Vec<_>) = endgames.into_iter().partition(is_read_whole);

    let mut outcomes = source.compare_with_solver(&whole)?;
    for &endgame in &sampled {
        source.cancel().check()?;
        outcomes.push(cross_check(source, endgame));
    }
    // A comparison that was stopped says nothing against a file.
    source.cancel().check()?;

    let mut differences = Vec::new();
    for (endgame, outcome) in whole.into_iter().chain(sampled).zip(outcomes) {
        if let Err(error) = outcome {
            differences.push(Difference { endgame, error });
        }
    }
    Ok(differences)
}
