//! One run of a command: its settings, its messages, and what its exit code must remember.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::fmt::Display;
use std::path::PathBuf;
use std::process::ExitCode;

use console::style;
use halfmove::chess::material::Material;
use halfmove::chess::rules::Limits;
use halfmove::engine::plan::{Source, UNASKED_MEN};
use halfmove::engine::store::Store;
use halfmove::error::{Error, Result};
use halfmove::syzygy::Tables;
use halfmove::words::list;

use super::advice::explained;
use super::options::Common;
use super::progress::{Bar, note};
use crate::cli::invalid;
use crate::report::{Format, Intent, Output, cost_in_words, counted, printable};

/// Faults of the input that are named one by one. The tables name them all.
const NAMED_FAULTS: u64 = 100;

/// What a command can print or write. In a name, one `*` may stand for any text.
pub(super) struct Results<'a> {
    pub command: &'static str,
    /// The main one first.
    pub tables: &'a [&'a str],
    pub plots: &'a [&'a str],
    pub files: &'a [&'a str],
}

impl<'a> Results<'a> {
    /// These tables and a report.
    pub fn of(command: &'static str, tables: &'a [&'a str]) -> Results<'a> {
        Results {
            command,
            tables,
            plots: &[],
            files: &["report.html"],
        }
    }
}

pub(super) struct Run {
    pub common: Common,
    faults: u64,
    /// The errors that may come up for many rows, and have been named.
    named: BTreeSet<String>,
    check_failed: bool,
}

impl Run {
    pub fn new(common: Common) -> Run {
        Run {
            common,
            faults: 0,
            named: BTreeSet::new(),
            check_failed: false,
        }
    }

    /// The same tables, with the checks of large files remembered in the store's folder.
    pub fn remembering_checks(&self, tables: Tables) -> Tables {
        match self.store().folder() {
            Some(folder) => tables.remembering_checks_in(folder),
            None => tables,
        }
    }

    pub fn tables(&self) -> Result<Tables> {
        Ok(self.remembering_checks(self.find_tables()?))
    }

    fn find_tables(&self) -> Result<Tables> {
        if !self.common.tables.is_empty() {
            return Tables::open(&self.common.tables);
        }
        for folder in halfmove::syzygy::listed_folders()
            .into_iter()
            .filter(|folder| !folder.exists())
        {
            note(format_args!(
                "warning: {}, named in SYZYGY_PATH or RTBPATH, does not exist",
                folder.display()
            ));
        }
        Ok(Tables::discover())
    }

    /// The folder that `--tables` names first.
    pub fn first_table_folder(&self) -> Option<PathBuf> {
        let first = self
            .common
            .tables
            .iter()
            .flat_map(|list| halfmove::syzygy::split(list))
            .next()?;
        if first.is_file() {
            first.parent().map(|folder| folder.join("."))
        } else {
            Some(first)
        }
    }

    pub fn store(&self) -> Store {
        if self.common.no_store {
            return Store::temporary();
        }
        let of_environment = || {
            env::var_os("HALFMOVE_STORE")
                .filter(|path| !path.is_empty())
                .map(PathBuf::from)
        };
        self.common
            .store
            .clone()
            .or_else(of_environment)
            .map_or_else(Store::of_user, Store::at)
    }

    /// These tables, with the store, the memory and the progress of this run.
    pub fn source_of(&self, tables: Tables) -> Source {
        let store = self.store();
        let progress = Bar::new(store.folder(), &self.common.limits());
        let source = Source::new(tables).with_store(store).with_progress(progress);
        match self.common.memory {
            Some(bytes) => source.with_memory(bytes),
            None => source,
        }
    }

    /// A source for each general limit that was given, the lowest first.
    pub fn sources(&self) -> Result<Vec<Source>> {
        let mut source = self.source_of(self.tables()?);
        if self.common.solve {
            source = source.solving();
        } else if self.common.tables.is_empty() {
            source = source.solving_the_rest();
        } else if source.tables().endgames().is_empty() {
            note("warning: --tables names no table file");
        }
        let limits = self.common.limits().into_iter();
        Ok(limits.map(|limits| source.clone().with_limits(limits)).collect())
    }

    pub fn source(&self) -> Result<Source> {
        match <[Source; 1]>::try_from(self.sources()?) {
            Ok([source]) => Ok(source),
            Err(_) => invalid!("only `survey` compares limits; give this command one"),
        }
    }

    /// Where a command's results go. `inputs` are the files that it reads.
    pub fn output(&self, results: Results, inputs: &[PathBuf]) -> Result<Output> {
        let Results {
            command,
            tables,
            plots,
            files,
        } = results;
        let Common {
            format,
            print,
            out,
            force,
            ..
        } = &self.common;
        if let Some(name) = print.as_deref().filter(|name| !tables.contains(name)) {
            invalid!("this command has no table `{name}`; it has {}", list(tables));
        }
        let printed = print.as_deref().or((*format != Format::Text).then_some(tables[0]));
        if *format == Format::Epd && printed != Some("positions") {
            invalid!("--format epd is for the positions of `probe` and `find`");
        }
        let named = |stems: &[&str], endings: [&str; 2]| {
            stems
                .iter()
                .flat_map(|stem| endings.map(|ending| format!("{stem}.{ending}")))
                .collect::<Vec<_>>()
        };
        let mut names = [named(tables, ["csv", "parquet"]), named(plots, ["svg", "png"])].concat();
        names.extend(files.iter().map(ToString::to_string));
        let intent = Intent {
            command,
            names,
            inputs: inputs.into(),
            force: *force,
        };
        Output::new(
            *format,
            printed.map(Into::into),
            out.as_deref().map(|folder| (folder, intent)),
        )
    }

    pub fn finish(&self, out: Output) -> Result<()> {
        if let Some(folder) = out.finish()? {
            note(format_args!("Wrote {folder}"));
        }
        Ok(())
    }

    /// Reports input that could not be read. Work goes on.
    pub fn fault(&mut self, message: impl Display) {
        self.faults += 1;
        if self.faults <= NAMED_FAULTS {
            note(format_args!(
                "{} {}",
                style("error:").for_stderr().red().bold(),
                printable(&message.to_string())
            ));
        }
    }

    /// Reports an error, and how to mend it.
    pub fn fatal(&mut self, error: &Error) {
        if !self.named.insert(error.to_string()) {
            return;
        }
        self.fault(explained(error));
        match error {
            Error::MissingTables(names) => self.advise(names.iter().map(|name| name.material).collect()),
            Error::BadTable { .. } => note("Delete the file and fetch it again with `halfmove tables fetch`."),
            Error::NotSolved { endgame, .. } => {
                note(format_args!(
                    "Six men are solved only on request: `{}`.",
                    self.build_command(*endgame)
                ));
            }
            Error::NotKept { .. } => note("Choose another folder with --store."),
            Error::Disk { .. } => note("Choose another disk with --store, or free some with `halfmove store clean`."),
            _ => {}
        }
    }

    /// Says how to get the tables of these endgames.
    pub fn advise(&self, endgames: BTreeSet<Material>) {
        // Fetching an endgame brings all that it leads to.
        let reached: BTreeSet<_> = endgames
            .iter()
            .flat_map(|&from| from.reachable().into_iter().filter(move |&to| to != from))
            .map(|to| to.normalized())
            .collect();
        let tops: Vec<_> = endgames.difference(&reached).map(ToString::to_string).collect();
        let most = endgames.iter().map(|material| material.men()).max().unwrap_or(0);
        let what = if tops.len() > 8 {
            format!("--pieces {most}")
        } else {
            tops.join(" ")
        };
        let into = self
            .first_table_folder()
            .map_or(String::new(), |folder| format!(" --into {}", folder.display()));
        let or_solve = if most <= UNASKED_MEN {
            ", or add --solve to work without files"
        } else {
            ""
        };
        note(format_args!("Run `halfmove tables fetch {what}{into}`{or_solve}."));
    }

    /// Names the six-man endgame to solve that would cover the most of what is `lacking`, which counts things of a `kind`.
    pub fn advise_building(&self, source: &Source, lacking: &BTreeMap<Material, u64>, kind: &str) {
        let mut lacking = Vec::from_iter(lacking);
        lacking.sort_by_key(|&(_, count)| Reverse(count));
        let is_unsolved = |material: Material| matches!(source.check(material), Err(Error::NotSolved { .. }));
        let Some((&material, &count)) = lacking.into_iter().find(|&(&material, _)| is_unsolved(material)) else {
            return;
        };
        let Ok(estimate) = source.estimate([material]) else {
            return;
        };
        note(format_args!(
            "Six men are solved only on request. `{}` would cover {}, and takes {}.",
            self.build_command(material),
            counted(count, kind),
            cost_in_words(estimate)
        ));
    }

    /// The command that solves an endgame under this run's limits, into its store.
    fn build_command(&self, material: Material) -> String {
        let mut command = format!("halfmove store build {material}");
        if let [limits] = &self.common.limits()[..]
            && *limits != Limits::default()
        {
            command += &format!(" --limit {limits}");
        }
        if let Some(folder) = &self.common.store {
            command += &format!(" --store {}", folder.display());
        }
        command
    }

    /// Reports that a check the user asked for has failed.
    pub fn failed_check(&mut self, message: impl Display) {
        self.check_failed = true;
        note(format_args!(
            "{} {}",
            style("check failed:").for_stderr().red().bold(),
            printable(&message.to_string())
        ));
    }

    /// The same, where the results already say why.
    pub fn failed_quietly(&mut self) {
        self.check_failed = true;
    }

    pub fn exit_code(&self) -> ExitCode {
        if self.faults > NAMED_FAULTS {
            note(format_args!(
                "… and {}.",
                counted(self.faults - NAMED_FAULTS, "more error")
            ));
        }
        match (self.faults, self.check_failed) {
            (1.., _) => ExitCode::from(2),
            (0, true) => ExitCode::from(1),
            (0, false) => ExitCode::SUCCESS,
        }
    }
}
