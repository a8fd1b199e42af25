//! Figures that the Syzygy generator reports for the 510 endgames of up to six men, under the fifty-move rule.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use shakmaty::{ByColor, Color};

use crate::chess::material::Material;

#[derive(Clone, Copy)]
pub(crate) struct Published {
    /// By side to move: the positions of each verdict, wins first.
    pub counts: ByColor<[u64; 5]>,
    /// How widely the wins, and the losses, are spread over depths: the sum of the square root of each depth's share.
    pub spread: [f64; 2],
}

/// A line an endgame: its Syzygy name, the counts with White and with Black to move, and the spreads in hundredths.
static LINES: LazyLock<BTreeMap<&str, &str>> = LazyLock::new(|| {
    include_str!("published.txt")
        .lines()
        .filter_map(|line| line.split_once(' '))
        .collect()
});

impl Published {
    pub fn of(material: Material) -> Option<Published> {
        let name = material.normalized();
        let numbers: Vec<u64> = LINES
            .get(name.to_string().as_str())?
            .split(' ')
            .flat_map(str::parse)
            .collect();
        let first = |turn: Color| if turn.is_white() == (name == material) { 0 } else { 5 };
        let counts = ByColor::new_with(|turn| std::array::from_fn(|at| numbers[first(turn) + at]));
        Some(Published {
            counts,
            spread: [10, 11].map(|at| numbers[at] as f64 / 100.0),
        })
    }
}
