//! Stored endgames, as tracing reads them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::chess::material::Material;
use crate::engine::atlas::{Chart, Known, Layout, Sides, Wanted};
use crate::engine::store::{NeedsWithin, Solution, Terms};
use crate::error::Result;

/// Files of the store.
pub(super) struct Solved {
    /// By their Syzygy names.
    pub solutions: BTreeMap<Material, Arc<Solution>>,
}

/// Leaves undecided the positions that need a limit of more than so many moves.
#[derive(Clone, Copy)]
pub(super) struct Within<'a> {
    pub needs: &'a Solved,
    pub moves: u32,
}

impl Solved {
    /// The file of an endgame, in either colouring.
    pub fn of(&self, material: Material) -> &Solution {
        &self.solutions[&material.normalized()]
    }

    /// The terms on which all of them hold.
    pub fn terms(&self) -> Terms {
        let mut all = Terms::default();
        for terms in self
            .solutions
            .values()
            .filter_map(|solution| solution.header.contents.terms())
        {
            all.add(terms);
        }
        all
    }

    pub fn charts_within(&self, wanted: Wanted, within: Option<Within>) -> Result<Vec<Arc<Chart>>> {
        let Wanted {
            material,
            turn,
            winners,
            scope,
        } = wanted;
        let chart = |winner| {
            if material.men_of(winner) == 1 {
                return Chart::unwinnable(Arc::new(Layout::new(material)), turn, winner, scope);
            }
            let is_swapped = material != material.normalized();
            let needs = within.map(|within| NeedsWithin {
                needs: within.needs.of(material),
                limit: within.moves,
            });
            self.of(material)
                .chart(Sides { turn, winner }, is_swapped, scope, needs)
        };
        winners.iter().map(|&winner| chart(winner).map(Arc::new)).collect()
    }
}

impl Known for Solved {
    fn charts(&self, wanted: Wanted) -> Result<Vec<Arc<Chart>>> {
        self.charts_within(wanted, None)
    }
}
