//! The losing twin of a drawn position: almost the same, and lost.

use serde::Serialize;
use shakmaty::{Board, Chess, Color, Position, Role, Square};

use super::refutation::Refutation;
use crate::chess::as_text;
use crate::chess::rules::{Verdict, position, side_name};
use crate::judge::{Precision, Probed, Prober};

/// A win that takes fewer plies is a trick, and says little of the set-up.
const SLOW: u32 = 7;

/// A lost position that differs in one thing from a drawn one. The attacker is to move in both.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Twin {
    /// The drawn position.
    #[serde(with = "as_text")]
    pub original: Chess,
    /// The lost one.
    #[serde(with = "as_text")]
    pub position: Chess,
    /// What is different, in words that follow "with".
    pub change: String,
    /// How the attacker wins.
    pub refutation: Refutation,
    /// Whether the move limit draws it all the same.
    pub is_too_long: bool,
}

/// What makes a twin teach less, gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Flaws {
    depends_on_the_move: bool,
    is_too_long: bool,
    is_a_trick: bool,
}

struct Candidate<'a> {
    flaws: Flaws,
    /// The place of its change among those of `original`.
    order: usize,
    original: &'a Chess,
    position: Chess,
    change: String,
}

impl Twin {
    /// Up to `most` twins of these positions, with changes of several kinds. The best come first.
    pub(super) fn find(prober: &Prober, originals: &[Chess], most: usize) -> Probed<Vec<Twin>> {
        let mut candidates = Vec::new();
        for original in originals {
            let attacker = original.turn();
            for (order, change) in changes(original.board(), attacker).into_iter().enumerate() {
                if let Some(position) = position(change.board, attacker)
                    && let Some(flaws) = flaws(prober, &position)?
                {
                    candidates.push(Candidate {
                        flaws,
                        order,
                        original,
                        position,
                        change: change.in_words,
                    });
                }
            }
        }
        candidates.sort_by_key(|candidate| (candidate.flaws, candidate.order));

        let mut twins: Vec<Twin> = Vec::new();
        for candidate in candidates {
            let alike = twins.iter().filter(|twin| twin.change == candidate.change).count();
            if twins.len() < most && alike <= most / 4 {
                twins.push(Twin {
                    refutation: Refutation::of(prober, &candidate.position)?,
                    is_too_long: prober.fresh_verdict(&candidate.position)?.is_drawn_by_rule(),
                    original: candidate.original.clone(),
                    position: candidate.position,
                    change: candidate.change,
                });
            }
        }
        Ok(twins)
    }
}

/// `None` if the position is no twin at all: it is not won, or won only for a man left hanging.
fn flaws(prober: &Prober, twin: &Chess) -> Probed<Option<Flaws>> {
    let attacker = twin.turn();
    // This also rules out a twin in which the attacker is in check.
    let Some(passed) = position(twin.board().clone(), !attacker) else {
        return Ok(None);
    };
    let judgement = prober.judgement(twin, Precision::Verdict)?;
    let is_quick = judgement.plies < SLOW;
    let has_a_man_hanging = is_quick && !twin.capture_moves().is_empty();
    if !judgement.verdict.wins_in_theory() || has_a_man_hanging {
        return Ok(None);
    }
    Ok(Some(Flaws {
        depends_on_the_move: !prober.fresh_verdict(&passed)?.loses_in_theory(),
        is_too_long: judgement.verdict != Verdict::Win,
        // A pawn's move makes any distance short.
        is_a_trick: is_quick && twin.board().by_piece(attacker.pawn()).is_empty(),
    }))
}

/// One square along a rank or a file.
#[derive(Clone, Copy)]
enum Shift {
    Left,
    Right,
    Down,
    Up,
}

impl Shift {
    const ALL: [Shift; 4] = [Shift::Left, Shift::Right, Shift::Down, Shift::Up];

    fn of(self, square: Square) -> Option<Square> {
        let file = square.file();
        let rank = square.rank();
        Some(match self {
            Shift::Left => Square::from_coords(file.offset(-1)?, rank),
            Shift::Right => Square::from_coords(file.offset(1)?, rank),
            Shift::Down => Square::from_coords(file, rank.offset(-1)?),
            Shift::Up => Square::from_coords(file, rank.offset(1)?),
        })
    }

    fn in_words(self) -> &'static str {
        match self {
            Shift::Left => "one file to the left",
            Shift::Right => "one file to the right",
            Shift::Down => "one rank down",
            Shift::Up => "one rank up",
        }
    }
}

struct Change {
    board: Board,
    in_words: String,
}

/// The boards near this one, those that teach most first.
fn changes(board: &Board, attacker: Color) -> Vec<Change> {
    let mut changes = bishop_changes(board, attacker);
    for from in board.pawns() {
        for to in Shift::ALL.into_iter().rev().filter_map(|shift| shift.of(from)) {
            if let Some(board) = with_man_moved(board, from, to) {
                let in_words = format!("the pawn on {to} instead of {from}");
                changes.push(Change { board, in_words });
            }
        }
    }
    for shift in Shift::ALL {
        if let Some(board) = with_all_shifted(board, shift, attacker) {
            let in_words = format!("the set-up {}", shift.in_words());
            changes.push(Change { board, in_words });
        }
    }
    changes.extend(bishop_changes(board, !attacker));
    changes
}

/// A side's only bishop, on the neighbouring squares of the other colour.
fn bishop_changes(board: &Board, side: Color) -> Vec<Change> {
    let mut changes = Vec::new();
    let Some(from) = board.by_piece(side.bishop()).single_square() else {
        return changes;
    };
    for to in Shift::ALL.into_iter().filter_map(|shift| shift.of(from)) {
        if let Some(board) = with_man_moved(board, from, to) {
            let in_words = format!("{}'s bishop on the other colour", side_name(side));
            changes.push(Change { board, in_words });
        }
    }
    changes
}

fn with_man_moved(board: &Board, from: Square, to: Square) -> Option<Board> {
    if board.occupied().contains(to) {
        return None;
    }
    let mut changed = board.clone();
    let man = changed.remove_piece_at(from)?;
    changed.set_piece_at(to, man);
    Some(changed)
}

/// The attacker's pieces stay where the edge stops them; all other men must go along.
fn with_all_shifted(board: &Board, shift: Shift, attacker: Color) -> Option<Board> {
    let mut shifted = Board::empty();
    for (from, man) in board.iter() {
        let to = match shift.of(from) {
            Some(to) => to,
            None if man.color == attacker && man.role != Role::Pawn => from,
            None => return None,
        };
        if shifted.occupied().contains(to) {
            return None;
        }
        shifted.set_piece_at(to, man);
    }
    Some(shifted)
}
