//! Picks out a player by a name as a user types it.

use std::collections::BTreeSet;
use std::sync::Mutex;

use crate::words::list;

/// The names that are kept to suggest from.
const MOST_NAMES: usize = 100_000;

/// Lower case without accents, and Mueller as Muller.
fn plain(name: &str) -> String {
    let ascii = deunicode::deunicode(name).to_lowercase();
    [("ae", "a"), ("oe", "o"), ("ue", "u")]
        .into_iter()
        .fold(ascii, |name, (long, short)| name.replace(long, short))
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
        let simple = plain(name);
        let matches = simple.contains(&self.plain)
            || name.to_lowercase().contains(&self.lower_case)
            || words(&self.plain).all(|typed| words(&simple).any(|word| word == typed));
        let mut others = self.others.lock().expect("no holder panics");
        match &mut *others {
            _ if matches => *others = None,
            Some(names) if names.len() < MOST_NAMES && !names.contains(name) => _ = names.insert(name.into()),
            _ => {}
        }
        matches
    }

    /// What to say if there were games, and no name matched.
    pub fn not_found(&self) -> Option<String> {
        let others = self.others.lock().expect("no holder panics");
        let likeness = |name: &str| {
            let name = plain(name);
            words(&name)
                .chain([&*name])
                .map(|word| strsim::jaro_winkler(word, &self.plain))
                .fold(0.0, f64::max)
        };
        let mut near: Vec<_> = others.as_ref()?.iter().map(|name| (likeness(name), name)).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let nearest = list(
            near.iter()
                .take(3)
                .map(|(_, name)| format!("`{}`", crate::words::excerpt(name))),
        );
        let hint = if near.is_empty() {
            String::new()
        } else {
            format!("; the nearest are {nearest}")
        };
        Some(format!("no player's name holds `{}`{hint}", self.typed))
    }
}
