//! Ways to hold: small zones within which the defender can shuffle for ever. docs/fortresses.md gives the method.

mod attack;
mod breaks;
mod defence;
mod discover;
mod frame;
mod hold;
mod proved;
mod rule;
mod search;
mod seeds;
mod setup;
mod siege;
mod squares;
mod strength;
mod zone;

pub(crate) use breaks::breaks;
pub(crate) use defence::{Defence, Standing};
pub(crate) use discover::{Discovery, discover};
pub(crate) use proved::Fortress;
pub(crate) use rule::{Shelter, shelters};
pub(crate) use setup::SetUp;
pub(crate) use squares::{SafeSquares, safe_squares};
use strength::Strength;
pub(crate) use strength::{Ranking, Strengths};
pub(crate) use zone::Zone;
