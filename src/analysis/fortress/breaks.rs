//! The placements of the attacker's men that break a set-up.

use shakmaty::{Board, Chess, Color, Piece, Position, Role};

use super::SetUp;
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::{Verdict, position};
use crate::error::Result;
use crate::judge::Judge;

/// How many breaking placements of a set-up are kept, and how many placements are tried.
const KEPT: usize = 100;
const TRIED: usize = 300_000;

/// The most instructive first: with the attacker's king near, and quiet.
pub fn breaks(
    judge: &Judge,
    material: Material,
    attacker: Color,
    filter: &Filter,
    setup: &SetUp,
) -> Result<Vec<Chess>> {
    let is_free = |man: &Piece| man.color == attacker && ![Role::Pawn, Role::King].contains(&man.role);
    let men = material.pieces().filter(is_free).collect::<Vec<_>>();
    let board = setup.board();
    let target = board.king_of(!attacker).expect("a set-up has its king");
    let mut kings = Vec::from_iter(!board.occupied());
    kings.sort_by_key(|king| king.distance(target));
    let mut breaks = Vec::new();
    let mut tried = 0;
    for ring in kings.chunk_by(|a, b| a.distance(target) == b.distance(target)) {
        let mut positions = Vec::new();
        for &king in ring {
            let mut board = board.clone();
            board.set_piece_at(king, attacker.king());
            place(&mut board, &men, &mut |board| {
                positions.extend(position(board.clone(), attacker).filter(|position| filter.keeps(position)));
                tried += 1;
                tried < TRIED
            });
        }
        positions.sort_by_cached_key(|position| (!position.capture_moves().is_empty(), position.is_check()));
        for some in positions.chunks(10 * KEPT) {
            for (position, verdict) in some
                .iter()
                .zip(judge.each(some, |prober, position| prober.fresh_verdict(position)))
            {
                breaks.extend((verdict? == Verdict::Win).then(|| position.clone()));
                if breaks.len() == KEPT {
                    return Ok(breaks);
                }
            }
        }
    }
    Ok(breaks)
}

/// Goes on while `visit` says so.
fn place(board: &mut Board, men: &[Piece], visit: &mut impl FnMut(&Board) -> bool) -> bool {
    let Some((&man, rest)) = men.split_first() else {
        return visit(board);
    };
    let after_twin = board.by_piece(man).last();
    (!board.occupied())
        .into_iter()
        .filter(|&square| after_twin.is_none_or(|twin| twin < square))
        .all(|square| {
            board.set_piece_at(square, man);
            let goes_on = place(board, rest, visit);
            board.discard_piece_at(square);
            goes_on
        })
}
