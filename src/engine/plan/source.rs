//! Where verdicts come from: Syzygy files where they can say, the store and the solver elsewhere.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::progress::{OnlyWarnings, Progress, Silent};
use super::{MAX_MEN, UNASKED_MEN};
use crate::chess::material::Material;
use crate::chess::rules::{Limit, Limits};
use crate::chess::table_name::Metric;
use crate::engine::atlas::Room;
use crate::engine::store::{Solution, Sought, Store};
use crate::error::{Error, Result};
use crate::system::cancel::Cancel;
use crate::syzygy::Tables;

/// How a result was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
/// Six men are solved only for a survey of that endgame; single positions are judged once the store has it.
#[derive(Clone)]
pub struct Source {
    tables: Tables,
    pub(super) store: Store,
    limits: Limits,
    solving: Solving,
    pub(super) memory: Option<u64>,
    pub(crate) room: Room,
    pub(super) progress: Arc<dyn Progress>,
}

impl Source {
    /// These tables, under the fifty-move rule, with a temporary store. A missing file is an error.
    pub fn new(tables: Tables) -> Source {
        let store = Store::temporary();
        let limits = Limits::default();
        let solving = Solving::Nothing;
        let room = Room::default();
        Source {
            tables,
            store,
            limits,
            solving,
            memory: None,
            room,
            progress: Arc::new(Silent),
        }
    }

    /// Sets other limits than fifty moves.
    pub fn with_limits(self, limits: impl Into<Limits>) -> Source {
        Source {
            limits: limits.into(),
            ..self
        }
    }

    /// Uses the solver even at fifty moves. Files serve only for seven men, and for single positions of six men whose
    /// endgame is not in the store.
    pub fn solving(self) -> Source {
        Source {
            solving: Solving::Everything,
            ..self
        }
    }

    /// Uses the solver for the endgames whose files are missing, and for whole endgames of six men.
    pub fn solving_the_rest(self) -> Source {
        Source {
            solving: Solving::TheRest,
            ..self
        }
    }

    /// Keeps what is solved in `store`, and looks there first.
    pub fn with_store(self, store: Store) -> Source {
        Source {
            room: Room {
                folder: store.folder().map(Into::into),
                ..self.room
            },
            store,
            ..self
        }
    }

    /// Solves within so many bytes of memory, instead of what is available. Work that cannot fit is refused.
    pub fn with_memory(self, bytes: u64) -> Source {
        Source {
            memory: Some(bytes),
            ..self
        }
    }

    /// Reports long work to `progress`.
    pub fn with_progress(self, progress: impl Progress + 'static) -> Source {
        Source {
            progress: Arc::new(progress),
            ..self
        }
    }

    /// Lets `cancel` stop all long work that draws on this source.
    pub fn with_cancel(mut self, cancel: Cancel) -> Source {
        self.room.cancel = cancel;
        self
    }

    /// The switch that stops long work.
    pub fn cancel(&self) -> &Cancel {
        &self.room.cancel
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

    /// Where they come from for an analysis of the whole endgame. Files of six men are too large to read whole.
    pub fn method_of_whole(&self, material: Material) -> Method {
        let files_serve = self.limits.are_fifty_from(material) || self.limits == Limit::None.into();
        match material.men() {
            MAX_MEN if self.solving == Solving::Nothing && files_serve => Method::Syzygy,
            MAX_MEN => Method::Solver,
            _ => self.method(material),
        }
    }

    fn method_needing(&self, material: Material, is_needed: fn(Metric) -> bool) -> Method {
        let lacks_files = || self.tables.missing(material).iter().any(|name| is_needed(name.metric));
        let are_fifty = self.limits.are_fifty_from(material);
        match self.solving {
            Solving::Nothing if are_fifty => Method::Syzygy,
            _ if self.has_no_distances(material) => Method::Syzygy,
            _ if !are_fifty || self.has_solved_six(material) => Method::Solver,
            Solving::Everything if material.men() <= UNASKED_MEN || lacks_files() => Method::Solver,
            Solving::TheRest if material.men() <= MAX_MEN && lacks_files() => Method::Solver,
            _ => Method::Syzygy,
        }
    }

    fn has_solved_six(&self, material: Material) -> bool {
        material.men() == MAX_MEN && self.stored(material.normalized()).is_some()
    }

    /// Whether there is no limit and only WDL files can speak for `material`. They give verdicts, and nothing plies.
    pub(crate) fn has_no_distances(&self, material: Material) -> bool {
        let could_be_solved = material.men() == MAX_MEN && self.solving != Solving::Nothing;
        material.men() > UNASKED_MEN
            && self.limits == Limit::None.into()
            && !self.has_solved_six(material)
            && (!could_be_solved || self.tables.require_verdicts(material).is_ok())
    }

    /// The same files under the fifty-move rule, and no solver.
    pub(crate) fn files_alone(&self) -> Source {
        Source {
            limits: Limits::default(),
            solving: Solving::Nothing,
            ..self.clone()
        }
    }

    /// The same, where only warnings are heard.
    pub(super) fn unheard(self) -> Source {
        Source {
            progress: Arc::new(OnlyWarnings(Arc::clone(&self.progress))),
            ..self
        }
    }

    /// The solver, with no limit.
    pub(crate) fn unlimited(&self) -> Source {
        self.clone().with_limits(Limit::None).solving()
    }

    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    /// Every endgame that the solver or a file could cover, bare kings included, under its Syzygy name.
    pub(crate) fn endgames(&self) -> impl Iterator<Item = Material> + use<> {
        Material::all(MAX_MEN)
            .into_iter()
            .chain(self.tables.endgames())
            .chain([Material::default()])
    }

    /// Those of them whose positions can be judged.
    pub(crate) fn covered(&self) -> impl Iterator<Item = Material> {
        // Looking for each six-man endgame in the store would take longer than many a run.
        let mut candidates = self.tables.endgames();
        candidates.extend(self.store.endgames().into_iter().chain(Material::all(UNASKED_MEN)));
        candidates
            .into_iter()
            .chain([Material::default()])
            .filter(|&material| self.check(material).is_ok())
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    /// Checks, without any long work, that single positions of `material` can be judged.
    pub fn check(&self, material: Material) -> Result<()> {
        match self.method(material) {
            Method::Syzygy if self.has_no_distances(material) => self.tables.require_verdicts(material),
            Method::Syzygy => self.tables.require(material),
            Method::Solver if self.has_solved_six(material) => Ok(()),
            Method::Solver => self.check_unasked(material),
        }
    }

    /// Checks that `material` may be solved for the sake of single positions.
    pub(crate) fn check_unasked(&self, material: Material) -> Result<()> {
        match material.men() {
            ..=UNASKED_MEN => Ok(()),
            MAX_MEN => Err(Error::NotSolved {
                endgame: material.normalized(),
                limit: self.limits.to_string(),
            }),
            _ => Err(Error::TooManyMen(material)),
        }
    }

    /// Solves an endgame that the user has named, if its positions cannot be judged otherwise.
    pub fn prepare(&self, material: Material) -> Result<()> {
        if let Err(Error::NotSolved { .. }) = self.check(material) {
            self.solve([material])
        } else {
            Ok(())
        }
    }

    /// The stored solution of an endgame under its Syzygy name. Its parts are checked as they are read.
    pub(crate) fn stored(&self, material: Material) -> Option<Arc<Solution>> {
        self.store.find(material, Sought::Under(&self.limits), &*self.progress)
    }

    /// The same, checked throughout.
    pub fn sound(&self, material: Material) -> Option<Arc<Solution>> {
        self.store
            .find_sound(material, Sought::Under(&self.limits), &*self.progress)
    }

    pub(crate) fn discard(&self, solution: &Arc<Solution>) {
        self.store.discard(solution, &*self.progress);
    }
}
