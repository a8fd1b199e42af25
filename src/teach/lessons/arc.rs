//! A lesson on an endgame or a named defence: which exercises it gets, and in what order.

use std::collections::{BTreeMap, VecDeque};

use shakmaty::{Color, Position};

use super::draft::{Draft, lesson};
use super::drawn::drawn;
use super::given::from_position;
use super::model::Model;
use super::play::Aim;
use super::questions::questions;
use super::{Brief, Lesson, Setting, Theme};
use crate::analysis::fortress::Discovery;
use crate::analysis::games::Given;
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::{Limit, Verdict};
use crate::error::{Result, invalid};
use crate::judge::Judge;
use crate::teach::named::{LIBRARY, Named};

/// The themes in the order in which they get exercises, round and round.
const TURNS: [Theme; 17] = {
    use Theme::*;
    [
        Fortress, Hold, Reach, Twin, Twin, Break, Hold, Fortress, Fiftieth, Win, Hold, Break, Reach, Hold, Zugzwang,
        Claim, Same,
    ]
};
/// A lesson teaches one defence for so many exercises.
const PER_MODEL: usize = 6;

type Pools = BTreeMap<Theme, VecDeque<Draft>>;

/// The first of each list, then the second of each, and so on.
fn in_turn<T>(lists: Vec<Vec<T>>) -> VecDeque<T> {
    let mut numbered: Vec<_> = lists
        .into_iter()
        .flat_map(|list| list.into_iter().enumerate())
        .collect();
    numbered.sort_by_key(|&(number, _)| number);
    numbered.into_iter().map(|(_, item)| item).collect()
}

/// Whether games of this endgame are decided by the limit: some wins are too long, and many take over half of it.
fn rule_matters(judge: &Judge, material: Material, attacker: Color, limit: Limit) -> Result<bool> {
    let census = judge.source().census(material)?;
    let longer_than = |plies: u32| {
        let wins = census.0[attacker]
            .decided
            .iter()
            .filter(|&(&(wins, depth), _)| wins && depth.shown(limit) > plies);
        wins.map(|(_, weight)| weight).sum::<u64>()
    };
    Ok(longer_than(limit.plies()) > 0 && 12 * longer_than(limit.plies() / 2) >= longer_than(limit.plies() / 10))
}

fn pools_of(judge: &Judge, models: &[Model], as_given: bool, brief: &Brief) -> Result<Pools> {
    let wanted = if brief.themes.is_empty() {
        brief.count.div_ceil(4)
    } else {
        brief.count
    };
    let mut lists = BTreeMap::<Theme, Vec<Vec<Draft>>>::new();
    let mut rng = fastrand::Rng::with_seed(brief.seed);
    for model in models {
        let mut introduction = Vec::new();
        for draft in model.introductions(as_given) {
            if introduction.is_empty() && (as_given || judge.one(|prober| draft.is_sound(prober))?) {
                introduction.push(draft);
            }
        }
        let twins = model.twins(judge, wanted)?;
        let mut pairs = Vec::new();
        // A twin that the limit draws has no plain answer.
        for twin in twins.iter().filter(|twin| !twin.is_too_long).take(1 + wanted) {
            let mut pair = judge.one(|prober| model.questions(prober, twin))?;
            rng.shuffle(&mut pair);
            pairs.extend(pair);
        }
        let mut varied = [
            (Theme::Hold, model.holds()),
            (Theme::Reach, model.reaches(judge, wanted)?),
            (Theme::Break, model.breaks(judge, &twins)?),
        ];
        for (_, drafts) in varied.iter_mut().filter(|_| brief.seed != 0) {
            drafts.chunks_mut(8).for_each(|alike| rng.shuffle(alike));
        }
        for (theme, drafts) in varied
            .into_iter()
            .chain([(Theme::Fortress, introduction), (Theme::Twin, pairs)])
        {
            lists.entry(theme).or_default().push(drafts);
        }
    }
    // The two questions of a pair stay together.
    Ok(lists
        .into_iter()
        .map(|(theme, lists)| {
            (
                theme,
                if theme == Theme::Twin {
                    lists.concat().into()
                } else {
                    in_turn(lists)
                },
            )
        })
        .collect())
}

/// Takes from the pools in turn. Unless the coach named the themes, at least half of what is taken is defensive.
fn choose(judge: &Judge, mut pools: Pools, brief: &Brief) -> Result<Vec<Draft>> {
    pools.retain(|&theme, _| brief.allows(theme));
    let mut chosen = Vec::<Draft>::new();
    let introductions = pools.get(&Theme::Fortress).cloned().unwrap_or_default();
    let mut idle = 0;
    for &theme in TURNS.iter().cycle() {
        let defensive = chosen.iter().filter(|draft| draft.setting.theme.is_defensive()).count();
        let must_defend = brief.themes.is_empty() && defensive > 0 && 2 * defensive <= chosen.len();
        let pool = pools.get_mut(&theme).filter(|_| theme.is_defensive() || !must_defend);
        idle += 1;
        for draft in pool
            .into_iter()
            .flat_map(|pool| std::iter::from_fn(|| pool.pop_front()))
        {
            let is_lopsided = draft.answer().is_some_and(|answer| {
                let count = |wanted| {
                    chosen
                        .iter()
                        .filter(|other| other.setting.theme == theme && other.answer() == Some(wanted))
                        .count()
                };
                count(answer) > count(!answer)
            });
            let is_new = !is_lopsided && !chosen.iter().chain(&introductions).any(|other| draft.is_near(other));
            if theme == Theme::Fortress || (is_new && judge.one(|prober| draft.is_sound(prober))?) {
                chosen.push(draft);
                idle = 0;
                break;
            }
        }
        if chosen.len() == brief.count || idle > TURNS.len() {
            break;
        }
    }
    chosen.sort_by_key(|draft| draft.setting.theme);
    Ok(chosen)
}

pub fn from_endgame(judge: &Judge, material: Material, brief: &Brief) -> Result<Lesson> {
    let attacker = brief.attacker.unwrap_or(material.attacker());
    let limit = judge.source().limits().of(material);
    if brief.filter.turn.is_some() {
        invalid!("the theme decides who is to move; use --theme instead of --turn");
    }
    brief.filter.check(material)?;
    judge.source().check_whole(material)?;
    let is_race =
        limit != Limit::None && (brief.themes.contains(&Theme::Win) || rule_matters(judge, material, attacker, limit)?);
    let most = brief.count.div_ceil(PER_MODEL);
    let mut models = Vec::new();
    let mut wins = Vec::new();
    let wants_models = [Theme::Fortress, Theme::Hold, Theme::Reach, Theme::Twin, Theme::Break]
        .into_iter()
        .any(|theme| brief.allows(theme));
    for named in LIBRARY
        .iter()
        .filter(|_| wants_models && brief.filter == Filter::default() && attacker == material.attacker())
    {
        let own = Material::of(named.position().board());
        let (position, key) = named.coloured(own != material);
        if own.normalized() != material.normalized() {
            continue;
        } else if judge.one(|prober| prober.fresh_verdict(&position))? == Verdict::Win {
            let setting = Setting {
                background: Some(named.idea.into()),
                ..Setting::new(Theme::Break, named.title, position)
            };
            wins.push(Draft::of_move(
                setting,
                Aim {
                    fortress: None,
                    first: Some(key),
                },
            ));
        } else if models.len() < most {
            models.extend(Model::of_named(judge, named, own != material)?);
        }
    }
    if wants_models && models.is_empty() {
        let found = Discovery::of(
            &judge.source().clone(),
            material,
            attacker,
            &brief.filter.clone().with_natural_bishops(material),
        )?;
        let best = found.fortresses.first().map_or(0, |best| best.positions);
        for fortress in found
            .fortresses
            .into_iter()
            .filter(|fortress| 4 * fortress.positions >= best)
            .take(most)
        {
            models.push(Model::of_fortress(judge, fortress)?);
        }
    }
    let mut pools = pools_of(judge, &models, false, brief)?;
    wins.truncate(brief.count.div_ceil(2 * PER_MODEL));
    wins.into_iter()
        .rev()
        .for_each(|win| pools.entry(Theme::Break).or_default().push_front(win));

    let is_asked = |theme| brief.themes.contains(&theme);
    let is_thin = models.is_empty() || pools.get(&Theme::Hold).is_none_or(|holds| holds.len() < brief.count);
    let is_drawn = |&theme: &Theme| match theme {
        Theme::Hold => (is_thin && brief.allows(theme)) || is_asked(Theme::Claim) || is_asked(Theme::Same),
        Theme::Fiftieth => limit != Limit::None && (is_asked(theme) || (is_race && brief.allows(theme))),
        Theme::Win => (is_race || models.is_empty()) && brief.allows(theme) || is_asked(theme),
        _ => is_asked(theme) || (models.is_empty() && brief.allows(theme)),
    };
    let themes: Vec<_> = [Theme::Hold, Theme::Fiftieth, Theme::Win, Theme::Zugzwang]
        .into_iter()
        .filter(is_drawn)
        .collect();
    let race = (is_race || is_asked(Theme::Fiftieth))
        .then_some(limit)
        .filter(|&limit| limit != Limit::None);
    for (&theme, drafts) in themes
        .iter()
        .zip(drawn(judge, (material, attacker), &themes, race, brief)?)
    {
        for question in [Theme::Claim, Theme::Same]
            .into_iter()
            .filter(|&question| theme == Theme::Hold && is_asked(question))
        {
            let starts: Vec<_> = drafts
                .iter()
                .rev()
                .map(|draft| draft.setting.position.clone())
                .collect();
            pools.insert(question, questions(judge, question, &starts, brief)?.into());
        }
        pools.entry(theme).or_default().extend(drafts);
    }
    let drafts = choose(judge, pools, brief)?;
    lesson(judge, material.in_words(), &drafts)
}

/// The arc of one named defence, which begins with that very position; or the play from a named win.
pub fn from_name(judge: &Judge, named: &'static Named, brief: &Brief) -> Result<Lesson> {
    let Some(model) = Model::of_named(judge, named, false)? else {
        let given = Given {
            position: named.position(),
            title: Some(named.title.into()),
            note: Some(named.idea.into()),
        };
        return from_position(judge, &given, Some(named.coloured(false).1), brief);
    };
    let pools = pools_of(judge, &[model], true, brief)?;
    let drafts = choose(judge, pools, brief)?;
    lesson(judge, named.title.into(), &drafts)
}
