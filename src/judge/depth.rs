//! Depths where the source stores none or rounds them, and the judgement that follows.

use rustc_hash::FxHashMap;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, EnPassantMode, Move, Position};

use super::prober::{Phase, Probed, Prober, Value};
use super::{Judgement, Precision};
use crate::chess::rules::{Cause, Depth, Verdict, after};

/// Asks whether wins come soon enough.
pub(super) struct Search<'a> {
    prober: &'a Prober<'a>,
    phase: Phase<'a>,
    /// Whether to follow rounded values down to the truth, or take them as they stand.
    exact: bool,
    settled: FxHashMap<(Zobrist64, Depth), bool>,
    /// The defence that last proved long enough. It often does so again in the next position.
    killer: Option<Move>,
}

impl<'a> Search<'a> {
    pub fn new(prober: &'a Prober<'a>, phase: Phase<'a>, exact: bool) -> Search<'a> {
        let phase = if exact { prober.exact(phase) } else { phase };
        Search {
            prober,
            phase,
            exact,
            settled: FxHashMap::default(),
            killer: None,
        }
    }

    /// Whether the side to move `wins`, or else loses, within `bound`.
    pub fn within(&mut self, position: &Chess, wins: bool, bound: Depth) -> Probed<bool> {
        let prober = self.prober;
        let phase = self.phase;
        if bound == Depth::MATE {
            return Ok(!wins && position.is_checkmate());
        }
        let stored = if phase.solution.is_some() && !wins {
            None
        } else {
            prober.stored(phase, position)?
        };
        let Some(value) = stored else {
            let verdict = if phase.solution.is_some() && wins {
                None
            } else {
                prober.verdict_if(phase, position, wins)?
            };
            return verdict.map_or(Ok(false), |verdict| self.by_moves(position, verdict, bound));
        };
        if value.verdict != value.least.verdict(wins) || value.least > bound {
            return Ok(false);
        } else if value.most <= bound || !self.exact {
            return Ok(true);
        }
        let key = (position.zobrist_hash(EnPassantMode::Legal), bound);
        if let Some(&known) = self.settled.get(&key) {
            return Ok(known);
        }
        prober.spend(phase)?;
        let soon_enough = self.by_moves(position, value.verdict, bound)?;
        self.settled.insert(key, soon_enough);
        Ok(soon_enough)
    }

    fn by_moves(&mut self, position: &Chess, verdict: Verdict, bound: Depth) -> Probed<bool> {
        if verdict.is_drawn_by_rule() != bound.cursed {
            return Ok(bound.cursed);
        }
        let later = bound.previous(self.phase.limit);
        if verdict.wins_in_theory() {
            return Ok(
                self.prober.zeroing_move(position, verdict)?.is_some() || self.quick_win(position, later)?.is_some()
            );
        }
        // A defence that the table alone shows to be long enough spares the search of all the others.
        let is_rounded = self.exact && self.phase.solution.is_none();
        if is_rounded && !Search::new(self.prober, self.phase, false).by_moves(position, verdict, bound)? {
            return Ok(false);
        }
        let mut moves = position.legal_moves();
        if let Some(at) = moves.iter().position(|&mv| Some(mv) == self.killer) {
            moves.swap(0, at);
        }
        let defence = self.first_quiet(position, moves, true, later, false)?;
        self.killer = defence.or(self.killer);
        Ok(defence.is_none())
    }

    /// The first quiet move that leaves the opponent lost within `bound`.
    pub fn quick_win(&mut self, position: &Chess, bound: Depth) -> Probed<Option<Move>> {
        self.first_quiet(position, position.legal_moves(), false, bound, true)
    }

    /// The first quiet move that leaves the opponent without a win within `bound`.
    pub fn long_defence(&mut self, position: &Chess, bound: Depth) -> Probed<Option<Move>> {
        self.first_quiet(position, position.legal_moves(), true, bound, false)
    }

    fn first_quiet(
        &mut self,
        position: &Chess,
        moves: shakmaty::MoveList,
        opponent_wins: bool,
        bound: Depth,
        wanted: bool,
    ) -> Probed<Option<Move>> {
        for &mv in moves.iter().filter(|mv| !mv.is_zeroing()) {
            if self.within(&after(position, mv), opponent_wins, bound)? == wanted {
                return Ok(Some(mv));
            }
        }
        Ok(None)
    }
}

impl Prober<'_> {
    /// A capture or pawn move that gives the mover `verdict`: captures of most and promotions to most first.
    pub(super) fn zeroing_move(&self, position: &Chess, verdict: Verdict) -> Probed<Option<Move>> {
        let mut moves = position.legal_moves();
        moves.retain(|mv| mv.is_zeroing());
        moves.sort_by_key(|mv| std::cmp::Reverse((mv.capture(), mv.promotion())));
        for mv in moves {
            if -self.fresh_verdict(&after(position, mv))? == verdict {
                return Ok(Some(mv));
            }
        }
        Ok(None)
    }

    /// The value at clock 0, with the best move if finding the value turned it up.
    pub(super) fn value(&self, phase: Phase, position: &Chess) -> Probed<(Value, Option<Move>)> {
        if let Some(value) = self.stored(phase, position)? {
            return Ok((value, None));
        }
        let verdict = match phase.solution {
            Some(_) => self.verdict_if(phase, position, false)?.unwrap_or(Verdict::Draw),
            None => self.verdict_in(phase, position)?,
        };
        if verdict == Verdict::Draw {
            return Ok((Value::DRAW, None));
        }
        let moves = position.legal_moves();
        let winning = verdict.wins_in_theory();
        let by_zeroing = Depth::of_zeroing(verdict);
        if moves.is_empty() {
            return Ok((Value::exactly(verdict, Depth::MATE), None));
        } else if winning && let Some(mv) = self.zeroing_move(position, verdict)? {
            return Ok((Value::exactly(verdict, by_zeroing), Some(mv)));
        }
        let unbounded = Depth {
            cursed: true,
            plies: u32::from(u16::MAX),
        };
        let mut value = Value::exactly(verdict, if winning { unbounded } else { by_zeroing });
        let mut best = None;
        for mv in moves.into_iter().filter(|mv| !mv.is_zeroing()) {
            let next = self.stored(phase, &after(position, mv))?;
            let Some(next) = next.filter(|next| next.verdict.in_theory() == -verdict.in_theory()) else {
                continue;
            };
            let least = next.least.next(phase.limit);
            let most = next.most.next(phase.limit);
            let order = (least, most).cmp(&(value.least, value.most));
            if if winning { order.is_lt() } else { order.is_gt() } {
                value.least = least;
                value.most = most;
                best = Some(mv);
            }
        }
        if !verdict.is_drawn_by_rule() {
            value.most = value.most.min(Depth {
                cursed: false,
                plies: phase.limit.plies(),
            });
        }
        Ok((value, best))
    }

    pub fn judgement(&self, position: &Chess, precision: Precision) -> Probed<Judgement> {
        let phase = self.phase(position)?;
        if !phase.has_distances {
            return self.bare_judgement(position);
        }
        Ok(self
            .settle(phase, position, self.value(phase, position)?.0, precision)?
            .0)
    }

    /// The judgement, and the depth behind its plies.
    pub(super) fn settle(
        &self,
        phase: Phase,
        position: &Chess,
        value: Value,
        precision: Precision,
    ) -> Probed<(Judgement, Depth)> {
        let clock = position.halfmoves();
        let sign = value.verdict.sign();
        let at_clock = |depth: Depth| value.verdict.at_clock(depth.plies, clock, phase.limit);
        let rounded = value.least < value.most;
        let exact = !rounded || precision == Precision::Plies || at_clock(value.least) != at_clock(value.most);
        let late = rounded
            && exact
            && !Search::new(self, phase, true).within(position, value.verdict.wins_in_theory(), value.least)?;
        let depth = if late { value.most } else { value.least };
        let verdict = at_clock(depth);
        let cause = if value.verdict.is_drawn_by_rule() {
            Cause::Length
        } else {
            Cause::Clock
        };
        let judgement = Judgement {
            verdict,
            cause: verdict.is_drawn_by_rule().then_some(cause),
            dtz: sign as i32 * value.least.shown(phase.limit).max(1) as i32,
            rounded,
            plies: depth.shown(phase.limit),
            exact,
            has_distance: true,
            clock,
            limit: phase.limit,
            method: phase.method,
        };
        Ok((judgement, depth))
    }
}
