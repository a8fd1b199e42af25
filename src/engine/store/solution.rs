//! One solved endgame, read in place. Each section is checked when it is first used.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};

use shakmaty::{Board, Color};

use super::block::{BlockCodec, Section, find_win, read_verdict};
use super::header::{Header, Unreadable};
use super::records::Damaged;
use crate::chess::rules::{Depth, Verdict};
use crate::engine::atlas::{Chart, Layout, Place, Plane, Scope, Sides, SliceId, Staged, Strip, has_bit};
use crate::engine::parallel;
use crate::engine::solve::winners_of;
use crate::error::{Error, Result};
use crate::system::machine::Mapped;

/// A section's entry in the directory: where it begins, its length and its checksum.
pub(super) const ENTRY: usize = 16;
/// The system brings a mapped file into memory in pieces of about this size.
const WINDOW: usize = 1 << 16;
/// Sections that are checked before their pages are given back.
const SECTIONS_AT_ONCE: usize = 1 << 12;

/// An entry of the directory.
struct Entry {
    start: usize,
    length: usize,
    checksum: u32,
}

impl Entry {
    #[inline(always)]
    fn read(bytes: [u8; ENTRY]) -> Entry {
        let fields = u128::from_le_bytes(bytes);
        Entry {
            start: fields as u64 as usize,
            length: (fields >> 64) as u32 as usize,
            checksum: (fields >> 96) as u32,
        }
    }
}

/// Where a section's entry stands in the directory. A block's sections for one side's winning stand together.
pub(super) fn entry_number(layout: &Layout, winner: usize, block: usize, section: Section) -> usize {
    (winner * layout.block_count() + block) * Section::ALL.len() + section as usize
}

/// The checksum starts from the entry's number, so that a section cannot pass for another.
pub(super) fn checksum(entry: usize, section: &[u8]) -> u32 {
    crc32c::crc32c_append(entry as u32 + 1, section)
}

/// A file of the store, on disk or in memory.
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

/// A set of numbers that all threads may add to.
struct Flags {
    words: Vec<AtomicU64>,
}

impl Flags {
    fn new(len: usize) -> Flags {
        Flags {
            words: (0..len.div_ceil(64)).map(|_| AtomicU64::new(0)).collect(),
        }
    }

    #[inline(always)]
    fn get(&self, at: usize) -> bool {
        has_bit(self.words[at / 64].load(Relaxed), at % 64)
    }

    /// Returns whether it was clear.
    fn set(&self, at: usize) -> bool {
        // Reading is cheaper than writing.
        if self.get(at) {
            return false;
        }
        let before = self.words[at / 64].fetch_or(1 << (at % 64), Relaxed);
        !has_bit(before, at % 64)
    }

    fn clear(&self) {
        for word in &self.words {
            word.store(0, Relaxed);
        }
    }
}

/// Where a position is kept, for the question whether one side wins.
struct Kept<'a> {
    codec: BlockCodec<'a>,
    place: Place,
    /// The number of the first of its block's entries.
    first_entry: usize,
}

/// A solved endgame of the store.
pub(crate) struct Solution {
    /// What it holds.
    pub header: Header,
    /// `None` if it is not in the store's folder.
    pub path: Option<PathBuf>,
    /// The greatest distance.
    pub(crate) longest: u32,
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
        let sections = directory.len() / ENTRY;
        Ok(Solution {
            path,
            longest: header.census.longest(),
            directory,
            winners: winners_of(header.material),
            layout: OnceLock::new(),
            checked: Flags::new(sections),
            touched: Flags::new(sections),
            windows: Flags::new(bytes.all().len() / WINDOW + 1),
            resident,
            is_sound: OnceLock::new(),
            header,
            bytes,
        })
    }

    /// The size of its file.
    pub fn bytes(&self) -> u64 {
        self.bytes.all().len() as u64
    }

    pub(crate) fn layout(&self) -> &Arc<Layout> {
        self.layout.get_or_init(|| Arc::new(Layout::new(self.header.material)))
    }

    pub(super) fn damage(&self) -> Error {
        let path = match &self.path {
            Some(path) => path.display().to_string(),
            None => "a temporary file".into(),
        };
        Error::BadSolution {
            endgame: self.header.material,
            path,
        }
    }

    /// A section and all that follows it; `None` if it is empty.
    #[inline(always)]
    fn section(&self, number: usize) -> Result<Option<&[u8]>> {
        let file = self.bytes.all();
        let entries = file[self.directory.clone()].as_chunks().0;
        let entry = Entry::read(*entries.get(number).ok_or_else(|| self.damage())?);
        if !self.touched.get(number) {
            self.touch(number, &entry)?;
        }
        Ok((entry.length > 0).then(|| &file[entry.start..]))
    }

    /// Checks a section that is about to be read, and counts the memory that it brings in.
    #[cold]
    fn touch(&self, number: usize, entry: &Entry) -> Result<()> {
        let end = entry.start.saturating_add(entry.length);
        let sections = &self.bytes.all()[..self.directory.start];
        let section = sections.get(entry.start..end).ok_or_else(|| self.damage())?;
        if !self.checked.get(number) && checksum(number, section) != entry.checksum {
            return Err(self.damage());
        }
        for window in entry.start / WINDOW..=end / WINDOW {
            if self.windows.set(window) {
                self.resident.fetch_add(WINDOW, Relaxed);
            }
        }
        self.checked.set(number);
        self.touched.set(number);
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
    pub(crate) fn is_sound(&self) -> bool {
        if let Some(&known) = self.is_sound.get() {
            return known;
        }
        // Not within `get_or_init`: a thread that waits for others may take up work that asks again.
        let is_sound = self.check_all().is_ok();
        *self.is_sound.get_or_init(|| is_sound)
    }

    fn check_all(&self) -> Result<()> {
        let sections = self.directory.len() / ENTRY;
        for first in (0..sections).step_by(SECTIONS_AT_ONCE) {
            let some = first..sections.min(first + SECTIONS_AT_ONCE);
            let checked = parallel::try_for_each(some, |number| self.section(number).map(|_| ()));
            self.let_go();
            checked?;
        }
        Ok(())
    }

    /// Whether `winner`'s winning is kept with the colours swapped, given whether the endgame is.
    #[inline(always)]
    pub(crate) fn swaps(&self, winner: Color, swapped: bool) -> bool {
        let material = self.header.material;
        if material == material.swapped() {
            winner.is_black()
        } else {
            swapped
        }
    }

    /// `None` if `winner` has a bare king. `swapped` says that the board has the other colouring.
    #[inline(always)]
    fn find(&self, board: &Board, winner: Color, swapped: bool) -> Option<Kept<'_>> {
        let layout = &**self.layout();
        let swapped = self.swaps(winner, swapped);
        let winner = winner ^ swapped;
        let side = self.winners.iter().position(|&side| side == winner)?;
        let place = layout.place(board, swapped);
        let block = &layout.blocks(place.slice)[place.block];
        let first_entry = entry_number(
            layout,
            side,
            layout.block_number(place.slice, place.block),
            Section::Wins,
        );
        Some(Kept {
            codec: BlockCodec { layout, block, winner },
            place,
            first_entry,
        })
    }

    /// The verdict at clock 0 and without en passant rights, if the winner wins in theory.
    pub(crate) fn verdict(&self, board: &Board, sides: Sides, swapped: bool) -> Result<Option<Verdict>> {
        let Sides { turn, winner } = sides;
        let Some(kept) = self.find(board, winner, swapped) else {
            return Ok(None);
        };
        let Some(bytes) = self.section(kept.first_entry + Section::of(winner, turn) as usize)? else {
            return Ok(None);
        };
        let decided = read_verdict(bytes, kept.place).map_err(|Damaged| self.damage())?;
        Ok(decided.map(|depth| depth.verdict(turn == winner)))
    }

    /// The depth without en passant rights, if the side to move wins in theory.
    pub(crate) fn depth_of_win(&self, board: &Board, turn: Color, swapped: bool) -> Result<Option<Depth>> {
        let Some(kept) = self.find(board, turn, swapped) else {
            return Ok(None);
        };
        let Some(wins) = self.section(kept.first_entry + Section::Wins as usize)? else {
            return Ok(None);
        };
        let Some(won) = find_win(wins, kept.place).map_err(|Damaged| self.damage())? else {
            return Ok(None);
        };
        let Some(depths) = self.section(kept.first_entry + Section::Depths as usize)? else {
            return Ok(Some(Depth::AT_ONCE));
        };
        let depth = kept
            .codec
            .read_depth(&won, depths, kept.place)
            .map_err(|Damaged| self.damage())?;
        Ok(Some(depth))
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
    pub(crate) fn chart(&self, sides: Sides, swapped: bool, scope: Scope, needs: Option<NeedsWithin>) -> Result<Chart> {
        if self.swaps(sides.winner, swapped) {
            return Chart::swapped(self.layout(), scope, &|scope| {
                self.chart_as_kept(sides.swapped(), scope, needs)
            });
        }
        self.chart_as_kept(sides, scope, needs)
    }

    /// The chart in the colouring in which it is kept.
    pub(super) fn chart_as_kept(&self, sides: Sides, scope: Scope, needs: Option<NeedsWithin>) -> Result<Chart> {
        let Sides { turn, winner } = sides;
        let layout = self.layout();
        let mut depths = self.header.census.by_turn[turn].decided.keys();
        let has_curses = depths.any(|&(wins, depth)| wins == (turn == winner) && depth.cursed);
        let reader = ChartReader {
            solution: self,
            turn,
            winner,
            scope,
            has_curses,
            needs,
        };
        let chart = Chart::within(Arc::clone(layout), scope, &|slice| reader.read_slice(slice))?;

        // Under one limit after another the same pages are read again.
        if needs.is_none() {
            self.let_go();
        }
        Ok(chart)
    }
}

/// Leaves undecided the positions that, by this file of needs, need a limit of more than so many moves.
#[derive(Clone, Copy)]
pub(crate) struct NeedsWithin<'a> {
    pub needs: &'a Solution,
    pub limit: u32,
}

/// Reads a chart in the colouring in which it is kept.
struct ChartReader<'a> {
    solution: &'a Solution,
    turn: Color,
    winner: Color,
    scope: Scope<'a>,
    has_curses: bool,
    needs: Option<NeedsWithin<'a>>,
}

impl ChartReader<'_> {
    fn read_slice(&self, slice: SliceId) -> Result<Staged> {
        let layout = self.solution.layout();
        let mut rule = layout.empty_plane(slice);
        let mut theory = if self.has_curses {
            layout.empty_plane(slice)
        } else {
            Plane::default()
        };

        let blocks = rule
            .chunks_mut(layout.strips)
            .zip(layout.blocks_mut(&mut theory))
            .enumerate();
        let wanted = blocks.filter(|&(number, _)| self.scope.has_block(number));
        parallel::try_for_each(wanted, |(number, (rule, theory))| {
            self.read_block(slice, number, rule, theory)
        })?;

        Ok(if !self.has_curses {
            Staged::alike(rule)
        } else if self.scope.blocks.is_some() {
            // Comparing the planes would touch all the blocks that were not read.
            Staged::both(rule, theory)
        } else {
            Staged::new(rule, theory)
        })
    }

    fn read_block(&self, slice: SliceId, number: usize, rule: &mut [Strip], theory: &mut [Strip]) -> Result<()> {
        let ChartReader {
            solution, turn, winner, ..
        } = *self;
        let layout = solution.layout();
        let block = &layout.blocks(slice)[number];
        if !self.scope.admits(layout, &block.squares[..layout.anchors]) {
            return Ok(());
        }
        let number = layout.block_number(slice, number);
        let section = Section::of(winner, turn);
        let bytes = solution.section_of(winner, number, section)?;
        let codec = BlockCodec { layout, block, winner };
        codec
            .read_verdicts(section, bytes, rule, theory)
            .map_err(|Damaged| solution.damage())?;

        if let Some(NeedsWithin { needs, limit }) = self.needs {
            needs.each_need(Sides { turn, winner }, number, |moves, found| {
                let needs_more = moves > limit;
                if needs_more {
                    layout.toggle(rule, &found);
                }
                needs_more
            })?;
        }
        Ok(())
    }
}
