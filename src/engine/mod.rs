//! Whole endgames: solving them, unpacking them from Syzygy files, and keeping them.

pub mod atlas;
pub mod delays;
pub mod plan;
pub mod solve;
pub mod store;
pub mod unpack;
