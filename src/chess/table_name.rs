//! The names of Syzygy files.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::chess::material::Material;

/// Which of an endgame's two files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Metric {
    /// Verdicts: win, draw or loss.
    Wdl,
    /// Distances to zeroing.
    Dtz,
}

/// The name of a table file, such as `KRBvKR.rtbw`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TableName {
    /// The endgame, under its Syzygy name.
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

    /// The WDL file and the DTZ file of an endgame.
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
        let is_plain = stem
            .bytes()
            .all(|letter| b"KQRBNPV".contains(&letter.to_ascii_uppercase()));
        if !is_plain {
            return None;
        }
        Some(TableName::new(stem.parse().ok()?, metric))
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ending = match self.metric {
            Metric::Wdl => "rtbw",
            Metric::Dtz => "rtbz",
        };
        write!(f, "{}.{ending}", self.material)
    }
}

impl Serialize for TableName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for TableName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<TableName, D::Error> {
        let name = String::deserialize(deserializer)?;
        TableName::of_path(Path::new(&name)).ok_or_else(|| de::Error::custom("this is not the name of a Syzygy file"))
    }
}
