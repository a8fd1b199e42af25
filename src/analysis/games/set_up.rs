//! A PGN game that stands for its first position.

use shakmaty::{Chess, Outcome};

use crate::chess::pgn::Game;

/// A position that a coach has chosen.
#[derive(Debug, Clone)]
pub struct Given {
    pub position: Chess,
    pub title: Option<String>,
    pub note: Option<String>,
}

/// The first position of a game that begins from a FEN.
#[derive(Debug, Clone)]
pub struct FirstPosition {
    pub given: Given,
    /// It has moves, is no study's chapter, and has players or a result. A composed study is often saved so too.
    pub looks_played: bool,
}

impl Game<'_> {
    pub(super) fn set_up(&self) -> Option<Box<FirstPosition>> {
        let first = |names: &[&str]| {
            names
                .iter()
                .filter_map(|name| self.tag(name))
                .find(|value| !["", "?"].contains(&&**value))
                .map(Into::into)
        };
        let has_result = self.tagged_result().or(self.ending.and_then(Outcome::known)).is_some();
        let was_played = self.tag("ChapterName").is_none() && (has_result || first(&["White", "Black"]).is_some());
        self.tag("FEN")?;
        // Commands such as `[%csl Ge4]` are for programs.
        let prose = |comment: &str| {
            let parts = comment.split("[%").enumerate().map(|(at, part)| {
                if at == 0 {
                    part
                } else {
                    part.split_once(']').map_or("", |(_, rest)| rest)
                }
            });
            Some(parts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
        };
        let given = Given {
            position: self.history.positions()[0].clone(),
            title: first(&["Title", "ChapterName", "Event"]),
            note: first(&["Note", "Comment"]).or_else(|| prose(&self.opening_comment()?)),
        };
        Some(Box::new(FirstPosition {
            given,
            looks_played: was_played && self.history.plies() > 0,
        }))
    }
}
