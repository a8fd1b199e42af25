//! Whole endgames: solving them, unpacking them from Syzygy files, and keeping them.
//!
//! Each module uses only those before it: `parallel`, `atlas`, `memory`, `solve`, `store` and `unpack`, `plan`, `delays`.

pub(crate) mod atlas;
pub(crate) mod delays;
pub(crate) mod memory;
mod parallel;
pub mod plan;
pub(crate) mod solve;
pub mod store;
pub(crate) mod unpack;
