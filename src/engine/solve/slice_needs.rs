//! The needs of one slice, as the limit rises.
//!
//! A slice is traced again only where the higher limit changes its exits, or lets it go on. Where the limit is far off,
//! it is enough to add the new wins to the old. Once the exits can change no more, one tracing with no limit gives all
//! that is left: the need is then half the distance.

use std::collections::VecDeque;

use shakmaty::{ByColor, Color};

use super::census::{Census, SliceCensus};
use super::endgame::winners_of;
use super::needs::NeedsJob;
use super::recurrence::{Reach, Tracing};
use super::tracer::Traced;
use crate::chess::rules::Limit;
use crate::engine::atlas::{Entries, Exits, Label, Layer, Scope, Sides, SliceId, Staged};
use crate::engine::memory::{Archive, Room};
use crate::error::Result;

/// How some of a slice's exits stand at one limit.
#[derive(Clone, Copy)]
pub(super) struct ExitChange {
    /// Whether they win more than at the limit before.
    pub is_new: bool,
    /// Whether no higher limit changes them.
    pub is_last: bool,
}

impl ExitChange {
    pub fn include(&mut self, other: ExitChange) {
        self.is_new |= other.is_new;
        self.is_last &= other.is_last;
    }
}

enum State {
    /// The last tracing ran into the limit, so the next limit needs another.
    CutByLimit,
    /// It came to its end, so only new exits can add to it.
    WithinLimit(Remaining),
    /// Every need is known. These layers, by rising need, enter the planes when the limit reaches them, for the sake of
    /// the slices that lead here.
    Replaying(VecDeque<Layer>),
    Done,
}

/// What is left of a slice whose wins all lie within the limit.
struct Remaining {
    /// No distance is greater.
    longest: u32,
    /// By side to move and block: what was still to be decided at some earlier limit.
    open: ByColor<Vec<Entries>>,
    /// The weight of what is still to be decided now.
    weight: u64,
}

/// What is known of a slice at the present limit.
pub(super) struct SliceNeeds<'a> {
    state: State,
    /// By side to move: whether this limit has decided more.
    has_gained: ByColor<bool>,
    /// By side to move, and by rising need.
    layers: ByColor<Archive<'a>>,
    census: SliceCensus,
}

impl<'a> SliceNeeds<'a> {
    pub fn new(room: &'a Room) -> SliceNeeds<'a> {
        SliceNeeds {
            state: State::CutByLimit,
            has_gained: ByColor::default(),
            layers: ByColor::new_with(|_| Archive::new(room)),
            census: SliceCensus::default(),
        }
    }

    pub fn is_done(&self) -> bool {
        matches!(self.state, State::Done)
    }

    /// How a push of `mover` into this slice stands.
    pub fn change_for(&self, mover: Color) -> ExitChange {
        ExitChange {
            is_new: self.has_gained[!mover],
            is_last: self.is_done(),
        }
    }

    fn add(&mut self, layer: Layer) -> Result<()> {
        self.census.add(&layer);
        self.layers[layer.label.turn].add(layer)
    }
}

/// Takes one slice up to a limit of `moves`, from one move less.
pub(super) struct Raise<'a, 'j> {
    pub job: &'j NeedsJob<'a>,
    pub slice: SliceId,
    pub moves: u32,
    pub change: ExitChange,
    pub needs: SliceNeeds<'a>,
    /// By side to move.
    pub planes: ByColor<Staged>,
    /// Of the whole slice, if this limit finishes it.
    pub census: Option<Census>,
}

impl<'a> Raise<'a, '_> {
    pub fn run(&mut self, exits: &Exits) -> Result<()> {
        self.needs.has_gained = ByColor::default();
        let state = match std::mem::replace(&mut self.needs.state, State::Done) {
            State::Done => return Ok(()),
            State::CutByLimit => self.trace_again(exits)?,
            State::WithinLimit(remaining) if self.change.is_new => self.add_new_wins(remaining, exits)?,
            State::WithinLimit(remaining) => State::WithinLimit(remaining),
            State::Replaying(layers) => self.replay(layers)?,
        };

        let state = match state {
            State::CutByLimit if self.change.is_last => State::Replaying(self.trace_the_rest(exits)?),
            State::WithinLimit(remaining) if remaining.weight == 0 || self.change.is_last => State::Done,
            state => state,
        };
        match state {
            State::Done => self.finish(exits.winner),
            State::Replaying(layers) if layers.is_empty() => self.finish(exits.winner),
            state => {
                self.needs.state = state;
                Ok(())
            }
        }
    }

    fn tracing<'e>(&self, exits: &'e Exits, limit: Limit) -> Tracing<'e>
    where
        'a: 'e,
    {
        Tracing {
            slice: self.slice,
            exits,
            limit,
            reach: Reach::Rule,
            room: self.job.room,
        }
    }

    /// Notes positions that this limit is the first to decide.
    fn gain(&mut self, layer: Layer) -> Result<()> {
        self.needs.has_gained[layer.label.turn] = true;
        self.needs.add(layer)
    }

    /// Enters a layer's positions in the planes, or takes them out again.
    fn toggle(&mut self, layer: &Layer) {
        let layout = self.job.layout;
        let blocks = self.planes[layer.label.turn].rule.chunks_mut(layout.strips);
        for (block, positions) in blocks.zip(&layer.blocks) {
            layout.toggle(block, positions);
        }
    }

    fn replay(&mut self, mut layers: VecDeque<Layer>) -> Result<State> {
        let moves = self.moves;
        while let Some(layer) = layers.pop_front_if(|layer| layer.label.depth.plies == moves) {
            self.toggle(&layer);
            self.gain(layer)?;
        }
        Ok(State::Replaying(layers))
    }

    /// Adds what the new exits decide. A new win may lead into an old one, so its distance is at most the sum of the
    /// longest old one and the plies traced now. If that might pass the limit, the slice is traced from the start.
    fn add_new_wins(&mut self, mut remaining: Remaining, exits: &Exits) -> Result<State> {
        let spare_moves = (2 * self.moves - remaining.longest) / 2;
        if spare_moves == 0 {
            drop(remaining);
            return self.trace_again(exits);
        }
        let winner = exits.winner;
        let earlier = Traced {
            unwon: std::mem::take(&mut self.planes[winner]),
            lost: std::mem::take(&mut self.planes[!winner]),
        };
        let mut layers = Vec::new();
        let tracing = self.tracing(exits, Limit::moves(spare_moves as u16));
        let traced = tracing.resume(earlier, &remaining.open, &mut |layer| {
            layers.push(layer);
            Ok(())
        })?;
        self.planes = traced.by_turn(winner);

        let further_plies = layers.iter().map(|layer| layer.label.depth.plies).max().unwrap_or(0);
        if further_plies == 2 * spare_moves {
            for layer in layers {
                self.toggle(&layer);
            }
            drop(remaining);
            return self.trace_again(exits);
        }

        remaining.longest += further_plies;
        for mut layer in layers {
            remaining.weight -= layer.weight;
            layer.label = Label::needing(self.moves, layer.label.turn, winner);
            self.gain(layer)?;
        }
        Ok(State::WithinLimit(remaining))
    }

    /// Traces the slice under this limit. What the planes did not have before is gained.
    fn trace_again(&mut self, exits: &Exits) -> Result<State> {
        let layout = self.job.layout;
        let winner = exits.winner;
        let limit = Limit::moves(self.moves as u16);
        let mut longest = 0;
        let traced = self.tracing(exits, limit).run(&mut |layer| {
            longest = longest.max(layer.label.depth.plies);
            Ok(())
        })?;

        for (turn, planes) in [(winner, traced.unwon), (!winner, traced.lost)] {
            let blocks = layout.differences(&planes.rule, &self.planes[turn].rule);
            self.planes[turn] = planes;
            let weight = layout.weigh_all(self.slice, &blocks);
            if weight > 0 {
                self.gain(Layer {
                    label: Label::needing(self.moves, turn, winner),
                    blocks,
                    weight,
                })?;
            }
        }
        if longest == limit.plies() {
            return Ok(State::CutByLimit);
        }

        let open = ByColor {
            white: self.still_open(Color::White, winner)?,
            black: self.still_open(Color::Black, winner)?,
        };
        let weight = open.iter().map(|blocks| layout.weigh_all(self.slice, blocks)).sum();
        Ok(State::WithinLimit(Remaining { longest, open, weight }))
    }

    /// By block, the positions that are decided with no limit and not yet under this one.
    fn still_open(&self, turn: Color, winner: Color) -> Result<Vec<Entries>> {
        let layout = self.job.layout;
        let in_theory =
            self.job
                .unlimited
                .part(layout.material, Sides { turn, winner }, Scope::of_slices(&[self.slice]))?;
        Ok(layout.differences(&in_theory.slices[self.slice].rule, &self.planes[turn].rule))
    }

    /// The layers that need more than this limit. Without pawns no other slice waits for them, and they are added at once.
    fn trace_the_rest(&mut self, exits: &Exits) -> Result<VecDeque<Layer>> {
        let mut later = Vec::new();
        self.tracing(exits, Limit::None).run(&mut |mut layer| {
            let moves = layer.label.depth.plies.div_ceil(2);
            if moves <= self.moves {
                return Ok(());
            }
            layer.label = Label::needing(moves, layer.label.turn, exits.winner);
            if self.job.layout.pawns == 0 {
                return self.needs.add(layer);
            }
            later.push(layer);
            Ok(())
        })?;
        later.sort_by_key(|layer| layer.label.depth);
        Ok(later.into())
    }

    /// Hands the slice's layers over, and lets go of them.
    fn finish(&mut self, winner: Color) -> Result<()> {
        let NeedsJob {
            layout,
            room,
            outlet,
            progress,
            ..
        } = *self.job;
        let layers = std::mem::replace(&mut self.needs.layers, ByColor::new_with(|_| Archive::new(room)));
        self.census = Some(std::mem::take(&mut self.needs.census).finish(layout, self.slice));
        self.needs.state = State::Done;

        outlet(self.slice, winner, &layers)?;
        let parts = layout.slices().len() * winners_of(layout.material).len();
        progress(1.0 / parts as f64);
        Ok(())
    }
}
