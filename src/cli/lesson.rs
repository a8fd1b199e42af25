//! `halfmove lesson`

use std::path::{Path, PathBuf};

use shakmaty::{Color, Position};

use super::{
    inputs::{self, is_position, rejoined},
    options::{FilterArgs, LawsArgs, Side},
    progress::note,
    run::{Results, Run},
};
use crate::{
    AuditOptions, Auditor, Error, Filter, Item, Judge, Material, Result,
    error::{invalid, list},
    lessons::{self, Brief, Lesson, Theme},
    named::{LIBRARY, Named},
    parse_position,
    report::{self, counted, sources},
};

/// Games with findings that are kept to choose from.
const MOST_GAMES: usize = 5000;

/// Make a worksheet to print and a study to import
#[derive(clap::Args)]
#[command(after_help = "Classical positions:
  philidor, lolli, cochrane, second-rank, szen, troitzky, karstedt, kling-horwitz

Examples:
  halfmove lesson KRBvKR --out thursday
  halfmove lesson philidor --out thursday
  halfmove lesson KNNvKP --theme fiftieth --exercises 6 --seed 2 --out thursday
  halfmove lesson club.pgn --player anna --out homework")]
pub(super) struct Args {
    /// An endgame, a classical position, a FEN, or a PGN file or folder of a student's games
    #[arg(value_name = "ENDGAME|NAME|FEN|FILE", required = true)]
    input: Vec<String>,
    /// How many exercises
    #[arg(long, value_name = "N", default_value = "12", value_parser = clap::value_parser!(u16).range(1..=500))]
    exercises: u16,
    /// Only these themes: hold, win, fiftieth, zugzwang, claim, same
    #[arg(long, value_delimiter = ',')]
    theme: Vec<Theme>,
    /// Another seed gives other exercises
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// For games: only the mistakes of the player whose name holds NAME
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// The attacking side [default: the one with more material]
    #[arg(long, value_name = "SIDE", ignore_case = true)]
    attacker: Option<Side>,
    #[command(flatten)]
    laws: LawsArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

impl Args {
    fn of_games(&self, run: &mut Run, judge: &mut Judge, files: &[PathBuf], brief: &Brief) -> Result<Lesson> {
        let options = AuditOptions {
            player: self.player.clone(),
            laws: self.laws.laws,
            detail: Some(|audit| !audit.findings.is_empty()),
            ..AuditOptions::default()
        };
        let (mut auditor, mut games, mut any) = (Auditor::new(judge.source().clone(), options), Vec::new(), false);
        auditor.expect(files);
        for path in files {
            let read = auditor.open(path, |item| {
                match item {
                    Item::Game(audit) => {
                        any = true;
                        audit.error.iter().for_each(|error| run.fault(error));
                        games.extend((!audit.findings.is_empty() && games.len() < MOST_GAMES).then_some(*audit));
                    }
                    Item::Stray(message) => run.fault(message),
                    Item::OtherVariant(_) | Item::OtherPlayers => {}
                }
                Ok(())
            });
            read.unwrap_or_else(|error| run.fault(error));
        }
        if !any {
            invalid!("{}", auditor.player_not_found().unwrap_or("there is no game to make a lesson from".into()));
        }
        let title = self
            .player
            .as_ref()
            .map_or("Lessons from your games".into(), |player| format!("Lessons from the games of {player}"));
        lessons::from_games(judge, title, &games, self.player.as_deref(), brief)
    }

    pub fn run(self, run: &mut Run) -> Result<()> {
        if run.common.out.is_none() {
            invalid!("say where the worksheet and the study go, with --out DIR");
        }
        let (mut judge, input) = (Judge::new(run.source()?), rejoined(&self.input).join(" "));
        let themes = if self.theme.is_empty() { Theme::ALL.into() } else { self.theme.clone() };
        let brief = Brief {
            count: self.exercises.into(),
            seed: self.seed,
            themes,
            filter: self.filter.filter(),
            attacker: self.attacker.map(Color::from),
        };
        let endgame = input.parse::<Material>();
        // An earlier lesson's folder may well be named after its subject.
        let is_subject = endgame.is_ok() || Named::find(&input).is_some();
        let is_file = input == "-"
            || Path::new(&input).is_file()
            || (Path::new(&input).is_dir() && !is_subject)
            || (!is_position(&input) && input.to_lowercase().contains(".pgn"));
        let files = if is_file { inputs::files(run, Path::new(&input), inputs::GAMES) } else { Vec::new() };
        let studies = (1..=brief.count.div_ceil(report::lesson::CHAPTERS)).map(report::lesson::study_name);
        let names: Vec<_> = studies.chain(["worksheet.html".into()]).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let mut out = run.output(Results { files: &names, ..Results::of("lesson", &["exercises"]) }, &files)?;
        if brief.filter != Filter::default() && (is_file || endgame.is_err()) {
            invalid!("filters are for a lesson on a whole endgame");
        }
        let lesson = match (Named::find(&input), endgame) {
            _ if is_file => self.of_games(run, &mut judge, &files, &brief)?,
            _ if is_position(&input) => {
                let position = parse_position(&input)?;
                judge.source().prepare(Material::of(position.board()))?;
                lessons::from_position(&mut judge, &position, None, &brief)?
            }
            (Some(classic), _) => lessons::from_position(&mut judge, &classic.position(), Some(classic), &brief)?,
            (None, Ok(material)) => lessons::from_endgame(&mut judge, material, &brief)?,
            (None, Err(error)) => {
                return Err(Error::Invalid(format!(
                    "{error} (It is no file either, nor one of {}.)",
                    list(LIBRARY.iter().map(|classic| classic.name))
                )));
            }
        };
        if lesson.exercises.len() < brief.count {
            note(format_args!("Found {} worth teaching.", counted(lesson.exercises.len() as u64, "exercise")));
        }
        let methods =
            lesson.exercises.iter().map(|exercise| judge.source().method(Material::of(exercise.position.board())));
        report::lesson::write(
            &mut out,
            &lesson,
            &format!("Every verdict is from {}; limit {}.", sources(methods), judge.source().limits()),
        )?;
        run.finish(out)
    }
}
