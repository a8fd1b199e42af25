//! Tallies every position of an endgame.

use rayon::prelude::*;
use shakmaty::{ByColor, Color, Piece, Square};

use super::{Counts, SurveyOptions, Tally};
use crate::{
    Filter, Material, Result, Source, Verdict,
    atlas::{Entries, LANE_SIDE, Layer, Slice, Verdicts, add_lanes},
    machine::vectorized,
    plan::View,
    solve::Census,
    symmetry::Symmetry,
};

/// For each kind of man, the weights of the stored positions by its square.
type BySquare = Vec<(Piece, [Counts; 64])>;

pub(super) fn count(source: &Source, material: Material, options: &SurveyOptions) -> Result<Vec<Tally>> {
    let (filter, is_whole) = (&options.filter, options.filter.keeps_every_placement());
    // Under its Syzygy name an endgame is quickest to go through, and without a filter the colours can be put back.
    let swapped = is_whole && material != material.normalized();
    let seen = if swapped { material.swapped() } else { material };
    let kinds = || material.kinds().filter(|_| options.squares).map(|kind| kind.role.of(kind.color ^ swapped));
    let mut squares = ByColor::new_with(|_| kinds().map(|kind| (kind, [Counts::default(); 64])).collect::<BySquare>());
    let mut filtered = Census::default();
    let mut visit = |slice: &Slice| {
        for turn in filter.turns().map(|turn| turn ^ swapped) {
            add_slice(slice, turn, filter, (!is_whole).then_some(&mut filtered), &mut squares[turn]);
        }
        Ok(())
    };
    let census = match (is_whole, options.squares) {
        (true, false) => source.census(seen)?,
        (true, true) => source.view(seen, View::Verdicts, &mut visit)?,
        (false, _) => source.view(seen, View::Layers, &mut visit).map(|_| filtered)?,
    };
    let (census, symmetries) = (if swapped { census.swapped() } else { census }, Symmetry::all(material.pawns() > 0));
    let on_the_whole_board = |(kind, stored): &(Piece, [Counts; 64])| {
        let images = |square: Square, verdict| {
            let square = if swapped { square.flip_vertical() } else { square };
            symmetries.clone().map(|symmetry| stored[symmetry.square(square) as usize][verdict]).sum::<u64>()
        };
        let counts = |square| Counts::from_fn(|verdict| images(square, verdict) / symmetries.len() as u64);
        (kind.role.of(kind.color ^ swapped), Square::ALL.map(counts))
    };
    let tally = |turn: Color| {
        let squares = squares[turn ^ swapped].iter().map(on_the_whole_board).collect();
        Tally::of_census(turn, source.limits().of(material), &census.0[turn], symmetries.len() as u64, squares)
    };
    Ok(filter.turns().map(tally).collect())
}

/// Adds what `filter` keeps of a slice to `census` and to `squares`, where those are wanted.
fn add_slice(slice: &Slice, turn: Color, filter: &Filter, census: Option<&mut Census>, squares: &mut BySquare) {
    let (layout, layers) = (slice.layout, slice.layers(turn).filter(|_| census.is_some()).collect::<Vec<_>>());
    let of_block = |(number, block)| {
        let mut kept = filter.rows(slice, block, turn);
        kept.iter_mut().zip(layout.legal_rows(block, turn)).for_each(|(kept, legal)| *kept &= legal);
        let by_square =
            (!squares.is_empty()).then(|| count_squares(slice, number, &slice.verdicts(turn, number, 0), &kept));
        let narrowed = |layer: &&Layer| {
            let mut lanes = layer.blocks[number].lanes().to_vec();
            lanes.iter_mut().zip(layer.blocks[number].rows()).for_each(|(lanes, row)| *lanes &= kept[row]);
            let first = layer.blocks[number].rows().zip(lanes.iter().copied()).filter(|&(_, lanes)| lanes != 0).take(1);
            (vectorized!(|_| layout.weigh(block, layer.blocks[number].rows(), &lanes)), first.collect::<Entries>())
        };
        (vectorized!(|_| layout.weigh(block, 0.., &kept)), layers.iter().map(narrowed).collect::<Vec<_>>(), by_square)
    };
    let parts: Vec<_> = slice.blocks().par_iter().enumerate().map(of_block).collect();
    if let Some(census) = census {
        census.0[turn].legal += parts.iter().map(|(legal, ..)| legal).sum::<u64>();
        for (at, &layer) in layers.iter().enumerate().rev() {
            // The weight is of all that is kept; the entries, a block's first, are enough to find a record in.
            let (weight, blocks) =
                (parts.iter().map(|part| part.1[at].0).sum(), parts.iter().map(|part| part.1[at].1.clone()));
            if weight > 0 {
                let kept = Layer { blocks: blocks.collect(), weight, ..*layer };
                census.add_layer(&kept);
                census.add_records(layout, slice.number, &kept);
            }
        }
    }
    let men = || layout.men.iter().copied().chain([LANE_SIDE.king()]);
    for (kind, sums) in squares {
        for (_, squares) in
            parts.iter().flat_map(|part| men().zip(part.2.iter().flatten())).filter(|(man, _)| man == kind)
        {
            sums.iter_mut().zip(squares).for_each(|(sum, &counts)| *sum += counts);
        }
    }
}

/// By man, the black king last.
fn count_squares(slice: &Slice, number: usize, verdicts: &[Verdicts], kept: &[u64]) -> Vec<[Counts; 64]> {
    let (layout, block) = (slice.layout, &slice.blocks()[number]);
    let weight = layout.placements(block);
    let (mut squares, mut lanes) = (vec![[Counts::default(); 64]; layout.men.len()], [[0; 64]; 5]);
    vectorized!(|_| for (strip, (verdicts, kept)) in verdicts.chunks(64).zip(kept.chunks(64)).enumerate() {
        let (by_row, fixed) = squares.split_last_mut().expect("there is a man");
        let mut of_strip = Counts::default();
        for ((verdicts, &kept), by_row) in verdicts.iter().zip(kept).zip(by_row).filter(|((_, kept), _)| **kept != 0) {
            for verdict in Verdict::ALL {
                let count = weight * u64::from((verdicts.of(verdict) & kept).count_ones());
                (by_row[verdict], of_strip[verdict]) = (by_row[verdict] + count, of_strip[verdict] + count);
                add_lanes(&mut lanes[verdict as usize], verdicts.of(verdict) & kept, weight as u32);
            }
        }
        fixed.iter_mut().zip(layout.fixed(block, strip)).for_each(|(sums, square)| sums[square as usize] += of_strip);
    });
    squares.push(std::array::from_fn(|lane| Counts::from_fn(|verdict| lanes[verdict as usize][lane].into())));
    squares
}
