//! The least limit that each position needs, found by raising the limit a move at a time.
//!
//! This file takes a whole endgame from limit to limit, and tells each slice how its exits have changed.

use std::collections::BTreeSet;
use std::sync::Arc;

use shakmaty::{ByColor, Color};

use super::census::Census;
use super::endgame::winners_of;
use super::promotions::PromotionLoader;
use super::schedule::groups;
use super::slice_needs::{ExitChange, Raise, SliceNeeds};
use crate::chess::material::Material;
use crate::engine::atlas::{Chart, Counting, Exits, Known, Layout, Scope, SliceId, Zeroing};
use crate::engine::memory::{Archive, Room};
use crate::engine::parallel;
use crate::error::Result;

/// The endgames that captures and promotions lead to, under every limit.
pub(crate) trait LaterEndgames: Sync {
    fn under(&self, moves: u32) -> Box<dyn Known + '_>;

    /// The limits that give `winner` further wins in an endgame, with `turn` to move.
    fn gains(&self, material: Material, turn: Color, winner: Color) -> Vec<u32>;
}

/// Takes a slice's layers for one winner, by side to move. The depth of each is the moves that it needs.
type TakesNeeds<'a> = &'a (dyn Fn(SliceId, Color, &ByColor<Archive>) -> Result<()> + Sync);

/// Finds the needs of one endgame.
pub(crate) struct NeedsJob<'a> {
    pub layout: &'a Arc<Layout>,
    pub later: &'a dyn LaterEndgames,
    /// This endgame with no limit.
    pub unlimited: &'a dyn Known,
    pub room: &'a Room,
    pub outlet: TakesNeeds<'a>,
    /// Hears of each further share of the work.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

/// The limits at which some kind of exit gains wins. The first limit is always among them.
struct Gains {
    limits: BTreeSet<u32>,
}

impl Gains {
    fn change_at(&self, moves: u32) -> ExitChange {
        ExitChange {
            is_new: self.limits.contains(&moves),
            is_last: self.limits.last() <= Some(&moves),
        }
    }
}

/// What one limit changes in the endgames that this one leads to.
#[derive(Clone, Copy)]
struct NewLimit {
    moves: u32,
    captures: ExitChange,
    promotions: ExitChange,
}

impl<'a> NeedsJob<'a> {
    /// Returns how many positions need each limit.
    pub fn run(&self) -> Result<Census> {
        let material = self.layout.material;
        let mut census = Census::default();
        for winner in winners_of(material) {
            self.run_for(winner, &mut census)?;
        }
        if material == material.swapped() {
            census.merge(census.clone().swapped());
        }
        Ok(census)
    }

    fn gains(&self, endgames: &[(Material, Color)], winner: Color) -> Gains {
        let mut limits = BTreeSet::from([1]);
        for &(material, turn) in endgames {
            limits.extend(self.later.gains(material, turn, winner));
        }
        Gains { limits }
    }

    fn run_for(&self, winner: Color, census: &mut Census) -> Result<()> {
        let layout = self.layout;
        let zeroing = Zeroing::new(layout);
        let after_captures: Vec<_> = zeroing.after_captures().collect();
        let after_promotions: Vec<_> = layout
            .material
            .after_promotions()
            .map(|(piece, material)| (material, !piece.color))
            .collect();
        let by_captures = self.gains(&after_captures, winner);
        let by_promotions = self.gains(&after_promotions, winner);

        let mut exits = Exits::of_winner(layout, &zeroing, winner, &*self.later.under(1))?;
        for turn in Color::ALL {
            exits.own[turn] = Chart::unwinnable(Arc::clone(layout), turn, winner, Scope::default())?;
        }
        let groups = groups(layout, self.room, &|_| 0);
        let mut slices: Vec<_> = layout.slices().map(|_| SliceNeeds::new(self.room)).collect();

        for moves in 1.. {
            self.room.cancel.check()?;
            let limit = NewLimit {
                moves,
                captures: by_captures.change_at(moves),
                promotions: by_promotions.change_at(moves),
            };
            self.update_exits(&mut exits, limit)?;
            for wave in groups.iter().flat_map(|group| &group.waves) {
                self.raise_wave(wave, limit, &mut slices, &mut exits, census)?;
            }
            if slices.iter().all(SliceNeeds::is_done) {
                break;
            }
        }
        Ok(())
    }

    /// Reads the captures and the promotions again, if the limit changes them.
    fn update_exits(&self, exits: &mut Exits, limit: NewLimit) -> Result<()> {
        let layout = self.layout;
        let known = &*self.later.under(limit.moves);
        if limit.captures.is_new && limit.moves > 1 {
            exits.take_captures(Exits::of_winner(layout, exits.zeroing, exits.winner, known)?);
        }
        if limit.promotions.is_new {
            let slices: Vec<_> = layout.slices().collect();
            let promotions = PromotionLoader {
                slices: &slices,
                movers: &Color::ALL,
                counting: Counting::AnyMove,
                known,
                room: self.room,
            };
            promotions.load_into(std::slice::from_mut(exits))?;
        }
        Ok(())
    }

    /// How all the exits of a slice stand, once the slices that its pushes lead to have been raised.
    fn change_of(&self, slice: SliceId, limit: NewLimit, slices: &[SliceNeeds]) -> ExitChange {
        let mut change = limit.captures;
        if self.layout.has_ripe_pawn(slice) {
            change.include(limit.promotions);
        }
        for next in self.layout.slices_after(slice) {
            change.include(slices[next.slice].change_for(next.mover));
        }
        change
    }

    fn raise_wave(
        &self,
        wave: &[SliceId],
        limit: NewLimit,
        slices: &mut [SliceNeeds<'a>],
        exits: &mut Exits,
        census: &mut Census,
    ) -> Result<()> {
        // Each slice takes its planes out of the exits, which all of them read meanwhile.
        let mut raises = Vec::new();
        for &slice in wave {
            raises.push(Raise {
                job: self,
                slice,
                moves: limit.moves,
                change: self.change_of(slice, limit, slices),
                needs: std::mem::replace(&mut slices[slice], SliceNeeds::new(self.room)),
                planes: ByColor::new_with(|turn| std::mem::take(&mut exits.own[turn].slices[slice])),
                census: None,
            });
        }
        parallel::try_for_each(&mut raises, |raise| raise.run(exits))?;

        for raise in raises {
            if let Some(finished) = raise.census {
                census.merge(finished);
            }
            exits.own.white.slices[raise.slice] = raise.planes.white;
            exits.own.black.slices[raise.slice] = raise.planes.black;
            slices[raise.slice] = raise.needs;
        }
        Ok(())
    }
}
