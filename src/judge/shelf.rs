//! What a judge has to hand for each endgame, looked up once.

use std::sync::{Arc, OnceLock, atomic::AtomicU64};

use rustc_hash::FxHashMap;

use crate::{Limit, Material, Method, Source, store::Solution};

/// Where an endgame's values come from.
#[derive(Clone, Copy)]
pub(super) struct Ways {
    pub limit: Limit,
    pub method: Method,
    pub method_of_verdicts: Method,
    pub has_distances: bool,
}

#[derive(Default)]
pub(super) struct Entry {
    ways: OnceLock<Ways>,
    solution: OnceLock<Option<Arc<Solution>>>,
    /// How many probes of files have gone into settling what they round.
    pub searched: AtomicU64,
}

pub(super) struct Shelf {
    pub source: Source,
    /// By Syzygy name: every endgame that the solver or a file could cover.
    entries: FxHashMap<Material, Entry>,
    files_alone: OnceLock<Box<Shelf>>,
}

impl Shelf {
    pub fn new(source: Source) -> Shelf {
        Shelf {
            entries: source.endgames().map(|material| (material, Entry::default())).collect(),
            source,
            files_alone: OnceLock::new(),
        }
    }

    pub fn entry(&self, material: Material) -> (Option<&Entry>, Ways) {
        let (source, entry) = (&self.source, self.entries.get(&material));
        let ways = || Ways {
            limit: source.limits().of(material),
            method: source.method(material),
            method_of_verdicts: source.method_of_verdicts(material),
            has_distances: !source.has_no_distances(material),
        };
        (entry, entry.map_or_else(ways, |entry| *entry.ways.get_or_init(ways)))
    }

    pub fn solution<'a>(&self, material: Material, entry: Option<&'a Entry>) -> Option<&'a Solution> {
        entry?.solution.get_or_init(|| self.source.stored(material)).as_deref()
    }

    /// The same files under the fifty-move rule.
    pub fn files_alone(&self) -> &Shelf {
        self.files_alone.get_or_init(|| Box::new(Shelf::new(self.source.files_alone())))
    }

    /// Looks again for what the store did not have.
    pub fn refresh(&mut self) {
        for entry in self.entries.values_mut().filter(|entry| matches!(entry.solution.get(), Some(None))) {
            entry.solution.take();
        }
    }

    /// Drops an endgame's solution, which is damaged.
    pub fn discard(&mut self, material: Material) {
        let solution = self.entries.get_mut(&material).and_then(|entry| entry.solution.take()).flatten();
        solution.inspect(|solution| self.source.discard(solution));
        // Another file may serve the same limits, and be damaged too.
        self.source.sound(material);
    }
}
