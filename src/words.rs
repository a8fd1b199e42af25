//! Small parts of sentences.

use std::fmt::Display;

/// `a, b or c`
pub fn joined(items: &[impl Display], last_link: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.to_string(),
        [first @ .., last] => format!("{} {last_link} {last}", list(first)),
    }
}

/// The same text, with a capital first letter.
pub fn capitalized(text: impl Display) -> String {
    let text = text.to_string();
    let mut letters = text.chars();
    letters
        .next()
        .map(|first| first.to_uppercase().chain(letters).collect())
        .unwrap_or_default()
}

/// `29,291,010`
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// The start of some text, safe to quote in a message.
pub fn excerpt(text: &str) -> String {
    let shown: String = text
        .chars()
        .take(40)
        .map(|c| if c.is_control() { '\u{fffd}' } else { c })
        .collect();
    if text.chars().nth(40).is_some() {
        shown + "…"
    } else {
        shown
    }
}

/// `a, b, c`
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

/// The last few of a list, which for tables are the largest, and how many more there are.
pub fn some_of<T: Display>(items: &[T]) -> String {
    match items.len() {
        ..=3 => list(items),
        all => format!("{} and {} more", list(&items[all - 2..]), all - 2),
    }
}

/// `1 game`, `2,008 games`
pub fn counted(number: u64, noun: &str) -> String {
    let plural = match noun.strip_suffix("ply") {
        _ if number == 1 => noun.into(),
        Some(stem) => format!("{stem}plies"),
        None if noun.ends_with("ch") => format!("{noun}es"),
        None => format!("{noun}s"),
    };
    format!("{} {plural}", grouped(number))
}

/// `2.3 GB`
pub fn bytes(size: u64) -> String {
    bytesize::ByteSize(size).display().si().to_string()
}
