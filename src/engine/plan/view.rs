//! Shows a whole endgame to an analysis, slice by slice.

use std::sync::Arc;

use shakmaty::{ByColor, Color};

use super::MAX_SOLVED_MEN;
use super::admit::Activity;
use super::cost::{Cost, View};
use super::route::{Need, Route};
use super::source::Source;
use super::tasks::{Task, successors, with_successors};
use crate::chess::material::Material;
use crate::chess::rules::Limit;
use crate::engine::atlas::{Known, Layout, Scope, Sides, SliceId, Stretch, Zeroing};
use crate::engine::memory::Archive;
use crate::engine::solve::{Census, Job, Outlet, Slice, Traced, Viewer};
use crate::engine::store::{Permit, Sought, Writer};
use crate::engine::unpack;
use crate::engine::unpack::{Comparing, Files, Inflated, Inspection};
use crate::error::{Error, Remedy, Result, unsettled};

pub(crate) type Visitor<'a> = dyn FnMut(&Slice) -> Result<()> + 'a;

/// An analysis that is to be shown each slice.
struct Visit<'a, 'b> {
    view: View,
    visitor: &'a mut Visitor<'b>,
}

/// Stores what is traced for an analysis. A disk that fails costs the keeping, and not the analysis.
struct OnTheWay<'a>(&'a Writer);

impl Outlet for OnTheWay<'_> {
    fn take(&self, slice: SliceId, winner: Color, traced: &Traced, layers: &ByColor<Archive>) -> Result<()> {
        match self.0.take(slice, winner, traced, layers) {
            Err(Error::NotKept { .. }) => Ok(()),
            taken => taken,
        }
    }
}

impl Task {
    /// Going through an endgame that adds nothing to the store.
    pub(crate) fn of_view(material: Material, view: View) -> Task {
        let cost = Cost::of_view(material, view);
        Task { material, cost }.keeping_nothing()
    }
}

impl Source {
    /// Checks, without any long work, that the whole of `material` can be shown.
    pub(crate) fn check_whole(&self, material: Material) -> Result<()> {
        match (self.route(material, Need::Whole), material.men()) {
            (Route::Solver, ..=MAX_SOLVED_MEN) => Ok(()),
            (_, ..=unpack::MAX_UNPACKED_MEN) => self.tables().require(material),
            (_, MAX_SOLVED_MEN) => unsettled!(
                Remedy::AllowSolving,
                "{material} has six men, whose files are not read whole"
            ),
            _ => Err(Error::TooManyMen(material)),
        }
    }

    /// How many positions have each verdict and depth.
    pub(crate) fn census(&self, material: Material) -> Result<Census> {
        self.show(material, None)
    }

    /// Shows `visitor` every slice of an endgame, in the colouring given, and returns its census.
    pub(crate) fn view(&self, material: Material, view: View, visitor: &mut Visitor) -> Result<Census> {
        self.check_whole(material)?;
        self.check_memory(&[Task::of_view(material, view)])?;
        self.show(material, Some(Visit { view, visitor }))
    }

    fn show(&self, material: Material, visit: Option<Visit>) -> Result<Census> {
        self.check_whole(material)?;
        if self.route(material, Need::Whole) != Route::Solver {
            self.tables().open_all(material)?;
            return self.unpack(material, &Files::new(self.tables()), Comparing::WhatIsInDoubt, visit);
        }
        match visit {
            Some(visit) if visit.view > View::Verdicts || !self.can_chart(material) => self.trace(material, visit),
            visit => self.read_stored(material, visit),
        }
    }

    /// Whether there is room to make an endgame's charts from its stored file.
    fn can_chart(&self, material: Material) -> bool {
        // The other colouring is made from whole planes, and of like sides the store has only White's winning.
        let is_as_stored = material == material.normalized() && material != material.swapped();
        is_as_stored || material.pawns() > 0 || self.room.holds_all_planes(&Layout::new(material))
    }

    fn read_stored(&self, material: Material, visit: Option<Visit>) -> Result<Census> {
        self.solve([material])?;
        let known = self.solved([material.normalized()].into())?;
        if let Some(visit) = visit {
            self.show_charts(material, &known, visit.visitor)?;
        }
        let census = known.of(material).header.census.clone();
        Ok(if material == material.normalized() {
            census
        } else {
            census.swapped()
        })
    }

    /// Checks that a view of `material` has the room to look at each slice under other limits too.
    pub(crate) fn check_contrast(&self, material: Material) -> Result<()> {
        self.check_whole(material)?;
        let cost = Cost::of_contrast(material);
        self.check_memory(&[Task { material, cost }.keeping_nothing()])
    }

    /// The verdicts of an endgame with no limit, and of those that it leads to. `None` if the limits change nothing.
    pub(crate) fn without_limits(&self, material: Material) -> Result<Option<impl Known + use<>>> {
        self.check_contrast(material)?;
        let unlimited = self.unlimited();
        let endgames = with_successors(material);
        unlimited.solve(endgames.clone())?;
        let solved = unlimited.solved(endgames)?;
        let limits_matter = !solved.terms().hold_under(self.limits());
        Ok(limits_matter.then_some(solved))
    }

    /// The verdicts of an endgame, and of those that it leads to.
    pub(crate) fn verdicts_of(&self, material: Material) -> Result<Box<dyn Known + '_>> {
        self.check_whole(material)?;
        self.check_memory(&[Task::of_view(material, View::Verdicts)])?;
        if self.route(material, Need::Whole) != Route::Solver {
            self.tables().open_all(material)?;
            return Ok(Box::new(Files::new(self.tables())));
        }
        let endgames = with_successors(material);
        self.solve(endgames.clone())?;
        Ok(Box::new(self.solved(endgames)?))
    }

    /// The parts in which an endgame's charts are read, so that each fits the room.
    fn parts<'a>(&self, layout: &Layout, all_slices: &'a [SliceId]) -> Vec<Scope<'a>> {
        if layout.pawns > 0 || self.room.holds_all_planes(layout) {
            return all_slices
                .chunks(self.room.slices_to_read(layout))
                .map(Scope::of_slices)
                .collect();
        }
        let blocks = layout.block_count();
        let stride = self.room.rows.div_ceil(layout.rows());
        let of_blocks = |first: usize| Scope {
            blocks: Some(Stretch {
                first,
                end: blocks.min(first + stride),
            }),
            ..Scope::of_slices(all_slices)
        };
        (0..blocks).step_by(stride).map(of_blocks).collect()
    }

    fn show_charts(&self, material: Material, known: &dyn Known, visitor: &mut Visitor) -> Result<()> {
        let layout = &Layout::new(material);
        let zeroing = &Zeroing::new(layout);
        let all_slices = Vec::from_iter(layout.slices());
        for scope in self.parts(layout, &all_slices) {
            let charts_of = |winner| {
                Result::<_>::Ok(ByColor {
                    white: known.part(
                        material,
                        Sides {
                            turn: Color::White,
                            winner,
                        },
                        scope,
                    )?,
                    black: known.part(
                        material,
                        Sides {
                            turn: Color::Black,
                            winner,
                        },
                        scope,
                    )?,
                })
            };
            let charts = ByColor {
                white: charts_of(Color::White)?,
                black: charts_of(Color::Black)?,
            };
            for &number in scope.slices.unwrap_or(&all_slices) {
                self.cancel().check()?;

                visitor(&Slice {
                    layout,
                    number,
                    stretch: scope.blocks.map_or(0..layout.blocks(number).len(), Stretch::range),
                    limit: self.limits().of(material),
                    zeroing,
                    charts: Some(charts.as_ref()),
                    layers: ByColor::default(),
                    exits: None,
                })?;
            }
        }
        Ok(())
    }

    /// Traces one endgame from its stored successors: a file has only the winner's depths, and none in order.
    fn trace(&self, material: Material, visit: Visit) -> Result<Census> {
        let name = material.normalized();
        // What is traced under its Syzygy name is stored on the way. The other colouring has that solved first.
        let stores_it = name == material && self.sound(name).is_none();
        let first = if name == material {
            successors(material)
        } else {
            with_successors(material)
        };
        let earlier = self.plan(first)?;
        let mut task = Task::of_view(material, visit.view);
        if stores_it {
            task.cost = Cost::of_view(material, visit.view);
        }
        let activity = if stores_it || !earlier.is_empty() {
            Activity::Solving
        } else {
            Activity::Reading
        };
        let job = self.announce(&[&earlier[..], &[task]].concat(), activity)?;

        let source = job.include(self);
        source.carry_out(&earlier, Source::solve_one)?;
        let writer = if stores_it { source.writer_if_free(name) } else { None };
        let census = source.trace_into(writer, &task, visit)?;
        // Another process may have been writing it, and what was found here is still to be judged.
        if !self.store.has_no_disk() {
            source.solve([name])?;
        }
        Ok(census)
    }

    /// A failure comes up again when the endgame is solved by itself.
    fn writer_if_free(&self, material: Material) -> Option<Box<Writer>> {
        match self.store.claim(material, Sought::Under(self.limits())) {
            Ok(Permit::Granted(writer)) => Some(writer),
            Ok(Permit::Busy) | Err(_) => None,
        }
    }

    fn trace_into(&self, writer: Option<Box<Writer>>, task: &Task, visit: Visit) -> Result<Census> {
        let material = task.material;
        let known = self.solved(successors(material))?;
        let outlet = writer.as_deref().map(OnTheWay);
        let job = Job {
            layout: &Arc::new(Layout::new(material)),
            limit: self.limits().of(material),
            known: &known,
            outlet: outlet.as_ref().map(|outlet| outlet as &dyn Outlet),
            room: &self.room,
            progress: &self.reporter(task),
        };
        let census = job.run(Some(Viewer {
            wants_layers: &|_, _| true,
            counts_moves: visit.view == View::Moves,
            group_of: &|_| 0,
            view: visit.visitor,
        }))?;
        if let Some(writer) = writer {
            let published = self.publish(*writer, census.clone(), known.terms());
            published.or_else(|why| self.go_on_without_disk(why))?;
            self.flush()?;
        }
        self.listener.progress.solved(material);
        Ok(census)
    }

    /// For each endgame, sets all that its files hold against the solver.
    pub fn compare_with_solver(&self, endgames: &[Material]) -> Result<Vec<Result<()>>> {
        let solver = self.files_alone().solving();
        let readable = endgames
            .iter()
            .filter(|&&material| self.tables().require(material).is_ok());
        solver.solve(readable.flat_map(|&material| successors(material)))?;
        let compare = |&material: &Material| {
            self.tables().require(material)?;
            self.unpack(
                material,
                &solver.solved(successors(material))?,
                Comparing::Everything,
                None,
            )?;
            Ok(())
        };
        Ok(endgames.iter().map(compare).collect())
    }

    /// Traces an endgame from `known`, and sets each slice against its own files before anyone sees it.
    fn unpack(
        &self,
        material: Material,
        known: &dyn Known,
        comparing: Comparing,
        mut visit: Option<Visit>,
    ) -> Result<Census> {
        let view = visit.as_ref().map_or(View::Verdicts, |visit| visit.view);
        let task = Task::of_view(
            material,
            if comparing == Comparing::Everything {
                View::Layers
            } else {
                view
            },
        );
        let announcement = self.announce(&[task], Activity::Reading)?;
        let source = announcement.include(self);

        let layout = &Arc::new(Layout::new(material));
        let inspection = Inspection::new(self.tables(), layout, comparing)?;
        let mut inflated = Inflated::default();
        let job = Job {
            layout,
            limit: Limit::FIFTY,
            known,
            outlet: None,
            room: &self.room,
            progress: &source.reporter(&task),
        };
        job.run(Some(Viewer {
            wants_layers: &|slice, turn| view > View::Verdicts || inspection.wants_layers(slice, turn),
            counts_moves: view == View::Moves,
            group_of: &|slice| inspection.group_of(slice),
            view: &mut |slice| {
                inspection.check(slice, &mut inflated)?;
                visit.as_mut().map_or(Ok(()), |visit| (visit.visitor)(slice))
            },
        }))
    }
}
