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

pub use breaks::breaks;
pub use defence::{Defence, Standing};
pub use discover::Discovery;
pub use proved::Fortress;

pub use rule::Shelter;
pub use rule::shelters;
pub use setup::SetUp;

pub use squares::SafeSquares;
pub use squares::Safety;
pub use squares::safe_squares;

pub use strength::Ranking;
pub use strength::Strengths;
pub use zone::Zone;
