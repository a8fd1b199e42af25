//! The least limit that each position of an endgame needs: found once, and kept in the store.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shakmaty::{Chess, Color, Position};

use super::admit::Activity;
use super::cost::Cost;
use super::graph::Outcome;
use super::solved::{Solved, Within};
use super::solving::Reporter;
use super::source::Source;
use super::tasks::{Task, successors, tasks_for, with_successors};
use super::{MAX_SOLVED_MEN, UNASKED_MEN};
use crate::chess::material::Material;
use crate::chess::rules::Limit;
use crate::engine::atlas::{Chart, Entries, Known, Layer, Layout, Place, Sides, SliceId, Wanted};
use crate::engine::memory::Room;
use crate::engine::solve::{Census, Done, LaterEndgames, NeedsJob, Retrace};
use crate::engine::store::{Contents, Header, Permit, Solution, Sought};
use crate::error::{Error, Remedy, Result, unsettled};

/// Some endgames with no limit, and what their positions need.
struct NeedsFiles {
    unlimited: Solved,
    needs: Solved,
}

/// The same endgames under a limit of so many moves.
struct Under<'a> {
    files: &'a NeedsFiles,
    moves: u32,
}

impl Known for Under<'_> {
    fn charts(&self, wanted: Wanted) -> Result<Vec<Arc<Chart>>> {
        let within = Within {
            needs: &self.files.needs,
            moves: self.moves,
        };
        self.files.unlimited.charts_within(wanted, Some(within))
    }
}

impl LaterEndgames for NeedsFiles {
    fn under(&self, moves: u32) -> Box<dyn Known + '_> {
        Box::new(Under { files: self, moves })
    }

    fn gains(&self, material: Material, turn: Color, winner: Color) -> Vec<u32> {
        let Some(file) = self.needs.solutions.get(&material.normalized()) else {
            return Vec::new();
        };
        let is_swapped = material != material.normalized();
        let layers = file.header.census.by_turn[turn ^ is_swapped].decided.keys();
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
        self.files.needs.of(self.material)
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
        Under {
            files: &self.files,
            moves,
        }
    }

    /// A block's layers as they are kept, each with its need, for as long as `visit` returns `true`.
    pub fn each(
        &self,
        sides: Sides,
        slice: SliceId,
        block: usize,
        visit: impl FnMut(u32, Entries) -> bool,
    ) -> Result<()> {
        self.file()
            .each_need(sides, self.layout().block_number(slice, block), visit)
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
        self.each(Sides { turn, winner }, place.slice, place.block, |moves, found| {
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
        for (number, address) in addresses.iter().enumerate() {
            by_block
                .entry((address.turn, address.place.block))
                .or_default()
                .push(number);
        }
        let mut sink = |layer: Layer| {
            for (&(turn, block), asked) in &by_block {
                for &number in asked {
                    let place = addresses[number].place;
                    if turn == layer.label.turn && layer.blocks[block].has(place.row, place.lane) {
                        distances[number] = Some(layer.label.depth.plies);
                    }
                }
            }
            Ok(())
        };
        let slice = addresses[0].place.slice;
        let limit = Limit::moves(moves as u16);
        let retrace = Retrace {
            layout: self.layout(),
            slice,
            winner: addresses[0].winner,
            limit,
            known: &self.under(moves),
            room: &self.room,
        };
        retrace.run(&mut sink)?;
        Ok(distances)
    }
}

impl Source {
    /// Checks, without any long work, that the needs of a whole endgame can be found.
    pub(crate) fn check_needs(material: Material) -> Result<()> {
        if material.men() > MAX_SOLVED_MEN {
            return Err(Error::TooManyMen(material));
        }
        if material.men() > UNASKED_MEN && material.pawns() > 0 {
            unsettled!(
                Remedy::CompareLimits,
                "{material}: needs are found for five men, and six without pawns"
            );
        }
        Ok(())
    }

    pub(crate) fn has_needs(&self, material: Material) -> bool {
        self.find(material.normalized(), Sought::Needs).is_some()
    }

    /// What must be done for the store to have the needs of these endgames, and their solutions with no limit.
    pub(crate) fn plan_needs(&self, wanted: impl IntoIterator<Item = Material>) -> Result<Vec<Task>> {
        let unlimited = self.unlimited();
        let mut tasks = tasks_for(wanted, |material| {
            unlimited.sound(material).is_some() && self.find_sound(material, Sought::Needs).is_some()
        })?;
        for task in &mut tasks {
            Source::check_needs(task.material)?;
            task.cost = Cost::of_needs(task.material);
        }
        Ok(tasks)
    }

    /// Makes sure that the store has the needs of these endgames.
    pub(crate) fn find_needs(&self, wanted: impl IntoIterator<Item = Material>) -> Result<()> {
        let tasks = self.plan_needs(wanted)?;
        let job = self.announce(&tasks, Activity::Solving)?;
        job.include(self)
            .unlimited()
            .carry_out(&tasks, Source::find_needs_of_one)
    }

    pub(crate) fn needs(&self, material: Material) -> Result<Needs> {
        Source::check_needs(material)?;
        let endgames = with_successors(material);
        self.find_needs(endgames.clone())?;
        Ok(Needs {
            material: material.normalized(),
            files: self.unlimited().needs_files(endgames)?,
            room: self.room.clone(),
        })
    }

    fn needs_files(&self, endgames: BTreeSet<Material>) -> Result<NeedsFiles> {
        Ok(NeedsFiles {
            unlimited: self.solved(endgames.clone())?,
            needs: self.files_of(endgames, Sought::Needs)?,
        })
    }

    /// Solves an endgame with no limit, and then finds its needs.
    fn find_needs_of_one(&self, material: Material, progress: Reporter) -> Result<Outcome> {
        // The solve is a small part of the work, and is not reported.
        if self.sound(material).is_none() && self.solve_one(material, &|_| ())? == Outcome::Again {
            return Ok(Outcome::Again);
        }
        let Permit::Granted(writer) = self.store.claim(material, Sought::Needs)? else {
            return Ok(Outcome::Again);
        };
        // Another process may have finished it since the plan was made.
        if self.find_sound(material, Sought::Needs).is_some() {
            return Ok(Outcome::Done);
        }
        let job = NeedsJob {
            layout: &writer.layout,
            later: &self.needs_files(successors(material))?,
            unlimited: &self.solved([material].into())?,
            room: &self.room,
            outlet: &|slice, winner, layers| writer.take_needs(slice, winner, layers),
            progress: &|share| progress(Done::Share(share)),
        };
        let header = Header {
            material,
            contents: Contents::Needs,
            census: job.run()?,
        };
        self.store.publish(*writer, &header)?;
        Ok(Outcome::Done)
    }
}
