//! The limits under which a solution holds. One solution serves every limit that cannot change it.

use std::collections::BTreeMap;
use std::fmt;

use crate::chess::material::Material;
use crate::chess::rules::{Limit, Limits};
use crate::engine::solve::Census;

/// What the limit of one phase of play must be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Term {
    /// The phase never reaches a limit of so many moves.
    AtLeast(u32),
    /// It ran into this one.
    Exactly(u32),
}

/// A term for an endgame and for each that it leads to, under their Syzygy names.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Terms(pub BTreeMap<Material, Term>);

impl Terms {
    /// For one phase, which was solved under `limit`.
    pub fn of_phase(material: Material, limit: Limit, census: &Census) -> Terms {
        let plies = census.longest();
        let is_binding = census.has_curses() && plies == limit.plies();
        let term = if is_binding {
            Term::Exactly(plies / 2)
        } else {
            Term::AtLeast(plies.div_ceil(2))
        };
        Terms(BTreeMap::from([(material, term)]))
    }

    /// Adds terms that were made under the same limits.
    pub fn add(&mut self, other: &Terms) {
        for (&material, &term) in &other.0 {
            self.0
                .entry(material)
                .and_modify(|own| *own = term.max(*own))
                .or_insert(term);
        }
    }

    pub fn hold_under(&self, limits: &Limits) -> bool {
        self.0.iter().all(|(&material, term)| match *term {
            Term::AtLeast(moves) => limits.of(material).plies() / 2 >= moves,
            Term::Exactly(moves) => limits.of(material).plies() == 2 * moves,
        })
    }

    /// Whether it ran into some limit, and so serves no other.
    pub fn serve_one_limit(&self) -> bool {
        self.binding().next().is_some()
    }

    /// The phases that ran into their limit, each with that limit in moves.
    fn binding(&self) -> impl Iterator<Item = (Material, u32)> {
        self.0.iter().filter_map(|(&material, term)| match term {
            Term::Exactly(moves) => Some((material, *moves)),
            Term::AtLeast(_) => None,
        })
    }

    /// The limit that the solution depends on: `none` if it ran into none, or each endgame's where no one limit fits.
    pub fn limit(&self) -> String {
        match self.binding().next() {
            None => Limit::None.to_string(),
            Some((_, first)) if self.hold_under(&Limit::moves(first as u16).into()) => first.to_string(),
            Some(_) => self
                .binding()
                .map(|(material, moves)| format!("{material}={moves}"))
                .collect::<Vec<_>>()
                .join(","),
        }
    }

    pub(super) fn is_label(text: &str) -> bool {
        let is_binding = |(moves, sum): (&str, &str)| {
            moves.parse::<u16>().is_ok() && sum.len() == 8 && u32::from_str_radix(sum, 16).is_ok()
        };
        text == "none" || text.split_once('-').is_some_and(is_binding)
    }

    /// Part of a file's name, the same for solutions that are the same.
    pub(super) fn label(&self) -> String {
        let all: String = self
            .binding()
            .map(|(material, moves)| format!("{material}={moves},"))
            .collect();
        self.binding().last().map_or("none".into(), |(_, moves)| {
            format!("{moves}-{:08x}", crc32c::crc32c(all.as_bytes()))
        })
    }
}

/// The limits that are served, in words.
impl fmt::Display for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.values().max() {
            Some(Term::Exactly(_)) => write!(f, "{} only", self.limit()),
            Some(Term::AtLeast(moves @ 2..)) => write!(f, "{moves} or more"),
            _ => f.write_str("any limit"),
        }
    }
}
