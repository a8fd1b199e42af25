//! Traces every slice of an endgame, from the most advanced pawns back, and hands each to whoever asked.

use std::sync::Arc;

use rayon::prelude::*;
use shakmaty::{ByColor, Color};

use super::census::{Census, SliceCensus};
use super::promotions::PromotionLoader;
use super::recurrence::{Reach, Tracing};
use super::schedule::{Group, batches, groups};
use super::slice::Slice;
use super::tracer::Traced;
use crate::chess::material::Material;
use crate::chess::rules::Limit;
use crate::engine::atlas::{Counting, Exits, Known, Label, Layer, Layout, SliceId, Staged, Zeroing};
use crate::engine::memory::{Archive, Room};
use crate::engine::parallel;
use crate::error::Result;

/// Rows traced at once where slices are small: enough for every thread, with little memory.
const ROWS_AT_ONCE: usize = 1 << 20;

/// About so many of the placements in a slice are legal.
const LEGAL_SHARE: f64 = 0.65;

/// The sides whose winning must be traced to know an endgame. A bare king never wins, and like sides win alike.
pub(crate) fn winners_of(material: Material) -> Vec<Color> {
    let is_needed = |&side: &Color| material.men_of(side) > 1 && (side.is_white() || material != material.swapped());
    [Color::White, Color::Black].into_iter().filter(is_needed).collect()
}

/// Takes one side's winning in each slice as soon as it is traced, on any thread.
pub(crate) trait Outlet: Sync {
    /// Only the planes of theory count. `layers`, by side to move, has at least the slow wins and the blessed losses.
    fn take(&self, slice: SliceId, winner: Color, traced: &Traced, layers: &ByColor<Archive>) -> Result<()>;
}

/// A further part of a job that is done.
#[derive(Clone, Copy)]
pub(crate) enum Done {
    /// A share of the work that every position takes. The shares add up to 1.
    Share(f64),
    /// A layer is found. This is its part of the spread, as `Published` has it.
    Spread(f64),
}

type WantsLayers<'a> = &'a (dyn Fn(SliceId, Color) -> bool + Sync);

/// Looks at whole slices, one at a time and in a fixed order.
pub(crate) struct Viewer<'a> {
    /// Whether it needs a slice's layers for this side to move.
    pub wants_layers: WantsLayers<'a>,
    /// Whether it looks for only moves.
    pub counts_moves: bool,
    /// Slices come group by group. Pawns keep their files, so a group that goes by files needs nothing of another.
    pub group_of: &'a (dyn Fn(SliceId) -> usize + Sync),
    pub view: &'a mut dyn FnMut(&Slice) -> Result<()>,
}

/// Traces one endgame.
pub(crate) struct Job<'a> {
    pub layout: &'a Arc<Layout>,
    pub limit: Limit,
    pub known: &'a dyn Known,
    pub outlet: Option<&'a dyn Outlet>,
    pub room: &'a Room,
    pub progress: &'a (dyn Fn(Done) + Sync),
}

/// One side's winning in one slice.
struct Winning<'a> {
    /// `None` if nothing will read the planes.
    traced: Option<Traced>,
    census: Census,
    /// By side to move.
    layers: ByColor<Archive<'a>>,
}

/// What is kept of each slice.
#[derive(Clone, Copy)]
struct Kept<'a> {
    planes: bool,
    layers: WantsLayers<'a>,
}

/// Whether the outlet needs a layer. The planes tell it the rest.
fn is_written(label: Label) -> bool {
    if label.wins {
        label.is_slow()
    } else {
        label.depth.cursed
    }
}

impl<'a> Job<'a> {
    pub fn run(&self, viewer: Option<Viewer>) -> Result<Census> {
        self.room.cancel.check()?;
        let layout = self.layout;
        let zeroing = Zeroing::new(layout);
        let exits_of = |winners: &[Color]| Exits::of_captures(layout, &zeroing, winners, &Color::ALL, self.known);

        let mut total = Census::default();
        if let Some(mut viewer) = viewer {
            self.trace_all(exits_of(&[Color::White, Color::Black])?, Some(&mut viewer), &mut total)?;
        } else {
            // One side at a time takes half the memory.
            for winner in winners_of(layout.material) {
                self.trace_all(exits_of(&[winner])?, None, &mut total)?;
            }
            if layout.material == layout.material.swapped() {
                total.merge(total.clone().swapped());
            }
        }
        total.add_legal(layout);
        Ok(total)
    }

    /// `exits` has those of each winner that is traced.
    fn trace_all(&self, mut exits: Vec<Exits>, mut viewer: Option<&mut Viewer>, total: &mut Census) -> Result<()> {
        let Job {
            layout, known, room, ..
        } = *self;
        let counts_moves = viewer.as_ref().is_some_and(|viewer| viewer.counts_moves);
        let counting = if counts_moves {
            Counting::OnlyMoves
        } else {
            Counting::AnyMove
        };
        let group_of = |slice| viewer.as_ref().map_or(0, |viewer| (viewer.group_of)(slice));
        let groups = groups(layout, room, &group_of);

        for batch in batches(layout, room, exits.len() * counting.planes(), groups) {
            let slices: Vec<_> = batch.iter().flat_map(Group::slices).collect();
            PromotionLoader {
                slices: &slices,
                movers: &Color::ALL,
                counting,
                known,
                room,
            }
            .load_into(&mut exits)?;
            for group in &batch {
                self.trace_group(group, &mut exits, viewer.as_deref_mut(), total)?;
            }
        }
        Ok(())
    }

    fn kept_for<'v>(&self, viewer: Option<&Viewer<'v>>) -> Kept<'v> {
        let has_pawns = self.layout.pawns > 0;
        match viewer {
            // Pushes read the planes.
            None => Kept {
                planes: has_pawns,
                layers: &|_, _| false,
            },
            // The layers must give the verdicts.
            Some(_) if !has_pawns && !self.room.holds_all_planes(self.layout) => Kept {
                planes: false,
                layers: &|_, _| true,
            },
            Some(viewer) => Kept {
                planes: true,
                layers: viewer.wants_layers,
            },
        }
    }

    fn trace_group(
        &self,
        group: &Group,
        exits: &mut [Exits],
        mut viewer: Option<&mut Viewer>,
        total: &mut Census,
    ) -> Result<()> {
        let kept = self.kept_for(viewer.as_deref());
        let slices_at_once = ROWS_AT_ONCE.div_ceil(self.layout.rows_of(SliceId::FIRST) * exits.len());

        for (number, wave) in group.waves.iter().enumerate() {
            for slices in wave.chunks(slices_at_once) {
                let traced = parallel::try_map(slices.len(), &|at| self.trace_slice(slices[at], exits, kept))?;
                for (&slice, winnings) in slices.iter().zip(traced) {
                    let layers = enter(slice, winnings, exits, total);
                    if let Some(viewer) = &mut viewer {
                        self.room.cancel.check()?;
                        self.show(slice, exits, &layers, kept, viewer)?;
                    }
                    for exits in exits.iter_mut() {
                        exits.forget_promotions(slice);
                    }
                }
            }
            // No push from a later wave reaches so far back.
            if let Some(out_of_reach) = number.checked_sub(2) {
                free_planes(&group.waves[out_of_reach], exits);
            }
        }
        for wave in &group.waves {
            free_planes(wave, exits);
        }
        Ok(())
    }

    /// Each winner's winning in a slice: side by side, if there is room for that.
    fn trace_slice(&self, slice: SliceId, exits: &[Exits], kept: Kept) -> Result<Vec<Winning<'a>>> {
        let trace = |side: usize| self.trace_winning(slice, &exits[side], kept);
        if self.room.holds_both_sides(self.layout) {
            parallel::try_map(exits.len(), &trace)
        } else {
            (0..exits.len()).map(trace).collect()
        }
    }

    fn trace_winning(&self, slice: SliceId, exits: &Exits, kept: Kept) -> Result<Winning<'a>> {
        let Job {
            layout, limit, room, ..
        } = *self;
        let is_stored = winners_of(layout.material).contains(&exits.winner);
        let outlet = if is_stored { self.outlet } else { None };

        let mut progress = SliceProgress::new(self, slice, exits.winner);
        let mut census = SliceCensus::default();
        let mut layers = ByColor::new_with(|_| Archive::new(room));
        let reach = if kept.planes { Reach::Both } else { Reach::Theory };
        let traced = Tracing {
            slice,
            exits,
            limit,
            reach,
            room,
        }
        .run(&mut |layer| {
            census.add(&layer);
            progress.found(&layer);
            let label = layer.label;
            if (kept.layers)(slice, label.turn) || (outlet.is_some() && is_written(label)) {
                return layers[label.turn].add(layer);
            }
            // Freeing a six-man layer is work for every thread.
            layer.blocks.into_par_iter().with_min_len(1024).for_each(drop);
            Ok(())
        })?;

        if let Some(outlet) = outlet {
            outlet.take(slice, exits.winner, &traced, &layers)?;
        }
        progress.finish();
        Ok(Winning {
            traced: kept.planes.then_some(traced),
            census: census.finish(layout, slice),
            layers,
        })
    }

    /// `exits` and `layers` are White's and then Black's.
    fn show(
        &self,
        slice: SliceId,
        exits: &[Exits],
        layers: &[ByColor<Archive>],
        kept: Kept,
        viewer: &mut Viewer,
    ) -> Result<()> {
        let [white, black] = exits else {
            unreachable!("both sides' winning is traced for a viewer");
        };
        let layers_of = |turn| {
            if (kept.layers)(slice, turn) {
                layers.iter().map(|layers| &layers[turn]).collect()
            } else {
                Vec::new()
            }
        };
        (viewer.view)(&Slice {
            layout: self.layout,
            number: slice,
            stretch: 0..self.layout.blocks(slice).len(),
            limit: self.limit,
            zeroing: white.zeroing,
            charts: kept.planes.then_some(ByColor {
                white: &white.own,
                black: &black.own,
            }),
            layers: ByColor::new_with(layers_of),
            exits: Some(ByColor { white, black }),
        })
    }
}

/// Enters each winner's winning in his exits and in the census, and returns its layers.
fn enter<'a>(
    slice: SliceId,
    winnings: Vec<Winning<'a>>,
    exits: &mut [Exits],
    total: &mut Census,
) -> Vec<ByColor<Archive<'a>>> {
    let mut layers = Vec::new();
    for (exits, winning) in exits.iter_mut().zip(winnings) {
        total.merge(winning.census);
        if let Some(Traced { unwon, lost }) = winning.traced {
            exits.own[exits.winner].slices[slice] = unwon;
            exits.own[!exits.winner].slices[slice] = lost;
        }
        layers.push(winning.layers);
    }
    layers
}

fn free_planes(slices: &[SliceId], exits: &mut [Exits]) {
    for chart in exits.iter_mut().flat_map(|exits| exits.own.iter_mut()) {
        for &slice in slices {
            chart.slices[slice] = Staged::default();
        }
    }
}

/// Reports the work on one side's winning in one slice. Half its share is the first ply, and half the writing.
struct SliceProgress<'a> {
    report: &'a (dyn Fn(Done) + Sync),
    half_share: f64,
    is_past_first_ply: bool,
    /// About the weight of the slice's legal positions.
    legal_weight: f64,
    slices: usize,
}

impl<'a> SliceProgress<'a> {
    fn new(job: &Job<'a>, slice: SliceId, winner: Color) -> SliceProgress<'a> {
        let layout = job.layout;
        let slices = layout.slices().len();
        let winners = winners_of(layout.material);
        let placements: u64 = layout.blocks(slice).iter().map(|block| layout.placements(block)).sum();
        let listed_rows = layout.rows() as u64 >> u32::from(layout.twins);
        SliceProgress {
            report: job.progress,
            half_share: if winners.contains(&winner) {
                0.5 / (winners.len() * slices) as f64
            } else {
                0.0
            },
            is_past_first_ply: false,
            legal_weight: LEGAL_SHARE * (placements * listed_rows * 64) as f64,
            slices,
        }
    }

    fn found(&mut self, layer: &Layer) {
        if layer.label.is_slow() {
            self.pass_first_ply();
        }
        let part = layer.weight as f64 / self.legal_weight;
        (self.report)(Done::Spread(part.sqrt() / self.slices as f64));
    }

    fn pass_first_ply(&mut self) {
        if !self.is_past_first_ply {
            self.is_past_first_ply = true;
            (self.report)(Done::Share(self.half_share));
        }
    }

    fn finish(mut self) {
        self.pass_first_ply();
        (self.report)(Done::Share(self.half_share));
    }
}
