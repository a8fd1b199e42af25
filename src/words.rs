//! Small parts of sentences.

use std::fmt::Display;

/// `a, b or c`
pub(crate) fn joined(items: &[impl Display], last_link: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.to_string(),
        [first @ .., last] => format!("{} {last_link} {last}", crate::error::list(first)),
    }
}

pub(crate) fn capitalized(text: impl Display) -> String {
    let text = text.to_string();
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

/// `29,291,010`
pub(crate) fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}
