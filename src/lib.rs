//! Where perfect endgame play and the draw rules disagree.
//!
//! Everything starts from a [`Source`]: a set of Syzygy [`Tables`], a [`Store`] of solved endgames,
//! and the move [`Limits`] in force.
//!
//! - A [`Judge`] gives the exact verdict of a position at any clock, with a best move.
//! - A [`Survey`] counts the wins that the rule takes away in a whole endgame.
//! - An [`Auditor`] sets games against the tables and every draw rule.
//!
//! ```
//! use halfmove::{Judge, Source, Tables, Verdict, parse_position};
//!
//! let mut judge = Judge::new(Source::new(Tables::embedded()));
//! let answer = judge.judge(&parse_position("8/3B4/8/1R6/5r2/8/3K4/5k2 w")?)?;
//! assert_eq!(answer.judgement.verdict, Verdict::CursedWin);
//! # Ok::<(), halfmove::Error>(())
//! ```
//!
//! Work runs on rayon's current thread pool, and no result depends on its size.

mod atlas;
mod attacks;
#[doc(hidden)]
pub mod cli;
mod delays;
mod error;
mod fen;
mod filter;
mod find;
mod fortress;
mod games;
mod input;
mod judge;
mod lessons;
mod machine;
mod material;
mod named;
mod part_file;
mod plan;
mod positions;
mod published;
mod report;
mod rules;
mod solve;
mod store;
mod survey;
mod symmetry;
mod table_name;
mod tables;
mod unpack;
mod words;

pub use atlas::MoveKind;
pub use error::{Error, Result};
pub use fen::parse_position;
pub use filter::{Bishops, Filter};
pub use find::{Delay, Found, Query, ZugzwangKind};
pub use games::{Audit, AuditOptions, Auditor, Finding, FindingKind, Item, JudgedPly};
pub use judge::{Answer, Judge, Judgement, Line, Precision, RankedMove};
pub use material::Material;
pub use plan::{Method, Progress, Source};
pub use rules::{Cause, Events, Limit, Limits, Verdict};
pub use shakmaty;
pub use store::Store;
pub use survey::{Counts, DelayCounts, Survey, SurveyOptions, Tally};
pub use table_name::TableName;
pub use tables::Tables;
