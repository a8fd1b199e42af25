//! What the arguments of a command name: positions, files, or folders of files.

use std::path::{Path, PathBuf};

use halfmove::analysis::positions::{POSITION_ENDINGS, ending_of};
use halfmove::chess::fen::looks_like_position;
use halfmove::error::Error;
use walkdir::{DirEntry, WalkDir};

use super::run::Run;
use crate::report::is_result;

pub(super) use halfmove::analysis::positions::holds_positions;

pub(super) const GAMES: &[&str] = &["pgn"];
pub(super) const POSITIONS: &[&str] = POSITION_ENDINGS;

/// The file at `path`; or, for a folder, those under it that have one of these endings and are no results of ours.
pub(super) fn files(run: &mut Run, path: &Path, endings: &[&str]) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.into()];
    }

    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let is_wanted = |entry: &DirEntry| {
        let ending = ending_of(entry.path()).unwrap_or_default();
        let has_ending = ending == "zip" || endings.contains(&ending.as_str());
        entry.file_type().is_file() && has_ending && !is_result(entry.path())
    };
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
    let mut found = Vec::new();
    for entry in walk.into_iter().filter_entry(is_visible) {
        match entry {
            Ok(entry) if is_wanted(&entry) => found.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => run.fault(error),
        }
    }

    if found.is_empty() {
        let endings = endings.join(", .");
        run.fault(Error::io(path, format_args!("this folder holds no .{endings} file")));
    }
    found
}

/// Puts together again each FEN that was typed without quotes.
pub(super) fn rejoined(arguments: &[String]) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for argument in arguments {
        match joined.last_mut() {
            Some(fen) if is_next_field(argument, fen) => *fen += &format!(" {argument}"),
            _ => joined.push(argument.clone()),
        }
    }
    joined
}

fn is_next_field(argument: &str, fen: &str) -> bool {
    let fields_so_far = fen.split([' ', '_']).count();
    if fields_so_far >= 6 || !is_position(fen) {
        return false;
    }
    if argument == "-" {
        // After the first four fields, a dash is standard input.
        return fields_so_far < 4;
    }
    let is_short = argument.chars().count() <= 10 && !argument.contains('.');
    is_short && !Path::new(argument).exists()
}

/// Whether an argument is meant as a position and not as a file.
pub(super) fn is_position(argument: &str) -> bool {
    looks_like_position(argument) && !Path::new(argument).exists()
}
