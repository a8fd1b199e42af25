//! Exercises for a coach, with every statement computed from the tables.

mod commentary;
mod compose;
mod guide;
mod questions;
mod retract;
mod solution;
mod tactics;
mod twin;
mod words;

use std::{fmt, str::FromStr};

pub(crate) use commentary::Refutation;
pub(crate) use compose::{Brief, from_endgame, from_games, from_position};
pub(crate) use guide::{Guide, Try};
use shakmaty::{Chess, Move};

use crate::{
    Error, Result,
    error::{invalid, list},
    rules::History,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Theme {
    Hold,
    Win,
    Fiftieth,
    Zugzwang,
    Claim,
    Same,
}

impl Theme {
    pub const ALL: [Theme; 6] = [Theme::Hold, Theme::Win, Theme::Fiftieth, Theme::Zugzwang, Theme::Claim, Theme::Same];

    pub fn name(self) -> &'static str {
        ["hold", "win", "fiftieth", "zugzwang", "claim", "same"][self as usize]
    }

    pub fn title(self) -> &'static str {
        [
            "Hold the fortress",
            "Win before the clock runs out",
            "Reach the fiftieth move",
            "Zugzwang",
            "May you claim?",
            "Same position or not?",
        ][self as usize]
    }
}

impl fmt::Display for Theme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Theme {
    type Err = Error;

    fn from_str(text: &str) -> Result<Theme> {
        let theme = Theme::ALL.into_iter().find(|theme| theme.name().eq_ignore_ascii_case(text));
        theme.map_or_else(|| invalid!("`{text}` is not a theme; the themes are {}", list(Theme::ALL)), Ok)
    }
}

/// A move of a line, and what there is to say about it.
#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub step: Move,
    pub comment: Option<String>,
    /// No other move keeps the verdict.
    pub only: bool,
}

impl Step {
    pub fn plain(step: Move) -> Step {
        Step { step, comment: None, only: false }
    }
}

/// A move that the student might try.
#[derive(Debug, Clone)]
pub(crate) struct Attempt {
    pub step: Move,
    pub right: bool,
    pub comment: String,
}

#[derive(Debug, Clone)]
pub(crate) struct Solution {
    /// Every legal move, best first.
    pub attempts: Vec<Attempt>,
    /// From the right move on. It ends on a move of the student's.
    pub main_line: Vec<Step>,
    /// The opponent's answer to that, unless the game is over or has left the tables.
    pub reply: Option<Move>,
    /// The most tempting wrong move and its refutation, ending likewise.
    pub mistake: Vec<Step>,
}

#[derive(Debug, Clone)]
pub(crate) enum Task {
    FindTheMove(Solution),
    /// A question about the moves that follow the diagram.
    YesOrNo {
        moves: History,
        answer: bool,
        reason: String,
    },
}

#[derive(Debug, Clone)]
pub(crate) struct Exercise {
    pub theme: Theme,
    pub title: String,
    /// What to know beforehand, or where the position comes from.
    pub background: Option<String>,
    /// The student is on move.
    pub position: Chess,
    pub prompt: String,
    pub task: Task,
    difficulty: u32,
}

impl Exercise {
    pub fn grade(&self) -> &'static str {
        match self.difficulty {
            ..18 => "easy",
            18..34 => "medium",
            _ => "hard",
        }
    }
}

#[derive(Clone)]
pub(crate) struct Lesson {
    pub title: String,
    /// From easy to hard.
    pub exercises: Vec<Exercise>,
}
