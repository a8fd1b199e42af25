//! Dead positions (Article 5.2.2), and sides that cannot mate.
//! What is declared dead here is dead; some dead positions are missed.

use shakmaty::{Bitboard, Chess, Color, Piece, Position, Role, Square, attacks};

use super::after;

const DEPTH: u32 = 10;
const POSITIONS: u32 = 2000;

/// Whether no series of legal moves leads to mate.
pub(crate) fn is_dead(position: &Chess) -> bool {
    none_can_mate(position, &Color::ALL)
}

/// Whether no series of legal moves lets `side` give mate (Articles 5.1.2 and 6.9).
pub(crate) fn cannot_mate(position: &Chess, side: Color) -> bool {
    none_can_mate(position, &[side])
}

fn none_can_mate(position: &Chess, sides: &[Color]) -> bool {
    every_line_dies(position, sides, (DEPTH, false), &mut { POSITIONS })
}

/// Dead as it stands, and not only because of what forced play leads to.
pub(crate) fn is_plainly_dead(position: &Chess) -> bool {
    position.is_insufficient_material() || is_walled(position)
}

/// `had_choice` says that the side that just moved had many moves.
fn every_line_dies(position: &Chess, sides: &[Color], (depth, had_choice): (u32, bool), budget: &mut u32) -> bool {
    if sides.iter().all(|&side| position.has_insufficient_material(side)) {
        return true;
    }
    let moves = position.legal_moves();
    if moves.is_empty() {
        return !(position.is_check() && sides.contains(&!position.turn()));
    } else if is_walled(position) {
        return true;
    }
    // With many moves for both sides, or for one among many men, play is not forced to an end within the depth.
    let has_choice = moves.len() > 8;
    if (has_choice && (had_choice || position.board().occupied().count() > 8)) || depth == 0 || *budget == 0 {
        return false;
    }
    *budget -= 1;
    moves
        .into_iter()
        .all(|mv| every_line_dies(&after(position, mv), sides, (depth - 1, has_choice), budget))
}

/// Whether no pawn can ever move or be taken, and no king ever be checked.
fn is_walled(position: &Chess) -> bool {
    let board = position.board();
    let pawns = |color: Color| board.by_piece(color.pawn());
    let ahead = pawns(Color::White).shift(8) | pawns(Color::Black).shift(-8);
    if board.pawns().is_empty() || !ahead.is_subset(board.pawns()) {
        return false;
    }
    if position.castles().any() || position.legal_ep_square().is_some() || position.is_check() {
        return false;
    }
    let attacked_from = |squares: Bitboard, piece: Piece| {
        squares.into_iter().fold(Bitboard::EMPTY, |all, square| {
            all | attacks::attacks(square, piece, board.pawns())
        })
    };
    let guarded = |color: Color| attacked_from(pawns(color), color.pawn());
    // Every square that a man could stand on, were the pawns alone in his way.
    let range = |start: Square, piece: Piece| {
        let barred = pawns(piece.color)
            | if piece.role == Role::King {
                guarded(!piece.color)
            } else {
                Bitboard::EMPTY
            };
        let mut range = Bitboard::from(start);
        loop {
            let wider = range | (attacked_from(range, piece) & !barred);
            if wider == range {
                return range;
            }
            range = wider;
        }
    };
    Color::ALL.into_iter().all(|color| {
        let their_king = range(
            board.king_of(!color).expect("both kings are on the board"),
            (!color).king(),
        );
        let pieces = board.by_color(color) & !board.pawns() & !board.kings();
        let harmless = |square| {
            let piece = board.piece_at(square).expect("a piece stands here");
            let range = range(square, piece);
            range.is_disjoint(pawns(!color) | guarded(!color))
                && (range | attacked_from(range, piece)).is_disjoint(their_king)
        };
        guarded(color).is_disjoint(pawns(!color))
            && their_king.is_disjoint(pawns(color))
            && pieces.into_iter().all(harmless)
    })
}

#[cfg(test)]
mod tests {
    use super::is_dead;
    use crate::chess::fen::parse_position;

    fn dead(fen: &str) -> bool {
        is_dead(&parse_position(fen).unwrap())
    }

    #[test]
    fn finds_each_kind_of_dead_position() {
        assert!(dead("8/8/4k3/8/8/2B1K3/8/8 w"), "too little material");
        assert!(dead("k7/1Q6/8/8/8/8/8/7K b"), "the queen must be taken");
        assert!(dead("kR6/8/1K6/8/8/8/8/7N b"), "the only move leaves a lone knight");
        assert!(dead("7k/5K2/6P1/8/8/8/8/8 b"), "stalemate");
        assert!(dead("4k3/8/8/p2p2p1/P2P2P1/8/8/4K3 w"), "a wall");
        assert!(
            dead("2b1k3/8/8/1p1p1p1p/1P1P1P1P/8/8/2B1K3 w"),
            "a wall that neither bishop can touch"
        );
    }

    #[test]
    fn leaves_alive_what_could_end_in_mate() {
        assert!(!dead("8/8/4k3/8/8/2N1K1N1/8/8 w"), "two knights can mate with help");
        assert!(!dead("8/8/2n1k3/8/8/2B1K3/8/8 w"));
        assert!(!dead("4k3/8/8/p2p4/P2P4/8/8/4K3 w"), "the wall has a gap");
        assert!(!dead("4k3/8/8/p2p2p1/P2P2P1/8/8/2B1K3 w"), "the bishop can take a pawn");
        assert!(!dead("4k3/8/8/p2p2p1/P2P2P1/8/7P/4K3 w"), "a pawn can move");
        assert!(!dead("R3k3/8/4K3/8/8/8/8/8 b"), "mate is not a dead position");
    }
}
