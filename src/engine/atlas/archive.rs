//! Layers come depth by depth and are read block by block. An archive turns them round, on disk if they are many.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

use super::layer::{Entries, Label, Layer};
use super::layer_code::{decode, encode};
use super::room::Room;
use crate::error::{Error, Result};

/// Blocks whose layers go to the disk in one write.
const BLOCKS_A_WRITE: usize = 64;

/// What one block has of each layer, by the layer's number.
#[derive(Default)]
struct Pile {
    written: Vec<Range<u64>>,
    held: Vec<(u32, Entries)>,
}

enum Disk {
    Unused,
    Open(Mutex<File>),
    /// What was written can still be read, and the rest stays in memory.
    Failed(Option<Mutex<File>>),
}

pub(crate) struct Archive<'a> {
    room: &'a Room,
    labels: Vec<Label>,
    piles: Vec<Pile>,
    held_bytes: usize,
    disk: Disk,
}

impl<'a> Archive<'a> {
    pub fn new(room: &'a Room) -> Archive<'a> {
        Archive {
            room,
            labels: Vec::new(),
            piles: Vec::new(),
            held_bytes: 0,
            disk: Disk::Unused,
        }
    }

    /// In the order in which the layers came.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    pub fn add(&mut self, layer: Layer) {
        self.piles.resize_with(layer.blocks.len(), Pile::default);
        let number = self.labels.len() as u32;
        let blocks = self.piles.par_iter_mut().zip(layer.blocks).with_min_len(1024);
        let add = |(pile, found): (&mut Pile, Entries)| {
            size_of_val(pile.held.push_mut((number, found)).1.words()) + 2 * size_of::<(u32, Entries)>()
        };
        self.held_bytes += blocks.filter(|(_, found)| !found.is_empty()).map(add).sum::<usize>();
        self.labels.push(layer.label);
        if self.held_bytes > self.room.archive_bytes() {
            self.write_out();
        }
    }

    fn write_out(&mut self) {
        self.held_bytes = 0;
        self.disk = match std::mem::replace(&mut self.disk, Disk::Unused) {
            Disk::Unused => self
                .room
                .nameless_file()
                .map_or(Disk::Failed(None), |file| self.write_to(Mutex::new(file))),
            Disk::Open(file) => self.write_to(file),
            failed @ Disk::Failed(_) => failed,
        };
    }

    fn write_to(&mut self, file: Mutex<File>) -> Disk {
        let write = |(words, bytes): &mut (Vec<u64>, Vec<u8>), piles: &mut [Pile]| -> io::Result<()> {
            bytes.clear();
            let ends: Vec<_> = piles
                .iter()
                .map(|pile| encode(pile.held.iter().map(|(layer, found)| (*layer, found)), words, bytes) as u64)
                .collect();
            let base = {
                let mut file = file.lock().expect("no holder panics");
                let base = file.seek(SeekFrom::End(0))?;
                file.write_all(bytes).map(|()| base)?
            };
            let mut start = 0;
            for (pile, end) in piles.iter_mut().zip(ends) {
                pile.written.extend((start < end).then_some(base + start..base + end));
                pile.held = Vec::new();
                start = end;
            }
            Ok(())
        };
        match self
            .piles
            .par_chunks_mut(BLOCKS_A_WRITE)
            .try_for_each_init(Default::default, write)
        {
            Ok(()) => Disk::Open(file),
            Err(_) => Disk::Failed(Some(file)),
        }
    }

    /// A block's positions in each layer that has some, in the order in which the layers came.
    pub fn block(&self, block: usize) -> Result<Vec<(Label, Cow<'_, Entries>)>> {
        let (Some(pile), mut layers) = (self.piles.get(block), Vec::new()) else {
            return Ok(Vec::new());
        };
        if let Disk::Open(file) | Disk::Failed(Some(file)) = &self.disk {
            for range in &pile.written {
                let length = (range.end - range.start) as usize;
                let failed = |error| Error::io("a temporary file", error);
                let mut bytes = vec![0; length + 64];
                {
                    let mut file = file.lock().expect("no holder panics");
                    file.seek(SeekFrom::Start(range.start)).map_err(failed)?;
                    file.read_exact(&mut bytes[..length]).map_err(failed)?;
                }
                let take = |layer: usize, found| {
                    self.labels
                        .get(layer)
                        .map(|&label| layers.push((label, Cow::Owned(found))))
                };
                decode(&bytes, take).ok_or_else(|| failed(io::ErrorKind::InvalidData.into()))?;
            }
        }
        layers.extend(
            pile.held
                .iter()
                .map(|(layer, found)| (self.labels[*layer as usize], Cow::Borrowed(found))),
        );
        Ok(layers)
    }
}
