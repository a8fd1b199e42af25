//! Solved endgames on disk. docs/store.md describes the files. Nothing here knows of clocks.

mod block;
mod folder;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod header;
mod needs;
mod plane_code;
mod rank_code;
mod ranking;
mod records;
mod solution;
mod terms;
#[cfg(test)]
mod tests;
mod writer;

pub use folder::Condition;
pub use folder::Listed;
pub(crate) use folder::Permit;
pub use folder::Store;
pub use header::Sought;
pub(crate) use header::{Contents, Header};

pub use solution::Solution;
pub(crate) use terms::Terms;
pub(crate) use writer::Writer;

const _: () = assert!(
    cfg!(target_endian = "little"),
    "the codes read a vector's bytes as little-endian words"
);
