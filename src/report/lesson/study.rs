//! An exercise as a chapter of a study.

use shakmaty::{Chess, Move, Position};

use crate::{
    lessons::{Exercise, Lesson, Step, Task},
    report::pgn::Movetext,
    rules::{numbered, side_name},
};

/// An arrow for a move and a ring on its square, in green or red.
fn marks(color: char, step: Move) -> [String; 2] {
    [format!("[%csl {color}{}]", step.to()), format!("[%cal {color}{}{}]", step.from().unwrap_or(step.to()), step.to())]
}

fn play(text: &mut Movetext, position: &mut Chess, steps: &[Step], first: Option<(&str, char)>) {
    for (number, played) in steps.iter().enumerate() {
        text.play(position, played.step);
        position.play_unchecked(played.step);
        match (first.filter(|_| number == 0), &played.comment) {
            (Some((glyph, color)), comment) => {
                _ = text.word(glyph).comment(&marks(color, played.step), comment.as_deref().unwrap_or_default())
            }
            (None, Some(comment)) => _ = text.comment(&[], comment),
            (None, None) => {}
        }
    }
}

pub(super) fn chapter(lesson: &Lesson, number: usize, exercise: &Exercise, method: &str) -> String {
    let (mut text, start) = (Movetext::default(), &exercise.position);
    let clock = if start.halfmoves() > 0 {
        format!(" The clock stands at {} plies.", start.halfmoves())
    } else {
        String::new()
    };
    let background = exercise.background.as_ref().map_or(String::new(), |background| format!("{background} "));
    text.comment(&[], &format!("{background}{}{clock}", exercise.prompt));
    match &exercise.task {
        Task::FindTheMove(solution) => {
            // Lichess turns the board to the side that is to move at the end of the main line. So that line ends with
            // the opponent's reply or, where there is none, before the student's last move, which is then a comment.
            let (last, before_last) = solution.main_line.split_last().expect("a line has a move");
            let main_line = if solution.reply.is_some() { &solution.main_line[..] } else { before_last };
            let mut position = start.clone();
            play(&mut text, &mut position, &main_line[..main_line.len().min(1)], Some(("$1", 'G')));
            if !main_line.is_empty() {
                for other in solution
                    .attempts
                    .iter()
                    .filter(|attempt| attempt.right && attempt.step != solution.main_line[0].step)
                    .take(3)
                {
                    text.word("(").play(start, other.step).comment(&[], &other.comment).word(")");
                }
                play(text.word("("), &mut start.clone(), &solution.mistake, Some(("$2", 'R')));
                play(text.word(")"), &mut position, &main_line[1..], None);
            }
            match solution.reply {
                Some(reply) => text.play(&position, reply),
                None => text.comment(
                    &marks('G', last.step),
                    &format!("The line ends with {}.", numbered(&position, last.step)),
                ),
            };
        }
        Task::YesOrNo { moves, answer, reason } => {
            moves.positions().iter().zip(moves.moves()).for_each(|(position, &step)| _ = text.play(position, step));
            text.comment(&[], &format!("{}. {reason}", if *answer { "Yes" } else { "No" }));
        }
    }
    let name = format!("{number}. {} ({})", exercise.title, exercise.grade());
    let tags = [
        ("Event", format!("{}: {name}", lesson.title)),
        ("Round", number.to_string()),
        ("White", exercise.title.clone()),
        ("Black", format!("{} to move", side_name(start.turn()))),
        ("StudyName", lesson.title.clone()),
        ("ChapterName", name),
        ("Annotator", format!("halfmove. {method}")),
    ];
    text.game(start, &tags, "*")
}
