//! Exercises for a coach, with every statement computed from the tables. docs/lessons.md says how they are chosen.

mod arc;
mod commentary;
mod draft;
mod drawn;
mod given;
mod guide;
mod homework;
mod model;
mod play;
mod practice;
mod problem;
mod questions;
mod retract;
mod tactics;
mod theme;
mod twin;
mod words;

use std::sync::Arc;

use shakmaty::{Chess, Color, Move};

use crate::analysis::fortress::Fortress;
use crate::chess::filter::Filter;
use crate::chess::rules::{History, Limit, after};

pub use arc::{from_endgame, from_name};

pub use commentary::Refutation;
pub use given::{from_list, from_position};

pub use guide::Guide;
pub use guide::Try;
pub use homework::from_games;

pub use practice::Practice;
pub use practice::Remark;

pub use theme::Theme;

pub use words::race;

/// What the coach asked for.
#[derive(Clone)]
pub struct Brief {
    pub count: usize,
    pub seed: u64,
    /// Empty for those that suit the subject.
    pub themes: Vec<Theme>,
    pub filter: Filter,
    pub attacker: Option<Color>,
}

impl Brief {
    fn allows(&self, theme: Theme) -> bool {
        self.themes.is_empty() || self.themes.contains(&theme)
    }
}

/// A move of a line, and what there is to say about it.
#[derive(Debug, Clone)]
pub struct Step {
    pub mv: Move,
    pub comment: Option<String>,
    /// No other move keeps the verdict.
    pub only: bool,
}

impl Step {
    pub fn plain(mv: Move) -> Step {
        Step {
            mv,
            comment: None,
            only: false,
        }
    }
}

/// A move that the student might play, and what comes of it.
#[derive(Debug, Clone)]
pub struct Choice {
    pub mv: Move,
    pub right: bool,
    pub comment: String,
    /// After a right move the opponent's reply, if it was worked out. After a wrong one, the refutation.
    pub line: Vec<Step>,
    /// How the exercise ends, if it does with this move.
    pub ending: Option<String>,
    /// The number of the student's next turn.
    pub next: Option<usize>,
}

/// A position with the student to move.
#[derive(Debug, Clone)]
pub struct Turn {
    pub position: Chess,
    /// Every legal move. The one to learn comes first.
    pub choices: Vec<Choice>,
}

#[derive(Debug, Clone)]
pub struct MoveTree {
    /// The first is the exercise's.
    pub turns: Vec<Turn>,
    /// The most tempting wrong move, refuted to the end.
    pub mistake: Option<Choice>,
}

impl MoveTree {
    /// The turns of the main line, each with the student's move.
    pub fn main_turns(&self) -> impl Iterator<Item = (&Turn, &Choice)> {
        let turns = std::iter::successors(self.turns.first(), |turn| Some(&self.turns[turn.choices[0].next?]));
        turns.map(|turn| (turn, &turn.choices[0]))
    }

    pub fn main_line(&self) -> Vec<Step> {
        let steps = |(turn, choice): (&Turn, &Choice)| {
            let only = turn.choices.get(1).is_some_and(|second| !second.right);
            [
                vec![Step {
                    only,
                    ..Step::plain(choice.mv)
                }],
                choice.line.clone(),
            ]
            .concat()
        };
        self.main_turns().flat_map(steps).collect()
    }

    pub fn ending(&self) -> &str {
        self.main_turns()
            .last()
            .and_then(|(_, choice)| choice.ending.as_deref())
            .unwrap_or_default()
    }
}

#[derive(Debug, Clone)]
pub struct Question {
    /// The diagram, and any moves after it that the question is about.
    pub moves: History,
    pub answer: bool,
    pub reason: String,
    /// Play from there that shows why.
    pub line: Vec<Step>,
}

#[derive(Debug, Clone)]
pub enum Challenge {
    FindTheMove(MoveTree),
    YesOrNo(Question),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grade {
    Easy,
    Medium,
    Hard,
}

impl Grade {
    pub fn name(self) -> &'static str {
        ["easy", "medium", "hard"][self as usize]
    }
}

/// What stands above and on a diagram.
#[derive(Clone)]
pub struct Setting {
    pub theme: Theme,
    pub title: String,
    /// What to know beforehand, or where the position comes from.
    pub background: Option<String>,
    pub position: Chess,
    /// The opponent's move, where the diagram has him on move.
    pub lead_in: Option<Move>,
    /// A fortress whose zone is marked.
    pub marked: Option<Arc<Fortress>>,
}

impl Setting {
    fn new(theme: Theme, title: impl Into<String>, position: Chess) -> Setting {
        Setting {
            theme,
            title: title.into(),
            background: None,
            position,
            lead_in: None,
            marked: None,
        }
    }

    /// The position that the student faces.
    pub fn posed(&self) -> Chess {
        self.lead_in
            .map_or_else(|| self.position.clone(), |mv| after(&self.position, mv))
    }
}

#[derive(Clone)]
pub struct Exercise {
    pub setting: Setting,
    pub prompt: String,
    pub task: Challenge,
    pub grade: Grade,
    pub limit: Limit,
}

#[derive(Clone)]
pub struct Lesson {
    pub title: String,
    /// In the order of teaching.
    pub exercises: Vec<Exercise>,
}
