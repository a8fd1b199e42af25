//! Reads a file's header, and believes nothing in it unchecked.
//!
//! A file has its magic number, each part's order of men, each part's code, the maps of a DTZ file, and then three
//! lists for all the parts in turn: the sparse index, the lengths of the blocks, and the blocks.

use std::ops::Range;

use shakmaty::{Color, Piece, Role};

use super::header::{CONSTANT, Coding, Header, Huffman, MAPPED, Subtable, Symbol, WIDE_MAP};
use super::scheme::{DigitOrder, Scheme};
use super::{Fault, malformed};
use crate::chess::material::Material;
use crate::chess::table_name::{Metric, TableName};

const WDL_MAGIC: usize = 0x5d23_e871;
const DTZ_MAGIC: usize = 0xa50c_66d7;

// The flags of a whole file.
const SIDES_DIFFER: u8 = 1;
const HAS_PAWNS: u8 = 2;

const SPARSE_ENTRY_BYTES: usize = 6;

struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    fn skip(&mut self, len: usize) -> Result<Range<usize>, Fault> {
        let start = self.at;
        self.at = start.saturating_add(len);
        if self.at > self.bytes.len() {
            return Err("truncated: the header describes more data than the file holds".into());
        }
        Ok(start..self.at)
    }

    fn take(&mut self, len: usize) -> Result<&'a [u8], Fault> {
        let range = self.skip(len)?;
        Ok(&self.bytes[range])
    }

    /// A little-endian number of so many bytes.
    fn number(&mut self, width: usize) -> Result<usize, Fault> {
        let bytes = self.take(width)?;
        Ok(bytes
            .iter()
            .rev()
            .fold(0, |number, &byte| (number << 8) | usize::from(byte)))
    }

    fn byte(&mut self) -> Result<u8, Fault> {
        Ok(self.take(1)?[0])
    }

    fn align(&mut self, to: usize) {
        self.at = self.at.next_multiple_of(to);
    }
}

impl Header {
    pub(in crate::syzygy) fn parse(bytes: &[u8], name: TableName) -> Result<Header, Fault> {
        let mut cursor = Cursor { bytes, at: 0 };
        match (cursor.number(4)?, name.metric) {
            (WDL_MAGIC, Metric::Wdl) | (DTZ_MAGIC, Metric::Dtz) => {}
            (WDL_MAGIC, _) => return Err("a WDL table under the name of a DTZ table".into()),
            (DTZ_MAGIC, _) => return Err("a DTZ table under the name of a WDL table".into()),
            _ => return Err("not a Syzygy table".into()),
        }
        let schemes = read_schemes(&mut cursor, name)?;
        let material = Material::from_pieces(schemes[0][0].men.iter().copied());
        cursor.align(2);

        let mut parts = Vec::new();
        for (from_edge, schemes) in schemes.into_iter().enumerate() {
            let mut sides = Vec::new();
            for scheme in schemes {
                sides.push(read_part(&mut cursor, scheme, from_edge, name.metric)?);
            }
            parts.push(sides);
        }
        if name.metric == Metric::Dtz {
            for part in parts.iter_mut().flatten().filter(|part| part.flags & MAPPED != 0) {
                let width = if part.flags & WIDE_MAP != 0 { 2 } else { 1 };
                part.maps = Some(read_maps(&mut cursor, width)?);
            }
            cursor.align(2);
        }
        find_blocks(&mut cursor, &mut parts)?;
        Ok(Header {
            metric: name.metric,
            material,
            parts,
        })
    }
}

/// By the leading pawn's distance from the edge, then by side to move. All have the men of `name`, in one colouring.
fn read_schemes(cursor: &mut Cursor, name: TableName) -> Result<Vec<Vec<Scheme>>, Fault> {
    let named = name.material;
    let other_endgame = || format!("holds another endgame than {named}");
    let sides_differ = named != named.swapped();
    let has_pawns = named.pawns() > 0;
    let flags = cursor.byte()?;
    if (flags & SIDES_DIFFER != 0) != sides_differ || (flags & HAS_PAWNS != 0) != has_pawns {
        return Err(other_endgame());
    }
    let pawns_on_both_sides = Color::ALL.iter().all(|color| named.count(color.pawn()) > 0);
    let files = if has_pawns { 4 } else { 1 };
    let sides = if sides_differ && name.metric == Metric::Wdl {
        2
    } else {
        1
    };

    let mut coloring = None;
    let mut schemes = Vec::new();
    for from_edge in 0..files {
        let lead_digit = cursor.byte()?;
        let other_pawns_digit = if pawns_on_both_sides { cursor.byte()? } else { 0xff };
        let codes = cursor.take(named.men())?;

        let mut of_file = Vec::new();
        for side in 0..sides {
            // Each side to move has half of every byte.
            let half = |byte: u8| (byte >> (4 * side)) & 15;
            let men: Option<Vec<_>> = codes.iter().map(|&code| piece(half(code))).collect();
            let men = men.ok_or_else(other_endgame)?;
            let held = Material::from_pieces(men.iter().copied());
            let has_kings = Color::ALL.iter().all(|color| men.contains(&color.king()));
            if !has_kings || held.normalized() != named || *coloring.get_or_insert(held) != held {
                return Err(other_endgame());
            }
            let order = DigitOrder {
                lead: half(lead_digit).into(),
                other_pawns: half(other_pawns_digit).into(),
            };
            of_file.push(Scheme::new(men, order, from_edge)?);
        }
        schemes.push(of_file);
    }

    let leader = schemes[0][0].men[0];
    if has_pawns && schemes.iter().flatten().any(|scheme| scheme.men[0] != leader) {
        return malformed("the parts disagree on the leading pawn");
    }
    Ok(schemes)
}

/// Three bits give the role, and the fourth is set for Black.
fn piece(code: u8) -> Option<Piece> {
    let role = Role::try_from(code & 7).ok()?;
    Some(role.of(Color::from_white(code & 8 == 0)))
}

fn read_part(cursor: &mut Cursor, scheme: Scheme, from_edge: usize, metric: Metric) -> Result<Subtable, Fault> {
    let flags = cursor.byte()?;
    let coding;
    let largest;
    if flags & CONSTANT != 0 {
        // A DTZ part has the byte too, but its value is 0 whatever that says.
        let byte = cursor.byte()?;
        let value = if metric == Metric::Wdl { byte } else { 0 };
        largest = value.into();
        coding = Coding::Constant(value);
    } else {
        let huffman = read_huffman(cursor, scheme.len)?;
        largest = largest_value(&cursor.bytes[huffman.symbols.clone()]);
        coding = Coding::Huffman(huffman);
    }
    Ok(Subtable {
        from_edge,
        scheme,
        coding,
        flags,
        maps: None,
        largest,
    })
}

/// The code of a part with so many `values`. `find_blocks` fills in the rest.
fn read_huffman(cursor: &mut Cursor, values: u64) -> Result<Huffman, Fault> {
    let block_bits = cursor.byte()?;
    let span_bits = cursor.byte()?;
    let spare_lengths = cursor.number(1)?;
    let blocks = cursor.number(4)?;
    let longest = cursor.byte()?;
    let shortest = cursor.byte()?;
    if block_bits > 10 || span_bits > 31 || !(1..=longest).contains(&shortest) || longest > 32 {
        return malformed("impossible block or code lengths");
    }
    let mut first_symbols = Vec::new();
    for _ in shortest..=longest {
        first_symbols.push(cursor.number(2)? as u16);
    }
    let symbol_count = cursor.number(2)?;
    let symbols = cursor.skip(3 * symbol_count)?;
    cursor.skip(symbol_count % 2)?;

    Ok(Huffman {
        shortest: shortest.into(),
        first_symbols,
        symbols,
        block_bytes: 1 << block_bits,
        blocks,
        sparse_entries: values.div_ceil(1 << span_bits) as usize,
        spare_lengths,
        ..Huffman::default()
    })
}

fn largest_value(symbols: &[u8]) -> u16 {
    let mut largest = 0;
    for &bytes in symbols.as_chunks().0 {
        if let Symbol::Value(value) = Symbol::read(bytes) {
            largest = largest.max(value);
        }
    }
    largest
}

/// Four lists, each after its length. Every number has `width` bytes.
fn read_maps(cursor: &mut Cursor, width: usize) -> Result<[Vec<u16>; 4], Fault> {
    cursor.align(width);
    let mut maps: [Vec<u16>; 4] = Default::default();
    for map in &mut maps {
        for _ in 0..cursor.number(width)? {
            map.push(cursor.number(width)? as u16);
        }
    }
    Ok(maps)
}

/// Notes where each part has its blocks and their lengths.
fn find_blocks(cursor: &mut Cursor, parts: &mut [Vec<Subtable>]) -> Result<(), Fault> {
    let mut codes = Vec::new();
    for part in parts.iter_mut().flatten() {
        if let Coding::Huffman(code) = &mut part.coding {
            codes.push(code);
        }
    }
    for code in &codes {
        cursor.skip(SPARSE_ENTRY_BYTES * code.sparse_entries)?;
    }
    for code in &mut codes {
        code.block_lengths = cursor.skip(2 * code.blocks)?;
        cursor.skip(2 * code.spare_lengths)?;
    }
    for code in &mut codes {
        cursor.align(64);
        code.data = cursor.skip(code.blocks * code.block_bytes)?;
    }
    Ok(())
}
