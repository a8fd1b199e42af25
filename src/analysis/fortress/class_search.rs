//! The fortresses against one class of attack: tries seed after seed, and keeps the best of what they give.

use std::cmp::Reverse;
use std::sync::Arc;

use rayon::prelude::*;
use shakmaty::{Color, Position};

use super::attack::{ATTACKER, Attack};
use super::graph::{DefenderSquares, KING, Node, SetUpGraph, defenders};
use super::proved::Fortress;
use super::refuge::Refuge;
use super::search::{Complexity, Core, Effort, SMALL, is_small, smallest};
use super::seeds::Seed;
use super::setup::image;
use super::viewpoint::Viewpoint;
use crate::chess::filter::Filter;
use crate::chess::symmetry::Symmetry;
use crate::error::Result;
use crate::system::cancel::Cancel;

/// Seeds tried side by side. Later ones are skipped if what these find holds them.
const SEEDS_AT_ONCE: usize = 8;
/// The work of a seed, beside what its graph counts.
const SEED_WORK: usize = 50_000;

/// For the first `DEEP_SEEDS`.
const DEEP: Effort = Effort {
    work: 150_000_000,
    widest: 3 * SMALL,
    patience: 20,
};
const DEEP_SEEDS: usize = 48;
/// For the other seeds.
const QUICK: Effort = Effort {
    work: 20_000_000,
    widest: 12,
    patience: 5,
};
/// For making the best finds smaller.
const POLISH: Effort = Effort {
    work: 1_000_000_000,
    widest: 2 * SMALL,
    patience: 200,
};

/// More for a fortress that holds many positions with little to remember. It is compared field by field.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Merit {
    is_small: bool,
    positions_for_its_size: u64,
    simplicity: Reverse<Complexity>,
    tie_break: Vec<DefenderSquares>,
}

impl Merit {
    pub fn of(fortress: &Fortress) -> Merit {
        let size = fortress.zone.size() as f64;
        Merit {
            is_small: is_small(&fortress.setups),
            positions_for_its_size: (fortress.positions as f64 / size.powf(0.75)) as u64,
            simplicity: Reverse(Complexity::of(&fortress.setups)),
            tie_break: fortress.setups.clone(),
        }
    }
}

/// What one class of attack gets of an endgame's effort.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// For all its seeds.
    pub work: usize,
    /// How many of its finds are made smaller afterwards.
    pub polished: usize,
}

/// A fortress, and the position that it was found from.
struct Find {
    fortress: Fortress,
    start: Node,
}

pub(super) struct ClassSearch<'a> {
    pub refuge: &'a Refuge,
    pub attack: &'a Arc<Attack>,
    /// Those that keep the class.
    pub symmetries: &'a [Symmetry],
    pub filter: &'a Filter,
    /// On the user's board.
    pub attacker: Color,
}

impl ClassSearch<'_> {
    pub fn run(&self, seeds: &[Seed], budget: Budget, cancel: &Cancel) -> Result<Vec<Fortress>> {
        let mut finds = Vec::new();
        let mut spent = 0;
        for (number, batch) in seeds.chunks(SEEDS_AT_ONCE).enumerate() {
            cancel.check()?;
            let is_early = number * SEEDS_AT_ONCE < DEEP_SEEDS && 2 * spent < budget.work;
            let effort = if is_early { DEEP } else { QUICK };
            let tried = batch.par_iter().with_max_len(1).map(|&seed| {
                let graph = self.graph();
                let find = self.try_seed(&graph, seed, effort, &finds);
                (find, graph.work())
            });
            for (find, work) in tried.collect::<Vec<_>>() {
                if let Some(find) = find {
                    finds.push(find);
                }
                spent += work + SEED_WORK;
            }
            if spent > budget.work {
                break;
            }
        }

        let mut finds = self.without_overlaps(finds);
        finds.par_iter_mut().take(budget.polished).try_for_each(|find| {
            self.polish(find);
            cancel.check()
        })?;
        let fortresses = self.without_overlaps(finds).into_iter().map(|find| find.fortress);
        Ok(fortresses.filter(|fortress| is_small(&fortress.setups)).collect())
    }

    fn graph(&self) -> SetUpGraph<'_> {
        SetUpGraph::new(self.refuge, self.attack)
    }

    /// What a seed gives, unless one of the `known` finds already holds it.
    fn try_seed(&self, graph: &SetUpGraph, seed: Seed, effort: Effort, known: &[Find]) -> Option<Find> {
        let start = seed.start(graph, self.filter)?;
        let position = graph.position(start)?;
        for symmetry in self.symmetries {
            let image = symmetry.board(position.board());
            let holds = |fortress: &Fortress| is_small(&fortress.setups) && fortress.holds_in_search(&image, ATTACKER);
            if known.iter().any(|find| holds(&find.fortress)) {
                return None;
            }
        }

        let zone = smallest(graph, start, None, effort, 0)?;
        let core = Core::of(graph, &zone, start)?;
        self.prove(graph, &core.zone, core.home)
    }

    fn polish(&self, find: &mut Find) {
        let graph = self.graph();
        let zone = smallest(&graph, find.start, Some(&find.fortress.setups), POLISH, 1).expect("one is known");
        if let Some(smaller) = self.prove(&graph, &zone, find.start) {
            *find = smaller;
        }
    }

    fn prove(&self, graph: &SetUpGraph, zone: &[DefenderSquares], start: Node) -> Option<Find> {
        let fortress = Fortress::prove(graph, self.attack, zone, start, self.viewpoint(zone))?;
        (zone.len() <= 2 * SMALL).then_some(Find { fortress, start })
    }

    /// As books show it: the defender's king on the king's side, near his own back rank.
    fn viewpoint(&self, zone: &[DefenderSquares]) -> Viewpoint {
        let remoteness = |symmetry: &Symmetry| {
            let mut files = 0;
            let mut ranks = 0;
            for setup in zone {
                let king = symmetry.square(setup[KING]);
                files += king.file() as i32;
                ranks += king.rank() as i32;
            }
            (ranks - files, ranks)
        };
        let symmetry = Symmetry::all(self.refuge.layout.pawns > 0).min_by_key(remoteness);
        Viewpoint {
            attacker: self.attacker,
            symmetry: symmetry.expect("the identity is a symmetry"),
        }
    }

    /// Keeps the best of those that share half their set-ups in some mirror image. The best come first.
    fn without_overlaps(&self, mut finds: Vec<Find>) -> Vec<Find> {
        let men = defenders(self.refuge.layout.material);
        let overlap = |a: &[DefenderSquares], b: &[DefenderSquares]| {
            self.symmetries.iter().any(|&symmetry| {
                let shared = a.iter().filter(|&&setup| b.contains(&image(&men, setup, symmetry)));
                2 * shared.count() >= a.len().min(b.len())
            })
        };

        finds.sort_by_cached_key(|find| Reverse(Merit::of(&find.fortress)));
        let mut kept = Vec::<Find>::new();
        for find in finds {
            let setups = &find.fortress.setups;
            if !kept.iter().any(|better| overlap(setups, &better.fortress.setups)) {
                kept.push(find);
            }
        }
        kept
    }
}
