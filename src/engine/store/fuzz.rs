//! Reads any bytes as a file of the store, behind checksums that are made to fit.

use std::sync::Arc;

use shakmaty::Color;

use super::header::{PADDING, PREAMBLE, preamble};
use super::solution::{Bytes, ENTRY, checksum};
use super::{Contents, Solution};
use crate::analysis::survey::random_position;
use crate::chess::filter::Filter;
use crate::engine::atlas::{Scope, SliceId};
use crate::engine::solve::winners_of;

fn reseal(file: &mut [u8]) -> Option<()> {
    let number = |bytes: &[u8]| {
        bytes
            .iter()
            .rev()
            .fold(0, |number, &byte| number << 8 | usize::from(byte))
    };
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
    let solution = reseal(&mut file).and_then(|()| Solution::new(Bytes::Held(file), None, Arc::default()).ok());
    // Only a file with the name of the endgame that is wanted is ever read.
    let is_quick = |solution: &Solution| {
        solution.header.material.men() == 3 && solution.header.material == solution.header.material.normalized()
    };
    let Some(solution) = solution.filter(is_quick) else {
        return false;
    };
    let material = solution.header.material;
    let mut rng = fastrand::Rng::with_seed(0);
    let mut is_read = solution.is_sound();
    solution
        .header
        .contents
        .terms()
        .inspect(|terms| _ = (terms.to_string(), terms.label()));
    for (winner, turn) in winners_of(material)
        .into_iter()
        .flat_map(|winner| Color::ALL.map(|turn| (winner, turn)))
    {
        if solution.header.contents == Contents::Needs {
            let mut strips = solution.layout().empty_plane(SliceId::FIRST);
            let mut toggle = |block| {
                solution.each_need((winner, turn), block, |_, found| {
                    solution.layout().toggle(&mut strips, &found);
                    !found.has(63, shakmaty::Square::H8)
                })
            };
            is_read &= (0..solution.layout().block_count()).all(|block| toggle(block).is_ok());
            continue;
        }
        is_read &= solution.chart((turn, winner), false, Scope::default(), None).is_ok();
        for _ in 0..40 {
            let position = random_position(material, turn, &Filter::default(), &mut rng).expect("there is no filter");
            let board = shakmaty::Position::board(&position);
            is_read &= solution.verdict(board, turn, turn == winner, false).is_ok()
                & solution.depth_of_win(board, turn, false).is_ok();
        }
    }
    is_read
}
