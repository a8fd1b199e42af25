//! Traces every slice of an endgame, from the most advanced pawns back, and hands each to whoever asked.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use shakmaty::{ByColor, Color};

use super::census::{Census, first_rows};
use super::recurrence::{Reach, Traced, trace};
use super::schedule::{Group, batches};
use crate::chess::material::Material;
use crate::chess::rules::Limit;
use crate::engine::atlas::{Archive, Exits, Known, Label, Layer, Layout, Room, Slice, SliceId, Staged, Zeroing};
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
    pub counts_moves: bool,
    /// Slices come group by group. Pawns keep their files, so a group that goes by files needs nothing of another.
    pub group_of: &'a (dyn Fn(SliceId) -> usize + Sync),
    pub view: &'a mut dyn FnMut(&Slice) -> Result<()>,
}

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

impl<'a> Job<'a> {
    pub fn run(&self, viewer: Option<Viewer>) -> Result<Census> {
        let layout = self.layout;
        let zeroing = Zeroing::new(self.layout);
        let mut total = Census::default();
        let exits = |winners: &[Color]| Exits::of_captures(layout, &zeroing, winners, &Color::ALL, self.known);
        if let Some(mut viewer) = viewer {
            self.trace_all(exits(&[Color::White, Color::Black])?, Some(&mut viewer), &mut total)?;
        } else {
            // One side at a time takes half the memory.
            for winner in winners_of(layout.material) {
                self.trace_all(exits(&[winner])?, None, &mut total)?;
            }
            if layout.material == layout.material.swapped() {
                total.merge(total.clone().swapped());
            }
        }
        let legal = Vec::from_iter(layout.slices())
            .into_par_iter()
            .fold(Census::default, |mut census, slice| {
                census.add_legal(layout, slice);
                census
            });
        legal
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|census| total.merge(census));
        Ok(total)
    }

    fn trace_all(&self, mut exits: Vec<Exits>, mut viewer: Option<&mut Viewer>, total: &mut Census) -> Result<()> {
        let counts_moves = viewer.as_ref().is_some_and(|viewer| viewer.counts_moves);
        let group_of = |slice| viewer.as_ref().map_or(0, |viewer| (viewer.group_of)(slice));
        for batch in batches(
            self.layout,
            self.room,
            exits.len() * if counts_moves { 3 } else { 1 },
            &group_of,
        ) {
            let slices: Vec<_> = batch.iter().flatten().flatten().copied().collect();
            Exits::chart_promotions(&mut exits, (&slices, &Color::ALL), counts_moves, self.known, self.room)?;
            batch
                .iter()
                .try_for_each(|group| self.trace_group(group, &mut exits, viewer.as_deref_mut(), total))?;
        }
        Ok(())
    }

    fn trace_group(
        &self,
        waves: &Group,
        exits: &mut [Exits],
        mut viewer: Option<&mut Viewer>,
        total: &mut Census,
    ) -> Result<()> {
        let layout = self.layout;
        let room = self.room;
        let kept = match &viewer {
            None => Kept {
                planes: layout.pawns > 0,
                layers: &|_, _| false,
            },
            Some(_) if layout.pawns == 0 && !room.holds_all_planes(layout) => Kept {
                planes: false,
                layers: &|_, _| true,
            },
            Some(viewer) => Kept {
                planes: true,
                layers: viewer.wants_layers,
            },
        };
        let at_once = ROWS_AT_ONCE.div_ceil(layout.rows_of(SliceId::FIRST) * exits.len());
        let least_sides = if room.holds_both_sides(layout) { 1 } else { 2 };
        for (number, wave) in waves.iter().enumerate() {
            for slices in wave.chunks(at_once) {
                let parts = |&slice: &SliceId| {
                    exits
                        .par_iter()
                        .with_min_len(least_sides)
                        .map(|exits| self.trace_part(slice, exits, kept))
                        .collect()
                };
                let traced: Vec<Vec<Winning>> = slices.par_iter().with_max_len(8).map(parts).collect::<Result<_>>()?;
                for (&slice, parts) in slices.iter().zip(traced) {
                    let mut layers = Vec::new();
                    for (exits, part) in exits.iter_mut().zip(parts) {
                        total.merge(part.census);
                        if let Some(Traced { unwon, lost }) = part.traced {
                            exits.own[exits.winner].slices[slice] = unwon;
                            exits.own[!exits.winner].slices[slice] = lost;
                        }
                        layers.push(part.layers);
                    }
                    if let (Some(viewer), [white, black]) = (&mut viewer, &exits[..]) {
                        let of_turn = |turn| {
                            layers
                                .iter()
                                .map(move |part| &part[turn])
                                .filter(move |_| (kept.layers)(slice, turn))
                        };
                        (viewer.view)(&Slice {
                            layout,
                            number: slice,
                            stretch: 0..layout.blocks(slice).len(),
                            limit: self.limit,
                            zeroing: white.zeroing,
                            charts: kept.planes.then_some(ByColor {
                                white: &white.own,
                                black: &black.own,
                            }),
                            layers: ByColor::new_with(|turn| of_turn(turn).collect()),
                            exits: Some(ByColor { white, black }),
                        })?;
                    }
                    exits.iter_mut().for_each(|exits| exits.forget_promotions(slice));
                }
            }
            let finished = if number + 1 == waves.len() {
                number + 1
            } else {
                number.saturating_sub(1)
            };
            for &slice in waves[number.saturating_sub(2)..finished].iter().flatten() {
                let charts = exits.iter_mut().flat_map(|exits| exits.own.iter_mut());
                charts.for_each(|own| own.slices[slice] = Staged::default());
            }
        }
        Ok(())
    }

    fn trace_part(&self, slice: SliceId, exits: &Exits, kept: Kept) -> Result<Winning<'a>> {
        let layout = &**self.layout;
        let winners = winners_of(self.layout.material);
        let is_stored = winners.contains(&exits.winner);
        let outlet = self.outlet.filter(|_| is_stored);
        let is_written = |label: Label| {
            outlet.is_some()
                && if label.wins {
                    label.is_slow()
                } else {
                    label.depth.cursed
                }
        };
        let mut census = Census::default();
        let mut deepest = BTreeMap::new();
        let mut layers = ByColor::new_with(|_| Archive::new(self.room));
        let share = f64::from(is_stored) / (2 * winners.len() * layout.slices().len()) as f64;
        let placements: u64 = layout.blocks(slice).iter().map(|block| layout.placements(block)).sum();
        let whole = LEGAL_SHARE * ((placements * 64 * layout.rows() as u64) >> u32::from(layout.twins)) as f64;
        let mut first_share = Some(Done::Share(share));
        let mut sink = |layer: Layer| {
            let label = layer.label;
            census.add(label, layer.weight);
            deepest.insert(label.verdict(), (label, first_rows(&layer)));
            if label.is_slow() {
                first_share.take().into_iter().for_each(self.progress);
            }
            (self.progress)(Done::Spread(
                (layer.weight as f64 / whole).sqrt() / layout.slices().len() as f64,
            ));
            if (kept.layers)(slice, label.turn) || is_written(label) {
                layers[label.turn].add(layer);
            } else {
                // Freeing a six-man layer is work for every thread.
                layer.blocks.into_par_iter().with_min_len(1024).for_each(drop);
            }
        };
        let reach = if kept.planes { Reach::Both } else { Reach::Theory };
        let traced = trace((self.limit, reach), slice, exits, self.room, &mut sink);
        deepest
            .into_values()
            .for_each(|(label, rows)| census.add_records((layout, slice), label, rows));
        outlet
            .map(|outlet| outlet.take(slice, exits.winner, &traced, &layers))
            .transpose()?;
        first_share
            .into_iter()
            .chain([Done::Share(share)])
            .for_each(self.progress);
        Ok(Winning {
            traced: kept.planes.then_some(traced),
            census,
            layers,
        })
    }
}
