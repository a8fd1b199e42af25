//! Surveys several endgames under several limits as one job: checked first, announced once, and solved together.

use serde::{Deserialize, Serialize};

use super::{Survey, SurveyOptions, Tally, count, delays, needs, sample};
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::Limit;
use crate::chess::symmetry::Symmetry;
use crate::engine::plan::{Activity, Forecast, MAX_SOLVED_MEN, Method, Solving, Source, Task, UNASKED_MEN, View};
use crate::error::{Error, Result, invalid};

/// Positions for each side to move where an endgame is too large to visit whole.
const DEFAULT_SAMPLE: u64 = 100_000;

/// How far [`Survey::every_endgame`] goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    /// Up to so many men.
    Men(usize),
    /// Up to five men.
    Exact,
    /// Up to five men, and the larger files that can be sampled.
    ExactOrSampled,
}

impl Survey {
    /// Surveys one endgame.
    pub fn of(source: &Source, material: Material, options: &SurveyOptions) -> Result<Survey> {
        let mut surveys = Survey::of_all(source, &[material], options);
        surveys.pop().expect("one endgame has one survey")
    }

    /// Surveys each endgame; one that fails does not stop the rest. Those that are solved share their sub-endgames.
    pub fn of_all(source: &Source, endgames: &[Material], options: &SurveyOptions) -> Vec<Result<Survey>> {
        match Survey::under_each(std::slice::from_ref(source), endgames, options) {
            Ok(all) => all.into_iter().map(|surveys| Ok(surveys?.remove(0))).collect(),
            Err(error) => vec![Err(error); endgames.len()],
        }
    }

    /// Surveys each endgame under each source, which differ in their limits, the lowest first.
    ///
    /// A job that cannot fit the disk is refused whole, before any work. Otherwise an endgame that fails does not stop
    /// the rest. The needs do not depend on the limit, and only the first survey of an endgame has them.
    pub fn under_each(
        sources: &[Source],
        endgames: &[Material],
        options: &SurveyOptions,
    ) -> Result<Vec<Result<Vec<Survey>>>> {
        let Some(first) = sources.first() else {
            invalid!("a survey needs a source");
        };
        let check = |material| {
            sources
                .iter()
                .try_for_each(|source| Survey::check(source, material, options))
        };
        let mut results: Vec<_> = endgames
            .iter()
            .map(|&material| check(material).map(|()| Vec::new()))
            .collect();
        let still_open = |results: &[Result<Vec<Survey>>]| -> Vec<Material> {
            let open = endgames.iter().zip(results).filter(|(_, result)| result.is_ok());
            open.map(|(&material, _)| material).collect()
        };

        // An endgame that is too large for the memory drops out. The rest must fit together.
        let mut tasks = plan(sources, &still_open(&results), options)?;
        if first.check_memory(&tasks).is_err() {
            for (&material, result) in endgames.iter().zip(&mut results).filter(|(_, result)| result.is_ok()) {
                *result = first
                    .check_memory(&plan(sources, &[material], options)?)
                    .map(|()| Vec::new());
            }
            tasks = plan(sources, &still_open(&results), options)?;
        }
        let job = first.announce(&tasks, Activity::Solving)?;

        let mut options = options.clone();
        for source in sources {
            let source = job.include(source);
            solve_together(&source, &still_open(&results), &options);
            for (&material, result) in endgames.iter().zip(&mut results) {
                let Ok(surveys) = result else { continue };
                match survey_one(&source, material, &options) {
                    Ok(survey) => surveys.push(survey),
                    Err(error) => *result = Err(error),
                }
            }
            options.needs = false;
        }
        Ok(results)
    }

    /// Finds what would stop a survey, without any long work.
    pub fn check(source: &Source, material: Material, options: &SurveyOptions) -> Result<()> {
        options.filter.check(material)?;
        if sample_size(source, material, options).is_none() {
            if options.needs {
                Source::check_needs(material)?;
            }
            return source.check_whole(material);
        }
        if options.needs || options.delays {
            invalid!("{material} can only be sampled here, and needs and delays take every position");
        }
        match source.check(material) {
            // A survey names its endgame, and so may solve it.
            Err(Error::NotSolved { .. }) => Ok(()),
            checked => checked,
        }
    }

    /// The endgames that `filter` fits. Sources that may not solve have only those of which a file was found.
    pub fn every_endgame(sources: &[Source], reach: Reach, filter: &Filter) -> Vec<Material> {
        let most_men = match reach {
            Reach::Men(men) => men,
            Reach::Exact | Reach::ExactOrSampled => UNASKED_MEN,
        };
        let candidates = match sources.first() {
            Some(source) if source.solves() == Solving::Nothing => source.tables().endgames(),
            _ => Material::all(most_men.min(MAX_SOLVED_MEN)),
        };
        let can_be_sampled = |material| {
            sources
                .iter()
                .all(|source| source.method_of_whole(material) == Method::Syzygy)
        };
        let is_in_reach = |material: Material| {
            material.men() <= most_men || (reach == Reach::ExactOrSampled && can_be_sampled(material))
        };
        candidates
            .into_iter()
            .filter(|&material| is_in_reach(material) && filter.check(material).is_ok())
            .collect()
    }
}

/// How many positions are drawn for each side to move, unless all are visited.
fn sample_size(source: &Source, material: Material, options: &SurveyOptions) -> Option<u64> {
    let is_in_files = || source.method_of_whole(material) == Method::Syzygy;
    let is_too_large = material.men() > MAX_SOLVED_MEN || (material.men() == MAX_SOLVED_MEN && is_in_files());
    options.sample.or(is_too_large.then_some(DEFAULT_SAMPLE))
}

fn method(source: &Source, material: Material, options: &SurveyOptions) -> Method {
    match sample_size(source, material, options) {
        Some(_) => source.method(material),
        None => source.method_of_whole(material),
    }
}

fn for_the_solver(source: &Source, endgames: &[Material], options: &SurveyOptions) -> Vec<Material> {
    let is_solved = |material: &Material| method(source, *material, options) == Method::Solver;
    endgames.iter().copied().filter(is_solved).collect()
}

/// About all that the job will solve, and the passes through whole endgames that go with it.
fn plan(sources: &[Source], endgames: &[Material], options: &SurveyOptions) -> Result<Vec<Task>> {
    let mut forecast = Forecast::default();
    let mut tasks = Vec::new();
    if options.needs {
        tasks.extend(sources[0].plan_needs(endgames.iter().copied())?);
        // Finding the needs includes solving with no limit.
        forecast.plan(&sources[0].unlimited(), endgames.iter().copied())?;
    } else if options.delays {
        tasks.extend(forecast.plan(&sources[0].unlimited(), endgames.iter().copied())?);
    }

    let is_filtered = !options.filter.keeps_every_placement() && options.sample.is_none();
    let mut passes = Vec::new();
    for source in sources {
        let solving = forecast.plan(source, for_the_solver(source, endgames, options))?;
        // A single endgame is filtered while it is solved.
        let is_filtered_meanwhile = matches!(endgames, [only] if solving.iter().any(|task| task.material == *only));
        // Delays take a pass under the limit, and one under none.
        let count = usize::from(is_filtered && !is_filtered_meanwhile) + 2 * usize::from(options.delays);
        for &material in endgames
            .iter()
            .filter(|&&material| sample_size(source, material, options).is_none())
        {
            passes.extend(std::iter::repeat_n(Task::of_view(material, View::Layers), count));
        }
        tasks.extend(solving);
    }
    if !tasks.is_empty() {
        tasks.extend(passes);
    }
    Ok(tasks)
}

/// Lets the endgames share the threads. A failure comes up again when its endgame is surveyed.
fn solve_together(source: &Source, endgames: &[Material], options: &SurveyOptions) {
    if endgames.len() > 1 {
        if options.needs {
            let _ = source.find_needs(endgames.iter().copied());
        }
        let _ = source.solve(for_the_solver(source, endgames, options));
    }
}

fn survey_one(source: &Source, material: Material, options: &SurveyOptions) -> Result<Survey> {
    let size = sample_size(source, material, options);
    let method = method(source, material, options);
    let sides = match size {
        Some(size) => {
            source.prepare(material)?;
            sample::sample(source, material, size, options)?
        }
        None => exact(source, material, options)?,
    };
    Ok(Survey {
        material,
        limits: source.limits().clone(),
        method,
        filter: options.filter.clone(),
        is_sample: size.is_some(),
        sides,
    })
}

fn exact(source: &Source, material: Material, options: &SurveyOptions) -> Result<Vec<Tally>> {
    let filter = &options.filter;
    let needs = if options.needs {
        Some(needs::census(source, material, filter)?)
    } else {
        None
    };
    let delays = if options.delays {
        Some(delays::count(source, material, filter)?)
    } else {
        None
    };
    let mut sides = count::count(source, material, options)?;

    let symmetries = Symmetry::all(material.pawns() > 0).len() as u64;
    for tally in &mut sides {
        tally.delays = delays.map(|delays| delays[tally.turn]);
        if let Some(census) = &needs {
            let by_need = Tally::of_census(
                tally.turn,
                Limit::None,
                &census.by_turn[tally.turn],
                symmetries,
                Vec::new(),
            );
            tally.needs = by_need.distances;
            tally.neediest = by_need.longest;
        }
    }
    Ok(sides)
}
