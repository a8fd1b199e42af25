//! A finished lesson, and its table.

use std::collections::BTreeSet;

use serde::Serialize;

use super::draft::Draft;
use super::exercise::Exercise;
use super::rule::state_the_rules;
use crate::analysis::table::Table;
use crate::chess::fen::fen_of;
use crate::chess::material::MAX_TABLE_MEN;
use crate::engine::plan::Method;
use crate::error::{Result, invalid};
use crate::judge::Judge;

/// The student's turns in a whole lesson, beyond its main lines. This keeps a worksheet to a megabyte or two.
const TURNS_PER_LESSON: usize = 300;
const MOST_TURNS_PER_EXERCISE: usize = 40;

/// Exercises on one subject.
///
/// ```
/// use halfmove::teach::lessons::{Lesson, LessonOptions, Theme};
/// use halfmove::{Judge, Source, Tables};
///
/// let judge = Judge::new(Source::new(Tables::embedded()));
/// let mut options = LessonOptions::default();
/// options.exercises = Some(3);
///
/// let lesson = Lesson::of_endgame(&judge, "KBPvK".parse()?, &options)?;
/// assert_eq!(lesson.exercises[0].setting.theme, Theme::Fortress);
/// assert_eq!(lesson.table().height(), 3);
/// # Ok::<(), halfmove::Error>(())
/// ```
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Lesson {
    /// Its subject.
    pub title: String,
    /// In the order of teaching. There is at least one.
    pub exercises: Vec<Exercise>,
    /// Where the verdicts come from. A lesson of claims in middlegames needs none.
    pub methods: BTreeSet<Method>,
}

impl Lesson {
    /// Works out the drafts, in their order.
    pub(super) fn of_drafts(judge: &Judge, title: String, drafts: &[Draft]) -> Result<Lesson> {
        if drafts.is_empty() {
            invalid!("{title}: nothing here makes such an exercise");
        }

        let source = judge.source();
        let most_turns = (TURNS_PER_LESSON / drafts.len()).min(MOST_TURNS_PER_EXERCISE);
        let exercises = judge.each(drafts, |prober, draft| {
            source.cancel().check()?;
            draft.work_out(prober, most_turns, source.limits().of(draft.material()))
        });
        let mut exercises = exercises.into_iter().collect::<Result<Vec<_>>>()?;
        state_the_rules(&mut exercises);

        let endgames = drafts.iter().map(Draft::material);
        let methods = endgames
            .filter(|material| material.men() <= MAX_TABLE_MEN)
            .map(|material| source.method(material))
            .collect();
        Ok(Lesson {
            title,
            exercises,
            methods,
        })
    }

    /// The table `exercises`, with the columns `number theme grade title fen prompt answer`.
    pub fn table(&self) -> Table {
        let rows: Vec<(usize, &Exercise)> = (1..).zip(&self.exercises).collect();
        Table::of(&rows)
            .with("number", |&(number, _)| number)
            .with("theme", |(_, exercise)| exercise.setting.theme.name())
            .with("grade", |(_, exercise)| exercise.grade.name())
            .with("title", |(_, exercise)| &exercise.setting.title)
            .with("fen", |(_, exercise)| fen_of(&exercise.setting.position))
            .with("prompt", |(_, exercise)| &exercise.prompt)
            .with("answer", |(_, exercise)| exercise.answer())
            .done()
    }
}
