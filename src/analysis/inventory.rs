//! What a store has and lacks: planning, building, listing and cleaning it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::table::Table;
use crate::chess::material::Material;
use crate::chess::rules::Limits;
use crate::engine::plan::{Activity, Cost, Estimate, Forecast, Source, Task, View, successors};
use crate::engine::store::{Checking, Condition, Contents, Listed, Removal, Store, Terms};
use crate::error::{Error, Result};

/// How a solution stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// It would be solved.
    Missing,
    /// The one that would be solved under a lower limit is expected to serve this limit too.
    Shared,
    /// It has just been solved.
    Solved,
    /// It was there already.
    Stored,
    /// It fails a checksum.
    Damaged,
    /// It is of a later release's format.
    Newer,
    /// The system does not let it be read.
    Unreadable,
    /// It is being written, or was left by a run that was killed.
    Unfinished,
    /// It has just been removed.
    Removed,
    /// A dry run would have removed it.
    WouldRemove,
    /// It was not removed, because some process is reading or writing it.
    InUse,
    /// It was not removed, because it serves other limits too.
    Kept,
}

/// One solution, or one file of the store.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// The endgame, under its Syzygy name.
    pub material: Material,
    /// The limits that it was asked for under, or that it was solved under.
    pub limit: String,
    /// How it stands.
    pub status: Status,
    /// Its size, or an estimate if it is missing.
    pub bytes: u64,
    /// Whether it holds what each position needs, in place of depths.
    pub holds_needs: bool,
    /// The limits that it serves, in words.
    pub serves: Option<String>,
    /// Its file.
    pub path: Option<PathBuf>,
    /// In a plan: what solving it takes.
    pub work: Option<Work>,
}

/// What solving one endgame takes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Work {
    /// On the threads of rayon's current pool.
    pub seconds: f64,
    /// In bytes.
    pub memory: u64,
    /// The same, where the endgame is also surveyed square by square.
    pub survey_memory: u64,
    /// The endgames that must be solved before.
    pub after: BTreeSet<Material>,
}

/// The rows of the table `store`.
///
/// ```
/// use halfmove::analysis::inventory::{Inventory, Status};
/// use halfmove::{Source, Store, Tables};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let folder = folder.path();
/// let source = Source::new(Tables::embedded()).with_store(Store::at(folder));
/// let built = Inventory::build(&[source.clone()], &["KPvK".parse()?])?;
/// assert_eq!(built.with(Status::Solved).count(), 5);
/// assert_eq!(Inventory::list(source.store())?.table().height(), 5);
/// # Ok::<(), halfmove::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Inventory {
    /// By limit, and then by endgame.
    pub entries: Vec<Entry>,
}

/// What building would do.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plan {
    /// A row for each endgame under each limit.
    pub inventory: Inventory,
    /// What all that is missing takes.
    pub estimate: Estimate,
    /// Why it would be refused here: for the memory, or the disk.
    pub obstacles: Vec<Error>,
}

/// Which files to remove. The default is all.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CleanOptions {
    /// Only the files of these endgames, unless there are none.
    pub endgames: Vec<Material>,
    /// Only the solutions that serve one of these limits and no other, unless there are none.
    pub limits: Vec<Limits>,
    /// Say what would be removed, and remove nothing.
    pub dry_run: bool,
}

/// These endgames and all that they lead to, under their Syzygy names.
fn closure(wanted: &[Material]) -> BTreeSet<Material> {
    let reachable = wanted.iter().flat_map(|material| material.reachable());
    reachable
        .filter(|material| material.men() > 2)
        .map(Material::normalized)
        .collect()
}

/// The tasks under each source.
fn forecast(sources: &[Source], endgames: &BTreeSet<Material>) -> Result<Vec<Vec<Task>>> {
    let mut forecast = Forecast::default();
    sources
        .iter()
        .map(|source| forecast.plan(source, endgames.iter().copied()))
        .collect()
}

impl Entry {
    /// As `source` has it now: stored, or else missing.
    fn under(source: &Source, material: Material) -> Entry {
        let solution = source.sound(material);
        Entry {
            material,
            limit: source.limits().to_string(),
            status: if solution.is_some() {
                Status::Stored
            } else {
                Status::Missing
            },
            bytes: solution.as_ref().map_or(0, |solution| solution.bytes()),
            holds_needs: false,
            serves: solution
                .as_ref()
                .and_then(|solution| Some(solution.header.contents.terms()?.to_string())),
            path: solution.and_then(|solution| solution.path.clone()),
            work: None,
        }
    }

    fn of_file(file: &Listed) -> Entry {
        let (status, terms) = match &file.condition {
            Condition::Sound(contents) => (Status::Stored, contents.terms()),
            Condition::Damaged => (Status::Damaged, None),
            Condition::Newer => (Status::Newer, None),
            Condition::Unreadable => (Status::Unreadable, None),
            Condition::Unfinished => (Status::Unfinished, None),
        };
        Entry {
            material: file.material,
            limit: terms.map(|terms| terms.limit()).unwrap_or_default(),
            status,
            bytes: file.bytes,
            holds_needs: matches!(file.condition, Condition::Sound(Contents::Needs)),
            serves: terms.map(ToString::to_string),
            path: Some(file.path.clone()),
            work: None,
        }
    }

    /// What it serves, as the column `serves` has it.
    pub fn serves_in_words(&self) -> Option<&str> {
        if self.holds_needs {
            Some("--needs")
        } else {
            self.serves.as_deref()
        }
    }
}

impl Inventory {
    /// Says what [`build`](Inventory::build) would solve, and what that takes.
    pub fn plan(sources: &[Source], wanted: &[Material]) -> Result<Plan> {
        let endgames = closure(wanted);
        let tasks = forecast(sources, &endgames)?;
        let all_tasks = tasks.concat();
        let estimate = Estimate::of(&all_tasks);
        // The rows add up to the whole.
        let milliseconds: u64 = all_tasks.iter().map(|task| task.cost.milliseconds).sum();
        let seconds_for = |cost: Cost| estimate.seconds() * cost.milliseconds as f64 / milliseconds.max(1) as f64;

        let mut entries = Vec::new();
        for (source, tasks) in sources.iter().zip(&tasks) {
            let costs: BTreeMap<_, _> = tasks.iter().map(|task| (task.material, task.cost)).collect();
            for &material in &endgames {
                let mut entry = Entry::under(source, material);
                let cost = costs.get(&material).copied();
                match cost {
                    Some(cost) => entry.bytes = cost.disk,
                    None if entry.status == Status::Missing => entry.status = Status::Shared,
                    None => {}
                }
                entry.work = Some(Work {
                    seconds: cost.map_or(0.0, seconds_for),
                    memory: Cost::of(material).peak(),
                    survey_memory: Cost::of_view(material, View::Verdicts).peak(),
                    after: successors(material),
                });
                entries.push(entry);
            }
        }
        let checks = sources
            .iter()
            .take(1)
            .flat_map(|source| [source.check_memory(&all_tasks), source.check_disk(&all_tasks)]);
        Ok(Plan {
            inventory: Inventory { entries },
            estimate,
            obstacles: checks.filter_map(Result::err).collect(),
        })
    }

    /// Solves these endgames, and all that they lead to, under each source's limits. The sources share one store.
    ///
    /// It stops as soon as a solution cannot be kept. What was finished by then stays.
    pub fn build(sources: &[Source], wanted: &[Material]) -> Result<Inventory> {
        let sources: Vec<_> = sources.iter().cloned().map(Source::keeping_everything).collect();
        let Some(first) = sources.first() else {
            return Ok(Inventory::default());
        };
        if first.store().folder().is_none() || first.store().has_no_disk() {
            return Err(Error::not_kept(
                first.store().disk(),
                "it is temporary, or has already failed",
            ));
        }
        // What killed runs have left takes up disk.
        first.store().sweep();
        let endgames = closure(wanted);
        let job = first.announce(&forecast(&sources, &endgames)?.concat(), Activity::Solving)?;

        let mut entries = Vec::new();
        for source in &sources {
            let missing: BTreeSet<_> = source
                .plan(endgames.iter().copied())?
                .iter()
                .map(|task| task.material)
                .collect();
            job.include(source).solve(missing.iter().copied())?;
            for &material in &endgames {
                let entry = entries.push_mut(Entry::under(source, material));
                if missing.contains(&material) {
                    entry.status = Status::Solved;
                }
            }
        }
        Ok(Inventory { entries })
    }

    /// Checks every file of the store throughout.
    pub fn list(store: &Store) -> Result<Inventory> {
        let files = store.list(Checking::Throughout)?;
        Ok(Inventory {
            entries: files.iter().map(Entry::of_file).collect(),
        })
    }

    /// Removes files of the store. Those that are in use or of a newer format stay, and so do all that are not ours.
    pub fn clean(store: &Store, options: &CleanOptions) -> Result<Inventory> {
        let turn = if options.dry_run { None } else { store.turn_to_clean()? };
        let mut entries = Vec::new();
        for file in store
            .list(Checking::Header)?
            .iter()
            .filter(|file| options.concern(file))
        {
            let entry = entries.push_mut(Entry::of_file(file));
            entry.status = match (&file.condition, &turn) {
                (Condition::Newer | Condition::Unreadable, _) => entry.status,
                (Condition::Sound(Contents::Depths(terms)), _) if options.spare(terms) => Status::Kept,
                (_, None) => Status::WouldRemove,
                (_, Some(turn)) => match file.remove(turn)? {
                    Removal::Removed => Status::Removed,
                    Removal::InUse => Status::InUse,
                },
            };
        }
        Ok(Inventory { entries })
    }

    /// The entries that have this status.
    pub fn with(&self, status: Status) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.status == status)
    }

    /// The table `store`.
    pub fn table(&self) -> Table {
        let table = Table::of(&self.entries)
            .with("material", |entry| entry.material)
            .with("limit", |entry| &entry.limit)
            .with("status", |entry| entry.status.to_string())
            .with("bytes", |entry| entry.bytes)
            .with("serves", Entry::serves_in_words)
            .with("path", |entry| Some(entry.path.as_ref()?.display().to_string()));
        if self.entries.iter().all(|entry| entry.work.is_none()) {
            return table.done();
        }
        let names =
            |endgames: &BTreeSet<Material>| endgames.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
        table
            .with("seconds", |entry| Some(entry.work.as_ref()?.seconds))
            .with("memory", |entry| Some(entry.work.as_ref()?.memory))
            .with("survey_memory", |entry| Some(entry.work.as_ref()?.survey_memory))
            .with("after", |entry| Some(names(&entry.work.as_ref()?.after)))
            .done()
    }
}

impl CleanOptions {
    /// Whether a solution on these terms serves some other limit than those that are cleaned.
    fn spare(&self, terms: &Terms) -> bool {
        // Of `50,KNNvKP=100`, only the solutions that the exception changes are its own.
        let is_own = |limits: &Limits| {
            terms.hold_under(limits) && !(limits.has_exceptions() && terms.hold_under(&limits.general().into()))
        };
        !(self.limits.is_empty() || (terms.serve_one_limit() && self.limits.iter().any(is_own)))
    }

    fn concern(&self, file: &Listed) -> bool {
        let is_named = self
            .endgames
            .iter()
            .any(|material| material.normalized() == file.material);
        let serves_a_limit = match &file.condition {
            Condition::Sound(Contents::Depths(terms)) => self.limits.iter().any(|limits| terms.hold_under(limits)),
            _ => false,
        };
        (self.endgames.is_empty() || is_named) && (self.limits.is_empty() || serves_a_limit)
    }
}
