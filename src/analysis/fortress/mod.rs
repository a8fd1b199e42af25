//! Ways to hold: small zones within which the defender can shuffle for ever. docs/fortresses.md gives the method.
//!
//! - Of one position: its [`Defence`], and the [`safe_squares`] of each defending man.
//! - Of a whole endgame: the [`Discovery`] of its fortresses, the [`shelters`] that the move limit gives, the
//!   [`Strengths`] of its set-ups, and the positions that [`breaks`] finds against them.
//! - Each of these as a table: [`tables`].
//!
//! Inside, Black always attacks. `attack` numbers his placements, `graph` has White's set-ups and the moves between
//! them, `proof` finds what a given zone holds, and `search` looks for a small zone.

mod attack;
mod basis;
mod breaks;
mod cases;
mod class_search;
mod defence;
mod discover;
mod graph;
mod proof;
mod proved;
mod refuge;
mod search;
mod seeds;
mod setup;
mod shelter;
mod squares;
mod strength;
pub mod tables;
mod viewpoint;
mod votes;
mod way;
mod zone;

pub use basis::Basis;
pub use breaks::{Break, breaks};
pub use cases::PieceSquares;
pub use defence::{Defence, Standing};
pub use discover::Discovery;
pub use proved::Fortress;
pub use setup::SetUp;
pub use shelter::{Corner, KingSquare, Shelter, shelters};
pub use squares::{JudgedSquare, SafeSquares, Safety, safe_squares};
pub use strength::{RankedSetUp, Ranking, Strength, Strengths};
pub use zone::Zone;
