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
mod time_control;
mod verdict;

pub use arbiter::{Arbiter, Decision};
pub use claim::Claim;
pub use claim::ClaimRule;
pub use claim::OpenDraw;
pub(crate) use claim::Ruling;
pub(crate) use dead::{cannot_mate, is_dead, is_plainly_dead};
pub(crate) use depth::Depth;
pub use events::Events;

pub use history::History;
pub use laws::Date;
pub(crate) use laws::Innovation;
pub use laws::Laws;
pub use limit::{Limit, Limits};
pub use moves::after;
pub use moves::numbered;
pub(crate) use moves::position;
pub use moves::side_name;

pub use time_control::TimeControl;
pub use verdict::{Cause, Verdict};

/// The clock at which a game is drawn without a claim (Article 9.6.2).
pub(crate) const SEVENTY_FIVE_MOVES: u32 = 150;
