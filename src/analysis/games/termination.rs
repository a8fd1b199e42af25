//! How a game ended, by its `Termination` tag or its closing comment.

use crate::chess::pgn::Game;

/// The endings that change what a result says about the board.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Termination {
    /// A flag fell.
    Time,
    /// Someone, or a tournament program, gave the result that the position seemed to deserve.
    Adjudication,
    /// Resignation, agreement, a rule, a forfeit, or no tag.
    Other,
}

impl Termination {
    /// By the game's `Termination` tag, or if that is empty by its closing comment.
    pub fn of(tag: &str, game: &Game) -> Termination {
        if !tag.is_empty() {
            return Termination::of_tag(tag);
        }
        match game.closing_comment() {
            Some(comment) => Termination::of_closing_comment(&comment),
            None => Termination::Other,
        }
    }

    /// Reads the PGN standard's values, and the sentences of playing sites, which may begin with a player's name.
    fn of_tag(tag: &str) -> Termination {
        let text = tag.to_lowercase();
        let how = text.rsplit_once(" won ").map_or(&*text, |(_, how)| how);
        let words = || how.split(|c: char| !c.is_alphabetic());
        if words().any(|word| word.starts_with("adjudicat")) {
            Termination::Adjudication
        } else if words().any(|word| ["time", "timeout", "outoftime", "timeforfeit", "flag"].contains(&word)) {
            Termination::Time
        } else {
            Termination::Other
        }
    }

    /// Reads what follows the last move. An annotator may speak of time for other reasons, so only set phrases count.
    fn of_closing_comment(text: &str) -> Termination {
        let text = text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        if says(&["by adjudication", "adjudicated"]) {
            Termination::Adjudication
        } else if says(&[" on time", "time forfeit", "ran out of time"]) {
            Termination::Time
        } else {
            Termination::Other
        }
    }
}
