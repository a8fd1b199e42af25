//! The game that a claim is about, up to the moment of the claim.

use std::num::NonZeroU64;
use std::path::Path;

use serde::Serialize;
use shakmaty::Position;

use super::entries::{Entries, Entry, date_of};
use super::split::Splitter;
use crate::chess::fen::{Clock, Notes, read_position};
use crate::chess::pgn::{Game, read_move, without_number};
use crate::chess::rules::{
    Arbiter, ClaimRule, Decision, History, Laws, Limits, TaggedTimeControl, TimeControl, side_name,
};
use crate::error::{Error, Result, invalid};
use crate::system::input::Lines;
use crate::words::counted;

/// A game or a position in which the player on move claims a draw.
///
/// ```
/// use halfmove::Limit;
/// use halfmove::analysis::games::GameAtClaim;
///
/// let game = GameAtClaim::of_fen("k7/8/1K6/8/8/8/8/7R b - - 99 120")?;
/// let decision = game.decide(&game.arbiter(Limit::FIFTY), None, Some("Kb8"))?;
/// assert!(decision.valid);
/// # Ok::<(), halfmove::Error>(())
/// ```
#[derive(Debug, Clone, Serialize)]
pub struct GameAtClaim {
    history: History,
    laws: Laws,
    time_control: Option<TaggedTimeControl>,
    /// Why the game's text could not be read beyond `history`.
    error: Option<String>,
}

impl GameAtClaim {
    /// A position without its moves. The FEN must have its clock.
    pub fn of_fen(fen: &str) -> Result<GameAtClaim> {
        let mut notes = Notes::default();
        let position = read_position(fen, Clock::Unstated, &mut notes)?;
        if !notes.has_clock {
            invalid!("this FEN has no clock, on which the claim rests; give all six fields, as in `... w - - 99 120`");
        }
        Ok(GameAtClaim {
            history: History::new(position),
            laws: Laws::Undated,
            time_control: None,
            error: None,
        })
    }

    /// The game of this number, from 1, in a PGN file or on standard input for `-`.
    pub fn of_numbered_game(path: impl AsRef<Path>, number: NonZeroU64) -> Result<GameAtClaim> {
        let mut search = Search::new(number.get());
        let read = search.read(path.as_ref(), number.get());
        search.into_game(path.as_ref(), read)
    }

    /// The one game in a PGN file. `None` if the file holds several.
    pub fn of_only_game(path: impl AsRef<Path>) -> Result<Option<GameAtClaim>> {
        let mut search = Search::new(1);
        let read = search.read(path.as_ref(), 2);
        if search.games > 1 {
            return Ok(None);
        }
        search.into_game(path.as_ref(), read).map(Some)
    }

    fn of_game(game: Game, error: Option<String>) -> GameAtClaim {
        GameAtClaim {
            laws: date_of(&game).map_or(Laws::Undated, |dated| Laws::Of(dated.date)),
            time_control: game.tag("TimeControl").and_then(|tag| TimeControl::of_tag(&tag)),
            history: game.history,
            error,
        }
    }

    /// Has the claim made after this many plies, and not at the end. A fault later in the game then does no harm.
    pub fn at_ply(self, ply: usize) -> Result<GameAtClaim> {
        let plies = self.history.plies();
        if ply > plies {
            self.check_is_whole()?;
            invalid!(
                "the game has {}, so there is no ply {ply}",
                counted(plies as u64, "ply")
            );
        }
        Ok(GameAtClaim {
            history: self.history.between(0, ply),
            error: None,
            ..self
        })
    }

    fn check_is_whole(&self) -> Result<()> {
        match &self.error {
            Some(error) => invalid!("{error}"),
            None => Ok(()),
        }
    }

    /// An arbiter who goes by this game's date and time control.
    pub fn arbiter(&self, limits: impl Into<Limits>) -> Arbiter {
        let arbiter = Arbiter::new(limits).with_laws(self.laws);
        match self.time_control {
            Some(control) => arbiter.with_tagged_time_control(control),
            None => arbiter,
        }
    }

    /// Has `arbiter` decide the claim. The `declared` move may be in any notation that a PGN file may use.
    pub fn decide(&self, arbiter: &Arbiter, rule: Option<ClaimRule>, declared: Option<&str>) -> Result<Decision> {
        self.check_is_whole()?;
        // In a game that is over, that matters more than whether the move can be read.
        arbiter.check_is_open(&self.history)?;

        let position = self.history.last();
        let declared = match declared {
            None => None,
            Some(text) => match read_move(position, without_number(text)) {
                Ok(mv) => Some(mv),
                Err(why) => invalid!("{text} {why}; {} is to move", side_name(position.turn())),
            },
        };
        arbiter.decide(self.history.first(), self.history.moves(), rule, declared)
    }
}

/// The search of a file for the game of one number.
struct Search {
    number: u64,
    /// How many games have been seen.
    games: u64,
    /// Still `None` after its number if that game is of another variant.
    found: Option<GameAtClaim>,
    first_stray: Option<String>,
}

impl Search {
    fn new(number: u64) -> Search {
        Search {
            number,
            games: 0,
            found: None,
            first_stray: None,
        }
    }

    /// Reads until `most` games have been seen.
    fn read(&mut self, path: &Path, most: u64) -> Result<()> {
        let lines = Lines::open(path)?;
        let name = lines.name.clone();
        let mut splitter = Splitter::new(lines);
        while let Some(batch) = splitter.next_batch() {
            for piece in &batch.pieces {
                let mut entries = Entries::new(&name, &batch, piece);
                while let Some(entry) = entries.next(&|game| self.must_replay(game)) {
                    self.see(entry);
                    if self.games == most {
                        return Ok(());
                    }
                }
            }
            if let Some(failure) = batch.failure {
                return Err(failure);
            }
        }
        if self.games == 0 {
            return Err(Error::io(name, "no games found"));
        }
        Ok(())
    }

    /// Only its moves show whether text without tags is a game, and so has a number.
    fn must_replay(&self, game: &Game) -> bool {
        self.games + 1 == self.number || game.is_untagged()
    }

    fn see(&mut self, entry: Entry) {
        if let Entry::Stray(message) = entry {
            self.first_stray.get_or_insert(message);
            return;
        }
        self.games += 1;
        if self.games == self.number
            && let Entry::Game { game, error } = entry
        {
            self.found = Some(GameAtClaim::of_game(game, error));
        }
    }

    /// The game, or why there is none. `read` is how reading ended.
    fn into_game(self, path: &Path, read: Result<()>) -> Result<GameAtClaim> {
        let path = path.display();
        if let Some(game) = self.found {
            return Ok(game);
        }
        if self.games >= self.number {
            invalid!("{path}: that game is of another variant");
        }
        match read {
            Ok(()) => invalid!("{path} holds only {}", counted(self.games, "game")),
            Err(error) => Err(self.first_stray.map_or(error, Error::Invalid)),
        }
    }
}
