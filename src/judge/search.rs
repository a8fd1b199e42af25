//! Asks whether a win comes within some depth, by looking ahead where the source cannot say.

use rustc_hash::FxHashMap;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, EnPassantMode, Move, MoveList, Position};

use super::prober::{Fate, Phase, Probed, Prober};
use crate::chess::rules::{Depth, Verdict, after};

/// What a search does with a value that a file rounds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounding {
    TakeAsItStands,
    /// Follows the moves down to the truth.
    Settle,
}

pub(super) struct Search<'a> {
    prober: &'a Prober<'a>,
    phase: Phase<'a>,
    rounding: Rounding,
    settled: FxHashMap<(Zobrist64, Depth), bool>,
    /// The defence that last proved long enough. It often does so again in the next position.
    killer: Option<Move>,
}

impl<'a> Search<'a> {
    pub fn new(prober: &'a Prober<'a>, phase: Phase<'a>, rounding: Rounding) -> Search<'a> {
        Search {
            prober,
            phase: if rounding == Rounding::Settle {
                prober.exact(phase)
            } else {
                phase
            },
            rounding,
            settled: FxHashMap::default(),
            killer: None,
        }
    }

    /// Whether the side to move meets this fate within `bound`.
    pub fn within(&mut self, position: &Chess, fate: Fate, bound: Depth) -> Probed<bool> {
        if bound == Depth::MATE {
            return Ok(fate == Fate::Loses && position.is_checkmate());
        }
        let value = match (self.phase.solution, fate) {
            // The store has the depth of every win, and of no loss.
            (Some(_), Fate::Wins) => {
                let win = self.prober.own_value(self.phase, position)?;
                return Ok(win.is_some_and(|win| win.least <= bound));
            }
            (Some(_), Fate::Loses) => None,
            (None, _) => self.prober.own_value(self.phase, position)?,
        };
        let Some(value) = value else {
            return match self.prober.verdict_if(self.phase, position, fate)? {
                Some(verdict) => self.by_moves(position, verdict, bound),
                None => Ok(false),
            };
        };
        if Fate::of(value.verdict) != Some(fate) || value.least > bound {
            return Ok(false);
        }
        if value.most <= bound || self.rounding == Rounding::TakeAsItStands {
            return Ok(true);
        }

        // The bound lies between the rounded value and the truth.
        let key = (position.zobrist_hash(EnPassantMode::Legal), bound);
        if let Some(&known) = self.settled.get(&key) {
            return Ok(known);
        }
        self.prober.spend(self.phase)?;
        let is_soon_enough = self.by_moves(position, value.verdict, bound)?;
        self.settled.insert(key, is_soon_enough);
        Ok(is_soon_enough)
    }

    /// The same for a position whose `verdict` is known, from the positions one ply on.
    fn by_moves(&mut self, position: &Chess, verdict: Verdict, bound: Depth) -> Probed<bool> {
        // Every distance comes before every cursed depth.
        if verdict.is_drawn_by_rule() != bound.cursed {
            return Ok(bound.cursed);
        }
        let later = bound.previous(self.phase.limit);
        if verdict.wins_in_theory() {
            let can_zero = self.prober.zeroing_move(position, verdict)?.is_some();
            return Ok(can_zero || self.quick_win(position, later)?.is_some());
        }

        // A defence that the table alone shows to be long enough spares the search of all the others.
        if self.rounding == Rounding::Settle && self.phase.solution.is_none() {
            let mut at_a_glance = Search::new(self.prober, self.phase, Rounding::TakeAsItStands);
            if !at_a_glance.by_moves(position, verdict, bound)? {
                return Ok(false);
            }
        }
        let defence = self.long_defence(position, later)?;
        self.killer = defence.or(self.killer);
        Ok(defence.is_none())
    }

    /// The first quiet move that leaves the opponent lost within `bound`.
    pub fn quick_win(&mut self, position: &Chess, bound: Depth) -> Probed<Option<Move>> {
        for mv in quiet_moves(position) {
            if self.within(&after(position, mv), Fate::Loses, bound)? {
                return Ok(Some(mv));
            }
        }
        Ok(None)
    }

    /// The first quiet move that leaves the opponent without a win within `bound`.
    pub fn long_defence(&mut self, position: &Chess, bound: Depth) -> Probed<Option<Move>> {
        let mut moves = quiet_moves(position);
        if let Some(at) = moves.iter().position(|&mv| Some(mv) == self.killer) {
            moves.swap(0, at);
        }
        for mv in moves {
            if !self.within(&after(position, mv), Fate::Wins, bound)? {
                return Ok(Some(mv));
            }
        }
        Ok(None)
    }
}

/// The legal moves that let the clock run.
pub(super) fn quiet_moves(position: &Chess) -> MoveList {
    let mut moves = position.legal_moves();
    moves.retain(|mv| !mv.is_zeroing());
    moves
}
