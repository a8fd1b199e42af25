//! The first so many matches in some order. Ties, and samples, go by a seeded hash of the position.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};

use shakmaty::{Bitboard, Color, Square};

use super::scan::{Matches, Scanner};
use super::{Found, Query};
use crate::chess::material::Material;
use crate::chess::rules::position;
use crate::engine::atlas::{Layout, Squares};
use crate::engine::plan::{Source, View};
use crate::engine::solve::Slice;
use crate::error::{Remedy, Result, unsettled};

/// The most positions that can be sorted or sampled at once.
const MAX_PICKED: usize = 2_000_000;
/// Candidates that a thread gathers before it hands them in.
const HANDFUL: usize = 1 << 10;

/// A candidate's key has its rank in so many top bits, and its hash in the others.
const RANK_BITS: u32 = 12;
const LAST_RANK: u64 = (1 << RANK_BITS) - 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    Longest,
    Shortest,
    Random,
}

impl Order {
    /// The least key that a position of so many plies can have.
    #[inline(always)]
    fn least_key(self, plies: u32) -> u64 {
        let plies = u64::from(plies).min(LAST_RANK);
        let rank = match self {
            Order::Longest => LAST_RANK - plies,
            Order::Shortest => plies,
            Order::Random => 0,
        };
        rank << (u64::BITS - RANK_BITS)
    }
}

pub(crate) struct Pick {
    pub query: Query,
    pub order: Order,
    /// `None` for all of them.
    pub most: Option<usize>,
    pub seed: u64,
}

/// Makes every pick in one pass over the endgame.
pub(crate) fn pick(source: &Source, material: Material, picks: &[Pick]) -> Result<Vec<Vec<Found>>> {
    let mut shortlists = Vec::new();
    let mut view = View::Layers;
    for pick in picks {
        shortlists.push(Shortlist::new(source, material, pick)?);
        view = view.max(pick.query.view_to_list());
    }

    let mut layout = None;
    source.view(material, view, &mut |slice| {
        if layout.is_none() {
            layout = Some(slice.layout.clone());
        }
        for shortlist in &shortlists {
            shortlist.scan(slice)?;
        }
        Ok(())
    })?;

    let layout = layout.expect("an endgame has a slice");
    Ok(shortlists.iter().map(|shortlist| shortlist.sorted(&layout)).collect())
}

/// A match that may be among those picked.
#[derive(Clone, Copy)]
struct Candidate {
    /// The least come first.
    key: u64,
    squares: Squares,
    lane: Square,
    turn: Color,
    plies: u32,
}

/// The best candidates for one pick, gathered from all threads.
struct Shortlist<'a> {
    pick: &'a Pick,
    scanner: Scanner<'a>,
    most: usize,
    salt: u64,
    candidates: Mutex<Vec<Candidate>>,
    /// No greater key can still be picked.
    bound: AtomicU64,
}

impl<'a> Shortlist<'a> {
    fn new(source: &Source, material: Material, pick: &'a Pick) -> Result<Shortlist<'a>> {
        Ok(Shortlist {
            pick,
            scanner: Scanner::new(source, material, &pick.query)?,
            most: pick.most.unwrap_or(usize::MAX),
            salt: mix(pick.seed.wrapping_add(1)),
            candidates: Mutex::default(),
            bound: AtomicU64::new(u64::MAX),
        })
    }

    fn scan(&self, slice: &Slice) -> Result<()> {
        self.scanner.scan(
            slice,
            #[inline(always)]
            |handful: &mut Vec<Candidate>, matches| self.consider(slice, matches, handful),
            |mut handful| {
                self.take_in(&mut handful);
                if self.are_too_many(&self.candidates()) {
                    unsettled!(Remedy::TakeFewer, "more than {MAX_PICKED} positions to sort or sample");
                }
                Ok(())
            },
        )
    }

    /// Adds to a thread's `handful` the matches that can still be picked.
    #[inline(always)]
    fn consider(&self, slice: &Slice, matches: Matches, handful: &mut Vec<Candidate>) {
        let least_key = self.pick.order.least_key(matches.plies);
        let bound = self.bound.load(Relaxed);
        if least_key > bound {
            return;
        }

        // The side to move and six bits for each square make a number that only this position has.
        let squares = slice.layout.squares(&slice.blocks()[matches.block], matches.row);
        let mut row_number = u64::from(matches.turn.is_white());
        for &square in &squares[..slice.layout.men.len()] {
            row_number = (row_number << 6) | square as u64;
        }

        for lane in Bitboard(matches.lanes) {
            let number = (row_number << 6) | lane as u64;
            let key = least_key | (mix(number ^ self.salt) >> RANK_BITS);
            if key <= bound {
                handful.push(Candidate {
                    key,
                    squares,
                    lane,
                    turn: matches.turn,
                    plies: matches.plies,
                });
            }
        }
        if handful.len() >= HANDFUL {
            self.take_in(handful);
        }
    }

    fn candidates(&self) -> MutexGuard<'_, Vec<Candidate>> {
        self.candidates.lock().expect("no holder panics")
    }

    fn are_too_many(&self, candidates: &[Candidate]) -> bool {
        self.most.min(candidates.len()) > MAX_PICKED
    }

    fn take_in(&self, handful: &mut Vec<Candidate>) {
        let mut candidates = self.candidates();
        candidates.append(handful);
        if self.are_too_many(&candidates) {
            // The pick will be refused, so the rest need not be looked at.
            self.bound.store(0, Relaxed);
        } else if candidates.len() > self.most.saturating_mul(2) {
            let (_, first_dropped, _) = candidates.select_nth_unstable_by_key(self.most, |candidate| candidate.key);
            self.bound.fetch_min(first_dropped.key, Relaxed);
            candidates.truncate(self.most);
        }
    }

    fn sorted(&self, layout: &Layout) -> Vec<Found> {
        let mut candidates = self.candidates();
        candidates.sort_unstable_by_key(|candidate| candidate.key);
        candidates.truncate(self.most);

        let found = |candidate: &Candidate| {
            let board = layout.board(&candidate.squares, candidate.lane);
            let position = position(board, candidate.turn).expect("the lane is legal");
            self.pick.query.found(&position, candidate.plies)
        };
        candidates.iter().map(found).collect()
    }
}

/// SplitMix64's mixing function.
#[inline(always)]
fn mix(mut x: u64) -> u64 {
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}
