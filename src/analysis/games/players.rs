//! Picks out a player by a name as a user types it.

use std::collections::BTreeSet;
use std::sync::Mutex;

use crate::words::{excerpt, list};

/// The names that are kept to suggest from.
const MOST_NAMES: usize = 100_000;

/// Lower case without accents, and Mueller as Muller.
fn plain(name: &str) -> String {
    let ascii = deunicode::deunicode(name).to_lowercase();
    ascii.replace("ae", "a").replace("oe", "o").replace("ue", "u")
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split([' ', ',']).filter(|word| !word.is_empty())
}

pub(super) struct WantedPlayer {
    typed: String,
    lower_case: String,
    plain: String,
    /// The names that were passed over; `None` once one has matched.
    others: Mutex<Option<BTreeSet<String>>>,
}

impl WantedPlayer {
    pub fn new(typed: &str) -> WantedPlayer {
        let others = Mutex::new(Some(BTreeSet::new()));
        WantedPlayer {
            typed: typed.into(),
            lower_case: typed.to_lowercase(),
            plain: plain(typed),
            others,
        }
    }

    /// Whether `name` holds the typed text, or all of its words in any order.
    pub fn matches(&self, name: &str) -> bool {
        let plain_name = plain(name);
        let has_word = |typed| words(&plain_name).any(|word| word == typed);
        let matches = plain_name.contains(&self.plain)
            || name.to_lowercase().contains(&self.lower_case)
            || words(&self.plain).all(has_word);

        let mut others = self.others.lock().expect("no holder panics");
        if matches {
            *others = None;
        } else if let Some(names) = others.as_mut()
            && names.len() < MOST_NAMES
            && !names.contains(name)
        {
            names.insert(name.into());
        }
        matches
    }

    /// What to say if no name has matched.
    pub fn not_found(&self) -> Option<String> {
        let others = self.others.lock().expect("no holder panics");
        let mut by_likeness: Vec<_> = others
            .as_ref()?
            .iter()
            .map(|name| (self.likeness(name), name))
            .collect();
        by_likeness.sort_by(|(first, _), (second, _)| second.total_cmp(first));

        let mut message = format!("no player's name holds `{}`", self.typed);
        if !by_likeness.is_empty() {
            let nearest = by_likeness
                .iter()
                .take(3)
                .map(|(_, name)| format!("`{}`", excerpt(name)));
            message += &format!("; the nearest are {}", list(nearest));
        }
        Some(message)
    }

    /// From 0 to 1: how close the typed text comes to `name`, or to one of its words.
    fn likeness(&self, name: &str) -> f64 {
        let name = plain(name);
        let likeness_of = |text: &str| strsim::jaro_winkler(text, &self.plain);
        words(&name).map(likeness_of).fold(likeness_of(&name), f64::max)
    }
}
