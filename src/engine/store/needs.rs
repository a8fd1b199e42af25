//! The sections of a file of needs: a block's layers, those that need most first.

use shakmaty::{ByColor, Color};

use super::block::Section;
use super::records::Damaged;
use super::solution::Solution;
use super::writer::Writer;
use crate::engine::atlas::{Entries, Sides, SliceId, layer_code};
use crate::engine::memory::{Archive, BlockLayer};
use crate::error::Result;

/// Appends each layer's length and code, the last layer first, and then a length of zero. Nothing, if there are none.
fn write_layers(layers: &[BlockLayer], out: &mut Vec<u8>) {
    if layers.is_empty() {
        return;
    }
    let mut words = Vec::new();
    let mut code = Vec::new();
    for (label, found) in layers.iter().rev() {
        code.clear();
        layer_code::encode([(label.depth.plies, &**found)], &mut words, &mut code);
        out.extend((code.len() as u32).to_le_bytes());
        out.extend_from_slice(&code);
    }
    out.extend(0u32.to_le_bytes());
}

fn read_layers(mut bytes: &[u8], visit: &mut dyn FnMut(u32, Entries) -> bool) -> Result<(), Damaged> {
    loop {
        let (length, rest) = bytes.split_first_chunk().ok_or(Damaged)?;
        let length = u32::from_le_bytes(*length) as usize;
        if length == 0 {
            return Ok(());
        }
        let code = rest.get(..length + layer_code::OVERREAD).ok_or(Damaged)?;
        for (moves, found) in layer_code::decode(code).ok_or(Damaged)? {
            if !visit(moves, found) {
                return Ok(());
            }
        }
        bytes = &rest[length..];
    }
}

impl Writer {
    /// `layers` are by side to move, and by rising need.
    pub fn take_needs(&self, slice: SliceId, winner: Color, layers: &ByColor<Archive>) -> Result<()> {
        self.write(slice, winner, |block, [wins, losses, _]| {
            write_layers(&layers[winner].block(block)?, wins);
            write_layers(&layers[!winner].block(block)?, losses);
            Ok(())
        })
    }
}

impl Solution {
    /// Shows `visit` a block's layers, each with its need, for as long as it returns `true`.
    pub(crate) fn each_need(
        &self,
        sides: Sides,
        block: usize,
        mut visit: impl FnMut(u32, Entries) -> bool,
    ) -> Result<()> {
        match self.section_of(sides.winner, block, Section::of(sides.winner, sides.turn))? {
            Some(bytes) => read_layers(bytes, &mut visit).map_err(|Damaged| self.damage()),
            None => Ok(()),
        }
    }
}
