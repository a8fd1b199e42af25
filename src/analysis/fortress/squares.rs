//! Where each defending man of one position could stand instead.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color, Piece, Position, Role, Square};

use super::defence::verdict_for;
use crate::chess::as_text;
use crate::chess::fen::with_clock;
use crate::chess::rules::{Cause, Verdict, position};
use crate::error::Result;
use crate::judge::{Judge, Judgement, Precision};

/// One defending man, moved to every square while the others stay in place.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SafeSquares {
    /// The man.
    #[serde(with = "as_text")]
    pub man: Piece,
    /// Where he stands.
    #[serde(with = "as_text")]
    pub from: Square,
    /// The side to move: the attacker, unless the defender is in check.
    #[serde(with = "as_text")]
    pub turn: Color,
    /// Each legal square.
    pub squares: Vec<JudgedSquare>,
}

/// The position with a defending man on one square.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JudgedSquare {
    /// The square.
    #[serde(with = "as_text")]
    pub square: Square,
    /// What it is to the defender.
    pub safety: Safety,
    /// For the side to move.
    pub judgement: Judgement,
}

/// What a square is to the defender.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Safety {
    /// He does not lose in theory.
    Safe,
    /// He holds because the win is too long from any clock.
    TooLong,
    /// He holds only thanks to the clock.
    Clock,
    /// He loses, under the rule too.
    Lost,
}

impl SafeSquares {
    /// How many squares are of this kind.
    pub fn count(&self, safety: Safety) -> usize {
        self.squares.iter().filter(|square| square.safety == safety).count()
    }
}

/// Judges the position with each defending man on every other square. A bishop stays on its colour.
///
/// ```
/// use halfmove::analysis::fortress::{Safety, safe_squares};
/// use halfmove::{Judge, Source, Tables, parse_position, shakmaty::Color};
///
/// let judge = Judge::new(Source::new(Tables::embedded()));
/// let men = safe_squares(&judge, &parse_position("7k/8/6KP/8/4B3/8/8/8 w")?, Color::White)?;
/// assert!(men[0].count(Safety::Lost) > men[0].count(Safety::Safe));
/// # Ok::<(), halfmove::Error>(())
/// ```
pub fn safe_squares(judge: &Judge, start: &Chess, attacker: Color) -> Result<Vec<SafeSquares>> {
    let mut defenders: Vec<_> = start.board().iter().filter(|(_, man)| man.color != attacker).collect();
    defenders.sort_by_key(|(_, man)| Reverse(man.role));
    let turn = if start.is_check() { start.turn() } else { attacker };

    let mut men = Vec::new();
    for (from, man) in defenders {
        judge.source().cancel().check()?;
        let moved = with_man_moved(start, from, turn);
        let judgements = judge.each(&moved, |prober, (_, position)| {
            prober.judgement(position, Precision::Verdict)
        });

        let mut squares = Vec::new();
        for ((square, _), judgement) in moved.into_iter().zip(judgements) {
            let judgement = judgement?;
            let safety = match verdict_for(attacker, turn, &judgement) {
                Verdict::Win => Safety::Lost,
                Verdict::CursedWin if judgement.cause == Some(Cause::Clock) => Safety::Clock,
                Verdict::CursedWin => Safety::TooLong,
                _ => Safety::Safe,
            };
            squares.push(JudgedSquare {
                square,
                safety,
                judgement,
            });
        }
        men.push(SafeSquares {
            man,
            from,
            turn,
            squares,
        });
    }
    Ok(men)
}

/// Each square on which the man of `from` could legally stand, and the position with him there.
fn with_man_moved(start: &Chess, from: Square, turn: Color) -> Vec<(Square, Chess)> {
    let mut others = start.board().clone();
    let man = others.remove_piece_at(from).expect("a man stands there");

    let mut moved = Vec::new();
    for to in !others.occupied() {
        if man.role == Role::Bishop && to.is_light() != from.is_light() {
            continue;
        }
        let mut board = others.clone();
        board.set_piece_at(to, man);
        if let Some(position) = position(board, turn) {
            moved.push((to, with_clock(&position, start.halfmoves())));
        }
    }
    moved
}
