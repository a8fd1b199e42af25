//! The kinds of exercise.

use std::{fmt, str::FromStr};

use crate::{
    Error, Result,
    error::{invalid, list},
};

/// In the order in which a lesson has them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Theme {
    Fortress,
    Hold,
    Reach,
    Twin,
    Break,
    Fiftieth,
    Win,
    Zugzwang,
    Claim,
    Same,
}

impl Theme {
    pub const ALL: [Theme; 10] = {
        use Theme::*;
        [Fortress, Hold, Reach, Twin, Break, Fiftieth, Win, Zugzwang, Claim, Same]
    };

    pub fn name(self) -> &'static str {
        ["fortress", "hold", "reach", "twin", "break", "fiftieth", "win", "zugzwang", "claim", "same"][self as usize]
    }

    pub fn is_defensive(self) -> bool {
        matches!(self, Theme::Fortress | Theme::Hold | Theme::Reach | Theme::Fiftieth)
    }
}

impl fmt::Display for Theme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Theme {
    type Err = Error;

    fn from_str(text: &str) -> Result<Theme> {
        let theme = Theme::ALL.into_iter().find(|theme| theme.name().eq_ignore_ascii_case(text));
        theme.map_or_else(|| invalid!("`{text}` is not a theme; the themes are {}", list(Theme::ALL)), Ok)
    }
}
