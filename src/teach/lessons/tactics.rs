//! What a chess player would call the things that happen on the board. Nothing here probes.

use shakmaty::{Chess, Move, Position, Role, Square, attacks};

use crate::chess::fen::with_clock;
use crate::chess::rules::{after, position};

/// The same position as a new diagram: with the clock at 0 and, unless en passant is possible, at move 1.
pub(super) fn afresh(old: &Chess) -> Chess {
    match old.legal_ep_square() {
        Some(_) => with_clock(old, 0),
        None => position(old.board().clone(), old.turn()).expect("the position is legal"),
    }
}

pub(super) fn changes_material(mv: Move) -> bool {
    mv.is_capture() || mv.is_promotion()
}

/// In pawns.
fn worth(role: Role) -> u32 {
    match role {
        Role::Pawn => 1,
        Role::Knight | Role::Bishop => 3,
        Role::Rook => 5,
        Role::Queen => 9,
        Role::King => 100,
    }
}

/// What a move captures and promotes to, in pawns.
pub(super) fn gain(mv: Move) -> u32 {
    mv.capture().map_or(0, worth) + mv.promotion().map_or(0, worth)
}

/// A move that mates within so many moves, whatever the defence.
pub(super) fn mating_move(position: &Chess, moves: u32) -> Option<Move> {
    let mut legal = position.legal_moves().into_iter();
    legal.find(|&mv| is_mated_within(&after(position, mv), moves - 1))
}

fn is_mated_within(position: &Chess, moves: u32) -> bool {
    if moves == 0 {
        return position.is_checkmate();
    }
    let defences = position.legal_moves();
    if defences.is_empty() {
        return position.is_check();
    }
    let fails = |&mv: &Move| mating_move(&after(position, mv), moves).is_some();
    defences.iter().all(fails)
}

/// A move of the side to move that captures on this square.
pub(super) fn capture_on(position: &Chess, square: Square) -> Option<Move> {
    let mut captures = position.capture_moves().into_iter();
    captures.find(|capture| capture.to() == square)
}

/// Whether the move leaves one of the mover's pieces to be taken for less than it is worth.
pub(super) fn gives_a_piece_away(position: &Chess, mv: Move) -> bool {
    let next = after(position, mv);
    next.capture_moves().into_iter().any(|capture| {
        let piece = capture.capture().filter(|&role| role != Role::Pawn);
        let lost = piece.map_or(0, worth);
        let is_guarded = capture_on(&after(&next, capture), capture.to()).is_some();
        let taken_back = if is_guarded { worth(capture.role()) } else { 0 };
        lost > gain(mv) + taken_back
    })
}

/// A capture of the side to move that would be stalemate.
pub(super) fn stalemating_capture(position: &Chess) -> Option<Move> {
    let mut captures = position.capture_moves().into_iter();
    captures.find(|&capture| after(position, capture).is_stalemate())
}

/// Whether a move leaves a man whom it would be stalemate to take.
pub(super) fn offers_stalemate(position: &Chess, mv: Move) -> bool {
    stalemating_capture(&after(position, mv)).is_some()
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Motif {
    Fork,
    Skewer,
    Pin,
}

/// How the man on `prey` is won, in the `position` after the winner's move to `hunter`.
pub(super) fn motif(position: &Chess, hunter: Square, prey: Square) -> Option<Motif> {
    let board = position.board();
    let king = board.king_of(position.turn())?;
    let sees_through = |from: Square, screen: Square, target: Square| {
        let others = board.occupied().without(screen);
        let man = board.piece_at(from);
        man.is_some_and(|man| attacks::attacks(from, man, others).contains(target))
    };

    let attacked = board.attacks_from(hunter);
    if attacked.contains(king) && attacked.contains(prey) {
        return Some(Motif::Fork);
    }
    if attacked.contains(king) {
        return sees_through(hunter, king, prey).then_some(Motif::Skewer);
    }
    let pins = |from: Square| attacks::between(from, king).contains(prey) && sees_through(from, prey, king);
    position.them().into_iter().any(pins).then_some(Motif::Pin)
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
        assert!(mating_move(&position, 1).is_none());
        assert!(mating_move(&position, 2).is_some());
    }
}
