//! Taking a move back.

use shakmaty::{Chess, Move, Position, Role, attacks};

use crate::chess::rules::position;

/// The legal positions, at clock 0, from which a quiet move leads to this one.
pub(super) fn retractions(reached: &Chess) -> impl Iterator<Item = (Chess, Move)> {
    let board = reached.board();
    let mover = !reached.turn();
    board
        .iter()
        .filter(move |(_, man)| man.color == mover && man.role != Role::Pawn)
        .flat_map(move |(to, man)| {
            (attacks::attacks(to, man, board.occupied()) & !board.occupied())
                .into_iter()
                .filter_map(move |from| {
                    let mut before = board.clone();
                    before.discard_piece_at(to);
                    before.set_piece_at(from, man);
                    let before = position(before, mover).filter(|before| !before.is_check())?;
                    Some((
                        before,
                        Move::Normal {
                            role: man.role,
                            from,
                            capture: None,
                            to,
                            promotion: None,
                        },
                    ))
                })
        })
}
