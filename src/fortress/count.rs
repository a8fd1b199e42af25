//! Groups an atlas by set-up.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shakmaty::{Color, Square, attacks};

use super::{
    SetUp, Strength,
    setup::{belongs, members},
};
use crate::{
    Filter, Material, Result, Source, Verdict,
    atlas::{LANE_SIDE, Layout, Slice, Squares, Verdicts, add_lanes},
    machine::vectorized,
    plan::View,
};

type Totals = FxHashMap<SetUp, Strength>;
type Counted = (Vec<(SetUp, Strength)>, Layout, Vec<Vec<Verdicts>>);

pub(super) fn count(source: &Source, material: Material, attacker: Color, filter: &Filter) -> Result<Counted> {
    let (mut totals, mut layout, mut kept) = (Totals::default(), None, Vec::new());
    source.view(material, View::Verdicts, &mut |slice| {
        layout.get_or_insert_with(|| slice.layout.clone());
        kept.resize_with(slice.layout.slices(), Vec::new);
        kept[slice.number] = vec![Verdicts::default(); slice.blocks().len() * slice.layout.rows()];
        let blocks = kept[slice.number].par_chunks_mut(slice.layout.rows()).enumerate();
        let parts: Vec<_> = blocks
            .fold(Totals::default, |mut totals, (block, verdicts)| {
                verdicts.copy_from_slice(&slice.see(block, attacker).unwrap().verdicts(0));
                vectorized!(|_| count_block(slice, block, verdicts, attacker, filter, &mut totals));
                totals
            })
            .collect();
        for (setup, strength) in parts.into_iter().flatten() {
            add(totals.entry(setup).or_default(), strength.counts);
        }
        Ok(())
    })?;
    Ok((totals.into_iter().collect(), layout.expect("an endgame has a slice"), kept))
}

fn add(strength: &mut Strength, counts: [u64; 6]) {
    strength.counts.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
}

/// Also clears from `verdicts` what the filter leaves out.
#[inline(always)]
fn count_block(
    slice: &Slice,
    number: usize,
    verdicts: &mut [Verdicts],
    attacker: Color,
    filter: &Filter,
    totals: &mut Totals,
) {
    let (layout, block) = (slice.layout, &slice.blocks()[number]);
    let (members, calm, kept) =
        (members(layout.material, attacker), slice.calm(attacker, block), filter.rows(slice, block, attacker));
    let mut sources: Vec<Option<usize>> = Vec::new();
    for member in &members {
        sources.push((0..layout.men.len()).find(|&man| layout.men[man] == *member && !sources.contains(&Some(man))));
    }
    let mut record = |squares: &Squares, lane: Square, counts: [u64; 6]| {
        if counts[0] > 0 {
            let placed = std::array::from_fn(|at| sources.get(at).copied().flatten().map_or(lane, |man| squares[man]));
            add(
                totals.entry(SetUp::new(&members, placed)).or_default(),
                counts.map(|count| count * layout.placements(block)),
            );
        }
    };
    // Rows that differ only in the attacker's men are summed first, and by lane if the lanes are the defender's.
    let inside = (layout.anchors..layout.men.len())
        .fold(0, |mask, man| mask << 6 | if belongs(layout.men[man], attacker) { 63 } else { 0 });
    let mut sums: FxHashMap<usize, [u64; 6]> = FxHashMap::default();
    let mut by_lane: FxHashMap<usize, [[u32; 64]; 6]> = FxHashMap::default();
    for (row, verdicts) in verdicts.iter_mut().enumerate().filter(|(_, verdicts)| verdicts.legal() != 0) {
        *verdicts = verdicts.only(kept[row]);
        let king = layout.squares(block, row)[layout.row_king()];
        let near =
            attacks::king_attacks(king).into_iter().fold(0, |near, square| near | attacks::king_attacks(square).0);
        let sieged = verdicts.only(near & calm[row]);
        let planes = [
            verdicts.legal(),
            verdicts.wins,
            verdicts.of(Verdict::Win),
            sieged.legal(),
            sieged.wins,
            sieged.of(Verdict::Win),
        ];
        if attacker == LANE_SIDE {
            sums.entry(row & inside)
                .or_default()
                .iter_mut()
                .zip(planes)
                .for_each(|(sum, lanes)| *sum += u64::from(lanes.count_ones()));
        } else {
            for (counters, lanes) in by_lane.entry(row & inside).or_insert_with(|| [[0; 64]; 6]).iter_mut().zip(planes)
            {
                add_lanes(counters, lanes, 1);
            }
        }
    }
    for (row, counts) in sums {
        record(&layout.squares(block, row), Square::A1, counts);
    }
    for (row, counters) in &by_lane {
        for lane in Square::ALL {
            record(
                &layout.squares(block, *row),
                lane,
                std::array::from_fn(|plane| counters[plane][lane as usize].into()),
            );
        }
    }
}
