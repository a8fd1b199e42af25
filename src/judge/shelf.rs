//! What a judge has to hand for each endgame, looked up once.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::chess::material::Material;
use crate::engine::plan::{Need, Route, Source, UNASKED_MEN};
use crate::engine::store::Solution;

#[derive(Default)]
pub(super) struct Entry {
    route_of_verdicts: OnceLock<Route>,
    route_of_distances: OnceLock<Route>,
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
        let endgames = source.endgames().into_iter();
        Shelf {
            entries: endgames.map(|material| (material, Entry::default())).collect(),
            source,
            files_alone: OnceLock::new(),
        }
    }

    pub fn entry(&self, material: Material) -> Option<&Entry> {
        self.entries.get(&material)
    }

    /// `Source::route`, which is asked once for an endgame that has an `entry`.
    pub fn route(&self, material: Material, need: Need, entry: Option<&Entry>) -> Route {
        let decide = || self.source.route(material, need);
        match (entry, need) {
            (Some(entry), Need::Verdicts) => *entry.route_of_verdicts.get_or_init(decide),
            (Some(entry), Need::Distances) => *entry.route_of_distances.get_or_init(decide),
            _ => decide(),
        }
    }

    pub fn solution<'a>(&self, material: Material, entry: Option<&'a Entry>) -> Option<&'a Solution> {
        entry?.solution.get_or_init(|| self.source.stored(material)).as_deref()
    }

    /// Whether the store did not have this endgame when the shelf looked.
    pub fn lacks(&self, material: Material) -> bool {
        self.solution(material, self.entry(material)).is_none()
    }

    /// The same files under the fifty-move rule.
    pub fn files_alone(&self) -> &Shelf {
        self.files_alone
            .get_or_init(|| Box::new(Shelf::new(self.source.files_alone())))
    }

    /// The same, with every solution still to be looked up in the store.
    pub fn looking_again(&self) -> Shelf {
        let afresh = |(&material, old): (&Material, &Entry)| {
            let mut new = Entry::default();
            new.searched.store(old.searched.load(Relaxed), Relaxed);
            // Up to five men, one run keeps to one source. Six men have none until the store has them.
            if material.men() <= UNASKED_MEN {
                new.route_of_verdicts = old.route_of_verdicts.clone();
                new.route_of_distances = old.route_of_distances.clone();
            }
            (material, new)
        };
        Shelf {
            source: self.source.clone(),
            entries: self.entries.iter().map(afresh).collect(),
            files_alone: OnceLock::new(),
        }
    }

    /// Drops from the store an endgame's solution, which is damaged.
    pub fn discard(&self, material: Material) {
        if let Some(entry) = self.entry(material)
            && let Some(Some(solution)) = entry.solution.get()
        {
            self.source.discard(solution);
        }
        // Another file may serve the same limits, and be damaged too.
        self.source.sound(material);
    }
}
