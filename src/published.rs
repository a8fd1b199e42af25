//! Figures that the Syzygy generator reports for the 510 endgames of up to six men, under the fifty-move rule.

use std::{collections::BTreeMap, sync::LazyLock};

use shakmaty::{ByColor, Color};

use crate::Material;

#[derive(Clone, Copy)]
pub(crate) struct Published {
    /// By side to move: the positions of each verdict, wins first.
    pub counts: ByColor<[u64; 5]>,
    /// The decided positions whose depth is more than a ply.
    pub slow: u64,
    /// The entropy of the histograms of wins, in bytes.
    pub entropy: u64,
}

/// A line an endgame: its Syzygy name, and then the fields in order.
static LINES: LazyLock<BTreeMap<&str, &str>> =
    LazyLock::new(|| include_str!("published.txt").lines().filter_map(|line| line.split_once(' ')).collect());

impl Published {
    pub fn of(material: Material) -> Option<Published> {
        let name = material.normalized();
        let numbers: Vec<u64> = LINES.get(name.to_string().as_str())?.split(' ').flat_map(str::parse).collect();
        let first = |turn: Color| if turn.is_white() == (name == material) { 0 } else { 5 };
        let counts = ByColor::new_with(|turn| std::array::from_fn(|at| numbers[first(turn) + at]));
        Some(Published { counts, slow: numbers[10], entropy: numbers[11] })
    }
}
