//! Lessons and practice games, with every statement computed from the tables. docs/lessons.md says how the exercises
//! are chosen.
//!
//! A [`Lesson`] is made from an endgame, a named position, one position or a list; a [`Gathering`] makes one from files
//! of positions or of games. A [`Practice`] plays a whole game against the student, and a [`Guide`] has what a coach
//! needs to teach one fortress.
//!
//! Inside, an exercise is first a `Draft`: a position and an aim, which are cheap to make and to reject. Only the drafts
//! that are chosen are played out into a [`MoveTree`].

mod arc;
mod coverage;
mod draft;
mod exercise;
mod gathering;
mod given;
mod guide;
mod homework;
mod lesson;
mod model;
mod natural;
mod options;
mod play;
mod pools;
mod practice;
mod problem;
mod questions;
mod refutation;
mod retract;
mod rule;
mod sampled;
mod tactics;
mod theme;
mod tree;
mod twin;
mod words;

pub use exercise::{Challenge, Choice, Ending, Exercise, Grade, LineMove, MoveTree, Question, Setting, Turn};
pub use gathering::Gathering;
pub use given::Entry;
pub use guide::{Guide, Mistake, Try};
pub use lesson::Lesson;
pub use options::{LessonOptions, MOST_EXERCISES};
pub use practice::{ClaimAnswer, Exchange, GameEnd, Hint, Practice, Remark};
pub use refutation::Refutation;
pub use theme::Theme;
pub use twin::Twin;
pub use words::race;
