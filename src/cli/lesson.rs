//! `halfmove lesson`

use std::path::{Path, PathBuf};

use halfmove::analysis::positions::Input;
use halfmove::chess::material::Material;
use halfmove::error::{Error, Result};
use halfmove::judge::Judge;
use halfmove::teach::lessons::{Entry, Gathering, Lesson, LessonOptions, MOST_EXERCISES, Theme};
use halfmove::teach::named::Named;
use shakmaty::Color;

use super::advice::explained;
use super::choices::one_of;
use super::inputs::{self, is_position, rejoined};
use super::options::{FilterArgs, LawsArgs, Side};
use super::progress::note;
use super::run::{Results, Run};
use crate::cli::invalid;
use crate::report::{self, Output, counted};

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

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        if run.common.out.is_none() {
            invalid!("say where the worksheet and the study go, with --out DIR");
        }
        let subjects = self.subjects(run)?;
        let mut out = output(run, &subjects)?;
        let judge = Judge::new(run.source()?);
        let options = self.options();

        let lesson = match subjects[..] {
            [Subject::Endgame(material)] => Lesson::of_endgame(&judge, material, &options)?,
            [Subject::Named(named)] => Lesson::of_named(&judge, named, &options)?,
            _ => self.lesson_of_inputs(run, &judge, subjects, &options)?,
        };

        let found = lesson.exercises.len();
        if options.exercises.is_some_and(|wanted| found < wanted) {
            note(format_args!(
                "Found {} worth teaching.",
                counted(found as u64, "exercise")
            ));
        }
        report::lesson::write(&mut out, &lesson, judge.source().limits())?;
        run.finish(out)
    }

    fn options(&self) -> LessonOptions {
        let mut options = LessonOptions::default();
        options.exercises = self.exercises.map(usize::from);
        options.seed = self.seed;
        options.themes = self.theme.clone();
        options.filter = self.filter.filter();
        options.attacker = self.attacker.map(Color::from);
        options
    }

    fn subjects(&self, run: &mut Run) -> Result<Vec<Subject>> {
        let mut arguments = rejoined(&self.input);
        // A name or an endgame may be typed in several words.
        let whole = arguments.join(" ");
        if Named::find(&whole).is_some() || whole.parse::<Material>().is_ok() {
            arguments = vec![whole];
        }
        arguments.iter().map(|argument| Subject::of(run, argument)).collect()
    }

    fn lesson_of_inputs(
        &self,
        run: &mut Run,
        judge: &Judge,
        subjects: Vec<Subject>,
        options: &LessonOptions,
    ) -> Result<Lesson> {
        let is_one_fen = matches!(subjects[..], [Subject::Fen(_)]);
        let gathering = self.gather(run, judge, subjects)?;
        let positions = gathering.positions();
        if is_one_fen && let [entry] = positions {
            return Lesson::of_position(judge, entry, options);
        }
        if self.exercises.is_none() && positions.len() > MOST_EXERCISES {
            invalid!("a lesson has at most {MOST_EXERCISES} exercises; take the first ones with --exercises");
        }
        if gathering.games_left_out() > 0 {
            note(format_args!(
                "{} without a FEN left out: this is a lesson of given positions.",
                counted(gathering.games_left_out() as u64, "game")
            ));
        }

        match gathering.lesson(judge, options, |fault| run.fault(explained(&fault))) {
            Err(Error::Uncovered(why)) if positions.is_empty() => {
                invalid!("{why}; `halfmove games` says which tables would cover some")
            }
            lesson => lesson,
        }
    }

    fn gather(&self, run: &mut Run, judge: &Judge, subjects: Vec<Subject>) -> Result<Gathering> {
        let mut gathering = Gathering::new(self.player.clone(), self.laws.laws);
        let mut fault = |error: Error| run.fault(explained(&error));
        for subject in subjects {
            match subject {
                Subject::Endgame(material) => invalid!("{material} is a whole endgame, and makes a lesson by itself"),
                Subject::Named(named) => gathering.add(Entry::of_named(named)),
                Subject::Fen(fen) => gathering.read_positions(vec![Input::Typed(fen)], &mut fault),
                Subject::PositionFiles(files) => {
                    let inputs = files.iter().map(|file| Input::File(file.display().to_string()));
                    gathering.read_positions(inputs.collect(), &mut fault);
                }
                Subject::PgnFiles(files) => gathering.read_pgn(judge.source(), &files, &mut fault)?,
            }
        }
        Ok(gathering)
    }
}

fn output(run: &Run, subjects: &[Subject]) -> Result<Output> {
    let names = report::lesson::file_names();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let results = Results {
        files: &names,
        ..Results::of("lesson", &["exercises"])
    };
    let inputs: Vec<_> = subjects.iter().flat_map(Subject::files).cloned().collect();
    run.output(results, &inputs)
}

/// What one argument names.
enum Subject {
    Endgame(Material),
    Named(&'static Named),
    Fen(String),
    PositionFiles(Vec<PathBuf>),
    PgnFiles(Vec<PathBuf>),
}

impl Subject {
    fn of(run: &mut Run, argument: &str) -> Result<Subject> {
        let path = Path::new(argument);
        if argument == "-" {
            return Ok(Subject::PgnFiles(vec![path.into()]));
        }
        if path.is_file() {
            return Ok(Subject::of_files(vec![path.into()]));
        }
        if is_position(argument) {
            return Ok(Subject::Fen(argument.into()));
        }

        // Names come before folders, for an earlier lesson's folder may well be named after its subject.
        if let Some(named) = Named::find(argument) {
            return Ok(Subject::Named(named));
        }
        let not_an_endgame = match argument.parse::<Material>() {
            Ok(material) => return Ok(Subject::Endgame(material)),
            Err(error) => error,
        };
        if path.is_dir() {
            let endings = [inputs::GAMES, inputs::POSITIONS].concat();
            return Ok(Subject::of_files(inputs::files(run, path, &endings)));
        }

        let is_a_missing_file = path.extension().is_some_and(|ending| ending.len() > 1) && !argument.contains(' ');
        if is_a_missing_file {
            return Ok(Subject::of_files(vec![path.into()]));
        }
        Err(super::names::unknown(argument, &not_an_endgame))
    }

    /// The PGN among the files, if there is any.
    fn of_files(files: Vec<PathBuf>) -> Subject {
        let (positions, pgn): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| inputs::holds_positions(file));
        if pgn.is_empty() {
            Subject::PositionFiles(positions)
        } else {
            Subject::PgnFiles(pgn)
        }
    }

    fn files(&self) -> &[PathBuf] {
        match self {
            Subject::PositionFiles(files) | Subject::PgnFiles(files) => files,
            Subject::Endgame(_) | Subject::Named(_) | Subject::Fen(_) => &[],
        }
    }
}
