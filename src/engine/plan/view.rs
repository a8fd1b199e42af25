//! Shows a whole endgame to an analysis, slice by slice.

use std::sync::Arc;

use shakmaty::{ByColor, Color};

use super::solving::{Task, successors, with_successors};
use super::{Cost, MAX_MEN, Method, Source};
use crate::chess::material::Material;
use crate::chess::rules::Limit;
use crate::engine::atlas::{Known, Layout, Refuge, Scope, Slice, SliceId, Zeroing};
use crate::engine::solve::{Census, Job, Outlet, Viewer};
use crate::engine::store::Permit;
use crate::engine::unpack;
use crate::engine::unpack::{Files, Inflated, Inspection};
use crate::error::{Error, Result, invalid};

pub(crate) type Visitor<'a> = dyn FnMut(&Slice) -> Result<()> + 'a;

/// How much of an endgame an analysis needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum View {
    /// The verdicts at clock 0.
    Verdicts,
    /// Every position's depth too.
    Layers,
    /// And how many moves keep each verdict.
    Moves,
}

impl Source {
    /// Checks, without any long work, that the whole of `material` can be shown.
    pub(crate) fn check_whole(&self, material: Material) -> Result<()> {
        match (self.method_of_whole(material), material.men()) {
            (Method::Solver, ..=MAX_MEN) => Ok(()),
            (Method::Syzygy, ..=unpack::MAX_MEN) => self.check(material),
            (Method::Syzygy, MAX_MEN) => {
                invalid!("files of six men are not read whole; add --solve to solve {material}")
            }
            _ => Err(Error::TooManyMen(material)),
        }
    }

    /// How many positions have each verdict and depth.
    pub(crate) fn census(&self, material: Material) -> Result<Census> {
        self.show(material, None)
    }

    /// Shows `visit` every slice of an endgame, in the colouring given, and returns its census.
    pub(crate) fn view(&self, material: Material, view: View, visit: &mut Visitor) -> Result<Census> {
        self.show(material, Some((view, visit)))
    }

    fn show(&self, material: Material, asked: Option<(View, &mut Visitor)>) -> Result<Census> {
        self.check_whole(material)?;
        let task = Task {
            material,
            cost: Cost::of_view(material, asked.as_ref().map_or(View::Verdicts, |(view, _)| *view)),
        };
        if asked.is_some() {
            self.room_for([&task])?;
        }
        // The other colouring is made from whole planes, and of like sides the store has only White's winning.
        let is_as_stored = material == material.normalized() && material != material.swapped();
        let fits = || is_as_stored || material.pawns() > 0 || self.room.holds_all_planes(&Layout::new(material));
        match (self.method_of_whole(material), asked) {
            (Method::Syzygy, asked) => {
                self.tables().open_all(material)?;
                self.audited(&task, &Files::new(self.tables()), false, asked)
            }
            (Method::Solver, Some((view, visit))) if view > View::Verdicts || !fits() => self.trace(&task, view, visit),
            (Method::Solver, asked) => {
                self.solve([material])?;
                let known = self.solved([material.normalized()].into())?;
                if let Some((_, visit)) = asked {
                    self.show_charts(material, &known, visit)?;
                }
                let census = known.0[&material.normalized()].header.census.clone();
                Ok(if material == material.normalized() {
                    census
                } else {
                    census.swapped()
                })
            }
        }
    }

    /// Checks that a view of `material` has the room to look at each slice under other limits too.
    pub(crate) fn check_contrast(&self, material: Material) -> Result<()> {
        self.check_whole(material)?;
        self.room_for([&Task {
            material,
            cost: Cost::of_contrast(material),
        }])
        .map(drop)
    }

    /// The verdicts of an endgame with no limit, and of those that it leads to. `None` if the limits change nothing.
    pub(crate) fn without_limits(&self, material: Material) -> Result<Option<impl Known + use<>>> {
        self.check_contrast(material)?;
        let unlimited = self.unlimited();
        let endgames = with_successors(material);
        unlimited.solve(endgames.clone())?;
        Ok(Some(unlimited.solved(endgames)?).filter(|solved| !solved.terms().hold_under(self.limits())))
    }

    /// Where White holds in these slices of `material`.
    pub(crate) fn refuge(&self, material: Material, slices: &[SliceId]) -> Result<Refuge> {
        self.check_whole(material)?;
        self.room_for([&Task {
            material,
            cost: Cost::of_view(material, View::Verdicts),
        }])?;
        if self.method_of_whole(material) == Method::Syzygy {
            self.tables().open_all(material)?;
            return Refuge::new(material, slices, &Files::new(self.tables()), &self.room);
        }
        let endgames = with_successors(material);
        self.solve(endgames.clone())?;
        Refuge::new(material, slices, &self.solved(endgames)?, &self.room)
    }

    fn show_charts(&self, material: Material, known: &dyn Known, visit: &mut Visitor) -> Result<()> {
        let layout = &Layout::new(material);
        let zeroing = &Zeroing::new(layout);
        let limit = self.limits().of(material);
        let all = Vec::from_iter(layout.slices());
        let mut scopes: Vec<_> = all
            .chunks(self.room.slices_to_read(layout))
            .map(|slices| Scope {
                slices: Some(slices),
                ..Scope::default()
            })
            .collect();
        if layout.pawns == 0 && !self.room.holds_all_planes(layout) {
            let blocks = layout.block_count();
            let stride = self.room.rows.div_ceil(layout.rows());
            scopes = (0..blocks)
                .step_by(stride)
                .map(|first| Scope {
                    blocks: Some((first, blocks.min(first + stride))),
                    ..scopes[0]
                })
                .collect();
        }
        for scope in scopes {
            let chart = |winner, turn| known.part(material, (turn, winner), scope);
            let both = |winner| {
                Ok::<_, Error>(ByColor {
                    white: chart(winner, Color::White)?,
                    black: chart(winner, Color::Black)?,
                })
            };
            let charts = ByColor {
                white: both(Color::White)?,
                black: both(Color::Black)?,
            };
            for &number in scope.slices.unwrap_or(&all) {
                let (first, end) = scope.blocks.unwrap_or((0, layout.blocks(number).len()));
                let charts = Some(charts.as_ref());
                let layers = ByColor::default();
                visit(&Slice {
                    layout,
                    number,
                    stretch: first..end,
                    limit,
                    zeroing,
                    charts,
                    layers,
                    exits: None,
                })?;
            }
        }
        Ok(())
    }

    /// Traces one endgame from its stored successors: a file has only the winner's depths, and none in order.
    fn trace(&self, task: &Task, view: View, visit: &mut Visitor) -> Result<Census> {
        let material = task.material;
        let name = task.material.normalized();
        let is_new = self.sound(name).is_none();
        // What is traced under its Syzygy name is stored on the way.
        let tasks = self.plan(
            successors(material)
                .into_iter()
                .chain((name != material).then_some(name)),
        )?;
        self.announced(&tasks, Some(task), is_new || !tasks.is_empty(), || {
            let writer = match (is_new && name == material).then(|| self.store.claim(name, &*self.progress)) {
                Some(Permit::Granted(writer)) => Some(writer),
                Some(Permit::Busy) | None => None,
            };
            let layout = Arc::new(Layout::new(material));
            let known = self.solved(successors(material))?;
            let outlet = writer.as_deref().map(|writer| writer as &dyn Outlet);
            let job = Job {
                layout: &layout,
                limit: self.limits().of(material),
                known: &known,
                outlet,
                room: &self.room,
                progress: &self.reporter(task),
            };
            let viewer = Viewer {
                wants_layers: &|_, _| true,
                counts_moves: view == View::Moves,
                group_of: &|_| 0,
                view: visit,
            };
            let census = job.run(Some(viewer))?;
            if let Some(writer) = writer {
                self.publish(*writer, census.clone(), known.terms());
            }
            self.progress.solved(material);
            Ok(census)
        })
        // Another process may have been writing it, and what was found here is still to be judged.
        .and_then(|census| self.solve([name]).map(|()| census))
    }

    /// For each endgame, sets all that its files hold against the solver.
    pub fn compare_with_solver(&self, endgames: &[Material]) -> Result<Vec<Result<()>>> {
        let solver = self.files_alone().solving();
        let can_be_read = |material: &&Material| self.tables().require(**material).is_ok();
        solver.solve(
            endgames
                .iter()
                .filter(can_be_read)
                .flat_map(|&material| successors(material)),
        )?;
        let compare = |&material: &Material| {
            self.tables().require(material)?;
            let task = Task {
                material,
                cost: Cost::of_view(material, View::Layers),
            };
            self.audited(&task, &solver.solved(successors(material))?, true, None)
                .map(drop)
        };
        Ok(endgames.iter().map(compare).collect())
    }

    /// Traces an endgame from `known`, and sets each slice against its own files before anyone sees it.
    fn audited(
        &self,
        task: &Task,
        known: &dyn Known,
        thorough: bool,
        mut asked: Option<(View, &mut Visitor)>,
    ) -> Result<Census> {
        let layout = &Arc::new(Layout::new(task.material));
        let job = Job {
            layout,
            limit: Limit::FIFTY,
            known,
            outlet: None,
            room: &self.room,
            progress: &self.reporter(task),
        };
        let audit = Inspection::new(self.tables(), layout, thorough)?;
        let mut inflated = Inflated::default();
        let view = asked.as_ref().map_or(View::Verdicts, |(view, _)| *view);
        let viewer = Viewer {
            wants_layers: &|slice, turn| view > View::Verdicts || audit.wants_layers(slice, turn),
            counts_moves: view == View::Moves,
            group_of: &|slice| audit.group_of(slice),
            view: &mut |slice| {
                audit.check(slice, &mut inflated)?;
                asked.as_mut().map_or(Ok(()), |(_, visit)| visit(slice))
            },
        };
        self.announced(&[], Some(task), false, || job.run(Some(viewer)))
    }
}
