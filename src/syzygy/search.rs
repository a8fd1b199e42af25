//! Where tables are looked for.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use walkdir::{DirEntry, WalkDir};

use super::TableFile;
use crate::chess::table_name::TableName;
use crate::error::{Error, Result};

static EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// Where `tables fetch` puts files unless told otherwise.
pub fn data_folder() -> Option<PathBuf> {
    let strategy = etcetera::choose_base_strategy().ok()?;
    Some(strategy.data_dir().join("halfmove").join("tables"))
}

/// The folders that the environment names.
pub fn listed_folders() -> Vec<PathBuf> {
    let listed = ["SYZYGY_PATH", "RTBPATH"].into_iter().filter_map(env::var_os);
    listed.flat_map(|list| split(Path::new(&list))).collect()
}

pub(super) fn default_folders() -> Vec<PathBuf> {
    let mut folders = listed_folders();
    folders.push("tables".into());
    folders.extend(data_folder());
    folders
}

/// One path, or a list of them as in Stockfish's SyzygyPath.
pub fn split(list: &Path) -> Vec<PathBuf> {
    if list.exists() {
        return vec![list.into()];
    }
    env::split_paths(list)
        .filter(|path| !path.as_os_str().is_empty())
        .collect()
}

/// The tables at or under `folder`, in a fixed order, and the places that could not be read.
pub(super) fn files_under(folder: &Path) -> impl Iterator<Item = Result<TableFile>> + use<> {
    let root = folder.to_owned();
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    walk.into_iter()
        .filter_map(move |entry| table_at(entry, &root).transpose())
}

/// The table that a step of the walk under `root` has found, if it is one.
fn table_at(entry: Result<DirEntry, walkdir::Error>, root: &Path) -> Result<Option<TableFile>> {
    let path = match &entry {
        Ok(entry) if entry.file_type().is_dir() => return Ok(None),
        Ok(entry) => entry.path(),
        Err(error) if error.depth() == 0 => {
            let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
            return Err(Error::io(root, cause));
        }
        // A broken link under a table's name is reported when it is opened; a locked `lost+found` is no concern.
        Err(error) => error.path().unwrap_or(Path::new("")),
    };
    Ok(TableName::of_path(path).map(|name| TableFile::on_disk(name, path.into())))
}

pub(super) fn embedded() -> impl Iterator<Item = TableFile> {
    EMBEDDED.iter().map(|&(name, bytes)| {
        let name = TableName::of_path(Path::new(name)).expect("only tables are embedded");
        TableFile::embedded(name, bytes)
    })
}
