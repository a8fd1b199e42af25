//! What only a program that uses the library sees: cancelling, serde, and errors as values.

use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use halfmove::analysis::inventory::{Inventory, Status};
use halfmove::analysis::survey::SurveyTable;
use halfmove::{
    Cancel, Error, Judge, Limit, Limits, Material, Progress, Remedy, Source, Store, Survey, SurveyOptions, Tables,
    parse_position,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

fn endgame(name: &str) -> Material {
    name.parse().unwrap()
}

/// Cancels the work as soon as it has got on with one endgame.
struct CancelWithin {
    endgame: Material,
    cancel: Cancel,
}

impl Progress for CancelWithin {
    fn advance(&self, endgame: Material, _work: u64) {
        if endgame == self.endgame {
            self.cancel.cancel();
        }
    }
}

#[test]
fn solving_stops_within_an_endgame_and_keeps_those_that_it_finished() {
    let folder = tempfile::tempdir().unwrap();
    let cancel = Cancel::new();
    let source = Source::new(Tables::embedded())
        .with_store(Store::at(folder.path()))
        .with_cancel(cancel.clone());
    let source = source.with_progress(CancelWithin {
        endgame: endgame("KRBvKR"),
        cancel,
    });
    assert!(matches!(source.solve([endgame("KRBvKR")]), Err(Error::Cancelled)));

    let left = Inventory::list(source.store()).unwrap().entries;
    assert!(
        left.iter()
            .all(|entry| entry.status == Status::Stored && entry.material.men() < 5)
    );
    assert!(left.iter().any(|entry| entry.material == endgame("KRvKB")));
}

#[test]
fn a_cancelled_source_answers_nothing() {
    let cancel = Cancel::new();
    let source = Source::new(Tables::embedded()).with_cancel(cancel.clone());
    let judge = Judge::new(source.clone());
    let position = parse_position("8/8/8/8/8/8/k7/6KR w").unwrap();
    assert!(judge.judge(&position).is_ok());

    cancel.cancel();
    assert!(matches!(judge.judge(&position), Err(Error::Cancelled)));
    assert!(matches!(judge.needs(&[position])[..], [Err(Error::Cancelled)]));
    let survey = Survey::of(&source, endgame("KRvK"), &SurveyOptions::default());
    assert!(matches!(survey, Err(Error::Cancelled)));
}

#[derive(Clone, Default)]
struct Announcements(Arc<Mutex<Vec<Vec<Material>>>>);

impl Progress for Announcements {
    fn begin(&self, endgames: &[Material], _solving: bool, _work: u64) {
        self.0.lock().unwrap().push(endgames.into());
    }
}

#[test]
fn a_range_of_limits_is_one_job_whose_solutions_are_foreseen() {
    let folder = tempfile::tempdir().unwrap();
    let heard = Announcements::default();
    let source = Source::new(Tables::embedded())
        .with_store(Store::at(folder.path()))
        .with_progress(heard.clone());
    let sources: Vec<_> = (28..=36)
        .map(|moves| source.clone().with_limits(Limit::moves(moves)))
        .collect();
    Survey::under_each(
        &sources,
        &[endgame("KBNvK"), endgame("KQvKR")],
        &SurveyOptions::default(),
    )
    .unwrap();

    let mut announced = heard.0.lock().unwrap().clone();
    assert_eq!(announced.len(), 1);
    announced[0].sort();
    let stored = Inventory::list(source.store()).unwrap().entries;
    assert_eq!(announced[0], Vec::from_iter(stored.iter().map(|entry| entry.material)));
}

#[test]
fn a_search_for_the_need_is_one_job_and_keeps_none_of_its_steps() {
    let folder = tempfile::tempdir().unwrap();
    let heard = Announcements::default();
    let source = Source::new(Tables::embedded())
        .with_store(Store::at(folder.path()))
        .with_progress(heard.clone());
    // The pawn queens at once, and mating then takes longer than the limits that are tried first.
    let position = parse_position("8/4P3/8/8/3k4/8/8/K7 w").unwrap();
    let needs = Judge::new(source.clone()).needs(&[position]).remove(0).unwrap();
    assert!(needs > Some(5), "{needs:?}");

    assert_eq!(heard.0.lock().unwrap().len(), 1);
    let stored = Inventory::list(source.store()).unwrap().entries;
    assert_eq!(
        Vec::from_iter(stored.iter().map(|entry| entry.limit.as_str())),
        ["none"; 5]
    );
}

#[track_caller]
fn survives_json<T: Serialize + DeserializeOwned + Debug>(value: &T) {
    let read: T = serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap();
    assert_eq!(format!("{read:?}"), format!("{value:?}"));
}

#[test]
fn plain_data_goes_through_serde() {
    let limits = Limits::from(Limit::moves(12)).except(endgame("KQvK"), Limit::None);
    let source = Source::new(Tables::embedded()).with_limits(limits);
    let mut options = SurveyOptions::default();
    options.squares = true;
    options.needs = true;
    options.delays = true;
    options.filter.calm = true;
    let survey = Survey::of(&source, endgame("KPvK"), &options).unwrap();
    survives_json(&options);
    survives_json(&survey);
    survives_json(&SurveyTable::Distances.of(&[survey]));

    let answer = Judge::new(source)
        .judge(&parse_position("k7/8/1K6/8/8/8/8/7R w").unwrap())
        .unwrap();
    survives_json(&answer.judgement);
    let answer = json!(answer);
    assert_eq!(
        (&answer["best_move"], &answer["judgement"]["verdict"]),
        (&json!("h1h8"), &json!("win"))
    );
}

#[test]
fn an_error_has_a_remedy_in_place_of_an_option() {
    let mut options = SurveyOptions::default();
    options.needs = true;
    let solver = Source::new(Tables::embedded()).solving();
    let error = Survey::of(&solver, endgame("KBBvKNP"), &options).unwrap_err();
    assert_eq!(error.remedy(), Some(Remedy::CompareLimits));
    assert!(!error.to_string().contains("--"), "{error}");
}
