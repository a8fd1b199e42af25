//! The codes, and whole files read back bit by bit.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use rayon::prelude::*;
use shakmaty::{Bitboard, Color, Square};

use super::block::{Section, Subject};
use super::plane_code::Coded;
use super::records::record;
use super::solution::Bytes;
use super::{Solution, Store, plane_code, rank_code};
use crate::chess::material::Material;
use crate::chess::rules::Depth;
use crate::engine::atlas::{Entries, Label, Layout, Place, Scope, SliceId, Stage, Strip, Wide};
use crate::engine::plan::Source;
use crate::engine::solve::winners_of;
use crate::error::Result;
use crate::system::machine::vectorized;
use crate::syzygy::Tables;

/// Rows that are empty, full, alike, nearly alike or noise.
fn random_strip(rng: &mut Rng) -> Strip {
    let common = rng.u64(..);
    let kinds = rng.u8(1..=5);
    Strip(std::array::from_fn(|_| {
        [0, !0, common, common ^ 1 << rng.u8(..64), rng.u64(..)][usize::from(rng.u8(..kinds))]
    }))
}

#[test]
fn a_plane_reads_back_wherever_it_matters() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let [set, not_cared, pattern] = [(); 3].map(|()| random_strip(&mut rng));
        let mut code = Vec::new();
        vectorized!(|simd| {
            let wide = Wide::load(simd, &set);
            let care = !Wide::load(simd, &not_cared);
            plane_code::encode(wide, care, Wide::load(simd, &pattern), &mut code);
            code.extend([7; 64]);
            let coded = Coded::at(simd, &code).unwrap();
            assert!(((coded.unfold(Wide::load(simd, &pattern)).unwrap() ^ wide) & care).is_empty());
            assert_eq!(coded.rest(), Some(&[7; 64][..]));
            for (row, lane) in
                (0..64).flat_map(|row| Bitboard(!not_cared.0[row]).into_iter().map(move |lane| (row, lane)))
            {
                let has = |strip: &Strip| Some(Bitboard(strip.0[row]).contains(lane));
                assert_eq!(coded.has(row, lane, || has(&pattern)), has(&set));
            }
        });
    }
}

/// All the numbers of a rank code at once, as docs/store.md describes it.
fn ranks(code: &[u8], len: usize, low_bits: u8) -> Vec<u16> {
    let mut numbers = vec![0; len];
    let mut open = Vec::from_iter(0..len);
    let mut at = 0;
    let mut next = || {
        at += 1;
        code[(at - 1) / 8] >> ((at - 1) % 8) & 1
    };
    (0..low_bits).for_each(|low| {
        numbers
            .iter_mut()
            .for_each(|number| *number |= u16::from(next()) << low)
    });
    while !open.is_empty() {
        let mut kept = 0;
        for from in 0..open.len() {
            let place = open[from];
            let goes_on = next();
            numbers[place] += u16::from(goes_on) << low_bits;
            (open[kept], kept) = (place, kept + usize::from(goes_on));
        }
        open.truncate(kept);
    }
    numbers
}

#[test]
fn ranks_read_back_singly_and_together() {
    let mut rng = Rng::with_seed(2);
    for len in [0, 1, 63, 64, 65, 1000, 4096].repeat(8) {
        let most = rng.u8(..);
        let mut counts = [0; 256];
        let mut code = Vec::new();
        let numbers: Vec<_> = (0..len).map(|_| rng.u8(..=most) >> rng.u8(..4)).collect();
        numbers.iter().for_each(|&number| counts[usize::from(number)] += 1);
        let low_bits = rank_code::best_low_bits(&counts);
        vectorized!(|simd| rank_code::encode(simd, &mut [&numbers[..], &[0; 64]].concat(), len, low_bits, &mut code));
        code.extend([255; 64]);
        assert!(
            ranks(&code, len, low_bits)
                .into_iter()
                .eq(numbers.iter().map(|&number| u16::from(number)))
        );
        for (place, &number) in numbers.iter().enumerate() {
            assert_eq!(rank_code::decode(&code, place, len, low_bits), Some(number.into()));
        }
    }
}

#[test]
fn a_block_holds_more_depths_than_a_byte_can_count() {
    let layout = &Layout::new("KRvKN".parse().unwrap());
    let mut rng = Rng::with_seed(3);
    let subject = Subject {
        layout,
        block: &layout.blocks(SliceId::FIRST)[0],
        winner: Color::White,
    };
    let legal = layout.legal_rows(subject.block, Color::White);
    let places = legal
        .iter()
        .enumerate()
        .flat_map(|(row, &lanes)| Bitboard(lanes).into_iter().map(move |lane| (row, lane)));
    let depths: Vec<(_, Depth)> = places
        .map(|place| {
            (
                place,
                Depth {
                    cursed: rng.bool(),
                    plies: rng.u32(2..400),
                },
            )
        })
        .collect();
    let mut rows = BTreeMap::<Depth, BTreeMap<usize, u64>>::new();
    depths
        .iter()
        .for_each(|&((row, lane), depth)| *rows.entry(depth).or_default().entry(row).or_default() |= 1 << lane as u32);
    let label = |depth| Label {
        turn: Color::White,
        wins: true,
        depth,
        by_zeroing: false,
    };
    let layers: Vec<_> = rows
        .into_iter()
        .map(|(depth, rows)| (label(depth), Cow::Owned(Entries::from_iter(rows))))
        .collect();
    let unwon = [Strip::EMPTY; 64];
    let mut wins = Vec::new();
    let mut coded = Vec::new();
    subject.write_verdicts(Section::Wins, &unwon, &layers, &mut wins);
    subject.write_depths(&unwon, &layers, &mut coded);
    [&mut wins, &mut coded]
        .into_iter()
        .for_each(|section| section.extend([0; 64]));
    for ((row, lane), depth) in depths {
        let read = subject.read_depth(
            &wins,
            || Ok::<_, ()>(Some(&coded)),
            Place {
                slice: SliceId::FIRST,
                block: 0,
                row,
                lane,
            },
        );
        assert_eq!(read, Ok(Some(Some(depth))));
    }
}

/// The weight of each depth among a block's slow wins.
fn slow_wins(subject: Subject, wins: &[u8], depths: &[u8]) -> Vec<(Depth, u64)> {
    let Subject { layout, block, .. } = subject;
    let (&[digits, low_bits, _], alphabet) = record(depths, 1 + layout.strips).unwrap().split_first_chunk().unwrap();
    assert_eq!(digits, 1);
    let mut weights = [0; 256];
    vectorized!(
        |simd| for strip in Bitboard(layout.strips_of(block)).into_iter().map(usize::from) {
            let [won, coded] =
                [wins, depths].map(|section| Coded::at(simd, record(section, 1 + strip).unwrap()).unwrap());
            let slow = subject
                .slow_wins(simd, strip, [(&won, wins), (&coded, depths)])
                .unwrap();
            let len = slow.0.iter().map(|lanes| lanes.count_ones() as usize).sum();
            let mut ranks = ranks(coded.rest().unwrap(), len, low_bits).into_iter();
            for (row, lanes) in (64 * strip..).zip(slow.0) {
                for (lane, rank) in Bitboard(lanes).into_iter().zip(&mut ranks) {
                    weights[usize::from(rank)] += layout.weigh(block, [row].into_iter(), &[1 << lane as u32]);
                }
            }
        }
    );
    let depths = alphabet.as_chunks().0.iter().map(|&code| u16::from_le_bytes(code));
    let depths = depths.map(|code| Depth {
        cursed: code % 2 == 1,
        plies: u32::from(code / 2),
    });
    depths.zip(weights).filter(|&(_, weight)| weight > 0).collect()
}

/// Counts every stored bit and depth, and sets the counts against the summary, which is what a survey prints.
fn adds_up(solution: &Solution) {
    let layout = &**solution.layout();
    let material = solution.header.material;
    let blocks = || {
        layout
            .slices()
            .flat_map(|slice| (0..layout.blocks(slice).len()).map(move |block| (slice, block)))
    };
    for (winner, turn) in winners_of(material)
        .into_iter()
        .flat_map(|winner| Color::ALL.map(|turn| (winner, turn)))
    {
        let chart = solution.chart((turn, winner), false, Scope::default(), None).unwrap();
        let wins = turn == winner;
        let counted = || {
            solution.header.census.0[turn]
                .decided
                .iter()
                .filter(|((own, _), _)| *own == wins)
        };
        for stage in [Stage::Rule, Stage::Theory] {
            let weigh = |(slice, number): (SliceId, usize)| {
                let block = &layout.blocks(slice)[number];
                let rows = bytemuck::cast_slice::<_, u64>(chart.slices[slice].at(stage));
                let legal = layout
                    .legal_rows(block, turn)
                    .into_iter()
                    .zip(&rows[number * layout.rows()..]);
                layout.weigh(
                    block,
                    0..,
                    &legal
                        .map(|(legal, &good)| legal & if wins { !good } else { good })
                        .collect::<Vec<_>>(),
                )
            };
            let expected = counted()
                .filter(|((_, depth), _)| stage == Stage::Theory || !depth.cursed)
                .map(|(_, weight)| weight);
            assert_eq!(
                blocks().par_bridge().map(weigh).sum::<u64>(),
                expected.sum::<u64>(),
                "{material}"
            );
        }
        if wins {
            let of_block = |(slice, number): (SliceId, usize)| {
                let section = |section| {
                    solution
                        .section_of(winner, layout.block_number(slice, number), section)
                        .unwrap()
                };
                let subject = Subject {
                    layout,
                    block: &layout.blocks(slice)[number],
                    winner,
                };
                Some(slow_wins(subject, section(Section::Wins)?, section(Section::Depths)?))
            };
            let mut stored = BTreeMap::new();
            for (depth, weight) in blocks().par_bridge().filter_map(of_block).flatten().collect::<Vec<_>>() {
                *stored.entry(depth).or_insert(0) += weight;
            }
            let slow = counted()
                .map(|(&(_, depth), &weight)| (depth, weight))
                .filter(|&(depth, _)| depth > Depth::AT_ONCE);
            assert_eq!(stored, slow.collect(), "{material}");
        }
    }
}

fn all_add_up(men: usize, limit: &str) {
    let source = Source::new(Tables::embedded()).with_limits(limit.parse::<crate::chess::rules::Limit>().unwrap());
    source.solve(Material::all(men)).unwrap();
    Material::all(men)
        .into_iter()
        .for_each(|material| adds_up(&source.sound(material).unwrap()));
}

#[test]
fn small_files_add_up_to_their_summaries() {
    ["50", "4"].into_iter().for_each(|limit| all_add_up(4, limit));
}

#[test]
#[ignore = "solves all 145 endgames"]
fn all_files_add_up_to_their_summaries() {
    all_add_up(5, "50");
}

/// Everything that can be asked of a file.
fn contents(solution: &Solution) -> Result<(String, Vec<u64>, Vec<Option<Depth>>)> {
    let layout = solution.layout();
    let mut bits = Vec::new();
    let mut depths = Vec::new();
    for (turn, stage) in Color::ALL
        .into_iter()
        .flat_map(|turn| [(turn, Stage::Rule), (turn, Stage::Theory)])
    {
        bits.extend_from_slice(bytemuck::cast_slice(
            solution
                .chart((turn, Color::White), false, Scope::default(), None)?
                .slices[0]
                .at(stage),
        ));
    }
    for block in layout.blocks(SliceId::FIRST) {
        for (row, lanes) in layout.legal_rows(block, Color::White).into_iter().enumerate() {
            for lane in Bitboard(lanes & u64::from(Bitboard::from(Square::E5.file()))) {
                depths.push(solution.depth_of_win(
                    &layout.board(&layout.squares(block, row), lane),
                    Color::White,
                    false,
                )?);
            }
        }
    }
    Ok((solution.header.summary(), bits, depths))
}

#[test]
fn every_flipped_bit_is_caught_or_harmless() {
    let folder = tempfile::tempdir().unwrap();
    let material = "KQvK".parse().unwrap();
    let source = Source::new(Tables::embedded())
        .with_limits("6".parse::<crate::chess::rules::Limit>().unwrap())
        .with_store(Store::at(folder.path()));
    source.solve([material]).unwrap();
    let sound = source.sound(material).unwrap();
    let bytes = std::fs::read(sound.path.as_ref().unwrap()).unwrap();
    let truth = contents(&sound).unwrap();
    let read = |bytes| {
        Solution::new(Bytes::Held(bytes), None, Arc::default())
            .ok()
            .filter(Solution::is_sound)
    };
    let is_harmless = |bit: &usize| {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        read(flipped)
            .inspect(|solution| assert!(contents(solution).unwrap() == truth, "bit {bit}"))
            .is_some()
    };
    // Only the padding may pass.
    assert_eq!(
        (0..8 * bytes.len()).into_par_iter().filter(is_harmless).count(),
        8 * super::header::PADDING
    );
    assert!((0..bytes.len()).all(|len| read(bytes[..len].to_vec()).is_none()));
}
