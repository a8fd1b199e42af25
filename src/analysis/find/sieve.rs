//! The conditions of a query that take other limits than the one in force.

use std::ops::RangeInclusive;

use shakmaty::{ByColor, Color};

use super::{Delay, Query};
use crate::chess::material::Material;
use crate::engine::atlas::{Entries, Known, Scope, Slice};
use crate::engine::delays::{Delayed, Delays};
use crate::engine::plan::{Needs, Source};
use crate::error::Result;

pub(super) enum Sieve {
    Needs(Needs, RangeInclusive<u32>),
    Delays(Delays, Delay, u32),
}

impl Sieve {
    pub fn all(source: &Source, material: Material, query: &Query) -> Result<Vec<Sieve>> {
        let needs = query.needs.clone().map(|range| {
            Source::check_needs(material).and_then(|()| source.check_contrast(material))?;
            Ok(Sieve::Needs(source.needs(material)?, range))
        });
        let delays = query
            .delay
            .map(|delay| Ok(Sieve::Delays(Delays::new(source, material)?, delay, query.clock)));
        needs.into_iter().chain(delays).collect()
    }

    /// What passes, by side to move and block: sets that do not overlap.
    pub fn passing(&self, slice: &Slice) -> Result<ByColor<Vec<Vec<Entries>>>> {
        match self {
            Sieve::Needs(needs, range) => {
                let of_turn = |turn| {
                    Color::ALL
                        .into_iter()
                        .map(|winner| needing(needs, range, slice, (turn, winner)))
                        .collect::<Result<_>>()
                };
                Ok(ByColor {
                    white: of_turn(Color::White)?,
                    black: of_turn(Color::Black)?,
                })
            }
            Sieve::Delays(delays, delay, clock) => {
                let part = |block: Delayed| {
                    if *delay == Delay::Delayed {
                        block.later
                    } else {
                        block.misleading
                    }
                };
                Ok(delays
                    .of(slice, *clock)?
                    .map(|blocks| vec![blocks.into_iter().map(part).collect()]))
            }
        }
    }
}

/// By block: what the highest limit of `range` decides, and the one below the lowest does not.
fn needing(
    needs: &Needs,
    range: &RangeInclusive<u32>,
    slice: &Slice,
    (turn, winner): (Color, Color),
) -> Result<Vec<Entries>> {
    let scope = Scope {
        slices: Some(&[slice.number]),
        ..Scope::default()
    };
    let chart = |moves: u32| needs.under(moves).part(slice.layout.material, (turn, winner), scope);
    let below = chart(range.start().saturating_sub(1))?;
    let within = chart(*range.end())?;
    Ok(slice
        .layout
        .differences(&below.slices[slice.number].rule, &within.slices[slice.number].rule))
}
