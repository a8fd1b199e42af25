//! Checks files through, and demands complete sets.

use rayon::prelude::*;

use super::official::Stamp;
use super::{FileStatus, Status, TableFile, Tables};
use crate::chess::material::Material;
use crate::chess::table_name::TableName;
use crate::error::{Error, Result};
use crate::system::cancel::Cancel;

impl Tables {
    /// Checks the length, checksum and header of every file, whatever its size, in the order of [`Tables::found`].
    /// `on_checked` hears of each as it is done.
    ///
    /// ```
    /// use halfmove::syzygy::Status;
    /// use halfmove::{Cancel, Tables};
    ///
    /// let files = Tables::embedded().verify(&Cancel::new(), |_| {})?;
    /// assert!(files.iter().all(|file| file.status == Status::Official));
    /// # Ok::<(), halfmove::Error>(())
    /// ```
    pub fn verify(&self, cancel: &Cancel, on_checked: impl Fn(&FileStatus) + Sync) -> Result<Vec<FileStatus>> {
        let check = |file: &TableFile| {
            cancel.check()?;
            let status = verified(file);
            on_checked(&status);
            Ok(status)
        };
        self.found.par_iter().with_max_len(1).map(|file| check(file)).collect()
    }

    /// The files that a complete set of up to this many `men` has, and this one lacks.
    pub fn missing_up_to(&self, men: usize) -> Vec<FileStatus> {
        Material::all(men)
            .into_iter()
            .flat_map(TableName::both)
            .filter(|name| !self.index.contains_key(name))
            .map(|name| FileStatus::new(name, "", Status::Missing))
            .collect()
    }
}

fn verified(file: &TableFile) -> FileStatus {
    let with_status = |status| FileStatus::new(file.name, file.place(), status);
    match file.verify() {
        Ok(stamp) if Some(stamp) == Stamp::official(file.name) => with_status(Status::Official),
        Ok(_) => with_status(Status::OtherBuild),
        Err(error) => with_status(Status::Corrupt).because(without_path(error)),
    }
}

/// What is wrong with a file, for a message that names the file already.
pub(super) fn without_path(error: Error) -> String {
    match error {
        Error::BadTable { fault, .. } => fault,
        other => other.to_string(),
    }
}
