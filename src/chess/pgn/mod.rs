//! Games and moves as people and programs write them.

mod foreign;
mod game;
mod letters;
mod notation;
mod reader;
mod scanner;
pub(crate) mod syntax;

pub(crate) use game::{Fault, Game};
pub(crate) use notation::{read_move, without_number};
pub(crate) use reader::Reader;
