//! `halfmove lesson`

use std::path::{Path, PathBuf};

use halfmove::analysis::games::{Audit, AuditOptions, Auditor, Given, Item};
use halfmove::analysis::positions::{Batches, Input, Reading};
use halfmove::chess::filter::Filter;
use halfmove::chess::material::Material;
use halfmove::error::Result;
use halfmove::judge::Judge;
use halfmove::teach::lessons;
use halfmove::teach::lessons::{Brief, Lesson, Theme};
use halfmove::teach::named::Named;
use shakmaty::{Color, Move, Position};

use super::choices::one_of;
use super::inputs;
use super::inputs::{is_position, rejoined};
use super::options::{FilterArgs, LawsArgs, Side};
use super::progress::note;
use super::run::{Results, Run};
use crate::cli::invalid;
use crate::report;
use crate::report::{counted, sources};

const USUAL_EXERCISES: usize = 12;
const MOST_EXERCISES: usize = 500;
/// Games with findings that are kept to choose from.
const MOST_GAMES: usize = 5000;

/// Make a worksheet to play, a handout to print and a study to import
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove lesson KQvKRP --out thursday
  halfmove lesson karstedt --out thursday
  halfmove lesson wrong-bishop vancura my-positions.csv --out thursday
  halfmove lesson KNNvKP --theme fiftieth --exercises 6 --seed 2 --out thursday
  halfmove lesson club.pgn --player anna --out homework

`halfmove names` lists the named positions.")]
pub(super) struct Args {
    /// An endgame; or named positions, FENs, files of positions and PGN files of set-ups; or a student's games
    #[arg(value_name = "ENDGAME|NAME|FEN|FILE", required = true)]
    input: Vec<String>,
    /// How many exercises [default: 12, or all of a list]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_EXERCISES as i64))]
    exercises: Option<u16>,
    /// Only these themes
    #[arg(long, value_delimiter = ',', ignore_case = true, value_parser = one_of::<Theme>())]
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

/// What one argument names.
enum Subject {
    Endgame(Material),
    Named(&'static Named),
    Positions(Vec<Input>),
    Pgn(Vec<PathBuf>),
}

impl Subject {
    fn of(run: &mut Run, argument: String) -> Result<Subject> {
        let path = Path::new(&argument);
        // An earlier lesson's folder may well be named after its subject.
        Ok(match (Named::find(&argument), argument.parse::<Material>()) {
            _ if argument == "-" => Subject::Pgn(vec![path.into()]),
            _ if path.is_file() => Subject::of_files(vec![path.into()]),
            _ if is_position(&argument) => Subject::Positions(vec![Input::Typed(argument)]),
            (Some(named), _) => Subject::Named(named),
            (None, Ok(material)) => Subject::Endgame(material),
            _ if path.is_dir() => {
                Subject::of_files(inputs::files(run, path, &[inputs::GAMES, inputs::POSITIONS].concat()))
            }
            _ if path
                .extension()
                .is_some_and(|ending| ending.len() > 1 && !argument.contains(' ')) =>
            {
                Subject::of_files(vec![path.into()])
            }
            (None, Err(error)) => return Err(super::names::unknown(&argument, &error)),
        })
    }

    /// Games, if there are any among the files.
    fn of_files(files: Vec<PathBuf>) -> Subject {
        match files.iter().all(|file| inputs::holds_positions(file)) {
            true => Subject::Positions(
                files
                    .iter()
                    .map(|file| Input::File(file.display().to_string()))
                    .collect(),
            ),
            false => Subject::Pgn(
                files
                    .into_iter()
                    .filter(|file| !inputs::holds_positions(file))
                    .collect(),
            ),
        }
    }

    fn files(&self) -> Vec<PathBuf> {
        match self {
            Subject::Pgn(files) => files.clone(),
            Subject::Positions(inputs) => inputs
                .iter()
                .filter_map(|input| {
                    if let Input::File(path) = input {
                        Some(path.into())
                    } else {
                        None
                    }
                })
                .collect(),
            Subject::Endgame(_) | Subject::Named(_) => Vec::new(),
        }
    }
}

/// All that the arguments hold.
#[derive(Default)]
struct Gathered {
    /// Each with its place, and its thematic move.
    list: Vec<(String, Given, Option<Move>)>,
    /// The played games that have findings.
    games: Vec<Audit>,
    /// Played games: all, those that could be read, and those with a position that could be judged.
    played: usize,
    sound: usize,
    covered: usize,
    /// The played games that begin from a FEN. They are in `list` too.
    played_from_set_ups: usize,
    player_not_found: Option<String>,
}

impl Gathered {
    fn add_positions(&mut self, run: &mut Run, inputs: Vec<Input>) {
        let mut batches = Batches::new(
            inputs,
            Reading {
                column: None,
                overrides_clocks: false,
            },
            &mut |error| run.fault(error),
        );
        for record in batches.next_batch(MOST_EXERCISES + 1, &mut |error| run.fault(error)) {
            let first = |names: &[&str]| {
                let cell = |name: &&str| {
                    record.carried.get(
                        batches
                            .carried
                            .iter()
                            .position(|column| column.trim().eq_ignore_ascii_case(name))?,
                    )
                };
                let text = |name| {
                    cell(name)
                        .map(String::as_str)
                        .or_else(|| record.notes.get(name))
                        .filter(|text| !text.trim().is_empty())
                };
                names.iter().find_map(text).map(String::from)
            };
            let title = first(&["title", "name"]).or(record.notes.id.clone());
            let note = first(&["note", "notes", "comment", "c0"]);
            match record.position {
                Ok(position) => self.list.push((record.place, Given { position, title, note }, None)),
                Err(error) => run.fault(format_args!("{}: {error}", record.place)),
            }
        }
    }

    fn add_pgn(&mut self, run: &mut Run, mut auditor: Auditor, files: &[PathBuf], wants_set_ups: bool) {
        auditor.expect(files);
        for path in files {
            let read = auditor.open(path, |item| {
                match item {
                    Item::Game(mut audit) => {
                        let set_up = audit.set_up.take().filter(|_| wants_set_ups);
                        if set_up.as_ref().is_none_or(|set_up| set_up.looks_played) {
                            audit.error.iter().for_each(|error| run.fault(error));
                            self.played += 1;
                            self.sound += usize::from(audit.error.is_none());
                            self.covered += usize::from(!audit.judged.is_empty());
                        }
                        if let Some(set_up) = set_up {
                            self.played_from_set_ups += usize::from(set_up.looks_played);
                            self.list
                                .push((format!("{}, game {}", path.display(), audit.number), set_up.given, None));
                        }
                        self.games
                            .extend((!audit.findings.is_empty() && self.games.len() < MOST_GAMES).then_some(*audit));
                    }
                    Item::Stray(message) => run.fault(message),
                    Item::OtherVariant(_) | Item::OtherPlayers => {}
                }
                Ok(())
            });
            read.unwrap_or_else(|error| run.fault(error));
        }
        self.player_not_found = auditor.player_not_found();
    }
}

impl Args {
    fn of_several(&self, run: &mut Run, judge: &Judge, subjects: Vec<Subject>, brief: &Brief) -> Result<Lesson> {
        let is_one_fen =
            matches!(&subjects[..], [Subject::Positions(inputs)] if matches!(inputs[..], [Input::Typed(_)]));
        let mut all = Gathered::default();
        for subject in subjects {
            match subject {
                Subject::Endgame(material) => invalid!("{material} is a whole endgame, and makes a lesson by itself"),
                Subject::Named(named) => {
                    let (position, key) = named.coloured(false);
                    all.list.push((
                        named.name.into(),
                        Given {
                            position,
                            title: Some(named.title.into()),
                            note: Some(named.idea.into()),
                        },
                        Some(key),
                    ));
                }
                Subject::Positions(inputs) => all.add_positions(run, inputs),
                Subject::Pgn(files) => {
                    let detail: fn(&Audit) -> bool = |audit| !audit.findings.is_empty();
                    let mut options = AuditOptions::default();
                    options.player = self.player.clone();
                    options.laws = self.laws.laws;
                    options.detail = Some(detail);
                    all.add_pgn(
                        run,
                        Auditor::new(judge.source().clone(), options),
                        &files,
                        self.player.is_none(),
                    );
                }
            }
        }
        // Among set-ups, a game from a FEN is one more.
        if all.list.len() == all.played_from_set_ups {
            all.list.clear();
        }
        let count = self.exercises.map_or(all.list.len(), usize::from);
        match &all.list[..] {
            [(_, given, _)] if is_one_fen => lessons::from_position(judge, given, None, brief),
            [] if all.played == 0 => invalid!(
                "{}",
                all.player_not_found
                    .unwrap_or("there is no game or position to make a lesson from".into())
            ),
            [] if all.sound == 0 && all.games.is_empty() => {
                invalid!("no game could be read to its end, so none was checked for mistakes")
            }
            [] => lessons::from_games(judge, (&all.games, all.covered > 0), self.player.as_deref(), brief),
            _ if count > MOST_EXERCISES => {
                invalid!("a lesson has at most {MOST_EXERCISES} exercises; take the first ones with --exercises")
            }
            list => {
                if all.played > all.played_from_set_ups {
                    note(format_args!(
                        "{} without a FEN left out: this is a lesson of given positions.",
                        counted((all.played - all.played_from_set_ups) as u64, "game")
                    ));
                }
                lessons::from_list(
                    judge,
                    &list[..list.len().min(MOST_EXERCISES)],
                    &Brief { count, ..brief.clone() },
                    &mut |fault| run.fault(fault),
                )
            }
        }
    }

    pub fn run(self, run: &mut Run) -> Result<()> {
        if run.common.out.is_none() {
            invalid!("say where the worksheet and the study go, with --out DIR");
        }
        let mut arguments = rejoined(&self.input);
        // A name or an endgame may be typed in several words.
        let whole = arguments.join(" ");
        if Named::find(&whole).is_some() || whole.parse::<Material>().is_ok() {
            arguments = vec![whole];
        }
        let subjects = arguments
            .into_iter()
            .map(|argument| Subject::of(run, argument))
            .collect::<Result<Vec<_>>>()?;
        let brief = Brief {
            count: self.exercises.map_or(USUAL_EXERCISES, usize::from),
            seed: self.seed,
            themes: self.theme.clone(),
            filter: self.filter.filter(),
            attacker: self.attacker.map(Color::from),
        };
        let studies = (1..=MOST_EXERCISES.div_ceil(report::lesson::CHAPTERS)).map(report::lesson::study_name);
        let names: Vec<_> = studies
            .chain(["worksheet.html".into(), "handout.html".into()])
            .collect();
        let names = names.iter().map(String::as_str).collect::<Vec<_>>();
        let files = subjects.iter().flat_map(Subject::files).collect::<Vec<_>>();
        let mut out = run.output(
            Results {
                files: &names,
                ..Results::of("lesson", &["exercises"])
            },
            &files,
        )?;
        let judge = Judge::new(run.source()?);
        let lesson = match subjects[..] {
            [Subject::Endgame(material)] => lessons::from_endgame(&judge, material, &brief)?,
            _ if brief.filter != Filter::default() => invalid!("filters are for a lesson on a whole endgame"),
            [Subject::Named(named)] => lessons::from_name(&judge, named, &brief)?,
            _ => self.of_several(run, &judge, subjects, &brief)?,
        };
        if self
            .exercises
            .is_some_and(|count| lesson.exercises.len() < count.into())
        {
            note(format_args!(
                "Found {} worth teaching.",
                counted(lesson.exercises.len() as u64, "exercise")
            ));
        }
        let methods = lesson
            .exercises
            .iter()
            .map(|exercise| judge.source().method(Material::of(exercise.setting.position.board())));
        let method = format!(
            "Every verdict is from {}; limit {}.",
            sources(methods),
            judge.source().limits()
        );
        report::lesson::write(&mut out, &lesson, &method)?;
        run.finish(out)
    }
}
