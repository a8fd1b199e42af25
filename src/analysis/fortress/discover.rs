//! The fortresses of a whole endgame, for each class of attack.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;
use shakmaty::{Bitboard, Color, File, Rank, Role, Square};

use super::attack::{ATTACKER, Attack, AttackClass, DEFENDER};
use super::class_search::{Budget, ClassSearch, Merit};
use super::proved::Fortress;
use super::refuge::Refuge;
use super::seeds::SeedSearch;
use super::setup::check_size;
use crate::chess::as_text;
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::Verdict;
use crate::chess::symmetry::Symmetry;
use crate::engine::atlas::{Layout, SliceId};
use crate::engine::plan::Source;
use crate::error::Result;
use crate::syzygy::published::Published;

/// The work for all the seeds of an endgame of up to five men. Six men get four times as much.
const WORK: usize = 10_000_000_000;
/// How many finds of an endgame are made smaller afterwards. Each class of attack gets at least two.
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
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Discovery {
    /// The endgame.
    pub material: Material,
    /// The side that they hold against.
    #[serde(with = "as_text")]
    pub attacker: Color,
    /// The most instructive first.
    pub fortresses: Vec<Fortress>,
    /// False if the attacker wins no position at all, so that there is nothing to hold against.
    pub can_win: bool,
}

impl Discovery {
    /// Searches the positions that `filter` keeps. Finding none does not prove that there is none.
    ///
    /// The endgame is solved first if need be, even one of six men.
    pub fn of(source: &Source, material: Material, attacker: Color, filter: &Filter) -> Result<Discovery> {
        check_size(material)?;
        filter.check(material)?;
        source.check_whole(material)?;

        let can_win = ever_has(material, attacker, Verdict::Win) || ever_has(material, attacker, Verdict::CursedWin);
        let found = if !can_win {
            Vec::new()
        } else if attacker == ATTACKER {
            search(source, material, attacker, filter)?
        } else {
            search(source, material.swapped(), attacker, &filter.swapped())?
        };
        Ok(Discovery {
            material,
            attacker,
            fortresses: with_copies_gathered(found),
            can_win,
        })
    }
}

/// Whether `side`, to move, has this verdict in any position under the fifty-move rule, as published.
pub(super) fn ever_has(material: Material, side: Color, verdict: Verdict) -> bool {
    // The counts run from wins to losses.
    Published::of(material).is_some_and(|published| published.counts[side][-verdict as usize] > 0)
}

/// Black's classes of attack, mirror images once.
fn classes(material: Material) -> BTreeSet<AttackClass> {
    let mut classes = vec![AttackClass::default()];
    for man in material.pieces().filter(|man| man.color == ATTACKER) {
        // A square for each file of a pawn, and for each colour of a bishop.
        let files = match man.role {
            Role::Pawn => &File::ALL[..],
            Role::Bishop => &File::ALL[..2],
            _ => &File::ALL[..1],
        };
        for without_him in std::mem::take(&mut classes) {
            for &file in files {
                let square = Square::from_coords(file, Rank::Second);
                classes.push(AttackClass::new(without_him.examples().chain([(man.role, square)])));
            }
        }
    }

    let symmetries = Symmetry::all(material.pawns() > 0);
    let least_image = |class: &AttackClass| symmetries.clone().map(|symmetry| class.image(symmetry)).min();
    classes.iter().filter_map(least_image).collect()
}

/// A part of an endgame: how far from the edge its outermost pawn stands, or `None` for the whole.
///
/// Play that neither captures nor promotes stays in its part.
type Part = Option<u8>;

/// How an endgame is split, so that what is charted at once fits in memory. Only six men need that.
struct Split {
    layout: Layout,
    is_whole: bool,
}

impl Split {
    fn part_of(&self, pawns: Bitboard) -> Part {
        if self.is_whole {
            return None;
        }
        let from_the_edge = |pawn: Square| pawn.file().min(pawn.file().flip_horizontal()) as u8;
        pawns.into_iter().map(from_the_edge).min()
    }

    fn part_of_slice(&self, slice: SliceId) -> Part {
        self.part_of(self.layout.pawns_of(slice).map(|(_, square)| square).collect())
    }

    /// Whether a class of attack has positions in a part.
    fn meets(&self, class: &AttackClass, part: Part) -> bool {
        let own_part = self.part_of(pawn_examples(class));
        let defender_has_pawns = self.layout.material.count(DEFENDER.pawn()) > 0;
        let leaves_room_outside = own_part.is_none() || own_part > part;
        own_part == part || (defender_has_pawns && leaves_room_outside)
    }
}

/// A square on the file of each of the attacker's pawns.
fn pawn_examples(class: &AttackClass) -> Bitboard {
    let pawns = class.examples().filter(|&(role, _)| role == Role::Pawn);
    pawns.map(|(_, square)| square).collect()
}

/// `material` and `filter` have Black attack. `attacker` is that side on the user's board.
fn search(source: &Source, material: Material, attacker: Color, filter: &Filter) -> Result<Vec<Fortress>> {
    let layout = Layout::new(material);
    let is_whole = source.room.holds_whole(&layout);
    let split = Split { layout, is_whole };
    let parts: BTreeSet<Part> = split.layout.slices().map(|slice| split.part_of_slice(slice)).collect();
    let classes = classes(material);
    let classes_in = |part: Part| Vec::from_iter(classes.iter().filter(|class| split.meets(class, part)));

    let searches = parts.iter().map(|&part| classes_in(part).len()).sum::<usize>().max(1);
    let all_work = if material.men() > 5 { 4 * WORK } else { WORK };
    let budget = Budget {
        work: all_work / searches,
        polished: POLISHED.div_ceil(searches).max(2),
    };

    let mut found = Vec::new();
    for part in parts {
        let classes = classes_in(part);
        if classes.is_empty() {
            continue;
        }
        let is_in_the_part = |&slice: &SliceId| split.part_of_slice(slice) == part;
        let slices: Vec<_> = split.layout.slices().filter(is_in_the_part).collect();
        let refuge = &Refuge::new(source, material, &slices)?;

        for class in classes {
            let Some(attack) = &Attack::new(class.clone()).map(Arc::new) else {
                continue;
            };
            let keeps_the_class = |&symmetry: &Symmetry| class.image(symmetry) == *class;
            let symmetries = &Vec::from_iter(split.layout.symmetries().filter(keeps_the_class));
            let attacker_pawns = pawn_examples(class);

            let seed_search = SeedSearch {
                refuge,
                attack,
                symmetries,
                filter,
                is_charted: &|defender_pawns| split.part_of(defender_pawns | attacker_pawns) == part,
            };
            let class_search = ClassSearch {
                refuge,
                attack,
                symmetries,
                filter,
                attacker,
            };
            let seeds = seed_search.seeds(source.cancel())?;
            found.extend(class_search.run(&seeds, budget, source.cancel())?);
        }
    }
    Ok(found)
}

/// The best first, each with those of the same shape as its copies.
fn with_copies_gathered(mut found: Vec<Fortress>) -> Vec<Fortress> {
    found.sort_by_cached_key(|fortress| Reverse(Merit::of(fortress)));
    let mut fortresses = Vec::<Fortress>::new();
    let mut shapes = Vec::new();
    for fortress in found {
        let shape = Shape::of(&fortress);
        match shapes.iter().position(|known| *known == shape) {
            Some(original) => fortresses[original].copies.push(fortress),
            None => {
                shapes.push(shape);
                fortresses.push(fortress);
            }
        }
    }
    fortresses
}

/// A square, counted from the lowest file and rank that a zone uses.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Offset {
    files: i32,
    ranks: i32,
}

/// What a zone shares with its shifted and mirrored copies.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    setups: Vec<Vec<Offset>>,
    /// Each man, with a pawn's file or a bishop's colour shifted alike.
    attackers: Vec<(Role, i32)>,
}

impl Shape {
    fn of(fortress: &Fortress) -> Shape {
        let images = Symmetry::all(fortress.material().pawns() > 0).map(|symmetry| Shape::of_image(fortress, symmetry));
        images.min().expect("the identity is a symmetry")
    }

    fn of_image(fortress: &Fortress, symmetry: Symmetry) -> Shape {
        let men = fortress.material().men_of(!fortress.attacker());
        let mut lowest_file = File::H;
        let mut lowest_rank = Rank::Eighth;
        for &square in fortress.setups.iter().flat_map(|setup| &setup[..men]) {
            lowest_file = lowest_file.min(symmetry.square(square).file());
            lowest_rank = lowest_rank.min(symmetry.square(square).rank());
        }
        let offset = |square: Square| Offset {
            files: symmetry.square(square).file() as i32 - lowest_file as i32,
            ranks: symmetry.square(square).rank() as i32 - lowest_rank as i32,
        };

        let mut setups = Vec::new();
        for setup in &fortress.setups {
            setups.push(setup[..men].iter().copied().map(offset).collect());
        }
        setups.sort();

        let mut attackers = Vec::new();
        for (role, square) in fortress.attack.class.examples() {
            let Offset { files, ranks } = offset(square);
            attackers.push(match role {
                Role::Pawn => (role, files),
                Role::Bishop => (role, (files + ranks).rem_euclid(2)),
                _ => (role, 0),
            });
        }
        attackers.sort();
        Shape { setups, attackers }
    }
}
