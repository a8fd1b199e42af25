//! An exercise's answer, as a book's key would give it.

use halfmove::chess::rules::{after, numbered};
use halfmove::teach::lessons::{Challenge, Choice, Exercise, LineMove, MoveTree, Question};
use halfmove::words::joined;
use shakmaty::Chess;
use shakmaty::san::SanPlus;

use crate::report::pgn::line_in_words;

/// More right moves than this are counted, and not listed.
const LISTED: usize = 6;

pub(super) struct Paragraph {
    /// Its first words, in bold.
    pub lead: String,
    pub text: String,
}

pub(super) fn key(exercise: &Exercise) -> Vec<Paragraph> {
    match &exercise.task {
        Challenge::YesOrNo(question) => vec![answer(question)],
        Challenge::FindTheMove(tree) => {
            let mut paragraphs = vec![solution(tree)];
            if let Some(mistake) = &tree.mistake {
                paragraphs.push(refutation(&tree.first_turn().position, mistake));
            }
            paragraphs
        }
    }
}

/// `Yes.` or `No.`
pub(super) fn yes_or_no(question: &Question) -> &'static str {
    if question.answer { "Yes." } else { "No." }
}

/// Some sentences, and then the moves of a line if it has any.
fn with_line(sentences: &str, start: &Chess, line: &[LineMove]) -> String {
    if line.is_empty() {
        sentences.into()
    } else {
        format!("{sentences} {}.", line_in_words(start, line))
    }
}

fn answer(question: &Question) -> Paragraph {
    Paragraph {
        lead: yes_or_no(question).into(),
        text: with_line(&question.reason, &question.position, &question.line),
    }
}

fn solution(tree: &MoveTree) -> Paragraph {
    let start = &tree.first_turn().position;
    let best = tree.first_turn().best();
    let sentences = format!("{} {}", best.comment, other_moves(tree));
    if best.is_declared {
        return Paragraph {
            lead: format!("Declare {}!", numbered(start, best.mv)),
            text: sentences,
        };
    }

    let ending = tree.ending();
    let mut line = tree.main_line();
    if ending.rest_is_technique {
        // The reply to the move that wins is there for the board, and says nothing.
        let has_a_reply = !tree.last_turn().best().line.is_empty();
        line.pop_if(|reply| has_a_reply && !reply.mv.is_capture());
    }
    let mut text = with_line(&sentences, &after(start, best.mv), &line[1..]);
    if ending.rest_is_technique || line.len() > 1 {
        text = format!("{text} {}", ending.text);
    }
    Paragraph {
        lead: format!("{}!", numbered(start, best.mv)),
        text,
    }
}

fn other_moves(tree: &MoveTree) -> String {
    if tree.mistake.is_none() {
        return "No move goes wrong here.".into();
    }
    let turn = tree.first_turn();
    let name = |choice: &Choice| {
        let san = SanPlus::from_move(turn.position.clone(), choice.mv);
        if choice.is_declared {
            format!("declaring {san}")
        } else {
            san.to_string()
        }
    };
    let names: Vec<_> = turn.alternatives().map(name).collect();
    match names.len() {
        0 => "Nothing else does.".into(),
        1..=LISTED => format!("Also right: {}.", joined(&names, "and")),
        many => format!("So do {many} other moves."),
    }
}

fn refutation(start: &Chess, mistake: &Choice) -> Paragraph {
    let next = after(start, mistake.mv);
    let is_named = |reply: &LineMove| mistake.comment.contains(&numbered(&next, reply.mv));
    let text = if mistake.line.first().is_some_and(is_named) {
        mistake.comment.clone()
    } else {
        with_line(&mistake.comment, &next, &mistake.line)
    };
    Paragraph {
        lead: format!("{}?", numbered(start, mistake.mv)),
        text,
    }
}
