//! The newest wins or losses, from which the next are found.

use crate::engine::atlas::{Layer, Room};

#[derive(Default)]
pub(super) struct Frontier {
    layers: Vec<Layer>,
    /// Whether some were let go at once. So many lead everywhere, and the next ply may as well look at every position.
    is_dense: bool,
}

impl Frontier {
    pub fn add(&mut self, layer: Option<Layer>, room: &Room, sink: &mut dyn FnMut(Layer)) {
        match layer {
            Some(layer) if room.holds_layer(&layer) => self.layers.push(layer),
            Some(layer) => {
                self.is_dense = true;
                sink(layer);
            }
            None => {}
        }
    }

    pub fn is_empty(&self) -> bool {
        self.layers.is_empty() && !self.is_dense
    }

    /// `None` if they are not all at hand.
    pub fn layers(&self) -> Option<&[Layer]> {
        (!self.is_dense).then_some(&self.layers)
    }

    /// Hands the layers to `sink`, once they have served.
    pub fn release(&mut self, sink: &mut dyn FnMut(Layer)) {
        std::mem::take(self).layers.into_iter().for_each(sink);
    }
}
