//! Tallies every position of an endgame.

use std::borrow::Cow;
use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use shakmaty::{ByColor, Color, Piece, Square};

use super::{Counts, SurveyOptions, Tally};
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::Verdict;
use crate::chess::symmetry::Symmetry;
use crate::engine::atlas::{Entries, LANE_SIDE, Label, Seen, Slice, add_lanes};
use crate::engine::plan::{Source, View};
use crate::engine::solve::{Census, RECORD_ROWS};
use crate::error::Result;
use crate::system::machine::vectorized;

/// For each kind of man, the weights of the stored positions by its square.
type BySquare = Vec<(Piece, [Counts; 64])>;

pub(super) fn count(source: &Source, material: Material, options: &SurveyOptions) -> Result<Vec<Tally>> {
    let filter = &options.filter;
    let is_whole = options.filter.keeps_every_placement();
    // Under its Syzygy name an endgame is quickest to go through, and without a filter the colours can be put back.
    let swapped = is_whole && material != material.normalized();
    let seen = if swapped { material.swapped() } else { material };
    let kinds = || {
        material
            .kinds()
            .filter(|_| options.squares)
            .map(|kind| kind.role.of(kind.color ^ swapped))
    };
    let mut squares = ByColor::new_with(|_| {
        kinds()
            .map(|kind| (kind, [Counts::default(); 64]))
            .collect::<BySquare>()
    });
    let mut filtered = Census::default();
    let mut visit = |slice: &Slice| {
        for turn in filter.turns().map(|turn| turn ^ swapped) {
            add_slice(
                slice,
                turn,
                filter,
                (!is_whole).then_some(&mut filtered),
                &mut squares[turn],
            )?;
        }
        Ok(())
    };
    let census = match (is_whole, options.squares) {
        (true, false) => source.census(seen)?,
        (true, true) => source.view(seen, View::Verdicts, &mut visit)?,
        (false, _) => source.view(seen, View::Layers, &mut visit).map(|_| filtered)?,
    };
    let census = if swapped { census.swapped() } else { census };
    let symmetries = Symmetry::all(material.pawns() > 0);
    let on_the_whole_board = |(kind, stored): &(Piece, [Counts; 64])| {
        let images = |square: Square, verdict| {
            let square = if swapped { square.flip_vertical() } else { square };
            symmetries
                .clone()
                .map(|symmetry| stored[symmetry.square(square) as usize][verdict])
                .sum::<u64>()
        };
        let counts = |square| Counts::from_fn(|verdict| images(square, verdict) / symmetries.len() as u64);
        (kind.role.of(kind.color ^ swapped), Square::ALL.map(counts))
    };
    let tally = |turn: Color| {
        let squares = squares[turn ^ swapped].iter().map(on_the_whole_board).collect();
        Tally::of_census(
            turn,
            source.limits().of(material),
            &census.0[turn],
            symmetries.len() as u64,
            squares,
        )
    };
    Ok(filter.turns().map(tally).collect())
}

/// Adds what `filter` keeps of a slice to `census` and to `squares`, where those are wanted.
fn add_slice(
    slice: &Slice,
    turn: Color,
    filter: &Filter,
    census: Option<&mut Census>,
    squares: &mut BySquare,
) -> Result<()> {
    let layout = slice.layout;
    let wants_layers = census.is_some();
    let wants_squares = !squares.is_empty();
    let look = |seen: Seen| {
        let block = seen.block;
        let mut kept = filter.rows(slice.zeroing, seen.block, turn);
        kept.iter_mut()
            .zip(layout.legal_rows(block, turn))
            .for_each(|(kept, legal)| *kept &= legal);
        // A layer's weight in what is kept, and its first row there.
        let narrowed = |(label, found): &(Label, Cow<Entries>)| {
            let mut lanes = found.lanes().to_vec();
            lanes
                .iter_mut()
                .zip(found.rows())
                .for_each(|(lanes, row)| *lanes &= kept[row]);
            let (row, first) = found.rows().zip(lanes.iter().copied()).find(|&(_, lanes)| lanes != 0)?;
            Some((
                *label,
                vectorized!(|_| layout.weigh(block, found.rows(), &lanes)),
                (seen.number, row, first),
            ))
        };
        let layers: Vec<_> = seen
            .layers
            .iter()
            .filter(|_| wants_layers)
            .filter_map(narrowed)
            .collect();
        let by_square = if wants_squares {
            count_squares(&seen, &kept)
        } else {
            Vec::new()
        };
        Ok((vectorized!(|_| layout.weigh(block, 0.., &kept)), layers, by_square))
    };
    let mut legal = 0;
    let mut layers = FxHashMap::<Label, (u64, Vec<_>)>::default();
    slice.each_block(turn, look, |(weight, of_layers, by_square)| {
        legal += weight;
        for (label, weight, first) in of_layers {
            let (sum, rows) = layers.entry(label).or_default();
            *sum += weight;
            rows.extend((rows.len() < RECORD_ROWS).then_some(first));
        }
        for (man, of_man) in layout.men.iter().copied().chain([LANE_SIDE.king()]).zip(by_square) {
            let (_, sums) = squares
                .iter_mut()
                .find(|(kind, _)| *kind == man)
                .expect("every kind is counted");
            sums.iter_mut().zip(of_man).for_each(|(sum, counts)| *sum += counts);
        }
        Ok(())
    })?;
    if let Some(census) = census {
        census.0[turn].legal += legal;
        let mut layers = Vec::from_iter(layers);
        layers.sort_by_key(|(label, _)| Reverse(label.depth));
        for (label, (weight, rows)) in layers {
            census.add(label, weight);
            census.add_records((layout, slice.number), label, rows);
        }
    }
    Ok(())
}

/// By man, the black king last.
fn count_squares(seen: &Seen, kept: &[u64]) -> Vec<[Counts; 64]> {
    let layout = seen.slice.layout;
    let block = seen.block;
    let verdicts = seen.verdicts(0);
    let weight = layout.placements(block);
    let mut squares = vec![[Counts::default(); 64]; layout.men.len()];
    let mut lanes = [[0; 64]; 5];
    vectorized!(
        |_| for (strip, (verdicts, kept)) in verdicts.chunks(64).zip(kept.chunks(64)).enumerate() {
            let (by_row, fixed) = squares.split_last_mut().expect("there is a man");
            let mut of_strip = Counts::default();
            for ((verdicts, &kept), by_row) in verdicts
                .iter()
                .zip(kept)
                .zip(by_row)
                .filter(|((_, kept), _)| **kept != 0)
            {
                for verdict in Verdict::ALL {
                    let count = weight * u64::from((verdicts.of(verdict) & kept).count_ones());
                    (by_row[verdict], of_strip[verdict]) = (by_row[verdict] + count, of_strip[verdict] + count);
                    add_lanes(&mut lanes[verdict as usize], verdicts.of(verdict) & kept, weight as u32);
                }
            }
            fixed
                .iter_mut()
                .zip(layout.fixed(block, strip))
                .for_each(|(sums, square)| sums[square as usize] += of_strip);
        }
    );
    squares.push(std::array::from_fn(|lane| {
        Counts::from_fn(|verdict| lanes[verdict as usize][lane].into())
    }));
    squares
}
