//! Walks an inflated part of a Syzygy file along the rows of a slice.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use shakmaty::{Board, Color};

use crate::chess::symmetry::Symmetry;
use crate::chess::table_name::{Metric, TableName};
use crate::engine::atlas::{Block, Layout, SliceId, Squares, has_bit};
use crate::engine::parallel;
use crate::error::Result;
use crate::system::machine::{Pages, vectorized};
use crate::syzygy::format::{Indexer, Subtable};
use crate::syzygy::{TableFile, Tables};

/// WDL values, loss first, as three bits: won in theory, lost in theory, and drawn by rule.
const WDL_BITS: [u8; 5] = [LOST, LOST | BY_RULE, 0, WON | BY_RULE, WON];
pub(super) const WON: u8 = 1;
pub(super) const LOST: u8 = 2;
pub(super) const BY_RULE: u8 = 4;
/// How many of a pawn slice's 63 blocks are read in step.
const PAWN_TILE: usize = 16;

/// The part of one file that serves one side to move in some slices.
#[derive(Clone, Copy)]
pub(super) struct Located<'a> {
    pub file: &'a TableFile,
    pub part: &'a Subtable,
    pub turn: Color,
    swap_colors: bool,
}

impl<'a> Located<'a> {
    /// `None` if the file leaves out this side to move.
    pub fn find(
        tables: &'a Tables,
        layout: &Layout,
        slice: SliceId,
        metric: Metric,
        turn: Color,
    ) -> Result<Option<Located<'a>>> {
        let file = tables.file(TableName::new(layout.material, metric))?;
        let (_, header) = file.open()?;
        let pawns: Board = layout.pawns_of(slice).map(|(pawn, square)| (square, pawn)).collect();
        let swap_colors = header.swaps_colors(layout.material, turn);
        Ok(header.part(layout.material, turn, &pawns).map(|part| Located {
            file,
            part,
            turn,
            swap_colors,
        }))
    }

    pub fn inflate(self) -> Result<Reader<'a>> {
        let unchanged: [u8; 256] = std::array::from_fn(|value| value as u8);
        let translation = if self.file.name.metric == Metric::Wdl {
            &WDL_BITS[..]
        } else {
            &unchanged
        };
        let (bytes, _) = self.file.open()?;
        let values = self
            .part
            .inflate(bytes, translation)
            .map_err(|fault| self.file.fault(fault))?;
        Ok(Reader { located: self, values })
    }
}

pub(super) struct Reader<'a> {
    pub located: Located<'a>,
    values: Pages<u8>,
}

/// The stored values of one row, not yet fetched.
pub(super) struct StoredRow<'a> {
    values: &'a [u8],
    indexer: &'a Indexer<'a>,
    pub squares: Squares,
}

impl StoredRow<'_> {
    /// A function from a lane to its value, which means nothing if the lane is illegal.
    #[inline(always)]
    pub fn by_lane(&self) -> impl Fn(usize) -> u8 {
        let indices = self.indexer.indices(&self.squares);
        // The values are padded to a power of two, so a mask keeps every index in range without a check.
        let mask = self.values.len() as u32 - 1;
        let values = &self.values[..mask as usize + 1];
        #[inline(always)]
        move |lane| values[(indices[lane % 64] & mask) as usize]
    }
}

/// A block that is read in step with others.
struct TileBlock<'a, T> {
    block: &'a Block,
    /// Takes the row that the tile is at to this block's own.
    symmetry: Symmetry,
    output: T,
}

/// Sorts a slice's blocks into tiles, whose rows lie close together in the file.
///
/// The man whose squares lie side by side in the file decides which rows share cache lines. If he is an anchor, those
/// rows are spread over several blocks, each holding its own mirror image of the other men.
fn tiles<'a, T>(
    layout: &'a Layout,
    slice: SliceId,
    indexer: &Indexer,
    outputs: impl Iterator<Item = T>,
) -> Vec<Vec<TileBlock<'a, T>>> {
    let nearest_anchor = indexer
        .nearest_man()
        .filter(|&man| man < layout.anchors && layout.anchors == 2);
    let mut tiles = BTreeMap::<usize, Vec<_>>::new();
    for (number, (block, output)) in layout.blocks(slice).iter().zip(outputs).enumerate() {
        let mut symmetry = Symmetry::IDENTITY;
        let tile = match nearest_anchor {
            None => number,
            Some(_) if layout.pawns > 0 => number / PAWN_TILE,
            Some(nearest) => {
                // The least image of the other anchor's square.
                let square = block.squares[1 - nearest];
                let to_least = layout.symmetries().min_by_key(|symmetry| symmetry.square(square));
                let to_least = to_least.expect("the identity is a symmetry");
                symmetry = to_least.inverse();
                to_least.square(square) as usize
            }
        };
        tiles.entry(tile).or_default().push(TileBlock {
            block,
            symmetry,
            output,
        });
    }
    tiles.into_values().collect()
}

impl Reader<'_> {
    /// Calls `read` for each listed row that has a legal lane, with what `begin` has made of its block's entry in
    /// `outputs`. Returns whether it always said yes.
    pub fn walk<T: Send, U>(
        &self,
        layout: &Layout,
        slice: SliceId,
        outputs: impl Iterator<Item = T>,
        begin: impl Fn(T) -> U + Sync,
        read: impl Fn(&mut U, usize, StoredRow) -> bool + Sync,
    ) -> bool {
        let Located {
            part,
            turn,
            swap_colors,
            ..
        } = self.located;
        let values = &*self.values;
        let indexer = &part.indexer(&layout.men, &layout.blocks(slice)[0].squares, swap_colors);

        let always_yes = AtomicBool::new(true);
        parallel::for_each(tiles(layout, slice, indexer, outputs), |tile| {
            let mut blocks = Vec::new();
            for TileBlock {
                block,
                symmetry,
                output,
            } in tile
            {
                blocks.push((
                    TileBlock {
                        block,
                        symmetry,
                        output: begin(output),
                    },
                    layout.legal_rows(block, turn),
                ));
            }
            vectorized!(|_| {
                let mut yes = true;
                for row in (0..layout.rows()).filter(|row| has_bit(layout.listed_rows(row / 64), row % 64)) {
                    for (
                        TileBlock {
                            block,
                            symmetry,
                            output,
                        },
                        legal,
                    ) in &mut blocks
                    {
                        let row = layout.row_image(row, *symmetry);
                        if legal[row] != 0 {
                            let squares = layout.squares(block, row);
                            yes &= read(
                                output,
                                row,
                                StoredRow {
                                    values,
                                    indexer,
                                    squares,
                                },
                            );
                        }
                    }
                }
                always_yes.fetch_and(yes, Relaxed);
            });
        });
        always_yes.into_inner()
    }
}
