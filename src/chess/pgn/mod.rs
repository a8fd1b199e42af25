//! Games and moves as people and programs write them.

mod letters;
mod notation;
mod reader;
mod syntax;

pub(crate) use notation::{read_move, without_number};
pub(crate) use reader::{Game, Reader};
pub(crate) use syntax::{tag_start, trimmed};
