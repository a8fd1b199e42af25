//! One solved endgame, read in place. Each section is checked when it is first used.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use shakmaty::{Board, Color};

use super::block::{Section, Subject, read_verdict};
use super::header::{Header, Unreadable};
use crate::chess::rules::{Depth, Verdict};
use crate::engine::atlas::{Chart, Layout, Place, Plane, Scope, SliceId, Staged};
use crate::engine::solve::winners_of;
use crate::error::{Error, Result};
use crate::system::machine::Mapped;

/// A section's entry in the directory: where it begins, its length and its checksum.
pub(super) const ENTRY: usize = 16;
/// The system brings a mapped file into memory in pieces of about this size.
const WINDOW: usize = 1 << 16;

/// Where a section's entry stands in the directory. A block's sections for one side's winning stand together.
pub(super) fn entry_number(layout: &Layout, winner: usize, block: usize, section: Section) -> usize {
    (winner * layout.block_count() + block) * Section::ALL.len() + section as usize
}

/// The checksum starts from the entry's number, so that a section cannot pass for another.
pub(super) fn checksum(entry: usize, section: &[u8]) -> u32 {
    crc32c::crc32c_append(entry as u32 + 1, section)
}

pub(super) enum Bytes {
    Mapped(Mapped),
    Held(Vec<u8>),
}

impl Bytes {
    pub fn of(file: &File) -> io::Result<Bytes> {
        Mapped::new(file).map(Bytes::Mapped)
    }

    #[inline(always)]
    pub fn all(&self) -> &[u8] {
        match self {
            Bytes::Mapped(map) => map,
            Bytes::Held(bytes) => bytes,
        }
    }
}

struct Flags(Vec<AtomicU64>);

impl Flags {
    fn new(len: usize) -> Flags {
        Flags((0..len.div_ceil(64)).map(|_| AtomicU64::new(0)).collect())
    }

    #[inline(always)]
    fn get(&self, at: usize) -> bool {
        self.0[at / 64].load(Relaxed) >> (at % 64) & 1 != 0
    }

    /// Returns whether it was clear.
    fn set(&self, at: usize) -> bool {
        !self.get(at) && self.0[at / 64].fetch_or(1 << (at % 64), Relaxed) >> (at % 64) & 1 == 0
    }

    fn clear(&self) {
        self.0.iter().for_each(|word| word.store(0, Relaxed));
    }
}

pub struct Solution {
    pub header: Header,
    /// `None` if it is not in the store's folder.
    pub path: Option<PathBuf>,
    /// The greatest distance.
    pub longest: u32,
    bytes: Bytes,
    directory: Range<usize>,
    winners: Vec<Color>,
    layout: OnceLock<Arc<Layout>>,
    /// The sections that have passed their checksums, those read since the last `let_go`, and likewise the windows.
    checked: Flags,
    touched: Flags,
    windows: Flags,
    /// The bytes of all the store's files that are thought to be in memory.
    resident: Arc<AtomicUsize>,
    is_sound: OnceLock<bool>,
}

impl Solution {
    pub(super) fn new(bytes: Bytes, path: Option<PathBuf>, resident: Arc<AtomicUsize>) -> Result<Solution, Unreadable> {
        let (header, directory) = Header::read(bytes.all())?;
        let [checked, touched] = [(); 2].map(|()| Flags::new(directory.len() / ENTRY));
        let winners = winners_of(header.material);
        let windows = Flags::new(bytes.all().len() / WINDOW + 1);
        let layout = OnceLock::new();
        let is_sound = OnceLock::new();
        let longest = header.census.longest();
        Ok(Solution {
            header,
            path,
            longest,
            bytes,
            directory,
            winners,
            layout,
            checked,
            touched,
            windows,
            resident,
            is_sound,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.all().len() as u64
    }

    pub fn layout(&self) -> &Arc<Layout> {
        self.layout.get_or_init(|| Arc::new(Layout::new(self.header.material)))
    }

    pub(super) fn damage(&self) -> Error {
        let place = self
            .path
            .as_ref()
            .map_or("a temporary file".into(), |path| path.display().to_string());
        Error::BadSolution {
            endgame: self.header.material,
            path: place,
        }
    }

    /// A section and all that follows it; `None` if it is empty.
    #[inline(always)]
    fn section(&self, entry: usize) -> Result<Option<&[u8]>> {
        let file = self.bytes.all();
        let words: &[u8; ENTRY] = file[self.directory.clone()]
            .as_chunks()
            .0
            .get(entry)
            .ok_or_else(|| self.damage())?;
        let words = u128::from_le_bytes(*words);
        let start = words as u64 as usize;
        let length = (words >> 64) as u32 as usize;
        let sum = (words >> 96) as u32;
        if !self.touched.get(entry) {
            self.touch(entry, start..start.saturating_add(length), sum)?;
        }
        Ok((length > 0).then(|| &file[start..]))
    }

    #[cold]
    fn touch(&self, entry: usize, range: Range<usize>, sum: u32) -> Result<()> {
        let section = self.bytes.all()[..self.directory.start]
            .get(range.clone())
            .ok_or_else(|| self.damage())?;
        if !self.checked.get(entry) && checksum(entry, section) != sum {
            return Err(self.damage());
        }
        let windows = (range.start / WINDOW..=range.end / WINDOW)
            .filter(|&window| self.windows.set(window))
            .count();
        self.resident.fetch_add(windows * WINDOW, Relaxed);
        self.checked.set(entry);
        self.touched.set(entry);
        Ok(())
    }

    /// Gives back the memory that reading has taken. The system keeps the pages cached while it has room.
    pub(super) fn let_go(&self) {
        if let Bytes::Mapped(map) = &self.bytes {
            self.touched.clear();
            self.windows.clear();
            map.let_go();
        }
    }

    /// Checks every section.
    pub fn is_sound(&self) -> bool {
        if let Some(&known) = self.is_sound.get() {
            return known;
        }
        let entries: Vec<_> = (0..self.directory.len() / ENTRY).collect();
        let is_sound = entries.chunks(1 << 12).all(|some| {
            let is_sound = some
                .par_iter()
                .with_min_len(256)
                .all(|&entry| self.section(entry).is_ok());
            self.let_go();
            is_sound
        });
        *self.is_sound.get_or_init(|| is_sound)
    }

    /// Whether `winner`'s winning is kept with the colours swapped, given whether the endgame is.
    #[inline(always)]
    pub fn swaps(&self, winner: Color, swapped: bool) -> bool {
        let material = self.header.material;
        if material == material.swapped() {
            winner.is_black()
        } else {
            swapped
        }
    }

    /// Where a board is kept for the question whether `winner` wins, and the first of its block's entries.
    /// `swapped` says that the board has the other colouring.
    #[inline(always)]
    fn find(&self, board: &Board, winner: Color, swapped: bool) -> Option<(Subject<'_>, Place, usize)> {
        let layout = &**self.layout();
        let swapped = self.swaps(winner, swapped);
        let winner = winner ^ swapped;
        let place = layout.place(board, swapped);
        let number = self.winners.iter().position(|&side| side == winner)?;
        let first = entry_number(
            layout,
            number,
            layout.block_number(place.slice, place.block),
            Section::Wins,
        );
        Some((
            Subject {
                layout,
                block: &layout.blocks(place.slice)[place.block],
                winner,
            },
            place,
            first,
        ))
    }

    /// The verdict at clock 0 and without en passant rights, if it is a win (or else a loss) in theory.
    pub fn verdict(&self, board: &Board, turn: Color, wins: bool, swapped: bool) -> Result<Option<Verdict>> {
        let Some((_, place, first)) = self.find(board, turn ^ !wins, swapped) else {
            return Ok(None);
        };
        let Some(bytes) = self.section(first + if wins { Section::Wins } else { Section::Losses } as usize)? else {
            return Ok(None);
        };
        let is_cursed = read_verdict(bytes, place).ok_or_else(|| self.damage())?;
        Ok(is_cursed.map(|cursed| Depth { cursed, plies: 1 }.verdict(wins)))
    }

    /// The depth without en passant rights, if the side to move wins in theory.
    pub fn depth_of_win(&self, board: &Board, turn: Color, swapped: bool) -> Result<Option<Depth>> {
        let Some((subject, place, first)) = self.find(board, turn, swapped) else {
            return Ok(None);
        };
        let Some(wins) = self.section(first)? else {
            return Ok(None);
        };
        subject
            .read_depth(wins, || self.section(first + Section::Depths as usize), place)?
            .ok_or_else(|| self.damage())
    }

    /// A block's section, for one of the sides whose winning is kept.
    pub(super) fn section_of(&self, winner: Color, block: usize, section: Section) -> Result<Option<&[u8]>> {
        let number = self
            .winners
            .iter()
            .position(|&side| side == winner)
            .expect("this side's winning is kept");
        self.section(entry_number(self.layout(), number, block, section))
    }

    /// The chart of this endgame, or with `swapped` of its other colouring. The winner must have more than a king.
    /// `needs` is a file of needs and a limit: positions that need more are left undecided.
    pub fn chart(
        &self,
        (turn, winner): (Color, Color),
        swapped: bool,
        scope: Scope,
        needs: Option<(&Solution, u32)>,
    ) -> Result<Chart> {
        let layout = self.layout();
        let section = Section::of(winner, turn);
        if self.swaps(winner, swapped) {
            return Chart::swapped(layout, scope, |scope| self.chart((!turn, !winner), false, scope, needs));
        }
        let has_curses = self.header.census.0[turn]
            .decided
            .keys()
            .any(|&(wins, depth)| wins == (turn == winner) && depth.cursed);
        let of_slice = |slice: SliceId| {
            let mut rule = layout.empty_plane(slice);
            let mut theory = if has_curses {
                layout.empty_plane(slice)
            } else {
                Plane::default()
            };
            let mut in_theory: Vec<_> = theory.chunks_mut(layout.strips).collect();
            in_theory.resize_with(layout.blocks(slice).len(), Default::default);
            let blocks = (rule.par_chunks_mut(layout.strips), in_theory, layout.blocks(slice))
                .into_par_iter()
                .enumerate();
            let wanted = blocks.with_max_len(256).filter(|(number, (.., block))| {
                scope.has_block(*number) && scope.admits(layout, &block.squares[..layout.anchors])
            });
            wanted.try_for_each(|(number, (rule, theory, block))| {
                let bytes = self.section_of(winner, layout.block_number(slice, number), section)?;
                Subject { layout, block, winner }
                    .read_verdicts(section, bytes, rule, theory)
                    .ok_or_else(|| self.damage())?;
                let Some((needs, limit)) = needs else { return Ok(()) };
                needs.each_need((winner, turn), layout.block_number(slice, number), |moves, found| {
                    (moves > limit).then(|| layout.toggle(rule, &found)).is_some()
                })
            })?;
            Ok(match has_curses {
                true if scope.blocks.is_some() => Staged {
                    rule,
                    theory: Some(theory),
                },
                true => Staged::new(rule, theory),
                false => Staged { rule, theory: None },
            })
        };
        // Under one limit after another the same pages are read again.
        Chart::within(Arc::clone(layout), scope, of_slice).inspect(|_| {
            if needs.is_none() {
                self.let_go()
            }
        })
    }
}
