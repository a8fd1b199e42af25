//! What a judge has to hand for each endgame, looked up once.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::chess::material::Material;
use crate::chess::rules::Limit;
use crate::engine::plan::{Method, Source, UNASKED_MEN};
use crate::engine::store::Solution;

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
        let source = &self.source;
        let entry = self.entries.get(&material);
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
        self.files_alone
            .get_or_init(|| Box::new(Shelf::new(self.source.files_alone())))
    }

    /// The same, with every solution still to be looked up in the store.
    pub fn looking_again(&self) -> Shelf {
        let afresh = |(&material, entry): (&Material, &Entry)| {
            (
                material,
                Entry {
                    // Where six men come from depends on the store.
                    ways: if material.men() > UNASKED_MEN {
                        OnceLock::new()
                    } else {
                        entry.ways.clone()
                    },
                    solution: OnceLock::new(),
                    searched: entry.searched.load(Relaxed).into(),
                },
            )
        };
        Shelf {
            source: self.source.clone(),
            entries: self.entries.iter().map(afresh).collect(),
            files_alone: OnceLock::new(),
        }
    }

    /// Drops from the store an endgame's solution, which is damaged.
    pub fn discard(&self, material: Material) {
        let solution = self
            .entries
            .get(&material)
            .and_then(|entry| entry.solution.get()?.as_ref());
        solution.inspect(|solution| self.source.discard(solution));
        // Another file may serve the same limits, and be damaged too.
        self.source.sound(material);
    }
}
