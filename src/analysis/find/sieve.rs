//! The conditions of a query that take other limits than the one in force.

use std::ops::RangeInclusive;

use shakmaty::{ByColor, Color};

use super::{Delay, Query};
use crate::chess::material::Material;
use crate::engine::atlas::{Entries, Known, Scope, Sides};
use crate::engine::delays::{Delayed, Delays};
use crate::engine::plan::{Needs, Source};
use crate::engine::solve::Slice;
use crate::error::Result;

pub(super) enum Sieve {
    Needs { needs: Needs, moves: RangeInclusive<u32> },
    Delays { delays: Delays, kind: Delay, clock: u32 },
}

/// The positions of one slice that pass a sieve.
#[derive(Default)]
pub(super) struct Passing {
    /// By side to move: sets that do not overlap, each with its entries by block.
    sets: ByColor<Vec<Vec<Entries>>>,
}

impl Passing {
    pub fn in_block(&self, turn: Color, block: usize) -> impl Iterator<Item = &Entries> {
        self.sets[turn].iter().filter_map(move |blocks| blocks.get(block))
    }
}

impl Sieve {
    pub fn all(source: &Source, material: Material, query: &Query) -> Result<Vec<Sieve>> {
        let mut sieves = Vec::new();
        if let Some(moves) = &query.needs {
            Source::check_needs(material)?;
            source.check_contrast(material)?;
            sieves.push(Sieve::Needs {
                needs: source.needs(material)?,
                moves: moves.clone(),
            });
        }
        if let Some(kind) = query.delay {
            sieves.push(Sieve::Delays {
                delays: Delays::new(source, material)?,
                kind,
                clock: query.clock,
            });
        }
        Ok(sieves)
    }

    pub fn passing(&self, slice: &Slice) -> Result<Passing> {
        match self {
            Sieve::Needs { needs, moves } => needing(needs, moves, slice),
            Sieve::Delays { delays, kind, clock } => {
                let of_kind = |block: Delayed| match kind {
                    Delay::Delayed => block.later,
                    Delay::Misleading => block.misleading,
                };
                let by_turn = delays.of(slice, *clock)?;
                let sets = by_turn.map(|blocks| vec![blocks.into_iter().map(of_kind).collect()]);
                Ok(Passing { sets })
            }
        }
    }
}

/// What the highest limit of `moves` decides, and the one below the lowest does not.
fn needing(needs: &Needs, moves: &RangeInclusive<u32>, slice: &Slice) -> Result<Passing> {
    let scope = Scope {
        slices: Some(&[slice.number]),
        ..Scope::default()
    };
    let mut passing = Passing::default();
    for turn in Color::ALL {
        for winner in Color::ALL {
            let chart = |limit: u32| {
                needs
                    .under(limit)
                    .part(slice.layout.material, Sides { turn, winner }, scope)
            };
            let below = chart(moves.start().saturating_sub(1))?;
            let within = chart(*moves.end())?;

            let decided_below = &below.slices[slice.number].rule;
            let decided_within = &within.slices[slice.number].rule;
            passing.sets[turn].push(slice.layout.differences(decided_below, decided_within));
        }
    }
    Ok(passing)
}
