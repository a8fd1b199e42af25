//! Standard, rapid and blitz, on which the penalty for a wrong claim depends.

use serde::{Deserialize, Serialize};

/// The kinds of game that the Laws tell apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TimeControl {
    /// An hour or more for each player, with sixty times the increment.
    Standard,
    /// More than ten minutes, and less than an hour (Article A.1).
    Rapid,
    /// Ten minutes or less (Article B.1).
    Blitz,
}

/// What a PGN `TimeControl` tag says. The PGN standard counts seconds, but broadcasts often write minutes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TaggedTimeControl {
    /// The tag counts seconds, or its unit makes no difference to a penalty.
    Clear(TimeControl),
    /// A standard game if the tag counts minutes, as it likely does. In seconds it is this.
    LikelyMinutes(TimeControl),
    /// This if the tag counts seconds, as it likely does. In minutes it is a standard game.
    LikelySeconds(TimeControl),
}

impl TaggedTimeControl {
    /// The likelier reading.
    pub fn likely(self) -> TimeControl {
        match self {
            TaggedTimeControl::Clear(control) | TaggedTimeControl::LikelySeconds(control) => control,
            TaggedTimeControl::LikelyMinutes(_) => TimeControl::Standard,
        }
    }

    /// A sentence on the other reading, if that would change the penalty.
    pub(super) fn doubt(self) -> Option<String> {
        let (taken, other_unit, other) = match self {
            TaggedTimeControl::Clear(_) => return None,
            TaggedTimeControl::LikelyMinutes(in_seconds) => ("minutes", "seconds", in_seconds),
            TaggedTimeControl::LikelySeconds(_) => ("seconds", "minutes", TimeControl::Standard),
        };
        Some(format!(
            "That takes the TimeControl tag as {taken}; if it counts {other_unit}, the opponent gets {}.",
            TimeControl::penalty(Some(other))
        ))
    }
}

/// One period of a tag, such as `40/7200` or `180+2`.
#[derive(Clone, Copy)]
struct Period {
    /// In the tag's unit.
    time: f64,
    /// In seconds, whatever the unit.
    increment: f64,
}

impl Period {
    fn read(text: &str) -> Option<Period> {
        let without_moves = text.rsplit('/').next()?;
        let (time, increment) = without_moves.split_once('+').unwrap_or((without_moves, "0"));
        Some(Period {
            time: time.trim().parse().ok()?,
            increment: increment.trim().parse().ok()?,
        })
    }
}

/// No first period is longer than two and a half hours, and no long game has an increment of a second or two.
fn could_be_minutes(periods: &[Period]) -> bool {
    let Period { time, increment } = periods[0];
    time <= 150.0 && (periods.len() > 1 || increment == 0.0 || increment >= 5.0)
}

/// A game of seconds seldom has a second period or half a minute a move, and a server's times are whole minutes.
fn is_likely_minutes(periods: &[Period]) -> bool {
    let Period { time, increment } = periods[0];
    periods.len() > 1 || increment >= 30.0 || (increment >= 10.0 && time % 60.0 != 0.0)
}

impl TimeControl {
    /// Reads a PGN `TimeControl` tag such as `40/7200:3600` or `180+2`, or a broadcast's `90+30`.
    ///
    /// ```
    /// use halfmove::chess::rules::{TaggedTimeControl, TimeControl};
    ///
    /// assert_eq!(TimeControl::of_tag("180+2"), Some(TaggedTimeControl::Clear(TimeControl::Blitz)));
    /// assert_eq!(TimeControl::of_tag("120+12"), Some(TaggedTimeControl::LikelySeconds(TimeControl::Rapid)));
    /// ```
    pub fn of_tag(tag: &str) -> Option<TaggedTimeControl> {
        let periods: Vec<Period> = tag.split(':').map(Period::read).collect::<Option<_>>()?;
        let time: f64 = periods.iter().map(|period| period.time).sum();
        let increments = 60.0 * periods[0].increment;

        let in_seconds = TimeControl::of_seconds(time + increments);
        if !could_be_minutes(&periods) {
            return Some(TaggedTimeControl::Clear(in_seconds));
        }
        let in_minutes = TimeControl::of_seconds(60.0 * time + increments);
        let unit_matters = in_minutes == TimeControl::Standard && in_seconds != TimeControl::Standard;
        Some(match (unit_matters, is_likely_minutes(&periods)) {
            (true, true) => TaggedTimeControl::LikelyMinutes(in_seconds),
            (true, false) => TaggedTimeControl::LikelySeconds(in_seconds),
            (false, true) => TaggedTimeControl::Clear(in_minutes),
            (false, false) => TaggedTimeControl::Clear(in_seconds),
        })
    }

    fn of_seconds(seconds: f64) -> TimeControl {
        match seconds {
            ..=600.0 => TimeControl::Blitz,
            ..3600.0 => TimeControl::Rapid,
            _ => TimeControl::Standard,
        }
    }

    /// What the opponent gets for a wrong claim.
    pub(crate) fn penalty(control: Option<TimeControl>) -> &'static str {
        match control {
            Some(TimeControl::Standard) => "two minutes (Article 9.5.3)",
            Some(TimeControl::Rapid) => "one minute (Articles 9.5.3 and A.3)",
            Some(TimeControl::Blitz) => "one minute (Articles 9.5.3 and B.3)",
            None => "two minutes (Article 9.5.3), or one in rapid and blitz (A.3, B.3)",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::TaggedTimeControl::{Clear, LikelyMinutes, LikelySeconds};
    use super::TimeControl::{self, Blitz, Rapid, Standard};

    #[test]
    fn the_unit_is_in_doubt_only_where_a_penalty_hangs_on_it() {
        let cases = [
            ("5400+30", Clear(Standard)),
            ("40/7200:3600", Clear(Standard)),
            ("15+10", Clear(Rapid)),
            ("900+10", Clear(Rapid)),
            ("180+2", Clear(Blitz)),
            ("120+1", Clear(Blitz)),
            ("10+0.05", Clear(Blitz)),
            ("90+30", LikelyMinutes(Rapid)),
            ("45+15", LikelyMinutes(Rapid)),
            ("40/120:60", LikelyMinutes(Blitz)),
            ("120+12", LikelySeconds(Rapid)),
            ("90+0", LikelySeconds(Blitz)),
            ("40/120", LikelySeconds(Blitz)),
        ];
        for (tag, expected) in cases {
            assert_eq!(TimeControl::of_tag(tag), Some(expected), "{tag}");
        }
        assert_eq!(TimeControl::of_tag("-"), None);
    }
}
