//! Charts from WDL files.

use std::sync::{Arc, Mutex};

use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shakmaty::{ByColor, Color};

use super::reader::{BY_RULE, LOST, Located, Reader, StoredRow, WON};
use crate::chess::material::Material;
use crate::chess::table_name::Metric;
use crate::engine::atlas::{
    Chart, Exits, Known, Layout, Plane, Scope, SliceId, Stage, Staged, Strip, StripAt, Wanted, Wide, Zeroing,
};
use crate::engine::parallel;
use crate::error::Result;
use crate::system::machine::vectorized;
use crate::syzygy::Tables;

/// What a WDL file stores for a slice: anything for illegal positions, and possibly too little where a capture is best.
pub(super) struct StoredVerdicts<'a> {
    layout: &'a Layout,
    turn: Color,
    won: Plane,
    lost: Plane,
    by_rule: Plane,
}

/// One block of those planes.
struct BlockPlanes<'a> {
    won: &'a mut [Strip],
    lost: &'a mut [Strip],
    by_rule: &'a mut [Strip],
}

impl BlockPlanes<'_> {
    #[inline(always)]
    fn set_row(&mut self, row: usize, stored: &StoredRow) {
        let value = stored.by_lane();
        // Eight values are put together in a register before they are stored.
        let mut words = [0u64; 8];
        for (number, word) in words.iter_mut().enumerate() {
            for byte in 0..8 {
                *word |= u64::from(value(8 * number + byte)) << (8 * byte);
            }
        }
        self.set_values(row, &words);
    }

    fn set_values(&mut self, row: usize, values: &[u64; 8]) {
        vectorized!(|simd| {
            let values = u8x64::load_array_ref(simd, bytemuck::cast_ref(values));
            self.won[row / 64].rows[row % 64] = (values & WON).simd_ne(0).to_bitmask();
            self.lost[row / 64].rows[row % 64] = (values & LOST).simd_ne(0).to_bitmask();
            self.by_rule[row / 64].rows[row % 64] = (values & BY_RULE).simd_ne(0).to_bitmask();
        });
    }
}

impl<'a> StoredVerdicts<'a> {
    /// Reads the rows that `scope` admits.
    pub fn read(reader: &Reader, layout: &'a Layout, slice: SliceId, turn: Color, scope: Scope) -> StoredVerdicts<'a> {
        let mut won = layout.empty_plane(slice);
        let mut lost = layout.empty_plane(slice);
        let mut by_rule = layout.empty_plane(slice);
        let strips = layout.strips;
        let blocks = won
            .chunks_mut(strips)
            .zip(lost.chunks_mut(strips))
            .zip(by_rule.chunks_mut(strips));
        reader.walk(
            layout,
            slice,
            blocks,
            |((won, lost), by_rule)| BlockPlanes { won, lost, by_rule },
            #[inline(always)]
            |block, row, stored| {
                if scope.admits(layout, &stored.squares) {
                    block.set_row(row, &stored);
                }
                true
            },
        );
        if layout.twins {
            for plane in [&mut won, &mut lost, &mut by_rule] {
                parallel::for_each(plane.chunks_mut(strips), |block| layout.add_unlisted(block));
            }
        }
        StoredVerdicts {
            layout,
            turn,
            won,
            lost,
            by_rule,
        }
    }

    /// A strip of the chart for `winner`, but for the positions in which a good capture takes the mover out of it.
    pub fn strip(&self, at: StripAt, winner: Color, stage: Stage) -> Strip {
        let number = self.layout.in_plane(at);
        let legal = self.layout.legal(self.layout.block_at(at), at.strip, self.turn);
        let in_theory = if winner == self.turn { &self.won } else { &self.lost };
        vectorized!(|simd| {
            let mut decided = Wide::load(simd, &in_theory[number]);
            if stage == Stage::Rule {
                decided = decided & !Wide::load(simd, &self.by_rule[number]);
            }
            let charted = if winner == self.turn { !decided } else { decided };
            (charted & Wide::load(simd, &legal)).strip()
        })
    }

    /// Takes those positions out of such a strip.
    pub fn allow_for_captures(&self, strip: &mut Strip, exits: &Exits, at: StripAt, stage: Stage) {
        if *strip != Strip::EMPTY {
            strip.remove(&exits.captures(at, self.turn, stage).once);
        }
    }

    fn has_curses(&self) -> bool {
        let pieces = self.by_rule.par_chunks(256);
        pieces.any(|strips| strips.iter().any(|strip| *strip != Strip::EMPTY))
    }

    /// The slice of the chart for each winner.
    fn planes(&self, slice: SliceId, all_exits: ByColor<&Exits>) -> ByColor<Staged> {
        let has_curses = self.has_curses();
        all_exits.map(|exits| {
            let plane = |stage| {
                self.layout.plane(slice, &|at, _| {
                    let mut strip = self.strip(at, exits.winner, stage);
                    self.allow_for_captures(&mut strip, exits, at, stage);
                    strip
                })
            };
            if has_curses || exits.captures_have_curses {
                Staged::new(plane(Stage::Rule), plane(Stage::Theory))
            } else {
                Staged::alike(plane(Stage::Rule))
            }
        })
    }
}

/// By winner.
type Charts = ByColor<Arc<Chart>>;

/// A part of a file, and the slices that it serves.
struct PartWithSlices<'a> {
    located: Located<'a>,
    slices: Vec<SliceId>,
}

/// The charts of the endgames that an endgame leads to, from their WDL files.
pub(crate) struct Files<'a> {
    tables: &'a Tables,
    /// By endgame and side to move: those that captures lead to. They are small, and several ways lead to each.
    remembered: Mutex<FxHashMap<(Material, Color), Charts>>,
}

impl Files<'_> {
    pub fn new(tables: &Tables) -> Files<'_> {
        Files {
            tables,
            remembered: Mutex::default(),
        }
    }

    fn parts(&self, layout: &Layout, turn: Color) -> Result<Vec<PartWithSlices<'_>>> {
        let mut parts = Vec::<PartWithSlices>::new();
        for slice in layout.slices() {
            let located = Located::find(self.tables, layout, slice, Metric::Wdl, turn)?;
            let located = located.expect("a WDL file has both sides");
            match parts
                .iter_mut()
                .find(|part| part.located.part.from_edge == located.part.from_edge)
            {
                Some(part) => part.slices.push(slice),
                None => parts.push(PartWithSlices {
                    located,
                    slices: vec![slice],
                }),
            }
        }
        Ok(parts)
    }

    fn read(&self, material: Material, turn: Color, scope: Scope) -> Result<Charts> {
        let layout = Arc::new(Layout::new(material));
        if material.men() == 2 {
            let chart = |winner| Chart::unwinnable(Arc::clone(&layout), turn, winner, scope).map(Arc::new);
            return Ok(ByColor {
                white: chart(Color::White)?,
                black: chart(Color::Black)?,
            });
        }
        let zeroing = Zeroing::new(&layout);
        let exits = Exits::of_captures(&layout, &zeroing, &[Color::White, Color::Black], &[turn], self)?;
        let exits = ByColor {
            white: &exits[0],
            black: &exits[1],
        };

        let mut charts = ByColor::new_with(|_| Chart::empty(Arc::clone(&layout)));
        for PartWithSlices { located, slices } in self.parts(&layout, turn)? {
            let reader = located.inflate()?;
            let planes = parallel::map(slices.len(), &|at| {
                StoredVerdicts::read(&reader, &layout, slices[at], turn, scope).planes(slices[at], exits)
            });
            for (slice, planes) in slices.into_iter().zip(planes) {
                charts.white.slices[slice] = planes.white;
                charts.black.slices[slice] = planes.black;
            }
        }
        Ok(charts.map(Arc::new))
    }
}

impl Known for Files<'_> {
    fn charts(&self, wanted: Wanted) -> Result<Vec<Arc<Chart>>> {
        let key = (wanted.material, wanted.turn);
        let remembered = || self.remembered.lock().expect("no holder panics");
        let known = remembered().get(&key).cloned();
        let charts = match known {
            Some(charts) => charts,
            None => self.read(wanted.material, wanted.turn, wanted.scope)?,
        };
        if wanted.scope.promoted.is_none() {
            remembered().insert(key, charts.clone());
        }
        Ok(wanted
            .winners
            .iter()
            .map(|&winner| Arc::clone(&charts[winner]))
            .collect())
    }
}
