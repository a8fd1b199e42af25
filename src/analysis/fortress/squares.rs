//! Where each defending man of one position could stand instead.

use shakmaty::{Chess, Color, Piece, Position, Role, Square};

use crate::chess::fen::with_clock;
use crate::chess::rules::{Cause, Verdict, position};
use crate::error::Result;
use crate::judge::{Judge, Judgement, Precision};

pub struct SafeSquares {
    pub man: Piece,
    pub from: Square,
    /// The attacker, unless the defender is in check.
    pub turn: Color,
    /// Each legal square, and the position with the man on it as the side to move sees it.
    pub squares: Vec<(Square, Judgement)>,
}

/// What a square is to the defender.
#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Safety {
    Safe,
    /// He holds because the win is too long from any clock.
    TooLong,
    /// He holds only thanks to the clock.
    Clock,
    Lost,
}

impl SafeSquares {
    pub fn safety(&self, judgement: &Judgement) -> Safety {
        match (
            if self.turn == self.man.color {
                -judgement.verdict
            } else {
                judgement.verdict
            },
            judgement.cause,
        ) {
            (Verdict::Win, _) => Safety::Lost,
            (Verdict::CursedWin, Some(Cause::Clock)) => Safety::Clock,
            (Verdict::CursedWin, _) => Safety::TooLong,
            _ => Safety::Safe,
        }
    }

    pub fn count(&self, kinds: &[Safety]) -> usize {
        self.squares
            .iter()
            .filter(|(_, judgement)| kinds.contains(&self.safety(judgement)))
            .count()
    }
}

pub fn safe_squares(judge: &Judge, start: &Chess, attacker: Color) -> Result<Vec<SafeSquares>> {
    let mut defenders: Vec<_> = start.board().iter().filter(|(_, man)| man.color != attacker).collect();
    defenders.sort_by_key(|(_, man)| std::cmp::Reverse(man.role));
    let turn = if start.is_check() { start.turn() } else { attacker };
    let survey = |(from, man): (Square, Piece)| {
        let mut without = start.board().clone();
        without.discard_piece_at(from);
        let moved = |to: Square| {
            let mut board = without.clone();
            board.set_piece_at(to, man);
            Some((to, with_clock(&position(board, turn)?, start.halfmoves())))
        };
        // A bishop stays on its colour.
        let reachable = (!without.occupied())
            .into_iter()
            .filter(|to| man.role != Role::Bishop || to.is_light() == from.is_light());
        let (squares, positions): (Vec<_>, Vec<_>) = reachable.filter_map(moved).unzip();
        let judgements = judge.each(&positions, |prober, position| {
            prober.judgement(position, Precision::Verdict)
        });
        Ok(SafeSquares {
            man,
            from,
            turn,
            squares: squares
                .into_iter()
                .zip(judgements)
                .map(|(square, judgement)| Ok((square, judgement?)))
                .collect::<Result<_>>()?,
        })
    };
    defenders.into_iter().map(survey).collect()
}
