//! Verdicts without distances, which take a fraction of the probes.

use shakmaty::{Chess, Position};

use super::judgement::{Judgement, Precision};
use super::prober::{Phase, Probed, Prober};
use crate::chess::rules::Verdict;

impl Phase<'_> {
    /// The judgement of a position whose verdict the rule leaves alone.
    pub(super) fn without_distance(self, position: &Chess, verdict: Verdict) -> Judgement {
        let is_mate = verdict == Verdict::Loss && position.is_checkmate();
        let has_distance = is_mate || verdict == Verdict::Draw;
        Judgement {
            verdict,
            cause: None,
            dtz: -i32::from(is_mate),
            rounded: false,
            plies: 0,
            exact: has_distance,
            has_distance,
            clock: position.halfmoves(),
            limit: self.limit,
            method: self.route.method(),
        }
    }
}

impl Prober<'_> {
    /// The judgement, which lacks its distance where no win of this phase could be late at this clock.
    pub fn brief_judgement(&self, position: &Chess) -> Probed<Judgement> {
        let phase = self.phase(position)?;
        let longest = match phase.solution {
            Some(solution) => Some(solution.longest),
            None if phase.has_distances() && !phase.is_bare_kings() => self.shelf.source.tables().longest(position)?,
            None => None,
        };
        // One ply more allows for a position that the source does not hold.
        if longest.is_some_and(|plies| position.halfmoves().saturating_add(plies) < phase.limit.plies()) {
            let verdict = self.verdict_in(phase, position)?;
            if !verdict.is_drawn_by_rule() {
                return Ok(phase.without_distance(position, verdict));
            }
        }
        self.judgement(position, Precision::Verdict)
    }
}
