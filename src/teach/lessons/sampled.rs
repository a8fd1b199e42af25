//! Exercises sampled from a whole endgame: races against the count, zugzwangs, and plain wins and draws.

use std::ops::RangeInclusive;

use shakmaty::{Chess, Color, Position};

use super::draft::{Draft, Plan, PlayPlan};
use super::exercise::Setting;
use super::options::LessonOptions;
use super::play::Aim;
use super::problem::Problem;
use super::retract::{Retraction, retractions};
use super::theme::Theme;
use super::words;
use crate::analysis::find::{Found, Order, Pick, Query, ZugzwangKind, pick};
use crate::chess::fen::with_clock;
use crate::chess::material::Material;
use crate::chess::rules::{Limit, Verdict};
use crate::engine::atlas::MoveKind;
use crate::error::Result;
use crate::judge::{Judge, Probed, Prober};

/// How many positions are sampled for each exercise that is wanted.
const SAMPLED_PER_EXERCISE: usize = 250;
/// How many of them, the most natural, are then looked at.
const TRIED_PER_EXERCISE: usize = 24;

pub(super) struct Sampler<'a> {
    pub judge: &'a Judge,
    pub options: &'a LessonOptions,
    pub material: Material,
    pub attacker: Color,
    /// The limit that wins and losses are races against, if they are races.
    pub race: Option<Limit>,
}

struct Candidate {
    draft: Draft,
    right_moves: usize,
}

impl Sampler<'_> {
    /// Drafts on these themes, of each the narrowest and most natural first.
    pub fn drafts(&self, themes: &[Theme]) -> Result<Vec<Draft>> {
        let mut drafts = Vec::new();
        if themes.is_empty() {
            return Ok(drafts);
        }

        let pick_for = |&theme: &Theme| Pick {
            query: self.query(theme),
            order: Order::Random,
            most: Some(self.options.count() * SAMPLED_PER_EXERCISE),
            seed: self.options.seed,
        };
        let picks: Vec<_> = themes.iter().map(pick_for).collect();
        let samples = pick(self.judge.source(), self.material, &picks)?;

        for (&theme, mut sample) in themes.iter().zip(samples) {
            sample.sort_by_key(|found| strangeness(&found.position, self.attacker));
            sample.truncate(self.options.count() * TRIED_PER_EXERCISE);

            let tried = self
                .judge
                .each(&sample, |prober, found| self.candidate(prober, theme, found));
            let tried = tried.into_iter().filter_map(Result::transpose);
            let mut candidates: Vec<Candidate> = tried.collect::<Result<_>>()?;
            candidates.sort_by_key(|candidate| candidate.right_moves.max(2));
            drafts.extend(candidates.into_iter().map(|candidate| candidate.draft));
        }
        Ok(drafts)
    }

    fn query(&self, theme: Theme) -> Query {
        let mut filter = self.options.filter.clone().with_natural_bishops(self.material);
        filter.calm = theme != Theme::Zugzwang;
        let mut query = Query::default();
        match theme {
            Theme::Win => {
                filter.turn = Some(self.attacker);
                query.verdicts = vec![Verdict::Win];
                query.plies = Some(self.within_the_limit(5..=17));
            }
            Theme::Fiftieth => {
                filter.turn = Some(!self.attacker);
                query.verdicts = vec![Verdict::Loss];
                query.plies = Some(self.within_the_limit(8..=16));
            }
            Theme::Zugzwang => {
                query.zugzwang = Some(ZugzwangKind::Any);
                query.plies = Some(self.within_the_limit(6..=60));
            }
            _ => {
                filter.turn = Some(!self.attacker);
                query.verdicts = vec![Verdict::Draw];
                query.only_move = Some(MoveKind::Any);
            }
        }
        Query { filter, ..query }
    }

    fn within_the_limit(&self, plies: RangeInclusive<u32>) -> RangeInclusive<u32> {
        let longest = self.judge.source().limits().of(self.material).plies();
        longest.min(*plies.start())..=longest.min(*plies.end())
    }

    fn candidate(&self, prober: &Prober, theme: Theme, found: &Found) -> Probed<Option<Candidate>> {
        self.judge.source().cancel().check()?;
        if theme == Theme::Zugzwang {
            return zugzwang(prober, &found.position);
        }
        let Some(clock) = self.clock(theme, found.plies) else {
            return Ok(None);
        };

        let problem = Problem::new(prober, &with_clock(&found.position, clock))?;
        if !is_worth_teaching(&problem) || problem.theme() != theme {
            return Ok(None);
        }
        Ok(Some(Candidate {
            draft: Draft::to_play(problem.setting(), Aim::default()),
            right_moves: problem.right.len(),
        }))
    }

    /// The clock at which a position with this distance is set. In a race, a single move is to decide.
    fn clock(&self, theme: Theme, plies: u32) -> Option<u32> {
        match (theme, self.race) {
            // A race that ends with a forced move of the loser's is hard to put in words, and is left out.
            (Theme::Win, Some(limit)) => (plies % 2 == 1).then(|| limit.plies() - plies),
            (Theme::Fiftieth, Some(limit)) => plies.is_multiple_of(2).then(|| limit.plies() + 1 - plies),
            _ => Some(0),
        }
    }
}

/// Lower for positions as games reach them: the attacker's king and minor pieces are near the defending king, or
/// blockade his pawns.
fn strangeness(position: &Chess, attacker: Color) -> u32 {
    let board = position.board();
    let target = board.king_of(!attacker).expect("both kings are on the board");
    let blockades = board.by_piece((!attacker).pawn()).shift(attacker.fold_wb(-8, 8));
    let slow_men = board.by_color(attacker) & (board.kings() | board.knights() | board.bishops()) & !blockades;
    let distances: u32 = slow_men.into_iter().map(|square| square.distance(target).max(2)).sum();
    let free_pawns = (blockades & !board.occupied()).count() as u32;
    distances + 3 * free_pawns
}

/// Whether there is a choice to make in a calm position that a game could reach.
fn is_worth_teaching(problem: &Problem) -> bool {
    let position = &problem.position;
    problem.has_a_point()
        && problem.temptations().count() >= 2
        && !problem.has_a_way_out()
        && !position.is_check()
        && position.capture_moves().is_empty()
        && !retractions(position).is_empty()
}

/// The position from which the only right move makes this zugzwang.
fn zugzwang(prober: &Prober, reached: &Chess) -> Probed<Option<Candidate>> {
    let Ok(passed) = reached.clone().swap_turn() else {
        return Ok(None);
    };
    let on_move = prober.fresh_verdict(reached)?;
    let off_move = -prober.fresh_verdict(&passed)?;
    for Retraction { before, mv } in retractions(reached) {
        let problem = Problem::new(prober, &before)?;
        let is_the_only_move = matches!(problem.right[..], [only] if only.step == mv && only.after.verdict == on_move);
        if is_the_only_move && is_worth_teaching(&problem) {
            let plan = PlayPlan {
                remark: Some(words::zugzwang(&before, on_move, off_move)),
                ..PlayPlan::default()
            };
            let draft = Draft {
                setting: Setting::new(Theme::Zugzwang, "Zugzwang", before),
                plan: Plan::Play(plan),
            };
            return Ok(Some(Candidate { draft, right_moves: 1 }));
        }
    }
    Ok(None)
}
