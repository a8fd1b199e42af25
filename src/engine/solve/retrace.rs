//! Traces one slice of an endgame that is already known, for the depths that no file has in order.

use std::sync::Arc;

use shakmaty::Color;

use super::frontier::Sink;
use super::promotions::PromotionLoader;
use super::recurrence::{Reach, Tracing};
use crate::chess::rules::Limit;
use crate::engine::atlas::{Counting, Exits, Known, Layout, Scope, Sides, SliceId, Zeroing};
use crate::engine::memory::Room;
use crate::error::Result;

/// Where `winner` wins in a slice within `limit`.
pub(crate) struct Retrace<'a> {
    pub layout: &'a Arc<Layout>,
    pub slice: SliceId,
    pub winner: Color,
    pub limit: Limit,
    /// Has this endgame too, under that limit.
    pub known: &'a dyn Known,
    pub room: &'a Room,
}

impl Retrace<'_> {
    /// Hands `sink` each layer.
    pub fn run(&self, sink: &mut Sink) -> Result<()> {
        let Retrace {
            layout,
            slice,
            winner,
            limit,
            known,
            room,
        } = *self;
        room.cancel.check()?;
        let zeroing = Zeroing::new(layout);
        let mut exits = Exits::of_winner(layout, &zeroing, winner, known)?;

        if layout.has_ripe_pawn(slice) {
            let promotions = PromotionLoader {
                slices: &[slice],
                movers: &Color::ALL,
                counting: Counting::AnyMove,
                known,
                room,
            };
            promotions.load_into(std::slice::from_mut(&mut exits))?;
        }
        let pushes = layout.slices_after(slice);
        for mover in Color::ALL {
            let mut reached: Vec<_> = pushes
                .iter()
                .filter(|next| next.mover == mover)
                .map(|next| next.slice)
                .collect();
            if !reached.is_empty() {
                reached.sort_unstable();
                exits.own[!mover] = known.part(
                    layout.material,
                    Sides { turn: !mover, winner },
                    Scope::of_slices(&reached),
                )?;
            }
        }

        Tracing {
            slice,
            exits: &exits,
            limit,
            reach: Reach::Rule,
            room,
        }
        .run(sink)?;
        Ok(())
    }
}
