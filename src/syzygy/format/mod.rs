//! A reader of whole Syzygy files, which shakmaty-syzygy can only probe a position at a time.
//!
//! A file holds one *part* for each side to move and each file of the leading pawn. A part is a run of
//! values, compressed by pairing and Huffman coding, in the order of an index over the men's squares.

mod header;
mod index;
mod inflate;
mod lead;
mod parse;
mod scheme;

pub(crate) use header::{Header, Subtable};
pub(crate) use index::Indexer;

/// Why a file cannot be read.
type Fault = String;

fn malformed<T>(what: &str) -> Result<T, Fault> {
    Err(format!("corrupt: {what}"))
}
