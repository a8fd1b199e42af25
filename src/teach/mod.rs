//! Lessons, practice games and the named positions. Nothing here knows of HTML.

#[cfg(feature = "cli")]
pub mod lessons;
pub mod named;
