//! Sets an endgame's own files against its traced slices, position by position.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shakmaty::{Bitboard, ByColor, Color};

use super::reader::{Located, Reader};
use super::verdicts::Claimed;
use crate::chess::rules::{Limit, Verdict};
use crate::chess::table_name::Metric;
use crate::engine::atlas::{Label, Layout, Seen, Slice, SliceId, Stage};
use crate::error::Result;
use crate::syzygy::Tables;

pub(crate) struct Inspection<'a> {
    /// By slice and side to move: the parts of the WDL file and of the DTZ file that are to be read.
    parts: Vec<ByColor<[Option<Located<'a>>; 2]>>,
    /// By slice: the same for all slices that share their parts.
    groups: Vec<usize>,
}

/// The parts that the slice before was read from.
#[derive(Default)]
pub(crate) struct Inflated<'a>(ByColor<[Option<Reader<'a>>; 2]>);

impl<'a> Inspection<'a> {
    /// The DTZ file is read for the side to move that it stores. So is the WDL file, unless its checksum shows it to be
    /// the official one. `thorough` reads all of both.
    pub fn new(tables: &'a Tables, layout: &Layout, thorough: bool) -> Result<Inspection<'a>> {
        let mut audit = Inspection {
            parts: Vec::new(),
            groups: Vec::new(),
        };
        for slice in layout.slices() {
            let mut parts = ByColor::<[Option<Located>; 2]>::default();
            for turn in Color::ALL {
                let find = |metric| Located::find(tables, layout, slice, metric, turn);
                let distances = find(Metric::Dtz)?;
                let is_read = |verdicts: &Located| thorough || (distances.is_some() && !verdicts.file.is_official());
                parts[turn] = [find(Metric::Wdl)?.filter(is_read), distances];
            }
            let files = parts
                .iter()
                .flatten()
                .map(|located| located.map_or(0, |located| 1 + located.part.from_edge));
            audit.groups.push(files.fold(0, |group, file| 5 * group + file));
            audit.parts.push(parts);
        }
        Ok(audit)
    }

    pub fn group_of(&self, slice: SliceId) -> usize {
        self.groups[slice]
    }

    pub fn wants_layers(&self, slice: SliceId, turn: Color) -> bool {
        self.parts[slice][turn][1].is_some()
    }

    pub fn check(&self, slice: &Slice, inflated: &mut Inflated<'a>) -> Result<()> {
        for turn in Color::ALL {
            let checks = [verdicts_agree, distances_agree]
                .into_iter()
                .zip(self.parts[slice.number][turn]);
            for ((agree, located), held) in checks.zip(&mut inflated.0[turn]) {
                held.take_if(|reader| located.is_none_or(|located| !std::ptr::eq(reader.located.part, located.part)));
                let Some(located) = located else { continue };
                let reader = held.take().map_or_else(|| located.inflate(), Ok)?;
                if !agree(&reader, slice, turn)? {
                    return Err(located
                        .file
                        .fault("its values do not follow from those of the endgames that it leads to"));
                }
                *held = Some(reader).filter(|_| slice.layout.slices().len() > 1);
            }
        }
        Ok(())
    }
}

fn verdicts_agree(reader: &Reader, slice: &Slice, turn: Color) -> Result<bool> {
    let layout = slice.layout;
    let all_exits = slice.exits.expect("a traced slice has its exits");
    let claimed = Claimed::read(reader, layout, slice.number, turn, |_| true);
    let tests = Color::ALL.map(|winner| [(winner, Stage::Rule), (winner, Stage::Theory)]);
    Ok(slice.blocks().par_iter().enumerate().all(|(number, block)| {
        Bitboard(layout.strips_of(block))
            .into_iter()
            .map(usize::from)
            .all(|strip| {
                tests.as_flattened().iter().all(|&(winner, stage)| {
                    let traced =
                        &all_exits[winner].own[turn].slices[slice.number].at(stage)[number * layout.strips + strip];
                    let rough = claimed.strip(layout, (number, block, strip), winner, stage);
                    rough == *traced
                        || claimed.after_captures(&rough, all_exits[winner], block, strip, stage) == *traced
                })
            })
    }))
}

/// The values that a file may store for some layer.
type Allowed = [bool; 256];

/// The lanes that each layer has in each row of a block.
struct ByRow<'a> {
    /// Where each row's entries begin, and where the last row's end.
    starts: Vec<u32>,
    lanes: Vec<u64>,
    layers: Vec<u16>,
    allowed: Vec<&'a Allowed>,
}

impl<'a> ByRow<'a> {
    fn new(seen: &Seen, allowed: &'a FxHashMap<Label, Allowed>) -> ByRow<'a> {
        // Where a zeroing move gives the win, the file may hold anything.
        let rows = seen.slice.layout.rows();
        let layers = || seen.layers.iter().filter(|(label, _)| !label.by_zeroing);
        let mut starts = vec![0; rows + 2];
        layers().for_each(|(_, found)| found.rows().for_each(|row| starts[row + 2] += 1));
        for row in 2..starts.len() {
            starts[row] += starts[row - 1];
        }
        let total = starts[rows + 1] as usize;
        let allowed = layers().map(|(label, _)| &allowed[label]).collect();
        let mut by_row = ByRow {
            starts,
            lanes: vec![0; total],
            layers: vec![0; total],
            allowed,
        };
        for (number, (_, found)) in layers().enumerate() {
            for (row, lanes) in found.iter() {
                let next = &mut by_row.starts[row + 1];
                (by_row.lanes[*next as usize], by_row.layers[*next as usize]) = (lanes, number as u16);
                *next += 1;
            }
        }
        by_row
    }
}

fn distances_agree(reader: &Reader, slice: &Slice, turn: Color) -> Result<bool> {
    let fits = |verdict: Verdict, plies: u32, stored: u8| {
        let part = reader.located.part;
        part.plies(verdict, stored)
            .is_some_and(|least| (least..=least + u32::from(part.rounds(verdict))).contains(&plies))
    };
    let allowed = |&label: &Label| {
        (
            label,
            std::array::from_fn(|stored| fits(label.verdict(), label.depth.shown(Limit::FIFTY).max(1), stored as u8)),
        )
    };
    let allowed = slice.layers[turn]
        .iter()
        .flat_map(|archive| archive.labels())
        .map(allowed)
        .collect();
    let blocks: Vec<_> = (0..slice.blocks().len())
        .map(|block| slice.see(block, turn))
        .collect::<Result<_>>()?;
    Ok(reader.walk(
        slice.layout,
        slice.number,
        blocks.iter(),
        |seen| ByRow::new(seen, &allowed),
        #[inline(always)]
        |block, row, stored| {
            let entries = block.starts[row] as usize..block.starts[row + 1] as usize;
            let mut agree = true;
            if !entries.is_empty() {
                let value = stored.by_lane();
                for (&lanes, &layer) in block.lanes[entries.clone()].iter().zip(&block.layers[entries]) {
                    for lane in Bitboard(lanes) {
                        agree &= block.allowed[usize::from(layer)][usize::from(value(lane as usize))];
                    }
                }
            }
            agree
        },
    ))
}
