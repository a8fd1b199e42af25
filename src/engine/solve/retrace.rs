//! Traces one slice of an endgame that is already known, for the depths that no file has in order.

use std::sync::Arc;

use shakmaty::Color;

use super::recurrence::{Reach, trace};
use crate::chess::rules::Limit;
use crate::engine::atlas::{Exits, Known, Layer, Layout, Room, Scope, SliceId, Zeroing};
use crate::error::Result;

/// Hands `sink` the layers in which `winner` wins within `limit`. `known` has this endgame too, under that limit.
pub(crate) fn retrace(
    (layout, slice): (&Arc<Layout>, SliceId),
    winner: Color,
    (limit, known): (Limit, &dyn Known),
    room: &Room,
    sink: &mut dyn FnMut(Layer),
) -> Result<()> {
    let zeroing = Zeroing::new(layout);
    let mut exits = Exits::of_captures(layout, &zeroing, &[winner], &Color::ALL, known)?;
    if layout.ripe_pawns(slice).next().is_some() {
        Exits::chart_promotions(&mut exits, (&[slice], &Color::ALL), false, known, room)?;
    }
    for turn in Color::ALL {
        let mut later: Vec<_> = layout
            .slices_after(slice)
            .filter(|&(mover, _)| mover != turn)
            .map(|(_, next)| next)
            .collect();
        later.sort_unstable();
        if !later.is_empty() {
            let scope = Scope {
                slices: Some(&later),
                ..Scope::default()
            };
            exits[0].own[turn] = known.part(layout.material, (turn, winner), scope)?;
        }
    }
    trace((limit, Reach::Rule), slice, &exits[0], room, sink);
    Ok(())
}
