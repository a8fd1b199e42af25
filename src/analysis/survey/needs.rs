//! How many positions need each limit.

use std::collections::BTreeMap;

use rayon::prelude::*;
use shakmaty::Color;

use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::engine::atlas::{Label, Sides, SliceId, Zeroing};
use crate::engine::plan::{Needs, Source};
use crate::engine::solve::Census;
use crate::error::Result;
use crate::system::machine::vectorized;

/// A census in which each depth is a need, in moves.
pub(super) fn census(source: &Source, material: Material, filter: &Filter) -> Result<Census> {
    let needs = source.needs(material)?;
    let mut all = Census::default();
    if filter.keeps_every_placement() {
        return Ok(if material == material.normalized() {
            needs.census().clone()
        } else {
            needs.census().clone().swapped()
        });
    }
    for winner in Color::ALL.into_iter().filter(|&winner| material.men_of(winner) > 1) {
        if needs.swaps(material, winner) {
            all.merge(filtered(&needs, !winner, &filter.swapped())?.swapped());
        } else {
            all.merge(filtered(&needs, winner, filter)?);
        }
    }
    Ok(all)
}

/// One side's winning, in the colouring in which it is kept.
fn filtered(needs: &Needs, winner: Color, filter: &Filter) -> Result<Census> {
    let layout = &**needs.layout();
    let zeroing = Zeroing::new(layout);
    let of_block = |(turn, slice, number): (Color, SliceId, usize)| {
        let block = &layout.blocks(slice)[number];
        let mut census = Census::default();
        let mut first = BTreeMap::new();
        let kept = filter.rows(&zeroing, block, turn);
        needs.each(Sides { turn, winner }, slice, number, |moves, found| {
            let label = Label::needing(moves, turn, winner);
            let lanes: Vec<_> = found
                .iter()
                .map(|(row, lanes)| lanes & kept.get(row).unwrap_or(&0))
                .collect();
            if let Some((row, &first_lanes)) = found.rows().zip(&lanes).find(|(_, lanes)| **lanes != 0) {
                census.add(label, vectorized!(|_| layout.weigh(block, found.rows(), &lanes)));
                first.entry(moves).or_insert((label, (number, row, first_lanes)));
            }
            true
        })?;
        if let Some((_, (label, row))) = first.pop_last() {
            census.add_records(layout, slice, label, [row]);
        }
        Ok(census)
    };
    let blocks = layout
        .slices()
        .flat_map(|slice| (0..layout.blocks(slice).len()).map(move |number| (slice, number)));
    let all: Vec<_> = blocks
        .flat_map(|(slice, number)| filter.turns().map(move |turn| (turn, slice, number)))
        .collect();
    all.into_par_iter()
        .map(of_block)
        .try_reduce(Census::default, |mut sum, census| {
            sum.merge(census);
            Ok(sum)
        })
}
