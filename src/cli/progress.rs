//! Messages and progress on standard error. Bars appear only on a terminal.

use std::fmt::Display;
use std::io;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use halfmove::chess::material::Material;
use halfmove::chess::rules::Limits;
use halfmove::engine::plan::{Progress, UNASKED_MEN};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::report::{bytes, counted};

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

/// A length of time as one would guess it: `3 s`, `40 s`, `12 min`.
pub(super) fn roughly(seconds: f64) -> String {
    match seconds {
        ..20.0 => format!("{} s", seconds.ceil()),
        ..100.0 => format!("{} s", (seconds / 5.0).round() * 5.0),
        ..6000.0 => format!("{} min", (seconds / 60.0).round()),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

/// The time that so many milliseconds of one core's work take on this run's threads.
pub(super) fn seconds_for(work: u64) -> f64 {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    work as f64 / 1000.0 / rayon::current_num_threads().min(cores) as f64
}

pub(super) fn cost_in_words(work: u64, memory: u64, disk: u64) -> String {
    format!(
        "about {}, {} of memory and {} of disk",
        roughly(seconds_for(work)),
        bytes(memory),
        bytes(disk)
    )
}

/// Without a terminal, long work gives a line this often.
const BETWEEN_LINES: Duration = Duration::from_secs(30);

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
    /// The memory and the disk that the coming work takes.
    estimate: Mutex<(u64, u64)>,
}

/// Smaller endgames are solved before anyone could read of it.
fn is_large(material: Material) -> bool {
    material.men() >= 5
}

impl Bar {
    pub fn new(store: Option<&Path>, limits: &Limits) -> Bar {
        let under = if *limits == Limits::default() {
            String::new()
        } else {
            format!(" under limit {limits}")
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
}

impl Progress for Bar {
    fn estimate(&self, memory: u64, disk: u64) {
        *self.estimate.lock().expect("no holder panics") = (memory, disk);
    }

    fn begin(&self, endgames: &[Material], solving: bool, work: u64) {
        let large: Vec<_> = endgames.iter().rev().filter(|&&material| is_large(material)).collect();
        if solving && let Some(largest) = large.first() {
            let others = match endgames.len() as u64 - 1 {
                0 => String::new(),
                others => format!(" and {}", counted(others, "other endgame")),
            };
            let kept = self.store.as_ref().map_or("Nothing is kept".into(), |folder| {
                format!("The result is kept in {}", folder.display())
            });
            let cost = match *self.estimate.lock().expect("no holder panics") {
                (memory, disk) if largest.men() > UNASKED_MEN => cost_in_words(work, memory, disk),
                _ => format!("about {}", roughly(seconds_for(work))),
            };
            note(format_args!(
                "Solving {largest}{others}{}, which takes {cost}. {kept}.",
                self.under
            ));
        }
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
        let seconds = shown.bar.elapsed().as_secs_f64();
        if shown.bar.is_hidden() && shown.is_long && (is_large(endgame) || solved == all) {
            let left = if solved < all {
                format!("; about {} left", shown.time_left())
            } else {
                String::new()
            };
            shown.last_line = Instant::now();
            note(format_args!(
                "Solved {endgame}, {solved} of {all}, after {seconds:.1} s{left}."
            ));
        }
    }

    fn end(&self) {
        self.shown().pop();
    }

    fn warn(&self, message: &str) {
        note(format_args!("warning: {message}"));
    }
}
