//! A lesson as a study: a game of PGN for each exercise.

use halfmove::chess::rules::{after, numbered, side_name};
use halfmove::teach::lessons::{Challenge, Exercise, Lesson, LineMove, MoveTree, Question, Turn};
use shakmaty::{Chess, Move, Position};

use super::key::yes_or_no;
use crate::report::pgn::Movetext;

/// How many other right first moves are given as variations.
const ALTERNATIVES_SHOWN: usize = 3;

/// `basis` says where the verdicts come from.
pub(super) fn chapters(lesson: &Lesson, basis: &str) -> Vec<String> {
    let mut chapters = Vec::new();
    for (number, exercise) in (1usize..).zip(&lesson.exercises) {
        let setting = &exercise.setting;
        let name = format!("{number}. {} ({})", setting.title, exercise.grade.name());
        let tags = [
            ("Event", format!("{}: {name}", lesson.title)),
            ("Round", number.to_string()),
            ("White", setting.title.clone()),
            ("Black", format!("{} to move", side_name(setting.position.turn()))),
            ("StudyName", lesson.title.clone()),
            ("ChapterName", name),
            ("Annotator", format!("halfmove. {basis}")),
        ];
        chapters.push(movetext(exercise).game(&setting.position, &tags, "*"));
    }
    chapters
}

fn movetext(exercise: &Exercise) -> Movetext {
    let diagram = &exercise.setting.position;
    let mut text = Movetext::default();
    text.comment(&[], &introduction(exercise));
    if let Some(mv) = exercise.setting.lead_in {
        text.play(diagram, mv);
    }
    match &exercise.task {
        Challenge::FindTheMove(tree) => write_solution(&mut text, tree),
        Challenge::YesOrNo(question) => write_answer(&mut text, diagram, question),
    }
    text
}

fn introduction(exercise: &Exercise) -> String {
    let mut sentences = Vec::new();
    if let Some(background) = &exercise.setting.background {
        let lacks_a_stop = background.ends_with(char::is_alphanumeric);
        sentences.push(format!("{background}{}", if lacks_a_stop { "." } else { "" }));
    }
    sentences.push(exercise.prompt.clone());
    let count = exercise.setting.position.halfmoves() / 2;
    if count > 0 {
        sentences.push(format!("The fifty-move count stands at {count}."));
    }
    sentences.join(" ")
}

/// Lichess turns an interactive lesson to the side that makes the last move of the main line. So that line ends with
/// the student's move, and a last reply stands in the closing comment. A declared move is written down like any other,
/// as it is on a scoresheet.
fn write_solution(text: &mut Movetext, tree: &MoveTree) {
    for (index, turn) in tree.main_turns().enumerate() {
        let best = turn.best();
        if index == 0 {
            write_marked(text, &turn.position, best.mv, Mark::Right, &best.comment);
            write_variations(text, turn, tree);
        } else {
            text.play(&turn.position, best.mv);
            if turn.has_an_only_move() {
                text.comment(&[], "The only move.");
            }
        }
        if best.next.is_some() {
            write_line(text, &after(&turn.position, best.mv), &best.line);
        }
    }

    let last = tree.last_turn();
    let mut closing = tree.ending().text;
    if let Some(reply) = last.best().line.first() {
        let name = numbered(&after(&last.position, last.best().mv), reply.mv);
        closing = format!("The reply is {name}. {closing}");
    }
    text.comment(&[], &closing);
}

fn write_variations(text: &mut Movetext, first: &Turn, tree: &MoveTree) {
    let posed = &first.position;
    for other in first.alternatives().take(ALTERNATIVES_SHOWN) {
        text.word("(");
        text.play(posed, other.mv);
        text.comment(&[], &other.comment);
        text.word(")");
    }
    if let Some(mistake) = &tree.mistake {
        text.word("(");
        write_marked(text, posed, mistake.mv, Mark::Wrong, &mistake.comment);
        write_line(text, &after(posed, mistake.mv), &mistake.line);
        text.word(")");
    }
}

fn write_answer(text: &mut Movetext, diagram: &Chess, question: &Question) {
    let asked_about: Vec<_> = question.moves.iter().copied().map(LineMove::plain).collect();
    write_line(text, diagram, &asked_about);
    write_line(text, &question.position, &question.line);
    text.comment(&[], &format!("{} {}", yes_or_no(question), question.reason));
}

fn write_line(text: &mut Movetext, start: &Chess, line: &[LineMove]) {
    let mut position = start.clone();
    for played in line {
        text.play(&position, played.mv);
        position.play_unchecked(played.mv);
        if let Some(comment) = &played.comment {
            text.comment(&[], comment);
        }
    }
}

enum Mark {
    Right,
    Wrong,
}

/// A move with `!` or `?`, and with an arrow and a ring in green or red.
fn write_marked(text: &mut Movetext, position: &Chess, mv: Move, mark: Mark, comment: &str) {
    let (glyph, color) = match mark {
        Mark::Right => ("$1", 'G'),
        Mark::Wrong => ("$2", 'R'),
    };
    let to = mv.to();
    let from = mv.from().unwrap_or(to);
    let ring = format!("[%csl {color}{to}]");
    let arrow = format!("[%cal {color}{from}{to}]");
    text.play(position, mv);
    text.word(glyph);
    text.comment(&[ring, arrow], comment);
}
