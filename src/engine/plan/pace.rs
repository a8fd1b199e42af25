//! How quick this machine is, beside the one on which the costs were measured.

use std::sync::LazyLock;
use std::thread;
use std::time::Instant;

use super::source::Source;
use crate::syzygy::Tables;

/// Timing the machine is worth it only for work of more milliseconds than this.
const WORTH_TIMING: u64 = 1500;
/// The endgame that is timed, and the milliseconds that it took where the costs were measured.
const SAMPLE: &str = "KQvKR";
const SAMPLE_MILLISECONDS: f64 = 12.0;
/// The quickest of so many runs counts. The first also pays for fresh memory.
const RUNS: usize = 3;

static MEASURED: LazyLock<f64> = LazyLock::new(|| {
    // On a thread outside any pool, which takes up no other work while it waits.
    let timed = thread::spawn(quickest_run).join().ok().flatten();
    timed.map_or(1.0, |milliseconds| milliseconds / SAMPLE_MILLISECONDS)
});

/// How many times as long as its `Cost` says some work takes here.
pub(super) fn pace_for(milliseconds: u64) -> f64 {
    if milliseconds < WORTH_TIMING { 1.0 } else { *MEASURED }
}

fn quickest_run() -> Option<f64> {
    let sample = SAMPLE.parse().ok()?;
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().ok()?;
    let mut quickest = f64::INFINITY;
    for _ in 0..RUNS {
        let source = Source::new(Tables::embedded());
        source.store().give_up_the_disk();
        let start = Instant::now();
        one_thread.install(|| source.solve([sample])).ok()?;
        quickest = quickest.min(start.elapsed().as_secs_f64() * 1000.0);
    }
    Some(quickest)
}
