//! A lesson on an endgame or a named position: which defences it teaches, and what else it needs.

use shakmaty::{Color, Position};

use super::draft::Draft;
use super::exercise::Setting;
use super::given::Entry;
use super::lesson::Lesson;
use super::model::{Model, Opening};
use super::options::LessonOptions;
use super::play::Aim;
use super::pools::Pools;
use super::questions::repetition_questions;
use super::sampled::Sampler;
use super::theme::Theme;
use crate::analysis::fortress::Discovery;
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::{Limit, Verdict};
use crate::error::{Remedy, Result, unsettled};
use crate::judge::Judge;
use crate::teach::named::{LIBRARY, Named};

/// A lesson teaches one defence for so many exercises.
const EXERCISES_PER_MODEL: usize = 6;
/// The themes whose exercises come from a model defence.
const MODEL_THEMES: [Theme; 5] = [Theme::Fortress, Theme::Hold, Theme::Reach, Theme::Twin, Theme::Break];

impl Lesson {
    /// A lesson on a whole endgame, around its named defences or else the fortresses that are found in it. The endgame
    /// is solved if need be, even with six men.
    pub fn of_endgame(judge: &Judge, material: Material, options: &LessonOptions) -> Result<Lesson> {
        options.check()?;
        if options.filter.turn.is_some() {
            unsettled!(
                Remedy::ChooseThemes,
                "in a lesson the theme decides who is to move, and a filter cannot"
            );
        }
        options.filter.check(material)?;
        judge.source().check_whole(material)?;

        let endgame = Endgame {
            judge,
            options,
            material,
            attacker: options.attacker_in(material),
            limit: judge.source().limits().of(material),
        };
        let drafts = endgame.pools()?.choose(judge, options)?;
        Lesson::of_drafts(judge, material.in_words(), &drafts)
    }

    /// The arc of a named defence, which begins with that very position; or the play from a named win.
    pub fn of_named(judge: &Judge, named: &'static Named, options: &LessonOptions) -> Result<Lesson> {
        options.check_unfiltered()?;
        let (position, key) = named.with_key();
        let Some(model) = Model::of_named(judge, named, position, key)? else {
            return Lesson::of_position(judge, &Entry::of_named(named), options);
        };
        let pools = Pools::of_models(judge, &[model], Opening::AsGiven, options)?;
        let drafts = pools.choose(judge, options)?;
        Lesson::of_drafts(judge, named.title.into(), &drafts)
    }
}

/// The endgame that a lesson is on.
struct Endgame<'a> {
    judge: &'a Judge,
    options: &'a LessonOptions,
    material: Material,
    attacker: Color,
    limit: Limit,
}

/// What there is to teach of an endgame by name or by rule.
#[derive(Default)]
struct Theory {
    defences: Vec<Model>,
    wins: Vec<Draft>,
}

impl Endgame<'_> {
    fn pools(&self) -> Result<Pools> {
        let options = self.options;
        let has_races = self.limit != Limit::None && (options.asks_for(Theme::Win) || self.rule_matters()?);
        let Theory { defences, mut wins } = self.theory()?;

        let mut pools = Pools::of_models(self.judge, &defences, Opening::Chosen, options)?;
        wins.truncate(options.count().div_ceil(2 * EXERCISES_PER_MODEL));
        for win in wins.into_iter().rev() {
            pools.add_first(win);
        }

        // Positions sampled from the whole endgame make up for what the defences do not give.
        let has_no_defence = defences.is_empty();
        let lacks_holds = has_no_defence || pools.count(Theme::Hold) < options.count();
        let mut quizzes = vec![Theme::Claim, Theme::Same];
        quizzes.retain(|&theme| options.asks_for(theme));
        let is_wanted =
            |theme: Theme, by_default: bool| options.asks_for(theme) || (by_default && options.allows(theme));

        let mut themes = Vec::new();
        if (lacks_holds && options.allows(Theme::Hold)) || !quizzes.is_empty() {
            themes.push(Theme::Hold);
        }
        if self.limit != Limit::None && is_wanted(Theme::Fiftieth, has_races) {
            themes.push(Theme::Fiftieth);
        }
        if is_wanted(Theme::Win, has_races || has_no_defence) {
            themes.push(Theme::Win);
        }
        if is_wanted(Theme::Zugzwang, has_no_defence) {
            themes.push(Theme::Zugzwang);
        }

        let sampler = Sampler {
            judge: self.judge,
            options,
            material: self.material,
            attacker: self.attacker,
            race: (has_races || themes.contains(&Theme::Fiftieth)).then_some(self.limit),
        };
        let sampled = sampler.drafts(&themes)?;

        // A quiz needs room to shuffle, so it takes the draws that make the poorest exercises first.
        let draws = sampled.iter().rev().filter(|draft| draft.theme() == Theme::Hold);
        let draws: Vec<_> = draws.map(|draft| draft.setting.position.clone()).collect();
        for theme in quizzes {
            pools.add(repetition_questions(self.judge, theme, &draws, options)?);
        }
        pools.add(sampled);
        Ok(pools)
    }

    /// Whether games of this endgame are decided by the limit: some wins are too long for it, and long wins are common.
    fn rule_matters(&self) -> Result<bool> {
        let census = self.judge.source().census(self.material)?;
        let wins_longer_than = |plies: u32| {
            let mut count = 0;
            for (&(wins, depth), weight) in &census.by_turn[self.attacker].decided {
                if wins && depth.shown(self.limit) > plies {
                    count += weight;
                }
            }
            count
        };
        let limit = self.limit.plies();
        let too_long = wins_longer_than(limit);
        let long = wins_longer_than(limit / 2);
        let not_trivial = wins_longer_than(limit / 10);
        Ok(too_long > 0 && 12 * long >= not_trivial)
    }

    fn most_models(&self) -> usize {
        self.options.count().div_ceil(EXERCISES_PER_MODEL)
    }

    fn theory(&self) -> Result<Theory> {
        let mut theory = Theory::default();
        if !MODEL_THEMES.into_iter().any(|theme| self.options.allows(theme)) {
            return Ok(theory);
        }
        if self.options.filter == Filter::default() && self.attacker == self.material.attacker() {
            theory = self.named_theory()?;
        }
        if theory.defences.is_empty() {
            theory.defences = self.discovered_defences()?;
        }
        Ok(theory)
    }

    fn named_theory(&self) -> Result<Theory> {
        let mut theory = Theory::default();
        for named in &LIBRARY {
            let own = Material::of(named.position().board());
            if own.normalized() != self.material.normalized() {
                continue;
            }

            let (position, key) = named.with_key_as(self.material);
            if self.judge.one(|prober| prober.fresh_verdict(&position))? == Verdict::Win {
                let mut setting = Setting::new(Theme::Break, named.title, position);
                setting.background = Some(named.idea.into());
                let aim = Aim {
                    fortress: None,
                    first_move: Some(key),
                };
                theory.wins.push(Draft::to_play(setting, aim));
            } else if theory.defences.len() < self.most_models()
                && let Some(model) = Model::of_named(self.judge, named, position, key)?
            {
                theory.defences.push(model);
            }
        }
        Ok(theory)
    }

    /// The fortresses that hold at least a quarter as many positions as the best.
    fn discovered_defences(&self) -> Result<Vec<Model>> {
        let filter = self.options.filter.clone().with_natural_bishops(self.material);
        let mut fortresses = Discovery::of(self.judge.source(), self.material, self.attacker, &filter)?.fortresses;
        let most_held = fortresses.first().map_or(0, |best| best.positions);
        fortresses.retain(|fortress| 4 * fortress.positions >= most_held);
        fortresses.truncate(self.most_models());
        let model = |fortress| Model::of_fortress(self.judge, fortress);
        fortresses.into_iter().map(model).collect()
    }
}
