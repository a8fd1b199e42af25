//! A set of set-ups, in letters and in words.

use std::fmt;

use serde::Serialize;
use shakmaty::{Bitboard, Board, Role};

use super::cases::{Case, PieceSquares};
use super::setup::SetUp;
use crate::chess::material::role_name;
use crate::chess::rules::side_name;
use crate::words::joined;

/// A set of set-ups.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Zone {
    /// Sorted, and at least one.
    setups: Vec<SetUp>,
    pub(super) is_forgiving: bool,
}

impl Zone {
    /// A zone that is not yet known to be forgiving.
    pub(super) fn new(mut setups: Vec<SetUp>) -> Zone {
        setups.sort_unstable();
        Zone {
            setups,
            is_forgiving: false,
        }
    }

    /// Each of them.
    pub fn setups(&self) -> &[SetUp] {
        &self.setups
    }

    /// How many there are.
    pub fn size(&self) -> usize {
        self.setups.len()
    }

    /// Whether the defender's men on a board stand in one of the set-ups.
    pub fn has(&self, board: &Board) -> bool {
        self.setup_on(board).is_some()
    }

    fn setup_on(&self, board: &Board) -> Option<SetUp> {
        let setup = SetUp::on(board, self.setups[0].defender())?;
        self.setups.contains(&setup).then_some(setup)
    }

    /// Whether each man may take any of his squares, wherever the others stand.
    pub fn is_free(&self) -> bool {
        Case::enclosing(&self.setups).setups().len() == self.size()
    }

    /// Whether every legal move within the zone holds, in each position that it holds. If not, there is always a move
    /// within it that does, and the defender has to find that one.
    pub fn is_forgiving(&self) -> bool {
        self.is_forgiving
    }

    /// Every square that each man takes in some set-up. Unless the zone [is free](Zone::is_free), not all of them go
    /// together.
    pub fn squares(&self) -> Vec<PieceSquares> {
        Case::enclosing(&self.setups).men
    }

    /// Squares that do all go together, for a diagram of `board`. They include its set-up, if the zone has that.
    pub fn free_squares(&self, board: &Board) -> Vec<PieceSquares> {
        if self.is_free() {
            return self.squares();
        }
        Case::largest(&self.setups, self.setup_on(board)).men
    }

    /// The rule, which allows exactly these set-ups: `knight on e5, king on g8 or h7, bishop on g7 or h8`.
    ///
    /// Unless the zone [is forgiving](Zone::is_forgiving), a second sentence says so. The caller adds the last full stop.
    pub fn in_words(&self) -> String {
        let rule = if self.is_free() {
            listed(&phrases(&self.squares()))
        } else {
            self.cases_in_words()
        };
        if self.is_forgiving {
            return rule;
        }
        let attacker = side_name(!self.setups[0].defender());
        format!("{rule}. Some moves within these squares fail: the right one depends on where {attacker}'s men stand")
    }

    /// `pawn on g7; and either king on g8 with rook on f6 or h6; or king on h7 with rook on f6`
    fn cases_in_words(&self) -> String {
        let fixed: Vec<_> = self.squares().into_iter().filter(PieceSquares::is_fixed).collect();

        let mut fixed_phrases = Vec::new();
        let mut alternatives = Vec::new();
        for case in Case::covering(&self.setups) {
            let mut men = fixed.clone();
            men.extend(case.men.iter().filter(|man| !fixed.contains(man)));
            fixed_phrases = phrases(&men);
            let moving = fixed_phrases.split_off(fixed.len());
            alternatives.push(match &moving[..] {
                [first, rest @ ..] if !rest.is_empty() => format!("{first} with {}", rest.join(" and ")),
                _ => moving.concat(),
            });
        }

        let alternatives = alternatives.join("; or ");
        if fixed.is_empty() {
            alternatives
        } else {
            format!("{}; and either {alternatives}", listed(&fixed_phrases))
        }
    }
}

/// For each man, such as `one bishop on f6`.
fn phrases(men: &[PieceSquares]) -> Vec<String> {
    let mut phrases = Vec::new();
    for (at, man) in men.iter().enumerate() {
        let is_alike = |other: &&PieceSquares| other.piece == man.piece;
        let is_of_a_pair = man.piece.role != Role::Pawn && men.iter().filter(is_alike).count() == 2;
        let is_first = men[..at].iter().filter(is_alike).count() == 0;

        let name = role_name(man.piece.role);
        let who = if man.count > 1 {
            format!("{name}s")
        } else if is_of_a_pair && is_first {
            format!("one {name}")
        } else if is_of_a_pair {
            format!("the other {name}")
        } else {
            name.into()
        };
        phrases.push(format!("{who} on {}", squares_in_words(man.squares)));
    }
    phrases
}

/// Parted by commas, or by semicolons if they have commas of their own.
fn listed(phrases: &[String]) -> String {
    let has_commas = phrases.iter().any(|phrase| phrase.contains(','));
    phrases.join(if has_commas { "; " } else { ", " })
}

/// `g8, h7 or h8`
fn squares_in_words(squares: Bitboard) -> String {
    let mut names: Vec<_> = squares.into_iter().map(|square| square.to_string()).collect();
    names.sort();
    joined(&names, "or")
}

/// `kg8 bg7 ne5;kh7 bg7 ne5`
impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let setups: Vec<_> = self.setups.iter().map(SetUp::to_string).collect();
        f.write_str(&setups.join(";"))
    }
}
