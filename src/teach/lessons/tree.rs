//! Grows an exercise's tree of turns: the whole main line, and then the nearest side lines while there is room.

use std::collections::VecDeque;

use shakmaty::{Chess, Position};

use super::exercise::{LineMove, Turn};
use super::play::{HELD_MOVES, Play, SHORT_REFUTATION, is_declared};
use super::problem::is_a_way_out;
use crate::chess::rules::{History, Verdict};
use crate::judge::{Probed, RankedMove};

/// In a full tree, so many right moves of each turn are still tried, for they may lead to a turn that it has.
const ALWAYS_TRIED: usize = 3;

/// A right move that has not been followed yet.
struct Branch {
    /// Its turn in the tree, and its place among the choices there.
    turn: usize,
    choice: usize,
    right: RankedMove,
    /// The game before it.
    game: History,
    is_main_line: bool,
}

impl Branch {
    /// Such a move costs nothing to follow.
    fn ends_the_exercise(&self) -> bool {
        let is_held = self.right.verdict == Verdict::Draw && self.game.plies() / 2 + 1 >= HELD_MOVES;
        is_held || is_a_way_out(&self.right) || is_declared(self.game.last(), &self.right)
    }
}

struct Tree<'a> {
    play: &'a Play<'a>,
    most_turns: usize,
    turns: Vec<Turn>,
    open: VecDeque<Branch>,
}

/// The turns of the main line from `start`, and others until there are `most_turns`.
pub(super) fn grow(play: &Play, start: &Chess, most_turns: usize) -> Probed<Vec<Turn>> {
    let mut tree = Tree {
        play,
        most_turns,
        turns: Vec::new(),
        open: VecDeque::new(),
    };
    tree.add_turn(&History::new(start.clone()), None)?;
    while let Some(branch) = tree.open.pop_front() {
        tree.follow(branch)?;
    }
    Ok(tree.turns)
}

impl Tree<'_> {
    /// Adds the turn at the end of `game`, which `parent` has led to, and returns its index.
    fn add_turn(&mut self, game: &History, parent: Option<&Branch>) -> Probed<usize> {
        let turn = self.turns.len();
        let is_main_turn = parent.is_none_or(|parent| parent.is_main_line);
        let problem = self.play.problem(game)?;

        let mut choices = Vec::new();
        for (choice, right) in problem.right.iter().enumerate() {
            choices.push(self.play.right_choice(&problem, right));
            let branch = Branch {
                turn,
                choice,
                right: *right,
                game: game.clone(),
                is_main_line: is_main_turn && choice == 0,
            };
            if branch.is_main_line || is_a_way_out(right) {
                self.open.push_front(branch);
            } else {
                self.open.push_back(branch);
            }
        }
        for wrong in &problem.wrong {
            choices.push(self.play.wrong_choice(&problem, wrong, SHORT_REFUTATION)?);
        }

        self.turns.push(Turn {
            position: problem.position,
            choices,
        });
        Ok(turn)
    }

    fn follow(&mut self, branch: Branch) -> Probed<()> {
        let has_room = branch.is_main_line || self.turns.len() < self.most_turns;
        if !has_room && !branch.ends_the_exercise() && branch.choice >= ALWAYS_TRIED {
            return Ok(());
        }

        let mut game = branch.game.clone();
        let sequel = self.play.play_on(&mut game, &branch.right)?;
        let next = if sequel.ending.is_some() {
            None
        } else if !branch.is_main_line
            && let Some(known) = self.turn_of(game.last())
        {
            Some(known)
        } else if has_room && sequel.reply.is_some() {
            Some(self.add_turn(&game, Some(&branch))?)
        } else {
            return Ok(());
        };

        let choice = &mut self.turns[branch.turn].choices[branch.choice];
        choice.line = sequel.reply.into_iter().map(LineMove::plain).collect();
        choice.ending = sequel.ending;
        choice.next = next;
        Ok(())
    }

    /// The turn that has this position, at the same clock and move number.
    fn turn_of(&self, wanted: &Chess) -> Option<usize> {
        self.turns.iter().position(|turn| {
            let known = &turn.position;
            known == wanted && known.halfmoves() == wanted.halfmoves() && known.fullmoves() == wanted.fullmoves()
        })
    }
}
