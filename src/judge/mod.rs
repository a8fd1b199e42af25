//! The one clock-aware prober: verdicts, ranked moves and best lines, from single probes or an atlas.

mod choose;
mod depth;
mod line;
mod needs;
mod prober;
mod tries;

use std::collections::BTreeMap;

pub use choose::RankedMove;
pub use line::Line;
pub(crate) use prober::{Probed, Prober, Stop};
use rayon::prelude::*;
use shakmaty::{Chess, Move};

use self::prober::Shelf;
use crate::{
    Cause, Limit, Material, Method, Result, Source, Verdict,
    atlas::{Lookup, MAX_MEN},
};

/// Atlases that no waiting position needs are dropped beyond this.
const ATLAS_BYTES: usize = 1 << 30;

/// What a position is worth to the side to move, at its clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Judgement {
    /// The verdict at the position's clock. Always exact.
    pub verdict: Verdict,
    /// Why it is drawn by rule, if it is.
    pub cause: Option<Cause>,
    /// The table's DTZ: negative for a loss, and -1 for mate.
    pub dtz: i32,
    /// Whether `dtz` may be one ply short.
    pub rounded: bool,
    /// The distance to zeroing, or the cursed depth where the cause is length. 0 for a draw or mate.
    pub plies: u32,
    /// Whether `plies` is certain. If not, the truth may be one more, and the verdict does not depend on it.
    pub exact: bool,
    /// The position's clock.
    pub clock: u32,
    /// The limit in force.
    pub limit: Limit,
    /// Where the verdict comes from.
    pub method: Method,
}

impl Judgement {
    /// The plies that the winner has to spare; negative if the win is late.
    pub fn spare(&self) -> Option<i64> {
        let timed = self.plies > 0 && self.cause != Some(Cause::Length) && self.limit != Limit::None;
        timed.then(|| i64::from(self.limit.plies()) - i64::from(self.clock) - i64::from(self.plies))
    }

    /// The plies left before the defender can claim.
    pub(crate) fn plies_left(&self) -> u32 {
        self.limit.plies().saturating_sub(self.clock)
    }

    /// `29 plies`, or `29 or 30 plies` where rounding was left unsettled.
    pub(crate) fn plies_in_words(&self) -> String {
        match (self.exact, self.plies) {
            (true, 1) => "1 ply".into(),
            (true, plies) => format!("{plies} plies"),
            (false, plies) => format!("{plies} or {} plies", plies + 1),
        }
    }

    /// The verdict that the position would have at clock 0.
    pub fn at_clock_zero(&self) -> Verdict {
        if self.cause == Some(Cause::Clock) { self.verdict.in_theory() } else { self.verdict }
    }
}

/// A judgement, and a move that keeps its verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// What the position is worth.
    pub judgement: Judgement,
    /// `None` if the game is over, or the tables after the move are missing.
    pub best_move: Option<Move>,
}

/// How far to go in settling what a table rounds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// Only where the verdict hangs on it.
    Verdict,
    /// Always.
    Plies,
}

/// Judges positions at their clocks.
///
/// ```
/// use halfmove::{Cause, Judge, Source, Tables, Verdict, parse_position};
///
/// let mut judge = Judge::new(Source::new(Tables::embedded()));
/// let philidor = parse_position("3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 72 120")?;
/// let judgement = judge.judge(&philidor)?.judgement;
/// assert_eq!((judgement.verdict, judgement.cause), (Verdict::CursedWin, Some(Cause::Clock)));
/// assert_eq!(judgement.spare(), Some(-1));
/// # Ok::<(), halfmove::Error>(())
/// ```
pub struct Judge {
    shelf: Shelf,
    /// The atlases that waiting positions have asked for.
    pinned: Vec<Material>,
}

impl Judge {
    /// A judge that draws on `source`. It keeps the endgames that it has to solve, up to about a gigabyte.
    pub fn new(source: Source) -> Judge {
        Judge { shelf: Shelf::new(source), pinned: Vec::new() }
    }

    /// The verdict of one position, and a best move.
    pub fn judge(&mut self, position: &Chess) -> Result<Answer> {
        self.one(|prober| prober.answer(position, Precision::Verdict))
    }

    /// The same for many positions, on all threads, in order.
    pub fn judge_all(&mut self, positions: &[Chess], precision: Precision) -> Vec<Result<Answer>> {
        self.each(positions, |prober, position| prober.answer(position, precision))
    }

    /// Every legal move with its verdict for the mover, best first.
    pub fn moves(&mut self, position: &Chess) -> Result<Vec<RankedMove>> {
        self.one(|prober| prober.moves(position, Precision::Verdict))
    }

    /// Best play to the end.
    pub fn line(&mut self, position: &Chess) -> Result<Line> {
        self.one(|prober| prober.line(position))
    }

    pub(crate) fn source(&self) -> &Source {
        &self.shelf.source
    }

    pub(crate) fn one<R: Send>(&mut self, ask: impl Fn(&Prober) -> Probed<R> + Sync) -> Result<R> {
        self.each(&[()], |prober, ()| ask(prober)).pop().expect("one question has one answer")
    }

    /// Asks about each item, on all threads. An item that needs an atlas is asked again once that is filled,
    /// so that filling has every thread and happens once for all the items that wait on it.
    pub(crate) fn each<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        ask: impl Fn(&Prober, &T) -> Probed<R> + Sync,
    ) -> Vec<Result<R>> {
        let mut results: Vec<_> = items.iter().map(|_| None).collect();
        self.resolve((0..items.len()).collect(), &mut results, &|prober, at| ask(prober, &items[at]));
        results.into_iter().map(|result| result.expect("every item is resolved")).collect()
    }

    fn resolve<R: Send>(
        &mut self,
        open: Vec<usize>,
        results: &mut [Option<Result<R>>],
        ask: &(dyn Fn(&Prober, usize) -> Probed<R> + Sync),
    ) {
        let tried: Vec<_> = open.par_iter().with_max_len(64).map(|&at| ask(&Prober::new(&self.shelf), at)).collect();
        let mut waiting: BTreeMap<Material, Vec<usize>> = BTreeMap::new();
        for (at, tried) in open.into_iter().zip(tried) {
            match tried {
                Ok(result) => results[at] = Some(Ok(result)),
                Err(Stop::Failed(error)) => results[at] = Some(Err(error)),
                Err(Stop::Needs(material)) => waiting.entry(material).or_default().push(at),
            }
        }
        for (material, open) in waiting {
            self.pinned.push(material);
            match self.load(material) {
                Ok(()) => self.resolve(open, results, ask),
                Err(error) => open.into_iter().for_each(|at| results[at] = Some(Err(error.clone()))),
            }
            self.pinned.pop();
        }
    }

    fn load(&mut self, material: Material) -> Result<()> {
        let Shelf { source, atlases, searched, .. } = &mut self.shelf;
        if atlases.contains_key(&material) {
            return Ok(());
        }
        if atlases.values().map(Lookup::bytes).sum::<usize>() > ATLAS_BYTES {
            atlases.retain(|kept, _| kept.men() < MAX_MEN || self.pinned.contains(kept));
        }
        searched.entry(material).and_modify(|searched| *searched.get_mut() = 0);
        // The solver passes through the smaller endgames anyway, and best moves lead into them.
        let mut wanted = vec![material];
        if source.method(material) == Method::Solver {
            let smaller = material.reachable().into_iter().filter(|next| (3..MAX_MEN).contains(&next.men()));
            wanted
                .extend(smaller.filter(|&next| {
                    source.method(next) == Method::Solver && !atlases.contains_key(&next.normalized())
                }));
        }
        atlases.extend(
            Lookup::fill(source, &wanted)?.into_iter().map(|(material, lookup)| (material.normalized(), lookup)),
        );
        Ok(())
    }
}
