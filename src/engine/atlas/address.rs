//! The numbers that say where something is in a layout.

use std::ops::{Index, IndexMut};

use shakmaty::Square;

/// A slice of some layout. It picks that slice's item from a list that has one for each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SliceId(pub u32);

impl SliceId {
    /// The only one, where there are no pawns.
    pub const FIRST: SliceId = SliceId(0);
}

impl<T> Index<SliceId> for [T] {
    type Output = T;

    #[inline(always)]
    fn index(&self, slice: SliceId) -> &T {
        &self[slice.0 as usize]
    }
}

impl<T> IndexMut<SliceId> for [T] {
    #[inline(always)]
    fn index_mut(&mut self, slice: SliceId) -> &mut T {
        &mut self[slice.0 as usize]
    }
}

impl<T> Index<SliceId> for Vec<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, slice: SliceId) -> &T {
        &self.as_slice()[slice]
    }
}

impl<T> IndexMut<SliceId> for Vec<T> {
    #[inline(always)]
    fn index_mut(&mut self, slice: SliceId) -> &mut T {
        &mut self.as_mut_slice()[slice]
    }
}

/// One strip. The block is counted within its slice, and the strip within its block.
#[derive(Clone, Copy)]
pub(crate) struct StripAt {
    pub slice: SliceId,
    pub block: usize,
    pub strip: usize,
}

/// Where one position is stored.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub slice: SliceId,
    pub block: usize,
    pub row: usize,
    pub lane: Square,
}
