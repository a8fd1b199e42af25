//! The results of `lesson`, and the page of `practise`.

mod key;
pub(crate) mod practice;
mod script;
mod study;
mod worksheet;

use halfmove::chess::fen::fen_of;
use halfmove::chess::rules::Limits;
use halfmove::error::Result;
use halfmove::teach::lessons::{Lesson, MOST_EXERCISES};

use super::text::{aside, headline};
use super::{Output, TextTable, counted, sources};

const WORKSHEET: &str = "worksheet.html";
const HANDOUT: &str = "handout.html";
/// The most chapters that a Lichess study holds.
const MOST_CHAPTERS: usize = 64;

/// Every file that a lesson may have, beside its table.
pub(crate) fn file_names() -> Vec<String> {
    let mut names = vec![WORKSHEET.into(), HANDOUT.into()];
    names.extend((1..=MOST_EXERCISES.div_ceil(MOST_CHAPTERS)).map(study_name));
    names
}

/// The file of a study's part, counted from 1.
fn study_name(part: usize) -> String {
    if part == 1 {
        "study.pgn".into()
    } else {
        format!("study-{part}.pgn")
    }
}

pub(crate) fn write(out: &mut Output, lesson: &Lesson, limits: &Limits) -> Result<()> {
    let basis = if lesson.methods.is_empty() {
        format!("Every answer is from the Laws of Chess; limit {limits}.")
    } else {
        let methods = sources(lesson.methods.iter().copied());
        format!("Every verdict is from {methods}; limit {limits}.")
    };

    out.table("exercises", || lesson.table())?;
    out.file(WORKSHEET, &worksheet::worksheet(lesson, &basis))?;
    out.file(HANDOUT, &worksheet::handout(lesson))?;
    let chapters = study::chapters(lesson, &basis);
    for (part, chapters) in (1..).zip(chapters.chunks(MOST_CHAPTERS)) {
        out.file(&study_name(part), &chapters.concat())?;
    }

    let exercises = counted(lesson.exercises.len() as u64, "exercise");
    let lead = format!("{}: {exercises} in {WORKSHEET}, {HANDOUT} and study.pgn.", lesson.title);
    out.say(format!(
        "{}\n\n{}\n{}",
        headline(&lead),
        contents(lesson),
        aside(&basis)
    ))
}

fn contents(lesson: &Lesson) -> TextTable {
    let rows = (1usize..).zip(&lesson.exercises).map(|(number, exercise)| {
        [
            number.to_string(),
            exercise.setting.title.clone(),
            exercise.grade.name().into(),
            fen_of(&exercise.setting.position),
        ]
    });
    TextTable::new([">", "exercise", "grade", "position"]).with_rows(rows)
}
