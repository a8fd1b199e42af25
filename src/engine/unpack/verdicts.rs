//! Charts from WDL files.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use rayon::prelude::*;
use shakmaty::Color;

use super::reader::{BY_RULE, LOST, Located, Reader, WON};
use crate::chess::material::Material;
use crate::chess::table_name::Metric;
use crate::engine::atlas::{
    Block, Chart, Exits, Known, Layout, Plane, Scope, SliceId, Squares, Stage, Staged, Strip, Wanted, Wide, Zeroing,
};
use crate::error::Result;
use crate::system::machine::vectorized;
use crate::syzygy::Tables;

/// What a WDL file stores for a slice: anything for illegal positions, and possibly too little where a capture is best.
pub(super) struct Claimed {
    turn: Color,
    won: Plane,
    lost: Plane,
    by_rule: Plane,
}

impl Claimed {
    /// Reads the rows that are `wanted`.
    pub fn read(
        reader: &Reader,
        layout: &Layout,
        slice: SliceId,
        turn: Color,
        wanted: impl Fn(&Squares) -> bool + Sync,
    ) -> Claimed {
        let mut planes = [(); 3].map(|()| layout.empty_plane(slice));
        let [won, lost, by_rule] = planes.each_mut().map(|plane| plane.chunks_mut(layout.strips));
        let blocks = won
            .zip(lost)
            .zip(by_rule)
            .map(|((won, lost), by_rule)| [won, lost, by_rule]);
        reader.walk(
            layout,
            slice,
            blocks,
            |block| block,
            #[inline(always)]
            |block, row, stored| {
                if wanted(&stored.squares) {
                    let value = stored.by_lane();
                    let mut words = [0u64; 8];
                    for lane in 0..64 {
                        words[lane / 8] |= u64::from(value(lane)) << (8 * (lane % 8));
                    }
                    vectorized!(|simd| {
                        let values = u8x64::load_array(simd, bytemuck::cast(words));
                        for (plane, bit) in block.iter_mut().zip([WON, LOST, BY_RULE]) {
                            plane[row / 64].0[row % 64] = (values & bit).simd_ne(0).to_bitmask();
                        }
                    });
                }
                true
            },
        );
        if layout.twins {
            planes
                .iter_mut()
                .for_each(|plane| plane.par_chunks_mut(64).for_each(|block| layout.add_unlisted(block)));
        }
        let [won, lost, by_rule] = planes;
        Claimed {
            turn,
            won,
            lost,
            by_rule,
        }
    }

    /// A strip of the chart for `winner`, but for the positions in which a good capture takes the mover out of it.
    pub fn strip(
        &self,
        layout: &Layout,
        (number, block, strip): (usize, &Block, usize),
        winner: Color,
        stage: Stage,
    ) -> Strip {
        let at = number * layout.strips + strip;
        let legal = layout.legal(block, strip, self.turn);
        vectorized!(|simd| {
            let mut decided = Wide::load(simd, &if winner == self.turn { &self.won } else { &self.lost }[at]);
            if stage == Stage::Rule {
                decided = decided & !Wide::load(simd, &self.by_rule[at]);
            }
            (Wide::load(simd, &legal) & if winner == self.turn { !decided } else { decided }).strip()
        })
    }

    /// Takes those positions out of such a strip.
    pub fn after_captures(&self, claimed: &Strip, exits: &Exits, block: &Block, strip: usize, stage: Stage) -> Strip {
        if *claimed == Strip::EMPTY {
            return Strip::EMPTY;
        }
        let good = exits.captures(block, strip, self.turn, stage).once;
        vectorized!(|simd| (Wide::load(simd, claimed) & !Wide::load(simd, &good)).strip())
    }

    fn has_curses(&self) -> bool {
        self.by_rule
            .par_chunks(256)
            .any(|strips| strips.iter().any(|strip| *strip != Strip::EMPTY))
    }
}

/// For White's winning and Black's.
type BothWinners = [Arc<Chart>; 2];

/// The charts of the endgames that an endgame leads to, from their WDL files.
pub(crate) struct Files<'a> {
    tables: &'a Tables,
    /// By endgame and whether White is to move. Several ways lead to each.
    small: Mutex<BTreeMap<(Material, bool), BothWinners>>,
}

impl Files<'_> {
    pub fn new(tables: &Tables) -> Files<'_> {
        Files {
            tables,
            small: Mutex::default(),
        }
    }

    fn read(&self, material: Material, turn: Color, scope: Scope) -> Result<BothWinners> {
        let layout = Arc::new(Layout::new(material));
        let winners = [Color::White, Color::Black];
        if material.men() == 2 {
            let chart = |winner| Chart::unwinnable(Arc::clone(&layout), turn, winner, scope).map(Arc::new);
            return Ok([chart(Color::White)?, chart(Color::Black)?]);
        }
        let zeroing = Zeroing::new(&layout);
        let all_exits = Exits::of_captures(&layout, &zeroing, &winners, &[turn], self)?;
        let wanted = |squares: &Squares| scope.admits(&layout, squares);
        let mut by_part: BTreeMap<usize, (Located, Vec<SliceId>)> = BTreeMap::new();
        for slice in layout.slices() {
            let located =
                Located::find(self.tables, &layout, slice, Metric::Wdl, turn)?.expect("a WDL file has both sides");
            by_part
                .entry(located.part.from_edge)
                .or_insert((located, Vec::new()))
                .1
                .push(slice);
        }
        let mut charts = winners.map(|_| Chart::empty(Arc::clone(&layout)));
        for (located, slices) in by_part.into_values() {
            let reader = located.inflate()?;
            let of_slice = |&slice: &SliceId| {
                let claimed = Claimed::read(&reader, &layout, slice, turn, wanted);
                let has_curses = claimed.has_curses();
                [0, 1].map(|side| {
                    let exits = &all_exits[side];
                    let plane = |stage| {
                        layout.plane(slice, |number, block, strip| {
                            let rough = claimed.strip(&layout, (number, block, strip), exits.winner, stage);
                            claimed.after_captures(&rough, exits, block, strip, stage)
                        })
                    };
                    match has_curses || exits.captures_have_curses {
                        true => Staged::new(plane(Stage::Rule), plane(Stage::Theory)),
                        false => Staged {
                            rule: plane(Stage::Rule),
                            theory: None,
                        },
                    }
                })
            };
            for (&slice, planes) in slices.iter().zip(slices.par_iter().map(of_slice).collect::<Vec<_>>()) {
                charts
                    .iter_mut()
                    .zip(planes)
                    .for_each(|(chart, planes)| chart.slices[slice] = planes);
            }
        }
        Ok(charts.map(Arc::new))
    }
}

impl Known for Files<'_> {
    fn charts(
        &self,
        Wanted {
            material,
            turn,
            winners,
            scope,
        }: Wanted,
    ) -> Result<Vec<Arc<Chart>>> {
        let key = (material, turn.is_white());
        let small = || self.small.lock().expect("no holder panics");
        let known = small().get(&key).cloned();
        let both = known.map_or_else(|| self.read(material, turn, scope), Ok)?;
        if scope.promoted.is_none() {
            small().insert(key, both.clone());
        }
        Ok(winners
            .iter()
            .map(|winner| Arc::clone(&both[usize::from(winner.is_black())]))
            .collect())
    }
}
