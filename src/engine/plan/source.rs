//! What every analysis draws its verdicts from.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::progress::{Listener, Progress};
use super::{MAX_SOLVED_MEN, UNASKED_MEN};
use crate::chess::material::Material;
use crate::chess::rules::{Limit, Limits};
use crate::engine::memory::Room;
use crate::engine::store::{Solution, Sought, Store};
use crate::error::{Error, Result};
use crate::system::cancel::Cancel;
use crate::syzygy::Tables;

/// What the solver is for where files could serve.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Solving {
    Nothing,
    TheRest,
    Everything,
}

/// What it means if the store cannot be written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Keeping {
    /// The work goes on in memory, if it fits.
    IfPossible,
    /// The work has failed.
    Required,
}

/// Tables, a store and limits: what every analysis draws its verdicts from.
///
/// Syzygy files serve wherever every phase of play has a limit of fifty moves. Elsewhere the solver does.
/// Six men are solved only on request; single positions are judged once the store has their endgame.
#[derive(Clone)]
pub struct Source {
    tables: Tables,
    pub(super) store: Store,
    limits: Limits,
    pub(super) solving: Solving,
    pub(super) keeping: Keeping,
    pub(super) memory: Option<u64>,
    pub(crate) room: Room,
    pub(super) listener: Listener,
}

impl Source {
    /// These tables, under the fifty-move rule, with a temporary store. A missing file is an error.
    pub fn new(tables: Tables) -> Source {
        Source {
            tables,
            store: Store::temporary(),
            limits: Limits::default(),
            solving: Solving::Nothing,
            keeping: Keeping::IfPossible,
            memory: None,
            room: Room::default(),
            listener: Listener::nobody(),
        }
    }

    /// Sets other limits than fifty moves.
    pub fn with_limits(mut self, limits: impl Into<Limits>) -> Source {
        self.limits = limits.into();
        self
    }

    /// Uses the solver even at fifty moves. Files serve only for seven men, and for single positions of six men whose
    /// endgame is not in the store.
    pub fn solving(mut self) -> Source {
        self.solving = Solving::Everything;
        self
    }

    /// Uses the solver for the endgames whose files are missing, and for whole endgames of six men. It also answers
    /// for single positions where it is exact at no cost: of up to four men, or of an endgame that the store has.
    pub fn solving_the_rest(mut self) -> Source {
        self.solving = Solving::TheRest;
        self
    }

    /// Keeps what is solved in `store`, and looks there first.
    pub fn with_store(mut self, store: Store) -> Source {
        self.room.folder = store.folder_to_work_in().map(Into::into);
        self.store = store;
        self
    }

    /// Fails as soon as a solution cannot be kept in the store. Otherwise that is a warning, and work that fits goes
    /// on in memory.
    pub fn keeping_everything(mut self) -> Source {
        self.keeping = Keeping::Required;
        self
    }

    /// Solves within so many bytes of memory, instead of what is available. Work that cannot fit is refused.
    pub fn with_memory(mut self, bytes: u64) -> Source {
        self.memory = Some(bytes);
        self
    }

    /// Reports long work to `progress`.
    pub fn with_progress(mut self, progress: impl Progress + 'static) -> Source {
        self.listener = Listener::of(progress);
        self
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

    /// What the solver is for where files could serve.
    pub(crate) fn solves(&self) -> Solving {
        self.solving
    }

    /// The Syzygy files.
    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    /// Where solutions are kept.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The same files under the fifty-move rule, and no solver.
    pub(crate) fn files_alone(&self) -> Source {
        let mut files = self.clone().with_limits(Limits::default());
        files.solving = Solving::Nothing;
        files
    }

    /// The solver, with no limit.
    pub(crate) fn unlimited(&self) -> Source {
        self.clone().with_limits(Limit::None).solving()
    }

    /// Every endgame that the solver or a file could cover, bare kings included, under its Syzygy name.
    pub(crate) fn endgames(&self) -> BTreeSet<Material> {
        let mut endgames = Material::all(MAX_SOLVED_MEN);
        endgames.extend(self.tables.endgames());
        endgames.insert(Material::default());
        endgames
    }

    /// Those of them whose positions can be judged.
    pub(crate) fn covered(&self) -> impl Iterator<Item = Material> {
        // Up to five men the solver covers whatever files do not, and asking the store of each would take long.
        let all_small_ones = self.solving != Solving::Nothing;
        let mut candidates = Material::all(UNASKED_MEN);
        candidates.extend(self.tables.endgames());
        candidates.extend(self.store.endgames());
        candidates.insert(Material::default());
        candidates
            .into_iter()
            .filter(move |&material| (all_small_ones && material.men() <= UNASKED_MEN) || self.check(material).is_ok())
    }

    /// Solves an endgame that the user has named, if its positions cannot be judged otherwise.
    pub(crate) fn prepare(&self, material: Material) -> Result<()> {
        match self.check(material) {
            Err(Error::NotSolved { .. }) => self.solve([material]),
            _ => Ok(()),
        }
    }

    /// The stored solution of an endgame under its Syzygy name. Its parts are checked as they are read.
    pub(crate) fn stored(&self, material: Material) -> Option<Arc<Solution>> {
        self.find(material, Sought::Under(&self.limits))
    }

    /// The same, checked throughout.
    pub(crate) fn sound(&self, material: Material) -> Option<Arc<Solution>> {
        self.find_sound(material, Sought::Under(&self.limits))
    }

    pub(super) fn find(&self, material: Material, sought: Sought) -> Option<Arc<Solution>> {
        self.store
            .find(material, sought, &|message| self.listener.warn(message))
    }

    pub(super) fn find_sound(&self, material: Material, sought: Sought) -> Option<Arc<Solution>> {
        self.store
            .find_sound(material, sought, &|message| self.listener.warn(message))
    }

    pub(crate) fn discard(&self, solution: &Arc<Solution>) {
        self.store.discard(solution, &|message| self.listener.warn(message));
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source")
            .field("store", &self.store)
            .field("limits", &self.limits)
            .field("solving", &self.solving)
            .field("memory", &self.memory)
            .finish_non_exhaustive()
    }
}
