//! Writes a solution as its slices are traced. A disk that fails costs the keeping, not the solution.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::{fs, io};

use rayon::prelude::*;
use shakmaty::{ByColor, Color};

use super::block::{Section, Subject};
use super::header::{Header, PADDING, PREAMBLE, preamble};
use super::solution::{Bytes, ENTRY, checksum, entry_number};
use crate::engine::atlas::{Archive, Layout, SliceId, Stage};
use crate::engine::solve::{Outlet, Traced, winners_of};
use crate::error::Result;

/// Blocks coded before their bytes are written.
const BLOCKS_AT_ONCE: usize = 16;

/// The files that this process is writing.
pub(super) static OWN_PARTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A file in the making, which goes on in memory if the disk fails it.
pub(super) struct Spool {
    file: Option<File>,
    /// Its name in the store's folder, while it has one. Dropping the spool removes that.
    pub part: Option<PathBuf>,
    /// Its entry in `OWN_PARTS`.
    claimed: Option<PathBuf>,
    held: Vec<u8>,
    len: u64,
    /// Why the disk was given up.
    pub failure: Option<io::Error>,
}

impl Spool {
    pub fn new(file: Option<File>, part: Option<PathBuf>) -> Spool {
        OWN_PARTS.lock().expect("no holder panics").extend(part.clone());
        let mut spool = Spool {
            file,
            claimed: part.clone(),
            part,
            held: Vec::new(),
            len: 0,
            failure: None,
        };
        spool.append(&[0; PREAMBLE]);
        spool
    }

    fn give_up_the_disk(&mut self, error: io::Error) {
        // What cannot be read back fails its checksum later.
        if let Some(mut file) = self.file.take() {
            let _ = file
                .rewind()
                .and_then(|()| (&file).take(self.len).read_to_end(&mut self.held));
            self.part.take().map(fs::remove_file);
        }
        self.held.resize(self.len as usize, 0);
        self.failure = Some(error);
    }

    fn append(&mut self, bytes: &[u8]) {
        if let Some(Err(error)) = self.file.as_mut().map(|file| file.write_all(bytes)) {
            self.give_up_the_disk(error);
        }
        if self.file.is_none() {
            self.held.extend_from_slice(bytes);
        }
        self.len += bytes.len() as u64;
    }

    fn finish(&mut self, preamble: [u8; PREAMBLE]) -> Bytes {
        let mapped = |file: &mut File| {
            file.rewind()
                .and_then(|()| file.write_all(&preamble))
                .and_then(|()| Bytes::of(file))
        };
        match self.file.as_mut().map(mapped) {
            Some(Ok(bytes)) => return bytes,
            Some(Err(error)) => self.give_up_the_disk(error),
            None => {}
        }
        self.held[..PREAMBLE].copy_from_slice(&preamble);
        Bytes::Held(std::mem::take(&mut self.held))
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        self.part.take().map(fs::remove_file);
        // A map of the file would keep it locked.
        self.file.as_ref().map(File::unlock);
        let mut own = OWN_PARTS.lock().expect("no holder panics");
        own.iter()
            .position(|part| Some(part) == self.claimed.as_ref())
            .map(|at| own.swap_remove(at));
    }
}

pub(crate) struct Writer {
    pub layout: Arc<Layout>,
    winners: Vec<Color>,
    /// With the directory.
    spool: Mutex<(Spool, Vec<[u8; ENTRY]>)>,
}

impl Writer {
    pub(super) fn new(layout: Arc<Layout>, spool: Spool) -> Writer {
        let winners = winners_of(layout.material);
        let directory = vec![[0; ENTRY]; entry_number(&layout, winners.len(), 0, Section::Wins)];
        Writer {
            layout,
            winners,
            spool: Mutex::new((spool, directory)),
        }
    }

    pub(super) fn finish(self, header: &Header) -> (Bytes, Spool) {
        let (mut spool, directory) = self.spool.into_inner().expect("no holder panics");
        let directory = directory.as_flattened();
        let summary = header.summary();
        let preamble = preamble(spool.len, directory.len() as u32, &summary);
        spool.append(&[directory, summary.as_bytes(), &[0; PADDING]].concat());
        (spool.finish(preamble), spool)
    }
}

impl Writer {
    /// Writes a slice's sections for one winner. `code` appends those of a block, given by its number.
    pub(super) fn write(
        &self,
        (slice, winner): (SliceId, Color),
        code: impl Fn(usize, &mut [Vec<u8>; 3]) -> Result<()> + Sync,
    ) -> Result<()> {
        let layout = &*self.layout;
        let side = self
            .winners
            .iter()
            .position(|&side| side == winner)
            .expect("this side's winning is kept");
        let chunks = layout.blocks(slice).par_chunks(BLOCKS_AT_ONCE).enumerate();
        chunks.try_for_each_init(Default::default, |sections: &mut [Vec<u8>; 3], (chunk, blocks)| {
            let mut entries = Vec::new();
            sections.iter_mut().for_each(Vec::clear);
            for number in (chunk * BLOCKS_AT_ONCE..).take(blocks.len()) {
                let starts = sections.each_ref().map(Vec::len);
                code(number, sections)?;
                for ((section, bytes), start) in Section::ALL.into_iter().zip(&*sections).zip(starts) {
                    let entry = entry_number(layout, side, layout.block_number(slice, number), section);
                    entries.push((
                        entry,
                        section,
                        start,
                        bytes.len() - start,
                        checksum(entry, &bytes[start..]),
                    ));
                }
            }
            // Like sections lie together, so that reading verdicts brings few depths into memory.
            let (spool, directory) = &mut *self.spool.lock().expect("no holder panics");
            for (entry, section, start, length, sum) in entries {
                let start = start + sections[..section as usize].iter().map(Vec::len).sum::<usize>();
                directory[entry] =
                    (u128::from(spool.len + start as u64) | (length as u128) << 64 | u128::from(sum) << 96)
                        .to_le_bytes();
            }
            spool.append(&sections.concat());
            Ok(())
        })
    }
}

impl Outlet for Writer {
    fn take(&self, slice: SliceId, winner: Color, traced: &Traced, layers: &ByColor<Archive>) -> Result<()> {
        let layout = &*self.layout;
        self.write((slice, winner), |number, [of_wins, of_losses, of_depths]| {
            let subject = Subject {
                layout,
                block: &layout.blocks(slice)[number],
                winner,
            };
            let wins = layers[winner].block(number)?;
            let losses = layers[!winner].block(number)?;
            let [unwon, lost] = [&traced.unwon, &traced.lost]
                .map(|planes| &planes.at(Stage::Theory)[number * layout.strips..][..layout.strips]);
            subject.write_verdicts(Section::Wins, unwon, &wins, of_wins);
            subject.write_verdicts(Section::Losses, lost, &losses, of_losses);
            subject.write_depths(unwon, &wins, of_depths);
            Ok(())
        })
    }
}
