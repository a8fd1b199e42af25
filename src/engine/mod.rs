//! Whole endgames: solving them, unpacking them from Syzygy files, and keeping them.

pub(crate) mod atlas;
pub(crate) mod delays;
pub mod plan;
pub(crate) mod solve;
pub mod store;
pub mod unpack;
