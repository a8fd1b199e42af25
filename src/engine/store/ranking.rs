//! Numbers a block's depths by how often they occur, so that the commonest get the shortest codes.

use std::cmp::Reverse;

use super::rank_code;
use crate::chess::rules::Depth;
use crate::engine::atlas::Entries;
use crate::system::machine::vectorized;

pub(super) struct RankedDepths<'a> {
    /// Each depth with its positions.
    pub by_rank: Vec<(Depth, Vec<&'a Entries>)>,
    /// For the code of each byte of a rank.
    pub low_bits: [u8; 2],
}

fn count(layers: &[&Entries]) -> u64 {
    vectorized!(|_| {
        let mut count = 0;
        for layer in layers {
            count += layer.count();
        }
        count
    })
}

impl<'a> RankedDepths<'a> {
    pub fn new(depths: Vec<(Depth, Vec<&'a Entries>)>) -> RankedDepths<'a> {
        let mut counted: Vec<_> = depths.into_iter().map(|depth| (count(&depth.1), depth)).collect();
        counted.sort_by_key(|&(count, _)| Reverse(count));
        let low_bits = [0, 8].map(|shift| {
            let mut counts = [0; 256];
            counted
                .iter()
                .enumerate()
                .for_each(|(rank, (count, _))| counts[rank >> shift & 255] += count);
            rank_code::best_low_bits(&counts)
        });
        RankedDepths {
            by_rank: counted.into_iter().map(|(_, depth)| depth).collect(),
            low_bits,
        }
    }

    /// The bytes in a rank.
    pub fn digits(&self) -> usize {
        if self.by_rank.len() > 256 { 2 } else { 1 }
    }

    pub fn write_alphabet(&self, out: &mut Vec<u8>) {
        out.extend([self.digits() as u8, self.low_bits[0], self.low_bits[1]]);
        for (depth, _) in &self.by_rank {
            out.extend((2 * depth.plies as u16 + u16::from(depth.cursed)).to_le_bytes());
        }
    }
}
