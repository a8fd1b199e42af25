//! Where tables are looked for.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use walkdir::WalkDir;

use super::TableFile;
use crate::chess::table_name::TableName;
use crate::error::{Error, Result};

static EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// Where `tables fetch` puts files unless told otherwise.
pub fn data_folder() -> Option<PathBuf> {
    Some(
        etcetera::choose_base_strategy()
            .ok()?
            .data_dir()
            .join("halfmove")
            .join("tables"),
    )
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
    WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_map(move |entry| match entry {
            Ok(entry) if entry.file_type().is_dir() => None,
            Ok(entry) => Some(Ok(TableFile::on_disk(
                TableName::of_path(entry.path())?,
                entry.into_path(),
            ))),
            Err(error) if error.depth() == 0 => Some(Err(Error::io(
                &root,
                error.io_error().map_or(error.to_string(), ToString::to_string),
            ))),
            // A broken link under a table's name is reported when it is opened; a locked `lost+found` is no concern.
            Err(error) => Some(Ok(TableFile::on_disk(
                TableName::of_path(error.path()?)?,
                error.path()?.into(),
            ))),
        })
}

pub(super) fn embedded() -> impl Iterator<Item = TableFile> {
    EMBEDDED
        .iter()
        .filter_map(|&(name, bytes)| Some(TableFile::embedded(TableName::of_path(Path::new(name))?, bytes)))
}
