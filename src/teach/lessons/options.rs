//! What the coach asks for.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use shakmaty::Color;

use super::theme::Theme;
use crate::chess::as_text;
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::error::{Error, Remedy, Result, invalid};
use crate::words::joined;

/// The most exercises that a lesson has.
pub const MOST_EXERCISES: usize = 500;
const USUAL_EXERCISES: usize = 12;

/// How to make a lesson.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LessonOptions {
    /// How many exercises are wanted. The default is twelve, or all of a list.
    pub exercises: Option<usize>,
    /// Another seed gives other exercises.
    pub seed: u64,
    /// Only these themes; if there are none, those that suit the subject.
    pub themes: Vec<Theme>,
    /// Which positions of a whole endgame may be used.
    pub filter: Filter,
    /// The attacking side. The default is the one with more material.
    #[serde(with = "as_text")]
    pub attacker: Option<Color>,
}

impl LessonOptions {
    pub(super) fn check(&self) -> Result<()> {
        if !(1..=MOST_EXERCISES).contains(&self.count()) {
            invalid!("a lesson has from 1 to {MOST_EXERCISES} exercises");
        }
        Ok(())
    }

    /// The same, for a lesson that is not on a whole endgame.
    pub(super) fn check_unfiltered(&self) -> Result<()> {
        if self.filter != Filter::default() {
            invalid!("filters are for a lesson on a whole endgame");
        }
        self.check()
    }

    pub(super) fn count(&self) -> usize {
        self.exercises.unwrap_or(USUAL_EXERCISES)
    }

    pub(super) fn attacker_in(&self, material: Material) -> Color {
        self.attacker.unwrap_or(material.attacker())
    }

    pub(super) fn allows(&self, theme: Theme) -> bool {
        self.themes.is_empty() || self.asks_for(theme)
    }

    pub(super) fn asks_for(&self, theme: Theme) -> bool {
        self.themes.contains(&theme)
    }
}

/// The error for a lesson whose exercises were all left out, for they have these `other` themes.
pub(super) fn only_other_themes(title: &str, other: &BTreeSet<Theme>) -> Error {
    let names: Vec<_> = other.iter().map(|theme| theme.name()).collect();
    Error::Unsettled {
        message: format!(
            "{title}: no exercise has a theme that was asked for, but there are some of {}",
            joined(&names, "and")
        ),
        remedy: Remedy::ChooseThemes,
    }
}
