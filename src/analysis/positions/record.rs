//! One position of an input.

use serde::{Deserialize, Serialize};
use shakmaty::Chess;

use crate::chess::as_text;
use crate::chess::fen::{Clock, Notes, read_position};
use crate::error::{Error, Result};

/// One position of an input, readable or not.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// Where it stands: `games.csv:12`, or `argument 1`. In Parquet the number is that of the row.
    pub place: String,
    /// The text that should be a position.
    pub text: String,
    /// The position, or why it could not be read.
    #[serde(with = "as_text")]
    pub position: Result<Chess>,
    /// Its id, and what is expected of it.
    pub notes: Notes,
    /// The cells of a spreadsheet's other columns.
    pub carried: Vec<String>,
}

impl Record {
    /// A position that comes from no input.
    pub(crate) fn of_position(position: Chess) -> Record {
        Record {
            place: String::new(),
            text: String::new(),
            position: Ok(position),
            notes: Notes::default(),
            carried: Vec::new(),
        }
    }

    pub(super) fn of_text(place: String, text: &str, clock: Clock) -> Record {
        let mut notes = Notes::default();
        let position = read_position(text, clock, &mut notes);
        Record {
            place,
            text: text.trim().into(),
            position,
            notes,
            carried: Vec::new(),
        }
    }

    pub(super) fn unreadable(place: String, text: &str, error: Error) -> Record {
        Record {
            place,
            text: text.into(),
            position: Err(error),
            notes: Notes::default(),
            carried: Vec::new(),
        }
    }

    /// The file that it comes from, unless it was typed.
    pub(super) fn file(&self) -> Option<&str> {
        let (file, _line) = self.place.rsplit_once(':')?;
        Some(file)
    }
}
