//! Cancelling stops each kind of tracing, and nothing of it is handed on as finished.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use shakmaty::{ByColor, Color};

use super::{Done, Job, LaterEndgames, NeedsJob, Outlet, Retrace, Traced};
use crate::chess::material::Material;
use crate::chess::rules::Limit;
use crate::engine::atlas::{Chart, Known, Layout, SliceId, Wanted};
use crate::engine::memory::{Archive, Room};
use crate::error::{Error, Result};

/// All that KRvK leads to: bare kings.
struct Drawn;

impl Known for Drawn {
    fn charts(&self, wanted: Wanted) -> Result<Vec<Arc<Chart>>> {
        let layout = Arc::new(Layout::new(wanted.material));
        let chart = |&winner| Chart::unwinnable(Arc::clone(&layout), wanted.turn, winner, wanted.scope).map(Arc::new);
        wanted.winners.iter().map(chart).collect()
    }
}

struct Unreachable;

impl Outlet for Unreachable {
    fn take(&self, _: SliceId, _: Color, _: &Traced, _: &ByColor<Archive>) -> Result<()> {
        panic!("a cancelled slice was handed on");
    }
}

/// Cancels the work when it is asked for a limit of three moves.
struct CancelsAtThree<'a> {
    room: &'a Room,
}

impl LaterEndgames for CancelsAtThree<'_> {
    fn under(&self, moves: u32) -> Box<dyn Known + '_> {
        assert!(moves <= 3, "the limit went on rising");
        if moves == 3 {
            self.room.cancel.cancel();
        }
        Box::new(Drawn)
    }

    fn gains(&self, _: Material, _: Color, _: Color) -> Vec<u32> {
        (1..=10).collect()
    }
}

fn rook_ending() -> Arc<Layout> {
    Arc::new(Layout::new("KRvK".parse().unwrap()))
}

#[test]
fn solving_stops_within_a_ply() {
    let room = Room::default();
    let layers = AtomicUsize::new(0);
    let progress = |done| {
        if matches!(done, Done::Spread(_)) && layers.fetch_add(1, Relaxed) == 4 {
            room.cancel.cancel();
        }
    };
    let job = Job {
        layout: &rook_ending(),
        limit: Limit::FIFTY,
        known: &Drawn,
        outlet: Some(&Unreachable),
        room: &room,
        progress: &progress,
    };
    assert!(matches!(job.run(None), Err(Error::Cancelled)));
    // KRvK has 33 layers, one for each ply.
    assert_eq!(layers.into_inner(), 5);
}

#[test]
fn retracing_stops_within_a_ply() {
    let room = Room::default();
    let retrace = Retrace {
        layout: &rook_ending(),
        slice: SliceId::FIRST,
        winner: Color::White,
        limit: Limit::None,
        known: &Drawn,
        room: &room,
    };
    let mut deepest = 0;
    let outcome = retrace.run(&mut |layer| {
        deepest = layer.label.depth.plies;
        if deepest == 4 {
            room.cancel.cancel();
        }
        Ok(())
    });
    assert!(matches!(outcome, Err(Error::Cancelled)));
    assert_eq!(deepest, 4);
}

#[test]
fn finding_needs_stops_at_the_limit_that_it_has_reached() {
    let room = Room::default();
    let job = NeedsJob {
        layout: &rook_ending(),
        later: &CancelsAtThree { room: &room },
        unlimited: &Drawn,
        room: &room,
        outlet: &|_, _, _| panic!("a cancelled slice was handed on"),
        progress: &|_| {},
    };
    assert!(matches!(job.run(), Err(Error::Cancelled)));
}
