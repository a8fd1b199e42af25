//! Solved endgames on disk. docs/store.md describes the files. Nothing here knows of clocks.

mod block;
mod folder;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod header;
mod names;
mod needs;
mod plane_code;
mod publish;
mod rank_code;
mod ranking;
mod records;
mod solution;
mod spool;
mod terms;
#[cfg(test)]
mod tests;
mod upkeep;
mod writer;

pub use folder::Store;
pub(crate) use header::{Contents, Header, Sought};
pub(crate) use publish::Permit;
pub(crate) use solution::{NeedsWithin, Solution};
pub(crate) use terms::Terms;
pub(crate) use upkeep::{Checking, Condition, Listed, Removal};
pub(crate) use writer::Writer;

const _: () = assert!(
    cfg!(target_endian = "little"),
    "the codes read a vector's bytes as little-endian words"
);
