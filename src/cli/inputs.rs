//! What the arguments of a command name: positions, files, or folders of files.

use std::path::{Path, PathBuf};

use halfmove::analysis::positions::{Batches, Input, Reading};
use halfmove::chess::fen::looks_like_position;
use halfmove::error::Error;
use walkdir::WalkDir;

use super::run::Run;
use crate::report::is_result;

pub(super) const GAMES: &[&str] = &["pgn"];
pub(super) const POSITIONS: &[&str] = &["fen", "epd", "csv", "tsv", "jsonl", "ndjson", "parquet"];
const PACKED: [&str; 3] = [".zst", ".gz", ".bz2"];

/// The file at `path`; or, for a folder, those under it that have one of these endings and are no results of ours.
pub(super) fn files(run: &mut Run, path: &Path, endings: &[&str]) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.into()];
    }
    let is_wanted = |name: &str| {
        let bare = PACKED
            .iter()
            .find_map(|packed| name.strip_suffix(packed))
            .unwrap_or(name);
        bare.rsplit_once('.')
            .is_some_and(|(_, ending)| ending == "zip" || endings.contains(&ending))
    };
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.'))
    {
        match entry {
            Ok(entry)
                if entry.file_type().is_file() && is_wanted(&entry.file_name().to_string_lossy().to_lowercase()) =>
            {
                found.extend(Some(entry.into_path()).filter(|path| !is_result(path)));
            }
            Ok(_) => {}
            Err(error) => run.fault(error),
        }
    }
    if found.is_empty() {
        run.fault(Error::io(
            path,
            format_args!("this folder holds no .{} file", endings.join(", .")),
        ));
    }
    found
}

/// Whether a file's name says that it holds positions, and not games.
pub(super) fn holds_positions(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let bare = PACKED
        .iter()
        .find_map(|packed| name.strip_suffix(packed))
        .unwrap_or(&name);
    match bare.rsplit_once('.').map(|(_, ending)| ending) {
        Some(ending) if POSITIONS.contains(&ending) => true,
        Some("pgn" | "zip") => false,
        // Any other ending says nothing, so the first line must.
        _ => {
            path.is_file() && {
                let reading = Reading {
                    column: None,
                    overrides_clocks: true,
                };
                let records = Batches::new(vec![Input::File(path.display().to_string())], reading, &mut drop)
                    .next_batch(1, &mut drop);
                records
                    .first()
                    .is_some_and(|record| record.position.is_ok() && !record.text.starts_with('['))
            }
        }
    }
}

/// Puts together again each FEN that was typed without quotes.
pub(super) fn rejoined(arguments: &[String]) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for argument in arguments {
        let continues = |fen: &&mut String| {
            let fields = fen.split([' ', '_']).count();
            // After the four fields, a dash is standard input.
            let is_field = if argument == "-" {
                fields < 4
            } else {
                !Path::new(argument).exists()
            };
            let is_short = argument.chars().count() <= 10 && !argument.contains('.');
            fields < 6 && is_field && is_short && is_position(fen)
        };
        match joined.last_mut().filter(continues) {
            Some(fen) => *fen += &format!(" {argument}"),
            None => joined.push(argument.clone()),
        }
    }
    joined
}

/// Whether an argument is meant as a position and not as a file.
pub(super) fn is_position(argument: &str) -> bool {
    looks_like_position(argument) && !Path::new(argument).exists()
}
