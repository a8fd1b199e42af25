//! The surveys of one endgame as a file, so that separate jobs can make one report. docs/cluster.md has the format.

use std::fs;
use std::io::Write;
use std::path::Path;

use serde_json::{Value, from_value, json};
use shakmaty::{Board, Color, Piece, Position, Square};

use super::{Counts, Survey, Tally};
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::{Limits, Verdict, position};
use crate::engine::plan::Method;
use crate::error::{Error, Result};

const FORMAT: &str = "halfmove survey part 1";

pub struct Part {
    pub material: Material,
    /// All that the results depend on, in words.
    pub options: String,
    surveys: Vec<Value>,
}

type FiveCounts = [u64; 5];
/// The side to move; its counts, distances and records; and the counts by square.
type Side = (
    char,
    FiveCounts,
    Vec<(String, u32, u64)>,
    Vec<(String, u32, String)>,
    Vec<(char, Vec<FiveCounts>)>,
);

fn row(counts: &Counts) -> FiveCounts {
    Verdict::ALL.map(|verdict| counts[verdict])
}

fn side(tally: &Tally) -> Side {
    (
        tally.turn.char(),
        row(&tally.counts),
        tally
            .distances
            .iter()
            .map(|(&(verdict, plies), &count)| (verdict.to_string(), plies, count))
            .collect(),
        tally
            .longest
            .iter()
            .map(|(verdict, (plies, record))| (verdict.to_string(), *plies, record.board().to_string()))
            .collect(),
        tally
            .squares
            .iter()
            .map(|(man, squares)| (man.char(), squares.iter().map(row).collect()))
            .collect(),
    )
}

impl Part {
    /// Writes one endgame's surveys whole or not at all.
    pub fn write(path: &Path, options: &str, surveys: &[Survey]) -> Result<()> {
        let of_survey = |survey: &Survey| {
            json!([
                survey.method == Method::Solver,
                survey.is_sample,
                survey.sides.iter().map(side).collect::<Vec<_>>()
            ])
        };
        let material = surveys[0].material.to_string();
        let surveys = surveys.iter().map(of_survey).collect::<Vec<_>>();
        let text =
            json!({ "format": FORMAT, "material": material, "options": options, "surveys": surveys }).to_string();
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let write = || {
            fs::create_dir_all(folder)?;
            let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
            file.write_all(text.as_bytes())?;
            Ok(file.persist(path).map(drop)?)
        };
        write().map_err(|error: std::io::Error| Error::io(path, error))
    }

    pub fn read(path: &Path) -> Result<Part> {
        let part = Part::parse(&fs::read(path).map_err(|error| Error::io(path, error))?);
        part.ok_or_else(|| Error::io(path, "this is not a whole part, as `survey --part` writes it"))
    }

    pub fn parse(bytes: &[u8]) -> Option<Part> {
        let mut all = serde_json::from_slice::<Value>(bytes)
            .ok()
            .filter(|all| all["format"] == FORMAT)?;
        let surveys = from_value(all["surveys"].take()).ok()?;
        Some(Part {
            material: all["material"].as_str()?.parse().ok()?,
            options: all["options"].as_str()?.into(),
            surveys,
        })
    }

    /// A survey for each of the limits that it was made with; of `material`, which may be its other colouring.
    pub fn surveys(&self, material: Material, limits: &[Limits], filter: &Filter) -> Option<Vec<Survey>> {
        let swapped = material != self.material;
        let counts = |row: FiveCounts| Counts::from_fn(|verdict| row[-verdict as usize]);
        let of_survey = |(survey, limits): (&Value, &Limits)| {
            let (is_solved, is_sample, sides): (bool, bool, Vec<Side>) = from_value(survey.clone()).ok()?;
            let of_side = |(turn, all, distances, records, squares): Side| {
                let mut tally = Tally::new(Color::from_char(turn)? ^ swapped, limits.of(material), material.kinds());
                tally.counts = counts(all);
                for (verdict, plies, count) in distances {
                    tally.distances.insert((verdict.parse().ok()?, plies), count);
                }
                for (verdict, plies, board) in records {
                    let board: Board = board.parse().ok()?;
                    let record = position(if swapped { board.into_mirrored() } else { board }, tally.turn)?;
                    tally.longest.insert(verdict.parse().ok()?, (plies, record));
                }
                for (man, own) in &mut tally.squares {
                    let stored: Piece = man.role.of(man.color ^ swapped);
                    let (_, rows) = squares
                        .iter()
                        .find(|(letter, rows)| *letter == stored.char() && rows.len() == 64)?;
                    *own = Square::ALL
                        .map(|square| counts(rows[if swapped { square.flip_vertical() } else { square } as usize]));
                }
                Some(tally)
            };
            let mut sides = sides
                .into_iter()
                .map(of_side)
                .collect::<Option<Vec<_>>>()
                .filter(|sides| !sides.is_empty())?;
            sides.sort_by_key(|tally| tally.turn.is_black());
            let method = if is_solved { Method::Solver } else { Method::Syzygy };
            Some(Survey {
                material,
                limits: limits.clone(),
                method,
                filter: filter.clone(),
                is_sample,
                sides,
            })
        };
        (self.surveys.len() == limits.len()).then(|| self.surveys.iter().zip(limits).map(of_survey).collect())?
    }
}
