//! What a line of EPD, or a row of a spreadsheet, says besides its position.

use serde::{Deserialize, Serialize};

/// What came with a position.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes {
    /// Its name: the opcode or column `id`, or a label before the board.
    pub id: Option<String>,
    /// Whether the clock was given, and not taken to be 0.
    pub has_clock: bool,
    /// The other operations, in their order.
    pub operations: Vec<Operation>,
}

/// One operation of EPD, such as `bm Kc3 Kd3`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operation {
    /// The opcode.
    pub code: String,
    /// As it is written, with its quotes.
    pub operand: String,
}

impl Operation {
    pub(crate) fn new(code: &str, operand: &str) -> Operation {
        Operation {
            code: code.into(),
            operand: operand.into(),
        }
    }

    /// The operand without its quotes.
    pub fn text(&self) -> &str {
        self.operand.trim_matches('"')
    }
}

impl Notes {
    /// The last operand of an opcode, without its quotes.
    pub fn get(&self, code: &str) -> Option<&str> {
        self.all(code).last()
    }

    /// Every operand of an opcode that may stand more than once.
    pub fn all<'a>(&'a self, code: &str) -> impl Iterator<Item = &'a str> {
        self.operations
            .iter()
            .filter(move |operation| operation.code.eq_ignore_ascii_case(code))
            .map(Operation::text)
            .filter(|text| !text.is_empty())
    }
}

/// Cuts what follows an EPD line's position into operations. Semicolons inside quotes are text.
pub(super) fn operations(text: &str) -> impl Iterator<Item = &str> {
    let mut in_quotes = false;
    let ends_operation = move |c| {
        if c == '"' {
            in_quotes = !in_quotes;
        }
        c == ';' && !in_quotes
    };
    text.split(ends_operation)
        .map(str::trim)
        .filter(|operation| !operation.is_empty())
}
