//! A PGN game that stands for its first position.

use serde::{Deserialize, Serialize};
use shakmaty::Chess;

use crate::chess::as_text;
use crate::chess::pgn::Game;

/// A position that a coach has chosen.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Given {
    /// The position, with its clock.
    #[serde(with = "as_text")]
    pub position: Chess,
    /// What the coach calls it.
    pub title: Option<String>,
    /// What the coach says of it.
    pub note: Option<String>,
}

/// The first position of a game that begins from a FEN.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FirstPosition {
    /// The position, with the title and the note that the game gives it.
    pub given: Given,
    /// It has moves, is no study's chapter, and has players or a result. A composed study is often saved so too.
    pub looks_played: bool,
}

impl FirstPosition {
    pub(super) fn of(game: &Game) -> Option<FirstPosition> {
        game.tag("FEN")?;
        let given = Given {
            position: game.history.first().clone(),
            title: first_filled_tag(game, &["Title", "ChapterName", "Event"]),
            note: first_filled_tag(game, &["Note", "Comment"]).or_else(|| prose_of(&game.opening_comment()?)),
        };

        let is_chapter = game.tag("ChapterName").is_some();
        let has_players = first_filled_tag(game, &["White", "Black"]).is_some();
        let looks_played = game.history.plies() > 0 && !is_chapter && (has_players || game.result().is_some());
        Some(FirstPosition { given, looks_played })
    }
}

fn first_filled_tag(game: &Game, names: &[&str]) -> Option<String> {
    let mut values = names.iter().filter_map(|name| game.tag(name));
    let value = values.find(|value| !value.is_empty() && value != "?")?;
    Some(value.into_owned())
}

/// The words of a comment, if it has any. Commands such as `[%csl Ge4]` are for programs.
fn prose_of(comment: &str) -> Option<String> {
    let mut parts = comment.split("[%");
    let mut words: Vec<_> = parts.next()?.split_whitespace().collect();
    for part in parts {
        if let Some((_command, after)) = part.split_once(']') {
            words.extend(after.split_whitespace());
        }
    }
    if words.is_empty() { None } else { Some(words.join(" ")) }
}
