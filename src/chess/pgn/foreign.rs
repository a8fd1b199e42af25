//! Reads a game again, under other languages' piece letters, when a move makes no sense in English.

use std::cmp::Reverse;

use shakmaty::Position;

use super::game::Game;
use super::letters::{FOREIGN, has_foreign_capital};
use super::reader::Reader;

/// The game as it reads in one language.
struct Reading<'a> {
    language: &'static str,
    game: Game<'a>,
}

/// Mends `game` if it is legal under just one set of letters. Otherwise adds to its fault what the others showed.
pub(super) fn try_other_letters(game: &mut Game) {
    let text = String::from_utf8_lossy(&game.text).into_owned();
    let mut readings = readings_beyond(text.as_bytes(), game.history.plies());

    let Some(best) = readings.first() else {
        if game.bad_move.as_deref().is_some_and(looks_like_a_foreign_move) {
            add_hint(
                game,
                "the piece letters may be the cause, as the game is legal under no set that halfmove knows",
            );
        }
        return;
    };
    let language = best.language;
    if let Some(fault) = &best.game.fault {
        let hint = format!("the piece letters may be {language}, but then {}", fault.message);
        return add_hint(game, &hint);
    }
    let is_rival =
        |other: &&Reading| other.game.fault.is_none() && other.game.history.moves() != best.game.history.moves();
    if let Some(rival) = readings.iter().find(is_rival) {
        let hint = format!("the piece letters could be {language}, or {}", rival.language);
        return add_hint(game, &hint);
    }

    let read = readings.swap_remove(0).game;
    game.history = read.history;
    game.spans = read.spans;
    game.tags_end = read.tags_end;
    game.ending = read.ending;
    game.fault = None;
    game.text = text.into_bytes().into();
}

/// The readings that get further than `english_plies`: first those without a fault, then the longest.
fn readings_beyond(text: &[u8], english_plies: usize) -> Vec<Reading<'_>> {
    let mut readings = Vec::new();
    for letters in &FOREIGN {
        let Some(game) = Reader::with_letters(text, letters).read_game(&|_| true) else {
            continue;
        };
        if game.history.plies() > english_plies && cannot_be_an_english_slip(&game) {
            let language = letters.language;
            readings.push(Reading { language, game });
        }
    }
    readings.sort_by_key(|reading| (reading.game.fault.is_some(), Reverse(reading.game.history.plies())));
    readings
}

/// A slip in English can be legal in French, where R is the king. It takes another letter, or no rook, to tell.
fn cannot_be_an_english_slip(game: &Game) -> bool {
    let has_no_rook = game.history.first().board().rooks().is_empty();
    let mut written_moves = game
        .spans
        .iter()
        .map(|span| String::from_utf8_lossy(&game.text[span.clone()]));
    has_no_rook || written_moves.any(|written| has_foreign_capital(&written))
}

fn looks_like_a_foreign_move(word: &str) -> bool {
    has_foreign_capital(word) && word.contains(|c: char| c.is_ascii_digit())
}

fn add_hint(game: &mut Game, hint: &str) {
    if let Some(fault) = &mut game.fault {
        fault.message += &format!("; {hint}");
    }
}
