//! The geometry of a whole endgame: where each position lives, and legality and moves for 4,096 positions at a time.
//!
//! docs/architecture.md explains the nouns: lane, row, strip, block, slice, plane, chart and layer.

mod address;
mod archive;
mod chart;
mod exits;
mod filtered;
mod known;
mod lanes;
mod layer;
pub(crate) mod layer_code;
mod layout;
mod legal;
mod only_move;
mod quiet;
mod refuge;
mod room;
mod scope;
mod slice;
mod sparse_bytes;
mod strip;
mod sweep;
#[cfg(test)]
mod tests;
mod zeroing;

pub(crate) use address::{Place, SliceId, StripAt};
pub(crate) use archive::Archive;
pub(crate) use chart::{Chart, Plane, Stage, Staged};
pub(crate) use exits::Exits;
pub(crate) use known::{Known, Remembering, Wanted};
pub(crate) use lanes::{Verdicts, add_lanes};
pub(crate) use layer::{Entries, Gatherer, Label, Layer};
pub(crate) use layout::{Block, LANE_SIDE, Layout, Squares};
pub(crate) use only_move::MoveCounter;
pub use only_move::MoveKind;
pub(crate) use quiet::QuietMoves;
pub(crate) use refuge::Refuge;
pub(crate) use room::Room;
pub(crate) use scope::Scope;
pub(crate) use slice::{Seen, Slice};
pub(crate) use sparse_bytes::{put_nonzero, spread};
pub(crate) use strip::{Strip, Wide};
pub(crate) use sweep::king_reach;
pub(crate) use zeroing::Zeroing;
