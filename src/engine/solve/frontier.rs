//! The newest wins or losses, from which the next are found.

use crate::engine::atlas::{Layer, QuietMoves};
use crate::engine::memory::Room;
use crate::error::Result;

/// Takes each layer once the tracing has no more use for it. An error stops the tracing.
pub(super) type Sink<'a> = dyn FnMut(Layer) -> Result<()> + 'a;

#[derive(Default)]
pub(super) struct Frontier {
    layers: Vec<Layer>,
    /// Whether some were let go at once. So many lead everywhere, and the next ply may as well look at every position.
    is_dense: bool,
}

impl Frontier {
    /// One that has every position looked at.
    pub const EVERYWHERE: Frontier = Frontier {
        layers: Vec::new(),
        is_dense: true,
    };

    pub fn add(&mut self, layer: Option<Layer>, room: &Room, sink: &mut Sink) -> Result<()> {
        let Some(layer) = layer else { return Ok(()) };
        if room.holds_layer(&layer) {
            self.layers.push(layer);
            Ok(())
        } else {
            self.is_dense = true;
            sink(layer)
        }
    }

    pub fn is_empty(&self) -> bool {
        self.layers.is_empty() && !self.is_dense
    }

    /// Not all of them, if the frontier is dense.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// About how many marks it takes to mark its predecessors in one block. There is no end to those of a dense one.
    pub fn marks_for(&self, moves: &QuietMoves) -> usize {
        if self.is_dense {
            return usize::MAX;
        }
        self.layers.iter().map(|layer| moves.marks_for(&layer.blocks)).sum()
    }

    /// Hands the layers to `sink`, once they have served.
    pub fn release(&mut self, sink: &mut Sink) -> Result<()> {
        for layer in std::mem::take(self).layers {
            sink(layer)?;
        }
        Ok(())
    }
}
