//! Lists as sentences have them.

use std::fmt::Display;

/// `a, b or c`
pub(crate) fn joined(items: &[impl Display], last_link: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.to_string(),
        [first @ .., last] => format!("{} {last_link} {last}", crate::error::list(first)),
    }
}
