//! What a position is worth at clock 0, from whichever source has it.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use shakmaty::{Chess, Position};

use super::shelf::{Entry, Shelf};
use crate::chess::material::Material;
use crate::chess::rules::{Depth, Limit, Verdict, after};
use crate::engine::atlas::Sides;
use crate::engine::plan::{Need, Route, UNASKED_MEN, check_men};
use crate::engine::store::Solution;
use crate::error::{Error, Result};

/// Searches in one endgame turn to solving it after this many probes, which cost about as much.
const PROBES_WORTH_FOUR_MEN: u64 = 10_000;
const PROBES_WORTH_FIVE_MEN: u64 = 300_000;
/// Where the endgame cannot be solved, a search gives up after this many probes.
const PROBE_LIMIT: u64 = 5_000_000;

/// Why a question has no answer yet, or none at all.
pub(crate) enum Stop {
    /// This endgame is to be in the store first.
    Unsolved(Material),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Failed(error)
    }
}

pub(crate) type Probed<T> = Result<T, Stop>;

/// How a decided position ends in theory, for the side to move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Wins,
    Loses,
}

impl Fate {
    /// `None` for a draw.
    pub fn of(verdict: Verdict) -> Option<Fate> {
        match verdict.in_theory() {
            Verdict::Win => Some(Fate::Wins),
            Verdict::Loss => Some(Fate::Loses),
            _ => None,
        }
    }
}

/// A verdict at clock 0, and bounds on its depth. They differ where a file rounds.
#[derive(Debug, Clone, Copy)]
pub(super) struct Value {
    pub verdict: Verdict,
    pub least: Depth,
    pub most: Depth,
}

impl Value {
    pub const DRAW: Value = Value::exactly(Verdict::Draw, Depth::MATE);

    pub const fn exactly(verdict: Verdict, depth: Depth) -> Value {
        Value {
            verdict,
            least: depth,
            most: depth,
        }
    }
}

/// Answers questions with what the shelf holds, and says so when it needs more.
pub(crate) struct Prober<'a> {
    pub(super) shelf: &'a Shelf,
    /// Probes of table files since `spend` was last called.
    probes: Cell<u64>,
    /// Those of all searches for this question.
    spent: Cell<u64>,
}

/// What does not change between zeroing moves.
#[derive(Clone, Copy)]
pub(super) struct Phase<'a> {
    /// Under its Syzygy name.
    pub material: Material,
    /// Whether the board has the other colouring.
    is_swapped: bool,
    pub limit: Limit,
    pub route: Route,
    /// Where values are read, unless that is in files.
    pub solution: Option<&'a Solution>,
    entry: Option<&'a Entry>,
}

impl Phase<'_> {
    /// Whether the source has more than verdicts.
    pub fn has_distances(self) -> bool {
        self.route != Route::VerdictFiles
    }

    pub fn is_bare_kings(self) -> bool {
        self.material.men() == 2
    }

    /// The stored verdict, without en passant rights, if the side to move meets this fate.
    fn stored_verdict(self, solution: &Solution, position: &Chess, fate: Fate) -> Result<Option<Verdict>> {
        let turn = position.turn();
        let winner = if fate == Fate::Wins { turn } else { !turn };
        solution.verdict(position.board(), Sides { turn, winner }, self.is_swapped)
    }
}

impl<'a> Prober<'a> {
    pub(super) fn new(shelf: &'a Shelf) -> Prober<'a> {
        Prober {
            shelf,
            probes: Cell::new(0),
            spent: Cell::new(0),
        }
    }

    pub(super) fn phase(&self, position: &Chess) -> Probed<Phase<'a>> {
        self.phase_for(position, Need::Distances)
    }

    fn phase_for(&self, position: &Chess, need: Need) -> Probed<Phase<'a>> {
        let on_the_board = Material::of(position.board());
        let material = on_the_board.normalized();
        check_men(material)?;
        if position.castles().any() {
            return Err(Error::Uncovered("castling rights, which no table covers".into()).into());
        }

        let entry = self.shelf.entry(material);
        let mut phase = Phase {
            material,
            is_swapped: material != on_the_board,
            limit: self.shelf.source.limits().of(material),
            route: self.shelf.route(material, need, entry),
            solution: None,
            entry,
        };
        if phase.route == Route::Solver && !phase.is_bare_kings() {
            phase.solution = self.shelf.solution(material, entry);
            if phase.solution.is_none() {
                self.shelf.source.check_unasked(material)?;
                return Err(Stop::Unsolved(material));
            }
        }
        Ok(phase)
    }

    /// The same phase, read from the store if that has it, since the store does not round.
    pub(super) fn exact(&self, phase: Phase<'a>) -> Phase<'a> {
        let solution = phase
            .solution
            .or_else(|| self.shelf.solution(phase.material, phase.entry));
        Phase { solution, ..phase }
    }

    /// The verdict at clock 0.
    pub fn fresh_verdict(&self, position: &Chess) -> Probed<Verdict> {
        self.verdict_in(self.phase_for(position, Need::Verdicts)?, position)
    }

    pub(super) fn verdict_in(&self, phase: Phase, position: &Chess) -> Probed<Verdict> {
        if phase.is_bare_kings() {
            return Ok(Verdict::Draw);
        }
        let Some(solution) = phase.solution else {
            self.probes.update(|probes| probes + 1);
            let verdict = self.shelf.source.tables().probe_verdict(position)?;
            return Ok(if phase.has_distances() {
                verdict
            } else {
                verdict.in_theory()
            });
        };
        let stored = match phase.stored_verdict(solution, position, Fate::Wins)? {
            Some(win) => win,
            None => phase
                .stored_verdict(solution, position, Fate::Loses)?
                .unwrap_or(Verdict::Draw),
        };
        if position.maybe_ep_square().is_none() {
            return Ok(stored);
        }

        // The store knows no en passant. Where only that is legal, it has taken the position for mate or stalemate.
        let captures = position.en_passant_moves();
        let is_forced = !captures.is_empty() && captures.len() == position.legal_moves().len();
        let mut best = if is_forced { Verdict::Loss } else { stored };
        for capture in captures {
            best = best.max(-self.fresh_verdict(&after(position, capture))?);
        }
        Ok(best)
    }

    /// The verdict at clock 0, if the side to move meets this fate. That is half the work for the store.
    pub(super) fn verdict_if(&self, phase: Phase, position: &Chess, fate: Fate) -> Probed<Option<Verdict>> {
        if let Some(solution) = phase.solution
            && position.maybe_ep_square().is_none()
        {
            return Ok(phase.stored_verdict(solution, position, fate)?);
        }
        let verdict = self.verdict_in(phase, position)?;
        Ok((Fate::of(verdict) == Some(fate)).then_some(verdict))
    }

    /// The source's own value; `None` where it has none, and one must look a ply ahead.
    pub(super) fn own_value(&self, phase: Phase, position: &Chess) -> Probed<Option<Value>> {
        match phase.solution {
            _ if phase.is_bare_kings() => Ok(Some(Value::DRAW)),
            Some(solution) => self.value_in_store(phase, solution, position),
            None => self.value_in_files(position),
        }
    }

    /// The store has the depths of wins alone.
    fn value_in_store(&self, phase: Phase, solution: &Solution, position: &Chess) -> Probed<Option<Value>> {
        let mut quickest = solution.depth_of_win(position.board(), position.turn(), phase.is_swapped)?;
        if position.maybe_ep_square().is_some() {
            for capture in position.en_passant_moves() {
                let verdict = -self.fresh_verdict(&after(position, capture))?;
                let depth = Depth::of_zeroing(verdict);
                if verdict.wins_in_theory() && quickest.is_none_or(|quickest| depth < quickest) {
                    quickest = Some(depth);
                }
            }
        }
        Ok(quickest.map(|depth| Value::exactly(depth.winners_verdict(), depth)))
    }

    /// A DTZ file has the depths of one side to move alone.
    fn value_in_files(&self, position: &Chess) -> Probed<Option<Value>> {
        let tables = self.shelf.source.tables();
        if tables.distances(position)?.is_none() {
            return Ok(None);
        }
        self.probes.update(|probes| probes + 1);
        let dtz = tables.probe_dtz(position)?;
        if dtz.value == 0 {
            return Ok(Some(Value::DRAW));
        }
        if dtz.value == -1 && position.is_checkmate() {
            return Ok(Some(Value::exactly(Verdict::Loss, Depth::MATE)));
        }
        let least = Depth::of_shown(dtz.value.unsigned_abs(), Limit::FIFTY);
        let mut most = least;
        most.plies += u32::from(dtz.rounded);
        Ok(Some(Value {
            verdict: least.verdict(dtz.value > 0),
            least,
            most,
        }))
    }

    /// Books the probes made since the last call, and stops the search once solving would be the cheaper way.
    pub(super) fn spend(&self, phase: Phase) -> Probed<()> {
        self.shelf.source.cancel().check()?;
        let probes = self.probes.take();
        self.spent.update(|spent| spent + probes);

        let men = phase.material.men();
        if let Some(entry) = phase.entry
            && men <= UNASKED_MEN
        {
            let worth = if men == UNASKED_MEN {
                PROBES_WORTH_FIVE_MEN
            } else {
                PROBES_WORTH_FOUR_MEN
            };
            if entry.searched.fetch_add(probes, Relaxed) >= worth {
                return Err(Stop::Unsolved(phase.material));
            }
        }
        if self.spent.get() > PROBE_LIMIT {
            let why = "the table rounds this distance, and a bounded search could not settle it";
            return Err(Error::Uncovered(why.into()).into());
        }
        Ok(())
    }
}
