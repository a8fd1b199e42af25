//! The geometry of a whole endgame: where each position lives, and legality and moves for 4,096 positions at a time.
//!
//! docs/engine.md explains the nouns: lane, row, strip, block, slice, plane, chart and layer.

mod address;
mod bits;
mod captures;
mod chart;
mod exits;
mod filtered;
mod known;
mod lanes;
mod layer;
pub(crate) mod layer_code;
mod layout;
mod legal;
mod link;
mod order;
mod plane;
mod promotions;
mod quiet;
mod scope;
mod sparse_bytes;
mod strip;
mod sweep;
#[cfg(test)]
mod tests;
mod weight;
mod zeroing;

pub(crate) use address::{Place, SliceId, StripAt};
pub(crate) use bits::{bits_below, has_bit, set_bits};
pub(crate) use chart::Chart;
pub(crate) use exits::Exits;
pub use exits::MoveKind;
pub(crate) use known::{Known, Remembering, Sides, Wanted};
pub(crate) use lanes::{Verdicts, add_lanes};
pub(crate) use layer::{Entries, Gatherer, Label, Layer};
pub(crate) use layout::{Block, LANE_SIDE, Layout, MAX_ROWS, Size, Squares};
pub(crate) use plane::{Plane, Stage, Staged};
pub(crate) use promotions::{Counting, RipePawn};
pub(crate) use quiet::QuietMoves;
pub(crate) use scope::{Scope, Stretch};
pub(crate) use sparse_bytes::{put_nonzero, spread};
pub(crate) use strip::{Counted, Strip, Wide};
pub(crate) use sweep::king_reach;
pub(crate) use zeroing::Zeroing;
