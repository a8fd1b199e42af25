//! Seeded inputs, the same for halfmove and its peers.

#[path = "../../tests/all/random.rs"]
mod random;

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;

use halfmove::shakmaty::fen::Fen;
use halfmove::shakmaty::{Chess, EnPassantMode};
use halfmove::{AuditOptions, Auditor, Item, Source};

/// Legal positions of each endgame in turn, at random clocks.
pub fn positions(endgames: &[&str], count: usize) -> Vec<Chess> {
    let mut rng = fastrand::Rng::with_seed(1);
    endgames
        .iter()
        .cycle()
        .take(count)
        .map(|endgame| random::position(endgame, rng.u32(..100), &mut rng))
        .collect()
}

pub fn fen_lines(positions: &[Chess]) -> String {
    positions
        .iter()
        .map(|position| format!("{}\n", Fen::from_position(position, EnPassantMode::Legal)))
        .collect()
}

/// The games of these files that can be read to their ends, and how many they are.
pub fn sound_games(files: &[PathBuf], source: Source) -> (Vec<u8>, usize) {
    let text: Vec<u8> = files.iter().flat_map(|file| fs::read(file).unwrap()).collect();
    let starts: Vec<_> = memchr::memmem::find_iter(&text, "[Event ")
        .chain([text.len()])
        .collect();
    let mut sound = Vec::new();
    let mut games = 0;
    let keep = |item| {
        if let Item::Game(game) = item
            && game.error.is_none()
        {
            sound.extend_from_slice(&text[starts[game.number as usize - 1]..starts[game.number as usize]]);
            games += 1;
        }
        Ok(())
    };
    Auditor::new(source, AuditOptions::default())
        .read("masters", Cursor::new(text.clone()), keep)
        .unwrap();
    (sound, games)
}
