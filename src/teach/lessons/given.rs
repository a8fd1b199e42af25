//! Lessons of positions that the coach gives. A given position is the exercise.

use std::collections::BTreeSet;

use serde::Serialize;
use shakmaty::{Chess, Move, Position};

use super::coverage::{check_covered, why_over};
use super::draft::Draft;
use super::exercise::Setting;
use super::lesson::Lesson;
use super::options::{LessonOptions, MOST_EXERCISES, only_other_themes};
use super::play::{Aim, Play};
use super::problem::Problem;
use crate::chess::as_text;
use crate::chess::fen::fen_of;
use crate::chess::material::Material;
use crate::chess::rules::{History, Verdict, after};
use crate::error::{Error, Result, invalid};
use crate::judge::{Judge, Probed, Prober};
use crate::teach::named::Named;

/// The plies of best play that are looked through for more exercises.
const LONGEST_WALK: usize = 120;

/// A position that the coach has chosen.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// The diagram.
    #[serde(with = "as_text")]
    pub position: Chess,
    /// The exercise's title, in place of a computed one.
    pub title: Option<String>,
    /// What the student should know beforehand.
    pub note: Option<String>,
    /// Where it comes from, for messages: a file and a line, say.
    pub place: Option<String>,
    /// The thematic move of a named position.
    #[serde(skip)]
    key: Option<Move>,
}

impl Entry {
    /// A position with nothing said about it.
    pub fn new(position: Chess) -> Entry {
        Entry {
            position,
            title: None,
            note: None,
            place: None,
            key: None,
        }
    }

    /// A named position, with its title, idea and thematic move.
    pub fn of_named(named: &Named) -> Entry {
        let (position, key) = named.with_key();
        Entry {
            position,
            title: Some(named.title.into()),
            note: Some(named.idea.into()),
            place: Some(named.name.into()),
            key: Some(key),
        }
    }

    /// An error about this entry, which says which it is.
    fn fault(&self, error: Error) -> Error {
        let error = error.at(fen_of(&self.position));
        match &self.place {
            Some(place) => error.at(place),
            None => error,
        }
    }
}

impl Lesson {
    /// One position, and then the narrow choices that follow it in the hardest line.
    ///
    /// ```
    /// use halfmove::teach::lessons::{Entry, Lesson, LessonOptions};
    /// use halfmove::{Judge, Source, Tables, parse_position};
    ///
    /// let judge = Judge::new(Source::new(Tables::embedded()));
    /// let entry = Entry::new(parse_position("k7/8/1K6/8/8/8/8/7R b - - 99 120")?);
    /// let lesson = Lesson::of_position(&judge, &entry, &LessonOptions::default())?;
    /// assert_eq!(lesson.exercises[0].answer(), "declare Kb8");
    /// # Ok::<(), halfmove::Error>(())
    /// ```
    pub fn of_position(judge: &Judge, entry: &Entry, options: &LessonOptions) -> Result<Lesson> {
        options.check_unfiltered()?;
        let posed = Posed::of(judge, entry, options)?;
        let mut drafts = judge.one(|prober| posed.with_what_follows(prober, options))?;

        let title = match &entry.title {
            Some(title) => title.clone(),
            None => Material::of(entry.position.board()).in_words(),
        };
        drafts.retain(|draft| options.allows(draft.theme()));
        if drafts.is_empty() {
            return Err(only_other_themes(&title, &[posed.setting.theme].into()));
        }
        Lesson::of_drafts(judge, title, &drafts)
    }

    /// An exercise for each entry, in order. `fault` hears of the entries that make none, and the rest are kept.
    pub fn of_list(
        judge: &Judge,
        list: &[Entry],
        options: &LessonOptions,
        mut fault: impl FnMut(Error),
    ) -> Result<Lesson> {
        options.check_unfiltered()?;
        let count = options.exercises.unwrap_or(list.len());
        if count > MOST_EXERCISES {
            invalid!("a lesson has at most {MOST_EXERCISES} exercises, and this list has more");
        }

        let mut drafts = Vec::new();
        let mut other_themes = BTreeSet::new();
        for entry in list {
            if drafts.len() == count {
                break;
            }
            judge.source().cancel().check()?;
            match Posed::of(judge, entry, options) {
                Ok(posed) if options.allows(posed.setting.theme) => drafts.push(posed.draft()),
                Ok(posed) => {
                    other_themes.insert(posed.setting.theme);
                }
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => fault(entry.fault(error)),
            }
        }

        let endgames: BTreeSet<_> = drafts.iter().map(Draft::material).collect();
        let title = match endgames.first() {
            Some(material) if endgames.len() == 1 => material.in_words(),
            _ => "Endgame exercises".into(),
        };
        if drafts.is_empty() && !other_themes.is_empty() {
            return Err(only_other_themes(&title, &other_themes));
        }
        Lesson::of_drafts(judge, title, &drafts)
    }
}

/// An entry as it is put to the student.
struct Posed {
    setting: Setting,
    aim: Aim,
}

impl Posed {
    fn of(judge: &Judge, entry: &Entry, options: &LessonOptions) -> Result<Posed> {
        let diagram = &entry.position;
        let limits = judge.source().limits();
        check_covered(judge.source(), diagram)?;
        if let Some(why) = why_over(diagram, limits) {
            invalid!("the game is already over: {why}");
        }

        let attacker = options.attacker_in(Material::of(diagram.board()));
        let mut problem = judge.one(|prober| Problem::new(prober, diagram))?;
        let mut lead_in = None;
        let mut first_move = entry.key;
        if problem.student(attacker) != diagram.turn() {
            let mv = opponents_first_move(judge, entry)?;
            let posed = after(diagram, mv);
            if let Some(why) = why_over(&posed, limits) {
                invalid!("the first move ends the game ({why}), and leaves the student nothing to find");
            }
            problem = judge.one(|prober| Problem::new(prober, &posed))?;
            lead_in = Some(mv);
            first_move = None;
        }

        let mut setting = problem.setting();
        setting.position = diagram.clone();
        setting.lead_in = lead_in;
        setting.background = entry.note.clone();
        if let Some(title) = &entry.title {
            setting.title = title.clone();
        }

        let mut aim = Aim::default();
        if problem.judgement.verdict == Verdict::Draw && problem.position.turn() != attacker {
            aim = Aim::of_defender(judge, &problem.position, attacker)?;
        }
        aim.first_move = first_move;
        Ok(Posed { setting, aim })
    }

    fn draft(&self) -> Draft {
        Draft::to_play(self.setting.clone(), self.aim.clone())
    }

    /// This exercise, and the narrow choices that follow it in the hardest line, in their order.
    fn with_what_follows(&self, prober: &Prober, options: &LessonOptions) -> Probed<Vec<Draft>> {
        let start = self.setting.posed();
        let play = Play::new(prober, &self.aim, start.turn());
        let later_aim = Aim {
            first_move: None,
            ..self.aim.clone()
        };

        let mut drafts = vec![self.draft()];
        let mut game = History::new(start.clone());
        let mut problem = play.problem(&game)?;
        while drafts.len() < options.count() && game.plies() < LONGEST_WALK {
            let Some(best) = problem.best_move() else { break };
            game.play(best);
            let Some(reply) = prober.hardest_try(&game)? else { break };
            game.play(reply);

            problem = play.problem(&game)?;
            let has_converted = Material::of(game.last().board()) != Material::of(start.board());
            if has_converted || problem.judgement.plies_left() == 0 {
                break;
            }

            let draft = Draft::to_play(problem.setting(), later_aim.clone());
            let is_fit = problem.is_narrow() && !problem.has_a_way_out() && options.allows(draft.theme());
            let is_new = !drafts.iter().any(|other| draft.is_near(other));
            if is_fit && is_new && draft.is_sound(prober)? {
                drafts.push(draft);
            }
        }
        Ok(drafts)
    }
}

fn opponents_first_move(judge: &Judge, entry: &Entry) -> Result<Move> {
    if let Some(key) = entry.key {
        return Ok(key);
    }
    let game = History::new(entry.position.clone());
    let hardest = judge.one(|prober| prober.hardest_try(&game))?;
    hardest.ok_or_else(|| Error::Uncovered("the endgames after it are not covered".into()))
}
