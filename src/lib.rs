//! Where perfect endgame play and the draw rules disagree.
//!
//! Everything starts from a [`Source`]: a set of Syzygy [`Tables`], a [`Store`] of solved endgames,
//! and the move [`Limits`] in force.
//!
//! | To | Use | As the command |
//! |---|---|---|
//! | get the exact verdict of a position at any clock, with a best move | [`Judge`] | `probe` |
//! | answer files of positions | [`Probe`](analysis::positions::Probe) | `probe` |
//! | count the wins that the rule takes away in a whole endgame | [`Survey`] | `survey` |
//! | count or list a class of positions | [`Query`] | `find` |
//! | set games against the tables and every draw rule | [`Auditor`] | `games` |
//! | rule on a claim of a draw | [`Arbiter`] | `claim` |
//! | see how a position is held, or find an endgame's fortresses | [`Defence`], [`Discovery`] | `fortress` |
//! | make a lesson, or play a practice game | [`teach::lessons`] | `lesson`, `practise` |
//! | plan, build, list or clean the store | [`analysis::inventory`] | `store` |
//! | list, fetch or check Syzygy files | [`syzygy`] | `tables` |
//!
//! ```
//! use halfmove::{Judge, Source, Tables, Verdict, parse_position};
//!
//! let judge = Judge::new(Source::new(Tables::embedded()));
//! let answer = judge.judge(&parse_position("8/3B4/8/1R6/5r2/8/3K4/5k2 w")?)?;
//! assert_eq!(answer.judgement.verdict, Verdict::CursedWin);
//! # Ok::<(), halfmove::Error>(())
//! ```
//!
//! Each analysis gives plain data, which has serde, and the command's own tables of results as a [`Table`].
//!
//! Work runs on rayon's current thread pool, and solving on as many threads of its own. No result depends on their
//! number. [`Progress`] hears of long work, and [`Cancel`] stops it.
//!
//! The default feature `cli` is the command line, with its data frames and plots. Set `default-features = false` for
//! the library alone, and add the features `parquet` and `fetch` to read Parquet files and to download tables.

pub mod analysis;
pub mod chess;
pub mod engine;
pub mod error;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
pub mod judge;
pub mod system;
pub mod syzygy;
pub mod teach;
#[doc(hidden)]
pub mod words;

pub use analysis::find::{Delay, Found, MoveKind, Query, ZugzwangKind};
pub use analysis::fortress::{Defence, Discovery, Fortress, SetUp, Standing, Zone};
pub use analysis::games::{Audit, AuditOptions, Auditor, Finding, FindingKind, Item, JudgedPly};
pub use analysis::survey::{Counts, DelayCounts, Survey, SurveyOptions, Tally};
pub use analysis::table::Table;
pub use chess::fen::parse_position;
pub use chess::filter::{Bishops, Filter};
pub use chess::material::Material;
pub use chess::rules::{Arbiter, Cause, ClaimRule, Decision, Events, Limit, Limits, Verdict};
pub use chess::table_name::TableName;
pub use engine::plan::{Method, Progress, Source};
pub use engine::store::Store;
pub use error::{Error, Remedy, Result};
pub use judge::{Answer, Judge, Judgement, Line, Precision, RankedMove};
pub use shakmaty;
pub use system::cancel::Cancel;
pub use syzygy::Tables;
