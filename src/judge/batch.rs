//! Asks many questions at once, and has solved what they turn out to need.
//!
//! A question that needs an endgame solved stops and says so. It is asked again once that is done, so that solving has
//! every thread, and happens once for all that wait on it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use shakmaty::{Chess, Color, Position};

use super::Judge;
use super::prober::{Probed, Prober, Stop};
use super::shelf::Shelf;
use crate::chess::material::Material;
use crate::engine::plan::{Method, UNASKED_MEN};
use crate::error::{Error, Result};

/// Names the endgames that later questions will need.
pub(super) type Foresight = Box<dyn FnOnce() -> BTreeSet<Material> + Send>;

/// How much of the store's files may stay in memory. Questions that are asked in the files' order seldom come back.
const MOST_RESIDENT: usize = 144 << 20;
const MOST_RESIDENT_IN_ORDER: usize = 48 << 20;

/// Positions that are alike in this lie close together in a file.
pub(crate) fn place_in_file(position: &Chess) -> impl Ord + Send + use<> {
    let board = position.board();
    (
        Material::of(board).normalized(),
        board.pawns().0,
        board.king_of(Color::White),
    )
}

/// Asks the question of this number.
type Ask<'a, R> = &'a (dyn Fn(&Prober, usize) -> Probed<R> + Sync);

/// The questions that one round has left without an answer, by their numbers.
#[derive(Default)]
struct Stopped {
    /// By the endgame that must be solved first.
    waiting: BTreeMap<Material, Vec<usize>>,
    /// Those that can be asked again once the shelf has taken another look at the store.
    to_ask_again: Vec<usize>,
    damaged: BTreeSet<Material>,
    /// For each six-man endgame that the shelf lacked, whether it has been solved since the shelf looked.
    solved_since: BTreeMap<Material, bool>,
    /// Those that will never have one.
    failed: Vec<(usize, Error)>,
}

impl Judge {
    /// `look_ahead` names the endgames that later questions will need, so that all are solved under one announcement.
    pub(crate) fn foresee(&self, look_ahead: impl FnOnce() -> BTreeSet<Material> + Send + 'static) {
        *self.foresight.lock().expect("no holder panics") = Some(Box::new(look_ahead));
    }

    pub(crate) fn one<R: Send>(&self, ask: impl Fn(&Prober) -> Probed<R> + Sync) -> Result<R> {
        let mut answers = self.ask_all(vec![0], MOST_RESIDENT, &|prober, _| ask(prober));
        answers.pop().expect("one question has one answer")
    }

    /// Asks about each item, on all threads.
    pub(crate) fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        ask: impl Fn(&Prober, &T) -> Probed<R> + Sync,
    ) -> Vec<Result<R>> {
        let order = (0..items.len()).collect();
        self.ask_all(order, MOST_RESIDENT, &|prober, number| ask(prober, &items[number]))
    }

    /// The same, asking in the order of `key` and answering in that of the items.
    pub(crate) fn each_by<T: Sync, K: Ord + Send, R: Send>(
        &self,
        items: &[T],
        key: impl Fn(&T) -> K + Sync,
        ask: impl Fn(&Prober, &T) -> Probed<R> + Sync,
    ) -> Vec<Result<R>> {
        let mut order: Vec<_> = (0..items.len()).collect();
        order.par_sort_by_cached_key(|&number| key(&items[number]));
        self.ask_all(order, MOST_RESIDENT_IN_ORDER, &|prober, number| {
            ask(prober, &items[number])
        })
    }

    /// Asks the questions in this order, and answers in the order of their numbers.
    fn ask_all<R: Send>(&self, order: Vec<usize>, most_resident: usize, ask: Ask<R>) -> Vec<Result<R>> {
        let answers: Vec<_> = order.iter().map(|_| Mutex::new(None)).collect();
        let ask_and_keep = |prober: &Prober, number: usize| {
            let answer = ask(prober, number)?;
            *answers[number].lock().expect("no holder panics") = Some(answer);
            Ok(())
        };
        let mut failures = self.ask_in_rounds(order, most_resident, &ask_and_keep);
        let result = |(number, answer): (usize, Mutex<Option<R>>)| match answer.into_inner() {
            Ok(Some(answer)) => Ok(answer),
            _ => Err(failures
                .remove(&number)
                .expect("a question without an answer has failed")),
        };
        answers.into_iter().enumerate().map(result).collect()
    }

    /// Returns why questions have failed. It knows no type of answer, and so is compiled only once.
    fn ask_in_rounds(&self, mut open: Vec<usize>, most_resident: usize, ask: Ask<()>) -> BTreeMap<usize, Error> {
        let mut failures = BTreeMap::new();
        let mut repaired = BTreeSet::new();
        while !open.is_empty() {
            let shelf = Arc::clone(&self.shelf.lock().expect("no holder panics"));
            let ask_one = |number: usize| {
                self.source.cancel().check()?;
                self.source.store().trim(most_resident);
                ask(&Prober::new(&shelf), number)
            };
            let stop_of = |&number: &usize| Some((number, ask_one(number).err()?));
            let stops: Vec<_> = open.par_iter().with_max_len(16).filter_map(stop_of).collect();

            let mut stopped = self.sort_out(stops, &shelf, &repaired);
            if !stopped.waiting.is_empty() || !stopped.to_ask_again.is_empty() {
                for &endgame in &stopped.damaged {
                    shelf.discard(endgame);
                }
                self.supply(&mut stopped);
                *self.shelf.lock().expect("no holder panics") = Arc::new(shelf.looking_again());
            }
            repaired.extend(stopped.damaged);
            failures.extend(stopped.failed);
            open = stopped.to_ask_again;
        }
        failures
    }

    /// A solution that is damaged again after it was `repaired` is a failure.
    fn sort_out(&self, stops: Vec<(usize, Stop)>, shelf: &Shelf, repaired: &BTreeSet<Material>) -> Stopped {
        let mut stopped = Stopped::default();
        for (number, stop) in stops {
            let error = match stop {
                Stop::Unsolved(endgame) => {
                    stopped.waiting.entry(endgame).or_default().push(number);
                    continue;
                }
                Stop::Failed(error) => error,
            };
            let can_be_mended = match error {
                Error::BadSolution { endgame, .. } if !repaired.contains(&endgame) => {
                    stopped.damaged.insert(endgame);
                    true
                }
                Error::NotSolved { endgame, .. } => {
                    let is_new = || shelf.lacks(endgame) && self.source.stored(endgame).is_some();
                    *stopped.solved_since.entry(endgame).or_insert_with(is_new)
                }
                _ => false,
            };
            if can_be_mended {
                stopped.to_ask_again.push(number);
            } else {
                stopped.failed.push((number, error));
            }
        }
        stopped
    }

    /// Solves the endgames that questions are waiting for.
    fn supply(&self, stopped: &mut Stopped) {
        let mut wanted: BTreeSet<_> = stopped.waiting.keys().copied().collect();
        let is_for_the_solver =
            |material: Material| material.men() <= UNASKED_MEN && self.source.method(material) == Method::Solver;
        // Looking ahead reads the input twice, which is worth it only for work that is long enough to announce.
        if wanted
            .iter()
            .any(|&material| material.men() == UNASKED_MEN && is_for_the_solver(material))
        {
            let foresight = self.foresight.lock().expect("no holder panics").take();
            let foreseen = foresight.map(|foresee| foresee()).unwrap_or_default();
            wanted.extend(foreseen.into_iter().filter(|&material| is_for_the_solver(material)));
        }
        // A failure comes up again below, for the endgames that it concerns.
        let _ = self.source.solve(wanted);

        for (endgame, numbers) in std::mem::take(&mut stopped.waiting) {
            match self.source.solve([endgame]) {
                Ok(()) => stopped.to_ask_again.extend(numbers),
                Err(error) => stopped
                    .failed
                    .extend(numbers.into_iter().map(|number| (number, error.clone()))),
            }
        }
    }
}
