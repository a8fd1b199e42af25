//! The order in which an endgame's slices are traced.

use std::collections::BTreeMap;

use crate::engine::atlas::{Layout, Room, SliceId};

/// Slices that need nothing of any others, in waves: a pawn move leads to one of the two waves before.
pub(super) type Group = Vec<Vec<SliceId>>;

/// Pawns keep their files, so groups go by files: as far as `group_of` tells them apart, and wholly in a large endgame.
fn groups(layout: &Layout, room: &Room, group_of: &dyn Fn(SliceId) -> usize) -> Vec<Group> {
    let mut groups: BTreeMap<_, BTreeMap<u32, Vec<SliceId>>> = BTreeMap::new();
    for slice in layout.slices() {
        let mut files = Vec::new();
        let mut steps_left = 0;
        for (pawn, square) in layout.pawns_of(slice) {
            steps_left += (!pawn.color).relative_rank(square.rank()) as u32;
            if !room.holds_whole(layout) {
                files.push((
                    pawn.color.is_white(),
                    square.file().min(square.file().flip_horizontal()),
                ));
            }
        }
        files.sort_unstable();
        groups
            .entry((group_of(slice), files))
            .or_default()
            .entry(steps_left)
            .or_default()
            .push(slice);
    }
    groups
        .into_values()
        .map(|waves| waves.into_values().collect())
        .collect()
}

/// The groups, in batches whose promotions fit in memory if each slice that has some takes so many `planes`.
pub(super) fn batches(
    layout: &Layout,
    room: &Room,
    planes: usize,
    group_of: &dyn Fn(SliceId) -> usize,
) -> Vec<Vec<Group>> {
    let mut batches = Vec::<Vec<Group>>::new();
    let mut free = 0;
    for group in groups(layout, room, group_of) {
        let of_slice = |&slice: &SliceId| layout.ripe_pawns(slice).count() * layout.rows_of(slice);
        let rows = planes * group.iter().flatten().map(of_slice).sum::<usize>();
        match batches.last_mut().filter(|_| rows <= free) {
            Some(batch) => batch.push(group),
            None => {
                batches.push(vec![group]);
                free = room.rows_of_promotions();
            }
        }
        free = free.saturating_sub(rows);
    }
    batches
}
