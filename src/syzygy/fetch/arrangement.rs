//! Where on a mirror a file lies.

use shakmaty::Color;

use crate::chess::table_name::{Metric, TableName};

/// How a mirror arranges its files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrangement {
    Lichess,
    Sesse,
    /// All files in one folder.
    Flat,
}

impl Arrangement {
    /// All that the mirror at `url` may have, likeliest first.
    pub fn likely_at(url: &str) -> [Arrangement; 3] {
        if url.contains("sesse.net") {
            [Arrangement::Sesse, Arrangement::Lichess, Arrangement::Flat]
        } else {
            [Arrangement::Lichess, Arrangement::Sesse, Arrangement::Flat]
        }
    }

    /// The folder of a file, with its closing slash.
    pub fn folder(self, name: TableName) -> String {
        let material = name.material;
        let metric = match name.metric {
            Metric::Wdl => "wdl",
            Metric::Dtz => "dtz",
        };
        match (self, material.men()) {
            (Arrangement::Flat, _) => String::new(),
            (Arrangement::Lichess, ..=5) => format!("3-4-5-{metric}/"),
            (Arrangement::Lichess, 6) => format!("6-{metric}/"),
            (Arrangement::Lichess, _) => {
                let white = material.men_of(Color::White);
                let black = material.men_of(Color::Black);
                let pawns = if material.pawns() > 0 { "pawnful" } else { "pawnless" };
                format!("7/{white}v{black}_{pawns}/")
            }
            (Arrangement::Sesse, ..=5) => "3-4-5/".into(),
            (Arrangement::Sesse, men) => format!("{men}-{}/", metric.to_uppercase()),
        }
    }
}
