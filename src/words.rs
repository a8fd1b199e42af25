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
