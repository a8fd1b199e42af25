//! The order in which an endgame's slices are traced.

use std::collections::BTreeMap;

use crate::engine::atlas::{Layout, SliceId};
use crate::engine::memory::Room;

/// Slices whose pawns have equally far to go, so that none leads to another.
pub(super) type Wave = Vec<SliceId>;

/// Slices that need nothing of any others.
pub(super) struct Group {
    /// A push leads to one of the two waves before.
    pub waves: Vec<Wave>,
}

impl Group {
    pub fn slices(&self) -> impl Iterator<Item = SliceId> {
        self.waves.iter().flatten().copied()
    }
}

/// How many single steps the pawns of a slice are from promotion, in all.
fn steps_left(layout: &Layout, slice: SliceId) -> u32 {
    let steps = layout
        .pawns_of(slice)
        .map(|(pawn, square)| (!pawn.color).relative_rank(square.rank()) as u32);
    steps.sum()
}

/// Each pawn's colour and distance from the edge, which no push changes.
fn pawn_files(layout: &Layout, slice: SliceId) -> Vec<usize> {
    let mut files = Vec::new();
    for (pawn, square) in layout.pawns_of(slice) {
        let from_edge = square.file().min(square.file().flip_horizontal());
        files.push(4 * usize::from(pawn.color.is_white()) + from_edge as usize);
    }
    files.sort_unstable();
    files
}

/// Pawns keep their files, so groups go by files: as far as `group_of` tells them apart, and wholly in a large endgame.
pub(super) fn groups(layout: &Layout, room: &Room, group_of: &dyn Fn(SliceId) -> usize) -> Vec<Group> {
    let mut groups = BTreeMap::<_, BTreeMap<u32, Wave>>::new();
    for slice in layout.slices() {
        let files = if room.holds_whole(layout) {
            Vec::new()
        } else {
            pawn_files(layout, slice)
        };
        let waves = groups.entry((group_of(slice), files)).or_default();
        waves.entry(steps_left(layout, slice)).or_default().push(slice);
    }
    groups
        .into_values()
        .map(|waves| Group {
            waves: waves.into_values().collect(),
        })
        .collect()
}

/// The groups, in batches whose promotions fit in memory if each pawn that can promote takes so many `planes`.
pub(super) fn batches(layout: &Layout, room: &Room, planes: usize, groups: Vec<Group>) -> Vec<Vec<Group>> {
    let mut batches = Vec::<Vec<Group>>::new();
    let mut free_rows = 0;
    for group in groups {
        let rows_of_slice = |slice| planes * layout.ripe_pawns(slice).count() * layout.rows_of(slice);
        let rows: usize = group.slices().map(rows_of_slice).sum();
        match batches.last_mut() {
            Some(batch) if rows <= free_rows => batch.push(group),
            _ => {
                batches.push(vec![group]);
                free_rows = room.rows_of_promotions();
            }
        }
        free_rows = free_rows.saturating_sub(rows);
    }
    batches
}
