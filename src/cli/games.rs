//! `halfmove games`

use std::collections::BTreeSet;
use std::path::PathBuf;

use halfmove::analysis::games::{Audit, AuditOptions, Auditor, Finding, FindingKind, Item};
use halfmove::engine::plan::UNASKED_MEN;
use halfmove::error::{Error, Result};
use halfmove::words::some_of;

use super::inputs;
use super::options::LawsArgs;
use super::progress::{bar, note};
use super::run::{Results, Run};
use crate::report::games::Report;
use crate::report::{counted, printable};

/// Audit games against the tables and every draw rule
#[derive(clap::Args)]
#[command(after_help = "Kinds of finding:
  win-thrown, draw-thrown, out-of-clock, clock-reset, repetition-allowed, missed-claim,
  past-automatic-draw, won-despite-rule, drawn-while-winning, wrong-result, needless-loss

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
    /// Threefold repetition and fifty moves end the game without a claim, as in engine tournaments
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

/// One kind of finding, or all of them.
type Kinds = Option<FindingKind>;

fn parse_kinds(text: &str) -> Result<Kinds> {
    (text != "any").then(|| text.parse()).transpose()
}

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        let source = run.source()?;
        let files: Vec<_> = self
            .files
            .iter()
            .flat_map(|path| inputs::files(run, path, inputs::GAMES))
            .collect();
        let results = Results {
            command: "games",
            tables: &["games", "moves", "findings", "endgames", "rules", "errors", "missing"],
            plots: &["rules", "conversion", "errors", "timeline-*"],
            files: &["report.html", "notable.pgn"],
        };
        let mut out = run.output(results, &files)?;
        out.checking(!self.fail_on.is_empty());
        let filter = [
            self.player.as_ref().map(|player| format!("games of {player}")),
            self.automatic.then(|| "automatic draws".into()),
        ];
        let mut report = Report::new(
            source.limits().clone(),
            filter.into_iter().flatten().collect::<Vec<_>>().join("; "),
            self.top.into(),
        );
        let is_shown: fn(&Audit) -> bool = |audit| !audit.judged.is_empty() || !audit.findings.is_empty();
        let mut options = AuditOptions::default();
        options.player = self.player.clone();
        options.automatic = self.automatic;
        options.annotate = out.has_folder();
        options.detail = out.wants("moves").then_some(is_shown);
        options.brief = !out.wants("moves");
        options.count_moves = out.wants("moves");
        options.without_tables = false;
        options.laws = self.laws.laws;
        let mut auditor = Auditor::new(source.clone(), options);
        let progress = bar(None, "{human_pos} games {elapsed}");
        auditor.expect(&files);
        let mut items = 0u64;
        let mut failing = 0;

        let gates_results = self
            .fail_on
            .iter()
            .any(|kind| kind.is_none_or(FindingKind::judges_the_result));
        for path in &files {
            let file = path.display().to_string();
            let mut unwritten = None;
            let read = auditor.open(path, |item| {
                items += 1;
                if items % 4096 == 0 {
                    progress.set_position(items);
                }
                match item {
                    Item::Game(audit) => {
                        audit
                            .error
                            .iter()
                            .for_each(|error| run.fault(format_args!("{error} (game {})", audit.number)));
                        let is_gated = |finding: &&Finding| {
                            self.fail_on
                                .iter()
                                .any(|kind| kind.is_none_or(|kind| kind == finding.kind))
                        };
                        let found = audit.findings.iter().filter(is_gated);
                        let found = found.map(|finding| (finding.ply, format!("{}: {}", finding.kind, finding.detail)));
                        let unjudged = (gates_results && audit.unjudged_adjudication).then(|| {
                            (
                                audit.plies,
                                "the game was adjudicated in a position that the tables do not cover".into(),
                            )
                        });
                        for (ply, what) in found.chain(unjudged) {
                            failing += 1;
                            if failing <= 100 {
                                run.failed_check(format_args!("{file}, game {}, ply {ply}: {what}", audit.number));
                            }
                        }
                        report
                            .add(&mut out, &file, *audit)
                            .inspect_err(|error| unwritten = Some(error.clone()))?;
                    }
                    Item::OtherVariant(variant) => *report.collection.other_variants.entry(variant).or_default() += 1,
                    Item::OtherPlayers => {}
                    Item::Stray(message) => run.fault(format_args!("{message} (outside any game)")),
                }
                Ok(())
            });
            // Unwritable output or a lack of memory ends the run; input that cannot be read, only its file.
            unwritten.map_or(Ok(()), Err)?;
            match read {
                Err(error @ Error::Memory { .. }) => return Err(error),
                read => read.unwrap_or_else(|error| run.fault(error)),
            }
        }
        drop(progress);
        if failing > 100 {
            run.failed_check(format_args!("{} in all", counted(failing, "such finding")));
        }
        let skipped: u64 = report.collection.other_variants.values().sum();
        if skipped > 0 && !out.summarizes() {
            let variants = some_of(&Vec::from_iter(report.collection.other_variants.keys()));
            note(format_args!(
                "Skipped {} of other variants: {}.",
                counted(skipped, "game"),
                printable(&variants)
            ));
        }
        let unseen: BTreeSet<_> = report
            .collection
            .missing
            .keys()
            .copied()
            .filter(|material| material.men() <= UNASKED_MEN)
            .collect();
        if !unseen.is_empty()
            && self
                .fail_on
                .iter()
                .any(|kind| kind.is_none_or(FindingKind::needs_tables))
        {
            run.failed_check(format_args!(
                "the games reach {}, and the tables for that are missing",
                some_of(&Vec::from_iter(&unseen))
            ));
            run.advise(unseen);
        }
        if report.collection.games == 0 {
            out.discard();
            if let Some(message) = auditor.player_not_found().filter(|_| items > 0) {
                run.fault(message);
                return Ok(());
            } else if !self.fail_on.is_empty() {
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
}
