//! Reads any bytes as a file of the store, behind checksums that are made to fit.

use std::sync::Arc;

use fastrand::Rng;
use shakmaty::{Color, Position, Square};

use super::header::{PADDING, PREAMBLE, preamble};
use super::solution::{Bytes, ENTRY, checksum};
use super::{Contents, Solution};
use crate::analysis::survey::random_position;
use crate::chess::filter::Filter;
use crate::engine::atlas::{Scope, Sides, SliceId};
use crate::engine::solve::winners_of;

fn number(little_endian: &[u8]) -> usize {
    little_endian
        .iter()
        .rev()
        .fold(0, |number, &byte| (number << 8) | usize::from(byte))
}

/// Makes every checksum fit. docs/store.md gives the places.
fn reseal(file: &mut [u8]) -> Option<()> {
    let start = number(file.get(12..20)?);
    let length = number(file.get(20..24)?);
    let (sections, rest) = file.split_at_mut_checked(start)?;
    let (directory, rest) = rest.split_at_mut_checked(length)?;
    for (entry, words) in directory.as_chunks_mut::<ENTRY>().0.iter_mut().enumerate() {
        let section = sections
            .get(number(&words[..8])..)
            .and_then(|section| section.get(..number(&words[8..12])));
        words[12..].copy_from_slice(&checksum(entry, section.unwrap_or_default()).to_le_bytes());
    }
    let summary = str::from_utf8(&rest[..rest.len().checked_sub(PADDING)?]).ok()?;
    sections
        .get_mut(..PREAMBLE)?
        .copy_from_slice(&preamble(start as u64, length as u32, summary));
    Some(())
}

/// Whether all that was asked of it could be read.
pub(crate) fn read(file: &[u8]) -> bool {
    let mut file = file.to_vec();
    if reseal(&mut file).is_none() {
        return false;
    }
    let Ok(solution) = Solution::new(Bytes::Held(file), None, Arc::default()) else {
        return false;
    };
    // Only a file with the name of the endgame that is wanted is ever read, and three men are quick.
    let material = solution.header.material;
    if material.men() != 3 || material != material.normalized() {
        return false;
    }
    if let Some(terms) = solution.header.contents.terms() {
        std::hint::black_box((terms.to_string(), terms.label()));
    }

    let mut rng = Rng::with_seed(0);
    let mut is_read = solution.is_sound();
    for winner in winners_of(material) {
        for turn in Color::ALL {
            is_read &= if solution.header.contents == Contents::Needs {
                read_needs(&solution, winner, turn)
            } else {
                read_values(&solution, winner, turn, &mut rng)
            };
        }
    }
    is_read
}

fn read_needs(solution: &Solution, winner: Color, turn: Color) -> bool {
    let layout = solution.layout();
    let mut plane = layout.empty_plane(SliceId::FIRST);
    (0..layout.block_count()).all(|block| {
        let read = solution.each_need(Sides { turn, winner }, block, |_, found| {
            layout.toggle(&mut plane, &found);
            !found.has(63, Square::H8)
        });
        read.is_ok()
    })
}

fn read_values(solution: &Solution, winner: Color, turn: Color, rng: &mut Rng) -> bool {
    let mut is_read = solution
        .chart(Sides { turn, winner }, false, Scope::default(), None)
        .is_ok();
    for _ in 0..40 {
        let position = random_position(solution.header.material, turn, &Filter::default(), rng);
        let position = position.expect("there is no filter");
        is_read &= solution
            .verdict(position.board(), Sides { turn, winner }, false)
            .is_ok();
        is_read &= solution.depth_of_win(position.board(), turn, false).is_ok();
    }
    is_read
}
