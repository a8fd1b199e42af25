//! The one clock-aware prober: verdicts, ranked moves and best lines, from Syzygy files or the store.

mod brief;
mod choose;
mod depth;
mod line;
mod needs;
mod prober;
mod shelf;
mod tries;
mod unlimited;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color, Move, Position};

use self::shelf::Shelf;
use crate::chess::as_text;
use crate::chess::material::Material;
use crate::chess::rules::{Cause, Limit, Verdict};
use crate::engine::plan::{Method, Source};
use crate::error::{Error, Result};

pub use choose::RankedMove;
pub use line::Line;
pub(crate) use prober::{Probed, Prober, Stop};

/// What a position is worth to the side to move, at its clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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
    /// False for a decided position under no limit that comes from a WDL file of six or seven men.
    /// `dtz` and `plies` are then 0.
    pub has_distance: bool,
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

    pub fn is_mate(&self) -> bool {
        self.verdict == Verdict::Loss && self.has_distance && self.plies == 0
    }

    /// `dtz`, if there is one.
    pub fn known_dtz(&self) -> Option<i32> {
        self.has_distance.then_some(self.dtz)
    }

    /// The plies left before the defender can claim.
    pub fn plies_left(&self) -> u32 {
        self.limit.plies().saturating_sub(self.clock)
    }

    /// `29 plies`, or `29 or 30 plies` where rounding was left unsettled.
    pub fn plies_in_words(&self) -> String {
        match (self.exact, self.plies) {
            _ if !self.has_distance => "an unknown number of plies".into(),
            (true, 1) => "1 ply".into(),
            (true, plies) => format!("{plies} plies"),
            (false, plies) => format!("{plies} or {} plies", plies + 1),
        }
    }

    /// The verdict that the position would have at clock 0.
    pub fn at_clock_zero(&self) -> Verdict {
        if self.cause == Some(Cause::Clock) {
            self.verdict.in_theory()
        } else {
            self.verdict
        }
    }
}

/// A judgement, and a move that keeps its verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// What the position is worth.
    pub judgement: Judgement,
    /// `None` if the game is over, or the tables after the move are missing.
    #[serde(with = "as_text")]
    pub best_move: Option<Move>,
}

/// How far to go in settling what a table rounds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
/// let judge = Judge::new(Source::new(Tables::embedded()));
/// let philidor = parse_position("3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 72 120")?;
/// let judgement = judge.judge(&philidor)?.judgement;
/// assert_eq!((judgement.verdict, judgement.cause), (Verdict::CursedWin, Some(Cause::Clock)));
/// assert_eq!(judgement.spare(), Some(-1));
/// # Ok::<(), halfmove::Error>(())
/// ```
///
/// Threads may share a judge.
///
/// ```
/// # use halfmove::{Judge, Source, Tables, Verdict, parse_position};
/// let judge = Judge::new(Source::new(Tables::embedded()).solving());
/// let verdict = |fen| judge.judge(&parse_position(fen).unwrap()).unwrap().judgement.verdict;
/// std::thread::scope(|scope| {
///     scope.spawn(|| assert_eq!(verdict("8/8/8/8/8/8/k7/6KR w"), Verdict::Win));
///     scope.spawn(|| assert_eq!(verdict("8/8/8/8/8/8/k7/6KN w"), Verdict::Draw));
/// });
/// ```
pub struct Judge {
    source: Source,
    /// Replaced when the store has changed. Questions that are under way keep the one that they began with.
    shelf: Mutex<Arc<Shelf>>,
    foresight: Mutex<Option<Foresight>>,
}

type Foresight = Box<dyn FnOnce() -> BTreeSet<Material> + Send>;

/// How much of the store's files may stay in memory. Questions that are asked in the files' order seldom come back.
const MOST_RESIDENT: usize = 144 << 20;
const MOST_RESIDENT_IN_ORDER: usize = 48 << 20;

/// Positions that are alike in this lie close together in a file.
pub fn whereabouts(position: &Chess) -> impl Ord + Send + use<> {
    let board = position.board();
    (
        Material::of(board).normalized(),
        board.pawns().0,
        board.king_of(Color::White),
    )
}

impl Judge {
    /// A judge that draws on `source`. What it has to solve goes to the source's store.
    pub fn new(source: Source) -> Judge {
        Judge {
            shelf: Mutex::new(Arc::new(Shelf::new(source.clone()))),
            source,
            foresight: Mutex::default(),
        }
    }

    /// `foresee` names the endgames that later questions will need, so that all are solved under one announcement.
    pub fn expect(&self, foresee: impl FnOnce() -> BTreeSet<Material> + Send + 'static) {
        *self.foresight.lock().expect("no holder panics") = Some(Box::new(foresee));
    }

    fn shelf(&self) -> Arc<Shelf> {
        Arc::clone(&self.shelf.lock().expect("no holder panics"))
    }

    /// The verdict of one position, and a best move.
    pub fn judge(&self, position: &Chess) -> Result<Answer> {
        self.one(|prober| prober.answer(position, Precision::Verdict))
    }

    /// The same for many positions, on all threads, in order.
    pub fn judge_all(&self, positions: &[Chess], precision: Precision) -> Vec<Result<Answer>> {
        self.each_by(positions, whereabouts, |prober, position| {
            prober.answer(position, precision)
        })
    }

    /// Every legal move with its verdict for the mover, best first.
    pub fn moves(&self, position: &Chess) -> Result<Vec<RankedMove>> {
        self.one(|prober| prober.moves(position, Precision::Verdict))
    }

    /// Best play to the end.
    pub fn line(&self, position: &Chess) -> Result<Line> {
        self.one(|prober| prober.line(position))
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn one<R: Send>(&self, ask: impl Fn(&Prober) -> Probed<R> + Sync) -> Result<R> {
        self.each(&[()], |prober, ()| ask(prober))
            .pop()
            .expect("one question has one answer")
    }

    /// Asks about each item, on all threads.
    pub fn each<T: Sync, R: Send>(&self, items: &[T], ask: impl Fn(&Prober, &T) -> Probed<R> + Sync) -> Vec<Result<R>> {
        self.ask_in_turn(items, (0..items.len()).collect(), MOST_RESIDENT, ask)
    }

    /// The same, asking in the order of `key` and answering in that of the items.
    pub fn each_by<T: Sync, K: Ord + Send, R: Send>(
        &self,
        items: &[T],
        key: impl Fn(&T) -> K + Sync,
        ask: impl Fn(&Prober, &T) -> Probed<R> + Sync,
    ) -> Vec<Result<R>> {
        let mut order: Vec<_> = (0..items.len()).collect();
        order.par_sort_by_cached_key(|&at| key(&items[at]));
        self.ask_in_turn(items, order, MOST_RESIDENT_IN_ORDER, ask)
    }

    /// Asks about the `open` items. One that needs an endgame solved is asked again once that is done, so that solving
    /// has every thread and happens once for all that wait on it.
    fn ask_in_turn<T: Sync, R: Send>(
        &self,
        items: &[T],
        mut open: Vec<usize>,
        most_resident: usize,
        ask: impl Fn(&Prober, &T) -> Probed<R> + Sync,
    ) -> Vec<Result<R>> {
        let mut results = items.iter().map(|_| None).collect::<Vec<_>>();
        let mut repaired = BTreeSet::new();
        while !open.is_empty() {
            let shelf = self.shelf();
            let try_one = |&at: &usize| {
                self.source().store().trim(most_resident);
                ask(&Prober::new(&shelf), &items[at])
            };
            let tried: Vec<_> = open.par_iter().with_max_len(16).map(try_one).collect();
            let mut waiting = BTreeMap::<Material, Vec<usize>>::new();
            let mut damaged = BTreeSet::new();
            let mut new = BTreeMap::new();
            for (at, tried) in std::mem::take(&mut open).into_iter().zip(tried) {
                match tried {
                    Ok(result) => results[at] = Some(Ok(result)),
                    Err(Stop::Failed(Error::BadSolution { endgame, .. })) if !repaired.contains(&endgame) => {
                        damaged.insert(endgame);
                        open.push(at);
                    }
                    // It may have been solved since the shelf looked.
                    Err(Stop::Failed(Error::NotSolved { endgame, .. }))
                        if *new.entry(endgame).or_insert_with(|| self.is_new(&shelf, endgame)) =>
                    {
                        open.push(at);
                    }
                    Err(Stop::Failed(error)) => results[at] = Some(Err(error)),
                    Err(Stop::Unsolved(material)) => waiting.entry(material).or_default().push(at),
                }
            }
            damaged.iter().for_each(|&endgame| shelf.discard(endgame));
            let supplied = self.supply(waiting.keys().copied().collect());
            if !supplied.is_empty() || !damaged.is_empty() || new.values().any(|&is_new| is_new) {
                *self.shelf.lock().expect("no holder panics") = Arc::new(shelf.looking_again());
            }
            repaired.append(&mut damaged);
            for (supplied, waiting) in supplied.into_iter().zip(waiting.into_values()) {
                match supplied {
                    Ok(()) => open.extend(waiting),
                    Err(error) => waiting
                        .into_iter()
                        .for_each(|at| results[at] = Some(Err(error.clone()))),
                }
            }
        }
        results
            .into_iter()
            .map(|result| result.expect("every item is resolved"))
            .collect()
    }

    fn is_new(&self, shelf: &Shelf, endgame: Material) -> bool {
        shelf.solution(endgame, shelf.entry(endgame).0).is_none() && self.source.stored(endgame).is_some()
    }

    /// Has these endgames put in the store.
    fn supply(&self, endgames: Vec<Material>) -> Vec<Result<()>> {
        let source = &self.source;
        let is_solved =
            |material: &Material| source.check_unasked(*material).is_ok() && source.method(*material) == Method::Solver;
        if endgames.iter().any(is_solved) {
            let foresight = self.foresight.lock().expect("no holder panics").take();
            let foreseen = foresight.map(|foresee| foresee()).unwrap_or_default();
            // A failure comes up again below, for the endgames that it concerns.
            let _ = source.solve(endgames.iter().copied().chain(foreseen).filter(is_solved));
        }
        endgames.into_iter().map(|material| source.solve([material])).collect()
    }
}
