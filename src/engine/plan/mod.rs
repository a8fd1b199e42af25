//! Which endgames a question needs, where each comes from, in what order they are solved, and at what cost.

mod cost;
mod graph;
mod needs;
mod progress;
mod solved;
mod solving;
mod source;
#[cfg(test)]
mod tests;
mod view;

pub use cost::Cost;
pub(crate) use needs::Needs;
pub use progress::Progress;

pub use solving::successors;
pub use source::{Method, Source};

pub use view::View;

/// The most men that the solver takes.
pub const MAX_MEN: usize = 6;
/// The most that it takes without being asked for that very endgame, since that is a matter of seconds.
pub const UNASKED_MEN: usize = 5;
