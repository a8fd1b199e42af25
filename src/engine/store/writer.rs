//! Writes a solution as its slices are traced.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use shakmaty::{ByColor, Color};

use super::block::{BlockCodec, Section};
use super::folder::locked;
use super::header::{Header, PADDING, PREAMBLE, preamble};
use super::solution::{Bytes, ENTRY, checksum, entry_number};
use super::spool::Spool;
use crate::engine::atlas::{Layout, SliceId, Stage};
use crate::engine::memory::Archive;
use crate::engine::solve::{Outlet, Traced, winners_of};
use crate::error::{Error, Result};

/// Blocks coded before their bytes are written.
const BLOCKS_AT_ONCE: usize = 16;

pub(crate) struct Writer {
    pub layout: Arc<Layout>,
    winners: Vec<Color>,
    file: Mutex<FileSoFar>,
}

struct FileSoFar {
    spool: Spool,
    /// To name in an error.
    folder: PathBuf,
    length: u64,
    directory: Vec<[u8; ENTRY]>,
    /// A write that failed has left a gap, so the file can never be finished.
    failure: Option<Error>,
}

impl FileSoFar {
    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        if self.failure.is_none()
            && let Err(error) = self.spool.append(bytes)
        {
            self.failure = Some(Error::not_kept(&self.folder, error));
        }
        self.length += bytes.len() as u64;
        self.failure.clone().map_or(Ok(()), Err)
    }
}

/// A section that is coded, and not yet in the file.
struct Coded {
    /// Its number in the directory.
    entry: usize,
    section: Section,
    /// Where it begins among the sections of its kind that were coded with it.
    start: usize,
    length: usize,
    checksum: u32,
}

impl Coded {
    fn directory_entry(&self, start_in_file: u64) -> [u8; ENTRY] {
        let mut entry = [0; ENTRY];
        entry[..8].copy_from_slice(&start_in_file.to_le_bytes());
        entry[8..12].copy_from_slice(&(self.length as u32).to_le_bytes());
        entry[12..].copy_from_slice(&self.checksum.to_le_bytes());
        entry
    }
}

impl Writer {
    pub(super) fn new(layout: Arc<Layout>, spool: Spool, folder: PathBuf) -> Result<Writer> {
        let winners = winners_of(layout.material);
        let entries = entry_number(&layout, winners.len(), 0, Section::Wins);
        let mut file = FileSoFar {
            spool,
            folder,
            length: 0,
            directory: vec![[0; ENTRY]; entries],
            failure: None,
        };
        file.append(&[0; PREAMBLE])?;
        Ok(Writer {
            layout,
            winners,
            file: Mutex::new(file),
        })
    }

    /// Adds the directory and the header, and gives the whole file for reading.
    pub(super) fn finish(self, header: &Header) -> Result<(Bytes, Spool)> {
        let mut file = self.file.into_inner().expect("no holder panics");
        let directory = std::mem::take(&mut file.directory).into_flattened();
        let summary = header.summary();
        let preamble = preamble(file.length, directory.len() as u32, &summary);
        file.append(&[&directory, summary.as_bytes(), &[0; PADDING]].concat())?;
        match file.spool.finish(&preamble) {
            Ok(bytes) => Ok((bytes, file.spool)),
            Err(error) => Err(Error::not_kept(&file.folder, error)),
        }
    }

    /// Writes a slice's sections for one winner. `code` appends those of a block, given by its number.
    pub(super) fn write(
        &self,
        slice: SliceId,
        winner: Color,
        code: impl Fn(usize, &mut [Vec<u8>; 3]) -> Result<()> + Sync,
    ) -> Result<()> {
        let layout = &*self.layout;
        let side = self.winners.iter().position(|&side| side == winner);
        let side = side.expect("this side's winning is kept");
        let chunks = layout.blocks(slice).par_chunks(BLOCKS_AT_ONCE).enumerate();
        chunks.try_for_each_init(Default::default, |sections: &mut [Vec<u8>; 3], (chunk, blocks)| {
            sections.iter_mut().for_each(Vec::clear);
            let mut coded = Vec::new();
            let first = chunk * BLOCKS_AT_ONCE;
            for block in first..first + blocks.len() {
                let starts = sections.each_ref().map(Vec::len);
                code(block, sections)?;
                for section in Section::ALL {
                    let entry = entry_number(layout, side, layout.block_number(slice, block), section);
                    let start = starts[section as usize];
                    let bytes = &sections[section as usize][start..];
                    coded.push(Coded {
                        entry,
                        section,
                        start,
                        length: bytes.len(),
                        checksum: checksum(entry, bytes),
                    });
                }
            }
            self.append(&coded, sections)
        })
    }

    /// Like sections lie together, so that reading verdicts brings few depths into memory.
    fn append(&self, coded: &[Coded], sections: &[Vec<u8>; 3]) -> Result<()> {
        let mut file = locked(&self.file);
        for one in coded {
            let earlier_kinds: usize = sections[..one.section as usize].iter().map(Vec::len).sum();
            let start_in_file = file.length + (earlier_kinds + one.start) as u64;
            file.directory[one.entry] = one.directory_entry(start_in_file);
        }
        file.append(&sections.concat())
    }
}

impl Outlet for Writer {
    fn take(&self, slice: SliceId, winner: Color, traced: &Traced, layers: &ByColor<Archive>) -> Result<()> {
        let layout = &*self.layout;
        self.write(slice, winner, |number, [of_wins, of_losses, of_depths]| {
            let codec = BlockCodec {
                layout,
                block: &layout.blocks(slice)[number],
                winner,
            };
            let wins = layers[winner].block(number)?;
            let losses = layers[!winner].block(number)?;
            let [unwon, lost] = [&traced.unwon, &traced.lost]
                .map(|planes| &planes.at(Stage::Theory)[number * layout.strips..][..layout.strips]);
            codec.write_verdicts(Section::Wins, unwon, &wins, of_wins);
            codec.write_verdicts(Section::Losses, lost, &losses, of_losses);
            codec.write_depths(unwon, &wins, of_depths);
            Ok(())
        })
    }
}
