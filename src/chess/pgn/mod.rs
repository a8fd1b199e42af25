//! Games and moves as people and programs write them.

mod letters;
mod notation;
mod reader;
mod syntax;

pub use notation::read_move;
pub use notation::without_number;
pub(crate) use reader::{Game, Reader};
pub(crate) use syntax::{tag_start, trimmed};
