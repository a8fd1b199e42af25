//! The counts that a survey keeps for one side to move.

use std::collections::BTreeMap;
use std::ops::{AddAssign, Index, IndexMut};

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color, Piece};

use super::DelayCounts;
use crate::chess::as_text;
use crate::chess::as_text::own_form;
use crate::chess::rules::{Limit, Verdict, position};
use crate::engine::solve::SideCensus;

/// Positions by verdict.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<Verdict, u64>", into = "BTreeMap<Verdict, u64>")]
pub struct Counts([u64; 5]);

own_form!(Counts);

impl From<Counts> for BTreeMap<Verdict, u64> {
    fn from(counts: Counts) -> BTreeMap<Verdict, u64> {
        Verdict::ALL.map(|verdict| (verdict, counts[verdict])).into()
    }
}

impl From<BTreeMap<Verdict, u64>> for Counts {
    fn from(counts: BTreeMap<Verdict, u64>) -> Counts {
        Counts::from_fn(|verdict| counts.get(&verdict).copied().unwrap_or(0))
    }
}

impl Counts {
    pub(crate) fn from_fn(count: impl Fn(Verdict) -> u64) -> Counts {
        let mut counts = Counts::default();
        for verdict in Verdict::ALL {
            counts[verdict] = count(verdict);
        }
        counts
    }

    /// From counts in the order of [`Verdict::ALL`].
    pub(super) fn of_wins_first(mut counts: [u64; 5]) -> Counts {
        counts.reverse();
        Counts(counts)
    }

    pub(super) fn wins_first(self) -> [u64; 5] {
        Verdict::ALL.map(|verdict| self[verdict])
    }

    /// All the positions.
    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    /// Wins and cursed wins.
    pub fn theoretical_wins(&self) -> u64 {
        self[Verdict::Win] + self[Verdict::CursedWin]
    }

    /// Positions that either side wins in theory.
    pub fn decided(&self) -> u64 {
        self.total() - self[Verdict::Draw]
    }

    /// Cursed wins and blessed losses.
    pub fn drawn_by_rule(&self) -> u64 {
        self[Verdict::CursedWin] + self[Verdict::BlessedLoss]
    }

    /// The share of theoretical wins that are cursed, if there are any wins.
    pub fn cursed_share(&self) -> Option<f64> {
        (self.theoretical_wins() > 0).then(|| self[Verdict::CursedWin] as f64 / self.theoretical_wins() as f64)
    }

    /// The counts of positions with `turn` to move, as `side` sees them.
    pub fn seen_by(self, side: Color, turn: Color) -> Counts {
        if side == turn {
            self
        } else {
            Counts::from_fn(|verdict| self[-verdict])
        }
    }
}

impl Index<Verdict> for Counts {
    type Output = u64;

    fn index(&self, verdict: Verdict) -> &u64 {
        &self.0[verdict as usize]
    }
}

impl IndexMut<Verdict> for Counts {
    fn index_mut(&mut self, verdict: Verdict) -> &mut u64 {
        &mut self.0[verdict as usize]
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        for verdict in Verdict::ALL {
            self[verdict] += other[verdict];
        }
    }
}

/// An endgame's positions with one side to move, at clock 0.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// The side to move.
    #[serde(with = "as_text")]
    pub turn: Color,
    /// Positions by verdict. Mirror images count once, and like pieces in each order.
    pub counts: Counts,
    /// Decided positions by verdict and plies: the distance, or the cursed depth where drawn by rule.
    #[serde(with = "as_text")]
    pub distances: BTreeMap<(Verdict, u32), u64>,
    /// For each decided verdict, its most plies and a position that has them.
    #[serde(with = "as_text")]
    pub longest: BTreeMap<Verdict, (u32, Chess)>,
    /// For each kind of man, the placements on the whole board with one on each square, from a1 to h8.
    #[serde(with = "as_text")]
    pub squares: Vec<(Piece, [Counts; 64])>,
    /// If asked for: the positions decided in theory, by verdict there and the least limit that they need, in moves.
    #[serde(with = "as_text")]
    pub needs: BTreeMap<(Verdict, u32), u64>,
    /// For each of those verdicts, the most moves needed and a position that needs them.
    #[serde(with = "as_text")]
    pub neediest: BTreeMap<Verdict, (u32, Chess)>,
    /// If asked for: what the limit only delays.
    pub delays: Option<DelayCounts>,
    limit: Limit,
}

impl Tally {
    pub(super) fn new(turn: Color, limit: Limit, kinds: impl Iterator<Item = Piece>) -> Tally {
        let squares = kinds.map(|piece| (piece, [Counts::default(); 64])).collect();
        Tally {
            turn,
            counts: Counts::default(),
            distances: BTreeMap::new(),
            longest: BTreeMap::new(),
            squares,
            needs: BTreeMap::new(),
            neediest: BTreeMap::new(),
            delays: None,
            limit,
        }
    }

    /// A census weighs each position as often as there are `symmetries`.
    pub(super) fn of_census(
        turn: Color,
        limit: Limit,
        census: &SideCensus,
        symmetries: u64,
        squares: Vec<(Piece, [Counts; 64])>,
    ) -> Tally {
        let mut tally = Tally {
            squares,
            ..Tally::new(turn, limit, std::iter::empty())
        };
        for (&(wins, depth), weight) in &census.decided {
            tally.counts[depth.verdict(wins)] += weight / symmetries;
            tally
                .distances
                .insert((depth.verdict(wins), depth.shown(limit)), weight / symmetries);
        }
        tally.counts[Verdict::Draw] = (census.legal / symmetries).saturating_sub(tally.counts.total());
        for (&verdict, (depth, board)) in &census.records {
            if let Some(record) = position(board.clone(), turn) {
                tally.longest.insert(verdict, (depth.shown(limit), record));
            }
        }
        tally
    }

    /// How many positions have `verdict`, a win or a loss, under a limit of so many moves. It takes `needs`.
    pub fn decided_within(&self, verdict: Verdict, moves: u32) -> u64 {
        self.needs
            .range((verdict, 0)..=(verdict, moves))
            .map(|(_, count)| count)
            .sum()
    }

    /// How many of the mover's theoretical wins are drawn by rule when the clock stands at `clock`.
    pub fn drawn_by_rule_at(&self, clock: u32) -> u64 {
        self.count_at(clock, Verdict::CursedWin)
    }

    pub(crate) fn count_at(&self, clock: u32, wanted: Verdict) -> u64 {
        let matching = self
            .distances
            .iter()
            .filter(|&(&(verdict, plies), _)| verdict.at_clock(plies, clock, self.limit) == wanted);
        matching.map(|(_, count)| count).sum()
    }

    /// The counts with a man of this kind on each square, if they were asked for.
    pub fn by_square(&self, piece: Piece) -> Option<&[Counts; 64]> {
        self.squares
            .iter()
            .find(|(kind, _)| *kind == piece)
            .map(|(_, squares)| squares)
    }
}
