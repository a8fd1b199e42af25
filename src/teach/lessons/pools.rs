//! The drafts of a lesson by theme, and how its exercises are chosen from them.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;

use super::draft::Draft;
use super::model::{Model, Opening};
use super::options::LessonOptions;
use super::theme::Theme;
use super::twin::Twin;
use crate::error::Result;
use crate::judge::Judge;

/// The themes in the order in which they get exercises, round and round.
const ROTA: [Theme; 17] = {
    use Theme::*;
    [
        Fortress, Hold, Reach, Twin, Twin, Break, Hold, Fortress, Fiftieth, Win, Hold, Break, Reach, Hold, Zugzwang,
        Claim, Same,
    ]
};
/// A seed shuffles drafts within groups of so many, so that the best still come first.
const SHUFFLED_TOGETHER: usize = 8;

/// For each theme its drafts, best first.
#[derive(Default)]
pub(super) struct Pools {
    by_theme: BTreeMap<Theme, VecDeque<Draft>>,
}

impl Pools {
    /// The exercises of each model's arc.
    pub fn of_models(judge: &Judge, models: &[Model], opening: Opening, options: &LessonOptions) -> Result<Pools> {
        let per_theme = if options.themes.is_empty() {
            options.count().div_ceil(4)
        } else {
            options.count()
        };
        let mut rng = Rng::with_seed(options.seed);
        let mut pools = Pools::default();
        let mut ranked = Vec::new();
        for model in models {
            judge.source().cancel().check()?;
            if let Some(draft) = introduction(judge, model, opening)? {
                pools.add([draft]);
            }

            let twins = model.twins(judge, per_theme)?;
            pools.add(twin_questions(judge, model, &twins, per_theme, &mut rng)?);

            let holds = model.holds();
            let reaches = model.reaches(judge, per_theme)?;
            let breaks = model.breaks(judge, &twins)?;
            for mut drafts in [holds, reaches, breaks] {
                if options.seed != 0 {
                    for group in drafts.chunks_mut(SHUFFLED_TOGETHER) {
                        rng.shuffle(group);
                    }
                }
                ranked.extend(drafts.into_iter().enumerate());
            }
        }

        // The models take turns: the best draft of each, then the second best of each.
        ranked.sort_by_key(|&(rank, _)| rank);
        pools.add(ranked.into_iter().map(|(_, draft)| draft));
        Ok(pools)
    }

    /// Puts each draft last among those of its theme.
    pub fn add(&mut self, drafts: impl IntoIterator<Item = Draft>) {
        for draft in drafts {
            self.pool(draft.theme()).push_back(draft);
        }
    }

    pub fn add_first(&mut self, draft: Draft) {
        self.pool(draft.theme()).push_front(draft);
    }

    pub fn count(&self, theme: Theme) -> usize {
        self.by_theme.get(&theme).map_or(0, VecDeque::len)
    }

    fn pool(&mut self, theme: Theme) -> &mut VecDeque<Draft> {
        self.by_theme.entry(theme).or_default()
    }

    /// Takes from the pools by the rota, and returns the drafts in the order of teaching. Unless the coach named the
    /// themes, at least half of them are defensive.
    pub fn choose(mut self, judge: &Judge, options: &LessonOptions) -> Result<Vec<Draft>> {
        self.by_theme.retain(|&theme, _| options.allows(theme));
        let introductions = Vec::from(self.pool(Theme::Fortress).clone());
        let mut chosen: Vec<Draft> = Vec::new();
        let mut fruitless_turns = 0;
        for &theme in ROTA.iter().cycle() {
            let defensive = chosen.iter().filter(|draft| draft.theme().is_defensive()).count();
            let must_defend = options.themes.is_empty() && defensive > 0 && 2 * defensive <= chosen.len();
            fruitless_turns += 1;
            if (theme.is_defensive() || !must_defend)
                && let Some(draft) = self.take(judge, theme, &chosen, &introductions)?
            {
                chosen.push(draft);
                fruitless_turns = 0;
            }
            if chosen.len() == options.count() || fruitless_turns > ROTA.len() {
                break;
            }
        }
        chosen.sort_by_key(Draft::theme);
        Ok(chosen)
    }

    /// The next draft of a theme that is sound and adds something to the lesson. Those before it are dropped.
    fn take(
        &mut self,
        judge: &Judge,
        theme: Theme,
        chosen: &[Draft],
        introductions: &[Draft],
    ) -> Result<Option<Draft>> {
        while let Some(draft) = self.pool(theme).pop_front() {
            judge.source().cancel().check()?;
            if theme == Theme::Fortress {
                return Ok(Some(draft));
            }
            let is_new = !chosen.iter().chain(introductions).any(|other| draft.is_near(other));
            if is_new && !has_the_commoner_answer(&draft, chosen) && judge.one(|prober| draft.is_sound(prober))? {
                return Ok(Some(draft));
            }
        }
        Ok(None)
    }
}

fn introduction(judge: &Judge, model: &Model, opening: Opening) -> Result<Option<Draft>> {
    for draft in model.introductions(opening) {
        if opening == Opening::AsGiven || judge.one(|prober| draft.is_sound(prober))? {
            return Ok(Some(draft));
        }
    }
    Ok(None)
}

/// Pairs of questions. The two of a pair stay together, in either order.
fn twin_questions(judge: &Judge, model: &Model, twins: &[Twin], wanted: usize, rng: &mut Rng) -> Result<Vec<Draft>> {
    let mut questions = Vec::new();
    // A twin that the limit draws has no plain answer.
    for twin in twins.iter().filter(|twin| !twin.is_too_long).take(1 + wanted) {
        let mut pair = judge.one(|prober| model.pair_of_questions(prober, twin))?;
        rng.shuffle(&mut pair);
        questions.extend(pair);
    }
    Ok(questions)
}

/// Whether this is a question whose answer most of the `chosen` ones of its theme already have.
fn has_the_commoner_answer(draft: &Draft, chosen: &[Draft]) -> bool {
    let Some(answer) = draft.answer() else { return false };
    let count = |answer: bool| {
        let of_theme = chosen.iter().filter(|other| other.theme() == draft.theme());
        of_theme.filter(|other| other.answer() == Some(answer)).count()
    };
    count(answer) > count(!answer)
}
