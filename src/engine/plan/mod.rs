//! Which endgames a question needs, where each comes from, in what order they are solved, and at what cost.

mod admit;
mod cost;
mod graph;
mod needs;
mod pace;
mod progress;
mod route;
mod solved;
mod solving;
mod source;
mod tasks;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use admit::Activity;
pub(crate) use cost::{Cost, View};
pub(crate) use needs::Needs;
pub use progress::Progress;
pub use route::Method;
pub(crate) use route::{Need, Route, check_men};
pub(crate) use source::Solving;
pub use source::Source;
pub use tasks::{Estimate, cores_in_use};
pub(crate) use tasks::{Forecast, Task, successors};

/// The most men that the solver takes.
pub const MAX_SOLVED_MEN: usize = 6;
/// The most that it takes without being asked for that very endgame, since that is a matter of seconds.
pub const UNASKED_MEN: usize = 5;
/// The most that it takes even where there are files, since that is a matter of milliseconds.
const QUICK_MEN: usize = 4;
