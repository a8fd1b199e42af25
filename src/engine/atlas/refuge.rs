//! Where White does not lose in theory, for questions about single rows. The lanes are the attacker's king.

use std::sync::Arc;

use shakmaty::Color;

use super::chart::{Chart, Stage, Staged};
use super::exits::Exits;
use super::known::{Known, Wanted};
use super::layout::{Block, LANE_SIDE, Layout, Squares};
use super::quiet::QuietMoves;
use super::room::Room;
use super::scope::Scope;
use super::strip::Wide;
use super::zeroing::Zeroing;
use super::{SliceId, StripAt};
use crate::chess::material::Material;
use crate::error::Result;
use crate::system::machine::vectorized;

pub(crate) struct Refuge {
    pub layout: Arc<Layout>,
    safe: Arc<Chart>,
    waiting: Chart,
}

impl Refuge {
    /// Only `slices`, which ascend, can be asked about.
    pub fn new(material: Material, slices: &[SliceId], known: &dyn Known, room: &Room) -> Result<Refuge> {
        let layout = Arc::new(Layout::new(material));
        let defender = !LANE_SIDE;
        let scope = Scope {
            slices: Some(slices),
            ..Scope::default()
        };
        let chart = |turn| {
            let chart = known
                .charts(Wanted {
                    material,
                    turn,
                    winners: &[LANE_SIDE],
                    scope,
                })?
                .remove(0);
            // A chart that others hold too is a small one, from a file, and in the usual layout.
            Arc::try_unwrap(chart).map_or_else(Ok, |own| own.in_theory().laid_out(scope).map(Arc::new))
        };
        let safe = chart(LANE_SIDE)?;
        let lost = chart(defender)?;
        let zeroing = Zeroing::new(&layout);
        let mut exits = Exits::of_captures(&layout, &zeroing, &[LANE_SIDE], &Color::ALL, known)?;
        Exits::chart_promotions(&mut exits, (slices, &[defender]), false, known, room)?;
        let of_slice = |slice| {
            let moves = QuietMoves::of_slice(&layout, slice, defender);
            let [safe, lost] = [&safe, &lost].map(|chart| chart.slices[slice].at(Stage::Theory));
            let of_strip = |number: usize, block: &Block, strip| {
                // These exits know nothing of the endgame itself, so no step of a pawn counts as a way out.
                let ways_out = exits[0]
                    .moves(
                        StripAt {
                            slice,
                            block: number,
                            strip,
                        },
                        defender,
                        Stage::Theory,
                    )
                    .once;
                vectorized!(|simd| {
                    let mut waiting =
                        Wide::load(simd, &layout.legal(block, strip, defender)) & !Wide::load(simd, &ways_out);
                    if let Some(lost) = lost.get(number * layout.strips + strip) {
                        waiting = waiting & !Wide::load(simd, lost);
                    }
                    let mut stalemates = moves[number].without_move_into(safe, strip, waiting);
                    if !stalemates.is_empty() {
                        stalemates = stalemates & !Wide::load(simd, &zeroing.legal_moves(block, strip, defender).once);
                    }
                    (waiting & !stalemates).strip()
                })
            };
            Ok(Staged {
                rule: layout.plane(slice, of_strip),
                theory: None,
            })
        };
        let waiting = Chart::within(Arc::clone(&layout), scope, of_slice)?;
        Ok(Refuge {
            layout: Arc::clone(&layout),
            safe,
            waiting,
        })
    }

    /// With the attacker to move: the legal lanes that he does not win. No two men of the row may share a square.
    #[inline(always)]
    pub fn safe(&self, squares: &Squares) -> u64 {
        self.safe.row(Stage::Theory, squares)
    }

    /// With the defender to move: the lanes that he does not lose, and in which play goes on. It stops at stalemate,
    /// and where he can capture or promote without losing.
    #[inline(always)]
    pub fn waiting(&self, squares: &Squares) -> u64 {
        self.waiting.row(Stage::Theory, squares)
    }
}
