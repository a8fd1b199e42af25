//! Finds a position's clock. One that is overlooked changes the verdict, so what might be one is read or refused.

use crate::error::{Remedy, Result, invalid, unsettled};
use crate::words::excerpt;

/// What is known of the clock from outside the position's own text.
#[derive(Debug, Clone, Copy)]
pub enum Clock<'a> {
    /// Nothing.
    Unstated,
    /// A spreadsheet has a column for it.
    Column {
        /// The column's heading.
        name: &'a str,
        /// What it holds in this row.
        cell: &'a str,
    },
    /// A number stands in a column that has no name, or one that only hints at the clock.
    Unnamed(&'a str),
    /// The caller will set another.
    Overridden,
}

impl Clock<'_> {
    /// The clock, if any is given. `own` is the one in the position's text, and `rest` is what follows the FEN there.
    pub(super) fn settle(self, own: Option<&str>, rest: &str) -> Result<Option<u32>> {
        if let Clock::Overridden = self {
            return Ok(Some(0));
        }

        if let Some(own) = own {
            let own = counter(own)?;
            if let Clock::Column { name, cell } = self
                && counter(cell).is_ok_and(|other| other != own)
            {
                unsettled!(
                    Remedy::GiveClock,
                    "the FEN's clock is {own} but the {name} column says {cell}; make them agree, or rename the column"
                );
            }
            return Ok(Some(own));
        }

        if let Some(stray) = stray_number(rest) {
            unsettled!(
                Remedy::GiveClock,
                "`{}` after the position may be its clock; write the FEN's six fields, as in `... w - - 72 120`",
                excerpt(stray)
            );
        }
        match self {
            Clock::Column { name, cell: "" } => unsettled!(
                Remedy::GiveClock,
                "the FEN has no clock, and the column `{name}` is empty; fill it in"
            ),
            Clock::Column { cell, .. } => Ok(Some(counter(cell)?)),
            Clock::Unnamed(cell) => unsettled!(
                Remedy::GiveClock,
                "the FEN has no clock, and `{cell}` may be it; name the columns in a header such as `fen,clock`"
            ),
            Clock::Unstated | Clock::Overridden => Ok(None),
        }
    }
}

/// Reads a clock or a move number. A spreadsheet may have saved 40 as `40.0` or `40,0`, and NumPy as `4.0e+01`.
pub(crate) fn counter(text: &str) -> Result<u32> {
    if text.contains('+')
        && let Ok(number) = text.parse::<f64>()
        && f64::from(number as u32) == number
    {
        return Ok(number as u32);
    }

    let digits = match text.split_once(['.', ',']) {
        Some((whole, fraction)) if fraction.bytes().all(|byte| byte == b'0') => whole,
        _ => text,
    };
    match digits.parse() {
        Ok(number) => Ok(number),
        Err(_) => invalid!("`{}` is not a clock or move number", excerpt(text)),
    }
}

/// Whether a column or an opcode of this name holds the plies since the last capture or pawn move.
pub(crate) fn names_the_clock(name: &str) -> bool {
    const NAMES: &[&str] = &[
        "clock",
        "clockplies",
        "plyclock",
        "hmvc",
        "hmc",
        "hmclock",
        "counter50",
        "fifty",
    ];
    const PARTS: &[&str] = &[
        "halfmove",
        "rule50",
        "50move",
        "fiftymove",
        "sincezero",
        "sincecapture",
        "halbzu",
        "halbzü",
        "demicoup",
    ];
    /// As in `halfmove_number` and `fifty_move_draw`.
    const PARTS_OF_OTHER_THINGS: &[&str] = &["number", "index", "total", "claim", "draw"];

    let name = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    NAMES.contains(&name.as_str())
        || (has_any(&name, PARTS) && !has_any(&name, PARTS_OF_OTHER_THINGS) && !is_carried_by_us(&name))
}

/// Whether a column of this name may hold the clock, in plies or in moves.
pub(crate) fn hints_at_the_clock(name: &str) -> bool {
    const HINTS: &[&str] = &["progress", "capture", "reversible", "zeroing", "fifty", "counter"];

    let name = name.to_lowercase();
    has_any(&name, HINTS) && !is_carried_by_us(&name)
}

fn has_any(name: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| name.contains(part))
}

/// Our own tables call an input's column `input_NAME` where they have one of that name themselves.
fn is_carried_by_us(name: &str) -> bool {
    name.starts_with("input")
}

/// The part of the text after a FEN's last field that holds a number which may be the clock.
fn stray_number(rest: &str) -> Option<&str> {
    // A comment may say anything.
    let rest = rest.split(['#', '%']).next()?;
    let rest = rest.split("//").next()?;

    // An opcode's own numbers are no counters; but EPD would end them with a semicolon.
    let is_epd = rest.contains([';', '"']);
    for part in rest.split(';').take(2) {
        let words = words_but_scores(part);
        let begins_with_number = words.first().is_some_and(|word| is_numeric(word));
        let last_numbers = words.iter().rev().take_while(|word| is_numeric(word)).count();
        if begins_with_number || (!is_epd && last_numbers == 2) {
            return Some(part.trim());
        }
    }
    None
}

fn words_but_scores(text: &str) -> Vec<&str> {
    const SCORES: &[&str] = &["1-0", "0-1", "1/2-1/2", "1/2", "0.5", "1.0", "0.0"];

    text.split(|c: char| c.is_whitespace() || ",|()[]\"".contains(c))
        .filter(|word| word.contains(char::is_alphanumeric) && !SCORES.contains(word))
        .collect()
}

fn is_numeric(word: &str) -> bool {
    let bare = word.trim_start_matches(|c: char| !c.is_alphanumeric());
    bare.starts_with(char::is_numeric)
}
