//! Finds a position's clock. One that is overlooked changes the verdict, so what might be one is read or refused.

use crate::error::{Result, invalid};
use crate::words::excerpt;

/// What is known of the clock from outside the position's own text.
#[derive(Debug, Clone, Copy)]
pub enum Clock<'a> {
    Unstated,
    /// A spreadsheet's clock column, by name, and the cell in it.
    Column(&'a str, &'a str),
    /// A number in a column that has no name, or one that only hints at the clock.
    Unnamed(&'a str),
    /// The caller will set another.
    Overridden,
}

pub(crate) fn counter(text: &str) -> Result<u32> {
    // A spreadsheet may have saved 40 as 40.0.
    let digits = text
        .split_once(['.', ','])
        .filter(|(_, zeros)| zeros.bytes().all(|byte| byte == b'0'))
        .map_or(text, |(whole, _)| whole);
    digits
        .parse()
        .or_else(|_| invalid!("`{}` is not a clock or move number", excerpt(text)))
}

/// Whether a column or an opcode of this name holds the plies since the last capture or pawn move.
pub(crate) fn names_the_clock(name: &str) -> bool {
    let name = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let holds = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let is_rule_count = holds(&[
        "halfmove",
        "rule50",
        "50move",
        "fiftymove",
        "sincezero",
        "sincecapture",
        "halbzu",
        "halbzü",
        "demicoup",
    ]);
    [
        "clock",
        "clockplies",
        "plyclock",
        "hmvc",
        "hmc",
        "hmclock",
        "counter50",
        "fifty",
    ]
    .contains(&name.as_str())
        || (is_rule_count && !name.starts_with("input") && !holds(&["number", "index", "total", "claim", "draw"]))
}

/// Whether a column of this name may hold the clock, in plies or in moves.
pub(crate) fn hints_at_the_clock(name: &str) -> bool {
    let name = name.to_lowercase();
    let hints = ["progress", "capture", "reversible", "zeroing", "fifty", "counter"];
    !name.starts_with("input") && hints.iter().any(|hint| name.contains(hint))
}

/// The text after a FEN's last field, if it holds a number that may be the clock.
pub(super) fn stray_number(rest: &str) -> Option<&str> {
    const SCORES: [&str; 7] = ["1-0", "0-1", "1/2-1/2", "1/2", "0.5", "1.0", "0.0"];
    // A comment may say anything.
    let rest = rest.split(['#', '%']).next()?.split("//").next()?;
    let is_suspect = |(number, operation): &(usize, &str)| {
        let words: Vec<_> = operation
            .split(|c: char| c.is_whitespace() || ",|()[]\"".contains(c))
            .filter(|word| word.contains(char::is_alphanumeric) && !SCORES.contains(word))
            .collect();
        let is_numeric = |word: &&str| {
            word.trim_start_matches(|c: char| !c.is_alphanumeric())
                .starts_with(char::is_numeric)
        };
        // An opcode's own numbers are no counters; but EPD would end them with a semicolon.
        let ends_in_counters = *number == 0
            && !rest.contains([';', '"'])
            && words.iter().rev().take_while(|word| is_numeric(word)).count() == 2;
        words.first().is_some_and(is_numeric) || ends_in_counters
    };
    rest.split(';')
        .take(2)
        .enumerate()
        .find(is_suspect)
        .map(|(_, operation)| operation.trim())
}

impl Clock<'_> {
    /// The clock, if any is given. `own` is the one in the position's text, and `stray` what else there might be one.
    pub(super) fn settle(self, own: Option<&str>, stray: Option<&str>) -> Result<Option<u32>> {
        if let Clock::Overridden = self {
            return Ok(Some(0));
        }
        match (own.map(counter).transpose()?, stray, self) {
            (Some(own), _, Clock::Column(name, cell)) if counter(cell).is_ok_and(|other| other != own) => invalid!(
                "the FEN's clock is {own} but the {name} column says {cell}; make them agree, rename the column, or give --clock"
            ),
            (Some(own), ..) => Ok(Some(own)),
            (None, Some(text), _) => invalid!(
                "`{}` after the position may be its clock; write the FEN's six fields, as in `... w - - 72 120`, or give --clock",
                excerpt(text)
            ),
            (None, None, Clock::Column(name, "")) => {
                invalid!("the FEN has no clock, and the column `{name}` is empty; fill it in, or give --clock")
            }
            (None, None, Clock::Column(_, cell)) => counter(cell).map(Some),
            (None, None, Clock::Unnamed(cell)) => invalid!(
                "the FEN has no clock, and `{cell}` may be it; name the columns in a header such as `fen,clock`, or give --clock"
            ),
            (None, None, Clock::Unstated | Clock::Overridden) => Ok(None),
        }
    }
}
