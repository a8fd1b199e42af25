//! Tallies every position of an endgame.

use std::borrow::Cow;
use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use shakmaty::{Color, Piece, Square};

use super::{Counts, SurveyOptions, Tally};
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::Verdict;
use crate::chess::symmetry::Symmetry;
use crate::engine::atlas::{Entries, LANE_SIDE, Label, add_lanes};
use crate::engine::plan::{Source, View};
use crate::engine::solve::{Census, RECORD_ROWS, Seen, Slice};
use crate::error::Result;
use crate::system::machine::vectorized;

/// For each kind of man, the weights of the stored positions by its square.
type BySquare = Vec<(Piece, [Counts; 64])>;

/// The positions with one side to move, as they add up slice by slice.
struct Counter<'a> {
    turn: Color,
    filter: &'a Filter,
    /// Of what the filter keeps. Without a filter the source has it.
    census: Option<Census>,
    /// Empty unless they are asked for.
    squares: BySquare,
}

/// What the filter keeps of one block.
struct KeptOfBlock {
    legal: u64,
    layers: Vec<KeptOfLayer>,
    /// By man, the black king last.
    squares: Vec<[Counts; 64]>,
}

struct KeptOfLayer {
    label: Label,
    weight: u64,
    first_row: (usize, usize, u64),
}

pub(super) fn count(source: &Source, material: Material, options: &SurveyOptions) -> Result<Vec<Tally>> {
    let filter = &options.filter;
    let is_whole = filter.keeps_every_placement();
    // Under its Syzygy name an endgame is quickest to go through, and without a filter the colours can be put back.
    let is_swapped = is_whole && material != material.normalized();
    let viewed = if is_swapped { material.swapped() } else { material };

    let kinds = material.kinds().filter(|_| options.squares);
    let no_squares: BySquare = kinds
        .map(|kind| (kind.role.of(kind.color ^ is_swapped), [Counts::default(); 64]))
        .collect();
    let counter = |turn: Color| Counter {
        turn: turn ^ is_swapped,
        filter,
        census: (!is_whole).then(Census::default),
        squares: no_squares.clone(),
    };
    let mut counters: Vec<_> = filter.turns().map(counter).collect();
    let mut visit = |slice: &Slice| counters.iter_mut().try_for_each(|counter| counter.add_slice(slice));
    let whole = if !is_whole {
        source.view(viewed, View::Layers, &mut visit)?
    } else if options.squares {
        source.view(viewed, View::Verdicts, &mut visit)?
    } else {
        source.census(viewed)?
    };
    let whole = if is_swapped { whole.swapped() } else { whole };

    let symmetries = Symmetry::all(material.pawns() > 0).len() as u64;
    let tally = |counter: Counter| {
        let turn = counter.turn ^ is_swapped;
        let census = counter.census.as_ref().unwrap_or(&whole);
        let squares = counter.squares.iter().map(|(kind, stored)| {
            let mut counts = on_the_whole_board(material, stored);
            if is_swapped {
                counts = Square::ALL.map(|square| counts[square.flip_vertical() as usize]);
            }
            (kind.role.of(kind.color ^ is_swapped), counts)
        });
        Tally::of_census(
            turn,
            source.limits().of(material),
            &census.by_turn[turn],
            symmetries,
            squares.collect(),
        )
    };
    Ok(counters.into_iter().map(tally).collect())
}

/// Spreads the weights of the stored positions over all their mirror images.
fn on_the_whole_board(material: Material, stored: &[Counts; 64]) -> [Counts; 64] {
    let symmetries = Symmetry::all(material.pawns() > 0);
    Square::ALL.map(|square| {
        Counts::from_fn(|verdict| {
            let images = symmetries
                .clone()
                .map(|symmetry| stored[symmetry.square(square) as usize][verdict]);
            images.sum::<u64>() / symmetries.len() as u64
        })
    })
}

impl Counter<'_> {
    fn add_slice(&mut self, slice: &Slice) -> Result<()> {
        let layout = slice.layout;
        let turn = self.turn;
        let filter = self.filter;
        let wants_layers = self.census.is_some();
        let wants_squares = !self.squares.is_empty();
        let look = |seen: Seen| {
            let mut kept = filter.rows(slice.zeroing, seen.block, turn);
            for (kept, legal) in kept.iter_mut().zip(layout.legal_rows(seen.block, turn)) {
                *kept &= legal;
            }
            Ok(KeptOfBlock {
                legal: vectorized!(|_| layout.weigh(seen.block, 0.., &kept)),
                layers: if wants_layers {
                    kept_layers(&seen, &kept)
                } else {
                    Vec::new()
                },
                squares: if wants_squares {
                    count_squares(&seen, &kept)
                } else {
                    Vec::new()
                },
            })
        };

        let mut legal = 0;
        let mut layers = FxHashMap::<Label, Vec<KeptOfLayer>>::default();
        slice.each_block(turn, look, |block| {
            legal += block.legal;
            for layer in block.layers {
                // Only the first few blocks are needed for a record. The weights of the rest go to the last of them.
                let parts = layers.entry(layer.label).or_default();
                match parts.get_mut(RECORD_ROWS - 1) {
                    Some(last) => last.weight += layer.weight,
                    None => parts.push(layer),
                }
            }
            let men = layout.men.iter().copied().chain([LANE_SIDE.king()]);
            for (man, of_man) in men.zip(block.squares) {
                self.add_squares(man, of_man);
            }
            Ok(())
        })?;

        if let Some(census) = &mut self.census {
            census.by_turn[turn].legal += legal;
            let mut layers = Vec::from_iter(layers);
            layers.sort_by_key(|(label, _)| Reverse(label.depth));
            for (label, parts) in layers {
                census.add(label, parts.iter().map(|part| part.weight).sum());
                census.add_records(layout, slice.number, label, parts.iter().map(|part| part.first_row));
            }
        }
        Ok(())
    }

    fn add_squares(&mut self, man: Piece, more: [Counts; 64]) {
        let of_kind = self.squares.iter_mut().find(|(kind, _)| *kind == man);
        let (_, sums) = of_kind.expect("every kind is counted");
        for (sum, counts) in sums.iter_mut().zip(more) {
            *sum += counts;
        }
    }
}

/// The layers that have a position among the `kept` lanes of each row.
fn kept_layers(seen: &Seen, kept: &[u64]) -> Vec<KeptOfLayer> {
    let narrowed = |(label, found): &(Label, Cow<Entries>)| {
        let lanes: Vec<_> = found.iter().map(|(row, lanes)| lanes & kept[row]).collect();
        let (row, first_lanes) = found.rows().zip(lanes.iter().copied()).find(|&(_, lanes)| lanes != 0)?;
        Some(KeptOfLayer {
            label: *label,
            weight: vectorized!(|_| seen.slice.layout.weigh(seen.block, found.rows(), &lanes)),
            first_row: (seen.number, row, first_lanes),
        })
    };
    seen.layers.iter().filter_map(narrowed).collect()
}

/// By man, the black king last. His square is the lane, the last other man's is the row, and the rest are the strip's.
fn count_squares(seen: &Seen, kept: &[u64]) -> Vec<[Counts; 64]> {
    let layout = seen.slice.layout;
    let verdicts = seen.verdicts(0);
    let weight = layout.placements(seen.block);
    let mut squares = vec![[Counts::default(); 64]; layout.men.len()];
    let mut by_lane = [[0; 64]; Verdict::ALL.len()];
    let (by_row, fixed_men) = squares.split_last_mut().expect("there is a man");
    vectorized!(|_| {
        for (strip, (verdicts, kept)) in verdicts.chunks(64).zip(kept.chunks(64)).enumerate() {
            let mut of_strip = Counts::default();
            for ((verdicts, &kept), of_row) in verdicts.iter().zip(kept).zip(&mut *by_row) {
                if kept == 0 {
                    continue;
                }
                for verdict in Verdict::ALL {
                    let lanes = verdicts.of(verdict) & kept;
                    let count = weight * u64::from(lanes.count_ones());
                    of_row[verdict] += count;
                    of_strip[verdict] += count;
                    add_lanes(&mut by_lane[verdict as usize], lanes, weight as u32);
                }
            }
            for (sums, square) in fixed_men.iter_mut().zip(layout.fixed(seen.block, strip)) {
                sums[square as usize] += of_strip;
            }
        }
    });
    squares.push(std::array::from_fn(|lane| {
        Counts::from_fn(|verdict| by_lane[verdict as usize][lane].into())
    }));
    squares
}
