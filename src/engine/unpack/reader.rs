//! Walks an inflated part of a Syzygy file along the rows of a slice.

use rayon::prelude::*;
use shakmaty::{Board, Color};

use crate::chess::symmetry::Symmetry;
use crate::chess::table_name::{Metric, TableName};
use crate::engine::atlas::{Layout, SliceId, Squares};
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
    turn: Color,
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
        let header = file.open()?.1;
        let pawns: Board = layout.blocks(slice)[0]
            .squares
            .into_iter()
            .zip(layout.men.iter().copied())
            .take(layout.pawns)
            .collect();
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
        let values = self
            .part
            .inflate(self.file.open()?.0, translation)
            .map_err(|fault| self.file.fault(fault))?;
        Ok(Reader { located: self, values })
    }
}

pub(super) struct Reader<'a> {
    pub located: Located<'a>,
    values: Pages<u8>,
}

/// The stored values of one row, not yet fetched.
pub(super) struct Stored<'a> {
    values: &'a [u8],
    indexer: &'a Indexer<'a>,
    pub squares: Squares,
}

impl Stored<'_> {
    /// A function from a lane to its value, which means nothing if the lane is illegal.
    #[inline(always)]
    pub fn by_lane(&self) -> impl Fn(usize) -> u8 {
        let indices = self.indexer.indices(&self.squares);
        let mask = self.values.len() as u32 - 1;
        let values = &self.values[..mask as usize + 1];
        #[inline(always)]
        move |lane| values[(indices[lane % 64] & mask) as usize]
    }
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
        read: impl Fn(&mut U, usize, Stored) -> bool + Sync,
    ) -> bool {
        let blocks = layout.blocks(slice);
        let values = &*self.values;
        let indexer = self
            .located
            .part
            .indexer(&layout.men, &blocks[0].squares, self.located.swap_colors);
        // The man whose squares lie side by side in the file decides which rows share cache lines. If he is an
        // anchor, those rows are spread over a tile of blocks, each holding its own mirror image of the other men.
        let nearest = indexer
            .men_by_stride()
            .into_iter()
            .next()
            .filter(|&man| man < layout.anchors && layout.anchors == 2);
        let mut tiles = std::collections::BTreeMap::<usize, Vec<_>>::new();
        for (number, (block, output)) in blocks.iter().zip(outputs).enumerate() {
            let (tile, symmetry) = match nearest {
                None => (number, Symmetry::IDENTITY),
                Some(_) if layout.pawns > 0 => (number / PAWN_TILE, Symmetry::IDENTITY),
                Some(nearest) => {
                    let images = layout
                        .symmetries()
                        .map(|symmetry| (symmetry.square(block.squares[1 - nearest]) as usize, symmetry.inverse()));
                    images
                        .min_by_key(|&(square, _)| square)
                        .expect("the identity is a symmetry")
                }
            };
            tiles.entry(tile).or_default().push((symmetry, block, output));
        }
        tiles.into_values().par_bridge().all(|tile| {
            let open = |(symmetry, block, output)| {
                (
                    symmetry,
                    block,
                    layout.legal_rows(block, self.located.turn),
                    begin(output),
                )
            };
            let mut tile: Vec<_> = tile.into_iter().map(open).collect();
            vectorized!(|_| {
                let mut all = true;
                for row in (0..layout.rows()).filter(|row| layout.listed_rows(row / 64) >> (row % 64) & 1 != 0) {
                    for (symmetry, block, legal, output) in &mut tile {
                        let row = layout.row_image(row, *symmetry);
                        if legal[row] != 0 {
                            all &= read(
                                output,
                                row,
                                Stored {
                                    values,
                                    indexer: &indexer,
                                    squares: layout.squares(block, row),
                                },
                            );
                        }
                    }
                }
                all
            })
        })
    }
}
