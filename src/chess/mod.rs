//! The game itself: endgames by name, symmetry, FEN, PGN and the Laws. Nothing here opens a file.

pub(crate) mod as_text;
pub(crate) mod attacks;
pub mod fen;
pub mod filter;
pub mod material;
mod material_name;
pub mod pgn;
pub mod rules;
pub(crate) mod symmetry;
pub mod table_name;
