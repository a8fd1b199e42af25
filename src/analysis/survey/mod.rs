//! How many wins the rule takes away in a whole endgame.

mod baseline;
mod check;
mod comparison;
mod count;
mod cross_check;
mod delays;
mod merge;
mod needs;
mod part;
mod sample;
mod tally;

use shakmaty::{Chess, Color};

use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::{Limit, Limits, Verdict};
use crate::chess::symmetry::Symmetry;
use crate::engine::plan::{MAX_MEN, Method, Source};
use crate::error::{Error, Result, invalid};

pub use baseline::Baseline;

pub use check::Check;

pub use comparison::Comparison;
pub use comparison::by_endgame;

pub use cross_check::cross_check;
pub use delays::DelayCounts;

pub use merge::merged;

pub use part::Part;

pub use sample::interval;
#[cfg(any(test, fuzzing))]
pub(crate) use sample::random_position;
pub use tally::{Counts, Tally};

/// Positions for each side to move where an endgame is too large to visit whole.
const DEFAULT_SAMPLE: u64 = 100_000;

/// What to survey of an endgame.
#[derive(Debug, Clone, Default)]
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
#[derive(Debug, Clone)]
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

fn exact(source: &Source, material: Material, options: &SurveyOptions) -> Result<Vec<Tally>> {
    let needs = options
        .needs
        .then(|| needs::census(source, material, &options.filter))
        .transpose()?;
    let delays = options
        .delays
        .then(|| delays::count(source, material, &options.filter))
        .transpose()?;
    let mut sides = count::count(source, material, options)?;
    let symmetries = Symmetry::all(material.pawns() > 0).len() as u64;
    for tally in &mut sides {
        tally.delays = delays.map(|delays| delays[tally.turn]);
        if let Some(census) = &needs {
            let by_need = Tally::of_census(tally.turn, Limit::None, &census.0[tally.turn], symmetries, Vec::new());
            tally.needs = by_need.distances;
            tally.neediest = by_need.longest;
        }
    }
    Ok(sides)
}

impl Survey {
    /// Surveys one endgame.
    pub fn of(source: &Source, material: Material, options: &SurveyOptions) -> Result<Survey> {
        Survey::of_all(source, &[material], options)
            .pop()
            .expect("one endgame has one survey")
    }

    /// Surveys each endgame; one that fails does not stop the rest. Those that are solved share their sub-endgames.
    pub fn of_all(source: &Source, endgames: &[Material], options: &SurveyOptions) -> Vec<Result<Survey>> {
        let sample = |material| Survey::sample_size(source, material, options);
        let is_solved = |&material: &Material| {
            sample(material).is_none()
                && source.method_of_whole(material) == Method::Solver
                && Survey::check(source, material, options).is_ok()
        };
        // Several are solved under one announcement. A failure comes up again below.
        if endgames.len() > 1 {
            let _ = source.solve(endgames.iter().copied().filter(is_solved));
            let can_be_found = |&material: &Material| options.needs && Survey::check(source, material, options).is_ok();
            let _ = source.find_needs(endgames.iter().copied().filter(can_be_found));
        }
        let sides = |material: Material| {
            Survey::check(source, material, options)?;
            sample(material).map_or_else(
                || exact(source, material, options),
                |size| {
                    source
                        .prepare(material)
                        .and_then(|()| sample::sample(source, material, size, options))
                },
            )
        };
        let survey = |&material: &Material| {
            Ok(Survey {
                sides: sides(material)?,
                material,
                limits: source.limits().clone(),
                method: source.method(material),
                filter: options.filter.clone(),
                is_sample: sample(material).is_some(),
            })
        };
        endgames.iter().map(survey).collect()
    }

    /// Finds what would stop a survey, without any long work.
    pub fn check(source: &Source, material: Material, options: &SurveyOptions) -> Result<()> {
        options.filter.check(material)?;
        if (options.needs || options.delays) && Survey::sample_size(source, material, options).is_some() {
            invalid!("{material} can only be sampled here, and --needs and --delayed take every position");
        } else if options.needs {
            Source::check_needs(material)?;
        }
        match Survey::sample_size(source, material, options).map(|_| source.check(material)) {
            None => source.check_whole(material),
            Some(Err(Error::NotSolved { .. })) => Ok(()),
            Some(checked) => checked,
        }
    }

    /// How many positions are drawn for each side to move, unless all are visited.
    pub(crate) fn sample_size(source: &Source, material: Material, options: &SurveyOptions) -> Option<u64> {
        let is_too_large = material.men() > MAX_MEN
            || (material.men() == MAX_MEN && source.method_of_whole(material) == Method::Syzygy);
        options.sample.or(is_too_large.then_some(DEFAULT_SAMPLE))
    }

    /// The tally with `turn` to move, unless the filter leaves it out.
    pub fn side(&self, turn: Color) -> Option<&Tally> {
        self.sides.iter().find(|tally| tally.turn == turn)
    }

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

    /// The counts of all its sides to move.
    pub fn sum(&self, count: impl Fn(&Tally) -> u64) -> u64 {
        self.sides.iter().map(count).sum()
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
        (tally, tally.counts.seen_by(tally.turn == color))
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
