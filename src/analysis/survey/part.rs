//! The surveys of one endgame as a file, so that separate jobs can make one report. docs/cluster.md has the format.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_tuple::{Deserialize_tuple, Serialize_tuple};
use shakmaty::{Board, Color, Position, Square};

use super::{Counts, Survey, SurveyOptions, Tally};
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::{Limits, Verdict, position};
use crate::engine::plan::{Method, Solving, Source};
use crate::error::{Error, Result, invalid};
use crate::words::{list, some_of};

const FORMAT: &str = "halfmove survey part 1";

/// One endgame's surveys, a limit each, as a job of a census leaves them.
#[derive(Debug, Serialize, Deserialize)]
pub struct Part {
    format: String,
    material: Material,
    /// All that the results depend on, in words.
    options: String,
    surveys: Vec<StoredSurvey>,
}

#[derive(Debug, Serialize_tuple, Deserialize_tuple)]
struct StoredSurvey {
    is_solved: bool,
    is_sample: bool,
    sides: Vec<StoredSide>,
}

#[derive(Debug, Serialize_tuple, Deserialize_tuple)]
struct StoredSide {
    turn: char,
    /// Wins first.
    counts: [u64; 5],
    distances: Vec<StoredDistance>,
    records: Vec<StoredRecord>,
    squares: Vec<StoredSquares>,
}

#[derive(Debug, Serialize_tuple, Deserialize_tuple)]
struct StoredDistance {
    verdict: Verdict,
    plies: u32,
    positions: u64,
}

#[derive(Debug, Serialize_tuple, Deserialize_tuple)]
struct StoredRecord {
    verdict: Verdict,
    plies: u32,
    board: String,
}

#[derive(Debug, Serialize_tuple, Deserialize_tuple)]
struct StoredSquares {
    man: char,
    /// From a1 to h8.
    counts: Vec<[u64; 5]>,
}

/// What the parts of one census have in common.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PartTerms {
    /// All that the results depend on, in words. Parts are merged only if theirs are the same.
    pub options: String,
    /// The limits of each survey in a part.
    pub limits: Vec<Limits>,
    /// Which positions count.
    pub filter: Filter,
}

impl PartTerms {
    /// Those of [`Survey::under_each`] with these sources and options.
    pub fn of(sources: &[Source], options: &SurveyOptions) -> PartTerms {
        // These words are part of the format, and must not change.
        let mut words = vec![format!("limit {}", list(sources.iter().map(Source::limits)))];
        match sources.first().map(Source::solves) {
            Some(Solving::Everything) => words.push("--solve".into()),
            Some(Solving::Nothing) => words.push("--tables".into()),
            Some(Solving::TheRest) | None => {}
        }
        let filter = options.filter.to_string();
        if !filter.is_empty() {
            words.push(filter);
        }
        if options.seed != 0 {
            words.push(format!("seed {}", options.seed));
        }
        PartTerms {
            options: words.join("; "),
            limits: sources.iter().map(|source| source.limits().clone()).collect(),
            filter: options.filter.clone(),
        }
    }
}

impl StoredSide {
    fn of(tally: &Tally) -> StoredSide {
        let distances = tally
            .distances
            .iter()
            .map(|(&(verdict, plies), &positions)| StoredDistance {
                verdict,
                plies,
                positions,
            });
        let records = tally.longest.iter().map(|(&verdict, (plies, record))| StoredRecord {
            verdict,
            plies: *plies,
            board: record.board().to_string(),
        });
        let squares = tally.squares.iter().map(|(man, counts)| StoredSquares {
            man: man.char(),
            counts: counts.map(Counts::wins_first).into(),
        });
        StoredSide {
            turn: tally.turn.char(),
            counts: tally.counts.wins_first(),
            distances: distances.collect(),
            records: records.collect(),
            squares: squares.collect(),
        }
    }
}

impl Part {
    /// `surveys` are those of one endgame; `None` if there are none.
    pub fn of(surveys: &[Survey], terms: &PartTerms) -> Option<Part> {
        let stored = |survey: &Survey| StoredSurvey {
            is_solved: survey.method == Method::Solver,
            is_sample: survey.is_sample,
            sides: survey.sides.iter().map(StoredSide::of).collect(),
        };
        Some(Part {
            format: FORMAT.into(),
            material: surveys.first()?.material,
            options: terms.options.clone(),
            surveys: surveys.iter().map(stored).collect(),
        })
    }

    /// Writes it whole or not at all.
    pub fn write(&self, path: &Path) -> Result<()> {
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let write = || -> io::Result<()> {
            fs::create_dir_all(folder)?;
            let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
            file.write_all(&serde_json::to_vec(self)?)?;
            file.as_file().sync_all()?;
            file.persist(path)?;
            Ok(())
        };
        write().map_err(|error| Error::io(path, error))
    }

    /// Reads one that [`write`](Part::write) has written.
    pub fn read(path: &Path) -> Result<Part> {
        let bytes = fs::read(path).map_err(|error| Error::io(path, error))?;
        Part::parse(&bytes).ok_or_else(|| Error::io(path, "this is not a whole part of a survey"))
    }

    pub(crate) fn parse(bytes: &[u8]) -> Option<Part> {
        let part: Part = serde_json::from_slice(bytes).ok()?;
        (part.format == FORMAT).then_some(part)
    }

    /// The endgame.
    pub fn material(&self) -> Material {
        self.material
    }

    /// The surveys of each endgame, by limit. Every one must have exactly one part among `files`, made on these terms.
    pub fn merge(files: &[PathBuf], endgames: &[Material], terms: &PartTerms) -> Result<Vec<Vec<Survey>>> {
        let parts = files.iter().map(|path| Part::read(path)).collect::<Result<Vec<_>>>()?;
        let mut surveys = Vec::new();
        let mut missing = Vec::new();
        for &material in endgames {
            let mut fitting = files
                .iter()
                .zip(&parts)
                .filter(|(_, part)| part.serves(material, &terms.filter));
            let Some((path, part)) = fitting.next() else {
                missing.push(material);
                continue;
            };
            if let Some((second, _)) = fitting.next() {
                invalid!("{material} has two parts: {} and {}", path.display(), second.display());
            }
            if part.options != terms.options {
                let theirs = &part.options;
                let ours = &terms.options;
                return Err(Error::io(
                    path,
                    format!("this part was made with other options ({theirs}) than this run's ({ours})"),
                ));
            }
            surveys.push(
                part.surveys(material, terms)
                    .ok_or_else(|| Error::io(path, "this part is damaged"))?,
            );
        }
        if !missing.is_empty() {
            invalid!("there is no part for {}", some_of(&missing));
        }
        Ok(surveys)
    }

    /// Without a filter, the other colouring is a mirror image.
    fn serves(&self, material: Material, filter: &Filter) -> bool {
        self.material == material || (*filter == Filter::default() && self.material == material.swapped())
    }

    /// A survey for each of the limits; of `material`, which may be the part's other colouring.
    pub(crate) fn surveys(&self, material: Material, terms: &PartTerms) -> Option<Vec<Survey>> {
        if self.surveys.len() != terms.limits.len() {
            return None;
        }
        let survey = |(stored, limits): (&StoredSurvey, &Limits)| {
            let tallies = stored.sides.iter().map(|side| self.tally(side, material, limits));
            let mut sides = tallies.collect::<Option<Vec<_>>>().filter(|sides| !sides.is_empty())?;
            sides.sort_by_key(|tally| tally.turn.is_black());
            Some(Survey {
                material,
                limits: limits.clone(),
                method: if stored.is_solved {
                    Method::Solver
                } else {
                    Method::Syzygy
                },
                filter: terms.filter.clone(),
                is_sample: stored.is_sample,
                sides,
            })
        };
        self.surveys.iter().zip(&terms.limits).map(survey).collect()
    }

    fn tally(&self, side: &StoredSide, material: Material, limits: &Limits) -> Option<Tally> {
        let is_swapped = material != self.material;
        let turn = Color::from_char(side.turn)? ^ is_swapped;
        let mut tally = Tally::new(turn, limits.of(material), material.kinds());
        tally.counts = Counts::of_wins_first(side.counts);
        for distance in &side.distances {
            tally
                .distances
                .insert((distance.verdict, distance.plies), distance.positions);
        }
        for record in &side.records {
            let board: Board = record.board.parse().ok()?;
            let board = if is_swapped { board.into_mirrored() } else { board };
            tally
                .longest
                .insert(record.verdict, (record.plies, position(board, turn)?));
        }
        for (man, counts) in &mut tally.squares {
            let letter = man.role.of(man.color ^ is_swapped).char();
            let stored = side.squares.iter().find(|stored| stored.man == letter)?;
            let stored: &[[u64; 5]; 64] = stored.counts.as_slice().try_into().ok()?;
            *counts = Square::ALL.map(|square| {
                let square = if is_swapped { square.flip_vertical() } else { square };
                Counts::of_wins_first(stored[square as usize])
            });
        }
        Some(tally)
    }
}
