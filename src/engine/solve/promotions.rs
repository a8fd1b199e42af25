//! Reads the endgames that promotions lead to, in pieces that fit in memory.

use std::collections::BTreeMap;

use shakmaty::{Color, Piece};

use crate::chess::material::Material;
use crate::engine::atlas::{Counting, Exits, Known, Layout, RipePawn, Scope, SliceId, Wanted};
use crate::engine::memory::Room;
use crate::error::Result;

/// The promotions of `movers` out of `slices`.
pub(crate) struct PromotionLoader<'a> {
    pub slices: &'a [SliceId],
    pub movers: &'a [Color],
    pub counting: Counting,
    pub known: &'a dyn Known,
    pub room: &'a Room,
}

impl PromotionLoader<'_> {
    /// Makes the exits of each winner know these promotions, and no others.
    pub fn load_into(&self, all: &mut [Exits]) -> Result<()> {
        for exits in all.iter_mut() {
            exits.forget_all_promotions();
        }
        for (piece, material) in all[0].zeroing.layout.material.after_promotions() {
            if self.movers.contains(&piece.color) {
                self.load_piece(all, piece, material)?;
            }
        }
        Ok(())
    }

    /// `material` is the endgame after a promotion to `piece`.
    fn load_piece(&self, all: &mut [Exits], piece: Piece, material: Material) -> Result<()> {
        let promoted = Layout::new(material);
        let by_target = self.ripe_pawns_by_target(all[0].zeroing.layout, &promoted, piece.color);
        let targets = Vec::from_iter(by_target.keys().copied());
        let winners_at_once = if self.room.holds_both_sides(&promoted) { 2 } else { 1 };

        for targets in targets.chunks(self.room.slices_to_read(&promoted)) {
            let mut pawns: Vec<_> = targets.iter().flat_map(|target| &by_target[target]).copied().collect();
            pawns.sort_unstable();
            let scope = Scope {
                promoted: Some(piece),
                ..Scope::of_slices(targets)
            };

            for some in all.chunks_mut(winners_at_once) {
                self.room.cancel.check()?;
                let winners: Vec<_> = some.iter().map(|exits| exits.winner).collect();
                let charts = self.known.charts(Wanted {
                    material,
                    turn: !piece.color,
                    winners: &winners,
                    scope,
                })?;
                for (exits, chart) in some.iter_mut().zip(charts) {
                    exits.add_promotions(&pawns, piece, &chart, self.counting);
                }
            }
        }
        Ok(())
    }

    /// The pawns of `mover` that are about to promote, by the slice of `promoted` that they lead to.
    fn ripe_pawns_by_target(
        &self,
        layout: &Layout,
        promoted: &Layout,
        mover: Color,
    ) -> BTreeMap<SliceId, Vec<RipePawn>> {
        let mut by_target = BTreeMap::<_, Vec<_>>::new();
        for &slice in self.slices {
            for pawn in layout.ripe_pawns(slice).filter(|&pawn| layout.men[pawn].color == mover) {
                let mut others: Vec<_> = layout.pawns_of(slice).collect();
                others.remove(pawn);
                let target = promoted.slice_with(others.into_iter());
                by_target.entry(target).or_default().push(RipePawn { slice, pawn });
            }
        }
        by_target
    }
}
