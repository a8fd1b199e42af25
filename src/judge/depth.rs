//! Depths where the source stores none or rounds them, and the judgement that follows.

use std::cmp::Reverse;

use shakmaty::{Chess, Move, Position};

use super::judgement::{Judgement, Precision};
use super::prober::{Fate, Phase, Probed, Prober, Value};
use super::search::{Rounding, Search, quiet_moves};
use crate::chess::rules::{Cause, Depth, Verdict, after};

/// A position's value at clock 0.
pub(super) struct Evaluation {
    pub value: Value,
    /// If finding the value turned it up.
    pub best_move: Option<Move>,
}

impl From<Value> for Evaluation {
    fn from(value: Value) -> Evaluation {
        Evaluation { value, best_move: None }
    }
}

/// A judgement, and the depth behind its plies.
pub(super) struct Settled {
    pub judgement: Judgement,
    pub depth: Depth,
}

impl Prober<'_> {
    /// A capture or pawn move that gives the mover `verdict`: captures of most and promotions to most first.
    pub(super) fn zeroing_move(&self, position: &Chess, verdict: Verdict) -> Probed<Option<Move>> {
        let mut moves = position.legal_moves();
        moves.retain(|mv| mv.is_zeroing());
        moves.sort_by_key(|mv| Reverse((mv.capture(), mv.promotion())));
        for mv in moves {
            if -self.fresh_verdict(&after(position, mv))? == verdict {
                return Ok(Some(mv));
            }
        }
        Ok(None)
    }

    pub(super) fn evaluate(&self, phase: Phase, position: &Chess) -> Probed<Evaluation> {
        if let Some(value) = self.own_value(phase, position)? {
            return Ok(value.into());
        }
        let verdict = match phase.solution {
            // The store would have had the value of a win.
            Some(_) => self.verdict_if(phase, position, Fate::Loses)?.unwrap_or(Verdict::Draw),
            None => self.verdict_in(phase, position)?,
        };
        if verdict == Verdict::Draw {
            return Ok(Value::DRAW.into());
        }
        if position.is_checkmate() {
            return Ok(Value::exactly(verdict, Depth::MATE).into());
        }
        if verdict.wins_in_theory()
            && let Some(mv) = self.zeroing_move(position, verdict)?
        {
            let value = Value::exactly(verdict, Depth::of_zeroing(verdict));
            return Ok(Evaluation {
                value,
                best_move: Some(mv),
            });
        }
        self.evaluate_by_quiet_moves(phase, position, verdict)
    }

    /// The winner's quickest move, or the loser's slowest.
    fn evaluate_by_quiet_moves(&self, phase: Phase, position: &Chess, verdict: Verdict) -> Probed<Evaluation> {
        const NEVER: Depth = Depth {
            cursed: true,
            plies: u16::MAX as u32,
        };
        let is_winning = verdict.wins_in_theory();
        let without_a_quiet_move = if is_winning { NEVER } else { Depth::of_zeroing(verdict) };
        let mut best = Evaluation::from(Value::exactly(verdict, without_a_quiet_move));
        for mv in quiet_moves(position) {
            let next = self.own_value(phase, &after(position, mv))?;
            let Some(next) = next.filter(|next| next.verdict.in_theory() == -verdict.in_theory()) else {
                continue;
            };
            let value = Value {
                verdict,
                least: next.least.next(phase.limit),
                most: next.most.next(phase.limit),
            };
            let order = (value.least, value.most).cmp(&(best.value.least, best.value.most));
            let is_better = if is_winning { order.is_lt() } else { order.is_gt() };
            if is_better {
                best = Evaluation {
                    value,
                    best_move: Some(mv),
                };
            }
        }
        // However the file rounds, a win that stands ends within the limit.
        if !verdict.is_drawn_by_rule() {
            best.value.most = best.value.most.min(Depth::longest_win(phase.limit));
        }
        Ok(best)
    }

    pub fn judgement(&self, position: &Chess, precision: Precision) -> Probed<Judgement> {
        let phase = self.phase(position)?;
        if !phase.has_distances() {
            return self.bare_judgement(position);
        }
        let value = self.evaluate(phase, position)?.value;
        Ok(self.settle(phase, position, value, precision)?.judgement)
    }

    /// Sets a value against the clock, and finds what a file has rounded if `precision` or the verdict asks for that.
    pub(super) fn settle(&self, phase: Phase, position: &Chess, value: Value, precision: Precision) -> Probed<Settled> {
        let clock = position.halfmoves();
        let at_clock = |depth: Depth| value.verdict.at_clock(depth.plies, clock, phase.limit);
        let rounded = value.least < value.most;
        let must_settle = rounded && (precision == Precision::Plies || at_clock(value.least) != at_clock(value.most));

        let mut depth = value.least;
        if must_settle
            && let Some(fate) = Fate::of(value.verdict)
            && !Search::new(self, phase, Rounding::Settle).within(position, fate, value.least)?
        {
            depth = value.most;
        }

        let verdict = at_clock(depth);
        let cause = if value.verdict.is_drawn_by_rule() {
            Cause::Length
        } else {
            Cause::Clock
        };
        // Files give mate as -1.
        let dtz = value.least.shown(phase.limit).max(1);
        let judgement = Judgement {
            verdict,
            cause: verdict.is_drawn_by_rule().then_some(cause),
            dtz: value.verdict.sign() as i32 * dtz as i32,
            rounded,
            plies: depth.shown(phase.limit),
            exact: !rounded || must_settle,
            has_distance: true,
            clock,
            limit: phase.limit,
            method: phase.route.method(),
        };
        Ok(Settled { judgement, depth })
    }
}
