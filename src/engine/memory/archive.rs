//! Layers come depth by depth and are read block by block. An archive turns them round, on disk if they are many.

use std::borrow::Cow;
use std::io::ErrorKind;
use std::ops::Range;

use rayon::prelude::*;

use super::room::Room;
use super::spill::SpillFile;
use crate::engine::atlas::{Entries, Label, Layer, layer_code};
use crate::engine::parallel;
use crate::error::Result;

/// Blocks whose layers go to the disk in one write.
const BLOCKS_A_WRITE: usize = 64;

/// One block's positions in a layer.
pub(crate) type BlockLayer<'a> = (Label, Cow<'a, Entries>);

/// What one block has of each layer.
#[derive(Default)]
struct Pile {
    /// Ranges of the temporary file.
    written: Vec<Range<u64>>,
    /// Later layers, each with its number.
    held: Vec<(u32, Entries)>,
}

impl Pile {
    /// Returns about how many bytes that takes.
    fn hold(&mut self, layer: u32, found: Entries) -> usize {
        if found.is_empty() {
            return 0;
        }
        // A list may have twice the room that it uses.
        let bytes = size_of_val(found.words()) + 2 * size_of::<(u32, Entries)>();
        self.held.push((layer, found));
        bytes
    }
}

pub(crate) struct Archive<'a> {
    room: &'a Room,
    labels: Vec<Label>,
    /// By block.
    piles: Vec<Pile>,
    held_bytes: usize,
    /// Made when it is first needed.
    file: Option<SpillFile>,
}

impl<'a> Archive<'a> {
    pub fn new(room: &'a Room) -> Archive<'a> {
        Archive {
            room,
            labels: Vec::new(),
            piles: Vec::new(),
            held_bytes: 0,
            file: None,
        }
    }

    /// In the order in which the layers came.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// Fails if the layers no longer fit in memory and the disk will not take them.
    pub fn add(&mut self, layer: Layer) -> Result<()> {
        let number = self.labels.len() as u32;
        self.labels.push(layer.label);
        self.piles.resize_with(layer.blocks.len(), Pile::default);
        let blocks = self.piles.par_iter_mut().zip(layer.blocks).with_min_len(1024);
        self.held_bytes += blocks.map(|(pile, found)| pile.hold(number, found)).sum::<usize>();

        if self.held_bytes > self.room.archive_bytes() {
            self.write_out()?;
        }
        Ok(())
    }

    fn write_out(&mut self) -> Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(SpillFile::create(self.room.folder.as_deref())?),
        };
        parallel::try_for_each(self.piles.chunks_mut(BLOCKS_A_WRITE), |piles| write_piles(file, piles))?;
        self.held_bytes = 0;
        Ok(())
    }

    /// A block's positions in each layer that has some, in the order in which the layers came.
    pub fn block(&self, block: usize) -> Result<Vec<BlockLayer<'_>>> {
        let mut layers = Vec::new();
        let Some(pile) = self.piles.get(block) else {
            return Ok(layers);
        };
        if let Some(file) = &self.file {
            let damaged = || file.error(ErrorKind::InvalidData.into());
            for range in &pile.written {
                let length = (range.end - range.start) as usize;
                let mut bytes = vec![0; length + layer_code::OVERREAD];
                file.read(range.start, &mut bytes[..length])?;
                for (number, found) in layer_code::decode(&bytes).ok_or_else(damaged)? {
                    let label = self.labels.get(number as usize).ok_or_else(damaged)?;
                    layers.push((*label, Cow::Owned(found)));
                }
            }
        }
        for (number, found) in &pile.held {
            layers.push((self.labels[*number as usize], Cow::Borrowed(found)));
        }
        Ok(layers)
    }
}

fn write_piles(file: &SpillFile, piles: &mut [Pile]) -> Result<()> {
    let mut words = Vec::new();
    let mut bytes = Vec::new();
    let mut lengths = Vec::new();
    for pile in piles.iter() {
        let before = bytes.len();
        layer_code::encode(
            pile.held.iter().map(|(number, found)| (*number, found)),
            &mut words,
            &mut bytes,
        );
        lengths.push((bytes.len() - before) as u64);
    }

    let mut start = file.append(&bytes)?;
    for (pile, length) in piles.iter_mut().zip(lengths) {
        if length > 0 {
            pile.written.push(start..start + length);
        }
        pile.held = Vec::new();
        start += length;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::fs::File;

    use shakmaty::Color;

    use super::*;
    use crate::error::Error;

    fn layer(moves: u32) -> Layer {
        let found = Entries::from_iter([(7, u64::from(moves)), (9, !0)]);
        Layer {
            label: Label::needing(moves, Color::White, Color::White),
            blocks: vec![Entries::default(), found],
            weight: 1,
        }
    }

    fn no_memory() -> Room {
        Room {
            rows: 0,
            ..Room::default()
        }
    }

    #[test]
    fn layers_come_back_from_the_systems_folder_if_the_rooms_is_missing() {
        let folder = tempfile::tempdir().unwrap();
        let room = Room {
            folder: Some(folder.path().join("missing")),
            ..no_memory()
        };
        let mut archive = Archive::new(&room);
        for moves in 1..=3 {
            archive.add(layer(moves)).unwrap();
        }

        assert!(archive.piles.iter().all(|pile| pile.held.is_empty()));
        assert!(archive.block(0).unwrap().is_empty());
        let layers = archive.block(1).unwrap();
        let read: Vec<_> = layers
            .iter()
            .map(|(label, found)| (label.depth.plies, found.lanes()))
            .collect();
        assert_eq!(read, [(1, &[1, !0][..]), (2, &[2, !0]), (3, &[3, !0])]);
    }

    #[test]
    fn a_disk_that_takes_no_more_fails_the_work() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("layers");
        fs::write(&path, "").unwrap();
        let read_only = File::open(&path).unwrap();
        let room = no_memory();
        let mut archive = Archive::new(&room);
        archive.file = Some(SpillFile::of(read_only, folder.path()));

        let Err(Error::Io { place, cause }) = archive.add(layer(1)) else {
            panic!("the layer stayed in memory");
        };
        assert_eq!(place, folder.path().display().to_string());
        assert!(
            cause.contains("temporary file") && cause.contains("os error"),
            "{cause}"
        );
    }
}
