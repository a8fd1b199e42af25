//! The geometry of a whole endgame: where each position lives, and legality and moves for 4,096 positions at a time.
//!
//! docs/architecture.md explains the nouns: lane, row, strip, block, slice, plane, chart and layer.

mod chart;
mod exits;
mod lanes;
mod layer;
mod layout;
mod legal;
mod only_move;
mod quiet;
mod slice;
mod strip;
mod sweep;
#[cfg(test)]
mod tests;
mod zeroing;

pub(crate) use chart::{Chart, Plane, Stage, Staged};
pub(crate) use exits::{Exits, Known, Wanted};
pub(crate) use lanes::{Verdicts, add_lanes};
pub(crate) use layer::{Entries, Gatherer, Layer};
pub(crate) use layout::{Block, LANE_SIDE, Layout, Place, Squares, bit};
pub(crate) use only_move::MoveCounter;
pub(crate) use quiet::QuietMoves;
pub(crate) use slice::Slice;
pub(crate) use strip::{Strip, Wide};
pub(crate) use zeroing::{Zeroing, ahead};
