//! The Laws of Chess on draws. Nothing here reads or writes anything.

mod arbiter;
mod claim;
mod dead;
mod depth;
mod events;
mod history;
mod laws;
mod limit;
mod moves;
mod ruling;
mod time_control;
mod verdict;

pub use arbiter::{Arbiter, Decision};
pub use claim::{Claim, ClaimRule, OpenDraw};
pub(crate) use dead::{cannot_mate, is_plainly_dead};
pub(crate) use depth::Depth;
pub(crate) use events::{AutomaticDraw, Claims};
pub use events::{DrawRule, Events};
pub use history::History;
pub(crate) use laws::Innovation;
pub use laws::{Date, Laws};
pub use limit::{Limit, Limits};
pub(crate) use moves::position;
pub use moves::{after, numbered, side_name};
pub use ruling::Ruling;
pub use time_control::{TaggedTimeControl, TimeControl};
pub use verdict::{Cause, Verdict};

/// The clock at which a game is drawn without a claim (Article 9.6.2).
pub(crate) const SEVENTY_FIVE_MOVES: u32 = 150;
