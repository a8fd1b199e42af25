//! The header of a Syzygy file: which parts it has, and where each keeps its codes and blocks.

use std::ops::Range;

use shakmaty::{Board, Color, Piece, Role};

use super::index::Scheme;
use super::{Fault, malformed};
use crate::chess::material::Material;
use crate::chess::rules::Verdict;
use crate::chess::table_name::{Metric, TableName};

const BLACK_TO_MOVE: u8 = 1;
const MAPPED: u8 = 2;
const WINS_IN_PLIES: u8 = 4;
const LOSSES_IN_PLIES: u8 = 8;
const WIDE_MAP: u8 = 16;
const CONSTANT: u8 = 128;

pub struct Header {
    metric: Metric,
    /// The colouring that the parts use, which need not be the name's.
    material: Material,
    /// By the leading pawn's distance from the edge, then by side to move.
    parts: Vec<Vec<Subtable>>,
}

pub struct Subtable {
    /// The leading pawn's distance from the edge.
    pub from_edge: usize,
    pub(super) scheme: Scheme,
    pub(super) coding: Coding,
    flags: u8,
    /// For wins, losses, cursed wins and blessed losses: the number behind each stored value.
    maps: Option<[Vec<u16>; 4]>,
    /// No stored value is larger.
    largest: u16,
}

pub(super) enum Coding {
    Constant(u8),
    Huffman(Huffman),
}

/// The ranges are of the file's bytes.
#[derive(Default)]
pub(super) struct Huffman {
    pub shortest: u32,
    /// The first symbol of each code length, shortest first.
    pub first_symbols: Vec<u16>,
    /// A `Pair` for each symbol.
    pub pairs: Range<usize>,
    pub block_bytes: usize,
    pub blocks: usize,
    /// Two bytes a block: its values, less one.
    pub block_lengths: Range<usize>,
    pub data: Range<usize>,
    sparse_entries: usize,
    spare_lengths: usize,
}

/// What a symbol stands for: two other symbols, or a value.
#[derive(Clone, Copy)]
pub(super) struct Pair(pub u16, pub u16);

impl Pair {
    pub fn of([low, middle, high]: [u8; 3]) -> Pair {
        Pair(
            u16::from_le_bytes([low, middle]) & 0xfff,
            u16::from_le_bytes([middle, high]) >> 4,
        )
    }

    pub fn value(self) -> Option<u16> {
        (self.1 == 0xfff).then_some(self.0)
    }
}

struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Cursor<'_> {
    fn skip(&mut self, len: usize) -> Result<Range<usize>, Fault> {
        match self.at.checked_add(len).filter(|&end| end <= self.bytes.len()) {
            Some(end) => Ok(std::mem::replace(&mut self.at, end)..end),
            None => Err("truncated: the header describes more data than the file holds".into()),
        }
    }

    fn number(&mut self, width: usize) -> Result<usize, Fault> {
        Ok(self.bytes[self.skip(width)?]
            .iter()
            .rev()
            .fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn byte(&mut self) -> Result<u8, Fault> {
        Ok(self.number(1)? as u8)
    }

    fn align(&mut self, to: usize) {
        self.at = self.at.next_multiple_of(to);
    }
}

impl Header {
    pub(in crate::syzygy) fn parse(bytes: &[u8], name: TableName) -> Result<Header, Fault> {
        let mut cursor = Cursor { bytes, at: 0 };
        match (cursor.number(4)?, name.metric) {
            (0x5d23_e871, Metric::Wdl) | (0xa50c_66d7, Metric::Dtz) => {}
            (0x5d23_e871, _) => return Err("a WDL table under the name of a DTZ table".into()),
            (0xa50c_66d7, _) => return Err("a DTZ table under the name of a WDL table".into()),
            _ => return Err("not a Syzygy table".into()),
        }
        let (material, schemes) = read_schemes(&mut cursor, name)?;
        cursor.align(2);
        let mut parts = Vec::new();
        for (from_edge, sides) in schemes.into_iter().enumerate() {
            let sides = sides
                .into_iter()
                .map(|scheme| read_part(&mut cursor, scheme, from_edge, name.metric));
            parts.push(sides.collect::<Result<Vec<_>, _>>()?);
        }
        if name.metric == Metric::Dtz {
            for part in parts.iter_mut().flatten().filter(|part| part.flags & MAPPED != 0) {
                part.maps = Some(read_maps(&mut cursor, if part.flags & WIDE_MAP != 0 { 2 } else { 1 })?);
            }
            cursor.align(2);
        }
        let mut coded: Vec<_> = (parts.iter_mut().flatten())
            .filter_map(|part| {
                if let Coding::Huffman(coded) = &mut part.coding {
                    Some(coded)
                } else {
                    None
                }
            })
            .collect();
        cursor.skip(coded.iter().map(|coded| 6 * coded.sparse_entries).sum())?;
        for coded in &mut coded {
            coded.block_lengths = cursor.skip(2 * coded.blocks)?;
            cursor.skip(2 * coded.spare_lengths)?;
        }
        for coded in &mut coded {
            cursor.align(64);
            coded.data = cursor.skip(coded.blocks * coded.block_bytes)?;
        }
        Ok(Header {
            metric: name.metric,
            material,
            parts,
        })
    }

    /// Whether the parts see a position of `material` with the colours swapped.
    pub fn swaps_colors(&self, material: Material, turn: Color) -> bool {
        if material == material.swapped() {
            turn.is_black()
        } else {
            material != self.material
        }
    }

    /// The part for positions of `material` with these pawns, unless the file leaves out that side to move.
    pub fn part(&self, material: Material, turn: Color, pawns: &Board) -> Option<&Subtable> {
        let swapped = self.swaps_colors(material, turn);
        let leading = pawns.by_piece((self.parts[0][0].scheme.men[0].color ^ swapped).pawn());
        let from_edge = leading
            .into_iter()
            .map(|pawn| pawn.file().min(pawn.file().flip_horizontal()) as usize)
            .min();
        let sides = self.parts.get(from_edge.unwrap_or(0))?;
        let black = turn.is_black() ^ swapped;
        match self.metric {
            Metric::Wdl => sides.get(usize::from(black)),
            Metric::Dtz if material == material.swapped() && material.pawns() == 0 => sides.first(),
            Metric::Dtz => sides.first().filter(|part| (part.flags & BLACK_TO_MOVE != 0) == black),
        }
    }
}

impl Subtable {
    /// Whether this DTZ part gives whole moves for `verdict`, so that the truth may be one ply more.
    pub fn rounds(&self, verdict: Verdict) -> bool {
        match verdict {
            Verdict::Win => self.flags & WINS_IN_PLIES == 0,
            Verdict::Loss => self.flags & LOSSES_IN_PLIES == 0,
            _ => true,
        }
    }

    /// A bound on the distance of every win and loss, rounding included.
    pub fn longest(&self) -> u32 {
        let most = |(map, verdict): (usize, Verdict)| {
            let number = self
                .maps
                .as_ref()
                .map_or(Some(self.largest), |maps| maps[map].iter().max().copied());
            number.map_or(1, |number| {
                (u32::from(number) + 1) * if self.rounds(verdict) { 2 } else { 1 }
            })
        };
        most((0, Verdict::Win)).max(most((1, Verdict::Loss)))
    }

    /// The DTZ that a stored value stands for under `verdict`.
    pub fn plies(&self, verdict: Verdict, stored: u8) -> Option<u32> {
        let number = match &self.maps {
            None => stored.into(),
            Some(maps) => *maps[2 * usize::from(verdict.is_drawn_by_rule()) + usize::from(verdict.loses_in_theory())]
                .get(usize::from(stored))?,
        };
        let least = if verdict.is_drawn_by_rule() { 101 } else { 1 };
        Some(least + u32::from(number) * if self.rounds(verdict) { 2 } else { 1 })
    }
}

fn read_schemes(cursor: &mut Cursor, name: TableName) -> Result<(Material, Vec<Vec<Scheme>>), Fault> {
    let named = name.material;
    let other_endgame = || format!("holds another endgame than {named}");
    let split = named != named.swapped();
    let layout = cursor.byte()?;
    if layout & 3 != u8::from(split) | u8::from(named.pawns() > 0) << 1 {
        return Err(other_endgame());
    }
    let pawns_on_both_sides = Color::ALL.iter().all(|color| named.count(color.pawn()) > 0);
    let mut material = None;
    let mut schemes = Vec::new();
    for from_edge in 0..if named.pawns() > 0 { 4 } else { 1 } {
        let order = [cursor.byte()?, if pawns_on_both_sides { cursor.byte()? } else { 0xff }];
        let codes = &cursor.bytes[cursor.skip(named.men())?];
        let mut sides = Vec::new();
        for shift in [0, 4]
            .into_iter()
            .take(if split && name.metric == Metric::Wdl { 2 } else { 1 })
        {
            let men = codes
                .iter()
                .map(|code| piece(code >> shift & 15))
                .collect::<Option<Vec<_>>>();
            let men = men.ok_or_else(other_endgame)?;
            let held = Material::from_pieces(men.iter().copied());
            let has_kings = Color::ALL.iter().all(|color| men.contains(&color.king()));
            if !has_kings || held.normalized() != named || *material.get_or_insert(held) != held {
                return Err(other_endgame());
            }
            sides.push(Scheme::new(
                men,
                order.map(|byte| usize::from(byte >> shift & 15)),
                from_edge,
            )?);
        }
        schemes.push(sides);
    }
    if named.pawns() > 0
        && schemes
            .iter()
            .flatten()
            .any(|scheme| scheme.men[0] != schemes[0][0].men[0])
    {
        return malformed("the parts disagree on the leading pawn");
    }
    Ok((material.unwrap_or(named), schemes))
}

fn piece(code: u8) -> Option<Piece> {
    Some(Role::try_from(code & 7).ok()?.of(Color::from_white(code & 8 == 0)))
}

fn read_part(cursor: &mut Cursor, scheme: Scheme, from_edge: usize, metric: Metric) -> Result<Subtable, Fault> {
    let flags = cursor.byte()?;
    if flags & CONSTANT != 0 {
        let value = Some(cursor.byte()?).filter(|_| metric == Metric::Wdl).unwrap_or(0);
        return Ok(Subtable {
            from_edge,
            scheme,
            coding: Coding::Constant(value),
            flags,
            maps: None,
            largest: value.into(),
        });
    }
    let block_bits = cursor.byte()?;
    let span_bits = cursor.byte()?;
    let spare_lengths = cursor.number(1)?;
    let blocks = cursor.number(4)?;
    let longest = cursor.byte()?;
    let shortest = cursor.byte()?;
    if block_bits > 10 || span_bits > 31 || !(1..=longest).contains(&shortest) || longest > 32 {
        return malformed("impossible block or code lengths");
    }
    let first_symbols = (shortest..=longest)
        .map(|_| Ok(cursor.number(2)? as u16))
        .collect::<Result<_, Fault>>()?;
    let symbols = cursor.number(2)?;
    let pairs = cursor.skip(3 * symbols)?;
    cursor.skip(symbols % 2)?;
    let largest = cursor.bytes[pairs.clone()]
        .as_chunks()
        .0
        .iter()
        .filter_map(|&pair| Pair::of(pair).value())
        .max()
        .unwrap_or(0);
    let coded = Huffman {
        shortest: shortest.into(),
        first_symbols,
        pairs,
        block_bytes: 1 << block_bits,
        blocks,
        sparse_entries: scheme.len.div_ceil(1 << span_bits) as usize,
        spare_lengths,
        ..Huffman::default()
    };
    Ok(Subtable {
        from_edge,
        scheme,
        coding: Coding::Huffman(coded),
        flags,
        maps: None,
        largest,
    })
}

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
