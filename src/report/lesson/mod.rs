//! The results of `lesson`.

mod key;
pub(crate) mod practice;
mod script;
mod study;
mod worksheet;

use halfmove::analysis::table::Table;
use halfmove::chess::fen::fen_of;
use halfmove::error::Result;
use halfmove::teach::lessons::{Challenge, Exercise, Lesson};
use shakmaty::san::SanPlus;

use super::text::{aside, headline};
use super::{Output, TextTable, counted};

/// The most chapters that a Lichess study holds.
pub(crate) const CHAPTERS: usize = 64;

/// The file of a study's part, counted from 1.
pub(crate) fn study_name(part: usize) -> String {
    if part == 1 {
        "study.pgn".into()
    } else {
        format!("study-{part}.pgn")
    }
}

/// The right moves, or yes or no.
fn answer(exercise: &Exercise) -> String {
    match &exercise.task {
        Challenge::YesOrNo(question) => if question.answer { "yes" } else { "no" }.into(),
        Challenge::FindTheMove(solution) => {
            let turn = &solution.turns[0];
            let right = turn.choices.iter().filter(|choice| choice.right);
            right
                .map(|choice| SanPlus::from_move(turn.position.clone(), choice.mv).to_string())
                .collect::<Vec<_>>()
                .join(" ")
        }
    }
}

/// `method` says where the verdicts come from.
pub(crate) fn write(out: &mut Output, lesson: &Lesson, method: &str) -> Result<()> {
    let rows: Vec<_> = (1usize..).zip(&lesson.exercises).collect();
    out.table("exercises", || {
        (Table::of(&rows)
            .with("number", |row| row.0)
            .with("theme", |row| row.1.setting.theme.name())
            .with("grade", |row| row.1.grade.name()))
        .with("title", |row| &row.1.setting.title)
        .with("fen", |row| fen_of(&row.1.setting.position))
        .with("prompt", |row| &row.1.prompt)
        .with("answer", |row| answer(row.1))
        .done()
    })?;
    out.file("worksheet.html", &worksheet::worksheet(lesson, Some(method)))?;
    out.file("handout.html", &worksheet::worksheet(lesson, None))?;
    for (part, chapters) in rows.chunks(CHAPTERS).enumerate() {
        out.file(
            &study_name(part + 1),
            &chapters
                .iter()
                .map(|&(number, exercise)| study::chapter(lesson, number, exercise, method))
                .collect::<String>(),
        )?;
    }
    let table =
        TextTable::new([">", "exercise", "grade", "position"]).with_rows(rows.iter().map(|(number, exercise)| {
            [
                number.to_string(),
                exercise.setting.title.clone(),
                exercise.grade.name().into(),
                fen_of(&exercise.setting.position),
            ]
        }));
    let lead = format!(
        "{}: {} in worksheet.html, handout.html and study.pgn.",
        lesson.title,
        counted(rows.len() as u64, "exercise")
    );
    out.say(format!("{}\n\n{table}\n{}", headline(&lead), aside(method)))
}
