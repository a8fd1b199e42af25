//! Positions as people keep them: FEN, EPD, URLs and spreadsheets.

mod batch;
mod check;
mod file;
#[cfg(feature = "parquet")]
mod parquet;
mod sheet;
mod stats;

use shakmaty::Chess;

use crate::chess::fen::{Clock, Notes, read_position};
use crate::error::Result;

pub use batch::Batches;
pub use batch::Input;
pub(crate) use file::PositionFile;
pub use file::Reading;
pub(crate) use sheet::CellReader;

pub use stats::BatchStats;

/// One position of an input, readable or not.
#[derive(Debug, Clone)]
pub struct Record {
    /// The file and line, or the argument.
    pub place: String,
    /// The text that should be a position.
    pub text: String,
    pub position: Result<Chess>,
    pub notes: Notes,
    /// The cells of a spreadsheet's other columns.
    pub carried: Vec<String>,
}

impl Record {
    pub fn new(place: String, text: &str, position: Result<Chess>) -> Record {
        Record {
            place,
            text: text.into(),
            position,
            notes: Notes::default(),
            carried: Vec::new(),
        }
    }

    pub fn of_text(place: String, text: &str, clock: Clock) -> Record {
        let mut notes = Notes::default();
        let position = read_position(text, clock, &mut notes);
        Record {
            notes,
            ..Record::new(place, text.trim(), position)
        }
    }
}
