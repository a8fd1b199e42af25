//! What the rest asks of the computer: memory, disk, locks and text files. Nothing here knows of chess.

pub mod cancel;
pub(crate) mod input;
pub(crate) mod machine;
pub(crate) mod part_file;
