//! The fortresses of a whole endgame, for each class of attack.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use shakmaty::{Board, Color, Piece, Position, Role, Square};

use super::Fortress;
use super::attack::{Attack, Class};
use super::hold::{ATTACKER, DEFENDER};
use super::search::{Effort, SMALL, burden, core, is_small, smallest};
use super::seeds::{Seed, seeds};
use super::siege::{Siege, Spot, Stand};
use super::viewpoint::Viewpoint;
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::Verdict;
use crate::chess::symmetry::Symmetry;
use crate::engine::atlas::{Layout, Refuge, SliceId};
use crate::engine::plan::Source;
use crate::error::Result;
use crate::syzygy::published::Published;

/// The work for all the seeds of a five-man endgame. Six men get four times as much.
const WORK: usize = 10_000_000_000;
/// Seeds tried side by side. Later ones are skipped if what these find holds them.
const SEEDS_AT_ONCE: usize = 8;
/// For the first seeds of each class, for the rest, and for making the best finds smaller.
const DEEP: Effort = Effort {
    work: 150_000_000,
    widest: 3 * SMALL,
    patience: 20,
};
const QUICK: Effort = Effort {
    work: 20_000_000,
    widest: 12,
    patience: 5,
};
const POLISH: Effort = Effort {
    work: 1_000_000_000,
    widest: 2 * SMALL,
    patience: 200,
};
const DEEP_SEEDS: usize = 48;
const POLISHED: usize = 8;

/// The fortresses that were found in an endgame.
///
/// ```
/// use halfmove::{Discovery, Filter, Source, Tables, shakmaty::Color};
///
/// let found = Discovery::of(&Source::new(Tables::embedded()), "KBPvK".parse()?, Color::White, &Filter::default())?;
/// assert!(found.fortresses[0].zone.in_words().contains("h8"));
/// # Ok::<(), halfmove::Error>(())
/// ```
#[non_exhaustive]
pub struct Discovery {
    /// The endgame.
    pub material: Material,
    /// The side that they hold against.
    pub attacker: Color,
    /// The most instructive first.
    pub fortresses: Vec<Fortress>,
    /// False if the attacker wins no position at all, so that there is nothing to hold against.
    pub can_win: bool,
}

fn image(class: &Class, symmetry: Symmetry) -> Class {
    Class::new(class.examples().map(|(role, square)| (role, symmetry.square(square))))
}

/// Black's classes of attack, mirror images once.
fn classes(material: Material) -> BTreeSet<Class> {
    let more = |classes: Vec<Vec<(Role, Square)>>, man: Piece| {
        let squares = (8..).map(Square::new).take(match man.role {
            Role::Pawn => 8,
            Role::Bishop => 2,
            _ => 1,
        });
        squares
            .flat_map(|square| {
                classes
                    .iter()
                    .map(move |men| [&men[..], &[(man.role, square)]].concat())
            })
            .collect()
    };
    let all = material
        .pieces()
        .filter(|man| man.color == ATTACKER)
        .fold(vec![Vec::new()], more);
    let least = |class: Class| {
        Symmetry::all(material.pawns() > 0)
            .map(|symmetry| image(&class, symmetry))
            .min()
    };
    all.into_iter().map(Class::new).filter_map(least).collect()
}

/// How far from the edge the outermost pawn stands. Play that neither captures nor promotes leaves that as it is.
fn wing(pawns: impl Iterator<Item = Square>) -> Option<u8> {
    pawns
        .map(|pawn| pawn.file().min(pawn.file().flip_horizontal()) as u8)
        .min()
}

/// More for a fortress that holds many positions with little to remember.
fn merit(fortress: &Fortress) -> impl Ord + use<> {
    (
        is_small(&fortress.stands),
        (fortress.positions as f64 / (fortress.zone.size() as f64).powf(0.75)) as u64,
        Reverse(burden(&fortress.stands)),
        fortress.stands.clone(),
    )
}

/// The search within one class of attack.
struct Campaign<'a> {
    refuge: &'a Refuge,
    attack: Arc<Attack>,
    /// Those that keep the class.
    symmetries: Vec<Symmetry>,
    filter: &'a Filter,
    attacker: Color,
}

impl Campaign<'_> {
    /// As books show it: the defender's king on the king's side, near his own back rank.
    fn viewpoint(&self, zone: &[Stand]) -> Viewpoint {
        let place = |symmetry: &Symmetry| {
            let kings = || zone.iter().map(|stand| symmetry.square(stand[0]));
            let files = kings().map(|king| king.file() as i32).sum::<i32>();
            let ranks = kings().map(|king| king.rank() as i32).sum::<i32>();
            (ranks - files, ranks)
        };
        let symmetry = Symmetry::all(self.refuge.layout.pawns > 0).min_by_key(place);
        Viewpoint {
            attacker: self.attacker,
            symmetry: symmetry.expect("the identity is a symmetry"),
        }
    }

    fn prove(&self, siege: &Siege, zone: &[Stand], start: Spot) -> Option<(Fortress, Spot)> {
        let fortress = Fortress::prove(siege, &self.attack, zone, start, self.viewpoint(zone))?;
        (zone.len() <= 2 * SMALL).then_some((fortress, start))
    }

    /// What a seed gives, unless it is already held, and the work that took.
    fn sow(&self, seed: Seed, effort: Effort, found: &[(Fortress, Spot)]) -> (Option<(Fortress, Spot)>, usize) {
        let siege = Siege::new(self.refuge, &self.attack);
        let grow = |start: Spot| {
            let position = siege.position(start)?;
            let images = self.symmetries.iter().map(|symmetry| {
                position
                    .board()
                    .iter()
                    .map(|(square, man)| (symmetry.square(square), man))
                    .collect::<Board>()
            });
            for image in images {
                let holds =
                    |fortress: &Fortress| is_small(&fortress.stands) && fortress.holds_inwardly(&image, ATTACKER);
                found.iter().all(|(fortress, _)| !holds(fortress)).then_some(())?;
            }
            let (zone, start) = core(&siege, &smallest(&siege, start, None, effort, 0)?, start)?;
            self.prove(&siege, &zone, start)
        };
        (seed.start(&siege, self.filter).and_then(grow), siege.work())
    }

    /// Keeps the best of those that share half their set-ups.
    fn winnow(&self, found: &mut Vec<(Fortress, Spot)>) {
        let siege = Siege::new(self.refuge, &self.attack);
        found.sort_by_cached_key(|(fortress, _)| Reverse(merit(fortress)));
        let overlap = |a: &Fortress, b: &Fortress| {
            self.symmetries.iter().any(|symmetry| {
                let images = a
                    .stands
                    .iter()
                    .map(|stand| siege.sorted(stand.map(|square| symmetry.square(square))));
                2 * images.filter(|image| b.stands.contains(image)).count() >= a.stands.len().min(b.stands.len())
            })
        };
        for candidate in std::mem::take(found) {
            if !found.iter().any(|(better, _)| overlap(&candidate.0, better)) {
                found.push(candidate);
            }
        }
    }

    fn run(&self, seeds: &[Seed], work: usize, polished: usize) -> Vec<Fortress> {
        let mut found = Vec::new();
        let mut spent = 0;
        for (number, some) in seeds.chunks(SEEDS_AT_ONCE).enumerate() {
            let effort = if number * SEEDS_AT_ONCE < DEEP_SEEDS && 2 * spent < work {
                DEEP
            } else {
                QUICK
            };
            let sown: Vec<_> = some
                .par_iter()
                .with_max_len(1)
                .map(|&seed| self.sow(seed, effort, &found))
                .collect();
            for (fortress, work) in sown {
                found.extend(fortress);
                spent += work + 50_000;
            }
            if spent > work {
                break;
            }
        }
        self.winnow(&mut found);
        found.par_iter_mut().take(polished).for_each(|best| {
            let siege = Siege::new(self.refuge, &self.attack);
            let start = best.1;
            let zone = smallest(&siege, start, Some(best.0.stands.clone()), POLISH, 1).expect("one is known");
            self.prove(&siege, &zone, start)
                .into_iter()
                .for_each(|better| *best = better);
        });
        self.winnow(&mut found);
        found
            .into_iter()
            .map(|(fortress, _)| fortress)
            .filter(|fortress| is_small(&fortress.stands))
            .collect()
    }
}

/// The same for a zone and its shifted and mirrored copies, with the attacker's pawn files shifted alike.
fn shape(fortress: &Fortress) -> impl Ord + use<> {
    let men = fortress.material().men_of(!fortress.attacker());
    let seen = |symmetry: Symmetry| {
        let squares = || {
            fortress
                .stands
                .iter()
                .flat_map(|stand| &stand[..men])
                .map(|&square| symmetry.square(square))
        };
        let corner = [
            squares().map(|square| square.file() as i32).min(),
            squares().map(|square| square.rank() as i32).min(),
        ];
        let [file, rank] = corner.map(|least| least.expect("a zone has a king"));
        let shifted = |square: Square| (square.file() as i32 - file, square.rank() as i32 - rank);
        let mut stands: Vec<Vec<_>> = fortress
            .stands
            .iter()
            .map(|stand| {
                stand[..men]
                    .iter()
                    .map(|&square| shifted(symmetry.square(square)))
                    .collect()
            })
            .collect();
        stands.sort();
        let attack = |(role, square): (Role, Square)| match (role, shifted(symmetry.square(square))) {
            (Role::Pawn, (file, _)) => (role, file),
            (Role::Bishop, (file, rank)) => (role, (file + rank) & 1),
            _ => (role, 0),
        };
        let mut attackers: Vec<_> = fortress.attack.class.examples().map(attack).collect();
        attackers.sort();
        (stands, attackers)
    };
    Symmetry::all(fortress.material().pawns() > 0).map(seen).min()
}

impl Discovery {
    /// Searches the positions that `filter` keeps. Finding none does not prove that there is none.
    pub fn of(source: &Source, material: Material, attacker: Color, filter: &Filter) -> Result<Discovery> {
        filter.check(material)?;
        source.check_whole(material)?;
        let wins = |known: Published| {
            [Verdict::Win, Verdict::CursedWin]
                .iter()
                .any(|&win| known.counts[attacker][-win as usize] > 0)
        };
        let can_win = Published::of(material).is_some_and(wins);
        let (inner, inner_filter) = if attacker == ATTACKER {
            (material, filter.clone())
        } else {
            (material.swapped(), filter.swapped())
        };
        let layout = Layout::new(inner);
        let classes = if can_win { classes(inner) } else { BTreeSet::new() };
        // Six men are charted wing by wing.
        let part_of =
            |pawns: &mut dyn Iterator<Item = Square>| wing(pawns).filter(|_| !source.room.holds_whole(&layout));
        let part_of_slice = |slice: SliceId| part_of(&mut layout.pawns_of(slice).map(|(_, square)| square));
        let parts: BTreeSet<_> = layout.slices().map(part_of_slice).filter(|_| can_win).collect();
        let mut campaigns = Vec::new();
        for (&part, class) in parts
            .iter()
            .flat_map(|part| classes.iter().map(move |class| (part, class)))
        {
            let own = part_of(
                &mut class
                    .examples()
                    .filter(|&(role, _)| role == Role::Pawn)
                    .map(|(_, square)| square),
            );
            let is_met = own == part || (inner.count(DEFENDER.pawn()) > 0 && own.is_none_or(|own| Some(own) > part));
            campaigns.extend(is_met.then_some((part, class)));
        }
        let work = (WORK << (2 * material.men().saturating_sub(5))) / campaigns.len().max(1);
        let polished = POLISHED.div_ceil(campaigns.len().max(1)).max(2);
        let mut all = Vec::new();
        for of_part in campaigns.chunk_by(|a, b| a.0 == b.0) {
            let slices: Vec<_> = layout
                .slices()
                .filter(|&slice| part_of_slice(slice) == of_part[0].0)
                .collect();
            let refuge = &source.refuge(inner, &slices)?;
            for &(part, class) in of_part {
                let Some(attack) = Attack::new(class.clone()).map(Arc::new) else {
                    continue;
                };
                let symmetries: Vec<_> = layout
                    .symmetries()
                    .filter(|&symmetry| image(class, symmetry) == *class)
                    .collect();
                let is_charted = |siege: &Siege, stand: &Stand| {
                    let men = siege
                        .defenders
                        .iter()
                        .map(|man| man.role)
                        .zip(*stand)
                        .chain(class.examples());
                    part_of(&mut men.filter(|&(role, _)| role == Role::Pawn).map(|(_, square)| square)) == part
                };
                let seeds = seeds((refuge, &attack), &symmetries, &inner_filter, is_charted);
                all.extend(
                    Campaign {
                        refuge,
                        attack,
                        symmetries,
                        filter: &inner_filter,
                        attacker,
                    }
                    .run(&seeds, work, polished),
                );
            }
        }
        all.sort_by_cached_key(|fortress| Reverse(merit(fortress)));
        let mut fortresses = Vec::<Fortress>::new();
        let mut shapes = Vec::new();
        for fortress in all {
            let shape = shape(&fortress);
            match shapes.iter().position(|known| *known == shape) {
                Some(first) => fortresses[first].copies.push(fortress),
                None => {
                    shapes.push(shape);
                    fortresses.push(fortress);
                }
            }
        }
        Ok(Discovery {
            material,
            attacker,
            fortresses,
            can_win,
        })
    }
}
