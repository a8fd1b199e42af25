//! Reads a coach's files of positions and games, and decides what lesson they make.

use std::path::{Path, PathBuf};

use super::given::Entry;
use super::homework;
use super::lesson::Lesson;
use super::options::{LessonOptions, MOST_EXERCISES};
use crate::analysis::games::{Audit, AuditOptions, Auditor, Item};
use crate::analysis::positions::{Batches, Input, Reading, Record};
use crate::chess::rules::Date;
use crate::engine::plan::Source;
use crate::error::{Error, Result, invalid};
use crate::judge::Judge;

/// How many games with findings are kept to choose from.
const MOST_GAMES: usize = 5000;
/// The columns or opcodes that give an exercise its title, and its note.
const TITLE_NAMES: [&str; 2] = ["title", "name"];
const NOTE_NAMES: [&str; 4] = ["note", "notes", "comment", "c0"];

/// Positions and games, gathered for one lesson. If there are any positions, the lesson is of those; otherwise it is of
/// the mistakes in the games.
///
/// ```
/// use halfmove::teach::lessons::{Gathering, LessonOptions};
/// use halfmove::{Judge, Source, Tables};
///
/// let file = tempfile::NamedTempFile::new().unwrap();
/// std::fs::write(&file, r#"[FEN "k7/8/1K6/8/8/8/8/2Q5 w - - 0 60"] 60. Qc7 1/2-1/2"#).unwrap();
///
/// let judge = Judge::new(Source::new(Tables::embedded()));
/// let mut gathering = Gathering::default();
/// gathering.read_pgn(judge.source(), &[file.path().into()], |fault| panic!("{fault}"))?;
/// let lesson = gathering.lesson(&judge, &LessonOptions::default(), |fault| panic!("{fault}"))?;
/// assert_eq!(lesson.exercises[0].answer().split(' ').next(), Some("Qc8#"));
/// # Ok::<(), halfmove::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Gathering {
    player: Option<String>,
    laws: Option<Date>,
    /// The given positions, with the first position of each game that begins from a FEN.
    entries: Vec<Entry>,
    games_with_findings: Vec<Audit>,
    played: PlayedGames,
    /// What to say if no game was the player's.
    player_not_found: Option<String>,
}

/// How many games were played, as against set up by a coach.
#[derive(Debug, Default)]
struct PlayedGames {
    all: usize,
    read_to_the_end: usize,
    with_a_judged_position: usize,
    from_a_fen: usize,
}

impl Gathering {
    /// An empty gathering. With a `player`, games count only for the mistakes of those whose name holds that text. With
    /// `laws`, games are held to the Laws of that date, whatever their own.
    pub fn new(player: Option<String>, laws: Option<Date>) -> Gathering {
        Gathering {
            player,
            laws,
            ..Gathering::default()
        }
    }

    /// Adds one position.
    pub fn add(&mut self, entry: Entry) {
        self.entries.push(entry);
    }

    /// Adds typed positions and files of them, as far as one lesson could hold. `fault` hears of what cannot be read.
    pub fn read_positions(&mut self, inputs: Vec<Input>, mut fault: impl FnMut(Error)) {
        let reading = Reading {
            column: None,
            overrides_clocks: false,
        };
        let mut batches = Batches::new(inputs, reading, &mut fault);
        for record in batches.next_batch(MOST_EXERCISES + 1, &mut fault) {
            let title = first_text(&record, &batches.carried, &TITLE_NAMES).or(record.notes.id.clone());
            let note = first_text(&record, &batches.carried, &NOTE_NAMES);
            match record.position {
                Ok(position) => {
                    let mut entry = Entry::new(position);
                    entry.title = title;
                    entry.note = note;
                    entry.place = Some(record.place);
                    self.add(entry);
                }
                Err(error) => fault(error.at(record.place)),
            }
        }
    }

    /// Adds the set-ups and the games of PGN files. `fault` hears of what cannot be read.
    pub fn read_pgn(&mut self, source: &Source, files: &[PathBuf], mut fault: impl FnMut(Error) + Send) -> Result<()> {
        let options = AuditOptions {
            player: self.player.clone(),
            laws: self.laws,
            detail: Some(|audit| !audit.findings.is_empty()),
            ..AuditOptions::default()
        };
        let mut auditor = Auditor::new(source.clone(), options);
        auditor.expect(files);
        for path in files {
            let read = auditor.open(path, |item| {
                match item {
                    Item::Game(audit) => self.add_game(path, *audit, &mut fault),
                    Item::Stray(message) => fault(Error::Invalid(message)),
                    Item::OtherVariant(_) | Item::OtherPlayers => {}
                }
                source.cancel().check()
            });
            match read {
                Ok(()) => {}
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => fault(error),
            }
        }
        self.player_not_found = auditor.player_not_found();
        Ok(())
    }

    fn add_game(&mut self, path: &Path, mut audit: Audit, fault: &mut impl FnMut(Error)) {
        // A player's mistakes are found in games, wherever those begin.
        let set_up = audit.set_up.take().filter(|_| self.player.is_none());
        if set_up.as_ref().is_none_or(|set_up| set_up.looks_played) {
            self.played.all += 1;
            self.played.with_a_judged_position += usize::from(!audit.judged.is_empty());
            self.played.from_a_fen += usize::from(set_up.is_some());
            match &audit.error {
                Some(error) => fault(Error::Invalid(error.to_string())),
                None => self.played.read_to_the_end += 1,
            }
        }

        if let Some(set_up) = set_up {
            let mut entry = Entry::new(set_up.given.position);
            entry.title = set_up.given.title;
            entry.note = set_up.given.note;
            entry.place = Some(format!("{}, game {}", path.display(), audit.number));
            self.add(entry);
        }
        if !audit.findings.is_empty() && self.games_with_findings.len() < MOST_GAMES {
            self.games_with_findings.push(audit);
        }
    }

    /// The given positions. A played game that begins from a FEN is one of them only if there are others.
    pub fn positions(&self) -> &[Entry] {
        if self.entries.len() == self.played.from_a_fen {
            &[]
        } else {
            &self.entries
        }
    }

    /// How many games play no part, because the lesson is of given positions and they have no FEN.
    pub fn games_left_out(&self) -> usize {
        if self.positions().is_empty() {
            0
        } else {
            self.played.all - self.played.from_a_fen
        }
    }

    /// The lesson. `fault` hears of the positions that make no exercise. Where the games have no mistakes because none
    /// of their positions could be judged, the error is [`Error::Uncovered`].
    pub fn lesson(&self, judge: &Judge, options: &LessonOptions, fault: impl FnMut(Error)) -> Result<Lesson> {
        if !self.positions().is_empty() {
            return Lesson::of_list(judge, self.positions(), options, fault);
        }

        options.check_unfiltered()?;
        if self.played.all == 0 {
            let nothing = "there is no game or position to make a lesson from";
            invalid!("{}", self.player_not_found.as_deref().unwrap_or(nothing));
        }
        if self.played.read_to_the_end == 0 && self.games_with_findings.is_empty() {
            invalid!("no game could be read to its end, so none was checked for mistakes");
        }

        let player = self.player.as_deref();
        if let Some(lesson) = homework::lesson(judge, &self.games_with_findings, player, options)? {
            return Ok(lesson);
        }
        let title = homework::title(player);
        if self.played.with_a_judged_position == 0 {
            let message = format!("{title}: no game reaches an endgame that can be judged");
            return Err(Error::Uncovered(message));
        }
        invalid!("{title}: no mistakes in the positions that could be judged, and no missed claims")
    }
}

/// A record's text under the first of these names that has any, as one of its `columns` or as an opcode.
fn first_text(record: &Record, columns: &[String], names: &[&str]) -> Option<String> {
    for name in names {
        let column = columns
            .iter()
            .position(|column| column.trim().eq_ignore_ascii_case(name));
        let text = match column.and_then(|column| record.carried.get(column)) {
            Some(cell) => Some(cell.as_str()),
            None => record.notes.get(name),
        };
        if let Some(text) = text
            && !text.trim().is_empty()
        {
            return Some(text.into());
        }
    }
    None
}
