//! The least limit that each position of an endgame needs: found once, and kept in the store.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shakmaty::{Chess, Color, Position};

use super::graph::Outcome;
use super::solved::Solved;
use super::solving::{Task, successors, tasks_for, with_successors};
use super::{Cost, MAX_MEN, Source, UNASKED_MEN};
use crate::chess::material::Material;
use crate::chess::rules::Limit;
use crate::engine::atlas::{Chart, Entries, Known, Layer, Layout, Place, Room, SliceId, Wanted};
use crate::engine::solve::{Census, Done, Ladder, Rungs, retrace};
use crate::engine::store::{Contents, Header, Permit, Solution, Sought};
use crate::error::{Error, Result, invalid};

/// Some endgames with no limit, and what their positions need.
struct NeedsFiles {
    unlimited: Solved,
    needs: Solved,
}

struct Under<'a>(&'a NeedsFiles, u32);

impl Known for Under<'_> {
    fn charts(&self, wanted: Wanted) -> Result<Vec<Arc<Chart>>> {
        self.0.unlimited.charts_within(wanted, Some((&self.0.needs, self.1)))
    }
}

impl Rungs for NeedsFiles {
    fn under(&self, moves: u32) -> Box<dyn Known + '_> {
        Box::new(Under(self, moves))
    }

    fn gains(&self, material: Material, turn: Color, winner: Color) -> Vec<u32> {
        let Some(file) = self.needs.0.get(&material.normalized()) else {
            return Vec::new();
        };
        let layers = file.header.census.0[turn ^ (material != material.normalized())]
            .decided
            .keys();
        layers
            .filter(|(wins, _)| *wins == (turn == winner))
            .map(|(_, depth)| depth.plies)
            .collect()
    }
}

/// What the positions of one endgame need, at clock 0.
pub(crate) struct Needs {
    /// Under its Syzygy name.
    material: Material,
    files: NeedsFiles,
    room: Room,
}

/// Where a decided position is kept.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    pub winner: Color,
    turn: Color,
    pub place: Place,
}

impl Needs {
    fn file(&self) -> &Solution {
        &self.files.needs.0[&self.material]
    }

    pub fn layout(&self) -> &Arc<Layout> {
        self.file().layout()
    }

    /// Under the endgame's Syzygy name. Each depth is a need, in moves.
    pub fn census(&self) -> &Census {
        &self.file().header.census
    }

    /// Whether `winner`'s winning in `material`, a colouring of this endgame, is kept with the colours swapped.
    pub fn swaps(&self, material: Material, winner: Color) -> bool {
        self.file().swaps(winner, material != self.material)
    }

    /// The endgame under a limit of so many moves.
    pub fn under(&self, moves: u32) -> impl Known {
        Under(&self.files, moves)
    }

    /// A block's layers as they are kept, each with its need, for as long as `visit` returns `true`.
    pub fn each(
        &self,
        (winner, turn): (Color, Color),
        (slice, block): (SliceId, usize),
        visit: impl FnMut(u32, Entries) -> bool,
    ) -> Result<()> {
        self.file()
            .each_need((winner, turn), self.layout().block_number(slice, block), visit)
    }

    pub fn address(&self, position: &Chess, winner: Color) -> Address {
        let swapped = self.swaps(Material::of(position.board()), winner);
        Address {
            winner: winner ^ swapped,
            turn: position.turn() ^ swapped,
            place: self.layout().place(position.board(), swapped),
        }
    }

    /// Without en passant rights.
    pub fn at(&self, Address { winner, turn, place }: Address) -> Result<u32> {
        let mut needs = None;
        self.each((winner, turn), (place.slice, place.block), |moves, found| {
            needs = found.has(place.row, place.lane).then_some(moves);
            needs.is_none()
        })?;
        needs.ok_or_else(|| Error::BadSolution {
            endgame: self.material,
            path: "the file of needs".into(),
        })
    }

    /// Whether there is room to find the distances of several slices at once.
    pub fn can_trace_several(&self) -> bool {
        self.room.holds_both_sides(self.layout())
    }

    /// The distances under a limit of `moves`, where it allows the win. The positions share their slice and their winner.
    pub fn distances(&self, moves: u32, addresses: &[Address]) -> Result<Vec<Option<u32>>> {
        let mut distances = vec![None; addresses.len()];
        let mut by_block = FxHashMap::<_, Vec<_>>::default();
        addresses.iter().enumerate().for_each(|(at, address)| {
            by_block
                .entry((address.turn, address.place.block))
                .or_default()
                .push(at)
        });
        let mut sink = |Layer { label, blocks, .. }| {
            for (&(_, block), asked) in by_block.iter().filter(|((turn, _), _)| *turn == label.turn) {
                let found = asked
                    .iter()
                    .filter(|&&at| blocks[block].has(addresses[at].place.row, addresses[at].place.lane));
                found.for_each(|&at| distances[at] = Some(label.depth.plies));
            }
        };
        let slice = addresses[0].place.slice;
        let limit = Limit::moves(moves as u16);
        retrace(
            (self.layout(), slice),
            addresses[0].winner,
            (limit, &self.under(moves)),
            &self.room,
            &mut sink,
        )?;
        Ok(distances)
    }
}

impl Source {
    /// Checks, without any long work, that the needs of a whole endgame can be found.
    pub(crate) fn check_needs(material: Material) -> Result<()> {
        match material.men() {
            men if men > MAX_MEN => Err(Error::TooManyMen(material)),
            men if men > UNASKED_MEN && material.pawns() > 0 => {
                invalid!(
                    "{material}: --needs reaches five men, and six without pawns; compare limits such as --limit 50,60,75"
                )
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn has_needs(&self, material: Material) -> bool {
        self.store
            .find(material.normalized(), Sought::Needs, &*self.progress)
            .is_some()
    }

    /// Makes sure that the store has the needs of these endgames.
    pub(crate) fn find_needs(&self, wanted: impl IntoIterator<Item = Material>) -> Result<()> {
        let wanted: Vec<_> = wanted.into_iter().collect();
        wanted.iter().try_for_each(|&material| Source::check_needs(material))?;
        let unlimited = self.unlimited();
        let is_stored = |material| unlimited.sound(material).is_some() && self.sound_needs(material);
        let mut tasks = tasks_for(wanted, is_stored);
        tasks
            .iter_mut()
            .for_each(|task| task.cost = Cost::of_needs(task.material));
        unlimited.announced_as(&tasks, None, true, |task| unlimited.climb(task), || Ok(()))
    }

    pub(crate) fn needs(&self, material: Material) -> Result<Needs> {
        let endgames = with_successors(material);
        self.find_needs(endgames.clone())?;
        Ok(Needs {
            material: material.normalized(),
            files: self.unlimited().needs_of(endgames)?,
            room: self.room.clone(),
        })
    }

    fn sound_needs(&self, material: Material) -> bool {
        self.store
            .find_sound(material, Sought::Needs, &*self.progress)
            .is_some()
    }

    fn needs_of(&self, endgames: BTreeSet<Material>) -> Result<NeedsFiles> {
        Ok(NeedsFiles {
            unlimited: self.solved(endgames.clone())?,
            needs: self.files_of(endgames, Sought::Needs)?,
        })
    }

    /// Solves an endgame with no limit, and then finds its needs.
    fn climb(&self, task: &Task) -> Result<Outcome> {
        let material = task.material;
        let progress = self.reporter(task);
        if self.sound(material).is_none() && matches!(self.clone().unheard().solve_one(task)?, Outcome::Busy) {
            return Ok(Outcome::Busy);
        }
        let Permit::Granted(writer) = self.store.claim(material, &*self.progress) else {
            return Ok(Outcome::Busy);
        };
        // Another process may have finished it since the plan was made.
        if !self.sound_needs(material) {
            let ladder = Ladder {
                layout: &writer.layout,
                rungs: &self.needs_of(successors(material))?,
                unlimited: &self.solved([material].into())?,
                room: &self.room,
                outlet: &|slice, winner, layers| writer.take_needs(slice, winner, layers),
                progress: &|share| progress(Done::Share(share)),
            };
            let header = Header {
                material,
                contents: Contents::Needs,
                census: ladder.climb()?,
            };
            self.store.publish(*writer, &header, &*self.progress);
        }
        self.progress.solved(material);
        Ok(Outcome::Done)
    }
}
