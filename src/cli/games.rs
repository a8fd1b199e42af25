//! `halfmove games`

use std::path::{Path, PathBuf};

use halfmove::analysis::games::{Audit, AuditOptions, Auditor, Collection, FindingKind, Gate, Item, NotableGames};
use halfmove::error::{Error, Result};
use halfmove::words::some_of;
use indicatif::ProgressBar;

use super::advice::explained;
use super::inputs;
use super::options::LawsArgs;
use super::progress::{bar, note};
use super::run::{Results, Run};
use crate::cli::invalid;
use crate::report::games::Report;
use crate::report::{Output, counted, printable};

const RESULTS: Results = Results {
    command: "games",
    tables: &["games", "moves", "findings", "endgames", "rules", "errors", "missing"],
    plots: &["rules", "conversion", "errors", "timeline-*"],
    files: &["report.html", "notable.pgn"],
};

/// Failures of the check that are named one by one. The table `findings` names them all.
const NAMED_FAILURES: u64 = 100;
const GAMES_BETWEEN_UPDATES: u64 = 4096;

/// Audit games against the tables and every draw rule
#[derive(clap::Args)]
#[command(after_help = "Kinds of finding:
  win-thrown, draw-thrown, out-of-clock, clock-reset, repetition-allowed, missed-claim,
  past-automatic-draw, won-despite-rule, drawn-while-winning, wrong-result, needless-loss;
  and with --automatic: win-unfinished, time-forfeit

Examples:
  halfmove games club.pgn --out audit
  halfmove games month.pgn.zst --player carlsen --print findings
  halfmove games engines.pgn --automatic --fail-on won-despite-rule,wrong-result")]
pub(super) struct Args {
    /// PGN files, plain or .zst, .gz, .bz2, .zip; folders of them; - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Only the games in which a player's name holds NAME
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// Judge as for engines: threefold and fifty moves end the game, and wins must be played out in time
    #[arg(long)]
    automatic: bool,
    /// Exit 1 if there is a finding of this kind, or of `any`
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = parse_kinds)]
    fail_on: Vec<Kinds>,
    /// How many of the most notable games get a timeline
    #[arg(long, value_name = "N", default_value = "12", value_parser = clap::value_parser!(u16).range(..=200))]
    top: u16,
    #[command(flatten)]
    laws: LawsArgs,
}

/// A value of `--fail-on`.
#[derive(Clone, Copy)]
enum Kinds {
    Any,
    One(FindingKind),
}

fn parse_kinds(text: &str) -> Result<Kinds> {
    match text {
        "any" => Ok(Kinds::Any),
        name => name.parse().map(Kinds::One),
    }
}

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        let gate = self.gate()?;
        let source = run.source()?;
        let mut files = Vec::new();
        for path in &self.files {
            files.extend(inputs::files(run, path, inputs::GAMES));
        }
        let mut out = run.output(RESULTS, &files)?;
        out.checking(!self.fail_on.is_empty());

        let mut auditor = Auditor::new(source.clone(), self.options(&out));
        auditor.expect(&files);
        let mut report = Report::new(auditor.new_collection(), NotableGames::new(self.top.into()));
        let mut reading = Reading {
            run,
            out: &mut out,
            report: &mut report,
            gate: &gate,
            progress: bar(None, "{human_pos} games {elapsed}"),
            items: 0,
            failures: 0,
        };
        for path in &files {
            reading.read(&mut auditor, path)?;
        }
        let items = reading.finish();

        if !out.summarizes() {
            note_other_variants(&report.collection);
        }
        check_coverage(run, &gate, &report.collection);
        if report.collection.games == 0 {
            out.discard();
            if items > 0
                && let Some(message) = auditor.player_not_found()
            {
                run.fault(message);
                return Ok(());
            }
            if !self.fail_on.is_empty() {
                run.failed_check("there was no game to check");
            }
        }
        if items == 0 {
            return Ok(());
        }

        report.finish(&mut out)?;
        run.advise_building(&source, &report.collection.missing, "game");
        run.finish(out)
    }

    fn gate(&self) -> Result<Gate> {
        let mut gated = Vec::new();
        for &kinds in &self.fail_on {
            match kinds {
                Kinds::Any => gated.extend(FindingKind::ALL),
                Kinds::One(kind) if kind.is_for_engines() && !self.automatic => {
                    invalid!("{kind} is found only with --automatic, so this check could never fail")
                }
                Kinds::One(kind) => gated.push(kind),
            }
        }
        Ok(Gate::on(gated))
    }

    /// Asks for no more than will be shown.
    fn options(&self, out: &Output) -> AuditOptions {
        let mut options = if out.wants("moves") {
            AuditOptions::default().with_every_move()
        } else {
            AuditOptions::default().verdicts_only()
        };
        options.player = self.player.clone();
        options.automatic = self.automatic;
        options.laws = self.laws.laws;
        options.annotate = out.has_folder();
        options
    }
}

/// Passes what the files hold to the report, and names faults and failures on the way.
struct Reading<'a> {
    run: &'a mut Run,
    out: &'a mut Output,
    report: &'a mut Report,
    gate: &'a Gate,
    progress: ProgressBar,
    items: u64,
    failures: u64,
}

impl Reading<'_> {
    /// Input that cannot be read ends only its file. Output that cannot be written, or a lack of room, ends the run.
    fn read(&mut self, auditor: &mut Auditor, path: &Path) -> Result<()> {
        let mut is_unwritable = false;
        let read = auditor.open(path, |item| {
            let written = self.take(item);
            is_unwritable = written.is_err();
            written
        });
        match read {
            Ok(()) => Ok(()),
            Err(error) if is_unwritable => Err(error),
            Err(error @ (Error::Memory { .. } | Error::Disk { .. } | Error::Cancelled)) => Err(error),
            Err(error) => {
                self.run.fault(explained(&error));
                Ok(())
            }
        }
    }

    fn take(&mut self, item: Item) -> Result<()> {
        self.items += 1;
        if self.items.is_multiple_of(GAMES_BETWEEN_UPDATES) {
            self.progress.set_position(self.items);
        }
        match &item {
            Item::Game(audit) => self.check(audit),
            Item::Stray(message) => self.run.fault(format_args!("{message} (outside any game)")),
            _ => {}
        }
        self.report.add(self.out, item)
    }

    fn check(&mut self, audit: &Audit) {
        if let Some(error) = &audit.error {
            self.run.fault(format_args!("{error} (game {})", audit.number));
        }
        for failure in self.gate.failures(audit) {
            self.failures += 1;
            if self.failures > NAMED_FAILURES {
                continue;
            }
            let place = format!("{}, game {}, ply {}", audit.file, audit.number, failure.ply);
            match failure.kind {
                Some(kind) => self
                    .run
                    .failed_check(format_args!("{place}: {kind}: {}", failure.detail)),
                None => self.run.failed_check(format_args!("{place}: {}", failure.detail)),
            }
        }
    }

    /// Returns how many items there were.
    fn finish(self) -> u64 {
        drop(self.progress);
        if self.failures > NAMED_FAILURES {
            self.run
                .failed_check(format_args!("{} in all", counted(self.failures, "such finding")));
        }
        self.items
    }
}

fn note_other_variants(collection: &Collection) {
    let skipped: u64 = collection.other_variants.values().sum();
    if skipped > 0 {
        let variants: Vec<_> = collection.other_variants.keys().collect();
        note(format_args!(
            "Skipped {} of other variants: {}.",
            counted(skipped, "game"),
            printable(&some_of(&variants))
        ));
    }
}

/// A check that lacked its tables has failed.
fn check_coverage(run: &mut Run, gate: &Gate, collection: &Collection) {
    let blind_spots = gate.blind_spots(collection);
    if !blind_spots.is_empty() {
        let names = some_of(&Vec::from_iter(&blind_spots));
        run.failed_check(format_args!(
            "the games reach {names}, and the tables for that are missing"
        ));
        run.advise(blind_spots);
    }
}
