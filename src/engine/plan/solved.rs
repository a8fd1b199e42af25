//! Stored endgames, as tracing reads them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::chess::material::Material;
use crate::engine::atlas::{Chart, Known, Layout, Wanted};
use crate::engine::store::{Solution, Terms};
use crate::error::Result;

/// Files of the store, by their Syzygy names.
pub(super) struct Solved(pub BTreeMap<Material, Arc<Solution>>);

impl Solved {
    /// The terms on which all of them hold.
    pub fn terms(&self) -> Terms {
        let mut terms = Terms::default();
        self.0
            .values()
            .flat_map(|solution| solution.header.contents.terms())
            .for_each(|own| terms.add(own));
        terms
    }

    /// With `needs`, positions that need more than that limit are left undecided.
    pub fn charts_within(
        &self,
        Wanted {
            material,
            turn,
            winners,
            scope,
        }: Wanted,
        needs: Option<(&Solved, u32)>,
    ) -> Result<Vec<Arc<Chart>>> {
        let name = material.normalized();
        let chart = |&winner| match material.men_of(winner) {
            1 => Chart::unwinnable(Arc::new(Layout::new(material)), turn, winner, scope),
            _ => self.0[&name].chart(
                (turn, winner),
                material != name,
                scope,
                needs.map(|(needs, moves)| (&*needs.0[&name], moves)),
            ),
        };
        winners.iter().map(|winner| chart(winner).map(Arc::new)).collect()
    }
}

impl Known for Solved {
    fn charts(&self, wanted: Wanted) -> Result<Vec<Arc<Chart>>> {
        self.charts_within(wanted, None)
    }
}
