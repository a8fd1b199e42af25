//! Exercises drawn at random from a whole endgame: races against the count, zugzwangs, and plain wins and draws.

use shakmaty::{Chess, Color, Position};

use super::draft::{Draft, Plan};
use super::play::Aim;
use super::problem::Problem;
use super::retract::retractions;
use super::{Brief, Setting, Theme, words};
use crate::analysis::find::{Found, Order, Pick, Query, ZugzwangKind, pick};
use crate::chess::fen::with_clock;
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::{Limit, Verdict};
use crate::engine::atlas::MoveKind;
use crate::error::Result;
use crate::judge::{Judge, Probed, Prober};

/// Positions drawn for each exercise that is wanted; the most natural of them are then looked at.
const DRAWN_PER_EXERCISE: usize = 250;
const TRIED_PER_EXERCISE: usize = 24;

/// Lower for positions as games reach them: the kings in contact, the attacker's minor pieces near or at the blockade.
fn strangeness(position: &Chess, attacker: Color) -> u32 {
    let board = position.board();
    let target = board.king_of(!attacker).expect("both kings are on the board");
    let blockades = board.by_piece((!attacker).pawn()).shift(attacker.fold_wb(-8, 8));
    let slow = board.by_color(attacker) & (board.kings() | board.knights() | board.bishops()) & !blockades;
    let loose_pawns = (blockades & !board.occupied()).count() as u32;
    slow.into_iter()
        .map(|square| square.distance(target).max(2))
        .sum::<u32>()
        + 3 * loose_pawns
}

/// Whether there is a choice to make in a calm position that a game could reach.
fn is_worth_teaching(problem: &Problem) -> bool {
    let position = &problem.position;
    problem.has_a_point()
        && problem.temptations().count() >= 2
        && !problem.has_a_way_out()
        && !position.is_check()
        && position.capture_moves().is_empty()
        && retractions(position).next().is_some()
}

/// The position from which the only right move makes this zugzwang.
fn zugzwang(prober: &Prober, reached: &Chess) -> Probed<Option<Draft>> {
    let Ok(swapped) = reached.clone().swap_turn() else {
        return Ok(None);
    };
    let on_move = prober.fresh_verdict(reached)?;
    let off_move = -prober.fresh_verdict(&swapped)?;
    for (before, mv) in retractions(reached) {
        let problem = Problem::new(prober, &before)?;
        if is_worth_teaching(&problem)
            && matches!(problem.right[..], [only] if only.step == mv && only.after.verdict == on_move)
        {
            let plan = Plan::Move {
                aim: Aim::default(),
                played: None,
                remark: Some(words::zugzwang(&before, on_move, off_move)),
            };
            return Ok(Some(Draft {
                setting: Setting::new(Theme::Zugzwang, "Zugzwang", before),
                plan,
            }));
        }
    }
    Ok(None)
}

/// A draft, with its number of right moves.
fn pose(prober: &Prober, theme: Theme, found: &Found, race: Option<Limit>) -> Probed<Option<(usize, Draft)>> {
    // The count is set so that a single move decides.
    let clock = match (theme, race) {
        (Theme::Zugzwang, _) => return Ok(zugzwang(prober, &found.position)?.map(|draft| (1, draft))),
        // A race that ends with a forced move of the loser's is hard to put in words.
        (Theme::Win | Theme::Fiftieth, Some(_)) if found.plies.is_multiple_of(2) == (theme == Theme::Win) => {
            return Ok(None);
        }
        (Theme::Win, Some(limit)) => limit.plies() - found.plies,
        (Theme::Fiftieth, Some(limit)) => limit.plies() + 1 - found.plies,
        _ => 0,
    };
    let problem = Problem::new(prober, &with_clock(&found.position, clock))?;
    let is_fit = is_worth_teaching(&problem) && problem.theme() == theme;
    let setting = Setting::new(theme, problem.title(), problem.position.clone());
    Ok(is_fit.then(|| (problem.right.len(), Draft::of_move(setting, Aim::default()))))
}

/// Drafts on each of these themes, the narrowest and most natural first. Wins are races against the limit if `race` gives one.
pub(super) fn drawn(
    judge: &Judge,
    (material, attacker): (Material, Color),
    themes: &[Theme],
    race: Option<Limit>,
    brief: &Brief,
) -> Result<Vec<Vec<Draft>>> {
    let longest = judge.source().limits().of(material).plies();
    let query = |theme: Theme| {
        let filter = |turn| {
            Filter {
                turn: Some(turn),
                calm: true,
                ..brief.filter.clone()
            }
            .with_natural_bishops(material)
        };
        let decided = |turn, verdict, least: u32, most: u32| Query {
            filter: filter(turn),
            verdicts: vec![verdict],
            plies: Some(least.min(longest)..=most.min(longest)),
            ..Query::default()
        };
        match theme {
            Theme::Win => decided(attacker, Verdict::Win, 5, 17),
            Theme::Fiftieth => decided(!attacker, Verdict::Loss, 8, 16),
            Theme::Zugzwang => Query {
                filter: Filter {
                    turn: None,
                    calm: false,
                    ..filter(attacker)
                },
                zugzwang: Some(ZugzwangKind::Any),
                plies: Some(6.min(longest)..=60.min(longest)),
                ..Query::default()
            },
            _ => Query {
                filter: filter(!attacker),
                verdicts: vec![Verdict::Draw],
                only_move: Some(MoveKind::Any),
                ..Query::default()
            },
        }
    };
    let most = Some(brief.count * DRAWN_PER_EXERCISE);
    let picks: Vec<_> = themes
        .iter()
        .map(|&theme| Pick {
            query: query(theme),
            order: Order::Random,
            most,
            seed: brief.seed,
        })
        .collect();
    let picked = if picks.is_empty() {
        Vec::new()
    } else {
        pick(&judge.source().clone(), material, &picks)?
    };
    let of_theme = |(&theme, mut found): (&Theme, Vec<Found>)| {
        found.sort_by_key(|found| strangeness(&found.position, attacker));
        found.truncate(brief.count * TRIED_PER_EXERCISE);
        let posed = judge.each(&found, |prober, found| pose(prober, theme, found, race));
        let mut posed: Vec<_> = posed.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
        posed.sort_by_key(|&(right, _)| right.max(2));
        Ok(posed.into_iter().map(|(_, draft)| draft).collect())
    };
    themes.iter().zip(picked).map(of_theme).collect()
}
