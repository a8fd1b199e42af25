//! What the rest asks of the computer: memory, disk, locks and text files. Nothing here knows of chess.

pub mod input;
pub mod machine;
pub mod part_file;
