//! The matches of a query with their answers: all of them, the longest or shortest, or a sample.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use shakmaty::Chess;

use super::pick::{Order, Pick, pick};
use super::{BATCH, Found, Query, zugzwang};
use crate::analysis::positions::{Batch, OptionalColumns, Record, Summary, answer_all};
use crate::chess::material::Material;
use crate::engine::plan::Source;
use crate::error::{Error, Result};
use crate::judge::{Judge, Precision};

/// An order by distance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Sort {
    /// The longest first.
    Longest,
    /// The shortest first.
    Shortest,
}

/// Which matches to [list](Query::list), and in what order. The default streams them all.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ListOptions {
    /// Sort by distance.
    pub sort: Option<Sort>,
    /// Only the first so many by distance: the longest, unless `sort` says otherwise.
    pub top: Option<usize>,
    /// Draw so many at random. They are drawn first, and then sorted or cut to the `top`.
    pub sample: Option<usize>,
    /// The seed of the sample, and of ties in sorting.
    pub seed: u64,
    /// Give each position every move that keeps its verdict.
    pub keeping_moves: bool,
}

impl ListOptions {
    fn sort(&self) -> Option<Sort> {
        match self.sort {
            None if self.top.is_some() => Some(Sort::Longest),
            sort => sort,
        }
    }

    /// How the matches are picked, unless they are streamed.
    fn order(&self) -> Option<Order> {
        if self.sample.is_some() {
            return Some(Order::Random);
        }
        match self.sort()? {
            Sort::Longest => Some(Order::Longest),
            Sort::Shortest => Some(Order::Shortest),
        }
    }
}

impl Query {
    /// Judges the matches, and hands them to `take` as rows of the table `positions`. It gets at least one batch.
    ///
    /// ```
    /// use halfmove::analysis::find::ListOptions;
    /// use halfmove::{Query, Source, Tables};
    ///
    /// let source = Source::new(Tables::embedded());
    /// let mut options = ListOptions::default();
    /// options.top = Some(3);
    ///
    /// let summary = Query::default().list(&source, "KRvK".parse()?, &options, |batch| {
    ///     assert_eq!(batch.rows[0].signed_plies(), Some(-32));
    ///     Ok(())
    /// })?;
    /// assert_eq!(summary.rows(), 3);
    /// # Ok::<(), halfmove::Error>(())
    /// ```
    pub fn list(
        &self,
        source: &Source,
        material: Material,
        options: &ListOptions,
        mut take: impl FnMut(Batch) -> Result<()>,
    ) -> Result<Summary> {
        let judge = Judge::new(source.clone());
        let mut summary = Summary::under(source.limits());
        let mut hand_over = |found: &[Found]| {
            let batch = self.answer(&judge, found, options)?;
            summary.add(&batch);
            take(batch)
        };

        match options.order() {
            None => self.stream(source, material, |found| hand_over(&found))?,
            Some(order) => {
                let found = self.picked(source, material, order, options)?;
                if found.is_empty() {
                    hand_over(&[])?;
                }
                for some in found.chunks(BATCH) {
                    hand_over(some)?;
                }
            }
        }
        Ok(summary)
    }

    fn picked(&self, source: &Source, material: Material, order: Order, options: &ListOptions) -> Result<Vec<Found>> {
        let wanted = Pick {
            query: self.clone(),
            order,
            most: options.sample.or(options.top),
            seed: options.seed,
        };
        let mut found = pick(source, material, &[wanted])?.remove(0);
        match options.sort() {
            Some(Sort::Longest) => found.sort_by_key(|found| Reverse(found.plies)),
            Some(Sort::Shortest) => found.sort_by_key(|found| found.plies),
            None => {}
        }
        if let Some(top) = options.top {
            found.truncate(top);
        }
        Ok(found)
    }

    fn answer(&self, judge: &Judge, found: &[Found], options: &ListOptions) -> Result<Batch> {
        let columns = OptionalColumns {
            plies: true,
            needs: self.needs.is_some(),
            zugzwang: self.zugzwang.is_some(),
            ..OptionalColumns::under(judge.source().limits())
        };
        let positions: Vec<Chess> = found.iter().map(|found| found.position.clone()).collect();
        let records = positions.iter().cloned().map(Record::of_position).collect();
        let mut rows = answer_all(judge, records, Precision::Verdict, |_| options.keeping_moves)?;

        for (row, found) in rows.iter_mut().zip(found) {
            // The scan has already settled what a table rounds.
            let answer = row.answer.as_mut().map_err(|error| Error::clone(error))?;
            answer.judgement.plies = found.plies;
            answer.judgement.exact = true;
        }
        if columns.needs {
            for (row, needs) in rows.iter_mut().zip(judge.needs(&positions)) {
                row.needs = needs?;
            }
        }
        if columns.zugzwang {
            for (row, zugzwang) in rows.iter_mut().zip(judge.each(&positions, zugzwang::kind_of)) {
                row.zugzwang = Some(zugzwang?);
            }
        }

        Ok(Batch {
            rows,
            faults: Vec::new(),
            columns,
        })
    }
}
