//! An exercise as a chapter of a study.

use halfmove::chess::rules::{numbered, side_name};
use halfmove::teach::lessons::{Challenge, Exercise, Lesson, Question, Step};
use shakmaty::{Chess, Move, Position};

use crate::report::pgn::Movetext;

/// An arrow for a move and a ring on its square, in green or red.
fn marks(color: char, mv: Move) -> [String; 2] {
    [
        format!("[%csl {color}{}]", mv.to()),
        format!("[%cal {color}{}{}]", mv.from().unwrap_or(mv.to()), mv.to()),
    ]
}

fn play(text: &mut Movetext, position: &mut Chess, steps: &[Step], first: Option<(&str, char)>) {
    for (number, played) in steps.iter().enumerate() {
        text.play(position, played.mv);
        position.play_unchecked(played.mv);
        match (first.filter(|_| number == 0), &played.comment) {
            (Some((glyph, color)), comment) => {
                _ = text
                    .word(glyph)
                    .comment(&marks(color, played.mv), comment.as_deref().unwrap_or_default())
            }
            (None, Some(comment)) => _ = text.comment(&[], comment),
            (None, None) => {}
        }
    }
}

pub(super) fn chapter(lesson: &Lesson, number: usize, exercise: &Exercise, method: &str) -> String {
    let mut text = Movetext::default();
    let setting = &exercise.setting;
    let start = &exercise.setting.position;
    let count = match start.halfmoves() {
        0 | 1 => String::new(),
        plies => format!(" The fifty-move count stands at {}.", plies / 2),
    };
    let background = setting.background.as_ref().map_or(String::new(), |text| {
        format!(
            "{text}{} ",
            if text.ends_with(char::is_alphanumeric) { "." } else { "" }
        )
    });
    text.comment(&[], &format!("{background}{}{count}", exercise.prompt));
    setting.lead_in.inspect(|&mv| _ = text.play(start, mv));
    match &exercise.task {
        Challenge::FindTheMove(solution) => {
            let posed = &solution.turns[0].position;
            let choices = &solution.turns[0].choices;
            let mut line = solution.main_line();
            line.iter_mut()
                .filter(|played| played.only)
                .for_each(|played| played.comment = Some("The only move.".into()));
            line[0].comment = Some(choices[0].comment.clone());
            // Lichess turns the board to the side that is to move at the end of the main line. So that line ends with
            // the opponent's reply or, where there is none, before the student's last move, which is then a comment.
            let last = line.pop_if(|_| solution.main_line().len() % 2 == 1);
            let mut position = posed.clone();
            play(&mut text, &mut position, &line[..line.len().min(1)], Some(("$1", 'G')));
            if !line.is_empty() {
                for other in choices[1..].iter().filter(|choice| choice.right).take(3) {
                    text.word("(")
                        .play(posed, other.mv)
                        .comment(&[], &other.comment)
                        .word(")");
                }
                if let Some(mistake) = &solution.mistake {
                    let first = Step {
                        comment: Some(mistake.comment.clone()),
                        ..Step::plain(mistake.mv)
                    };
                    play(
                        text.word("("),
                        &mut posed.clone(),
                        &[&[first], &mistake.line[..]].concat(),
                        Some(("$2", 'R')),
                    );
                    text.word(")");
                }
                play(&mut text, &mut position, &line[1..], None);
            }
            match last {
                None => text.comment(&[], solution.ending()),
                Some(last) => text.comment(
                    &marks('G', last.mv),
                    &format!(
                        "The line ends with {}. {}",
                        numbered(&position, last.mv),
                        solution.ending()
                    ),
                ),
            };
        }
        Challenge::YesOrNo(Question {
            moves,
            answer,
            reason,
            line,
        }) => {
            moves
                .positions()
                .iter()
                .zip(moves.moves())
                .for_each(|(position, &mv)| _ = text.play(position, mv));
            play(&mut text, &mut moves.last().clone(), line, None);
            text.comment(&[], &format!("{}. {reason}", if *answer { "Yes" } else { "No" }));
        }
    }
    let name = format!("{number}. {} ({})", setting.title, exercise.grade.name());
    let tags = [
        ("Event", format!("{}: {name}", lesson.title)),
        ("Round", number.to_string()),
        ("White", setting.title.clone()),
        ("Black", format!("{} to move", side_name(start.turn()))),
        ("StudyName", lesson.title.clone()),
        ("ChapterName", name),
        ("Annotator", format!("halfmove. {method}")),
    ];
    text.game(start, &tags, "*")
}
