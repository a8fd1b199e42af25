//! Figures that the Syzygy generator reports for the 510 endgames of up to six men, under the fifty-move rule.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use shakmaty::ByColor;

use crate::chess::material::Material;

#[derive(Clone, Copy)]
pub(crate) struct Published {
    /// By side to move: the positions of each verdict, wins first.
    pub counts: ByColor<[u64; 5]>,
    /// How widely the wins are spread over depths: the sum of the square root of each depth's share.
    pub spread_of_wins: f64,
    pub spread_of_losses: f64,
    /// About the most plies that a win takes to leave this endgame. A limit above that changes nothing in it.
    pub longest_phase: u32,
}

/// A line an endgame: its Syzygy name, five counts with White to move and five with Black, the two spreads in
/// hundredths, and the longest phase.
static LINES: LazyLock<BTreeMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("published.txt").lines();
    lines.filter_map(|line| line.split_once(' ')).collect()
});

impl Published {
    pub fn of(material: Material) -> Option<Published> {
        let name = material.normalized();
        let line = LINES.get(name.to_string().as_str())?;
        let numbers: Vec<u64> = line.split(' ').flat_map(str::parse).collect();
        let (&white, rest) = numbers.split_first_chunk()?;
        let (&black, rest) = rest.split_first_chunk()?;
        let &[wins, losses, longest_phase] = rest else {
            return None;
        };
        let counts = ByColor { white, black };
        Some(Published {
            counts: if name == material {
                counts
            } else {
                counts.into_swapped()
            },
            spread_of_wins: wins as f64 / 100.0,
            spread_of_losses: losses as f64 / 100.0,
            longest_phase: longest_phase as u32,
        })
    }
}
