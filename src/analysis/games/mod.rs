//! Audits games against the tables and every draw rule, and finds the game that a claim is about.
//!
//! An [`Auditor`] reads PGN and gives an [`Audit`] of each game. A [`Collection`] adds audits up, [`tables`] turns
//! both into tables of results, and a [`Gate`] says which findings fail a check.

mod annotate;
mod audit;
mod auditor;
mod claim;
mod collection;
mod ending;
mod entries;
mod examine;
mod finding;
mod gate;
mod mistakes;
mod options;
mod players;
mod review;
mod segment;
mod set_up;
mod split;
pub mod tables;
mod termination;

pub use audit::{Audit, Item, JudgedPly};
pub use auditor::Auditor;
pub use claim::GameAtClaim;
pub use collection::{Collection, Conversion, MissingEndgame, NotableGames};
pub use finding::{Finding, FindingKind};
pub use gate::{Gate, GateFailure};
pub use options::AuditOptions;
pub use set_up::{FirstPosition, Given};
