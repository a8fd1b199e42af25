//! What a position is worth at clock 0, from whichever source has it.

use std::cell::Cell;
use std::sync::atomic::Ordering;

use shakmaty::{Chess, Position};

use super::shelf::{Entry, Shelf};
use crate::chess::material;
use crate::chess::material::Material;
use crate::chess::rules::{Depth, Limit, Verdict, after};
use crate::engine::plan;
use crate::engine::plan::Method;
use crate::engine::store::Solution;
use crate::error::Error;

/// Searches in one endgame turn to solving it after this many probes, which cost about as much: for up to four men,
/// and for five.
const PROBES_BEFORE_SOLVING: [u64; 2] = [10_000, 300_000];
/// Where the endgame cannot be solved, a search gives up after this many probes.
const PROBE_LIMIT: u64 = 5_000_000;

/// Why a question has no answer yet, or none at all.
pub enum Stop {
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

/// A verdict at clock 0, and bounds on its depth.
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
pub struct Prober<'a> {
    pub(super) shelf: &'a Shelf,
    /// Probes of table files since `spend` was last called, and in searches altogether.
    probes: Cell<u64>,
    spent: Cell<u64>,
}

/// What does not change between zeroing moves.
#[derive(Clone, Copy)]
pub(super) struct Phase<'a> {
    /// Under its Syzygy name, and whether the board has the other colouring.
    pub material: Material,
    swapped: bool,
    pub limit: Limit,
    pub method: Method,
    /// Whether the source has more than verdicts.
    pub has_distances: bool,
    /// Where values are read, unless that is in files.
    pub solution: Option<&'a Solution>,
    entry: Option<&'a Entry>,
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
        self.phase_for(position, true)
    }

    fn phase_for(&self, position: &Chess, wants_distances: bool) -> Probed<Phase<'a>> {
        let on_the_board = Material::of(position.board());
        let material = on_the_board.normalized();
        if material.men() > material::MAX_MEN {
            return Err(
                Error::Uncovered(format!("{} men; tables end at {}", material.men(), material::MAX_MEN)).into(),
            );
        }
        if position.castles().any() {
            return Err(Error::Uncovered("castling rights, which no table covers".into()).into());
        }
        let (entry, ways) = self.shelf.entry(material);
        let method = if wants_distances {
            ways.method
        } else {
            ways.method_of_verdicts
        };
        let is_solved = method == Method::Solver && material.men() > 2;
        let solution = is_solved.then(|| self.shelf.solution(material, entry)).flatten();
        if is_solved && solution.is_none() {
            self.shelf.source.check_unasked(material)?;
            return Err(Stop::Unsolved(material));
        }
        let swapped = material != on_the_board;
        Ok(Phase {
            material,
            swapped,
            limit: ways.limit,
            method,
            has_distances: ways.has_distances,
            solution,
            entry,
        })
    }

    /// The same phase, read from the store if that has it, since the store does not round.
    pub(super) fn exact(&self, phase: Phase<'a>) -> Phase<'a> {
        Phase {
            solution: phase
                .solution
                .or_else(|| self.shelf.solution(phase.material, phase.entry)),
            ..phase
        }
    }

    /// The verdict at clock 0.
    pub fn fresh_verdict(&self, position: &Chess) -> Probed<Verdict> {
        self.verdict_in(self.phase_for(position, false)?, position)
    }

    pub(super) fn verdict_in(&self, phase: Phase, position: &Chess) -> Probed<Verdict> {
        if phase.material.men() == 2 {
            return Ok(Verdict::Draw);
        }
        let Some(solution) = phase.solution else {
            self.probes.update(|probes| probes + 1);
            let verdict = self.shelf.source.tables().probe_verdict(position)?;
            return Ok(if phase.has_distances {
                verdict
            } else {
                verdict.in_theory()
            });
        };
        let decided = |wins| solution.verdict(position.board(), position.turn(), wins, phase.swapped);
        let plain = decided(true)?
            .map_or_else(|| decided(false), |win| Ok(Some(win)))?
            .unwrap_or(Verdict::Draw);
        if position.maybe_ep_square().is_none() {
            return Ok(plain);
        }
        let captures = position.en_passant_moves();
        let forced = !captures.is_empty() && captures.len() == position.legal_moves().len();
        let start = if forced { Verdict::Loss } else { plain };
        captures.into_iter().try_fold(start, |best, capture| {
            Ok(best.max(-self.fresh_verdict(&after(position, capture))?))
        })
    }

    /// The verdict at clock 0, if the side to move `wins` in theory or else loses. That is half the work for the store.
    pub(super) fn verdict_if(&self, phase: Phase, position: &Chess, wins: bool) -> Probed<Option<Verdict>> {
        match phase.solution.filter(|_| position.maybe_ep_square().is_none()) {
            Some(solution) => Ok(solution.verdict(position.board(), position.turn(), wins, phase.swapped)?),
            None => Ok(Some(self.verdict_in(phase, position)?)
                .filter(|verdict| verdict.in_theory() == if wins { Verdict::Win } else { Verdict::Loss })),
        }
    }

    /// The source's own value; `None` where it has none and one must look a ply ahead. The store has those of wins.
    pub(super) fn stored(&self, phase: Phase, position: &Chess) -> Probed<Option<Value>> {
        if phase.material.men() == 2 {
            return Ok(Some(Value::DRAW));
        }
        if let Some(solution) = phase.solution {
            let mut depth = solution.depth_of_win(position.board(), position.turn(), phase.swapped)?;
            for capture in position
                .maybe_ep_square()
                .map(|_| position.en_passant_moves())
                .into_iter()
                .flatten()
            {
                let verdict = -self.fresh_verdict(&after(position, capture))?;
                depth = depth
                    .into_iter()
                    .chain((verdict.wins_in_theory()).then(|| Depth::of_zeroing(verdict)))
                    .min();
            }
            return Ok(depth.map(|depth| Value::exactly(depth.verdict(true), depth)));
        }
        let tables = self.shelf.source.tables();
        if tables.distances(position)?.is_none() {
            return Ok(None);
        }
        self.probes.update(|probes| probes + 1);
        let dtz = tables.probe_dtz(position)?;
        let least = Depth::of_shown(dtz.value.unsigned_abs(), Limit::FIFTY);
        Ok(Some(match dtz.value {
            0 => Value::DRAW,
            -1 if position.is_checkmate() => Value::exactly(Verdict::Loss, Depth::MATE),
            value => Value {
                verdict: least.verdict(value > 0),
                least,
                most: Depth {
                    plies: least.plies + u32::from(dtz.rounded),
                    ..least
                },
            },
        }))
    }

    /// Books the probes made since the last call, and stops the search once solving would be the cheaper way.
    pub(super) fn spend(&self, phase: Phase) -> Probed<()> {
        let probes = self.probes.take();
        let men = phase.material.men();
        self.spent.update(|spent| spent + probes);
        if let Some(entry) = phase.entry.filter(|_| men <= plan::UNASKED_MEN) {
            let searched = entry.searched.fetch_add(probes, Ordering::Relaxed);
            if searched >= PROBES_BEFORE_SOLVING[usize::from(men == plan::UNASKED_MEN)] {
                return Err(Stop::Unsolved(phase.material));
            }
        }
        if self.spent.get() > PROBE_LIMIT {
            return Err(Error::Uncovered(
                "the table rounds this distance, and a bounded search could not settle it".into(),
            )
            .into());
        }
        Ok(())
    }
}
