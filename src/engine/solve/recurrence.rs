//! Where one side wins in one slice, ply by ply.
//!
//! A win in n has a move to a loss in n - 1. A loss in n has a move to a win in n - 1, and none to anything better.
//! Neither asks whether the other side could win, so each side's winning is traced by itself, with one bit a position.
//!
//! There are two stages. The first ends at the limit, or when a ply finds nothing. The second starts counting again,
//! with the zeroing moves that win in theory only, and all that it finds is cursed.

use shakmaty::ByColor;

use super::frontier::{Frontier, Sink};
use super::tracer::{FirstLosses, Traced, Tracer};
use crate::chess::rules::{Depth, Limit};
use crate::engine::atlas::{Entries, Exits, SliceId, Stage, Staged};
use crate::engine::memory::Room;
use crate::error::Result;

const FIRST_CURSED_PLY: Depth = Depth { cursed: true, plies: 1 };

/// How far a slice is traced, and which planes are kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// As far as the limit.
    Rule,
    /// To the end. Both stages of the planes are those of theory.
    Theory,
    /// To the end, with the planes of both stages.
    Both,
}

/// The question where `exits.winner` wins in a slice. Answering it stops within a ply if the room's work is cancelled.
#[derive(Clone, Copy)]
pub(super) struct Tracing<'a> {
    pub slice: SliceId,
    pub exits: &'a Exits<'a>,
    pub limit: Limit,
    pub reach: Reach,
    pub room: &'a Room,
}

impl Tracing<'_> {
    /// Traces the slice from its mates, and hands each layer to `sink` once it has served.
    pub fn run(self, sink: &mut Sink) -> Result<Traced> {
        self.room.cancel.check()?;
        let mut tracer = Tracer::new(self.slice, self.exits);
        let first_losses = tracer.find_first_losses();
        self.ply_by_ply(tracer, first_losses, sink)
    }

    /// Adds to a slice that was traced to its end what further zeroing moves now decide of `open`, which has by side to
    /// move and block all that could be. A layer's depth counts from the wins that were known, and so is no distance.
    pub fn resume(self, earlier: Traced, open: &ByColor<Vec<Entries>>, sink: &mut Sink) -> Result<Traced> {
        self.room.cancel.check()?;
        let mut tracer = Tracer::resuming(self.slice, self.exits, earlier, open);
        let forced = tracer.find_losses(Depth::AT_ONCE, &Frontier::EVERYWHERE);
        self.ply_by_ply(tracer, FirstLosses { mates: None, forced }, sink)
    }

    fn ply_by_ply(self, mut tracer: Tracer, first_losses: FirstLosses, sink: &mut Sink) -> Result<Traced> {
        let room = self.room;
        let FirstLosses { mates, mut forced } = first_losses;
        let mut wins = Frontier::default();
        let mut losses = Frontier::default();
        tracer.add_to_lost(mates.as_ref());
        losses.add(mates, room, sink)?;

        let mut depth = Depth::AT_ONCE;
        let mut under_the_rule = None;
        let mut has_curses = false;
        loop {
            room.cancel.check()?;
            if depth == FIRST_CURSED_PLY {
                match self.reach {
                    Reach::Rule => break,
                    Reach::Theory => {}
                    Reach::Both => under_the_rule = Some(tracer.snapshot()),
                }
                tracer.admit_blessed_escapes();
            }

            // Neither kind may see what the other finds at this same depth: losses are found first, and entered last.
            let new_losses = match depth {
                Depth::AT_ONCE => forced.take(),
                FIRST_CURSED_PLY => tracer.find_losses(depth, &Frontier::EVERYWHERE),
                _ if wins.is_empty() => None,
                _ => tracer.find_losses(depth, &wins),
            };
            wins.release(sink)?;

            if depth.plies == 1 {
                let stage = if depth.cursed { Stage::Theory } else { Stage::Rule };
                wins.add(tracer.find_wins_by_zeroing(depth, stage), room, sink)?;
            }
            if !losses.is_empty() {
                wins.add(tracer.find_wins(depth, &losses), room, sink)?;
            }
            losses.release(sink)?;

            tracer.add_to_lost(new_losses.as_ref());
            losses.add(new_losses, room, sink)?;

            if !wins.is_empty() || !losses.is_empty() {
                has_curses = depth.cursed;
                depth = depth.next(self.limit);
            } else if !depth.cursed && tracer.exits_have_curses() {
                depth = FIRST_CURSED_PLY;
            } else {
                break;
            }
        }
        wins.release(sink)?;
        losses.release(sink)?;

        let at_the_end = tracer.finish();
        Ok(match under_the_rule {
            Some(under_the_rule) if has_curses => Traced {
                unwon: Staged::both(under_the_rule.unwon.rule, at_the_end.unwon.rule),
                lost: Staged::both(under_the_rule.lost.rule, at_the_end.lost.rule),
            },
            _ => at_the_end,
        })
    }
}
