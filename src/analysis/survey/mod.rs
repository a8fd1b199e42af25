//! How many wins the rule takes away in a whole endgame.

mod baseline;
mod check;
mod comparison;
mod count;
mod cross_check;
mod delays;
mod job;
mod needs;
mod part;
mod sample;
mod tables;
mod tally;

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color};

use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::{Limit, Limits, Verdict};
use crate::engine::plan::Method;

pub use baseline::Baseline;
pub use check::Check;
pub use comparison::{Comparison, by_endgame};
pub use cross_check::cross_check;
pub use delays::DelayCounts;
pub use job::Reach;
pub use part::{Part, PartTerms};
pub use sample::interval;
#[cfg(any(test, fuzzing))]
pub(crate) use sample::random_position;
pub use tables::SurveyTable;
pub use tally::{Counts, Tally};

/// What to survey of an endgame.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SurveyOptions {
    /// Which positions count.
    pub filter: Filter,
    /// Whether to break the counts down by the square of each piece.
    pub squares: bool,
    /// Draw this many random positions for each side to move, instead of visiting all.
    /// Seven men always do, and so do six where the source has only files.
    pub sample: Option<u64>,
    /// The seed of the sample.
    pub seed: u64,
    /// Whether to find the least limit that each position needs.
    pub needs: bool,
    /// Whether to count the wins that the limit only delays.
    pub delays: bool,
}

/// The verdicts and distances of an endgame.
///
/// ```
/// use halfmove::{Source, Survey, SurveyOptions, Tables, Verdict, shakmaty::Color};
///
/// let source = Source::new(Tables::embedded());
/// let survey = Survey::of(&source, "KBNvK".parse()?, &SurveyOptions::default())?;
/// let white = survey.side(Color::White).unwrap();
/// assert_eq!(white.counts[Verdict::Win], 1_352_913);
/// assert_eq!(white.drawn_by_rule_at(35), 0);
/// assert!(white.drawn_by_rule_at(36) > 0);
/// # Ok::<(), halfmove::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Survey {
    /// The endgame.
    pub material: Material,
    /// The limits in force.
    pub limits: Limits,
    /// Where the verdicts come from.
    pub method: Method,
    /// Which positions count.
    pub filter: Filter,
    /// Whether the counts are of a random sample.
    pub is_sample: bool,
    /// One tally for each side to move that the filter keeps, White first.
    pub sides: Vec<Tally>,
}

impl Survey {
    /// The tally with `turn` to move, unless the filter leaves it out.
    pub fn side(&self, turn: Color) -> Option<&Tally> {
        self.sides.iter().find(|tally| tally.turn == turn)
    }

    /// The limit in this endgame itself.
    pub fn limit(&self) -> Limit {
        self.limits.of(self.material)
    }

    /// How many clocks, from 0, are worth a row: those below the limit, and at least a hundred.
    pub fn clocks(&self) -> u32 {
        if self.limit() == Limit::None {
            100
        } else {
            self.limit().plies().max(100)
        }
    }

    /// The sum of `count` over its sides to move.
    pub fn sum(&self, count: impl Fn(&Tally) -> u64) -> u64 {
        self.sides.iter().map(count).sum()
    }

    /// Puts the endgames first in which the lowest limit draws the largest share of the decided positions.
    pub fn rank(by_endgame: &mut [Vec<Survey>]) {
        let key = |surveys: &[Survey]| surveys.first().map(|lowest| (lowest.bite(), lowest.material));
        by_endgame.sort_by(|one, other| key(other).partial_cmp(&key(one)).expect("a share is a number"));
    }

    /// Positions that either side wins in theory.
    pub fn decided(&self) -> u64 {
        self.sum(|tally| tally.counts.decided())
    }

    /// The share of them that the rule draws.
    pub fn bite(&self) -> f64 {
        Comparison::of(self, self).bite()
    }

    /// Those of them that the rule draws at `clock`.
    pub fn drawn_at(&self, clock: u32) -> u64 {
        // A sample from WDL files has no distances.
        self.sum(|tally| match clock {
            0 => tally.counts.drawn_by_rule(),
            _ => tally.count_at(clock, Verdict::CursedWin) + tally.count_at(clock, Verdict::BlessedLoss),
        })
    }

    /// The most moves that a position needs, if that was asked for and one is decided.
    pub fn most_needed(&self) -> Option<u32> {
        self.sides
            .iter()
            .flat_map(|tally| tally.needs.keys())
            .map(|&(_, moves)| moves)
            .max()
    }

    /// The positions that are decided under a limit of so many moves. It takes the needs.
    pub fn decided_within(&self, moves: u32) -> u64 {
        self.sum(|tally| tally.decided_within(Verdict::Win, moves) + tally.decided_within(Verdict::Loss, moves))
    }

    /// The side whose wins the survey is about: the one with more of them to lose to the rule, or else with more.
    pub fn winner(&self) -> Color {
        let wins = |color| self.counts_for(color).1;
        let weight = |color| {
            (
                wins(color)[Verdict::CursedWin],
                wins(color).theoretical_wins(),
                color == self.material.attacker(),
            )
        };
        Color::from_white(weight(Color::White) >= weight(Color::Black))
    }

    /// The tally with `color` to move if there is one, else the other; and its counts as `color` sees them.
    pub fn counts_for(&self, color: Color) -> (&Tally, Counts) {
        let tally = self.side(color).unwrap_or(&self.sides[0]);
        (tally, tally.counts.seen_by(color, tally.turn))
    }

    /// The longest position in which `winner` has `verdict`, with either side to move.
    pub fn longest(&self, winner: Color, verdict: Verdict) -> Option<&(u32, Chess)> {
        let records = self.sides.iter().filter_map(|tally| {
            tally
                .longest
                .get(&if tally.turn == winner { verdict } else { -verdict })
        });
        records.max_by_key(|(plies, _)| *plies)
    }
}
