//! The codes, and whole files read back bit by bit.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use rayon::prelude::*;
use shakmaty::{Bitboard, Color, File};

use super::block::{BlockCodec, Section, find_win};
use super::plane_code::{Coded, SectionStrip};
use super::ranking::Alphabet;
use super::records::record;
use super::solution::Bytes;
use super::{Solution, Store, plane_code, rank_code};
use crate::chess::material::Material;
use crate::chess::rules::{Depth, Limit};
use crate::engine::atlas::{Entries, Label, Layout, Place, Scope, Sides, SliceId, Stage, Strip, set_bits};
use crate::engine::plan::Source;
use crate::engine::solve::winners_of;
use crate::error::Result;
use crate::syzygy::Tables;

/// Rows that are empty, full, alike, nearly alike or noise.
fn random_strip(rng: &mut Rng) -> Strip {
    let common = rng.u64(..);
    let kinds = rng.usize(1..=5);
    let mut strip = Strip::EMPTY;
    for row in &mut strip.rows {
        let choices = [0, !0, common, common ^ (1 << rng.u8(..64)), rng.u64(..)];
        *row = choices[rng.usize(..kinds)];
    }
    strip
}

#[test]
fn a_plane_reads_back_wherever_it_matters() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let set = random_strip(&mut rng);
        let pattern = random_strip(&mut rng);
        let mut care = Strip::FULL;
        care.remove(&random_strip(&mut rng));

        let mut code = Vec::new();
        plane_code::encode(&set, &care, &pattern, &mut code);
        code.extend([7; 64]);
        let coded = Coded::at(&code).unwrap();
        assert_eq!(coded.rest(), Ok(&[7; 64][..]));

        let mut unfolded = Strip::EMPTY;
        coded.unfold(&pattern, &mut unfolded).unwrap();
        for row in 0..64 {
            assert_eq!(unfolded.rows[row] & care.rows[row], set.rows[row] & care.rows[row]);
            for lane in Bitboard(care.rows[row]) {
                let has = |strip: &Strip| Ok(Bitboard(strip.rows[row]).contains(lane));
                assert_eq!(coded.has(row, lane, || has(&pattern)), has(&set));
            }
        }
    }
}

/// All the numbers of a rank code at once, as docs/store.md describes it.
fn ranks(code: &[u8], len: usize, low_bits: u8) -> Vec<usize> {
    let mut bits = code
        .iter()
        .flat_map(|byte| (0..8).map(move |bit| usize::from(byte >> bit) & 1));
    let mut numbers = vec![0; len];
    for low in 0..low_bits {
        for number in &mut numbers {
            *number |= bits.next().unwrap() << low;
        }
    }
    let mut unfinished = Vec::from_iter(0..len);
    while !unfinished.is_empty() {
        unfinished.retain(|_| bits.next().unwrap() == 1);
        for &place in &unfinished {
            numbers[place] += 1 << low_bits;
        }
    }
    numbers
}

fn rank_code_of(numbers: &[u8], low_bits: u8) -> Vec<u8> {
    let mut code = Vec::new();
    rank_code::encode(&mut [numbers, &[0; 64]].concat(), numbers.len(), low_bits, &mut code);
    code
}

#[test]
fn the_example_of_a_rank_code_holds() {
    // The bits 100, 011, 10 and 0, the least first.
    assert_eq!(rank_code_of(&[1, 4, 2], 1), [0b0111_0001, 0]);
}

#[test]
fn ranks_read_back_singly_and_together() {
    let mut rng = Rng::with_seed(2);
    for len in [0, 1, 63, 64, 65, 1000, 4096].repeat(8) {
        let most = rng.u8(..);
        let numbers: Vec<_> = (0..len).map(|_| rng.u8(..=most) >> rng.u8(..4)).collect();
        let mut counts = [0; 256];
        for &number in &numbers {
            counts[usize::from(number)] += 1;
        }
        let low_bits = rank_code::best_low_bits(&counts);
        let mut code = rank_code_of(&numbers, low_bits);
        code.extend([255; 64]);

        let numbers: Vec<_> = numbers.into_iter().map(usize::from).collect();
        assert_eq!(ranks(&code, len, low_bits), numbers);
        for (place, &number) in numbers.iter().enumerate() {
            assert_eq!(rank_code::decode(&code, place, len, low_bits), Ok(number));
        }
    }
}

#[test]
fn a_block_holds_more_depths_than_a_byte_can_count() {
    let layout = &Layout::new("KRvKN".parse().unwrap());
    let slice = SliceId::FIRST;
    let codec = BlockCodec {
        layout,
        block: &layout.blocks(slice)[0],
        winner: Color::White,
    };

    let mut rng = Rng::with_seed(3);
    let mut positions = Vec::new();
    let mut rows_by_depth = BTreeMap::<Depth, BTreeMap<usize, u64>>::new();
    for (row, lanes) in layout.legal_rows(codec.block, Color::White).into_iter().enumerate() {
        for lane in Bitboard(lanes) {
            let depth = Depth {
                cursed: rng.bool(),
                plies: rng.u32(2..400),
            };
            positions.push((
                Place {
                    slice,
                    block: 0,
                    row,
                    lane,
                },
                depth,
            ));
            *rows_by_depth.entry(depth).or_default().entry(row).or_default() |= 1 << lane as u32;
        }
    }
    let mut layers = Vec::new();
    for (depth, rows) in rows_by_depth {
        let label = Label {
            turn: Color::White,
            wins: true,
            depth,
            by_zeroing: false,
        };
        layers.push((label, Cow::Owned(Entries::from_iter(rows))));
    }

    let unwon = [Strip::EMPTY; 64];
    let mut wins = Vec::new();
    let mut depths = Vec::new();
    codec.write_verdicts(Section::Wins, &unwon, &layers, &mut wins);
    codec.write_depths(&unwon, &layers, &mut depths);
    wins.extend([0; 64]);
    depths.extend([0; 64]);
    for (place, depth) in positions {
        let won = find_win(&wins, place).unwrap().unwrap();
        assert_eq!(codec.read_depth(&won, &depths, place), Ok(depth));
    }
}

/// The weight of each depth among a block's slow wins.
fn slow_wins(codec: BlockCodec, wins: &[u8], depths: &[u8]) -> Vec<(Depth, u64)> {
    let BlockCodec { layout, block, .. } = codec;
    let alphabet = Alphabet::read(record(depths, 1 + layout.strips).unwrap()).unwrap();
    assert_eq!(alphabet.rank_bytes, 1);

    let mut weights = [0; 256];
    for strip in set_bits(layout.strips_of(block)) {
        let won = SectionStrip::find(wins, strip).unwrap();
        let slow = SectionStrip::find(depths, strip).unwrap();
        let rows = codec.slow_wins(strip, &won, &slow).unwrap().rows;
        let len = rows.iter().map(|lanes| lanes.count_ones() as usize).sum();
        let mut ranks = ranks(slow.code.rest().unwrap(), len, alphabet.low_bits[0]).into_iter();
        for (row, lanes) in (64 * strip..).zip(rows) {
            for lane in set_bits(lanes) {
                weights[ranks.next().unwrap()] += layout.weigh(block, [row].into_iter(), &[1 << lane]);
            }
        }
    }
    let used = weights.into_iter().enumerate().filter(|&(_, weight)| weight > 0);
    used.map(|(rank, weight)| (alphabet.depth(rank).unwrap(), weight))
        .collect()
}

/// The weight of each depth among all the slow wins that a file has for `winner`.
fn stored_depths(solution: &Solution, winner: Color) -> BTreeMap<Depth, u64> {
    let layout = &**solution.layout();
    let blocks: Vec<_> = layout.slices().flat_map(|slice| layout.blocks(slice)).collect();
    let of_block = |(number, block)| {
        let wins = solution.section_of(winner, number, Section::Wins).unwrap()?;
        let depths = solution.section_of(winner, number, Section::Depths).unwrap()?;
        Some(slow_wins(BlockCodec { layout, block, winner }, wins, depths))
    };
    let by_block: Vec<_> = blocks.into_par_iter().enumerate().filter_map(of_block).collect();

    let mut stored = BTreeMap::new();
    for (depth, weight) in by_block.into_iter().flatten() {
        *stored.entry(depth).or_insert(0) += weight;
    }
    stored
}

/// The weight of the positions that a file's planes have as decided.
fn stored_weight(solution: &Solution, winner: Color, turn: Color, stage: Stage) -> u64 {
    let layout = solution.layout();
    let chart = solution
        .chart(Sides { turn, winner }, false, Scope::default(), None)
        .unwrap();
    let mut weight = 0;
    for slice in layout.slices() {
        let plane = chart.slices[slice].at(stage);
        for (block, charted) in layout.blocks(slice).iter().zip(plane.chunks(layout.strips)) {
            let mut decided = layout.legal_strips(block, turn);
            for (decided, charted) in decided.iter_mut().zip(charted) {
                if turn == winner {
                    decided.remove(charted);
                } else {
                    decided.keep(charted);
                }
            }
            weight += layout.weigh(block, 0.., bytemuck::cast_slice(&decided));
        }
    }
    weight
}

/// Counts every stored bit and depth, and sets the counts against the summary, which is what a survey prints.
fn adds_up(solution: &Solution) {
    let material = solution.header.material;
    for winner in winners_of(material) {
        for turn in Color::ALL {
            let mut summary = BTreeMap::new();
            for (&(wins, depth), &weight) in &solution.header.census.by_turn[turn].decided {
                if wins == (turn == winner) {
                    summary.insert(depth, weight);
                }
            }
            let in_theory: u64 = summary.values().sum();
            let by_rule: u64 = summary
                .iter()
                .filter(|(depth, _)| !depth.cursed)
                .map(|(_, weight)| weight)
                .sum();
            assert_eq!(
                stored_weight(solution, winner, turn, Stage::Theory),
                in_theory,
                "{material}"
            );
            assert_eq!(
                stored_weight(solution, winner, turn, Stage::Rule),
                by_rule,
                "{material}"
            );

            if turn == winner {
                summary.retain(|&depth, _| depth > Depth::AT_ONCE);
                assert_eq!(stored_depths(solution, winner), summary, "{material}");
            }
        }
    }
}

fn all_add_up(men: usize, limit: Limit) {
    let source = Source::new(Tables::embedded()).with_limits(limit);
    source.solve(Material::all(men)).unwrap();
    for material in Material::all(men) {
        adds_up(&source.sound(material).unwrap());
    }
}

#[test]
fn small_files_add_up_to_their_summaries() {
    all_add_up(4, Limit::FIFTY);
    all_add_up(4, Limit::moves(4));
}

#[test]
#[ignore = "solves all 145 endgames"]
fn all_files_add_up_to_their_summaries() {
    all_add_up(5, Limit::FIFTY);
}

/// Everything that can be asked of a file.
#[derive(PartialEq)]
struct Readings {
    summary: String,
    strips: Vec<Strip>,
    depths: Vec<Option<Depth>>,
}

fn readings(solution: &Solution) -> Result<Readings> {
    let layout = solution.layout();
    let mut strips = Vec::new();
    for turn in Color::ALL {
        let chart = solution.chart(
            Sides {
                turn,
                winner: Color::White,
            },
            false,
            Scope::default(),
            None,
        )?;
        strips.extend_from_slice(chart.slices[SliceId::FIRST].at(Stage::Rule));
        strips.extend_from_slice(chart.slices[SliceId::FIRST].at(Stage::Theory));
    }
    let mut depths = Vec::new();
    for block in layout.blocks(SliceId::FIRST) {
        for (row, lanes) in layout.legal_rows(block, Color::White).into_iter().enumerate() {
            for lane in Bitboard(lanes) & Bitboard::from(File::E) {
                let board = layout.board(&layout.squares(block, row), lane);
                depths.push(solution.depth_of_win(&board, Color::White, false)?);
            }
        }
    }
    Ok(Readings {
        summary: solution.header.summary(),
        strips,
        depths,
    })
}

#[test]
fn every_flipped_bit_is_caught_or_harmless() {
    let folder = tempfile::tempdir().unwrap();
    let material = "KQvK".parse().unwrap();
    let source = Source::new(Tables::embedded())
        .with_limits(Limit::moves(6))
        .with_store(Store::at(folder.path()));
    source.solve([material]).unwrap();
    let sound = source.sound(material).unwrap();
    let bytes = std::fs::read(sound.path.as_ref().unwrap()).unwrap();
    let truth = readings(&sound).unwrap();
    let read = |bytes| {
        Solution::new(Bytes::Held(bytes), None, Arc::default())
            .ok()
            .filter(Solution::is_sound)
    };
    let is_harmless = |bit: &usize| {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        let Some(solution) = read(flipped) else { return false };
        assert!(readings(&solution).unwrap() == truth, "bit {bit}");
        true
    };
    // Only the padding may pass.
    assert_eq!(
        (0..8 * bytes.len()).into_par_iter().filter(is_harmless).count(),
        8 * super::header::PADDING
    );
    assert!((0..bytes.len()).all(|len| read(bytes[..len].to_vec()).is_none()));
}
