//! The game itself: endgames by name, symmetry, FEN, PGN and the Laws. Nothing here opens a file.

pub mod attacks;
pub mod fen;
pub mod filter;
pub mod material;
pub mod pgn;
pub mod rules;
pub mod symmetry;
pub mod table_name;
