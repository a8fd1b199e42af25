//! How quick this machine is, beside the one on which the costs were measured.

use std::sync::LazyLock;
use std::thread;
use std::time::Instant;

use super::UNASKED_MEN;
use super::source::Source;
use super::tasks::Task;
use crate::system::machine::has_widest_vectors;
use crate::syzygy::Tables;

/// Timing the machine is worth it only for work of more milliseconds than this.
const WORTH_TIMING: u64 = 6000;
/// For shorter work it is enough to know that solving takes about so much longer without AVX-512.
const WITH_NARROWER_VECTORS: f64 = 1.5;
/// The endgame that is timed, and the milliseconds that it took where the costs were measured.
const SAMPLE: &str = "KQvKR";
const SAMPLE_MILLISECONDS: f64 = 10.2;
/// The quickest of so many runs counts. The first also pays for fresh memory.
const RUNS: usize = 5;

static MEASURED: LazyLock<f64> = LazyLock::new(|| {
    // On a thread outside any pool, which takes up no other work while it waits.
    let timed = thread::spawn(quickest_run).join().ok().flatten();
    timed.map_or(1.0, |milliseconds| milliseconds / SAMPLE_MILLISECONDS)
});

/// How many times as long as their costs say these tasks take here.
pub(super) fn pace_for(tasks: &[Task]) -> f64 {
    let milliseconds: u64 = tasks.iter().map(|task| task.cost.milliseconds).sum();
    if milliseconds < WORTH_TIMING {
        pace_at_a_glance(tasks)
    } else {
        carried_over(*MEASURED, tasks)
    }
}

/// The same without timing anything, which would hold up a command that only mentions the work.
pub(super) fn pace_at_a_glance(tasks: &[Task]) -> f64 {
    let pace = if has_widest_vectors() {
        1.0
    } else {
        WITH_NARROWER_VECTORS
    };
    carried_over(pace, tasks)
}

/// Six men wait on memory, which differs less between machines than the sample's `pace` does.
fn carried_over(pace: f64, tasks: &[Task]) -> f64 {
    let has_six_men = tasks.iter().any(|task| task.material.men() > UNASKED_MEN);
    if has_six_men { pace.sqrt() } else { pace }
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
