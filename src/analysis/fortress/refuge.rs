//! Where White does not lose in theory, for questions about single rows. The lanes are the attacker's king.

use std::sync::Arc;

use shakmaty::Color;

use crate::chess::material::Material;
use crate::engine::atlas::{
    Block, Chart, Counting, Exits, Known, LANE_SIDE, Layout, QuietMoves, Scope, SliceId, Squares, Stage, Staged, Strip,
    StripAt, Wanted, Wide, Zeroing,
};
use crate::engine::plan::Source;
use crate::engine::solve::PromotionLoader;
use crate::error::Result;
use crate::system::machine::vectorized;

const ATTACKER: Color = LANE_SIDE;
const DEFENDER: Color = LANE_SIDE.other();

pub(crate) struct Refuge {
    pub layout: Arc<Layout>,
    safe: Arc<Chart>,
    waiting: Chart,
}

impl Refuge {
    /// Only `slices`, which ascend, can be asked about.
    pub fn new(source: &Source, material: Material, slices: &[SliceId]) -> Result<Refuge> {
        let known = &*source.verdicts_of(material)?;
        let room = &source.room;
        let layout = Arc::new(Layout::new(material));
        let scope = Scope::of_slices(slices);
        let safe = chart_in_theory(known, material, ATTACKER, scope)?;
        let lost = chart_in_theory(known, material, DEFENDER, scope)?;

        // These exits know nothing of the endgame itself, so no push counts as a way out unless it promotes.
        let zeroing = Zeroing::new(&layout);
        let mut exits = Exits::of_winner(&layout, &zeroing, ATTACKER, known)?;
        let promotions = PromotionLoader {
            slices,
            movers: &[DEFENDER],
            counting: Counting::AnyMove,
            known,
            room,
        };
        promotions.load_into(std::slice::from_mut(&mut exits))?;

        let waiting = Chart::within(Arc::clone(&layout), scope, &|slice| {
            room.cancel.check()?;
            let moves = QuietMoves::of_slice(&layout, slice, DEFENDER);
            let safe = safe.slices[slice].at(Stage::Theory);
            let lost = lost.slices[slice].at(Stage::Theory);
            let of_strip = |at: StripAt, block: &Block| {
                let mut waiting = layout.legal(block, at.strip, DEFENDER);
                waiting.remove(&exits.moves(at, DEFENDER, Stage::Theory).once);
                if let Some(lost) = lost.get(layout.in_plane(at)) {
                    waiting.remove(lost);
                }

                // What is not lost, and has no safe quiet move and no zeroing move, is stalemate.
                let mut stalemates = vectorized!(|simd| {
                    let waiting = Wide::load(simd, &waiting);
                    moves[at.block].without_move_into(safe, at.strip, waiting).strip()
                });
                if stalemates != Strip::EMPTY {
                    stalemates.remove(&zeroing.legal_moves(block, at.strip, DEFENDER).once);
                    waiting.remove(&stalemates);
                }
                waiting
            };
            Ok(Staged::alike(layout.plane(slice, &of_strip)))
        })?;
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

/// The chart of the attacker's winning, in the endgame's usual layout.
fn chart_in_theory(known: &dyn Known, material: Material, turn: Color, scope: Scope) -> Result<Arc<Chart>> {
    let chart = known
        .charts(Wanted {
            material,
            turn,
            winners: &[ATTACKER],
            scope,
        })?
        .remove(0);
    match Arc::try_unwrap(chart) {
        Ok(own) => Ok(Arc::new(own.in_theory().laid_out(scope)?)),
        // A chart that others hold too is a small one, from a file, and in the usual layout.
        Err(shared) => Ok(shared),
    }
}
