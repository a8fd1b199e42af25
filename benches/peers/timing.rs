//! Wall-clock times and peak memory, and the rows that report them.

use std::fs;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

pub const HEADING: &str =
    "| job | command | cold | memory | library | peer | its time | ratio |\n|---|--:|--:|--:|--:|---|--:|--:|";

pub fn time(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// Runs a whole process, which must succeed. Returns its seconds and, by GNU time, its peak memory in bytes.
pub fn run(command: &Command, input: Option<&Path>) -> (f64, f64) {
    let peak = tempfile::NamedTempFile::new().unwrap();
    let mut timed = Command::new("/usr/bin/time");
    timed
        .args(["-f", "%M", "-o"])
        .arg(peak.path())
        .arg(command.get_program())
        .args(command.get_args());
    timed
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    timed.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    timed.stdin(input.map_or_else(Stdio::null, |path| File::open(path).unwrap().into()));
    timed.stdout(Stdio::null()).stderr(Stdio::null());
    let seconds = time(|| assert!(timed.status().unwrap().success(), "{command:?} failed"));
    (
        seconds,
        1024.0 * fs::read_to_string(peak).unwrap().trim().parse::<f64>().unwrap(),
    )
}

pub fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
}

/// Takes the files in these folders out of the page cache, by GNU dd.
fn evict(folders: &[PathBuf]) {
    assert!(Command::new("sync").status().unwrap().success());
    for path in folders
        .iter()
        .flat_map(|folder| files_in(folder))
        .filter(|path| path.is_file())
    {
        let mut dd = Command::new("dd");
        assert!(
            dd.args(["iflag=nocache", "count=0", "status=none"])
                .arg(format!("if={}", path.display()))
                .status()
                .unwrap()
                .success()
        );
    }
}

pub struct Measured {
    pub warm: f64,
    cold: f64,
    memory: f64,
}

/// One run without `folders` in the page cache, and the best of `runs` more. `before` comes before each.
pub fn measure(runs: usize, command: &Command, folders: &[PathBuf], before: impl Fn()) -> Measured {
    before();
    evict(folders);
    let (cold, memory) = run(command, None);
    (0..runs).fold(
        Measured {
            warm: f64::MAX,
            cold,
            memory,
        },
        |so_far, _| {
            before();
            let (seconds, memory) = run(command, None);
            Measured {
                warm: so_far.warm.min(seconds),
                cold,
                memory: so_far.memory.max(memory),
            }
        },
    )
}

pub fn report(job: &str, ours: &Measured, library: Option<f64>, peer: Option<(&str, f64)>) {
    let seconds = |time: f64| {
        format!(
            "{time:.*} s",
            [0.1, 10.0, 100.0].iter().filter(|&&bound| time < bound).count()
        )
    };
    let peer = peer.map_or(" | |".into(), |(name, theirs)| {
        format!("{name} | {} | {:.2}", seconds(theirs), theirs / ours.warm)
    });
    let warm = seconds(ours.warm);
    let cold = seconds(ours.cold);
    let library = library.map_or(String::new(), seconds);
    println!(
        "| {job} | {warm} | {cold} | {:.0} MB | {library} | {peer} |",
        ours.memory / 1e6
    );
}
