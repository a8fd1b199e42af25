//! The losing twin of a drawn position: almost the same, and lost.

use shakmaty::{Board, Chess, Color, Piece, Position, Role, Square};

use super::Refutation;
use crate::chess::rules::{Verdict, position, side_name};
use crate::judge::{Precision, Probed, Prober};

/// A win that takes fewer plies is a trick, and says little of the set-up.
const SLOW: u32 = 7;

#[derive(Debug, Clone)]
pub struct Twin {
    /// The drawn position, and its twin. The attacker is to move in both.
    pub original: Chess,
    pub position: Chess,
    /// What is different, to follow "with".
    pub change: String,
    pub refutation: Refutation,
    /// Whether the move limit draws it all the same.
    pub is_too_long: bool,
}

fn shifted(square: Square, (files, ranks): (i32, i32)) -> Option<Square> {
    Some(Square::from_coords(
        square.file().offset(files)?,
        square.rank().offset(ranks)?,
    ))
}

/// Each nearby board with its change in words, those that teach most first.
fn changes(board: &Board, attacker: Color) -> Vec<(Board, String)> {
    const STEPS: [(i32, i32); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];
    let moved = |from: Square, man: Piece, mv| {
        let to = shifted(from, mv).filter(|&to| !board.occupied().contains(to))?;
        Some((
            board
                .iter()
                .map(|(square, other)| if square == from { (to, man) } else { (square, other) })
                .collect::<Board>(),
            to,
        ))
    };
    let of_bishops = |side: Color| {
        let others = board
            .by_piece(side.bishop())
            .into_iter()
            .flat_map(move |from| STEPS.map(|mv| moved(from, side.bishop(), mv)));
        let is_alone = board.by_piece(side.bishop()).count() == 1;
        others
            .flatten()
            .filter(move |_| is_alone)
            .map(move |(board, _)| (board, format!("{}'s bishop on the other colour", side_name(side))))
    };
    let mut changes: Vec<_> = of_bishops(attacker).collect();
    for (from, pawn) in board.iter().filter(|(_, man)| man.role == Role::Pawn) {
        let others = STEPS.into_iter().rev().filter_map(|mv| moved(from, pawn, mv));
        changes.extend(others.map(|(board, to)| (board, format!("the pawn on {to} instead of {from}"))));
    }
    for (mv, way) in STEPS
        .into_iter()
        .zip(["file to the left", "file to the right", "rank down", "rank up"])
    {
        // The attacker's men go along as far as the board lets them.
        let along = |(square, man): (Square, Piece)| {
            Some((
                shifted(square, mv).or((man.color == attacker && man.role != Role::Pawn).then_some(square))?,
                man,
            ))
        };
        let men: Option<Board> = board.iter().map(along).collect();
        let whole = men.filter(|men| men.occupied().count() == board.occupied().count());
        changes.extend(whole.map(|board| (board, format!("the set-up one {way}"))));
    }
    changes.extend(of_bishops(!attacker));
    changes
}

impl Twin {
    /// Up to `most` twins of these positions, with changes of several kinds. The best come first.
    pub(super) fn of(prober: &Prober, originals: &[Chess], most: usize) -> Probed<Vec<Twin>> {
        let mut found = Vec::new();
        for original in originals {
            let attacker = original.turn();
            for (order, (board, change)) in changes(original.board(), attacker).into_iter().enumerate() {
                let Some(twin) = position(board.clone(), attacker).filter(|twin| !twin.is_check()) else {
                    continue;
                };
                let judgement = prober.judgement(&twin, Precision::Verdict)?;
                let Some(passed) = position(board, !attacker).filter(|_| judgement.verdict.wins_in_theory()) else {
                    continue;
                };
                // A twin is lost for what it is, and not for whose move it is or for a man left hanging.
                let is_lost_anyway = prober.fresh_verdict(&passed)?.loses_in_theory();
                let is_slow = judgement.plies >= SLOW || twin.board().by_piece(attacker.pawn()).any();
                if !twin.capture_moves().is_empty() && judgement.plies < SLOW {
                    continue;
                }
                let flaws = [!is_lost_anyway, judgement.verdict != Verdict::Win, !is_slow];
                found.push(((flaws, order), original, twin, change));
            }
        }
        found.sort_by_key(|&(key, ..)| key);
        let mut twins = Vec::<Twin>::new();
        for (_, original, position, change) in found {
            if twins.len() < most && twins.iter().filter(|twin| twin.change == change).count() <= most / 4 {
                let refutation = Refutation::of(prober, &position)?;
                let is_too_long = prober.fresh_verdict(&position)?.is_drawn_by_rule();
                twins.push(Twin {
                    original: original.clone(),
                    position,
                    change,
                    refutation,
                    is_too_long,
                });
            }
        }
        Ok(twins)
    }
}
