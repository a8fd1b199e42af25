//! What a line of EPD, or a row of a spreadsheet, says besides its position.

/// An EPD line's operations, each operand as it is written. Semicolons inside quotes are text.
pub(super) fn operations(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut quoted = false;
    let ends_operation = move |c| {
        quoted ^= c == '"';
        c == ';' && !quoted
    };
    let operations = text
        .split(ends_operation)
        .map(str::trim)
        .filter(|operation| !operation.is_empty());
    operations.map(|operation| {
        operation
            .split_once(char::is_whitespace)
            .map_or((operation, ""), |(code, rest)| (code, rest.trim()))
    })
}

#[derive(Debug, Clone, Default)]
pub struct Notes {
    pub id: Option<String>,
    /// Whether the clock was given, and not taken to be 0.
    pub has_clock: bool,
    /// The other opcodes, with their operands as written.
    pub operations: Vec<(String, String)>,
}

impl Notes {
    /// The operand of an opcode, without its quotes.
    pub fn get(&self, code: &str) -> Option<&str> {
        let (_, operand) = self
            .operations
            .iter()
            .rfind(|(name, _)| name.eq_ignore_ascii_case(code))?;
        Some(operand.trim_matches('"')).filter(|operand| !operand.is_empty())
    }

    /// Every operand of an opcode that may stand more than once.
    pub fn all(&self, code: &str) -> impl Iterator<Item = &str> {
        let named = self
            .operations
            .iter()
            .filter(move |(name, _)| name.eq_ignore_ascii_case(code));
        named
            .map(|(_, operand)| operand.trim_matches('"'))
            .filter(|operand| !operand.is_empty())
    }
}
