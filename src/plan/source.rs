//! Where verdicts come from: Syzygy files where they can say, the store and the solver elsewhere.

use std::sync::Arc;

use super::{
    MAX_MEN,
    progress::{Progress, Silent},
};
use crate::{Error, Limit, Limits, Material, Result, Store, Tables, store::Solution, tables::Metric};

/// How a result was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    /// Read from Syzygy files.
    Syzygy,
    /// Worked out by retrograde analysis, now or earlier.
    Solver,
}

impl Method {
    /// The name used in tables.
    pub fn name(self) -> &'static str {
        match self {
            Method::Syzygy => "syzygy",
            Method::Solver => "solver",
        }
    }
}

/// What the solver is for where the limit is fifty moves.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Solving {
    Nothing,
    TheRest,
    Everything,
}

/// Tables, a store and limits: what every analysis draws its verdicts from.
///
/// Syzygy files serve wherever every phase of play has a limit of fifty moves. Elsewhere the solver does.
#[derive(Clone)]
pub struct Source {
    tables: Tables,
    pub(super) store: Store,
    limits: Limits,
    solving: Solving,
    pub(super) memory: Option<u64>,
    pub(super) progress: Arc<dyn Progress>,
}

impl Source {
    /// These tables, under the fifty-move rule, with a temporary store. A missing file is an error.
    pub fn new(tables: Tables) -> Source {
        let (store, limits) = (Store::temporary(), Limits::default());
        Source { tables, store, limits, solving: Solving::Nothing, memory: None, progress: Arc::new(Silent) }
    }

    /// Sets other limits than fifty moves.
    pub fn with_limits(self, limits: impl Into<Limits>) -> Source {
        Source { limits: limits.into(), ..self }
    }

    /// Uses the solver even at fifty moves, and reads files only for endgames beyond it.
    pub fn solving(self) -> Source {
        Source { solving: Solving::Everything, ..self }
    }

    /// Uses the solver for the endgames of up to five men whose files are missing.
    pub fn solving_the_rest(self) -> Source {
        Source { solving: Solving::TheRest, ..self }
    }

    /// Keeps what is solved in `store`, and looks there first.
    pub fn with_store(self, store: Store) -> Source {
        Source { store, ..self }
    }

    /// Solves within so many bytes of memory, instead of what is available. Work that cannot fit is refused.
    pub fn with_memory(self, bytes: u64) -> Source {
        Source { memory: Some(bytes), ..self }
    }

    /// Reports long work to `progress`.
    pub fn with_progress(self, progress: impl Progress + 'static) -> Source {
        Source { progress: Arc::new(progress), ..self }
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Where the verdicts and distances of `material` come from.
    pub fn method(&self, material: Material) -> Method {
        self.method_needing(material, |_| true)
    }

    /// Where its verdicts alone come from. They take no DTZ file.
    pub(crate) fn method_of_verdicts(&self, material: Material) -> Method {
        self.method_needing(material, |metric| metric == Metric::Wdl)
    }

    fn method_needing(&self, material: Material, is_needed: fn(Metric) -> bool) -> Method {
        let lacks_files = || self.tables.missing(material).iter().any(|name| is_needed(name.metric));
        match self.solving {
            _ if self.has_no_distances(material) => Method::Syzygy,
            Solving::Everything if material.men() <= MAX_MEN || lacks_files() => Method::Solver,
            _ if !self.limits.are_fifty_from(material) => Method::Solver,
            Solving::TheRest if material.men() <= MAX_MEN && lacks_files() => Method::Solver,
            _ => Method::Syzygy,
        }
    }

    /// Whether there is no limit and `material` is beyond the solver. WDL files then give verdicts, and nothing plies.
    pub(crate) fn has_no_distances(&self, material: Material) -> bool {
        material.men() > MAX_MEN && self.limits == Limit::None.into()
    }

    /// The same files under the fifty-move rule, and no solver.
    pub(crate) fn files_alone(&self) -> Source {
        Source { limits: Limits::default(), solving: Solving::Nothing, ..self.clone() }
    }

    pub(crate) fn tables(&self) -> &Tables {
        &self.tables
    }

    /// Every endgame that the solver or a file could cover, bare kings included, under its Syzygy name.
    pub(crate) fn endgames(&self) -> impl Iterator<Item = Material> + use<> {
        Material::all(MAX_MEN).into_iter().chain(self.tables.endgames()).chain([Material::default()])
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    /// Checks, without any long work, that single positions of `material` can be judged.
    pub(crate) fn check(&self, material: Material) -> Result<()> {
        match self.method(material) {
            Method::Syzygy if self.has_no_distances(material) => self.tables.require_verdicts(material),
            Method::Syzygy => self.tables.require(material),
            Method::Solver if material.men() > MAX_MEN => Err(Error::TooManyMen(material)),
            Method::Solver => Ok(()),
        }
    }

    /// The stored solution of an endgame under its Syzygy name. Its parts are checked as they are read.
    pub(crate) fn stored(&self, material: Material) -> Option<Arc<Solution>> {
        self.store.find(material, &self.limits, &*self.progress)
    }

    /// The same, checked throughout.
    pub(crate) fn sound(&self, material: Material) -> Option<Arc<Solution>> {
        self.store.find_sound(material, &self.limits, &*self.progress)
    }

    pub(crate) fn discard(&self, solution: &Arc<Solution>) {
        self.store.discard(solution, &*self.progress);
    }
}
