//! How a game ended, by its `Termination` tag or its closing comment.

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
    /// Reads the PGN standard's values, and the sentences of playing sites, which may begin with a player's name.
    pub fn of_tag(tag: &str) -> Termination {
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
    pub fn of_closing_comment(text: &str) -> Termination {
        let text = text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        match () {
            () if says(&["by adjudication", "adjudicated"]) => Termination::Adjudication,
            () if says(&[" on time", "time forfeit", "ran out of time"]) => Termination::Time,
            () => Termination::Other,
        }
    }
}
