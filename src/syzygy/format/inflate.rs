//! Decompresses a whole part: each symbol is expanded once, then blocks are decoded by lookup and copied.

use std::ops::Range;

use rayon::prelude::*;

use super::header::{Coding, Huffman, Symbol};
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
        match &self.coding {
            Coding::Constant(value) => values.fill(translate(translation, usize::from(*value))?),
            Coding::Huffman(coded) => decode_blocks(coded, file, translation, values)?,
        }
        Ok(padded)
    }
}

/// Some blocks for one thread, and where their values go.
struct Task<'a> {
    blocks: Range<usize>,
    out: &'a mut [u8],
}

/// `lengths` gives the values of each block, which add up to those of `out`.
fn split_into_tasks<'a>(lengths: &[usize], mut out: &'a mut [u8]) -> Vec<Task<'a>> {
    let mut tasks = Vec::new();
    let mut first = 0;
    let mut values = 0;
    for (block, length) in lengths.iter().enumerate() {
        values += length;
        if values >= VALUES_PER_TASK || block + 1 == lengths.len() {
            let own = out.split_off_mut(..values).expect("the lengths add up");
            tasks.push(Task {
                blocks: first..block + 1,
                out: own,
            });
            first = block + 1;
            values = 0;
        }
    }
    tasks
}

fn decode_blocks(coded: &Huffman, file: &[u8], translation: &[u8], out: &mut [u8]) -> Result<(), Fault> {
    let decoder = Decoder::new(coded, file, translation)?;
    let stored_lengths = file[coded.block_lengths.clone()].as_chunks().0;
    let lengths: Vec<_> = stored_lengths
        .iter()
        .map(|&length| usize::from(u16::from_le_bytes(length)) + 1)
        .collect();
    if lengths.iter().sum::<usize>() != out.len() {
        return malformed("the blocks do not add up to the table");
    }

    let decoded = split_into_tasks(&lengths, out)
        .into_par_iter()
        .try_for_each(|Task { blocks, mut out }| {
            vectorized!(|_| {
                for block in blocks {
                    let input = &file[coded.data.start + block * coded.block_bytes..];
                    decoder.block(input, out, lengths[block])?;
                    out = &mut out[lengths[block]..];
                }
                Some(())
            })
        });
    match decoded {
        Some(()) => Ok(()),
        None => malformed("a block cannot be decoded"),
    }
}

fn translate(translation: &[u8], value: usize) -> Result<u8, Fault> {
    match translation.get(value) {
        Some(&translated) => Ok(translated),
        None => malformed("a value is out of range"),
    }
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
    /// By symbol; empty until it is expanded.
    runs: Vec<Run>,
    /// The values of all symbols.
    expanded: Vec<u8>,
    /// By a code's first bits; `bits` is 0 where the code is longer.
    lookup: Box<[Run; 1 << LOOKUP_BITS]>,
}

/// The code is canonical: the codes of one length are consecutive numbers, and those one bit shorter begin at half of
/// where they end.
fn floors(coded: &Huffman) -> Vec<u64> {
    let firsts = &coded.first_symbols;
    let mut floors = vec![0u64; firsts.len()];
    for at in (1..firsts.len()).rev() {
        let codes_of_this_length = firsts[at - 1].wrapping_sub(firsts[at]);
        floors[at - 1] = (floors[at] + u64::from(codes_of_this_length)) / 2;
    }
    for (bits, floor) in (coded.shortest..).zip(&mut floors) {
        *floor <<= 64 - bits;
    }
    floors
}

impl<'a> Decoder<'a> {
    fn new(coded: &'a Huffman, file: &[u8], translation: &[u8]) -> Result<Decoder<'a>, Fault> {
        let symbols = file[coded.symbols.clone()].as_chunks().0;
        let mut decoder = Decoder {
            coded,
            floors: floors(coded),
            runs: vec![Run::default(); symbols.len()],
            expanded: Vec::new(),
            lookup: Box::new([Run::default(); 1 << LOOKUP_BITS]),
        };
        for symbol in 0..symbols.len() {
            decoder.expand(symbol, symbols, translation, 0)?;
        }
        decoder.expanded.extend([0; COPY]);

        for prefix in 0..1 << LOOKUP_BITS {
            let window = (prefix as u64) << (64 - LOOKUP_BITS);
            if let Some(run) = decoder.search(window)
                && u32::from(run.bits) <= LOOKUP_BITS
            {
                decoder.lookup[prefix] = run;
            }
        }
        Ok(decoder)
    }

    /// `depth` counts the symbols that wait for this one, so that a symbol which contains itself is refused.
    fn expand(&mut self, symbol: usize, symbols: &[[u8; 3]], translation: &[u8], depth: usize) -> Result<Run, Fault> {
        if symbol >= symbols.len() || depth > LONGEST_RUN {
            return malformed("a symbol is undefined");
        }
        if self.runs[symbol].len > 0 {
            return Ok(self.runs[symbol]);
        }
        let len = match Symbol::read(symbols[symbol]) {
            Symbol::Value(value) => {
                self.expanded.push(translate(translation, value.into())?);
                1
            }
            Symbol::Pair { left, right } => {
                let left = self.expand(left.into(), symbols, translation, depth + 1)?;
                let right = self.expand(right.into(), symbols, translation, depth + 1)?;
                for half in [left, right] {
                    let start = half.start as usize;
                    self.expanded.extend_from_within(start..start + usize::from(half.len));
                }
                left.len + right.len
            }
        };
        if usize::from(len) > LONGEST_RUN {
            return malformed("a symbol is too long");
        }
        let start = self.expanded.len() - usize::from(len);
        self.runs[symbol] = Run {
            start: start as u32,
            len,
            bits: 0,
        };
        Ok(self.runs[symbol])
    }

    /// The symbol whose code is the highest bits of `window`.
    #[inline(always)]
    fn search(&self, window: u64) -> Option<Run> {
        let extra_bits = self.floors.iter().position(|&floor| window >= floor)?;
        let bits = self.coded.shortest + extra_bits as u32;
        let among_its_length = (window - self.floors[extra_bits]) >> (64 - bits);
        let symbol = usize::from(self.coded.first_symbols[extra_bits]) + among_its_length as usize;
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
