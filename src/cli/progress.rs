//! Messages and progress on standard error. Bars appear only on a terminal.

use std::{
    fmt::Display,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{LazyLock, Mutex, MutexGuard},
};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::{Limits, Material, Progress, report::counted};

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub(super) fn note(message: impl Display) {
    // With standard error gone there is nobody to tell.
    BARS.suspend(|| drop(writeln!(io::stderr(), "{message}")));
}

/// A bar that clears itself when dropped.
pub(super) fn bar(length: Option<u64>, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("our templates are sound").progress_chars("━╸ ");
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

/// Work that is under way.
struct Shown {
    bar: ProgressBar,
    endgames: usize,
    solved: usize,
    /// Whether several endgames are large, and so each worth a line.
    is_long: bool,
}

/// Shows the solving and unpacking of whole endgames: as a bar on a terminal, and elsewhere in lines.
pub(super) struct Bar {
    store: Option<PathBuf>,
    /// The limits in words, unless they are the usual ones.
    under: String,
    /// Work may begin inside other work.
    shown: Mutex<Vec<Shown>>,
}

/// Smaller endgames are solved before anyone could read of it.
fn is_large(material: Material) -> bool {
    material.men() >= 5
}

impl Bar {
    pub fn new(store: Option<&Path>, limits: &Limits) -> Bar {
        let under = if *limits == Limits::default() { String::new() } else { format!(" under limit {limits}") };
        Bar { store: store.map(Into::into), under, shown: Mutex::default() }
    }

    fn shown(&self) -> MutexGuard<'_, Vec<Shown>> {
        self.shown.lock().expect("no holder panics")
    }
}

impl Progress for Bar {
    fn begin(&self, endgames: &[Material], solving: bool, work: u64) {
        let large: Vec<_> = endgames.iter().rev().filter(|&&material| is_large(material)).collect();
        if solving && let Some(largest) = large.first() {
            let others = match endgames.len() as u64 - 1 {
                0 => String::new(),
                others => format!(" and {}", counted(others, "other endgame")),
            };
            let kept = self
                .store
                .as_ref()
                .map_or("Nothing is kept".into(), |folder| format!("The result is kept in {}", folder.display()));
            note(format_args!(
                "Solving {largest}{others}{}, which takes about {}. {kept}.",
                self.under,
                roughly(seconds_for(work))
            ));
        }
        let verb = if solving { "Solving" } else { "Reading" };
        let bar = match large.len() {
            0 => ProgressBar::hidden(),
            _ => bar(Some(work), &format!("{verb} {{msg:8}} {{bar:30}} {{percent}}%, {{eta}} left")),
        };
        self.shown().push(Shown { bar, endgames: endgames.len(), solved: 0, is_long: large.len() > 1 });
    }

    fn advance(&self, endgame: Material, work: u64) {
        if let Some(Shown { bar, .. }) = self.shown().last() {
            bar.set_message(endgame.to_string());
            bar.inc(work);
        }
    }

    fn solved(&self, endgame: Material) {
        if let Some(Shown { bar, endgames, solved, is_long }) = self.shown().last_mut() {
            *solved += 1;
            if bar.is_hidden() && *is_long && (is_large(endgame) || solved == endgames) {
                note(format_args!(
                    "Solved {endgame}, {solved} of {endgames}, after {:.1} s.",
                    bar.elapsed().as_secs_f64()
                ));
            }
        }
    }

    fn end(&self) {
        self.shown().pop();
    }

    fn warn(&self, message: &str) {
        note(format_args!("warning: {message}"));
    }
}
