//! How much of an endgame is held in memory at once, and where the rest waits.

mod archive;
mod room;
mod spill;

pub(crate) use archive::{Archive, BlockLayer};
pub(crate) use room::Room;
