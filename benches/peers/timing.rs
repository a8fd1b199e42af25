//! Wall-clock times and peak memory, and the rows that report them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

pub const HEADING: &str =
    "| job | command | cold | memory | library | peer | its time | ratio |\n|---|--:|--:|--:|--:|---|--:|--:|";

/// One run of a whole process.
pub struct Run {
    pub seconds: f64,
    peak_bytes: f64,
}

/// Several runs of one command.
pub struct Measured {
    pub warm: f64,
    cold: f64,
    peak_bytes: f64,
}

/// What halfmove is set against.
#[derive(Clone, Copy)]
pub struct Peer {
    pub name: &'static str,
    pub seconds: f64,
}

impl Peer {
    pub fn timed(name: &'static str, command: &Command, input: Option<&Path>) -> Peer {
        Peer {
            name,
            seconds: run(command, input).seconds,
        }
    }
}

pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// Runs a whole process, which must succeed. GNU time gives its memory.
pub fn run(command: &Command, input: Option<&Path>) -> Run {
    let peak = tempfile::NamedTempFile::new().unwrap();
    let mut timed = Command::new("/usr/bin/time");
    timed.args(["-f", "%M", "-o"]).arg(peak.path());
    timed.arg(command.get_program()).args(command.get_args());
    timed.env_clear().env("PATH", "/usr/bin:/bin");
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    timed.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    timed.stdin(input.map_or_else(Stdio::null, |path| File::open(path).unwrap().into()));
    timed.stdout(Stdio::null()).stderr(Stdio::null());

    let seconds = time(|| assert!(timed.status().unwrap().success(), "{command:?} failed"));
    let kibibytes: f64 = fs::read_to_string(peak).unwrap().trim().parse().unwrap();
    Run {
        seconds,
        peak_bytes: 1024.0 * kibibytes,
    }
}

pub fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
}

/// Takes the files in these folders out of the page cache, by GNU dd.
fn evict(folders: &[PathBuf]) {
    assert!(Command::new("sync").status().unwrap().success());
    for path in folders.iter().flat_map(|folder| files_in(folder)) {
        let mut dd = Command::new("dd");
        dd.args(["iflag=nocache", "count=0", "status=none"])
            .arg(format!("if={}", path.display()));
        assert!(dd.status().unwrap().success());
    }
}

/// One run without `folders` in the page cache, and the best of `runs` more. `before` comes before each.
pub fn measure(runs: usize, command: &Command, folders: &[PathBuf], before: impl Fn()) -> Measured {
    before();
    evict(folders);
    let cold = run(command, None);
    let mut measured = Measured {
        warm: f64::MAX,
        cold: cold.seconds,
        peak_bytes: cold.peak_bytes,
    };
    for _ in 0..runs {
        before();
        let warm = run(command, None);
        measured.warm = measured.warm.min(warm.seconds);
        measured.peak_bytes = measured.peak_bytes.max(warm.peak_bytes);
    }
    measured
}

/// To two or three figures.
fn in_seconds(time: f64) -> String {
    match time {
        ..0.1 => format!("{time:.3} s"),
        ..10.0 => format!("{time:.2} s"),
        ..100.0 => format!("{time:.1} s"),
        _ => format!("{time:.0} s"),
    }
}

pub fn report(job: &str, ours: &Measured, library: Option<f64>, peer: Option<Peer>) {
    let peer = match peer {
        Some(Peer { name, seconds }) => format!("{name} | {} | {:.2}", in_seconds(seconds), seconds / ours.warm),
        None => " | |".into(),
    };
    let warm = in_seconds(ours.warm);
    let cold = in_seconds(ours.cold);
    let megabytes = ours.peak_bytes / 1e6;
    let library = library.map_or(String::new(), in_seconds);
    println!("| {job} | {warm} | {cold} | {megabytes:.0} MB | {library} | {peer} |");
}
