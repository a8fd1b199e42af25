//! Messages and progress on standard error. Bars appear only on a terminal.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use halfmove::chess::material::Material;
use halfmove::chess::rules::Limits;
use halfmove::engine::plan::{Estimate, Progress, cores_in_use};
use halfmove::words::list;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::report::{cost_in_words, counted, roughly};

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub(super) fn note(message: impl Display) {
    // With standard error gone there is nobody to tell.
    BARS.suspend(|| drop(writeln!(io::stderr(), "{message}")));
}

/// A bar that clears itself when dropped.
pub(super) fn bar(length: Option<u64>, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template)
        .expect("our templates are sound")
        .progress_chars("━╸ ");
    BARS.add(
        length
            .map_or_else(ProgressBar::no_length, ProgressBar::new)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear),
    )
}

/// The seconds that so many milliseconds of one core's work take on this run's threads.
fn seconds_for(work: u64) -> f64 {
    work as f64 / 1000.0 / cores_in_use() as f64
}

/// Without a terminal, long work gives a line this often.
const BETWEEN_LINES: Duration = Duration::from_secs(30);

/// Work that ends sooner than this has nothing to add to its announcement.
const BEFORE_THE_FIRST_LINE: Duration = Duration::from_secs(5);

/// Work that is under way.
struct Shown {
    bar: ProgressBar,
    endgames: usize,
    solved: usize,
    /// Whether several endgames are large, and so each worth a line.
    is_long: bool,
    last_line: Instant,
}

impl Shown {
    /// The estimate, corrected by how the work has gone so far. Endgames differ too much for the recent pace to tell.
    fn time_left(&self) -> String {
        let done = self.bar.position();
        let all = self.bar.length().unwrap_or(0);
        // A twentieth of the work is taken to have gone as estimated, which steadies the first figures.
        let prior = seconds_for(all / 20 + 1);
        let pace = (self.bar.elapsed().as_secs_f64() + prior) / (seconds_for(done) + prior);
        roughly((pace * seconds_for(all.saturating_sub(done))).max(1.0))
    }
}

/// Shows the solving and unpacking of whole endgames: as a bar on a terminal, and elsewhere in lines.
pub(super) struct Bar {
    store: Option<PathBuf>,
    /// The limits in words, unless they are the usual ones.
    under: String,
    /// Work may begin inside other work.
    shown: Mutex<Vec<Shown>>,
    /// What the coming work takes.
    estimate: Mutex<Estimate>,
}

/// Smaller endgames are solved before anyone could read of it.
fn is_large(material: Material) -> bool {
    material.men() >= 5
}

impl Bar {
    pub fn new(store: Option<&Path>, limits: &[Limits]) -> Bar {
        let under = match limits {
            [only] if *only == Limits::default() => String::new(),
            [only] => format!(" under limit {only}"),
            [lowest, _, _, .., highest] => format!(" under {} limits from {lowest} to {highest}", limits.len()),
            _ => format!(" under limits {}", list(limits)),
        };
        Bar {
            store: store.map(Into::into),
            under,
            shown: Mutex::default(),
            estimate: Mutex::default(),
        }
    }

    fn shown(&self) -> MutexGuard<'_, Vec<Shown>> {
        self.shown.lock().expect("no holder panics")
    }

    fn announce(&self, endgames: &[Material], work: u64) {
        let mut distinct: BTreeSet<_> = endgames.iter().map(|material| material.normalized()).collect();
        let Some(largest) = distinct.pop_last().filter(|&material| is_large(material)) else {
            return;
        };
        let others = match distinct.len() as u64 {
            0 => String::new(),
            others => format!(" and {}", counted(others, "other endgame")),
        };
        let mut estimate = *self.estimate.lock().expect("no holder panics");
        estimate.core_seconds = work as f64 / 1000.0;
        let kept = match &self.store {
            Some(folder) if estimate.disk > 0 => format!("The result is kept in {}", folder.display()),
            _ => "Nothing is kept".into(),
        };
        note(format_args!(
            "Solving {largest}{others}{}, which takes {}. {kept}.",
            self.under,
            cost_in_words(estimate)
        ));
    }
}

impl Progress for Bar {
    fn estimate(&self, memory: u64, disk: u64) {
        let mut estimate = self.estimate.lock().expect("no holder panics");
        estimate.memory = memory;
        estimate.disk = disk;
    }

    fn begin(&self, endgames: &[Material], solving: bool, work: u64) {
        if solving {
            self.announce(endgames, work);
        }
        let large: Vec<_> = endgames.iter().filter(|&&material| is_large(material)).collect();
        let verb = if solving { "Solving" } else { "Reading" };
        let bar = match large.len() {
            0 => ProgressBar::hidden(),
            _ => bar(
                Some(work),
                &format!("{verb} {{prefix:8}} {{bar:30}} {{percent}}%, about {{msg}} left"),
            ),
        };
        let shown = Shown {
            bar,
            endgames: endgames.len(),
            solved: 0,
            is_long: large.len() > 1,
            last_line: Instant::now(),
        };
        shown.bar.set_message(shown.time_left());
        self.shown().push(shown);
    }

    fn advance(&self, endgame: Material, work: u64) {
        let mut shown = self.shown();
        let Some(shown) = shown.last_mut() else { return };
        shown.bar.inc(work);
        if !shown.bar.is_hidden() {
            shown.bar.set_prefix(endgame.to_string());
            shown.bar.set_message(shown.time_left());
        } else if shown.last_line.elapsed() >= BETWEEN_LINES {
            shown.last_line = Instant::now();
            note(format_args!(
                "At work on {endgame}; about {} left in all.",
                shown.time_left()
            ));
        }
    }

    fn solved(&self, endgame: Material) {
        let mut shown = self.shown();
        let Some(shown) = shown.last_mut() else { return };
        shown.solved += 1;
        let solved = shown.solved;
        let all = shown.endgames;
        let elapsed = shown.bar.elapsed();
        if !shown.bar.is_hidden() || !shown.is_long || !is_large(endgame) || elapsed < BEFORE_THE_FIRST_LINE {
            return;
        }
        let seconds = elapsed.as_secs_f64();
        shown.last_line = Instant::now();
        // Under several limits the number of solutions was only foreseen, and there may be more.
        if solved < all {
            let left = shown.time_left();
            note(format_args!(
                "Solved {endgame}, {solved} of {all}, after {seconds:.1} s; about {left} left."
            ));
        } else {
            note(format_args!("Solved {endgame} after {seconds:.1} s."));
        }
    }

    fn end(&self) {
        self.shown().pop();
    }

    fn warn(&self, message: &str) {
        note(format_args!("warning: {message}"));
    }
}
