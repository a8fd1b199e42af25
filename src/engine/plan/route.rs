//! Where an answer comes from. `Source::route` alone decides that, and docs/store.md has the same as a table.

use serde::{Deserialize, Serialize};

use super::source::{Solving, Source};
use super::{MAX_SOLVED_MEN, QUICK_MEN, UNASKED_MEN};
use crate::chess::material::{self, Material};
use crate::chess::rules::Limit;
use crate::error::{Error, Result};

/// How a result was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Read from Syzygy files.
    Syzygy,
    /// Worked out by retrograde analysis, now or earlier.
    Solver,
}

impl Method {
    /// The name used in tables.
    pub fn name(self) -> &'static str {
        match self {
            Method::Syzygy => "syzygy",
            Method::Solver => "solver",
        }
    }
}

/// What a question needs of an endgame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// The verdicts of single positions at clock 0. They take no DTZ file, and no file rounds them.
    Verdicts,
    /// Their distances too.
    Distances,
    /// Every position at once.
    Whole,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Route {
    /// Syzygy files, under the fifty-move rule.
    Files,
    /// WDL files, with no limit: a cursed win counts as a win, and there are no distances.
    VerdictFiles,
    /// The store, after solving what it lacks.
    Solver,
}

impl Route {
    pub fn method(self) -> Method {
        match self {
            Route::Files | Route::VerdictFiles => Method::Syzygy,
            Route::Solver => Method::Solver,
        }
    }
}

impl Source {
    /// Where an answer comes from. Whether it can be had there is for `check` and `check_whole` to say.
    pub(crate) fn route(&self, material: Material, need: Need) -> Route {
        let men = material.men();
        if men > material::MAX_TABLE_MEN {
            // Nothing covers it, and listing what so many men lead to would never end.
            return Route::Files;
        }

        // What files could do: they know the fifty-move rule, and from it the verdicts with no limit.
        let by_files = if self.limits().are_fifty_from(material) {
            Route::Files
        } else if men > UNASKED_MEN && *self.limits() == Limit::None.into() {
            Route::VerdictFiles
        } else {
            return Route::Solver;
        };
        let is_stored = || men <= MAX_SOLVED_MEN && self.stored(material.normalized()).is_some();
        let are_found = || match (by_files, need) {
            (Route::VerdictFiles, _) | (_, Need::Verdicts) => self.tables().require_verdicts(material).is_ok(),
            _ => self.tables().require(material).is_ok(),
        };

        let prefers_the_solver = match self.solving {
            // Files round distances, and have none with no limit.
            Solving::Nothing => by_files == Route::VerdictFiles && need != Need::Whole && is_stored(),
            _ if men > MAX_SOLVED_MEN => false,
            // Files of six men are too large to read whole.
            _ if men == MAX_SOLVED_MEN && need == Need::Whole => true,
            Solving::Everything if men <= UNASKED_MEN => true,
            _ if !are_found() => true,
            // Files that are read whole come out exact.
            _ if need == Need::Whole => false,
            _ => (men <= QUICK_MEN && need == Need::Distances) || is_stored(),
        };
        if prefers_the_solver { Route::Solver } else { by_files }
    }

    /// Where the verdicts and distances of single positions of `material` come from.
    pub fn method(&self, material: Material) -> Method {
        self.route(material, Need::Distances).method()
    }

    /// Where they come from for an analysis of the whole endgame.
    pub fn method_of_whole(&self, material: Material) -> Method {
        self.route(material, Need::Whole).method()
    }

    /// Checks, without any long work, that single positions of `material` can be judged.
    pub fn check(&self, material: Material) -> Result<()> {
        check_men(material)?;
        match self.route(material, Need::Distances) {
            Route::Files => self.tables().require(material),
            Route::VerdictFiles => self.tables().require_verdicts(material),
            Route::Solver if material.men() == MAX_SOLVED_MEN && self.stored(material.normalized()).is_some() => Ok(()),
            Route::Solver => self.check_unasked(material),
        }
    }

    /// Checks that `material` may be solved for the sake of single positions.
    pub(crate) fn check_unasked(&self, material: Material) -> Result<()> {
        match material.men() {
            ..=UNASKED_MEN => Ok(()),
            MAX_SOLVED_MEN => Err(Error::NotSolved {
                endgame: material.normalized(),
                limit: self.limits().to_string(),
            }),
            _ => Err(Error::TooManyMen(material)),
        }
    }
}

/// Checks that some table could cover so many men.
pub(crate) fn check_men(material: Material) -> Result<()> {
    match material.men() {
        ..=material::MAX_TABLE_MEN => Ok(()),
        men => Err(Error::Uncovered(format!(
            "{men} men; tables end at {}",
            material::MAX_TABLE_MEN
        ))),
    }
}
