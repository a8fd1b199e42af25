//! Lessons, practice games and the named positions. Nothing here knows of HTML.

pub mod lessons;
pub mod named;
