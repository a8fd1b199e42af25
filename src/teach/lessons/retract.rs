//! Taking a move back.

use shakmaty::{Chess, Move, Position, Role, attacks};

use crate::chess::rules::position;

/// A position, and the move that leads from it to a known one.
#[derive(Clone)]
pub(super) struct Retraction {
    pub before: Chess,
    pub mv: Move,
}

/// The positions, at clock 0 and without check, from which a piece's quiet move leads to this one.
pub(super) fn retractions(reached: &Chess) -> Vec<Retraction> {
    let board = reached.board();
    let mover = !reached.turn();
    let mut found = Vec::new();
    for (to, man) in board.iter() {
        if man.color != mover || man.role == Role::Pawn {
            continue;
        }
        for from in attacks::attacks(to, man, board.occupied()) & !board.occupied() {
            let mut earlier = board.clone();
            earlier.discard_piece_at(to);
            earlier.set_piece_at(from, man);
            if let Some(before) = position(earlier, mover)
                && !before.is_check()
            {
                let mv = Move::Normal {
                    role: man.role,
                    from,
                    capture: None,
                    to,
                    promotion: None,
                };
                found.push(Retraction { before, mv });
            }
        }
    }
    found
}
