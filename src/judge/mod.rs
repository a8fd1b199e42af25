//! The verdict, the ranked moves and the best line of a position at its clock, from whichever source is best.

mod batch;
mod brief;
mod choose;
mod depth;
mod judgement;
mod line;
mod needs;
mod prober;
mod rank;
mod search;
mod shelf;
mod tries;
mod unlimited;

use std::fmt;
use std::sync::{Arc, Mutex};

use shakmaty::Chess;

use self::batch::Foresight;
use self::shelf::Shelf;
use crate::engine::plan::Source;
use crate::error::Result;

pub(crate) use batch::place_in_file;
pub use judgement::{Answer, Judgement, Precision};
pub use line::Line;
pub(crate) use prober::{Probed, Prober, Stop};
pub use rank::RankedMove;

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

impl Judge {
    /// A judge that draws on `source`. What it has to solve goes to the source's store.
    pub fn new(source: Source) -> Judge {
        Judge {
            shelf: Mutex::new(Arc::new(Shelf::new(source.clone()))),
            source,
            foresight: Mutex::default(),
        }
    }

    /// What it draws on.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The verdict of one position, and a best move.
    pub fn judge(&self, position: &Chess) -> Result<Answer> {
        self.one(|prober| prober.answer(position, Precision::Verdict))
    }

    /// The same for many positions, on all threads, in order.
    pub fn judge_all(&self, positions: &[Chess], precision: Precision) -> Vec<Result<Answer>> {
        self.each_by(positions, place_in_file, |prober, position| {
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
}

impl fmt::Debug for Judge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Judge")
            .field("source", &self.source)
            .finish_non_exhaustive()
    }
}
