//! Dead positions (Article 5.2.2), and sides that cannot mate.
//! What is declared dead here is dead; some dead positions are missed.

use shakmaty::{Bitboard, Board, Chess, Color, Piece, Position, Role, Square, attacks};

use super::after;

/// How many plies of forced play are followed, and how many positions are searched in all.
const MOST_PLIES: u32 = 10;
const MOST_POSITIONS: u32 = 2000;
/// With more legal moves than this, a side has a free choice.
const FEW_MOVES: usize = 8;
const FEW_MEN: usize = 8;

/// Whether no series of legal moves leads to mate.
pub(super) fn is_dead(position: &Chess) -> bool {
    none_can_mate(position, &Color::ALL)
}

/// Whether no series of legal moves lets `side` give mate (Articles 5.1.2 and 6.9).
pub(crate) fn cannot_mate(position: &Chess, side: Color) -> bool {
    none_can_mate(position, &[side])
}

fn none_can_mate(position: &Chess, sides: &[Color]) -> bool {
    let mut search = Search {
        sides,
        positions_left: MOST_POSITIONS,
    };
    search.every_line_dies(position, MOST_PLIES, Choice::Narrow)
}

/// Dead as it stands, and not only because of what forced play leads to.
pub(crate) fn is_plainly_dead(position: &Chess) -> bool {
    position.is_insufficient_material() || is_walled(position)
}

/// How many moves a side had to choose from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Narrow,
    Free,
}

/// A search of all lines for a proof that none of `sides` can give mate.
struct Search<'a> {
    sides: &'a [Color],
    positions_left: u32,
}

impl Search<'_> {
    /// `last_choice` is that of the side which has just moved.
    fn every_line_dies(&mut self, position: &Chess, plies_left: u32, last_choice: Choice) -> bool {
        if self.sides.iter().all(|&side| position.has_insufficient_material(side)) {
            return true;
        }
        let moves = position.legal_moves();
        if moves.is_empty() {
            let has_mated = position.is_check() && self.sides.contains(&!position.turn());
            return !has_mated;
        }
        if is_walled(position) {
            return true;
        }

        // With a free choice for both sides, or for one among many men, play is not forced to an early end.
        let choice = if moves.len() > FEW_MOVES {
            Choice::Free
        } else {
            Choice::Narrow
        };
        let is_crowded = position.board().occupied().count() > FEW_MEN;
        let is_open_play = choice == Choice::Free && (last_choice == Choice::Free || is_crowded);
        if is_open_play || plies_left == 0 || self.positions_left == 0 {
            return false;
        }

        self.positions_left -= 1;
        moves
            .into_iter()
            .all(|mv| self.every_line_dies(&after(position, mv), plies_left - 1, choice))
    }
}

/// Whether no pawn can ever move or be taken, and no king ever be checked.
fn is_walled(position: &Chess) -> bool {
    let board = position.board();
    let ahead_of_pawns = pawns(board, Color::White).shift(8) | pawns(board, Color::Black).shift(-8);
    if board.pawns().is_empty() || !ahead_of_pawns.is_subset(board.pawns()) {
        return false;
    }
    if position.castles().any() || position.legal_ep_square().is_some() || position.is_check() {
        return false;
    }
    Color::ALL.into_iter().all(|color| keeps_the_wall(board, color))
}

/// Whether this side's men can never take a pawn, check the other king, or be taken by a pawn; nor its pawns by that king.
fn keeps_the_wall(board: &Board, color: Color) -> bool {
    let their_pawns = pawns(board, !color);
    let their_king = board.king_of(!color).expect("both kings are on the board");
    let their_kings_range = range(board, their_king, (!color).king());

    let is_harmless = |square: Square| {
        let piece = board.piece_at(square).expect("a piece stands here");
        let range = range(board, square, piece);
        let meets_pawns = range.intersects(their_pawns | guarded_by_pawns(board, !color));
        let meets_king = (range | attacked(board, range, piece)).intersects(their_kings_range);
        !meets_pawns && !meets_king
    };
    let pieces = board.by_color(color) & !board.pawns() & !board.kings();
    guarded_by_pawns(board, color).is_disjoint(their_pawns)
        && their_kings_range.is_disjoint(pawns(board, color))
        && pieces.into_iter().all(is_harmless)
}

fn pawns(board: &Board, color: Color) -> Bitboard {
    board.by_piece(color.pawn())
}

fn guarded_by_pawns(board: &Board, color: Color) -> Bitboard {
    attacked(board, pawns(board, color), color.pawn())
}

/// What `piece` attacks from any of `squares`, were the pawns alone in its way.
fn attacked(board: &Board, squares: Bitboard, piece: Piece) -> Bitboard {
    let mut attacked = Bitboard::EMPTY;
    for square in squares {
        attacked |= attacks::attacks(square, piece, board.pawns());
    }
    attacked
}

/// Every square that `piece` could come to from `start`, were the pawns alone in its way.
fn range(board: &Board, start: Square, piece: Piece) -> Bitboard {
    let mut barred = pawns(board, piece.color);
    if piece.role == Role::King {
        barred |= guarded_by_pawns(board, !piece.color);
    }

    let mut range = Bitboard::from(start);
    loop {
        let wider = range | (attacked(board, range, piece) & !barred);
        if wider == range {
            return range;
        }
        range = wider;
    }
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
