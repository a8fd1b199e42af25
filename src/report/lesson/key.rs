//! An exercise's answer, as a book's key would give it.

use halfmove::chess::rules::{after, numbered};
use halfmove::teach::lessons::{Challenge, Exercise, Step};
use halfmove::words::joined;
use shakmaty::san::SanPlus;

use crate::report::pgn::line_in_words;

/// More right moves than this are counted, and not listed.
const LISTED: usize = 6;

/// Paragraphs, each with its bold start.
pub(super) fn key(exercise: &Exercise) -> Vec<(String, String)> {
    let sentence = |line: String| if line.is_empty() { line } else { format!(" {line}.") };
    let solution = match &exercise.task {
        Challenge::YesOrNo(question) => {
            let line = sentence(line_in_words(question.moves.last(), &question.line));
            return vec![(
                if question.answer { "Yes." } else { "No." }.into(),
                format!("{}{line}", question.reason),
            )];
        }
        Challenge::FindTheMove(solution) => solution,
    };
    let start = &solution.turns[0].position;
    let choices = &solution.turns[0].choices;
    let mut line = solution.main_line();
    let others = choices[1..].iter().filter(|choice| choice.right);
    let others: Vec<_> = others
        .map(|choice| SanPlus::from_move(start.clone(), choice.mv))
        .collect();
    let choice = match others.len() {
        _ if solution.mistake.is_none() => "No move goes wrong here.".into(),
        0 => "Nothing else does.".into(),
        1..=LISTED => format!("Also right: {}.", joined(&others, "and")),
        more => format!("So do {more} other moves."),
    };
    // The reply to the move that wins is there for the board, and says nothing.
    let is_idle = |reply: &mut Step| solution.ending().ends_with("technique.") && !reply.mv.is_capture();
    line.pop_if(is_idle);
    let play = sentence(line_in_words(&after(start, line[0].mv), &line[1..]));
    let ending = if solution.ending().ends_with("technique.") || line.len() > 1 {
        solution.ending()
    } else {
        ""
    };
    let mut key = vec![(
        format!("{}!", numbered(start, line[0].mv)),
        format!("{} {choice}{play} {ending}", choices[0].comment),
    )];
    key.extend(solution.mistake.iter().map(|mistake| {
        let next = after(start, mistake.mv);
        let is_told = mistake
            .line
            .first()
            .is_some_and(|reply| mistake.comment.contains(&numbered(&next, reply.mv)));
        let refutation = sentence(line_in_words(&next, if is_told { &[] } else { &mistake.line }));
        (
            format!("{}?", numbered(start, mistake.mv)),
            format!("{}{refutation}", mistake.comment),
        )
    }));
    key
}
