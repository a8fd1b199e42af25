//! `halfmove store`

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use halfmove::chess::material::Material;
use halfmove::engine::plan::{Cost, MAX_MEN, View, successors};
use halfmove::engine::store::{Condition, Listed, Solution, Sought};
use halfmove::error::Result;

use super::progress::{roughly, seconds_for};
use super::run::{Results, Run};
use crate::cli::invalid;
use crate::report::store::{Estimate, Status, StoreFile};
use crate::report::{bytes, counted, store};

/// Solve endgames ahead of time, and look after those that are kept
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove store build --pieces 5
  halfmove store plan KRPvKP --limit 75
  halfmove store list")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Solve these endgames and all that they lead to, unless they are stored
    #[command(after_help = "Examples:
  halfmove store build KRPvKR KNNvKP
  halfmove store build --pieces 5 --limit 50,75")]
    Build(Endgames),
    /// Say what `build` would solve, and estimate its time, memory and disk
    #[command(after_help = "Examples:
  halfmove store plan --pieces 5 --format csv")]
    Plan(Endgames),
    /// Check every file of the store, and say which limits it serves; exit 1 if one is damaged
    #[command(after_help = "Examples:
  halfmove store list --store /data/solved")]
    List,
    /// Remove solved endgames. Other files, and those of a newer format, stay
    #[command(after_help = "Examples:
  halfmove store clean
  halfmove store clean KNNvKP")]
    Clean {
        /// Only these; with --limit, only what serves that limit [default: all]
        #[arg(value_name = "ENDGAME")]
        endgames: Vec<Material>,
    },
}

#[derive(clap::Args)]
struct Endgames {
    /// Such as KRPvKR
    #[arg(value_name = "ENDGAME", required_unless_present = "pieces")]
    endgames: Vec<Material>,
    /// Every endgame of up to N men
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(3..=MAX_MEN as i64))]
    pieces: Option<u8>,
}

impl Endgames {
    fn endgames(&self) -> BTreeSet<Material> {
        let named = self
            .endgames
            .iter()
            .flat_map(|material| material.reachable())
            .map(Material::normalized);
        named
            .chain(self.pieces.into_iter().flat_map(|men| Material::all(men.into())))
            .filter(|material| material.men() > 2)
            .collect()
    }

    /// A row for each endgame under each limit, after solving what is missing if that `is_built`.
    fn rows(&self, run: &mut Run, is_built: bool) -> Result<Vec<StoreFile>> {
        let endgames = self.endgames();
        let mut rows = Vec::new();
        for source in run.sources()? {
            let tasks = source.plan(endgames.clone())?;
            let missing: BTreeSet<_> = tasks.iter().map(|task| task.material).collect();
            if is_built {
                source.solve(missing.clone())?;
            } else if let Err(error) = source.room_for(&tasks) {
                run.fault(error);
            }
            for &material in &endgames {
                let solution = source.sound(material);
                let cost = Cost::of(material);
                rows.push(StoreFile {
                    material,
                    limit: source.limits().to_string(),
                    status: match &solution {
                        None => Status::Missing,
                        Some(solution) if solution.path.is_none() => Status::NotKept,
                        Some(_) if missing.contains(&material) => Status::Solved,
                        Some(_) => Status::Stored,
                    },
                    bytes: solution.as_ref().map_or(cost.disk, |solution| solution.bytes()),
                    serves: solution.as_ref().map(|solution| serves(solution)),
                    path: solution.and_then(|solution| solution.path.clone()),
                    estimate: (!is_built).then(|| Estimate {
                        seconds: seconds_for(cost.milliseconds),
                        memory: cost.peak(),
                        survey_memory: Cost::of_view(material, View::Verdicts).peak(),
                        after: successors(material),
                    }),
                });
            }
        }
        Ok(rows)
    }
}

fn serves(solution: &Solution) -> String {
    solution
        .header
        .contents
        .terms()
        .map_or("--needs".into(), ToString::to_string)
}

fn row(file: &Listed) -> StoreFile {
    let (status, solution) = match &file.condition {
        Condition::Sound(solution) => (Status::Stored, Some(&**solution)),
        Condition::Damaged => (Status::Damaged, None),
        Condition::Newer => (Status::Newer, None),
        Condition::Unreadable => (Status::Unreadable, None),
        Condition::Unfinished => (Status::Unfinished, None),
    };
    let limit = solution
        .and_then(|solution| Some(solution.header.contents.terms()?.limit()))
        .unwrap_or_default();
    StoreFile {
        material: file.material,
        limit,
        status,
        bytes: file.bytes,
        serves: solution.map(serves),
        path: Some(file.path.clone()),
        estimate: None,
    }
}

/// The result in a sentence.
fn lead(command: &Command, rows: &[StoreFile], folder: impl Display) -> String {
    let with = |status| rows.iter().filter(move |row| row.status == status);
    let count = |status| with(status).count() as u64;
    let size = |status| bytes(with(status).map(|row| row.bytes).sum());
    // One file may serve several limits.
    let files: BTreeMap<_, _> = rows
        .iter()
        .filter_map(|row| Some((row.path.as_ref()?, row.bytes)))
        .collect();
    let all = bytes(files.values().sum());
    match command {
        Command::Build(_) => format!(
            "{} solved, {} already there: {all} in {folder}.",
            counted(count(Status::Solved), "endgame"),
            count(Status::Stored)
        ),
        Command::Plan(_) if count(Status::Missing) == 0 => format!("Nothing to solve: all of it is in {folder}."),
        Command::Plan(_) => {
            let estimates = || with(Status::Missing).filter_map(|row| row.estimate.as_ref());
            format!(
                "{} to solve: about {}, {} of memory and {} of disk. {} already in {folder}.",
                counted(count(Status::Missing), "endgame"),
                roughly(estimates().map(|estimate| estimate.seconds).sum()),
                bytes(estimates().map(|estimate| estimate.memory).max().unwrap_or(0)),
                size(Status::Missing),
                count(Status::Stored)
            )
        }
        Command::List => {
            let others = [Status::Damaged, Status::Newer, Status::Unreadable, Status::Unfinished]
                .into_iter()
                .filter(|&status| count(status) > 0);
            let others: String = others
                .map(|status| format!(" {} {status}.", counted(count(status), "file")))
                .collect();
            format!(
                "{} in {folder}, {}.{others}",
                counted(count(Status::Stored), "solved endgame"),
                size(Status::Stored)
            )
        }
        Command::Clean { .. } => {
            format!(
                "Removed {} from {folder}, {}.",
                counted(count(Status::Removed), "file"),
                size(Status::Removed)
            )
        }
    }
}

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        let store = run.store();
        let Some(folder) = store.folder() else {
            invalid!("this command needs a store; name its folder with --store")
        };
        let mut out = run.output(Results::of("store", &["store"]), &[])?;
        let rows = match &self.command {
            Command::Build(wanted) => wanted.rows(run, true).inspect(|_| store.sweep())?,
            Command::Plan(wanted) => wanted.rows(run, false)?,
            Command::List => store.list()?.iter().map(row).collect(),
            Command::Clean { endgames } => {
                let mut files = store.list()?;
                files.retain(|file| {
                    endgames.is_empty() || endgames.iter().any(|material| material.normalized() == file.material)
                });
                if !run.common.limit.is_empty() {
                    let sources = run.sources()?;
                    let serves = |solution: &Solution| {
                        sources
                            .iter()
                            .any(|source| solution.header.contents.serve(Sought::Under(source.limits())))
                    };
                    files.retain(|file| matches!(&file.condition, Condition::Sound(solution) if serves(solution)));
                }
                let removed = |file| {
                    Ok(if store.remove(file)? {
                        StoreFile {
                            status: Status::Removed,
                            ..row(file)
                        }
                    } else {
                        row(file)
                    })
                };
                files.iter().map(removed).collect::<Result<_>>()?
            }
        };
        let lost = rows.iter().filter(|row| row.status == Status::NotKept).count();
        if lost > 0 {
            run.fault(format_args!(
                "{} could not be kept in {}",
                counted(lost as u64, "solved endgame"),
                folder.display()
            ));
        }
        for file in rows
            .iter()
            .filter(|row| [Status::Damaged, Status::Unreadable].contains(&row.status))
        {
            run.failed_check(format_args!("the stored {} is {}", file.material, file.status));
        }
        store::write(
            &mut out,
            &rows,
            [
                lead(&self.command, &rows, folder.display()),
                lead(&self.command, &rows, "the store"),
            ],
            matches!(self.command, Command::List),
        )?;
        run.finish(out)
    }
}
