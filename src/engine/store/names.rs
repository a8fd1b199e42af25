//! How the store names its files. Whatever has another name is the user's, and is never touched.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::header::{Contents, Sought};
use super::terms::Terms;
use crate::chess::material::Material;

const SOLUTION: &str = "hms";
const NEEDS: &str = "needs";
/// No browser or editor ends a name so, as they do with `.part`.
const UNFINISHED: &str = "halfmove-part";

/// A file in the store's folder that is named as ours are.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OwnFile {
    pub material: Material,
    pub path: PathBuf,
}

impl OwnFile {
    fn of(path: PathBuf) -> Option<OwnFile> {
        let (stem, rest) = path.file_name()?.to_str()?.split_once('.')?;
        let (label, ending) = rest.split_once('.')?;
        let is_ours = match ending {
            SOLUTION => {
                let label = label.trim_end_matches('+');
                label == NEEDS || Terms::is_label(label)
            }
            UNFINISHED => true,
            _ => false,
        };
        if !is_ours {
            return None;
        }
        let material: Material = stem.parse().ok()?;
        (material.to_string() == stem).then_some(OwnFile { material, path })
    }

    pub fn is_finished(&self) -> bool {
        self.path.extension().is_some_and(|ending| ending == SOLUTION)
    }
}

/// Our files in a folder, of one endgame or of all, in the order of the endgames. A missing folder has none.
pub(super) fn own_files(folder: &Path, only: Option<Material>) -> io::Result<Vec<OwnFile>> {
    let listing = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        listing => listing?,
    };
    let start = only.map_or(String::new(), |material| format!("{material}."));
    let mut files: Vec<_> = listing
        .flatten()
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(start.as_bytes()))
        .filter_map(|entry| OwnFile::of(entry.path()))
        .collect();
    files.sort();
    Ok(files)
}

/// The name of a whole file. Each further `copy` adds a `+`, to pass by a file of a newer format.
pub(super) fn finished(material: Material, contents: &Contents, copy: usize) -> String {
    let label = contents.terms().map_or(NEEDS.into(), Terms::label);
    format!("{material}.{label}{}.{SOLUTION}", "+".repeat(copy))
}

/// The name under which a file is written. Its lock decides which process solves the endgame.
pub(super) fn unfinished(material: Material, sought: Sought) -> String {
    match sought {
        Sought::Under(_) => format!("{material}.depths.{UNFINISHED}"),
        Sought::Needs => format!("{material}.{NEEDS}.{UNFINISHED}"),
    }
}

/// The file whose lock lets one process at a time remove files.
pub(super) fn cleaning_lock() -> String {
    format!("clean.{UNFINISHED}")
}
