//! The sections of a file of needs: a block's layers, those that need most first.

use shakmaty::{ByColor, Color};

use super::block::Section;
use super::header::PADDING;
use super::solution::Solution;
use super::writer::Writer;
use crate::engine::atlas::{Archive, Entries, SliceId, layer_code};
use crate::error::Result;

impl Writer {
    /// `layers` are by side to move, and by rising need.
    pub fn take_needs(&self, slice: SliceId, winner: Color, layers: &ByColor<Archive>) -> Result<()> {
        self.write((slice, winner), |number, sections| {
            let mut words = Vec::new();
            for (turn, bytes) in [winner, !winner].into_iter().zip(sections) {
                let layers = layers[turn].block(number)?;
                for (label, found) in layers.iter().rev() {
                    let start = bytes.len();
                    bytes.extend([0; 4]);
                    let length = layer_code::encode([(label.depth.plies, &**found)], &mut words, bytes) - start - 4;
                    bytes[start..start + 4].copy_from_slice(&(length as u32).to_le_bytes());
                }
                bytes.extend(if layers.is_empty() { &[][..] } else { &[0; 4] });
            }
            Ok(())
        })
    }
}

impl Solution {
    /// Shows `visit` a block's layers, each with its need, for as long as it returns `true`.
    pub fn each_need(
        &self,
        (winner, turn): (Color, Color),
        block: usize,
        mut visit: impl FnMut(u32, Entries) -> bool,
    ) -> Result<()> {
        let Some(mut bytes) = self.section_of(winner, block, Section::of(winner, turn))? else {
            return Ok(());
        };
        let mut read = || loop {
            let (length, rest) = bytes.split_first_chunk()?;
            let length = u32::from_le_bytes(*length) as usize;
            let mut goes_on = false;
            layer_code::decode(rest.get(..length + PADDING)?, |needs, found| {
                goes_on = visit(needs as u32, found);
                Some(())
            })?;
            if !goes_on {
                return Some(());
            }
            bytes = &rest[length..];
        };
        read().ok_or_else(|| self.damage())
    }
}
