//! Sets an endgame's own files against its traced slices, position by position.

use rustc_hash::FxHashMap;
use shakmaty::{ByColor, Color};

use super::reader::{Located, Reader};
use super::verdicts::StoredVerdicts;
use crate::chess::rules::Limit;
use crate::chess::table_name::Metric;
use crate::engine::atlas::{Label, Layout, Scope, SliceId, Stage, StripAt, set_bits};
use crate::engine::parallel;
use crate::engine::solve::{Seen, Slice};
use crate::error::Result;
use crate::syzygy::Tables;
use crate::syzygy::format::Subtable;

/// The parts of the two files that are to be read, for one side to move in one slice.
#[derive(Default)]
struct Parts<'a> {
    wdl: Option<Located<'a>>,
    dtz: Option<Located<'a>>,
}

pub(crate) struct Inspection<'a> {
    /// By slice and side to move.
    parts: Vec<ByColor<Parts<'a>>>,
}

/// By side to move, the parts that the slice before was read from.
#[derive(Default)]
pub(crate) struct Inflated<'a> {
    wdl: ByColor<Option<Reader<'a>>>,
    dtz: ByColor<Option<Reader<'a>>>,
}

/// Whether a part of a file agrees with a slice, for one side to move.
type Comparison = fn(&Reader, &Slice, Color) -> Result<bool>;

/// How much of an endgame's own files is set against what is traced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Comparing {
    /// The DTZ file, for the side to move that it stores. So is the WDL file, unless it has the official checksum.
    WhatIsInDoubt,
    Everything,
}

impl<'a> Inspection<'a> {
    pub fn new(tables: &'a Tables, layout: &Layout, comparing: Comparing) -> Result<Inspection<'a>> {
        let mut parts = Vec::new();
        for slice in layout.slices() {
            let mut of_slice = ByColor::<Parts>::default();
            for turn in Color::ALL {
                let dtz = Located::find(tables, layout, slice, Metric::Dtz, turn)?;
                let wdl = Located::find(tables, layout, slice, Metric::Wdl, turn)?;
                let is_in_doubt = |wdl: &Located| dtz.is_some() && !wdl.file.is_official();
                let wdl = wdl.filter(|wdl| comparing == Comparing::Everything || is_in_doubt(wdl));
                of_slice[turn] = Parts { wdl, dtz };
            }
            parts.push(of_slice);
        }
        Ok(Inspection { parts })
    }

    /// A number that is the same for all slices that share their parts.
    pub fn group_of(&self, slice: SliceId) -> usize {
        // A digit for each part: one of the leading pawn's four files, or none.
        let mut group = 0;
        for parts in self.parts[slice].iter() {
            for located in [parts.wdl, parts.dtz] {
                group = 5 * group + located.map_or(0, |located| 1 + located.part.from_edge);
            }
        }
        group
    }

    pub fn wants_layers(&self, slice: SliceId, turn: Color) -> bool {
        self.parts[slice][turn].dtz.is_some()
    }

    pub fn check(&self, slice: &Slice, inflated: &mut Inflated<'a>) -> Result<()> {
        for turn in Color::ALL {
            let parts = &self.parts[slice.number][turn];
            check_part(parts.wdl, &mut inflated.wdl[turn], slice, verdicts_agree)?;
            check_part(parts.dtz, &mut inflated.dtz[turn], slice, distances_agree)?;
        }
        Ok(())
    }
}

/// `held` is the part that was inflated last, which serves again if it is the same.
fn check_part<'a>(
    located: Option<Located<'a>>,
    held: &mut Option<Reader<'a>>,
    slice: &Slice,
    agree: Comparison,
) -> Result<()> {
    let Some(located) = located else {
        *held = None;
        return Ok(());
    };
    // Another part is let go before this one takes its memory.
    let same = held
        .take()
        .filter(|reader| std::ptr::eq(reader.located.part, located.part));
    let reader = match same {
        Some(reader) => reader,
        None => located.inflate()?,
    };
    if !agree(&reader, slice, located.turn)? {
        return Err(located
            .file
            .fault("its values do not follow from those of the endgames that it leads to"));
    }
    if slice.layout.slices().len() > 1 {
        *held = Some(reader);
    }
    Ok(())
}

fn verdicts_agree(reader: &Reader, slice: &Slice, turn: Color) -> Result<bool> {
    let layout = slice.layout;
    let all_exits = slice.exits.expect("a traced slice has its exits");
    let stored = StoredVerdicts::read(reader, layout, slice.number, turn, Scope::default());

    let strip_agrees = |at: StripAt| {
        for exits in all_exits {
            for stage in [Stage::Rule, Stage::Theory] {
                let traced = &exits.own[turn].slices[slice.number].at(stage)[layout.in_plane(at)];
                let mut strip = stored.strip(at, exits.winner, stage);
                if strip != *traced {
                    stored.allow_for_captures(&mut strip, exits, at, stage);
                    if strip != *traced {
                        return false;
                    }
                }
            }
        }
        true
    };
    let by_block = parallel::map(slice.blocks().len(), &|block| {
        let mut strips = set_bits(layout.strips_of(&slice.blocks()[block]));
        strips.all(|strip| {
            strip_agrees(StripAt {
                slice: slice.number,
                block,
                strip,
            })
        })
    });
    Ok(!by_block.contains(&false))
}

/// For each value, whether a file may store it for some layer.
type Allowed = [bool; 256];

fn allowed_values(part: &Subtable, label: Label) -> Allowed {
    let verdict = label.verdict();
    // The files count a mate as one ply.
    let plies = label.depth.shown(Limit::FIFTY).max(1);
    let rounding = u32::from(part.rounds(verdict));
    std::array::from_fn(|stored| {
        let least = part.plies(verdict, stored as u8);
        least.is_some_and(|least| (least..=least + rounding).contains(&plies))
    })
}

/// A block's layers, sorted by row.
struct ByRow<'a> {
    /// Where each row's entries begin, and where the last row's end.
    starts: Vec<u32>,
    /// For each entry, its lanes and the number of its layer.
    lanes: Vec<u64>,
    layers: Vec<u16>,
    /// By layer.
    allowed: Vec<&'a Allowed>,
}

impl<'a> ByRow<'a> {
    /// A counting sort. `starts[row + 1]` is first where the row begins, and moves on to where it ends as it is filled.
    fn new(seen: &Seen, allowed: &'a FxHashMap<Label, Allowed>) -> ByRow<'a> {
        // Where a zeroing move gives the win, the file may hold anything.
        let layers = || seen.layers.iter().filter(|(label, _)| !label.by_zeroing);
        let rows = seen.slice.layout.rows();
        let mut starts = vec![0; rows + 2];
        for (_, found) in layers() {
            for (row, _) in found.iter() {
                starts[row + 2] += 1;
            }
        }
        for row in 2..starts.len() {
            starts[row] += starts[row - 1];
        }

        let total = starts[rows + 1] as usize;
        let mut by_row = ByRow {
            starts,
            lanes: vec![0; total],
            layers: vec![0; total],
            allowed: Vec::new(),
        };
        for (number, (label, found)) in layers().enumerate() {
            by_row.allowed.push(&allowed[label]);
            for (row, lanes) in found.iter() {
                let next = &mut by_row.starts[row + 1];
                by_row.lanes[*next as usize] = lanes;
                by_row.layers[*next as usize] = number as u16;
                *next += 1;
            }
        }
        by_row
    }
}

fn distances_agree(reader: &Reader, slice: &Slice, turn: Color) -> Result<bool> {
    let mut allowed = FxHashMap::default();
    for archive in &slice.layers[turn] {
        for &label in archive.labels() {
            allowed.insert(label, allowed_values(reader.located.part, label));
        }
    }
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
            if entries.is_empty() {
                return true;
            }
            let value = stored.by_lane();
            let mut agree = true;
            for (&lanes, &layer) in block.lanes[entries.clone()].iter().zip(&block.layers[entries]) {
                let allowed = block.allowed[usize::from(layer)];
                for lane in set_bits(lanes) {
                    agree &= allowed[usize::from(value(lane))];
                }
            }
            agree
        },
    ))
}
