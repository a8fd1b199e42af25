//! Which files were found and where, and what is lacking.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{FileStatus, Status, TableFile, Tables};
use crate::chess::material::Material;
use crate::chess::table_name::TableName;
use crate::words::list;

/// All that a set of [`Tables`] has and lacks.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Inventory {
    /// Each file that was found, in order of precedence; then each that is missing.
    pub files: Vec<FileStatus>,
    /// The folders that hold them, in the same order.
    pub folders: Vec<FolderCount>,
    /// How many endgames have at least one file.
    pub endgames: usize,
    /// Those of them that lack files, and which.
    pub incomplete: BTreeMap<Material, Vec<TableName>>,
}

/// The files in one folder.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FolderCount {
    /// Its path, or `(embedded)`.
    pub folder: String,
    /// How many tables it holds.
    pub files: u64,
    /// Those that no earlier copy shadows.
    pub in_use: u64,
}

impl Tables {
    /// Lists the files, without reading any.
    ///
    /// ```
    /// let inventory = halfmove::Tables::embedded().inventory();
    /// assert_eq!(inventory.folders[0].folder, "(embedded)");
    /// assert!(inventory.incomplete.is_empty());
    /// ```
    pub fn inventory(&self) -> Inventory {
        let mut inventory = Inventory {
            endgames: self.endgames().len(),
            incomplete: self.incomplete(),
            ..Inventory::default()
        };

        let mut seen = BTreeSet::new();
        for file in self.found() {
            let is_in_use = seen.insert(file.name);
            let status = if !file.has_sound_length() {
                Status::Truncated
            } else if is_in_use {
                Status::Found
            } else {
                Status::Shadowed
            };
            inventory.files.push(FileStatus::new(file.name, file.place(), status));

            let folder = inventory.folder_of(file);
            folder.files += 1;
            folder.in_use += u64::from(is_in_use);
        }
        inventory.add_missing();
        inventory
    }

    /// The endgames of which a file was found and another is missing, with the missing ones.
    pub fn incomplete(&self) -> BTreeMap<Material, Vec<TableName>> {
        let with_missing = self
            .endgames()
            .into_iter()
            .map(|endgame| (endgame, self.missing(endgame)));
        with_missing.filter(|(_, missing)| !missing.is_empty()).collect()
    }
}

impl Inventory {
    fn folder_of(&mut self, file: &TableFile) -> &mut FolderCount {
        let folder = match file.path().and_then(Path::parent) {
            Some(folder) => folder.display().to_string(),
            None => "(embedded)".into(),
        };
        match self.folders.iter().position(|known| known.folder == folder) {
            Some(at) => &mut self.folders[at],
            None => self.folders.push_mut(FolderCount {
                folder,
                files: 0,
                in_use: 0,
            }),
        }
    }

    fn add_missing(&mut self) {
        let mut needed_by: BTreeMap<TableName, Vec<Material>> = BTreeMap::new();
        for (&endgame, missing) in &self.incomplete {
            for &name in missing {
                needed_by.entry(name).or_default().push(endgame);
            }
        }
        for (name, endgames) in needed_by {
            let detail = format!("needed by {}", list(endgames));
            self.files
                .push(FileStatus::new(name, "", Status::Missing).because(detail));
        }
    }
}
