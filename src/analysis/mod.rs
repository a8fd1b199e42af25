//! The questions that users ask. Each analysis returns plain data and its tables of results, and prints nothing.

pub mod find;
pub mod fortress;
pub mod games;
pub mod inventory;
pub mod positions;
pub mod survey;
pub mod table;
pub mod table_files;
