//! The order in which a layout has an endgame's men. Stored files depend on it.

use shakmaty::{Piece, Role};

use super::layout::LANE_SIDE;
use crate::chess::material::Material;

/// In how many ways the like men of a list can change places: 2 for RBR, and 6 for QQQ.
pub(super) fn permutations(men: &[Piece]) -> usize {
    let mut permutations = 1;
    for (at, man) in men.iter().enumerate() {
        permutations *= men[..=at].iter().filter(|&other| other == man).count();
    }
    permutations
}

/// How many men pick the block: all but the last two, but every pawn and at least one man. One is always left.
pub(super) fn anchor_count(material: Material) -> usize {
    let men = material.men() - 1;
    let at_least = material.pawns().max(1);
    men.saturating_sub(2).max(at_least).min(men - 1)
}

/// Pawns, the white king, then the pieces. The last two keep like pieces together, and then are Black's if they can be.
pub(super) fn men_in_order(material: Material) -> Vec<Piece> {
    let mut men: Vec<_> = material.pieces().filter(|&piece| piece != LANE_SIDE.king()).collect();
    men.sort_by_key(|man| {
        (
            man.role != Role::Pawn,
            man.role != Role::King,
            man.color == LANE_SIDE,
            man.role,
        )
    });

    let first_piece = material.pawns() + 1;
    let mut orders = Vec::new();
    for second in first_piece..men.len() {
        for first in first_piece..second {
            let mut order = men.clone();
            order.remove(second);
            order.remove(first);
            order.extend([men[first], men[second]]);
            orders.push(order);
        }
    }
    orders.into_iter().max_by_key(|order| merit(order)).unwrap_or(men)
}

fn merit(order: &[Piece]) -> impl Ord + use<> {
    let (anchors, last_two) = order.split_at(order.len() - 2);
    let like_men_together = permutations(anchors) * permutations(last_two);
    let black_at_the_end = last_two.iter().filter(|man| man.color == LANE_SIDE).count();
    (like_men_together, black_at_the_end)
}
