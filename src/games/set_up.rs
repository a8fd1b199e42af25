//! A PGN game that stands for its first position.

use shakmaty::Chess;

use super::pgn::Game;

/// A position that a coach has chosen.
#[derive(Debug, Clone)]
pub(crate) struct Given {
    pub position: Chess,
    pub title: Option<String>,
    pub note: Option<String>,
}

impl Game<'_> {
    /// One with moves and a result is a game that was played.
    pub(super) fn set_up(&self) -> Option<Box<Given>> {
        self.tag("FEN").filter(|_| self.history.plies() == 0 || self.tagged_result().is_none())?;
        let first = |names: &[&str]| {
            names.iter().filter_map(|name| self.tag(name)).find(|value| !["", "?"].contains(&&**value)).map(Into::into)
        };
        // Commands such as `[%csl Ge4]` are for programs.
        let prose = |comment: &str| {
            let parts = comment
                .split("[%")
                .enumerate()
                .map(|(at, part)| if at == 0 { part } else { part.split_once(']').map_or("", |(_, rest)| rest) });
            Some(parts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
        };
        Some(Box::new(Given {
            position: self.history.positions()[0].clone(),
            title: first(&["Title", "ChapterName", "Event"]),
            note: first(&["Note", "Comment"]).or_else(|| prose(&self.opening_comment()?)),
        }))
    }
}
