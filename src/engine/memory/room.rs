//! How much of an endgame is held in memory at once. Five men fit whole; six are taken in parts.

use std::path::PathBuf;

use crate::engine::atlas::{Entries, Layer, Layout, SliceId};
use crate::system::cancel::Cancel;

/// What a job may take of the machine.
#[derive(Clone)]
pub(crate) struct Room {
    /// The most rows of an endgame that is held whole. Every other bound follows from it.
    pub rows: usize,
    /// Where layers go that do not fit. The system's folder for temporary files may itself be memory.
    pub folder: Option<PathBuf>,
    /// Whether the work is still wanted.
    pub cancel: Cancel,
}

impl Default for Room {
    fn default() -> Room {
        Room {
            rows: 1 << 23,
            folder: None,
            cancel: Cancel::new(),
        }
    }
}

impl Room {
    pub fn holds_whole(&self, layout: &Layout) -> bool {
        layout.block_count() * layout.rows() <= self.rows
    }

    /// Whether both sides' winning in a slice may be worked on at once.
    pub fn holds_both_sides(&self, layout: &Layout) -> bool {
        layout.rows_of(SliceId::FIRST) <= self.rows
    }

    /// Whether all the planes of a slice fit: of both winners, both sides to move and both stages.
    pub fn holds_all_planes(&self, layout: &Layout) -> bool {
        layout.rows_of(SliceId::FIRST) <= 2 * self.rows
    }

    /// How many slices are read from the store at once.
    pub fn slices_to_read(&self, layout: &Layout) -> usize {
        self.rows.div_ceil(layout.rows_of(SliceId::FIRST))
    }

    /// The rows of the planes in which promotions are summed up.
    pub fn rows_of_promotions(&self) -> usize {
        12 * self.rows
    }

    /// Whether a layer is small enough to be kept while the next is found.
    pub fn holds_layer(&self, layer: &Layer) -> bool {
        layer.blocks.iter().map(Entries::len).sum::<usize>() <= 3 * self.rows
    }

    /// The bytes of layers that an archive holds before it writes them out.
    pub(super) fn archive_bytes(&self) -> usize {
        32 * self.rows
    }
}
