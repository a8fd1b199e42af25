//! What a chess player would call the things that happen on the board. Nothing here probes.

use shakmaty::{Chess, Move, Position, Role, Square, attacks};

use crate::chess::rules::after;

pub(super) fn worth(role: Role) -> u32 {
    [1, 3, 3, 5, 9, 100][role as usize - 1]
}

/// A move that mates within so many moves, whatever the defence.
pub(super) fn mating_move(position: &Chess, moves: u32) -> Option<Move> {
    position
        .legal_moves()
        .into_iter()
        .find(|&mv| is_mated_within(&after(position, mv), moves - 1))
}

fn is_mated_within(position: &Chess, moves: u32) -> bool {
    if moves == 0 && !position.is_check() {
        return false;
    }
    let defences = position.legal_moves();
    match defences.is_empty() {
        true => position.is_check(),
        false => {
            moves > 0
                && defences
                    .into_iter()
                    .all(|mv| mating_move(&after(position, mv), moves).is_some())
        }
    }
}

/// Whether the move leaves one of the mover's pieces to be taken for less than it is worth.
pub(super) fn gives_a_piece_away(position: &Chess, mv: Move) -> bool {
    let next = after(position, mv);
    let won = mv.capture().into_iter().chain(mv.promotion()).map(worth).sum::<u32>();
    next.capture_moves().into_iter().any(|capture| {
        let is_guarded = after(&next, capture)
            .capture_moves()
            .iter()
            .any(|back| back.to() == capture.to());
        let lost = capture.capture().filter(|&role| role != Role::Pawn).map_or(0, worth);
        lost > won + if is_guarded { worth(capture.role()) } else { 0 }
    })
}

/// A capture of the side to move that would be stalemate.
pub(super) fn stalemating_capture(position: &Chess) -> Option<Move> {
    position
        .capture_moves()
        .into_iter()
        .find(|&capture| after(position, capture).is_stalemate())
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Motif {
    Fork,
    Skewer,
    Pin,
}

/// How the man on `prey` is won, in the `position` after the winner's move to `from`.
pub(super) fn motif(position: &Chess, from: Square, prey: Square) -> Option<Motif> {
    let board = position.board();
    let king = position.board().king_of(position.turn())?;
    let sees = |eye: Square, screen: Square, target: Square| {
        board
            .piece_at(eye)
            .is_some_and(|man| attacks::attacks(eye, man, board.occupied().without(screen)).contains(target))
    };
    let pins = |eye: Square| attacks::between(eye, king).contains(prey) && sees(eye, prey, king);
    match (
        board.attacks_from(from).contains(king),
        board.attacks_from(from).contains(prey),
    ) {
        (true, true) => Some(Motif::Fork),
        (true, false) => sees(from, king, prey).then_some(Motif::Skewer),
        _ => position.them().into_iter().any(pins).then_some(Motif::Pin),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::fen::parse_position;

    #[test]
    fn motifs_are_told_apart() {
        let of = |fen, from, prey| motif(&parse_position(fen).unwrap(), from, prey);
        assert_eq!(
            of("r3k3/8/8/8/4Q3/8/8/1K6 b", Square::E4, Square::A8),
            Some(Motif::Fork)
        );
        assert_eq!(
            of("Q3k2r/8/8/8/8/8/8/1K6 b", Square::A8, Square::H8),
            Some(Motif::Skewer)
        );
        assert_eq!(of("R3b2k/8/8/8/8/8/8/1K6 b", Square::A8, Square::E8), Some(Motif::Pin));
        assert_eq!(of("R3b3/7k/8/8/8/8/8/1K6 b", Square::A8, Square::E8), None);
    }

    #[test]
    fn a_mate_is_found_in_its_number_of_moves() {
        let position = parse_position("7k/8/5K2/8/8/8/8/R7 w").unwrap();
        assert_eq!(
            [1, 2].map(|moves| mating_move(&position, moves).is_some()),
            [false, true]
        );
    }
}
