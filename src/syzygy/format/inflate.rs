//! Decompresses a whole part: each symbol is expanded once, then blocks are decoded by lookup and copied.

use rayon::prelude::*;

use super::header::{Coding, Huffman, Pair};
use super::{Fault, Subtable, malformed};
use crate::system::machine::{Pages, vectorized};

const LOOKUP_BITS: u32 = 12;
/// Runs are copied in pieces of this size, overshooting where there is room.
const COPY: usize = 32;
const LONGEST_RUN: usize = 256;
const VALUES_PER_TASK: usize = 2 << 20;

impl Subtable {
    /// Every value of the part in index order, each replaced by its entry in `translation`.
    /// Zeros pad it to a power of two, so that a mask keeps any index in range.
    pub fn inflate(&self, file: &[u8], translation: &[u8]) -> Result<Pages<u8>, Fault> {
        let len = self.scheme.len as usize;
        let mut padded = Pages::zeroed(len.next_power_of_two());
        let values = &mut padded[..len];
        let coded = match &self.coding {
            Coding::Constant(value) => {
                values.fill(translate(translation, usize::from(*value))?);
                return Ok(padded);
            }
            Coding::Huffman(coded) => coded,
        };
        let decoder = Decoder::new(coded, file, translation)?;
        let lengths: Vec<usize> = (file[coded.block_lengths.clone()].as_chunks().0.iter())
            .map(|&length| usize::from(u16::from_le_bytes(length)) + 1)
            .collect();
        if lengths.iter().sum::<usize>() != values.len() {
            return malformed("the blocks do not add up to the table");
        }

        let mut tasks = Vec::new();
        let mut rest = &mut values[..];
        let mut first = 0;
        let mut pending = 0;
        for (block, length) in lengths.iter().enumerate() {
            pending += length;
            if pending >= VALUES_PER_TASK || block + 1 == lengths.len() {
                tasks.push((
                    first..block + 1,
                    rest.split_off_mut(..pending).expect("the lengths add up"),
                ));
                first = block + 1;
                pending = 0;
            }
        }
        let intact = tasks.into_par_iter().all(|(blocks, mut out)| {
            vectorized!(|_| {
                for block in blocks {
                    decoder.block(
                        &file[coded.data.start + block * coded.block_bytes..],
                        out,
                        lengths[block],
                    )?;
                    out = &mut out[lengths[block]..];
                }
                Some(())
            })
            .is_some()
        });
        if intact {
            Ok(padded)
        } else {
            malformed("a block cannot be decoded")
        }
    }
}

fn translate(translation: &[u8], value: usize) -> Result<u8, Fault> {
    translation
        .get(value)
        .copied()
        .map_or_else(|| malformed("a value is out of range"), Ok)
}

/// A symbol's values in `Decoder::expanded`, and the bits of its code.
#[derive(Clone, Copy, Default)]
struct Run {
    start: u32,
    len: u16,
    bits: u16,
}

struct Decoder<'a> {
    coded: &'a Huffman,
    /// The least code of each length, left-aligned. Longer codes are smaller.
    floors: Vec<u64>,
    runs: Vec<Run>,
    expanded: Vec<u8>,
    /// By a code's first bits; `bits` is 0 where the code is longer.
    lookup: Box<[Run; 1 << LOOKUP_BITS]>,
}

impl<'a> Decoder<'a> {
    fn new(coded: &'a Huffman, file: &[u8], translation: &[u8]) -> Result<Decoder<'a>, Fault> {
        let firsts = &coded.first_symbols;
        let mut floors = vec![0u64; firsts.len()];
        for at in (1..firsts.len()).rev() {
            floors[at - 1] = (floors[at] + u64::from(firsts[at - 1].wrapping_sub(firsts[at]))) / 2;
        }
        for (bits, floor) in (coded.shortest..).zip(&mut floors) {
            *floor <<= 64 - bits;
        }
        let pairs = file[coded.pairs.clone()].as_chunks().0;
        let lookup = Box::new([Run::default(); 1 << LOOKUP_BITS]);
        let mut decoder = Decoder {
            coded,
            floors,
            runs: vec![Run::default(); pairs.len()],
            expanded: vec![],
            lookup,
        };
        for symbol in 0..pairs.len() {
            decoder.expand(symbol, pairs, translation, 0)?;
        }
        decoder.expanded.extend([0; COPY]);
        for prefix in 0..1 << LOOKUP_BITS {
            let run = decoder.search((prefix as u64) << (64 - LOOKUP_BITS));
            decoder.lookup[prefix] = run.filter(|run| u32::from(run.bits) <= LOOKUP_BITS).unwrap_or_default();
        }
        Ok(decoder)
    }

    fn expand(&mut self, symbol: usize, pairs: &[[u8; 3]], translation: &[u8], depth: usize) -> Result<Run, Fault> {
        let Some(pair) = pairs
            .get(symbol)
            .copied()
            .map(Pair::of)
            .filter(|_| depth <= LONGEST_RUN)
        else {
            return malformed("a symbol is undefined");
        };
        if self.runs[symbol].len == 0 {
            let start;
            if let Some(value) = pair.value() {
                start = self.expanded.len();
                self.expanded.push(translate(translation, value.into())?);
            } else {
                let left = self.expand(pair.0.into(), pairs, translation, depth + 1)?;
                let right = self.expand(pair.1.into(), pairs, translation, depth + 1)?;
                start = self.expanded.len();
                for half in [left, right] {
                    self.expanded
                        .extend_from_within(half.start as usize..half.start as usize + usize::from(half.len));
                }
            }
            if self.expanded.len() - start > LONGEST_RUN {
                return malformed("a symbol is too long");
            }
            self.runs[symbol] = Run {
                start: start as u32,
                len: (self.expanded.len() - start) as u16,
                bits: 0,
            };
        }
        Ok(self.runs[symbol])
    }

    #[inline(always)]
    fn search(&self, window: u64) -> Option<Run> {
        let class = self.floors.iter().position(|&floor| window >= floor)?;
        let bits = self.coded.shortest + class as u32;
        let symbol =
            ((window - self.floors[class]) >> (64 - bits)) as usize + usize::from(self.coded.first_symbols[class]);
        Some(Run {
            bits: bits as u16,
            ..*self.runs.get(symbol)?
        })
    }

    /// Writes `len` values to the start of `out`, and may scribble on the rest.
    #[inline(always)]
    fn block(&self, input: &[u8], out: &mut [u8], len: usize) -> Option<()> {
        let mut bit = 0;
        let mut written = 0;
        // A block's last run may be longer than the block.
        while written < len {
            // The checksum follows the last block, so eight bytes are always there.
            let window = u64::from_be_bytes(*input.get(bit / 8..)?.first_chunk()?) << (bit % 8);
            let mut run = self.lookup[(window >> (64 - LOOKUP_BITS)) as usize];
            if run.bits == 0 {
                run = self.search(window)?;
            }
            bit += usize::from(run.bits);
            let values = &self.expanded[run.start as usize..];
            let count = usize::from(run.len);
            if let Some(room) = out.get_mut(written..written + LONGEST_RUN) {
                room[..COPY].copy_from_slice(&values[..COPY]);
                for at in (COPY..count).step_by(COPY) {
                    room[at..at + COPY].copy_from_slice(&values[at..at + COPY]);
                }
            } else {
                let count = count.min(len - written);
                out[written..written + count].copy_from_slice(&values[..count]);
            }
            written += count;
        }
        Some(())
    }
}
