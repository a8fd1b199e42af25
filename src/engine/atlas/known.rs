//! The verdicts of endgames that are already solved, as the tracing of another asks for them.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use shakmaty::Color;

use super::chart::Chart;
use super::scope::Scope;
use crate::chess::material::Material;
use crate::error::Result;

/// The charts that are asked of an endgame.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub material: Material,
    pub turn: Color,
    /// A chart for each.
    pub winners: &'a [Color],
    pub scope: Scope<'a>,
}

/// One side's winning, with one side to move.
#[derive(Clone, Copy)]
pub(crate) struct Sides {
    pub turn: Color,
    pub winner: Color,
}

impl Sides {
    /// The same in the other colouring.
    pub fn swapped(self) -> Sides {
        Sides {
            turn: !self.turn,
            winner: !self.winner,
        }
    }
}

/// Where the verdicts of later endgames come from.
pub(crate) trait Known: Sync {
    fn charts(&self, wanted: Wanted) -> Result<Vec<Arc<Chart>>>;

    /// Some slices or blocks of a stored endgame, in its usual layout.
    fn part(&self, material: Material, sides: Sides, scope: Scope) -> Result<Chart> {
        let wanted = Wanted {
            material,
            turn: sides.turn,
            winners: &[sides.winner],
            scope,
        };
        let chart = self.charts(wanted)?.remove(0);
        let chart = Arc::into_inner(chart).expect("only whole endgames are shared");
        chart.laid_out(scope)
    }
}

/// Keeps the charts of whole endgames, which every slice asks for again.
pub(crate) struct Remembering<K> {
    known: K,
    /// By endgame, side to move and winner.
    charts: Mutex<FxHashMap<(Material, Color, Color), Arc<Chart>>>,
}

impl<K> Remembering<K> {
    pub fn new(known: K) -> Remembering<K> {
        Remembering {
            known,
            charts: Mutex::default(),
        }
    }
}

impl<K: Known> Known for Remembering<K> {
    fn charts(&self, wanted: Wanted) -> Result<Vec<Arc<Chart>>> {
        if wanted.winners.len() != 1 || !wanted.scope.is_whole() {
            return self.known.charts(wanted);
        }
        let key = (wanted.material, wanted.turn, wanted.winners[0]);
        let remembered = || self.charts.lock().expect("no holder panics");
        if let Some(chart) = remembered().get(&key) {
            return Ok(vec![Arc::clone(chart)]);
        }
        let charts = self.known.charts(wanted)?;
        remembered().insert(key, Arc::clone(&charts[0]));
        Ok(charts)
    }
}
