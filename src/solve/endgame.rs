//! Traces every slice of an endgame, from the most advanced pawns back, and hands each to whoever asked.

use std::{collections::BTreeMap, sync::Arc};

use rayon::prelude::*;
use shakmaty::{ByColor, Color};

use super::{
    census::Census,
    recurrence::{Traced, trace},
};
use crate::{
    Limit, Material, Result,
    atlas::{Exits, Known, Layer, Layout, Slice, Staged, Zeroing},
    rules::Depth,
};

/// Rows traced at once where slices are small: enough for every thread, with little memory.
const ROWS_AT_ONCE: usize = 1 << 20;

/// The sides whose winning must be traced to know an endgame. A bare king never wins, and like sides win alike.
pub(crate) fn winners_of(material: Material) -> Vec<Color> {
    let is_needed = |&side: &Color| material.men_of(side) > 1 && (side.is_white() || material != material.swapped());
    [Color::White, Color::Black].into_iter().filter(is_needed).collect()
}

/// Takes one side's winning in each slice as soon as it is traced, on any thread.
pub(crate) trait Outlet: Sync {
    /// `slow_wins` are the layers of wins that take more than a ply.
    fn take(&self, slice: usize, winner: Color, traced: &Traced, slow_wins: &[&Layer]);
}

/// Looks at whole slices, one at a time and in a fixed order.
pub(crate) struct Viewer<'a> {
    /// Whether it needs a slice's layers for this side to move.
    pub wants_layers: &'a (dyn Fn(usize, Color) -> bool + Sync),
    pub counts_moves: bool,
    /// Slices come group by group. Pawns keep their files, so a group that goes by files needs nothing of another.
    pub group_of: &'a (dyn Fn(usize) -> usize + Sync),
    pub view: &'a mut dyn FnMut(&Slice) -> Result<()>,
}

pub(crate) struct Job<'a> {
    pub layout: &'a Arc<Layout>,
    pub limit: Limit,
    pub known: &'a dyn Known,
    pub outlet: Option<&'a dyn Outlet>,
    /// Hears each further share of the work, which adds up to 1.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

/// One side's winning in one slice.
struct Part {
    traced: Traced,
    census: Census,
    layers: Vec<Layer>,
}

impl Job<'_> {
    pub fn run(&self, viewer: Option<Viewer>) -> Result<Census> {
        let (layout, zeroing, mut total) = (self.layout, Zeroing::new(self.layout), Census::default());
        let winners = winners_of(layout.material);
        if let Some(mut viewer) = viewer {
            let exits = Exits::new(layout, &zeroing, &[Color::White, Color::Black], viewer.counts_moves, self.known)?;
            self.trace_all(exits, Some(&mut viewer), 1.0, &mut total)?;
        } else {
            // One side at a time takes half the memory.
            for &winner in &winners {
                let exits = Exits::new(layout, &zeroing, &[winner], false, self.known)?;
                self.trace_all(exits, None, 1.0 / winners.len() as f64, &mut total)?;
            }
            if layout.material == layout.material.swapped() {
                total.merge(total.clone().swapped());
            }
        }
        let legal = (0..layout.slices()).into_par_iter().fold(Census::default, |mut census, slice| {
            census.add_legal(layout, slice);
            census
        });
        legal.collect::<Vec<_>>().into_iter().for_each(|census| total.merge(census));
        Ok(total)
    }

    /// The slices by group, and then in waves: a pawn move leads to one of the two waves before.
    fn schedule(&self, group_of: &dyn Fn(usize) -> usize) -> Vec<Vec<Vec<usize>>> {
        let layout = self.layout;
        let mut groups: BTreeMap<usize, BTreeMap<u32, Vec<usize>>> = BTreeMap::new();
        for slice in 0..layout.slices() {
            let pawns = layout.blocks(slice)[0].squares.into_iter().zip(&layout.men).take(layout.pawns);
            let steps_left = pawns.map(|(square, pawn)| (!pawn.color).relative_rank(square.rank()) as u32).sum();
            groups.entry(group_of(slice)).or_default().entry(steps_left).or_default().push(slice);
        }
        groups.into_values().map(|waves| waves.into_values().collect()).collect()
    }

    fn trace_all(
        &self,
        mut exits: Vec<Exits>,
        mut viewer: Option<&mut Viewer>,
        share: f64,
        total: &mut Census,
    ) -> Result<()> {
        let layout = self.layout;
        let wants_layers = viewer
            .as_ref()
            .map_or(&(|_, _| false) as &(dyn Fn(usize, Color) -> bool + Sync), |viewer| viewer.wants_layers);
        let at_once = ROWS_AT_ONCE.div_ceil(layout.blocks(0).len() * layout.rows() * exits.len());
        for waves in self.schedule(&|slice| viewer.as_ref().map_or(0, |viewer| (viewer.group_of)(slice))) {
            for (number, wave) in waves.iter().enumerate() {
                for slices in wave.chunks(at_once) {
                    let parts = |&slice: &usize| {
                        exits.par_iter().map(|exits| self.trace_part(slice, exits, wants_layers)).collect()
                    };
                    let traced: Vec<Vec<Part>> = slices.par_iter().with_max_len(8).map(parts).collect();
                    for (&slice, parts) in slices.iter().zip(traced) {
                        let mut layers = Vec::new();
                        for (exits, Part { traced, census, layers: own }) in exits.iter_mut().zip(parts) {
                            total.merge(census);
                            exits.own[exits.winner].slices[slice] = traced.unwon;
                            exits.own[!exits.winner].slices[slice] = traced.lost;
                            layers.extend(own);
                        }
                        if let (Some(viewer), [white, black]) = (&mut viewer, &exits[..]) {
                            let (exits, zeroing) = (ByColor { white, black }, white.zeroing);
                            let (charts, limit) = (exits.map(|exits| &exits.own), self.limit);
                            (viewer.view)(&Slice {
                                layout,
                                number: slice,
                                limit,
                                zeroing,
                                charts,
                                layers: &layers,
                                exits: Some(exits),
                            })?;
                        }
                    }
                    (self.progress)(share * slices.len() as f64 / layout.slices() as f64);
                }
                let finished = if number + 1 == waves.len() { number + 1 } else { number.saturating_sub(1) };
                for &slice in waves[number.saturating_sub(2)..finished].iter().flatten() {
                    exits
                        .iter_mut()
                        .flat_map(|exits| exits.own.iter_mut())
                        .for_each(|own| own.slices[slice] = Staged::default());
                }
            }
        }
        Ok(())
    }

    fn trace_part(&self, slice: usize, exits: &Exits, wants_layers: &(dyn Fn(usize, Color) -> bool + Sync)) -> Part {
        let outlet = self.outlet.filter(|_| winners_of(self.layout.material).contains(&exits.winner));
        let is_slow_win = |layer: &Layer| layer.wins && layer.depth > Depth::AT_ONCE;
        let (mut census, mut layers, mut deepest) = (Census::default(), Vec::new(), BTreeMap::new());
        let traced = trace(self.layout, slice, self.limit, exits, &mut |layer| {
            census.add_layer(&layer);
            let first = layer.blocks.iter().position(|found| !found.is_empty()).expect("no layer is empty");
            deepest.insert(layer.verdict(), Layer { blocks: layer.blocks[..=first].to_vec(), ..layer });
            if wants_layers(slice, layer.turn) || (outlet.is_some() && is_slow_win(&layer)) {
                layers.push(layer);
            }
        });
        deepest.values().for_each(|layer| census.add_records(self.layout, slice, layer));
        if let Some(outlet) = outlet {
            outlet.take(
                slice,
                exits.winner,
                &traced,
                &layers.iter().filter(|layer| is_slow_win(layer)).collect::<Vec<_>>(),
            );
        }
        layers.retain(|layer| wants_layers(slice, layer.turn));
        Part { traced, census, layers }
    }
}
