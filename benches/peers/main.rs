//! Times halfmove beside its peers, in one run. docs/performance.md says how to call it.

mod inputs;
mod timing;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use clap::Parser;
use halfmove::{AuditOptions, Auditor, Judge, Limit, Precision, Source, Store, Survey, SurveyOptions, Tables};

use self::timing::{HEADING, Measured, Peer, files_in, measure, report, run, time};

const THREADS: usize = 2;
const SURVEYED: [&str; 5] = ["KRBvKR", "KNNvKP", "KBBvKN", "KBNvKQ", "KRPvKR"];
/// The test data has files of these, which the peer needs. The first six are rich in long wins.
const PROBED: [&str; 12] = [
    "KNNvKP", "KBBvKN", "KBBvKQ", "KBNvKQ", "KNNvKQ", "KBNvK", "KRBvKR", "KRPvKR", "KRNvKR", "KQRvKR", "KBNvKN",
    "KQvKR",
];

#[derive(Parser)]
struct Options {
    /// Which to run: survey, store, needs, probe, games, verify, six [default: all but six]
    only: Vec<String>,
    /// The folder of test data, with tables, expected and games
    #[arg(long)]
    data: PathBuf,
    /// The folder that holds the generator's rtbgen and rtbgenp
    #[arg(long)]
    generator: Option<PathBuf>,
    /// The binary built from benches/fathom_loop.c
    #[arg(long)]
    fathom: Option<PathBuf>,
    /// The pgn-extract binary
    #[arg(long)]
    pgn_extract: Option<PathBuf>,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

struct Bench {
    options: Options,
    scratch: PathBuf,
    /// The full store, and one that is emptied before each use.
    built: PathBuf,
    empty: PathBuf,
}

fn absolute(path: &Path) -> PathBuf {
    path.canonicalize()
        .unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn clear(store: &Path) {
    for file in files_in(store) {
        fs::remove_file(file).unwrap();
    }
}

impl Bench {
    fn data(&self, path: &str) -> PathBuf {
        absolute(&self.options.data.join(path))
    }

    fn folders(&self) -> [PathBuf; 2] {
        ["tables/starter", "tables/more"].map(|folder| self.data(folder))
    }

    fn path_list(&self) -> OsString {
        env::join_paths(self.folders()).unwrap()
    }

    /// Without `--tables` it finds only the embedded tables, as when it is just installed.
    fn halfmove(&self, line: &str, store: &Path) -> Command {
        self.on_threads(THREADS, line, store)
    }

    fn on_threads(&self, threads: usize, line: &str, store: &Path) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_halfmove"));
        command
            .current_dir(&self.scratch)
            .env("HOME", &self.scratch)
            .env("HALFMOVE_STORE", store);
        command.envs(env::var_os("HALFMOVE_VECTORS").map(|level| ("HALFMOVE_VECTORS", level)));
        command
            .args(line.split_whitespace())
            .args(line.ends_with("--tables").then(|| self.path_list()));
        command.args(["--threads", &threads.to_string(), "--format", "csv"]);
        command
    }

    /// The library's source for the same options.
    fn source(&self, options: &str, store: &Path) -> Source {
        let source = match options {
            "--tables" => Source::new(Tables::open(self.folders()).unwrap()),
            "--solve" => Source::new(Tables::embedded()).solving(),
            _ => Source::new(Tables::embedded()).solving_the_rest(),
        };
        let limit = options
            .strip_prefix("--limit ")
            .map_or(Limit::FIFTY, |moves| moves.parse().unwrap());
        source.with_limits(limit).with_store(Store::at(store))
    }

    fn measure(&self, runs: usize, command: &Command) -> Measured {
        let folders = [&self.folders()[..], &[self.built.clone(), self.scratch.clone()]].concat();
        measure(runs, command, &folders, || clear(&self.empty))
    }

    fn generator(&self, name: &str) -> Option<Peer> {
        let folder = absolute(self.options.generator.as_ref()?);
        let mut command = Command::new(folder.join(if name.contains('P') { "rtbgenp" } else { "rtbgen" }));
        command.args(["-t", &THREADS.to_string(), "-g", "--stats", name]);
        let tables = env::join_paths(self.folders().into_iter().chain([self.data("partial-tables")])).unwrap();
        command.env("RTBPATH", tables).current_dir(&self.scratch);
        Some(Peer::timed("the generator", &command, None))
    }

    fn survey(&self) {
        for name in SURVEYED {
            let generator = self.generator(name);
            for options in ["--tables", "--solve"] {
                let line = format!("survey {name} {options}");
                let ours = self.measure(3, &self.halfmove(&line, &self.empty));
                let source = self.source(options, &self.empty);
                clear(&self.empty);
                let library = time(|| Survey::of(&source, name.parse().unwrap(), &SurveyOptions::default()).unwrap());
                report(&line, &ours, Some(library), generator);
            }
        }
    }

    fn store(&self) {
        let ours = self.measure(1, &self.halfmove("store build --pieces 5", &self.empty));
        let bytes: u64 = files_in(&self.empty).map(|file| file.metadata().unwrap().len()).sum();
        let job = format!(
            "store build --pieces 5, {:.2} GB; the peer on KRBvKR alone",
            bytes as f64 / 1e9
        );
        report(&job, &ours, None, self.generator("KRBvKR"));
        clear(&self.empty);
    }

    /// No other tool finds needs, so the peer is one solve of the same endgame.
    fn needs(&self) {
        let solve = self.measure(3, &self.halfmove("survey KNNvKP --solve", &self.empty));
        let needs = self.measure(3, &self.halfmove("survey KNNvKP --needs", &self.empty));
        report(
            "survey KNNvKP --needs",
            &needs,
            None,
            Some(Peer {
                name: "survey --solve",
                seconds: solve.warm,
            }),
        );
        run(&self.halfmove("survey KNNvKP --needs", &self.built), None);
        let at_random_clocks = inputs::fen_lines(&inputs::positions(&["KNNvKP"], 1000));
        fs::write(self.scratch.join("needs.fen"), at_random_clocks).unwrap();
        for options in ["--clock 0", ""] {
            let ours = self.measure(
                3,
                &self.halfmove(&format!("probe needs.fen --needs {options}"), &self.built),
            );
            report(
                &format!("probe 1000 positions of KNNvKP --needs {options}"),
                &ours,
                None,
                None,
            );
        }
    }

    fn six(&self) {
        for name in ["KBBvKNN", "KRNvKNN"] {
            let line = format!("survey {name} --solve");
            let ours = self.measure(1, &self.halfmove(&line, &self.empty));
            let alone = self.measure(1, &self.on_threads(1, &line, &self.empty));
            report(
                &format!("{line}, two threads against one"),
                &ours,
                None,
                Some(Peer {
                    name: "one thread",
                    seconds: alone.warm,
                }),
            );
            clear(&self.empty);
            report(&line, &ours, None, self.generator(name));
        }
    }

    fn probe(&self) {
        let file = self.scratch.join("positions.fen");
        for (count, runs) in [(100_000, 3), (1_000_000, 1)] {
            let positions = inputs::positions(&PROBED, count);
            fs::write(&file, inputs::fen_lines(&positions)).unwrap();
            let fathom = self.options.fathom.as_ref().filter(|_| runs > 1);
            let fathom = fathom.map(|binary| {
                Peer::timed(
                    "Fathom",
                    Command::new(absolute(binary)).arg(self.path_list()),
                    Some(&file),
                )
            });
            for options in &["", "--solve", "--tables"][..runs] {
                let ours = self.measure(
                    runs,
                    &self.halfmove(&format!("probe positions.fen {options}"), &self.built),
                );
                let answers =
                    || Judge::new(self.source(options, &self.built)).judge_all(&positions, Precision::Verdict);
                let library = time(|| assert!(answers().iter().all(Result::is_ok)));
                report(
                    &format!("probe {count} positions {options}"),
                    &ours,
                    Some(library),
                    fathom,
                );
            }
        }
        for options in ["", "--tables"] {
            let mut command = self.halfmove(&format!("probe {options}"), &self.built);
            let ours = self.measure(5, command.arg(self.data("expected/boundary-130.fen")));
            report(&format!("probe boundary-130.fen {options}"), &ours, None, None);
        }
        for (name, fen) in [
            ("KNNvKP", "8/8/8/8/3p4/3N1K2/5N2/6k1_w"),
            ("KPPvKP", "8/8/1p6/8/3P4/3P1K2/8/6k1_w"),
        ] {
            let ours = self.measure(5, &self.halfmove(&format!("probe {fen}"), &self.built));
            report(&format!("probe one position of {name}"), &ours, None, None);
        }
    }

    fn games(&self) {
        let masters = ["Almasi", "Benjamin", "Carlsen", "Gelfand", "Miles"];
        let masters = masters.map(|name| self.data(&format!("games/collections/{name}.pgn")));
        let (once, games) = inputs::sound_games(&masters, Source::new(Tables::embedded()));
        for (copies, runs) in [(1, 5), (8, 5), (80, 1)] {
            let file = self.scratch.join("games.pgn");
            fs::write(&file, once.repeat(copies)).unwrap();
            let peer = self.options.pgn_extract.as_ref().filter(|_| runs > 1).map(|binary| {
                let mut command = Command::new(absolute(binary));
                Peer::timed("pgn-extract", command.args(["--repetition", "-s"]).arg(&file), None)
            });
            for options in ["", "--limit 75"] {
                let ours = self.measure(runs, &self.halfmove(&format!("games games.pgn {options}"), &self.built));
                let auditor = || Auditor::new(self.source(options, &self.built), AuditOptions::default());
                let library = time(|| auditor().open(&file, |_| Ok(())).unwrap());
                report(
                    &format!("games, {} of them {options}", games * copies),
                    &ours,
                    Some(library),
                    peer,
                );
            }
        }
    }

    fn verify(&self) {
        let ours = self.measure(3, &self.halfmove("tables verify --tables", &self.empty));
        let mut md5sum = Command::new("md5sum");
        md5sum.args(self.folders().iter().flat_map(|folder| files_in(folder)));
        report("tables verify", &ours, None, Some(Peer::timed("md5sum", &md5sum, None)));
    }
}

fn main() {
    let options = Options::parse();
    let folder = tempfile::tempdir().unwrap();
    rayon::ThreadPoolBuilder::new()
        .num_threads(THREADS)
        .build_global()
        .unwrap();
    let scratch = folder.path().to_owned();
    let bench = Bench {
        options,
        built: scratch.join("built"),
        empty: scratch.join("empty"),
        scratch,
    };
    let wants = |name: &str| {
        (bench.options.only.is_empty() && name != "six") || bench.options.only.iter().any(|only| only == name)
    };
    let jobs = [
        ("survey", Bench::survey as fn(&Bench)),
        ("store", Bench::store),
        ("needs", Bench::needs),
        ("probe", Bench::probe),
        ("games", Bench::games),
        ("verify", Bench::verify),
        ("six", Bench::six),
    ];
    if wants("probe") || wants("games") {
        run(
            &bench.halfmove("store build --pieces 5 --limit 50,75", &bench.built),
            None,
        );
    }
    println!("{HEADING}");
    for (name, job) in jobs {
        if wants(name) {
            job(&bench);
        }
    }
}
