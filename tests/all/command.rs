//! Runs the binary in a folder of its own, where it finds no tables but the embedded ones.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub const TABLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tables");
pub const FAMOUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/notebooks/famous.pgn");

pub fn data(path: &str) -> String {
    let folder = env::var("HALFMOVE_TEST_DATA").expect("HALFMOVE_TEST_DATA names the folder of test data");
    Path::new(&folder)
        .join(path)
        .canonicalize()
        .expect("the test data has this")
        .display()
        .to_string()
}

/// The standard tables of the test data, as an option.
pub fn all_tables() -> String {
    format!(
        "--tables '{}' --tables '{}'",
        data("tables/starter"),
        data("tables/more")
    )
}

pub struct Desk(TempDir);

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn new() -> Desk {
        Desk(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Desk {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Copies the tables of these endgames into `folder`.
    pub fn with_tables(self, folder: &str, endgames: &[&str]) -> Desk {
        for name in endgames
            .iter()
            .flat_map(|endgame| [format!("{endgame}.rtbw"), format!("{endgame}.rtbz")])
        {
            self.write(&format!("{folder}/{name}"), table(&name));
        }
        self
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_halfmove"));
        command
            .args(shlex::split(line).expect("the quotes of a test's command are closed"))
            .current_dir(self.0.path())
            .env_clear()
            .env("HOME", self.0.path());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// The printed table of a command that must succeed.
    pub fn rows(&self, line: &str) -> Vec<Value> {
        self.run(&format!("{line} --format json")).exits(0).rows()
    }
}

pub fn table(name: &str) -> Vec<u8> {
    fs::read(Path::new(TABLES).join(name)).unwrap()
}

pub fn rows(line: &str) -> Vec<Value> {
    Desk::new().rows(line)
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, code, "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no `{text}` in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    pub fn rows(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

/// Some cells of a row, as CSV would have them.
pub fn cells(row: &Value, names: &str) -> String {
    let cell = |name| match row.get(name).unwrap_or_else(|| panic!("no column {name} in {row}")) {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    names.split(' ').map(cell).collect::<Vec<_>>().join(",")
}

pub fn column(rows: &[Value], names: &str) -> Vec<String> {
    rows.iter().map(|row| cells(row, names)).collect()
}
