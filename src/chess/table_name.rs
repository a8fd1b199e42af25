//! The names of Syzygy files.

use std::fmt;
use std::path::Path;

use crate::chess::material::Material;

/// Which of an endgame's two files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Metric {
    Wdl,
    Dtz,
}

/// The name of a table file, such as `KRBvKR.rtbw`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TableName {
    pub material: Material,
    pub(crate) metric: Metric,
}

impl TableName {
    pub(crate) fn new(material: Material, metric: Metric) -> TableName {
        TableName {
            material: material.normalized(),
            metric,
        }
    }

    pub fn both(material: Material) -> [TableName; 2] {
        [Metric::Wdl, Metric::Dtz].map(|metric| TableName::new(material, metric))
    }

    pub(crate) fn of_path(path: &Path) -> Option<TableName> {
        let metric = match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "rtbw" => Metric::Wdl,
            "rtbz" => Metric::Dtz,
            _ => return None,
        };
        let stem = path.file_stem()?.to_str()?;
        // Only plain names count: `._KRvK` and `KRvK (1)` are strays.
        let plain = stem
            .bytes()
            .all(|letter| b"KQRBNPV".contains(&letter.to_ascii_uppercase()));
        Some(TableName::new(plain.then(|| stem.parse().ok())??, metric))
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}.{}",
            self.material,
            if self.metric == Metric::Wdl { "rtbw" } else { "rtbz" }
        )
    }
}
