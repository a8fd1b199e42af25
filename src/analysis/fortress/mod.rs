//! Ways to hold: small zones within which the defender can shuffle for ever. docs/fortresses.md gives the method.

mod attack;
mod breaks;
mod defence;
mod discover;
mod hold;
mod proved;
mod rule;
mod search;
mod seeds;
mod setup;
mod siege;
mod squares;
mod strength;
mod viewpoint;
mod zone;

use strength::Strength;

pub(crate) use breaks::breaks;
pub use defence::{Defence, Standing};
pub use discover::Discovery;
pub use proved::Fortress;
pub(crate) use rule::{Shelter, shelters};
pub use setup::SetUp;
pub(crate) use squares::{SafeSquares, Safety, safe_squares};
pub(crate) use strength::{Ranking, Strengths};
pub use zone::Zone;
