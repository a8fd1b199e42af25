//! An exercise that is worked out: its diagram, what is asked, and what comes of each move.

use serde::{Deserialize, Serialize};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move};

use super::theme::Theme;
use crate::analysis::fortress::Zone;
use crate::chess::as_text;
use crate::chess::rules::{Limit, after};

/// One exercise of a lesson.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Exercise {
    /// The diagram and its title.
    pub setting: Setting,
    /// What the student is asked, in sentences.
    pub prompt: String,
    /// The task, with its solution.
    pub task: Challenge,
    /// How hard it is.
    pub grade: Grade,
    /// The move limit in force in the diagram.
    pub limit: Limit,
}

impl Exercise {
    /// `yes` or `no`, or the right first moves. Moves that are to be declared come last, after the word `declare`.
    pub fn answer(&self) -> String {
        let turn = match &self.task {
            Challenge::YesOrNo(question) if question.answer => return "yes".into(),
            Challenge::YesOrNo(_) => return "no".into(),
            Challenge::FindTheMove(tree) => tree.first_turn(),
        };

        let mut words = Vec::new();
        let mut declared = Vec::new();
        for choice in turn.choices.iter().filter(|choice| choice.right) {
            let name = SanPlus::from_move(turn.position.clone(), choice.mv).to_string();
            if choice.is_declared {
                declared.push(name);
            } else {
                words.push(name);
            }
        }
        if !declared.is_empty() {
            words.push("declare".into());
            words.append(&mut declared);
        }
        words.join(" ")
    }
}

/// What stands above and on a diagram.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// The kind of exercise.
    pub theme: Theme,
    /// Its heading.
    pub title: String,
    /// What to know beforehand, or where the position comes from.
    pub background: Option<String>,
    /// The diagram.
    #[serde(with = "as_text")]
    pub position: Chess,
    /// The opponent's move, where the diagram has him on move.
    #[serde(with = "as_text")]
    pub lead_in: Option<Move>,
    /// A fortress's zone, to be marked on the diagram. The background has it in words.
    #[serde(skip)]
    pub zone: Option<Zone>,
}

impl Setting {
    pub(super) fn new(theme: Theme, title: impl Into<String>, position: Chess) -> Setting {
        Setting {
            theme,
            title: title.into(),
            background: None,
            position,
            lead_in: None,
            zone: None,
        }
    }

    /// The position that the student faces.
    pub fn posed(&self) -> Chess {
        match self.lead_in {
            Some(mv) => after(&self.position, mv),
            None => self.position.clone(),
        }
    }
}

/// How hard an exercise is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// The point shows at once.
    Easy,
    /// Neither easy nor hard.
    Medium,
    /// The right move is hard to tell from wrong ones, or a race is won by a move.
    Hard,
}

impl Grade {
    /// The name used in tables.
    pub fn name(self) -> &'static str {
        match self {
            Grade::Easy => "easy",
            Grade::Medium => "medium",
            Grade::Hard => "hard",
        }
    }
}

/// What the student is to do.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Challenge {
    /// Play the position out.
    FindTheMove(MoveTree),
    /// Answer a question.
    YesOrNo(Question),
}

/// A question about the diagram, or about a game that goes on from it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Question {
    /// The moves from the diagram that the question is about, if any.
    #[serde(with = "as_text")]
    pub moves: Vec<Move>,
    /// The position after them.
    #[serde(with = "as_text")]
    pub position: Chess,
    /// Whether the answer is yes.
    pub answer: bool,
    /// Why, in sentences.
    pub reason: String,
    /// Play from `position` that shows why.
    pub line: Vec<LineMove>,
}

/// The positions in which the student may find himself to move, and how they lead to one another.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct MoveTree {
    /// The first is the exercise's own position.
    pub turns: Vec<Turn>,
    /// The most tempting wrong first move, refuted to the end.
    pub mistake: Option<Choice>,
}

impl MoveTree {
    /// The exercise's own position.
    pub fn first_turn(&self) -> &Turn {
        &self.turns[0]
    }

    /// The turns that the student meets if he always plays the move to learn.
    pub fn main_turns(&self) -> impl Iterator<Item = &Turn> {
        std::iter::successors(self.turns.first(), |turn| Some(&self.turns[turn.best().next?]))
    }

    /// The last of those turns.
    pub fn last_turn(&self) -> &Turn {
        self.main_turns().last().unwrap_or(self.first_turn())
    }

    /// The moves of both sides in the main line. A last move that is only declared is not among them.
    pub fn main_line(&self) -> Vec<LineMove> {
        let mut line = Vec::new();
        for turn in self.main_turns() {
            let best = turn.best();
            if best.is_declared {
                break;
            }
            line.push(LineMove {
                only: turn.has_an_only_move(),
                ..LineMove::plain(best.mv)
            });
            line.extend_from_slice(&best.line);
        }
        line
    }

    /// How the main line ends.
    pub fn ending(&self) -> Ending {
        self.last_turn().best().ending.clone().unwrap_or_default()
    }
}

/// A position with the student to move.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Turn {
    /// The position.
    #[serde(with = "as_text")]
    pub position: Chess,
    /// Every legal move: the one to learn, the other right ones, and then the wrong ones.
    pub choices: Vec<Choice>,
}

impl Turn {
    /// The move to learn.
    pub fn best(&self) -> &Choice {
        &self.choices[0]
    }

    /// The other moves that are right.
    pub fn alternatives(&self) -> impl Iterator<Item = &Choice> {
        self.choices.iter().skip(1).filter(|choice| choice.right)
    }

    /// Whether there are several moves, and just one is right.
    pub fn has_an_only_move(&self) -> bool {
        self.choices.len() > 1 && self.alternatives().next().is_none()
    }
}

/// A move that the student might choose, and what comes of it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// The move.
    #[serde(with = "as_text")]
    pub mv: Move,
    /// Whether it keeps the result.
    pub right: bool,
    /// Whether it is to be declared with a claim of a draw, and not played (Article 9.3.1).
    pub is_declared: bool,
    /// Why it is right or wrong.
    pub comment: String,
    /// After a right move, the opponent's reply, if it was worked out. After a wrong one, the refutation.
    pub line: Vec<LineMove>,
    /// How the exercise ends, if it does with this move and its reply.
    pub ending: Option<Ending>,
    /// Where the student's next turn stands in [`MoveTree::turns`], if it was worked out.
    pub next: Option<usize>,
}

/// Why an exercise is over.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ending {
    /// In sentences.
    pub text: String,
    /// Whether the student has won a man or promoted, so that the opponent's last reply is of no interest.
    pub rest_is_technique: bool,
}

impl Ending {
    pub(super) fn new(text: impl Into<String>) -> Ending {
        Ending {
            text: text.into(),
            rest_is_technique: false,
        }
    }
}

/// A move of a line, and what there is to say about it.
#[derive(Debug, Clone, Serialize)]
pub struct LineMove {
    /// The move.
    #[serde(with = "as_text")]
    pub mv: Move,
    /// A sentence, such as `Zugzwang.`
    pub comment: Option<String>,
    /// Whether no other move keeps the result.
    pub only: bool,
}

impl LineMove {
    /// A move with nothing to say about it.
    pub fn plain(mv: Move) -> LineMove {
        LineMove {
            mv,
            comment: None,
            only: false,
        }
    }
}
