//! Numbers a block's depths by how often they occur, so that the commonest get the shortest codes.

use std::cmp::Reverse;

use super::rank_code;
use super::records::Damaged;
use crate::chess::rules::Depth;
use crate::engine::memory::BlockLayer;
use crate::system::machine::vectorized;

/// A block's wins of one depth.
pub(super) struct WinsAtDepth<'a> {
    depth: Depth,
    pub layers: &'a [BlockLayer<'a>],
    count: u64,
}

pub(super) struct RankedDepths<'a> {
    pub by_rank: Vec<WinsAtDepth<'a>>,
    /// For the code of each byte of a rank.
    pub low_bits: [u8; 2],
}

fn count(layers: &[BlockLayer]) -> u64 {
    vectorized!(|_| {
        let mut count = 0;
        for (_, found) in layers {
            count += found.count();
        }
        count
    })
}

/// The low bits that best code the first or the second byte of the ranks.
fn best_low_bits(by_rank: &[WinsAtDepth], byte: usize) -> u8 {
    let mut counts = [0; 256];
    for (rank, wins) in by_rank.iter().enumerate() {
        counts[(rank >> (8 * byte)) & 255] += wins.count;
    }
    rank_code::best_low_bits(&counts)
}

impl<'a> RankedDepths<'a> {
    /// `wins` come by rising depth.
    pub fn new(wins: &'a [BlockLayer<'a>]) -> RankedDepths<'a> {
        let mut by_rank = Vec::new();
        for layers in wins.chunk_by(|(one, _), (other, _)| one.depth == other.depth) {
            let (label, _) = layers[0];
            by_rank.push(WinsAtDepth {
                depth: label.depth,
                layers,
                count: count(layers),
            });
        }
        by_rank.sort_by_key(|wins| Reverse(wins.count));
        let low_bits = [best_low_bits(&by_rank, 0), best_low_bits(&by_rank, 1)];
        RankedDepths { by_rank, low_bits }
    }

    pub fn rank_bytes(&self) -> usize {
        if self.by_rank.len() > 256 { 2 } else { 1 }
    }

    pub fn write_alphabet(&self, out: &mut Vec<u8>) {
        out.push(self.rank_bytes() as u8);
        out.extend(self.low_bits);
        for wins in &self.by_rank {
            let code = 2 * wins.depth.plies as u16 + u16::from(wins.depth.cursed);
            out.extend(code.to_le_bytes());
        }
    }
}

/// What `write_alphabet` has written.
pub(super) struct Alphabet<'a> {
    pub rank_bytes: u8,
    pub low_bits: [u8; 2],
    depths: &'a [[u8; 2]],
}

impl<'a> Alphabet<'a> {
    pub fn read(record: &'a [u8]) -> Result<Alphabet<'a>, Damaged> {
        let (&rank_bytes, rest) = record.split_first().ok_or(Damaged)?;
        let (&low_bits, rest) = rest.split_first_chunk().ok_or(Damaged)?;
        Ok(Alphabet {
            rank_bytes,
            low_bits,
            depths: rest.as_chunks().0,
        })
    }

    pub fn depth(&self, rank: usize) -> Result<Depth, Damaged> {
        let code = u16::from_le_bytes(*self.depths.get(rank).ok_or(Damaged)?);
        Ok(Depth {
            cursed: code % 2 == 1,
            plies: u32::from(code / 2),
        })
    }
}
