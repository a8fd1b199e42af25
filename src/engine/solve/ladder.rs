//! The least limit that each position needs, found by raising the limit a move at a time.
//!
//! A slice is traced again only where the higher limit changes what its zeroing moves lead to, or lets it go on. Where
//! the limit is far off, it is enough to add the new wins to the old. Once those moves can change no more, one tracing
//! with no limit gives all that is left: the need is then half the distance.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use rayon::prelude::*;
use shakmaty::{ByColor, Color};

use super::census::{Census, RowOfBlock, first_rows};
use super::recurrence::{Reach, Traced, resume, trace};
use super::schedule::batches;
use super::winners_of;
use crate::chess::material::Material;
use crate::chess::rules::Limit;
use crate::engine::atlas::{
    Archive, Chart, Entries, Exits, Known, Label, Layer, Layout, Room, Scope, SliceId, Staged, Zeroing,
};
use crate::error::Result;

/// The later endgames, under every limit.
pub(crate) trait Rungs: Sync {
    fn under(&self, moves: u32) -> Box<dyn Known + '_>;
    /// The limits that give `winner` further wins in an endgame, with `turn` to move.
    fn gains(&self, material: Material, turn: Color, winner: Color) -> Vec<u32>;
}

/// Takes a slice's layers for one winner, by side to move. The depth of each is the moves that it needs.
type TakesNeeds<'a> = &'a (dyn Fn(SliceId, Color, &ByColor<Archive>) -> Result<()> + Sync);

pub(crate) struct Ladder<'a> {
    pub layout: &'a Arc<Layout>,
    pub rungs: &'a dyn Rungs,
    /// This endgame with no limit.
    pub unlimited: &'a dyn Known,
    pub room: &'a Room,
    pub outlet: TakesNeeds<'a>,
    /// Hears of each further share of the work.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

enum Ascent {
    /// The last tracing ran into the limit.
    Cut,
    /// It came to its end.
    Whole(Rest),
    /// All is known. These layers, by rising need, are not yet in its planes.
    Coasting(VecDeque<Layer>),
    Done,
}

/// What is left of a slice whose wins all lie within the limit.
struct Rest {
    /// No distance is greater.
    longest: u32,
    /// By side to move and block: what was still to be decided at some earlier limit.
    open: ByColor<Vec<Entries>>,
    /// The weight of what is still to be decided now.
    weight: u64,
}

/// One slice on its way up.
struct Climber<'a> {
    ascent: Ascent,
    /// By side to move: whether the present limit has decided more.
    has_gained: ByColor<bool>,
    found: Harvest<'a>,
}

struct Harvest<'a> {
    layers: ByColor<Archive<'a>>,
    census: Census,
    /// By whether they are wins: the first rows of the latest layer.
    latest: BTreeMap<bool, (Label, Vec<RowOfBlock>)>,
}

impl Harvest<'_> {
    fn add(&mut self, layer: Layer) {
        self.census.add(layer.label, layer.weight);
        self.latest.insert(layer.label.wins, (layer.label, first_rows(&layer)));
        self.layers[layer.label.turn].add(layer);
    }
}

/// How a slice's zeroing moves stand at one limit.
#[derive(Clone, Copy)]
struct Change {
    is_new: bool,
    is_last: bool,
}

impl<'a> Ladder<'a> {
    /// Returns how many positions need each limit.
    pub fn climb(&self) -> Result<Census> {
        let mut census = Census::default();
        let material = self.layout.material;
        for winner in winners_of(material) {
            census.merge(self.climb_for(winner)?);
        }
        if material == material.swapped() {
            census.merge(census.clone().swapped());
        }
        Ok(census)
    }

    fn climb_for(&self, winner: Color) -> Result<Census> {
        let layout = self.layout;
        let zeroing = Zeroing::new(self.layout);
        let gains = |(material, turn)| self.rungs.gains(material, turn, winner);
        let by_captures: BTreeSet<_> = zeroing.after_captures().flat_map(gains).chain([1]).collect();
        let promoted = layout
            .material
            .after_promotions()
            .map(|(piece, material)| (material, !piece.color));
        let by_promotions: BTreeSet<_> = promoted.flat_map(gains).chain([1]).collect();
        let of_captures =
            |moves| Exits::of_captures(layout, &zeroing, &[winner], &Color::ALL, &*self.rungs.under(moves));

        let mut exits = of_captures(1)?;
        for turn in Color::ALL {
            exits[0].own[turn] = Chart::unwinnable(Arc::clone(layout), turn, winner, Scope::default())?;
        }
        let waves: Vec<_> = batches(layout, self.room, 1, &|_| 0)
            .into_iter()
            .flatten()
            .flatten()
            .collect();
        let mut climbers: Vec<_> = layout.slices().map(|_| Some(self.climber())).collect();
        let is_ripe = |slice| layout.ripe_pawns(slice).next().is_some();
        let mut census = Census::default();
        let is_done = |climber: &Option<Climber>| {
            climber
                .as_ref()
                .is_some_and(|climber| matches!(climber.ascent, Ascent::Done))
        };

        for moves in 1.. {
            let change = |limits: &BTreeSet<u32>| Change {
                is_new: limits.contains(&moves),
                is_last: limits.last() <= Some(&moves),
            };
            let captures = change(&by_captures);
            let promotions = change(&by_promotions);
            if captures.is_new && moves > 1 {
                exits[0].take_captures(of_captures(moves)?.remove(0));
            }
            if promotions.is_new {
                let ripe: Vec<_> = layout.slices().filter(|&slice| is_ripe(slice)).collect();
                Exits::chart_promotions(
                    &mut exits,
                    (&ripe, &Color::ALL),
                    false,
                    &*self.rungs.under(moves),
                    self.room,
                )?;
            }
            for wave in &waves {
                let of_slice = |slice: SliceId, climbers: &Vec<Option<Climber>>| {
                    let pushes = layout.slices_after(slice).map(|(mover, next)| Change {
                        is_new: climbers[next].as_ref().is_some_and(|next| next.has_gained[!mover]),
                        is_last: is_done(&climbers[next]),
                    });
                    let all = pushes.chain(is_ripe(slice).then_some(promotions));
                    all.fold(captures, |all, one| Change {
                        is_new: all.is_new || one.is_new,
                        is_last: all.is_last && one.is_last,
                    })
                };
                let mut at_work = Vec::new();
                for &slice in wave {
                    let planes = ByColor::new_with(|turn| std::mem::take(&mut exits[0].own[turn].slices[slice]));
                    at_work.push((
                        slice,
                        of_slice(slice, &climbers),
                        climbers[slice].take().expect("it is in one wave"),
                        planes,
                    ));
                }
                at_work
                    .par_iter_mut()
                    .try_for_each(|(slice, change, climber, planes)| {
                        self.raise(climber, (*slice, planes), (moves, *change), &exits[0])
                    })?;
                for (slice, _, mut climber, planes) in at_work {
                    census.merge(std::mem::take(&mut climber.found.census));
                    exits[0].own.white.slices[slice] = planes.white;
                    exits[0].own.black.slices[slice] = planes.black;
                    climbers[slice] = Some(climber);
                }
            }
            if climbers.iter().all(is_done) {
                break;
            }
        }
        Ok(census)
    }

    fn climber(&self) -> Climber<'a> {
        Climber {
            ascent: Ascent::Cut,
            has_gained: ByColor::default(),
            found: self.nothing_found(),
        }
    }

    fn nothing_found(&self) -> Harvest<'a> {
        Harvest {
            layers: ByColor::new_with(|_| Archive::new(self.room)),
            census: Census::default(),
            latest: BTreeMap::new(),
        }
    }

    /// Brings a slice's planes, by side to move, up to a limit of `moves`.
    fn raise(
        &self,
        climber: &mut Climber<'a>,
        (slice, planes): (SliceId, &mut ByColor<Staged>),
        (moves, change): (u32, Change),
        exits: &Exits,
    ) -> Result<()> {
        let layout = self.layout;
        let Climber {
            ascent,
            has_gained,
            found,
        } = climber;
        *has_gained = ByColor::default();
        let mut gained = Vec::new();
        match ascent {
            Ascent::Done => return Ok(()),
            Ascent::Coasting(ahead) => {
                while let Some(layer) = ahead.pop_front_if(|layer| layer.label.depth.plies == moves) {
                    self.toggle(planes, gained.push_mut(layer));
                }
            }
            Ascent::Whole(_) if !change.is_new => {}
            Ascent::Whole(rest) => match self.add_new_wins((slice, planes), rest, moves, exits) {
                Some(layers) => gained = layers,
                None => (gained, *ascent) = self.trace_again((slice, planes), moves, exits)?,
            },
            Ascent::Cut => (gained, *ascent) = self.trace_again((slice, planes), moves, exits)?,
        }
        for layer in gained {
            has_gained[layer.label.turn] = true;
            found.add(layer);
        }
        match ascent {
            Ascent::Cut if change.is_last => *ascent = Ascent::Coasting(self.beyond(slice, moves, exits, found)),
            Ascent::Whole(rest) if rest.weight == 0 || change.is_last => *ascent = Ascent::Coasting(VecDeque::new()),
            _ => {}
        }
        if matches!(ascent, Ascent::Coasting(ahead) if ahead.is_empty()) {
            let Harvest {
                layers,
                mut census,
                latest,
            } = std::mem::replace(found, self.nothing_found());
            latest
                .into_values()
                .for_each(|(label, rows)| census.add_records((layout, slice), label, rows));
            found.census = census;
            *ascent = Ascent::Done;
            (self.outlet)(slice, exits.winner, &layers)?;
            (self.progress)(1.0 / (layout.slices().len() * winners_of(layout.material).len()) as f64);
        }
        Ok(())
    }

    fn toggle(&self, planes: &mut ByColor<Staged>, layer: &Layer) {
        let blocks = planes[layer.label.turn].rule.chunks_mut(self.layout.strips);
        blocks
            .zip(&layer.blocks)
            .for_each(|(block, positions)| self.layout.toggle(block, positions));
    }

    /// Adds to the planes what new zeroing moves decide, and returns it; unless some of it might be too long.
    fn add_new_wins(
        &self,
        (slice, planes): (SliceId, &mut ByColor<Staged>),
        rest: &mut Rest,
        moves: u32,
        exits: &Exits,
    ) -> Option<Vec<Layer>> {
        let spare = Some((2 * moves - rest.longest) / 2).filter(|&spare| spare > 0)?;
        let winner = exits.winner;
        let earlier = Traced {
            unwon: std::mem::take(&mut planes[winner]),
            lost: std::mem::take(&mut planes[!winner]),
        };
        let mut layers = Vec::new();
        let traced = resume(
            Limit::moves(spare as u16),
            (slice, earlier, &rest.open),
            exits,
            self.room,
            &mut |layer| layers.push(layer),
        );
        planes[winner] = traced.unwon;
        planes[!winner] = traced.lost;
        let further = layers.iter().map(|layer| layer.label.depth.plies).max().unwrap_or(0);
        if further == 2 * spare {
            layers.iter().for_each(|layer| self.toggle(planes, layer));
            return None;
        }
        rest.longest += further;
        rest.weight -= layers.iter().map(|layer| layer.weight).sum::<u64>();
        Some(
            layers
                .into_iter()
                .map(|layer| Layer {
                    label: Label::needing(moves, layer.label.turn, exits.winner),
                    ..layer
                })
                .collect(),
        )
    }

    /// Traces a slice under a limit of `moves`, and returns what its planes did not have.
    fn trace_again(
        &self,
        (slice, planes): (SliceId, &mut ByColor<Staged>),
        moves: u32,
        exits: &Exits,
    ) -> Result<(Vec<Layer>, Ascent)> {
        let layout = self.layout;
        let limit = Limit::moves(moves as u16);
        let winner = exits.winner;
        let mut longest = 0;
        let mut sink = |layer: Layer| longest = longest.max(layer.label.depth.plies);
        let Traced { unwon, lost } = trace((limit, Reach::Rule), slice, exits, self.room, &mut sink);
        let gained = |(turn, plane): (Color, Staged)| {
            let blocks = layout.differences(&plane.rule, &planes[turn].rule);
            planes[turn] = plane;
            let weight = layout.weigh_all(slice, &blocks);
            (weight > 0).then(|| Layer {
                label: Label::needing(moves, turn, winner),
                blocks,
                weight,
            })
        };
        let gained = [(winner, unwon), (!winner, lost)]
            .into_iter()
            .filter_map(gained)
            .collect();
        if longest == limit.plies() {
            return Ok((gained, Ascent::Cut));
        }
        let open = |turn| {
            let scope = Scope {
                slices: Some(&[slice]),
                ..Scope::default()
            };
            let in_theory = self.unlimited.part(layout.material, (turn, winner), scope)?;
            Result::<_>::Ok(layout.differences(&in_theory.slices[slice].rule, &planes[turn].rule))
        };
        let open = ByColor {
            white: open(Color::White)?,
            black: open(Color::Black)?,
        };
        let weight = open.iter().map(|blocks| layout.weigh_all(slice, blocks)).sum();
        Ok((gained, Ascent::Whole(Rest { longest, open, weight })))
    }

    /// The layers that need more than `moves`. Where no other slice waits for them, they go to `found` instead.
    fn beyond(&self, slice: SliceId, moves: u32, exits: &Exits, found: &mut Harvest) -> VecDeque<Layer> {
        let mut ahead = Vec::new();
        let mut sink = |layer: Layer| {
            let needs = layer.label.depth.plies.div_ceil(2);
            match (Layer {
                label: Label::needing(needs, layer.label.turn, exits.winner),
                ..layer
            }) {
                _ if needs <= moves => {}
                layer if self.layout.pawns == 0 => found.add(layer),
                layer => ahead.push(layer),
            }
        };
        trace((Limit::None, Reach::Rule), slice, exits, self.room, &mut sink);
        ahead.sort_by_key(|layer| layer.label.depth);
        ahead.into()
    }
}
